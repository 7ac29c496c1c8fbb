"""Symbols that record the numpy operations applied to them.

A symbol stands for a scalar, or for a vector with one value for each row of the data. It supports the
arithmetic operators and numpy's ufuncs, also as an element of an array of dtype object.
"""

from collections.abc import Callable, Container
from operator import attrgetter
from typing import Any

import numpy as np

from .operations import apply_simplified, get_decomposition

Operation = Callable[..., Any]


def _define_operator(operation: Operation, is_reflected: bool = False) -> Operation:
    def apply_operator(symbol: "Symbol", *others: Any) -> Any:
        if others and isinstance(others[0], np.ndarray):
            return NotImplemented  # the array's own operator then applies it to each element
        return apply(operation, *others, symbol) if is_reflected else apply(operation, symbol, *others)

    return apply_operator


class Symbol:
    """An input of a tape, or the result of `operation(*operands)`. An operand is a symbol or a float."""

    __slots__ = ("index", "is_variable", "is_vector", "known_derivative", "operands", "operation", "tape")

    def __init__(
        self, tape: "Tape", operation: Operation | None, operands: tuple, is_vector: bool, is_variable: bool
    ) -> None:
        self.tape = tape
        self.operation = operation
        self.operands = operands
        self.is_vector = is_vector
        self.is_variable = is_variable  # it depends on an input that an optimiser changes
        self.known_derivative: tuple[Symbol, Any] | None = None  # (argument, derivative by it)
        self.index = tape.symbol_count  # higher than that of each operand
        tape.symbol_count += 1

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> Any:
        if any(isinstance(operand, np.ndarray) and operand.ndim for operand in operands):
            return ufunc(*(np.array(operand, object) for operand in operands))
        return apply(ufunc, *operands)

    __add__ = _define_operator(np.add)
    __radd__ = _define_operator(np.add, is_reflected=True)
    __sub__ = _define_operator(np.subtract)
    __rsub__ = _define_operator(np.subtract, is_reflected=True)
    __mul__ = _define_operator(np.multiply)
    __rmul__ = _define_operator(np.multiply, is_reflected=True)
    __truediv__ = _define_operator(np.divide)
    __rtruediv__ = _define_operator(np.divide, is_reflected=True)
    __pow__ = _define_operator(np.power)
    __neg__ = _define_operator(np.negative)
    __abs__ = _define_operator(np.absolute)
    # On an array of dtype object, a ufunc calls the method of its own name.
    exp = _define_operator(np.exp)
    sqrt = _define_operator(np.sqrt)
    tanh = _define_operator(np.tanh)


class Tape:
    """The owner of related symbols. It records each distinct operation once."""

    def __init__(self) -> None:
        self.symbol_count = 0
        self._symbols_by_operation: dict[tuple, Symbol] = {}

    def add_input(self, is_vector: bool, is_variable: bool) -> Symbol:
        return Symbol(self, None, (), is_vector, is_variable)

    def add_inputs(self, count: int, is_vector: bool, is_variable: bool) -> np.ndarray:
        """Return new inputs as an array of dtype object."""
        return np.array([self.add_input(is_vector, is_variable) for _ in range(count)], object)

    def record(self, operation: Operation, operands: tuple, is_vector: bool, is_variable: bool) -> Symbol:
        key = (operation, operands)
        symbol = self._symbols_by_operation.get(key)
        if symbol is None:
            symbol = self._symbols_by_operation[key] = Symbol(
                self, operation, operands, is_vector, is_variable
            )
        return symbol


def apply(operation: Operation, *operands: Any) -> Any:
    """Record `operation(*operands)` if an operand is a symbol, and otherwise compute it."""
    tape = None
    is_vector = is_variable = False
    for operand in operands:
        if type(operand) is Symbol:
            tape = operand.tape
            is_vector |= operand.is_vector
            is_variable |= operand.is_variable
    if tape is None:
        return np.asarray(operation(*operands))[()]  # a scalar, where numpy gives an array of no dimensions
    operands = tuple([operand if type(operand) is Symbol else float(operand) for operand in operands])
    result = apply_simplified(operation, operands)
    if result is None and is_variable:  # numpy computes the others once, so they need no decomposition
        result = get_decomposition(operation)(*operands)
    return tape.record(operation, operands, is_vector, is_variable) if result is None else result


def collect_symbols(
    outputs: list[Any],
    known: Container[Symbol] = (),
    get_operands: Callable[[Symbol], tuple] = attrgetter("operands"),
) -> list[Symbol]:
    """Return the outputs and all that they depend on but the `known` symbols, each after its operands."""
    symbols: set[Symbol] = set()
    pending = list(outputs)
    while pending:
        symbol = pending.pop()
        if type(symbol) is Symbol and symbol not in symbols and symbol not in known:
            symbols.add(symbol)
            pending += get_operands(symbol)
    return sorted(symbols, key=lambda symbol: symbol.index)
