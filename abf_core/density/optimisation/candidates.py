"""A distribution as the search for splits sees it, and the places where it may be cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from ..observed.sample import Observations

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class SplitCandidates:
    """A distribution, as the search sees it: `cumulative` of n points lie below each of `knots`.

    Splits may fall on `places`, which begin and end with the domain's ends. `ranks` counts the distinct
    values below each place.
    """

    knots: Array
    cumulative: Array
    places: Array
    ranks: Indices

    @property
    def n(self) -> float:
        return float(self.cumulative[-1])

    def seeds(self, quantiles: int) -> Indices:
        """A few places: at even steps of mass and of length, ever deeper in the tails, and at wide gaps."""
        last = len(self.places) - 1
        tails = self.n / quantiles / 4.0 ** np.arange(1, 12)
        tails = tails[tails > max(2, self.n * 1e-5)]
        masses = np.concatenate([self.n * np.arange(1, quantiles) / quantiles, tails, self.n - tails])
        lengths = np.linspace(self.places[0], self.places[-1], quantiles // 2 + 1)
        nudge = 1e-7 * np.pi  # keeps round numbers off ties that rounding would decide
        by_mass = np.searchsorted(np.interp(self.places, self.knots, self.cumulative), masses * (1 - nudge))
        by_length = np.searchsorted(self.places, lengths - nudge * (lengths[-1] - lengths[0]))
        empty = np.flatnonzero(np.diff(self.ranks) == 0)
        gaps = np.round((self.places[empty + 1] - self.places[empty]) / (lengths[-1] - lengths[0]), 7)
        widest = empty[np.argsort(-gaps, kind="stable")[:3]]
        outer = np.flatnonzero((self.ranks == 0) | (self.ranks == self.ranks[-1]))
        found = np.concatenate([[0, last], outer, by_mass, by_length, widest, widest + 1])
        return np.unique(np.minimum(found, last))


def sample_candidates(sample: Observations) -> SplitCandidates:
    """Splits fall midway between neighbouring values or, in a wide gap, just beside each of the two."""
    a, b = sample.domain
    values = sample.distinct[0]
    index = np.arange(len(values))
    after = values + (values - values[np.maximum(index - 2, 0)])
    before = values - (values[np.minimum(index + 2, len(values) - 1)] - values)
    after[0], before[-1] = values[1], values[-2]
    middles = (values[:-1] + values[1:]) / 2
    wide = np.diff(values) > 2.001 * np.maximum(after[:-1] - values[:-1], values[1:] - before[1:])
    outer = np.array([before[0], after[-1]])
    outer = outer[(outer > a + 1e-3 * (values[0] - a)) & (outer < b - 1e-3 * (b - values[-1]))]
    places = np.unique(np.concatenate([[a, b], outer, middles[~wide], after[:-1][wide], before[1:][wide]]))
    ranks = np.searchsorted(values, places)
    ranks[-1] = len(values)

    # Each point's unit of mass rises over a short ramp, so that counts vary continuously with the data.
    x = sample.untied(sample.domain)
    gaps = np.diff(x)
    ramp = np.minimum(np.append(gaps, gaps[-1]), np.insert(gaps, 0, gaps[0])) / 2
    knots = np.maximum.accumulate(np.clip(np.column_stack([x - ramp, x + ramp]).ravel(), a, b))
    return SplitCandidates(knots, (np.arange(2.0 * len(x)) + 1) // 2, places, ranks)
