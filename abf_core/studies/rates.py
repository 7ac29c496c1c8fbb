"""How fast an error falls as a fit grows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array

SCALES: dict[str, Callable[[Array], Array]] = {
    "algebraic": np.log,
    "geometric": np.asarray,
    "root-exponential": np.sqrt,
}
CLEARLY_BETTER = 0.3  # the root-exponential law lies between the other two, so it must fit this much closer
LEAST_FALL = 1.5  # a factor, over the sizes that are measured


class Rate(NamedTuple):
    """ln error falls by `slope` for each unit of ln p, of p or of √p. With no such law, the kind says why."""

    kind: str
    slope: float = np.nan


def measured_rate(sizes: Array, errors: Array, rounding: float) -> Rate:
    """By a straight line through the later records of the error, before it meets rounding."""
    records = errors < 0.999 * np.minimum.accumulate(np.append(np.inf, errors[:-1]))
    above = errors > rounding
    last = sizes[above].max(initial=0) if above.all() else sizes[above.argmin()]
    used = records & above & (sizes >= last / 4) & (sizes <= last)
    if used.sum() < 4 or errors[used].max() < LEAST_FALL * errors[used].min():
        return Rate("stalled" if above.all() else "exact")
    fits = {}
    for kind, scale in SCALES.items():
        x, y = scale(sizes[used].astype(float)), np.log(errors[used])
        slope, start = np.polyfit(x, y, 1)
        fits[Rate(kind, -float(slope))] = np.std(y - start - slope * x) / (
            CLEARLY_BETTER if scale is np.sqrt else 1
        )
    return min(fits, key=fits.__getitem__)
