"""Huber's loss: squared for small errors, and absolute for those beyond 1.345 deviations of the noise."""

import math

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve, compute_residuals
from ..data.dataset import Dataset
from ..data.outliers import estimate_mad_scale
from .base import compute_log_weight_sum, compute_rounding_level
from .robust import RobustLoss, compute_huber_terms

THRESHOLD = 1.345  # keeps 95% of the efficiency of least squares under Gaussian noise
NORMALIZER = (
    math.sqrt(2 * math.pi) * math.erf(THRESHOLD / math.sqrt(2))
    + 2 * math.exp(-(THRESHOLD**2) / 2) / THRESHOLD
)
MAX_SCALE_ITERATIONS = 100


class Huber(RobustLoss):
    """The fit uses the MAD scale of the residuals. The likelihood uses the maximum-likelihood scale."""

    name = "huber"
    label = symbol = "Huber"
    about = (
        "Squared for ordinary errors and absolute for large ones: nearly as precise as least squares, and "
        "hardly pulled by outliers. The figure is the noise's size under this loss."
    )
    stage_count = 12  # the scale and the fit converge together

    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        return _estimate_likeliest_scale(np.abs(compute_residuals(dataset, curve)))

    def get_relative_threshold(self, stage: int) -> float:
        return THRESHOLD

    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        if curve.effective_params >= dataset.n:
            return math.nan
        magnitudes = np.abs(compute_residuals(dataset, curve))
        scale = _estimate_likeliest_scale(magnitudes)
        if scale > compute_rounding_level(dataset):
            misfit = float(compute_huber_terms(magnitudes / scale, THRESHOLD).sum())
        else:
            scale = compute_rounding_level(dataset)
            misfit = dataset.n
        return compute_log_weight_sum(dataset) - dataset.n * math.log(NORMALIZER * scale) - misfit / 2

    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        """Use Huber's estimate, with his correction for small samples."""
        residuals = compute_residuals(dataset, curve)
        scale = estimate_mad_scale(residuals)
        inlier_fraction = np.mean(np.abs(residuals) <= THRESHOLD * scale)
        clipped = np.clip(residuals, -THRESHOLD * scale, THRESHOLD * scale)
        correction = 1 + (1 - residual_dof / dataset.n) * (1 - inlier_fraction) / inlier_fraction
        deviation = correction * np.sqrt(clipped @ clipped / residual_dof) / inlier_fraction
        return float(deviation), scale * math.sqrt(dataset.n / residual_dof)


def _estimate_likeliest_scale(magnitudes: Array) -> float:
    """Alternate between solving a quadratic for the scale and updating the set of large residuals."""
    is_large = np.zeros(len(magnitudes), bool)
    scale = 0.0
    for _ in range(MAX_SCALE_ITERATIONS):
        linear = THRESHOLD * magnitudes[is_large].sum()
        quadratic = (magnitudes[~is_large] ** 2).sum()
        scale = float(linear + math.sqrt(linear**2 + 4 * len(magnitudes) * quadratic)) / (2 * len(magnitudes))
        was_large = is_large
        is_large = magnitudes > THRESHOLD * scale
        if (is_large == was_large).all():
            break
    return scale
