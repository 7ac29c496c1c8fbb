"""The weights of a placed basis, by least squares."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ..arrays import EPSILON, Array
from ..curves.basis import Basis, blocks
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..settings import Settings
from .cells import least_squares_system
from .design import solve_leading
from .penalties import penalised

PLAIN = Settings()


def solve_weights(dataset: Dataset, bases: Sequence[Basis], settings: Settings = PLAIN) -> list[WeightedSum]:
    """Solve for nested bases, each the start of the largest, from one factorisation."""
    largest = max(bases, key=lambda basis: basis.size)
    if dataset.offset and largest.constant_weights.any():
        solutions = solve_weights(dataset.centred, bases, settings)
        return [_raised(found, dataset.offset) for found in solutions]
    twin = None if settings.ridge or settings.lasso else largest.stable_twin()
    if twin is None:
        return _solve_nested(dataset, bases, largest, settings)
    stable, conversion = twin
    solutions = _solve_nested(
        dataset, [replace(stable, size=basis.size) for basis in bases], stable, settings
    )
    return [
        _converted(dataset, basis, found, conversion) for basis, found in zip(bases, solutions, strict=True)
    ]


def _raised(found: WeightedSum, offset: float) -> WeightedSum:
    return replace(
        found,
        weights=found.weights + offset * found.basis.constant_weights,
        stable_weights=found.stable_weights + offset * found.stable.constant_weights,
    )


def _converted(dataset: Dataset, basis: Basis, found: WeightedSum, conversion: Array) -> WeightedSum:
    """The stable twin's solution, with weights for the basis that was asked for."""
    if found.rank < basis.size and not found.penalty:  # the minimum norm depends on the basis
        direct = _solve_nested(dataset, [basis], basis, PLAIN)[0]
        if direct.rank >= found.rank:
            return direct
    with np.errstate(over="ignore", invalid="ignore"):
        return replace(found, basis=basis, weights=conversion[: basis.size, : basis.size] @ found.weights)


def _solve_nested(
    dataset: Dataset, bases: Sequence[Basis], largest: Basis, settings: Settings
) -> list[WeightedSum]:
    system, sizes = least_squares_system(dataset, largest), [basis.size for basis in bases]
    if settings.penalty:
        return [penalised(dataset, basis, system, settings) for basis in bases]
    scaled, losses, ranks = solve_leading(system, sizes)
    # Where rounding in the weighted sum could show in the SSE, measure the curve itself.
    noise = EPSILON * (np.linalg.norm(system[:, :-1], axis=0) @ np.abs(scaled))
    doubtful = (noise > 1e-7 * np.sqrt(losses)) & (noise > 16 * EPSILON * np.sqrt(dataset.total_squares))
    weights = scaled.T / largest.scales
    weights.flags.writeable = False
    own = [weights[i, :size] for i, size in enumerate(sizes)]
    if doubtful.any():
        losses[doubtful] = _measured(dataset, largest, list(compress(own, doubtful)))
    return list(map(WeightedSum, bases, own, losses.tolist(), bases, own, ranks, ranks))


def _measured(dataset: Dataset, basis: Basis, weights: list[Array]) -> Array:
    """The SSE of each set of weights on the basis's first functions, summed just as `evaluate` sums them."""
    losses = np.zeros(len(weights))
    for rows in blocks(dataset.n, basis.size):
        part = dataset.take(rows)
        design = basis.design_matrix(part.x)
        losses += [part.sum_of_squares(part.y - design[:, : len(own)] @ own) for own in weights]
    return losses


def curve_sse(dataset: Dataset, basis: Basis, weights: Array) -> float:
    return dataset.sum_of_squares(dataset.y - basis.evaluate(dataset.x, weights))
