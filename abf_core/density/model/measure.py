"""Weighted points that stand for a distribution when a smooth function is averaged over it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from .bases import chebyshev_points


class Measure(NamedTuple):
    """Rising points t of [-1, 1], and their weights."""

    t: Array
    weights: Array

    def condensed(self, cells: int) -> "Measure":
        """At most two points a cell, which keep its mass and three moments: Gauss's rule for that cell."""
        if len(self.t) <= 2 * cells:
            return self
        t, w = self.t[self.weights > 0], self.weights[self.weights > 0]
        starts = np.unique(np.searchsorted(t, chebyshev_points(cells + 1)[:-1]))
        starts = starts[starts < len(t)]
        mass = np.add.reduceat(w, starts)
        mean = np.add.reduceat(w * t, starts) / mass
        offset = t - np.repeat(mean, np.diff(starts, append=len(t)))
        squares = w * offset * offset
        variance = np.add.reduceat(squares, starts) / mass + 1e-30
        lean = np.add.reduceat(squares * offset, starts) / mass / (2 * variance)
        reach = np.sqrt(variance + lean**2)
        points = np.column_stack([mean + lean - reach, mean + lean + reach])
        shares = np.column_stack([reach + lean, reach - lean]) / (2 * reach[:, None])
        return Measure(np.clip(points.ravel(), -1, 1), (mass[:, None] * shares).ravel())
