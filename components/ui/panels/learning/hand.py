"""Place the centres by hand while the weights refit, then let the optimiser continue from there."""

from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.curves.units import Snapshot, Units
from abf_core.errors import InputError
from abf_core.families.units import cell_midpoints
from abf_core.regression.sizing import MOST_ADAPTIVE
from abf_core.studies.landscape import even_widths, weighted
from abf_core.studies.race import variable_projection
from abf_core.words import plural

from ....state.function import FunctionScene
from ....state.options import Choice, Text, Whole
from ....state.spec import Patch
from ... import theme
from ...figures import PRESENTATION_SCALE, Figure
from ...markup import button, graph, join, number, range_input, tag
from ...plotting import model_colour, place_text, x_scale
from ..base import LEARNING, Panel, View
from ..widgets import HEIGHT, stat
from .units import UnitPlot, adaptive, needs_plain_search, optimum

STOPS = 200  # across the domain
WIDTH_STOPS, STOPS_TO_DOUBLE = 16, 4
TIE = 1e-3

CENTRES = Text("hand.centres", "Centres")
WIDTH = Whole("hand.width", "Width", default=0, low=-WIDTH_STOPS, high=WIDTH_STOPS)
CONTINUE = Choice("hand.continue", "Continue", {"0": "Let the optimiser continue", "1": "Back to my fit"})


def stops(scene: FunctionScene) -> list[int]:
    """Where the handles are. They start evenly spaced, and again so when the count changes."""
    given = CENTRES.of(scene.spec).split(",")
    if given == [""] or len(given) != scene.count:
        return [round(stop) for stop in cell_midpoints((0, STOPS), scene.count)]
    return [_stop(text) for text in given]


def _stop(value: Any) -> int:
    text = str(value)
    if not (text.isdecimal() and len(text) < 9 and int(text) <= STOPS):
        raise InputError(f'"hand.centres" must list whole numbers from 0 to {STOPS}.')
    return int(text)


def yours(scene: FunctionScene) -> Snapshot:
    family, (a, b) = adaptive(scene), scene.domain
    widths = even_widths(family, scene.domain, scene.count, 2 ** (WIDTH.of(scene.spec) / STOPS_TO_DOUBLE))
    widths = np.maximum(widths, scene.settings.width or 0.0)
    centres = a + (b - a) * np.array(stops(scene)) / STOPS
    return weighted(
        scene.subsample().sample, Units(family.shape, scene.domain, centres, widths, scene.spec.intercept)
    )


def finished(scene: FunctionScene) -> tuple[Snapshot, int]:
    """Where the optimiser goes from the handles, and in how many steps."""
    points = scene.subsample()
    run = variable_projection(
        points.sample, adaptive(scene), yours(scene).units, scene.settings, scene.memory
    )
    return run.states[-1], run.steps[-1]


@needs_plain_search
def draw(scene: FunctionScene) -> View:
    points, mine = scene.subsample(), yours(scene)
    rival, plot = optimum(scene, points), UnitPlot(scene, points.sample, 280)
    traces = [
        plot.curve(rival, model_colour(scene), name="Optimiser", width=1.5, dash="dot"),
        plot.curve(mine, theme.BLUE, name="You"),
    ]
    floor = points.sample.exact_sse
    scores = [stat("Your SSE", number(mine.sse)), stat("Optimiser's", number(rival.sse))]
    last, verdict = (
        mine,
        f"Drag a handle, or use the arrow keys. {_verdict('Your', mine.sse, rival.sse, floor)}",
    )
    continues = CONTINUE.of(scene.spec) == "1"
    if continues:
        last, steps = finished(scene)
        traces.append(plot.curve(last, theme.GREEN, name="Continued", dash="dash"))
        scores.append(stat("Continued", number(last.sse)))
        verdict = (
            f"It took {plural(steps, 'step')} from your start. {_verdict('That', last.sse, rival.sse, floor)}"
        )
    traces.append(plot.units(last, theme.faded(theme.GREEN if continues else theme.BLUE, 0.7)))
    chart = plot.figure(traces)
    chart["layout"]["legend"]["x"] = 0
    chart["layout"]["margin"]["autoexpand"] = False  # the handles are laid over the axis
    chart["layout"]["xaxis"]["range"] = [end * x_scale(scene) for end in scene.domain]
    summary = f"Your fit has SSE {number(mine.sse)}, and the optimiser's {number(rival.sse)}."
    board = tag("div.board", graph("hand", summary, HEIGHT), _handles(scene, mine, chart))
    phases = adaptive(scene).shape.harmonic and " A wave's centre is its phase."
    remark = tag("p.remark", verdict, phases, points.note)
    return View(join(_toolbar(scene, continues), tag("p.caption", scores), board, remark), {"hand": chart})


def _verdict(whose: str, sse: float, rival: float, exact: float) -> str:
    """Losses up to `exact` are rounding error."""
    if max(sse, rival) <= exact:
        return f"{whose} fit ties with the optimiser's: both are exact."
    if sse < rival * (1 - TIE):
        return f"★ {whose} fit beats the optimiser's."
    if sse <= rival * (1 + TIE):
        return f"{whose} fit ties with the optimiser's."
    if sse > 1e12 * rival:
        return "The optimiser's fit is exact, or all but."
    return f"{whose} loss is {number(sse / rival)} times the optimiser's."


def _toolbar(scene: FunctionScene, continues: bool) -> Markup:
    stop, family = WIDTH.of(scene.spec), adaptive(scene)
    shown = f"×{2 ** (stop / STOPS_TO_DOUBLE):.2g}"
    label = "Periods" if family.shape.harmonic else "Width"
    return tag(
        "div.toolbar",
        family.has_width and range_input(label, "hand-width", stop, -WIDTH_STOPS, WIDTH_STOPS, shown),
        button(
            CONTINUE.labels[CONTINUE.of(scene.spec)],
            CONTINUE.name,
            None if continues else "1",
            ".primary",
            id="hand-continue",
        ),
        button("Reset", "set", dict.fromkeys((CENTRES.name, WIDTH.name, CONTINUE.name)), id="hand-reset"),
    )


def _handles(scene: FunctionScene, mine: Snapshot, chart: Figure) -> Markup:
    """One slider for each centre, so that mouse, finger, keyboard and screen reader all work."""
    scale, margin = PRESENTATION_SCALE if scene.spec.present else 1, chart["layout"]["margin"]
    sliders = (
        tag(
            "input",
            type="range",
            id=f"hand-centre-{k}",
            data_control=f"hand-centre-{k}",
            min=0,
            max=STOPS,
            value=stop,
            aria_label=f"Centre {k + 1}",
            aria_valuetext=place_text(scene, mine.units.centres[k]),
        )
        for k, stop in enumerate(stops(scene))
    )
    return tag("div.handles", sliders, style=f"inset:{' '.join(f'{margin[s] * scale}px' for s in 'trbl')}")


def move(unit: int, scene: FunctionScene, stop: Any) -> Patch:
    if unit >= scene.count:
        raise InputError(f"There is no centre {unit + 1} to move.")
    moved = stops(scene)
    moved[unit] = _stop(stop)
    return {CENTRES.name: ",".join(map(str, moved)), CONTINUE.name: None}


PANEL = Panel(
    "hand",
    "Beat the optimiser",
    "You choose the centres and one width for all; least squares finds the best weights at once. The "
    "optimiser can then take over, moving every centre and width downhill from where you left them.",
    draw,
    scene=FunctionScene,
    options=(CENTRES, WIDTH, CONTINUE),
    menu=LEARNING,
    icon="M4 30C12 30 12 10 18 10S24 30 30 30H48M18 4V32M36 18H46M43 15l3 3l-3 3",
    actions={
        "hand-width": lambda scene, stop: {WIDTH.name: stop, CONTINUE.name: None},
        **{f"hand-centre-{unit}": partial(move, unit) for unit in range(MOST_ADAPTIVE)},
    },
    measures={
        "hand_sse": lambda scene: yours(scene).sse,
        "continued_sse": lambda scene: finished(scene)[0].sse,
        "continued_steps": lambda scene: finished(scene)[1],
        "optimiser_sse": lambda scene: optimum(scene, scene.subsample()).sse,
    },
)
