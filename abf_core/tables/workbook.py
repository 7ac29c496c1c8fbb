"""The cells of an .xlsx workbook, measured before they are unpacked."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import InputError
from ..words import listed, quote
from .errors import too_many_rows
from .grid import MARGIN, Grid, make_grid
from .notation import kind_of, with_plain_digits

UNPACKED_PER_BYTE = 5  # a sheet's XML is about this much longer than the same table as CSV
_MOST_COMPRESSION = 100  # real sheets shrink 5 to 20 times
_SMALL = 1_000_000  # bytes or cells that are harmless whatever they hold
_CELLS_PER_FILLED = 20
_MOST_LOST_ROWS = 20
_IMPOSSIBLE_DATE = "(impossible date)"
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
    OSError,
)

_TAG = rb"<(?:\w+:)?"
_CELL = re.compile(_TAG + rb"""c(?=[\s>])(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]+)([0-9]+))?[^<>]*+(?<!/)>""")
_ROW = re.compile(_TAG + rb"""row(?=[\s>/])(?:[^<>]*?\sr\s*=\s*["']([0-9]+))?""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<[\w:]+>([0-9]{1,9})<""")
_SHARED_STRING = re.compile(_TAG + rb"si[\s>/]")


def read_workbook(data: bytes, max_bytes: int, max_rows: int) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(_checked_copy(data, max_bytes, max_rows))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        sheet = _first_table(book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        grid = make_grid(_rows(sheet), "cells", max_rows)
    except InputError:
        raise
    except BaseException as error:
        if not (isinstance(error, _DAMAGE) or _is_panic(error)):
            raise
        raise InputError(
            "The file is damaged, or is not an .xlsx workbook. Save it as .xlsx or CSV."
        ) from None
    others = [name for name in names if name != sheet.name]
    return replace(grid, notes=(f"Read the sheet {quote(sheet.name)}, not {listed(others)}.",) * bool(others))


def _first_table(sheets: Iterator[CalamineSheet]) -> CalamineSheet:
    """The first sheet with three rows of values, which a cover sheet lacks, or else the fullest."""
    best, most = None, -1
    for sheet in sheets:
        rows = islice(filter(any, _rows(sheet)), MARGIN)
        count = len(list(islice((row for row in rows if any(kind_of(cell).is_value for cell in row)), 3)))
        if count > most:
            best, most = sheet, count
        if count == 3:
            break
    if best is None:
        raise InputError("The workbook has no visible sheet.")
    return best


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """The reader gives up a whole row for one impossible date, so that row is read as missing."""
    rows, lost = sheet.iter_rows() if sheet.start else iter(()), 0
    while True:
        try:
            yield from (list(map(_text, row)) for row in rows)
            return
        except BaseException as error:
            if not _is_panic(error):
                raise
            lost += 1
            if lost > _MOST_LOST_ROWS:
                raise InputError(
                    "Many cells formatted as dates hold no possible date. Format them as numbers."
                ) from None
            yield [_IMPOSSIBLE_DATE]


def _is_panic(error: BaseException) -> bool:
    """The reader is written in Rust, whose panics are no Exception and have no class to import."""
    return type(error).__name__ == "PanicException"


def _text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # so that 1.234 cannot pass for thousands
    return with_plain_digits(str(value).replace("\0", ""))


def _checked_copy(data: bytes, max_bytes: int, max_rows: int) -> io.BytesIO:
    """An archive of just the parts that were measured, as a zip's own account of its sizes may be false."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as checked:
        parts = {p.filename: p for p in archive.infolist() if p.filename.endswith((".xml", ".rels"))}
        if not any(name.endswith("workbook.xml") for name in parts):
            raise InputError("The file is an archive, but not an .xlsx workbook. Save it as .xlsx or CSV.")
        limit = min(UNPACKED_PER_BYTE * max_bytes, _MOST_COMPRESSION * len(data) + 10 * _SMALL)
        if sum(part.file_size for part in parts.values()) > limit:
            raise _too_large(limit)
        string_lengths: list[int] = []
        spare_cells = _SMALL
        for name in sorted(parts, key=lambda name: "sharedstrings" not in name.lower()):
            with archive.open(parts[name]) as part:
                xml = part.read(parts[name].file_size)
            if "sharedstrings" in name.lower():
                string_lengths = [len(string) for string in _SHARED_STRING.split(xml)[1:]]
            height, width, filled = _extent(xml, max_rows)
            spare_cells -= max(height * width - _CELLS_PER_FILLED * filled, 0)
            if spare_cells < 0:  # a sheet is loaded as a full rectangle, so one far cell could cost gigabytes
                raise InputError(
                    f"A sheet stretches over {height:,} rows and {width:,} columns, nearly all empty. "
                    "Delete the stray cells far from the table, or save it as CSV."
                )
            if _shared_length(xml, string_lengths, limit) > limit:
                raise _too_large(limit)
            checked.writestr(name, xml)
    copy.seek(0)
    return copy


def _too_large(limit: int) -> InputError:
    return InputError(f"The workbook unpacks to more than {limit / 1e6:,.0f} MB. Save just the table as CSV.")


def _shared_length(xml: bytes, lengths: list[int], limit: int) -> int:
    """A bound on the text that cells copy from the list of strings, where one string may fill them all."""
    bound = max(lengths, default=0) * (len(xml) // 20)
    if bound <= limit:
        return bound
    return sum(
        lengths[index] for cell in _SHARED_CELL.finditer(xml) if (index := int(cell[1])) < len(lengths)
    )


def _extent(xml: bytes, max_rows: int) -> tuple[int, int, int]:
    """Bounds on a sheet's rows and columns, and the number of its filled cells."""
    filled_rows = filled = height = width = start = 0
    unaddressed = False
    while start < len(xml):
        end = xml.find(b"<", start + _SMALL) % (len(xml) + 1)  # a piece at a time, to the end if none is left
        if cells := _CELL.findall(xml, start, end):
            letters, numbers = ({cell[part] for cell in cells} for part in (0, 1))
            unaddressed |= b"" in letters
            filled += len(cells)
            filled_rows += len(numbers) - 1  # one may carry on in the next piece
            height = max(height, max(map(int, numbers - {b""}), default=0))
            width = max(width, *map(_column_number, letters))
        start = end
        if filled_rows > max_rows + MARGIN:
            raise too_many_rows(max_rows)
    if unaddressed:  # such cells and rows follow the one before
        rows = _ROW.findall(xml)
        height = max(height, *(int(number or 0) for number in rows), 0) + rows.count(b"")
        width += max(len(_CELL.findall(row)) for row in _ROW.split(xml)[::2])
    return height, width, filled


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()[:8])))
