"""The curse of dimensionality: each family's error at one budget, against the number of inputs."""

from functools import partial

import numpy as np

from abf_core.families.base import Family
from abf_core.settings import Settings
from abf_core.surfaces import SURFACES

from ....runtime.work import Backlog
from ....state.options import Whole
from ....state.surface import SurfaceScene
from ....state.surface_spec import MAX_INPUTS
from ... import theme
from ...controls.surface import dimension_track, scales
from ...figures import axis, figure, label, line, log_axis, upright
from ...markup import graph, join, number, range_input, tag
from ..base import CHOOSING, Panel, View
from ..widgets import offer, slider, stat

BUDGET = Whole("curse.budget", "Parameters", default=65, low=13, high=200)
FIXED, LEARNED = "legendre", "adaptive-sigmoid"
SHOWN = {FIXED: "solid", "bspline": "dash", "random-sigmoid": "dot", "tree": "dot", LEARNED: "solid"}
HEIGHT = 240


def error_share(scene: SurfaceScene, name: str) -> float:
    """The RMSE against the true target, over the target's deviation. NaN if the budget is too small."""
    family = scene.get_family(name)
    if not (count := scene.count_within(family, BUDGET.of(scene.spec))):
        return np.nan
    error = scene.at_effort(family, partial(scene.memory.step, _true_error, family, count, scene=scene)).value
    return error / float(scene.true_points[1].std())


def _true_error(family: Family, count: int, settings: Settings, *, scene: SurfaceScene) -> float:
    return scene.true_errors(scene.fit_with(family, count, settings))[1]


def draw(scene: SurfaceScene) -> View:
    if not scales(scene) or scene.spec.classifies:
        why = "This view needs a target that comes in any number of inputs."
        return offer(why, f"Select {SURFACES['ridge'].label}", scene.spec.new_target("ridge"))
    sizes, backlog = dimension_track(scene).stops, Backlog()
    dashes = SHOWN | {scene.spec.family: "solid"}
    errors = {name: np.full(len(sizes), np.nan) for name in dashes}
    for k in sorted(range(len(sizes)), key=lambda k: abs(sizes[k] - scene.inputs)):
        other = scene.with_inputs(sizes[k])
        for name in dashes:
            with backlog.attempt(name):
                errors[name][k] = max(error_share(other, name), 1e-16)
    colours, traces = list[str](), []
    for name, dash in dashes.items():
        colours.append(
            theme.distinct(theme.colour_of(name), colours) if name not in SHOWN else theme.colour_of(name)
        )
        title, width = label(scene.families[name].label), 3 if dash == "solid" else 1.5
        traces.append(line(sizes, errors[name], colours[-1], title, width, dash, mode="lines+markers"))
    known = np.concatenate([[1.0], *errors.values()])
    chart = figure(
        traces,
        axis("Inputs", dtick=1, range=[sizes[0] - 0.2, MAX_INPUTS + 0.2]),
        log_axis("Error / deviation", np.minimum(known[np.isfinite(known)], 3)),
        shapes=[upright(scene.inputs)],
    )
    here = (
        stat(scene.families[name].label, number(errors[name][sizes.index(scene.inputs)], 2))
        for name in (FIXED, LEARNED)
    )
    inputs = range_input("Inputs", "curse-inputs", scene.inputs, sizes[0], MAX_INPUTS)
    summary = (
        f"Every fit has up to {BUDGET.of(scene.spec)} parameters and {scene.spec.n:,} points. An error of 1 "
        "is no better than a constant. A grid's line ends where two functions along each input are over "
        "the budget."
    )
    html = join(
        tag("div.toolbar", inputs, slider(scene, BUDGET), here),
        graph("curse", summary, HEIGHT),
        tag("p.remark", summary),
    )
    return View(html, {"curse": chart}, bool(backlog))


PANEL = Panel(
    "curse",
    "The curse of dimensionality",
    "A fixed basis must cover every direction, so each new input multiplies the terms that it needs. "
    "Learned units turn to face the directions that matter, and each new input costs them one parameter "
    "apiece.",
    draw,
    scene=SurfaceScene,
    options=(BUDGET,),
    menu=CHOOSING,
    icon="M5 30C12 8 24 7 47 6M5 31C20 30 34 28 47 24",
    actions={"curse-inputs": lambda scene, inputs: {"dimension": inputs}},
    measures={
        "curse_fixed": lambda scene: error_share(scene, FIXED),
        "curse_learned": lambda scene: error_share(scene, LEARNED),
    },
)
