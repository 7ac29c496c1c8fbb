"""Steps: 1 to the right of the centre, 0 on it and to its left."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Domain
from ..curves.basis import rounding
from ..curves.curve import Curve
from ..curves.linked import finish_curve
from ..curves.units import Shape, Snapshot, Units
from ..data.dataset import Dataset
from ..losses import get_loss
from ..losses.squared import SQUARED
from ..memory import FORGET, Memory
from ..optimize.step_search import StepSearch
from ..settings import Settings
from .base import FixedFamily
from .units import AdaptiveFamily, EvenUnits


def step(z: Array) -> Array:
    return (z > 0).astype(float)


def bin_edges(domain: Domain, count: int) -> Array:
    return np.linspace(*domain, count + 2)[1:-1] + rounding(domain)


@dataclass(frozen=True, kw_only=True)
class AdaptiveStepFamily(AdaptiveFamily):
    """Its search is exhaustive, so `effort` and `seed` mean nothing to it."""

    @property
    def searched(self) -> bool:
        return False

    def fit_without_penalty(
        self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory
    ) -> Sequence[Curve]:
        loss = get_loss(settings.loss)
        curves = StepSearch(dataset, self.shape, bool(settings.intercept), loss, memory).run(counts)
        return [finish_curve(dataset, curve, loss.link) for curve in curves]

    def trace_descent(
        self, dataset: Dataset, units: Units, settings: Settings, max_steps: int, best_only: bool = False
    ) -> list[Snapshot]:
        path = StepSearch(dataset, self.shape, units.intercept, SQUARED, FORGET).trace_descent(
            units, max_steps
        )
        return [
            self.place_units(dataset, moved.centres, moved.widths, settings).to_snapshot()
            for moved in (path[-1:] if best_only else path)
        ]

    def replay_search(
        self, dataset: Dataset, count: int, settings: Settings, memory: Memory
    ) -> list[Snapshot]:
        search = StepSearch(dataset, self.shape, bool(settings.intercept), SQUARED, memory)
        return [curve.to_snapshot() for curve in search.run(range(1, count + 1))]


SHAPE = Shape(step, None, "({z} > 0)", degree=0, turns=True)

STEP = FixedFamily(
    name="step",
    label="Steps",
    group="Local",
    about="Evenly spaced jumps. The fit is the mean of each bin, so it cannot follow a slope.",
    takes=("centres",),
    place=EvenUnits(SHAPE, bin_edges),
)
ADAPTIVE_STEP = AdaptiveStepFamily(
    name="adaptive-step",
    label="Adaptive steps",
    about="Jumps placed where they help most, as a regression tree or a change-point model places them.",
    shape=SHAPE,
)
