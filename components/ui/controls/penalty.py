"""The penalty of the family on screen: its kind, and its strength."""

import math
from contextlib import suppress
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from abf_core.settings import PENALTIES

from ...runtime.work import Preparing
from ...state.fitting import FitScene
from ...state.spec import Patch
from ..markup import button, explain, flag, join, number, options, tag
from .base import Control, Track, heading

LABELS = {"ridge": "Ridge", "smoothing": "Curvature", "lasso": "Lasso"}
ABOUT = (
    "A penalty that is added to the loss, times λ. Ridge shrinks the weights, curvature straightens the "
    "curve, and the lasso sets weights to zero. For adaptive units the ridge is called weight decay. Auto "
    "chooses a ridge by the evidence, and the others by generalised cross-validation. BIC charges for the "
    "effective number of parameters."
)


def field_of(scene: FitScene) -> str:
    """The link's parameter that the slider sets."""
    spec = scene.spec
    if scene.family.adaptive:
        return "decay"
    return next((name for name in PENALTIES if getattr(spec, name)), spec.penalty)


def setting_of(scene: FitScene) -> str:
    return "ridge" if scene.family.adaptive else field_of(scene)


def label_of(scene: FitScene) -> str:
    return LABELS.get(field_of(scene), "Weight decay")


def why_no_penalty(scene: FitScene) -> str | None:
    if setting_of(scene) not in scene.family.options:
        return "not for a model" if scene.shows_model else "not for this family"
    if not scene.loss.has_likelihood or (scene.family.adaptive and scene.spec.loss != "squared"):
        return "by the evidence" if scene.family.is_network else "not with this loss"
    return None


def strengths(scene: FitScene) -> list[float]:
    """From too weak to matter to strong enough to flatten the fit, in the units of these points."""
    sample, (a, b) = scene.sample, scene.sample.domain
    units = {"smoothing": ((b - a) / 5) ** 3, "lasso": float(sample.y.std()) or 1}.get(field_of(scene), 1)
    return _ladder(round(math.log10(min(max(units * sample.mass / sample.n, 1e-85), 1e95))))


@lru_cache(maxsize=64)
def _ladder(shift: int) -> list[float]:
    return [float(f"{digit}e{power + shift}") for power in range(-10, 3) for digit in (1, 3)]


def track(scene: FitScene) -> Track:
    stops, strength, why_not = strengths(scene), getattr(scene.spec, field_of(scene)), why_no_penalty(scene)
    if strength == "auto":
        strength = 0.0
        with suppress(Preparing):
            strength = scene.model.strength
    distances = [abs(math.log(stop / strength)) for stop in stops] if strength else []
    index = 1 + distances.index(min(distances)) if strength else 0
    default = "built in" if scene.family.is_network else "none"
    return Track(label_of(scene), [0.0, *stops], index, number(strength, 2) if strength else default, why_not)


def draw(scene: FitScene) -> Markup:
    now, field = track(scene), field_of(scene)
    is_auto = getattr(scene.spec, field) == "auto"
    auto = button(
        "auto", "ridge", 0 if is_auto else "auto", ".auto", id="auto-penalty", aria_pressed=flag(is_auto)
    )
    value = (
        tag("span.why-not", now.why_not) if now.why_not else join(auto, tag("b", now.shown, id="strength"))
    )
    if scene.family.adaptive or scene.shows_model:
        return heading("ridge", now.label, ABOUT, value)
    return tag("div.heading", _kinds(field), explain("ridge", "Penalty", ABOUT), tag("span.value", value))


@lru_cache(maxsize=4)
def _kinds(chosen: str) -> Markup:
    return tag(
        "select.name", options(LABELS, chosen), id="penalty", data_control="penalty", aria_label="Penalty"
    )


def choose_kind(scene: FitScene, name: Any) -> Patch:
    """Strengths of different kinds have different units, so the new one is chosen automatically."""
    return dict.fromkeys(PENALTIES) | {"penalty": name} | ({name: "auto"} if name in PENALTIES else {})


def set_strength(scene: FitScene, strength: Any) -> Patch:
    field = field_of(scene)
    return {field: strength} | ({"penalty": field} if field in PENALTIES else {})


PENALTY = Control(
    "ridge",
    draw,
    track,
    FitScene,
    {"ridge": set_strength, "penalty": choose_kind},
    (*PENALTIES, "decay", "penalty"),
)
