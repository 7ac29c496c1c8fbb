"""The familiar estimates that an MoTBF is compared with. The kernel estimate is in kernel.py."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_floats, as_whole
from ...errors import public
from ...memory import FORGET
from ..model.bases import DENSITY_BASES
from ..model.estimate import Estimate, bic
from ..model.motbf import Density
from ..observed.kernel import ROOT_TWO_PI
from ..observed.sample import Observations, as_observations
from ..optimisation.splits import MAX_PIECES
from .learner import Learner


@public
@dataclass(frozen=True)
class Gaussian(Estimate):
    """A normal density, cut to a domain and renormalised, as `fit_gaussian` returns it.

    Attributes
    ----------
    mean, deviation : float
        The mean and the standard deviation before the cut.
    domain : (float, float)
        It is zero outside this interval.
    log_likelihood, bic : float
        On the sample that it was fitted to.
    n_params : int
        Always 2.

    Examples
    --------
    >>> import abf_core as abf
    >>> print(abf.density.Gaussian(0, 1, (-9, 9)).pdf(0).round(4))
    0.3989
    """

    mean: float
    deviation: float
    domain: Domain
    log_likelihood: float = math.nan
    bic: float = math.nan
    n_params: int = 2

    def pdf(self, x: ArrayLike) -> Array:
        """The density at x, in the shape of x."""
        return np.exp(self.log_pdf(x))

    def log_pdf(self, x: ArrayLike) -> Array:
        """The logarithm of `pdf`, without underflow in the tails."""
        x = as_floats(x, "x")
        a, b = self.domain
        low, high = (math.erf((end - self.mean) / self.deviation / math.sqrt(2)) for end in self.domain)
        z = (np.clip(x, a, b) - self.mean) / self.deviation
        value = -0.5 * z**2 - math.log(self.deviation * ROOT_TWO_PI * (high - low) / 2)
        return np.where((x < a) | (x > b), -np.inf, value)[()]


@public
def fit_gaussian(sample: ArrayLike, *, domain: ArrayLike | None = None) -> Gaussian:
    """Fit a normal density with the sample's mean and variance.

    Parameters
    ----------
    sample : array_like
        The observed values.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.

    Returns
    -------
    Gaussian
        The density, cut to the domain and renormalised.

    Examples
    --------
    >>> import abf_core as abf
    >>> gaussian = abf.density.fit_gaussian([1, 3])
    >>> gaussian.mean, gaussian.deviation
    (2.0, 1.0)
    """
    data = as_observations(sample, domain)
    scale = np.ptp(data.values)
    curve = Gaussian(float(data.values.mean()), float(scale * np.std(data.values / scale)), data.domain)
    log_likelihood = float(curve.log_pdf(data.values).sum())
    return replace(curve, log_likelihood=log_likelihood, bic=bic(log_likelihood, curve.n_params, data.n))


@public
def fit_histogram(sample: ArrayLike, *, domain: ArrayLike | None = None, bins: int | None = None) -> Density:
    """Fit a histogram of equal bins.

    Parameters
    ----------
    sample : array_like
        The observed values.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.
    bins : int, optional
        Their number. By default BIC chooses it.

    Returns
    -------
    Density
        A density of level 0 on each bin. An empty bin gets a little mass, so that it is positive.

    Examples
    --------
    >>> import abf_core as abf
    >>> histogram = abf.density.fit_histogram([0.1, 0.2, 0.4, 0.9], domain=(0, 1), bins=2)
    >>> histogram.pdf([0.25, 0.75]).round(1)
    array([1.5, 0.5])
    """
    data = as_observations(sample, domain)
    bins = _best_bins(data) if bins is None else as_whole(bins, "bins", 1, MAX_PIECES)
    learner = Learner(data, DENSITY_BASES["polynomial"], "ml", None, FORGET)
    parts = learner.parts(np.unique(np.linspace(*data.domain, bins + 1))[1:-1].tolist())
    return learner.assemble(parts, [0] * len(parts), learned=False)


def _best_bins(data: Observations) -> int:
    """Bins are never narrower than the step that the values were rounded to."""
    a, b = data.domain
    points = data.untied(data.domain)

    def criterion(bins: int) -> float:
        counts = np.diff(np.searchsorted(points, np.linspace(a, b, bins + 1)[:-1]), append=data.n)
        return bic(float(counts @ np.log(np.maximum(counts, 1) * bins)), bins, data.n)

    most = min(MAX_PIECES, data.n, (b - a) / data.resolution + 1e-6 if data.resolution else math.inf)
    return min(range(1, int(most) + 1), key=criterion)
