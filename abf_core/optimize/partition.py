"""Steps, placed by dynamic programming.

A partition is its bounds: 0, the index of the first point after each jump, and n. Without an intercept one
segment is held at zero, and the steps face away from it. That segment may be empty, at the left end.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.spacing import find_distinct_rows
from ..data.standardization import Standardization
from ..data.subsampling import average_runs, merge_rows

EXACT_POINTS = 1024  # up to here every gap is a candidate
WINDOW = 16  # candidates on each side of a bound, when it is refined


class Partition(NamedTuple):
    bounds: np.ndarray
    zero: int | None  # the segment that is held at zero


class Partitions:
    """The best partitions of some points, for any number of jumps."""

    def __init__(self, rows: Dataset, standardization: Standardization) -> None:
        self.standardization = standardization
        points = merge_rows(standardization.transform(rows), find_distinct_rows(rows))
        self.points = points = replace(points, weights=points.row_weights / points.mass)
        self.mean = float(points.row_weights @ points.y)
        self.mass = np.concatenate([[0], np.cumsum(points.row_weights)])
        self.sums = np.concatenate([[0], np.cumsum(points.row_weights * (points.y - self.mean))])
        self._tables: dict[int, tuple[Array, np.ndarray]] = {}
        self._held_tables: dict[int, tuple[Array, np.ndarray]] = {}

    def gain(self, starts: np.ndarray, ends: np.ndarray, zero: bool = False) -> Array:
        """How much less loss a segment has at its own mean, or at zero, than at the mean of all."""
        mass, sums = self.mass[ends] - self.mass[starts], self.sums[ends] - self.sums[starts]
        if zero:
            return np.where(ends >= starts, -self.mean * (2 * sums + self.mean * mass), -np.inf)
        return np.where(ends > starts, sums * sums / np.maximum(mass, 1e-15), -np.inf)

    @cached_property
    def candidates(self) -> np.ndarray:
        """Every bound, or on large data a grid, the cuts of a greedy tree and both sides of its outliers."""
        n, y = self.points.n, self.points.y
        if n <= EXACT_POINTS:
            return np.arange(n + 1)
        bounds = np.array([0, n])
        for _ in range(8):
            gains, lengths = self._split_gains(bounds), np.diff(bounds)
            best = np.flatnonzero(gains == np.maximum.reduceat(gains, bounds[:-1]).repeat(lengths))
            bounds = np.union1d(bounds, best[np.searchsorted(best, bounds[:-1])])
        sharpest = np.argpartition(np.diff(y) ** 2 * self.points.row_weights[1:], -128)[-128:] + 1
        return np.unique(np.concatenate([bounds, sharpest, np.linspace(0, n, 257).astype(int)]))

    def _split_gains(self, bounds: np.ndarray) -> Array:
        """What a further bound before each point would gain."""
        lengths = np.diff(bounds)
        mass, sums = (values[:-1] - values[bounds[:-1]].repeat(lengths) for values in (self.mass, self.sums))
        all_mass, all_sums = (np.diff(values[bounds]).repeat(lengths) for values in (self.mass, self.sums))
        return (sums * all_mass - all_sums * mass) ** 2 / np.maximum(
            mass * (all_mass - mass) * all_mass, 1e-45
        )

    @cached_property
    def _gains(self) -> Array:
        return self.gain(self.candidates, self.candidates[:, None])  # ends × starts

    @cached_property
    def _zero_gains(self) -> Array:
        return self.gain(self.candidates, self.candidates[:, None], zero=True)

    def _table(self, jumps: int) -> tuple[Array, np.ndarray]:
        """For each end, the best gain with this many jumps before it, and the start of the last segment."""
        if jumps not in self._tables:
            before = self._table(jumps - 1)[0] if jumps else self._origin
            self._tables[jumps] = _best_of(before + self._gains)
        return self._tables[jumps]

    def _held_table(self, jumps: int) -> tuple[Array, np.ndarray]:
        """The same with one segment at zero. A start beyond the candidates marks it as the last one."""
        if jumps not in self._held_tables:
            before = self._table(jumps - 1)[0] if jumps else self._origin
            gain, start = _best_of(before + self._zero_gains)
            start += len(self.candidates)
            if jumps:
                other, other_start = _best_of(self._held_table(jumps - 1)[0] + self._gains)
                start, gain = np.where(other >= gain - 1e-14, other_start, start), np.maximum(other, gain)
            self._held_tables[jumps] = gain, start
        return self._held_tables[jumps]

    @cached_property
    def _origin(self) -> Array:
        return np.where(self.candidates == 0, 0.0, -np.inf)

    def best(self, jumps: int, held: bool) -> Partition:
        size = len(self.candidates)
        bounds, zero = [size - 1], None
        for segment in range(jumps, -1, -1):
            table = self._held_table if held and zero is None else self._table
            is_zero, start = divmod(int(table(segment)[1][bounds[-1]]), size)
            bounds.append(start)
            zero = segment if is_zero else zero
        found = Partition(self.candidates[bounds[::-1]], zero)
        return found if size > self.points.n else self.refined(found)

    def refined(self, partition: Partition) -> Partition:
        """Move all bounds at once, each within a window that shrinks to single points."""
        n, (bounds, zero) = self.points.n, partition
        stride = max(n // (128 * WINDOW), 1)
        for _ in range(20):
            places = np.clip(bounds[:, None] + stride * np.arange(-WINDOW, WINDOW + 1), 0, n)
            places[0], places[-1] = 0, n
            gain, starts = np.zeros(places.shape[1]), []
            for segment in range(len(bounds) - 1):
                gain, start = _best_of(
                    gain + self.gain(places[segment], places[segment + 1, :, None], segment == zero)
                )
                starts.append(start)
            chosen = [0]
            for start in reversed(starts):
                chosen.append(start[chosen[-1]])
            before, bounds = bounds, places[np.arange(len(bounds)), chosen[::-1]]
            if stride == 1 and (bounds == before).all():
                break
            stride = max(stride // 8, 1)
        return Partition(bounds, zero)

    def means(self, partition: Partition) -> tuple[Array, Array]:
        """Each segment's mean and mass."""
        bounds, points = partition.bounds, self.points
        filled = bounds[1:] > bounds[:-1]
        means, mass = np.zeros((2, len(filled)))
        means[filled], mass[filled] = average_runs(points.y, points.row_weights, bounds[:-1][filled])
        return means, mass


def _best_of(gains: Array) -> tuple[Array, np.ndarray]:
    starts = gains.argmax(axis=1)
    return gains[np.arange(len(gains)), starts], starts
