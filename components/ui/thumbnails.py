"""Small drawings of targets and families."""

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array, even_rows

from ..state.scene import Scene
from ..state.slices import Slice
from ..state.surface import SurfaceScene
from . import theme
from .figures import padded
from .markup import join, tag

CELL, MOST_DOTS = 2, 150


def thumbnail(curves: Array, colour: str) -> Markup:
    """Columns of values on an even grid, as a small drawing."""
    low, high = padded(curves)
    heights = np.round(36 * (high - curves) / (high - low), 1)
    across = np.round(np.linspace(3, 49, len(curves)), 1).tolist()
    paths = (
        tag(
            "polyline",
            points=" ".join(f"{x},{y}" for x, y in zip(across, column, strict=True) if 0 <= y <= 36),
        )
        for column in heights.T.tolist()
    )
    return tag("svg.thumb", join(paths), viewBox="0 0 52 36", stroke=colour, aria_hidden="true")


def target_thumbnail(scene: Scene) -> Markup:
    if isinstance(scene, SurfaceScene):
        return surface_thumbnail(scene)
    heights = (scene.target.function or scene.outline)(np.linspace(*scene.shown_range, 80))
    return thumbnail(heights[:, None], theme.POINTS)


def surface_thumbnail(scene: SurfaceScene) -> Markup:
    """A formula's heights in bands of colour, or else the points."""
    plane = Slice(scene.box, np.mean(scene.box, axis=1), 0, 1)
    if scene.target.function:
        across, up = np.meshgrid(np.arange(0, 52, CELL), np.arange(0, 36, CELL))
        places = np.column_stack([across.ravel(), up.ravel()]) + CELL / 2
        heights = scene.target.function(plane.points(places[:, 0] / 26 - 1, 1 - places[:, 1] / 18))
    else:
        rows = even_rows(len(scene.points.y), MOST_DOTS)
        u, v = plane.coordinates(scene.points.x[rows])
        places, heights = np.column_stack([26 + 23 * u, 18 - 15 * v]), scene.points.y[rows]
    is_classes = scene.spec.classifies and not scene.target.function
    colours = theme.CLASS_COLOURS if is_classes else [colour for _, colour in theme.VALUES]
    low, high = padded(heights, share=1e-6)
    bands = np.floor(len(colours) * (heights - low) / (high - low))
    paths = (
        tag("path", d="".join(f"M{x:.3g} {y:.3g}h0" for x, y in places[bands == k].tolist()), stroke=colour)
        for k, colour in enumerate(colours)
    )
    pen = {"stroke_linecap": "square" if scene.target.function else "round", "stroke_width": CELL + 0.3}
    return tag("svg.thumb", tag("g", paths, **pen), viewBox="0 0 52 36", aria_hidden="true")
