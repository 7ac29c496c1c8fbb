"""The settings that instruments write above or beside their data."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np

from .grid import MARGIN, Grid, Indices
from .notation import Kind, kind_of

LABELLED_WEIGHT = 0.25  # a row that starts with a word may well be a setting
_LOOKED_AT = 50  # cells of a row


class RowShape(NamedTuple):
    values: tuple[int, ...]  # the columns that hold numbers, dates or times
    labelled: bool

    @classmethod
    def of(cls, row: list[str]) -> "RowShape":
        kinds = [kind_of(cell) for cell in row[:_LOOKED_AT]]
        return cls(tuple(at for at, kind in enumerate(kinds) if kind.is_value), kinds[0] == Kind.TEXT)


def preamble_length(grid: Grid, rows: Indices) -> int:
    """How many of these rows come before the table's own title and header.

    Rows without values part the others into blocks. The fullest block is data, and so is any earlier one that
    looks like it, or like a table of its own.
    """
    shapes = [RowShape.of(grid.row(row)) for row in rows[: MARGIN + 200]]
    runs = groupby(range(len(shapes)), key=lambda at: bool(shapes[at].values))
    blocks = [list(block) for has_values, block in runs if has_values]
    if len(blocks) < 2:
        return 0
    tallies = [Counter(shapes[at] for at in block) for block in blocks]
    usual = max(reversed(tallies), key=_fullness).most_common(1)[0][0]

    def is_data(tally: Counter[RowShape]) -> bool:
        shape, count = tally.most_common(1)[0]
        return shape == usual or (count >= 3 and not shape.labelled)

    first = next(at for at, tally in enumerate(tallies) if is_data(tally))
    return blocks[first - 1][-1] + 1 if first else 0


def _fullness(tally: Counter[RowShape]) -> float:
    return sum(
        n * len(shape.values) * (LABELLED_WEIGHT if shape.labelled else 1) for shape, n in tally.items()
    )


def settings_columns(grid: Grid, rows: Indices, kinds: list[Kind]) -> list[int]:
    """Each column of names that has a partly filled column of values beside it, and that column."""
    shapes = [RowShape.of(grid.row(row)).values for row in rows[:200]]
    filled = np.bincount([at for shape in shapes for at in shape], minlength=len(kinds) + 1) / len(shapes)
    if np.count_nonzero(filled == 1) < 2:
        return []
    names = [at for at, kind in enumerate(kinds) if kind == Kind.TEXT and 0 < filled[at + 1] < 0.9]
    return [*names, *(at + 1 for at in names if at + 1 < len(kinds))]
