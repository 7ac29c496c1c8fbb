"""The result of every nonlinear optimisation."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..curves.curve import Convergence
from ..models.base import Variables


class OptimizeResult(NamedTuple):
    """Where a descent ended, in standardised units."""

    parameters: Array
    coefficients: Array  # NaN if they are not yet solved
    loss_value: float = np.inf  # the weighted mean of the loss's terms
    score: float = np.inf  # the same with the penalties by which minima are compared
    converged: bool = True
    iteration_count: int = 0
    start: Array = np.empty(0)  # the parameters at which the descent began
    round_index: int = 0  # of the search, in which it began

    @property
    def variables(self) -> Variables:
        return Variables(self.parameters, self.coefficients)

    @property
    def convergence(self) -> Convergence:
        return Convergence(self.converged, self.iteration_count)
