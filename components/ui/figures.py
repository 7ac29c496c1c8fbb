"""Plotly figures as plain dicts, which cost about a fiftieth of `go.Figure`.

A saved picture lists every named trace in its legend, also those that the page explains beside the plot.
"""

import base64
import html
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from abf_core.arrays import Array, Domain

from . import theme
from .markup import number

Figure = dict[str, Any]
Trace = dict[str, Any]

MAX_MARKERS = 500
MILLISECONDS_A_DAY = 86_400_000.0
PRESENTATION_SCALE = 1.5
STRIP_REACH = 1.5  # in ticks
CHARACTER_WIDTH = 8  # pixels, in a wide font


def packed(values: ArrayLike) -> dict[str, str]:
    """An array in Plotly's binary form: float32, unless its rounding could show."""
    array = np.asarray(values, float)
    low, high = _extremes(array)
    if math.isinf(low) or math.isinf(high):
        array = np.where(np.isinf(array), np.nan, array)
        low, high = _extremes(array)
    size = max(-low, high)
    kind = "f4" if 1e-25 < size < min(1e30, 20 * (high - low)) else "f8"
    data = {"dtype": kind, "bdata": base64.b64encode(array.astype(f"<{kind}").tobytes()).decode()}
    return data if array.ndim == 1 else data | {"shape": "{},{}".format(*array.shape)}


def as_bytes(levels: Array) -> dict[str, str]:
    """A matrix of values from 0 to 255 in Plotly's binary form, at a quarter of the size."""
    data = base64.b64encode(np.nan_to_num(levels).round().astype("u1").tobytes()).decode()
    return {"dtype": "u1", "bdata": data, "shape": "{},{}".format(*levels.shape)}


def _extremes(array: Array) -> tuple[float, float]:
    return float(np.fmin.reduce(array, None, initial=np.inf)), float(
        np.fmax.reduce(array, None, initial=-np.inf)
    )


def label(text: str) -> str:
    """Users' text for a title or a legend, where Plotly would read tags."""
    return html.escape(text[:60], quote=False)


def line(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    name: str = "",
    width: float = 2,
    dash: str = "solid",
    **more: Any,
) -> Trace:
    style = {"color": colour, "width": width, "dash": dash, "simplify": False}
    return _trace("scatter", x, y, name) | {"mode": "lines", "line": style} | more


def lines(x: Array, columns: Array, colour: str, name: str = "", width: float = 1, **more: Any) -> Trace:
    """Many curves over the same x as one trace, which redraws far faster than one each."""
    y = np.vstack([columns, np.full(columns.shape[1], np.nan)]).T.ravel()
    return line(
        np.tile(np.append(x, np.nan), columns.shape[1]), y, colour, name, width, hoverinfo="skip", **more
    )


def dots(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    name: str = "",
    size: float = 5,
    symbol: str = "circle",
    **more: Any,
) -> Trace:
    style = {"color": colour, "size": size, "symbol": symbol}
    return _trace("scatter", x, y, name) | {"mode": "markers", "marker": style} | more


def specks(x: Array, y: Array, span: Domain, colour: str, size: float, **more: Any) -> dict[str, Any]:
    """Small dashes for a layout's `shapes`, on axes of this span. One path redraws faster than markers."""
    a, b = span
    digits = f"%.{4 + math.ceil(math.log10(max(abs(a), abs(b), b - a) / (b - a)))}g"
    reach = size * (b - a) / 450
    path = (
        f"M{digits},{digits}H{digits}"
        * len(x)
        % tuple(np.column_stack([x - reach, y, x + reach]).ravel().tolist())
    )
    return {"type": "path", "path": path.replace("e+", "e"), "line": {"width": size, "color": colour}} | more


def stems(x: Array, y: Array, colour: str, **more: Any) -> Trace:
    """A stroke from zero to each point, by rising x. They are one path, which redraws faster than markers."""
    heights = np.column_stack([np.zeros(len(y)), y, np.zeros(len(y))]).ravel()
    return line(np.repeat(x, 3), heights, colour, width=1.2, **more)


def ring(x: float, y: float, colour: str) -> Trace:
    """Marks the model on screen."""
    mark = dots([x], [y], colour, size=15, symbol="circle-open", hoverinfo="skip")
    mark["marker"]["line"] = {"width": 2.5}
    return mark | {"name": "On screen"}


def star(x: float, y: float, colour: str, name: str) -> Trace:
    """Marks an optimum."""
    return dots([x], [y], colour, size=13, symbol="star", hoverinfo="skip") | {"name": name}


def bars(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", **more: Any) -> Trace:
    return _trace("bar", x, y, name) | {"marker": {"color": colour}} | more


def band(x: Array, low: Array, high: Array, colour: str, name: str = "", opacity: float = 0.18) -> Trace:
    outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
    return line(
        *outline, colour, name, 0, fill="toself", fillcolor=theme.faded(colour, opacity), hoverinfo="skip"
    )


def _trace(kind: str, x: ArrayLike, y: ArrayLike, name: str) -> Trace:
    return {"type": kind, "x": packed(x), "y": packed(y), "name": name, "showlegend": bool(name)}


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 4, "font": {"size": 12}},
        "type": "linear",
        "gridcolor": theme.GRID,
        "zerolinecolor": theme.AXIS,
        "zeroline": False,
        "exponentformat": "e",
        "minexponent": 5,
        "hoverformat": ".4~g",
    } | more


def strip_axis(title: str, reach: float, signs: Sequence[int], **more: Any) -> dict[str, Any]:
    """For a narrow strip that reaches so far from 0, on the sides that have a tick.

    Its ticks keep their places whatever the reach, which lets the browser redraw the strip's curves alone.
    """
    power = 10.0 ** math.floor(math.log10(least := max(reach / STRIP_REACH, 1e-300)))
    tick = next(step * power for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 20) if step * power >= least)
    ends = [sign * tick * (STRIP_REACH if sign in signs else 0.1) for sign in (-1, 1)]
    labels = {
        "tickvals": [sign * tick for sign in signs],
        "ticktext": [number(sign * tick, 2).replace(".0e", "e") for sign in signs],
    }
    return axis(title, range=ends, zeroline=True, fixedrange=True, **labels, **more)


def scale_of(is_date: bool) -> float:
    """From a column's values to its axis' units: Plotly counts dates in milliseconds."""
    return MILLISECONDS_A_DAY if is_date else 1.0


def column_axis(name: str, is_date: bool, ends: Domain | list[float], **more: Any) -> dict[str, Any]:
    """An axis for a column of numbers or dates. Multiply values by `scale_of` before drawing them on it."""
    kind = {"type": "date", "hoverformat": ""} if is_date else {"hoverformat": ".6~g"}
    return axis(label(name), range=[end * scale_of(is_date) for end in ends], **kind, **more)


def log_axis(title: str, values: ArrayLike, padding: float = 0.08, **more: Any) -> dict[str, Any]:
    """A logarithmic axis around the positive values. Plotly's own ticks crowd when they span few decades."""
    low, high = padded(np.log10(positive(values)), share=padding)
    spare = max(0.3 - (high - low), 0) / 2  # at least a factor of two
    low, high = low - spare, high + spare
    if high - low > 2.5:
        ticks = 10.0 ** np.arange(np.ceil(low), high, np.ceil((high - low) / 4.5))
    else:
        digits = 0 if high - low > 0.9 else 1
        ticks = np.unique([float(f"{tick:.{digits}e}") for tick in np.logspace(low, high, 9)[1::2]])
    labels = [
        f"{tick:g}" if 1e-3 <= tick < 1e5 else re.sub(r"(?:\.0)?e\+?(-?)0*", r"e\1", f"{tick:.1e}")
        for tick in ticks
    ]
    return axis(title, type="log", range=[low, high], tickvals=ticks.tolist(), ticktext=labels) | more


def positive(values: ArrayLike) -> Array:
    """For a log axis: an exact zero is drawn below the other values."""
    array = np.array(values, float)
    floor = array[array > 0].min() / 10 if (array > 0).any() else 1e-32
    return np.where(array == 0, floor, array)


def left_margin(layout: dict[str, Any]) -> int:
    """Room for the y axes' titles and longest label. Plotly would draw twice to find it."""
    axes = [axis for name, axis in layout.items() if name.startswith("yaxis")]
    titled = any(axis["title"]["text"] for axis in axes)
    return CHARACTER_WIDTH * max(map(_label_length, axes)) + (24 if titled else 6)


def _label_length(axis: dict[str, Any]) -> int:
    if "ticktext" in axis or "range" not in axis or axis["type"] != "linear":
        return max(map(len, axis.get("ticktext", ())), default=8 if axis["type"] == "date" else 4)
    low, high = axis["range"]
    largest, last = (
        math.floor(math.log10(max(size, 1e-300))) for size in (max(-low, high), (high - low) / 4)
    )
    digits = max(largest, 0) - min(last, 0) + 1 + (last < 0) if -5 < largest < 5 else largest - last + 6
    return min(digits, 18) + (low < 0)


def figure(traces: list[Trace], xaxis: dict[str, Any], yaxis: dict[str, Any], **layout: Any) -> Figure:
    legend = any(trace.get("showlegend") for trace in traces)
    return {
        "data": traces,
        "layout": {
            "xaxis": xaxis,
            "yaxis": yaxis,
            "font": {"family": theme.FONT, "size": 12, "color": theme.INK},
            "margin": {
                "l": max(60, left_margin({"yaxis": yaxis} | layout)),
                "r": 12,
                "t": 28 if legend else 10,
                "b": 38 if xaxis["title"]["text"] else 24,
            },
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "showlegend": legend,
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "itemclick": False,
                "itemdoubleclick": False,
            },
            "hovermode": "closest",
            "dragmode": False,
        }
        | layout,
    }


def padded(*values: ArrayLike, share: float = 0.12) -> list[float]:
    """An axis range around the finite values."""
    joined = np.concatenate([np.ravel(part) for part in values])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    size = max(abs(low), abs(high))
    margin = share * (high - low if high - low > 1e-13 * size else size or 1)
    return [low - margin, high + margin]


def held(y: Array, limits: list[float]) -> Array:
    """A curve that may be wild, cut off far outside the axis so that it can still be drawn."""
    reach = 1000 * (limits[1] - limits[0])
    return np.clip(y, limits[0] - reach, limits[1] + reach)


def thinned(x: Array, y: Array) -> np.ndarray:
    """The rows to draw: all of a small sample; of a large one an even share, and the extremes along x."""
    if len(x) <= MAX_MARKERS:
        return np.arange(len(x))
    order = np.argsort(x, kind="stable")
    strips = [(rows[y[rows].argmin()], rows[y[rows].argmax()]) for rows in np.array_split(order, 25)]
    return np.union1d(order[np.linspace(0, len(x) - 1, MAX_MARKERS - 50).astype(int)], np.ravel(strips))


def enlarged(item: Any, parent: str = "") -> Any:
    """A figure with large type and thick lines, for a projector."""
    if isinstance(item, list):
        return [enlarged(part, parent) for part in item]
    if not isinstance(item, dict):
        return item
    grows = {
        "font": ("size",),
        "textfont": ("size",),
        "marker": ("size",),
        "line": ("width",),
        "margin": tuple("lrtb"),
    }
    return {
        key: value * PRESENTATION_SCALE
        if key in grows.get(parent, ()) and isinstance(value, int | float)
        else enlarged(value, key)
        for key, value in item.items()
    }


def upright(x: float) -> dict[str, Any]:
    """A dotted line across the plot, for a layout's `shapes`."""
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": theme.AXIS, "dash": "dot"},
    }
