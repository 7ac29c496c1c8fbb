"""The interface of a loss: its value, its IRLS weights and its likelihood. A loss contains no solver."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..data.links import IDENTITY, Link
from ..data.standardization import compute_target_scaling
from ..settings import Settings

Constants = tuple[float, ...]


class Loss(ABC):
    """A measure of misfit.

    The optimisers minimise the sum of `compute_terms`, which is a smooth form of the loss on the scale of
    `link`. That method and `compute_irls_weights` must use only elementwise numpy operations, because the
    compiled back end traces them.
    """

    name: ClassVar[str]
    label: ClassVar[str]  # of `compute_value`
    symbol: ClassVar[str]  # the same, for a narrow column
    about: ClassVar[str]
    link: ClassVar[Link] = IDENTITY
    norm_order: ClassVar[float | None] = None  # 1, 2 or infinity, if it is that norm of the residuals
    noise_params: ClassVar[int] = 1  # learned besides the curve's, such as the noise's variance
    has_likelihood: ClassVar[bool] = True
    has_residual_scale: ClassVar[bool] = True  # y has arbitrary units, and the loss depends on y - curve
    allows_merging: ClassVar[bool] = False  # rows with the same x can be replaced by their weighted mean
    stage_count: ClassVar[int] = 1  # of `estimate_constants`
    penalised_tolerance: ClassVar[float] = 1e-5  # of IRLS, when each iteration is a penalised fit
    error_name: ClassVar[str] = "rmse"  # of `summarize_errors`

    @property
    def fingerprint(self) -> str:
        return self.name

    @property
    def starts_from_least_squares(self) -> bool:
        """Whether a nonlinear search is seeded with the result of one under the squared loss."""
        return self.has_residual_scale and self.norm_order != 2

    def check(self, dataset: Dataset, settings: Settings) -> None:  # noqa: B027
        """Raise InputError if this loss cannot fit the dataset with these settings."""

    @abstractmethod
    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        """Return the figure by which curves on one dataset are compared."""

    @abstractmethod
    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        """Return the log-likelihood under the noise that suits this loss, or NaN if it is undefined."""

    @abstractmethod
    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        """Return the noise's standard deviation as it enters the standard errors, and for a new point."""

    @abstractmethod
    def compute_terms(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        """Return each row's term of the objective. For least squares it is weight × residual²."""

    @abstractmethod
    def compute_irls_weights(
        self, y: Array, predictions: Array, weights: Array, constants: Constants
    ) -> tuple[Array, Array]:
        """Return the positive weights and the residuals of a least-squares problem with the same gradient."""

    def compute_curvatures(self, y: Array, predictions: Array, weights: Array, constants: Constants) -> Array:
        """Return half the second derivative of each term."""
        return self.compute_irls_weights(y, predictions, weights, constants)[0]

    def estimate_constants(self, dataset: Dataset, predictions: Array, stage: int = 0) -> Constants:
        """Return the tuning constants of `compute_terms` near these predictions.

        Stage 0 is for exploring. Later stages approximate a loss that is not smooth more closely.
        """
        return ()

    def get_prediction_scale(
        self, dataset: Dataset, predictions: Array, constants: Constants
    ) -> Array | float:
        """Return the magnitude against which IRLS judges whether a change in each prediction is small."""
        return 1 + np.abs(predictions)

    def get_search_dataset(self, dataset: Dataset) -> Dataset:
        """Return the sorted dataset on which a nonlinear model is searched."""
        return dataset.ordered

    def get_bounded_dataset(self, dataset: Dataset) -> Dataset:
        """Return a sorted dataset with the same minimum, and no y so large that rounding hides others."""
        return dataset.ordered

    def get_initial_dataset(self, dataset: Dataset) -> Dataset:
        """Return the dataset whose least-squares fit is the starting point of IRLS."""
        return dataset

    def get_unregularized(self) -> "Loss | None":
        """Return the same loss without its prior, if it has one that only ensures that a minimum exists."""
        return None

    def get_max_working_residual(self, standardised_residuals: Array) -> float:
        """Return the limit on the working residuals from which a penalty's strength is chosen."""
        return math.inf

    def compute_target_scaling(self, dataset: Dataset, is_centred: bool) -> tuple[float, float]:
        """Return the offset and scale that standardise y for a search."""
        return compute_target_scaling(dataset, is_centred)

    def get_working_problem(self, dataset: Dataset, curve: Curve) -> tuple[Dataset, Curve]:
        """Return the least-squares problem that has the same standard errors."""
        return dataset, curve

    def compute_new_point_variances(self, dataset: Dataset, x: Array) -> Array | float:
        """Return the relative variances of new points that are as precise as their neighbours."""
        points = dataset.ordered
        if points.weights is None:
            return 1.0
        if points.inputs > 1:
            return float(np.median(1 / points.weights))
        return np.interp(x, points.x, points.weights**-0.5) ** 2

    def get_notes(self, dataset: Dataset, curve: Curve) -> list[str]:
        """Return what a reader should know about a fit under this loss."""
        return []

    def compute_accuracy(self, dataset: Dataset, residuals: Array) -> float:
        """Return the weighted fraction of the rows that are classified correctly, or NaN without classes."""
        return math.nan

    def compute_errors(self, residuals: Array) -> Array:
        """Return each held-out row's error, for cross-validation."""
        return residuals**2

    def summarize_errors(self, mean_error: float) -> float:
        """Return the figure that `error_name` names, from the mean of `compute_errors`."""
        return math.sqrt(mean_error)

    def compute_bic(self, dataset: Dataset, curve: Curve) -> float:
        return self._compute_criterion(dataset, curve, math.log(dataset.n))

    def compute_aic(self, dataset: Dataset, curve: Curve) -> float:
        return self._compute_criterion(dataset, curve, 2)

    def _compute_criterion(self, dataset: Dataset, curve: Curve, parameter_cost: float) -> float:
        log_likelihood = self.compute_log_likelihood(dataset, curve)
        log_likelihood += dataset.link.compute_log_jacobian(dataset.y)
        return -2 * log_likelihood + (curve.effective_params + self.noise_params) * parameter_cost


def compute_log_weight_sum(dataset: Dataset) -> float:
    """Return what the weights add to a log-likelihood of the standardised residuals."""
    return 0.0 if dataset.weights is None else float(np.log(dataset.weights).sum()) / 2


def compute_rounding_level(dataset: Dataset) -> float:
    """Return the typical standardised residual that rounding error alone explains."""
    return math.sqrt(dataset.exact_sse / dataset.n)
