"""The cells under each name, read as numbers, dates or times."""

from functools import cache

import numpy as np

from ..arrays import Array
from ..words import listed, plural
from .cells import Cells
from .codes import declared_codes, missing_codes
from .dates import numbers_as_dates, read_clock, read_dates
from .layout import Layout, no_numbers
from .moments import MONTH, joined_moments
from .notation import MONTHS, Kind, kind_of
from .numbers import proven_marks, read_numbers
from .table import Column, counts_rows

_LONGEST_NAME = 100
MOST_CLASSES = 20


def _names(layout: Layout) -> list[str]:
    names: list[str] = []
    for index in range(len(layout.kinds)):
        written = " ".join(layout.header[index].split()) if index < len(layout.header) else ""
        name = base = written[:_LONGEST_NAME] or f"Column {index + 1}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names.append(name)
    return names


def read_columns(
    layout: Layout, decimal: str | None, dates: str | None, find_codes: bool, classes: list[Column]
) -> list[Column]:
    grid, names = layout.grid, _names(layout)

    def cells_of(index: int) -> Cells:
        return Cells(names[index], grid.column(index, layout.body).tolist(), grid.numbers[layout.body])

    @cache
    def marks_elsewhere() -> set[str]:
        if grid.separator == "cells":  # a workbook's true numbers say nothing about those typed as text
            return set()
        return {mark for index in layout.valued for mark in proven_marks(cells_of(index))}

    months = [at for at, kind in enumerate(layout.kinds) if kind == Kind.TEXT and MONTH.fullmatch(names[at])]
    unusable = [names[at] for at, kind in enumerate(layout.kinds) if kind == Kind.TEXT and at not in months]
    columns, declared = [], declared_codes(layout.text_above())
    clocks: dict[str, Array] = {}
    for index in sorted(layout.valued + months):
        cells, kind = cells_of(index), layout.kinds[index]
        if kind == Kind.DATE:
            values = read_dates(cells, dates)
        elif kind == Kind.CLOCK:
            values, time_of_day = read_clock(cells)
            clocks |= {} if time_of_day is None else {cells.name: time_of_day}
        elif kind == Kind.TEXT:
            values = np.array([MONTHS.get(text.lower().rstrip("."), np.nan) for text in cells.texts], float)
        else:
            values = read_numbers(cells, decimal, grid.separator, marks_elsewhere)
            if (days := numbers_as_dates(cells, values)) is not None:
                values, kind = days, Kind.DATE
        if np.isnan(values).all():
            unusable.append(cells.name)
        elif index == 0 and layout.header[:1] == [""] and len(layout.valued) > 1 and counts_rows(values):
            layout.notes.append("Skipped the first column, which numbers the rows.")
        else:
            _note_gaps(cells, np.flatnonzero(np.isnan(values)))
            if find_codes and kind == Kind.NUMBER:
                values = _without_codes(cells, values, declared)
            layout.notes += cells.notes
            columns.append(Column(cells.name, values, kind == Kind.DATE))
    if not columns:
        raise no_numbers(layout)
    if paired := [column.name for column in classes if column.labels]:
        layout.notes.append(f"Kept as two classes, for the logistic loss: {listed(paired)}.")
    if unusable := [name for name in unusable if name not in paired]:
        layout.notes.append(f"Skipped {plural(len(unusable), 'column')} of text: {listed(unusable)}.")
    if empty := [
        name for name, kind in zip(layout.header, layout.kinds, strict=False) if name and kind == Kind.MISSING
    ]:
        layout.notes.append(f"Skipped {plural(len(empty), 'empty column')}: {listed(empty)}.")
    return _with_moments(layout, columns, clocks)


def read_classes(layout: Layout) -> list[Column]:
    """The columns of text in which a few labels repeat. Capitals and spaces around a label do not count."""
    found = []
    for index, (name, kind) in enumerate(zip(_names(layout), layout.kinds, strict=True)):
        if kind != Kind.TEXT or MONTH.fullmatch(name):
            continue
        texts = layout.grid.column(index, layout.body).tolist()
        if len(spellings := set(texts)) > 5 * MOST_CLASSES:
            continue
        labels = {
            text.strip().casefold(): text.strip()
            for text in sorted(spellings)
            if kind_of(text) != Kind.MISSING
        }
        if 2 <= len(labels) <= min(MOST_CLASSES, len(texts) / 2):
            order = sorted(labels)
            codes = {
                text: order.index(key) for text in spellings if (key := text.strip().casefold()) in labels
            }
            kept = tuple(labels[key][:_LONGEST_NAME] for key in order) if len(order) == 2 else ()
            found.append(
                Column(name, np.array([codes.get(text, np.nan) for text in texts], float), labels=kept)
            )
    return found


def _without_codes(cells: Cells, values: Array, declared: list[float]) -> Array:
    codes = missing_codes(values, declared)
    coded = np.isin(values, codes)
    if not codes or np.all(coded | np.isnan(values)):
        return values
    shown = listed([f"{code:g}" for code in codes])
    cells.note(f"took {shown} as a code for a missing value, in {plural(int(coded.sum()), 'row')}")
    return np.where(coded, np.nan, values)


def _with_moments(layout: Layout, columns: list[Column], clocks: dict[str, Array]) -> list[Column]:
    """A time that is spread over several columns goes first, and those columns last."""
    if not (found := joined_moments(columns, clocks)):
        return columns
    days, parts = found
    name = "+".join(part.name for part in parts)[:_LONGEST_NAME]
    name += "+" * any(column.name == name for column in columns)
    layout.notes.append(f"Joined {listed([part.name for part in parts], 6)} into one column of dates.")
    return [Column(name, days, True), *(column for column in columns if column not in parts), *parts]


def _note_gaps(cells: Cells, gaps: np.ndarray) -> None:
    texts = cells.at(gaps)
    blanks = {text for text in set(texts) if kind_of(text) == Kind.MISSING}
    is_blank = np.array([text in blanks for text in texts], dtype=bool)
    if (missing := gaps[is_blank]).size:
        cells.note(
            f"{plural(missing.size, 'missing value')}, the first in row {cells.row_numbers[missing[0]]:,}"
        )
    if (unreadable := gaps[~is_blank]).size:
        cells.note(
            f"left out {plural(unreadable.size, 'unreadable cell')}, such as {cells.show(unreadable[0])}"
        )
