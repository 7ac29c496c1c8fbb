"""A network drawn from the top down, with a thumbnail of what each unit computes."""

from typing import Any, NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.curves.architectures import Dense
from abf_core.curves.curve import Curve
from abf_core.curves.hidden import HiddenUnits
from abf_core.curves.weighted_sum import WeightedSum

from ... import theme
from ...figures import Figure, Trace, as_bytes, axis, figure, label, line

MOST_UNITS = 30
TILE, GAP, DROP = (
    16,
    3,
    30,
)  # in cells: a thumbnail's side, the room beside it, and from one layer to the next
STRENGTHS = (
    (0.02, 0.25, 0.6),
    (0.25, 0.6, 1.5),
    (0.6, 1.0, 3.0),
)  # shares of a layer's largest, and a line's width
SHADES = [[0, "rgba(0,0,0,0)"], [0.003, "rgba(0,0,0,0)"], [0.0035, "#f1f1ee"], [1, "#3b2a7a"]]


class Layer(NamedTuple):
    values: Array  # units × places
    weights: Array | None  # units × the units before it, if it has weights on them


def layers_of(curve: Curve, x: Array) -> list[Layer]:
    """The hidden layers and the output. Any weighted sum is one hidden layer, of its first few functions."""
    total = curve.unlinked
    assert isinstance(total, WeightedSum)
    basis, output = total.basis, curve(x)[None]
    if (
        isinstance(basis, HiddenUnits)
        and isinstance(basis.architecture, Dense)
        and basis.size <= MOST_UNITS + 1
    ):
        matrices = basis.architecture.matrices(basis.numbers)
        hidden = [
            Layer(units, matrix[:, :-1])
            for units, matrix in zip(basis.compute_layers(x), matrices, strict=True)
        ]
        return [*hidden, Layer(output, total.weights[None, int(basis.intercept) :])]
    first = int(basis.size > 1 and basis.constant_weights[0] == basis.constant_weights.sum() == 1)
    shown = slice(first, first + MOST_UNITS)
    return [Layer(basis.design_matrix(x).T[shown], None), Layer(output, total.weights[None, shown])]


def _middles(count: int, widest: int) -> Array:
    """Of a layer's tiles, in cells from the left."""
    return (
        (TILE + GAP) * np.arange(count, dtype=float) + (TILE + GAP) * (widest - count) // 2 + (TILE - 1) / 2
    )


def traces_of(layers: list[Layer], inputs: int) -> list[Trace]:
    """The same traces for every state of one network, so that a film can swap their data."""
    widest = max(inputs, *(len(layer.values) for layer in layers))
    return [*_edges(layers, inputs, widest), (_tiles if inputs > 1 else _curves)(layers, widest)]


def _edges(layers: list[Layer], inputs: int, widest: int) -> list[Trace]:
    rows, before = [], _middles(inputs, widest)
    for depth, (values, weights) in enumerate(layers):
        here = _middles(len(values), widest)
        shares = (
            np.full((len(here), len(before)), np.nan)
            if weights is None
            else weights / (np.abs(weights).max() or 1)
        )
        top, bottom = np.broadcast_arrays(before[None], here[:, None])
        heights = np.full(top.size, DROP * depth)
        rows.append(
            np.column_stack(
                [shares.ravel(), top.ravel(), bottom.ravel(), heights - DROP + TILE - 0.5, heights - 0.5]
            )
        )
        before = here
    edges = np.concatenate(rows)

    def pen(chosen: np.ndarray, colour: str, width: float, dash: str = "solid") -> Trace:
        x, y = (
            np.pad(edges[chosen][:, ends], ((0, 0), (0, 1)), constant_values=np.nan).ravel()
            for ends in ([1, 2], [3, 4])
        )
        return line(x, y, theme.faded(colour, 0.7), width=width, dash=dash, hoverinfo="skip")

    return [
        pen(np.isnan(edges[:, 0]), theme.TARGET, 0.6, "dot"),
        *(
            pen((sign * edges[:, 0] > low) & (sign * edges[:, 0] <= high), colour, width)
            for low, high, width in STRENGTHS
            for sign, colour in ((1, theme.BLUE), (-1, theme.ORANGE))
        ),
    ]


def _levels(values: Array) -> Array:
    """Each unit from its own lowest to its own highest, as 0 to 1."""
    values = np.nan_to_num(values)
    return (values - values.min(axis=1, keepdims=True)) / np.maximum(
        np.ptp(values, axis=1, keepdims=True), 1e-300
    )


def _tiles(layers: list[Layer], widest: int) -> Trace:
    """One heat map, in which 0 is clear."""
    cells = np.zeros((DROP * (len(layers) - 1) + TILE, (TILE + GAP) * widest))
    for depth, layer in enumerate(layers):
        lefts = (_middles(len(layer.values), widest) - (TILE - 1) / 2).astype(int)
        for left, levels in zip(lefts, _levels(layer.values), strict=True):
            cells[DROP * depth : DROP * depth + TILE, left : left + TILE] = (
                1 + 254 * levels.reshape(TILE, TILE)[::-1]
            )
    look = {"zmin": 0, "zmax": 255, "colorscale": SHADES, "showscale": False, "hoverinfo": "skip"}
    return {"type": "heatmap", "z": as_bytes(cells), **look}


def _curves(layers: list[Layer], widest: int) -> Trace:
    x, y = [], []
    for depth, layer in enumerate(layers):
        across = np.append(np.linspace(-0.45, 0.45, layer.values.shape[1]), np.nan) * TILE
        x.append(_middles(len(layer.values), widest)[:, None] + across)
        y.append(np.pad(DROP * depth + TILE - 2 - (TILE - 3) * _levels(layer.values), ((0, 0), (0, 1))))
    return line(
        np.concatenate(x, axis=None), np.concatenate(y, axis=None), theme.POINTS, width=1.8, hoverinfo="skip"
    )


def diagram(layers: list[Layer], names: list[str]) -> Figure:
    widest = max(len(names), *(len(layer.values) for layer in layers))
    titles = [
        {
            "x": x,
            "y": TILE - DROP,
            "text": label(name[: 60 // widest + 2]),
            "showarrow": False,
            "yanchor": "bottom",
        }
        for x, name in zip(_middles(len(names), widest).tolist(), names, strict=True)
    ]
    frames: list[dict[str, Any]] = [
        {
            "type": "rect",
            "x0": x - TILE / 2,
            "x1": x + TILE / 2,
            "y0": DROP * depth - 0.5,
            "y1": DROP * depth + TILE - 0.5,
            "line": {"color": theme.AXIS, "width": 1},
        }
        for depth, layer in enumerate(layers)
        for x in _middles(len(layer.values), widest).tolist()
    ]
    chart = figure(
        traces_of(layers, len(names)),
        axis(visible=False, range=[-2, (TILE + GAP) * widest], fixedrange=True),
        axis(
            visible=False,
            range=[DROP * (len(layers) - 1) + TILE + 1, TILE - DROP - 3 * len(layers) - 3],
            fixedrange=True,
        ),
        annotations=titles,
        shapes=frames,
    )
    chart["layout"]["margin"] = dict.fromkeys("lrtb", 4)
    return chart
