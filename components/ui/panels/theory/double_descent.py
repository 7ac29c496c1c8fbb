"""The error on new points as a fixed family grows past the size at which it interpolates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.errors import InputError
from abf_core.regression.sizing import MOST_FIXED

from ....state.function import FunctionScene
from ....state.options import Whole
from ... import theme
from ...figures import Figure, Trace, figure, line, log_axis, upright
from ...markup import graph, number
from ...plotting import compact, model_colour
from ..base import THEORY, Panel, View
from ..widgets import HEIGHT, laid_out, noise_button, offer, slider, stat
from .trials import averaged_trials, how_tested, most_points

DRAWS = 24
NEAR = 3  # every size is tried within this many parameters of n
POINTS = Whole("descent.points", "Points, n", 15, 6, 60)


class Descent(NamedTuple):
    n: int
    sizes: Array
    training: Array
    test: Array
    norms: Array

    @property
    def first_dip(self) -> float:
        return float(self.test[self.sizes < self.n].min())

    @property
    def peak(self) -> float:
        return float(self.test[np.abs(self.sizes - self.n) <= NEAR].max())


def _points(scene: FunctionScene) -> Whole:
    return replace(POINTS, high=min(POINTS.high, most_points(scene)))


def descent(scene: FunctionScene) -> Descent:
    family, n = scene.family, _points(scene).of(scene.spec)
    if family.adaptive or scene.shows_model:
        raise InputError("Double descent needs a fixed family.")
    near = range(scene.count_within(family, n - NEAR), scene.count_within(family, n + NEAR) + 1)
    counts = sorted({*np.geomspace(1, MOST_FIXED, 24).round().astype(int).tolist(), *near})
    trials = averaged_trials(
        scene, family, counts, replace(scene.settings, knots=None, loss="squared"), n, DRAWS
    )
    return Descent(n, np.array([family.n_params(count, scene.spec.intercept) for count in counts]), *trials.T)


def _chart(found: Descent, traces: list[Trace], title: str, values: Array) -> Figure:
    mark = upright(found.n) | {
        "label": {"text": "p = n", "textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    }
    return compact(
        figure(traces, log_axis("Parameters, p", found.sizes, 0.02), log_axis(title, values), shapes=[mark])
    )


def draw(scene: FunctionScene) -> View:
    if scene.family.adaptive or scene.shows_model:
        why = "This view needs a fixed family, whose smallest weights can be found when many fit exactly."
        return offer(why, "Select Sigmoids", {"family": "sigmoid", "width": None})
    found, colour = descent(scene), model_colour(scene)
    errors = [
        line(found.sizes, found.training, theme.POINTS, "Training", 1.5, "dot"),
        line(found.sizes, found.test, colour, "New points", 3),
    ]
    figures = {
        "descent": _chart(found, errors, "RMSE", np.append(found.test, found.test.min() / 10)),
        "norms": _chart(
            found, [line(found.sizes, found.norms, colour, width=2)], "Length of the weights", found.norms
        ),
    }
    stats = {
        "Best below n": found.first_dip,
        "Near n": found.peak,
        f"At {found.sizes[-1]}": found.test[-1],
    }
    summary = "The error on new points by size. " + ", ".join(
        f"{name}: {number(value)}" for name, value in stats.items()
    )
    html = laid_out(
        [
            slider(scene, _points(scene)),
            [stat(name, number(value)) for name, value in stats.items()],
            noise_button(scene),
        ],
        [
            graph("descent", summary, HEIGHT),
            graph("norms", "The length of the vector of weights, by size.", HEIGHT),
        ],
        f"A least-squares fit sees n {how_tested(scene)}. Lines are geometric means of {DRAWS} samples.",
    )
    return View(html, figures)


PANEL = Panel(
    "descent",
    "Double descent",
    "With about as many parameters as points, only one curve passes through them all, and it needs huge "
    "weights. With many more there is a choice, the fit takes the smallest weights, and the error can fall "
    "a second time. A ridge removes the peak.",
    draw,
    scene=FunctionScene,
    options=(POINTS,),
    menu=THEORY,
    icon="M4 10C8 24 14 26 19 18L24 4C27 24 36 30 48 31",
    measures={
        "first_dip": lambda scene: descent(scene).first_dip,
        "descent_peak": lambda scene: descent(scene).peak,
        "second_descent": lambda scene: descent(scene).test[-1],
    },
)
