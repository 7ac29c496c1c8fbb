"""The error on new points against the size of the sample, for a fixed family beside an adaptive one."""

from dataclasses import replace

import numpy as np

from abf_core.families import FAMILIES
from abf_core.families.base import Family

from ....runtime.work import Backlog, Pending
from ....state.function import FunctionScene
from ...figures import figure, line, log_axis
from ...markup import graph, number
from ..base import CHOOSING, Panel, View
from ..widgets import HEIGHT, laid_out, noise_button, stat
from .lineup import lineup
from .trials import averaged_trials, how_tested, most_points

DRAWS, SIZES = 8, 9
USUAL_FIXED, USUAL_ADAPTIVE = "bspline", "adaptive-sigmoid"


def _counterpart(scene: FunctionScene) -> Family:
    """The same shape, fixed if the one on screen is adaptive and adaptive if it is fixed."""
    name, adaptive = scene.family.name, scene.family.adaptive
    twin = scene.contenders.get(name.removeprefix("adaptive-") if adaptive else f"adaptive-{name}")
    return (
        twin if twin and twin.adaptive != adaptive else FAMILIES[USUAL_FIXED if adaptive else USUAL_ADAPTIVE]
    )


def _sizes(scene: FunctionScene) -> list[int]:
    most = most_points(scene)
    return np.unique(
        np.geomspace(min(max(scene.n_params, 6), most / 2), most, SIZES).round().astype(int)
    ).tolist()


def _error(scene: FunctionScene, family: Family, n: int) -> float:
    if family.searched:
        scene.work.need_search()
    count = scene.count if family is scene.family else max(scene.count_within(family, scene.n_params), 1)
    settings = replace(scene.settings_of(family), effort="live")
    return float(averaged_trials(scene, family, [count], settings, n, DRAWS)[0, 1])


def draw(scene: FunctionScene) -> View:
    sizes, entries, backlog = _sizes(scene), lineup(scene, [_counterpart(scene)]), Backlog()
    rows: list[list[float]] = []
    with backlog.attempt():
        for n in sizes:
            rows.append([_error(scene, entry.family, n) for entry in entries])
    if not rows:
        raise Pending
    errors = np.array(rows)
    traces = [
        line(sizes[: len(rows)], column, entry.colour, entry.name, 2.5, entry.dash)
        for entry, column in zip(entries, errors.T, strict=True)
    ]
    highest = max(30 * float(scene.sample.y.std()), errors.min())
    chart = figure(
        traces,
        log_axis("Points, n", sizes, 0.02),
        log_axis("RMSE on new points", np.minimum(errors, highest)),
    )
    last = {entry.family.label: number(error) for entry, error in zip(entries, errors[-1], strict=True)}
    summary = f"With {sizes[len(rows) - 1]:,} points: " + ", ".join(
        f"{name} {error}" for name, error in last.items()
    )
    html = laid_out(
        [
            f"With {sizes[len(rows) - 1]:,} points:",
            [stat(name, error) for name, error in last.items()],
            noise_button(scene),
        ],
        [graph("learning", summary, HEIGHT + 15)],
        f"Each family has up to {scene.n_params} parameters. A fit sees n {how_tested(scene)}. Lines are "
        f"geometric means of {DRAWS} samples.",
    )
    return View(html, {"learning": chart}, bool(backlog))


PANEL = Panel(
    "learning",
    "Learning curve",
    "A learned basis wins only given enough data: its centres and widths must be estimated too, and with few "
    "points they chase the noise. Each line falls until it meets the best that its family can do at this "
    "size.",
    draw,
    scene=FunctionScene,
    menu=CHOOSING,
    icon="M5 5C10 22 24 22 48 22M5 2C14 26 28 31 48 31",
    measures={
        "error_with_fewest": lambda scene: _error(scene, scene.family, _sizes(scene)[0]),
        "error_with_most": lambda scene: _error(scene, scene.family, _sizes(scene)[-1]),
    },
)
