"""The lasso, exactly. Its weights are piecewise linear in the strength, and are followed as that falls."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr_delete, qr_insert

from ..arrays import Array
from ..settings import Strength
from .design import without_level

WEAKEST = 1e-9  # as a share of the strength that leaves no weight: the path ends there
DEPENDENT = 1e-11  # a column with less than this share outside the active ones' span never joins them
MOST_SPENT = 0.75  # of the points: nearer to interpolation, cross-validation is erratic


class Corner(NamedTuple):
    strength: float
    weights: Array


def lasso(
    matrix: Array, right: Array, constant: Array, strength: Strength, n: int
) -> tuple[Array, float, float]:
    """The weights that minimise SSE + strength × Σ|weight - level|, the strength, and the degrees of freedom.

    The level, for which the weights `constant` stand, is free. "auto" is by generalised cross-validation.
    """
    columns, rest, with_level = without_level(matrix, right, constant)

    def freedom(corner: Corner) -> int:
        return int(np.count_nonzero(corner.weights) + constant.any())

    def score(corner: Corner) -> float:
        errors = ((rest - columns @ corner.weights) ** 2).sum() + 1e-28 * (right @ right)
        return errors / (n - freedom(corner)) ** 2 if freedom(corner) <= MOST_SPENT * n else np.inf

    if strength == "auto":
        best = min(_path(columns, rest, 0.0), key=score)
    else:
        *_, best = _path(columns, rest, strength)
    return (
        with_level(best.weights),
        best.strength if strength == "auto" else float(strength),
        float(freedom(best)),
    )


def _path(matrix: Array, right: Array, last: float) -> Iterator[Corner]:
    """Between corners the active weights are `plain` - pull × `drift`, for a pull of half the strength."""
    (height, size), active, signs = matrix.shape, list[int](), list[float]()
    q, r, lengths = np.eye(height), np.empty((height, 0)), np.linalg.norm(matrix, axis=0)
    pull = float(np.abs(right @ matrix).max())
    floor, barred, latest = max(last / 2, WEAKEST * pull), lengths == 0, (-1, 0.0)
    for _ in range(20 * size + 20):
        k, turned = len(active), right @ q
        slope = lapack.dtrtrs(r[:k], np.array(signs), trans=1)[0] if k else np.empty(0)
        plain, drift = (
            lapack.dtrtrs(r[:k], np.column_stack([turned[:k], slope]))[0].T if k else np.empty((2, 0))
        )
        at_zero, gain = np.array([q[:, k:] @ turned[k:], q[:, :k] @ slope]) @ matrix  # of each correlation
        with np.errstate(divide="ignore", invalid="ignore"):
            sides = np.sign(at_zero)
            events = np.where(barred | (sides * gain >= 1 - 1e-12), 0, np.abs(at_zero) / (1 - sides * gain))
            events[active] = np.where(drift * signs < 0, plain / drift, 0)
        if latest[0] >= 0 and (latest[0] in active or sides[latest[0]] == latest[1]):
            events[latest[0]] = 0  # only rounding could undo the last change at once
        j = int(events.argmax())
        pull, weights = max(min(events[j], pull), floor), np.zeros(size)
        weights[active] = plain - pull * drift
        if pull > floor and j in active:
            weights[j] = 0
        yield Corner(2 * pull, weights)
        if pull <= floor:
            return
        if j in active:
            place = active.index(j)
            q, r = qr_delete(q, r, place, which="col", check_finite=False)
            latest, barred = (active.pop(place), signs.pop(place)), lengths == 0
        elif np.linalg.norm(matrix[:, j] @ q[:, k:]) > DEPENDENT * lengths[j]:
            q, r = qr_insert(q, r, matrix[:, j], k, which="col", check_finite=False)
            active.append(j)
            signs.append(sides[j])
            latest = (j, 0.0)
        else:
            barred = barred | (np.arange(size) == j)
