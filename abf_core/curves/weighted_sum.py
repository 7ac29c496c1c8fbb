"""The commonest kind of curve: a weighted sum of basis functions."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..arrays import Array, Domain
from ..data.dataset import Dataset
from .basis import Basis, converted
from .curve import Convergence, Curve, Estimates, Penalty


@dataclass(frozen=True, eq=False)
class WeightedSum(Curve):
    """`weights` belong to `basis`. The curve is computed in `stable`, a basis that has the same span."""

    basis: Basis
    weights: Array
    sse: float
    stable: Basis
    stable_weights: Array
    rank: int
    degrees_of_freedom: float  # the trace of the hat matrix, under a penalty
    penalty: Penalty | None = None
    convergence: Convergence = field(default=Convergence(), kw_only=True)

    @classmethod
    def from_basis(cls, basis: Basis, weights: Array, sse: float = np.nan, **fields: Any) -> Self:
        """Create a sum that is evaluated in its own basis, and has full rank."""
        return cls(basis, weights, sse, basis, weights, basis.size, basis.size, **fields)

    def with_basis(self, basis: Basis, weights: Array) -> Self:
        """Return the same kind of sum in another basis. Its `sse` is not yet measured."""
        return replace(self, basis=basis, stable=basis, weights=weights, stable_weights=weights)

    def __call__(self, x: Array) -> Array:
        return self.stable.evaluate(x, self.stable_weights)

    def formula(self) -> str:
        return self.stable.formula(self.stable_weights)

    def steps(self) -> dict[str, str]:
        return self.stable.steps()

    def columns(self) -> dict[str, Array]:
        return {"weight": self.weights, **self.basis.figures(self.weights)}

    def labels(self) -> list[str]:
        return self.basis.labels()

    @property
    def n_params(self) -> int:
        return len(self.weights) + len(self.basis.learned())

    @property
    def effective_params(self) -> float:
        return self.degrees_of_freedom if self.penalty else self.n_params

    def tangents(self) -> Basis:
        return self.stable

    def estimates(self, dataset: Dataset) -> Estimates:
        written, matrix = self.basis, np.eye(self.basis.size)
        values = self.weights
        if plainer := self.stable.plainer(self.stable_weights):
            written, matrix = plainer
            values = converted(matrix, self.stable_weights)
        elif self.stable is not self.basis and (twin := self.basis.stable_twin()):
            matrix = twin[1]
        named = {f"{'a' if plainer else 'w'}{k}": value for k, value in enumerate(values.tolist())}
        meanings = ["constant" if label == "1" else f"times {label}" for label in written.labels()]
        places = {f"c{k}": place for k, (place, _) in enumerate(self.basis.learned(), 1)}
        meanings += [meaning for _, meaning in self.basis.learned()]
        slopes = np.pad(matrix / self.stable.scales, ((0, len(places)), (0, 0)))
        return Estimates(named | places, meanings, slopes, dict.fromkeys(places, np.nan))

    def cautions(self) -> list[str]:
        held = "The band and the weights' errors hold each split in its place, so they are too narrow."
        return [held] if self.basis.learned() else []

    @property
    def spent(self) -> float:
        return self.degrees_of_freedom if self.penalty else self.rank + len(self.basis.learned())

    def plus(self, change: Array) -> Self:
        """With this added to the stable weights. Its `sse` is not yet measured."""
        stable, twin = (
            self.stable_weights + change,
            self.stable is not self.basis and self.basis.stable_twin(),
        )
        with np.errstate(over="ignore", invalid="ignore"):
            return replace(self, weights=twin[1] @ stable if twin else stable, stable_weights=stable)

    def components(self, x: Array) -> Array:
        return self.basis.design_matrix(x) * self.weights

    def plot_grid(self, domain: Domain, least: int) -> Array:
        a, b = domain
        grid = np.linspace(a, b, max(least, 6 * self.basis.size))
        extra = self.basis.sharp_points(grid[1] - a)
        return np.union1d(grid, extra[(extra > a) & (extra < b)]) if extra.size else grid

    def probed(self, dataset: Dataset, x: Array) -> tuple[Array, Array]:
        """A sweep asks for one count after another, so the last design matrix is kept."""
        if dataset.inputs > 1:
            return x, self(x)
        if (longer := self.stable.longer()) is None:
            peaks = self.stable.peaks
            x = np.append(x, peaks[(peaks > x[0]) & (peaks < x[-1])])
            return x, self(x)
        design = dataset.get_derived(_LastDesignMatrix).get_or_compute(longer, x)
        return x, design[:, : self.stable.size] @ self.stable_weights

    def notes(self, dataset: Dataset) -> list[str]:
        notes, size = list[str](), self.basis.size
        if self.penalty:
            return notes
        if self.rank < size and size > (distinct := len(np.unique(dataset.x, axis=0))):
            notes.append(
                f"{size} functions on {distinct} distinct points: this is the minimum-norm solution."
            )
        elif self.rank < size:
            notes.append(
                f"Only {self.rank} of the {size} functions are independent at these points, to rounding, "
                "so the weights are not unique."
            )
        if not np.isfinite(self.weights).all():
            notes.append("The weights are too large for floating point. The curve does not depend on them.")
        return notes


class _LastDesignMatrix:
    """The most recent design matrix at a dataset's probes."""

    def __init__(self, dataset: Dataset) -> None:
        self._entry: tuple[Basis, Array] | None = None

    def get_or_compute(self, basis: Basis, x: Array) -> Array:
        entry = self._entry
        if entry is None or entry[0] != basis:
            entry = self._entry = basis, basis.design_matrix(x)
        return entry[1]
