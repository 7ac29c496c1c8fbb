"""The entry point of the compiled code, and the iterated local search that improves a start of units."""

import math

from ...arrays import Array
from ..levenberg_marquardt import ABANDONED, DescentOptions
from .constants import GROWN_START_COUNT, NEGLIGIBLE_LOSS, RANDOM_START_COUNT, RANDOM_START_LOSS, SAME_MINIMUM
from .descent import compute_score, descend
from .irls import copy_predictions
from .jit import compiled, entry_point
from .linalg import copy_vector
from .pointers import get_pointer
from .structs import (
    ACCEPTED_PREDICTION,
    EVALUATION_COUNT,
    ITERATION_COUNT,
    LOSS,
    REFERENCE_PREDICTION,
    SCORE,
    STATUS,
    CallOptions,
    SolverState,
)
from .unit_proposals import choose_unit_signs, initialize_random_units, insert_best_unit, replace_random_unit
from .units import resize_model


@compiled
def descend_units(
    solver: SolverState, options: DescentOptions, goal: float, may_flip: bool, has_coefficients: bool
) -> tuple[float, int, int]:
    """Descend from the trial parameters, and return the score, the status and the iteration count.

    The score is computed only if it may be below `goal`.
    Units that `may_flip` first descend beside a free polynomial, which makes their signs irrelevant.
    """
    units = solver.units
    if may_flip and units.flip_terms > units.intercept_terms:
        resize_model(solver, solver.unit_count, units.flip_terms)
        descend(solver, options, goal, False)
        if not solver.loss < goal:
            return math.inf, ABANDONED, 0
        solver.expected_loss = solver.loss
        choose_unit_signs(solver)
    resize_model(solver, solver.unit_count, units.intercept_terms)
    copy_vector(solver.trial_parameters, solver.start_parameters)
    status, iteration_count = descend(solver, options, goal, has_coefficients)
    return compute_score(solver) if solver.objective < goal else math.inf, status, iteration_count


@compiled
def store_outcome(
    solver: SolverState, outcome: Array, score: float, status: int, iteration_count: int
) -> None:
    outcome[LOSS] = solver.loss
    outcome[SCORE] = score if score < math.inf else math.inf
    outcome[STATUS] = status
    outcome[ITERATION_COUNT] = iteration_count
    copy_vector(solver.parameters, solver.best_parameters)
    copy_vector(solver.coefficients, solver.best_coefficients)
    copy_vector(solver.start_parameters, solver.best_start_parameters)


@compiled
def search_units(
    solver: SolverState,
    start: Array,
    has_coefficients: bool,
    options: DescentOptions,
    call: CallOptions,
    outcome: Array,
) -> None:
    """Descend from the start, and then replace one unit at a time until that fails `max_failures` times.

    `UnitModel` says what NaN in the start means.
    """
    unit_count = solver.unit_count
    polynomial_terms = max(solver.units.intercept_terms, solver.units.flip_terms)
    is_random = math.isnan(start[0])
    is_grown = math.isnan(start[-1])
    start_count = RANDOM_START_COUNT if is_random else GROWN_START_COUNT if is_grown else 1
    outcome[LOSS] = outcome[SCORE] = math.inf
    attempt = failure_count = 0
    while attempt < start_count or (
        failure_count < call.max_failures and solver.evaluation_count < call.max_evaluations
    ):
        solver.expected_loss = min(call.expected_loss, outcome[LOSS])
        if attempt >= start_count:
            replace_random_unit(solver, polynomial_terms)
        elif is_random:
            initialize_random_units(solver)
        else:
            copy_vector(start, solver.trial_parameters)
            if is_grown:  # the first attempt keeps the signs, and so cannot end above the smaller model
                terms = polynomial_terms if attempt else solver.units.intercept_terms
                insert_best_unit(solver, unit_count - 1, terms)
        is_new = is_random and attempt < start_count
        solver.expected_loss = RANDOM_START_LOSS if is_new else min(call.expected_loss, outcome[LOSS])
        score, status, iteration_count = descend_units(
            solver, options, outcome[SCORE], is_random or attempt > 0, has_coefficients and attempt == 0
        )
        failure_count = 0 if score < (1 - SAME_MINIMUM) * outcome[SCORE] else failure_count + 1
        if score < outcome[SCORE] or attempt == 0:
            store_outcome(solver, outcome, score, status, iteration_count)
            copy_predictions(solver, ACCEPTED_PREDICTION, REFERENCE_PREDICTION)
        attempt += 1
        if outcome[LOSS] <= max(solver.rounding_loss, NEGLIGIBLE_LOSS):
            break


@entry_point
def minimize_starts(
    state: SolverState,
    options: DescentOptions,
    call: CallOptions,
    starts: Array,
    coefficients: Array,
    outcomes: Array,
) -> None:
    """Replace each row of `starts` by the end of its descent, and fill in its coefficients and outcomes.

    A row of coefficients is NaN on entry if they are unknown.
    """
    solver = get_pointer(state)
    solver.random_state = call.seed
    solver.qr_threshold = call.qr_threshold
    solver.updates_decays = call.updates_decays
    for row in range(len(starts)):
        has_coefficients = not (coefficients.shape[1] and math.isnan(coefficients[row, 0]))
        solver.evaluation_count = 0
        solver.expected_loss = call.expected_loss
        copy_vector(starts[row], solver.trial_parameters)
        copy_vector(coefficients[row], solver.trial_coefficients)
        if call.max_failures:
            search_units(solver, starts[row], has_coefficients, options, call, outcomes[row])
        else:
            status, iteration_count = descend(solver, options, math.inf, has_coefficients)
            store_outcome(solver, outcomes[row], compute_score(solver), status, iteration_count)
        outcomes[row, EVALUATION_COUNT] = solver.evaluation_count
        copy_vector(solver.best_parameters, starts[row])
        copy_vector(solver.best_coefficients, coefficients[row])
