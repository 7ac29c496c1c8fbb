"""The ranked table that both tasks' comparisons use."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from markupsafe import Markup

from ...state.density import GAUSSIAN
from ...state.scene import Scene
from ...state.spec import Patch
from ..markup import button, flag, join, tag
from .widgets import swatch


def meter(share: float, colour: str) -> Markup:
    """A bar under a number."""
    return _meter(round(max(2, 100 * share)), colour)


@cache
def _meter(percent: int, colour: str) -> Markup:
    return tag("span.meter", tag("i", style=f"width:{percent}%;background:{colour}"))


def shares(values: Sequence[float | None], margin: float = 0.0) -> list[float]:
    """Where each value lies from the lowest, less a margin, to the highest."""
    known = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
    low, high = min(known) - margin, max(known)
    return [0.0 if value is None else min((value - low) / (high - low or 1), 1) for value in values]


def ranking(head: Sequence[Any], rows: Sequence[Markup], sorted_by: Any = None) -> Markup:
    def order(name: Any) -> str | None:
        return "ascending" if name is sorted_by else None

    return tag(
        "table.ranking",
        tag("thead", tag("tr", (tag("th", name, scope="col", aria_sort=order(name)) for name in head))),
        tag("tbody", rows),
    )


def ranking_row(
    scene: Scene,
    name: str,
    rank: int | None,
    title: str,
    colour: str,
    choice: str | None,
    cells: Sequence[Any],
    provisional: bool = False,
    resized: bool = False,
    folded: bool = False,
) -> Markup:
    """One contender. A click sends its name to the control `choice`; a baseline has none.

    A row is `resized` if its family is on screen at another size.
    """
    selected, pinned = name == scene.spec.family and not resized, name in scene.spec.pins
    label = join(swatch(colour), title)
    if choice is not None:
        label = button(label, choice, name, ".choose", aria_pressed=flag(selected))
    looks = {"selected": selected, "resized": resized, "best": rank == 1, "provisional": provisional}
    can_pin = scene.has_pins and (choice is not None or name == GAUSSIAN)
    return tag(
        "tr" + "".join(f".{look}" for look, shown in looks.items() if shown),
        tag("td", rank or "–"),
        tag("th", label, scope="row"),
        map(_cell, cells),
        _pin(name, title, pinned) if can_pin else tag("td"),
        id=f"row-{name}",
        data_family=name,
        hidden=folded,
    )


@lru_cache(maxsize=4096, typed=True)
def _cell(content: Any) -> Markup:
    return tag("td", tag("span.cell", content))


@lru_cache(maxsize=512)
def _pin(name: str, title: str, pinned: bool) -> Markup:
    about = f"Pin {title} onto the main plot"
    return tag("td", button("", "pin", name, ".pin", aria_pressed=flag(pinned), aria_label=about))


def waiting_row(title: str, colour: str, name: str, columns: int) -> Markup:
    return _row_without_figures(
        title, colour, name, tag("td", "computing…", colspan=columns), aria_busy="true"
    )


def idle_row(title: str, colour: str, name: str, columns: int, why: str, pinned: bool) -> Markup:
    """A family of the user's choice that cannot compete. If it is pinned, it can be unpinned."""
    cells = tag("td", why, colspan=columns - 1), _pin(name, title, True) if pinned else tag("td")
    return _row_without_figures(title, colour, name, *cells)


def _row_without_figures(title: str, colour: str, name: str, *cells: Markup, **more: Any) -> Markup:
    head = tag("th", swatch(colour), title, scope="row")
    return tag("tr.waiting", tag("td"), head, cells, id=f"row-{name}", data_family=name, **more)


def toggle_pin(scene: Scene, name: Any) -> Patch:
    pins = scene.spec.pins
    return {"pins": [pin for pin in pins if pin != name] if name in pins else [*pins, name]}
