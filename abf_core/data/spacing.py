"""The spacing of a single sorted input, which limits how narrow a feature the data can determine."""

from functools import cached_property

import numpy as np

from ..arrays import Array
from .dataset import Dataset

PROBE_COUNT = 64  # evenly spaced probes, besides one in each gap
MAX_PROBE_DISTANCE = 1.2  # from the middle of the standardised data


class Spacing:
    """The gaps between the distinct x of a sorted dataset. Get it by `dataset.get_derived(Spacing)`."""

    def __init__(self, dataset: Dataset) -> None:
        self.x = dataset.x[find_distinct_rows(dataset)]
        has_gaps = len(self.x) > 1
        self.gaps = np.diff(self.x) if has_gaps else np.diff(dataset.domain)
        self.midpoints = (self.x[1:] + self.x[:-1]) / 2 if has_gaps else self.x

    @cached_property
    def local_gaps(self) -> Array:
        """At each distinct x: the adjacent gaps, or the mean of the five nearest where that is larger."""
        padded = np.concatenate([self.gaps[[0, 0]], self.gaps, self.gaps[[-1, -1]]])
        mean_gaps = np.convolve(padded, np.full(5, 0.2), mode="valid")
        return np.interp(self.x, self.midpoints, np.maximum(self.gaps, mean_gaps))

    @cached_property
    def typical_gap(self) -> float:
        """The median gap, leaving out those between points that almost coincide."""
        gaps = np.sort(self.gaps)
        gaps = gaps[np.searchsorted(gaps, 1e-3 * gaps[int(0.9 * len(gaps))], side="right") :]
        return float(gaps[(len(gaps) - 1) // 2] + gaps[len(gaps) // 2]) / 2

    def interpolate_gaps(self, x: Array) -> Array:
        """Return `local_gaps` at any x."""
        return np.interp(x, self.x, self.local_gaps)


def find_distinct_rows(dataset: Dataset) -> np.ndarray:
    """Return the index of the first row of each distinct x, in a sorted dataset of one input."""
    x = dataset.x
    return np.flatnonzero(np.concatenate([[True], x[1:] != x[:-1]]))


def compute_probes(dataset: Dataset) -> tuple[Array, Array, Array]:
    """Return positions between and beyond the standardised x, and the lower and higher y beside each."""
    low, high = np.clip(dataset.domain, -MAX_PROBE_DISTANCE, MAX_PROBE_DISTANCE)
    positions = np.concatenate([dataset.get_derived(Spacing).midpoints, np.linspace(low, high, PROBE_COUNT)])
    next_rows = np.searchsorted(dataset.x, positions)
    adjacent_y = dataset.y.take([next_rows - 1, next_rows], mode="clip")
    return positions, adjacent_y.min(axis=0), adjacent_y.max(axis=0)
