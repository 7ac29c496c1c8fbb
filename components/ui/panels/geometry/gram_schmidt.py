"""Gram-Schmidt, one function at a time."""

import numpy as np

from abf_core.studies.geometry import GramSchmidt, gram_schmidt
from abf_core.words import plural

from ....state.options import Choice, Whole
from ....state.scene import Scene
from ... import theme
from ...figures import axis, figure, line, lines
from ...markup import graph, number
from ...plotting import compact
from ..base import GEOMETRY, Panel, View
from ..widgets import HEIGHT, laid_out, slider, switch

SERIES = {"monomial": "Monomials", "exponential": "Exponentials"}
START = Choice("gram-schmidt.series", "Start from", SERIES)
STEP = Whole("gram-schmidt.step", "Step", default=2, low=0, high=8)
GRID = np.linspace(-1, 1, 161)
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def term(series: str, k: int) -> str:
    if k == 0:
        return "1"
    if series == "monomial":
        return "t" if k == 1 else "t" + str(k).translate(RAISED)
    return "e" + f"{'-' * (k % 2)}{(k + 1) // 2 if k > 2 else ''}".translate(RAISED) + "ᵗ"


def _choices(scene: Scene) -> tuple[str, int]:
    return START.of(scene.spec), STEP.of(scene.spec)


def process(scene: Scene) -> GramSchmidt:
    series, step = _choices(scene)
    return gram_schmidt(series, step + 1, GRID)


def draw(scene: Scene) -> View:
    (series, step), done = _choices(scene), process(scene)
    name, psi = term(series, step), "ψ" + str(step).translate(LOWERED)
    raw, shadow = done.raw[:, -1], done.shadows[:, -1]
    split = [
        line(GRID, raw, theme.faded(theme.TARGET, 0.6), name, 6),
        line(GRID, shadow, theme.BLUE, "Shadow", dash="dash"),
        line(GRID, raw - shadow, theme.ORANGE, "Rest", 2.5),
    ]
    result = [
        lines(GRID, done.orthonormal[:, :-1], theme.faded(theme.BLUE, 0.8), "Earlier ψ" * bool(step)),
        line(GRID, done.orthonormal[:, -1], theme.ORANGE, f"New {psi}", 2.5),
    ]
    figures = {
        "shadow": compact(figure(split, axis("t"), axis(zeroline=True))),
        "orthonormal": compact(figure(result, axis("t"), axis(zeroline=True, range=[-3.3, 3.3]))),
    }
    first = (
        f"Take {name} and subtract its shadow on the {plural(step, 'earlier function')}. "
        f"The rest has {number(100 * done.shares[-1])}% of its length."
        if step
        else "The constant 1 comes first, so there is nothing to subtract."
    )
    second = f"Dividing by its length, {number(done.lengths[-1])}, gives {psi}."
    tools = [switch(scene, START), slider(scene, STEP, f"{step}: {name}")]
    plots = [graph("shadow", first, HEIGHT), graph("orthonormal", second, HEIGHT)]
    return View(laid_out(tools, plots, first, " ", second), figures)


PANEL = Panel(
    "gram-schmidt",
    "Gram-Schmidt",
    "Each function loses the part that the earlier ones can already draw, and the rest is scaled to length "
    "1. The span stays the same, but the functions become orthonormal on [-1, 1]. Monomials become "
    "Legendre's polynomials.",
    draw,
    options=(START, STEP),
    menu=GEOMETRY,
    icon="M8 30H46M8 30L34 8M8 30V8M34 8V30",
    measures={
        "rest_length": lambda scene: float(process(scene).lengths[-1]),
        "rest_share": lambda scene: float(process(scene).shares[-1]),
    },
)
