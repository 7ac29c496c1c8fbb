"""The optimiser's real steps as a film, and a race between three optimisers. The browser plays the frames."""

from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.arrays import even_rows
from abf_core.curves.units import Snapshot
from abf_core.studies.descents import replay
from abf_core.studies.network_loss import NetworkLoss
from abf_core.studies.race import Run, bfgs, gradient_descent, variable_projection
from abf_core.words import plural

from ....state.fitting import Subsample
from ....state.function import FunctionScene
from ....state.options import Choice
from ... import theme
from ...figures import Figure, axis, figure, line, log_axis, positive, ring
from ...markup import graph, number
from ...plotting import compact, model_colour
from ..base import LEARNING, Panel, View
from ..films import frame, player
from ..widgets import HEIGHT, for_values, laid_out, switch
from .units import UnitPlot, adaptive, layered, needs_plain_search

RACERS = {  # the name, colour and dashes
    "ours": ("Ours", theme.ORANGE, "solid"),
    "bfgs": ("BFGS", theme.BLUE, "dash"),
    "descent": ("Gradient", theme.GREEN, "dot"),
}
WATCH = Choice(
    "replay.watch", "Watch", {"ours": "Ours", "bfgs": "The essay's BFGS", "descent": "Gradient descent"}
)
FILM = Choice("replay.film", "Show", {"search": "This fit", "race": "A race"})
RACE_POINTS, RACE_UNITS, RACE_EVALUATIONS = 300, 12, 30_000
MOST_FRAMES, FILM_VALUES, RESOLUTION = 120, 90_000, 120
START = 0.5  # where step 0 stands on a log axis


def search_run(scene: FunctionScene) -> Run:
    points = scene.subsample()
    family = adaptive(scene)
    states = scene.at_effort(
        family, lambda settings: replay(points.sample, family, scene.count, settings, scene.memory)
    ).value
    return Run(list(range(1, len(states) + 1)), states)


def race_run(scene: FunctionScene, racer: str) -> Run:
    points, family, count = scene.subsample(RACE_POINTS), adaptive(scene), min(scene.count, RACE_UNITS)
    problem = NetworkLoss.standardised(points.sample, family, count, scene.spec.intercept)
    start = problem.start(scene.spec.seed)
    if racer == "bfgs":
        return bfgs(problem, start, RACE_EVALUATIONS, scene.memory)
    if racer == "descent":
        return gradient_descent(problem, start, scene.memory)
    first = problem.snapshot(start)
    run = variable_projection(
        points.sample, family, first.units, replace(scene.settings, width=None), scene.memory
    )
    steps = [step + 1 for step in run.steps]  # solving the weights is the first
    return Run([0, *steps], [first, *run.states])


@layered("replay")
@for_values
@needs_plain_search
def draw(scene: FunctionScene) -> View:
    return _race(scene) if FILM.of(scene.spec) == "race" else _search(scene)


def _search(scene: FunctionScene) -> View:
    run, points = search_run(scene), scene.subsample()
    losses = positive([state.sse for state in run.states])
    chart = figure(
        [line(run.steps, losses, model_colour(scene))],
        axis("Step", tickformat="d", dtick=1 if len(losses) < 9 else None),
        log_axis("SSE", losses),
    )
    summary = (
        "The search adds one unit at a time and then moves them all. These are the winners' "
        f"{plural(len(losses), 'step')}, which end at SSE {number(run.states[-1].sse)}."
    )
    return _film(scene, points, run, np.array(run.steps), model_colour(scene), chart, None, summary)


def _race(scene: FunctionScene) -> View:
    runs = {racer: race_run(scene, racer) for racer in RACERS}
    watched = WATCH.of(scene.spec)
    losses = {racer: positive([state.sse for state in run.states]) for racer, run in runs.items()}
    traces = [
        line(np.maximum(runs[racer].steps, START), losses[racer], colour, name, 2, dash)
        for racer, (name, colour, dash) in RACERS.items()
    ]
    ticks = {"tickvals": [START, 1, 10, 100, 1000], "ticktext": ["0", "1", "10", "100", "1,000"]}
    across = axis("Step", type="log", range=[-0.45, 3.45], **ticks)
    chart = figure(traces, across, log_axis("SSE", np.concatenate([*losses.values()])))

    ends = [
        f"{RACERS[racer][0]}: SSE {number(run.states[-1].sse)} in {plural(run.steps[-1], 'step')}"
        + (f" ({plural(run.evaluations, 'evaluation')})" if racer == "bfgs" and run.evaluations else "")
        for racer, run in runs.items()
    ]
    fewer = f" The race uses {RACE_UNITS} units." * (scene.count > RACE_UNITS)
    flat = " A step has no slope, so only ours can move one." * (adaptive(scene).shape.slope is None)
    summary = f"One run each, from the essay's start. {'. '.join(ends)}.{fewer}{flat}"
    picker = switch(scene, WATCH)
    run, points = runs[watched], scene.subsample(RACE_POINTS)
    return _film(scene, points, run, np.maximum(run.steps, START), RACERS[watched][1], chart, picker, summary)


def _film(
    scene: FunctionScene,
    points: Subsample,
    run: Run,
    places: np.ndarray,
    colour: str,
    chart: Figure,
    picker: Markup | None,
    summary: str,
) -> View:
    """Both plots open on the last frame. `places` are the steps on the axis of the loss chart."""
    plot, losses = UnitPlot(scene, points.sample, RESOLUTION), positive([state.sse for state in run.states])
    most = min(FILM_VALUES // (RESOLUTION * (run.states[-1].units.size + 1)), MOST_FRAMES)
    shown = even_rows(len(run.states), most).tolist()
    pictures = [
        [plot.curve(run.states[k], colour), plot.units(run.states[k], theme.faded(colour, 0.7))]
        for k in shown
    ]
    marks = [ring(places[k], losses[k], colour) for k in shown]
    captions = [_caption(run.steps[k], run.states[k]) for k in shown]
    fit = plot.figure(pictures[-1])
    fit["frames"] = [frame(k, dict(enumerate(picture, 1))) for k, picture in enumerate(pictures)]
    chart["frames"] = [frame(k, {len(chart["data"]): mark}) for k, mark in enumerate(marks)]
    chart["data"].append(marks[-1])
    film = switch(scene, FILM)
    plots = [
        graph("replay-fit", "The fit and its units at the chosen step.", HEIGHT - 25),
        graph("replay-loss", summary, HEIGHT - 25),
    ]
    html = laid_out([film, picker, player("replay", captions)], plots, summary, points.note)
    return View(html, {"replay-fit": fit, "replay-loss": compact(chart)})


def _caption(step: int, state: Snapshot) -> str:
    return f"Step {step:,}: {plural(len(state.units.centres), 'unit')}, SSE {number(state.sse)}"


def _race_measures(racer: str) -> dict[str, Any]:
    return {
        f"race_{racer}_sse": lambda scene: race_run(scene, racer).states[-1].sse,
        f"race_{racer}_steps": lambda scene: race_run(scene, racer).steps[-1],
    }


PANEL = Panel(
    "replay",
    "Training replay",
    "Play or scrub the optimiser's real steps. In the race, ours solves the weights exactly and moves only "
    "the centres and widths; the essay's BFGS estimates every slope by nudging one parameter at a time; "
    "plain gradient descent just walks downhill, in the cheapest steps. The seed draws another start, and "
    "the essay keeps the best of ten.",
    draw,
    scene=FunctionScene,
    options=(FILM, WATCH),
    menu=LEARNING,
    icon="M18 7L38 18L18 29Z",
    measures={
        "replay_steps": lambda scene: search_run(scene).steps[-1],
        "race_bfgs_evaluations": lambda scene: race_run(scene, "bfgs").evaluations or 0,
        **{name: measure for racer in RACERS for name, measure in _race_measures(racer).items()},
    },
)
