"""The route by way of a kernel estimate, converging to maximum likelihood as the sample grows."""

from dataclasses import replace

import numpy as np

from abf_core.arrays import Array
from abf_core.density import Density, kl_divergence
from abf_core.density.observed.sample import Observations
from abf_core.density.scores import both_routes
from abf_core.words import plural

from ....state.density import DensityScene
from ....state.options import Whole
from ... import theme
from ...figures import axis, figure, line, log_axis, ring
from ...markup import graph, join, number, tag
from ...plotting import model_colour, x_axis, x_scale
from ..base import LEARNING, Panel, View
from ..widgets import slider
from .figure import curve_grid, curve_top, levels_text

SIZES = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
SIZE = Whole("convergence.size", "Sample size", default=1, low=0, high=len(SIZES))


def _points(scene: DensityScene, n: int) -> Array:
    if scene.truth:
        return scene.truth.sample(n, scene.spec.seed)
    return np.random.default_rng(0).permutation(scene.points.x)[:n]


def both_fits(scene: DensityScene, n: int) -> tuple[Density, Density]:
    """Maximum likelihood and the kernel route, with the pieces and levels on screen."""
    x = _points(scene, n)
    whole = None if scene.truth else scene.sample
    data = Observations(x, scene.domain, whole)
    bandwidth = scene.bandwidth_for(x) if np.ptp(x) else None
    return both_routes(data, scene.model, bandwidth, scene.memory)


def gap(scene: DensityScene, n: int) -> float:
    model = scene.model
    memory = scene.memory.given(model.basis, model.splits, model.levels, scene.spec.bandwidth)
    return memory.step(_gap, n, scene=scene)


def _gap(n: int, *, scene: DensityScene) -> float:
    return kl_divergence(*both_fits(scene, n))


def _sizes(scene: DensityScene) -> list[int]:
    total = len(scene.points.x)
    return list(SIZES) if scene.truth else [*(n for n in SIZES if n < total), min(total, 4 * SIZES[-1])]


def _place(scene: DensityScene) -> int:
    return min(SIZE.of(scene.spec), len(_sizes(scene)) - 1)


def draw(scene: DensityScene) -> View:
    model = scene.model
    if model.levels == (0,):
        return View(
            tag("p.remark", "At level 0 in one piece, both routes give the uniform density. Raise the level.")
        )
    sizes, place = _sizes(scene), _place(scene)
    gaps = [gap(scene, n) for n in sizes]
    direct, by_kernel = both_fits(scene, sizes[place])
    grid = curve_grid(direct, scene.shown_range)
    top = 1.1 * max(curve_top(grid, fit.pdf(grid), scene.sample.heaps) for fit in (direct, by_kernel))
    curves = [
        line(grid * x_scale(scene), direct.pdf(grid), model_colour(scene), "Maximum likelihood", 2.5),
        line(grid * x_scale(scene), by_kernel.pdf(grid), theme.ORANGE, "Kernel, then KL", 2.5, "dash"),
    ]
    trend = line(
        sizes,
        gaps,
        theme.ORANGE,
        mode="lines+markers",
        customdata=list(range(len(sizes))),
        meta={"field": SIZE.name},
    )
    figures = {
        "routes": figure(curves, x_axis(scene, scene.shown_range), axis("Density", range=[0, top])),
        "gap": figure(
            [trend, ring(sizes[place], gaps[place], theme.ORANGE)],
            log_axis("Sample size", sizes),
            log_axis("KL between the two", gaps),
        ),
    }
    now = (
        f"With {sizes[place]:,} points, at {levels_text(model)} in {plural(len(model.pieces), 'piece')}, "
        f"the two fits are {number(gaps[place], 2)} nats apart."
    )
    ends = (
        f"The gap goes from {number(gaps[0], 2)} at {sizes[0]:,} points to "
        f"{number(gaps[-1], 2)} at {sizes[-1]:,}."
    )
    size = slider(scene, replace(SIZE, high=len(sizes) - 1), f"{sizes[place]:,}")
    return View(
        join(
            tag("div.toolbar", size),
            tag("div.split", graph("routes", now, 225), graph("gap", ends, 225)),
            tag("p.remark", now, " ", ends),
        ),
        figures,
    )


PANEL = Panel(
    "convergence",
    "The kernel route meets maximum likelihood",
    "A kernel estimate smooths the sample, and the smoothing shrinks as the sample grows. The MoTBF "
    "closest to it in KL therefore tends to the maximum-likelihood one. A narrower bandwidth gets there "
    "sooner.",
    draw,
    scene=DensityScene,
    options=(SIZE,),
    menu=LEARNING,
    icon="M3 32C16 32 16 6 26 6S36 32 49 32M3 30C12 30 18 13 26 13S40 30 49 30",
    measures={"route_gap": lambda scene: gap(scene, _sizes(scene)[_place(scene)])},
)
