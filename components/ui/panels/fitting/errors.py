"""The parameters with their standard errors, the value at a place, and the choices of a careful fit."""

import re
from typing import Any

from markupsafe import Markup

from abf_core.errors import InputError
from abf_core.regression.reports import parameter_rows

from ....state.function import FunctionScene
from ....state.spec import Patch
from ...markup import checkbox, join, tag
from ..base import CHOOSING, Panel, View
from ..equation import is_measured, variable_names
from ..widgets import data_table
from . import extrapolation

LONGEST_MEANING = 40


def draw(scene: FunctionScene) -> View:
    model = scene.model
    tools = tag(
        "div",
        extrapolation.value_fields(scene, *variable_names(scene)),
        extrapolation.interval_fields(scene),
        tag("div.toolbar", _switches(scene)),
    )
    notes = [model.why_no_band, *(() if scene.shows_model else model.cautions)]  # a model's stand by the plot
    if model.x_origin:
        notes.append(f"They are stated for x less {model.x_origin:.15g}.")
    if scene.target.function and not scene.spec.noise:
        notes.append("Errors treat the residuals as noise, and this target has none.")
    table = tag("div", _table(scene), tag("p.remark", " ".join(filter(None, notes))))
    return View(tag("div.split", table, tools))


def _table(scene: FunctionScene) -> Markup:
    rows, x = parameter_rows(scene.model), variable_names(scene)[0]
    meanings = [
        re.sub(r"\bx\b", lambda _: x, meaning) if len(meaning) <= LONGEST_MEANING else ""
        for *_, meaning in rows
    ]
    width = 4 if any(meanings) else 3
    cells = (
        [tag("i", name), value, f"± {error}", meaning][:width]
        for (name, value, error, _), meaning in zip(rows, meanings, strict=True)
    )
    return data_table(("Parameter", "Value", "Standard error", "Meaning")[:width], cells, "The parameters")


def _switches(scene: FunctionScene) -> Markup:
    spec, no_band = scene.spec, scene.model.why_no_band
    no_log = scene.why_no_log_axis("y") or ("It needs every y above 0" if scene.points.y.min() <= 0 else None)
    return join(
        checkbox("Prediction band", "prediction", spec.prediction and not no_band, no_band),
        (
            checkbox(
                f"Log {axis} axis", f"log-axis-{axis}", axis in scene.log_axes, scene.why_no_log_axis(axis)
            )
            for axis in "xy"
        ),
        checkbox("Fit ln y", "log_y", spec.log_y, None if spec.log_y else no_log),
    )


def _set_axis(scene: FunctionScene, axis: str, on: Any) -> Patch:
    return {"log_axes": [name for name in "xy" if (on if name == axis else name in scene.spec.log_axes)]}


def _numbered(values: dict[str, float], place: int) -> float:
    if place >= len(values):
        raise InputError(f"The fit has no parameter number {place + 1}.")
    return list(values.values())[place]


def _value_at(scene: FunctionScene) -> float:
    if scene.spec.at is None:
        raise InputError('A value needs a place: set "at".')
    return float(scene.model.predict(scene.spec.at))


def _beyond(scene: FunctionScene) -> float:
    if not (found := extrapolation.beyond(scene)):
        raise InputError('No point lies beyond the fitted interval: set "within".')
    return found.rmse


PANEL = Panel(
    "errors",
    "Parameters and errors",
    "A standard error says how far a parameter would move if the measurements were repeated; the truth lies "
    "within two of them about 95% of the time, if the model is right. The noise is estimated from the "
    "residuals, so a σ column, chosen under Data, need only be right in proportion. Fit a part of the "
    "points to see how well the curve extrapolates to the rest. Fit ln y when the noise grows in proportion "
    "to y.",
    draw,
    scene=FunctionScene,
    menu=CHOOSING,
    icon="M12 14V30M9 14h6M9 30h6M26 10V22M23 10h6M23 22h6M40 4V18M37 4h6M37 18h6",
    saves_plots=False,
    wanted=is_measured,
    actions={
        **extrapolation.ACTIONS,
        "log-axis-x": lambda scene, on: _set_axis(scene, "x", on),
        "log-axis-y": lambda scene, on: _set_axis(scene, "y", on),
    },
    measures={
        "first_parameter": lambda scene: _numbered(scene.model.parameters, 0),
        "second_parameter": lambda scene: _numbered(scene.model.parameters, 1),
        "first_error": lambda scene: _numbered(scene.model.standard_errors, 0),
        "second_error": lambda scene: _numbered(scene.model.standard_errors, 1),
        "value_at": _value_at,
        "beyond": _beyond,
    },
)
