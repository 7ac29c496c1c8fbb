"""The equivalent kernel at one x, and the Lebesgue function."""

import numpy as np

from abf_core.regression.fitting import fit_counts
from abf_core.regression.result import Fit

from ....state.function import FunctionScene
from ....state.options import Whole
from ...figures import axis, dots, figure, line, log_axis, padded, ring, stems, upright
from ...markup import graph, number
from ...plotting import compact, model_colour, place_text, x_axis, x_scale
from ..base import THEORY, Panel, View
from ..widgets import HEIGHT, laid_out, offer, slider, stat

AT = Whole("kernel.at", "x", 100, 0, 200)
MOST_POINTS = 500


def _fit(scene: FunctionScene) -> Fit:
    sample = scene.subsample(MOST_POINTS).sample
    return scene.at_effort(
        scene.family, lambda given: fit_counts(sample, scene.family, [scene.count], given, scene.memory)[0]
    ).value


def draw(scene: FunctionScene) -> View:
    if scene.settings.loss != "squared" or scene.settings.lasso:
        why = "Only a least-squares fit without the lasso is a weighted sum of the points' y."
        return offer(why, "Use least squares", {"loss": None, "lasso": None})
    fit, scale, colour = _fit(scene), x_scale(scene), model_colour(scene)
    (a, b), x = fit.domain, fit.sample.x
    at = np.array([a + (b - a) * AT.of(scene.spec) / AT.high])
    grid = np.union1d(fit.curve.plot_grid(fit.domain, 600), x if len(x) < 100 else [])
    weights, sums, constant = fit.equivalent_kernel(at)[0], fit.lebesgue_function(grid), fit.lebesgue_constant
    kernel = figure(
        [stems(x * scale, weights, colour), dots(x * scale, weights, colour, size=5 if len(x) < 60 else 3)],
        x_axis(scene, nticks=6),
        axis("Weight of each point", range=padded(weights, 0.0), zeroline=True),
        shapes=[upright(at[0] * scale)],
    )
    here = float(np.abs(weights).sum())
    up = (
        log_axis("Lebesgue function", np.maximum(sums, 0.5))
        if constant > 30
        else axis("Lebesgue function", range=padded(sums, 0.0))
    )
    lebesgue = figure(
        [line(grid * scale, sums, colour), ring(at[0] * scale, here, colour)], x_axis(scene, nticks=6), up
    )
    place = place_text(scene, at[0])
    html = laid_out(
        [
            slider(scene, AT, place),
            stat("Sum of sizes", number(here)),
            stat("Lebesgue constant", number(constant, 4)),
        ],
        [
            graph("kernel", f"The weight of each point in the fit at {place}.", HEIGHT),
            graph("lebesgue", f"The Lebesgue function, whose highest value is {number(constant)}.", HEIGHT),
        ],
        "The fit at x is the sum of every y times its weight. Noise of size 1 can move it by the sum of "
        "their sizes.",
        (scene.family.adaptive or scene.shows_model) and " For this fit that holds only for small changes.",
        scene.subsample(MOST_POINTS).note,
    )
    return View(html, {"kernel": compact(kernel), "lebesgue": compact(lebesgue)})


PANEL = Panel(
    "kernel",
    "Equivalent kernel",
    "A least-squares fit at any x is a weighted average of the data. Drag x to see the weights: those of a "
    "local basis stay near, and a polynomial's reach everywhere. The sum of their sizes is the Lebesgue "
    "function. Its highest value, the Lebesgue constant, says how much the fit can magnify noise.",
    draw,
    scene=FunctionScene,
    options=(AT,),
    menu=THEORY,
    icon="M3 26C8 22 11 32 16 28S22 4 26 4S31 24 36 28S44 22 49 26",
    measures={"lebesgue_constant": lambda scene: _fit(scene).lebesgue_constant},
)
