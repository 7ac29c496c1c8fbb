"""Starting points for units: with one inserted or replaced, with some flipped, or all random.

Each function sets the solver's trial parameters. Centres and widths are drawn by the ranks of the points, so
that they suit the points however unevenly those are spaced.
"""

import math

import numpy as np

from ...arrays import Array
from .constants import (
    DRAW_COUNT,
    DRAWN_WIDTH_RANGE,
    MAX_FLIPPED_UNITS,
    MAX_WIDTH,
    MIN_CHOLESKY_PIVOT,
    RANDOM_CENTRE_JITTER,
    RANDOM_WIDTH_RANGE,
    RESIDUAL_DRAW_FRACTION,
    SCORING_DAMPING,
    TOURNAMENT_SIZE,
    UNIT_DRAW_FRACTION,
)
from .descent import set_start
from .jit import compiled
from .linalg import compute_dot, compute_inverse_diagonal, copy_vector, eliminate_forward
from .step_solver import factorize_step
from .structs import HARMONIC, MIN_WIDTH, RESIDUAL, SCRATCH, SLIDING, SolverState, X
from .units import clip_width, fill_unit, get_coefficients_per_unit, resize_model, set_unit


@compiled
def draw_uniform(solver: SolverState) -> float:
    """Draw from [0, 1), by Knuth's 64-bit linear congruential generator."""
    solver.random_state = solver.random_state * np.uint64(6364136223846793005) + np.uint64(
        1442695040888963407
    )
    return (solver.random_state >> np.uint64(11)) * 2.0**-53


@compiled
def draw_normal(solver: SolverState) -> float:
    """Draw an approximately normal value with mean 0 and variance 1."""
    return 2 * (draw_uniform(solver) + draw_uniform(solver) + draw_uniform(solver)) - 3


@compiled
def draw_index(solver: SolverState, count: int) -> int:
    return int(draw_uniform(solver) * count)


@compiled
def draw_log_uniform(solver: SolverState, low: float, high: float) -> float:
    return low * (high / low) ** draw_uniform(solver)


@compiled
def draw_sign(solver: SolverState) -> float:
    return -1.0 if solver.units.is_asymmetric and draw_uniform(solver) < 0.5 else 1.0


@compiled
def interpolate_rank(solver: SolverState, rank: float) -> float:
    """Return x as a function of the row index, continued beyond both ends at the mean spacing."""
    points = solver.points
    last = solver.row_count - 1
    clipped = min(max(rank, 0.0), float(last))
    p = int(clipped)
    gap = points[X, min(p + 1, last)] - points[X, p]
    return points[X, p] + (clipped - p) * gap + (rank - clipped) * 2 / max(last, 1)


@compiled
def draw_nearby_period(solver: SolverState, period: float) -> float:
    """Add or remove a few cycles. Points in distant clusters fit each such period almost equally well."""
    hidden_cycles = max(2 / solver.points[MIN_WIDTH, 0] / solver.row_count, 1.0)
    cycles = math.copysign(draw_log_uniform(solver, 0.5, 1 + hidden_cycles), draw_normal(solver))
    return 1 / (abs(1 / period + cycles / 2) + 1 / MAX_WIDTH)


@compiled
def draw_period(solver: SolverState) -> float:
    """Draw a peak of the periodogram, or any period."""
    periods = solver.units.periods
    if draw_uniform(solver) < RESIDUAL_DRAW_FRACTION:
        return periods[int(len(periods) * draw_uniform(solver) ** 2)]
    return 1 / draw_log_uniform(solver, 0.1, max(1 / solver.points[MIN_WIDTH, 0], 0.1))


@compiled
def draw_unit(solver: SolverState, squares: float) -> tuple[float, float]:
    """Draw a centre, more probably where the residual with this sum of squares is large, and a width."""
    is_sliding = solver.units.kind == SLIDING
    if not is_sliding and solver.unit_count and draw_uniform(solver) < UNIT_DRAW_FRACTION:
        unit = draw_index(solver, solver.unit_count)
        return solver.parameters[2 * unit], solver.parameters[2 * unit + 1] * math.exp(draw_normal(solver))
    rank = draw_index(solver, solver.row_count)
    if draw_uniform(solver) < RESIDUAL_DRAW_FRACTION:
        rank = 0
        remainder = draw_uniform(solver) * squares - solver.vectors[RESIDUAL, 0] ** 2
        while remainder > 0 and rank < solver.row_count - 1:
            rank += 1
            remainder -= solver.vectors[RESIDUAL, rank] ** 2
    radius = draw_log_uniform(solver, DRAWN_WIDTH_RANGE[0], DRAWN_WIDTH_RANGE[1] * solver.row_count)
    middle = rank + draw_normal(solver) * (1.0 if is_sliding else max(radius, 0.5))
    centre = interpolate_rank(solver, middle)
    edge = interpolate_rank(solver, middle + (radius if draw_uniform(solver) < 0.5 else -radius))
    return centre, abs(edge - centre) * draw_sign(solver)


@compiled
def draw_minor_unit(solver: SolverState) -> int:
    """After `factorize_step`: of a few random units, return the one whose removal would cost least.

    The cost is coefficient² / its variance, which lets the other units adapt (Hassibi and Stork, 1993).
    """
    variances = solver.correction
    compute_inverse_diagonal(solver, solver.coefficient_count + solver.step_count, variances)
    best_unit = 0
    best_cost = math.inf
    for _ in range(TOURNAMENT_SIZE):
        unit = draw_index(solver, solver.unit_count)
        first = solver.polynomial_terms + unit * get_coefficients_per_unit(solver)
        cost = 0.0
        for i in range(first, first + get_coefficients_per_unit(solver)):
            cost += solver.coefficients[i] ** 2 / variances[i]
        if cost < best_cost:
            best_cost = cost
            best_unit = unit
    return best_unit


@compiled
def insert_best_unit(solver: SolverState, known_count: int, polynomial_terms: int) -> None:
    """Find the random unit that adds most to the first `known_count` trial units, and append it to them.

    What those could gain by moving is left out of the score, since the descent will gain it anyway. If
    there is no room for another unit, it replaces one that matters little.
    """
    unit_count = len(solver.parameters) // 2
    length = solver.points.shape[1]
    vectors = solver.vectors
    overlaps = solver.correction
    resize_model(solver, known_count, polynomial_terms)
    set_start(solver, False)
    solver.linearize()  # type: ignore[attr-defined]
    size = solver.coefficient_count + solver.step_count
    squares = compute_dot(vectors, RESIDUAL, vectors, RESIDUAL, length)
    ridge = solver.units.ridge * solver.loss * solver.total_weight
    factorize_step(solver, SCORING_DAMPING, ridge)
    unit = known_count if known_count < unit_count else draw_minor_unit(solver)
    best_gain = -1.0
    for _ in range(DRAW_COUNT):
        centre, width = (
            (0.0, draw_period(solver)) if solver.units.kind == HARMONIC else draw_unit(solver, squares)
        )
        width = clip_width(solver, centre, width)
        fill_unit(solver, solver.points, 0, length, centre, width, vectors, SCRATCH, 0)
        gain = 0.0
        for row in range(SCRATCH, SCRATCH + get_coefficients_per_unit(solver)):
            for i in range(size):
                overlaps[i] = compute_dot(solver.model.registers, i, vectors, row, length)
            norm = compute_dot(vectors, row, vectors, row, length)
            new_norm = abs(norm - eliminate_forward(solver, size, overlaps))
            correlation = compute_dot(vectors, row, vectors, RESIDUAL, length)
            for i in range(size):
                correlation -= overlaps[i] * solver.step[i] * solver.inverse_pivots[i]
            gain += correlation**2 / (new_norm + ridge + size * MIN_CHOLESKY_PIVOT * norm + 1e-100)
        if not gain <= best_gain:
            best_gain = gain
            set_unit(solver, solver.trial_parameters, unit, centre, width)
    resize_model(solver, unit_count, polynomial_terms)


@compiled
def replace_random_unit(solver: SolverState, polynomial_terms: int) -> None:
    """Take the best parameters so far, and replace one of their units."""
    parameters = solver.trial_parameters
    copy_vector(solver.best_parameters, parameters)
    if solver.units.kind == HARMONIC and draw_uniform(solver) < 0.5:
        unit = draw_index(solver, solver.unit_count)
        set_unit(solver, parameters, unit, 0.0, draw_nearby_period(solver, parameters[2 * unit + 1]))
    else:
        insert_best_unit(solver, solver.unit_count, polynomial_terms)


@compiled
def initialize_random_units(solver: SolverState) -> None:
    """Spread units of about one width evenly over the rows. Often one more is a background to the others."""
    parameters = solver.trial_parameters
    count = solver.unit_count
    if count > 2 and draw_uniform(solver) < 0.5:
        count -= 1
        set_unit(solver, parameters, count, 0.5 * draw_normal(solver), draw_log_uniform(solver, 0.3, 2.4))
    rows_per_unit = (solver.row_count - 1) / count
    jitter = RANDOM_CENTRE_JITTER * draw_uniform(solver)
    stretch = draw_log_uniform(solver, RANDOM_WIDTH_RANGE[0], RANDOM_WIDTH_RANGE[1])
    for unit in range(count):
        centre = interpolate_rank(solver, (unit + 0.5 + jitter * draw_normal(solver)) * rows_per_unit)
        extent = interpolate_rank(solver, (unit + 1) * rows_per_unit) - interpolate_rank(
            solver, unit * rows_per_unit
        )
        width = stretch * extent
        if solver.units.kind == HARMONIC:  # the frequencies are spread instead
            width = 1 / ((unit + draw_uniform(solver)) * (stretch + RANDOM_WIDTH_RANGE[0]) + 1 / MAX_WIDTH)
        set_unit(solver, parameters, unit, centre, width * draw_sign(solver))


@compiled
def choose_unit_signs(solver: SolverState) -> None:
    """Take the current units, and flip those that best replace the free polynomial beside them.

    Flipping a unit with coefficient a leaves the curve as it is if a, or for a ReLU a z, is added to the
    polynomial. Every subset of some units is tried, in the order of a Gray code.
    """
    parameters: Array = solver.trial_parameters
    coefficients = solver.coefficients
    count = solver.unit_count
    terms = solver.polynomial_terms
    copy_vector(solver.parameters, parameters)
    flipped_count = min(count, MAX_FLIPPED_UNITS)
    offset = draw_index(solver, count)
    constant = coefficients[0]
    slope = coefficients[1] if terms > 1 else 0.0
    best_remainder = math.inf
    best_subset = subset = 0
    for number in range(1, 2**flipped_count + 1):
        remainder = (0.0 if solver.units.intercept_terms else constant**2) + slope**2
        if remainder < best_remainder:
            best_remainder = remainder
            best_subset = subset
        bit = 0
        while bit < flipped_count - 1 and not number >> bit & 1:
            bit += 1
        subset ^= 1 << bit
        unit = (offset + bit * count // flipped_count) % count
        change = coefficients[terms + unit] if subset >> bit & 1 else -coefficients[terms + unit]
        if terms > 1:
            slope += change / parameters[2 * unit + 1]
            change *= -parameters[2 * unit] / parameters[2 * unit + 1]
        constant += change
    for bit in range(flipped_count):
        if best_subset >> bit & 1:
            parameters[2 * ((offset + bit * count // flipped_count) % count) + 1] *= -1
