"""A tree as a formula for Excel, LibreOffice or Google Sheets."""

import re
from dataclasses import replace
from itertools import accumulate

from ..arrays import SERIAL_OF_1970, as_choice
from ..errors import InputError
from ..expression.functions import BESSELS, COMPARISONS, INVERSES, RECIPROCALS
from ..expression.tree import Node, apply, fold, number, walk
from .infix import Code, Language, too_long
from .newton import SERIES, without_series

MAX_LENGTH = 8192
MAX_NESTING = 64
NOTATIONS = {"english": "1.5, IF", "comma": "1,5; IF", "german": "1,5; WENN"}  # each with an example

_CELL = re.compile(r"\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}")
_SMALLEST = 1e-307  # a spreadsheet refuses a smaller number
_COMMAS = str.maketrans(".,", ",;")
_GERMAN = {
    **{name: f"{name}YP" for name in ("SINH", "COSH", "TANH")},
    **{f"A{name}": f"ARC{name}" for name in ("SIN", "COS", "TAN", "TAN2")},
    **{f"A{name}": f"ARC{name}YP" for name in ("SINH", "COSH", "TANH")},
    "IF": "WENN",
    "AND": "UND",
    "OR": "ODER",
    "NOT": "NICHT",
    "NA": "NV",
    "MOD": "REST",
    "SQRT": "WURZEL",
    "POWER": "POTENZ",
    "SIGN": "VORZEICHEN",
    "INT": "GANZZAHL",
    "ROUND": "RUNDEN",
    "TRUNC": "KÜRZEN",
    "ERF": "GAUSSFEHLER",
    "ERFC": "GAUSSFKOMPL",
}
_SAME_NAME = "exp log10 sqrt abs sign trunc erf erfc gamma mod min max and or not"
SPREADSHEET = Language(
    templates={
        **{name: f"{name.upper()}({{all}})" for name in (*INVERSES, *_SAME_NAME.split())},
        **{inverse: f"A{name.upper()}({{0}})" for name, inverse in INVERSES.items()},
        **{name: f"(1/{other.upper()}({{0}}))" for name, other in RECIPROCALS.items()},
        **{name: f"{name.upper()}({{1}},{{0}})" for name in BESSELS},
        **{f"j{order}": f"BESSELJ({{0}},{order})" for order in (0, 1)},
        "pi": "PI()",
        "e": "EXP(1)",
        "nan": "NA()",
        "where": "IF({all})",
        "sigmoid": "(1/(1+EXP(MIN(-{a},709))))",  # EXP(710) is an error, not infinity
        "softplus": "(MAX({0},0)+LN(1+EXP(-ABS({0}))))",
        "relu": "MAX({0},0)",
        "step": "IF({0}>0,1,0)",
        "heaviside/1": "((SIGN({0})+1)/2)",
        "heaviside": "IF({0}=0,{1},(SIGN({0})+1)/2)",
        "log": "LN({0})",
        "log2": "LOG({0},2)",
        "log1p": "LN(1+{a})",
        "expm1": "(EXP({0})-1)",
        "exp2": "POWER(2,{0})",
        "pow": "POWER({all})",
        "square": "POWER({0},2)",
        "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
        "root": "IF(MOD({1},2)=1,SIGN({0})*ABS({0})^(1/{b}),{a}^(1/{b}))",
        "hypot": "SQRT({a}^2+{b}^2)",
        "arctan2": "ATAN2({1},{0})",
        "floor": "INT({0})",
        "ceil": "(-INT(-{a}))",
        "round/1": "ROUND({0},0)",
        "round": "ROUND({all})",
        "clip": "MIN(MAX({0},{1}),{2})",
        "sinc": "IF({0}=0,1,SIN(PI()*{a})/(PI()*{a}))",
        "lgamma": "GAMMALN({0})",
        "factorial": "GAMMA({0}+1)",
    },
    symbols={"==": "=", "!=": "<>"},
    space="",
    negation_binds_first=True,
)


def to_spreadsheet(root: Node, cell: str, notation: str, dates: bool) -> str:
    as_choice(notation, "notation", NOTATIONS)
    if not isinstance(cell, str) or not _CELL.fullmatch(cell):
        raise InputError('The cell that holds x must be a reference such as "A2" or "$B$7".')
    language = replace(SPREADSHEET, templates={**SPREADSHEET.templates, "x": cell.upper()})

    def write(node: Node, parts: list[Code]) -> Code:
        if node.name in BESSELS and not parts[0].text.isdigit():
            raise InputError(
                "A spreadsheet has Bessel functions of whole orders only. Use the Python export."
            )
        return Code("0") if 0 < abs(node.value) < _SMALLEST else language.write(node, parts)

    def text_of(node: Node) -> str:
        return fold(node, write).numeric().text

    _check_nesting(max((node.arguments[0].value for node in walk(root) if node.name in SERIES), default=0))
    formula = "=" + text_of(without_series(fold(root, _in_serial_dates) if dates else root, text_of))
    if notation != "english":
        formula = formula.translate(_COMMAS)
    if notation == "german":
        formula = re.sub(r"[A-Z]+2?(?=\()", lambda name: _GERMAN.get(name[0], name[0]), formula)
    if len(formula) > MAX_LENGTH:
        raise too_long(f"has {len(formula):,} characters, and a spreadsheet's limit is {MAX_LENGTH:,}")
    _check_nesting(max(accumulate((character == "(") - (character == ")") for character in formula)))
    return formula


def _in_serial_dates(node: Node, arguments: list[Node]) -> Node:
    """x becomes x - 25569. Where a number is then added to it or compared with it, the two numbers merge."""
    if node.name == "x":
        return apply("-", node, number(SERIAL_OF_1970))
    if node.name in ("+", "-", *COMPARISONS) and [part.name for part in node.arguments] == ["x", "number"]:
        x, value = node.arguments[0], node.arguments[1].value
        if node.name == "+":
            return apply("-", x, number(SERIAL_OF_1970 - value))
        return apply(node.name, x, number(SERIAL_OF_1970 + value))
    return Node(node.name, tuple(arguments), node.value)


def _check_nesting(levels: float) -> None:
    if levels > MAX_NESTING:
        raise too_long(f"nests {levels:.0f} levels deep, and a spreadsheet's limit is {MAX_NESTING}")
