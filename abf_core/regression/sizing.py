"""Searching a family's counts for the optimum of a criterion, until the criterion has turned."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ..families.base import Family
from ..settings import Settings

T = TypeVar("T")
Criterion = Callable[[T], float]  # lower is better, and infinite where a size may not compete

MOST_FIXED, MOST_ADAPTIVE = 200, 30  # counts beyond these are never searched
EVERY_COUNT_TO, GROWTH = 50, 1.1  # fixed counts then thin out by this factor, but not around an optimum
COSTLY_COUNTS_TO = 10  # with a penalty or another loss they thin out sooner, and twice as fast
MOST_PENALISED = 60  # parameters: a penalty leaves little to gain from more
FEWEST_PARAMETERS = 30  # an adaptive search goes at least this far, and then to twice its best size
BATCH_CELLS = 1_500_000  # rows × functions of the fixed fits that are measured at once
ITERATED_COST = 12  # of a fit with a penalty or another loss, over that of a plain one
LEAST_ROWS = 1000  # a fit to fewer rows costs about as much as one to this many
TIE = 1e-9  # a relative difference that rounding can cause


def highest_count(family: Family) -> int:
    return MOST_FIXED if not family.adaptive else MOST_ADAPTIVE if family.inputs == 1 else family.max_count


def last_count(family: Family, parameters: float, intercept: bool) -> int:
    """Where a search of at most this many parameters ends."""
    return max(
        min(
            family.largest_count(int(min(parameters, 10**9)), intercept),
            highest_count(family),
            family.most_searched,
        ),
        family.least_count,
    )


def most_parameters(usual: float, settings: Settings) -> float:
    """Of a search. With a penalty only effective parameters count, so it may go beyond the usual end."""
    return max(usual, MOST_PENALISED) if settings.penalty else usual


def search_sizes(
    family: Family,
    last: int,
    rows: int,
    settings: Settings,
    measure: Callable[[list[int]], Sequence[T]],
    criteria: Sequence[Criterion[T]],
) -> Iterator[T]:
    """What `measure` says of the counts up to `last` that it takes to find each criterion's optimum.

    A fixed family's criterion may fall late, as Fourier's does on reaching a season's frequency, so its whole
    range is covered. `rows` sizes the batches of counts, so that no call of `measure` takes long.
    """
    found: dict[int, T] = {}

    def tried(counts: list[int]) -> Iterator[T]:
        for batch in batches(family, counts, rows, settings):
            found.update(zip(batch, results := measure(batch), strict=True))
            yield from results

    def optima() -> list[int]:
        return [lowest({count: criterion(found[count]) for count in found}) for criterion in criteria]

    if family.adaptive:
        for count in range(1, last + 1):
            yield from tried([count])
            if family.n_params(count, False) >= FEWEST_PARAMETERS and count >= 2 * max(optima()):
                return
        return
    counts = usable_counts(family, thinned_counts(last, settings.is_plain and family.inputs == 1))
    while counts:
        yield from tried(counts)
        inner = [count for count in optima() if count < last]
        nearby = (range(int(count / GROWTH) + 1, min(int(count * GROWTH), last) + 1) for count in inner)
        counts = [count for count in usable_counts(family, set().union(*nearby)) if count not in found]


def usable_counts(family: Family, counts: Iterable[int]) -> list[int]:
    return sorted(set(map(family.usable_count, counts)))


def lowest(values: dict[int, float]) -> int:
    """The count with the lowest value. A tie goes to the smallest."""
    least = min(values.values())
    return min(
        count for count, value in values.items() if value == least or value - least <= TIE * abs(least)
    )


def still_falling(count: int, last: int) -> bool:
    """Whether an optimum lies so near the end of its search that the criterion has not been seen to turn.

    One step up is not enough: a symmetric target gains nothing from every other polynomial or wave.
    """
    return count + 1 >= last


def thinned_counts(last: int, cheap: bool = True) -> list[int]:
    every_count_to, growth = (EVERY_COUNT_TO, GROWTH) if cheap else (COSTLY_COUNTS_TO, GROWTH**2)
    counts = list(range(1, min(last, every_count_to) + 1))
    while counts[-1] < last:
        counts.append(min(math.ceil(growth * counts[-1]), last))
    return counts


def batches(family: Family, counts: list[int], rows: int, settings: Settings) -> list[list[int]]:
    """Rising counts in groups that each take a short time to fit."""
    if family.adaptive:
        return [[count] for count in counts]
    if family.nested and counts and settings.is_plain:  # the factorisation for the largest serves them all
        return [counts]
    cells = BATCH_CELLS if settings.is_plain else BATCH_CELLS / ITERATED_COST
    groups: list[list[int]] = []
    for count in counts:
        if not groups or (sum(groups[-1]) + count) * max(rows, LEAST_ROWS) > cells:
            groups.append([])
        groups[-1].append(count)
    return groups
