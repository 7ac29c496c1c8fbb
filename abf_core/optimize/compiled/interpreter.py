"""The interpreter of `Bytecode`. Each instruction runs over a block of rows, so its dispatch costs little.

A typed formula therefore needs no compilation of its own, and its text never reaches a compiler.
"""

import math
from collections.abc import Callable
from typing import Any

from ...arrays import Array
from . import elementary
from .constants import LANES
from .jit import compiled, inlined
from .pointers import call_address
from .simd import load, make_zeros, select_less, square_root, store
from .structs import Bytecode, Opcode


def _vectorize(function: Callable[[Any, Any], Any]) -> Callable[[Array, tuple[int, ...]], None]:
    """Return a compiled loop that applies a function of two `Lanes` to the operands of an instruction."""
    operation = inlined(function)

    def run_loop(registers: Array, addresses: tuple[int, ...]) -> None:
        length, result, a, a_mask, b, b_mask = addresses
        for p in range(0, length, LANES):
            value = operation(load(registers, 0, a + (p & a_mask)), load(registers, 0, b + (p & b_mask)))
            store(registers, 0, result + p, value)

    return inlined(run_loop)


add = _vectorize(lambda a, b: a + b)
subtract = _vectorize(lambda a, b: a - b)
multiply = _vectorize(lambda a, b: a * b)
multiply_finite = _vectorize(lambda a, b: elementary.multiply_finite(a, b))
divide = _vectorize(lambda a, b: a / b)
minimum = _vectorize(lambda a, b: elementary.compute_minimum(a, b))
maximum = _vectorize(lambda a, b: elementary.compute_maximum(a, b))
heaviside = _vectorize(lambda a, b: elementary.compute_heaviside(a, b))
mask = _vectorize(lambda a, b: select_less(0.5, a, b, a))
absolute = _vectorize(lambda a, b: select_less(a, 0.0, 0.0 - a, a))
exp = _vectorize(lambda a, b: elementary.compute_exp(a))
log = _vectorize(lambda a, b: elementary.compute_log(a))
log1p = _vectorize(lambda a, b: elementary.compute_log1p(a))
sin = _vectorize(lambda a, b: elementary.compute_shifted_sine(a, 0.0))
cos = _vectorize(lambda a, b: elementary.compute_shifted_sine(a, 0.5))
sqrt = _vectorize(lambda a, b: square_root(a))


@compiled
def call_library(opcode: int, x: float) -> float:
    if opcode == Opcode.EXPM1:
        return math.expm1(x)
    if opcode == Opcode.TANH:
        return math.tanh(x)
    if opcode == Opcode.SINH:
        return math.sinh(x)
    if opcode == Opcode.COSH:
        return math.cosh(x)
    if opcode == Opcode.ARCTAN:
        return math.atan(x)
    if opcode == Opcode.ERF:
        return math.erf(x)
    if opcode == Opcode.ERFC:
        return math.erfc(x)
    return x // 1


@inlined
def get_address(code: Bytecode, register: int) -> int:
    """Return the register's flat offset in `code.registers`."""
    return register * code.registers.shape[1] if register >= 0 else code.scalar_offset + LANES * ~register


@compiled
def execute(code: Bytecode, section: int, rows: Array, start: int, row_count: int, scalars: Array) -> None:
    """Run section 0 or 1 on the columns `start` to `start + row_count` of `rows`, which holds the inputs."""
    instructions = code.instructions
    registers = code.registers
    boundary = code.first_section_length
    for index in range(boundary if section else 0, len(instructions) if section else boundary):
        opcode = instructions[index, 0]
        first = instructions[index, 2]
        second = instructions[index, 3]
        result = get_address(code, instructions[index, 1])
        is_vector = instructions[index, 1] >= 0
        length = row_count if is_vector else LANES
        # The mask of a scalar operand is 0, so that every row reads the same slot.
        a = get_address(code, first)
        addresses = (length, result, a, ~(first >> 63), get_address(code, second), ~(second >> 63))
        if opcode == Opcode.ADD:
            add(registers, addresses)
        elif opcode == Opcode.SUBTRACT:
            subtract(registers, addresses)
        elif opcode == Opcode.MULTIPLY:
            multiply(registers, addresses)
        elif opcode == Opcode.MULTIPLY_FINITE:
            multiply_finite(registers, addresses)
        elif opcode == Opcode.DIVIDE:
            divide(registers, addresses)
        elif opcode == Opcode.MINIMUM:
            minimum(registers, addresses)
        elif opcode == Opcode.MAXIMUM:
            maximum(registers, addresses)
        elif opcode == Opcode.HEAVISIDE:
            heaviside(registers, addresses)
        elif opcode == Opcode.MASK:
            mask(registers, addresses)
        elif opcode == Opcode.ABSOLUTE:
            absolute(registers, addresses)
        elif opcode == Opcode.EXP:
            exp(registers, addresses)
        elif opcode == Opcode.LOG:
            log(registers, addresses)
        elif opcode == Opcode.SIN:
            sin(registers, addresses)
        elif opcode == Opcode.COS:
            cos(registers, addresses)
        elif opcode == Opcode.SQRT:
            sqrt(registers, addresses)
        elif opcode == Opcode.LOG1P:
            log1p(registers, addresses)
        elif opcode == Opcode.LOAD_ROW:
            for p in range(0, length, LANES):
                store(registers, 0, result + p, load(rows, first, start + p))
        elif opcode == Opcode.LOAD_SCALAR:
            store(registers, 0, result, make_zeros() + scalars[first])
        elif opcode == Opcode.CALLBACK:
            call_address(code.callback_address, first, length)
        elif is_vector:
            for p in range(length):
                registers[0, result + p] = call_library(opcode, registers[0, a + p])
        else:
            store(registers, 0, result, make_zeros() + call_library(opcode, registers[0, a]))
