"""Running a tape with numpy."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from .tape import Symbol, collect_symbols

BLOCK_CELLS = 2**22  # rows × operations computed at once, which bounds the memory for intermediate results


class Program:
    """The function from some inputs of a tape to some of its symbols."""

    def __init__(self, inputs: Iterable[Symbol], outputs: Iterable[Any]) -> None:
        self.inputs = list(inputs)
        self.outputs = list(outputs)
        self._steps = [symbol for symbol in collect_symbols(self.outputs) if symbol.operation]

    @np.errstate(all="ignore")
    def run(self, arguments: Sequence[Any], row_count: int) -> Array:
        """Return the outputs, of shape (output count, row_count). An argument is a scalar or a vector."""
        results = np.empty((len(self.outputs), row_count))
        block_length = BLOCK_CELLS // (len(self._steps) + 1)
        for start in range(0, row_count, block_length):
            rows = slice(start, start + block_length)
            block = (value[rows] if isinstance(value, np.ndarray) else value for value in arguments)
            values = dict(zip(self.inputs, block, strict=True))
            for symbol in self._steps:
                assert symbol.operation
                values[symbol] = symbol.operation(*map(values.get, symbol.operands, symbol.operands))
            for result, output in zip(results, self.outputs, strict=True):
                result[rows] = values.get(output, output)
        return results
