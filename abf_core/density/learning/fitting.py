"""A density from a sample."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

from numpy.typing import ArrayLike

from ...arrays import as_choice, as_flag, as_several, as_whole
from ...errors import public
from ...memory import Memory, new_memory
from ..model.bases import DENSITY_BASES, MAX_LEVEL, as_basis
from ..model.motbf import Density
from ..observed.kernel import as_bandwidth
from ..observed.sample import Observations, Region, as_observations
from ..optimisation.candidates import sample_candidates
from ..optimisation.splits import SplitSearch, as_pieces
from .learner import Learner

Pieces = int | ArrayLike | None
Plan = int | list[float] | Literal["bic"] | None  # checked pieces: a count of two or more, or the splits

TOP_LEVEL = 30  # the highest that BIC may choose
TOP_LEVEL_IN_PIECES = 12  # the same, when BIC also chooses to split
CLEAR_WIN = 10  # in BIC. Pieces that win by less predict new points worse than one smooth curve does
SCREENING_MARGIN = (
    0.01  # nats a point by which a rough chain of pieces may trail one piece and still be refined
)


@public
def fit_density(
    sample: ArrayLike,
    *,
    domain: ArrayLike | None = None,
    basis: str | None = "polynomial",
    level: int | None = None,
    pieces: Pieces = None,
    method: str = "ml",
    average: bool = True,
    bandwidth: float | None = None,
) -> Density:
    """Learn a density from a sample, as a mixture of truncated basis functions (MoTBF).

    Parameters
    ----------
    sample : array_like
        The observed values.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.
    basis : {"polynomial", "exponential", "cosine"}, default "polynomial"
        The functions of the series. With None, BIC chooses.
    level : int, optional
        The highest term of the series. By default BIC chooses one for each piece.
    pieces : int, array_like or "bic", optional
        A number of pieces, the splits between them, or "bic" for the splits of the default fit.
        By default BIC chooses, but a given level means one piece, besides any that heaps and far values need.
    method : {"ml", "kde"}, default "ml"
        Maximum likelihood, or the fit that is closest in KL to a kernel estimate.
    average : bool, default True
        Whether to blend the levels by their Akaike weights. A given level turns this off.
    bandwidth : float, optional
        The standard deviation of the kernel. By default it is Silverman's.

    Returns
    -------
    Density
        It is positive on the whole domain, and integrates to 1.

    Examples
    --------
    >>> import abf_core as abf
    >>> sample = abf.true_density("normal").sample(500, seed=0)
    >>> density = abf.fit_density(sample, domain=(-3, 3))
    >>> print(density.cdf(0).round(1), density.cdf(3))
    0.5 1.0
    """
    return learn_density(
        as_observations(sample, domain),
        new_memory(),
        basis=basis,
        level=level,
        pieces=pieces,
        method=method,
        average=average,
        bandwidth=bandwidth,
    )


def learn_density(
    data: Observations,
    memory: Memory,
    *,
    basis: str | None,
    level: int | None = None,
    pieces: Pieces = None,
    method: str = "ml",
    average: bool = True,
    bandwidth: float | None = None,
) -> Density:
    """`fit_density` in remembered steps."""
    average = as_flag(average, "average")
    names = DENSITY_BASES if basis is None else [basis]
    learners = [as_learner(data, name, method, bandwidth, memory) for name in names]
    level = None if level is None else as_whole(level, "level", 0, MAX_LEVEL)
    plan = _as_plan(pieces, data)
    best, top, learner = min(
        ((*_best(one, level, plan), one) for one in learners), key=lambda fit: fit[0].bic
    )
    return learner.averaged(best, top) if average and level is None else best


@public
def fit_levels(
    sample: ArrayLike,
    levels: Iterable[int] = range(TOP_LEVEL + 1),
    *,
    domain: ArrayLike | None = None,
    basis: str = "polynomial",
    pieces: Pieces = None,
    method: str = "ml",
    bandwidth: float | None = None,
) -> list[Density]:
    """Learn a density at each of several levels, sharing the work between them.

    Parameters
    ----------
    sample : array_like
        The observed values.
    levels : iterable of int, default 0 to 30
        The highest term of each series.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.
    basis : {"polynomial", "exponential", "cosine"}, default "polynomial"
        The functions of the series.
    pieces : int, array_like or "bic", optional
        A number of pieces, the splits between them, or "bic" for the splits of the default fit.
    method : {"ml", "kde"}, default "ml"
        Maximum likelihood, or the fit that is closest in KL to a kernel estimate.
    bandwidth : float, optional
        The standard deviation of the kernel. By default it is Silverman's.

    Returns
    -------
    list of Density
        What `fit_density` gives at each level.

    Examples
    --------
    >>> import abf_core as abf
    >>> sample = abf.true_density("normal").sample(500, seed=0)
    >>> flat, curved = abf.density.fit_levels(sample, [0, 4])
    >>> curved.bic < flat.bic
    True
    """
    learner = as_learner(as_observations(sample, domain), basis, method, bandwidth, new_memory())
    plan = _as_plan(pieces, learner.data)
    return [
        _best(learner, as_whole(level, "level", 0, MAX_LEVEL), plan)[0]
        for level in as_several(levels, "levels")
    ]


def as_learner(
    data: Observations, basis: str, method: str, bandwidth: float | None, memory: Memory
) -> Learner:
    as_choice(method, "method", ("ml", "kde"))
    bandwidth = None if bandwidth is None else as_bandwidth(bandwidth, data)
    return Learner(data, as_basis(basis), method, bandwidth if method == "kde" else None, memory)


def _as_plan(pieces: Pieces, data: Observations) -> Plan:
    if isinstance(pieces, str) and pieces == "bic":
        return "bic"
    return None if pieces is None else as_pieces(pieces, data.domain)


def _best(learner: Learner, level: int | None, plan: Plan) -> tuple[Density, int]:
    """The fit with the least BIC, and the highest level that was open to it."""
    regions, top = learner.data.regions, TOP_LEVEL
    shaped = [region for region in regions if not region.flat]
    splits = [region.ends[0] for region in regions[1:]]
    if isinstance(plan, list):
        splits = plan
    elif isinstance(plan, int) and (plan < len(regions) or not shaped):
        splits = splits if plan == len(regions) else _splits(learner, level, plan)
    elif isinstance(plan, int):
        if spare := plan - len(regions):
            splits += _splits(_within(learner, max(shaped, key=lambda region: region.n)), level, spare + 1)
    elif plan == "bic" or level is None:
        chosen = [split for region in shaped for split in _splits(_within(learner, region), None, None)]
        splits, top = splits + chosen, TOP_LEVEL_IN_PIECES if chosen else top
    parts = learner.parts(sorted(splits))
    levels = [0 if part.flat else learner.best_level(part, top) if level is None else level for part in parts]
    return learner.assemble(parts, levels, learned=not isinstance(plan, list)), top


def _within(learner: Learner, region: Region) -> Learner:
    data = learner.data
    if region.ends == data.domain:
        return learner
    return replace(learner, data=Observations(data.within(region.ends), region.ends, data))


def _splits(learner: Learner, level: int | None, count: int | None) -> list[float]:
    """The splits for `count` pieces or, when that is None, those that beat one piece on BIC."""
    search = SplitSearch(learner.basis, partial(sample_candidates, learner.data), level)
    chain = search.start(count, learner.memory)
    to_beat = float("inf") if count else learner.bic_lower_bound([], TOP_LEVEL) - CLEAR_WIN
    if chain.bic > to_beat + 2 * (SCREENING_MARGIN * learner.data.n + 3):
        return []
    splits = search.finish(chain, count, learner.memory)
    return splits if count or learner.bic_lower_bound(splits, TOP_LEVEL_IN_PIECES) < to_beat else []
