"""Three bases of the same polynomials in t, which is x mapped to [-1, 1]."""

from abc import abstractmethod
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.legendre import leg2poly, legvander
from numpy.polynomial.polynomial import polyvander

from ..arrays import Array, to_unit
from ..curves.basis import Series, converted
from ..curves.powers import MOST_POWERS, Powers, in_powers
from .base import FixedFamily


class Polynomials(Series):
    @abstractmethod
    def in_powers_of_t(self) -> Array:
        """Column k holds function k's weights on the rising powers of t."""

    def plainer(self, weights: Array) -> tuple[Powers, Array] | None:
        return in_powers(self.domain, self.in_powers_of_t(), weights) if self.size <= MOST_POWERS else None


class Legendre(Polynomials):
    def in_powers_of_t(self) -> Array:
        return legendre_in_powers()[: self.size, : self.size]

    def design_matrix(self, x: Array) -> Array:
        return np.asarray(legvander(to_unit(x, self.domain), self.size - 1), float)

    def terms(self) -> list[str]:
        return ["1"] + [f"legendre({k}, {self.t})" for k in range(1, self.size)]


class Chebyshev(Polynomials):
    def in_powers_of_t(self) -> Array:
        return chebyshev_in_powers(self.size)

    def design_matrix(self, x: Array) -> Array:
        return np.asarray(chebvander(to_unit(x, self.domain), self.size - 1), float)

    def terms(self) -> list[str]:
        return ["1"] + [f"chebyshev({k}, {self.t})" for k in range(1, self.size)]


class Monomials(Polynomials):
    def in_powers_of_t(self) -> Array:
        return np.eye(self.size)

    def design_matrix(self, x: Array) -> Array:
        return np.asarray(polyvander(to_unit(x, self.domain), self.size - 1), float)

    def terms(self) -> list[str]:
        return ["1"] + [f"({self.t})^{k}" for k in range(1, self.size)]

    def figures(self, weights: Array) -> dict[str, Array]:
        """The same polynomial in powers of x itself, unless those would cancel too much to be of use."""
        powers = self.plainer(weights)
        return {"weight on x^k": converted(powers[1], weights)} if powers and not powers[0].centre else {}

    def stable_twin(self) -> tuple[Series, Array]:
        return Chebyshev(self.domain, self.size), chebyshev_in_powers(self.size)


@cache
def legendre_in_powers() -> Array:
    columns = [np.pad(leg2poly(row), (0, MOST_POWERS))[:MOST_POWERS] for row in np.eye(MOST_POWERS)]
    return np.array(columns, float).T


@lru_cache(maxsize=4)
def chebyshev_in_powers(size: int) -> Array:
    """Column k holds T_k's weights on 1, t, t², …, from T_k = 2t T_(k-1) - T_(k-2)."""
    weights = np.eye(size)
    with np.errstate(over="ignore", invalid="ignore"):
        for k in range(2, size):
            weights[:, k] = 2 * np.roll(weights[:, k - 1], 1) - weights[:, k - 2]
    return weights


def polynomials(name: str, label: str, basis: type[Series], about: str) -> FixedFamily:
    return FixedFamily(
        name=name,
        label=label,
        group="Global",
        about=about,
        span="polynomials",
        nested=True,
        place=basis.place,
    )


MONOMIAL = polynomials(
    "monomial",
    "Monomials",
    Monomials,
    "1, t, t², … They look ever more alike, so their weights grow and cancel.",
)
LEGENDRE = polynomials(
    "legendre",
    "Legendre",
    Legendre,
    "Orthogonal polynomials. Hard to beat on a smooth target, poor at a jump.",
)
CHEBYSHEV = polynomials(
    "chebyshev",
    "Chebyshev",
    Chebyshev,
    "Polynomials that swing between -1 and 1, at home on Chebyshev points.",
)
