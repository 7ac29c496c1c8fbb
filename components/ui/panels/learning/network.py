"""The adaptive model drawn as a neural network with one hidden layer, one edge for each parameter."""

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array
from abf_core.curves.units import Snapshot
from abf_core.words import plural

from ....state.function import FunctionScene
from ... import theme
from ...markup import graph, join, number, tag
from ...plotting import model_colour, place_text
from ..base import LEARNING, Panel, View
from ..widgets import for_values
from .units import UnitPlot, adaptive, layered, needs_adaptive, snapshot_of

Place = tuple[float, float]

WIDTH, HEIGHT = 300, 240
INPUT, BIAS, OUTPUT, CONSTANT = (22, 85), (22, 165), (278, 120), (240, 218)
END_RADIUS = 14
# The diagram carries its own look, for a saved picture. On the page, the theme's colours replace these.
PENS = {
    "line.edge": {"stroke": theme.BLUE},
    "line.edge.negative": {"stroke": theme.ORANGE, "stroke_dasharray": "5 3"},
    "line.fixed": {"stroke": theme.INK, "stroke_dasharray": "1 3"},
}


@layered("network")
@for_values
@needs_adaptive
def draw(scene: FunctionScene) -> View:
    state = snapshot_of(scene.model)
    plot = UnitPlot(scene, scene.subsample().sample)
    traces = [
        plot.curve(state, model_colour(scene)),
        *(
            plot.units(state, theme.unit_colour(k), slice(k, k + 1))
            | {"uid": f"unit-{k}", "hoverinfo": "none"}
            for k in range(scene.count)
        ),
    ]
    chart = plot.figure(traces)
    summary = (
        f"One input, {plural(scene.count, 'hidden unit')} and one output: "
        f"{plural(scene.n_params, 'edge')}, one for each parameter."
    )
    key = " Solid edges are positive and dashed ones negative; thicker is larger within a layer."
    fixed = not adaptive(scene).has_width and " The dotted ones are fixed at ±1, and are not counted."
    plots = tag(
        "div.split",
        diagram(scene, state, summary),
        graph("network", "The fit, and beneath it the curve of each hidden unit.", HEIGHT),
    )
    hint = "Point at a unit, or reach it with Tab, to light up its curve."
    caption = tag("p.caption", hint, data_hint=hint)
    return View(join(caption, plots, tag("p.remark", summary, key, fixed)), {"network": chart})


def diagram(scene: FunctionScene, state: Snapshot, summary: str) -> Markup:
    """Unit k computes shape(slope · x + bias), with slope = 1 / width and bias = -centre / width."""
    units, has_width = state.units, adaptive(scene).has_width
    weights = state.weights[units.intercept :]
    slopes, biases = 1 / units.widths, -units.centres / units.widths
    pitch = min((HEIGHT - 8) / scene.count, 44)
    groups = []
    for k in range(scene.count):
        place = (WIDTH / 2, HEIGHT / 2 + pitch * (k - (scene.count - 1) / 2))
        width = f"{'period' if adaptive(scene).shape.harmonic else 'width'} {number(units.widths[k])}"
        facing = "facing right" if units.widths[k] > 0 else "facing left"
        text = (
            f"Unit {k + 1}: centre {place_text(scene, units.centres[k])}, {width if has_width else facing}, "
            f"output weight {number(weights[k])}."
        )
        parts = [
            _edge(INPUT, place, slopes[k], slopes) if has_width else _line("line.fixed", INPUT, place, 1),
            _edge(BIAS, place, biases[k], biases),
            _edge(place, OUTPUT, weights[k], state.weights),
            _node(place, min(0.44 * pitch, END_RADIUS), k + 1 if pitch >= 18 else ""),
        ]
        groups.append(
            tag(
                "g.unit",
                parts,
                data_unit=k,
                style=f"--unit:{theme.unit_colour(k)}",
                tabindex=0,
                role="img",
                aria_label=text,
            )
        )
    ends = [_node(INPUT, END_RADIUS, "x"), _node(BIAS, END_RADIUS, "1"), _node(OUTPUT, END_RADIUS, "y")]
    if units.intercept:
        ends = [
            _edge(CONSTANT, OUTPUT, state.weights[0], state.weights),
            _node(CONSTANT, END_RADIUS, "1"),
            *ends,
        ]
    return tag(
        "svg.network",
        groups,
        ends,
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        font_family=theme.FONT,
        font_size=12,
        text_anchor="middle",
        role="group",
        aria_label=summary,
        data_diagram=True,
    )


def _edge(start: Place, end: Place, value: float, layer: Array) -> Markup:
    share = abs(value) / (float(np.abs(layer).max()) or 1)
    return _line("line.edge.negative" if value < 0 else "line.edge", start, end, 0.8 + 2.4 * share)


def _line(name: str, start: Place, end: Place, width: float) -> Markup:
    x1, y1, x2, y2, thickness = (f"{value:.1f}" for value in (*start, *end, width))
    return tag(name, x1=x1, y1=y1, x2=x2, y2=y2, stroke_width=thickness, **PENS[name])


def _node(place: Place, radius: float, text: object) -> Markup:
    x, y = (f"{value:.1f}" for value in place)
    return join(
        tag("circle", cx=x, cy=y, r=f"{radius:.1f}", fill="#fff", stroke=theme.INK),
        tag("text", text, x=x, y=y, dy="0.35em"),
    )


PANEL = Panel(
    "network",
    "As a neural network",
    "A weighted sum of adaptive units is a network with one hidden layer. A unit's edge from x carries "
    "1 / width, its edge from the constant carries -centre / width, and its edge to y carries its weight.",
    draw,
    scene=FunctionScene,
    menu=LEARNING,
    icon="M6 18L26 5L46 18L26 31ZM6 18H46M26 3v4M26 16v4M26 29v4",
    measures={
        "network_edges": lambda scene: adaptive(scene).n_params(scene.count, scene.spec.intercept),
    },
)
