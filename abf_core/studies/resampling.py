"""Bias and variance, from fits to many samples."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset


def bootstrap(sample: Dataset, seed: int, draw: int) -> Dataset:
    """As many points again, drawn from the sample with replacement."""
    return sample.take(np.random.default_rng([seed, draw]).integers(sample.n, size=sample.n))


class Spread(NamedTuple):
    """Averaged over a grid, the mean squared error of the curves is `bias_squared` plus `variance`."""

    mean: Array
    variance: float
    bias_squared: float  # NaN without a true curve


def spread_of_fits(curves: Array, truth: Array | None) -> Spread:
    """Of fits to many samples, points × fits. Points where the truth is undefined do not count."""
    known = np.ones(len(curves), bool) if truth is None else np.isfinite(truth)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = curves.mean(axis=1)
        bias = np.nan if truth is None else float(np.mean((mean - truth)[known] ** 2))
        return Spread(mean, float(curves[known].var(axis=1).mean()), bias)
