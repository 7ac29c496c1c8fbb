"""A model's loss on one dataset, and the only way into the compiled back end that minimises it."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.features import find_strongest_periods
from ..losses.base import Loss
from ..models.base import Floors, SeparableModel, Variables
from .compiled import structs
from .compiled.constants import RANDOM_START_LOSS
from .compiled.structs import CallOptions
from .levenberg_marquardt import SLOW_PROGRESS, DescentOptions
from .result import OptimizeResult
from .solver_state import create_solver_state, estimate_step_work

NO_FLOORS = Floors()


class Stage(NamedTuple):
    """How some starts descend."""

    descent: DescentOptions
    start_count: int = 1  # the best so many results of the stage before take part
    qr_threshold: float = 0.0  # QR replaces the normal equations below this fraction of y's mean square
    updates_decays: bool = False
    max_failures: int = 0  # if above 0, units are replaced until that has failed so many times in a row


EVALUATION = Stage(DescentOptions(0))  # only solves the coefficients


class Batch(NamedTuple):
    """The results of one call, with a row for each start. `structs` names the columns of `outcomes`."""

    parameters: Array
    coefficients: Array
    outcomes: Array
    starts: Array

    @property
    def scores(self) -> Array:
        return self.outcomes[:, structs.SCORE]

    @property
    def iteration_counts(self) -> Array:
        return self.outcomes[:, structs.ITERATION_COUNT]

    def get_result(self, index: int, round_index: int = 0) -> OptimizeResult:
        loss_value, score, status, iteration_count, _ = self.outcomes[index].tolist()
        variables = self.parameters[index].copy(), self.coefficients[index].copy()
        has_converged = status <= SLOW_PROGRESS
        return OptimizeResult(
            *variables,
            loss_value,
            score,
            has_converged,
            int(iteration_count),
            self.starts[index],
            round_index,
        )

    def take(self, rows: np.ndarray) -> "Batch":
        return Batch(*(matrix[rows] for matrix in self))


@cache
def load_kernel() -> Callable[..., None]:
    """Import numba and the compiled code, which only a nonlinear fit needs."""
    from .compiled.local_search import minimize_starts

    return minimize_starts


@lru_cache(maxsize=256)
def _cast_options(options: DescentOptions) -> DescentOptions:
    """Give each field one type, since numba would compile again for an int in place of a float."""
    return DescentOptions(int(options.max_iterations), *map(float, options[1:]))


class Objective:
    """It owns the compiled code's working memory, so only one thread may use it at a time.

    Attributes
    ----------
    work : float
        About the multiplications that its descents have cost so far.
    """

    def __init__(
        self, model: SeparableModel, points: Dataset, loss: Loss, floors: Floors = NO_FLOORS
    ) -> None:
        self.model = model
        self.points = points
        self.loss = loss
        self.uses_irls = loss.norm_order != 2
        self.work = 0.0
        self.step_work = estimate_step_work(model, points.n)
        self._state, self._callbacks = create_solver_state(model, points, loss, floors)

    def minimize(
        self,
        starts: Array,
        stage: Stage,
        coefficients: Array | None = None,
        expected_loss: float = RANDOM_START_LOSS,
        seed: int = 0,
        max_work: float = 0.0,
        trail: Array | None = None,
    ) -> Batch:
        """Descend from each row of `starts`.

        `expected_loss` sets the first ridge of units. `seed` and `max_work` apply to their local search.
        """
        parameters = np.array(starts, float, order="C")
        if coefficients is None:
            coefficients = np.full((len(parameters), self.model.coefficient_count), np.nan)
        batch = Batch(
            parameters,
            np.array(coefficients, float),
            np.empty((len(parameters), structs.OUTCOME_COUNT)),
            starts,
        )
        max_evaluations = int(min(max_work / self.step_work, 1e9))
        call = CallOptions(
            float(stage.qr_threshold),
            stage.updates_decays,
            stage.max_failures,
            max_evaluations,
            float(expected_loss),
            seed,
        )
        state = self._state if trail is None else self._state._replace(trail=trail)
        load_kernel()(state, _cast_options(stage.descent), call, *batch[:3])
        self.work += sum(batch.outcomes[:, structs.EVALUATION_COUNT].tolist()) * self.step_work
        if stage.max_failures:
            return batch._replace(starts=state.best_start_parameters[None].copy())
        return batch

    def continue_descent(self, result: OptimizeResult, stage: Stage) -> OptimizeResult:
        """Descend from a result, which may come from other points, and add to its iteration count."""
        expected_loss = result.loss_value if result.loss_value < math.inf else RANDOM_START_LOSS
        end = self.minimize(
            result.parameters[None], stage, result.coefficients[None], expected_loss
        ).get_result(0)
        converged = end.converged if stage.descent.max_iterations else result.converged
        return end._replace(
            converged=converged,
            iteration_count=result.iteration_count + end.iteration_count,
            start=result.start,
            round_index=result.round_index,
        )

    def trace_descent(
        self, start: Variables, stage: Stage, expected_loss: float = RANDOM_START_LOSS
    ) -> list[OptimizeResult]:
        """Return the variables and the loss at the start of a descent, and after each accepted step."""
        first_coefficient = 1 + self.model.parameter_count
        column_count = first_coefficient + self.model.coefficient_count
        trail = np.full((stage.descent.max_iterations + 1, column_count), np.nan)
        stage = stage._replace(max_failures=0)
        self.minimize(start.parameters[None], stage, start.coefficients[None], expected_loss, trail=trail)
        return [
            OptimizeResult(row[1:first_coefficient], row[first_coefficient:], row[0])
            for row in trail
            if not np.isnan(row[1])
        ]

    def set_reference(self, predictions: Array | None, stage_index: int = 0) -> None:
        """Tune the loss to the predictions of the best fit so far, from which IRLS may also start."""
        state = self._state
        is_known = predictions is not None and np.isfinite(predictions).all()
        state.loss_rows[structs.REFERENCE_PREDICTION, : self.points.n] = predictions if is_known else np.nan
        if not is_known:
            predictions = np.full(self.points.n, np.median(self.points.y))
        assert predictions is not None
        state.loss_constants[:] = self.loss.estimate_constants(self.points, predictions, stage_index)

    def get_loss_constants(self) -> Array:
        return self._state.loss_constants.copy()

    def set_periods(self, residuals: Array) -> None:
        """Let harmonic units be drawn from the periodogram of these residuals."""
        units = self._state.units
        periods = find_strongest_periods(self.points, residuals, units.max_min_width)[0]
        self._state = self._state._replace(units=units._replace(periods=periods))
