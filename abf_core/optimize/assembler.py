"""Translating traced functions into the instructions of the compiled interpreter."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..tracing.program import Program
from ..tracing.tape import Operation, Symbol, collect_symbols
from .compiled.constants import LANES
from .compiled.structs import Bytecode, Opcode

CALLBACK_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)
_OPCODES = {opcode.name.lower(): int(opcode) for opcode in Opcode}


class Assembly:
    """The instructions for a traced function in two sections, independent of any dataset.

    Parameters
    ----------
    row_inputs : mapping
        The row of the input matrix that holds each vector input. The rows after the highest hold `features`.
    scalar_inputs : two sequences of symbols
        The scalars that each section is given. The second section may also use those of the first.
    outputs : two mappings
        The value that each section must leave in each of some registers.
    reserved_count : int
        The number of leading registers that hold only outputs.

    Attributes
    ----------
    features : Program
        From the vector inputs to the intermediate results that depend on no variable. numpy computes those
        once for each dataset.
    """

    def __init__(
        self,
        row_inputs: dict[Symbol, int],
        scalar_inputs: Sequence[Sequence[Symbol]],
        outputs: Sequence[dict[int, Any]],
        reserved_count: int,
    ) -> None:
        self.register_count = reserved_count
        self._reserved_count = reserved_count
        self._rows = dict(row_inputs)
        self._registers: dict[Any, int] = {}  # by symbol or constant
        self._constants: list[float] = []  # the initial value of each scalar slot
        self._free_registers: list[int] = []
        self._instructions: list[tuple[int, int, int, int]] = []
        self._callbacks: list[tuple[Operation, int, list[int]]] = []

        sections = self._schedule([symbol for inputs in scalar_inputs for symbol in inputs], outputs)
        self._last_uses = {
            operand: symbol
            for section in sections
            for symbol in section
            for operand in self._get_operands(symbol)
        }
        self._pinned = {value for values in outputs for value in values.values()}
        for section, symbols in enumerate(sections):
            self._first_section_length = len(self._instructions)
            for index, symbol in enumerate(scalar_inputs[section]):
                self._emit(Opcode.LOAD_SCALAR, self._allocate(symbol), index)
            self._assemble_section(symbols, outputs[section])
        self.features = Program(row_inputs, [symbol for symbol in self._rows if symbol not in row_inputs])
        self._instruction_array = np.array(self._instructions, np.int64).reshape(-1, 4)
        self._constant_lanes = np.repeat(self._constants, LANES)
        self.vector_instruction_count = int((self._instruction_array[:, 1] >= 0).sum())

    def _schedule(self, scalar_inputs: list[Symbol], outputs: Sequence[dict[int, Any]]) -> list[list[Symbol]]:
        """Return the symbols that each section computes, each after its operands."""
        scheduled = set(scalar_inputs)
        sections = []
        for values in outputs:
            sections.append(collect_symbols(list(values.values()), scheduled, self._get_operands))
            scheduled.update(sections[-1])
        return sections

    def _get_operands(self, symbol: Symbol) -> tuple:
        return symbol.operands if symbol.is_variable else ()

    def _assemble_section(self, symbols: list[Symbol], outputs: dict[int, Any]) -> None:
        output_registers = {value: register for register, value in outputs.items()}
        for symbol in symbols:
            operands = [self._get_register(operand) for operand in self._get_operands(symbol)]
            self._release_operands(symbol)
            result = self._allocate(symbol, output_registers.get(symbol))
            if not operands:
                self._emit(
                    Opcode.LOAD_ROW, result, self._rows.setdefault(symbol, max(self._rows.values()) + 1)
                )
                continue
            assert symbol.operation
            opcode = _OPCODES.get(symbol.operation.__name__)
            if opcode:
                self._emit(opcode, result, operands[0], operands[-1])
            else:
                self._emit(Opcode.CALLBACK, result, len(self._callbacks))
                self._callbacks.append((symbol.operation, result, operands))
        for register, value in outputs.items():
            if self._get_register(value) != register:
                self._emit(Opcode.ADD, register, self._get_register(value), self._get_register(0.0))

    def _emit(self, opcode: int, result: int, first: int, second: int = 0) -> None:
        self._instructions.append((opcode, result, first, second))

    def _get_register(self, value: Any) -> int:
        return self._registers[value] if value in self._registers else self._allocate(value)

    def _allocate(self, value: Any, output_register: int | None = None) -> int:
        if not (isinstance(value, Symbol) and value.is_vector):
            register = ~len(self._constants)
            self._constants.append(0.0 if isinstance(value, Symbol) else value)
        elif output_register is not None:
            register = output_register
        elif self._free_registers:
            register = self._free_registers.pop()
        else:
            register = self.register_count
            self.register_count += 1
        self._registers[value] = register
        return register

    def _release_operands(self, symbol: Symbol) -> None:
        for operand in dict.fromkeys(self._get_operands(symbol)):
            is_dead = self._last_uses[operand] is symbol and operand not in self._pinned
            if is_dead and self._registers[operand] >= self._reserved_count:
                self._free_registers.append(self._registers[operand])

    def load(self, block_length: int) -> tuple[Bytecode, Any]:
        """Return the bytecode with new registers, and its callback, which must outlive any use of it."""
        scalar_offset = self.register_count * block_length
        scalar_rows = len(self._constant_lanes) // block_length + 1
        registers = allocate_aligned(self.register_count + scalar_rows, block_length)
        memory = registers.reshape(-1)
        memory[scalar_offset : scalar_offset + len(self._constant_lanes)] = self._constant_lanes
        bytecode = Bytecode(self._instruction_array, self._first_section_length, registers, scalar_offset, 0)
        if not self._callbacks:
            return bytecode, None

        def get_values(register: int, length: int) -> Array:
            start = register * block_length if register >= 0 else scalar_offset + LANES * ~register
            return memory[start : start + length]

        @np.errstate(all="ignore")
        def run_operation(index: int, length: int) -> None:
            operation, result, operands = self._callbacks[index]
            arguments = (get_values(r, length) if r >= 0 else get_values(r, 1)[0] for r in operands)
            get_values(result, length)[:] = operation(*arguments)

        callback = CALLBACK_TYPE(run_operation)
        return bytecode._replace(callback_address=ctypes.cast(callback, ctypes.c_void_p).value or 0), callback


def allocate_aligned(row_count: int, column_count: int) -> Array:
    """Return a matrix of zeros that starts on a cache line."""
    size = row_count * column_count
    memory = np.zeros(size + 8)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % 64 // 8
    return memory[start : start + size].reshape(row_count, column_count)
