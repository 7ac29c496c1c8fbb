"""The interface between a nonlinear model and the optimiser."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve
from ..curves.units import Shape
from ..data.dataset import Dataset
from ..data.standardization import Standardization
from ..losses.base import Loss
from ..tracing.derivatives import differentiate
from ..tracing.program import Program
from ..tracing.tape import Tape


class Variables(NamedTuple):
    """A point of a model, in standardised units."""

    parameters: Array
    coefficients: Array


class Bounds(NamedTuple):
    """The range of each parameter.

    A parameter in `coupled_indices` has a further lower bound, which is a function of the parameter before
    it. `coupled_bounds` tabulates that function, with its arguments in row 0 and its values in row 1.
    """

    lower: Array
    upper: Array
    coupled_indices: np.ndarray = np.empty(0, int)
    coupled_bounds: Array = np.zeros((2, 1))


class Prior(NamedTuple):
    """A penalty Σ weight × variable² on the summed loss, over the coefficients and then the parameters.

    The last `decay_count` parameters are decays, which the optimiser chooses by the evidence. Each weight is
    then multiplied by the decay whose index is in `groups`.
    """

    weights: Array = np.empty(0)
    groups: np.ndarray = np.empty(0, int)
    decay_count: int = 0


class Floors(NamedTuple):
    """What no fit to a standardised dataset can explain."""

    rounding_loss: float = 0.0  # a fit with a lower mean squared error counts as exact
    noise_fraction: float = np.inf  # of y's variance, at most; the evidence takes a larger loss for misfit


@dataclass(frozen=True)
class SeparableModel(ABC):
    """A curve offset(t, parameters) + coefficients @ design(t, parameters), of one size.

    t holds the standardised inputs, with shape (input count, n). A model holds no data and is hashable.
    `compute_design_matrix` and `compute_offset` are also called on arrays of `tracing` symbols, to derive the
    Jacobian and the compiled form, so they must use only elementwise arithmetic and sums.
    """

    checks_overshoot: ClassVar[bool] = False  # a curve that overshoots between the points scores worse

    count: int

    @property
    @abstractmethod
    def coefficient_count(self) -> int: ...

    @property
    @abstractmethod
    def parameter_count(self) -> int: ...

    @property
    def input_count(self) -> int:
        return 1

    @property
    def unit_shape(self) -> Shape | None:
        """The shape, if the model consists of units of one input. Those have their own compiled form."""
        return None

    @property
    def has_natural_scale(self) -> bool:
        """Whether a change of 1 means about as much in each parameter, so that all are damped equally."""
        return False

    @property
    def is_compiled_exactly(self) -> bool:
        """Whether the compiled form equals `compute_design_matrix` to rounding."""
        return True

    @abstractmethod
    def compute_design_matrix(self, t: Array, parameters: Array) -> Array:
        """Return the functions that the coefficients multiply, with shape (coefficient count, n)."""

    def compute_offset(self, t: Array, parameters: Array) -> Any:
        """Return the part of the curve that no coefficient multiplies."""
        return 0.0

    def compute_jacobian(self, t: Array, variables: Variables) -> Array:
        """Return the curve's derivative by each parameter, with shape (parameter count, n)."""
        arguments = [*t, *variables.parameters, *variables.coefficients]
        return _trace_jacobian(self.get_structure()).run(arguments, t.shape[1])

    @np.errstate(all="ignore")
    def predict(self, t: Array, variables: Variables) -> Array:
        design = self.compute_design_matrix(t, variables.parameters)
        return variables.coefficients @ design + self.compute_offset(t, variables.parameters)

    @abstractmethod
    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        """Return the range of the parameters for these standardised points."""

    def clip_parameters(self, parameters: Array, bounds: Bounds) -> Array:
        """Return the nearest parameters within the bounds."""
        clipped = np.clip(parameters, bounds.lower, bounds.upper)
        indices = bounds.coupled_indices
        clipped[indices] = np.maximum(
            clipped[indices], np.interp(clipped[indices - 1], *bounds.coupled_bounds)
        )
        return clipped

    def get_prior(self) -> Prior:
        return Prior()

    def estimate_floors(self, standardization: Standardization, points: Dataset) -> Floors:
        return Floors(standardization.rounding_loss)

    def get_structure(self) -> Self:
        """Return the same model without the fields on which its formula does not depend, as a cache key."""
        return self

    def resize(self, count: int) -> Self:
        return replace(self, count=count)

    @abstractmethod
    def standardize(self, dataset: Dataset, loss: Loss) -> tuple[Standardization, Dataset]:
        """Return the map to the model's units, and the sorted dataset in them. Neither depends on `count`."""

    @abstractmethod
    def propose_starts(self, context: "SearchContext") -> Array:
        """Return the parameters from which a round of the search starts, one row for each start."""

    def propose_refinement(
        self, points: Dataset, smaller: Variables | None, loss_value: float
    ) -> Array | None:
        """Return a start that may beat this MSE on a larger level, given the fit of one count less there."""
        return None

    def compute_score_factors(self, context: "SearchContext", parameters: Array) -> Array | float:
        """Return a factor of at least 1 on the score of each row of parameters that is implausible."""
        return 1.0

    def extend(self, smaller: Variables) -> Variables:
        """Return the variables that give the same curve as those of the model of one count less."""
        raise NotImplementedError(f"{type(self).__name__} has only one size.")

    @abstractmethod
    def build_curve(self, dataset: Dataset, standardization: Standardization, variables: Variables) -> Curve:
        """Return the curve in the dataset's units. Its `sse` is not yet measured."""


@dataclass(frozen=True, eq=False)
class SearchContext:
    """What a model may use to propose starts.

    Attributes
    ----------
    points : Dataset
        The standardised subsample on which the starts descend.
    all_points : Dataset
    seed : tuple of int
        Fixes the round's random choices.
    round_index : int
    start_count : int
        The number of starts to aim at.
    pool : sequence of Variables
        The best distinct minima so far at this count.
    smaller_pools : sequence of sequence of Variables
        The final pool of each of the two counts before, as far as there are any.
    """

    model: SeparableModel
    loss: Loss
    points: Dataset
    all_points: Dataset
    seed: tuple[int, ...]
    round_index: int
    start_count: int
    pool: Sequence[Variables]
    smaller_pools: Sequence[Sequence[Variables]]

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def kernel_seed(self) -> int:
        """The seed of the compiled code's generator. The hash of integers is the same in every process."""
        return hash(self.seed) % 2**63

    @cached_property
    def residuals(self) -> Array:
        """Those of the best fit so far, at `points`."""
        return self.compute_residuals(self.points)

    def compute_residuals(self, points: Dataset) -> Array:
        """Return the residuals of this count's best fit, or else the smaller count's, or else of the mean."""
        if self.pool:
            predictions = self.model.predict(points.X.T, self.pool[0])
        elif self.smaller_pools:
            predictions = self.model.resize(self.model.count - 1).predict(
                points.X.T, self.smaller_pools[-1][0]
            )
        else:
            return points.y - points.y.mean()
        residuals = points.y - self.loss.link.invert(predictions)
        return np.where(np.isfinite(residuals), residuals, 0.0)

    def draw_rows(self, quantiles: Array) -> np.ndarray:
        """Return the rows of `points` at these quantiles of a distribution that favours large residuals."""
        squares = (self.residuals / (np.abs(self.residuals).max() or 1)) ** 2
        cumulative = np.cumsum(squares + (squares.sum() or 1) / (2 * len(squares)))
        return np.searchsorted(cumulative, quantiles * cumulative[-1])


class Trace(NamedTuple):
    """A model applied to the symbols of a tape."""

    tape: Tape
    inputs: np.ndarray
    variables: Variables
    design: list[Any]
    offset: Any
    prediction: Any


@np.errstate(all="ignore")
def trace_model(model: SeparableModel) -> Trace:
    tape = Tape()
    inputs = tape.add_inputs(model.input_count, is_vector=True, is_variable=False)
    parameters = tape.add_inputs(model.parameter_count, is_vector=False, is_variable=True)
    coefficients = tape.add_inputs(model.coefficient_count, is_vector=False, is_variable=True)
    design = list(model.compute_design_matrix(inputs[:, None], parameters)[:, 0])
    offset = np.ravel(model.compute_offset(inputs[:, None], parameters))[0]
    prediction = sum(map(np.multiply, coefficients, design), offset)
    return Trace(tape, inputs, Variables(parameters, coefficients), design, offset, prediction)


@lru_cache(maxsize=64)
def _trace_jacobian(model: SeparableModel) -> Program:
    trace = trace_model(model)
    parameters, coefficients = trace.variables
    return Program([*trace.inputs, *parameters, *coefficients], differentiate(trace.prediction, parameters))
