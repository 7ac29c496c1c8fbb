"""The design matrix, Jacobian and bounds of units, which are copies of one tabulated shape.

A step moves a STRETCHING unit's argument z to z + shift + stretch · z. A SLIDING unit only shifts, in
multiples of the mean distance between units. A HARMONIC unit has a coefficient for its sine and one for its
cosine, so only its frequency moves. Unit k has the parameters 2k (centre) and 2k + 1 (width).
"""

import math

from ...arrays import Array
from .constants import LANES, MAX_ACCELERATION, MAX_STEP, MAX_WIDENING, MAX_WIDTH
from .elementary import round_to_integer
from .jit import compiled, inlined
from .linalg import compute_dot, eliminate_forward, substitute_backward
from .simd import gather_cells, load, locate_cells, make_zeros, store
from .structs import HARMONIC, MIN_WIDTH, ROOT_WEIGHT, SCRATCH, SLIDING, STRETCHING, SolverState, X, Y


@inlined
def get_coefficients_per_unit(solver: SolverState) -> int:
    return 2 if solver.units.kind == HARMONIC else 1


@inlined
def get_steps_per_unit(solver: SolverState) -> int:
    return 2 if solver.units.kind == STRETCHING else 1


@compiled
def resize_model(solver: SolverState, unit_count: int, polynomial_terms: int) -> None:
    """Use the first `unit_count` units of the parameters, beside a polynomial with so many terms."""
    solver.unit_count = unit_count
    solver.polynomial_terms = polynomial_terms
    solver.coefficient_count = polynomial_terms + unit_count * get_coefficients_per_unit(solver)
    solver.step_count = unit_count * get_steps_per_unit(solver)


@compiled
def fill_shape(
    solver: SolverState, points: Array, start: int, length: int, centre: float, width: float,
    rows: Array, row: int, unit: int,
) -> None:  # fmt: skip
    """Fill in the weighted shape at a block of points, and its slope and roughly half its second derivative.

    There are two loops, and the polynomial is evaluated by Estrin's scheme, because short chains of dependent
    instructions let the processor overlap more points.
    """
    table = solver.units.table
    slopes = solver.slopes
    is_harmonic = solver.units.kind == HARMONIC
    rate = 1 / width
    for p in range(0, length, LANES):
        z = (load(points, X, start + p) - centre) * rate
        offsets, indices = locate_cells(z - round_to_integer(z) if is_harmonic else z)
        store(slopes, 2 * unit, p, offsets)
        store(slopes, 2 * unit + 1, p, indices)
    for p in range(0, length, LANES):
        c0, c1, c2, c3, c4, c5, c6, c7 = gather_cells(table, slopes, 2 * unit + 1, p)
        u = load(slopes, 2 * unit, p)
        root = load(points, ROOT_WEIGHT, start + p)
        square = u * u
        # The value is low + u² (a + u² (b + u² c)), with low, a, b and c linear in u.
        a = c3 * u + c2
        c = c7 * u + c6
        inner = c * square + (c5 * u + c4)
        outer = inner * square + a
        by_square = (c * square + inner) * square + outer
        by_u = ((c7 * square + c5) * square + c3) * square + c1
        store(rows, row, p, (outer * square + (c1 * u + c0)) * root)
        store(slopes, 2 * unit, p, ((u + u) * by_square + by_u) * root)
        store(slopes, 2 * unit + 1, p, ((u + u) * c3 + a) * root)


@inlined
def fill_unit(
    solver: SolverState, points: Array, start: int, length: int, centre: float, width: float,
    rows: Array, row: int, unit: int,
) -> None:  # fmt: skip
    """Fill in a unit's rows of the design matrix. A wave's cosine is its sine a quarter period earlier."""
    for k in range(get_coefficients_per_unit(solver)):
        fill_shape(solver, points, start, length, centre - k * width / 4, width, rows, row + k, unit)


@compiled
def fill_unit_design(solver: SolverState, points: Array, start: int, length: int, parameters: Array) -> None:
    """Fill the registers with the terms of the polynomial, then the units, and then y."""
    rows = solver.model.registers
    size = solver.coefficient_count
    for p in range(0, length, LANES):
        root = load(points, ROOT_WEIGHT, start + p)
        store(rows, 0, p, root)
        store(rows, 1, p, root * load(points, X, start + p))
        store(rows, size, p, root * load(points, Y, start + p))
    for unit in range(solver.unit_count):
        row = solver.polynomial_terms + unit * get_coefficients_per_unit(solver)
        fill_unit(
            solver, points, start, length, parameters[2 * unit], parameters[2 * unit + 1], rows, row, unit
        )


@compiled
def fill_unit_jacobian(solver: SolverState, start: int, length: int) -> None:
    """Fill the registers after the design matrix with the curve's derivative by each step."""
    points = solver.points
    rows = solver.model.registers
    slopes = solver.slopes
    for unit in range(solver.unit_count):
        row = solver.polynomial_terms + unit * get_coefficients_per_unit(solver)
        output = solver.coefficient_count + unit * get_steps_per_unit(solver)
        coefficient = solver.coefficients[row]
        if solver.units.kind == HARMONIC:
            cosine_coefficient = solver.coefficients[row + 1]
            for p in range(0, length, LANES):
                change = coefficient * load(rows, row + 1, p) - cosine_coefficient * load(rows, row, p)
                store(rows, output, p, change * load(points, X, start + p))
        elif solver.units.kind == SLIDING:
            coefficient *= 2 / solver.unit_count
            for p in range(0, length, LANES):
                store(rows, output, p, coefficient * load(slopes, 2 * unit, p))
        else:
            centre = solver.parameters[2 * unit]
            rate = 1 / solver.parameters[2 * unit + 1]
            for p in range(0, length, LANES):
                change = coefficient * load(slopes, 2 * unit, p)
                store(rows, output, p, change)
                store(rows, output + 1, p, change * ((load(points, X, start + p) - centre) * rate))


@compiled
def accelerate_step(solver: SolverState) -> None:
    """Add the geodesic acceleration (Transtrum and Sethna, 2012) to a step of stretching units."""
    points = solver.points
    slopes = solver.slopes
    vectors = solver.vectors
    step = solver.step
    first = solver.coefficient_count
    size = first + solver.step_count
    length = points.shape[1]
    for p in range(0, length, LANES):
        store(vectors, SCRATCH, p, make_zeros())
    for unit in range(solver.unit_count):  # minus half the curve's second derivative along the step
        shift = step[first + 2 * unit]
        rate = step[first + 2 * unit + 1] / solver.parameters[2 * unit + 1]
        centre = solver.parameters[2 * unit]
        coefficient = solver.coefficients[solver.polynomial_terms + unit]
        coefficient_step = step[solver.polynomial_terms + unit]
        for p in range(0, length, LANES):
            change = (load(points, X, p) - centre) * rate + shift
            slope = coefficient_step * load(slopes, 2 * unit, p)
            slope = slope + coefficient * change * load(slopes, 2 * unit + 1, p)
            store(vectors, SCRATCH, p, load(vectors, SCRATCH, p) - change * slope)

    correction = solver.correction
    for i in range(size):
        correction[i] = compute_dot(solver.model.registers, i, vectors, SCRATCH, length)
    eliminate_forward(solver, size, correction)
    substitute_backward(solver, size, correction, correction)
    excess = 0.0
    for i in range(first, size):
        excess += correction[i] ** 2 - MAX_ACCELERATION * step[i] ** 2
    for i in range(first, size if excess < 0 else 0):
        step[i] += correction[i]


@compiled
def apply_unit_step(solver: SolverState) -> None:
    """Set the trial parameters to the current ones after the step, within their bounds."""
    for unit in range(solver.unit_count):
        index = solver.coefficient_count + unit * get_steps_per_unit(solver)
        shift = min(max(solver.step[index], -MAX_STEP), MAX_STEP)
        centre = solver.parameters[2 * unit]
        width = solver.parameters[2 * unit + 1]
        if solver.units.kind == HARMONIC:
            width = 1 / max(abs(1 / width + shift / (2 * math.pi)), 1 / MAX_WIDTH)
        elif solver.units.kind == SLIDING:
            centre -= shift * width * 2 / solver.unit_count
        else:
            width /= max(1 + min(solver.step[index + 1], MAX_STEP), 1 / MAX_WIDENING)
            centre -= shift * width
        set_unit(solver, solver.trial_parameters, unit, centre, width)


@compiled
def set_unit(solver: SolverState, parameters: Array, unit: int, centre: float, width: float) -> None:
    parameters[2 * unit] = 0.0 if solver.units.kind == HARMONIC else centre
    parameters[2 * unit + 1] = clip_width(solver, centre, width)


@compiled
def clip_width(solver: SolverState, centre: float, width: float) -> float:
    magnitude = min(abs(width), MAX_WIDTH)
    if solver.units.kind == SLIDING:
        magnitude = 1.0
    elif magnitude < solver.units.max_min_width:
        magnitude = max(magnitude, interpolate(solver.points, X, MIN_WIDTH, solver.row_count, centre))
    return math.copysign(magnitude, width)


@compiled
def has_min_width(solver: SolverState, unit: int) -> bool:
    narrower = abs(solver.parameters[2 * unit + 1]) * (1 - 1e-9)
    return (
        solver.units.kind != SLIDING and clip_width(solver, solver.parameters[2 * unit], narrower) > narrower
    )


@compiled
def interpolate(table: Array, x_row: int, y_row: int, length: int, x: float) -> float:
    """Interpolate linearly between the first `length` columns of a table, and hold its end values."""
    p = find_interval(table, x_row, length, x)
    if x <= table[x_row, 0] or p == length - 1:
        return table[y_row, p]
    fraction = (x - table[x_row, p]) / (table[x_row, p + 1] - table[x_row, p])
    return table[y_row, p] + fraction * (table[y_row, p + 1] - table[y_row, p])


@compiled
def find_interval(table: Array, row: int, length: int, x: float) -> int:
    """Return the last index of a sorted row whose value is at most x, or 0 if there is none."""
    low = 0
    high = length
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if table[row, middle] <= x else (low, middle)
    return low
