"""The function task's main plot: target, points and fit, with the residuals beneath."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array
from abf_core.curves.curve import compute_residuals
from abf_core.errors import InputError
from abf_core.regression.result import Fit
from abf_core.settings import Settings
from abf_core.words import plural

from ....runtime.work import Preparing
from ....state.classes import class_names
from ....state.function import FunctionScene
from ... import theme
from ...controls.units import play_button
from ...figures import (
    Figure,
    Trace,
    band,
    dots,
    figure,
    held,
    label,
    line,
    lines,
    log_axis,
    packed,
    padded,
    stems,
    strip_axis,
)
from ...markup import checkbox, join, number, tag, value_text
from ...plotting import model_colour, pinned_traces, shown_rows, x_axis, x_scale, y_axis, zoom_revision
from ..base import MainView
from . import parts
from .readings import readings

GRID_POINTS = 500
DRAWS, DRAW_POINTS = 12, 400
STEADY_MARGIN = 88  # pixels: room for "-1.5e-16", so that the plot holds still as the residuals change
_FORMULA_CLASSES = (
    "A point is of class 1 where the target, with its noise, is above "
    "0 or else above the middle of its range."
)
FEW_SPARE = 3  # degrees of freedom, below which Student's t is over 1.6 times the normal


def draw(scene: FunctionScene) -> MainView:
    try:
        model, spec = scene.model, scene.spec
    except Preparing:
        return _without_fit(scene)
    chart, more = fit_figure(scene, model)
    no_band, no_parts = model.why_no_band, parts.why_no_parts(scene)
    toggles = join(
        play_button(scene),
        checkbox("Parts", "parts", spec.parts and not no_parts, no_parts),
        checkbox("95% band", "band", spec.band and not no_band, no_band),
        (spec.draws or model.settings.penalty)
        and checkbox("Posterior draws", "draws", spec.draws and not no_band, no_band),
    )
    figures = readings(scene, model)
    toggles += join(scene.work.provisional and tag("span.settling", "Provisional…"))
    summary = (
        f"{scene.target.label}, {plural(model.sample.n, 'point')}, fitted by {model.kind.label} with count "
        f"{model.count}: {model.loss.label} {number(model.loss_value)}, RMSE {number(model.rmse)}. The "
        "residuals are drawn beneath."
    )
    view = MainView(chart, figures, toggles, summary, dict.fromkeys(_notes(scene, model)), more)
    if parts.shows_parts(scene):
        return replace(view, overlay=parts.handles(scene, model), beneath=parts.written_sum(model))
    return view


def _notes(scene: FunctionScene, model: Fit) -> list[str]:
    spec, points, rows = scene.spec, scene.points, shown_rows(scene)
    notes = [*points.notes, *scene.model_notes]
    if model.x_origin and "x" in scene.target.date_axes:
        date = value_text(model.x_origin, 1e-3 if model.x_origin % 1 else 1, is_date=True)
        notes.append(f"Dates count in days since 1970, so {model.x_origin:.15g} is {date}.")
    if spec.classifies:
        notes.append(
            f"The curve is the probability of 1, which is {class_names(scene.target)[1]}."
            if scene.target.table
            else _FORMULA_CLASSES
        )
    if scene.is_by_hand and not parts.shows_parts(scene):
        notes.append("The link places these units. Play lets them slide to the best places.")
    if spec.log_y:
        notes.append("The fit is to ln y, and so are its errors and residuals. Its BIC is that of y.")
    if spec.band or spec.prediction:
        notes += _band_notes(scene, model)
    if model.sample.function:
        notes.append("The fit is to the whole interval, not to the points.")
    elif model.sample.n < len(points.x):
        notes.append(f"Only the {model.sample.n:,} points within the chosen interval are fitted.")
    if len(rows) < len(points.x):
        notes.append("The fit uses every point; " * (not spec.within) + f"{len(rows):,} are drawn.")
    for name in scene.log_axes:
        if hidden := np.count_nonzero(getattr(points, name) <= 0):
            notes.append(f"The log axis hides {plural(int(hidden), 'point')} with {name} at or below 0.")
    return notes


def _band_notes(scene: FunctionScene, model: Fit) -> list[str]:
    if model.why_no_band:
        return [model.why_no_band]
    if np.isinf(model.uncertainty.margins(curve_grid(scene, model), 0.95)).any():
        return ["Where no point holds the curve in place, the band has no limit."]
    spare = model.sample.n - model.effective_params
    wide = f"Only {number(spare, 2)} degrees of freedom are left to estimate the noise, so the band is wide."
    return [wide] * (0 < spare < FEW_SPARE) + (model.cautions if model.kind.adaptive else [])


def _without_fit(scene: FunctionScene) -> MainView:
    grid = np.linspace(*scene.domain, GRID_POINTS)
    traces, limits = data_traces(scene, grid, scene.true_curve(grid))
    chart = figure(traces, _x_axis(scene), _y_axis(scene, limits))
    return MainView(chart, Markup(), Markup(), f"{scene.target.label}, not yet fitted.", (), more=True)


def pinned_curve(scene: FunctionScene, name: str) -> tuple[Array, Array, str, str] | None:
    family = scene.spec.get_family(name)

    def ranked_fit(settings: Settings) -> Fit | None:
        count = scene.rival_count(family, settings)
        return scene.fit_with(family, count, settings) if count else None

    with suppress(InputError):  # a model may be undefined at these points, and the ranking says so
        if rival := scene.at_effort(family, ranked_fit).value:
            grid = curve_grid(scene, rival)
            return grid, rival.predict(grid), label(rival.title), theme.colour_of(name)
    return None


def curve_grid(scene: FunctionScene, model: Fit) -> Array:
    grid = model.curve.plot_grid(scene.shown_range, GRID_POINTS)
    if model.sample.function:
        grid = np.union1d(grid, np.append(model.sample.x, model.worst_points))
    if scene.shown_range != scene.domain:
        grid = np.union1d(grid, model.curve.plot_grid(scene.domain, GRID_POINTS))
    if "x" in scene.log_axes:
        least = _positive(scene.points.x, grid[:1]).min()
        grid = np.union1d(grid[grid > least], np.geomspace(least, grid[-1], GRID_POINTS))
    return grid


def _positive(*values: Array) -> Array:
    return (joined := np.concatenate(values))[joined > 0]


def target_range(y: Array, truth: Array | None) -> list[float]:
    """The y axis holds to the points and the target. A pole between the points may not stretch it far."""
    if truth is None:
        return padded(y)
    low, high = padded(y, share=1)
    return padded(y, np.clip(truth, low, high))


def data_traces(
    scene: FunctionScene, grid: Array, truth: Array | None, *shown: Array
) -> tuple[list[Trace], list[float]]:
    """The target and its points, and the range of y that shows them and the other `shown` values."""
    points, rows = scene.points, shown_rows(scene)
    bars = [] if points.sigma is None else [points.y[rows] + sign * points.sigma[rows] for sign in (-1, 1)]
    if "y" in scene.log_axes:
        limits = np.exp(padded(np.log(_positive(points.y[rows], *bars[1:], *shown)))).tolist()
    else:
        limits = target_range(np.concatenate([points.y[rows], *bars, *shown]), truth)
    size, fitted = 8 if len(rows) < 45 else 5 if len(rows) < 300 else 3.5, scene.is_fitted(points.x[rows])
    traces = [_dots(scene, rows[fitted], "Points", size, "circle")]
    if not fitted.all():
        traces.append(_dots(scene, rows[~fitted], "Not fitted", size, "circle-open"))
    if truth is not None:
        traces.insert(
            0, line(grid * x_scale(scene), held(truth, limits), theme.faded(theme.TARGET, 0.45), "Target", 7)
        )
    return traces, limits


def _dots(scene: FunctionScene, rows: np.ndarray, name: str, size: float, symbol: str) -> Trace:
    points = scene.points
    trace = dots(points.x[rows] * x_scale(scene), points.y[rows], theme.POINTS, name, size, symbol)
    if points.sigma is not None:
        trace["error_y"] = {
            "array": packed(points.sigma[rows]),
            "color": theme.POINTS,
            "thickness": 1,
            "width": size / 3,
        }
    return trace


def _x_axis(scene: FunctionScene, **more: Any) -> dict[str, Any]:
    plain = x_axis(scene, scene.shown_range, **more)
    if "x" not in scene.log_axes:
        return plain
    return log_axis(
        plain["title"]["text"], _positive(scene.points.x, np.array(scene.shown_range)), 0.01, **more
    )


def _y_axis(scene: FunctionScene, limits: list[float], **more: Any) -> dict[str, Any]:
    name = label(scene.target.columns[1]) if scene.target.columns else ""
    if "y" in scene.log_axes:
        return log_axis(name, limits, 0, **more)
    return y_axis(scene, name, limits, zeroline=True, **more)


def _bands(scene: FunctionScene, model: Fit, grid: Array, limits: list[float]) -> list[Trace]:
    kinds = [
        (
            scene.spec.prediction and not scene.spec.classifies,
            model.prediction_band,
            "95% of new points",
            0.13,
        ),
        (scene.spec.band, model.confidence_band, "95% band", 0.18),
    ]
    floor, traces = limits[0] / 1000 if "y" in scene.log_axes else -np.inf, []
    for wanted, limits_at, name, opacity in kinds:
        if wanted and not model.why_no_band:
            low, high = (np.maximum(held(edge, limits), floor) for edge in limits_at(grid))
            known = ~np.isnan(low + high)
            traces.append(
                band(
                    grid[known] * x_scale(scene), low[known], high[known], model_colour(scene), name, opacity
                )
            )
    return traces


def _error_curve(scene: FunctionScene, truth: Array | None, fitted: Array) -> Array | None:
    """The target less the fit, between the points too."""
    if truth is None:
        return None
    with np.errstate(all="ignore"):
        return scene.link.apply(truth) - fitted


def _worst_points(scene: FunctionScene, model: Fit) -> Trace:
    peaks = model.worst_sample
    errors = compute_residuals(peaks, model.curve)
    name = f"Largest error, reached {plural(peaks.n, 'time')}"
    return dots(peaks.x * x_scale(scene), errors, model_colour(scene), name, 6, yaxis="y2")


def fit_figure(scene: FunctionScene, model: Fit) -> tuple[Figure, bool]:
    spec, scale, colour = scene.spec, x_scale(scene), model_colour(scene)
    grid, rows, asked = (
        curve_grid(scene, model),
        shown_rows(scene),
        np.array([] if spec.at is None else [spec.at]),
    )
    rows = rows[np.argsort(scene.points.x[rows])]
    x = scene.points.x[rows]
    curve, fitted, answer = np.split(
        model.fitted(np.concatenate([grid, x, asked])), np.cumsum([len(grid), len(x)])
    )
    truth = scene.true_curve(grid)
    between = _error_curve(scene, truth, curve)
    curve, answer = model.sample.link.invert(curve), model.sample.link.invert(answer)
    data, limits = data_traces(scene, grid, truth, answer[np.abs(answer) < 1e100])
    traces = _bands(scene, model, grid, limits)
    if spec.draws and not model.why_no_band:
        coarse = grid[:: -(-len(grid) // DRAW_POINTS)]
        draws = held(model.posterior_curves(coarse, DRAWS, spec.seed), limits)
        traces.append(lines(coarse * scale, draws, theme.faded(colour, 0.4), "Posterior draws"))
    pins, more = pinned_traces(scene, partial(pinned_curve, scene), limits)
    traces += [*data, *pins, line(grid * scale, held(curve, limits), colour, label(model.title), 2.5)]
    if len(asked):
        traces.append(dots(asked * scale, answer, colour, "Value asked for", 11, "diamond"))

    weights = scene.whole.weights
    residuals = (scene.whole.y[rows] - fitted) * (1 if weights is None else np.sqrt(weights[rows]))
    reach = 1.2 * float(np.abs(residuals[np.abs(residuals) < 1e100]).max(initial=0)) or 1e-16
    if model.sample.function is None:
        traces.append(stems(x * scale, residuals, colour, yaxis="y2"))
    if between is not None:
        sizes = np.sort(np.abs(between[np.isfinite(between)]))
        reach = max(reach, 1.2 * min(sizes[-1], 8 * sizes[-len(sizes) // 50])) if len(sizes) else reach
        error = held(between, [-reach, reach])
        traces.append(
            line(grid * scale, error, theme.faded(colour, 0.75), width=1.2, yaxis="y2", meta="error curve")
        )
    if not model.loss.has_likelihood and not model.exact:
        traces.append(_worst_points(scene, model))

    strips: dict[str, Any] = {}
    if parts.shows_parts(scene):
        units, strips["yaxis3"] = parts.strip(scene, model, grid)
        traces = units + traces
    residual = "Resid." if spec.present else "Residual"  # in large type the word outgrows its strip
    chart = figure(
        traces,
        _x_axis(scene, anchor="y2"),
        _y_axis(scene, limits, domain=[0.47 if strips else 0.25, 1]),
        yaxis2=strip_axis(
            "Res. / σ" if weights is not None else "Error" if between is not None or strips else residual,
            reach,
            (-1, 1) if strips else (-1, 0, 1),
            domain=[0, 0.14 if strips else 0.2],
        ),
        **strips,
        dragmode="zoom",
        uirevision=zoom_revision(scene),
        meta={"family": model.family, "count": model.count, "sse": model.sse},
    )
    margin = chart["layout"]["margin"]
    margin["l"] = max(margin["l"], STEADY_MARGIN)
    if "y" in scene.target.date_axes:  # Plotly would show a day's number
        chart["data"] = [{"hoverinfo": "x"} | trace for trace in traces]
    return chart, more
