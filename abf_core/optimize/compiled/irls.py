"""A loss other than the squared one: its value, and the working least-squares problem of each IRLS step."""

import math

from .interpreter import execute
from .jit import compiled, inlined
from .structs import (
    INITIAL_Y,
    IRLS_WEIGHT,
    LOSS_TERM,
    PREDICTION,
    RESIDUAL,
    ROOT_WEIGHT,
    WEIGHT,
    WORKING_RESIDUAL,
    SolverState,
    Y,
)


@inlined
def uses_irls(solver: SolverState) -> bool:
    return solver.loss_code.first_section_length > 0


@compiled
def sum_loss_terms(solver: SolverState, start: int, length: int) -> float:
    """Store the predictions at a block whose working residuals are filled in, and return their loss."""
    points = solver.points
    loss_rows = solver.loss_rows
    vectors = solver.vectors
    row_count = min(length, solver.row_count - start)
    for p in range(start, start + row_count):
        loss_rows[PREDICTION, p] = points[Y, p] - vectors[RESIDUAL, p - start] / points[ROOT_WEIGHT, p]
    execute(solver.loss_code, 0, loss_rows, start, length, solver.loss_constants)
    total = 0.0
    for p in range(row_count):
        total += solver.loss_code.registers[LOSS_TERM, p]
    return total


@compiled
def copy_predictions(solver: SolverState, source_row: int, target_row: int) -> None:
    loss_rows = solver.loss_rows
    for p in range(loss_rows.shape[1]):
        loss_rows[target_row, p] = loss_rows[source_row, p]


@compiled
def set_initial_problem(solver: SolverState) -> None:
    """Make the working problem that of `Loss.get_initial_dataset`."""
    for p in range(solver.row_count):
        solver.points[Y, p] = solver.loss_rows[INITIAL_Y, p]
        solver.points[ROOT_WEIGHT, p] = math.sqrt(solver.loss_rows[WEIGHT, p])


@compiled
def set_working_problem(solver: SolverState, prediction_row: int) -> None:
    """Make the working problem the one at these predictions, with its step shortened by `irls_fraction`."""
    points = solver.points
    loss_rows = solver.loss_rows
    outputs = solver.loss_code.registers
    fraction = solver.irls_fraction
    copy_predictions(solver, prediction_row, PREDICTION)
    for start in range(0, points.shape[1], outputs.shape[1]):
        length = min(outputs.shape[1], points.shape[1] - start)
        for section in range(2):
            execute(solver.loss_code, section, loss_rows, start, length, solver.loss_constants)
        for p in range(min(length, solver.row_count - start)):
            points[Y, start + p] = loss_rows[PREDICTION, start + p] + fraction * outputs[WORKING_RESIDUAL, p]
            points[ROOT_WEIGHT, start + p] = math.sqrt(outputs[IRLS_WEIGHT, p] / fraction)
