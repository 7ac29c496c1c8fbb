"""B-splines on even or given knots, repeated at the ends. The end pieces carry on beyond the domain."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Array, Domain, as_whole, to_unit
from ..curves.basis import Basis, Series, rounding, shifted
from ..errors import InputError
from ..settings import Settings
from ..words import plural
from .base import FixedFamily

MAX_DEGREE = 10


@dataclass(frozen=True)
class BSplines(Series):
    degree: int
    knots: tuple[float, ...] | None = None  # the inner ones, rising

    @classmethod
    def place(cls, domain: Domain, count: int, settings: Settings) -> Basis:
        if settings.degree is None and settings.knots is None:
            return cls(domain, count, min(3, count - 1))
        degree = as_whole(3 if settings.degree is None else settings.degree, "degree", 0, MAX_DEGREE)
        if settings.knots is not None:
            return cls(domain, count, degree, _checked(settings.knots, domain, count, degree))
        if count <= degree:
            raise InputError(f"B-splines of degree {degree} need a count of at least {degree + 1}.")
        return cls(domain, count, degree)

    @property
    def cells(self) -> int:
        return self.size - self.degree

    @cached_property
    def edges(self) -> Array:
        a, b = self.domain
        return np.linspace(a, b, self.cells + 1) if self.knots is None else np.array([a, *self.knots, b])

    @cached_property
    def places(self) -> Array:
        """The edges on the scale of s, which runs from 0 to the number of cells."""
        return np.arange(self.cells + 1.0) if self.knots is None else self._s(self.edges)

    def _s(self, x: Array) -> Array:
        return (to_unit(x, self.domain) + 1) * (self.cells / 2)

    def polynomial_pieces(self) -> tuple[Array, int]:
        return self.edges[1:-1] - rounding(self.domain), self.degree

    def longer(self) -> None:
        """The knots move with the size."""

    def active(self, cell: np.ndarray, s: Array) -> Array:
        """The degree + 1 splines that live on each point's cell (Cox and de Boor)."""
        values = np.ones((self.degree + 1, len(s)))
        knots = self.places[
            np.clip(cell + np.arange(1 - self.degree, self.degree + 1)[:, None], 0, self.cells)
        ]
        for d in range(1, self.degree + 1):
            left, right = knots[self.degree - d : self.degree], knots[self.degree : self.degree + d]
            share = values[:d] / (right - left)
            values[:d] = share * (right - s)
            values[d] = 0
            values[1 : d + 1] += share * (s - left)
        return values

    def locate(self, x: Array) -> tuple[np.ndarray, Array]:
        """Which splines live at each point, and their values: both (degree + 1) × n."""
        cell = np.searchsorted(self.polynomial_pieces()[0], x)
        return cell + np.arange(self.degree + 1)[:, None], self.active(cell, self._s(x))

    def design_matrix(self, x: Array) -> Array:
        numbers, values = self.locate(x)
        matrix = np.zeros((len(x), self.size), order="F")
        matrix[np.arange(len(x)), numbers] = values
        return matrix

    def evaluate(self, x: Array, weights: Array) -> Array:
        numbers, values = self.locate(x)
        return (weights[numbers] * values).sum(axis=0)

    @property
    def constant_weights(self) -> Array:
        return np.ones(self.size)

    def terms(self) -> list[str]:
        return [f"({self.formula(weights)})" for weights in np.eye(self.size)]

    def labels(self) -> list[str]:
        knots = np.pad(self.edges, self.degree, mode="edge")
        return [
            f"B-spline with knots {', '.join(f'{knot:.10g}' for knot in knots[k : k + self.degree + 2])}"
            for k in range(self.size)
        ]

    def formula(self, weights: Array) -> str:
        """One polynomial for each cell, in the fraction u of the way across it."""
        u = np.linspace(0, 1, self.degree + 1)
        # x >= the next float is x > edge, but survives a spreadsheet, which takes close numbers as equal.
        edges = [None, *np.nextafter(self.polynomial_pieces()[0], np.inf).tolist(), None]
        pieces = []
        for cell, (left, right) in enumerate(pairwise(edges)):
            (start, end), (first, last) = self.edges[cell : cell + 2], self.places[cell : cell + 2]
            if start == end:
                continue
            s = first + (last - first) * u
            values = weights[cell : cell + self.degree + 1] @ self.active(np.full(len(u), cell), s)
            if not values.any():
                continue
            text, *lower = map(repr, np.linalg.solve(np.vander(u), values).tolist())
            for coefficient in lower:
                text = f"{coefficient} + {shifted(start, end - start)}*({text})"
            bounds = [
                f"(x {sign} {edge!r})" for sign, edge in ((">=", left), ("<", right)) if edge is not None
            ]
            pieces.append("*".join([*bounds, f"({text})"]))
        return " + ".join(pieces) or "0"


def _checked(knots: tuple[float, ...], domain: Domain, count: int, degree: int) -> tuple[float, ...]:
    if count != len(knots) + degree + 1:
        wanted = len(knots) + degree + 1
        raise InputError(
            f"With {plural(len(knots), 'inner knot')} and degree {degree}, the count must be {wanted}."
        )
    if not domain[0] < min(knots) <= max(knots) < domain[1]:
        raise InputError(
            "The knots must lie inside the domain, between {:g} and {:g}. Leave out its ends.".format(*domain)
        )
    return tuple(sorted(knots))


BSPLINE = FixedFamily(
    name="bspline",
    label="B-splines",
    group="Local",
    about="Cubic pieces joined smoothly at evenly spaced knots. Each weight acts on a few cells only.",
    takes=("degree", "knots"),
    place=BSplines.place,
)
