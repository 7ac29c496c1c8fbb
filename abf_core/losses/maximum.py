"""The largest error. Its fit is the minimax one: at the points, or all over the domain for a function."""

import math

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve, compute_residuals
from ..data.dataset import Dataset
from ..errors import InputError
from ..peaks import highest_peaks, local_maxima
from ..settings import Settings
from .base import Constants, Loss

NORM_ORDERS = (8.0, 32.0, 128.0)  # of the smooth approximations
MIN_RELATIVE_WEIGHT = 1e-12
GRID_POINTS = 1025
ZOOM_COUNT = 3
ZOOM_POINTS = 13


class Maximum(Loss):
    """Its smooth form is the p-th power of the residuals. The constants are their scale and p."""

    name = "max"
    label = "Max error"
    symbol = "Max"
    about = (
        "The largest error: at the points, or over the whole interval for a formula without noise. The best "
        "fit reaches it again and again, with alternating signs. It has no likelihood, and so no BIC."
    )
    norm_order = math.inf
    has_likelihood = False
    stage_count = len(NORM_ORDERS)

    def check(self, dataset: Dataset, settings: Settings) -> None:
        if settings.penalty:
            raise InputError(f'The loss "max" takes no penalty such as {settings.penalty}.')

    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        points = find_error_peaks(dataset, curve) if dataset.function else dataset
        return float(np.abs(compute_residuals(points, curve)).max())

    def estimate_constants(self, dataset: Dataset, predictions: Array, stage: int = 0) -> Constants:
        scale = float(np.abs(dataset.standardised(dataset.y - predictions)).max())
        return max(scale, 1e-150), NORM_ORDERS[stage]

    def compute_terms(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        scale, order = constants
        ratios = np.abs(y - predictions) * np.sqrt(weights) / scale
        return 2 * scale**2 / order * np.maximum(ratios, 0.01) ** order

    def compute_irls_weights(
        self, y: Array, predictions: Array, weights: Array, constants: Constants
    ) -> tuple[Array, Array]:
        """Return Newton's weights."""
        scale, order = constants
        ratios = np.abs(y - predictions) * np.sqrt(weights) / scale
        powers = np.maximum(ratios, 0.01) ** (order - 2) + MIN_RELATIVE_WEIGHT
        return (order - 1) * weights * powers, (y - predictions) / (order - 1)

    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        return math.nan

    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        return math.nan, math.nan


def find_error_peaks(dataset: Dataset, curve: Curve) -> Dataset:
    """Return the points at which the absolute error has its highest local maxima."""
    points = dataset.ordered
    max_count = 3 * curve.n_params + 50
    function = dataset.function
    if function is None:
        magnitudes = np.abs(compute_residuals(points, curve))
        rows = highest_peaks(magnitudes, max_count) if dataset.inputs == 1 else np.argsort(-magnitudes)
        return points.take(rows[:max_count])
    grid = np.union1d(
        np.interp(np.arange(3 * points.n - 2) / 3, np.arange(points.n), points.x),
        curve.plot_grid(dataset.domain, GRID_POINTS),
    )
    with np.errstate(all="ignore"):
        x = local_maxima(lambda x: np.abs(function(x) - curve(x)), grid, ZOOM_COUNT, ZOOM_POINTS, max_count)
    peaks = dataset.sample_function(x)
    return peaks if peaks.n else points
