"""The default conditional density: an average of fits around a smooth trend."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import Array, Domain
from ..model.motbf import Density
from ..model.piece import Piece
from .formulas import at, by_interval, cdf_formula, spline_formula
from .trend import Trend

VANISHING = 1e-9  # where less of the residual's mass than this falls in the domain, the child is uniform


@dataclass(frozen=True, eq=False)
class Average:
    """child = m(parent) + s(parent) × residual, cut to the child's domain, beside any heaps.

    The residual has one of `residuals` between each two `cell_splits`. The `heaps` stay where they are, and
    `heap_shares` has a row for each interval between the `heap_splits`. The share `floor` of the mass is
    spread over the whole domain.
    """

    domain: Domain
    floor: float
    trend: Trend
    cell_splits: tuple[float, ...]
    residuals: tuple[Density, ...]
    heaps: list[Domain]
    heap_splits: tuple[float, ...]
    heap_shares: Array

    def pdf(self, child: Array, parent: Array) -> Array:
        """For flat arrays within the domains."""
        m, s, weight, shares = self._at(parent)
        curve = in_intervals(self.residuals, self.cell_splits, "pdf", (child - m) / s, parent)
        return weight * curve / s + self._flat_part(child, weight, shares)

    def given(self, parent: float) -> Density:
        """The child's density at one value of the parent."""
        m, s, weight, shares = self._at(np.array([parent]))
        residual = self.residuals[int(np.searchsorted(self.cell_splits, parent, side="right"))]
        moved = m + s * np.array([residual.domain[0], *residual.splits, residual.domain[1]])
        edges = np.unique(np.clip([*self.domain, *moved, *np.ravel(self.heaps)], *self.domain))
        flat = self._flat_part(edges[:-1], weight, shares)
        pieces = []
        for (a, b), height in zip(pairwise(edges.tolist()), flat.tolist(), strict=True):
            k = int(np.searchsorted(moved, a, side="right")) - 1
            if 0 <= k < len(residual.pieces):
                piece = residual.pieces[k]
                ends = float(moved[k]), float(moved[k + 1])
                pieces.append(replace(piece, domain=ends, mass=piece.mass * weight[0]).cut((a, b), height))
            else:
                pieces.append(Piece(residual.pieces[0].basis, (a, b), height * (b - a), np.ones(1), 0))
        return Density(tuple(pieces), "ml", residual.n_params + self.trend.n_params).normalised()

    def draw(self, parent: Array, which: Array, where: Array) -> Array:
        """A child for each parent, from two uniform numbers: one picks the part, and one the place in it."""
        m, s, weight, shares = self._at(parent)
        below, above = self._shares_below(m, s, parent)
        child = m + s * in_intervals(
            self.residuals,
            self.cell_splits,
            "quantile",
            np.clip(below + where * (above - below), 0, 1),
            parent,
        )
        flat = np.cumsum(np.column_stack([shares, self.floor + VANISHING * weight]), axis=1)
        part = (which[:, None] >= flat).sum(axis=1)
        left, right = np.array([*self.heaps, self.domain, self.domain])[part].T
        return np.clip(np.where(part > len(self.heaps), child, left + where * (right - left)), *self.domain)

    def formulas(self) -> dict[str, str]:
        """`pdf` in steps, each a formula in the child x, the parent p and earlier steps. The last is f."""
        (a, b), scale = self.domain, self.trend.log_scale
        near = "clip(p, {!r}, {!r})".format(*scale.near_knots(np.array([-np.inf, np.inf])).tolist())
        cdfs = map(cdf_formula, self.residuals)
        steps = {
            "m": spline_formula(self.trend.location, "p"),
            "s": f"exp({spline_formula(scale, near)})",
            **{name: f"({value} - m)/s" for name, value in (("u", "x"), ("a", repr(a)), ("b", repr(b)))},
            "r": by_interval(self.cell_splits, [at(one.expression_text(), "u") for one in self.residuals]),
            "c": by_interval(self.cell_splits, [f"{at(cdf, 'b')} - ({at(cdf, 'a')})" for cdf in cdfs]),
        }
        rest, density = (
            repr(float(1 - self.floor)),
            f"w*r/s + ({float(self.floor)!r} + {VANISHING}*w)/{b - a!r}",
        )
        for k, (left, right) in enumerate(np.reshape(self.heaps, (-1, 2)).tolist()):
            steps[f"h{k}"] = by_interval(
                self.heap_splits, list(map(repr, ((1 - self.floor) * self.heap_shares[:, k]).tolist()))
            )
            rest += f" - h{k}"
            density += (
                f" + where({left!r} <= x {'<=' if right == b else '<'} {right!r}, h{k}/{right - left!r}, 0)"
            )
        return steps | {"w": f"max({rest}, 0)/(c + {VANISHING})", "f": density}

    def _shares_below(self, m: Array, s: Array, parent: Array) -> list[Array]:
        """The residual's cdf at each end of the domain."""
        return [
            in_intervals(self.residuals, self.cell_splits, "cdf", (end - m) / s, parent)
            for end in self.domain
        ]

    def _at(self, parent: Array) -> tuple[Array, Array, Array, Array]:
        """m, s, the factor on the residual's density, and the shares of the heaps and of the uniform part."""
        m, s = self.trend(parent)
        below, above = self._shares_below(m, s, parent)
        heaped = (1 - self.floor) * self.heap_shares[np.searchsorted(self.heap_splits, parent, side="right")]
        weight = np.maximum(1 - self.floor - heaped.sum(axis=1), 0) / (above - below + VANISHING)
        return m, s, weight, heaped

    def _flat_part(self, child: Array, weight: Array, shares: Array) -> Array:
        a, b = self.domain
        height = np.zeros(len(child)) + (self.floor + VANISHING * weight) / (b - a)
        for (left, right), share in zip(self.heaps, shares.T, strict=True):
            height += share / (right - left) * ((child >= left) & ((child < right) | (right == b)))
        return height


def in_intervals(
    densities: tuple[Density, ...], splits: tuple[float, ...], method: str, child: Array, parent: Array
) -> Array:
    """The "pdf", "cdf" or "quantile" at each child, of the density of its parent's interval."""
    index, values = np.searchsorted(splits, parent, side="right"), np.empty(len(child))
    for k in np.unique(index).tolist():
        values[index == k] = getattr(densities[k], method)(child[index == k])
    return values
