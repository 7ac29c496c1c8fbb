"""Training, cross-validated and true error against size, with the sizes that three criteria choose."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from abf_core.data.dataset import Dataset
from abf_core.errors import InputError
from abf_core.families.base import Family
from abf_core.regression.fitting import fit_counts
from abf_core.regression.selection import Score
from abf_core.regression.sizing import last_count, lowest, most_parameters, search_sizes, still_falling
from abf_core.regression.validation import FOLDS, assign_folds, held_out
from abf_core.settings import Settings
from abf_core.targets import true_errors
from abf_core.words import plural

from ....runtime.work import Backlog, Pending
from ....state.fitting import MOST_VALIDATED
from ....state.function import FunctionScene
from ... import theme
from ...figures import Figure, axis, dots, figure, line, log_axis, positive
from ...markup import button, graph, tag
from ..base import CHOOSING, Panel, View
from ..widgets import HEIGHT, laid_out, noise_button

REACHES = {True: (12, 20, 30), False: (30, 60, 120, 200)}  # of the axis, by whether the family is adaptive
CRITERIA = {"bic": "BIC", "aic": "AIC", "cv": "Cross-validation"}


class Size(NamedTuple):
    """The errors at one count, as root mean squares. The true one includes the noise of a new point."""

    score: Score
    training: float
    validated: float
    true: float


class Optimum(NamedTuple):
    size: int
    falling: bool  # the criterion had not turned by the end of the search

    def __str__(self) -> str:
        return f"{self.size}{', still falling' * self.falling}"


def measured(scene: FunctionScene, settings: Settings, counts: list[int]) -> list[Size]:
    sample, family = scene.subsample(MOST_VALIDATED).sample, scene.family
    if sample.n < 3:
        raise InputError("Cross-validation needs at least three points.")
    trained = scene.memory.step(_trained, family, counts, settings, sample=sample, scene=scene)
    labels = assign_folds(sample.n, min(FOLDS, sample.n), scene.spec.seed)
    validated = held_out(sample, labels, family, counts, settings, scene.memory)
    return [
        Size(score, training, unseen.mse**0.5, scene.with_noise(true))
        for (score, training, true), unseen in zip(trained, validated, strict=True)
    ]


def _trained(
    family: Family, counts: list[int], settings: Settings, *, sample: Dataset, scene: FunctionScene
) -> list[tuple[Score, float, float]]:
    """Each fit's score, its RMSE, and its distance from the true curve if there is one."""
    fits, truth = fit_counts(sample, family, counts, settings, scene.memory), scene.truth
    return [(Score.of(fit), fit.rmse, true_errors(fit, truth)[1] if truth else np.nan) for fit in fits]


def _criteria(scene: FunctionScene) -> dict[str, Callable[[Size], float]]:
    """No criterion chooses a wild fit, and errors at rounding level count as equal."""
    rounding = 1e-12 * float(np.abs(scene.sample.y).max())

    def error(size: Size, value: float) -> float:
        return np.inf if size.score.wild or np.isnan(value) else max(value, rounding)

    criteria: dict[str, Callable[[Size], float]] = {
        "bic": lambda size: size.score.criterion("bic"),
        "aic": lambda size: size.score.criterion("aic"),
        "cv": lambda size: error(size, size.validated),
    }
    return criteria | ({"true": lambda size: error(size, size.true)} if scene.target.function else {})


def sizes(scene: FunctionScene, settings: Settings) -> Iterator[Size]:
    """The counts that it takes to find every criterion's optimum. They do not depend on the one on screen."""
    n = scene.subsample(MOST_VALIDATED).sample.n
    last = last_count(scene.family, most_parameters(n, settings), settings.intercept)
    measure, criteria = partial(measured, scene, settings), list(_criteria(scene).values())
    return search_sizes(scene.family, last, n * (FOLDS + 1), settings, measure, criteria)


def choices(scene: FunctionScene, found: list[Size]) -> dict[str, Optimum]:
    """The count that each criterion prefers, where it can tell. Among exact fits it is the smallest."""
    chosen, exact = {}, {size.score.count for size in found if size.score.exact}
    for name, criterion in _criteria(scene).items():
        values = {size.score.count: criterion(size) for size in found}
        if values[count := lowest(values)] < np.inf:
            last = max(s.score.count for s in found if name in ("cv", "true") or not s.score.oversized)
            chosen[name] = Optimum(count, count not in exact and still_falling(count, last))
    return chosen


def draw(scene: FunctionScene) -> View:
    if scene.has_one_size(scene.family):
        raise InputError(
            "This view chooses a family's size, and this has only one. Select a family, with no knots of "
            "your own."
        )
    if not scene.loss.has_likelihood:
        raise InputError(
            "This view compares criteria such as BIC, which the largest error lacks. Choose another loss."
        )
    found, chosen, backlog = list[Size](), dict[str, Optimum](), Backlog()

    def search(settings: Settings) -> dict[str, Optimum]:
        found.clear()
        for size in sizes(scene, settings):
            found.append(size)
        optima, last = choices(scene, found), max(size.score.count for size in found)
        if scene.count > last:  # the lines go on to the model on screen
            for count in range(last + 1, scene.count + 1) if scene.family.adaptive else [scene.count]:
                found.extend(measured(scene, settings, [count]))
        return optima

    with backlog.attempt():
        chosen = scene.at_effort(scene.family, search).value
    if not found:
        raise Pending
    more = bool(backlog)
    found.sort(key=lambda size: size.score.count)
    points, picks = (
        scene.subsample(MOST_VALIDATED),
        {name: chosen[name] for name in CRITERIA if name in chosen},
    )
    buttons = [
        button(f"{CRITERIA[name]}: {pick}", "count", pick.size, id=f"pick-{name}")
        for name, pick in picks.items()
    ]
    verdict = "; ".join(f"{CRITERIA[name]} chooses {pick}" for name, pick in picks.items())
    truly = f" The true error is lowest at {chosen['true']}." if "true" in chosen else ""
    summary = "Still computing…" if more else f"{verdict}.{truly}"
    method = f"Each of {min(FOLDS, points.sample.n)} folds is predicted by a new fit to the rest."
    tools = [
        tag("span.remark", "Still computing…" if more else "Take the count chosen by"),
        buttons,
        noise_button(scene),
    ]
    plots = [graph("generalisation", f"Error against the count. {summary}", HEIGHT + 15)]
    unranked = (
        not more
        and "bic" not in picks
        and f" BIC and AIC cannot rank fits to {plural(points.sample.n, 'point')}."
    )
    clean = noise_button(scene) and " With no noise there is little to overfit."
    html = laid_out(tools, plots, method, truly, unranked, clean, points.note)
    return View(html, {"generalisation": _figure(scene, found, chosen)}, more)


def _figure(scene: FunctionScene, found: list[Size], chosen: dict[str, Optimum]) -> Figure:
    counts = [size.score.count for size in found]
    errors = positive([size[1:] for size in found])  # counts × (training, validated, true)
    ceiling = 4 * max(errors[0, 0], errors[:, 1].min())
    floor = min(np.nanmin(errors[:, 1:]) / 4, ceiling)
    errors = np.minimum(errors, 1e6 * ceiling)
    selects = {"customdata": counts, "meta": {"set": {}, "field": "count"}}
    looks = [("Training", theme.BLUE, 2, "dot"), ("Cross-validated", theme.ORANGE, 2.5, "solid")]
    looks += [("True", theme.GREEN, 2, "dash")] * bool(scene.target.function)
    traces = [
        line(counts, column, colour, name, width, dash, **selects)
        for column, (name, colour, width, dash) in zip(errors.T, looks, strict=False)
    ]
    marks: dict[int, list[str]] = {}
    for name in CRITERIA:
        if name in chosen:
            marks.setdefault(chosen[name].size, []).append(name.upper())
    needed = max([scene.count, *(choice.size for choice in chosen.values())])
    reach = next(reach for reach in REACHES[scene.family.adaptive] if needed <= reach)
    across = axis("Count", range=[0.5, reach + 0.5], showgrid=False)
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    shapes = [upright | {"x0": at, "x1": at, "line": {"color": theme.AXIS, "width": 1}} for at in marks]
    band = {"type": "rect", "x0": scene.count - 0.4, "x1": scene.count + 0.4, "line": {"width": 0}}
    shapes.append(upright | band | {"fillcolor": theme.GRID})
    labels = [
        {"x": at, "y": 1 - 0.11 * row, "yref": "paper", "yanchor": "top", "showarrow": False}
        | {"text": ", ".join(names), "xanchor": "right" if at > 0.8 * reach else "left"}
        for row, (at, names) in enumerate(sorted(marks.items()))
    ]
    if marks:
        at = [counts.index(count) for count in marks]
        traces.append(
            dots(list(marks), errors[at, 1], theme.ORANGE, size=9, symbol="diamond", hoverinfo="skip")
        )
    traces.append(dots([np.nan], [np.nan], theme.faded(theme.TARGET, 0.35), "On screen", 12, "square"))
    shown = np.clip(errors[:, : len(looks)], floor, ceiling)
    return figure(traces, across, log_axis("RMSE", shown), shapes=shapes, annotations=labels)


def _choice(criterion: str, scene: FunctionScene) -> float:
    chosen = scene.at_effort(scene.family, lambda given: choices(scene, list(sizes(scene, given)))).value
    return chosen[criterion].size if criterion in chosen else np.nan


def _error(kind: str, scene: FunctionScene) -> float:
    return getattr(
        scene.at_effort(scene.family, partial(measured, scene, counts=[scene.count])).value[0], kind
    )


PANEL = Panel(
    "generalisation",
    "Generalisation",
    "Training error falls as the model grows, but the error on new points turns back up once it fits the "
    "noise. Cross-validation (CV) estimates that from held-out points; the true error, noise included, is "
    "known only for a formula. A held-out end point must be extrapolated, which is hard on polynomials. "
    "Click a curve to select that count.",
    draw,
    scene=FunctionScene,
    menu=CHOOSING,
    icon="M5 6C14 24 30 30 47 32M5 4C16 28 32 26 47 8",
    measures={
        **{f"{name}_count": partial(_choice, name) for name in ("bic", "aic", "cv", "true")},
        "training_rmse": partial(_error, "training"),
        "cv_rmse": partial(_error, "validated"),
        "new_point_rmse": partial(_error, "true"),
    },
)
