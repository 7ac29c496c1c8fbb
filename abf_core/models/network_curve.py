"""A trained network as a curve."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..arrays import Array, even_rows
from ..curves.curve import Estimates
from ..curves.hidden import HiddenUnits
from ..curves.nonlinear import Derivatives, Nonlinear
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..expression.names import input_names
from .base import SeparableModel, Variables

SCALING_POINTS = 500
FLAT_FRACTION = 0.1  # of the range of y


@dataclass(frozen=True, eq=False)
class Network(WeightedSum, Nonlinear):
    """`free` marks the hidden numbers that count as parameters. The tangents are scaled at the points `x`."""

    basis: HiddenUnits
    free: np.ndarray = field(kw_only=True)
    x: Array = field(kw_only=True)
    model: SeparableModel = field(kw_only=True)

    @classmethod
    def create(
        cls,
        model: SeparableModel,
        units: HiddenUnits,
        weights: Array,
        dataset: Dataset,
        is_normalised: bool = True,
    ) -> Self:
        """Create the curve, without measuring its `sse`. A penalty would change if ReLUs were normalised."""
        free = np.ones(len(units.numbers), bool)
        if is_normalised:
            first = int(units.intercept)
            numbers, outgoing, free = units.architecture.normalised(units.numbers, weights[first:])
            units = replace(units, numbers=numbers)
            weights = np.append(weights[:first], outgoing)
        x = dataset.ordered.x[even_rows(dataset.n, SCALING_POINTS)]
        return cls.from_basis(units, weights, free=free, x=x, model=model)

    @property
    def n_params(self) -> int:
        return self.basis.size + self.basis.architecture.n_params

    @property
    def spent(self) -> float:
        return self.effective_params

    @property
    def numbers(self) -> Array:
        return np.append(self.weights, self.basis.numbers[self.free])

    def with_numbers(self, numbers: Array) -> Self:
        hidden, weights = self.basis.numbers.copy(), numbers[: self.basis.size]
        hidden[self.free] = numbers[self.basis.size :]
        return self.with_basis(replace(self.basis, numbers=hidden), weights)

    def tangents(self) -> Derivatives:
        return Derivatives(self._compute_jacobian, len(self.numbers), self.x)

    def _compute_jacobian(self, x: Array) -> Array:
        basis = self.basis
        parameters = np.pad(basis.numbers, (0, self.model.parameter_count - len(basis.numbers)))
        t = basis.scaling.transform_inputs(x).T
        jacobian = self.model.compute_jacobian(t, Variables(parameters, self.weights))
        return np.hstack([basis.design_matrix(x), jacobian[: len(self.free)][self.free].T])

    def notes(self, dataset: Dataset) -> list[str]:
        notes = super().notes(dataset)
        if self.penalty is None and np.ptp(self(self.x)) < FLAT_FRACTION * np.ptp(dataset.y):
            notes.append(
                "The network found no pattern that it can tell from noise, so its fit is almost constant. "
                "A fine pattern needs more units or more points."
            )
        return notes

    def estimates(self, dataset: Dataset) -> Estimates:
        basis, first = self.basis, int(self.basis.intercept)
        named = basis.architecture.named(basis.numbers, basis.scaling, input_names(dataset.inputs))
        hidden = [one for one, free in zip(named, self.free, strict=True) if free]
        values = {f"w{k}": weight for k, weight in enumerate(self.weights.tolist(), 1 - first)}
        meanings = ["constant"] * first + [f"weight of unit {k + 1}" for k in range(basis.architecture.count)]
        slopes = np.append(np.ones(basis.size), [one.slope for one in hidden]) * self.factors()
        return Estimates(
            values | {one.name: one.value for one in hidden},
            meanings + [one.meaning for one in hidden],
            np.diag(slopes),
        )
