"""Local minima: where random starts end, and the loss over the centres of two units."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.curves.units import Snapshot, Units
from abf_core.errors import InputError
from abf_core.studies.descents import Descent, local_minima
from abf_core.studies.landscape import even_widths, pair_surface, weighted
from abf_core.words import plural

from ....runtime.work import Backlog
from ....state.function import FunctionScene
from ....state.options import Choice, Whole
from ....state.spec import Patch
from ... import theme
from ...figures import Figure, axis, dots, figure, line, log_axis, packed, positive, ring, star
from ...markup import button, graph, number, range_input
from ...plotting import compact, model_colour, place_text, x_axis, x_scale
from ..base import LEARNING, Panel, View
from ..widgets import HEIGHT, laid_out, slider, switch
from .units import UnitPlot, adaptive, needs_plain_search, optimum

STARTS, STARTS_AT_ONCE, START_POINTS = 24, 8, 300
SAME_LOSS = 1.01  # ends within this ratio count as one level
PLACES = 51
NARROWINGS = (0.1, 0.25)  # wider units would favour a cancelling pair, which hides the mirror image

SHOW = Choice("minima.show", "Show", {"starts": "Starts", "surface": "Surface"})
RANK = Whole("minima.rank", "Start", default=STARTS, low=1, high=STARTS)
CELL = Whole("minima.cell", "Cell", default=0, low=0, high=PLACES**2 - 1)


def descents(scene: FunctionScene, starts: int = STARTS) -> list[Descent]:
    """Best first."""
    points, settings = scene.subsample(START_POINTS), replace(scene.settings, seed=scene.spec.seed)
    found = local_minima(points.sample, adaptive(scene), scene.count, settings, starts, scene.memory)
    return sorted(found, key=lambda descent: descent.end.sse)


def levels(scene: FunctionScene, found: list[Descent]) -> int:
    """How many clearly different losses the starts end at. Exact fits count as one."""
    floor = 1e-20 * scene.subsample(START_POINTS).sample.centred.total_squares
    losses = np.maximum([descent.end.sse for descent in found], floor)
    count, lowest = 0, -1.0
    for loss in losses:
        if loss > SAME_LOSS * lowest:
            count, lowest = count + 1, loss
    return count


@needs_plain_search
def draw(scene: FunctionScene) -> View:
    return _starts(scene) if SHOW.of(scene.spec) == "starts" else _surface(scene)


def _starts(scene: FunctionScene) -> View:
    points = scene.subsample(START_POINTS)
    searched, found = optimum(scene, points).sse, descents(scene, STARTS_AT_ONCE)
    with Backlog().attempt():
        for starts in range(2 * STARTS_AT_ONCE, STARTS + 1, STARTS_AT_ONCE):
            found = descents(scene, starts)
    rank = min(RANK.of(scene.spec), len(found))
    chosen, ranks = found[rank - 1], list(range(1, len(found) + 1))
    *losses, ours = positive([*(descent.end.sse for descent in found), searched])
    clickable: dict[str, Any] = {"customdata": ranks, "meta": {"set": {}, "field": RANK.name}}
    strip = figure(
        [
            line([0, STARTS + 1], [ours, ours], theme.BLUE, "Our search", 1.5, "dash", hoverinfo="skip"),
            dots(
                ranks,
                losses,
                model_colour(scene),
                "Random",
                8,
                hovertemplate="%{y}<extra></extra>",
                **clickable,
            ),
            ring(rank, losses[rank - 1], model_colour(scene)),
        ],
        axis("Starts, best first", range=[0, STARTS + 1], showgrid=False),
        log_axis("Final SSE", [*losses, ours]),
    )
    plot = UnitPlot(scene, points.sample)
    fit = plot.figure(
        [
            plot.curve(chosen.start, theme.BLUE, name="Start", width=1.5, dash="dot"),
            plot.curve(chosen.end, model_colour(scene), name="End"),
            plot.units(chosen.end, theme.faded(model_colour(scene), 0.7)),
        ]
    )
    summary = (
        f"{len(found)} random starts end at {plural(levels(scene, found), 'level')} of loss, from "
        f"{number(found[0].end.sse)} to {number(found[-1].end.sse)}. Our search reaches {number(searched)}."
    )
    one = f"Number {rank} fell from {number(chosen.start.sse)} to {number(chosen.end.sse)}."
    tools = [
        switch(scene, SHOW),
        slider(scene, RANK),
    ]
    plots = [graph("starts", summary, HEIGHT), graph("start", one, HEIGHT)]
    html = laid_out(tools, plots, summary, " ", one, " Click a dot to see its fit.", points.note)
    return View(html, {"starts": compact(strip), "start": fit}, more=len(found) < STARTS)


class Surface(NamedTuple):
    """The loss of two units. Where their widths differ, each goes to the centre that it suits better."""

    pair: Units
    places: Array
    either: Array  # the SSE with the first width at the row's place, and the second at the column's

    @property
    def losses(self) -> Array:
        return np.minimum(self.either, self.either.T)

    @property
    def lowest(self) -> tuple[int, int]:
        first, second = sorted(divmod(int(self.losses.argmin()), PLACES))
        return first, second


def surface(scene: FunctionScene) -> Surface:
    points, places = scene.subsample(), np.linspace(*scene.domain, PLACES)
    family = adaptive(scene)
    if family.shape.harmonic:  # only the right periods give the phases anything to fit
        pairs = [optimum(scene, points, 2).units]
    else:
        narrowest = scene.settings.width or 0.0
        choices = (np.maximum(even_widths(family, scene.domain, 2, share), narrowest) for share in NARROWINGS)
        pairs = [
            Units(family.shape, scene.domain, places[:2], widths, scene.spec.intercept) for widths in choices
        ]
    surfaces = [(pair, pair_surface(points.sample, pair, places)) for pair in pairs]
    pair, losses = min(surfaces, key=lambda surface: surface[1].min())
    return Surface(pair, places, losses)


def _cell(scene: FunctionScene, found: Surface) -> tuple[int, int]:
    first, second = found.lowest
    return divmod(replace(CELL, default=first * PLACES + second).of(scene.spec), PLACES)


def fit_at_cell(scene: FunctionScene, found: Surface) -> Snapshot:
    i, j = _cell(scene, found)
    widths = found.pair.widths[:: 1 if found.either[i, j] <= found.either[j, i] else -1]
    return weighted(
        scene.subsample().sample, replace(found.pair, centres=found.places[[i, j]], widths=widths)
    )


def _surface(scene: FunctionScene) -> View:
    found, points = surface(scene), scene.subsample()
    (i, j), state, plot = _cell(scene, found), fit_at_cell(scene, found), UnitPlot(scene, points.sample)
    fit = plot.figure(
        [
            plot.curve(state, model_colour(scene)),
            plot.units(state, theme.BLUE, slice(1), 2, name="Unit 1"),
            plot.units(state, theme.GREEN, slice(1, 2), 2, dash="dash", name="Unit 2"),
        ]
    )
    first, second = (place_text(scene, place) for place in found.places[[i, j]])
    here = f"With centres at {first} and {second} the SSE is {number(state.sse)}."
    summary = (
        "Swapping two units changes nothing, so each minimum (★) has a mirror image; k units give k! copies."
    )
    tools = [
        switch(scene, SHOW),
        range_input("Unit 1", "minima-first", i, 0, PLACES - 1, first),
        range_input("Unit 2", "minima-second", j, 0, PLACES - 1, second),
        button("Swap", CELL.name, j * PLACES + i, id="minima-swap"),
    ]
    plots = [graph("surface", summary, HEIGHT), graph("pair", here, HEIGHT)]
    figures = {"surface": _heat_map(scene, found, i, j), "pair": fit}
    return View(laid_out(tools, plots, summary, " ", here, points.note), figures)


def _heat_map(scene: FunctionScene, found: Surface, i: int, j: int) -> Figure:
    places, (low, high), depths = (
        found.places * x_scale(scene),
        found.lowest,
        np.log10(positive(found.losses)),
    )
    ends = [float(depths.min()), float(depths.max())]
    heat = {
        "type": "heatmap",
        "x": packed(places),
        "y": packed(places),
        "z": packed(depths),
        "customdata": np.arange(PLACES**2).reshape(PLACES, PLACES).T.tolist(),
        "meta": {"set": {}, "field": CELL.name},
        "hoverinfo": "none",
        "colorscale": [[0, "#123a63"], [0.35, theme.BLUE], [1, "#e4effa"]],
        "colorbar": {
            "title": {"text": "SSE", "side": "right"},
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 2,
            "tickvals": ends,
            "ticktext": [number(10**end, 2) for end in ends],
        },
    }
    traces = [
        heat,
        line(places[[0, -1]], places[[0, -1]], theme.TARGET, width=1, dash="dash", hoverinfo="skip"),
        star(places[low], places[high], theme.AMBER, "Lowest"),
        star(places[high], places[low], theme.AMBER, ""),
        ring(places[i], places[j], theme.ORANGE),
    ]
    sides = (
        x_axis(scene, nticks=4, showgrid=False) | {"title": axis(f"Centre {k}")["title"]} for k in (1, 2)
    )
    return compact(figure(traces, *sides))


def move(which: int, scene: FunctionScene, place: Any) -> Patch:
    if str(place) not in map(str, range(PLACES)):
        raise InputError(f"A centre on the loss surface must be a whole number from 0 to {PLACES - 1}.")
    cell = list(_cell(scene, surface(scene)))
    cell[which] = int(place)
    return {CELL.name: cell[0] * PLACES + cell[1]}


PANEL = Panel(
    "minima",
    "Local minima",
    "Once centres and widths are learned the loss has many valleys, and a descent stays in the one where it "
    "starts. Each start here takes at most 100 steps, and the seed draws new ones. The surface is that of a "
    "two-unit model of fixed widths, with the best weights at every pair of centres; click it to see a fit.",
    draw,
    scene=FunctionScene,
    options=(SHOW, RANK, CELL),
    menu=LEARNING,
    icon="M3 5C10 28 15 26 20 15S28 33 34 32S44 16 49 5",
    actions={"minima-first": partial(move, 0), "minima-second": partial(move, 1)},
    measures={
        "best_start": lambda scene: descents(scene)[0].end.sse,
        "median_start": lambda scene: float(np.median([descent.end.sse for descent in descents(scene)])),
        "worst_start": lambda scene: descents(scene)[-1].end.sse,
        "chosen_start": lambda scene: descents(scene)[RANK.of(scene.spec) - 1].end.sse,
        "start_levels": lambda scene: levels(scene, descents(scene)),
        "surface_sse": lambda scene: fit_at_cell(scene, surface(scene)).sse,
        "surface_lowest": lambda scene: float(surface(scene).losses.min()),
    },
)
