"""The MoTBF bases beside a histogram, a kernel estimate and a Gaussian."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from abf_core.arrays import Array
from abf_core.density import (
    Estimate,
    fit_gaussian,
    fit_histogram,
    fit_kernel,
    held_out_log_likelihood,
    hold_out,
    kl_divergence,
    l2_distance,
)
from abf_core.density.observed.sample import as_observations

from ....runtime.work import Backlog
from ....state.density import GAUSSIAN, DensityScene
from ... import theme
from ...markup import decimal, join, number, tag
from ..base import Panel, View
from ..ranking import meter, ranking, ranking_row, shares, toggle_pin, waiting_row

FRESH_POINTS = 5000
FRESH_SEED = 10**10  # beyond any seed of the page, so that the points are new
BASELINES = {"histogram": "Histogram", "kde": "Kernel estimate", GAUSSIAN: "Gaussian"}


class Merit(NamedTuple):
    """An estimate's figures. None stands for what is unknown or infinite."""

    parameters: int | None
    kl: float | None
    l2: float | None
    bic: float | None
    held_out: float | None

    @property
    def loss(self) -> float | None:
        return None if self.held_out is None else -self.held_out


def _estimator(scene: DensityScene, name: str) -> Callable[[Array], Estimate]:
    if name == "kde":
        return lambda x: fit_kernel(x, domain=scene.domain, bandwidth=scene.bandwidth_for(x))
    if name in BASELINES:
        return partial(fit_histogram if name == "histogram" else fit_gaussian, domain=scene.domain)
    return lambda x: (
        scene.estimate(name).normalised()
        if x is scene.points.x
        else scene.learned(name, scene.spec.count, as_observations(x, scene.domain))
    )


def _merit(name: str, *, scene: DensityScene) -> Merit:
    estimator, truth = _estimator(scene, name), scene.truth
    estimate, kl, l2 = estimator(scene.points.x), math.nan, math.nan
    if truth:
        kl, l2 = kl_divergence(truth, estimate), l2_distance(truth, estimate)
        held_out = held_out_log_likelihood(estimate, truth.sample(FRESH_POINTS, FRESH_SEED + scene.spec.seed))
    else:
        training, unseen = hold_out(scene.points.x)
        held_out = held_out_log_likelihood(estimator(training), unseen)
    figures = (value if math.isfinite(value) else None for value in (kl, l2, estimate.bic, held_out))
    return Merit(estimate.n_params, *figures)


def merits(scene: DensityScene) -> tuple[dict[str, Merit], list[str]]:
    """The figures that are ready, best first, and the names of the estimates still to come."""
    rows, waiting = {}, Backlog()
    memories = dict.fromkeys(BASELINES, scene.memory.given(scene.spec.bandwidth))
    memories |= dict.fromkeys(scene.choices, scene.estimate_memory.given(scene.spec.count))
    for name, memory in memories.items():
        with waiting.attempt(name):
            rows[name] = memory.step(_merit, name, scene=scene)
    return dict(
        sorted(rows.items(), key=lambda row: math.inf if row[1].loss is None else row[1].loss)
    ), waiting


def draw(scene: DensityScene) -> View:
    figures, waiting = merits(scene)
    known = scene.truth is not None
    looks = {name: (label, theme.TARGET) for name, label in BASELINES.items()}
    looks |= {
        name: (choice.label.partition(" (")[0], theme.colour_of(name))
        for name, choice in scene.choices.items()
    }
    losses = [row.loss for row in figures.values()]
    rows = []
    for (name, row), loss, share in zip(figures.items(), losses, shares(losses), strict=True):
        truthful = [number(math.inf if row.kl is None else row.kl, 2), number(row.l2, 2)] if known else []
        held_out = "-∞" if loss is None else decimal(-loss, 3)
        cells = [
            *truthful,
            decimal(row.bic, 0),
            held_out if known else join(held_out, meter(share, looks[name][1])),
        ]
        rank = None if waiting or loss is None else 1 + losses.index(loss)
        choice = None if name in BASELINES else "family"
        rows.append(ranking_row(scene, name, rank, *looks[name], choice, cells))
    head = ["#", "Estimate", *(["KL", "L2"] if known else []), "BIC", "Held out", "Pin"]
    rows += [waiting_row(*looks[name], name, len(head) - 2) for name in waiting]
    unseen = (
        f"{FRESH_POINTS:,} fresh points from the truth"
        if known
        else "30% of the points, after learning from the rest"
    )
    remark = f"Ranked by the mean log density of {unseen}: higher is better."
    if scene.model.averaged:
        remark += " A basis's BIC is that of its plain fit, and its other figures are its average's."
    if scene.projects:
        remark += " The three bases see the true density here, and the others only a sample."
    return View(join(ranking(head, rows), tag("p.remark", remark)), more=bool(waiting))


PANEL = Panel(
    "comparison",
    "Which estimate is best?",
    "The three bases use the level, pieces and method on screen. KL and L2 measure the distance from the "
    "true density, where it is known. Lower is better for them and for BIC. A kernel estimate has no count "
    "of parameters, and so no BIC.",
    draw,
    scene=DensityScene,
    place="side",
    saves_plots=False,
    actions={"pin": toggle_pin},
)
