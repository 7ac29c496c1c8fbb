"""Numbers and places on the x axis, as they are typed into a field and shown in it."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.arrays import as_floats
from abf_core.errors import InputError
from abf_core.expression import parse

from ..state.scene import Scene
from .markup import tag, value_text
from .plotting import LAST_DAY


def typed_number(text: Any, subject: str) -> float:
    """A number, or a formula for one such as 2pi."""
    try:
        values = parse(str(text))([0.3, 1.7])
    except InputError as error:
        raise InputError(f"In {subject}: {error}") from None
    if not np.isfinite(values[0]) or values[0] != values[1]:
        raise InputError(
            f"{subject.capitalize()} takes numbers, such as -1 or 2pi, and {str(text)[:30]} is not one."
        )
    return float(values[0])


def typed_place(scene: Scene, text: Any, subject: str) -> float | None:
    """A number or, on an axis of dates, a date. An empty field gives None."""
    if not (text := str(text).strip()):
        return None
    if not scene.uncut_target.x_is_date:
        return typed_number(text, subject)
    if date := re.fullmatch(r"\d{4}(-\d\d){0,2}([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?", text, re.ASCII):
        with suppress(ValueError):
            return float(as_floats(np.datetime64(date[0], "us"), subject))
    raise InputError(
        f"{subject.capitalize()} takes dates such as 2010, 2010-06-30 or 2010-06-30 14:00, and not "
        f"{text[:30]}."
    )


def place_field(scene: Scene, control: str, x: float | None, label: str, **attributes: Any) -> Markup:
    text = "" if x is None else field_text(scene, x)
    return tag(
        "input.end",
        type="text",
        id=control,
        data_control=control,
        value=text,
        style=f"width:{max(len(text), 10 if scene.target.x_is_date else 5) + 2}ch",
        aria_label=label,
        autocomplete="off",
        **attributes,
    )


def field_text(scene: Scene, x: float) -> str:
    """With the digits that it takes to place x to a millionth of the domain."""
    a, b = scene.domain
    if scene.target.x_is_date and abs(x) < LAST_DAY:
        return value_text(x, 1e-9, True).removesuffix(".000").removesuffix(":00").removesuffix(" 00:00")
    return f"{x:.{min(7 + int(np.log10(max(abs(a), abs(b), b - a) / (b - a))), 17)}g}"
