"""The density task's main plot, with its readings and notes."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from abf_core.density import Density, kl_divergence, l2_distance
from abf_core.words import plural

from ....state.density import DensityScene
from ...markup import button, checkbox, decimal, join, number
from ...plotting import x_text
from ..base import MainView
from ..widgets import reading
from .figure import density_figure, levels_text

LISTED_HEAPS = 3


def draw(scene: DensityScene) -> MainView:
    model = scene.model
    summary = (
        f"{scene.target.label}, approximated by {scene.choices[model.basis].label}, "
        f"{'an average of levels' if model.averaged else levels_text(model)}, in "
        f"{plural(len(model.pieces), 'piece')}, with mean {number(model.mean)} and variance "
        f"{number(model.variance)}."
    )
    toggles = join(
        checkbox("Basis functions", "parts", scene.spec.parts),
        scene.by_bic and checkbox("Average the levels", "average", scene.spec.average),
    )
    chart, more = density_figure(scene, model)
    return MainView(chart, join(readings(scene, model)), toggles, summary, list(_notes(scene, model)), more)


def _notes(scene: DensityScene, model: Density) -> Iterator[object]:
    yield from scene.points.notes
    if (own := scene.own_table) and len(own.table.columns) == 1 and not own.plotted:
        yield "Only one column holds numbers, so the table is shown as a density. Data says what was read."
    if model.negative_intervals:
        fix = button("Show the KL fit", "method", "kl", ".link", id="show-kl")
        yield join("The series is negative where shaded, so it is no density. ", fix)
    if scene.projects:
        return
    sample, (a, b) = scene.sample, scene.shown_range
    for heap in sample.heaps[:LISTED_HEAPS]:
        values = sample.within(heap)
        yield f"{len(values):,} values are {x_text(scene, values[len(values) // 2])}."
    if (far := sample.ordered[(sample.ordered < a) | (sample.ordered > b)]).size:
        farthest = x_text(scene, far[np.argmax(np.abs(far - a))])
        yield f"Fitted, but beyond the axis: {plural(far.size, 'far value')}, out to {farthest}."
    if model.averaged:
        likelihood = decimal(model.plain.log_likelihood)
        yield f"An average tends to predict better than the plain fit, whose ln L is {likelihood}."


def readings(scene: DensityScene, model: Density) -> Iterator[Markup]:
    """Beside an average stands its plain fit, so each figure then says which of the two it describes."""
    average, plain = ("average", "plain fit") if model.averaged else (None, None)
    if scene.projects:
        about = "The area under the approximation. A density's is 1."
        yield reading("mass", "Integral", decimal(model.mass, 4), about)
    else:
        about = "The log-likelihood of the sample. Higher is better, and more parameters always raise it."
        yield reading("likelihood", "ln L", decimal(model.log_likelihood), about, average)
    if scene.truth:
        kl, l2 = divergences(scene, model)
        about = (
            "The Kullback-Leibler divergence from the true density, in nats. It is infinite if the fit "
            "is not positive wherever the truth is."
        )
        yield reading("kl", "KL", number(kl), about, average)
        if scene.projects:
            about = "The root of the integrated squared error against the true density."
            yield reading("l2", "L2", number(l2), about)
    about = "A piece at level k counts k + 1, and a learned cut counts one."
    yield reading("parameters", "Parameters", model.n_params, about, plain)
    if not scene.projects:
        yield reading(
            "bic", "BIC", decimal(model.bic), "-2 ln L + parameters × ln n. Lower is better.", plain
        )
        about = (
            "-BIC/2, which is how the slides by Langseth, Nielsen and Salmerón report BIC. Higher is better."
        )
        yield reading("score", "Score", decimal(model.score, 2), about, plain)


def divergences(scene: DensityScene, model: Density) -> tuple[float, float]:
    assert scene.truth is not None
    model = model.normalised()
    return kl_divergence(scene.truth, model), l2_distance(scene.truth, model)
