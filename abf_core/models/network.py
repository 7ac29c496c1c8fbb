"""A network: units of several inputs, or in several layers, with a weight decay."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from typing import Self

import numpy as np

from ..arrays import Array
from ..curves.architectures import Architecture
from ..curves.hidden import HiddenUnits
from ..curves.units import Shape
from ..data.dataset import Dataset
from ..data.standardization import Standardization, compute_moment_scaling
from ..data.subsampling import merge_duplicates
from ..losses.base import Loss
from .base import Bounds, Floors, Prior, SearchContext, SeparableModel, Variables
from .network_curve import Network

DECAY_COUNT = 2  # of the output weights, and of the hidden parameters
MIN_DECAY = 1e-13  # for a y of deviation 1
MIN_CLASS_DECAY = 1e-3  # separable classes would otherwise send the weights to infinity
MAX_DECAY = 1000.0
SMALL_ROW_COUNT = 35  # fewer rows are no evidence for anything, but should still be fitted
# Random starts cycle through these pairs of a first decay and a sharpness.
RANDOM_STARTS = ((0.05, 0.3), (3e-3, 1.0), (2.0, 0.2), (0.02, 0.3))
DECAY_INCREASE = 10.0  # at most, when a unit is added
CANDIDATES_PER_UNIT = 10  # random units from which a start selects
MIN_CANDIDATES = 24
MAX_CANDIDATES = 400
MIN_SCORING_ROWS = 180
MAX_NEIGHBOUR_ROWS = 1500
MAX_QUERY_ROWS = 200


@dataclass(frozen=True)
class NetworkModel(SeparableModel):
    """The parameters are the architecture's and then the decays. The coefficients are the output weights.

    The decays follow the evidence unless `decay` fixes them.
    """

    architecture_type: type[Architecture]
    shape: Shape
    inputs: int
    layers: int
    intercept: bool
    decay: float | None = None

    @cached_property
    def architecture(self) -> Architecture:
        return self.architecture_type(self.shape, self.inputs, self.count, self.layers)

    @property
    def coefficient_count(self) -> int:
        return self.intercept + self.count

    @property
    def parameter_count(self) -> int:
        return self.architecture.size + DECAY_COUNT

    @property
    def has_natural_scale(self) -> bool:
        return True

    @property
    def input_count(self) -> int:
        return self.inputs

    def get_structure(self) -> Self:
        return replace(self, decay=None)

    def compute_design_matrix(self, t: Array, parameters: Array) -> Array:
        units = self.architecture.compute_layers(parameters[:-DECAY_COUNT], t)[-1]
        return np.vstack([np.ones((int(self.intercept), t.shape[1])), units])

    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        min_decay, usual_decay = (MIN_DECAY, 1.0) if loss.has_residual_scale else (MIN_CLASS_DECAY, 0.1)
        max_decay = np.clip(usual_decay * (points.n / SMALL_ROW_COUNT) ** 3, min_decay, MAX_DECAY)
        limits = np.full((2, self.parameter_count), [[-np.inf], [np.inf]])
        limits[:, -DECAY_COUNT:] = [[min_decay], [max_decay]] if self.decay is None else self.decay
        return Bounds(*limits)

    def estimate_floors(self, standardization: Standardization, points: Dataset) -> Floors:
        return Floors(standardization.rounding_loss, points.get_derived(_estimate_noise_fraction))

    def get_prior(self) -> Prior:
        weights = np.append(np.ones(self.coefficient_count), self.architecture.decays)
        weights[: self.intercept] = 0.0
        return Prior(weights, (np.arange(len(weights)) >= self.coefficient_count).astype(int), DECAY_COUNT)

    def standardize(self, dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
        return dataset.get_derived(_standardize_moments, loss, self.intercept)

    def propose_starts(self, context: SearchContext) -> Array:
        """Grow the smaller count's minimum by a unit in the first round, and start afresh in later ones."""
        if context.smaller_pools and not context.round_index:
            return self._insert_unit(context.smaller_pools[-1][0], context)[None]
        starts = np.empty((context.start_count, self.parameter_count))
        for start, (decay, sharpness) in zip(starts, cycle(RANDOM_STARTS), strict=False):
            start[-DECAY_COUNT:] = decay
            if sharpness == 1 and self.layers == 1:
                start[:-DECAY_COUNT] = self._select_units(
                    self.count, sharpness, context, context.points.y
                ).ravel()
            else:
                start[:-DECAY_COUNT] = self._draw_parameters(self.architecture, sharpness, context)
        return starts

    def _draw_parameters(self, architecture: Architecture, sharpness: float, context: SearchContext) -> Array:
        t = context.points.X[_get_scoring_rows(context.points, self.count)].T
        rows = context.random.integers(t.shape[1], size=architecture.count)
        return architecture.draw_parameters(t, rows, sharpness, context.random)

    def _select_units(self, count: int, sharpness: float, context: SearchContext, target: Array) -> Array:
        """Return the parameters of the random units that best explain the target, with a row for each."""
        candidates = replace(
            self.architecture, count=max(min(CANDIDATES_PER_UNIT * count, MAX_CANDIDATES), MIN_CANDIDATES)
        )
        numbers = self._draw_parameters(candidates, sharpness, context)
        rows = _get_scoring_rows(context.points, self.count)
        units = candidates.compute_layers(numbers, context.points.X[rows].T)[0]
        return numbers.reshape(candidates.count, -1)[_select_forward(units, target[rows], count)]

    def _insert_unit(self, parent: Variables, context: SearchContext) -> Array:
        """Add a random unit to each layer, and raise the decays so that the others can rearrange."""
        if self.layers > 1:
            new = self._draw_parameters(self.architecture, 0.3, context)
        else:
            new = np.tile(
                self._select_units(1, context.random.random(), context, context.residuals)[0], self.count
            )
        decays = parent.parameters[-DECAY_COUNT:]
        decays = np.clip(RANDOM_STARTS[0][0], decays, DECAY_INCREASE * decays)
        return np.concatenate([self.architecture.append_units(parent.parameters[:-DECAY_COUNT], new), decays])

    def extend(self, smaller: Variables) -> Variables:
        numbers = self.architecture.append_units(
            smaller.parameters[:-DECAY_COUNT], np.ones(self.architecture.size)
        )
        parameters = np.concatenate([numbers, smaller.parameters[-DECAY_COUNT:]])
        return Variables(parameters, np.append(smaller.coefficients, 0.0))

    def build_curve(
        self,
        dataset: Dataset,
        standardization: Standardization,
        variables: Variables,
        is_normalised: bool = True,
    ) -> Network:
        numbers = variables.parameters[:-DECAY_COUNT]
        units = HiddenUnits(self.architecture, numbers, standardization, self.intercept)
        weights = standardization.restore_coefficients(variables.coefficients, units.constant_weights)
        return Network.create(self, units, weights, dataset, is_normalised)


def _get_scoring_rows(points: Dataset, count: int) -> slice:
    """Return evenly spread rows, enough to place and compare candidate units."""
    return slice(None, None, max(points.n // max(MIN_SCORING_ROWS, 4 * count), 1))


def _select_forward(units: Array, target: Array, count: int) -> list[int]:
    """Return the rows of `units` that best explain the target, each given a constant and those before it."""
    units = units - units.mean(axis=1, keepdims=True)
    squares = np.einsum("ij,ij->i", units, units)
    min_squares = 1e-6 * squares + 1e-12
    products = units @ target
    basis = np.zeros((count, len(target)))
    selected: list[int] = []
    for index in range(count):
        gains = products**2 / np.maximum(squares, min_squares)
        gains[selected] = -1
        selected.append(int(gains.argmax()))
        if len(selected) == count:
            break
        new = units[selected[-1]] - basis @ units[selected[-1]] @ basis
        basis[index] = new / (np.linalg.norm(new) + 1e-12)
        overlaps = units @ basis[index]
        squares = squares - overlaps**2
        products = products - overlaps * (basis[index] @ target)
    return selected


def _standardize_moments(dataset: Dataset, loss: Loss, is_centred: bool) -> tuple[Standardization, Dataset]:
    """Standardise the distinct rows, so that a weight of k gives the same fit as k copies of a row.

    The evidence takes weights as counts of observations. They are scaled so that the lower decile is 1, which
    makes the fit independent of their scale.
    """
    distinct = merge_duplicates(dataset)
    standardization = Standardization(
        *compute_moment_scaling(distinct), *loss.compute_target_scaling(distinct, is_centred)
    )
    points = standardization.transform(distinct)
    unit_weight = max(np.sort(points.row_weights)[points.n // 10], 1e-6)
    return standardization, replace(points, weights=points.row_weights / unit_weight)


def _estimate_noise_fraction(points: Dataset) -> float:
    """Return an upper estimate of the fraction of y's variance that is noise, from nearest neighbours."""
    rows = np.random.default_rng(0).permutation(points.n)[:MAX_NEIGHBOUR_ROWS]
    inputs = points.X[rows]
    y = points.y[rows]
    queries = np.arange(min(len(rows), MAX_QUERY_ROWS))
    distances = np.einsum("ij,ij->i", inputs, inputs) - 2 * inputs[queries] @ inputs.T  # less a constant
    distances[queries, queries] = np.inf
    differences = y[queries] - y[distances.argmin(axis=1)]
    fraction = np.mean(differences**2) / (2 * y.var() + 1e-300)
    return float(fraction * (1 + 3 / np.sqrt(len(queries))) + 3 / len(queries))
