"""The separable model of a formula: its linear parameters are the coefficients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...arrays import Array
from ...data.dataset import Dataset
from ...data.standardization import Standardization
from ...expression.traced import trace_tree
from ...losses.base import Loss
from ..base import Bounds, Floors, SearchContext, SeparableModel, Variables
from .curve import ModelCurve
from .problem import Problem
from .proposals import Proposals
from .roles import analyze_roles

RANDOM_FRACTION = 0.35  # of a later round's starts keep nothing of the minima so far
ALIAS_FACTOR = 1.2  # on the score of a wave that is too fast for the points


@dataclass(frozen=True)
class FormulaModel(SeparableModel):
    """The formula is applied to x - `origin`, and y is not standardised.

    Each of `starts` has a value or NaN for each searched parameter.
    """

    problem: Problem
    origin: float = 0.0
    starts: tuple[tuple[float, ...], ...] = ()

    @property
    def coefficient_count(self) -> int:
        return len(self.problem.linear)

    @property
    def parameter_count(self) -> int:
        return len(self.problem.searched)

    def get_structure(self) -> Self:
        return type(self)(1, self.problem)

    def _get_leaves(self, t: Array, parameters: Array) -> dict[str, Any]:
        """Return the values of the names, with 0 for the linear parameters."""
        leaves: dict[str, Any] = dict(zip(self.problem.searched, parameters, strict=True))
        leaves["x"] = t[0, 0] if t.dtype == object else t[0]
        return leaves | dict.fromkeys(self.problem.linear, np.float64(0))

    def compute_design_matrix(self, t: Array, parameters: Array) -> Array:
        leaves = self._get_leaves(t, parameters)
        design = np.empty((self.coefficient_count, t.shape[1]), t.dtype)
        for row, name in zip(design, self.problem.linear, strict=True):
            row[:] = trace_tree(self.problem.linear_tree, leaves | {name: np.float64(1)})
        return design

    def compute_offset(self, t: Array, parameters: Array) -> Any:
        return trace_tree(self.problem.fitted_tree, self._get_leaves(t, parameters))

    def predict(self, t: Array, variables: Variables) -> Array:
        values = self.get_values(variables)
        arguments = [t[0], *(np.float64(values[name]) for name in self.problem.free)]
        return self.problem.program.run(arguments, t.shape[1])[0]

    def estimate_floors(self, standardization: Standardization, points: Dataset) -> Floors:
        return Floors(points.exact_sse / points.mass)

    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        return Bounds(*self.problem.limits)

    def standardize(self, dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
        return dataset.get_derived(_subtract_origin, self.origin)

    @np.errstate(all="ignore")
    def propose_starts(self, context: SearchContext) -> Array:
        """Draw all parameters or, once there are minima, redraw one or two of their terms."""
        if not self.parameter_count:
            return np.empty((1, 0))
        random = context.random
        count = context.start_count
        proposals = Proposals(self.problem, context)
        templates = np.full((count, self.parameter_count), np.nan)
        if context.round_index and context.pool:
            groups = proposals.roles.groups
            first, second = groups[random.integers(len(groups), size=(2, count))]
            is_redrawn = first | second & (random.random((count, 1)) < 0.4)
            is_redrawn |= random.random((count, 1)) < RANDOM_FRACTION
            parents = np.minimum(random.geometric(0.6, count), len(context.pool)) - 1
            minima = np.array([minimum.parameters for minimum in context.pool])
            templates = np.where(is_redrawn, np.nan, minima[parents])
        elif self.starts:  # if some values are missing, half of the draws try to complete them
            repeat_count = count // 2 if np.isnan(self.starts).any() else len(self.starts)
            templates[:repeat_count] = np.resize(self.starts, (repeat_count, self.parameter_count))
        return proposals.draw(templates)

    def compute_score_factors(self, context: SearchContext, parameters: Array) -> Array | float:
        if not (self.parameter_count and analyze_roles(self.problem).frequencies.any()):
            return 1.0
        return np.where(Proposals(self.problem, context).find_aliased(parameters), ALIAS_FACTOR, 1.0)

    def get_variables(self, values: Mapping[str, float]) -> Variables:
        names = (self.problem.searched, self.problem.linear)
        return Variables(*(np.array([values[name] for name in group], float) for group in names))

    def get_values(self, variables: Variables) -> dict[str, float]:
        """Return the free parameters by name."""
        names = [*self.problem.searched, *self.problem.linear]
        return dict(
            zip(names, [*variables.parameters.tolist(), *variables.coefficients.tolist()], strict=True)
        )

    def build_curve(
        self, dataset: Dataset, standardization: Standardization, variables: Variables
    ) -> ModelCurve:
        return ModelCurve.create(self.problem, self.get_values(variables), dataset, self.origin)


def _subtract_origin(dataset: Dataset, origin: float) -> tuple[Standardization, Dataset]:
    standardization = Standardization(np.array([origin]), np.ones(1))
    return standardization, standardization.transform(dataset)
