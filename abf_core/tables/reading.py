"""From a file to a Table: split into cells, find the data, read each column."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import as_choice, as_flag, as_whole
from ..errors import InputError, public
from ..words import quote
from .columns import read_classes, read_columns
from .dates import ORDERS
from .delimited import read_text, read_words
from .errors import too_many_rows
from .grid import MARGIN, Grid
from .layout import Layout, find_layout
from .notation import Kind
from .numbers import MARKS
from .table import Column, Table
from .turning import turned
from .workbook import read_workbook

MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000


@public
def read_table(
    source: str | os.PathLike[str] | bytes,
    *,
    decimal: str | None = None,
    dates: str | None = None,
    header: int | None = None,
    transpose: bool | None = None,
    missing_codes: bool = True,
    max_bytes: int = MAX_BYTES,
    max_rows: int = MAX_ROWS,
) -> Table:
    r"""Read the columns of numbers and dates in a CSV, TSV, text or .xlsx file.

    Parameters
    ----------
    source : path or bytes
        The file, or its content.
    decimal : {".", ","}, optional
        The decimal mark of columns that could be read with either.
    dates : {"dmy", "mdy"}, optional
        The order of dates that could be read in either.
    header : int, optional
        The number of the row of names, counted from 1, or 0 for none. By default it is found.
    transpose : bool, optional
        Whether each row of the file is a column of the table. By default this is found.
    missing_codes : bool, default True
        Whether numbers such as -999, far from all the others, stand for missing values.
    max_bytes, max_rows : int, optional
        Larger files are refused. The defaults are 200 MB and 2,000,000 rows.

    Returns
    -------
    Table
        The columns, with notes on what was left out or assumed.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways that `decimal` or `dates` must settle.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.read_table(b"load;length\n0,5;4,1\n1,5;12,2\n").select("load", "length")
    (array([0.5, 1.5]), array([ 4.1, 12.2]))
    """
    for name, value, choices in (("decimal", decimal, MARKS), ("dates", dates, ORDERS)):
        if value is not None:
            as_choice(value, name, choices)
    max_bytes, max_rows = as_whole(max_bytes, "max_bytes", 0, 2**53), as_whole(max_rows, "max_rows", 0, 2**53)
    header = None if header is None else as_whole(header, "The header's row", 0, max_rows + MARGIN)
    transpose = None if transpose is None else as_flag(transpose, "transpose")
    grid = _read_grid(_load(source, max_bytes), decimal, header, max_bytes, max_rows)
    table_rows = grid.take(slice(np.searchsorted(grid.numbers, header or 0), None))
    across = None if transpose is False else turned(table_rows, bool(transpose), max_rows)
    layout = find_layout(grid, header) if across is None else find_layout(across, None)
    if layout.body.size > max_rows:
        raise too_many_rows(max_rows)
    if layout.body.size * len(layout.valued) > max(max_bytes, len(grid.cells)):
        raise InputError("The table has too many rows and columns, nearly all empty. Keep those you need.")
    labelled = read_classes(layout)
    columns = read_columns(layout, decimal, dates, as_flag(missing_codes, "missing_codes"), labelled)
    rows = len(layout.grid) - int(layout.body[0])
    kept = ~_rows_of_no_data(layout, columns, first_table=bool(header))
    numbers, classes = (
        tuple(replace(one, values=one.values[kept]) for one in part) for part in (columns, labelled)
    )
    header_row = layout.header_row if across is None else header or 0
    return Table(numbers, layout.all_notes(), rows - int(kept.sum()), header_row, across is not None, classes)


def read_cells(source: str | os.PathLike[str] | bytes) -> dict[int, list[str]]:
    """Every cell as text, by the number of its row. It is for tables that hold words and no measurements."""
    data = _load(source, MAX_BYTES)
    grid = (
        _read_grid(data, None, None, MAX_BYTES, MAX_ROWS)
        if data.startswith((b"PK", b"\xd0\xcf"))
        else read_words(data, MAX_ROWS)
    )
    return {int(grid.numbers[k]): grid.row(k) for k in range(len(grid))}


def _read_grid(data: bytes, decimal: str | None, header: int | None, max_bytes: int, max_rows: int) -> Grid:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    is_zip = data.startswith(b"PK\x03\x04")
    grid = read_workbook(data, max_bytes, max_rows) if is_zip else read_text(data, decimal, header, max_rows)
    if header and header not in grid.numbers:
        raise InputError(f"Row {header:,} is blank or past the end of the file, so it cannot be the header.")
    return grid


def _load(source: object, max_bytes: int) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            with path.open("rb") as file:
                source = file.read(max_bytes + 1) if path.stat().st_size <= max_bytes else None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or "it is not a path"
            hint = " Pass a table's own text as bytes." * ("\n" in str(path))
            raise InputError(f"Cannot open {quote(path.name)}: {cause}.{hint}") from None
    elif not isinstance(source, bytes | bytearray):
        raise InputError(f"A table is read from a path or from bytes, not from {type(source).__name__}.")
    if source is None or len(source) > max_bytes:
        raise InputError(f"The file is larger than the limit of {max_bytes / 1e6:g} MB. Use a part of it.")
    return bytes(source)


def _rows_of_no_data(layout: Layout, columns: list[Column], first_table: bool) -> np.ndarray:
    """Marks the rows with no value, a last row of unlabelled sums, and if asked any later table."""
    empty = np.logical_and.reduce([np.isnan(column.values) for column in columns])
    if (second := _second_table(layout, np.flatnonzero(empty))) is not None:
        place = f"row {layout.grid.numbers[second]:,}, {quote(' '.join(layout.grid.row(second)[:9]))}"
        if not first_table:
            raise InputError(f"A second table starts at {place}. Keep one table, or give its header's row.")
        layout.notes.append(f"Skipped a second table, from {place}.")
        empty |= layout.body >= second
    filled = [column.values for column in columns if not np.isnan(column.values[-1])]
    with np.errstate(all="ignore"):
        sums = all(np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-9, atol=0) for values in filled)
    if (
        sums
        and empty.size > 3
        and not layout.grid.row(layout.body[-1])[0]
        and layout.grid.row(layout.body[-2])[0]
    ):
        empty[-1] = True
        layout.notes.append(
            f"Skipped row {layout.grid.numbers[layout.body[-1]]:,}, the sum of those above it."
        )
    return empty


def _second_table(layout: Layout, empty: np.ndarray) -> int | None:
    """New names after a blank row start another table, whose values must not join this one's."""
    grid, rows = layout.grid, layout.body[empty]
    after_gap = rows[(rows > layout.body[0]) & (grid.numbers[rows] > grid.numbers[rows - 1] + 1)]
    for index in after_gap[:100]:
        for row in map(grid.row, range(index, min(index + 2, len(grid)))):  # the names may have a title
            if row != layout.header and len(row) > 1 and set(layout.kinds_in(row)) == {Kind.TEXT}:
                return int(index)
    return None
