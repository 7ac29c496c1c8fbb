"""Units of one input: shifted and stretched copies of one shape."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..curves.learned_units import LearnedUnits
from ..curves.units import Shape, Units
from ..data.dataset import Dataset
from ..data.features import find_strongest_bump, find_strongest_periods
from ..data.spacing import Spacing
from ..data.standardization import Standardization, compute_range_scaling
from ..data.subsampling import merge_ties
from ..losses.base import Loss
from .base import Bounds, Prior, SearchContext, SeparableModel, Variables

NOISE_GAIN = 30.0  # noise alone offers a unit about this many rows' worth of loss


@dataclass(frozen=True)
class UnitModel(SeparableModel):
    """The parameters are a pair (centre, width) for each unit, and the coefficients begin with the constant.

    A harmonic unit has the centre 0, and a coefficient each for its sine and its cosine. In a proposed start,
    NaN as the last value asks the compiled search to insert that unit, and as the first to draw all units.
    """

    checks_overshoot = True

    shape: Shape
    intercept: bool
    min_width: float = 0.0  # in standardised units
    decay: float = 0.0  # the weight of each unit's coefficient in the prior

    @property
    def coefficient_count(self) -> int:
        return self.intercept + self.count * (1 + self.shape.harmonic)

    @property
    def parameter_count(self) -> int:
        return 2 * self.count

    @property
    def unit_shape(self) -> Shape:
        return self.shape

    @property
    def has_natural_scale(self) -> bool:
        """A decay leaves large residuals, under which equal damping would stall in flat directions."""
        return not self.decay

    @property
    def is_compiled_exactly(self) -> bool:
        """A typed shape has no known slope, and may have jumps that its table blurs."""
        return self.shape.slope is not None

    def _compute_arguments(self, t: Array, parameters: Array) -> Array:
        """Return z for each coefficient but the constant's, with shape (count, 1 or 2, n)."""
        z = (t - parameters[::2, None]) / parameters[1::2, None]
        return z[:, None] + np.array([[0.0], [0.25]]) if self.shape.harmonic else z[:, None]

    def compute_design_matrix(self, t: Array, parameters: Array) -> Array:
        design = np.ones((self.coefficient_count, t.shape[1]))
        design[self.intercept :] = self.shape.value(self._compute_arguments(t, parameters)).reshape(
            -1, t.shape[1]
        )
        return design

    def compute_jacobian(self, t: Array, variables: Variables) -> Array:
        z = self._compute_arguments(t, variables.parameters)
        coefficients = variables.coefficients[self.intercept :].reshape(self.count, -1, 1)
        slopes = -(coefficients * self.shape.estimate_slope(z)).sum(axis=1) / variables.parameters[1::2, None]
        by_centre = slopes * (not self.shape.harmonic)
        by_width = slopes * z[:, 0] * self.shape.has_width
        return np.stack([by_centre, by_width], axis=1).reshape(-1, t.shape[1])

    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        """Couple the magnitude of each width to the spacing at its centre."""
        min_widths = points.get_derived(_tabulate_min_widths, self.shape, self.min_width)
        limits = np.full(self.parameter_count, np.inf)
        return Bounds(
            -limits, limits, np.arange(1, self.parameter_count * self.shape.has_width, 2), min_widths
        )

    def clip_parameters(self, parameters: Array, bounds: Bounds) -> Array:
        signs = np.ones(len(parameters))
        signs[1::2] = np.copysign(1, parameters[1::2])
        return signs * super().clip_parameters(signs * parameters, bounds)

    def get_prior(self) -> Prior:
        if not self.decay:
            return Prior()
        return Prior(np.where(np.arange(self.coefficient_count) >= self.intercept, self.decay, 0.0))

    def standardize(self, dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
        return dataset.get_derived(standardize_range, loss, self.intercept)

    def propose_starts(self, context: SearchContext) -> Array:
        """Alternate between growing a smaller minimum and a random start, as the best may differ from it."""
        if context.round_index % 2:
            return np.full((1, self.parameter_count), np.nan)
        parents = [parent.parameters for pool in context.smaller_pools[-1:] for parent in pool] or [
            np.empty(0)
        ]
        return np.concatenate([parents[context.round_index // 2 % len(parents)], [0.0, np.nan]])[None]

    def propose_refinement(
        self, points: Dataset, smaller: Variables | None, loss_value: float
    ) -> Array | None:
        """Add a unit for the strongest feature of the smaller fit's residuals, which bins may have hidden."""
        residuals = points.y
        if smaller:
            residuals = points.y - self.resize(self.count - 1).predict(points.X.T, smaller)
        if self.shape.harmonic:
            periods, gain = find_strongest_periods(points, residuals, self.min_width)
            unit = [0.0, periods[0]]
        else:
            gain, start, length = find_strongest_bump(points, residuals)
            first, last = points.x[[start, start + length - 1]]
            unit = [(first + last) / 2, (last - first) / 2]
        sse = points.sum_of_squares(residuals)
        if loss_value * points.mass < sse - max(gain - NOISE_GAIN * sse / points.n, 0):
            return None
        return np.append(smaller.parameters if smaller else [], unit)

    def extend(self, smaller: Variables) -> Variables:
        coefficients = np.append(smaller.coefficients, np.zeros(1 + self.shape.harmonic))
        return Variables(np.append(smaller.parameters, smaller.parameters[-2:]), coefficients)

    def get_parameters(self, units: Units, standardization: Standardization) -> Array:
        """Return the standardised parameters of units in the dataset's units."""
        widths = units.widths / standardization.x_scale[0] if self.shape.has_width else units.widths
        return np.column_stack([standardization.transform_inputs(units.centres), widths]).ravel()

    def build_units(
        self, dataset: Dataset, standardization: Standardization, variables: Variables
    ) -> tuple[Units, Array]:
        """Return the units in the order of the parameters, and their weights, in the dataset's units."""
        centres = variables.parameters[::2]
        widths = variables.parameters[1::2]
        weights = variables.coefficients[self.intercept :]
        scale = standardization.x_scale[0]
        if self.shape.harmonic:
            centres = -np.arctan2(weights[1::2], weights[::2]) / (2 * np.pi) * widths
            weights = np.hypot(weights[::2], weights[1::2])
        if self.shape.has_width:
            widths = widths * scale
        else:
            weights = weights / scale ** (self.shape.degree or 0)
        units = Units(
            self.shape, dataset.domain, standardization.restore_inputs(centres), widths, self.intercept
        )
        weights = np.concatenate([variables.coefficients[: self.intercept], weights])
        return units, standardization.restore_coefficients(weights, units.constant_weights)

    def build_curve(
        self, dataset: Dataset, standardization: Standardization, variables: Variables
    ) -> LearnedUnits:
        return LearnedUnits.from_unsorted(*self.build_units(dataset, standardization, variables))


def _tabulate_min_widths(points: Dataset, shape: Shape, min_width: float) -> Array:
    spacing = points.get_derived(Spacing)
    gaps = np.full(len(spacing.x), spacing.typical_gap) if shape.harmonic else spacing.local_gaps
    return np.array([spacing.x, np.maximum(shape.finest * gaps, min_width)])


def standardize_range(dataset: Dataset, loss: Loss, is_centred: bool) -> tuple[Standardization, Dataset]:
    """Map the range of x to [-1, 1] and y to order 1, and merge rows with the same x if the loss allows."""
    standardization = Standardization(
        *compute_range_scaling(dataset), *loss.compute_target_scaling(dataset, is_centred)
    )
    points = standardization.transform(dataset)
    return standardization, merge_ties(points) if loss.allows_merging else points
