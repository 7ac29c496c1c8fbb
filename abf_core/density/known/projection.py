"""The MoTBF closest to a known density."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_choice, as_flag, as_whole
from ...errors import public
from ...memory import FORGET, Memory
from ..learning.learner import masses_and_floors
from ..model.bases import MAX_LEVEL, DensityBasis, as_basis, unit
from ..model.measure import Measure
from ..model.motbf import Density
from ..model.piece import Piece
from ..optimisation.candidates import SplitCandidates
from ..optimisation.shapes import best_shape
from ..optimisation.splits import SplitSearch, as_pieces, intervals
from .quadrature import Function, integrate, panel_edges
from .truth import Truth, true_density

FLOOR = 1e-10  # of the uniform density: just clear of rounding
PLACES = 1200  # even steps, and as many quantiles, on which splits may fall
VIRTUAL_POINTS = 1e6  # the search for splits sees the density as a sample of this size


@public
def project_density(
    f: str | Function | Truth,
    domain: ArrayLike | None = None,
    level: int = 8,
    *,
    basis: str = "polynomial",
    pieces: int | ArrayLike = 1,
    criterion: str = "kl",
    normalise: bool = True,
) -> Density:
    """Approximate a known density by a mixture of truncated basis functions (MoTBF).

    Parameters
    ----------
    f : str, callable or Truth
        A formula, a function of an array, or a name in `DENSITY_TARGETS`. It need not integrate to 1.
    domain : (float, float), optional
        Where the density lives. Only a built-in name or a Truth can do without it.
    level : int, default 8
        The highest term of the series on every piece.
    basis : {"polynomial", "exponential", "cosine"}, default "polynomial"
        The functions of the series.
    pieces : int or array_like, default 1
        The splits between pieces, or a number of pieces, whose splits are then placed to make KL small.
    criterion : {"kl", "l2"}, default "kl"
        "kl" gives the non-negative g with the least KL(f ‖ g). "l2" gives the generalised Fourier series,
        which may go negative.
    normalise : bool, default True
        Whether the result integrates to 1. If not, it keeps the mass that f has on the domain.

    Returns
    -------
    Density
        The approximation.

    Examples
    --------
    >>> import abf_core as abf
    >>> ramp = abf.project_density("x", (0, 1), level=1, criterion="l2")
    >>> ramp.pdf([0.25, 1]).round(6)
    array([0.5, 2. ])
    """
    truth = true_density(f, domain)
    return project(truth, level, FORGET, basis=basis, pieces=pieces, criterion=criterion, normalise=normalise)


def project(
    truth: Truth,
    level: int,
    memory: Memory,
    *,
    basis: str,
    pieces: int | ArrayLike,
    criterion: str,
    normalise: bool,
) -> Density:
    """`project_density` in remembered steps."""
    as_choice(criterion, "criterion", ("kl", "l2"))
    normalise = as_flag(normalise, "normalise")
    functions, level = as_basis(basis), as_whole(level, "level", 0, MAX_LEVEL)
    plan = as_pieces(1 if pieces is None else pieces, truth.domain)
    splits = plan
    if isinstance(splits, int):
        search = SplitSearch(functions, partial(_candidates, truth), level)
        splits = search.finish(search.start(splits, memory), splits, memory)
    ends = intervals(truth.domain, splits)

    memory, measure = memory.given(truth), cache(partial(_measure, truth))
    masses = np.array(memory.step(_masses, ends, measure=measure))
    shares = np.diff(ends)[:, 0] / np.ptp(ends)
    masses, floors = masses_and_floors(masses, shares * (FLOOR if criterion == "kl" else 1e-290))

    scale = 1.0 if normalise else truth.mass
    fitted = []
    for piece, mass, floor in zip(ends, masses.tolist(), floors.tolist(), strict=True):
        theta = memory.step(_shape, functions, criterion, piece, level, floor, measure=measure)
        fitted.append(Piece(functions, piece, scale * mass, theta, level))
    return Density(tuple(fitted), criterion, len(ends) * (level + 1) + isinstance(plan, int) * len(splits))


def _masses(ends: list[Domain], *, measure: Callable[[Domain], Measure]) -> list[float]:
    return [float(measure(piece).weights.sum()) for piece in ends]


def _shape(
    basis: DensityBasis,
    criterion: str,
    piece: Domain,
    level: int,
    floor: float,
    *,
    measure: Callable[[Domain], Measure],
) -> Array:
    if criterion == "kl":
        return best_shape(basis, measure(piece), level, max(floor, FLOOR))
    return _fourier_shape(basis, measure(piece), level)


def _fourier_shape(basis: DensityBasis, measure: Measure, level: int) -> Array:
    mass = measure.weights.sum()
    return measure.weights @ basis.design(measure.t, level + 1) / mass if mass else np.eye(1, level + 1)[0]


def _measure(truth: Truth, ends: Domain) -> Measure:
    rule = truth.rule
    if ends != truth.domain:
        known = truth.edges[(truth.edges > ends[0]) & (truth.edges < ends[1])]
        rule = integrate(truth.defined, np.union1d(panel_edges(ends), known), truth.mass)
    return Measure(unit(rule.x, ends), rule.masses / truth.mass)


def _candidates(truth: Truth) -> SplitCandidates:
    a, b = truth.domain
    knots, cumulative = truth.table
    quantiles = np.interp(np.linspace(0, 1, PLACES + 1)[1:-1], cumulative, knots)
    steps = np.union1d(np.arange(1, PLACES) / PLACES, np.round((quantiles - a) / (b - a), 9))
    places = np.unique(np.concatenate([[a, b], np.clip(a + (b - a) * np.round(steps, 9), a, b)]))
    return SplitCandidates(knots, VIRTUAL_POINTS * cumulative, places, 1000 * np.arange(len(places)))
