"""The sum of squared errors, which is the likelihood's loss under Gaussian noise."""

import math

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from .base import Constants, Loss, compute_log_weight_sum


class Squared(Loss):
    name = "squared"
    label = symbol = "SSE"
    about = "The sum of squared errors at the points. It suits Gaussian noise, but an outlier pulls hard."
    norm_order = 2
    allows_merging = True

    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        return curve.sse

    def compute_terms(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        return weights * (y - predictions) ** 2

    def compute_irls_weights(
        self, y: Array, predictions: Array, weights: Array, constants: Constants
    ) -> tuple[Array, Array]:
        return weights, y - predictions

    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        deviation = math.sqrt(max(curve.sse, 1e-300) / residual_dof)
        return deviation, deviation

    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        """Use the maximum-likelihood variance. Its floor at rounding lets the smallest exact fit win."""
        if curve.effective_params >= dataset.n:
            return math.nan
        variance = max(curve.sse, dataset.exact_sse) / dataset.n
        return compute_log_weight_sum(dataset) - dataset.n * (math.log(2 * math.pi * variance) + 1) / 2


SQUARED = Squared()
