"""Maximise Σ w log g over g = 1 + Σ θ_k φ_k, with g at least a floor on a grid, for many problems at once."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from ..model.bases import DensityBasis

MAX_STEPS = 100
TO_BOUNDARY = 0.995


def width(level: int) -> int:
    """How many functions the designs of `maximise` hold: enough for any product of two up to `level`."""
    return 2 * level + 2


def maximise(
    basis: DensityBasis,
    points: Array,
    grid: Array,
    weights: Array,
    levels: NDArray[np.int_],
    floors: Array | float,
    tolerance: float,
) -> Array:
    """θ for each problem, batch × (top level + 1), by Mehrotra's primal-dual interior-point method.

    `points` and `grid` are designs; each row of `weights` sums to 1; `tolerance` is in nats a point. With a
    slack s = g - floor and a multiplier z for every row, the optimum has Σ z φ = 0, z s = w at the points
    (whose floor is 0) and z s = 0 on the grid, so both kinds of row take the same Newton step. The Hessian
    Σ (z/s) φ φᵀ comes from the moments Σ (z/s) φ alone, because a legal basis is closed under products.
    """
    top, n = int(levels.max()), len(points)
    result = np.zeros((len(levels), top + 1))
    result[:, 0] = 1
    live = np.flatnonzero(levels > 0)
    if not len(live):
        return result
    rows = np.concatenate([points[:, : width(top)], grid[:, : width(top)]])
    phi = np.ascontiguousarray(rows[:, 1 : top + 1].T)
    products = basis.products[: width(top), 1 : top + 1, 1 : top + 1].reshape(width(top), -1)

    w = np.zeros((len(levels), len(rows)))
    w[:, :n] = weights
    s = np.ones_like(w)
    s[:, n:] -= np.reshape(floors, (-1, 1))
    w, s = w[live], s[live]
    z = np.maximum(w, 0.5 / len(rows)) / s
    used = (np.arange(top) < levels[live, None]).astype(float)
    infeasible = np.ones((len(live), 1))  # the share of Σ z φ that is left

    for _ in range(MAX_STEPS):
        gap = np.abs(z * s - w).sum(axis=1, keepdims=True)
        going = (gap + infeasible > tolerance)[:, 0]
        if not going.all():
            if not going.any():
                break
            live, w, s, z, used, infeasible, gap = (v[going] for v in (live, w, s, z, used, infeasible, gap))
        inverse = 1 / s
        moments = (z * inverse) @ rows
        hessian = (moments @ products).reshape(-1, top, top)
        hessian *= used[:, :, None] * used[:, None, :]
        hessian.reshape(len(live), -1)[:, :: top + 1] += 1 - used + 1e-14 * moments[:, :1]

        pull = w * inverse
        ds = _solve(hessian, pull @ phi.T * used) @ phi
        dz = pull - z - z * inverse * ds
        length = _step_length(np.minimum(ds * inverse, dz / z))
        predicted = np.abs((z + length * dz) * (s + length * ds) - w).sum(axis=1, keepdims=True)
        barrier = gap / len(rows) * np.clip(predicted / (gap + 1e-300), 0.2, 0.9) ** 2

        # The corrected aim for z s stays positive: a row that aims below zero blocks every later step.
        pull = np.maximum(np.maximum(w, barrier) - length * ds * dz, barrier / 10) * inverse
        step = _solve(hessian, pull @ phi.T * used)
        ds = step @ phi
        dz = pull - z - z * inverse * ds
        length = _step_length(np.minimum(ds * inverse, dz / z))
        result[live, 1:] += length * step
        s += length * ds
        z += length * dz
        infeasible *= 1 - length
    return result


def _solve(matrices: Array, vectors: Array) -> Array:
    return np.asarray(np.linalg.solve(matrices, vectors[:, :, None])[:, :, 0], float)


def _step_length(relative: Array) -> Array:
    """The longest step, up to 1, that leaves every value positive, from each one's relative change."""
    return TO_BOUNDARY / np.maximum(-relative.min(axis=1, keepdims=True), TO_BOUNDARY)
