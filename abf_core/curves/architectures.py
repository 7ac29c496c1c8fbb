"""How a network's hidden units follow from its inputs: dense layers, or bumps around centres.

Here the inputs are standardised to about [-1, 1]. Their array t has shape (input count, n). An architecture
holds no parameters: they are the flat array `numbers`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.standardization import Standardization
from .basis import shifted, weighted_terms
from .units import Shape

BIAS_DECAY = 0.05  # of the decay on weights: a bias only moves a unit, and does not sharpen it
KINK_OFFSET = 1e-3  # of a random unit from its row; at z = 0, rounding would decide a ReLU's slope


class Named(NamedTuple):
    """One of a network's numbers in the data's units. `slope` is its change with the scaled number."""

    name: str
    value: float
    slope: float
    meaning: str


@dataclass(frozen=True)
class Architecture(ABC):
    shape: Shape
    inputs: int
    count: int  # of units in a layer
    layers: int = 1

    @property
    @abstractmethod
    def size(self) -> int:
        """How many numbers it takes."""

    @property
    def n_params(self) -> int:
        """How many of them change what the network can draw."""
        return self.size

    @abstractmethod
    def compute_layers(self, numbers: Array, t: Array) -> list[Array]:
        """Return each layer's units, with shape (count, n). The arrays may hold `tracing` symbols."""

    @abstractmethod
    def draw_parameters(
        self, t: Array, rows: np.ndarray, sharpness: float, random: np.random.Generator
    ) -> Array:
        """Return random parameters that centre unit k of each layer on the column rows[k] of t.

        With a `sharpness` of 0 a unit spans all the points, and with 1 about its own fraction of them.
        """

    def append_units(self, smaller: Array, new: Array) -> Array:
        """Return the parameters of one count less, and the last unit of `new` in each layer.

        No earlier unit gets input from a new one, so their values stay as they are.
        """
        return np.concatenate([smaller, new[len(smaller) :]])

    @property
    @abstractmethod
    def decays(self) -> Array:
        """Each number's share of the weight decay."""

    @abstractmethod
    def formulas(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[list[str]]:
        """Each layer's units in the grammar of `parse`. Unit k of layer j is known to the next as h_jk."""

    @abstractmethod
    def named(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[Named]: ...

    def normalised(self, numbers: Array, weights: Array) -> tuple[Array, Array, np.ndarray]:
        """The same network in a standard form, and which of its numbers are then still free."""
        return numbers, weights, np.ones(self.size, bool)


class Dense(Architecture):
    """Layers of units shape(w·x + b). A layer has a row for each unit: its weights, then its bias."""

    @cached_property
    def _ends(self) -> list[int]:
        first = self.count * (self.inputs + 1)
        return [0, *(first + k * self.count * (self.count + 1) for k in range(self.layers))]

    @property
    def size(self) -> int:
        return self._ends[-1]

    @property
    def n_params(self) -> int:
        """Stretching a ReLU changes only its outgoing weights, so one number of each is not counted."""
        return self.size - (not self.shape.has_width) * self.count * self.layers

    def matrices(self, numbers: Array) -> list[Array]:
        return [
            numbers[self._ends[k] : self._ends[k + 1]].reshape(self.count, -1) for k in range(self.layers)
        ]

    def compute_layers(self, numbers: Array, t: Array) -> list[Array]:
        layers = [t]
        for matrix in self.matrices(numbers):
            layers.append(self.shape.evaluate(matrix[:, :-1] @ layers[-1] + matrix[:, -1:]))
        return layers[1:]

    def draw_parameters(
        self, t: Array, rows: np.ndarray, sharpness: float, random: np.random.Generator
    ) -> Array:
        if sharpness == 1 and self.layers > 1 and self.count > 1 and not self.shape.has_width:
            return self._draw_folding_parameters(t, random)
        matrices = []
        deviation = (2 * self.count ** (1 / self.inputs)) ** sharpness  # of each unit's z
        for _ in range(self.layers):
            weights = random.standard_normal((self.count, len(t)))
            z = weights @ t
            gains = deviation / np.maximum(z.std(axis=1, keepdims=True), 1e-3)
            biases = KINK_OFFSET / gains - z[np.arange(self.count), rows, None]
            matrices.append(np.hstack([weights, biases]) * gains)
            if len(matrices) < self.layers:
                t = self.shape.value((z + biases) * gains)
                deviation = min(deviation, 3)
        return np.concatenate(matrices, axis=None)

    def _draw_folding_parameters(self, t: Array, random: np.random.Generator) -> Array:
        """Pair the ReLUs to make |z|, so that each layer folds the last one's output about its median.

        Deep ReLU networks owe their power to such folds, and seldom find them from a wholly random start.
        """
        matrices = []
        signs = np.resize([1, -1], self.count)[:, None]
        weights = random.standard_normal((self.count, self.inputs)).repeat(2, axis=0)[: self.count]
        for _ in range(self.layers):
            z = weights @ t
            gains = signs / np.maximum(z.std(axis=1, keepdims=True), 1e-3)
            biases = KINK_OFFSET / np.abs(gains) - np.median(z, axis=1, keepdims=True)
            matrices.append(np.hstack([weights, biases]) * gains)
            t = self.shape.value((z + biases) * gains)
            weights = np.equal.outer(*[np.arange(self.count) // 2] * 2).astype(float)
        return np.concatenate(matrices, axis=None)

    def append_units(self, smaller: Array, new: Array) -> Array:
        numbers = new.copy()
        old_matrices = replace(self, count=self.count - 1).matrices(smaller)
        for matrix, old in zip(self.matrices(numbers), old_matrices, strict=True):
            matrix[:-1] = 0
            matrix[:-1, : old.shape[1] - 1] = old[:, :-1]
            matrix[:-1, -1] = old[:, -1]
        return numbers

    @cached_property
    def decays(self) -> Array:
        shares = np.ones(self.size)
        for matrix in self.matrices(shares):
            matrix[:, -1] = BIAS_DECAY
        return shares

    def formulas(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[list[str]]:
        terms = [shifted(middle, name=name) for middle, name in zip(scaling.x_offset, names, strict=True)]
        layers, halves = [], np.append(scaling.x_scale, 1)
        for depth, matrix in enumerate(self.matrices(numbers), 1):
            sums = (weighted_terms(row, [*terms, "1"]) for row in (matrix / halves if depth == 1 else matrix))
            layers.append([self.shape.text.format(z=z) for z in sums])
            terms = [unit_name(depth, k) for k in range(self.count)]
        return layers

    def named(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[Named]:
        found, sources = [], list(zip(names, (1 / scaling.x_scale).tolist(), strict=True))
        for depth, matrix in enumerate(self.matrices(numbers), 1):
            for k, (*weights, bias) in enumerate(matrix.tolist(), 1):
                key, unit = (
                    (f"{depth}_{k}", f"unit {k} of layer {depth}") if self.layers > 1 else (k, f"unit {k}")
                )
                found += [
                    Named(f"a{key}_{j}", weight * slope, slope, f"weight on {source} in {unit}")
                    for j, (weight, (source, slope)) in enumerate(zip(weights, sources, strict=True), 1)
                ]
                found.append(Named(f"b{key}", bias, 1, f"bias of {unit}" + ", at the middle" * (depth == 1)))
            sources = [(f"unit {k + 1}", 1.0) for k in range(self.count)]
        return found

    def normalised(self, numbers: Array, weights: Array) -> tuple[Array, Array, np.ndarray]:
        """A ReLU's largest incoming weight becomes ±1."""
        numbers, free, gains = numbers.copy(), np.ones(self.size, bool), np.ones(self.inputs)
        if self.shape.has_width:
            return numbers, weights, free
        for matrix, flags in zip(self.matrices(numbers), self.matrices(free), strict=True):
            matrix[:, :-1] *= gains
            largest = np.arange(self.count), np.abs(matrix[:, :-1]).argmax(axis=1)
            gains = np.maximum(np.abs(matrix[largest]), 1e-30)
            matrix /= gains[:, None]
            flags[largest] = False
        return numbers, weights * gains, free


class Radial(Architecture):
    """Units shape(|t - centre| / width). A unit's numbers are its centre, then the logarithm of its width."""

    @property
    def size(self) -> int:
        return self.count * (self.inputs + 1)

    def _parts(self, numbers: Array) -> tuple[Array, Array]:
        rows = numbers.reshape(self.count, -1)
        return rows[:, :-1], np.exp(rows[:, -1:])

    def compute_layers(self, numbers: Array, t: Array) -> list[Array]:
        centres, widths = self._parts(numbers)
        squares = sum(
            ((row - centre[:, None]) ** 2 for row, centre in zip(t, centres.T, strict=True)), 1e-200
        )
        return [self.shape.evaluate(np.sqrt(squares) / widths)]

    def draw_parameters(
        self, t: Array, rows: np.ndarray, sharpness: float, random: np.random.Generator
    ) -> Array:
        width = np.sqrt(self.inputs) * self.count ** (-1 / self.inputs) * 2.5 ** (0.4 - sharpness)
        jitter = 0.02 * random.standard_normal((self.count, self.inputs))  # two units may have the same row
        return np.column_stack([t[:, rows].T + jitter, np.full(self.count, np.log(width))]).ravel()

    @cached_property
    def decays(self) -> Array:
        return np.ones(self.size)

    def formulas(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[list[str]]:
        def unit(centre: Array, width: Array) -> str:
            axes = zip(
                scaling.x_offset + scaling.x_scale * centre, scaling.x_scale * width, names, strict=True
            )
            return self.shape.text.format(z=f"sqrt({' + '.join(f'({shifted(*axis)})^2' for axis in axes)})")

        return [list(map(unit, *self._parts(numbers)))]

    def named(self, numbers: Array, scaling: Standardization, names: list[str]) -> list[Named]:
        found = []
        for k, (centre, width) in enumerate(zip(*self._parts(numbers), strict=True), 1):
            places = zip(
                names, (scaling.x_offset + scaling.x_scale * centre).tolist(), scaling.x_scale, strict=True
            )
            found += [
                Named(f"c{k}_{j}", place, half, f"{name} at the centre of unit {k}")
                for j, (name, place, half) in enumerate(places, 1)
            ]
            along = float(width[0] * scaling.x_scale[0])
            found.append(Named(f"s{k}", along, along, f"width of unit {k} along {names[0]}"))
        return found


def unit_name(layer: int, k: int) -> str:
    return f"h_{layer}{k + 1}"  # there are fewer than ten layers, so no two names are the same
