"""The sample: its domain, size, noise and spacing."""

from typing import Any

from markupsafe import Markup

from ...state.fitting import FitScene
from ...state.function import FunctionScene
from ...state.scene import Scene
from ...state.spec import MAX_POINTS, Patch
from ...state.surface import SurfaceScene
from ...state.surface_spec import CLICKS
from ..markup import button, join, number, options, tag
from ..typed_numbers import place_field, typed_place
from .base import Control, Track, heading, nearest, slider_control

SIZES = [*range(5, 31), 35, 41, 50, 60, 75, 101, 125, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000, 3000]
SIZES.append(MAX_POINTS)
NOISES = [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 2, 5, 10]
SPACINGS = {"even": "Even", "random": "Random", "chebyshev": "Chebyshev"}
FROM_TABLE = "set by the table"


def why_fixed(scene: Scene) -> str | None:
    if scene.spec.target == CLICKS:
        return "set by your points"
    return None if scene.target.table is None or scene.target.sampled else FROM_TABLE


def size_track(scene: Scene) -> Track:
    n = scene.spec.n
    return Track("Sample size", SIZES, nearest(SIZES, n), f"{n:,}", why_fixed(scene))


def noise_track(scene: FitScene) -> Track:
    noise = scene.spec.noise
    return Track(
        "Noise", NOISES, nearest(NOISES, noise), number(noise) if noise else "none", why_fixed(scene)
    )


def draw_domain(scene: Scene) -> Markup:
    about = (
        "The interval of x, or of each input. Its ends may be formulas, such as -pi or 2pi. A table's "
        "rows outside it are left out."
    )
    start, end = (
        place_field(scene, f"domain-{side}", x, f"Domain: {side}")
        for side, x in zip(("from", "to"), scene.domain, strict=True)
    )
    return heading("domain", "Domain", about, start, "to", end)


def set_end(scene: Scene, text: Any, side: int) -> Patch:
    if (end := typed_place(scene, text, "the domain")) is None:
        return {"domain": None} | _removals_kept(scene)
    ends = list(scene.spec.domain or scene.target.domain or scene.domain)
    ends[side] = end
    return {"domain": ends} | _removals_kept(scene)


def _removals_kept(scene: Scene) -> Patch:
    """A new domain renumbers the points. A formula's are then new ones, but a table's rows stay the same."""
    spec = scene.spec
    if not spec.removed:
        return {}
    rows = scene.points.rows.tolist()
    return {
        "removed": None,
        "removed_rows": [*spec.removed_rows, *(rows[k] for k in spec.removed if k < len(rows))],
    }


def resample_button(why_not: str | None) -> Markup:
    return button("New sample", "resample", id="new-sample", disabled=bool(why_not), title=why_not)


def resample(scene: Scene, _: Any) -> Patch:
    return {"seed": scene.spec.seed + 1, "removed": None, "removed_rows": None}


def draw_spacing(scene: FunctionScene) -> Markup:
    spec, fixed = scene.spec, why_fixed(scene)
    random = spec.noise or spec.spacing == "random"
    again = resample_button(
        fixed or (None if random else "Nothing is random yet: add noise, or space the points at random.")
    )
    about = (
        "Where the points lie. Chebyshev points (of the second kind) crowd towards the ends, which tames "
        "polynomials. New sample draws the noise and any random points afresh, so it needs one of them."
    )
    menu = tag(
        "select",
        options(SPACINGS, spec.spacing),
        id="spacing",
        data_control="spacing",
        aria_label="Spacing",
        disabled=bool(fixed),
        title=fixed,
    )
    return join(heading("spacing", "Spacing", about, menu), again)


DOMAIN = Control(
    "domain",
    draw_domain,
    shown=lambda scene: not isinstance(scene, SurfaceScene) or bool(scene.target.function),
    actions={
        "domain-from": lambda scene, text: set_end(scene, text, 0),
        "domain-to": lambda scene, text: set_end(scene, text, 1),
    },
)
SIZE = slider_control(
    "n",
    size_track,
    "How many points the fit gets to see.",
    actions={"n": lambda scene, n: {"n": n, "removed": None, "removed_rows": None}},
)
NOISE = slider_control(
    "noise",
    noise_track,
    "The standard deviation of the Gaussian noise added to each y. Built-in classes have it added to their "
    "inputs.",
    scene=FitScene,
)
SPACING = Control(
    "spacing", draw_spacing, scene=FunctionScene, actions={"resample": resample}, fields=("spacing", "seed")
)
