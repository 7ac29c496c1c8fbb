"""Bases made of shifted and stretched copies of one shape."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Domain
from .basis import Basis, shifted

MAX_SHAPE_VALUE = 1e30  # so that products do not overflow
DIFFERENCE_STEP = 1e-5  # of z, for a shape's slope


@dataclass(frozen=True)
class Shape:
    """A function of z = (x - centre) / width."""

    value: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array] | None  # from z and the value there
    text: str  # its formula, with {z} for the argument
    degree: int | None = None  # of the polynomial on either side of z = 0, for a shape without a width
    finest: float = 0.5  # the narrowest width that points can pin down, in sample spacings
    turns: bool = False  # facing left changes a unit only by a multiple of z^degree, or by a constant
    harmonic: bool = False  # a shifted unit is a weighted sum of the sine and cosine of 2πx / width

    @property
    def has_width(self) -> bool:
        """Stretching a polynomial on each side of its centre changes only its weight."""
        return self.degree is None

    @property
    def learned(self) -> tuple[str, ...]:
        """The parameters of a unit that learns its place."""
        return ("weight", "centre", "width") if self.has_width else ("weight", "centre")

    def estimate_slope(self, z: Array) -> Array:
        """Return the slope by central differences, which needs only `value`."""
        return (self.value(z + DIFFERENCE_STEP) - self.value(z - DIFFERENCE_STEP)) / (2 * DIFFERENCE_STEP)

    def compute_slope(self, z: Array, value: Array) -> Array:
        """Return the exact slope if it is known, 0 for a step, and otherwise the estimate."""
        if self.slope:
            return self.slope(z, value)
        return np.zeros_like(z) if self.degree == 0 else self.estimate_slope(z)

    def evaluate(self, z: Array) -> Array:
        """Return `value` for an array of numbers, or for one of `tracing` symbols."""
        return np.frompyfunc(self._trace, 1, 1)(z) if z.dtype == object else self.value(z)

    def _trace(self, z: Any) -> Any:
        value: Any = self.value(z)
        if self.slope:
            value.known_derivative = z, self.slope(z, value)
        return value

    @property
    def fingerprint(self) -> str:
        return repr((self.text, self.degree, self.finest, self.turns, self.harmonic))


@dataclass(frozen=True, eq=False)
class Units(Basis):
    """An optional constant, then shape((x - centre) / width) for each unit.

    A negative width turns a unit to face left. A shape without a width has widths of 1 or -1.
    """

    shape: Shape
    domain: Domain
    centres: Array
    widths: Array
    intercept: bool

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.centres) + self.intercept

    def design_matrix(self, x: Array) -> Array:
        rows = np.ones((self.size, len(x)))
        rows[int(self.intercept) :] = self.shape.value((x - self.centres[:, None]) / self.widths[:, None])
        return rows.T

    def terms(self) -> list[str]:
        units = zip(self.centres, self.widths, strict=True)
        return ["1"] * self.intercept + [self.shape.text.format(z=shifted(c, w)) for c, w in units]

    def figures(self, weights: Array) -> dict[str, Array]:
        constant = [np.nan] * self.intercept
        width = "width" if self.shape.has_width else "facing"
        return {"centre": np.append(constant, self.centres), width: np.append(constant, self.widths)}

    @property
    def scales(self) -> Array:
        length = self.domain[1] - self.domain[0]
        return np.array([1.0] * self.intercept + [length ** (self.shape.degree or 0)] * len(self.centres))

    @property
    def constant_weights(self) -> Array:
        return super().constant_weights * self.intercept

    @property
    def peaks(self) -> Array:
        return self.centres

    def sharp_points(self, step: float) -> Array:
        if not self.shape.has_width:
            return super().sharp_points(step)
        narrow = np.abs(self.widths) < 4 * step
        return (self.centres[narrow] + np.linspace(-4, 4, 9)[:, None] * self.widths[narrow]).ravel()

    def detail(self, domain: Domain) -> float:
        return (domain[1] - domain[0]) / np.abs(self.widths).min()

    def polynomial_pieces(self) -> tuple[Array, int] | None:
        if self.shape.degree is None:
            return None
        return np.where(self.widths > 0, self.centres, np.nextafter(self.centres, -np.inf)), self.shape.degree


class Snapshot(NamedTuple):
    """Units, their weights with the constant first, and their SSE."""

    units: Units
    weights: Array
    sse: float


class UnitValues(NamedTuple):
    """The numbers of a Snapshot, as plain data that a memory can keep."""

    centres: Array
    widths: Array
    weights: Array
    sse: float

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> "UnitValues":
        return cls(snapshot.units.centres, snapshot.units.widths, snapshot.weights, snapshot.sse)

    def to_snapshot(self, shape: Shape, domain: Domain) -> Snapshot:
        units = Units(shape, domain, self.centres, self.widths, len(self.weights) > len(self.centres))
        return Snapshot(units, self.weights, self.sse)


@dataclass(frozen=True)
class Tangents(Basis):
    """Learned units, and all that they can do by shifting and stretching a little."""

    units: Units

    @property
    def moves(self) -> int:
        """Of each unit. A step cannot move a little."""
        return 2 if self.units.shape.degree is None else min(self.units.shape.degree, 1)

    @property
    def size(self) -> int:  # type: ignore[override]
        return self.units.size + self.moves * len(self.units.centres)

    def design_matrix(self, x: Array) -> Array:
        units = self.units
        z = (x[:, None] - units.centres) / units.widths
        slopes = units.shape.estimate_slope(z)
        return np.hstack([units.design_matrix(x) / units.scales, *[slopes, slopes * z][: self.moves]])

    def detail(self, domain: tuple[float, float]) -> float:
        return self.units.detail(domain)

    def terms(self) -> list[str]:
        raise NotImplementedError("Tangents are never written down.")
