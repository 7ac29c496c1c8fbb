"""The fit as a surface that can be rotated. The browser loads the code for it when it first meets one."""

import numpy as np

from ....state.slices import Slice
from ....state.surface import SurfaceScene
from ... import theme
from ...figures import axis, figure, label, packed, padded
from ...markup import graph, join, tag
from ..base import GEOMETRY, Panel, View
from .maps import SIDE, heat_map, map_axes, shadows, shown_rows

HEIGHT = 400


def draw(scene: SurfaceScene) -> View:
    plane, rows, limits = Slice.of(scene), shown_rows(scene), padded(scene.points.y, share=0.02)
    colours = theme.SIGNED if scene.spec.classifies else theme.VALUES
    low, high = padded(scene.points.y, share=0.3)
    heights = np.clip(scene.model.predict(plane.grid(SIDE)), low, high)
    grid = heat_map(plane, heights, colours, limits)
    look = {
        "cmin": limits[0],
        "cmax": limits[1],
        "colorscale": colours,
        "showscale": False,
        "hoverinfo": "skip",
    }
    traces = [{"type": "surface", **{name: grid[name] for name in "xyz"}, **look}]
    if scene.inputs == 2:
        places = dict(
            zip("xyz", map(packed, (*shadows(scene, plane, rows), scene.points.y[rows])), strict=True)
        )
        marker = {"size": 2, "color": theme.POINTS}
        traces.append(
            {"type": "scatter3d", "mode": "markers", "marker": marker, "hoverinfo": "skip", **places}
        )
    output = label(scene.target.columns[-1][:24]) if scene.target.columns else "Fit"
    titles = [*(one["title"]["text"] for one in map_axes(scene, plane)), output]
    axes = {
        f"{name}axis": {
            "title": {"text": title},
            "color": theme.TARGET,
            "gridcolor": theme.TARGET,
            "nticks": 5,
            "showspikes": False,
        }
        for name, title in zip("xyz", titles, strict=True)
    }
    view = {
        "aspectratio": {"x": 1.3, "y": 1.3, "z": 0.7},
        "camera": {"eye": {"x": -1.2, "y": -1.6, "z": 0.9}, "center": {"z": -0.2}},
    }
    chart = figure(
        traces,
        axis(visible=False),
        axis(visible=False),
        scene=axes | view,
        uirevision="kept",
        dragmode="turntable",
    )
    chart["layout"]["margin"] = dict.fromkeys("lrtb", 0)
    summary = f"{scene.model.title} as a surface over {titles[0]} and {titles[1]}."
    return View(
        join(graph("relief", summary, HEIGHT), tag("p.remark", "Drag to rotate it.")), {"relief": chart}
    )


PANEL = Panel(
    "relief",
    "In three dimensions",
    "The fit as a surface, with the points if there are two inputs. With more, it is the slice of the main "
    "plot.",
    draw,
    scene=SurfaceScene,
    menu=GEOMETRY,
    icon="M4 24L22 32L48 22L32 16M4 24C14 22 16 2 24 4S30 20 48 22M22 32C24 20 20 8 24 4",
    saves_plots=False,
)
