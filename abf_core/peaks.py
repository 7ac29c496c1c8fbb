"""The local maxima of a function of one variable."""

from collections.abc import Callable

import numpy as np

from .arrays import Array


def highest_peaks(heights: Array, most: int | None = None) -> np.ndarray:
    """The indices of a sequence's local maxima, or of the highest `most` of them, in order."""
    y = np.concatenate([[-np.inf], heights, [-np.inf]])
    at = np.flatnonzero((y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]))
    return at if most is None else np.sort(at[np.argsort(-heights[at], kind="stable")[:most]])


def local_maxima(
    f: Callable[[Array], Array], grid: Array, zooms: int, points: int, most: int | None = None
) -> Array:
    """Those that a rising grid shows, or the highest `most` of them, in order. NaN counts as lowest.

    Each zoom lays so many `points` over a maximum's two neighbouring gaps.
    """

    def heights(x: Array) -> Array:
        y = f(x.ravel()).reshape(x.shape)
        return np.where(np.isnan(y), -np.inf, y)

    at = highest_peaks(heights(grid), most)
    x, rows, shares = (
        np.broadcast_to(grid, (len(at), len(grid))),
        np.arange(len(at)),
        np.linspace(0, 1, points // 2 + 1),
    )
    for _ in range(zooms):
        left, middle, right = (x[rows, np.clip(at + side, 0, x.shape[1] - 1), None] for side in (-1, 0, 1))
        x = np.hstack([left + (middle - left) * shares[:-1], middle + (right - middle) * shares])
        at = heights(x).argmax(axis=1)
        at = np.where(x[rows, at] == middle[:, 0], points // 2, at)  # at an end, half the points coincide
    return x[rows, at]
