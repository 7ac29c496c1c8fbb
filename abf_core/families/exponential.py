"""1, e^-t, e^t, e^-2t, …, where t is x mapped to [-1, 1]."""

from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from ..arrays import Array, to_unit
from ..curves.basis import Series
from .base import FixedFamily

SINH_HALF = float(np.sinh(0.5))
MOST_PLAIN_TERMS = 9  # a sum of this many exponentials still keeps ten digits


class Exponentials(Series):
    @property
    def rates(self) -> Array:
        k = np.arange(self.size)
        return (k + 1) // 2 * (-1.0) ** k

    def design_matrix(self, x: Array) -> Array:
        return np.exp(self.rates[:, None] * to_unit(x, self.domain)).T

    def terms(self) -> list[str]:
        return ["1"] + [
            f"exp({rate:.0f}*{self.t})".replace("(-1*", "(-").replace("(1*", "(") for rate in self.rates[1:]
        ]

    @property
    def scales(self) -> Array:
        return np.exp(np.abs(self.rates))

    def stable_twin(self) -> tuple[Series, Array]:
        return StableExponentials(self.domain, self.size), stable_in_exponentials(self.size)


class Hyperbolics(Series):
    """T_k(s), times cosh(t/2) when k is odd, where s = sinh(t/2) / sinh(1/2).

    The first 2m + 1 of them span e^-mt, …, e^mt exactly, and unlike those they are nearly orthogonal.
    """

    def design_matrix(self, x: Array) -> Array:
        half = to_unit(x, self.domain) / 2
        columns = np.asarray(chebvander(np.sinh(half) / SINH_HALF, self.size - 1), float)
        columns[:, 1::2] *= np.cosh(half)[:, None]
        return columns

    def terms(self) -> list[str]:
        half = f"0.5*{self.t}"
        even = f"chebyshev({{}}, sinh({half})/{SINH_HALF!r})"
        odd = f"{even}*cosh({half})"
        return ["1"] + [(odd if k % 2 else even).format(k) for k in range(1, self.size)]

    def plainer(self, weights: Array) -> tuple[Series, Array] | None:
        if self.size > MOST_PLAIN_TERMS:
            return None
        odd = self.size | 1
        from_stable = np.linalg.inv(_cleared(np.eye(odd)))[:, : self.size]
        return Exponentials(self.domain, odd), stable_in_exponentials(odd) @ from_stable


class StableExponentials(Series):
    """Hyperbolics, with e^mt cleared from the odd one of each pair, so that any count has the right span."""

    @property
    def hyperbolics(self) -> Hyperbolics:
        return Hyperbolics(self.domain, self.size | 1)

    def design_matrix(self, x: Array) -> Array:
        return _cleared(self.hyperbolics.design_matrix(x))[:, : self.size]

    def terms(self) -> list[str]:
        return [f"({self.formula(weights)})" for weights in np.eye(self.size)]

    def formula(self, weights: Array) -> str:
        if self.size <= MOST_PLAIN_TERMS:
            return Exponentials(self.domain, self.size).formula(stable_in_exponentials(self.size) @ weights)
        return self.hyperbolics.formula(_cleared(np.eye(self.size | 1))[:, : self.size] @ weights)


def _cleared(columns: Array) -> Array:
    """Hyperbolics 2m - 1 and 2m hold e^mt in the ratio sinh(1/2) : 2."""
    columns[:, 1::2] -= SINH_HALF / 2 * columns[:, 2::2]
    return columns


@lru_cache(maxsize=4)
def stable_in_exponentials(size: int) -> Array:
    """Column k holds that function's weights on 1, e^-t, e^t, …, from T_k = 2s T_(k-1) - T_(k-2)."""
    odd = size | 1
    weights = np.zeros((2 * odd + 1, odd))  # on the powers of e^(t/2), from -odd to odd

    def times(columns: Array, sign: int) -> Array:
        """By cosh(t/2) for the sign 1, and by sinh(t/2) for -1."""
        return (np.roll(columns, 1, axis=0) + sign * np.roll(columns, -1, axis=0)) / 2

    weights[odd, 0] = 1
    with np.errstate(over="ignore", invalid="ignore"):
        for k in range(1, odd):
            product = times(weights[:, k - 1], -1) / SINH_HALF
            weights[:, k] = 2 * product - weights[:, k - 2] if k > 1 else product
        weights[:, 1::2] = times(weights[:, 1::2], 1)
        rows = odd + 2 * Exponentials((-1, 1), size).rates.astype(int)
        return np.triu(_cleared(weights)[rows, :size])


EXPONENTIAL = FixedFamily(
    name="exponential",
    label="Exponentials",
    group="Global",
    about="1, e⁻ᵗ, eᵗ, e⁻²ᵗ, … Good for growth and decay, but they soon become nearly dependent.",
    nested=True,
    place=Exponentials.place,
)
