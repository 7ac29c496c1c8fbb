"""How numbers, dates and missing values are written.

The patterns match a cell's *shape*: its text with every digit replaced by 9. A column of any length has few
shapes, so each is examined once.
"""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .grid import Indices

LONGEST_VALUE = 80  # characters
GAPS = " \xa0\u2009\u202f"  # the spaces that group thousands
_MONTH_NAMES = (  # in English, German, French, Spanish and Dutch
    "january januar janvier enero januari jänner",
    "february februar février febrero februari",
    "march märz mrz mars marzo maart mrt",
    "april avril abril",
    "may mai mayo mei",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto augustus",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"
}

_NINES = str.maketrans("012345678", "9" * 9)
_NARROW = str.maketrans("０１２３４５６７８９．＋－／：", "0123456789.+-/:")
_MISSING = re.compile(
    r"|[-–—.?*:…]+|n/?a|n\.[ad]\.|<na>|[-+]?(nan|inf|infinity|∞)|nat|null|none|nil|missing|\\N"
    r"|#(n/?[av]|[a-z/9]+[!?])",
    re.I,
)
UNIT = (
    r"(?:%|‰|°[CFK]?|deg|rad|min|sec|hrs?|days?|years?|yr|ppm|rpm|mph|lbs?|ft|psi|atm|dB"
    r"|[kMGcmµμun]?(?:m|g|s|A|V|W|J|N|L|l|K|Hz|Pa|Ω|mol|bar|eV|Wh)|h)"
)
_UNITS = rf"{UNIT}[²³]?(?:/{UNIT}[²³]?)?"
UNIT_CELL = re.compile(rf"{_UNITS}|\(.*\)|\[.*\]|units?|-|[$€£¥]")
_CURRENCY = r"(?:(?:US|[ACR])?[$]|[€£¥₹₽₩₺₪]|USD|EUR|GBP|CHF|[SND][EOK]K|PLN|kr\.?|Rs\.?)"
_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
# A statistics office's letters and footnote marks. A magnitude, as in "5 k", is no flag.
_FLAG = r"\s(?![kKMBGT]$)(?:[a-zA-Z]|[bcdefnprsuz]{2,3})|\s?(?:[*†‡]+|\([a-zA-Z]\)|\[[a-zA-Z]\])"
_OTHER_UNIT = rf"(?!(?i:{_MONTH}|[ap]m)\.?$)[^\W\d_][^\s\d,;]{{0,5}}"
_NUMBER = re.compile(
    rf"""(?:'|=")?(?P<bracket>\()?(?P<sign>[-+−–])?(?:(?P<currency>{_CURRENCY})\s?(?P<inner_sign>[-−–])?)?
    (?P<digits>[.,]?9(?:[9.,'’{GAPS}]*9)?\.?)(?P<exponent>[eEdD][-+−]?9+)?(?P<last_sign>-)?
    (?:\s?(?:(?P<unit>{_UNITS})|(?P<last_currency>{_CURRENCY}))|(?P<flag>{_FLAG})|\s(?P<word>{_OTHER_UNIT}))?
    (?(bracket)\))"?""",
    re.VERBOSE,
)
# By decimal mark. Thousands come in threes, or in India in twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"(?:9*|9{{1,3}}(?P<gap>[{other}'’{GAPS}])(?:(?:999(?P=gap))*|(?:99(?P=gap))*)999)(?:[{mark}]9*)?"
    )
    for mark, other in (".,", ",.")
}
_NAME = rf"(?P<name>{_MONTH})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:T|,?\s+)(?P<hour>99?):(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"\s?(?P<half>[ap]m)?\s?(?:Z|UTC|GMT)?(?:(?P<zone>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?)?"
)
_DATES = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?{date}{_TIME}", re.I)
    for date in (
        r"(?P<year>9999)(?P<gap>[-/.])(?P<month>99?)(?P=gap)(?P<day>99?)",
        r"(?P<first>99?)(?P<gap>[-/.]|\.\s)(?P<next>99?)(?P=gap)(?P<year>9999|99)",
        rf"{_DAY}[-/\s]?{_NAME}[-/,]?\s?(?P<year>9999|99)",
        rf"{_NAME}[-/\s]{_DAY}(?:,?\s|[-/,])(?P<year>9999|99)",
        rf"(?P<year>9999)[-/\s]{_NAME}(?:[-/\s](?P<day>99?))?",
        rf"{_NAME}[-/\s](?P<year>9999)",
        rf"{_NAME}(?:[-/]|\s?['’])(?P<year>99)",
        r"(?P<year>9999)[-/M](?P<month>99)",
        r"(?P<month>99?)[-/](?P<year>9999)",
        r"(?P<year>9999)[-\s]?Q(?P<quarter>9)",
        r"Q(?P<quarter>9)[-\s](?P<year>9999)",
    )
]
COMPACT_DATE = re.compile(
    r"(?P<year>9999)(?P<month>99)(?P<day>99)?(?P<hour>99)?(?P<minute>99)?(?P<second>99)?"
)
CLOCK = re.compile(
    r"(?:(?P<day>9{1,5}) days?,? )?(?P<hour>9{1,5}):(?P<minute>99)(?::(?P<second>99))?"
    r"(?:[.,](?P<fraction>9{1,9}))?\s?(?P<half>[ap]m)?",
    re.I,
)


class Kind(Enum):
    MISSING = "missing"
    NUMBER = "number"
    DATE = "date"
    CLOCK = "clock"
    TEXT = "text"

    @property
    def is_value(self) -> bool:
        return self not in (Kind.MISSING, Kind.TEXT)


class NumberShape(NamedTuple):
    marks: str  # the decimal marks under which it is a number
    digits: str
    span: slice  # of the digits and the exponent
    negative: bool
    unit: str
    currency: str
    flag: str  # such as the p of "6.0 p", for provisional


def with_plain_digits(text: str) -> str:
    """East Asian keyboards type １２．５ for 12.5."""
    return text.translate(_NARROW) if not text.isascii() and re.search("[０-９]", text) else text


def group_by_shape(cells: list[str]) -> dict[str, Indices]:
    """Where each shape occurs, in order of first appearance."""
    shapes = "\0".join(cells).translate(_NINES).split("\0")
    codes = {shape: code for code, shape in enumerate(dict.fromkeys(shapes))}
    code_of_cell = np.fromiter(map(codes.__getitem__, shapes), np.intp, len(shapes))
    order = np.argsort(code_of_cell, kind="stable")
    return dict(zip(codes, np.split(order, np.cumsum(np.bincount(code_of_cell))[:-1]), strict=True))


def kind_of(cell: str) -> Kind:
    return _kind_of_shape(cell.translate(_NINES)) if len(cell) <= LONGEST_VALUE else Kind.TEXT


@lru_cache(maxsize=4096)
def _kind_of_shape(shape: str) -> Kind:
    if "9" in shape:
        if number_shape(shape):
            return Kind.NUMBER
        if date_shape(shape):
            return Kind.DATE
        if CLOCK.fullmatch(shape):
            return Kind.CLOCK
    return Kind.MISSING if _MISSING.fullmatch(shape) else Kind.TEXT


def number_shape(shape: str) -> NumberShape | None:
    match = _NUMBER.fullmatch(shape) if len(shape) <= LONGEST_VALUE else None
    if not match:
        return None
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(match["digits"]))
    signs = [sign for sign in match.group("bracket", "sign", "inner_sign", "last_sign") if sign]
    if not marks or len(signs) > 1:
        return None
    span = slice(match.start("digits"), max(match.end("digits"), match.end("exponent")))
    currency = match["currency"] or match["last_currency"] or ""
    unit, flag = match["unit"] or match["word"] or "", (match["flag"] or "").strip()
    return NumberShape(marks, match["digits"], span, signs not in ([], ["+"]), unit, currency, flag)


def date_shape(shape: str) -> re.Match[str] | None:
    if len(shape) > LONGEST_VALUE:
        return None
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _DATES)), None)
