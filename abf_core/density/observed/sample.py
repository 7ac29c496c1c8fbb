"""A checked sample on its domain, with tied values spread over the intervals that they were rounded from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import LARGEST, Array, Domain, as_domain, as_vector
from ...errors import InputError
from ...memory import fingerprint
from . import regions


class Region(NamedTuple):
    """A part of the domain that is fitted apart from the rest. A `flat` one has no shape to learn."""

    ends: Domain
    n: int
    flat: bool


@dataclass(frozen=True, eq=False)
class Observations:
    """A part of a larger sample takes its floor and its heaps from that `whole`."""

    values: Array
    domain: Domain
    whole: "Observations | None" = None

    @property
    def n(self) -> int:
        return len(self.values)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.values, self.domain, self.whole))

    @property
    def floor(self) -> float:
        """The least density, relative to the uniform one: room for one more point, wherever it falls."""
        return 1 / ((self.whole or self).n + 1)

    @cached_property
    def ordered(self) -> Array:
        return np.sort(self.values)

    @cached_property
    def distinct(self) -> tuple[Array, NDArray[np.intp]]:
        """The rising distinct values, and how often each occurs."""
        starts = np.flatnonzero(np.diff(self.ordered, prepend=-np.inf))
        return self.ordered[starts], np.diff(starts, append=self.n)

    @cached_property
    def heaps(self) -> list[Domain]:
        """A narrow interval around each value that holds a large share of the sample by itself."""
        a, b = self.domain
        cells = self.whole.heaps if self.whole else regions.heap_cells(*self.distinct)
        return [(max(left, a), min(right, b)) for left, right in cells if left < b and right > a]

    @cached_property
    def clusters(self) -> list[Domain]:
        """If some values lie very far from the rest, a domain for each large group."""
        values, counts = self.distinct
        groups = regions.clusters(values, counts) if len(values) > 2 else []
        return [self.around(values[group], int(counts[group].sum())) for group in groups]

    @cached_property
    def regions(self) -> list[Region]:
        """The domain, cut at the ends of each heap and cluster."""
        cuts = np.clip(np.ravel([self.domain, *self.heaps, *self.clusters]), *self.domain)
        found = list(pairwise(np.unique(cuts).tolist()))
        if len(found) == 1 and not self.heaps:
            return [Region(self.domain, self.n, len(self.distinct[0]) < 2)]
        counts = [self.distinct[1][self.inside(ends, self.distinct[0])] for ends in found]
        return [
            Region(ends, int(count.sum()), ends in self.heaps or len(count) < 2)
            for ends, count in zip(found, counts, strict=True)
        ]

    @cached_property
    def resolution(self) -> float:
        """The step that the values were rounded to, or 0 when none is tied outside the heaps."""
        values, counts = self.distinct
        tied = (counts > 1) & ~self.in_heap(values)
        if len(values) == 1 or not tied.any():
            return 0.0
        gaps = np.diff(values)
        nearest = np.minimum(np.append(gaps, np.inf), np.insert(gaps, 0, np.inf))
        return float(min(np.median(nearest[tied]), np.median(gaps)))

    def in_heap(self, x: Array) -> NDArray[np.bool_]:
        return np.any([np.zeros(x.shape, bool), *(self.holds(heap, x) for heap in self.heaps)], axis=0)

    def holds(self, ends: Domain, x: Array) -> NDArray[np.bool_]:
        """Which values a piece holds: its left end, and its right only at the domain's."""
        return (x >= ends[0]) & ((x < ends[1]) | (ends[1] == self.domain[1]))

    def inside(self, ends: Domain, ordered: Array) -> slice:
        """The same for rising values."""
        last = np.searchsorted(ordered, ends[1], side="right" if ends[1] == self.domain[1] else "left")
        return slice(int(np.searchsorted(ordered, ends[0])), int(last))

    def within(self, ends: Domain) -> Array:
        return self.ordered[self.inside(ends, self.ordered)]

    def untied(self, ends: Domain) -> Array:
        """The values of a piece, with the copies of each spaced evenly over its interval of rounding."""
        if not self.resolution and not self.heaps:
            return self.within(ends)
        part = self.inside(ends, self.distinct[0])
        counts = self.distinct[1][part]
        left, right = np.clip(self._cells[:, part], *ends)
        copy = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return np.sort(np.repeat(left, counts) + (copy + 0.5) * np.repeat((right - left) / counts, counts))

    def around(self, rising: Array, n: int) -> Domain:
        """A domain for n of the values, with room on each side for those not yet seen.

        The fewer there are, the further a new one may fall. But values of one sign are taken to keep it.
        """
        low, high = float(rising[0]), float(rising[-1])
        margin = max((high - low) * (0.05 + n**-0.5), self.resolution / 2)
        a, b = low - margin, high + margin
        return max(a, 0.0) if low >= 0 else a, min(b, 0.0) if high <= 0 else b

    @cached_property
    def _cells(self) -> Array:
        """The left and right ends of the interval that each distinct value stands for: 2 × values."""
        values, counts = self.distinct
        cells = values + np.outer([-0.5, 0.5], self.resolution * (counts > 1))
        for heap in self.heaps:
            part = self.inside(heap, values)
            cells[:, part] = np.where(counts[part] > 1, np.reshape(heap, (2, 1)), cells[:, part])
        return cells


def central_range(sample: Observations) -> Domain:
    """The domain or, if a few far values make up nearly all of it, a range around the rest."""
    values = sample.distinct[0]
    trimmed = max(1, len(values) // 50)
    if len(values) < 10:
        return sample.domain
    low, high = values[trimmed], values[-1 - trimmed]
    near = values[(values > low - 2 * (high - low)) & (values < high + 2 * (high - low))]
    a, b = np.clip(sample.around(near, sample.n), *sample.domain).tolist()
    return (a, b) if 3 * (b - a) < sample.domain[1] - sample.domain[0] else sample.domain


def spread(values: Array) -> float:
    """A standard deviation that outliers do not inflate."""
    low, high = np.quantile(values, [0.25, 0.75])
    scale = np.ptp(values)
    deviation = float(scale * np.std(values / scale, ddof=1))
    return min(deviation, float(high - low) / 1.34) or deviation


def as_observations(sample: ArrayLike, domain: ArrayLike | None, name: str = "sample") -> Observations:
    values = as_vector(sample, name)
    low, high = float(values.min()), float(values.max())
    if low == high:
        raise InputError(f"A density needs at least two distinct values, but the {name} holds only {low:g}.")
    check_span(low, high, name)
    if domain is None:
        return Observations(values, _default_domain(Observations(values, (-np.inf, np.inf))))
    a, b = as_domain(domain, "The domain" if name == "sample" else f"The {name}'s domain")
    if low < a or high > b:
        outside = np.count_nonzero((values < a) | (values > b))
        raise InputError(
            f"The {name} has {outside:,} of its values outside the domain [{a:g}, {b:g}]: "
            f"it runs from {low!r} to {high!r}. Widen the domain, or leave them out."
        )
    return Observations(values, (a, b))


def check_span(low: float, high: float, name: str) -> None:
    if high - low < max(1 / LARGEST, 1e-13 * abs(low)):
        raise InputError(
            f"The {name} runs only from {low!r} to {high!r}, too narrow to compute a density on. "
            "Shift or rescale it."
        )


def _default_domain(sample: Observations) -> Domain:
    """Far values on one side do not widen it on the other."""
    values = sample.distinct[0]
    a, b = sample.around(values, sample.n)
    for left, right in sample.clusters:
        a, b = left if left <= values[0] else a, right if right >= values[-1] else b
    return a, b
