"""Four floats that the processor adds and multiplies at once (SIMD), as a type for compiled code.

The loops here are a few dozen numbers long, which is too short for a compiler's own vectoriser to pay.
LLVM maps this type to whatever registers the processor has. Indices are never checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from .constants import CELL_BITS, LANES, MAX_TABULATED_Z, TABLE_TERMS
from .jit import INTERNAL_OPTIONS

FLOATS, INTEGERS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
INDEX = ir.IntType(32)


class Lanes(types.Type):
    pass


lanes = Lanes("Lanes")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, FLOATS)


def _get_pointer(
    context: Any, builder: Any, numba_type: Any, array: Any, index: list[Any], target: Any
) -> Any:
    view = context.make_array(numba_type)(context, builder, array)
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, numba_type, view, index), target.as_pointer()
    )


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(order))(order))


def _broadcast(builder: Any, value: Any) -> Any:
    if value.type == FLOATS:
        return value
    first = builder.insert_element(FLOATS(None), value, INDEX(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _get_signature(*argument_types: Any) -> Any:
    """Return the signature of a function to `Lanes`, whose other arguments are floats."""
    return lanes(*(lanes if argument == lanes else types.float64 for argument in argument_types))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return matrix[row, column : column + 4]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _get_pointer(context, builder, matrix, arguments[0], arguments[1:], FLOATS), align=8
        )

    return lanes(matrix, types.intp, types.intp), generate


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Set matrix[row, column : column + 4] to `values`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[3],
            _get_pointer(context, builder, matrix, arguments[0], arguments[1:3], FLOATS),
            align=8,
        )

    return types.void(matrix, types.intp, types.intp, lanes), generate


@intrinsic
def make_zeros(typing: Any) -> Any:
    return lanes(), lambda *_: FLOATS([0.0] * LANES)


@intrinsic
def sum_lanes(typing: Any, values: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], INDEX(lane)) for lane in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(lanes), generate


@intrinsic
def sum_each(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return the sum of each argument's lanes, in a lane of its own."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def add_shuffled(pair: Any, *orders: list[int]) -> Any:
            return builder.fadd(*(_shuffle(builder, pair[0], pair[1], order) for order in orders))

        halves = [add_shuffled(pair, [0, 4, 2, 6], [1, 5, 3, 7]) for pair in (arguments[:2], arguments[2:])]
        return add_shuffled(halves, [0, 1, 4, 5], [2, 3, 6, 7])

    return lanes(lanes, lanes, lanes, lanes), generate


@intrinsic
def select_less(typing: Any, left: Any, right: Any, if_less: Any, otherwise: Any) -> Any:
    """Return `if_less` where left < right, and `otherwise` elsewhere, as where either is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, *choices = (_broadcast(builder, argument) for argument in arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), *choices)

    return _get_signature(left, right, if_less, otherwise), generate


@intrinsic
def select_nan(typing: Any, values: Any, if_nan: Any, otherwise: Any) -> Any:
    """Return `if_nan` where `values` is NaN, and `otherwise` elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, *choices = (_broadcast(builder, argument) for argument in arguments)
        return builder.select(builder.fcmp_unordered("uno", a, a), *choices)

    return _get_signature(values, if_nan, otherwise), generate


@intrinsic
def square_root(typing: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(FLOATS, [FLOATS])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.sqrt.v4f64")
        return builder.call(function, arguments)

    return lanes(lanes), generate


@intrinsic
def shift_bits(typing: Any, values: Any, left: Any, right: Any, pattern: Any) -> Any:
    """Return the floats with the bits ((values << left) >> right) | pattern, where `pattern` is a float."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, left_count, right_count, pattern_bits = (
            builder.bitcast(
                _broadcast(builder, builder.bitcast(value, ir.DoubleType()) if k else value), INTEGERS
            )
            for k, value in enumerate(arguments)
        )
        shifted = builder.lshr(builder.shl(bits, left_count), right_count)
        return builder.bitcast(builder.or_(shifted, pattern_bits), FLOATS)

    return lanes(lanes, types.int64, types.int64, types.float64), generate


@intrinsic
def locate_cells(typing: Any, z: Any) -> Any:
    """Return the offset of each z in its cell of a shape's table, and the bits of that cell's flat index.

    A cell is named by the leading bits of 1 + |z|, which `tabulation.get_cell_edges` matches.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def make_integers(value: int) -> Any:
            return INTEGERS([value] * LANES)

        dropped_bits = 52 - CELL_BITS
        bits = builder.bitcast(arguments[0], INTEGERS)
        sign = builder.and_(bits, make_integers(-(2**63)))
        magnitude = builder.bitcast(builder.xor(bits, sign), FLOATS)
        limit = FLOATS([MAX_TABULATED_Z] * LANES)
        magnitude = builder.select(builder.fcmp_ordered("<", magnitude, limit), magnitude, limit)  # also NaN
        shifted = builder.fadd(magnitude, FLOATS([1.0] * LANES))
        edge = builder.and_(builder.bitcast(shifted, INTEGERS), make_integers(-(2**dropped_bits)))
        offset = builder.fsub(shifted, builder.bitcast(edge, FLOATS))
        offset = builder.bitcast(builder.or_(builder.bitcast(offset, INTEGERS), sign), FLOATS)
        cells = builder.lshr(builder.sub(edge, make_integers(1023 << 52)), make_integers(dropped_bits - 1))
        cells = builder.or_(cells, builder.lshr(sign, make_integers(63)))
        indices = builder.bitcast(builder.mul(cells, make_integers(TABLE_TERMS)), FLOATS)
        return context.make_tuple(builder, signature.return_type, [offset, indices])

    return types.UniTuple(lanes, 2)(lanes), generate


@intrinsic
def gather_cells(typing: Any, table: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return the coefficients of the cells whose indices are matrix[row, column : column + 4]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = ir.VectorType(ir.DoubleType(), 2)
        start = context.make_array(table)(context, builder, arguments[0]).data
        indices = _get_pointer(context, builder, matrix, arguments[1], arguments[2:], ir.IntType(64))
        cells = [builder.gep(start, [builder.load(builder.gep(indices, [INDEX(k)]))]) for k in range(LANES)]
        coefficients = []
        for term in range(0, TABLE_TERMS, 2):
            a, b, c, d = (
                builder.load(builder.bitcast(builder.gep(cell, [INDEX(term)]), pair.as_pointer()), align=8)
                for cell in cells
            )
            even = _shuffle(builder, a, c, [0, 1, 2, 3])
            odd = _shuffle(builder, b, d, [0, 1, 2, 3])
            coefficients += [_shuffle(builder, even, odd, order) for order in ([0, 4, 2, 6], [1, 5, 3, 7])]
        return context.make_tuple(builder, signature.return_type, coefficients)

    return types.UniTuple(lanes, TABLE_TERMS)(table, matrix, types.intp, types.intp), generate


def _define_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """Overload the operator between two Lanes, or between Lanes and a float."""

    @intrinsic
    def apply_instruction(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(
                *(_broadcast(builder, side) for side in arguments), flags=["contract"]
            )

        return _get_signature(left, right), generate

    @overload(symbol, jit_options=INTERNAL_OPTIONS)
    def select_implementation(left, right):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        return (lambda left, right: apply_instruction(left, right)) if lanes in (left, right) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
