"""Building the arguments of the compiled back end from a model, a dataset and a loss."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from ..curves.units import Shape
from ..data.dataset import Dataset
from ..data.spacing import compute_probes
from ..losses.base import Loss
from ..models.base import Floors, SeparableModel, trace_model
from ..tracing.derivatives import differentiate
from ..tracing.tape import Tape
from .assembler import Assembly, allocate_aligned
from .compiled import structs
from .compiled.constants import BLOCK
from .compiled.structs import Bytecode, Constraints, SolverState, UnitSpec
from .tabulation import tabulate_shape

RIDGE = 1e-6  # a coefficient of 100 must lower the loss by 1%, and one of 1,500 must halve it
RELU_RIDGE = 1e-9  # a jump takes two steep ReLUs in one gap
MAX_SINGLE_BLOCK = 1600  # rows; with several blocks, each iteration computes the design matrix three times
SHAPE_WORK = 30  # multiplications for one value of a tabulated shape,
INSTRUCTION_WORK = 4  # and for one row of an instruction
OVERHEAD_ROWS = 40  # an iteration costs as much as its Gram matrix would on this many more rows

_EMPTY_MATRIX = np.zeros((0, 0))
_EMPTY_VECTOR = np.zeros(0)
_NO_UNITS = UnitSpec(_EMPTY_MATRIX, _EMPTY_VECTOR)
_NO_CODE = Bytecode(np.zeros((0, 4), np.int64), 0, _EMPTY_MATRIX, 0, 0)


def create_solver_state(
    model: SeparableModel, points: Dataset, loss: Loss, floors: Floors
) -> tuple[SolverState, list[Any]]:
    """Return the state, and the callbacks of its bytecode, which must outlive any use of it."""
    shape = model.unit_shape
    bounds = model.get_bounds(points, loss)
    prior = model.get_prior()
    size = _get_matrix_size(model)
    block_length = _pad_length(points.n) if points.n <= MAX_SINGLE_BLOCK else BLOCK
    if shape:
        assembly = callback = None
        code = Bytecode(_NO_CODE.instructions, 0, allocate_aligned(size, block_length), 0, 0)
        rows = points.get_derived(_pack_points, None).copy()
        rows[structs.MIN_WIDTH, : points.n] = np.interp(points.x, *bounds.coupled_bounds)
        units = _create_unit_spec(shape, model, float(bounds.coupled_bounds[1].max()), len(prior.weights) > 0)
        unit_count = model.count
        step_count = unit_count * (2 if units.kind == structs.STRETCHING else 1)
    else:
        assembly = _assemble_model(model.get_structure())
        code, callback = assembly.load(block_length)
        rows = _pack_points(points, assembly)
        units = _NO_UNITS
        unit_count = 0
        step_count = model.parameter_count - prior.decay_count
    has_probes = model.checks_overshoot and loss.has_residual_scale
    loss_code, loss_callback, loss_rows, loss_constants = _create_loss_state(points, loss, block_length)
    mean_square, deviation = points.get_derived(_compute_moments)
    max_noise_loss = math.inf
    if prior.decay_count and loss.allows_merging:
        max_noise_loss = floors.noise_fraction * points.get_derived(_compute_null_loss, loss)
    block_rows = allocate_aligned(2 * unit_count + 3, block_length)
    matrices = allocate_aligned(4 * size, size).reshape(4, size, size)
    constraints = Constraints(
        np.array([bounds.lower, bounds.upper]),
        bounds.coupled_indices,
        bounds.coupled_bounds,
        prior.weights,
        prior.groups,
        prior.decay_count,
        max_noise_loss,
        not loss.has_residual_scale,
        model.has_natural_scale,
    )
    fields: tuple[Any, ...] = (
        rows,
        points.n,
        float(points.mass),
        mean_square,
        float(floors.rounding_loss),
        points.get_derived(_pack_probes, assembly) if has_probes else _EMPTY_MATRIX,
        deviation,
        units,
        code,
        constraints,
        loss_code,
        loss_rows,
        loss_constants,
        _EMPTY_MATRIX,
        block_rows[3:],
        block_rows[:3],
        np.ones((4, _pad_length(unit_count))),
        np.empty((size, max(block_length, size))),
        *matrices,
        *np.zeros((9, size)),
        *np.zeros((5, model.parameter_count)),
        model.coefficient_count,
        step_count,
        unit_count,
        units.intercept_terms,
    )
    return SolverState(*fields), [callback, loss_callback]


def _create_loss_state(points: Dataset, loss: Loss, block_length: int) -> tuple[Bytecode, Any, Array, Array]:
    """Return the loss's bytecode, its callback, its rows and its constants. Least squares needs none."""
    if loss.norm_order == 2:
        return _NO_CODE, None, _EMPTY_MATRIX, _EMPTY_VECTOR
    rows = np.zeros((structs.INITIAL_Y + 1, _pad_length(points.n)))
    rows[structs.OBSERVED, : points.n] = points.y
    rows[structs.WEIGHT, : points.n] = points.row_weights
    rows[structs.INITIAL_Y, : points.n] = loss.get_initial_dataset(points).y
    rows[structs.REFERENCE_PREDICTION] = np.nan
    constants = np.array(loss.estimate_constants(points, np.zeros(points.n)), float)
    return *_assemble_loss(loss, len(constants)).load(block_length), rows, constants


def estimate_step_work(model: SeparableModel, row_count: int) -> float:
    """Estimate the multiplications of one iteration: for the design, the Jacobian and their Gram matrix."""
    if model.unit_shape:
        row_work = SHAPE_WORK * model.count + (3 * model.count) ** 2 / 2
    else:
        instruction_count = _assemble_model(model.get_structure()).vector_instruction_count
        row_work = (
            INSTRUCTION_WORK * instruction_count + (model.coefficient_count + model.parameter_count) ** 2 / 2
        )
    return (row_count + OVERHEAD_ROWS) * row_work


def _get_matrix_size(model: SeparableModel) -> int:
    """Return room for the variables, a free polynomial and y, and for loops to overrun."""
    return 8 * ((model.coefficient_count + model.parameter_count) // 8 + 3)


def _pad_length(length: int) -> int:
    return -(-length // 8) * 8


def _compute_moments(points: Dataset) -> tuple[float, float]:
    """Return the mean square of y, and its standard deviation, which is kept above 0."""
    mean_square = points.total_squares / points.mass
    mean = float(points.row_weights @ points.y) / points.mass
    return mean_square, math.sqrt(max(mean_square - mean**2, 1e-12))


def _compute_null_loss(points: Dataset, loss: Loss) -> float:
    """Return the mean loss of the best constant, kept above 0."""
    mean = np.full(points.n, np.average(points.y, weights=points.weights))
    predictions = np.clip(loss.link.apply(mean), -1e3, 1e3)
    terms = loss.compute_terms(
        points.y, predictions, points.row_weights, loss.estimate_constants(points, predictions)
    )
    return max(float(terms.sum()) / points.mass, 1e-12)


def _pack_points(points: Dataset, assembly: Assembly | None) -> Array:
    return _pack_rows(points.X, points.y, np.sqrt(points.row_weights), assembly)


def _pack_probes(points: Dataset, assembly: Assembly | None) -> Array:
    positions, low_y, high_y = points.get_derived(compute_probes)
    probes = _pack_rows(positions[:, None], low_y, 1.0, assembly)
    probes[structs.HIGH_Y, : len(high_y)] = high_y
    return probes


def _pack_rows(inputs: Array, y: Array, root_weights: Array | float, assembly: Assembly | None) -> Array:
    """Return the matrix `SolverState.points`. Its padding repeats the last inputs, so that it is finite."""
    row_count, input_count = inputs.shape
    feature_count = len(assembly.features.outputs) if assembly else 0
    rows = np.zeros((structs.X + input_count + feature_count, _pad_length(row_count)))
    rows[structs.Y, :row_count] = y
    rows[structs.ROOT_WEIGHT, :row_count] = root_weights
    rows[structs.X : structs.X + input_count, :row_count] = inputs.T
    if assembly and feature_count:
        rows[-feature_count:, :row_count] = assembly.features.run([0.0, 0.0, *inputs.T], row_count)
    rows[structs.X :, row_count:] = rows[structs.X :, row_count - 1 : row_count]
    return rows


def _create_unit_spec(shape: Shape, model: SeparableModel, max_min_width: float, has_prior: bool) -> UnitSpec:
    kind = structs.HARMONIC if shape.harmonic else structs.STRETCHING if shape.has_width else structs.SLIDING
    ridge = RELU_RIDGE if kind == structs.SLIDING else RIDGE
    return UnitSpec(
        tabulate_shape(shape),
        np.ones(1),
        kind,
        intercept_terms=model.coefficient_count - model.count * (1 + shape.harmonic),
        flip_terms=((shape.degree or 0) + 1) * shape.turns,
        is_asymmetric=not (shape.turns or shape.harmonic or _is_symmetric(shape)),
        max_min_width=max_min_width,
        ridge=0.0 if has_prior else ridge,
    )


@lru_cache(maxsize=64)
def _is_symmetric(shape: Shape) -> bool:
    """Return whether reflecting the shape at most changes its sign."""
    z = np.linspace(0.03, 4, 40)
    right = shape.value(z)
    left = shape.value(-z)
    return bool(min(np.abs(right - left).max(), np.abs(right + left).max()) <= 1e-12 * np.abs(right).max())


@lru_cache(maxsize=512)
def _assemble_model(model: SeparableModel) -> Assembly:
    """Section 0 computes the weighted design matrix and target, and section 1 the weighted Jacobian."""
    trace = trace_model(model)
    y, root_weight = trace.tape.add_inputs(2, is_vector=True, is_variable=True)  # IRLS changes them
    parameters, coefficients = trace.variables
    step_count = model.parameter_count - model.get_prior().decay_count
    design = [root_weight * value for value in (*trace.design, y - trace.offset)]
    jacobian = differentiate(trace.prediction, parameters[:step_count], root_weight)
    row_inputs = {y: structs.Y, root_weight: structs.ROOT_WEIGHT}
    row_inputs |= {symbol: structs.X + index for index, symbol in enumerate(trace.inputs)}
    outputs = [dict(enumerate(design)), dict(enumerate(jacobian, model.coefficient_count))]
    return Assembly(row_inputs, [list(parameters), list(coefficients)], outputs, _get_matrix_size(model))


@cache
def _assemble_loss(loss: Loss, constant_count: int) -> Assembly:
    tape = Tape()
    y, weights, predictions = tape.add_inputs(3, is_vector=True, is_variable=True)
    constants: Sequence[Any] = tuple(tape.add_inputs(constant_count, is_vector=False, is_variable=True))
    arguments = y, predictions, weights, tuple(constants)
    irls_weights, residuals = loss.compute_irls_weights(*arguments)
    row_inputs = {y: structs.OBSERVED, weights: structs.WEIGHT, predictions: structs.PREDICTION}
    outputs = [
        {structs.LOSS_TERM: loss.compute_terms(*arguments)},
        {structs.IRLS_WEIGHT: irls_weights, structs.WORKING_RESIDUAL: residuals},
    ]
    return Assembly(row_inputs, [constants, []], outputs, 3)
