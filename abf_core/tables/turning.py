"""Tables whose series run along the rows."""

from dataclasses import replace

import numpy as np

from .errors import too_many_rows
from .grid import Grid, make_grid
from .layout import MAX_COLUMNS, are_years
from .notation import Kind, kind_of

FEWEST_ACROSS = 4  # values in a row, before it is taken for a series unasked
_LOOKED_AT = 50  # rows


def turned(grid: Grid, asked: bool, max_rows: int) -> Grid | None:
    """The grid with its rows as columns, if that is `asked`, it is one or two lists, or times run across."""
    times = _row_of_times(grid)
    if not len(grid) or not (asked or times is not None or _is_lists(grid)):
        return None
    start = int(np.argmax(2 * grid.widths > grid.widths.max())) if times is None else times
    kept = start + np.flatnonzero(grid.widths[start:] > 1)  # a title or a footnote is one cell
    width = int(grid.widths.max())
    if width > max_rows + 1:
        raise too_many_rows(max_rows)
    if not asked and not 0 < len(kept) <= MAX_COLUMNS:
        return None
    rows = [row + [""] * (width - len(row)) for row in map(grid.row, kept[: MAX_COLUMNS + 1])]
    columns = [list(column) for column in zip(*rows, strict=True)]
    labels = next((at for at, cells in enumerate(columns) if any(kind_of(c).is_value for c in cells)), 0)
    names = [max(columns[:labels], key=lambda cells: len(set(cells)))] if labels else []
    if names and times is not None:
        names[0][0] = "Year" if kind_of(columns[labels][0]) == Kind.NUMBER else "Date"
    notes = (*grid.notes, "Read each row as a column.")
    return replace(make_grid(names + columns[labels:], grid.separator, max_rows), notes=notes)


def _is_lists(grid: Grid) -> bool:
    """A list of numbers on one line, or x on one line and y on the next."""
    if len(grid) > 2 or grid.widths.min() < FEWEST_ACROSS or np.ptp(grid.widths):
        return False
    return all(kind_of(cell).is_value for at in range(len(grid)) for cell in grid.row(at)[1:FEWEST_ACROSS])


def _row_of_times(grid: Grid) -> int | None:
    """The first wide row, if it names some labels and then years or dates, and labelled numbers follow."""
    wide = np.flatnonzero(grid.widths[:_LOOKED_AT] > FEWEST_ACROSS)
    if len(wide) < 2:
        return None
    head, below = (grid.row(at)[:MAX_COLUMNS] for at in wide[:2])
    kinds = [kind_of(cell) for cell in head]
    labels = next((at for at, kind in enumerate(kinds) if kind.is_value), 0)
    times = head[labels:]
    if not labels or len(times) < FEWEST_ACROSS or Kind.TEXT not in map(kind_of, below[:labels]):
        return None
    are_dates = set(kinds[labels:]) == {Kind.DATE} and Kind.DATE not in map(kind_of, below[labels:])
    return int(wide[0]) if are_dates or are_years(times) else None
