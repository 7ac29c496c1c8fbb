"""Small dense least squares. At these sizes a call to BLAS would cost more than the arithmetic.

A problem is a set of rows, of which the last is the right-hand side. It is reduced to their Gram matrix or,
if `solver.uses_qr`, to R of their QR factorisation, which costs about four times as much and does not square
the condition number. Loops may run on to the next multiple of eight.
"""

import math

from ...arrays import Array
from .constants import BLOCK, LANES, MIN_CHOLESKY_PIVOT, MIN_QR_PIVOT
from .jit import compiled
from .simd import load, make_zeros, store, sum_each, sum_lanes
from .structs import SolverState


@compiled
def compute_dot(left: Array, i: int, right: Array, j: int, length: int) -> float:
    """Return the product of row i of `left` and row j of `right`."""
    even = odd = make_zeros()
    for p in range(0, length, 2 * LANES):
        even = even + load(left, i, p) * load(right, j, p)
        odd = odd + load(left, i, p + LANES) * load(right, j, p + LANES)
    return sum_lanes(even + odd)


@compiled
def add_gram(
    rows: Array, start: int, end: int, first: int, size: int, gram: Array, is_first_block: bool
) -> None:
    """Add the rows' products to columns `first` to `size` of the upper triangle, in tiles of 2 × 4."""
    for j in range(first - first % LANES, size, LANES):
        for i in range(0, min(j + LANES, size), 2):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = make_zeros()
            for p in range(start, end, LANES):
                a, b = load(rows, i, p), load(rows, i + 1, p)
                c0, c1 = load(rows, j, p), load(rows, j + 1, p)
                c2, c3 = load(rows, j + 2, p), load(rows, j + 3, p)
                a0, a1, a2, a3 = a0 + a * c0, a1 + a * c1, a2 + a * c2, a3 + a * c3
                b0, b1, b2, b3 = b0 + b * c0, b1 + b * c1, b2 + b * c2, b3 + b * c3
            upper = sum_each(a0, a1, a2, a3)
            lower = sum_each(b0, b1, b2, b3)
            if not is_first_block:
                upper = upper + load(gram, i, j)
                lower = lower + load(gram, i + 1, j)
            store(gram, i, j, upper)
            store(gram, i + 1, j, lower)


@compiled
def update_qr(rows: Array, length: int, size: int, triangle: Array) -> None:
    """Fold the rows into the triangular factor by Householder reflections, which overwrite them."""
    for i in range(size):
        squares = compute_dot(rows, i, rows, i, length)
        if squares < 1e-300:
            continue
        pivot = -math.copysign(math.sqrt(triangle[i, i] ** 2 + squares), triangle[i, i])
        head = triangle[i, i] - pivot
        triangle[i, i] = pivot
        for j in range(i + 1, size):
            multiple = (head * triangle[i, j] + compute_dot(rows, i, rows, j, length)) / (pivot * head)
            triangle[i, j] += multiple * head
            for p in range(0, length, LANES):
                store(rows, j, p, load(rows, j, p) + multiple * load(rows, i, p))


@compiled
def copy_rows(source: Array, target: Array, row_count: int, length: int) -> None:
    for i in range(row_count):
        for p in range(0, length, LANES):
            store(target, i, p, load(source, i, p))


@compiled
def accumulate_block(
    solver: SolverState, length: int, first: int, size: int, reduced: Array, start: int
) -> None:
    """Add the first `size` registers to `reduced`. A Gram matrix is known before column `first`."""
    if not solver.uses_qr:
        for offset in range(0, length, BLOCK):  # so that six rows fit the first-level cache
            end = min(offset + BLOCK, length)
            add_gram(solver.model.registers, offset, end, first, size, reduced, start + offset == 0)
        return
    for i in range(size if start == 0 else 0):
        for j in range(0, size, LANES):
            store(reduced, i, j, make_zeros())
    copy_rows(solver.model.registers, solver.qr_rows, size, length)
    update_qr(solver.qr_rows, length, size, reduced)


@compiled
def get_squared_norm(solver: SolverState, reduced: Array, column: int, first_row: int) -> float:
    """Return the squared norm of a column's part that is orthogonal to the first `first_row` columns.

    A Gram matrix must have been factorised up to that row.
    """
    norm = 0.0 if solver.uses_qr else reduced[column, column]
    if solver.uses_qr:
        for i in range(first_row, column + 1):
            norm += reduced[i, column] ** 2
    else:
        for i in range(first_row):
            norm -= solver.unit_factor[i, column] * solver.factor[i, column]
    return norm


@compiled
def factorize(solver: SolverState, reduced: Array, size: int, row_count: int) -> float:
    """Factorise the first `row_count` rows of the normal equations (G + diagonal) x = b + shifts.

    The matrix is Uᵀ D⁻¹ U, where D is U's diagonal. `unit_factor` gets D⁻¹ U, `inverse_pivots` gets D⁻¹, and
    `step` gets the right-hand side after forward elimination. Returns xᵀ (b + shifts).
    """
    if solver.uses_qr:
        _factorize_triangle(solver, reduced, size)
    else:
        _factorize_gram(solver, reduced, size, row_count)
    product = 0.0
    for i in range(row_count):
        product += solver.step[i] * solver.inverse_pivots[i] * solver.step[i]  # the square could underflow
    return product


@compiled
def _factorize_gram(solver: SolverState, gram: Array, size: int, row_count: int) -> None:
    factor = solver.factor
    unit_factor = solver.unit_factor
    for i in range(row_count):
        start = i - i % LANES
        for j in range(start, size + 1, 2 * LANES):
            left = load(gram, i, j)
            right = load(gram, i, j + LANES)
            for p in range(i):
                multiple = unit_factor[p, i]
                left = left - multiple * load(factor, p, j)
                right = right - multiple * load(factor, p, j + LANES)
            store(factor, i, j, left)
            store(factor, i, j + LANES, right)
        inverse = 1 / (abs(factor[i, i]) + MIN_CHOLESKY_PIVOT * gram[i, i] + solver.diagonal[i] + 1e-290)
        for j in range(start, size, LANES):
            store(unit_factor, i, j, inverse * load(factor, i, j))
        factor[i, size] += solver.shifts[i]
        solver.step[i] = factor[i, size]
        solver.inverse_pivots[i] = inverse


@compiled
def _factorize_triangle(solver: SolverState, triangle: Array, size: int) -> None:
    """Append the square root of the diagonal as further equations."""
    factor = solver.factor
    equations = solver.qr_rows
    length = (size + 7) // 8 * 8
    copy_rows(triangle, factor, size + 1, size + 1)
    for i in range(size + 1):
        for p in range(0, length, LANES):
            store(equations, i, p, make_zeros())
    for i in range(size):
        root = math.sqrt(
            solver.diagonal[i] + MIN_QR_PIVOT * get_squared_norm(solver, triangle, i, 0) + 1e-290
        )
        equations[i, i] = root
        equations[size, i] = solver.shifts[i] / root
    update_qr(equations, length, size + 1, factor)
    for i in range(size):
        for j in range(i, size):
            solver.unit_factor[i, j] = factor[i, j] / factor[i, i]
        solver.step[i] = factor[i, i] * factor[i, size]
        solver.inverse_pivots[i] = 1 / factor[i, i] ** 2


@compiled
def eliminate_forward(solver: SolverState, size: int, vector: Array) -> float:
    """Apply the factorisation's forward elimination to another right-hand side b, and return bᵀ A⁻¹ b."""
    unit_factor = solver.unit_factor
    product = 0.0
    for i in range(size):
        value = vector[i]
        for p in range(i):
            value -= unit_factor[p, i] * vector[p]
        vector[i] = value
        product += value * solver.inverse_pivots[i] * value
    return product


@compiled
def substitute_backward(solver: SolverState, size: int, vector: Array, solution: Array) -> None:
    """Solve for a right-hand side that has been through forward elimination. The arrays may be the same."""
    unit_factor = solver.unit_factor
    for i in range(size - 1, -1, -1):
        value = vector[i] * solver.inverse_pivots[i]
        for p in range(size - 1, i, -1):
            value -= unit_factor[i, p] * solution[p]
        solution[i] = value


@compiled
def compute_inverse_diagonal(solver: SolverState, size: int, diagonal: Array) -> None:
    """Fill in the diagonal of the factorised matrix's inverse. `solver.factor` is overwritten."""
    inverse = solver.factor  # of the transposed unit factor, row by row
    unit_factor = solver.unit_factor
    for i in range(size):
        for j in range(0, i + 1, 2 * LANES):
            left = right = make_zeros()
            for p in range(j, i):
                left = left - unit_factor[p, i] * load(inverse, p, j)
                right = right - unit_factor[p, i] * load(inverse, p, j + LANES)
            store(inverse, i, j, left)
            store(inverse, i, j + LANES, right)
        inverse[i, i] = 1.0
        diagonal[i] = 0.0
        for j in range(i + 1):
            diagonal[j] += inverse[i, j] ** 2 * solver.inverse_pivots[i]


@compiled
def copy_vector(source: Array, target: Array) -> None:
    for i in range(min(len(source), len(target))):
        target[i] = source[i]
