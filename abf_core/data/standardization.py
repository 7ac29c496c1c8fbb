"""The affine map from a dataset's units to those of a search, where x and y are of order 1."""

from dataclasses import dataclass

import numpy as np

from ..arrays import EPSILON, Array
from .dataset import Dataset

MIN_RELATIVE_WEIGHT = 1e-200
MIN_ROUNDING_LOSS = 1e-23  # the accuracy of the search's normal equations and tabulated shapes


@dataclass(frozen=True, eq=False)
class Standardization:
    """x = x_offset + x_scale × t for each input, and y = y_offset + y_scale × standardised y."""

    x_offset: Array
    x_scale: Array
    y_offset: float = 0.0
    y_scale: float = 1.0

    def transform_inputs(self, x: Array) -> Array:
        """Return t, of shape (n, input count)."""
        return (x.reshape(len(x), len(self.x_offset)) - self.x_offset) / self.x_scale

    def restore_inputs(self, t: Array) -> Array:
        """Return x for the standardised values t of a single input."""
        return self.x_offset[0] + self.x_scale[0] * t

    def transform(self, dataset: Dataset) -> Dataset:
        """Return the standardised dataset, whose largest weight is 1."""
        box = self.transform_inputs(np.transpose(dataset.box)).T
        weights = dataset.weights
        if weights is not None:
            weights = np.maximum(weights / weights.max(), MIN_RELATIVE_WEIGHT)
        y = (dataset.y - self.y_offset) / self.y_scale
        return Dataset(self.transform_inputs(dataset.X), y, tuple(map(tuple, box.tolist())), weights)

    def restore_coefficients(self, coefficients: Array, constant: Array) -> Array:
        """Return a basis's coefficients in y's units. The coefficients `constant` give the function 1."""
        return self.y_scale * coefficients + self.y_offset * constant

    @property
    def rounding_loss(self) -> float:
        """The standardised mean squared error that rounding in x and y explains."""
        relative_offset = abs(self.y_offset) / self.y_scale + np.abs(self.x_offset / self.x_scale).max()
        return max(float(EPSILON * relative_offset) ** 2, MIN_ROUNDING_LOSS)


def compute_range_scaling(dataset: Dataset) -> tuple[Array, Array]:
    """Return the offset and scale that map the range of a single input to [-1, 1]."""
    x = dataset.ordered.x
    low, high = (x[0], x[-1]) if x[0] < x[-1] else dataset.domain
    return np.array([low + (high - low) / 2]), np.array([(high - low) / 2])


def compute_moment_scaling(dataset: Dataset) -> tuple[Array, Array]:
    """Return the offsets and scales that give each input the moments of a uniform one on [-1, 1]."""
    inputs = dataset.ordered.X
    return inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0) > 0, np.sqrt(3) * inputs.std(axis=0), 1.0)


def compute_target_scaling(dataset: Dataset, is_centred: bool) -> tuple[float, float]:
    """Return the weighted mean of y (0 unless `is_centred`), and the root mean square about it."""
    y = dataset.y
    fractions = dataset.row_weights / dataset.row_weights.max()
    fractions /= fractions.sum()
    offset = float(y[0] + fractions @ (y - y[0])) if is_centred else 0.0
    peak = float(np.abs(y - offset).max())  # dividing by it first avoids overflow and underflow
    return offset, peak * float(np.sqrt(fractions @ ((y - offset) / peak) ** 2)) if peak else 1.0
