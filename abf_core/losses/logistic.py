"""The logistic loss, for two classes. A family describes the log-odds of class 1.

Separable classes have no maximum-likelihood fit, because the loss falls as long as the log-odds grow. So the
optimisers first minimise with labels that are moved towards ½ by SMOOTHING / n. That adds a term proportional
to |log-odds|, so a far point has bounded influence. They then remove the smoothing if that converges.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..data.links import IDENTITY, LOGIT
from ..errors import InputError
from ..settings import Settings
from .base import Constants, Loss

SMOOTHING = 2e-2
MIN_CURVATURE = 1e-30
MAX_WORKING_RESIDUAL = 1e6


@dataclass(frozen=True)
class Logistic(Loss):
    """Its one constant is the distance by which the labels are moved."""

    name = "logistic"
    label = symbol = "Log loss"
    about = (
        "For two classes: the mean of -ln of the probability that the fit gives to each point's class. A "
        "coin toss scores 0.693, and a confident mistake costs a lot."
    )
    link = LOGIT
    noise_params = 0
    has_residual_scale = False
    allows_merging = True
    error_name = "error_rate"

    smoothing: float = SMOOTHING

    def check(self, dataset: Dataset, settings: Settings) -> None:
        if dataset.link is not IDENTITY or dataset.function:
            raise InputError("The logistic loss is for labelled points, so it takes no ln y and no function.")
        if ((dataset.y == 0) | (dataset.y == 1)).all():
            return
        class_count = len(np.unique(dataset.y))
        if class_count > 2:
            raise InputError(
                f"The logistic loss is for two classes, but y has {class_count:,} different values."
            )
        raise InputError("The logistic loss needs the labels 0 and 1.")

    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        with np.errstate(invalid="ignore"):
            terms = np.logaddexp(0, curve.unlinked(dataset.x) * (1 - 2 * dataset.y))
        return float(terms @ dataset.row_weights) / dataset.mass

    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        return -dataset.mass * self.compute_value(dataset, curve)

    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        return 1.0, 0.0

    def estimate_constants(self, dataset: Dataset, predictions: Array, stage: int = 0) -> Constants:
        return (self.smoothing / dataset.n,)

    def compute_terms(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        """Return the deviance. y may be the mean of merged labels."""
        shift = constants[0] * (1 - 2 * y)
        hinge = np.maximum(predictions * (1 - y - shift), -predictions * (y + shift))
        return 2 * weights * (hinge + np.log1p(np.exp(-np.abs(predictions))))

    def compute_irls_weights(
        self, y: Array, predictions: Array, weights: Array, constants: Constants
    ) -> tuple[Array, Array]:
        """Return Newton's weights, plus the IRLS weight of the smoothing's term, which has no curvature."""
        odds = np.exp(-np.abs(predictions))  # of the less likely class
        probability = odds / (1 + odds)
        is_positive = np.heaviside(predictions, 0.0)
        gradients = (y - is_positive) + (2 * is_positive - 1) * probability + constants[0] * (1 - 2 * y)
        floor = constants[0] / (1 + np.abs(predictions)) + np.abs(gradients) / MAX_WORKING_RESIDUAL
        curvatures = np.maximum(probability * (1 - probability) + floor, MIN_CURVATURE)
        return weights * curvatures, gradients / curvatures

    def compute_curvatures(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        odds = np.exp(-np.abs(predictions))
        return weights * np.maximum(odds / (1 + odds) ** 2, MIN_CURVATURE)

    def get_initial_dataset(self, dataset: Dataset) -> Dataset:
        return dataset.get_derived(_compute_initial_log_odds)

    def get_unregularized(self) -> Loss | None:
        return replace(self, smoothing=0.0) if self.smoothing else None

    def compute_target_scaling(self, dataset: Dataset, is_centred: bool) -> tuple[float, float]:
        return 0.0, 1.0

    def get_working_problem(self, dataset: Dataset, curve: Curve) -> tuple[Dataset, Curve]:
        log_odds = curve.unlinked(dataset.x)
        weights = self.compute_curvatures(dataset.y, log_odds, dataset.row_weights, ())
        residuals = (dataset.y - self.link.invert(log_odds)) * dataset.row_weights / weights
        return replace(dataset, y=log_odds + residuals, weights=weights), curve.unlinked

    def compute_new_point_variances(self, dataset: Dataset, x: Array) -> Array | float:
        raise InputError("A new point is of class 0 or 1, so it has no band. Use the confidence band.")

    def get_notes(self, dataset: Dataset, curve: Curve) -> list[str]:
        if ((curve.unlinked(dataset.x) > 0) == dataset.y).all():
            return ["The fit separates the classes, so only a weak prior keeps its weights finite."]
        return []

    def compute_accuracy(self, dataset: Dataset, residuals: Array) -> float:
        return 1 - float(np.average(self.compute_errors(residuals), weights=dataset.weights))

    def compute_errors(self, residuals: Array) -> Array:
        return np.where(np.abs(residuals) < 0.5, 0.0, 1.0)

    def summarize_errors(self, mean_error: float) -> float:
        return mean_error


def _compute_initial_log_odds(dataset: Dataset) -> Dataset:
    """Return the working problem of a Newton step from log-odds of 0."""
    return replace(dataset, y=4 * dataset.y - 2)
