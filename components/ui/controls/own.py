"""The user's own model and shape. Their fields appear once they are chosen as the basis type."""

from typing import Any

from markupsafe import Markup

from abf_core.expression.model import parse_model
from abf_core.families.base import Family
from abf_core.families.shapes import parse_shape

from ...state.function import FunctionScene
from ...state.own_families import SHAPE, typed_models, typed_shapes
from ...state.spec import Patch
from ..formulas import as_read, formula_field
from ..markup import button, join
from .base import Control, heading

OFFERS = {"new-model": "Type a model…", "new-shape": "Type a shape…"}
FIRST_MODEL, FIRST_SHAPE = "a exp(-b x) + c", "1/(1 + z^2)"
MODEL_ABOUT = (
    "A formula in x whose other letters are fitted, such as a + b ln(x) or A exp(-x/τ) cos(ωx + φ). It "
    "needs no starting values. Separate up to four with semicolons, and they are all ranked."
)
SHAPE_ABOUT = (
    "A formula in z, which stands for (x - centre) / width. It becomes two families: one of evenly spaced "
    "copies, and one whose copies learn their centres and widths."
)


def draw_model(scene: FunctionScene) -> Markup:
    """A law on screen shows its formula, which becomes the user's own once it is edited."""
    family, typed = scene.family, scene.spec.model
    if not (scene.shows_model or typed):
        return Markup()
    is_law = scene.shows_model and family.name not in typed_models(typed)
    return join(
        heading("model", "Model", MODEL_ABOUT, not is_law and _remove_button("model")),
        formula_field("model", family.formula if is_law else typed, "The model's formula", id="model"),
        scene.shows_model and as_read(parse_model(family.formula).to_latex()),
    )


def draw_shape(scene: FunctionScene) -> Markup:
    if not (text := scene.spec.shape):
        return Markup()
    return join(
        heading("shape", "Shape", SHAPE_ABOUT, _remove_button("shape")),
        formula_field("shape", text, "The shape's formula", id="shape"),
        scene.spec.family in typed_shapes(text) and as_read(parse_shape(text).to_latex(), "z"),
    )


def _remove_button(name: str) -> Markup:
    return button("remove", name, "", ".link", id=f"remove-{name}", aria_label=f"Remove your {name}")


def type_model(scene: FunctionScene, text: Any) -> Patch:
    """The model that was edited comes on screen."""
    before, after = typed_models(scene.spec.model), typed_models(text := str(text).strip())
    edited = [name for name in after if name not in before or before[name].formula != after[name].formula]
    return {"model": text} | _showing(scene, before, after, edited[-1:])


def type_shape(scene: FunctionScene, text: Any) -> Patch:
    before, after = typed_shapes(scene.spec.shape), typed_shapes(text := str(text).strip())
    fresh = [SHAPE] if after and scene.spec.family not in after else []
    return {"shape": text} | _showing(scene, before, after, fresh)


def _showing(
    scene: FunctionScene, before: dict[str, Family], after: dict[str, Family], fresh: list[str]
) -> Patch:
    spec, gone = scene.spec, before.keys() - after.keys()
    patch: Patch = {"pins": [pin for pin in spec.pins if pin not in gone]}
    if fresh or spec.family in gone:
        family = next(iter([*fresh, *after]), None)
        patch |= {"family": family or spec.defaults()["family"], "width": None} | (
            {} if family else {"count": None}
        )
    return patch


def take_offer(scene: FunctionScene, name: str) -> Patch:
    if name == "new-shape":
        return type_shape(scene, FIRST_SHAPE) | {"count": max(scene.spec.count, 3)}
    return type_model(scene, scene.family.formula if scene.shows_model else FIRST_MODEL)


MODEL = Control(
    "own-model", draw_model, scene=FunctionScene, actions={"model": type_model}, fields=("model",)
)
OWN_SHAPE = Control(
    "own-shape", draw_shape, scene=FunctionScene, actions={"shape": type_shape}, fields=("shape",)
)
