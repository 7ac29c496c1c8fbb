"""Bias and variance: the same model fitted to many samples."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from abf_core.arrays import Array
from abf_core.data.dataset import Dataset, as_dataset
from abf_core.families.base import Family
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings
from abf_core.studies.resampling import Spread, bootstrap, spread_of_fits
from abf_core.targets import sample_target
from abf_core.words import plural

from ....runtime.work import Backlog, Pending
from ....state.function import FunctionScene
from ... import theme
from ...figures import figure, held, line, lines
from ...markup import graph, number
from ...plotting import model_colour, point_dots, x_axis, x_scale, y_axis
from ..base import CHOOSING, Panel, View
from ..widgets import HEIGHT, laid_out, noise_button, stat
from .main_plot import target_range

DRAWS = 20
MOST_POINTS = 5000
RESOLUTION = 240
LARGEST = 1e150


def _grid(scene: FunctionScene) -> Array:
    return np.linspace(*scene.sample.domain, RESOLUTION)


def _truth(scene: FunctionScene) -> Array | None:
    return scene.truth(_grid(scene)) if scene.truth else None


def resample(scene: FunctionScene, draw: int) -> Dataset:
    """A new sample of a formula, or a bootstrap sample of real data."""
    spec, truth = scene.spec, scene.target.function
    if truth is None:
        return bootstrap(scene.subsample(MOST_POINTS).sample, spec.seed, draw)
    seed = (spec.seed + 1) * 10**9 + draw + 1  # clear of the seeds that a link can ask for
    drawn = sample_target(truth, scene.domain, spec.n, spacing=spec.spacing, noise=spec.noise, seed=seed)
    return scene.fitted_part(as_dataset(drawn.x, drawn.y, drawn.domain, log_y=spec.log_y))


def _all_alike(scene: FunctionScene) -> bool:
    return scene.target.function is not None and not scene.spec.noise and scene.spec.spacing != "random"


def curves(scene: FunctionScene) -> Iterator[Array]:
    def remembered(draw: int, settings: Settings) -> Array:
        return scene.memory.step(_fitted, scene.family, scene.count, settings, draw, scene=scene)

    for draw in range(1 if _all_alike(scene) else DRAWS):
        yield scene.at_effort(scene.family, partial(remembered, draw)).value


def _fitted(family: Family, count: int, settings: Settings, draw: int, *, scene: FunctionScene) -> Array:
    [fit] = fit_counts(resample(scene, draw), family, [count], settings, scene.memory)
    return np.clip(np.nan_to_num(fit.fitted(_grid(scene))), -LARGEST, LARGEST)


def spread_of(scene: FunctionScene) -> Spread:
    return spread_of_fits(np.column_stack(list(curves(scene))), _truth(scene))


def spread_with(scene: FunctionScene, settings: Settings, draws: int) -> Spread:
    """Under other settings than those on screen."""
    step = partial(scene.memory.step, _fitted, scene.family, scene.count, settings, scene=scene)
    return spread_of_fits(
        np.column_stack([step(k) for k in range(1 if _all_alike(scene) else draws)]), _truth(scene)
    )


def draw(scene: FunctionScene) -> View:
    ready, backlog = list[Array](), Backlog()
    with backlog.attempt():
        for curve in curves(scene):
            ready.append(curve)
    if not ready:
        raise Pending
    more = bool(backlog)
    fits, truth, points = np.column_stack(ready), _truth(scene), scene.subsample(MOST_POINTS)
    found, x = spread_of_fits(fits, truth), _grid(scene) * x_scale(scene)
    limits = target_range(points.sample.y, truth)
    traces = [
        point_dots(scene, points.sample)
        if truth is None
        else line(x, held(truth, limits), theme.faded(theme.TARGET, 0.5), "Target", 7),
        lines(x, held(fits, limits), theme.faded(model_colour(scene), 0.55), plural(len(ready), "fit")),
        line(
            x,
            held(found.mean, limits),
            theme.PINK if scene.family.group == "Local" else theme.BLUE,
            "Their mean",
            2,
            "dash",
        ),
    ]
    stats = {"Variance": found.variance}
    if truth is not None:
        stats = {"Bias²": found.bias_squared, **stats, "Their sum": found.bias_squared + found.variance}
    summary = f"{plural(len(ready), 'fit')}. " + ", ".join(
        f"{name} {number(value)}" for name, value in stats.items()
    )
    tools = [
        [stat(name, number(value)) for name, value in stats.items()],
        noise_button(scene),
        more and "Still computing…",
    ]
    html = laid_out(tools, [graph("fan", summary, HEIGHT + 15)], _method(scene), points.note)
    return View(html, {"fan": figure(traces, x_axis(scene), y_axis(scene, "", limits, zeroline=True))}, more)


def _method(scene: FunctionScene) -> str:
    if _all_alike(scene):
        return "Without noise every sample is the same, so the fan is one curve and all of its error is bias."
    if scene.target.function is None:
        return "Each fit sees the rows drawn again with replacement (the bootstrap). Bias needs a true curve."
    return "Each fit sees a new sample. Variance is the fan's width; bias is how far its mean misses."


PANEL = Panel(
    "fan",
    "Bias and variance",
    "The model on screen, fitted to twenty other samples. A small model gives a narrow fan in the wrong "
    "place (bias); a large one gives a wide fan around the right place (variance). Their sum is the mean "
    "squared distance from a fit to the target.",
    draw,
    scene=FunctionScene,
    menu=CHOOSING,
    icon="M4 26C18 2 30 30 48 6M4 30C18 6 30 24 48 14M4 20C18 10 30 34 48 20",
    measures={
        "bias_squared": lambda scene: spread_of(scene).bias_squared,
        "fan_variance": lambda scene: spread_of(scene).variance,
        "fan_error": lambda scene: sum(spread_of(scene)[1:]),
    },
)
