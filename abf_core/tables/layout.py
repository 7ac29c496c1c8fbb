"""Which row is the header and which rows are data, among titles, comments, totals and footers."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from ..words import plural, quote
from .grid import MARGIN, Grid, Indices, Mask
from .notation import UNIT_CELL, Kind, kind_of
from .preamble import preamble_length, settings_columns

MAX_COLUMNS = 1000
COMMENT = re.compile(r"#(?!N/?[AV]\b|[A-Z/0]+[!?]|\d+\s*(?:[,;\t]|$))|%|//")

_SAMPLE = 200  # cells that decide what a column holds
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt)(?:\W.*)?", re.I
)
_STATISTIC = re.compile(
    r"(?:overall|mean|average|avg|median|minimum|maximum|std|st\.? ?dev|variance|standard deviation"
    r"|mittelwert|moyenne)\W*",
    re.I,
)
_STATISTIC_OR_NAME = re.compile(r"(?:all|min|max|count|n|sd|media)\W*", re.I)  # Max may be a person


@dataclass
class Layout:
    grid: Grid
    body: Indices  # rows of data
    kinds: list[Kind] = field(default_factory=list)  # by column
    header: list[str] = field(default_factory=list)
    header_length: int = 0  # its empty cells included
    header_row: int = 0  # its number
    aside: list[int] = field(default_factory=list)  # columns of settings
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, Indices] = field(default_factory=dict)  # rows, by why

    @property
    def valued(self) -> list[int]:
        return [index for index, kind in enumerate(self.kinds) if kind.is_value]

    def kinds_in(self, row: list[str]) -> list[Kind]:
        """What a row has in the columns of values."""
        return [kind_of(row[index]) if index < len(row) else Kind.MISSING for index in self.valued]

    def skip(self, skipped: Mask, what: str) -> None:
        """Takes rows out of the body."""
        rows, self.body = self.body[skipped], self.body[~skipped]
        if rows.size:
            self.skipped[what] = np.append(self.skipped.get(what, rows[:0]), rows)

    def all_notes(self) -> tuple[str, ...]:
        skips = []
        for what, rows in self.skipped.items():
            first = f"row {self.grid.numbers[rows[0]]:,}, {quote(' '.join(self.grid.row(rows[0])[:9]))}"
            skips.append(f"Skipped {plural(rows.size, 'row')} {what} ({'from ' * (rows.size > 1)}{first}).")
        return (*self.grid.notes, *skips, *self.notes)

    def text_above(self) -> str:
        return " ".join(cell for row in range(min(self.body[0], MARGIN)) for cell in self.grid.row(row)[:20])


def find_layout(grid: Grid, header: int | None) -> Layout:
    """`header` is the number of the header's row, 0 if there is none, or None to find out."""
    if not len(grid):
        raise InputError("The table is empty.")
    layout = Layout(grid, np.arange(len(grid)))
    if header:
        layout.skip(grid.numbers < header, "above the header")
        layout.body = layout.body[1:]
    comments = _comments(grid)
    layout.skip(comments[layout.body], "of comments")
    if not header:
        layout.skip(np.arange(layout.body.size) < preamble_length(grid, layout.body), "above the header")
    layout.kinds = _column_kinds(grid, layout.body)
    if not layout.valued:
        raise no_numbers(layout)
    if not header:
        _skip_settings_columns(layout)
    if header:
        _set_header(layout, int(np.searchsorted(grid.numbers, header)))
    elif header is None:
        _take_header(layout)
        if not layout.header:
            _take_comment_as_header(layout, np.flatnonzero(comments[: layout.body[0]]))
    _skip_summaries(layout)
    _check_widths(layout)
    if not layout.body.size:
        raise no_numbers(layout)
    kinds = _column_kinds(grid, layout.body, len(layout.header))
    layout.kinds = [Kind.MISSING if at in layout.aside else kind for at, kind in enumerate(kinds)]
    if beyond := int(np.count_nonzero(grid.widths[layout.body] > len(layout.kinds))):
        layout.notes.append(f"Skipped cells to the right of the table in {plural(beyond, 'row')}.")
    return layout


def no_numbers(layout: Layout) -> InputError:
    if layout.body.size <= 1:
        return InputError("The table has no rows of data under its header. Add rows of numbers.")
    row = layout.body[layout.body.size // 2]
    cells = quote(" ".join(layout.grid.row(row)[:9]))
    return InputError(f"No column holds numbers or dates: row {layout.grid.numbers[row]:,} reads {cells}.")


def _comments(grid: Grid) -> Mask:
    first = grid.cells[grid.starts]
    marked = np.logical_or.reduce([np.strings.startswith(first, mark) for mark in ("#", "%", "//")])
    marked[marked] = [bool(COMMENT.match(cell)) for cell in first[marked].tolist()]
    return marked


def _spread(items: np.ndarray) -> np.ndarray:
    """A sample from the whole length, at steps that no period of the rows is likely to match."""
    if items.size <= _SAMPLE:
        return items
    return items[np.sort((np.arange(_SAMPLE) * 0.6180339887 % 1 * items.size).astype(int))]


def _usual_width(grid: Grid, rows: Indices) -> int:
    widths = Counter(
        int(grid.widths[row])
        for row in _spread(rows)
        if any(kind_of(cell).is_value for cell in grid.row(row)[:MAX_COLUMNS])
    )
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _column_kinds(grid: Grid, rows: Indices, named: int | None = None) -> list[Kind]:
    """Before the header is known (`named` is None), the text above a column's first value does not count."""
    width = max(_usual_width(grid, rows), named or 0)
    if width > MAX_COLUMNS:
        raise InputError(f"The table has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
    kinds = []
    for index in range(width):
        rows = rows[grid.widths[rows] > index]
        cells = [kind_of(cell) for cell in grid.column(index, _spread(rows)).tolist()]
        if named is None:
            cells = cells[next((at for at, kind in enumerate(cells) if kind.is_value), 0) :]
        elif not any(kind.is_value for kind in cells) and Kind.TEXT not in cells:
            column = grid.column(index, rows)
            cells = [kind_of(cell) for cell in _spread(column[column != ""]).tolist()]
        counts = Counter(kind for kind in cells if kind != Kind.MISSING)
        kinds.append(max(counts, key=lambda kind: (counts[kind], kind.is_value), default=Kind.MISSING))
    return kinds


def _is_data(kinds: list[Kind]) -> bool:
    return Kind.TEXT not in kinds and 2 * sum(kind.is_value for kind in kinds) > len(kinds)


def _is_header(layout: Layout, row: list[str]) -> bool:
    kinds = layout.kinds_in(row)
    if any(kind.is_value for kind in kinds) or (
        layout.grid.separator == " " and len(row) > len(layout.kinds)
    ):
        return False
    is_ruler = all(re.fullmatch(r"[-=:_+\s]*", cell) for cell in row)
    names_last = Kind.TEXT in kinds and len(row) > layout.valued[-1] and row[layout.valued[-1]] != ""
    return not is_ruler and (names_last or kinds.count(Kind.TEXT) >= 2)


def _is_header_with_numbers(layout: Layout, row: list[str], is_data: bool) -> bool:
    """Such as `dose,2019,2020`, or the `,0,1` of a data frame without names."""
    if len(row) < len(layout.kinds) or len(row) < 2 or kind_of(row[0]).is_value:
        return False
    if not is_data:
        return layout.kinds_in(row)[0] == Kind.TEXT
    names = row[layout.valued[0] or 1 :]
    return are_years(names) or (not row[0] and names == list(map(str, range(len(names)))))


def are_years(cells: list[str]) -> bool:
    """Years that follow each other, or four or more that rise or fall throughout."""
    if not all(re.fullmatch(r"1[5-9][0-9]{2}|2[01][0-9]{2}", cell) for cell in cells):
        return False
    steps = np.diff(np.array(cells, int))
    return len(set(np.sign(steps))) == 1 and (set(np.abs(steps)) == {1} or (len(steps) > 2 and steps[0] != 0))


def _is_units(row: list[str]) -> bool:
    units = [bool(UNIT_CELL.fullmatch(cell)) for cell in row if cell]
    return 2 * sum(units) > len(units) and (len(row) > 1 or row[0][0] in "([")


def _take_header(layout: Layout) -> None:
    """The header is the last row of names before the first row of data."""
    rows: list[list[str]] = []
    start = None
    for index in layout.body[:MARGIN]:
        rows.append(layout.grid.row(index))
        if start is None and _is_data(layout.kinds_in(rows[-1])):
            start = len(rows) - 1
        if start is not None and len(rows) > start + 3:
            break
    headers = [at for at, row in enumerate(rows) if _is_header(layout, _over_row_names(layout, row))]
    if start is None:
        start = next((at for at, row in enumerate(rows) if any(k.is_value for k in layout.kinds_in(row))), 0)
    # A date or a count may stand alone above the header.
    found = [at for at in headers if at < start] or [at for at in headers if at == start + 1 < len(rows) - 1]
    found = found or [
        at for at in range(start + 1) if _is_header_with_numbers(layout, rows[at], is_data=at == start)
    ]
    if not found:
        before = [not any(kind.is_value for kind in layout.kinds_in(row)[:1]) for row in rows[:start]]
        layout.skip(np.isin(np.arange(layout.body.size), np.flatnonzero(before)), "above the data")
        return
    at = found[-1]
    numbers = layout.grid.numbers[layout.body]
    has_units = at - 1 in found and _is_units(rows[at]) and bool(numbers[at] == numbers[at - 1] + 1)
    at -= has_units
    _set_header(layout, layout.body[at])
    layout.skip(np.arange(layout.body.size) < at, "above the header")
    layout.body = layout.body[1:]
    if any(kind.is_value for kind in layout.kinds_in(layout.header)):
        layout.notes.append(f"Took row {numbers[at]:,} as the header, though it holds numbers.")
    layout.skip(np.arange(layout.body.size) < has_units, "of units")


def _set_header(layout: Layout, index: int) -> None:
    """numpy and gnuplot write the names in a comment."""
    first, *rest = layout.grid.row(index)
    layout.header = _over_row_names(layout, [first if first == "#" else first.lstrip("#/ "), *rest])
    layout.header_length, layout.header_row = layout.grid.lengths[index], int(layout.grid.numbers[index])


def _skip_settings_columns(layout: Layout) -> None:
    layout.aside = settings_columns(layout.grid, layout.body, layout.kinds)
    for index in layout.aside:
        layout.kinds[index] = Kind.MISSING
    if layout.aside:
        layout.notes.append(f"Skipped {plural(len(layout.aside), 'column')} of settings beside the data.")


def _over_row_names(layout: Layout, row: list[str]) -> list[str]:
    """R writes no name above its row names, so its header is one cell short. "Data: y x" is one too long."""
    if len(row) == len(layout.kinds) + 1 and row[0].endswith(":"):
        return row[1:]
    if len(row) != len(layout.kinds) - 1 or len(row) < 2 or layout.grid.separator == "cells":
        return row
    if layout.kinds[0] == Kind.TEXT and layout.grid.separator == " ":
        return ["", *row]
    labels = layout.grid.column(0, layout.body[:4]).tolist()
    return ["", *row] if labels[1:] == ["1", "2", "3"] and layout.grid.separator != "," else row


def _take_comment_as_header(layout: Layout, comments: Indices) -> None:
    if comments.size:
        named = replace(layout)
        _set_header(named, comments[-1])
        if len(named.header) == len(layout.kinds) and _is_header(layout, named.header):
            layout.header, layout.header_row = named.header, named.header_row
            layout.notes.append(f"Took the names from row {named.header_row:,}.")


def _skip_summaries(layout: Layout) -> None:
    """Totals anywhere, and the statistics and footnotes that follow the last row of data."""
    grid = layout.grid
    for index, kind in enumerate(layout.kinds):
        if kind == Kind.TEXT or index == 0:
            cells = grid.column(index, layout.body)
            is_total = cells >= "A"  # begins with a letter
            words = cells[is_total].tolist()
            totals = set(filter(_TOTAL.fullmatch, set(words)))
            is_total[is_total] = [word in totals for word in words]
            if 2 * is_total.sum() <= cells.size:
                layout.skip(is_total, "of totals")
    end = layout.body.size
    for at in reversed(range(max(end - MARGIN, 0), end)):
        row = grid.row(layout.body[at])
        if _is_footer(layout, row):
            end = at
        elif not _STATISTIC_OR_NAME.fullmatch(next(filter(None, row))):
            break
    if end:
        layout.skip(np.arange(layout.body.size) >= end, "below the data")


def _is_footer(layout: Layout, row: list[str]) -> bool:
    kinds = layout.kinds_in(row)
    label = next(filter(None, row))
    return kinds[0] == Kind.TEXT or not any(k.is_value for k in kinds) or bool(_STATISTIC.fullmatch(label))


def _check_widths(layout: Layout) -> None:
    """A separator inside a cell, or a gap among spaces, would shift values into the wrong column."""
    grid = layout.grid
    if grid.separator not in (",", " ") or not layout.body.size:
        return
    width = len(layout.header) or len(layout.kinds)
    length = layout.header_length or np.median(grid.lengths[layout.body])
    is_remark = np.zeros(layout.body.size, bool)
    for at in np.flatnonzero((grid.widths[layout.body] > width) & (grid.lengths[layout.body] > length)):
        row = grid.row(layout.body[at])
        is_remark[at] = layout.kinds[0].is_value and kind_of(row[0]) == Kind.TEXT
        in_text_column = layout.kinds[width - 1 : width] == [Kind.TEXT] and kind_of(row[width - 1]).is_value
        if not is_remark[at] and (in_text_column or kind_of(row[width]).is_value):
            raise _shifted(grid, layout.body[at], width)
    layout.skip(is_remark, "of text")
    if grid.separator == " ":
        needed = max((index + 1 for index in layout.valued if index < width), default=0)
        layout.skip(grid.widths[layout.body] < needed, "with too few cells to tell their columns")


def _shifted(grid: Grid, index: int, width: int) -> InputError:
    cause = "A decimal or thousands comma" if grid.separator == "," else "A space"
    return InputError(
        f"Row {grid.numbers[index]:,} has {grid.widths[index]:,} cells where {width:,} are expected: "
        f"{quote(grid.separator.join(grid.row(index)[:20]))}. {cause} inside a cell would do that. Put such "
        "cells in quotes, separate the columns with semicolons or tabs, or name every column."
    )
