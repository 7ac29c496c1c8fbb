"""The arguments of the compiled code."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...arrays import Array

# Rows of `SolverState.points`. X is the first input; further inputs and precomputed features follow it.
Y, ROOT_WEIGHT, MIN_WIDTH, X = range(4)
LOW_Y, HIGH_Y = Y, MIN_WIDTH  # the same rows of `SolverState.probes`
# Rows of `SolverState.loss_rows`. The first three are the inputs of the loss's program.
OBSERVED, WEIGHT, PREDICTION, ACCEPTED_PREDICTION, REFERENCE_PREDICTION, INITIAL_Y = range(6)
LOSS_TERM, IRLS_WEIGHT, WORKING_RESIDUAL = range(3)  # its outputs
RESIDUAL, SCRATCH = range(2)  # rows of `SolverState.vectors`; SCRATCH + 1 is scratch too
LOWER, UPPER = range(2)  # rows of `Constraints.bounds`
# Columns of the matrix of outcomes.
LOSS, SCORE, STATUS, ITERATION_COUNT, EVALUATION_COUNT = range(5)
OUTCOME_COUNT = 5
# Values of `UnitSpec.kind`: units.py describes them.
NO_UNITS, STRETCHING, SLIDING, HARMONIC = range(4)

# The names of numpy's operations, in capitals. Those after LOG1P call the C library for each row.
Opcode = IntEnum(
    "Opcode",
    "LOAD_ROW LOAD_SCALAR CALLBACK ADD SUBTRACT MULTIPLY MULTIPLY_FINITE DIVIDE MINIMUM MAXIMUM HEAVISIDE "
    "MASK ABSOLUTE EXP LOG SIN COS SQRT LOG1P EXPM1 TANH SINH COSH ARCTAN ERF ERFC FLOOR",
)


class Bytecode(NamedTuple):
    """A traced function in two sections, of which the second uses the registers of the first.

    An instruction is (opcode, result, operand, operand). A register r ≥ 0 is row r of `registers`. A register
    r < 0 is a scalar, stored in all lanes of slot ~r from the flat offset `scalar_offset`.
    """

    instructions: np.ndarray
    first_section_length: int
    registers: Array
    scalar_offset: int
    callback_address: int  # of a C function (instruction index, row count), for operations without an opcode


class UnitSpec(NamedTuple):
    """A model of units, whose parameters are the pairs (centre, width)."""

    table: Array
    periods: Array  # of the residual's periodogram, for harmonic units
    kind: int = NO_UNITS
    intercept_terms: int = 0  # 1 with an intercept
    flip_terms: int = 0  # terms of the polynomial by which a unit changes when its width changes sign, or 0
    is_asymmetric: bool = False  # a unit with a negative width is a different function
    max_min_width: float = 0.0
    ridge: float = 0.0


class Constraints(NamedTuple):
    """`models.base.Bounds` and `models.base.Prior` as arrays."""

    bounds: Array
    coupled_indices: np.ndarray  # each of these parameters has a lower bound that depends on the one before
    coupled_bounds: Array  # two rows: values of that parameter, and the bound there
    penalty_weights: Array  # on the square of each coefficient and each searched parameter
    penalty_groups: np.ndarray  # the index of the decay that multiplies each weight
    decay_count: int  # the last so many parameters are decays
    max_noise_loss: float  # a loss above this is misfit, so the evidence does not take it for noise
    has_unit_noise: bool
    has_natural_scale: bool  # a step of 1 means about as much in each parameter


class CallOptions(NamedTuple):
    """The options of one call, besides `DescentOptions`. `Stage` documents those that it shares."""

    qr_threshold: float
    updates_decays: bool
    max_failures: int
    max_evaluations: int
    expected_loss: float
    seed: int


class SolverState(NamedTuple):
    """One model on one dataset, with room for intermediate results. The compiled code changes a copy of it.

    Rows of data are padded to a multiple of eight, with weight 0. Matrices have room for loops to overrun.
    """

    points: Array  # under IRLS, Y and ROOT_WEIGHT are those of the working problem
    row_count: int
    total_weight: float
    mean_square: float  # of y
    rounding_loss: float
    probes: Array  # positions between the points at which overshoot is measured, with ROOT_WEIGHT 1
    y_deviation: float
    units: UnitSpec
    model: Bytecode  # its first registers hold a block of the design matrix, and then of the Jacobian
    constraints: Constraints
    loss_code: Bytecode  # empty for least squares
    loss_rows: Array
    loss_constants: Array
    trail: Array  # receives the loss, parameters and coefficients after each accepted step, if it has room

    slopes: Array  # two rows for each unit: its slope, and half its second derivative
    vectors: Array
    centre_probes: Array
    qr_rows: Array
    design_matrix_gram: Array  # of the design matrix and y
    jacobian_gram: Array  # of the design matrix, the Jacobian and the residual
    factor: Array  # this and the next two hold a factorisation
    unit_factor: Array
    inverse_pivots: Array
    diagonal: Array  # added to a Gram matrix,
    shifts: Array  # and to its right-hand side
    column_scales: Array
    step: Array
    correction: Array
    coefficients: Array
    trial_coefficients: Array
    best_coefficients: Array
    parameters: Array
    trial_parameters: Array
    best_parameters: Array
    start_parameters: Array
    best_start_parameters: Array

    coefficient_count: int
    step_count: int  # of the searched parameters' degrees of freedom
    unit_count: int
    polynomial_terms: int  # beside the units
    expected_loss: float = 0.0  # sets the ridge of units
    random_state: np.uint64 = np.uint64(0)
    loss: float = 0.0  # the weighted mean of the terms
    objective: float = 0.0  # with the penalties
    trial_loss: float = 0.0
    trial_objective: float = 0.0
    irls_fraction: float = 1.0
    qr_threshold: float = 0.0
    uses_qr: bool = False
    updates_decays: bool = False
    is_linearized: bool = False
    accepted_count: int = 0
    evaluation_count: int = 0
    accepted_evaluation: int = 0  # the count at the last acceptance; the registers are valid while it lasts
