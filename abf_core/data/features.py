"""The strongest waves and bumps in the residuals of a sorted dataset, found in about linear time."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..peaks import highest_peaks
from .dataset import Dataset
from .spacing import Spacing

PERIOD_COUNT = 8
MAX_PERIODOGRAM_GAPS = 2**14  # the periodogram covers the densest interval of this many typical gaps


class Bump(NamedTuple):
    """A run of rows, and the SSE that subtracting their mean would remove."""

    gain: float
    start: int
    length: int


def find_strongest_periods(dataset: Dataset, residuals: Array, min_period: float) -> tuple[Array, float]:
    """Return the periods of the periodogram's highest peaks, and about the SSE that the first would remove.

    The rows are moved to a fine grid for an FFT. Where that grid would be too long, as it would with one row
    at x = 0 among Unix times, it covers the interval that holds most rows.
    """
    x = dataset.x
    gap = max(dataset.get_derived(Spacing).typical_gap, min_period / 2)
    ends = np.searchsorted(x, x + gap * max(MAX_PERIODOGRAM_GAPS, 4 * dataset.n), side="right")
    first = int((ends - np.arange(dataset.n)).argmax())
    rows = slice(first, ends[first])
    grid_indices = np.rint((x[rows] - x[first]) * (2 / gap)).astype(int)
    sums = np.bincount(grid_indices, (residuals * dataset.row_weights)[rows])
    length = max(2 ** int(np.log2(len(sums)) + 2.5), 4096)  # padding puts four or more values on each peak
    power = np.abs(np.fft.rfft(sums, length)[: length // 4 + 1]) ** 2
    peaks = highest_peaks(power)
    peaks = peaks[np.argsort(-power[peaks], kind="stable")[:PERIOD_COUNT]]
    return length * gap / 2 / np.maximum(peaks, 0.5), 2 * float(power.max()) / dataset.mass


def find_strongest_bump(dataset: Dataset, residuals: Array) -> Bump:
    """Return the aligned run of 1, 2, 4, … rows with the highest gain."""
    sums = residuals * dataset.row_weights
    weights = dataset.row_weights
    best = Bump(-1.0, 0, 1)
    length = 1
    while len(sums):
        gains = sums**2 / weights
        index = int(gains.argmax())
        best = max(best, Bump(float(gains[index]), index * length, length))
        sums = sums[:-1:2] + sums[1::2]
        weights = weights[:-1:2] + weights[1::2]
        length *= 2
    return best
