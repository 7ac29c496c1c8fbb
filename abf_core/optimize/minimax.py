"""The exchange algorithm: a minimax fit to many points, or to a function, on a small working set."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.polynomial.chebyshev import chebpts2

from ..arrays import even_rows
from ..curves.curve import Curve, compute_residuals
from ..data.dataset import Dataset
from ..losses.base import compute_rounding_level
from ..losses.maximum import find_error_peaks
from ..poles import defined_values

T = TypeVar("T")

POINTS_PER_PARAMETER = 4  # of the first working set
MIN_WORKING_POINTS = 400


def densify(dataset: Dataset, parameter_count: int) -> Dataset:
    """Return the sorted dataset or, for a function, one with a few points for each parameter."""
    if dataset.function is None or POINTS_PER_PARAMETER * parameter_count <= dataset.n:
        return dataset.ordered
    a, b = dataset.domain
    t = np.union1d(chebpts2(2 * parameter_count), np.linspace(-1, 1, 3 * parameter_count))
    x = np.clip(a + (b - a) * (t + 1) / 2, a, b)
    y = defined_values(dataset.function, x, dataset.domain)
    return _concatenate(dataset, Dataset(x[:, None], y, dataset.box).take(np.isfinite(y)))


def minimize_max_error(
    dataset: Dataset,
    start: T,
    refit: Callable[[Dataset, T], T],
    build_curve: Callable[[T], Curve],
    max_exchanges: int,
    tolerance: float,
) -> T:
    """Refit on a working set, and add the error's peaks to it until none is higher than its own errors.

    A peak may exceed them by the fraction `tolerance`. The result is never worse than `start`.
    """
    parameter_count = build_curve(start).n_params
    working = densify(dataset, parameter_count)
    if dataset.function is None:
        working = working.take(
            even_rows(dataset.n, max(MIN_WORKING_POINTS, POINTS_PER_PARAMETER * parameter_count))
        )
        if working.n == dataset.n:
            return refit(working, start)
    best = candidate = start
    best_error = math.inf
    for exchange in range(max_exchanges + 1):
        curve = build_curve(candidate)
        peaks = find_error_peaks(dataset, curve)
        error, working_error = (
            float(np.abs(compute_residuals(points, curve)).max()) for points in (peaks, working)
        )
        if error < best_error:
            best = candidate
            best_error = error
        has_converged = (
            exchange and error <= (1 + tolerance) * working_error + compute_rounding_level(dataset) / 50
        )
        if has_converged or exchange == max_exchanges:
            break
        working = _concatenate(working, peaks)
        candidate = refit(working, candidate)
    return best


def _concatenate(first: Dataset, second: Dataset) -> Dataset:
    weights = None if first.weights is None else np.append(first.weights, second.row_weights)
    return Dataset(np.vstack([first.X, second.X]), np.append(first.y, second.y), first.box, weights).ordered
