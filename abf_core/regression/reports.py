"""Fits as text, as tables and as figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import even_rows
from ..notebook import html_table, plotly_figure
from ..words import with_error

if TYPE_CHECKING:
    from .result import Fit

MOST_WRITTEN = 30  # parameters of an equation that is still worth reading
MOST_DOTS, GRID_POINTS = 5000, 500


def parameter_rows(fit: "Fit") -> list[tuple[str, str, str, str]]:
    """Each parameter's name, value, standard error and meaning."""
    meanings, errors = fit.uncertainty.estimates.meanings, fit.standard_errors
    return [
        (name, *with_error(value, errors[name]), meaning)
        for (name, value), meaning in zip(fit.parameters.items(), meanings, strict=True)
    ]


def _is_short(fit: "Fit") -> bool:
    return fit.n_params <= MOST_WRITTEN and not fit.curve.steps()


def _figures(fit: "Fit") -> str:
    criteria = f"   BIC {fit.bic:.2f}   AIC {fit.aic:.2f}" * fit.has_likelihood
    return f"{fit.loss.label} {fit.loss_value:.6g}   RMSE {fit.rmse:.6g}{criteria}"


def _input_names(fit: "Fit") -> list[str]:
    named = ", ".join(f"x_{k} is {name}" for k, name in enumerate(fit.sample.names, 1))
    return [named] if named else []


def _all_notes(fit: "Fit") -> list[str]:
    return list(dict.fromkeys([*fit.notes, *fit.cautions]))


def summary(fit: "Fit") -> str:
    place = " × ".join(f"[{a:g}, {b:g}]" for a, b in fit.box)
    effective = f" ({fit.effective_params:.2f} effective)" if fit.settings.penalty else ""
    effective += f"   {fit.settings.penalty} {fit.strength:.4g}" if fit.settings.penalty else ""
    response = f"{fit.sample.link.format_response()} at " if fit.sample.link.function_name else ""
    lines = [
        f"{fit.title}, fitted to {response}{fit.sample.n:,} points in {place}",
        *([fit.equation()] if _is_short(fit) else []),
        f"parameters {fit.n_params}{effective}",
        _figures(fit),
        *_input_names(fit),
        *_all_notes(fit),
        "",
        f"{'name':>6}{'value':>20}{'standard error':>17}",
    ]
    for name, _, _, meaning in parameter_rows(fit):
        lines.append(
            f"{name:>6}{fit.parameters[name]:20.10g}{fit.standard_errors[name]:17.4g}   {meaning}".rstrip()
        )
    return "\n".join(lines)


def fit_table(fit: "Fit") -> str:
    caption = fit.title + (f": {fit.equation()}" if _is_short(fit) else "")
    head = "Parameter", "Value", "Standard error", "Meaning"
    return html_table(caption, head, parameter_rows(fit), [_figures(fit), *_all_notes(fit)])


def ranking_table(fits: Sequence["Fit"]) -> str:
    least = min((fit.bic for fit in fits if fit.rankable), default=np.nan)
    rows = (
        (
            k,
            fit.title,
            fit.kind.formula,
            fit.n_params,
            f"{fit.loss_value:.4g}",
            f"{fit.bic:.1f}",
            f"{fit.bic - least:.1f}" if fit.rankable else "not ranked",
        )
        for k, fit in enumerate(fits)
    )
    return html_table("Best first", ("", "Fit", "Formula", "Parameters", "Loss", "BIC", "ΔBIC"), rows)


def figure(fits: Sequence["Fit"]) -> Any:
    """The points and each curve. A single curve has its confidence band."""
    sample = fits[0].sample.ordered
    rows = even_rows(sample.n, MOST_DOTS)
    y = sample.link.invert(sample.y[rows])
    if sample.inputs > 1:
        dots = (
            {"name": fit.title, "x": y, "y": fit.predict(sample.x[rows]), "mode": "markers"} for fit in fits
        )
        return plotly_figure(list(dots)).update_layout(xaxis_title="Actual", yaxis_title="Predicted")
    traces = [{"name": "Points", "x": sample.x[rows], "y": y, "mode": "markers", "marker": {"color": "grey"}}]
    for fit in fits:
        grid = fit.curve.plot_grid(sample.domain, GRID_POINTS)
        traces.append({"name": fit.title, "x": grid, "y": fit.predict(grid), "mode": "lines"})
        if len(fits) == 1 and not fit.why_no_band:
            low, high = np.clip(fit.confidence_band(grid), y.min() - np.ptp(y), y.max() + np.ptp(y))
            outline = {"x": np.append(grid, grid[::-1]), "y": np.append(low, high[::-1]), "fill": "toself"}
            traces.append(
                outline | {"name": "95% band", "mode": "none", "fillcolor": "rgba(128,128,128,0.2)"}
            )
    return plotly_figure(traces)
