"""A column of numbers, with one decimal mark and one unit for all its cells."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..words import listed, quote
from .cells import Cells
from .errors import AmbiguousTable
from .grid import Indices
from .notation import GAPS, NumberShape, number_shape

MARKS = {".": "Decimal point: 1,234.5", ",": "Decimal comma: 1.234,5"}

_TO_PYTHON = {
    mark: str.maketrans({**dict.fromkeys(f"{other}'’{GAPS}"), mark: ".", "d": "e", "D": "e", "−": "-"})
    for mark, other in (".,", ",.")
}
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789eE+-\0")
_LEADING_ZERO = re.compile(r"\0[^0-9\0]*0")

Groups = list[tuple[NumberShape, Indices]]


def proven_marks(cells: Cells) -> dict[str, int]:
    """For each decimal mark, a cell that is a number with that mark only, such as 1,5 or 0,125."""
    proofs: dict[str, int] = {}
    for shape, indices in _groups(cells):
        if len(shape.marks) == 1:
            proofs.setdefault(shape.marks, indices[0])
        elif (mark := _lone_mark(shape)) and mark not in proofs:
            texts = "\0" + "\0".join(cells.at(indices))
            zero = _LEADING_ZERO.search(texts)
            if zero or shape.span.stop - shape.span.start > len(shape.digits):  # or an exponent
                proofs[mark] = indices[texts.count("\0", 0, zero.start()) if zero else 0]
    return proofs


def read_numbers(
    cells: Cells, decimal: str | None, separator: str, marks_elsewhere: Callable[[], set[str]]
) -> Array:
    """NaN where a cell is not a number in the column's format."""
    values = _read_plain(cells)
    if values is None:
        groups = _in_one_unit(cells, _groups(cells))
        values = _read_groups(
            cells, groups, _decimal_mark(cells, groups, decimal, separator, marks_elsewhere)
        )
    values[np.isinf(values)] = np.nan
    return values


def _read_plain(cells: Cells) -> Array | None:
    """The usual case, without sorting by shape: bare numbers or blanks, whose first few prove the mark."""
    joined = "\0".join(cells.texts)
    marks = set(joined.translate(_WITHOUT_DIGITS))
    if len(marks) > 1 or not marks <= set(proven_marks(Cells("", cells.texts[:50], cells.row_numbers))):
        return None
    texts = joined.replace(",", ".").split("\0") if "," in marks else cells.texts
    try:
        return np.array([text or "nan" for text in texts] if "" in texts else texts, dtype=float)
    except ValueError:
        return None


def _read_groups(cells: Cells, groups: Groups, mark: str) -> Array:
    values = np.full(len(cells.texts), np.nan)
    for shape, indices in groups:
        if mark in shape.marks:
            span = shape.span
            digits = "\0".join([text[span] for text in cells.at(indices)]).translate(_TO_PYTHON[mark])
            values[indices] = np.array(digits.split("\0"), dtype=float) * (-1 if shape.negative else 1)
    return values


def _groups(cells: Cells) -> Groups:
    return [(shape, indices) for text, indices in cells.shapes.items() if (shape := number_shape(text))]


def _lone_mark(shape: NumberShape) -> str:
    """The mark in 1,234 or 1.234, which may stand for decimals or thousands."""
    return next((mark for mark in MARKS if mark in shape.digits), "") if len(shape.marks) == 2 else ""


def _in_one_unit(cells: Cells, groups: Groups) -> Groups:
    """The cells in the commonest unit: 5 kg and 300 g cannot share a column. A bare 5 may join $5."""
    units: Counter[str] = Counter()
    currencies: Counter[str] = Counter()
    for shape, indices in groups:
        units[shape.unit] += indices.size
        currencies[shape.currency] += indices.size * bool(shape.currency)
    unit, currency = (max(counts, key=counts.__getitem__, default="") for counts in (units, currencies))
    if unit or currency:
        cells.note(f"read the numbers as written, without the {quote(unit or currency)}")
    if flags := sorted({shape.flag for shape, _ in groups} - {""}):
        cells.note(f"read the numbers without their flags, {listed(flags)}")
    return [group for group in groups if group[0].unit == unit and group[0].currency in ("", currency)]


def _decimal_mark(
    cells: Cells, groups: Groups, decimal: str | None, separator: str, marks_elsewhere: Callable[[], set[str]]
) -> str:
    proofs = proven_marks(cells)
    unclear = [(mark, indices[0]) for shape, indices in groups if (mark := _lone_mark(shape))]
    if len(proofs) == 1 or not (proofs or unclear):
        return next(iter(proofs), ".")
    if decimal:
        return decimal
    if proofs:
        raise AmbiguousTable(
            f"Column {quote(cells.name)} mixes decimal points ({cells.show(proofs['.'])}) and decimal commas "
            f"({cells.show(proofs[','])}). Use one kind, or choose a mark and lose the other cells.",
            "decimal",
            MARKS,
        )
    written, index = unclear[0]
    beside_hundreds = any(shape.digits == "999" for shape, _ in groups)  # 987 and 1,204
    only_points = all(mark == "." for mark, _ in unclear)
    elsewhere = marks_elsewhere()
    points_may_group = separator == ";" or (beside_hundreds and separator != ",")
    if only_points and "," not in elsewhere and (elsewhere or not points_may_group):
        if not elsewhere and separator != ",":
            cells.note(
                f'took the "." of {cells.show(index)} as a decimal point. If it groups thousands, choose the '
                "decimal comma"
            )
        return "."
    if len(elsewhere) == 1 or (not elsewhere and separator == "," and beside_hundreds):
        mark = next(iter(elsewhere), ".")
        role = "the decimal mark" if mark == written else "a thousands separator"
        cells.note(f'took the "{written}" of {cells.show(index)} as {role}, to match the rest of the table')
        return mark
    raise AmbiguousTable(
        f'In column {quote(cells.name)}, the "{written}" of {cells.show(index)} is ambiguous: it could mark '
        "decimals or thousands. Choose the decimal mark.",
        "decimal",
        MARKS,
    )
