"""Partitions into constant segments under a loss other than the squared one, by dynamic programming."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.spacing import find_distinct_rows
from ..losses.base import Loss
from .partition import Partition

LEVEL_FRACTIONS = np.concatenate([[1e-3], np.linspace(0, 1, 49)[1:-1], [1 - 1e-3]])  # of the range of y
MAX_LOG_ODDS = 10.0  # the level of a segment with only one class
LEVEL_QUANTILES = np.linspace(0, 1, 33)


class LossPartitions:
    """The best partitions of sorted rows. `candidates` are the bounds allowed, as indices of distinct x."""

    def __init__(self, rows: Dataset, loss: Loss, candidates: np.ndarray) -> None:
        self.rows = rows
        self.loss = loss
        self.candidates = candidates
        self.first_rows = np.append(find_distinct_rows(rows), rows.n)
        self._range_tables: list[tuple[Array, np.ndarray]] = []

    def find_best(self, least_squares: Partition, means: Array) -> Partition:
        """Return the best partition with as many segments as the least-squares one, which has these means."""
        segment_count = len(means)
        if self.loss.norm_order == math.inf and self.rows.weights is None:
            return Partition(self.candidates[self._minimize_range(segment_count)], None)
        candidates = np.union1d(self.candidates, least_squares.bounds)
        terms = self._sum_terms(least_squares, means, self.first_rows[candidates[:-1]])
        return Partition(candidates[_minimize_sum(terms, segment_count)], None)

    def _sum_terms(self, least_squares: Partition, means: Array, starts: np.ndarray) -> Array:
        """Return the loss of each run of rows at each of many levels, with shape (level count, run count)."""
        rows = self.rows
        predictions = means.repeat(np.diff(self.first_rows[least_squares.bounds]))
        constants = self.loss.estimate_constants(rows, predictions)
        values = [
            means,
            rows.y.min() + np.ptp(rows.y) * LEVEL_FRACTIONS,
            np.quantile(rows.y, LEVEL_QUANTILES),
        ]
        linked = self.loss.link.apply(np.concatenate(values))
        levels = np.unique(np.nan_to_num(linked, posinf=MAX_LOG_ODDS, neginf=-MAX_LOG_ODDS))
        parts = np.array_split(levels[:, None], min(rows.n // 2000 + 1, len(levels)))
        terms = (self.loss.compute_terms(rows.y, part, rows.row_weights, constants) for part in parts)
        return np.vstack([np.add.reduceat(part, starts, axis=1) for part in terms])

    @cached_property
    def _ranges(self) -> Array:
        """The range of y between each pair of candidates, as ends × starts. An empty one is infinite."""
        starts = self.first_rows[self.candidates[:-1]]
        is_inside = np.tri(len(starts), dtype=bool)
        highs, lows = (
            extreme.accumulate(np.where(is_inside, extreme.reduceat(self.rows.y, starts)[:, None], empty))
            for extreme, empty in ((np.maximum, -np.inf), (np.minimum, np.inf))
        )
        return np.pad(np.where(is_inside, highs - lows, np.inf), ((1, 0), (0, 1)), constant_values=np.inf)

    def _minimize_range(self, segment_count: int) -> list[int]:
        """Return the indices of the candidates that minimise the largest range of y in a segment."""
        tables = self._range_tables
        while len(tables) < segment_count:
            previous = tables[-1][0] if tables else np.where(self.candidates == 0, 0.0, np.inf)
            ranges = np.maximum(previous, self._ranges)
            tables.append((ranges.min(axis=1), ranges.argmin(axis=1)))
        bounds = [len(self.candidates) - 1]
        for _, starts in reversed(tables[:segment_count]):
            bounds.append(int(starts[bounds[-1]]))
        return bounds[::-1]


def _minimize_sum(terms: Array, segment_count: int) -> list[int]:
    """Return the bounds of the segments, each at one level, that minimise the sum of `terms` (Viterbi)."""
    sums = np.pad(np.cumsum(terms, axis=1), ((0, 0), (1, 0)))
    totals = [np.where(np.arange(sums.shape[1]) == 0, 0.0, np.inf)]  # by the end of the last segment
    levels = []
    for _ in range(segment_count):
        by_level = sums[:, 1:] + np.minimum.accumulate(totals[-1] - sums, axis=1)[:, :-1]
        levels.append(by_level.argmin(axis=0))
        totals.append(np.append(np.inf, by_level.min(axis=0)))
    bounds = [terms.shape[1]]
    for segment in reversed(range(segment_count)):
        end = bounds[-1]
        bounds.append(int((totals[segment] - sums[levels[segment][end - 1]])[:end].argmin()))
    return bounds[::-1]
