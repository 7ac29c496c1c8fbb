"""What the pointer does on the main plot: draw a target, and add or remove single points."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from markupsafe import Markup
from pydantic import BaseModel, Field

from abf_core.errors import InputError
from abf_core.targets import redrawn
from abf_core.words import plural

from ...state.scene import Scene
from ...state.spec import DRAWING, EDITS, Number, Patch, Positive
from ..markup import button, join, tag
from ..plotting import off_axes, on_axes, shown_rows

SIGNIFICANT_STEPS = 1000  # across the plot: finer than a pixel, and short in a link


class Stroke(BaseModel):
    path: Annotated[list[tuple[Number, Number]], Field(min_length=2, max_length=5000)]


class Tap(BaseModel):
    at: tuple[Number, Number]
    reach: tuple[Positive, Positive]  # a fingertip, in each axis' units


def tools(scene: Scene) -> Markup:
    return join(
        tag("button.quiet", "✎ Draw", id="draw-tool", data_tool="stroke", title="Draw a target on the plot"),
        tag(
            "button.quiet",
            "± Points",
            id="point-tool",
            data_tool="tap",
            title="Click to add a point, or on one to remove it",
        ),
        undo_button(scene),
    )


def undo_button(scene: Scene) -> Markup | None:
    edits = scene.spec.n_edits
    return button(f"Undo {plural(edits, 'edit')}", "set", dict.fromkeys(EDITS), ".link") if edits else None


def drawn_heights(scene: Scene, before: Sequence[float], path: Any) -> list[float]:
    x, y = np.array(Stroke.model_validate(path).path).T
    heights = np.maximum(redrawn(before, scene.domain, *off_axes(scene, x, y)), scene.least_height)
    return [rounded(height, float(np.ptp(heights))) for height in heights]


def stroke(scene: Scene, value: Any) -> Patch:
    spec = scene.spec
    drawn = drawn_heights(scene, spec.drawn if spec.target == DRAWING else (), value)
    fresh = spec.new_target(DRAWING, keeping=["domain", *(EDITS if spec.target == DRAWING else ())])
    return fresh | {"drawn": drawn, "domain": scene.domain, "dates": scene.target.date_axes}


def tap(scene: Scene, value: Any) -> Patch:
    touch = Tap.model_validate(value)
    origin = _touched(scene, *touch.at, *touch.reach)
    (a, b), (x, y) = scene.domain, map(float, off_axes(scene, *np.array(touch.at)))
    across, up = (
        (x if "x" in scene.log_axes else b - a),
        (y if "y" in scene.log_axes else 20 * touch.reach[1]),
    )
    height = rounded(y, up) if scene.n_columns > 1 else 0.0
    return edit(scene, origin, [min(max(rounded(x, across), a), b), height])


def edit(scene: Scene, origin: int | None, point: list[float]) -> Patch:
    """Removes the point that was touched or, if none was, adds this one."""
    spec = scene.spec
    if origin is not None and origin < 0:
        return {
            "added": np.delete(np.reshape(spec.added, (-1, len(point))), -1 - origin, axis=0).ravel().tolist()
        }
    if spec.n_edits >= spec.MOST_EDITS:
        raise InputError(
            f"The page keeps up to {spec.MOST_EDITS} added or removed points. For more, load a table."
        )
    if origin is not None:
        rows = scene.points.rows
        return (
            {"removed_rows": [*spec.removed_rows, int(rows[origin])]}
            if len(rows)
            else {"removed": [*spec.removed, origin]}
        )
    return {"added": [*spec.added, *point]}


def _touched(scene: Scene, x: float, y: float, across: float, up: float) -> int | None:
    """The nearest drawn point within reach. Values with no y are ticks, in all the room below the axis."""
    points, rows = scene.points, shown_rows(scene)
    places, heights = on_axes(scene, points.x[rows], points.y[rows])
    distances = np.hypot((places - x) / across, (heights - y if scene.n_columns > 1 else max(y, 0)) / up)
    return int(points.origins[rows[distances.argmin()]]) if distances.min() <= 1 else None


def rounded(value: float, span: float) -> float:
    return round(float(value), -int(np.floor(np.log10(span / SIGNIFICANT_STEPS)))) if span else float(value)


ACTIONS = {"stroke": stroke, "tap": tap}
