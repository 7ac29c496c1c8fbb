"""A parametric basis, such as a spline with free knots, as a separable model."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, Domain, to_unit
from ..curves.curve import Estimates
from ..curves.nonlinear import Derivatives, Nonlinear
from ..curves.parametric import ParametricBasis
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..data.spacing import Spacing
from ..data.standardization import Standardization
from ..data.subsampling import merge_ties
from ..losses.base import Loss
from .base import SearchContext, SeparableModel, Variables

COMPLEX_STEP = 1e-30  # a step along the imaginary axis gives a derivative with no cancellation


@dataclass(frozen=True)
class ParametricModel(SeparableModel):
    """`count` is the number of the basis's parameters. A subclass states their bounds and proposals."""

    checks_overshoot = True

    basis_type: ClassVar[type[ParametricBasis]]

    @property
    def coefficient_count(self) -> int:
        return self.basis_type.fixed_size + self.count

    @property
    def parameter_count(self) -> int:
        return self.count

    def compute_design_matrix(self, t: Array, parameters: Array) -> Array:
        return self.basis_type.compute_functions(t[0], parameters)

    def standardize(self, dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
        return dataset.get_derived(_standardize_hull, loss)

    def build_curve(
        self, dataset: Dataset, standardization: Standardization, variables: Variables
    ) -> "ParametricCurve":
        basis = self.basis_type(_get_hull(dataset), variables.parameters)
        weights = standardization.restore_coefficients(variables.coefficients, basis.constant_weights)
        return ParametricCurve.from_basis(basis, weights, model=self)


@dataclass(frozen=True, eq=False)
class ParametricCurve(WeightedSum, Nonlinear):
    """A weighted sum whose basis learned its parameters too."""

    basis: ParametricBasis
    model: ParametricModel = field(kw_only=True)

    @property
    def n_params(self) -> int:
        return len(self.numbers)

    @property
    def spent(self) -> float:
        return self.n_params

    @property
    def numbers(self) -> Array:
        return np.append(self.weights, self.basis.parameters)

    def with_numbers(self, numbers: Array) -> Self:
        weights, parameters = np.split(numbers, [self.basis.size])
        return self.with_basis(replace(self.basis, parameters=parameters), weights)

    def tangents(self) -> Derivatives:
        return self._tangents

    @cached_property
    def _tangents(self) -> Derivatives:
        x = np.append(np.linspace(*self.basis.domain, 65), self.basis.peaks)
        return Derivatives(self._compute_jacobian, self.n_params, x)

    def _compute_jacobian(self, x: Array) -> Array:
        variables = Variables(self.basis.parameters, self.weights)
        jacobian = self.model.compute_jacobian(to_unit(x, self.basis.domain)[None], variables)
        return np.hstack([self.basis.design_matrix(x), jacobian.T])

    @np.errstate(all="ignore")
    def estimates(self, dataset: Dataset) -> Estimates:
        values, meanings = self.basis.describe_parameters(self.numbers)
        steps = COMPLEX_STEP * 1j * np.diag(self.factors())
        shifted = [list(self.basis.describe_parameters(self.numbers + step)[0].values()) for step in steps]
        slopes = np.array(shifted).imag.T / COMPLEX_STEP
        return Estimates({name: float(value) for name, value in values.items()}, meanings, slopes)


def draw_features(context: SearchContext) -> tuple[Array, Array]:
    """Return `start_count` positions, more of them where the residual is large, and a width for each."""
    random = context.random
    count = context.start_count
    spacing = context.points.get_derived(Spacing)
    positions = context.points.x[context.draw_rows((np.arange(count) + random.random(count)) / count)]
    gaps = spacing.interpolate_gaps(positions)
    positions = np.clip(positions + gaps * (random.random(count) - 0.5), spacing.x[0], spacing.x[-1])
    return positions, 2 * (np.minimum(gaps, 1) / 2) ** random.random(count)


def _get_hull(dataset: Dataset) -> Domain:
    """Return the domain, widened to hold every point."""
    x = dataset.ordered.x
    return min(dataset.domain[0], float(x[0])), max(dataset.domain[1], float(x[-1]))


def _standardize_hull(dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
    low, high = _get_hull(dataset)
    x_offset = np.array([(low + high) / 2])
    x_scale = np.array([(high - low) / 2])
    standardization = Standardization(x_offset, x_scale, *loss.compute_target_scaling(dataset, True))
    points = standardization.transform(dataset)
    return standardization, merge_ties(points) if loss.allows_merging else points
