"""The Gaussian kernel density estimate, computed on a lattice so that its cost is linear in n."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from ...arrays import Array, Domain, as_floats, as_number, as_vector
from ...errors import InputError, public
from ..model.bases import chebyshev_points, unit
from ..model.estimate import Estimate
from ..model.measure import Measure
from .sample import Observations, as_observations, spread

STEPS = 24  # lattice points a bandwidth
REACH = 6 * STEPS  # the kernel is 1e-8 of its peak here
MAX_LATTICE = 20_000_000
ROOT_TWO_PI = math.sqrt(2 * math.pi)


@public
@dataclass(frozen=True, eq=False, repr=False)
class KernelEstimate(Estimate):
    """A Gaussian on each point, cut to the domain and renormalised, as `fit_kernel` returns it.

    Attributes
    ----------
    data : Observations
        The points and their domain.
    bandwidth : float
        The standard deviation of each Gaussian.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.density.fit_kernel([0, 1, 3], bandwidth=0.5)
    <KernelEstimate of 3 points, bandwidth=0.5>
    """

    data: Observations
    bandwidth: float

    n_params = None
    bic = math.nan

    @property
    def domain(self) -> Domain:
        """The interval outside which it is zero."""
        return self.data.domain

    @cached_property
    def log_likelihood(self) -> float:  # type: ignore[override]
        """Of its own points, each of which has a kernel on it."""
        return float(self.log_pdf(self.data.ordered).sum())

    def pdf(self, x: ArrayLike) -> Array:
        """The density at x, in the shape of x."""
        return np.exp(self.log_pdf(x))

    def log_pdf(self, x: ArrayLike) -> Array:
        """Finite on the whole domain: beyond the lattice's reach the nearest point's kernel stands in."""
        x = as_floats(x, "x")
        a, b = self.domain
        within = np.clip(x, a, b)
        points = self.data.ordered
        after = np.clip(np.searchsorted(points, within), 1, len(points) - 1)
        distance = np.minimum(np.abs(within - points[after - 1]), np.abs(points[after] - within))
        nearest = -0.5 * (distance / self.bandwidth) ** 2 - math.log(
            len(points) * self.bandwidth * ROOT_TWO_PI
        )
        with np.errstate(divide="ignore"):
            value = np.maximum(np.log(np.interp(within, *self._lattice, left=0, right=0)), nearest)
        return np.where((x < a) | (x > b), -np.inf, value - math.log(self._mass))[()]

    def measure(self, ends: Domain) -> Measure:
        """The estimate on a piece as weighted points, by the trapezium rule. It is not renormalised."""
        nodes, values = self._lattice
        a, b = ends
        x = np.union1d(nodes[(nodes > a) & (nodes < b)], a + (b - a) / 2 * (1 + chebyshev_points(1025)))
        widths = np.diff(x, prepend=x[0]) + np.diff(x, append=x[-1])
        weights = np.interp(x, nodes, values, left=0, right=0) * widths + 1e-300
        # The rule fails at a value so large that rounding merges its nodes, so the total is set exactly.
        return Measure(unit(x, ends), weights / weights.sum() * self._mass_on(ends))

    def __repr__(self) -> str:
        return f"<KernelEstimate of {self.data.n:,} points, bandwidth={self.bandwidth:.4g}>"

    @cached_property
    def _mass(self) -> float:
        return self._mass_on(self.domain)

    def _mass_on(self, ends: Domain) -> float:
        a, b = (ndtr((end - self.data.ordered) / self.bandwidth) for end in ends)
        return float(np.mean(b - a))

    @cached_property
    def _lattice(self) -> tuple[Array, Array]:
        """Nodes and the estimate there. Stretches that no kernel reaches are left out of the lattice."""
        x, step = self.data.ordered, self.bandwidth / STEPS
        starts = np.flatnonzero(np.diff(x, prepend=-np.inf) > (2 * REACH + 4) * step)
        counts = np.diff(starts, append=len(x))
        position = (x - np.repeat(x[starts], counts)) / step + REACH + 1
        sizes = position[starts + counts - 1].astype(int) + REACH + 3
        if sizes.sum() > MAX_LATTICE:
            raise InputError(f"A bandwidth of {self.bandwidth:g} is too narrow for so many points. Widen it.")
        offsets = np.cumsum(sizes) - sizes
        position += np.repeat(offsets, counts)
        cell = position.astype(int)
        share = position - cell
        masses = np.bincount(cell, 1 - share, sizes.sum()) + np.bincount(cell + 1, share, sizes.sum())
        deviation = math.sqrt(STEPS**2 - 1 / 3)  # binning and interpolation each add a variance of 1/6
        kernel = np.exp(-0.5 * (np.arange(-REACH, REACH + 1) / deviation) ** 2)
        values = np.convolve(masses, kernel / (kernel.sum() * len(x) * step), "same")
        index = np.arange(sizes.sum()) - np.repeat(offsets + REACH + 1, sizes)
        return np.repeat(x[starts], sizes) + index * step, values


@public
def silverman_bandwidth(sample: ArrayLike) -> float:
    """Choose a kernel's bandwidth by Silverman's rule of thumb.

    Parameters
    ----------
    sample : array_like
        The observed values.

    Returns
    -------
    float
        0.9 min(standard deviation, IQR / 1.34) n^(-1/5).

    Examples
    --------
    >>> import abf_core as abf
    >>> round(abf.density.silverman_bandwidth(range(32)), 2)
    4.22
    """
    values = as_vector(sample, "sample")
    if values.min() == values.max():
        raise InputError("A bandwidth needs a sample with at least two distinct values.")
    return float(0.9 * spread(values) * len(values) ** -0.2)


def as_bandwidth(bandwidth: object, data: Observations) -> float:
    width = as_number(bandwidth, "bandwidth")
    least, most = 1e-13 * abs(data.ordered[data.n // 2]) + 1e-280, 1e6 * (data.domain[1] - data.domain[0])
    if not least <= width <= most:
        raise InputError(
            f"For this sample the bandwidth must be from {least:.2g} to {most:.2g}, not {width:g}."
        )
    return width


@public
def fit_kernel(
    sample: ArrayLike, *, domain: ArrayLike | None = None, bandwidth: float | None = None
) -> KernelEstimate:
    """Estimate a density by a Gaussian kernel on each point.

    Parameters
    ----------
    sample : array_like
        The observed values.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.
    bandwidth : float, optional
        The standard deviation of the kernel. By default it is Silverman's.

    Returns
    -------
    KernelEstimate
        The estimate, cut to the domain and renormalised.

    Examples
    --------
    >>> import abf_core as abf
    >>> print(abf.density.fit_kernel([-1, 1], domain=(-9, 9), bandwidth=1).pdf(0).round(3))
    0.242
    """
    data = as_observations(sample, domain)
    if bandwidth is None:
        return KernelEstimate(data, silverman_bandwidth(data.values))
    return KernelEstimate(data, as_bandwidth(bandwidth, data))
