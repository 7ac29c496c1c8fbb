"""The current basis' Gram matrix as a heat map, with its condition number."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from abf_core.density import DENSITY_BASES
from abf_core.errors import InputError
from abf_core.families.fourier import Cosines
from abf_core.studies.geometry import RAW_SERIES, UNIT, Gram, gauss_rule, gram, rule_for
from abf_core.words import plural

from ....state.density import DensityScene
from ....state.function import FunctionScene
from ....state.options import Choice
from ....state.scene import Scene
from ... import theme
from ...figures import axis, figure, packed
from ...markup import graph, number, tag
from ..base import GEOMETRY, Panel, View
from ..widgets import HEIGHT, laid_out, stat, switch

OVER = Choice("gram.over", "Inner product", {"points": "At the points", "domain": "Over the domain"})
FORM = Choice("gram.form", "Inner product", {"orthonormal": "Orthonormal", "raw": "Before Gram-Schmidt"})
RAW = RAW_SERIES | {"polynomial": RAW_SERIES["monomial"], "cosine": Cosines}
MOST_POINTS = 2000
MOST_NUMBERED = 6

GramOf = Callable[[Any], tuple[Gram, str]]


def density_gram(scene: DensityScene) -> tuple[Gram, str]:
    t, masses = gauss_rule(UNIT)
    if FORM.of(scene.spec) == "raw":
        return gram(RAW[scene.spec.family](UNIT, scene.level + 1).design_matrix(t), masses), ""
    return gram(DENSITY_BASES[scene.spec.family].evaluate(t, UNIT, scene.level), masses), ""


def function_gram(scene: FunctionScene) -> tuple[Gram, str]:
    """The matrix, and a note on the points that it is of."""
    if scene.shows_model:
        raise InputError("This view compares basis functions, and a model has none. Select a family.")
    basis = scene.model.basis
    if OVER.of(scene.spec) == "points":
        points = scene.subsample(MOST_POINTS)
        return gram(basis.design_matrix(points.sample.x)), points.note
    x, masses = rule_for(basis, scene.sample.domain)
    return gram(basis.design_matrix(x), masses), ""


def draw(gram_of: GramOf, option: Choice, scene: Scene) -> View:
    found, note = gram_of(scene)
    size = len(found.matrix)
    ink = 0.55 if size <= MOST_NUMBERED else 1  # pale enough to write on
    heat = {
        "type": "heatmap",
        "z": packed(found.matrix.round(3) + 0.0),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [
            [0, theme.faded(theme.ORANGE, ink)],
            [0.5, theme.faded(theme.TARGET, 0.08)],
            [1, theme.faded(theme.BLUE, ink)],
        ],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickvals": [-1, 0, 1]},
        "texttemplate": "%{z:.2f}" * (size <= MOST_NUMBERED),
        "textfont": {"size": 10},
        "hovertemplate": "Functions %{y} and %{x}: %{z:.3f}<extra></extra>",
    }
    side: dict[str, Any] = {
        "showgrid": False,
        "constrain": "domain",
        "dtick": 1 if size <= 10 else 5 * (size // 30 + 1),
    }
    chart = figure([heat], axis(**side), axis(autorange="reversed", scaleanchor="x", **side))
    chart["layout"]["margin"]["l"] = 30
    summary = (
        f"The Gram matrix of {plural(size, 'function')}, with condition number {number(found.condition)}."
    )
    beside = tag(
        "div.beside",
        stat("Condition number", number(found.condition)),
        stat("Largest overlap", number(round(found.overlap, 9), 4)),
        tag("p", _verdict(found.condition)),
    )
    remark = "A cell is the cosine of the angle between two functions: 0 is orthogonal, ±1 the same shape."
    plots = [graph("gram", summary, HEIGHT + 20), beside]
    return View(laid_out(switch(scene, option), plots, remark, note), {"gram": chart})


def _verdict(condition: float) -> str:
    if condition == np.inf:
        return "These functions are dependent, to rounding: different weights draw the same curve."
    if condition < 1.001:
        return "The functions are orthogonal, so each weight can be found without the others."
    digits = round(np.log10(condition))
    if digits < 3:
        return "The functions are clearly different, so the weights are well determined."
    loss = "all 16" if digits >= 16 else f"about {digits} of the 16"
    return (
        f"Some weighted sum of these functions nearly vanishes. Solving with this matrix could lose {loss} "
        "digits that the computer keeps. That is why fixed fits here use a QR factorisation in its place."
    )


def _panel(scene: type[Scene], gram_of: GramOf, option: Choice) -> Panel:
    return Panel(
        "gram",
        "Gram matrix",
        "The inner product of every pair of basis functions, each scaled to length 1. An orthogonal basis "
        "gives a diagonal matrix with condition number 1. The more alike the functions, the larger the "
        "condition number, and the more their weights swing when the data change a little.",
        partial(draw, gram_of, option),
        scene=scene,
        options=(option,),
        menu=GEOMETRY,
        icon="M13 5H39V31H13ZM13 5L39 31M22 5V31M30 5V31M13 14H39M13 22H39",
        measures={
            "condition": lambda scene: gram_of(scene)[0].condition,
            "overlap": lambda scene: gram_of(scene)[0].overlap,
        },
    )


FUNCTION_PANEL = _panel(FunctionScene, function_gram, OVER)
DENSITY_PANEL = _panel(DensityScene, density_gram, FORM)
