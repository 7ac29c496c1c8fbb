"""A network's loss as a function of all its parameters at once, as a general optimiser sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..curves.units import Snapshot, Units
from ..data.dataset import Dataset
from ..families.units import AdaptiveFamily
from .landscape import even_widths

CALL_CELLS = 1500  # what calling the loss costs, in values of units
ESSAY_SPREAD = 0.15


@dataclass(frozen=True)
class NetworkLoss:
    """The SSE as a function of one vector: the weights, the centres, and the widths if there are any.

    In that vector the domain is [0, 1], and y is measured from `level` in multiples of `size`.
    """

    sample: Dataset
    family: AdaptiveFamily
    count: int
    intercept: bool
    level: float = 0.0
    size: float = 1.0

    @classmethod
    def standardised(
        cls, sample: Dataset, family: AdaptiveFamily, count: int, intercept: bool
    ) -> "NetworkLoss":
        """y is given the spread of the essay's target: on a larger one its recipe stalls early."""
        level = float(sample.y.mean()) * intercept
        spread = float(np.sqrt(np.mean((sample.y - level) ** 2)))
        return cls(sample, family, count, intercept, level, spread / ESSAY_SPREAD or 1)

    @cached_property
    def points(self) -> tuple[Array, Array]:
        a, b = self.sample.domain
        return (self.sample.x - a) / (b - a), (self.sample.y - self.level) / self.size

    @cached_property
    def masses(self) -> Array | float:
        """The points' weights, with a mean of 1."""
        weights = self.sample.weights
        return 1.0 if weights is None else weights / weights.mean()

    @property
    def cells(self) -> int:
        return self.sample.n * self.count + CALL_CELLS

    def start(self, seed: int, run: int = 0) -> Array:
        """The essay's: weights N(0, 0.01), centres evenly spaced from end to end, and widths of 0.2."""
        weights = np.random.default_rng([seed, run]).normal(0, 0.01, self.count + self.intercept)
        widths = np.full(self.count * bool(self.family.has_width), 0.2)
        if self.family.shape.harmonic:
            widths = even_widths(self.family, (0, 1), self.count)
        return np.concatenate([weights, np.linspace(0, 1, self.count), widths])

    def _parts(self, vector: Array) -> tuple[Array, Array, Array]:
        first = self.count + self.intercept
        widths = vector[first + self.count :] if self.family.has_width else np.ones(self.count)
        return vector[:first], vector[first : first + self.count], widths

    def _forward(self, vector: Array) -> tuple[Array, Array, Array]:
        (weights, centres, widths), (u, y) = self._parts(vector), self.points
        z = (u[:, None] - centres) / widths
        values = self.family.shape.value(z)
        return z, values, values @ weights[self.intercept :] + weights[0] * self.intercept - y

    def loss(self, vector: Array) -> float:
        errors = self._forward(vector)[2]
        return float(errors @ (self.masses * errors))

    def gradient(self, vector: Array) -> Array:
        (weights, _, widths), (z, values, errors) = self._parts(vector), self._forward(vector)
        errors = self.masses * errors
        pull = self.family.shape.compute_slope(z, values) * (-weights[self.intercept :] / widths)
        rows = [
            np.full(int(self.intercept), errors.sum()),
            errors @ values,
            errors @ pull,
            errors @ (pull * z),
        ]
        return 2 * np.concatenate(rows)[: len(vector)]

    def snapshot(self, vector: Array) -> Snapshot:
        (weights, centres, widths), (a, b) = self._parts(vector), self.sample.domain
        stretch = b - a if self.family.has_width else 1.0
        units = Units(self.family.shape, (a, b), a + (b - a) * centres, stretch * widths, self.intercept)
        weights = weights * self.size / units.scales
        weights[0] += self.level
        return Snapshot(units, weights, self.loss(vector) * self.size**2 * (self.sample.mass / self.sample.n))
