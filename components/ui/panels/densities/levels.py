"""A density's BIC and score against its level; for a projection, its distances from the truth."""

import numpy as np

from abf_core.density import Density

from ....runtime.work import Backlog, Pending
from ....state.density import MAX_PAGE_LEVEL, DensityScene
from ... import theme
from ...figures import Trace, axis, figure, line, log_axis, ring, star
from ...markup import decimal, graph, join, tag
from ...plotting import model_colour
from ..base import Panel, View
from .figure import levels_text
from .main_plot import divergences


def _pair(basis: str, level: int, *, scene: DensityScene) -> tuple[float, float]:
    """The two figures of one level."""
    fit = scene.estimate_at(basis, level)
    if not scene.projects:
        return fit.bic, fit.score
    kl, l2 = (value if 0 < value < np.inf else np.nan for value in divergences(scene, fit))
    return kl, l2


def draw(scene: DensityScene) -> View:
    model, memory, pairs = scene.model, scene.estimate_memory, []
    with Backlog().attempt():
        for level in range(MAX_PAGE_LEVEL + 1):
            pairs.append(memory.step(_pair, scene.spec.family, level, scene=scene))
    if not pairs:
        raise Pending
    more, values = len(pairs) <= MAX_PAGE_LEVEL, np.array(pairs, float)
    current = values[model.level] if scene.projects and model.level < len(pairs) else (model.bic, model.score)
    optimum, verdict = (
        None,
        "Still computing…" if more else "A projection never sees the sample, so it has no BIC.",
    )
    if not more and not scene.projects:
        optimum, verdict = _lowest(model, values)
    titles = ("KL", "L2") if scene.projects else ("BIC", "Score, -BIC/2")

    figures, plots = {}, []
    for side, title in enumerate(titles):
        name, column = f"{title.split(',')[0].lower()}-by-level", values[:, side]
        up = log_axis(title, column) if scene.projects else axis(title, nticks=5, exponentformat="SI")
        traces = [_curve(scene, column), ring(model.level, current[side], model_colour(scene))]
        if optimum:
            traces.append(star(optimum[0], optimum[1 + side], theme.ORANGE, "Lowest BIC"))
        figures[name] = figure(traces, axis("Level", range=[-1.5, MAX_PAGE_LEVEL + 1.5]), up)
        plots.append(graph(name, f"{title} at levels 0 to {MAX_PAGE_LEVEL}. {verdict}"))
    key = tag("p.key", tag("span", "◯ Plain fit" if model.averaged else "◯ On screen"), tag("span", verdict))
    return View(join(key, tag("div.split", plots)), figures, more)


def _lowest(model: Density, values: np.ndarray) -> tuple[tuple[int, float, float], str]:
    """The level, BIC and score of the best fit, and that in words. The curve has one level for all pieces."""
    level = int(values[:, 0].argmin())
    (bic, score), levels = values[level], f"level {level}"
    if model.bic < bic:
        level, bic, score, levels = model.level, model.bic, model.score, levels_text(model)
    within = f" in {len(model.pieces)} pieces" * (len(model.pieces) > 1)
    return (
        level,
        bic,
        score,
    ), f"★ Lowest BIC{within}: {levels}, BIC {decimal(bic)}, score {decimal(score, 2)}"


def _curve(scene: DensityScene, values: np.ndarray) -> Trace:
    levels = list(range(len(values)))
    click = {"field": "count", "set": {} if scene.projects else {"pieces": scene.pieces}}
    return line(
        levels,
        values,
        model_colour(scene),
        mode="lines+markers",
        marker={"size": 4},
        customdata=levels,
        meta=click,
    )


PANEL = Panel(
    "levels",
    "Which level?",
    "BIC weighs the fit against its size at each level. It has local optima, so every level is tried. The "
    "curve gives all pieces the same level, so a fit with a level for each piece can lie below it. The "
    "slides by Langseth, Nielsen and Salmerón report the score -BIC/2, where higher is better. Click a "
    "point to select its level.",
    draw,
    scene=DensityScene,
)
