"""A function's values, without those that only rounding keeps finite."""

from collections.abc import Callable

import numpy as np

from .arrays import EPSILON, Array, Domain

NEAR, FAR = 1e4 * EPSILON, 1e7 * EPSILON  # of the size of x


def defined_values(f: Callable[[Array], Array], x: Array, domain: Domain) -> Array:
    """f(x), but NaN at a point that rounding moved off a pole or a 0/0.

    An even grid has 0.7000000000000001 for 0.7, where 1/(x - 0.7) is 9e15. And no float is π/2.
    """
    size = max(abs(domain[0]), abs(domain[1]))
    y = np.array(np.broadcast_to(f(x), x.shape), float)
    meant = np.round(x, 12 - int(np.floor(np.log10(size))))
    moved = np.flatnonzero((meant != x) & (np.abs(meant - x) <= 4 * EPSILON * size))
    with np.errstate(all="ignore"):
        y[moved] = np.where(np.isfinite(f(meant[moved])), y[moved], np.nan)
        if (finite := np.isfinite(y)).any():
            distances = np.abs(y - _middle(y[finite]))
            typical = _middle(distances[finite])
            extreme = np.flatnonzero(distances > 5 * typical)
            reach = min(size, 1000 * (domain[1] - domain[0]))
            y[extreme[_climbs(f, x[extreme], y[extreme], reach, typical)]] = np.nan
    return y


def _middle(values: Array) -> float:
    """The upper median, which is cheaper than `np.median`."""
    return np.partition(values, len(values) // 2)[len(values) // 2]


def _climbs(f: Callable[[Array], Array], x: Array, y: Array, reach: float, typical: float) -> np.ndarray:
    """Whether f, from either side, gains more in the last step to x than in a far longer step before it."""
    found = np.zeros(len(x), bool)
    for side in (-reach, reach) if len(x) else ():
        near, far = f(x + side * NEAR), f(x + side * FAR)
        found |= (np.abs(near - far) > 0.01 * typical + 1e-6 * np.abs(near)) & ((y - near) / (near - far) > 1)
    return found
