"""What the views of learning share: the optimiser's answer, and the plot of a curve with its units."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, cast

import numpy as np

from abf_core.arrays import Array
from abf_core.curves.units import Snapshot, Units
from abf_core.data.dataset import Dataset
from abf_core.errors import InputError
from abf_core.families import FAMILIES
from abf_core.families.units import AdaptiveFamily
from abf_core.regression.fitting import fit_counts
from abf_core.regression.result import Fit

from ....state.fitting import Subsample
from ....state.function import FunctionScene
from ...figures import Figure, Trace, axis, figure, held, line, lines, padded
from ...plotting import compact, point_dots, x_axis, x_scale, y_axis
from ..base import View
from ..surfaces import training
from ..widgets import offer

USUAL_ADAPTIVE = "adaptive-sigmoid"


def optimum(scene: FunctionScene, points: Subsample, count: int | None = None) -> Snapshot:
    """The optimiser's answer on some of the points."""
    family, counts = adaptive(scene), [count or scene.count]
    found = scene.at_effort(
        family, lambda given: fit_counts(points.sample, family, counts, given, scene.memory)
    )
    return snapshot_of(found.value[0])


def snapshot_of(fit: Fit) -> Snapshot:
    assert isinstance(fit.basis, Units)
    return Snapshot(fit.basis, fit.coefficients, fit.sse)


def adaptive(scene: FunctionScene) -> AdaptiveFamily:
    if not scene.family.unit_shape:
        raise InputError(f"This needs a family of adaptive units, which {scene.family.label} is not.")
    return cast(AdaptiveFamily, scene.family)


Draw = Callable[[FunctionScene], View]


def needs_adaptive(draw: Draw) -> Draw:
    """With another family, the view offers its adaptive twin at the same budget."""

    @wraps(draw)
    def guarded(scene: FunctionScene) -> View:
        if scene.family.unit_shape:
            return draw(scene)
        if scene.family.layers > 1:
            return offer("This view is of one hidden layer.", "Use one layer", {"layers": None})
        twin = scene.contenders.get(f"adaptive-{scene.family.name}", FAMILIES[USUAL_ADAPTIVE])
        patch = {
            "family": twin.name,
            "count": max(scene.count_within(twin, scene.n_params), 1),
            "width": None,
            "layers": None,
        }
        has_none = scene.shows_model or scene.family.adaptive
        which = "This family has none." if has_none else f"Those of {scene.family.label} are fixed."
        return offer(f"This view needs units that learn where to sit. {which}", f"Select {twin.label}", patch)

    return guarded


def layered(panel: str) -> Callable[[Draw], Draw]:
    """For a view that gives way to the diagram and film of a network, once that has several layers."""
    return lambda draw: lambda scene: training.draw(panel, scene) if scene.family.layers > 1 else draw(scene)


def needs_plain_search(draw: Draw) -> Draw:
    """For a view of the search itself, which is by least squares."""

    @needs_adaptive
    @wraps(draw)
    def guarded(scene: FunctionScene) -> View:
        if scene.settings.is_plain:
            return draw(scene)
        why = "This view shows the search for the least SSE, from which any other fit starts."
        return offer(why, "Use plain least squares", {"loss": None, "decay": None})

    return guarded


@dataclass(frozen=True)
class UnitPlot:
    """A curve over its points, and beneath it the units before they are weighted."""

    scene: FunctionScene
    sample: Dataset
    resolution: int = 240

    @property
    def grid(self) -> Array:
        return np.linspace(*self.sample.domain, self.resolution)

    def curve(self, state: Snapshot, colour: str, width: float = 2.5, **style: Any) -> Trace:
        y = held(state.units.evaluate(self.grid, state.weights), padded(self.sample.y))
        return line(self.grid * x_scale(self.scene), y, colour, width=width, hoverinfo="skip", **style)

    def units(
        self, state: Snapshot, colour: str, only: slice = slice(None), width: float = 1.5, **style: Any
    ) -> Trace:
        bare = replace(state.units, intercept=False)
        values = (bare.design_matrix(self.grid) / bare.scales)[:, only]
        return lines(self.grid * x_scale(self.scene), values, colour, width=width, yaxis="y2", **style)

    def figure(self, traces: list[Trace], **layout: Any) -> Figure:
        """The points come first, then `traces`."""
        shape = adaptive(self.scene).shape
        heights = shape.value(np.linspace(-4, 4, 161)) if shape.has_width else np.ones(1)
        low, high = padded(heights, 0.0, share=0.1)
        chart = figure(
            [point_dots(self.scene, self.sample), *traces],
            x_axis(self.scene, anchor="y2", nticks=6),
            y_axis(self.scene, "Fit", padded(self.sample.y), domain=[0.34, 1], nticks=5),
            yaxis2=axis(
                "Units",
                range=[low, high],
                domain=[0, 0.28],
                tickvals=[0, float(f"{max(heights, key=abs):.1g}")],
            ),
            **layout,
        )
        return compact(chart)
