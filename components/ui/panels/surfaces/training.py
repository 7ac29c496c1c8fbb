"""The network's diagram beside its fit, and for a trained network the film of its training."""

from functools import partial
from typing import cast

import numpy as np

from abf_core.arrays import Array
from abf_core.curves.curve import Curve
from abf_core.curves.linked import finish_curve
from abf_core.families.network import NetworkFamily
from abf_core.models.base import Variables
from abf_core.settings import Settings
from abf_core.words import plural

from ....state.fitting import FitScene
from ....state.function import FunctionScene
from ....state.slices import Slice
from ....state.surface import SurfaceScene
from ... import theme
from ...figures import Figure, Trace, as_bytes, axis, figure, held, line, padded
from ...markup import graph, join, number, tag
from ...plotting import compact, model_colour, point_dots, x_axis, x_scale
from ..base import LEARNING, Panel, View
from ..films import frame, player
from .diagram import MOST_UNITS, TILE, diagram, layers_of, traces_of
from .maps import class_dots, heat_map, map_axes

MOST_FRAMES, FILM_SIDE, CURVE_POINTS = 36, 40, 161
FILM_CELLS = 4000  # frames × units
FILM_POINTS = 2000  # on which each frame's loss is measured


def _select_frames(
    family: NetworkFamily, count: int, settings: Settings, *, scene: FitScene
) -> dict[int, Variables]:
    """Return some of the search's steps by index, more of the early ones, which change the most."""
    path = family.replay_search(scene.sample, count, settings, scene.memory)
    frame_count = min(MOST_FRAMES, max(FILM_CELLS // (count * family.layers), 8))
    indices = np.unique(np.geomspace(3, len(path) + 2, frame_count).round().astype(int) - 3)
    return {index: path[index] for index in indices.tolist()}


def _film(scene: FitScene) -> dict[int, Curve]:
    """The curves by their step. Under other losses of the residuals the search has stages, and no film."""
    if not scene.family.is_network or not (scene.spec.classifies or scene.spec.loss == "squared"):
        return {}
    family = cast(NetworkFamily, scene.family)
    frames = scene.at_effort(
        family, partial(scene.memory.step, _select_frames, family, scene.count, scene=scene)
    ).value
    search = family.create_search(scene.sample, scene.settings, scene.memory)
    model = search.model.resize(scene.count)
    points = scene.subsample(FILM_POINTS).sample
    return {
        step: finish_curve(
            points, model.build_curve(points, search.standardized[0], variables), scene.loss.link
        )
        for step, variables in frames.items()
    }


def _places(scene: FitScene, side: int) -> Array:
    if isinstance(scene, SurfaceScene):
        return Slice.of(scene).grid(side).reshape(-1, scene.inputs)
    return np.linspace(*scene.domain, CURVE_POINTS)


def _fit_trace(scene: FitScene, curve: Curve) -> Trace:
    places, limits = _places(scene, FILM_SIDE), padded(scene.sample.y, share=0.02)
    if not isinstance(scene, SurfaceScene):
        return line(
            places * x_scale(scene),
            held(curve(places), limits),
            model_colour(scene),
            width=2.5,
            hoverinfo="skip",
        )
    levels = 255 * np.interp(curve(places), limits, [0, 1]).reshape(FILM_SIDE, FILM_SIDE)
    colours = theme.CHANCES if scene.spec.classifies else theme.VALUES
    return heat_map(
        Slice.of(scene), levels, colours, [0, 255], z=as_bytes(levels), hoverinfo="skip", hovertemplate=""
    )


def _fit_figure(scene: FitScene, fit: Trace) -> Figure:
    if isinstance(scene, FunctionScene):
        return compact(
            figure([fit, point_dots(scene, scene.sample)], x_axis(scene), axis(range=padded(scene.sample.y)))
        )
    assert isinstance(scene, SurfaceScene)
    plane = Slice.of(scene)
    marks = class_dots(scene, plane, 3.5, hoverinfo="skip", showlegend=False) if scene.spec.classifies else []
    return compact(figure([fit, *marks], *map_axes(scene, plane)))


def draw(name: str, scene: FitScene) -> View:
    model, film, places = scene.model, _film(scene), _places(scene, TILE)
    last, names = (
        [*film.values(), model.curve][-2 if film else -1],
        scene.target.titles if isinstance(scene, SurfaceScene) else ["x"],
    )
    layers = layers_of(last, places)
    figures = {
        f"{name}-units": diagram(layers, names),
        f"{name}-fit": _fit_figure(scene, _fit_trace(scene, last)),
    }
    points = scene.subsample(FILM_POINTS).sample
    captions = [
        f"Step {step}: {scene.loss.label} {number(scene.loss.compute_value(points, curve))}"
        for step, curve in film.items()
    ]
    if film:
        units, fit = figures.values()
        pictures = (traces_of(layers_of(curve, places), scene.inputs) for curve in film.values())
        units["frames"] = [frame(k, dict(enumerate(traces))) for k, traces in enumerate(pictures)]
        fit["frames"] = [frame(k, {0: _fit_trace(scene, curve)}) for k, curve in enumerate(film.values())]
    shown = sum(len(layer.values) for layer in layers[:-1])
    summary = (
        f"{plural(scene.inputs, 'input')} at the top, {plural(shown, 'unit')}, and the fit at the foot. Each "
        "thumbnail shows what its unit computes. Blue edges are positive, orange ones negative, and thick "
        "ones large."
    )
    more = model.basis.size > MOST_UNITS + 1 and f" Only the first {MOST_UNITS} are drawn."
    height = 90 + 55 * len(layers)
    plots = (
        graph(f"{name}-units", summary, height),
        graph(f"{name}-fit", "The fit at the chosen step of its training.", min(height, 255)),
    )
    tools = film and tag("div.toolbar", player(name, captions))
    return View(
        join(tools or None, tag("div.split.wide-first", plots), tag("p.remark", summary, more)), figures
    )


PANEL = Panel(
    "network",
    "As a neural network",
    "Any weighted sum of functions is a network with one hidden layer. A trained network also learns the "
    "edges into its units, and Play replays the real steps of the search, from a random start to the last "
    "unit that it added. A dotted edge carries no weight of its own.",
    partial(draw, "network"),
    scene=SurfaceScene,
    menu=LEARNING,
    icon="M6 18L26 5L46 18L26 31ZM6 18H46M26 3v4M26 16v4M26 29v4",
    wanted=lambda scene: scene.family.is_network,
)
