"""Curves that are not linear in their parameters, and so are improved by small steps."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array
from .basis import Basis
from .curve import Curve


class Nonlinear(Curve):
    @property
    @abstractmethod
    def numbers(self) -> Array:
        """The parameters that can move smoothly, one for each tangent."""

    @abstractmethod
    def with_numbers(self, numbers: Array) -> Self:
        """Another curve of this form. Its `sse` is not yet measured."""

    def factors(self) -> Array:
        """The change in each number that a weight of 1 on its scaled tangent stands for."""
        return 1 / self.tangents().scales

    def moved(self, step: Array) -> Self:
        """By these weights on the scaled tangents."""
        return self.with_numbers(self.numbers + np.nan_to_num(self.factors(), posinf=0, neginf=0) * step)


@dataclass(frozen=True, eq=False)
class Derivatives(Basis):
    """A curve's derivative by each of its numbers, scaled by its largest value at the points `x`."""

    jacobian: Callable[[Array], Array]
    size: int
    x: Array

    @np.errstate(all="ignore")
    def design_matrix(self, x: Array) -> Array:
        columns = self.jacobian(x)
        return np.where(np.isfinite(columns), columns, 0)

    @cached_property
    def scales(self) -> Array:
        largest = np.abs(self.design_matrix(self.x)).max(axis=0)
        return np.where(largest > 1e-300, largest, 1.0)

    def terms(self) -> list[str]:
        raise NotImplementedError("Derivatives are never written down.")
