"""A fit as a sum of simple parts: their strip in the main plot, their handles, and the sum written out.

Whatever stands for part k has `data-unit=k`, or as a trace the uid "unit-k", and the browser lights them
together.
"""

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array, even_rows
from abf_core.regression.result import Fit

from ....state.function import FunctionScene
from ... import theme
from ...controls.units import POSITIONS
from ...figures import Trace, lines, strip_axis
from ...markup import join, number, tag
from ...plotting import x_scale

STRIP = [0.19, 0.43]  # of the plot's height
PART_POINTS, MOST_POINTS = 160, 12_000  # of one part, and over them all
MOST_SEPARATE, MOST_HANDLES = 20, 12


def why_no_parts(scene: FunctionScene) -> str | None:
    if scene.shows_model:
        return "A model is not a sum of basis functions"
    if scene.spec.classifies:
        return "They add up to the log-odds"
    return "They add up to ln y, not to y" if scene.spec.log_y else None


def shows_parts(scene: FunctionScene) -> bool:
    return scene.spec.parts and not why_no_parts(scene)


def first_part(model: Fit) -> int:
    """A leading constant is written in the sum, but not drawn."""
    constant = model.basis.constant_weights
    return int(len(constant) > 1 and constant[0] == 1 and not constant[1:].any())


def strip(scene: FunctionScene, model: Fit, grid: Array) -> tuple[list[Trace], dict[str, object]]:
    """Each part times its weight, and their axis. Of many parts, those of one colour are one trace."""
    coarse = model.curve.plot_grid(scene.shown_range, PART_POINTS)
    if "x" in scene.log_axes or len(coarse) * len(model.coefficients) > MOST_POINTS:
        coarse = grid[even_rows(len(grid), max(MOST_POINTS // len(model.coefficients), 2))]
    with np.errstate(all="ignore"):
        parts = np.clip(np.nan_to_num(model.components(coarse)[:, first_part(model) :]), -1e100, 1e100)
    groups = parts.shape[1] if parts.shape[1] <= MOST_SEPARATE else len(theme.UNIT_COLOURS)
    traces = [
        lines(coarse * x_scale(scene), parts[:, k::groups], theme.unit_colour(k), width=1.8, yaxis="y3")
        | ({"uid": f"unit-{k}", "hoverinfo": "none"} if groups == parts.shape[1] else {})
        for k in range(groups)
    ]
    low, high = float(parts.min()), float(parts.max())
    signs = [*[-1] * (low < -0.05 * high), 0, *[1] * (high >= -0.05 * low)]
    return traces, strip_axis("Parts", 1.08 * max(-low, high) or 1, signs, domain=STRIP)


def written_sum(model: Fit) -> Markup:
    first, weights = first_part(model), model.coefficients.tolist()
    if len(weights) - first > MOST_SEPARATE:
        return tag("p.sum", tag("span.remark", f"The fit is the sum of {len(weights)} parts."))
    terms = (
        tag(
            "span",
            " − " if weight < 0 else " + " * bool(k + first),
            tag(
                "span.term",
                number(abs(weight), 2),
                " ",
                tag("i", f"φ{_subscript(k + 1)}"),
                data_unit=k,
                style=f"--unit:{theme.unit_colour(k)}",
            ),
        )
        for k, weight in enumerate(weights[first:])
    )
    constant = number(weights[0], 2).replace("-", "−") if first else None
    return tag("p.sum", tag("span", "fit = ", constant), terms)


def _subscript(k: int) -> str:
    return "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(k))


def handles(scene: FunctionScene, model: Fit) -> Markup:
    """Each is a slider as wide as the x axis, of which only the thumb shows."""
    if not scene.has_movable_units or scene.count > MOST_HANDLES or "x" in scene.log_axes:
        return Markup()
    assert model.centres is not None
    places = np.interp(model.centres, scene.shown_range, [0, POSITIONS]).round().astype(int).tolist()
    sliders = (
        tag(
            "input",
            type="range",
            id=f"unit-{k}",
            data_control=f"move-unit:{k}",
            data_unit=k,
            max=POSITIONS,
            value=place,
            aria_label=f"The centre of unit {k + 1}",
            style=f"--unit:{theme.unit_colour(k)};--knob-height:{(50, 18, 82)[k % 3]}%",
        )
        for k, place in enumerate(places)
    )
    return tag("div.handles", join(sliders), style=f"inset:{1 - STRIP[1]:.0%} 1% {STRIP[0]:.0%}")
