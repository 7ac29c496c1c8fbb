"""The base class of the robust losses, which are quadratic up to a threshold and linear beyond it."""

from abc import abstractmethod

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.outliers import clip_extreme_outliers, estimate_mad_scale, winsorize
from .base import Constants, Loss

MAX_WORKING_RESIDUAL = 5  # in MAD scale estimates


class RobustLoss(Loss):
    """Its one constant is the threshold, in the units of the standardised residuals."""

    penalised_tolerance = 2e-2
    error_name = "mae"

    @abstractmethod
    def get_relative_threshold(self, stage: int) -> float:
        """Return the threshold as a multiple of the residuals' MAD scale estimate."""

    def estimate_constants(self, dataset: Dataset, predictions: Array, stage: int = 0) -> Constants:
        scale = estimate_mad_scale(dataset.standardised(dataset.y - predictions))
        return (self.get_relative_threshold(stage) * scale,)

    def compute_terms(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        return compute_huber_terms(np.abs(y - predictions) * np.sqrt(weights), constants[0])

    def compute_irls_weights(
        self, y: Array, predictions: Array, weights: Array, constants: Constants
    ) -> tuple[Array, Array]:
        residuals = y - predictions
        magnitudes = np.abs(residuals) * np.sqrt(weights)
        return weights * (constants[0] / np.maximum(magnitudes, constants[0])), residuals

    def compute_curvatures(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        return weights * (np.abs(y - predictions) * np.sqrt(weights) <= constants[0])

    def get_prediction_scale(
        self, dataset: Dataset, predictions: Array, constants: Constants
    ) -> Array | float:
        scale = constants[0] / self.get_relative_threshold(0)
        return scale if dataset.weights is None else scale / np.sqrt(dataset.weights)

    def get_search_dataset(self, dataset: Dataset) -> Dataset:
        return dataset.get_derived(winsorize)

    def get_bounded_dataset(self, dataset: Dataset) -> Dataset:
        return dataset.get_derived(clip_extreme_outliers)

    def get_max_working_residual(self, standardised_residuals: Array) -> float:
        return MAX_WORKING_RESIDUAL * estimate_mad_scale(standardised_residuals)

    def compute_errors(self, residuals: Array) -> Array:
        return np.abs(residuals)

    def summarize_errors(self, mean_error: float) -> float:
        return mean_error


def compute_huber_terms(magnitudes: Array, threshold: float) -> Array:
    """Return magnitude² up to `threshold`, continued by its tangent beyond."""
    clipped = np.minimum(magnitudes, threshold)
    return clipped * (2 * magnitudes - clipped)
