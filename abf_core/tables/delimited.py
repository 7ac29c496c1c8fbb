"""Text split into cells, at the separator under which it looks most like a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import chardet

from ..errors import InputError
from ..words import quote
from .errors import AmbiguousTable, too_many_rows
from .grid import MARGIN, Grid, make_grid
from .layout import COMMENT
from .notation import UNIT_CELL, Kind, kind_of, with_plain_digits

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1250",
    "cp1251",
    "cp1252",
    "cp932",
)
_PADDING = re.compile(r"\0++(?!\d)")  # instruments fill up fields of text with NUL
_STARTS_WITH_NUMBER = re.compile(r'[\s,;|"]*[-+.]?\d')
_NEVER_IN_NUMBERS = ("\t", ";", "|")
_SEPARATORS = (*_NEVER_IN_NUMBERS, ",", " ", "  ", "")  # "  " is two or more spaces; "" is one column
_SAMPLE_CHARACTERS = 50_000

# A word keeps its comment mark, its unit in brackets and its time of day.
_WORD = re.compile(
    r'"([^"]*)"(?!\S)|((?:^\s*#\s+)?\S+(?: [(\[][^\s\d][^\s]*[)\]]| \d\d?:\d\d\S*(?: [AP]M)?)?)'
)
_NOT_PLAIN = re.compile(r'["#(\[:]')
_BRACKETED = re.compile(r"\s*+[(\[][-+0-9.eE,\s()\[\]]*+")
_BETWEEN_POINTS = re.compile(r"[)\]][\s,]*+[(\[]")
_GAP = re.compile(r"\s{2,}|\t")


class Trial(NamedTuple):
    """What a separator makes of the first lines."""

    rows: list[list[str]]  # those with values and the commonest width
    share: float  # of their filled cells that are values
    header: list[str]  # the row before the first with values

    @property
    def has_header(self) -> bool:
        return bool(self.rows) and len(self.header) == len(self.rows[0])


def _decoded(data: bytes) -> str:
    telling = (
        b"".join(line for line in io.BytesIO(data) if not line.isascii()) or data
    )  # digits drown a header
    encoding = chardet.detect(telling, max_bytes=len(telling) + 1, include_encodings=_ENCODINGS)["encoding"]
    text = _PADDING.sub("", data.decode(encoding or "utf-8", "replace"))
    if "\0" in text:
        raise InputError("The file is not a table in text. Save it as CSV (UTF-8) or as an .xlsx workbook.")
    return text


def read_words(data: bytes, max_rows: int) -> Grid:
    """With no numbers to go by, the separator is the mark that cuts the header and the most lines."""
    text = _decoded(data)
    lines = list(islice(_lines(text.lstrip()), MARGIN))
    head = next((k for k, line in enumerate(lines) if "://" in line), 0) or 1  # titles, then the header
    # Quoted text and a link's query may hold a mark.
    lines = [re.sub(r'"[^"]*"|\?\w+=(?:&amp;|[^\s;])*', "", line) for line in lines]

    def cuts(mark: str) -> tuple[bool, int]:
        return mark in "".join(lines[:head]), sum(mark in line for line in lines)

    separator = max("\t;,", key=cuts)
    try:
        return make_grid(csv.reader(_lines(text), delimiter=separator), separator, max_rows)
    except csv.Error:
        raise InputError(
            'A cell is far too long. Look for a quotation mark (") that is not closed.'
        ) from None


def read_text(data: bytes, decimal: str | None, header: int | None, max_rows: int) -> Grid:
    if max(data.count(b"\n"), data.count(b"\r") // 2) > 6 * max_rows + MARGIN:  # blank lines get ample room
        raise too_many_rows(max_rows)
    text = _without_brackets(with_plain_digits(_decoded(data)))
    separator = _choose_separator(
        "".join(islice(_lines(text), max((header or 1) - 1, 0), (header or 1) + 2 * MARGIN)), decimal
    )
    line_count = text.count("\n") + text.count("\r") - text.count("\r\n") + (not text.endswith(("\n", "\r")))
    # An unclosed quote swallows the last line, which is there to reveal that.
    rows = _split(chain(_lines(text), ["\x1a"]), separator)
    try:
        grid = make_grid(rows, separator[:1], max_rows)
    except csv.Error:
        raise InputError(
            'A cell is far too long. Look for a quotation mark (") that is not closed.'
        ) from None
    if grid.row(-1) != ["\x1a"]:
        raise InputError(f'A quotation mark (") in row {grid.numbers[-1]:,} is never closed. Remove it.')
    notes = ("Some quoted cells run over several lines.",) * bool(grid.numbers[-1] <= line_count and text)
    return replace(grid.take(slice(-1)), notes=notes + _assumption(text, separator))


def _assumption(text: str, separator: str) -> tuple[str, ...]:
    """A note, if the lines could also have been split, or left whole."""
    lines = text[:1000].splitlines()[:20]
    if not separator and any(
        re.search("[0-9][, ][0-9]", line) and kind_of(line) == Kind.NUMBER for line in lines
    ):
        return ("Read the file as one column, with commas or spaces inside its numbers.",)
    if separator == "," and {kind_of(line) for line in lines if "," in line} == {Kind.NUMBER}:
        return ("Took the commas as separating columns. If they belong to the numbers, add a header.",)
    return ()


def _without_brackets(text: str) -> str:
    """A list such as [1, 2, 3], or points such as (1, 2), (3, 4), as plain rows."""
    if not _BRACKETED.fullmatch(text) or ("[" not in text and ", " not in text):  # (1,200) is a loss
        return text
    rows = _BETWEEN_POINTS.split(text)
    if len(rows) == 1:
        return "\n".join(text.replace(",", " ").strip().strip("[]()").split())
    return "\n".join(row.strip().strip("[]()").replace(",", " ") for row in rows)


def _lines(text: str) -> Iterator[str]:
    """A piece at a time, as StringIO spends four bytes on a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _SAMPLE_CHARACTERS) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        return map(_words, lines)
    if separator == "  ":
        return (_GAP.split(line.strip()) for line in lines)
    return csv.reader(lines, delimiter=separator or "\0", skipinitialspace=True)


def _words(line: str) -> list[str]:
    if not _NOT_PLAIN.search(line):
        return line.split()
    return [quoted or word for quoted, word in _WORD.findall(line.strip())]


def _choose_separator(text: str, decimal: str | None) -> str:
    filled = (line for line in _lines(text[:_SAMPLE_CHARACTERS]) if line.strip())
    lines = list(islice(filled, MARGIN))
    lines = [line for line in lines if not COMMENT.match(line.lstrip())]
    lines = lines[max(_settings_lines(lines) - 1, 0) :]
    trials = {separator: _try(lines, separator) for separator in _SEPARATORS}
    most = max(len(trial.rows) for trial in trials.values())
    if not most:
        return max((",", *_NEVER_IN_NUMBERS), key=text.count)
    trials = {
        separator: trial
        for separator, trial in trials.items()
        if 2 * len(trial.rows) >= most or (separator == "," and trial.has_header)
    }
    if certain := [separator for separator in _NEVER_IN_NUMBERS if separator in trials]:
        return max(certain, key=lambda separator: len(trials[separator].rows))
    named = [separator for separator, trial in trials.items() if trial.has_header]

    def score(separator: str) -> float:
        # Any line passes for one name, so that counts only when nothing else explains the file as well.
        names_fit = separator in named and (
            separator != "" or (named == [""] and len(trials[""].rows) == most)
        )
        return trials[separator].share * len(trials[separator].rows) / most + 0.5 * names_fit

    # In a tie, 0,5 100,2 is two numbers with decimal commas, not three with "5 100" among them.
    best = max(trials, key=lambda separator: (score(separator), separator == " " and trials[" "].share == 1))
    if best in (",", "") and "" in trials and len(trials[""].rows) == most:
        header = "".join(trials[""].header)
        names_one = "," not in named or (", " in header and UNIT_CELL.fullmatch(trials[","].header[-1]))
        if best == "" and re.search(r"\w[,;]\w", header):
            raise InputError(
                f"The header {quote(header)} names several columns, but the rows do not split as it does. "
                "Use one separator throughout, and no quotes around whole rows."
            )
        if "," in trials and names_one:
            is_title = re.search(rf"{re.escape(header)}\r?\n\r?\n", text[:_SAMPLE_CHARACTERS])
            whole = trials[""]._replace(header=[]) if is_title else trials[""]
            return _comma_or_one_column(trials[","], whole, decimal)
    return best


def _settings_lines(lines: list[str]) -> int:
    """How many lines come before the numbers set in for good. Settings may use any separator."""
    numeric = [bool(_STARTS_WITH_NUMBER.match(line)) for line in lines]
    start = next((at for at in range(len(lines)) if numeric[at : at + 3] == [True] * 3), 0)
    return start if sum(numeric[start:]) >= 0.8 * len(numeric[start:]) else 0


def _try(lines: list[str], separator: str) -> Trial:
    rows = [[cell.strip() for cell in row] for row in _split(lines, separator)]
    kinds = [[kind_of(cell) for cell in row] for row in rows]
    valued = [at for at, row in enumerate(kinds) if any(kind.is_value for kind in row)]
    widths = Counter(len(rows[at]) for at in valued if len(rows[at]) > 1 or not separator)
    if not widths:
        return Trial([], 0, [])
    width = widths.most_common(1)[0][0]
    body = [at for at in valued if len(rows[at]) == width]
    counts = Counter(kind for at in body for kind in kinds[at] if kind != Kind.MISSING)
    header = rows[valued[0] - 1] if valued[0] else []
    return Trial([rows[at] for at in body], 1 - counts[Kind.TEXT] / counts.total(), header)


def _comma_or_one_column(split: Trial, whole: Trial, decimal: str | None) -> str:
    """Every line, such as 3,25, is both one number and a pair, and no header names two columns."""
    firsts, seconds = [row[0] for row in split.rows], [row[1] for row in split.rows]
    if len(split.rows) < len(whole.rows) or "-0" in firsts or any(re.match(r"0\d", s) for s in seconds):
        return ""
    # Decimals are written to a fixed length or without trailing zeros.
    uneven = len(set(map(len, seconds))) > 1 and any(s.endswith("0") and s != "0" for s in seconds)
    whole_numbers = all(re.fullmatch(r"-?[0-9]+", first) for first in firsts)
    rising = whole_numbers and all(int(a) < int(b) for a, b in pairwise(firsts))
    if whole.header and not uneven and (not rising or all(len(s.partition(".")[0]) == 3 for s in seconds)):
        return ""
    if decimal:
        return "" if decimal == "," else ","
    if (
        uneven
        or (rising and not whole.header)
        or not whole_numbers
        or any("." in second for second in seconds)
    ):
        return ","
    raise AmbiguousTable(
        f"The commas are ambiguous: {quote(whole.rows[0][0])} could be two columns, or one number with a "
        "decimal comma. Choose one, or add a header such as x,y.",
        "decimal",
        {".": "Commas separate columns", ",": "One column with decimal commas"},
    )
