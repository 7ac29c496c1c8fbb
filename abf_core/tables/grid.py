"""A file's cells as text, before anything is known about what they mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .errors import too_many_rows

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

MARGIN = 1000  # rows allowed for titles and footers
_ROOM = 50  # cells for each row allowed, empty ones included
_SHEET_WIDTH = 16_384
_BATCH = 500  # rows held as Python objects at once
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Grid:
    """Rows of any lengths, stored end to end, so that one long row does not widen the rest."""

    cells: np.ndarray  # (cells + 1,), stripped, the last one empty
    starts: Indices  # (rows,)
    lengths: Indices  # (rows,), empty cells at the end included
    widths: Indices  # (rows,), up to the last cell that is filled
    numbers: Indices  # (rows,), from 1, as an editor counts them: blank rows are not stored
    separator: str  # " " for any white space; "" for a single column; "cells" for a workbook
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.starts.size

    def take(self, rows: slice) -> "Grid":
        return replace(
            self, **{name: getattr(self, name)[rows] for name in ("starts", "lengths", "widths", "numbers")}
        )

    def row(self, index: int) -> list[str]:
        return self.cells[self.starts[index] : self.starts[index] + self.widths[index]].tolist()

    def column(self, index: int, rows: Indices) -> np.ndarray:
        places = np.where(index < self.lengths[rows], self.starts[rows] + index, -1)
        steps = np.diff(places)
        if steps.size and places[0] >= 0 and steps.min() == steps.max() > 0:  # a slice copies nothing
            return self.cells[places[0] : places[-1] + 1 : steps[0]]
        return self.cells[places]


def make_grid(rows: Iterable[Sequence[str]], separator: str, max_rows: int) -> Grid:
    cells, lengths, widths = [], [np.zeros(1, np.intp)], [np.zeros(0, np.intp)]
    remaining, filled_rows, cell_count = iter(rows), 0, 0
    most_cells = _ROOM * (max_rows + MARGIN)
    while batch := list(islice(remaining, _BATCH)):
        lengths.append(np.fromiter(map(len, batch), np.intp))
        cell_count += int(lengths[-1].sum())
        if cell_count > most_cells or lengths[-1].max() > max_rows + _SHEET_WIDTH:  # a row may be a column
            raise InputError(f"The table has too many cells: the limit is {max_rows:,} rows of {_ROOM}.")
        cells.append(np.array(list(map(str.strip, chain.from_iterable(batch))), dtype=_TEXT))
        widths.append(_filled_widths(cells[-1], lengths[-1]))
        filled_rows += int(np.count_nonzero(widths[-1]))
        if filled_rows > max_rows + MARGIN:
            raise too_many_rows(max_rows)
    length, width = np.concatenate(lengths), np.concatenate(widths)
    kept = np.flatnonzero(width)
    flat = np.concatenate([*cells, np.array([""], _TEXT)])
    return Grid(flat, np.cumsum(length)[kept], length[1:][kept], width[kept], kept + 1, separator)


def _filled_widths(cells: np.ndarray, lengths: Indices) -> Indices:
    ends = np.cumsum(lengths)
    filled = np.concatenate([[-1], np.flatnonzero(cells != "")])
    last = filled[np.searchsorted(filled, ends) - 1]
    return np.maximum(last + 1 - (ends - lengths), 0)
