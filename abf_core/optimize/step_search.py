"""The search for adaptive steps. They have no gradient, so it uses dynamic programming."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth

from ..arrays import Array, even_rows
from ..curves.learned_units import LearnedUnits
from ..curves.linked import finish_curve
from ..curves.units import Shape, Units, UnitValues
from ..data.dataset import Dataset
from ..data.spacing import find_distinct_rows
from ..losses.base import Loss
from ..losses.squared import SQUARED
from ..memory import Memory, fingerprint
from ..models.units import standardize_range
from ..settings import Settings
from .compiled.constants import MAX_FLIPPED_UNITS
from .linear_losses import solve_coefficients
from .minimax import densify
from .monotonicity import LossValues, is_improvement, measure_loss
from .partition import Partition, Partitions
from .partition_losses import LossPartitions

FUNCTION_RESOLUTION = 128  # a function is sampled as densely as for so many parameters


class StepResult(NamedTuple):
    values: UnitValues
    loss_values: LossValues


class StepSearch:
    """Steps on one dataset under one loss. The loss never rises with the count."""

    def __init__(self, dataset: Dataset, shape: Shape, intercept: bool, loss: Loss, memory: Memory) -> None:
        self.dataset = dataset
        self.shape = shape
        self.intercept = intercept
        self.loss = loss
        self.memory = memory

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.dataset, self.shape, self.intercept, self.loss))

    @cached_property
    def rows(self) -> Dataset:
        """The sorted rows on which the jumps are placed."""
        if self.loss.norm_order == np.inf:
            return densify(self.dataset, FUNCTION_RESOLUTION)
        return self.loss.get_search_dataset(self.dataset)

    @cached_property
    def distinct_x(self) -> Array:
        return self.rows.x[self.first_rows[:-1]]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The index of the first row of each distinct x, followed by the row count."""
        return np.append(find_distinct_rows(self.rows), self.rows.n)

    @cached_property
    def partitions(self) -> Partitions:
        standardization = self.rows.get_derived(standardize_range, SQUARED, self.intercept)[0]
        return Partitions(self.rows, standardization)

    @cached_property
    def loss_partitions(self) -> LossPartitions:
        return LossPartitions(self.rows, self.loss, self.partitions.candidates)

    def run(self, counts: Sequence[int]) -> list[LearnedUnits]:
        """Return the curves for these counts, on the scale of the loss's link."""
        results: list[StepResult] = []
        for count in range(1, max(counts, default=0) + 1):
            previous = results[-1] if results else None
            is_exact = previous is not None and previous.values.sse <= self.dataset.exact_sse / 20
            if previous and (is_exact or count > len(self.distinct_x) - self.intercept):
                results.append(_extend(previous))
                continue
            result = self.memory.step(self.place_steps, count)
            is_better = not previous or is_improvement(result.loss_values, previous.loss_values)
            results.append(_extend(previous) if previous and not is_better else result)
        return [
            LearnedUnits.from_unsorted(
                *results[count - 1].values.to_snapshot(self.shape, self.dataset.domain)
            )
            for count in counts
        ]

    def place_steps(self, count: int) -> StepResult:
        """Return the best of the partitions that can be optimal."""
        candidates = []
        has_free_partition = count < len(self.distinct_x)
        if not (self.intercept and has_free_partition):
            partition = self.partitions.best(count, held=True)
            candidates.append((partition, np.where(np.arange(count) < (partition.zero or 0), -1.0, 1.0)))
        if has_free_partition:
            partition = self.partitions.best(count, held=False)
            if self.loss.norm_order != 2:
                partition = self.loss_partitions.find_best(partition, self._get_levels(partition))
            candidates.append((partition, self._choose_signs(partition)))
        return min(
            (self._solve(*candidate) for candidate in candidates),
            key=lambda result: result.loss_values.searched,
        )

    def _get_levels(self, partition: Partition) -> Array:
        standardization = self.partitions.standardization
        return standardization.y_offset + standardization.y_scale * self.partitions.means(partition)[0]

    def _choose_signs(self, partition: Partition) -> Array:
        """Without an intercept, flip the steps whose weights best replace the first segment's mean."""
        count = len(partition.bounds) - 2
        signs = np.ones(count)
        if not self.intercept:
            jumps = np.diff(self.partitions.means(partition)[0], prepend=0)
            indices = even_rows(count, MAX_FLIPPED_UNITS)
            subsets = (np.arange(2 ** len(indices))[:, None] >> np.arange(len(indices))) & 1
            signs[indices] -= 2 * subsets[np.abs(jumps[0] + subsets @ jumps[1:][indices]).argmin()]
        return signs

    def _solve(self, partition: Partition, signs: Array) -> StepResult:
        centres = self._compute_centres(partition.bounds[1:-1], signs)
        units = Units(self.shape, self.dataset.domain, centres, signs, self.intercept)
        if self.loss.norm_order == 2:
            weights, sse = self._solve_least_squares(partition, units)
            return StepResult(UnitValues(centres, signs, weights, sse), LossValues(sse, sse))
        rows = self.dataset if self.dataset.function else self.rows
        weights = solve_coefficients(rows, [units], self.loss, Settings())[0].columns()["weight"]
        curve = finish_curve(self.dataset, LearnedUnits.from_basis(units, weights), self.loss.link)
        loss_values = measure_loss(self.dataset, self.loss, curve)
        return StepResult(UnitValues(centres, signs, weights, curve.sse), loss_values)

    def _solve_least_squares(self, partition: Partition, units: Units) -> tuple[Array, float]:
        """Return the weights and the SSE, from the segments' means."""
        levels, masses = self.partitions.means(partition)
        if self.intercept:
            weights = levels - np.append(0.0, levels[:-1])
        else:
            is_right = np.arange(len(levels))[:, None] > np.arange(len(units.widths))
            design = is_right == (units.widths > 0)
            roots = np.sqrt(masses)
            weights = np.linalg.lstsq(design * roots[:, None], levels * roots)[0]
            levels = design @ weights
        standardization = self.partitions.standardization
        edges = self.first_rows[partition.bounds]
        fitted = standardization.y_scale * levels.repeat(edges[1:] - edges[:-1])
        sse = self.rows.sum_of_squares(self.rows.y - standardization.y_offset - fitted)
        return standardization.restore_coefficients(weights, units.constant_weights), sse

    def _compute_centres(self, bounds: np.ndarray, signs: Array) -> Array:
        """Put each jump midway between its neighbours, or outside the domain if its step is a constant."""
        x = self.distinct_x
        a, b = self.dataset.domain
        margin = self.partitions.standardization.x_scale[0] / 10
        left = np.where(bounds > 0, x[bounds - 1], 2 * min(a, x[0]) - x[0] - margin)
        right = np.where(bounds < len(x), x[bounds % len(x)], 2 * max(b, x[-1]) - x[-1] + margin)
        middle = left + (right - left) / 2
        return np.where((left < middle) & (middle < right), middle, np.where(signs > 0, left, right))

    def trace_descent(self, units: Units, max_moves: int) -> list[Units]:
        """Return the units after each move of one step to the best gap between its neighbours."""
        centres = units.centres
        bounds = np.searchsorted(self.distinct_x, centres)
        order = np.argsort(centres)
        path: list[Units] = []
        unmoved_count = 0
        for rank in cycle(range(len(order))):
            if unmoved_count == len(order) or len(path) == max_moves:
                break
            unit = order[rank]
            left, _, right = np.concatenate([[0], bounds[order], [len(self.distinct_x)]])[rank : rank + 3]
            gains = self._compute_gains(
                np.delete(bounds, unit), np.delete(units.widths, unit), units.widths[unit]
            )
            best = left + int(gains[left : right + 1].argmax())
            unmoved_count += 1
            if gains[best] > gains[bounds[unit]] * (1 + 1e-9):
                bounds[unit] = best
                centres = centres.copy()
                centres[unit] = self._compute_centres(bounds, units.widths)[unit]
                path.append(replace(units, centres=centres))
                unmoved_count = 0
        return path

    def _compute_gains(self, bounds: np.ndarray, signs: Array, sign: float) -> Array:
        """Return what one more step would gain at each bound, with all weights solved again."""
        points = self.partitions.points
        roots = np.sqrt(points.row_weights)[:, None]
        steps = (np.arange(points.n)[:, None] >= bounds) == (signs > 0)
        basis = orth(np.hstack([roots[:, : self.intercept], steps * roots]))
        y = points.y[:, None] * roots
        sums = np.cumsum(np.hstack([y - basis @ (basis.T @ y), roots, basis]) * roots, axis=0)
        sums = np.vstack([np.zeros(sums.shape[1]), sums])
        covered = sums[-1] - sums if sign > 0 else sums
        return covered[:, 0] ** 2 / (np.abs(covered[:, 1] - (covered[:, 2:] ** 2).sum(axis=1)) + 1e-12)


def _extend(result: StepResult) -> StepResult:
    """Add a step without weight."""
    centres, widths, weights, sse = result.values
    values = UnitValues(
        np.append(centres, centres[-1]), np.append(widths, widths[-1]), np.append(weights, 0.0), sse
    )
    return result._replace(values=values)
