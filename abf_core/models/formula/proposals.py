"""Random values for a formula's searched parameters, of sizes that suit the data."""

import numpy as np

from ...arrays import Array
from ...data.features import find_strongest_periods
from ...data.spacing import Spacing
from ...expression.functions import evaluate
from ..base import SearchContext
from .problem import Problem
from .roles import HEIGHT, LENGTH, NUMBER, analyze_roles

POSITIVE_FRACTION = 0.75  # people write their formulas for positive parameters
LOG_SPREAD = 0.7  # the standard deviation of ln |value| about its natural size
WIDE_LOG_SPREAD = 3.0
WIDE_FRACTION = 0.15
ANCHORED_FRACTION = 0.8  # of shifts, which put the zero of their sum at a point,
MIRRORED_FRACTION = 0.25  # or at minus that point
WAVE_FRACTION = 0.9  # of frequencies, which are drawn as such,
PEAK_FRACTION = 0.7  # and of those from the periodogram
LENGTH_QUANTILES = (0.3, 0.65, 0.85)  # between the four kinds of length in `_draw_lengths`


class Proposals:
    """The distribution of one round's starts."""

    def __init__(self, problem: Problem, context: SearchContext) -> None:
        self.problem = problem
        self.context = context
        self.random = context.random
        self.roles = analyze_roles(problem)
        points = context.all_points
        self.span = float(points.x[-1] - points.x[0]) or points.domain[1] - points.domain[0]
        self.gap = points.get_derived(Spacing).typical_gap

    def draw(self, templates: Array) -> Array:
        """Return the rows of `templates`, with a random value in place of each NaN."""
        random = self.random
        roles = self.roles
        shape = templates.shape
        is_drawn = np.isnan(templates)
        lengths = self._draw_lengths(shape)
        spreads = np.where(random.random(shape) < WIDE_FRACTION, WIDE_LOG_SPREAD, LOG_SPREAD)
        signs = np.where(random.random(shape) < POSITIVE_FRACTION, 1, -1)
        if roles.frequencies.any():
            is_wave = (random.random(shape) < WAVE_FRACTION) & roles.frequencies
            periods = self._draw_periods(int(is_wave.sum()))
            lengths[is_wave] = periods / (2 * np.pi) * np.resize(roles.wave_rates, len(periods))
            spreads[is_wave] = 0
            signs[is_wave] = 1
        log_sizes = self.compute_log_sizes(lengths) + spreads * random.standard_normal(shape)
        if roles.features:
            log_sizes += self._draw_log_features(len(templates)) @ roles.sizes[:, :LENGTH].T
        values = signs * np.exp(log_sizes)
        values[:, roles.bases] = np.exp(values[:, roles.bases])
        values = np.where(is_drawn, values, templates)
        for shift in roles.shifts:
            anchored = shift.solve(self._draw_positions(len(values)), values)
            anchoring, mirroring = random.random((2, len(values)))
            is_anchored = anchoring < (ANCHORED_FRACTION if shift.is_constant_term else 0.5)
            is_anchored &= is_drawn[:, shift.column] & np.isfinite(anchored)
            anchored[(mirroring < MIRRORED_FRACTION) == shift.is_constant_term] *= -1
            values[is_anchored, shift.column] = anchored[is_anchored]
        return self._move_within_bounds(values) if self.problem.bounds else values

    def compute_log_sizes(self, lengths: Array | float) -> Array:
        """Return ln of each parameter's natural size, if the curve changes over these lengths of x."""
        height = float(np.abs(self.problem.link.invert(self.context.points.y)).max()) or 1.0
        sizes = self.roles.sizes
        return sizes[:, LENGTH] * np.log(lengths) + (sizes[:, HEIGHT] * np.log(height) + sizes[:, NUMBER])

    def find_aliased(self, parameters: Array) -> np.ndarray:
        """Flag the rows that have a wave of under two points a period, which a slower one could replace."""
        log_ratios = np.log(np.abs(parameters) + 1e-300) - self.compute_log_sizes(self.gap / np.pi)
        is_too_fast = -np.sign(self.roles.sizes[:, LENGTH]) * log_ratios > 1e-3
        return np.asarray(is_too_fast[:, self.roles.frequencies].any(axis=1))

    def _draw_lengths(self, shape: tuple[int, ...]) -> Array:
        """Draw any length down to the spacing, a large part of the span, a value of x, or far more."""
        x = np.abs(self.context.points.x)
        kinds = np.searchsorted(LENGTH_QUANTILES, self.random.random(shape))
        fractions = self.random.random(shape)
        span = self.span
        lows = np.log([min(self.gap, span / 30), 0.03 * span, span, span])
        highs = np.log([2 * span, span, span, 100 * max(x[0], x[-1], span)])
        values_of_x = x[(fractions * len(x)).astype(int)]
        lengths = np.exp(lows[kinds] + (highs - lows)[kinds] * fractions)
        return np.where((kinds == 2) & (values_of_x > 0), values_of_x, lengths)

    def _draw_log_features(self, count: int) -> Array:
        x = self.random.choice(self.context.points.x, count)
        logarithms = np.log(np.abs([evaluate(feature, x) for feature in self.roles.features])).T
        return np.where(np.isfinite(logarithms), logarithms, 0.0)

    def _draw_periods(self, count: int) -> Array:
        random = self.random
        points = self.context.all_points
        residuals = self.context.compute_residuals(points)
        if not self.context.pool:  # a trend would hide the peaks
            t = (points.x - points.x.mean()) / self.span
            residuals = residuals - t * (t @ residuals) / (float(t @ t) or 1)
        periods = find_strongest_periods(points, residuals / (np.abs(residuals).max() or 1), 2 * self.gap)[0]
        near_peaks = 1 / periods[np.minimum(random.geometric(0.35, count), len(periods)) - 1]
        near_peaks += 0.1 / self.span * random.standard_normal(count)
        anywhere = 0.2 / self.span * (2.5 * self.span / self.gap) ** random.random(count)
        return 1 / np.abs(np.where(random.random(count) < PEAK_FRACTION, near_peaks, anywhere))

    def _draw_positions(self, count: int) -> Array:
        points = self.context.points
        quantiles, offsets = self.random.random((2, count))
        positions = points.x[self.context.draw_rows(quantiles)]
        return positions + points.get_derived(Spacing).interpolate_gaps(positions) * (offsets - 0.5)

    def _move_within_bounds(self, values: Array) -> Array:
        """Redraw a value outside its bounds uniformly, or reflect it if one bound is infinite."""
        low, high = self.problem.limits
        uniform = low + (high - low) * self.random.random(values.shape)
        reflected = np.where(values < low, 2 * low - values, 2 * high - values)
        replacements = np.where(np.isfinite(uniform), uniform, reflected)
        return np.where((values < low) | (values > high), replacements, values)
