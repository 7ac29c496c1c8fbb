"""Dates as text for Plotly, which would read a number as a moment in the browser's own time zone."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .figures import Figure


def with_dates_as_text(figure: Figure) -> Figure:
    """A copy in which each place on an axis of dates is written out, not counted in milliseconds."""
    for axis in "xy":
        layout = figure["layout"]
        if layout[f"{axis}axis"]["type"] == "date":
            names = (axis, f"{axis}0", f"{axis}1")
            layout = layout | {
                part: _each(layout[part], names) for part in ("shapes", "annotations") if part in layout
            }
            layout[f"{axis}axis"] = _each([layout[f"{axis}axis"]], ("range",))[0]
            figure = figure | {"data": _each(figure["data"], names), "layout": layout}
            if "frames" in figure:
                figure["frames"] = [one | {"data": _each(one["data"], names)} for one in figure["frames"]]
    return figure


def _each(parts: list[dict[str, Any]], names: tuple[str, ...]) -> list[dict[str, Any]]:
    return [part | {name: _text(part[name]) for name in names if name in part} for part in parts]


def _text(values: ArrayLike | dict[str, str]) -> Any:
    if isinstance(values, dict):
        values = np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])
    milliseconds = np.asarray(values, float)
    known = np.abs(milliseconds) < 1e15
    moments = np.where(known, milliseconds * 1000, 0).round().astype("datetime64[us]")
    return np.where(known, np.datetime_as_string(moments), np.array(None)).tolist()
