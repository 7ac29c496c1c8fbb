"""Printing a tree in a language with operators and function calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..expression.functions import COMPARISONS, CONDITIONS
from ..expression.latex import Binding, number_text
from ..expression.tree import Node


class Code(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM
    is_boolean: bool = False  # numpy adds booleans with "or", and a spreadsheet shows them as words

    def within(self, binding: Binding) -> str:
        return f"({self.text})" if self.binding < binding else self.text

    def numeric(self) -> "Code":
        return Code(f"1.0*{self.within(Binding.ATOM)}", Binding.PRODUCT) if self.is_boolean else self


@dataclass(frozen=True)
class Language:
    """A language's templates.

    In a template, {0} is an argument as it is, {a} and {b} the first two in brackets if they need them,
    and {all} the whole list. A template that is not one call must bring its own brackets.
    """

    templates: Mapping[str, str]
    symbols: Mapping[str, str]  # the operators that are not spelt as in the grammar
    space: str
    negation_binds_first: bool  # -x^2 is (-x)^2

    def write(self, node: Node, parts: list[Code]) -> Code:
        name = node.name
        if name == "number":
            return Code(number_text(node.value), Binding.ATOM if node.value >= 0 else Binding.PRODUCT)
        if name == "negative":
            binding = Binding.ATOM if self.negation_binds_first else Binding.PRODUCT
            return Code(f"-{parts[0].numeric().within(binding)}", Binding.PRODUCT)
        if name in ("+", "-", "*", "/", "^", *COMPARISONS):
            return self._operation(name, *parts)
        conditions = len(parts) if name in CONDITIONS else name == "where"
        parts = [part if at < conditions else part.numeric() for at, part in enumerate(parts)]
        texts = [part.text for part in parts]
        bracketed = {key: part.within(Binding.ATOM) for key, part in zip("ab", parts, strict=False)}
        if not parts and name not in self.templates:  # a parameter
            return Code(name)
        template = self.templates.get(f"{name}/{len(parts)}") or self.templates[name]
        text = template.format(*texts, all=f",{self.space}".join(texts), **bracketed)
        return Code(text, is_boolean=name in CONDITIONS)

    def _operation(self, name: str, left: Code, right: Code) -> Code:
        symbol = self.symbols.get(name, name)
        if name not in ("*", "+", "-"):
            left, right = left.numeric(), right.numeric()
        elif right.is_boolean:  # a number on one side makes a number of the other
            left = left.numeric()
        if name == "^":
            return Code(left.within(Binding.ATOM) + symbol + right.within(Binding.ATOM), Binding.POWER)
        binding = Binding.PRODUCT if name in "*/" else Binding.SUM if name in "+-" else Binding.COMPARISON
        sides = left.within(binding), right.within(Binding(binding + 1))
        return Code(f"{self.space}{symbol}{self.space}".join(sides), binding, name in COMPARISONS)


def signed_terms(node: Node) -> list[tuple[str, Node]]:
    """The terms of a sum from left to right, each with its "+" or "-"."""
    terms = []
    while node.name in ("+", "-"):
        terms.append((node.name, node.arguments[1]))
        node = node.arguments[0]
    return [("+", node), *reversed(terms)]


def too_long(problem: str) -> InputError:
    return InputError(f"This formula {problem}. Use the Python export, or fewer functions.")
