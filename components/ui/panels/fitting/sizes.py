"""Loss and BIC against the number of parameters, for all families."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.families.base import Family
from abf_core.regression.selection import BestSize, Score, best
from abf_core.regression.sizing import batches, thinned_counts, usable_counts
from abf_core.settings import Settings

from ....runtime.work import Backlog
from ....state.fitting import FitScene
from ... import theme
from ...figures import Figure, Trace, axis, figure, label, line, log_axis, padded, ring, star
from ...markup import graph, join, tag
from ..base import CHOOSING, Panel, View
from ..widgets import swatch

HEIGHT, LABELS_WIDTH, LABEL_GAP = 250, 128, 0.075  # the last as a share of the height
MEASURES = ("sse", "bic")  # the first stands for any loss
DEEPEST_DIVE = 1e4  # as a factor on the loss
DIVE_IN_BIC = np.log(DEEPEST_DIVE)  # the same, for each point
REACHES = (30, 60, 120, 201, 400)  # the chart grows in these steps, so that it holds still during a drag


class SizeCurve(NamedTuple):
    """One family's scores by size, ready to draw."""

    optimum: BestSize
    sizes: Array
    rankable: np.ndarray
    exact: np.ndarray
    values: dict[str, Array]  # by measure
    traces: dict[str, Trace]


def _reach(parameters: int) -> int:
    return next(reach for reach in REACHES if parameters <= reach)


def curve_of(scene: FitScene, family: Family, parameters: int, settings: Settings) -> SizeCurve | None:
    """The sizes that the search for the best one tried, and any others up to this many parameters.

    A fixed family's are cheap, so they go on to the end of the axis.
    """
    if (scene.has_one_size(family) or family.least_count > 1) and not scene.scores_by_size(family, settings):
        return None
    wanted = scene.count_within(
        family, max(parameters, REACHES[0]) if family.adaptive else _reach(parameters)
    )

    def build() -> SizeCurve:
        scores = scene.scores_by_size(family, settings)
        last = max(score.count for score in scores)
        more = (
            []
            if scene.has_one_size(family)
            else [
                c
                for c in usable_counts(
                    family, thinned_counts(max(wanted, 1), settings.is_plain and scene.inputs == 1)
                )
                if c > last
            ]
        )
        for counts in batches(family, more, scene.sample.n, settings):
            scores += scene.scores(family, settings, counts)
        scores.sort(key=lambda score: score.count)
        sizes, values = np.array([s.n_params for s in scores]), {m: _values(scores, m) for m in MEASURES}
        values["bic"][[score.wild for score in scores]] = np.nan
        name = label(family.label).replace("%", "&#37;")
        hover = name + " × %{customdata}" * (family.max_count > 1) + ": %{y}<extra></extra>"
        common: dict[str, Any] = {"customdata": [score.count for score in scores], "hovertemplate": hover}
        if scene.has_one_size(family):
            common |= {"mode": "markers", "marker": {"color": theme.colour_of(family.name), "size": 5}}
        traces = {measure: line(sizes, values[measure], "", **common) for measure in MEASURES}
        rankable = np.array([score.rankable for score in scores])
        return SizeCurve(
            scene.best_size(family, settings),
            sizes,
            rankable,
            np.array([score.exact for score in scores]),
            values,
            traces,
        )

    return scene.keep(("size curve", family, settings, wanted), build, lambda _: 8000)


def draw(scene: FitScene) -> View:
    parameters = max(scene.n_params, scene.budget or 0)
    reach = _reach(parameters)
    current = scene.at_effort(
        scene.family, lambda given: scene.scores(scene.family, given, [scene.count])
    ).value[0]
    curves, backlog = dict[str, SizeCurve](), Backlog()
    for family in sorted(scene.contenders.values(), key=lambda family: family is not scene.family):
        with backlog.attempt(family.name):
            if curve := scene.at_effort(family, partial(curve_of, scene, family, parameters)).value:
                curves[family.name] = curve
    more = bool(backlog)
    optimum = (
        None if more else best(curves[name].optimum.score for name in scene.contenders if name in curves)
    )
    verdict = "Still computing…" if more else "Too few points to rank any fit."
    if not (more or scene.loss.has_likelihood):
        verdict = "This loss has no BIC."
    if optimum:
        reach, falling = max(reach, _reach(optimum.n_params)), curves[optimum.family].optimum.falling
        verdict = (
            f"★ Best BIC{' so far' * (falling or scene.work.provisional)}: "
            f"{scene.contenders[optimum.family].title(optimum.count)}{', still falling' * falling}"
        )
    titles = dict.fromkeys(family.group for family in (*scene.families.values(), *scene.contenders.values()))
    groups = (tag("span", swatch(theme.shades_of(group)[1]), group) for group in titles)
    state = scene.work.provisional and tag("span.settling", " Provisional")
    key = tag(
        "p.key", tag("span", "◯ On screen"), tag("span", tag("span", verdict, id="best-bic"), state), groups
    )
    figures = {
        f"{measure}-by-size": sizes_figure(scene, measure, curves, current, optimum, reach)
        for measure in titles_of(scene)
    }
    plots = (
        graph(name, f"{measure} of every family, from 1 to {reach} parameters. {verdict}", HEIGHT)
        for name, measure in zip(figures, titles_of(scene).values(), strict=True)
    )
    return View(join(key, tag("div.split.roomy", plots)), figures, more)


def titles_of(scene: FitScene) -> dict[str, str]:
    return {"sse": scene.loss.label} | ({"bic": "BIC"} if scene.loss.has_likelihood else {})


def _floor(scene: FitScene, curves: dict[str, SizeCurve], measure: str, reach: int) -> float:
    """Where the axis ends: below most families' lowest values, so that one's dive flattens no others."""
    lowest = [
        np.nanmin(values, initial=np.inf)
        for name, curve in curves.items()
        if not scene.has_one_size(scene.contenders[name])
        and (values := curve.values[measure][(curve.sizes <= reach) & ~curve.exact]).size
    ]
    known = np.sort([value for value in lowest if np.isfinite(value)])
    if not len(known):
        return -np.inf
    quartile = known[len(known) // 4]
    if measure == "sse":
        return max(known[0] / 10, quartile / DEEPEST_DIVE)
    return max(known[0] - DIVE_IN_BIC * scene.sample.n / 4, quartile - DIVE_IN_BIC * scene.sample.n)


def sizes_figure(
    scene: FitScene,
    measure: str,
    curves: dict[str, SizeCurve],
    current: Score,
    optimum: Score | None,
    reach: int,
) -> Figure:
    strong = [name for name in (*scene.spec.pins, optimum and optimum.family, current.family) if name]
    order = dict.fromkeys([*(name for name in curves if name not in strong), *strong])
    traces = [
        curves[name].traces[measure]
        | _look(name, scene.contenders[name].label, name in strong, name == current.family)
        for name in order
        if name in curves
    ]
    floor = _floor(scene, curves, measure, reach)
    if not current.exact:
        floor = float(np.fmin(floor, _values([current], measure)[0]))
    for score, mark in ((optimum, partial(star, name="Best BIC")), (current, ring)):
        if score:
            traces.append(
                mark(score.n_params, max(_values([score], measure)[0], floor), theme.colour_of(score.family))
            )
    values = np.concatenate([_values([current], measure), *(c.values[measure] for c in curves.values())])
    values = np.maximum(values, floor)
    shown = np.concatenate([[0], *(curve.sizes for curve in curves.values())]) <= reach
    across = axis("Parameters", range=[0, reach + 1])
    if measure == "sse":
        return _labelled(
            figure(traces, across, log_axis(scene.loss.label, values[shown])), scene, curves, measure, strong
        )
    ranked = shown & np.concatenate([[current.rankable], *(curve.rankable for curve in curves.values())])
    limits = padded(values[ranked if ranked.any() else shown], share=0.08)
    up = axis("BIC", range=limits, nticks=5, exponentformat="SI")
    return _labelled(
        figure(traces, across, up, shapes=_unranked_zone(scene.sample.n / 2, reach)),
        scene,
        curves,
        measure,
        strong,
    )


def _labelled(
    chart: Figure, scene: FitScene, curves: dict[str, SizeCurve], measure: str, strong: list[str]
) -> Figure:
    """The strong lines and the best of each group are named in the margin. The others are on hover."""
    layout, by_bic = chart["layout"], sorted(curves, key=lambda name: -curves[name].optimum.score.criterion())
    names = dict.fromkeys([*strong, *{scene.contenders[name].group: name for name in by_bic}.values()])
    (low, high), reach, ends = layout["yaxis"]["range"], layout["xaxis"]["range"][1], []
    for name in [name for name in names if name in curves][:8]:
        values = curves[name].values[measure]
        if (known := np.flatnonzero((curves[name].sizes < reach) & np.isfinite(values))).size:
            last = np.log10(values[known[-1]]) if measure == "sse" else values[known[-1]]
            ends.append(
                (
                    float(np.clip((last - low) / (high - low), 0, 1)),
                    curves[name].sizes[known[-1]] / reach,
                    name,
                )
            )
    layout["annotations"], layout["shapes"], floor = [], layout.get("shapes", []), 0.0
    for k, (height, across, name) in enumerate(sorted(ends)):
        place = min(max(height, floor), 1 - LABEL_GAP * (len(ends) - 1 - k))
        floor, paper = place + LABEL_GAP, {"xref": "paper", "yref": "paper"}
        text = {"text": label(scene.contenders[name].label[:19]), "font": {"size": 11}, "showarrow": False}
        layout["annotations"].append(
            paper | text | {"x": 1.02, "y": place, "xanchor": "left", "yanchor": "middle"}
        )
        pen = {"color": theme.colour_of(name), "width": 1, "dash": "dot"}
        layout["shapes"].append(
            paper | {"type": "line", "x0": across, "y0": height, "x1": 1.02, "y1": place, "line": pen}
        )
    layout["margin"]["r"] = LABELS_WIDTH
    return chart


def _values(scores: list[Score], measure: str) -> np.ndarray:
    values = np.array([score.loss if measure == "sse" else score.bic for score in scores], float)
    return np.maximum(values, 1e-300) if measure == "sse" else values


@lru_cache(maxsize=1024)
def _look(name: str, title: str, strong: bool, selected: bool) -> Trace:
    """A family's line, and what a click on it sets."""
    colour = theme.colour_of(name) if strong else theme.faded(theme.colour_of(name), 0.35)
    pen = line([], [], colour, width=3 if selected else 2 if strong else 1)["line"]
    return {
        "line": pen,
        "name": label(title),
        "meta": {"set": {} if selected else {"family": name, "width": None}, "field": "count"},
    }


def _unranked_zone(start: float, reach: int) -> list[dict[str, Any]]:
    zone = {"type": "rect", "yref": "paper", "x0": start, "x1": reach + 1, "y0": 0, "y1": 1}
    look = {
        "fillcolor": theme.GRID,
        "line": {"width": 0},
        "label": {"text": "> n/2", "textposition": "top center"},
    }
    return [zone | look] if start < reach else []


PANEL = Panel(
    "sizes",
    "Loss and BIC by size",
    "One line for each family; the selected, pinned and best ones are drawn strongly. The loss keeps falling "
    "as parameters are added, but BIC turns back up once they only fit noise. A wild fit leaves a gap in its "
    "BIC. The star is the best of all sizes searched, wherever Count stands. Click a point to select that "
    "model.",
    draw,
    scene=FitScene,
    menu=CHOOSING,
    icon="M5 5C12 24 24 30 47 31M5 8C14 30 26 26 47 12",
)
