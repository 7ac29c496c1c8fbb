"""The vector (3, 2, 5) approximated along one, two and three axes."""

from typing import Any

import numpy as np

from abf_core.arrays import Array
from abf_core.studies.geometry import Projection, project, slanted_axes

from ....state.options import Whole
from ....state.scene import Scene
from ... import theme
from ...figures import Figure, Trace, axis, dots, figure, line
from ...markup import graph, number, tag
from ..base import GEOMETRY, Panel, View
from ..widgets import HEIGHT, data_table, laid_out, slider

VECTOR = np.array([3.0, 2.0, 5.0])
NAMES = ("e₁", "e₂", "e₃")
AXIS_LENGTH = 5.6
TILT = np.radians(22)


AXES = Whole("projection.axes", "Axes", default=1, low=1, high=3)
ANGLE = Whole("projection.angle", "Angle e₁ to e₂", default=90, low=20, high=90)
TURN = Whole("projection.turn", "Turn", default=15, low=0, high=90)


def projected(scene: Scene, count: int | None = None) -> Projection:
    return project(VECTOR, slanted_axes(ANGLE.of(scene.spec))[:, : count or AXES.of(scene.spec)])


def draw(scene: Scene) -> View:
    count, angle, turn = AXES.of(scene.spec), ANGLE.of(scene.spec), TURN.of(scene.spec)
    now = projected(scene)
    tools = [slider(scene, AXES), slider(scene, ANGLE, f"{angle}°"), slider(scene, TURN, f"{turn}°")]
    steps = [projected(scene, k) for k in range(1, count + 1)]
    rows = (
        [k, *map(_rounded, step.weights), *["–"] * (3 - k), _rounded(step.distance)]
        for k, step in enumerate(steps, 1)
    )
    summary = (
        f"The closest point to f = (3, 2, 5) is ({', '.join(map(_rounded, now.shadow))}), "
        f"at a distance of {_rounded(now.distance)}."
    )
    moral = (
        "The axes are at right angles, so each weight is ⟨f, e⟩, and a new axis changes no earlier weight."
        if angle == 90
        else "e₂ leans towards e₁, so they compete: adding e₂ changes the weight of e₁."
    )
    table = data_table(["Axes", "Weight of e₁", "of e₂", "of e₃", "Error"], rows, "Weights")
    plots = [
        graph("projection", summary, HEIGHT + 20),
        tag("div.beside", table, tag("p", summary), tag("p", moral)),
    ]
    chart = _figure(now, slanted_axes(angle), np.radians(turn))
    credit = "The example is from Langseth, Nielsen and Salmerón's slides (PGM 2012)."
    return View(laid_out(tools, plots, credit), {"projection": chart})


def _rounded(value: float) -> str:
    return number(round(value, 9) + 0.0)


def _figure(now: Projection, axes: Array, turn: float) -> Figure:
    sine, cosine = np.sin(turn), np.cos(turn)
    camera = np.array([[-sine, cosine, 0], [-cosine * np.sin(TILT), -sine * np.sin(TILT), np.cos(TILT)]])
    origin, count = np.zeros(3), len(now.weights)

    def path(corners: Any, colour: str, width: float, dash: str = "solid", **more: Any) -> Trace:
        x, y = camera @ np.transpose(corners)
        return line(x, y, colour, width=width, dash=dash, hoverinfo="skip", **more)

    def arrow(tip: Array, colour: str, width: float) -> Trace:
        head = {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, 8 + 2 * width],
            "color": colour,
            "opacity": 1,
        }
        return path([origin, tip], colour, width, mode="lines+markers", marker=head | {"line": {"width": 0}})

    def text(place: Array, words: str, side: str) -> Trace:
        x, y = camera @ place[:, None]
        return dots(x, y, theme.INK, mode="text", text=[words], textposition=side, hoverinfo="skip")

    ends = AXIS_LENGTH * axes.T
    traces = [
        arrow(end, theme.POINTS if k < count else theme.AXIS, 1.5 if k < count else 0.7)
        for k, end in enumerate(ends)
    ]
    if count > 1:
        floor = [origin, ends[0], ends[0] + ends[1], ends[1], origin]
        traces.insert(0, path(floor, theme.GRID, 0, fill="toself", fillcolor=theme.faded(theme.BLUE, 0.1)))
    legs = np.cumsum([origin, *(axes[:, :count] * now.weights).T], axis=0)
    traces += [
        path(legs, theme.BLUE, 1.5, "dot"),
        path([now.shadow, VECTOR], theme.PINK, 2, "dash", name="Error"),
        arrow(VECTOR, theme.ORANGE, 4),
        arrow(now.shadow, theme.BLUE, 2.5),
        text(VECTOR, "f", "top right"),
        text(now.shadow, "closest point" * (count < 3), "bottom right" if count == 2 else "top left"),
        *(text(1.1 * end, name, "middle center") for end, name in zip(ends, NAMES, strict=True)),
    ]
    return figure(
        traces,
        axis(visible=False, range=[-6.5, 6.5]),
        axis(visible=False, range=[-3.3, 6.3], scaleanchor="x"),
        margin=dict.fromkeys("lrtb", 2),
        legend={"x": 0, "y": 1, "itemclick": False, "itemdoubleclick": False},
    )


PANEL = Panel(
    "projection",
    "Projecting a vector",
    "The best approximation of a vector along some axes is its shadow on them, and the error stands at right "
    "angles to every one. Functions behave in the same way, with ⟨u, v⟩ = ∫ u v dx as the inner product.",
    draw,
    options=(AXES, ANGLE, TURN),
    menu=GEOMETRY,
    icon="M4 30L16 18H48L36 30ZM16 26L34 4V23L16 26",
    measures={
        "projection_error": lambda scene: projected(scene).distance,
        "projection_first_weight": lambda scene: float(projected(scene).weights[0]),
        "projection_last_weight": lambda scene: float(projected(scene).weights[-1]),
    },
)
