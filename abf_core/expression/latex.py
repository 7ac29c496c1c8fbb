"""A tree as LaTeX, with every digit, which the parser reads back."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .functions import INDEXED
from .names import name_to_latex
from .tree import Node, fold


class Binding(IntEnum):
    """How tightly a printed part holds together."""

    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


class Printed(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


_LEAVES = {"x": "x", "e": "e", "pi": r"\pi", "nan": r"\mathrm{NaN}"}
_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_COMMANDS = {
    **{
        name: f"\\{name}"
        for name in ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh", "coth")
    },
    **{name: f"\\{name}" for name in ("arcsin", "arccos", "arctan", "exp", "min", "max")},
    "log": r"\ln",
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
    "gamma": r"\Gamma",
}
_ENCLOSURES = {
    "abs": r"\left|{0}\right|",
    "floor": r"\left\lfloor {0}\right\rfloor",
    "ceil": r"\left\lceil {0}\right\rceil",
    "sqrt": r"\sqrt{{{0}}}",
    "cbrt": r"\sqrt[3]{{{0}}}",
    "root": r"\sqrt[{{{1}}}]{{{0}}}",
}


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    text = repr(value).removesuffix(".0")
    return min(text, np.format_float_scientific(value, trim="-"), key=len) if abs(value) >= 1e7 else text


def to_latex(root: Node) -> str:
    return _value(fold(root, _print))


def to_condition(root: Node) -> str:
    """Without the square brackets that make a number of a condition."""
    return fold(root, _print).text


def cases(condition: str, then: str, otherwise: str) -> str:
    rows = rf"{then} & \text{{if }} {condition} \\ {otherwise} & \text{{otherwise}}"
    return rf"\begin{{cases}} {rows} \end{{cases}}"


def _value(part: Printed) -> str:
    """A condition used as a number goes in Iverson's square brackets."""
    return part.text if part.binding >= Binding.SUM else rf"\left[{part.text}\right]"


def _operand(part: Printed, binding: Binding, leading: bool = False) -> str:
    loose = part.binding < binding or (part.text.startswith("-") and not leading)
    return rf"\left({part.text}\right)" if loose and part.binding >= Binding.SUM else _value(part)


def _condition(part: Printed, binding: Binding) -> str:
    return rf"\left({part.text}\right)" if part.binding < binding else part.text


def _number(value: float) -> Printed:
    mantissa, _, exponent = number_text(value).partition("e")
    if not exponent:
        return Printed(mantissa)
    return Printed(rf"{mantissa} \times 10^{{{int(exponent)}}}", Binding.PRODUCT)


def _product(left: Printed, right: Printed) -> Printed:
    factor = _operand(right, Binding.PRODUCT)
    needs_dot = factor[0].isdigit() or factor.startswith(r"\frac")
    gap = r" \cdot " if needs_dot else " " if factor.startswith(("x", "e", r"\pi", r"\left")) else r" \, "
    return Printed(_operand(left, Binding.PRODUCT, leading=True) + gap + factor, Binding.PRODUCT)


def _print(node: Node, parts: list[Printed]) -> Printed:
    name = node.name
    if not parts:
        return _number(node.value) if name == "number" else Printed(_LEAVES.get(name) or name_to_latex(name))
    first, last = parts[0], parts[-1]
    match name:
        case "+" | "-":
            return Printed(f"{_value(first)} {name} {_operand(last, Binding.PRODUCT)}", Binding.SUM)
        case "negative":
            return Printed(f"-{_operand(first, Binding.PRODUCT)}", Binding.PRODUCT)
        case "*":
            return _product(first, last)
        case "/":
            return Printed(rf"\frac{{{_value(first)}}}{{{_value(last)}}}", Binding.POWER)
        case "^" | "pow":
            return Printed(f"{_operand(first, Binding.ATOM)}^{{{_value(last)}}}", Binding.POWER)
        case "factorial":
            return Printed(f"{_operand(first, Binding.ATOM)}!", Binding.POWER)
        case "and" | "or":
            binding = Binding[name.upper()]
            return Printed(rf" \l{name} ".join(_condition(part, binding) for part in parts), binding)
        case "not":
            return Printed(rf"\lnot {_condition(first, Binding.ATOM)}", Binding.COMPARISON)
        case "sum":
            limits = rf"\sum_{{{first.text} = {_value(parts[1])}}}^{{{_value(parts[2])}}}"
            return Printed(f"{limits} {_operand(last, Binding.PRODUCT, leading=True)}", Binding.SUM)
        case "where":
            return Printed(cases(first.text, _value(parts[1]), _value(last)), Binding.SUM)
    values = [_value(part) for part in parts]
    if name in _RELATIONS:
        return Printed(f" {_RELATIONS[name]} ".join(values), Binding.COMPARISON)
    if name in _ENCLOSURES:
        return Printed(_ENCLOSURES[name].format(*values))
    if name in INDEXED:
        return Printed(rf"{INDEXED[name]}_{{{values[0]}}}\left({values[1]}\right)")
    command = _COMMANDS.get(name, rf"\operatorname{{{name}}}")
    return Printed(rf"{command}\left({', '.join(values)}\right)")
