"""The target: the slider and list of built-in ones, and the expression field with its formula."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markupsafe import Markup
from pydantic import TypeAdapter

from abf_core.errors import InputError

from ...state.scene import Scene
from ...state.sources import UNIT_DOMAIN
from ...state.spec import DRAWING, OWN_TABLE, Patch, as_text
from ...state.target_parameters import Setting, as_items, read_target
from ..formulas import as_read, formula_field
from ..markup import button, join, tag
from ..thumbnails import target_thumbnail
from ..typed_numbers import typed_number
from .base import Control, Track, picker

ABOUT = (
    "What is being approximated. Slide through the built-in targets, type a formula in x, "
    "draw one on the plot, or load a table under Data. Any other letter in a formula gets its own slider."
)
_NAME_AND_VALUE = TypeAdapter(tuple[str, Any])


def track(scene: Scene) -> Track:
    """The user's own target stands before the built-in ones, so that each of those keeps its position."""
    labels, target = scene.target_labels(), scene.spec.target
    if target not in labels:
        return Track("Target", ["", *labels], 0, "Your own", first=-1, labels={"": "Your own"} | labels)
    return Track("Target", list(labels), list(labels).index(target), labels[target], labels=labels)


def draw(scene: Scene) -> Markup:
    """A formula's picker is the same for all its samples."""
    spec = scene.spec
    key = (
        repr((spec.task, spec.target, spec.values, scene.shown_range))
        if scene.target.text
        else scene.memory.fingerprint
    )
    return scene.work.live.get(
        f"picker {key}",
        lambda: target_picker(scene, ABOUT, target_thumbnail(scene)),
        lambda markup: 2 * len(markup),
    )


def target_picker(scene: Scene, about: str, thumb: Markup) -> Markup:
    groups, chosen = scene.target_groups, scene.spec.target
    if chosen not in scene.target_labels():
        groups, chosen = {"Yours": {"": scene.target.label}} | groups, ""
    return picker("target-name", "Target", about, thumb, groups, chosen)


def draw_expression(scene: Scene) -> Markup:
    target = scene.target
    field = formula_field(
        "expression", target.typed, "The target's formula", id="target", placeholder="or type a formula in x"
    )
    if target.typed and target.about:
        return join(field, tag("div.formula.prose", target.about))
    if target.typed:
        sliders = (_parameter(name, setting) for name, setting in target.parameters.items())
        return join(field, as_read(_latex(target.typed)), sliders)
    columns = target.table and button(" by ".join(reversed(target.columns)), "show", "data", ".link")
    return join(field, tag("div.formula.prose", target.about, " ", columns))


@lru_cache(maxsize=256)
def _latex(text: str) -> str:
    return read_target(text).to_latex()


def _parameter(name: str, setting: Setting) -> Markup:
    value, limits = (
        as_text(setting.value),
        {"min": -setting.reach, "max": setting.reach, "step": f"{setting.reach / 100:g}"},
    )
    return tag(
        "div.parameter",
        tag("i", name),
        tag(
            "input",
            type="range",
            id=f"value-{name}",
            data_control=f"value:{name}",
            **limits,
            value=value,
            aria_label=name,
        ),
        tag(
            "input.end",
            type="text",
            id=f"typed-value-{name}",
            data_control=f"typed-value:{name}",
            value=value,
            aria_label=f"{name}, typed",
        ),
    )


def _set_value(scene: Scene, change: Any, setting_for: Callable[[Setting, float], Setting]) -> Patch:
    name, text = _NAME_AND_VALUE.validate_python(change)
    settings = dict(scene.uncut_target.parameters)
    if name not in settings:  # the formula has changed since
        return {}
    return {
        "values": as_items(settings | {name: setting_for(settings[name], typed_number(text, "a parameter"))})
    }


def slide_value(scene: Scene, change: Any) -> Patch:
    return _set_value(scene, change, lambda before, value: Setting(value, before.reach))


def type_value(scene: Scene, change: Any) -> Patch:
    return _set_value(scene, change, lambda _, value: Setting.around(value))


def choose(scene: Scene, name: Any) -> Patch:
    return scene.spec.new_target(name) if name else {}


def type_expression(scene: Scene, text: Any) -> Patch:
    text = str(text).strip()
    if text in scene.target_labels():
        return choose(scene, text)
    if not text or text in (OWN_TABLE, DRAWING):
        raise InputError("Type a formula in x, such as sin(9x), or choose a target from the list.")
    source = scene.uncut_target
    if source.table is not None or source.date_axes:
        return scene.spec.new_target(text)
    domain = scene.spec.domain or source.domain
    return scene.spec.new_target(text, keeping=["domain", "values"]) | {
        "domain": None if domain == UNIT_DOMAIN else domain
    }


TARGET = Control("target-name", draw, track, actions={"target-name": choose}, fields=("target",))
EXPRESSION = Control(
    "expression",
    draw_expression,
    fields=("values",),
    actions={"expression": type_expression, "value": slide_value, "typed-value": type_value},
)
