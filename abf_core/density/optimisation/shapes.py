"""The shape of one piece: θ with θ0 = 1, for which g = Σ θ_k φ_k is a density relative to the uniform one."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from ..model.bases import DensityBasis, chebyshev_points
from ..model.measure import Measure
from .solver import maximise, width

EXCHANGES = 6
CLUSTER = np.linspace(-1, 1, 25)
SETTLED = 1e-7  # a dip below the floor that costs at most this many nats a point to lift


def best_shape(basis: DensityBasis, measure: Measure, level: int, floor: float) -> Array:
    """The shape with the greatest Σ w log g among those that are at least `floor` everywhere.

    A solution on a grid dips between its points. Ever tighter clusters of points go around the dips until
    they are negligible, and the last trace is lifted.
    """
    if level == 0 or floor >= 1:
        return np.eye(1, level + 1)[0]
    measure = measure.condensed(1024)
    points = basis.design(measure.t, width(level))
    weights = measure.weights[None] / measure.weights.sum()
    grid = grid_design(basis, level, 12)
    reach = np.pi / (len(grid) - 1) / 2
    for exchange in range(EXCHANGES):
        theta = maximise(basis, points, grid, weights, np.array([level]), floor, 1e-8)[0]
        t = basis.turning_points(theta)
        values = basis.curve(t, theta)
        if values.min() > floor - SETTLED:
            break
        dips = np.arccos(t[values < floor])[:, None] + reach / 6**exchange * CLUSTER
        grid = np.concatenate([grid, basis.design(np.cos(dips.ravel()), width(level))])
    return lifted(theta, values.min(), floor)


def rough_shapes(
    basis: DensityBasis, points: Array, weights: Array, levels: NDArray[np.int_], floor: Array | float
) -> Array:
    """Many shapes at once, held above their floors on a grid only. `points` is a design."""
    grid = grid_design(basis, int(levels.max()), 8)
    weights = weights / weights.sum(axis=-1, keepdims=True)
    return maximise(basis, points, grid, weights, levels, floor, 1e-5)


def nearly_lifted(basis: DensityBasis, thetas: Array, floor: float) -> Array:
    """Rough shapes, batch × terms, lifted to the floor on a grid so fine that hardly a dip is left."""
    level = thetas.shape[1] - 1
    lowest = (thetas @ grid_design(basis, level, 48)[:, : level + 1].T).min(axis=1, keepdims=True)
    return lifted(thetas, lowest, floor)


def exactly_lifted(basis: DensityBasis, theta: Array, floor: float) -> Array:
    return lifted(theta, basis.curve(basis.turning_points(theta), theta).min(), floor)


def lifted(theta: Array, lowest: Array | float, floor: float) -> Array:
    """Mix in just enough of the uniform density to raise the lowest value to the floor."""
    mixed = theta * ((1 - floor) / (1 - np.minimum(lowest, floor)))
    mixed[..., 0] = 1
    return mixed


@lru_cache(maxsize=32)
def grid_design(basis: DensityBasis, level: int, per_level: int) -> Array:
    return basis.design(chebyshev_points(per_level * (level + 2) + 1), width(level))
