"""The surface task's main plot: target and fit as heat maps, or the probability of a class."""

from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array
from abf_core.regression.result import Fit
from abf_core.words import plural

from ....state.classes import class_names
from ....state.slices import Slice
from ....state.surface import SurfaceScene
from ... import theme
from ...figures import Figure, Trace, axis, dots, figure, held, label, line, packed, padded, specks
from ...markup import join, number, range_input, select, tag, value_text
from ...plotting import model_colour
from ..base import MainView
from ..fitting.readings import readings
from .maps import SIDE, boundary, class_dots, heat_map, map_axes, shadows, shown_rows

LEFT, RIGHT = [0, 0.44], [0.56, 1]
TOP, BOTTOM = [0.47, 0.94], [0, 0.32]


def draw(scene: SurfaceScene) -> MainView:
    model, plane = scene.model, Slice.of(scene)
    chart = (_classes if scene.spec.classifies else _values)(scene, model, plane)
    chart["layout"]["meta"] = {"family": model.family, "count": model.count, "sse": model.sse}
    figures = readings(scene, model)
    toggles = join(
        not scene.spec.classifies and _colour_key(padded(scene.points.y, share=0.02)),
        _slice_controls(scene, plane),
        scene.work.provisional and tag("span.settling", "Provisional…"),
    )
    summary = (
        f"{scene.target.label}, {plural(model.sample.n, 'point')} of {scene.inputs} inputs, fitted by "
        f"{model.title}: {model.loss.label} {number(model.loss_value)}."
    )
    return MainView(chart, figures, toggles, summary, _notes(scene, model))


def _colour_key(limits: list[float]) -> Markup:
    """Plotly's own bar is slow to redraw, so only a saved picture has that."""
    ends = [value_text(end, (limits[1] - limits[0]) / 10) for end in limits]
    look = f"background:linear-gradient(90deg,{','.join(colour for _, colour in theme.VALUES)})"
    return tag(
        "span.colour-key",
        ends[0],
        tag("i", style=look),
        ends[1],
        title="The colours of the target and the fit",
    )


def _notes(scene: SurfaceScene, model: Fit) -> list[str]:
    notes = [*scene.points.notes, *scene.model_notes]
    if scene.inputs > 2:
        notes.append(
            "The maps are a slice, with the other inputs at their "
            f"{'medians' if scene.target.table else 'middles'}."
        )
        if scene.spec.classifies or not scene.target.function:
            notes.append("The points are their shadows on it.")
    if len(rows := shown_rows(scene)) < model.sample.n:
        notes.append(f"The fit uses every point; {len(rows):,} are drawn.")
    return notes


def _slice_controls(scene: SurfaceScene, plane: Slice) -> Markup | None:
    if scene.inputs == 2:
        return None
    names = {str(j): name for j, name in enumerate(scene.target.titles, 1)}

    def menu(title: str, field: str, *taken: int) -> Markup:
        free = {j: name for j, name in names.items() if int(j) - 1 not in taken}
        return select(title, field, free, str(getattr(plane, field) + 1))

    return tag(
        "div.slice",
        menu("Across", "across"),
        menu("Up", "up", plane.across),
        range_input("Turn", "turn", plane.turn, 0, 180, f"{plane.turn}°"),
        menu("to", "towards", plane.across, plane.up),
    )


def _title(text: str, across: list[float], up: list[float]) -> dict[str, Any]:
    place = {
        "x": across[0],
        "y": up[1],
        "xref": "paper",
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "bottom",
    }
    return place | {"text": text, "showarrow": False, "font": {"size": 12}}


def _untitled(named: dict[str, Any]) -> dict[str, Any]:
    return named | {"title": {"text": ""}}


def _on(number: int, *traces: Trace) -> list[Trace]:
    return [trace | {"xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in traces]


def _coloured(
    places: tuple[Array, Array], values: Array, colours: list[Any], limits: list[float], size: float
) -> Trace:
    trace = dots(*places, "", size=size, hovertemplate="%{marker.color:.4~g}<extra></extra>")
    trace["marker"] |= {
        "color": packed(held(values, limits)),
        "colorscale": colours,
        "cmin": limits[0],
        "cmax": limits[1],
    }
    return trace


def _values(scene: SurfaceScene, model: Fit, plane: Slice) -> Figure:
    rows, grid, f = shown_rows(scene), plane.grid(SIDE), scene.target.function
    y, fitted, places = scene.points.y[rows], model.predict(scene.points.x[rows]), shadows(scene, plane, rows)
    surface, limits = model.predict(grid), padded(scene.points.y, share=0.02)
    if f is None:
        errors, size = y - fitted, 8 if len(rows) < 100 else 6
    else:
        errors = (truth := f(grid)) - surface
    sizes = np.abs(errors[np.isfinite(errors)])
    reach = float(f"{np.quantile(sizes, 0.99) if sizes.size else 0:.2g}") or 1e-16
    if f is None:
        target = [_coloured(places, y, theme.VALUES, limits, size)]
        residual = _coloured(places, errors, theme.SIGNED, [-reach, reach], size)
        residual["marker"]["line"] = {"width": 0.5, "color": theme.AXIS}
    else:
        target = [heat_map(plane, truth, theme.VALUES, limits)]
        residual = heat_map(plane, errors, theme.SIGNED, [-reach, reach])
    bar = {
        "thickness": 8,
        "outlinewidth": 0,
        "x": 1.01,
        "xpad": 0,
        "ypad": 0,
        "y": TOP[0],
        "yanchor": "bottom",
        "len": TOP[1] - TOP[0],
        "nticks": 5,
    }
    wide = padded(scene.points.y, share=0.08)
    traces = [
        *target,
        *_on(2, heat_map(plane, surface, theme.VALUES, limits, colorbar=bar)),
        *_on(3, residual),
        *_on(4, line(wide, wide, theme.AXIS, width=1, hoverinfo="skip")),
    ]
    predicted = held(np.nan_to_num(fitted), wide)
    marks = [specks(y, predicted, (wide[0], wide[1]), model_colour(scene), 3, xref="x4", yref="y4")]
    if f and scene.inputs == 2:
        marks.append(specks(*places, scene.domain, "rgba(255,255,255,0.75)", 2, xref="x", yref="y"))
    across, up = map_axes(scene, plane, 0 if f else 0.04)
    output = label(scene.target.columns[-1][:24]) if scene.target.columns else "Target"
    chart = figure(
        traces,
        _untitled(across) | {"domain": LEFT},
        up | {"domain": TOP},
        xaxis2=_untitled(across) | {"domain": RIGHT, "anchor": "y2"},
        yaxis2=_untitled(up) | {"domain": TOP, "anchor": "x2"},
        xaxis3=across | {"domain": LEFT, "anchor": "y3"},
        yaxis3=up | {"domain": BOTTOM, "anchor": "x3"},
        xaxis4=axis("Actual", range=wide, domain=RIGHT, anchor="y4", nticks=5, fixedrange=True),
        yaxis4=axis(range=wide, domain=BOTTOM, anchor="x4", nticks=4, fixedrange=True),
        shapes=marks,
        annotations=[
            _title(output, LEFT, TOP),
            _title("Fit", RIGHT, TOP),
            _title(f"Residual, ±{number(reach, 2)}", LEFT, BOTTOM),
            _title("Predicted", RIGHT, BOTTOM),
        ],
    )
    if scene.spec.present and scene.spec.lesson:
        _only_top_row(chart)
    chart["layout"]["margin"] |= {"l": 52, "b": 42}
    return chart


def _only_top_row(chart: Figure) -> None:
    """Beside a lesson on a projector, there is room for two maps."""
    layout, lower = chart["layout"], ("x3", "x4")
    chart["data"] = [trace for trace in chart["data"] if trace.get("xaxis") not in lower]
    layout |= {"shapes": layout["shapes"][1:], "annotations": layout["annotations"][:2]}
    for name in ("xaxis", "xaxis2"):
        layout[name]["title"] = layout["xaxis3"]["title"]
        layout[name.replace("x", "y", 1)]["domain"] = [0, TOP[1]]
    for name in ("xaxis3", "yaxis3", "xaxis4", "yaxis4"):
        del layout[name]


def _classes(scene: SurfaceScene, model: Fit, plane: Slice) -> Figure:
    rows, curve = shown_rows(scene), model.curve
    log_odds = curve.unlinked(plane.grid(SIDE).reshape(-1, scene.inputs)).reshape(SIDE, SIDE)
    chances, labels = model.predict(scene.points.x[rows]), scene.points.y[rows]
    size, wrong = 11 if len(rows) < 60 else 6, rows[~(np.abs(chances - labels) < 0.5)]
    name = label(class_names(scene.target)[1]).replace("%", "&#37;")
    traces = [
        heat_map(
            plane,
            curve.link.invert(log_odds),
            theme.CHANCES,
            [0, 1],
            hovertemplate=f"{name}: %{{z:.1%}}<extra></extra>",
        ),
        *class_dots(scene, plane, size, hoverinfo="skip"),
        boundary(plane, log_odds),
        dots(
            *shadows(scene, plane, wrong),
            theme.POINTS,
            "Wrong" * bool(len(wrong)),
            size + 5,
            "circle-open",
            hoverinfo="skip",
        ),
    ]
    across, up = map_axes(scene, plane, 0.02)
    if scene.inputs == 2:
        return figure(traces, across, up)
    spread = labels + np.linspace(-0.3, 0.3, len(rows))
    for k, colour in enumerate(theme.CLASS_COLOURS):
        traces += _on(2, dots(spread[labels == k], chances[labels == k], colour, size=4))
    names = [label(name[:10]) for name in class_names(scene.target)]
    return figure(
        traces,
        across | {"domain": [0, 0.6]},
        up,
        xaxis2=axis(
            "Actual",
            domain=[0.72, 1],
            anchor="y2",
            range=[-0.5, 1.5],
            tickvals=[0, 1],
            ticktext=names,
            fixedrange=True,
        ),
        yaxis2=axis(
            domain=[0, 0.93], anchor="x2", range=[-0.03, 1.03], tickvals=[0, 0.5, 1], fixedrange=True
        ),
        annotations=[_title("Predicted", [0.72, 1], [0, 0.93])],
    )
