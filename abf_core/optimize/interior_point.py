"""Least absolute and least maximum errors, by Mehrotra's interior-point method.

Both bound the residuals by -t ≤ r ≤ t and minimise the sum of the bounds. With a bound for each point that
is the absolute loss, and with one for all it is the maximum.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array

MOST_STEPS = 80
TO_BOUNDARY = 0.9995
SIDES = np.array([[1.0], [-1.0]])


def solve_l1_or_linf(basis: Array, y: Array, damping: Array, order: float, tolerance: float) -> Array:
    """Return the w that minimises the 1-norm, or n × the ∞-norm, of y - basis @ w, plus ½ Σ damping × w².

    `basis` must have approximately orthonormal columns, and y must be of order 1.
    """
    n, size = basis.shape
    shared = order == np.inf
    damping = damping / n if shared else damping
    weights, sizes = np.zeros(size), np.abs(y)
    bounds = np.full(1, 1.5 * sizes.max()) if shared else sizes + sizes.mean()
    slacks, duals = bounds - SIDES * y, np.full((2, n), 0.5 / n if shared else 0.5)

    def pooled(values: Array) -> Array:
        return values.sum(keepdims=True) if shared else values

    for _ in range(MOST_STEPS):
        gap, total = float(np.vdot(slacks, duals)), bounds.sum()
        if gap <= 1e-14 * max(total, 1) or (
            gap <= tolerance * total and (shared or gap <= tolerance * n * np.median(bounds))
        ):
            break
        ratios = duals / slacks
        both, apart = ratios[0] + ratios[1], ratios[0] - ratios[1]
        pool = pooled(both)
        gram = (basis.T * (both if shared else 4 * ratios[0] * ratios[1] / both)) @ basis
        if shared:
            gram -= np.outer(lean := apart @ basis, lean / pool)
        gram.flat[:: size + 1] += damping + 1e-15 * gram.diagonal().max()
        factor, failed = lapack.dpotrf(gram)
        if failed:
            break
        aim = np.zeros((2, n))
        for predicting in (True, False):
            wanted = aim / slacks
            excess = (pooled(wanted[0] + wanted[1]) - 1) / pool
            move = lapack.dpotrs(
                factor, (wanted[0] - wanted[1] - apart * excess) @ basis - damping * weights
            )[0]
            change = basis @ move
            widening = excess - pooled(apart * change) / pool
            slack_move = widening + SIDES * change
            dual_move = wanted - duals - ratios * slack_move
            primal, dual = (
                TO_BOUNDARY / max(-(step / now).min(), TO_BOUNDARY)
                for step, now in ((slack_move, slacks), (dual_move, duals))
            )
            if predicting:
                reached = float(np.vdot(slacks + primal * slack_move, duals + dual * dual_move))
                aim = (reached / gap) ** 3 * gap / (2 * n) - slack_move * dual_move
        if damping.any():
            primal = dual = min(primal, dual)
        weights, bounds = weights + primal * move, bounds + primal * widening
        slacks, duals = slacks + primal * slack_move, duals + dual * dual_move
    return weights
