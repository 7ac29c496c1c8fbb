"""How far a fit could be from the truth, by the linear approximation, and when to doubt that."""

import math
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import stdtrit

from ..arrays import Array, even_rows
from ..curves.basis import blocks
from ..curves.curve import Curve, Estimates
from ..curves.nonlinear import Nonlinear
from ..data.dataset import Dataset
from ..errors import InputError
from ..losses.base import Loss
from ..optimize.cells import least_squares_system
from ..optimize.design import PseudoInverse, pseudo_inverse
from ..words import in_words

CHECKED_POINTS = 1000
MOST_CELLS = 2**21  # of a kernel that is held at once
STRIDE = 2.0  # standard errors by which each parameter is moved, to see whether the curve follows linearly
MOST_BEND = 1.0  # standard errors by which the curve may then miss its linear approximation


class Uncertainty:
    """Everything is on the scale of the fit, and the noise is estimated from the residuals."""

    def __init__(self, sample: Dataset, curve: Curve, loss: Loss) -> None:
        sample, curve = loss.get_working_problem(sample, curve)
        self.sample, self.curve, self.loss, self.basis = sample, curve, loss, curve.tangents()
        self.spare = sample.n - curve.spent

    @cached_property
    def _noises(self) -> tuple[float, float]:
        return (
            (math.nan, math.nan)
            if self.why_none
            else self.loss.estimate_noise(self.sample, self.curve, self.spare)
        )

    @property
    def noise(self) -> float:
        return self._noises[0]

    @property
    def _selects(self) -> bool:
        return self.curve.penalty is not None and self.curve.penalty.root is None

    @property
    def why_none(self) -> str | None:
        if self.sample.function or not self.loss.has_likelihood:
            return "This fit says nothing about noise, so it has no errors or bands."
        if self._selects:
            return "The lasso chooses its functions by the data, so it has no errors or bands."
        if self.spare >= 1 - 1e-9:
            return None
        return (
            "Errors and bands need a point to spare for estimating the noise, but the fit spends "
            f"{self.curve.spent:.3g} degrees of freedom on {self.sample.n:,} points."
        )

    @cached_property
    def estimates(self) -> Estimates:
        return self.curve.estimates(self.sample)

    @cached_property
    def standard_errors(self) -> dict[str, float]:
        errors = dict(zip(self.estimates.values, (self.noise * self._factors).tolist(), strict=True))
        return errors if self.why_none else errors | dict(self.estimates.jump_errors)

    @cached_property
    def covariance(self) -> Array:
        errors = np.array(list(self.standard_errors.values()))
        with np.errstate(over="ignore", invalid="ignore"):
            matrix = self._directions @ self._directions.T * np.outer(errors, errors)
            matrix[np.isinf(errors)] = matrix[:, np.isinf(errors)] = np.nan
            np.fill_diagonal(matrix, errors**2)
        return matrix

    def margins(self, x: Array, level: float, variances: Array | float = 0.0) -> Array:
        """Half the width of the band at each x. `variances` of new points are in units of the noise's."""
        factors = np.empty(len(x))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in blocks(len(x), self.basis.size):
                factors[rows] = self._inverse.error_factors(self._tangents(x[rows]))
            return stdtrit(self.spare if self.loss.noise_params else math.inf, (1 + level) / 2) * np.hypot(
                self.noise * factors, self._noises[1] * np.sqrt(variances)
            )

    def compute_limits(self, x: Array, level: float, variances: Array | float) -> tuple[Array, Array]:
        """Return the band. Near a jump it also holds the band of the curve with that jump elsewhere."""
        middle = values_at(self.curve, x)
        margins = self.margins(x, level, variances)
        with np.errstate(invalid="ignore"):
            lower = middle - margins
            upper = middle + margins
            for variant in self.curve.get_jump_variants(self.sample, level):
                values = values_at(variant, x)
                lower = np.minimum(lower, values - margins)
                upper = np.maximum(upper, values + margins)
        return lower, upper

    def deviations(self, x: Array, count: int, random: np.random.Generator) -> Array:
        """Of curves from the posterior, points × curves."""
        draws = random.standard_normal((count, len(self._inverse.strengths))).T
        spread = np.sqrt(self.spare / random.chisquare(self.spare, count)) if self.loss.noise_params else 1
        return self._whitened(x) @ draws * self.noise * spread

    def kernel(self, x: Array) -> Array:
        return self._whitened(x) @ self._influences

    def lebesgue(self, x: Array) -> Array:
        sums = np.empty(len(x))
        for rows in np.array_split(np.arange(len(x)), len(x) * self.sample.n // MOST_CELLS + 1):
            sums[rows] = np.abs(self.kernel(x[rows])).sum(axis=1)
        return sums

    @cached_property
    def _influences(self) -> Array:
        if self._selects or self.loss.norm_order != 2:
            raise InputError("Only a least-squares fit without the lasso is a weighted sum of the points' y.")
        return self._whitened(self.sample.x).T * (1 if self.sample.weights is None else self.sample.weights)

    def _whitened(self, x: Array) -> Array:
        """The tangents, mixed so that their weights have independent errors of the noise's size."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._tangents(x) @ self._inverse.right.T / self._inverse.strengths

    @cached_property
    def cautions(self) -> list[str]:
        if self.why_none:
            return []
        found, errors = self.curve.cautions(), self.standard_errors
        open_names = [name for name, error in errors.items() if math.isinf(error)]
        if len(open_names) > 1:
            found.append(f"The data cannot tell {in_words(open_names)} apart: other values fit as well.")
        elif open_names:
            found.append(
                f"{open_names[0]} has no standard error: a small change in it leaves the fit as it is."
            )
        if bent := self._bent():
            found.append(
                f"Within the errors of {in_words(bent)} the fit is far from linear, so the errors "
                "and the bands are only rough."
            )
        return found

    @cached_property
    def _inverse(self) -> PseudoInverse:
        matrix = least_squares_system(self.sample, self.basis)[:, :-1]
        return pseudo_inverse(matrix, self.curve.penalty and self.curve.penalty.root)

    def _tangents(self, x: Array) -> Array:
        return self.basis.design_matrix(x) / self.basis.scales

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        """The estimates' slopes, as sizes and as rows whose squares cannot overflow."""
        slopes = self.estimates.slopes
        sizes = np.nan_to_num(np.abs(slopes).max(axis=1), nan=np.inf, posinf=np.inf)
        usable = (sizes > 0) & (sizes < np.inf)
        return sizes, np.where(usable[:, None], slopes, 0) / np.where(usable, sizes, 1)[:, None]

    @cached_property
    def _factors(self) -> Array:
        sizes, rows = self._rows
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(np.isinf(sizes), np.inf, sizes * self._inverse.error_factors(rows))

    @cached_property
    def _directions(self) -> Array:
        """A unit vector for each estimate, such that the product of two is their correlation."""
        known = self._rows[1] @ self._inverse.right.T / self._inverse.strengths
        return known / np.maximum(np.linalg.norm(known, axis=1, keepdims=True), 1e-300)

    def _bent(self) -> list[str]:
        """The parameters whose errors are upset by the fit's curvature, intrinsic or of the parameters."""
        sample, names = self.sample, np.array(list(self.estimates.values))
        if not isinstance(self.curve, Nonlinear) or self.noise**2 * self.spare < 1e4 * sample.exact_sse:
            return []
        some = sample.ordered.take(even_rows(sample.n, CHECKED_POINTS))
        roots = np.sqrt(sample.n / some.n * (np.ones(some.n) if some.weights is None else some.weights))
        to_step, here = self._inverse.right.T / self._inverse.strengths, self.curve(some.x)
        plane = roots[:, None] * self._tangents(some.x) @ to_step  # its columns are about orthonormal
        known, bent = np.isfinite(self._factors) & (self._factors > 0), np.zeros(len(names), bool)
        for k, stride in product(np.flatnonzero(known), (-STRIDE, STRIDE)):
            move = stride * self._directions[k]
            there = self.curve.moved(self.noise * to_step @ move)
            with np.errstate(all="ignore"):
                miss = roots * (there(some.x) - here) / self.noise - plane @ move
                along = miss @ plane
                bent |= known & (np.abs(self._directions @ along) > MOST_BEND)
                bent[k] |= not np.linalg.norm(miss - plane @ along) <= MOST_BEND
        return names[bent].tolist()


def values_at(curve: Curve, x: Array) -> Array:
    """Return the curve at x, and NaN wherever an input is missing."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(np.isnan(x) if x.ndim == 1 else np.isnan(x).any(axis=1), np.nan, curve(x))
