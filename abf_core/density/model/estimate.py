"""What every estimate of a density can say about itself."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array

LEVEL_PRIOR = (
    0.75  # each level's prior weight over the last's, or the many high levels outvote a simple truth
)


class Estimate(ABC):
    """What every estimate of a density provides.

    Attributes
    ----------
    n_params : int or None
        How many numbers were learned, or None where that means nothing.
    log_likelihood, bic : float
        On the sample that it was fitted to, or NaN where they mean nothing.

    Examples
    --------
    >>> import abf_core as abf
    >>> isinstance(abf.density.fit_kernel([0, 1, 3]), abf.density.Estimate)
    True
    """

    n_params: int | None
    log_likelihood: float
    bic: float

    @abstractmethod
    def pdf(self, x: ArrayLike) -> Array:
        """The density at x, in x's shape."""

    def log_pdf(self, x: ArrayLike) -> Array:
        """-inf where the density is not positive."""
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(self.pdf(x), 0))

    @property
    def score(self) -> float:
        """-BIC/2, as Langseth, Nielsen and Salmerón report it. Higher is better."""
        return -self.bic / 2


def bic(log_likelihood: float, n_params: int, n: int) -> float:
    return float(-2 * log_likelihood + n_params * np.log(n))


def log_akaike_weights(log_likelihoods: Array, levels: ArrayLike) -> Array:
    """-AIC/2 plus the log of each level's prior weight, up to a constant."""
    return np.asarray(log_likelihoods - np.multiply(levels, 1 - np.log(LEVEL_PRIOR)), float)
