"""One series on one interval, and its calculus."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.chebyshev import chebint, chebinterpolate, chebmulx, chebval

from ...arrays import Array, Domain
from .bases import DensityBasis, chebyshev_points, unit

NEWTON_STEPS = 60


@dataclass(frozen=True, eq=False)
class Piece:
    """One series on one interval: mass / length × Σ θ_k φ_k(t), where t is x mapped to [-1, 1].

    Attributes
    ----------
    basis : DensityBasis
        The functions φ.
    domain : (float, float)
        The interval.
    mass : float
        The integral over it.
    shape : ndarray
        The weights θ, of which the first is 1.
    level : int
        The highest term. An average of levels has more terms, and reports its best member's level.
    source : (float, float) or None
        For a piece that was cut from a longer one, that one's interval. Then t and φ are also that one's.

    Examples
    --------
    >>> import abf_core as abf
    >>> left, right = abf.project_density("x", (0, 1), level=1, pieces=[0.5]).pieces
    >>> left.domain, round(left.mass, 6)
    ((0.0, 0.5), 0.25)
    """

    basis: DensityBasis
    domain: Domain
    mass: float
    shape: Array
    level: int
    source: Domain | None = None

    @property
    def length(self) -> float:
        return self.domain[1] - self.domain[0]

    @property
    def basis_domain(self) -> Domain:
        """The interval on which the functions are orthonormal."""
        return self.source or self.domain

    @property
    def coefficients(self) -> Array:
        """The weights on the orthonormal functions, in the units of x."""
        a, b = self.basis_domain
        return np.asarray(self.mass / self.length * np.sqrt(b - a) * self.shape, float)

    def cut(self, ends: Domain, lift: float) -> "Piece":
        """The same curve on a part of its domain, raised by `lift`."""
        length = ends[1] - ends[0]
        heights = self.mass / self.length * self.shape + lift * np.eye(1, len(self.shape))[0]
        mass = self.mass * max(np.diff(self.share_below(np.array(ends)))[0], 0) + lift * length
        source = None if ends == self.basis_domain else self.basis_domain
        return Piece(self.basis, ends, float(mass), heights * (length / mass), self.level, source)

    def pdf(self, x: Array) -> Array:
        values = self.mass / self.length * self.basis.curve(unit(x, self.basis_domain), self.shape)
        return np.where(np.isnan(x), np.nan, values)

    def formula(self) -> str:
        return self.basis.formula(self.basis_domain, self.mass / self.length * self.shape)

    def terms(self) -> list[str]:
        """The formulas of the functions that the `coefficients` multiply."""
        a, b = self.basis_domain
        return [f"({self.basis.formula((a, b), row)})" for row in np.eye(len(self.shape)) / np.sqrt(b - a)]

    def share_below(self, x: Array) -> Array:
        """The share of this piece's mass to the left of x."""
        return np.asarray(chebval(unit(x, self.domain), self.cumulative), float)

    def point_at(self, shares: Array) -> Array:
        """The inverse of `share_below`, by Newton's method kept inside a bracket."""
        nodes, table = self._table
        cell = np.clip(np.searchsorted(table, shares), 1, len(nodes) - 1)
        low, high = nodes[cell - 1], nodes[cell]
        t = np.interp(shares, table, nodes)
        live = np.arange(len(t))
        for _ in range(NEWTON_STEPS):
            error = chebval(t[live], self.cumulative) - shares[live]
            far = np.abs(error) > 1e-14
            live, error, low, high = live[far], error[far], low[far], high[far]
            if not len(live):
                break
            here = t[live]
            low, high = np.where(error < 0, here, low), np.where(error > 0, here, high)
            newton = here - error / np.maximum(chebval(here, self._series), 1e-300)
            t[live] = np.where((newton > low) & (newton < high), newton, (low + high) / 2)
        return self._at(t)

    def moments(self) -> tuple[float, float]:
        """The mean and the variance of this piece alone."""
        once = chebmulx(self._series)
        first, second = (float(chebval(1.0, chebint(c, lbnd=-1))) for c in (once, chebmulx(once)))
        half = self.length / 2
        return self.domain[0] + half * (1 + first), half**2 * (second - first**2)

    def negative_intervals(self) -> list[Domain]:
        """The curve is monotone between turning points, so each change of sign there is one root."""
        t = self.basis.turning_points(self.shape)
        negative = self.basis.curve(t, self.shape) < 0
        changes = np.flatnonzero(np.diff(negative))
        low, high = t[changes], t[changes + 1]
        for _ in range(45 if len(changes) else 0):
            middle = (low + high) / 2
            values = np.cos(np.arccos(middle)[:, None] * np.arange(len(self._series))) @ self._series
            same = (values < 0) == negative[changes]
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        ends = self._at(np.concatenate([t[:1][negative[:1]], low, t[-1:][negative[-1:]]]))
        return [(left, right) for left, right in ends.reshape(-1, 2).tolist()]

    def _at(self, t: Array) -> Array:
        a, b = self.domain
        return np.clip(a * ((1 - t) / 2) + b * ((1 + t) / 2), a, b)

    @cached_property
    def _series(self) -> Array:
        """The density of t, as a Chebyshev series."""
        series = self.basis.chebyshev(self.shape)
        if self.source is None:
            return series / 2
        a, b = unit(np.array(self.domain), self.source)
        series = chebinterpolate(lambda t: chebval((a + b) / 2 + (b - a) / 2 * t, series), len(series) - 1)
        return np.asarray(series / chebval(1.0, chebint(series, lbnd=-1)), float)

    @cached_property
    def cumulative(self) -> Array:
        """`share_below` as a Chebyshev series in t."""
        return np.asarray(chebint(self._series, lbnd=-1), float)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        nodes = chebyshev_points(2049)
        return nodes, np.maximum.accumulate(chebval(nodes, self.cumulative))
