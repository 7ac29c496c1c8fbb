"""HTML built on the server. Whatever is not already Markup is escaped, so users' text stays text."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from markupsafe import Markup, escape

VOID = {"input", "br", "hr", "img", "link"}


def tag(name: str, /, *children: Any, **attributes: Any) -> Markup:
    """tag("a.big", "text", aria_label="…"): classes follow dots, and underscores stand for hyphens.

    Children may be nested iterables. None and False leave a child or an attribute out.
    """
    opening, closing = _brackets(name, **attributes)
    return Markup(opening + _text(children) + closing)


@lru_cache(maxsize=2048, typed=True)  # most tags are the same from one reply to the next
def _brackets(name: str, /, **attributes: Any) -> tuple[str, str]:
    element, *classes = name.split(".")
    opening = f'<{element} class="{" ".join(classes)}"' if classes else f"<{element}"
    for key, value in attributes.items():
        if value is not None and value is not False:
            opening += f' {key.rstrip("_").replace("_", "-")}="{"" if value is True else escape(value)}"'
    return f"{opening}>", "" if element in VOID else f"</{element}>"


def join(*children: Any) -> Markup:
    return Markup(_text(children))


def _text(children: Iterable[Any]) -> str:
    parts: list[str] = []
    for child in children:
        if type(child) is Markup:
            parts.append(child)
        elif isinstance(child, str | int | float) or not hasattr(child, "__iter__"):
            parts.append("" if child is None or child is False else escape(child))
        else:
            parts.append(_text(child))
    return "".join(parts)


def flag(on: bool) -> str:
    """A truth value as ARIA writes it."""
    return "true" if on else "false"


def button(label: Any, control: str, value: Any = True, style: str = "", /, **attributes: Any) -> Markup:
    """A button that sends `value` to a control: an action's name, a Spec field or a panel option."""
    return tag(
        f"button{style}", label, data_control=control, data_value=orjson.dumps(value).decode(), **attributes
    )


@lru_cache(maxsize=256, typed=True)
def checkbox(label: str, control: str, checked: bool, why_not: str | None = None) -> Markup:
    box = tag(
        "input", type="checkbox", id=control, data_control=control, checked=checked, disabled=bool(why_not)
    )
    return tag("label.check", box, label, title=why_not)


def options(choices: Mapping[str, str], chosen: object) -> Markup:
    return join(_option(value, label, value == chosen) for value, label in choices.items())


@lru_cache(maxsize=512, typed=True)
def _option(value: str, label: str, selected: bool) -> Markup:
    return tag("option", label, value=value, selected=selected)


def select(label: str, control: str, choices: Mapping[str, str], chosen: object, **attributes: Any) -> Markup:
    menu = tag("select", options(choices, chosen), id=control, data_control=control, **attributes)
    return tag("label.field", tag("span", label), menu)


def range_input(label: str, control: str, value: int, low: int, high: int, shown: object = None) -> Markup:
    """A slider inside a panel."""
    shown = value if shown is None else shown
    slider = tag(
        "input",
        type="range",
        id=control,
        data_control=control,
        min=low,
        max=high,
        value=value,
        aria_valuetext=shown,
    )
    return tag("label.field.range", tag("span", label), slider, tag("b", shown))


def menu(name: str, label: Any, *content: Any, style: str = "", **attributes: Any) -> Markup:
    """A button, and what pops up when it is pressed."""
    return join(
        tag(f"button{style}", label, popovertarget=name, **attributes),
        tag("div.popover", content, id=name, popover=True),
    )


@lru_cache(maxsize=512)
def explain(name: str, subject: str, text: str) -> Markup:
    """The short explanation behind a control or a figure."""
    return menu(
        f"{name}-help",
        "?",
        tag("strong", subject),
        tag("p", text),
        style=".help",
        aria_label=f"About: {subject}",
    )


def graph(name: str, summary: str, height: int | None = None, **attributes: Any) -> Markup:
    """The place for a View's figure of this name. The summary says in words what the figure shows."""
    style = height and f"height:{height / 16}rem"
    return tag(
        "div.plot",
        id=f"figure-{name}",
        data_figure=name,
        role="img",
        aria_label=summary,
        style=style,
        **attributes,
    )


def number(value: float | None, digits: int = 3) -> str:
    """A figure to a few significant digits, with an exponent only where it is shorter."""
    if value is None or value != value:
        return "–"
    if value == 0 or 1e-3 <= abs(value) < 10**digits:
        text = f"{value:.{digits}g}"
    elif 1 <= abs(value) < 1e7:
        text = f"{value:,.0f}"
    else:
        text = f"{value:.{digits - 1}e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("inf", "∞")


def value_text(value: float, step: float, is_date: bool = False) -> str:
    """A number or a date, with the digits that it takes to tell it from one a `step` away."""
    if is_date:
        unit = "D" if step >= 1 else "m" if step >= 1 / 1440 else "ms"
        moment = np.datetime64(round(value * 86_400_000), "ms").astype(f"datetime64[{unit}]")
        return str(moment).replace("T", " ")
    return number(value, min(math.ceil(math.log10(max(abs(value) / max(step, 1e-300), 10))) + 1, 16))


def decimal(value: float | None, places: int = 1) -> str:
    return "–" if value is None or value != value else f"{value:,.{places}f}".replace("inf", "∞")


def percent(share: float) -> str:
    return f"{100 * share:.1f}%" if math.isfinite(share) else "–"
