"""What any fitted curve can say about itself, whatever it is made of."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..arrays import Array, Domain
from ..data.dataset import Dataset
from ..data.links import IDENTITY, Link
from .basis import Basis

C = TypeVar("C", bound="Curve")


class Estimates(NamedTuple):
    """A curve's learned numbers, as its formula writes them."""

    values: dict[str, float]
    meanings: list[str]
    slopes: Array  # how each value changes with the weight on each of the curve's tangents, once scaled
    jump_errors: Mapping[str, float] = {}  # of places that have no derivative


class Penalty(NamedTuple):
    """A penalty as it was applied. A quadratic one is |root @ weights|², on the scaled tangents."""

    name: str
    strength: float
    root: Array | None


class Convergence(NamedTuple):
    """How the optimiser ended. A direct solution has converged after no iterations."""

    converged: bool = True
    iteration_count: int = 0


class Curve(ABC):
    """A function of x with learned parameters. `sse` is its sum of squared errors on the fitted points."""

    sse: float
    penalty: Penalty | None = None
    convergence: Convergence = Convergence()
    link: Link = IDENTITY
    x_origin: float = 0.0  # the parameters are stated for x - x_origin

    @abstractmethod
    def __call__(self, x: Array) -> Array:
        """The curve at a flat array of points, or for several inputs at each row."""

    @abstractmethod
    def formula(self) -> str:
        """The curve in the grammar of `parse`."""

    @property
    def unlinked(self) -> "Curve":
        """The same curve on the scale of its `link`."""
        return self

    def steps(self) -> dict[str, str]:
        """Named formulas that `formula` uses. Each may use those before it."""
        return {}

    def format_response(self, link: Link) -> str:
        """Return the formula for what was measured, after a fit on the scale of `link`."""
        return link.format_inverse(self.formula())

    @abstractmethod
    def columns(self) -> dict[str, Array]:
        """A table of the learned numbers, column by column. The first column holds the coefficients."""

    @abstractmethod
    def labels(self) -> list[str]:
        """What each row of `columns` belongs to."""

    @property
    @abstractmethod
    def n_params(self) -> int:
        """How many numbers were learned."""

    @abstractmethod
    def tangents(self) -> Basis:
        """Functions that span the changes which small moves of the parameters make to the curve."""

    @abstractmethod
    def estimates(self, dataset: Dataset) -> Estimates: ...

    @property
    def spent(self) -> float:
        """The degrees of freedom that the fit takes from the residuals."""
        return self.effective_params

    @property
    def effective_params(self) -> float:
        """What an information criterion charges for. A penalty makes it less than `n_params`."""
        return self.n_params

    def components(self, x: Array) -> Array:
        """Parts that add up to the curve, points × parts."""
        return self(x)[:, None]

    def plot_grid(self, domain: Domain, least: int) -> Array:
        """At least this many points, close enough together to draw the curve."""
        return np.linspace(*domain, least)

    def probed(self, dataset: Dataset, x: Array) -> tuple[Array, Array]:
        """The sample's own probes x, with any other points at which the curve may peak, and its values."""
        return x, self(x)

    def notes(self, dataset: Dataset) -> list[str]:
        """What a reader should know about the parameters."""
        return []

    def cautions(self) -> list[str]:
        """Reasons of its own to doubt its standard errors."""
        return []

    def get_jump_variants(self, dataset: Dataset, level: float) -> list["Curve"]:
        """Return curves with a jump moved to either end of its interval at this confidence level."""
        return []


def compute_residuals(dataset: Dataset, curve: Curve) -> Array:
    """Return the standardised residuals, which all have the same variance."""
    with np.errstate(all="ignore"):
        return dataset.standardised(dataset.y - curve(dataset.x))


def with_updated_sse(dataset: Dataset, curve: C, **changes: Any) -> C:
    """Return the curve, which must be a dataclass, with its SSE on the dataset and any other `changes`."""
    instance: Any = curve
    with np.errstate(over="ignore"):
        return replace(instance, sse=float(np.square(compute_residuals(dataset, curve)).sum()), **changes)
