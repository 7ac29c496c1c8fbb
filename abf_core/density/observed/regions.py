"""What no smooth curve can follow in a sample: heaps of one value, and gaps that dwarf the rest of it.

The functions take a sample's rising distinct `values`, and the `counts` of each.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...arrays import Array, Domain

Counts = NDArray[np.intp]

# A heap holds at least this share of the sample, and is more than this many times as common as its
# neighbours. Chance and rounding can make a small share look like one, so that needs more evidence.
HEAP_TESTS = ((1 / 20, 4), (1 / 50, 10))
FAR = 1000  # times the typical span
ROUNDING = 1e-12  # values that differ by less than this share are the same but for rounding
FEWEST_IN_CLUSTER, SMALLEST_CLUSTER = 5, 1 / 50


def heap_cells(values: Array, counts: Counts) -> list[Domain]:
    """An interval around each value that is far more common than those beside it."""
    common = np.flatnonzero(counts >= max(2, counts.sum() * HEAP_TESTS[-1][0]))
    if not common.size:
        return []
    beside = sliding_window_view(np.pad(counts, 2, constant_values=1), 5)[common][:, [0, 1, 3, 4]]
    usual = np.sort(beside)[:, -2]  # the commonest neighbour may be a heap too
    tests = [
        (counts[common] >= share * counts.sum()) & (counts[common] > k * usual) for share, k in HEAP_TESTS
    ]
    heaps = values[common[np.any(tests, axis=0)]]
    reach = np.maximum(_precision(values) / 2, ROUNDING * np.abs(heaps))
    left, right = heaps - reach, heaps + reach
    left[1:] = np.where(left[1:] < right[:-1] + 1e-3 * reach[1:], right[:-1], left[1:])
    return list(zip(left.tolist(), right.tolist(), strict=True))


def clusters(values: Array, counts: Counts) -> list[slice]:
    """The groups of values that far gaps set apart, without those too small to have a shape.

    A sample with no such gap has none.
    """
    starts = (np.flatnonzero(np.diff(values) > FAR * _typical_span(values)) + 1).tolist()
    if not starts:
        return []
    edges = np.array([0, *starts, len(values)])
    sizes = np.add.reduceat(counts, edges[:-1])
    low, high = values[edges[:-1]], values[edges[1:] - 1]
    large = (sizes >= max(FEWEST_IN_CLUSTER, SMALLEST_CLUSTER * counts.sum())) & _differ(low, high)
    return [slice(*ends) for ends, kept in zip(pairwise(edges.tolist()), large, strict=True) if kept]


def _precision(values: Array) -> float:
    """The step of the grid that the values lie on or, if there is none, a width that is next to nothing."""
    gaps = _gaps(values)
    steps = gaps / gaps.min()
    if np.allclose(steps, np.rint(steps), rtol=1e-9, atol=1e-3):
        return float(gaps.min())
    return float(min(gaps.min(), _typical_span(values) / 1000))


def _typical_span(values: Array) -> float:
    """The range that the values would have if every gap were the median one."""
    gaps = _gaps(values)
    return float(np.quantile(gaps, 0.5, method="lower") * len(gaps))


def _gaps(values: Array) -> Array:
    real = _differ(values[:-1], values[1:])
    return np.diff(values)[real] if real.any() else np.array([values[-1] - values[0]])


def _differ(low: Array, high: Array) -> NDArray[np.bool_]:
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
