"""Formulas on the page: the field to type one in, and the formula typeset."""

from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup

from .markup import tag


def formula_field(control: str, text: str | None, label: str, **attributes: Any) -> Markup:
    return tag(
        "input.expression",
        type="text",
        data_control=control,
        value=text or "",
        aria_label=label,
        aria_describedby="message",
        autocomplete="off",
        autocapitalize="off",
        spellcheck="false",
        **attributes,
    )


@lru_cache(maxsize=256)
def typeset(latex: str, x: str = "x") -> Markup:
    """The LaTeX must come from a parsed tree, never from typed text. `x` is any name for the variable."""
    name = tag("mi", x) if len(x) == 1 else tag("mi.column", x)
    return Markup(convert(latex).replace("<mi>x</mi>", name))


def as_read(latex: str, x: str = "x") -> Markup:
    return tag("div.formula", typeset(latex, x), tabindex=0, role="group", aria_label="The formula as read")
