"""The surface task's own controls: its target, its number of inputs, and placing points of two classes."""

from typing import Any

import numpy as np
from markupsafe import Markup
from pydantic import TypeAdapter

from abf_core.errors import InputError
from abf_core.expression import Expression
from abf_core.surfaces import SQUARE, SURFACES

from ...state.classes import class_names
from ...state.spec import OWN_TABLE, Patch
from ...state.surface import SurfaceScene
from ...state.surface_spec import MAX_INPUTS
from .. import theme
from ..formulas import as_read, formula_field
from ..markup import button, join, tag
from ..thumbnails import surface_thumbnail
from . import pointer, sample, target
from .base import Control, Track, slider_control

ABOUT = (
    "What is being approximated. Slide through the built-in surfaces and classes, type a formula in x and y "
    "or in x_1 to x_10, or load a table under Data."
)
LONGEST_TYPESET = 70  # characters
_CLASS_AND_TAP = TypeAdapter(tuple[int, pointer.Tap])


def draw_target(scene: SurfaceScene) -> Markup:
    def build() -> Markup:
        return target.target_picker(scene, ABOUT, surface_thumbnail(scene))

    return scene.keep("picker", build, lambda markup: 2 * len(markup))


def draw_expression(scene: SurfaceScene) -> Markup:
    source = scene.target
    field = formula_field(
        "expression",
        source.typed,
        "The target's formula",
        id="target",
        placeholder="or type a formula in x and y",
    )
    if isinstance(source.function, Expression) and not (
        source.about and len(source.function.text) > LONGEST_TYPESET
    ):
        return join(field, as_read(source.function.to_latex()))
    columns = source.table and button(
        f"{source.columns[-1]} by {scene.inputs} inputs", "show", "data", ".link"
    )
    return join(field, tag("div.formula.prose", source.about, " ", columns))


def type_expression(scene: SurfaceScene, typed: Any) -> Patch:
    text, domain = str(typed).strip(), scene.target.domain
    if not text or text == OWN_TABLE:
        raise InputError(
            "Type a formula in x and y, such as sin(3x) cos(2y), or choose a target from the list."
        )
    kept = {} if text in scene.target_labels() else {"domain": None if domain == SQUARE else domain}
    loss = {"loss": scene.spec.loss} if kept and scene.target.function else {}
    return scene.spec.new_target(text) | kept | loss


def scales(scene: SurfaceScene) -> bool:
    return scene.spec.target in SURFACES and SURFACES[scene.spec.target].scales


def dimension_track(scene: SurfaceScene) -> Track:
    least = SURFACES[scene.spec.target].least_inputs if scales(scene) else 2
    return Track("Inputs", range(least, MAX_INPUTS + 1), scene.inputs - least, str(scene.inputs), first=least)


def tools(scene: SurfaceScene) -> Markup:
    if not scene.takes_clicks:
        return Markup()
    named = enumerate(zip(class_names(scene.target), theme.CLASS_COLOURS, strict=True))
    buttons = (
        tag(
            "button.quiet",
            tag("i.swatch", style=f"background:{colour}"),
            "Add",
            id=f"place-{label}",
            data_tool=f"place:{label}",
            aria_label=f"Add points of {name}",
            title=f"Click to add {('a blue', 'an orange')[label]} point, or on any point to remove it",
        )
        for label, (name, colour) in named
    )
    return join(buttons, pointer.undo_button(scene))


def place(scene: SurfaceScene, change: Any) -> Patch:
    label, touch = _CLASS_AND_TAP.validate_python(change)
    if not scene.takes_clicks:
        raise InputError("Points can be placed for two classes in two inputs.")
    distances = np.linalg.norm((scene.points.x - touch.at) / touch.reach, axis=1)
    origin = int(scene.points.origins[distances.argmin()]) if distances.min() <= 1 else None
    where = (pointer.rounded(at, high - low) for at, (low, high) in zip(touch.at, scene.box, strict=True))
    return pointer.edit(scene, origin, [*where, int(label > 0)])


TARGET = Control(
    "target-name",
    draw_target,
    target.track,
    SurfaceScene,
    {"target-name": target.choose, "place": place},
    ("target",),
)
EXPRESSION = Control(
    "expression", draw_expression, scene=SurfaceScene, actions={"expression": type_expression}
)
DIMENSION = slider_control(
    "dimension", dimension_track, "How many inputs the target has.", scene=SurfaceScene, shown=scales
)
RESAMPLE = Control(
    "spacing",
    lambda scene: sample.resample_button(sample.why_fixed(scene)),
    scene=SurfaceScene,
    actions={"resample": sample.resample},
    fields=("seed",),
)
