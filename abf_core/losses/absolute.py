"""The sum of absolute errors, which is the likelihood's loss under Laplace noise. Its curve is a median."""

import math

import numpy as np
from scipy.special import ndtri

from ..curves.curve import Curve, compute_residuals
from ..data.dataset import Dataset
from ..data.outliers import estimate_mad_scale
from .base import compute_log_weight_sum, compute_rounding_level
from .robust import RobustLoss

# Hall and Sheather's bandwidth, times the cube root of n
BANDWIDTH = (1.5 * ndtri(0.975) ** 2 / (2 * np.pi)) ** (1 / 3)
RELATIVE_THRESHOLDS = (0.1, 0.01, 0.001)


class Absolute(RobustLoss):
    name = "absolute"
    label = "Absolute"
    symbol = "Σ|e|"
    about = "The sum of the errors' sizes. Its curve is a median, so an outlier counts only by its side."
    norm_order = 1
    stage_count = len(RELATIVE_THRESHOLDS)

    def compute_value(self, dataset: Dataset, curve: Curve) -> float:
        return float(np.abs(compute_residuals(dataset, curve)).sum())

    def get_relative_threshold(self, stage: int) -> float:
        return RELATIVE_THRESHOLDS[stage]

    def compute_log_likelihood(self, dataset: Dataset, curve: Curve) -> float:
        if curve.effective_params >= dataset.n:
            return math.nan
        scale = max(self.compute_value(dataset, curve) / dataset.n, compute_rounding_level(dataset))
        return compute_log_weight_sum(dataset) - dataset.n * (math.log(2 * scale) + 1)

    def estimate_noise(self, dataset: Dataset, curve: Curve, residual_dof: float) -> tuple[float, float]:
        """Use the residuals' density at 0, without the residuals that the fit made 0."""
        residuals = compute_residuals(dataset, curve)
        residuals = residuals[np.argsort(np.abs(residuals))[-max(round(residual_dof), 1) :]]
        bandwidth = min(BANDWIDTH * len(residuals) ** (-1 / 3), 0.45)
        low, high = np.quantile(residuals, [0.5 - bandwidth, 0.5 + bandwidth])
        scale = estimate_mad_scale(residuals)
        return float(high - low) / (4 * bandwidth) or scale, scale
