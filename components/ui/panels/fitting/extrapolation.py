"""The fit where it has seen no points: outside the fitted interval, and at a place that is asked about."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from abf_core.arrays import even_rows
from abf_core.words import plural

from ....state.function import FunctionScene
from ....state.spec import Patch
from ...markup import join, number, tag, value_text
from ...plotting import LAST_DAY
from ...typed_numbers import place_field, typed_place

MOST_CHECKED = 2000  # points that are checked against the prediction band


class Beyond(NamedTuple):
    count: int  # type: ignore[assignment]  # in place of a tuple's method
    rmse: float


def beyond(scene: FunctionScene) -> Beyond | None:
    """Of the points outside the fitted interval, if there are any."""
    if not scene.spec.within or scene.is_fitted(scene.whole.x).all():
        return None
    unseen = scene.whole.take(~scene.is_fitted(scene.whole.x))
    with np.errstate(over="ignore", invalid="ignore"):
        squares = (unseen.y - scene.model.fitted(unseen.x)) ** 2
        return Beyond(unseen.n, float(np.sqrt(np.average(squares, weights=unseen.weights))))


def interval_fields(scene: FunctionScene) -> Markup:
    start, end = (
        place_field(scene, f"within-{side}", x, f"Fit {side}")
        for side, x in zip(("from", "to"), scene.spec.within or scene.domain, strict=True)
    )
    return join(tag("div.toolbar", tag("span.field", "Fit from", start, "to", end)), _verdict(scene))


def _verdict(scene: FunctionScene) -> Markup | None:
    if not (found := beyond(scene)):
        return None
    text = f"On the {plural(found.count, 'point')} beyond, the RMSE is {number(found.rmse)}."
    if not scene.model.why_no_band:
        rows = np.flatnonzero(~scene.is_fitted(scene.points.x))[even_rows(found.count, MOST_CHECKED)]
        (low, high), y = scene.model.prediction_band(scene.points.x[rows]), scene.points.y[rows]
        text += f" The 95% prediction band holds {np.mean((low <= y) & (y <= high)):.0%} of them."
    return tag("p.remark", text, id="beyond-verdict")


def value_fields(scene: FunctionScene, x_name: str, y_name: str) -> Markup:
    at, model = scene.spec.at, scene.model
    field = tag("span.field", f"At {x_name} =", place_field(scene, "at", at, f"Value at this {x_name}"))
    if at is None:
        return tag("div.toolbar", field)
    value = float(model.predict(at))
    if not np.isfinite(value):
        return tag("div.toolbar", field, tag("span", "The fit has no value there.", id="value-at"))
    bands = (
        [] if model.why_no_band else np.array([model.confidence_band(at), model.prediction_band(at)]).tolist()
    )
    step = min([abs(value) or 1, *((high - low) / 2 for low, high in bands)]) if bands else abs(value) / 1e4

    def text(y: float) -> str:
        if not np.isfinite(y):
            return number(y)
        return value_text(y, max(step, abs(y) * 1e-8), "y" in scene.target.date_axes and abs(y) < LAST_DAY)

    subjects = "The curve lies from {} to {}, with 95% confidence.", "A new point would lie from {} to {}."
    limits = [subject.format(*map(text, ends)) for subject, ends in zip(subjects, bands, strict=False)]
    a, b = model.domain
    limits += ["This is extrapolation, so it holds only if the formula does."] * (not a <= at <= b)
    return join(
        tag("div.toolbar", field, tag("span.stat", f"{y_name} = ", tag("b", text(value), id="value-at"))),
        tag("p.remark", " ".join(limits), id="value-limits"),
    )


def set_end(scene: FunctionScene, text: Any, side: int) -> Patch:
    """An empty end is the domain's."""
    ends, end = list(scene.spec.within or scene.domain), typed_place(scene, text, "the interval to fit")
    ends[side] = scene.domain[side] if end is None else end
    return {"within": None if tuple(ends) == scene.domain else ends}


ACTIONS = {
    "within-from": lambda scene, text: set_end(scene, text, 0),
    "within-to": lambda scene, text: set_end(scene, text, 1),
    "at": lambda scene, text: {"at": typed_place(scene, text, "the place of a value")},
}
