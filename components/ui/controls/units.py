"""Dragging adaptive units on the main plot, and Play, which adds units and lets them slide into place.

The browser sends "play" again and again. Each reply is an ordinary screen, so a pause leaves a link.
"""

from typing import Any

import numpy as np
from markupsafe import Markup
from pydantic import TypeAdapter

from abf_core.arrays import Array
from abf_core.regression.result import Fit

from ...state.fitting import highest_on_page
from ...state.function import FunctionScene
from ...state.spec import Patch
from ..markup import tag
from .base import Control
from .pointer import rounded

POSITIONS = 400  # of a handle, along the domain
PACE, ARRIVED = 0.3, 0.008  # the share of the way that one frame covers, and of the domain that may be left
GOOD_ENOUGH, MOST_PARAMETERS = 0.9999, 40  # Play ends at this R², or at this size
FIRST_COUNT = 2
_UNIT_AND_POSITION = TypeAdapter(tuple[int, int])


def _units(model: Fit) -> tuple[Array, Array]:
    assert model.centres is not None and model.widths is not None
    return model.centres.copy(), model.widths.copy()


def _placed(scene: FunctionScene, centres: Array, widths: Array) -> Patch:
    span = (scene.domain[1] - scene.domain[0]) / 100
    return {
        "centres": [rounded(centre, span) for centre in centres],
        "widths": [float(f"{w:.5g}") for w in widths],
    }


def move_unit(scene: FunctionScene, change: Any) -> Patch:
    k, position = _UNIT_AND_POSITION.validate_python(change)
    if not scene.has_movable_units or k not in range(scene.count):  # the model has changed since
        return {}
    centres, widths = _units(scene.model)
    centres[k] = np.interp(position, [0, POSITIONS], scene.shown_range)
    return _placed(scene, centres, widths)


def is_played_out(scene: FunctionScene) -> bool:
    is_largest = scene.count >= highest_on_page(scene.family) or scene.n_params >= MOST_PARAMETERS
    return not scene.is_by_hand and (is_largest or not scene.model.r_squared < GOOD_ENOUGH)


def play(scene: FunctionScene, _: Any) -> Patch:
    if scene.is_by_hand:
        return _slid(scene)
    if scene.has_one_size(scene.family):
        return {}
    if is_played_out(scene):
        return {"count": min(FIRST_COUNT, scene.count - 1) or 1, "uncut_count": None}
    grown: Patch = {"count": scene.count + 1, "uncut_count": None}
    if not scene.has_movable_units:
        return grown
    centres, widths = _units(scene.model)
    worst = scene.sample.x[np.abs(scene.model.residuals).argmax()]
    width = min(float(np.median(np.abs(widths))), (scene.domain[1] - scene.domain[0]) / 10)
    place = int(np.count_nonzero(centres < worst))
    return grown | _placed(scene, np.insert(centres, place, worst), np.insert(widths, place, width))


def _slid(scene: FunctionScene) -> Patch:
    """A share of the straight way to the best fit, whose units are in order of their centres."""
    (centres, widths), (best_centres, best_widths) = _units(scene.model), _units(scene.best_fit)
    ranks = np.argsort(np.argsort(centres, kind="stable"))
    shifts, stretches = best_centres[ranks] - centres, np.log(np.abs(best_widths[ranks] / widths))
    scales = np.maximum(
        scene.domain[1] - scene.domain[0], np.abs(best_centres[ranks] - np.mean(scene.domain))
    )
    if max(np.abs(shifts / scales).max(), np.abs(stretches).max() / 10) < ARRIVED:
        return {"centres": None, "widths": None}
    return _placed(
        scene, centres + PACE * shifts, np.copysign(widths * np.exp(PACE * stretches), best_widths[ranks])
    )


def play_button(scene: FunctionScene) -> Markup | None:
    if scene.has_one_size(scene.family):
        return None
    stage = "sliding" if scene.is_by_hand else "over" if is_played_out(scene) else "resting"
    return tag(
        "button.primary",
        tag("span.at-rest", "↺ Replay" if stage == "over" else "▶ Play"),
        tag("span.in-motion", "❚❚ Pause"),
        id="play",
        data_stage=stage,
        title="Add one function after another",
    )


UNITS = Control(
    "units", lambda scene: Markup(), scene=FunctionScene, actions={"move-unit": move_unit, "play": play}
)
