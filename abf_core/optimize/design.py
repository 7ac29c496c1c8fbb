"""Least squares on a design matrix. Nothing here knows where the columns come from."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array

CUT_OFF = 3e-14  # a direction this much weaker than the strongest is rounding error
FAINTEST = 1e-60  # so is any beside this strength: functions that vanish at every point get no weight
ORTHONORMAL_CUT_OFF = 1e-12  # a step in a direction this much weaker would move the curve by rounding alone
SAME_LOSS = 1e-6  # losses that differ by less than this share count as equal
UNDETERMINED = 1e-9  # a row's share outside the directions that the data fix, past which it is not rounding

Block = tuple[Array, Array, Array, Array | None]  # rows of the design, its columns' scales, y, and weights


class Solutions(NamedTuple):
    """One entry, or one column of `weights`, for each size."""

    weights: Array
    losses: Array
    ranks: list[int]


def triangular_system(blocks: Iterable[Block]) -> Array:
    """The upper triangular [A | b] with |A w - b|² equal to the weighted SSE, built a block at a time."""
    factor = np.empty((0, 1))
    for design, scales, y, weights in blocks:
        stack = np.empty((len(factor) + len(y), design.shape[1] + 1), order="F")
        stack[: len(factor)] = factor
        fresh = stack[len(factor) :]
        np.divide(design, scales, out=fresh[:, :-1])
        fresh[:, -1] = y
        if weights is not None:
            fresh *= np.sqrt(weights)[:, None]
        factor = triangle(stack)
    return factor


def triangle(matrix: Array) -> Array:
    """R of the QR factorisation, with no more rows than columns. The matrix is overwritten."""
    width = matrix.shape[1]
    return np.triu(lapack.dgeqrf(matrix, lwork=64 * width, overwrite_a=True)[0][:width])


def solve_leading(system: Array, sizes: list[int]) -> Solutions:
    """The fits of the first so many columns of a triangular system."""
    matrix, right = system[:, :-1], system[:, -1]
    ranks, counts = list(sizes), np.array(sizes)
    sound = _well_conditioned_columns(matrix)
    weights = np.zeros((matrix.shape[1], len(sizes)))
    if sound:
        heads = right[:sound, None] * (np.arange(sound)[:, None] < counts)
        weights[:sound] = lapack.dtrtrs(matrix[:sound, :sound], heads)[0]
    leading = weights[:, counts.argmax()].copy()  # the fit of the well-conditioned columns alone

    def loss(trial: Array) -> float:
        return float(((matrix @ trial - right) ** 2).sum())

    for i in np.flatnonzero(counts > sound).tolist():
        part = matrix[: sizes[i], : sizes[i]]
        inverse = pseudo_inverse(part)
        weights[: sizes[i], i], ranks[i] = inverse(right[: len(part), None])[:, 0], len(inverse.strengths)
        if loss(leading) + CUT_OFF**2 * (right @ right) < (1 - SAME_LOSS) * loss(weights[:, i]):
            weights[:, i], ranks[i] = leading, sound  # the cut-off cost more than the later columns gained
    return Solutions(weights, ((matrix @ weights - right[:, None]) ** 2).sum(axis=0), ranks)


def _well_conditioned_columns(matrix: Array) -> int:
    """How many leading columns of a triangular matrix certainly have full numerical rank."""
    diagonal = np.abs(np.diagonal(matrix))
    size = int(np.logical_and.accumulate(diagonal > CUT_OFF * max(diagonal.max(), FAINTEST)).sum())
    if size == 0:
        return 0
    square = matrix[:size, :size]
    with np.errstate(over="ignore", invalid="ignore"):
        norms = [np.cumsum((factor * factor).sum(axis=0)) for factor in (square, lapack.dtrtri(square)[0])]
        return int((norms[0] * norms[1] < CUT_OFF**-2).sum())


def without_level(
    matrix: Array, right: Array, constant: Array
) -> tuple[Array, Array, Callable[[Array], Array]]:
    """The problem with its best constant taken out, and a function that puts that back into some weights.

    The weights `constant` give 1, or are all zero.
    """
    ones = matrix @ constant
    to_level = ones / (ones @ ones or 1)
    columns = matrix - np.outer(ones, to_level @ matrix)
    columns[:, np.linalg.norm(columns, axis=0) <= 1e-13 * np.linalg.norm(matrix, axis=0)] = 0
    return (
        columns,
        right - ones * (to_level @ right),
        lambda w: w + constant * (to_level @ (right - matrix @ w)),
    )


def pseudo_inverse(matrix: Array, penalty: Array | None = None) -> "PseudoInverse":
    """The map from right-hand sides to the weights of least norm, with |penalty @ weights|² in the loss."""
    height = len(matrix)
    if penalty is not None:
        matrix = np.vstack([matrix, penalty])
    left, strengths, right = np.linalg.svd(matrix, full_matrices=False)
    rank = int((strengths > CUT_OFF * max(strengths[0], FAINTEST)).sum())
    return PseudoInverse(left[:height, :rank], strengths[:rank], right[:rank])


class PseudoInverse(NamedTuple):
    """It is kept as its factors: multiplied out, it would lose the small residual."""

    left: Array
    strengths: Array
    right: Array

    def __call__(self, sides: Array) -> Array:
        return self.right.T @ (self.left.T @ sides / self.strengths[:, None])

    def error_factors(self, design: Array) -> Array:
        """√(φᵀ (XᵀX + penalty)⁻¹ φ) for each row φ: the fit's standard error there, over the noise's.

        It is infinite where weights that the data leave open would move the fit.
        """
        known = design @ self.right.T
        unknown = np.linalg.norm(design - known @ self.right, axis=1)
        is_open = unknown > UNDETERMINED * np.linalg.norm(design, axis=1)
        return np.where(is_open, np.inf, np.linalg.norm(known / self.strengths, axis=1))


def orthonormalize(matrix: Array) -> tuple[Array, Array, Array]:
    """Return orthonormal columns with the same span, and the map from their coefficients to the matrix's.

    The third result is the largest singular value over that of each column.
    """
    factor: Any = matrix[:0]
    block_length = max(2**17 // matrix.shape[1], 4 * matrix.shape[1])
    for start in range(0, len(matrix), block_length):
        factor = np.linalg.qr(np.vstack([factor, matrix[start : start + block_length]]), mode="r")
    _, singular_values, right = np.linalg.svd(factor, full_matrices=False)
    is_kept = singular_values > ORTHONORMAL_CUT_OFF * max(singular_values[0], FAINTEST)
    to_original = right[is_kept].T / singular_values[is_kept]
    return matrix @ to_original, to_original, singular_values[0] / singular_values[is_kept]
