"""The basis: its type, count, width, intercept and ridge."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from abf_core.families import FAMILIES
from abf_core.families.base import Family
from abf_core.families.laws import LAWS
from abf_core.regression.sizing import highest_count, thinned_counts, usable_counts

from ...state.fit_spec import MAX_LAYERS
from ...state.fitting import FitScene, highest_on_page
from ...state.function import FunctionScene
from ...state.own_families import YOUR_OWN
from ...state.scene import SKETCH_GRID, BasisChoice, Scene
from ...state.spec import Patch
from ...state.surface import SurfaceScene
from .. import theme
from ..formulas import formula_field
from ..markup import button, checkbox, explain, join, number, tag
from ..thumbnails import thumbnail
from ..typed_numbers import field_text, typed_place
from .base import Control, Track, heading, nearest, picker, slider_control
from .own import OFFERS, take_offer

# Widths as shares of the domain, twelve to a decade.
WIDTH_SHARES = [float(f"{10 ** (power / 12):.2g}") for power in range(-36, 13)]
GRID_WIDTHS = [share for share in WIDTH_SHARES if share >= 0.1]  # in spacings


def family_track(scene: Scene) -> Track:
    labels, chosen = {name: choice.label for name, choice in scene.choices.items()}, scene.spec.family
    return Track("Basis type", list(labels), list(labels).index(chosen), labels[chosen], labels=labels)


def own_track(scene: FunctionScene) -> Track:
    """The user's own families, and a law on screen, stand before the others, which keep their positions."""
    own = scene.spec.own_families | (
        {} if scene.family.name in scene.choices else {scene.family.name: scene.family}
    )
    labels = {name: one.label for name, one in (own | FAMILIES).items()}
    index = list(labels).index(scene.family.name)
    return Track("Basis type", list(labels), index, scene.family.label, first=-len(own), labels=labels)


def draw_family(scene: Scene) -> Markup:
    name = scene.spec.family
    return _cached(scene, (type(scene).__name__, name), lambda: _picker(scene, name, scene.choices[name], {}))


def draw_with_own(scene: FunctionScene) -> Markup:
    spec, family = scene.spec, scene.family

    def draw() -> Markup:
        offers = {
            name: label for name, label in OFFERS.items() if not getattr(spec, name.removeprefix("new-"))
        }
        own = {name: one.label for name, one in spec.own_families.items() if name not in LAWS}
        groups = {YOUR_OWN: own | offers, "Laws": {name: law.label for name, law in LAWS.items()}}
        chosen = BasisChoice(family.label, family.group, family.about, family.sketch(SKETCH_GRID))
        return _picker(scene, family.name, chosen, groups)

    return _cached(scene, (family.name, spec.model, spec.shape), draw)


def _cached(scene: Scene, key: object, draw: Callable[[], Markup]) -> Markup:
    return scene.work.live.get(f"family picker {key!r}", draw, lambda markup: 2 * len(markup))


def _picker(scene: Scene, name: str, chosen: BasisChoice, more: dict[str, dict[str, str]]) -> Markup:
    groups: dict[str, dict[str, str]] = {}
    for key, choice in scene.choices.items():
        groups.setdefault(choice.group, {})[key] = choice.label
    about = f"The kind of function that the fit is made of. {chosen.label}: {chosen.about}"
    return picker(
        "family", "Basis type", about, thumbnail(chosen.sketch, theme.colour_of(name)), groups | more, name
    )


def choose_family(scene: FitScene, name: Any) -> Patch:
    """A count that is too high for one family comes back with the next that allows it."""
    if str(name) in OFFERS and isinstance(scene, FunctionScene):
        return take_offer(scene, name)
    wanted = scene.spec.uncut_count or scene.spec.count
    count = min(wanted, highest_count(scene.get_family(name)))
    return {"family": name, "width": None, "count": count, "uncut_count": wanted if wanted > count else None}


def count_track(scene: FitScene) -> Track:
    """High counts thin out, to leave room for the low ones. Any count can be typed."""
    stops = _counts(scene.family)
    why_not = "set by the formula" if scene.shows_model else "set by the knots" if scene.knots else None
    return Track("Count", stops, nearest(stops, scene.count), str(scene.count), why_not, first=1)


@lru_cache(maxsize=256)
def _counts(family: Family) -> list[int]:
    return usable_counts(family, thinned_counts(highest_on_page(family)))


def layers_track(scene: FitScene) -> Track:
    layers = scene.spec.layers
    return Track("Layers", range(1, MAX_LAYERS + 1), layers - 1, str(layers), first=1)


def layers_shown(scene: FitScene) -> bool:
    return scene.family.can_deepen or scene.spec.layers > 1


def count_field(track: Track) -> Markup:
    return tag(
        "input.count",
        type="number",
        id="count-field",
        data_control="count",
        value=track.shown,
        min=track.stops[0],
        max=track.stops[-1],
        aria_label=f"{track.label}, typed",
    )


def automatic(name: str, value: object, how: str, reset: str | None = None) -> Markup:
    """Says that a value is chosen for the user, or offers to go back to that."""
    if value is None:
        return tag("span.why-not", how)
    return button("reset", name, reset, ".link", aria_label=f"Reset the {name}")


@lru_cache(maxsize=256)
def _widths(length: float) -> list[float]:
    return [length if share == 1 else float(f"{share * length:.3g}") for share in WIDTH_SHARES]


def width_track(scene: FitScene) -> Track:
    family = scene.family
    stops = GRID_WIDTHS if scene.inputs > 1 else _widths(scene.domain[1] - scene.domain[0])
    if not family.has_width:
        return Track(
            "Width", stops, 0, "none", "not for a model" if scene.shows_model else "not for this family"
        )
    width = scene.spec.width or family.usual_width(scene.sample.domain, scene.count)
    return Track(
        family.width_label, stops, nearest(stops, width or 0), number(width) if width else "no limit"
    )


def width_value(scene: FitScene) -> Markup:
    return join(
        automatic("width", scene.spec.width, "" if scene.family.adaptive else "default"),
        tag("b", width_track(scene).shown),
    )


def draw_intercept(scene: FitScene) -> Markup:
    why_not = "set by the formula" if scene.shows_model else "built in" if scene.family.has_constant else None
    about = "Adds one constant to a family that lacks one, at the cost of one parameter."
    return tag(
        "div.heading",
        checkbox(
            "Intercept",
            "intercept",
            (scene.spec.intercept or bool(why_not)) and not scene.shows_model,
            why_not,
        ),
        explain("intercept", "Intercept", about),
        tag("span.value", tag("span.why-not", why_not)),
    )


def draw_knots(scene: FunctionScene) -> Markup:
    if "knots" not in scene.family.options:
        return Markup()
    about = (
        "Inner knots of your own, separated by spaces or commas. Repeat one to allow a sharper bend there."
    )
    text = ", ".join(field_text(scene, knot) for knot in scene.spec.knots)
    return heading(
        "knots",
        "Knots",
        about,
        formula_field("knots", text, "Knots", id="knots", placeholder="evenly spaced"),
    )


def type_knots(scene: FunctionScene, text: Any) -> Patch:
    parts = re.split(r"[,;]" if scene.target.x_is_date else r"[,;\s]", str(text)[:4000])
    return {"knots": [typed_place(scene, part, "a knot") for part in parts if part.strip()]}


KNOTS = Control(
    "given-knots", draw_knots, scene=FunctionScene, actions={"knots": type_knots}, fields=("knots",)
)
FAMILY = Control("family", draw_with_own, own_track, FunctionScene, {"family": choose_family})
COUNT = slider_control(
    "count",
    count_track,
    "How many basis functions the fit may use. An adaptive unit, knot or pole costs two or three parameters.",
    lambda scene: count_field(count_track(scene)),
    scene=FitScene,
    actions={"count": lambda scene, count: {"count": count, "uncut_count": None}},
)
WIDTH = slider_control(
    "width",
    width_track,
    "In the units of x, or for a grid in its spacings: the width of a fixed sigmoid or Gaussian, the "
    "Fourier period, or the narrowest width or shortest period that an adaptive unit may learn.",
    width_value,
    scene=FitScene,
    shown=lambda scene: scene.inputs == 1 or scene.family.has_width,
)
INTERCEPT = Control("intercept", draw_intercept, scene=FitScene)
SURFACE_FAMILY = Control("family", draw_family, family_track, SurfaceScene, {"family": choose_family})
LAYERS = slider_control(
    "layers",
    layers_track,
    "The hidden layers of a network of sigmoids or ReLUs. Each has Count units, and feeds the next.",
    scene=FitScene,
    shown=layers_shown,
)
