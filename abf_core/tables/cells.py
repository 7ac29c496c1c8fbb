"""One column's cells, on their way from text to numbers."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..words import quote
from .grid import Indices
from .notation import group_by_shape


@dataclass
class Cells:
    name: str
    texts: list[str]
    row_numbers: Indices
    notes: list[str] = field(default_factory=list)

    @cached_property
    def shapes(self) -> dict[str, Indices]:
        return group_by_shape(self.texts)

    def at(self, indices: Indices) -> list[str]:
        return list(map(self.texts.__getitem__, indices.tolist()))

    def show(self, index: int | np.integer) -> str:
        return f"{quote(self.texts[index])} in row {self.row_numbers[index]:,}"

    def note(self, words: str) -> None:
        self.notes.append(f"Column {quote(self.name)}: {words}.")
