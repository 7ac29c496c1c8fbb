"""Markup that panels share."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from markupsafe import Markup

from ...state.function import FunctionScene
from ...state.options import Choice, Whole
from ...state.scene import Scene
from ...state.spec import Patch
from ..markup import button, explain, flag, join, range_input, select, tag
from .base import View

HEIGHT = 215  # of a plot between a toolbar and two lines of text


def reading(name: str, title: str, value: Any, about: str, remark: Any = None) -> Markup:
    """One figure of merit."""
    return tag(
        "div.reading",
        _reading_name(name, title, about),
        tag("span", tag("b", value, id=name), remark and tag("small", remark)),
    )


@cache
def _reading_name(name: str, title: str, about: str) -> Markup:
    return tag("span.name", title, explain(name, title, about))


@cache
def swatch(colour: str) -> Markup:
    return tag("i.swatch", style=f"background:{colour}")


def data_table(head: Iterable[Any], rows: Iterable[Iterable[Any]], caption: str) -> Markup:
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    table = tag(
        "table.numbers", tag("thead", tag("tr", (tag("th", name) for name in head))), tag("tbody", body)
    )
    return tag("div.scrolls", table, tabindex=0, role="group", aria_label=caption)


def noise_button(scene: FunctionScene) -> Markup | None:
    """For views that have little to show of a noiseless formula."""
    if scene.target.function is None or scene.spec.noise:
        return None
    return button("Add noise", "noise", float(f"{0.05 * np.ptp(scene.sample.y) or 0.1:.1g}"), ".link")


def stat(name: str, value: Any) -> Markup:
    return tag("span.stat", f"{name} ", tag("b", value))


def laid_out(tools: Any, plots: list[Markup], *remark: Any) -> Markup:
    """A toolbar, plots side by side, and what they show."""
    return join(tag("div.toolbar", tools), tag("div.split", plots), tag("p.remark", remark))


def switch(scene: Scene, option: Choice) -> Markup:
    """A row of buttons, of which one is pressed."""
    chosen = option.of(scene.spec)
    buttons = (
        button(text, option.name, value, id=f"{option.name}-{value}", aria_pressed=flag(value == chosen))
        for value, text in option.labels.items()
    )
    return tag("div.tabs", buttons, role="group", aria_label=option.label)


def dropdown(scene: Scene, option: Choice) -> Markup:
    return select(option.label, option.name, option.labels, option.of(scene.spec))


def slider(scene: Scene, option: Whole, shown: object = None) -> Markup:
    return range_input(option.label, option.name, option.of(scene.spec), option.low, option.high, shown)


def offer(why: str, action: str, patch: Patch) -> View:
    """In place of a view that has nothing to show, the change that would give it something."""
    return View(tag("div.offer", tag("p", why), button(action, "set", patch, ".primary")))


def for_values(draw: Callable[[Any], View]) -> Callable[[Any], View]:
    """For a view that has nothing to say of two classes."""
    why = "This view is about fitting measured values, not classes."
    return lambda scene: (
        offer(why, "Use least squares", {"loss": None}) if scene.spec.classifies else draw(scene)
    )
