"""The density task's main figure: the truth, the sample and its estimates, overlaid."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from abf_core.arrays import Array, Domain
from abf_core.density import Density

from ....state.density import GAUSSIAN, DensityScene
from ... import theme
from ...figures import Figure, Trace, axis, band, bars, figure, held, line, lines
from ...plotting import model_colour, pinned_traces, shown_rows, x_axis, x_scale, zoom_revision

GRID_POINTS = 500
MAX_PARTS = 60
TALLEST_HEAP = 3  # times the rest of the curve. A taller one runs off the top


def curve_grid(model: Density, shown: Domain) -> Array:
    """Points close enough to draw every piece, with one on either side of each cut."""
    parts = [np.linspace(*piece.domain, 40) for piece in model.pieces]
    return np.unique(
        np.concatenate([np.linspace(*shown, GRID_POINTS), np.nextafter(model.splits, -np.inf), *parts])
    )


def curve_top(grid: Array, curve: Array, heaps: Sequence[Domain]) -> float:
    """The height that shows a curve. Heaps count only if they leave the rest visible, or there is no rest."""
    heaped = np.any([np.zeros(len(grid), bool), *((grid >= a) & (grid <= b) for a, b in heaps)], axis=0)
    rest = np.where(heaped, 0, curve)
    top = float(np.quantile(rest, 0.995))
    if np.trapezoid(rest, grid) < 0.03 * np.trapezoid(curve, grid):
        return float(curve.max())
    return max([top, *(height for height in curve[heaped].tolist() if height < TALLEST_HEAP * top)])


def heap_labels(model: Density, heaps: Sequence[Domain], top: float, scale: float) -> list[dict[str, Any]]:
    """The mass of each heap that runs off the top."""
    return [
        {
            "x": (a + b) / 2 * scale,
            "y": 1,
            "yref": "paper",
            "text": f" ↑ {np.diff(model.cdf([a, b]))[0]:.0%} ",
            "showarrow": False,
            "xanchor": "left" if model.cdf(a) < 0.5 else "right",
        }
        for a, b in heaps
        if model.pdf((a + b) / 2) > top
    ]


def density_figure(scene: DensityScene, model: Density) -> tuple[Figure, bool]:
    scale, colour, shown = x_scale(scene), model_colour(scene), scene.shown_range
    heaps = [] if scene.projects else scene.sample.heaps
    grid = curve_grid(model, shown)
    if scene.truth:
        grid = np.union1d(grid, scene.truth.edges[:: 1 + len(scene.truth.edges) // GRID_POINTS])
    curve = model.pdf(grid)
    truth = scene.truth.pdf(grid) * model.mass if scene.truth else None
    peaks = [curve_top(grid, curve, heaps)]
    if scene.truth:
        peaks.append(
            float(np.quantile(scene.truth.pdf(np.linspace(*shown, GRID_POINTS)), 0.995)) * model.mass
        )
    traces = []
    if not scene.projects:
        histogram, tallest = _histogram(scene)
        peaks.append(tallest)
        traces += [histogram, _rug(scene, 1.1 * max(peaks))]
    top = 1.1 * max(peaks)
    limits = [min(-0.07 * top, 1.2 * float(curve.min())), top]

    if truth is not None:
        traces.append(
            line(grid * scale, held(truth, limits), theme.faded(theme.TARGET, 0.5), "True density", 7)
        )
    if not scene.projects:
        traces.append(line(grid * scale, scene.kernel.pdf(grid), theme.ORANGE, "Kernel estimate", 1.5, "dot"))
    if model.negative_intervals:
        traces.append(
            band(grid * scale, np.minimum(curve, 0), np.zeros(len(grid)), theme.ORANGE, "Negative", 0.6)
        )
    if scene.spec.parts:
        coarse = grid[:: 1 + len(model.coefficients) // MAX_PARTS]
        parts = held(model.components(coarse), limits)
        limits[0] = max(min(limits[0], 1.05 * float(parts.min())), -top)
        traces.append(lines(coarse * scale, parts, theme.faded(colour, 0.5), "Weighted basis functions"))

    def pinned(name: str) -> tuple[Array, Array, str, str]:
        if name == GAUSSIAN:
            return grid, scene.gaussian.pdf(grid), "Gaussian", theme.POINTS
        rival = scene.estimate(name)
        x = curve_grid(rival, shown)
        return x, rival.pdf(x), _name(scene, rival), theme.colour_of(name)

    pins, more = pinned_traces(scene, pinned, limits)
    if model.averaged:
        plain = held(model.plain.pdf(grid), limits)
        pins.append(line(grid * scale, plain, colour, f"Plain fit, {levels_text(model)}", 1.25, "dash"))
    traces += [*pins, line(grid * scale, held(curve, limits), colour, _name(scene, model), 2.5)]
    cut = {
        "type": "line",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": theme.AXIS, "width": 1, "dash": "dash"},
    }
    chart = figure(
        traces,
        x_axis(scene, shown),
        axis("Density", range=limits, zeroline=True),
        shapes=[cut | {"x0": split * scale, "x1": split * scale} for split in model.splits],
        annotations=heap_labels(model, heaps, top, scale),
        dragmode="zoom",
        uirevision=zoom_revision(scene),
        meta={"family": model.basis, "count": model.level, "pieces": len(model.pieces), "bic": model.bic},
    )
    return chart, more


def levels_text(model: Density) -> str:
    """Such as "level 4", or "levels 0, 2, 2" for pieces that differ."""
    if len(set(model.levels)) == 1:
        return f"level {model.level}"
    return f"levels {', '.join(map(str, model.levels[:12]))}" + ", …" * (len(model.levels) > 12)


def _histogram(scene: DensityScene) -> tuple[Trace, float]:
    """The bars of the ranked histogram, and the height of the tallest that holds no heap."""
    pieces = scene.histogram.pieces
    left, right = np.array([piece.domain for piece in pieces]).T
    heights = np.array([piece.mass / piece.length for piece in pieces])
    heaped = np.any(
        [np.zeros(len(left), bool), *((left < b) & (right > a) for a, b in scene.sample.heaps)], 0
    )
    middles, width = (left + right) / 2 * x_scale(scene), 0.98 * pieces[0].length * x_scale(scene)
    trace = bars(middles, heights, theme.faded(theme.TARGET, 0.22), "Histogram", width=width)
    return trace, float(heights[~heaped].max(initial=0))


def _rug(scene: DensityScene, top: float) -> Trace:
    x = np.unique(scene.points.x[shown_rows(scene)]) * x_scale(scene)
    strokes = np.tile([-0.015 * top, -0.055 * top, np.nan], len(x))
    return line(np.repeat(x, 3), strokes, theme.faded(theme.POINTS, 0.7), width=1, hoverinfo="skip")


def _name(scene: DensityScene, model: Density) -> str:
    return (
        f"{scene.choices[model.basis].label}, {'average of levels' if model.averaged else levels_text(model)}"
    )
