"""A weighted sum whose units learned their places too."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from .curve import Curve, Estimates
from .nonlinear import Nonlinear
from .units import Snapshot, Tangents, Units
from .weighted_sum import WeightedSum

LETTERS = {"weight": "w", "centre": "c", "width": "s"}


class LearnedUnits(WeightedSum, Nonlinear):
    basis: Units

    @classmethod
    def from_unsorted(cls, units: Units, weights: Array, sse: float = np.nan) -> Self:
        """Create the curve with its units in the order of their centres."""
        first = int(units.intercept)
        order = np.argsort(units.centres, kind="stable")
        weights = np.concatenate([weights[:first], weights[first:][order]])
        weights.flags.writeable = False
        return cls.from_basis(
            replace(units, centres=units.centres[order], widths=units.widths[order]), weights, sse
        )

    def to_snapshot(self) -> Snapshot:
        return Snapshot(self.basis, self.weights, self.sse)

    @property
    def n_params(self) -> int:
        return self.basis.intercept + len(self.basis.centres) * len(self.basis.shape.learned)

    @property
    def spent(self) -> float:
        return self.effective_params

    def tangents(self) -> Tangents:
        return Tangents(self.basis)

    def estimates(self, dataset: Dataset) -> Estimates:
        units, first, count = self.basis, int(self.basis.intercept), len(self.basis.centres)
        columns = {"weight": self.weights[first:], "centre": units.centres, "width": units.widths}
        values, meanings, rows = (
            {"w0": float(self.weights[0])} if first else {},
            ["constant"] * first,
            [0] * first,
        )
        for k in range(count):
            for place, kind in enumerate(units.shape.learned):
                values[f"{LETTERS[kind]}{k + 1}"] = float(columns[kind][k])
                meanings.append(
                    f"{'period' if kind == 'width' and units.shape.harmonic else kind} of unit {k + 1}"
                )
                rows.append(first + place * count + k)
        factors = self.factors()
        slopes = np.pad(np.diag(factors), ((0, self.n_params - len(factors)), (0, 0)))[rows]
        return Estimates(values, meanings, slopes, self._estimate_jump_errors(dataset))

    @property
    def numbers(self) -> Array:
        return np.concatenate(
            [self.weights, *[self.basis.centres, self.basis.widths][: self.tangents().moves]]
        )

    def with_numbers(self, numbers: Array) -> Self:
        units = self.basis
        centres, widths = (
            *numbers[units.size :].reshape(-1, len(units.centres)),
            *(units.centres, units.widths)[self.tangents().moves :],
        )
        return self.with_basis(replace(units, centres=centres, widths=widths), numbers[: units.size])

    def factors(self) -> Array:
        units = self.basis
        with np.errstate(divide="ignore"):
            places = -units.widths / self.weights[int(units.intercept) :]
        return np.concatenate([1 / units.scales, *[places] * self.tangents().moves])

    def get_jump_variants(self, dataset: Dataset, level: float) -> list[Curve]:
        variants: list[Curve] = []
        x = dataset.ordered.x
        for unit, probabilities in enumerate(self._compute_jump_posteriors(dataset)):
            cumulative = np.concatenate([[0], np.cumsum(probabilities)])
            for end in np.interp([(1 - level) / 2, (1 + level) / 2], cumulative, x):
                centres = self.basis.centres.copy()
                centres[unit] = end
                variants.append(self.with_basis(replace(self.basis, centres=centres), self.weights))
        return variants

    def _estimate_jump_errors(self, dataset: Dataset) -> dict[str, float]:
        """Return each jump's root mean square distance from its centre, under its posterior."""
        x = dataset.ordered.x
        gaps = np.diff(x)
        errors = {}
        for unit, probabilities in enumerate(self._compute_jump_posteriors(dataset)):
            squares = (x[:-1] + gaps / 2 - self.basis.centres[unit]) ** 2 + gaps**2 / 12
            errors[f"c{unit + 1}"] = float(np.sqrt(probabilities @ squares)) if gaps.any() else np.inf
        return errors

    def _compute_jump_posteriors(self, dataset: Dataset) -> Iterator[Array]:
        """Yield, for each jump, the probability that it lies in each gap between the sorted x."""
        if self.tangents().moves:
            return
        points = dataset.ordered
        units = self.basis
        residuals = points.y - self(points.x)
        variance = max(points.sum_of_squares(residuals), dataset.exact_sse) / max(
            dataset.n - self.n_params, 1
        )
        gaps = np.diff(points.x)
        for weight, centre, sign in zip(
            self.weights[units.intercept :], units.centres, units.widths, strict=True
        ):
            sides = np.where(points.x > centre, 1, -1)
            heights = weight * sign * sides
            losses = np.cumsum(sides * points.row_weights * heights * (2 * residuals + heights))[:-1]
            excess = np.maximum(losses - losses[gaps > 0].min(initial=np.inf), 0)
            probabilities = gaps * np.exp(-excess / (2 * variance))
            yield probabilities / (probabilities.sum() or 1)
