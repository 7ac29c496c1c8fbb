"""A conditional density from pairs of a child and its parent."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import EPSILON, Array, as_flag
from ...errors import InputError, public
from ...memory import Memory, new_memory
from ..learning.fitting import learn_density
from ..model.bases import as_basis
from ..model.estimate import bic
from ..model.motbf import Density
from ..observed.sample import Observations, as_observations, spread
from .average import Average
from .partition import CellNumbers, best_partition, cell_splits
from .result import Conditional
from .runs import cell_densities, cell_shares
from .trend import Trend, candidate_trends

INTERVAL_COST = 3  # parameters for a split and for a density of the interval's own, beyond its tree
CLEAR_GAIN = 0.1  # nats a point, which pieces must gain, and so must a trend that leaves some dependence
STRAIGHT = 2  # the parameters of a trend whose location and log scale are both lines
GOLDEN = (5**0.5 - 1) / 2
BLUR = 1e-6  # of the child's spread: a child that is exactly a function of its parent has no density


@dataclass(frozen=True, eq=False)
class Pairs:
    """Checked pairs, in order of the parent and then of the child."""

    child: Observations
    parent: Observations

    @cached_property
    def splits(self) -> list[float]:
        return cell_splits(self.parent)

    @cached_property
    def cells(self) -> CellNumbers:
        return np.searchsorted(self.splits, self.parent.values, side="right")

    @cached_property
    def untied(self) -> Array:
        """The children, with the copies of a tied value spread over its interval of rounding.

        They take their places in golden-ratio order, so each cell gets some from all over that interval.
        """
        child = self.child
        counts = child.distinct[1]
        turns = np.arange(child.n) * GOLDEN % 1
        places = np.argsort(np.repeat(np.arange(len(counts)), counts) + turns)
        values = np.empty(child.n)
        values[np.argsort(child.values, kind="stable")[places]] = child.untied(child.domain)
        return values


def as_pairs(
    child: ArrayLike, parent: ArrayLike, child_domain: ArrayLike | None, parent_domain: ArrayLike | None
) -> Pairs:
    y, x = as_observations(child, child_domain, "child"), as_observations(parent, parent_domain, "parent")
    if x.n != y.n:
        raise InputError(f"child and parent must be equally long, but have {y.n:,} and {x.n:,} values.")
    order = np.lexsort((y.values, x.values))
    return Pairs(Observations(y.values[order], y.domain), Observations(x.values[order], x.domain))


@public
def fit_conditional(
    child: ArrayLike,
    parent: ArrayLike,
    *,
    child_domain: ArrayLike | None = None,
    parent_domain: ArrayLike | None = None,
    basis: str = "polynomial",
    average: bool = True,
) -> Conditional:
    """Learn the density of a child variable, given its parent.

    The plain fit cuts the parent's domain into intervals, and gives each its own MoTBF.

    Parameters
    ----------
    child, parent : array_like
        The observed pairs.
    child_domain, parent_domain : (float, float), optional
        Where each lives. By default a domain reaches a little beyond the sample.
    basis : {"polynomial", "exponential", "cosine"}, default "polynomial"
        The functions of the series.
    average : bool, default True
        Whether the child may also move and stretch smoothly with the parent, with a shape that blends all
        levels and partitions. This predicts better than the plain fit.

    Returns
    -------
    Conditional
        The conditional density.

    Examples
    --------
    >>> import abf_core as abf
    >>> child, parent = abf.density.CONDITIONAL_TARGETS["line"].sample(500)  # the mean is 0.8 parent
    >>> round(abf.fit_conditional(child, parent).given(1.25).mean)
    1
    """
    pairs = as_pairs(child, parent, child_domain, parent_domain)
    return learn_conditional(pairs, new_memory(), basis=basis, average=average)


def learn_conditional(pairs: Pairs, memory: Memory, *, basis: str, average: bool) -> Conditional:
    """`fit_conditional` in remembered steps."""
    average = as_flag(average, "average")
    basis, path = as_basis(basis).name, memory.step(_partition, pairs)
    plain = _plain(pairs, path, basis, memory)
    if not average:
        return plain

    def averaged(follows_trend: bool) -> Conditional:
        model = replace(plain, average=_average(pairs, basis, follows_trend, memory))
        fit = memory.given(basis, follows_trend).step(_log_likelihood, pairs, model=model)
        return replace(model, log_likelihood=fit)

    smooth = averaged(follows_trend=True)
    return averaged(follows_trend=False) if _intervals_win(smooth) else smooth


def _intervals_win(model: Conditional) -> bool:
    """Whether a trend with bends loses to the plain fit on BIC, as one that imitates a jump does.

    The trend was the best of many, so its parameters count twice.
    """
    assert model.average is not None
    trend, residual = model.average.trend, model.average.residuals[0]
    n_params = residual.n_params + 2 * trend.n_params
    return trend.n_params > STRAIGHT and model.bic < bic(model.log_likelihood, n_params, model.n)


def _partition(pairs: Pairs) -> list[int]:
    return best_partition(pairs.untied, pairs.cells, INTERVAL_COST)[0]


def _log_likelihood(pairs: Pairs, *, model: Conditional) -> float:
    return float(np.log(model.pdf(pairs.child.values, pairs.parent.values)).sum())


def _plain(pairs: Pairs, path: list[int], basis: str, memory: Memory) -> Conditional:
    """An MoTBF for each interval between the cells in `path`."""
    child = pairs.child
    densities = []
    for first, last in pairwise(np.searchsorted(pairs.cells, path).tolist()):
        data = Observations(pairs.untied[first:last], child.domain, child)
        density = learn_density(data, memory, basis=basis, average=False)
        densities.append(_scored(density, child.values[first:last]))
    splits = tuple(pairs.splits[k - 1] for k in path[1:-1])
    n_params = sum(density.n_params for density in densities) + len(splits)
    fit = sum(density.log_likelihood for density in densities)
    return Conditional(
        pairs.parent.domain, splits, tuple(densities), child.n, n_params, fit, bic(fit, n_params, child.n)
    )


def _scored(density: Density, values: Array) -> Density:
    """With the likelihood of the values as they were given."""
    fit = float(density.log_pdf(values).sum())
    return replace(density, log_likelihood=fit, bic=bic(fit, density.n_params, density.n))


def _average(pairs: Pairs, basis: str, follows_trend: bool, memory: Memory) -> Average:
    child = pairs.child
    rest = ~child.in_heap(child.values)
    rest |= rest.sum() < 2  # the heaps then take all the mass, and any residual will do
    y, x = _blurred(pairs.untied[rest], child), pairs.parent.values[rest]
    used, cells = np.unique(pairs.cells[rest], return_inverse=True)
    trend, varies = memory.step(_best_trend, y, x, cells) if follows_trend else (Trend(), True)
    residual = _residuals(trend, y, x)
    overall = _overall(as_observations(residual, None, "child"), basis, memory)
    return Average(
        child.domain,
        child.floor,
        trend,
        tuple(pairs.splits[k - 1] for k in used[1:]) if varies else (),
        cell_densities(residual, cells, overall, memory) if varies else (overall,),
        child.heaps,
        tuple(pairs.splits) if child.heaps else (),
        _heap_shares(pairs),
    )


def _heap_shares(pairs: Pairs) -> Array:
    child = pairs.child
    if not child.heaps:
        return np.zeros((1, 0))
    kinds = [~child.in_heap(child.values), *(child.holds(heap, child.values) for heap in child.heaps)]
    return cell_shares(np.array([np.bincount(pairs.cells, kind) for kind in kinds], float).T)[:, 1:]


def _overall(residual: Observations, basis: str, memory: Memory) -> Density:
    """The residual's density. Pieces must win clearly, since an error in the trend would move their edges."""
    best = learn_density(residual, memory, basis=basis)
    if len(best.pieces) == 1:
        return best
    whole = learn_density(residual, memory, basis=basis, pieces=1)
    return best if best.log_likelihood > whole.log_likelihood + CLEAR_GAIN * residual.n else whole


def _blurred(y: Array, child: Observations) -> Array:
    width = max(BLUR * spread(child.distinct[0]), 1000 * EPSILON * abs(np.median(y)))
    return y + width * (np.arange(len(y)) * GOLDEN % 1)


def _residuals(trend: Trend, y: Array, x: Array) -> Array:
    m, s = trend(x)
    return (y - m) / s


def _best_trend(y: Array, x: Array, cells: CellNumbers) -> tuple[Trend, bool]:
    """The trend with the least BIC, and whether the residual still depends on x."""
    scored = []
    for trend in candidate_trends(y, x):
        residual = _residuals(trend, y, x)
        path, gain = best_partition(residual, cells, 1)
        fit = _own_log_likelihood(residual) - np.log(trend(x)[1]).sum() + gain
        varies = len(path) > 2
        fit -= CLEAR_GAIN * len(y) * bool(varies and trend.n_params)
        scored.append((bic(fit, trend.n_params, len(y)), (trend, varies)))
    return min(scored, key=lambda pair: pair[0])[1]


def _own_log_likelihood(values: Array) -> float:
    """Vasicek's estimate, from the spacings, of the values' log-likelihood under their true density.

    The outermost values are left out, since a far one would count in many spacings.
    """
    outermost = (len(values) + 80) // 100
    rising = np.sort(values)[outermost : len(values) - outermost]
    n = len(rising)
    reach = int(np.sqrt(n))
    low, high = np.maximum(np.arange(n) - reach, 0), np.minimum(np.arange(n) + reach, n - 1)
    return float(
        np.log((high - low) / n / np.maximum(rising[high] - rising[low], 1e-300)).mean() * len(values)
    )
