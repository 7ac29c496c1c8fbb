"""What the plots of a scene share: its colour, its x axis and its pinned curves."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np

from abf_core.arrays import Array, Domain, even_rows
from abf_core.data.dataset import Dataset

from ..runtime.work import Backlog
from ..state.function import FunctionScene
from ..state.scene import Scene
from . import theme
from .figures import Figure, Trace, axis, column_axis, dots, held, left_margin, line, scale_of, thinned
from .markup import value_text

MOST_DOTS = 250
LAST_DAY = 1e7  # a learned centre may lie beyond any calendar


def model_colour(scene: Scene) -> str:
    return theme.colour_of(scene.spec.family)


def x_scale(scene: Scene) -> float:
    return scale_of(scene.target.x_is_date)


def on_axes(scene: Scene, x: Array, y: Array) -> list[Array]:
    """Points in the units in which the browser reports places on the main plot: decades on a log axis."""
    pairs = ("x", x * x_scale(scene)), ("y", y)
    return [np.log10(np.maximum(v, 1e-300)) if axis in scene.log_axes else v for axis, v in pairs]


def off_axes(scene: Scene, x: Array, y: Array) -> list[Array]:
    """The inverse of `on_axes`."""
    pairs = ("x", x / x_scale(scene)), ("y", y)
    return [10 ** np.clip(v, -99, 99) if axis in scene.log_axes else v for axis, v in pairs]


def x_axis(scene: Scene, shown: Domain | None = None, **more: Any) -> dict[str, Any]:
    """The axis of the scene's x. Multiply values by `x_scale` before drawing them on it."""
    (a, b), target = shown or scene.domain, scene.target
    name = target.columns[0] if target.columns else ""
    return column_axis(name, target.x_is_date, (a - (b - a) / 100, b + (b - a) / 100), **more)


def x_text(scene: Scene, x: float) -> str:
    return value_text(x, 1 if scene.target.x_is_date else abs(x) / 1e5, scene.target.x_is_date)


def pinned_traces(
    scene: Scene, curve_of: Callable[[str], tuple[Array, Array, str, str] | None], limits: list[float]
) -> tuple[list[Trace], bool]:
    """The pinned curves that are ready, and whether any is to come. A curve is x, y, a title and a colour."""
    traces, backlog, used = [], Backlog(), [model_colour(scene)]
    for name, dash in zip(scene.spec.pins, cycle(theme.DASHES)):
        with backlog.attempt(name):
            if name != scene.spec.family and (curve := curve_of(name)):
                x, y, title, colour = curve
                used.append(theme.distinct(colour, used))
                traces.append(line(x * x_scale(scene), held(y, limits), used[-1], title, 2, dash))
    return traces, bool(backlog)


def zoom_revision(scene: Scene) -> str:
    """A zoom lasts for as long as this stays the same."""
    spec = scene.spec
    return (
        f"{spec.task} {spec.target} {spec.data} {scene.target.columns} {scene.shown_range} {scene.log_axes}"
    )


def compact(chart: Figure) -> Figure:
    """For a plot of half a card's width, whose legend must stay on one line."""
    chart["layout"]["margin"]["l"] = max(52, left_margin(chart["layout"]))
    chart["layout"]["legend"] |= {"x": -0.12, "font": {"size": 11}}
    return chart


def point_dots(scene: FunctionScene, sample: Dataset) -> Trace:
    rows = even_rows(sample.n, MOST_DOTS)
    return dots(sample.x[rows] * x_scale(scene), sample.y[rows], theme.TARGET, size=4, hoverinfo="skip")


def place_text(scene: Scene, x: float) -> str:
    """A place on the x axis, to about a hundredth of the domain."""
    a, b = scene.domain
    return value_text(x, (b - a) / 100, scene.target.x_is_date and abs(x) < LAST_DAY)


def shown_rows(scene: Scene) -> np.ndarray:
    """The points that the main plot draws."""
    points = scene.points
    rows = scene.keep("shown rows", lambda: thinned(points.x, points.y), lambda rows: 500 + rows.nbytes)
    return np.union1d(rows, np.flatnonzero(points.origins < 0)) if scene.spec.added else rows


def y_axis(scene: Scene, title: str, limits: list[float], **more: Any) -> dict[str, Any]:
    """The axis of the scene's y. Dates are drawn in days, as the residuals are, and labelled as dates."""
    if "y" in scene.target.date_axes:
        ticks = np.linspace(limits[0], limits[1], 9)[1::2].tolist()
        ticks = [round(tick) for tick in ticks] if ticks[1] - ticks[0] >= 1 else ticks
        more |= {
            "tickvals": ticks,
            "ticktext": [value_text(tick, ticks[1] - ticks[0], True) for tick in ticks],
        }
    return axis(title, range=limits, **more)


def sketch_traces(scene: Scene) -> list[Trace]:
    """The curve that a student drew as a prediction."""
    heights = scene.spec.sketch
    x = np.linspace(*scene.domain, len(heights)) * x_scale(scene)
    return [line(x, heights, "#7d4fc2", "Your sketch", 2.5, "dash")] if heights else []
