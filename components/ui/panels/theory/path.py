"""The weights, and the bias, variance and error, as the penalty grows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from abf_core.families.base import Family
from abf_core.regression.fitting import fit_counts
from abf_core.regression.validation import validated_error
from abf_core.settings import Settings

from ....runtime.work import Backlog, Pending
from ....state.function import FunctionScene
from ... import theme
from ...controls.penalty import field_of, label_of, setting_of, strengths, why_no_penalty
from ...figures import Figure, Trace, axis, figure, line, lines, log_axis, padded, positive, upright
from ...markup import graph, number
from ...plotting import compact, model_colour
from ..base import CHOOSING, Panel, View
from ..fitting import fan
from ..widgets import HEIGHT, laid_out, noise_button, offer, stat

DRAWS, MOST_POINTS = 12, 1000


class Stop(NamedTuple):
    strength: float
    weights: list[float]
    bias_squared: float  # NaN without a true curve
    variance: float
    error: float  # the sum of those two, or else the cross-validated one, squared


def _stop(family: Family, count: int, settings: Settings, *, scene: FunctionScene) -> Stop:
    sample = scene.subsample(MOST_POINTS).sample
    [fit] = fit_counts(sample, family, [count], settings, scene.memory)
    constant, weights = fit.basis.constant_weights, fit.coefficients * fit.basis.scales
    level = (weights @ constant / (constant @ constant)) if constant.any() and not settings.lasso else 0.0
    weights = (weights - level * constant)[(constant == 0) | constant.all()]
    spread = fan.spread_with(scene, settings, DRAWS)
    error = spread.bias_squared + spread.variance
    if scene.truth is None:
        error = validated_error(sample, family, count, settings, scene.spec.seed, scene.memory) ** 2
    return Stop(fit.strength, weights.tolist(), spread.bias_squared, spread.variance, error)


def stops(scene: FunctionScene) -> Iterator[Stop]:
    """From the strongest penalty, whose fits are the quickest. Adaptive units get the live search."""
    if scene.family.searched:
        scene.work.need_search()
    plain = replace(scene.settings.without_penalty(), effort="live")
    for strength in strengths(scene)[:: -2 if scene.family.adaptive else -1]:
        strong: dict[str, Any] = {setting_of(scene): strength}
        yield scene.memory.step(_stop, scene.family, scene.count, replace(plain, **strong), scene=scene)


def _best(found: Iterable[Stop]) -> Stop:
    return min(found, key=lambda stop: stop.error)


def draw(scene: FunctionScene) -> View:
    if why := why_no_penalty(scene):
        patch = {"family": "gaussian", "count": 25, "width": None, "loss": None}
        return offer(f"{label_of(scene)} is {why}.", "Select 25 Gaussians and the squared loss", patch)
    found, backlog = list[Stop](), Backlog()
    with backlog.attempt():
        for stop in stops(scene):
            found.append(stop)
    if not found:
        raise Pending
    x, weights = np.array([stop.strength for stop in found]), np.array([stop.weights for stop in found])
    clicks = {"customdata": x.tolist(), "meta": {"set": {}, "field": field_of(scene)}}
    looks = {
        "bias_squared": ("Bias²", theme.BLUE, 2, "dash"),
        "variance": ("Variance", theme.GREEN, 2, "dot"),
        "error": ("Sum" if scene.truth else "Cross-validated", theme.ORANGE, 3, "solid"),
    }
    parts = {
        name: positive([getattr(stop, name) for stop in found]) for name in list(looks)[scene.truth is None :]
    }
    traces = [
        line(x, parts[name], colour, title, width, dash, **clicks)
        for name, (title, colour, width, dash) in looks.items()
        if name in parts
    ]
    shown = np.clip(
        np.concatenate(list(parts.values())), parts["error"].min() / 100, parts["error"].min() * 1e5
    )
    reach = 2 * np.abs(weights[: max(2 * len(x) // 3, 1)]).max(initial=0) or 1  # the weakest may be huge
    paths = lines(
        x, np.clip(weights, -100 * reach, 100 * reach), theme.faded(model_colour(scene), 0.7), width=1.2
    )
    figures = {
        "weights": _chart(
            scene, [paths], axis("Weights", range=padded(np.clip(weights, -reach, reach), 0.0), zeroline=True)
        ),
        "errors": _chart(scene, traces, log_axis("Squared error", shown)),
    }
    best = _best(found)
    html = laid_out(
        [stat("Lowest error at λ =", "…" if backlog else number(best.strength, 2)), noise_button(scene)],
        [
            graph("weights", f"Each weight as the {label_of(scene).lower()} penalty grows.", HEIGHT),
            graph(
                "errors",
                f"Bias, variance and error by λ. The error is lowest at {number(best.strength, 2)}.",
                HEIGHT,
            ),
        ],
        f"Bias and variance come from fits to {DRAWS} other samples. The dotted upright is the λ on screen; "
        "click a line on the right to choose another.",
        scene.subsample(MOST_POINTS).note,
    )
    return View(html, figures, bool(backlog))


def _chart(scene: FunctionScene, traces: list[Trace], up: dict[str, Any]) -> Figure:
    now = scene.model.strength
    return compact(
        figure(
            traces,
            log_axis(f"{label_of(scene)}, λ", strengths(scene), 0.01),
            up,
            shapes=[upright(now)] * bool(now),
        )
    )


PANEL = Panel(
    "path",
    "The penalty's path",
    "As λ grows, the weights shrink: smoothly under a ridge, and to exactly zero one by one under the "
    "lasso. The fit then varies less from sample to sample, and misses the target by more. Their sum is "
    "lowest in between.",
    draw,
    scene=FunctionScene,
    menu=CHOOSING,
    icon="M4 6C22 6 26 18 48 18M4 31C20 31 26 18 48 18M4 14C16 14 22 18 48 18",
    measures={"best_strength": lambda scene: _best(stops(scene)).strength},
)
