"""The last hidden layer of a network, as a basis."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..data.standardization import Standardization
from ..expression.names import input_names
from .architectures import Architecture, unit_name
from .basis import Basis


@dataclass(frozen=True, eq=False)
class HiddenUnits(Basis):
    """An optional constant, then the units."""

    architecture: Architecture
    numbers: Array
    scaling: Standardization
    intercept: bool

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.architecture.count + self.intercept

    def compute_layers(self, x: Array) -> list[Array]:
        """Return each layer's units at the points x, with shape (count, n)."""
        return self.architecture.compute_layers(self.numbers, self.scaling.transform_inputs(x).T)

    def design_matrix(self, x: Array) -> Array:
        return np.vstack([np.ones((int(self.intercept), len(x))), self.compute_layers(x)[-1]]).T

    def _formulas(self) -> list[list[str]]:
        return self.architecture.formulas(self.numbers, self.scaling, input_names(self.architecture.inputs))

    def terms(self) -> list[str]:
        return ["1"] * self.intercept + self._formulas()[-1]

    def steps(self) -> dict[str, str]:
        earlier = enumerate(self._formulas()[:-1], 1)
        return {unit_name(layer, k): text for layer, units in earlier for k, text in enumerate(units)}

    @property
    def constant_weights(self) -> Array:
        return super().constant_weights * self.intercept
