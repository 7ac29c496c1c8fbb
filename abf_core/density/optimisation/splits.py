"""Where to cut a domain into pieces.

Every interval between some candidate places is scored by cheap fits of low level, dynamic programming
picks the best chain of intervals, and each split is then moved in ever smaller steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_floats, as_vector, as_whole
from ...errors import InputError
from ...memory import FORGET, Memory, fingerprint
from ..model.bases import DensityBasis
from .candidates import Indices, SplitCandidates
from .shapes import rough_shapes
from .solver import width

MAX_PIECES = 100
MAX_CHOSEN = 16  # pieces, when their number is left to BIC
SCREENING_LEVELS = (0, 1, 2, 4)
MOVES = np.arange(-2, 3)
FREE_ROUNDS = 6  # after these every step shrinks, so that the search ends
BINS = 24
FEWEST_VALUES = 10  # a piece with fewer distinct values may not be narrow: it would be a spike
NARROW = 1 / 50
FORBIDDEN = -1e12
SPLIT_COST = 2  # in parameters: the best of many places gains about twice what a smooth parameter does


class Chain(NamedTuple):
    """Pieces between `places[ends]`. `step` is how far, in places, each inner end is next moved."""

    ends: list[int]
    step: list[int]
    round: int
    splits: list[float]
    bic: float


@dataclass(frozen=True, eq=False)
class SplitSearch:
    """The search for pieces of one `level`, or each of its own when that is None."""

    basis: DensityBasis
    build: Callable[[], SplitCandidates]
    level: int | None

    @cached_property
    def candidates(self) -> SplitCandidates:
        return self.build()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.basis, self.build, self.levels))

    @property
    def levels(self) -> tuple[int, ...]:
        """The levels of the cheap fits."""
        return SCREENING_LEVELS if self.level is None else (min(self.level, SCREENING_LEVELS[-1]),)

    def start(self, count: int | None, memory: Memory) -> Chain:
        """The best chain of `count` pieces between the seeds, or of at least two when it is None."""
        seeds = memory.step(self._seeds, count)
        return memory.step(self._seeded, np.array(seeds), count)

    def finish(self, chain: Chain, count: int | None, memory: Memory) -> list[float]:
        while any(chain.step):
            chain = memory.step(self._refined, chain, count)
        return chain.splits

    def _seeds(self, count: int | None) -> list[int]:
        candidates = self.candidates
        seeds = candidates.seeds(max(8 if self.level != 0 else 32, 2 * (count or 0)))
        if self.level != 0:
            seeds = np.union1d(seeds, self._jumps())
        if count and len(seeds) <= count:
            seeds = np.unique(np.linspace(0, len(candidates.places) - 1, 2 * count).astype(np.intp))
            if len(seeds) <= count:
                raise InputError(
                    f"These values can be cut into at most {len(seeds) - 1} pieces, not {count}. "
                    "Ask for fewer, or give the splits."
                )
        return list(seeds.tolist())

    def _seeded(self, seeds: Indices, count: int | None) -> Chain:
        i, j = np.triu_indices(len(seeds), 1)
        if count:
            useful = j - i <= 6 * len(seeds) / count if count > 2 else (i == 0) | (j == len(seeds) - 1)
            i, j = i[useful], j[useful]
        gaps = np.diff(seeds)
        steps = np.concatenate([[0], np.maximum(gaps[:-1], gaps[1:]) // 3 + 1, [0]])
        return self._best_chain(seeds, steps, i, j, count)

    def _jumps(self) -> Indices:
        """The splits of the best small histogram. A curved piece can blur a jump that these pin down."""
        steps = SplitSearch(self.basis, lambda: self.candidates, 0)
        count = min(5, len(self.candidates.places) - 1)
        return np.searchsorted(
            self.candidates.places, steps.finish(steps.start(count, FORGET), count, FORGET)
        )

    def _refined(self, chain: Chain, count: int | None) -> Chain:
        """The best chain with each split moved by up to two steps or, without a count, dropped.

        A step then shrinks, to 0 at last, unless its split went the whole way.
        """
        ends, step = np.array(chain.ends), np.array(chain.step)
        group, move = np.nonzero((step[:, None] > 0) | (MOVES == 0))
        move = MOVES[move]
        nodes = ends[group] + move * step[group]
        inside = (move == 0) | ((nodes > 0) & (nodes < ends[-1]))
        group, move, nodes = group[inside], move[inside], nodes[inside]
        apart = group - group[:, None]
        skips = (apart == 2) & (move == 0) & (move[:, None] == 0) & (count is None)
        i, j = np.nonzero(((apart == 1) | skips) & (nodes[:, None] < nodes))
        smaller = np.where(step > 1, (step + 2) // 3, 0)[group]
        went_far = (np.abs(move) == 2) & (chain.round < FREE_ROUNDS)
        best = self._best_chain(nodes, np.where(went_far, step[group], smaller), i, j, count)
        return best._replace(round=chain.round + 1)

    def _best_chain(self, nodes: Indices, steps: Indices, i: Indices, j: Indices, count: int | None) -> Chain:
        """Its pieces are among those from `nodes[i]` to `nodes[j]`."""
        scores = np.max([self._scores(nodes[i], nodes[j], level) for level in self.levels], axis=0)
        table = np.full((len(nodes), len(nodes)), -np.inf)
        table[i, j] = scores - SPLIT_COST * np.log(self.candidates.n) / 2 * (i > 0)
        path, score = best_path(table, [count] if count else range(2, MAX_CHOSEN + 1))
        return Chain(
            ends=nodes[path].tolist(),
            step=steps[path].tolist(),
            round=0,
            splits=self.candidates.places[nodes[path[1:-1]]].tolist(),
            bic=-2 * max(score, FORBIDDEN),
        )

    def _scores(self, first: Indices, last: Indices, level: int) -> Array:
        """-BIC/2 of each interval's part of the density, from counts in the cells of Gauss's rule."""
        candidates = self.candidates
        a, b = candidates.places[first], candidates.places[last]
        whole = candidates.places[-1] - candidates.places[0]
        edges, points = gauss_cells(self.basis)
        edges = edges if level else edges[[0, -1]]
        below = np.interp(a[:, None] + (b - a)[:, None] * edges, candidates.knots, candidates.cumulative)
        below[first == 0, 0], below[last == len(candidates.places) - 1, -1] = 0, candidates.n
        counts = np.maximum(np.diff(below), 0) + 1e-12
        n = counts.sum(axis=1)
        fits = n * (np.log(n / candidates.n) - np.log(b - a))
        if level:
            floors = np.minimum((b - a) / whole / n, 0.9)
            thetas = rough_shapes(self.basis, points, counts, np.where(n > 2.01, level, 0), floors)
            values = np.maximum(thetas @ points[:, : thetas.shape[1]].T, floors[:, None])
            fits += (counts * np.log(values)).sum(axis=1)
        distinct = candidates.ranks[last] - candidates.ranks[first]
        spike = (distinct > 0) & (distinct < FEWEST_VALUES) & (b - a < NARROW * whole * (1 - 1e-7))
        spike &= n / (b - a) > self._typical_height
        return np.asarray(fits - (level + 1) * np.log(candidates.n) / 2 + FORBIDDEN * spike, float)

    @cached_property
    def _typical_height(self) -> float:
        """Points per unit of x between the quartiles."""
        candidates = self.candidates
        low, high = np.interp(
            [0.2501 * candidates.n, 0.7499 * candidates.n], candidates.cumulative, candidates.knots
        )
        return float(candidates.n / 2 / max(high - low, 1e-290))


def best_path(table: Array, counts: Sequence[int]) -> tuple[list[int], float]:
    """The path from the first node to the last with the greatest sum of `table`, in any of `counts` steps.

    Sums that differ only by rounding count as equal, and the earliest wins, whatever the units.
    """
    totals = [np.where(np.arange(len(table)) == 0, 0.0, -np.inf)]
    for _ in range(max(counts)):
        totals.append((totals[-1][:, None] + table).max(axis=0))
    count = counts[first_best(np.array([totals[count][-1] for count in counts]))]
    path = [len(table) - 1]
    for before in reversed(totals[:count]):
        path.append(first_best(before + table[:, path[-1]]))
    return path[::-1], float(totals[count][-1])


def first_best(scores: Array) -> int:
    return int(np.argmax(scores >= scores.max() - 1e-5))


@lru_cache(maxsize=3)
def gauss_cells(basis: DensityBasis) -> tuple[Array, Array]:
    """Edges in [0, 1] of cells as wide as Gauss's weights, and the design at their nodes.

    A shape's values there times the widths sum to exactly 1, so binning gives no fit an unearned gain.
    """
    nodes, weights = leggauss(BINS)
    return np.append(0, np.cumsum(weights) / 2), basis.design(nodes, width(SCREENING_LEVELS[-1]))


def as_pieces(pieces: int | ArrayLike, domain: Domain) -> int | list[float]:
    """A count of two or more, or a list of splits."""
    if isinstance(pieces, Real | str):
        count = as_whole(pieces, "pieces", 1, MAX_PIECES)
        return count if count > 1 else []
    if as_floats(pieces, "pieces").size == 0:
        return []
    splits = np.sort(as_vector(pieces, "pieces"))
    a, b = domain
    if len(splits) >= MAX_PIECES:
        raise InputError(
            f"There may be at most {MAX_PIECES} pieces, but these splits make {len(splits) + 1:,}."
        )
    if splits[0] <= a or splits[-1] >= b:
        raise InputError(
            f"Each split must lie strictly inside the domain [{a:g}, {b:g}]; leave its ends out."
        )
    if np.any(np.diff(splits) == 0):
        raise InputError("Two splits are equal. Give each once.")
    return list(splits.tolist())


def intervals(domain: Domain, splits: Sequence[float]) -> list[Domain]:
    return list(pairwise([domain[0], *splits, domain[1]]))
