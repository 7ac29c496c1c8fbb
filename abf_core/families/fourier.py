"""Waves at whole multiples of one frequency, with their phase counted from the domain's left end."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Domain
from ..curves.basis import Basis, Series, shifted
from ..settings import Settings
from .base import FixedFamily


def harmonics(angle: Array, count: int) -> np.ndarray:
    """exp(i k angle) for k = 0..count-1, count × n. A product costs far less than a sine."""
    powers = np.ones((count, len(angle)), complex)
    turn = np.exp(1j * angle)
    for k in range(1, count):
        np.multiply(powers[k - 1], turn, out=powers[k])
    return powers


class Cosines(Series):
    def design_matrix(self, x: Array) -> Array:
        a, b = self.domain
        return np.ascontiguousarray(harmonics(np.pi * ((x - a) / (b - a)), self.size).real).T

    def terms(self) -> list[str]:
        a, b = self.domain
        return ["1"] + [f"cos({k}*pi*{shifted(a, b - a)})" for k in range(1, self.size)]


@dataclass(frozen=True)
class Fourier(Series):
    period: float

    @classmethod
    def place(cls, domain: Domain, count: int, settings: Settings) -> Basis:
        return cls(domain, count, settings.width or whole_length(domain, count))

    def design_matrix(self, x: Array) -> Array:
        waves = harmonics(2 * np.pi * ((x - self.domain[0]) / self.period), self.size // 2 + 1)
        rows = np.empty((self.size, len(x)))
        rows[0::2] = waves.real[: (self.size + 1) // 2]
        rows[1::2] = waves.imag[1:]
        return rows.T

    def detail(self, domain: Domain) -> float:
        return self.size * (domain[1] - domain[0]) / self.period

    def terms(self) -> list[str]:
        turns = shifted(self.domain[0], self.period)
        return ["1"] + [f"{'sin' if k % 2 else 'cos'}({k + k % 2}*pi*{turns})" for k in range(1, self.size)]


def whole_length(domain: Domain, count: int) -> float:
    return domain[1] - domain[0]


FOURIER = FixedFamily(
    name="fourier",
    label="Fourier",
    group="Global",
    about="1, sin, cos, … of one period. Exact for what repeats; rings at a jump or where the ends differ.",
    width_label="Period",
    default_width=whole_length,
    nested=True,
    place=Fourier.place,
)
COSINE = FixedFamily(
    name="cosine",
    label="Cosines",
    group="Global",
    about="Half-waves, as in JPEG. They mirror the target at both ends, so the ends need not match.",
    nested=True,
    place=Cosines.place,
)
