"""Exports of a function that is defined in steps: each is a named formula that may use those before it."""

import re
from collections.abc import Mapping

from ..expression.grammar import tree_of
from ..expression.names import name_to_latex
from ..expression.tokens import tokenize
from ..expression.tree import Node
from .infix import too_long
from .latex import to_display
from .python import to_python
from .rounding import rounded_text

MOST_INLINED = 500_000  # characters
_STEP_NAME = re.compile(r"\b[a-z]_\w+")


def inlined(steps: Mapping[str, str]) -> str:
    """The last step with all the others written into it. Each layer of a network multiplies its length."""
    known: dict[str, str] = {}
    for name, text in steps.items():
        if known and sum(len(known.get(used, "")) for used in _STEP_NAME.findall(text)) > MOST_INLINED:
            raise too_long("is too long to write in one piece")
        known[name] = _STEP_NAME.sub(lambda used: known.get(used[0], used[0]), text) if known else text
    return known[name]


def steps_to_python(steps: Mapping[str, str], inputs: tuple[str, ...], columns: bool = False) -> str:
    """The function returns the last step."""
    *earlier, (_, last) = ((name, _tree(text)) for name, text in steps.items())
    return to_python(last, inputs, earlier, columns)


def steps_to_latex(steps: Mapping[str, str], digits: int | None) -> str:
    displays = (
        rf"\[ {name_to_latex(name)} = {to_display(_tree(rounded_text(text, digits)))} \]"
        for name, text in steps.items()
    )
    return "\n".join(displays)


def _tree(text: str) -> Node:
    return tree_of(tokenize(text, parameters=True), text)
