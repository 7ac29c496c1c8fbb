"""Polynomials as people write them: in powers of x, or of x less a round number."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import comb

from ..arrays import Array, Domain
from .basis import Basis, shifted

MOST_POWERS = 13
MOST_CANCELLATION = 1e3  # of the terms' sizes over the sum's: thirteen digits stay


@dataclass(frozen=True)
class Powers(Basis):
    centre: float
    size: int

    def design_matrix(self, x: Array) -> Array:
        return np.vander(x - self.centre, self.size, increasing=True)

    def terms(self) -> list[str]:
        base = shifted(self.centre)
        return ["1", base, *(f"{base}^{k}" for k in range(2, self.size))][: self.size]


def round_centre(domain: Domain) -> float:
    """A round number about which powers suit the domain: 0, unless that is far from it."""
    a, b = domain
    return 0.0 if max(a, -b) <= b - a else _round_middle(domain)


def _round_middle(domain: Domain) -> float:
    a, b = domain
    return round((a + b) / 2, -math.floor(math.log10((b - a) / 4)))


def in_powers(domain: Domain, to_powers_of_t: Array, weights: Array) -> tuple[Powers, Array] | None:
    """The powers in which a polynomial keeps its accuracy, if any do, and the matrix to their weights."""
    (a, b), k = domain, np.arange(len(weights))
    middle, half = (a + b) / 2, (b - a) / 2
    if abs(math.log10(half)) * len(weights) > 200:
        return None
    for centre in (0.0, _round_middle(domain)):
        with np.errstate(all="ignore"):
            shift = comb(k, k[:, None]) * ((centre - middle) / half) ** np.maximum(k - k[:, None], 0)
            matrix = shift @ to_powers_of_t / half ** k[:, None]
            terms = np.abs(matrix @ weights) @ max(abs(a - centre), abs(b - centre)) ** k
        if terms <= MOST_CANCELLATION * np.abs(weights).sum():
            return Powers(centre, len(weights)), matrix
    return None
