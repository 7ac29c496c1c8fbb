"""A tree as text in the grammar of `parse`: for the parser, or as a person would write it."""

from dataclasses import replace

from ..expression.functions import CONSTANTS, FUNCTIONS
from ..expression.latex import Binding
from ..expression.tree import Node, fold
from .infix import Code, Language

GRAMMAR = Language(
    templates={
        **{name: f"{name}({{all}})" for name in FUNCTIONS},
        **{name: name for name in CONSTANTS},
        "x": "x",
        "log": "ln({0})",
        "and": "({a} and {b})",
        "or": "({a} or {b})",
        "not": "(not {a})",
    },
    symbols={},
    space=" ",
    negation_binds_first=False,
)


def to_text(root: Node, x: str = "x") -> str:
    """`x` is the text that stands for the variable."""
    return fold(root, _with_variable(x).write).text


def to_readable(root: Node, x: str = "x") -> str:
    """With factors side by side, wherever that cannot be misread."""
    language = _with_variable(x.replace("{", "{{").replace("}", "}}"))

    def write(node: Node, parts: list[Code]) -> Code:
        if node.name == "*" and node.arguments[0].name != "/":
            left, right = parts[0].within(Binding.PRODUCT), parts[1].within(Binding.POWER)
            if not right[0].isdigit():
                return Code(f"{left} {right}", Binding.PRODUCT)
        return language.write(node, parts)

    return fold(root, write).text


def _with_variable(template: str) -> Language:
    return replace(GRAMMAR, templates={**GRAMMAR.templates, "x": template})
