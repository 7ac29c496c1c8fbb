"""Bases with nonlinear parameters, such as a spline's knots."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from ..arrays import Array, Domain, to_unit
from .basis import Basis, shifted


@dataclass(frozen=True, eq=False)
class ParametricBasis(Basis):
    """Functions of t, which is x with the domain mapped to [-1, 1]."""

    fixed_size: ClassVar[int]  # functions besides the one that each parameter adds

    domain: Domain
    parameters: Array

    @staticmethod
    @abstractmethod
    def compute_functions(t: Array, parameters: Array) -> Array:
        """Return the functions at t, with shape (size, n). The arrays may hold `tracing` symbols."""

    @abstractmethod
    def describe_parameters(self, numbers: Array) -> tuple[dict[str, Any], list[str]]:
        """Return the values for a reader and their meanings, as analytic functions of `numbers`.

        Those are the weights, followed by the parameters.
        """

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.fixed_size + len(self.parameters)

    @property
    def t(self) -> str:
        a, b = self.domain
        return shifted((a + b) / 2, (b - a) / 2)

    def design_matrix(self, x: Array) -> Array:
        return self.compute_functions(to_unit(x, self.domain), self.parameters).T

    def restore_inputs(self, t: Array) -> Array:
        """Return the x at each t."""
        a, b = self.domain
        return (a + b) / 2 + (b - a) / 2 * t
