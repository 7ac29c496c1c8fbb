"""The essay's four experiments by its own method, beside the figures that it prints and our solutions."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from markupsafe import Markup

from abf_core.memory import Memory
from abf_core.studies.experiments import EXPERIMENTS, Attempt, essay_sample

from ....runtime.work import Backlog
from ....state.function import FunctionScene
from ....state.options import Choice
from ... import theme
from ...figures import axis, figure, line
from ...markup import button, flag, graph, join, number, tag
from ...plotting import compact
from ..base import LEARNING, Panel, View
from ..widgets import HEIGHT, data_table

GRID = np.linspace(0, 1, 501)
MORALS = {
    "step": "Steps are easy to tell apart, so BFGS finds the exact solution.",
    "sigmoid": "Wide sigmoids look alike, so the loss has a long, flat valley. Where in it BFGS stops "
    "depends on rounding, and so on the processor.",
    "fourier": "Waves of period 2π are nearly dependent on [0, 1], and BFGS stops far from the best weights.",
    "adaptive": "The essay keeps the best of ten random runs, so its figure cannot be repeated exactly.",
}
SHOWN = Choice("essay.experiment", "Experiment", {name: one.label for name, one in EXPERIMENTS.items()})
CREDIT = "From Oran Looney's essay “Adaptive Basis Functions” (2019), on its target."


def attempts(scene: FunctionScene, name: str) -> Iterator[Attempt]:
    experiment = EXPERIMENTS[name]
    return (
        experiment.attempt(run, scene.spec.seed, Memory(scene.work.remember))
        for run in range(experiment.runs)
    )


def draw(scene: FunctionScene) -> View:
    shown = SHOWN.of(scene.spec)
    solved = {
        name: experiment.solved(Memory(scene.work.remember)) for name, experiment in EXPERIMENTS.items()
    }
    tried, backlog = {name: list[Attempt]() for name in EXPERIMENTS}, Backlog()
    with backlog.attempt():
        for name, runs in tried.items():
            for attempt in attempts(scene, name):
                runs.append(attempt)
    rows = (
        [
            _chooser(name, shown),
            number(experiment.printed, 4),
            _reached(name, tried[name]),
            number(solved[name].sse, 4),
        ]
        for name, experiment in EXPERIMENTS.items()
    )
    table = data_table(["SSE of", "Printed", "Its way", "Ours"], rows, "The essay's experiments")
    sample = essay_sample()
    traces = [line(sample.x, sample.y, theme.faded(theme.TARGET, 0.45), "Target", 7)]
    if tried[shown]:
        kept = min(tried[shown], key=lambda attempt: attempt.sse)
        traces.append(line(GRID, kept.predict(GRID), theme.BLUE, "Its way", 2.5, "dash"))
    traces.append(line(GRID, solved[shown].predict(GRID), theme.ORANGE, "Ours", 1.5))
    summary = f"The target and two fits of {EXPERIMENTS[shown].label}. {MORALS[shown]}"
    plots = tag(
        "div.split",
        tag("div.beside", table, tag("p", MORALS[shown])),
        graph("essay", summary, HEIGHT + 30),
    )
    method = "  Its way, BFGS with finite differences, runs here live. Ours is exact for the fixed bases."
    chart = figure(traces, axis("x"), axis(range=[-0.45, 0.45], zeroline=True))
    return View(join(plots, tag("p.remark", CREDIT, method)), {"essay": compact(chart)}, bool(backlog))


def _chooser(name: str, shown: str) -> Markup:
    label = EXPERIMENTS[name].label
    return button(label, SHOWN.name, name, ".quiet", id=f"essay-{name}", aria_pressed=flag(name == shown))


def _reached(name: str, runs: list[Attempt]) -> str:
    wanted = EXPERIMENTS[name].runs
    if len(runs) < wanted:
        return f"run {len(runs) + 1} of {wanted}"
    return number(min(attempt.sse for attempt in runs), 4)


def _by_its_method(name: str, scene: FunctionScene) -> float:
    return min(attempt.sse for attempt in attempts(scene, name))


def _by_ours(name: str, scene: FunctionScene) -> float:
    return EXPERIMENTS[name].solved(Memory(scene.work.remember)).sse


def _printed(name: str, scene: FunctionScene) -> float:
    return EXPERIMENTS[name].printed


PANEL = Panel(
    "essay",
    "The essay's experiments",
    "The essay hands every parameter to a general optimiser, BFGS, which stops when the slope is small. Two "
    "of its figures record where that happened, not the best fit that the basis allows. Choose a row to see "
    "its curves. The seed draws new starts for the adaptive runs.",
    draw,
    scene=FunctionScene,
    options=(SHOWN,),
    menu=LEARNING,
    icon="M14 4H38V32H14ZM19 11H33M19 18H33M19 25H28",
    measures={
        f"essay_{name}_{kind}": partial(measure, name)
        for name in EXPERIMENTS
        for kind, measure in (("sse", _by_its_method), ("exact", _by_ours), ("printed", _printed))
    },
)
