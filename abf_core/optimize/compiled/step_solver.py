"""The compiled `StepSolver`: variable projection (Golub and Pereyra, 1973) with Kaufman's Jacobian.

The coefficients are solved at every trial, so a step only moves the other parameters. Under a loss other
than the squared one, each linearisation also updates the IRLS weights, and a trial is judged by that loss.

For units the objective is loss × ∛(1 + 3 ridge Σ coefficient²). That penalty vanishes with the loss, so it
does not bias an exact fit. The root lets large coefficients pay for themselves on a smooth target, where
they lower the loss tenfold, but not on noise, where they gain a percent.
"""

import math

from ...arrays import Array
from .constants import (
    DECAY_UPDATE_INTERVAL,
    IRLS_SHRINKAGE,
    LANES,
    MIN_CHOLESKY_PIVOT,
    MIN_QR_PIVOT,
    REDUNDANCY_FACTOR,
)
from .evidence import compute_penalty, get_penalty, get_variable, update_decays
from .interpreter import execute
from .irls import copy_predictions, set_working_problem, sum_loss_terms, uses_irls
from .jit import compiled, inlined
from .linalg import accumulate_block, copy_rows, copy_vector, factorize, get_squared_norm, substitute_backward
from .pointers import compiled_method
from .simd import load, make_zeros, store, sum_lanes
from .structs import (
    ACCEPTED_PREDICTION,
    LOWER,
    NO_UNITS,
    PREDICTION,
    RESIDUAL,
    SLIDING,
    STRETCHING,
    UPPER,
    SolverState,
)
from .units import (
    accelerate_step,
    apply_unit_step,
    fill_unit_design,
    fill_unit_jacobian,
    get_steps_per_unit,
    has_min_width,
    interpolate,
)

FROZEN = 1e300  # on the diagonal, it holds a parameter where it is


@inlined
def get_block_length(solver: SolverState) -> int:
    return solver.model.registers.shape[1]


@compiled
def fill_design(solver: SolverState, points: Array, start: int, length: int, parameters: Array) -> None:
    """Fill the first registers with a block of the weighted design matrix, and the next with its target."""
    if solver.units.kind == NO_UNITS:
        execute(solver.model, 0, points, start, length, parameters)
    else:
        fill_unit_design(solver, points, start, length, parameters)


@compiled
def fill_residuals(solver: SolverState, length: int, coefficients: Array) -> float:
    """Compute the weighted residuals of a block after `fill_design`, and return their sum of squares."""
    rows = solver.model.registers
    vectors = solver.vectors
    size = solver.coefficient_count
    squares = make_zeros()
    for p in range(0, length, 2 * LANES):
        left = load(rows, size, p)
        right = load(rows, size, p + LANES)
        for i in range(size):
            left = left - coefficients[i] * load(rows, i, p)
            right = right - coefficients[i] * load(rows, i, p + LANES)
        store(vectors, RESIDUAL, p, left)
        store(vectors, RESIDUAL, p + LANES, right)
        squares = squares + left * left + right * right
    return sum_lanes(squares)


@inlined
def get_ridge(solver: SolverState) -> float:
    return solver.units.ridge * solver.total_weight * solver.expected_loss


@compiled
def update_ridge(solver: SolverState) -> None:
    """Set the ridge of units to the slope of the objective's penalty at the current point."""
    solver.expected_loss = solver.loss * (solver.loss / (solver.objective + 1e-300)) ** 3


@compiled
def evaluate_parameters(solver: SolverState, solves_coefficients: bool) -> float:
    """Compute the loss at the trial parameters, and return the objective."""
    points = solver.points
    parameters = solver.trial_parameters
    coefficients = solver.trial_coefficients
    size = solver.coefficient_count
    block_length = get_block_length(solver)
    if solves_coefficients:
        for start in range(0, points.shape[1], block_length):
            length = min(block_length, points.shape[1] - start)
            fill_design(solver, points, start, length, parameters)
            accumulate_block(solver, length, 0, size + 1, solver.design_matrix_gram, start)
        for i in range(size):
            solver.diagonal[i] = get_ridge(solver) + get_penalty(solver, i)
            solver.shifts[i] = 0.0
        factorize(solver, solver.design_matrix_gram, size, size)
        substitute_backward(solver, size, solver.step, coefficients)
        for i in range(size):
            if not solver.inverse_pivots[i] > 1 / FROZEN:  # the column's norm is about to overflow
                coefficients[i] = math.nan

    loss = 0.0
    for start in range(0, points.shape[1], block_length):
        length = min(block_length, points.shape[1] - start)
        if points.shape[1] > block_length or not solves_coefficients:
            fill_design(solver, points, start, length, parameters)
        squares = fill_residuals(solver, length, coefficients)
        loss += sum_loss_terms(solver, start, length) if uses_irls(solver) else squares
    solver.trial_loss = loss / solver.total_weight
    objective = solver.trial_loss
    if solver.units.ridge:
        squares = 0.0
        for i in range(size):
            squares += coefficients[i] ** 2
        objective *= (1 + 3 * solver.units.ridge * squares) ** (1 / 3)
    objective += compute_penalty(solver, parameters, coefficients)
    solver.trial_objective = objective if objective < math.inf else math.inf
    solver.evaluation_count += 1
    return solver.trial_objective


@compiled
def clip_trial_parameters(solver: SolverState) -> None:
    """Move a traced model's trial parameters within their bounds."""
    constraints = solver.constraints
    parameters = solver.trial_parameters
    for i in range(len(parameters)):
        parameters[i] = min(max(parameters[i], constraints.bounds[LOWER, i]), constraints.bounds[UPPER, i])
    table = constraints.coupled_bounds
    for k in range(len(constraints.coupled_indices)):
        i = constraints.coupled_indices[k]
        parameters[i] = max(parameters[i], interpolate(table, 0, 1, table.shape[1], parameters[i - 1]))


@compiled
def switch_to_qr(solver: SolverState) -> bool:
    """Start to use QR, if the loss has become too low for the normal equations. Return whether it did."""
    is_needed = not solver.uses_qr and solver.loss < solver.qr_threshold * solver.mean_square
    solver.uses_qr |= is_needed
    return is_needed


@compiled_method
def linearize(solver: SolverState) -> None:
    if solver.is_linearized and not uses_irls(solver):
        return
    if solver.is_linearized:  # the step was rejected, so IRLS may have overshot
        solver.irls_fraction *= IRLS_SHRINKAGE
    if uses_irls(solver):
        set_working_problem(solver, ACCEPTED_PREDICTION)
    points = solver.points
    rows = solver.model.registers
    first = solver.coefficient_count
    size = first + solver.step_count
    block_length = get_block_length(solver)
    has_changed = switch_to_qr(solver) or uses_irls(solver)
    known_count = 0 if has_changed else first  # the last evaluation left these columns of the Gram matrix
    copy_rows(solver.design_matrix_gram, solver.jacobian_gram, known_count, known_count)
    for start in range(0, points.shape[1], block_length):
        length = min(block_length, points.shape[1] - start)
        if has_changed or points.shape[1] > block_length:
            fill_design(solver, points, start, length, solver.parameters)
            fill_residuals(solver, length, solver.coefficients)
        if solver.units.kind == NO_UNITS:
            execute(solver.model, 1, points, start, length, solver.coefficients)
        else:
            fill_unit_jacobian(solver, start, length)
        for p in range(0, length, LANES):
            store(rows, size, p, load(solver.vectors, RESIDUAL, p))
        accumulate_block(solver, length, known_count, size + 1, solver.jacobian_gram, start)

    if (
        solver.updates_decays
        and not solver.is_linearized
        and solver.accepted_count % DECAY_UPDATE_INTERVAL == 0
    ):
        update_decays(solver)
    update_ridge(solver)
    compute_column_scales(solver)
    solver.is_linearized = True


@compiled
def compute_column_scales(solver: SolverState) -> None:
    """Set what the damping multiplies for each parameter, or FROZEN for one that must not move.

    On a natural scale, a step of length 1 must remove the fraction `damping` of the loss. Otherwise this is
    Marquardt's scaling, by the part of each derivative that the coefficients cannot reproduce.
    """
    gram = solver.jacobian_gram
    scales = solver.column_scales
    first = solver.coefficient_count
    size = first + solver.step_count
    is_natural = solver.constraints.has_natural_scale
    if not (is_natural or solver.uses_qr):
        for i in range(first):
            solver.diagonal[i] = 0.0
        factorize(solver, gram, size, first)
    min_fraction = REDUNDANCY_FACTOR * (MIN_QR_PIVOT if solver.uses_qr else MIN_CHOLESKY_PIVOT)
    for i in range(first, size):
        if is_natural:
            scales[i] = solver.loss * solver.total_weight
        else:
            norm = get_squared_norm(solver, gram, i, first)
            scales[i] = norm if norm > min_fraction * get_squared_norm(solver, gram, i, 0) else FROZEN
    for unit in range(solver.unit_count):
        narrowing = first + (unit + 1) * get_steps_per_unit(solver) - 1
        if not solver.uses_qr and gram[narrowing, size] > 0 and has_min_width(solver, unit):
            scales[narrowing] = FROZEN


@compiled
def factorize_step(solver: SolverState, damping: float, ridge: float) -> float:
    """Factorise the damped normal equations, and return the predicted reduction in the summed loss."""
    first = solver.coefficient_count
    size = first + solver.step_count
    for i in range(size):
        penalty = get_penalty(solver, i) + (ridge if i < first else 0.0)
        solver.diagonal[i] = penalty
        solver.shifts[i] = -penalty * get_variable(solver, solver.parameters, solver.coefficients, i)
        if i >= first:
            scale = solver.column_scales[i]
            solver.diagonal[i] += scale if scale == FROZEN else damping * scale
    return factorize(solver, solver.jacobian_gram, size, size)


@compiled_method
def solve_step(solver: SolverState, damping: float) -> float:
    first = solver.coefficient_count
    size = first + solver.step_count
    ridge = 0.0 if solver.units.kind == SLIDING else get_ridge(solver)  # it would push a kink onto a point
    while True:
        reduction = factorize_step(solver, damping, ridge)
        substitute_backward(solver, size, solver.step, solver.step)
        if solver.units.kind != NO_UNITS or not apply_step(solver):
            return reduction / solver.total_weight


@compiled
def apply_step(solver: SolverState) -> bool:
    """Set a traced model's trial parameters. Freeze those that a bound blocks, and return whether any was."""
    first = solver.coefficient_count
    copy_vector(solver.parameters, solver.trial_parameters)
    for i in range(solver.step_count):
        solver.trial_parameters[i] += solver.step[first + i]
    clip_trial_parameters(solver)
    is_blocked = False
    for i in range(solver.step_count):
        value = solver.parameters[i]
        wants_to_move = value + solver.step[first + i] != value and solver.column_scales[first + i] != FROZEN
        if wants_to_move and solver.trial_parameters[i] == value:
            solver.column_scales[first + i] = FROZEN
            is_blocked = True
    return is_blocked


@compiled_method
def evaluate_trial(solver: SolverState) -> float:
    if solver.units.kind != NO_UNITS:
        has_jacobian = solver.evaluation_count == solver.accepted_evaluation or uses_irls(solver)
        if (
            has_jacobian
            and solver.units.kind == STRETCHING
            and solver.points.shape[1] <= get_block_length(solver)
        ):
            accelerate_step(solver)
        apply_unit_step(solver)
    return evaluate_parameters(solver, True)


@compiled_method
def accept_trial(solver: SolverState) -> None:
    parameters = solver.parameters
    coefficients = solver.coefficients
    copy_vector(solver.trial_parameters, parameters)
    copy_vector(solver.trial_coefficients, coefficients)
    copy_predictions(solver, PREDICTION, ACCEPTED_PREDICTION)
    solver.loss = solver.trial_loss
    solver.objective = solver.trial_objective
    solver.irls_fraction = min(solver.irls_fraction / IRLS_SHRINKAGE, 1.0)
    solver.is_linearized = False
    solver.accepted_evaluation = solver.evaluation_count
    if solver.accepted_count < len(solver.trail):
        solver.trail[solver.accepted_count, 0] = solver.loss
        for i in range(solver.trail.shape[1] - 1):
            value = parameters[i] if i < len(parameters) else coefficients[i - len(parameters)]
            solver.trail[solver.accepted_count, i + 1] = value
    solver.accepted_count += 1
