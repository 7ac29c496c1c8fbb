"""Heat maps of a slice, and the points on them."""

from typing import Any

import numpy as np

from abf_core.arrays import Array, even_rows

from ....state.classes import class_names
from ....state.slices import Slice
from ....state.surface import SurfaceScene
from ... import theme
from ...figures import MAX_MARKERS, Trace, axis, dots, label, packed

SIDE = 56  # cells along a map


def heat_map(plane: Slice, values: Array, colours: list[Any], limits: list[float], **more: Any) -> Trace:
    """`values` belong to `plane.grid`."""
    x, y = plane.shown(*[np.linspace(-1, 1, len(values))] * 2)
    reach = 10 * (limits[1] - limits[0])
    return {
        "type": "heatmap",
        "x": packed(x),
        "y": packed(y),
        "z": packed(np.clip(values, limits[0] - reach, limits[1] + reach)),
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": colours,
        "zsmooth": "fast",
        "showscale": False,
        "showlegend": False,
        "hovertemplate": "%{z:.4~g}<extra></extra>",
    } | more


def boundary(plane: Slice, log_odds: Array, **more: Any) -> Trace:
    """Where both classes are equally likely."""
    grid = heat_map(plane, log_odds, [], [-50, 50])
    return {
        "type": "contour",
        **{name: grid[name] for name in ("x", "y", "z", "showscale")},
        "autocontour": False,
        "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
        "line": {"color": theme.POINTS, "width": 2.5, "dash": "solid"},
        "hoverinfo": "skip",
        "name": "Boundary",
        "showlegend": True,
    } | more


def shown_rows(scene: SurfaceScene) -> np.ndarray:
    origins = scene.points.origins
    return np.union1d(even_rows(len(origins), MAX_MARKERS), np.flatnonzero(origins < 0))


def shadows(scene: SurfaceScene, plane: Slice, rows: np.ndarray) -> tuple[Array, Array]:
    return plane.shown(*plane.coordinates(scene.points.x[rows]))


def class_dots(scene: SurfaceScene, plane: Slice, size: float, **more: Any) -> list[Trace]:
    rows, traces = shown_rows(scene), []
    for k, (name, symbol) in enumerate(zip(class_names(scene.target), ("circle", "diamond"), strict=True)):
        own = rows[scene.points.y[rows] == k]
        traces.append(
            dots(*shadows(scene, plane, own), theme.CLASS_COLOURS[k], label(name), size, symbol, **more)
        )
    return traces


def map_axes(scene: SurfaceScene, plane: Slice, margin: float = 0.0) -> list[dict[str, Any]]:
    names = list(map(label, scene.target.titles))
    across = (
        f"{names[plane.across]} turned {plane.turn}° to {names[plane.towards]}"
        if plane.turn
        else names[plane.across]
    )
    ends = plane.shown(*[np.array([-1 - margin, 1 + margin])] * 2)
    look = {"showgrid": False, "fixedrange": True, "nticks": 4, "ticks": ""}
    return [
        axis(title, range=span.tolist(), **look)
        for title, span in zip((across, names[plane.up]), ends, strict=True)
    ]
