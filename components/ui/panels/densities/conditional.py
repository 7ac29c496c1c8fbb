"""A conditional density as a heat map over its scatter plot, and the slice at one value of the parent."""

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array, Domain
from abf_core.density import Conditional, Density
from abf_core.density.observed.sample import central_range
from abf_core.words import plural

from ....state.density import PARENT, DensityScene
from ....state.options import Whole
from ....state.spec import OWN_TABLE
from ... import theme
from ...figures import Figure, axis, column_axis, dots, figure, held, line, packed, scale_of, thinned
from ...markup import button, decimal, graph, join, select, tag, value_text
from ...plotting import model_colour, x_scale
from ..base import LEARNING, Panel, View
from ..widgets import dropdown, slider
from .figure import curve_grid, curve_top, heap_labels
from .pairs import EXAMPLE, EXAMPLES, FIT, SIZE, SIZES, PairSource, choose_source, opening, pair_source

PARENT_STEPS, CHILD_STEPS = 120, 120
AT = Whole("conditional.at", "Slice at", default=PARENT_STEPS * 3 // 4, low=0, high=PARENT_STEPS)


def draw(scene: DensityScene) -> View:
    source = pair_source(scene)
    model = source.model(FIT.of(scene.spec) == "average")
    across = model.parent_domain if source.truth else central_range(source.pairs.parent)
    at = float(np.linspace(*across, PARENT_STEPS + 1)[AT.of(scene.spec)])
    at_text = value_text(at, (across[1] - across[0]) / PARENT_STEPS, source.parent.is_date)
    given = model.given(at)
    figures = {
        "conditional": _heat_map(source, model, across, at),
        "slice": _slice(source, given, at, at_text),
    }

    summary = (
        f"The plain fit cuts the parent into {plural(len(model.densities), 'interval')}: "
        f"{model.n_params} parameters, BIC {decimal(model.bic)}."
    )
    if model.average:
        summary = f"In this average the child moves and stretches with its parent. {summary}"
    low, median, high = given.quantile([0.025, 0.5, 0.975]).tolist()
    low_text, median_text, high_text = (
        value_text(value, (high - low) / 50, source.child.is_date) for value in (low, median, high)
    )
    there = (
        f"Where the parent is {at_text}, the child's median is {median_text}, and 95% of it lies from "
        f"{low_text} to {high_text}."
    )
    return View(
        join(
            source.scene is not scene and _other_data(scene, source),
            _toolbar(scene, source, at_text),
            tag("div.split", graph("conditional", summary, 225), graph("slice", there, 225)),
            tag("p.remark", there, " ", summary),
        ),
        figures,
    )


def _heat_map(source: PairSource, model: Conditional, across: Domain, at: float) -> Figure:
    pairs, up, colour = source.pairs, source.scene.shown_range, model_colour(source.scene)
    x, y = np.linspace(*across, PARENT_STEPS + 1), np.linspace(*up, CHILD_STEPS)
    parent_scale, y_scale = scale_of(source.parent.is_date), scale_of(source.child.is_date)
    heights = model.pdf(y[:, None], x)
    heat = {
        "type": "heatmap",
        "x": packed(x * parent_scale),
        "y": packed(y * y_scale),
        "z": packed(heights),
        "colorscale": [[0, theme.faded(colour, 0)], [1, theme.faded(colour, 0.85)]],
        "showscale": False,
        "zmin": 0,
        "zmax": _darkest(heights[~pairs.child.in_heap(y)]),
        "name": "",
        "zhoverformat": ".3g",
    }
    cuts = np.array(() if model.average else model.splits) * parent_scale
    ends, rows = np.array(up) * y_scale, thinned(pairs.parent.values, pairs.child.values)
    points = pairs.parent.values[rows] * parent_scale, pairs.child.values[rows] * y_scale
    strokes = np.repeat(cuts, 3), np.tile([*ends, np.nan], len(cuts))
    traces = [
        heat,
        line(*strokes, theme.AXIS, width=1, dash="dash", hoverinfo="skip"),
        dots(*points, theme.POINTS, size=3, hoverinfo="skip"),
        line([at * parent_scale] * 2, ends, theme.ORANGE),
    ]
    return figure(
        traces,
        column_axis(source.parent.name, source.parent.is_date, across),
        column_axis(source.child.name, source.child.is_date, up),
    )


def _darkest(heights: Array) -> float:
    """A few sharp slices may not bleach all the others."""
    return float(np.quantile(heights.max(axis=0, initial=1e-300), 0.75))


def _slice(source: PairSource, given: Density, at: float, at_text: str) -> Figure:
    shown, scale, heaps = source.scene.shown_range, x_scale(source.scene), source.pairs.child.heaps
    grid = curve_grid(given, shown)
    curve = given.pdf(grid)
    truth = source.truth.pdf(grid, at) if source.truth else None
    limits = [0, 1.1 * max(curve_top(grid, curve, heaps), 0 if truth is None else truth.max())]
    traces = [line(grid * scale, held(curve, limits), theme.ORANGE, f"At {at_text}", 2.5)]
    if truth is not None:
        traces.insert(0, line(grid, truth, theme.faded(theme.TARGET, 0.5), "True density", 7))
    return figure(
        traces,
        column_axis(source.child.name, source.child.is_date, shown),
        axis("Density", range=limits),
        annotations=heap_labels(given, heaps, limits[1], scale),
    )


def _other_data(scene: DensityScene, source: PairSource) -> Markup:
    other = source.scene
    why = "" if scene.parents else ", which has no second variable to depend on"
    return tag(
        "p.remark",
        f"The main plot shows {scene.target.label}{why}. These pairs are {other.target.label}. ",
        button("Show them in the main plot", EXAMPLE.name, other.spec.target, ".link", id="show-pairs"),
    )


def _toolbar(scene: DensityScene, source: PairSource, at_text: str) -> Markup:
    choices = {name: scene.target_labels()[name] for name in EXAMPLES}
    if scene.own_table and scene.parents:
        choices = {OWN_TABLE: scene.own_table.name} | choices
    parents = {name: name[:60] for name in source.scene.parents[:500]}
    return tag(
        "div.toolbar",
        select(EXAMPLE.label, EXAMPLE.name, choices, source.scene.spec.target),
        len(parents) > 1 and select(PARENT.label, PARENT.name, parents, source.parent.name),
        dropdown(scene, FIT),
        source.truth and source.scene is not scene and slider(scene, SIZE, f"{SIZES[SIZE.of(scene.spec)]:,}"),
        slider(scene, AT, at_text),
    )


PANEL = Panel(
    "conditional",
    "A conditional density",
    "The density of the main plot's variable, the child, given another, its parent. The plain fit cuts the "
    "parent's domain for as long as BIC improves, and gives each interval its own MoTBF. This is the link of "
    "a two-node Bayesian network, parent → child. The smooth average predicts better.",
    draw,
    scene=DensityScene,
    options=(EXAMPLE, SIZE, PARENT, FIT, AT),
    menu=LEARNING,
    icon="M4 32H48M6 30C10 8 16 8 20 30M18 30C23 2 29 2 34 30M32 30C36 14 42 14 46 30",
    opening=opening,
    actions={EXAMPLE.name: choose_source},
    measures={"intervals": lambda scene: len(pair_source(scene).model(average=False).densities)},
)
