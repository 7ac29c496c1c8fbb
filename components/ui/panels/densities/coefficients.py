"""A density's weights on its orthonormal functions."""

from typing import Any

import numpy as np

from ....state.density import DensityScene
from ... import theme
from ...figures import axis, bars, figure, padded
from ...markup import graph, number
from ...plotting import model_colour
from ..base import Panel, View

SUMMARISED = 12


def _range_without_heaps(scene: DensityScene) -> dict[str, Any]:
    """A heap's piece is so narrow that its weight would dwarf all others."""
    heaps = [] if scene.projects else scene.sample.heaps
    rest = [piece.coefficients for piece in scene.model.pieces if piece.domain not in heaps]
    return {"range": padded(0, *rest)} if heaps and rest else {}


def draw(scene: DensityScene) -> View:
    model = scene.model
    traces = []
    ticks: dict[int, int] = {}
    for place, piece in enumerate(model.pieces):
        start = max(ticks, default=-2) + 2 if len(model.pieces) > 1 else 0
        terms = np.arange(len(piece.coefficients))
        colour = theme.faded(model_colour(scene), 0.6 if place % 2 else 1)
        hover: dict[str, Any] = {
            "customdata": terms.tolist(),
            "hovertemplate": "θ%{customdata} = %{y:.5f}<extra></extra>",
        }
        traces.append(bars(start + terms, piece.coefficients, colour, width=0.8, **hover))
        ticks |= dict(zip((start + terms).tolist(), terms.tolist(), strict=True))
    every = 1 if len(ticks) <= 16 else 5 if len(ticks) <= 80 else 100
    shown = {at: str(term) for at, term in ticks.items() if term % every == 0}
    title = "Basis function" if len(model.pieces) == 1 else "Basis function, piece by piece"
    chart = figure(
        traces,
        axis(title, tickvals=list(shown), ticktext=list(shown.values()), showgrid=False),
        axis("Weight θ", zeroline=True, **_range_without_heaps(scene)),
        barmode="overlay",
    )
    summary = (
        f"The first weights are {', '.join(number(weight) for weight in model.coefficients[:SUMMARISED])}."
    )
    return View(graph("coefficients", summary, 300), {"coefficients": chart})


PANEL = Panel(
    "coefficients",
    "Coefficients",
    "The weight of each orthonormal function. The first fixes the integral. In a Fourier series, raising the "
    "level adds a bar and moves no other; under the positivity constraint they all adjust.",
    draw,
    scene=DensityScene,
    place="side",
)
