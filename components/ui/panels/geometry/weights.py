"""The same curve's weights in an orthonormal basis and in a raw one, as terms are added."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from abf_core.arrays import Array, to_unit
from abf_core.studies.geometry import RAW_SERIES, UNIT, gauss_rule, orthonormal_weights, project
from abf_core.words import plural

from ....state.density import DensityScene
from ....state.function import FunctionScene
from ....state.options import Choice
from ....state.scene import Scene
from ... import theme
from ...figures import Figure, axis, bars, dots, figure
from ...markup import graph, number
from ...plotting import compact
from ..base import GEOMETRY, Panel, View
from ..widgets import HEIGHT, laid_out, switch
from .gram_schmidt import SERIES

MOST_TERMS = {"monomial": 24, "exponential": 15}  # beyond these, rounding shows in the raw weights
EARLIER = 4  # smaller counts whose weights stay on the chart
FUNCTIONS = Choice("weights.series", "Functions", SERIES)


class WeightHistory(NamedTuple):
    """The weights at the last few counts, the present one last."""

    history: list[Array]

    @property
    def after(self) -> Array:
        return self.history[-1]

    @property
    def jump(self) -> float:
        """The largest change that the last term made to a weight, where rounding counts as none."""
        jump = float(np.abs(self.after[:-1] - self.history[-2]).max(initial=0))
        return jump if jump > 1e-9 * np.abs(self.after).max() else 0.0


class Projected(NamedTuple):
    """A target at some points t, and what the main plot asks of it."""

    t: Array
    y: Array
    masses: Array  # of the inner product
    terms: int
    slider: str  # that sets the terms
    note: str = ""


def _density(scene: DensityScene) -> Projected:
    x, masses = gauss_rule(scene.domain)
    y = (scene.truth or scene.kernel).pdf(x)
    return Projected(to_unit(x, scene.domain), y, masses, scene.level + 1, "Level")


def _function(scene: FunctionScene) -> Projected:
    points = scene.subsample()
    sample = points.sample
    masses = (np.ones(sample.n) if sample.weights is None else sample.weights) / sample.mass
    return Projected(to_unit(sample.x, sample.domain), sample.y, masses, scene.count, "Count", points.note)


def histories(target: Projected, series: str) -> tuple[WeightHistory, WeightHistory]:
    """In the orthonormal basis and in the raw one. Each count is solved by itself."""
    t, y, masses = target.t, target.y, target.masses
    terms = min(target.terms, MOST_TERMS[series], len(np.unique(t)))
    columns = RAW_SERIES[series](UNIT, terms).design_matrix(t)
    parts = [columns[:, :size] for size in range(max(terms - EARLIER, 0), terms + 1)]
    return (
        WeightHistory([orthonormal_weights(y, part, masses) for part in parts]),
        WeightHistory([project(y, part, masses).weights for part in parts]),
    )


def draw(target_of: Callable[[Any], Projected], scene: Scene) -> View:
    target, series = target_of(scene), FUNCTIONS.of(scene.spec)
    steady, raw = histories(target, series)
    terms = len(raw.after)
    texts = [
        f"Adding term {terms} moves the earlier orthonormal weights by {number(steady.jump)}",
        f"the raw ones by up to {number(raw.jump)}",
    ]
    summary = ", and ".join(texts) + "."
    capped = terms < target.terms and f" This view stops at {plural(terms, 'term')}."
    figures = {
        "steady": _figure(steady, "Made orthonormal", theme.BLUE),
        "raw": _figure(raw, f"Raw {SERIES[series].lower()}", theme.ORANGE),
    }
    plots = [graph("steady", texts[0] + ".", HEIGHT), graph("raw", f"It moves {texts[1]}.", HEIGHT)]
    tools = [
        switch(scene, FUNCTIONS),
        f"Move the {target.slider} slider and watch the bars.",
    ]
    return View(
        laid_out(tools, plots, "Both sides draw the same curve. ", summary, capped, target.note), figures
    )


def _figure(change: WeightHistory, title: str, colour: str) -> Figure:
    terms, earlier = np.arange(1, len(change.after) + 1), change.history[:-1]
    places = np.concatenate([terms[: len(weights)] for weights in earlier])
    traces = [
        bars(terms, change.after, theme.faded(colour, 0.75), plural(len(terms), "term"), width=0.75),
        dots(places, np.concatenate(earlier), theme.POINTS, "With fewer", 6, "diamond"),
    ]
    reach = 8 * -(-len(terms) // 8)  # the axis holds still for eight counts at a time
    across = axis(title, range=[0.3, reach + 0.7], dtick=reach // 8, showgrid=False, tickangle=0)
    return compact(figure(traces, across, axis("Weight", zeroline=True)))


def _panel(scene: type[Scene], target_of: Callable[[Any], Projected]) -> Panel:
    def of(scene: Scene) -> tuple[WeightHistory, WeightHistory]:
        return histories(target_of(scene), FUNCTIONS.of(scene.spec))

    return Panel(
        "weights",
        "Weights that stay put",
        "The target's best approximation by monomials or exponentials, written in two bases. In the "
        "orthonormal one each weight is an inner product with the target, so a new term leaves the others "
        "alone. In the raw one the functions overlap, and all must be solved for again.",
        partial(draw, target_of),
        scene=scene,
        options=(FUNCTIONS,),
        menu=GEOMETRY,
        icon="M4 22H48M9 22V5M17 22V31M25 22V12M33 22V27M41 22V18",
        measures={
            "orthonormal_jump": lambda scene: of(scene)[0].jump,
            "raw_jump": lambda scene: of(scene)[1].jump,
            "largest_raw_weight": lambda scene: float(np.abs(of(scene)[1].after).max()),
        },
    )


FUNCTION_PANEL = _panel(FunctionScene, _function)
DENSITY_PANEL = _panel(DensityScene, _density)
