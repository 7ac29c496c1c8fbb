"""The largest error by the size of the fit, with its measured rate, and the decay of the coefficients."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from abf_core.data.dataset import Dataset
from abf_core.errors import InputError
from abf_core.families.base import Family
from abf_core.regression.approximation import integrating_sample
from abf_core.regression.fitting import fit_counts
from abf_core.regression.sizing import batches
from abf_core.settings import Settings
from abf_core.studies.rates import Rate, measured_rate

from ....runtime.work import Backlog, Pending
from ....state.function import FunctionScene
from ....state.options import Choice
from ...figures import Figure, axis, dots, figure, line, log_axis, positive
from ...markup import graph, number
from ...plotting import compact, model_colour
from ..base import THEORY, Panel, View
from ..widgets import HEIGHT, laid_out, stat, switch
from .lineup import lineup

AXES = Choice("convergence.axes", "Axes", {"loglog": "Log-log", "semilog": "Semi-log"})
MOST_FIXED, MOST_ADAPTIVE = 100, 31  # parameters
ROUNDING = 3e-13  # of the target's size
DEEPEST_DIVE = 100  # below the lowest error that is not rounding


class Errors(NamedTuple):
    sizes: np.ndarray
    errors: np.ndarray


def _sample(scene: FunctionScene) -> Dataset:
    """The target all over the interval or, if it is no bounded function, its points."""
    dense = scene.dense(scene.sample.domain)
    if dense is None:
        return scene.subsample(2000).sample
    if not scene.loss.has_likelihood:
        return dense
    return scene.keep("integrating", lambda: integrating_sample(dense, 1), lambda sample: 200 * sample.n)


def _settings(scene: FunctionScene, settings: Settings) -> Settings:
    loss = "squared" if scene.loss.has_likelihood else settings.loss
    return replace(settings.without_penalty(), loss=loss, knots=None)


def _counts(scene: FunctionScene, family: Family) -> list[int]:
    most = MOST_ADAPTIVE if family.adaptive else MOST_FIXED
    last = max(
        scene.count_within(family, most if _sample(scene).function else min(most, _sample(scene).n // 2)), 1
    )
    return sorted(
        {*range(1, min(last, 20) + 1), *np.geomspace(min(last, 20), last, 14).round().astype(int).tolist()}
    )


def _largest_errors(
    family: Family, counts: list[int], settings: Settings, *, scene: FunctionScene
) -> list[float]:
    return [fit.max_error for fit in fit_counts(_sample(scene), family, counts, settings, scene.memory)]


def errors_of(scene: FunctionScene, family: Family) -> Errors:
    counts = _counts(scene, family)

    def measure(given: Settings) -> list[float]:
        settings = _settings(scene, given)
        step = partial(scene.memory.step, _largest_errors, family, scene=scene)
        return [error for batch in batches(family, counts, 2000, settings) for error in step(batch, settings)]

    sizes = [family.n_params(count, scene.spec.intercept) for count in counts]
    return Errors(np.array(sizes), positive(scene.at_effort(family, measure).value))


def _rounding(scene: FunctionScene) -> float:
    return ROUNDING * float(np.abs(_sample(scene).y).max())


def rate_of(scene: FunctionScene, found: Errors) -> Rate:
    return measured_rate(*found, _rounding(scene))


def _in_words(rate: Rate) -> str:
    return {
        "algebraic": f"like 1/p^{rate.slope:.1f}",
        "geometric": f"÷ {number(np.exp(rate.slope))} for each parameter",
        "root-exponential": f"like exp(-{rate.slope:.2f} √p)",
        "exact": "reaches rounding error",
        "stalled": "does not converge here",
    }[rate.kind]


def _across(scene: FunctionScene, title: str, last: int) -> dict[str, object]:
    return (
        log_axis(title, [1, last], 0.02)
        if AXES.of(scene.spec) == "loglog"
        else axis(title, range=[0, last + 1])
    )


def _coefficients(scene: FunctionScene) -> Figure:
    """Of the largest fit: in their own order for a series, and otherwise from the largest down."""
    family, count = scene.family, _counts(scene, scene.family)[-1]
    fit = scene.at_effort(
        family,
        lambda given: fit_counts(_sample(scene), family, [count], _settings(scene, given), scene.memory)[0],
    ).value
    sizes = np.abs(fit.coefficients * fit.basis.scales)
    sizes = np.nan_to_num(sizes if family.nested else -np.sort(-sizes), posinf=1e300)
    shown = sizes >= min(1e-4 * fit.max_error, sizes.max())  # the others are zeros of a symmetric target
    across = _across(scene, "Term" if family.nested else "Term, by size", len(sizes))
    sizes = sizes[shown]
    trace = dots(1 + np.flatnonzero(shown), sizes, model_colour(scene), size=4)
    return compact(figure([trace], across, log_axis("Coefficient", sizes)))


def draw(scene: FunctionScene) -> View:
    if scene.shows_model:
        raise InputError("This view follows a family as it grows, and a model has one size. Select a family.")
    lines, backlog = {}, Backlog()
    for entry in lineup(scene):
        with backlog.attempt():
            if not entry.family.is_model:
                lines[entry] = errors_of(scene, entry.family)
    if not lines:
        raise Pending
    every = np.concatenate([found.errors for found in lines.values()])
    floor = every[every > _rounding(scene)].min(initial=every.max()) / DEEPEST_DIVE
    traces = [line(*found, entry.colour, entry.name, 2.5, entry.dash) for entry, found in lines.items()]
    last = max(found.sizes[-1] for found in lines.values())
    chart = compact(
        figure(traces, _across(scene, "Parameters, p", last), log_axis("Max error", np.maximum(every, floor)))
    )
    rates = {entry.family.label: _in_words(rate_of(scene, found)) for entry, found in lines.items()}
    summary = "The largest error by size. " + "; ".join(f"{name}: {rate}" for name, rate in rates.items())
    fits = "Least-squares" if scene.loss.has_likelihood else "Minimax"
    where = "the whole interval, without noise" if _sample(scene).function else "the points"
    html = laid_out(
        [switch(scene, AXES), [stat(f"{name}:", rate) for name, rate in rates.items()]],
        [
            graph("rates", summary, HEIGHT),
            graph("coefficients", "The sizes of the largest fit's coefficients.", HEIGHT),
        ],
        f"{fits} fits to {where}. Pin a family in the ranking to add its line.",
    )
    return View(html, {"rates": chart, "coefficients": _coefficients(scene)}, bool(backlog))


def _slope(scene: FunctionScene, kind: str) -> float:
    rate = rate_of(scene, errors_of(scene, scene.family))
    if rate.kind != kind:
        raise InputError(f"The error's fall is not {kind}: it is {rate.kind}.")
    return rate.slope


PANEL = Panel(
    "convergence",
    "Rates of convergence",
    "How the largest error falls as parameters are added. A straight line on log-log axes is a power of p, "
    "as for a target with a corner. One on semi-log axes is a constant factor for each parameter, as for a "
    "smooth target. A series' coefficients decay in step with its error.",
    draw,
    scene=FunctionScene,
    options=(AXES,),
    menu=THEORY,
    icon="M5 6L47 20M5 6C20 10 30 20 36 32",
    measures={
        "algebraic_rate": lambda scene: _slope(scene, "algebraic"),
        "geometric_rate": lambda scene: float(np.exp(_slope(scene, "geometric"))),
    },
)
