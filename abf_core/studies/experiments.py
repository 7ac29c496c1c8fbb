"""The four experiments of Oran Looney's essay "Adaptive Basis Functions" (2019), its way and ours."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..expression import parse
from ..families import FAMILIES
from ..families.sigmoid import ADAPTIVE_SIGMOID
from ..memory import FORGET, Memory
from ..regression.fitting import fit_counts
from ..regression.result import Fit
from ..settings import Settings
from ..targets import TARGETS, sample_target
from .network_loss import NetworkLoss
from .race import bfgs_checkpoints

RUNS = 10  # the essay keeps the best of this many
MOST_EVALUATIONS = 10**6  # far more than BFGS takes to stop by itself


class Attempt(NamedTuple):
    """Where BFGS stopped."""

    predict: Callable[[Array], Array]
    sse: float
    evaluations: int


@cache
def essay_sample() -> Dataset:
    return sample_target(parse(TARGETS["essay"].text))


@dataclass(frozen=True)
class Experiment:
    label: str
    family: str
    count: int
    printed: float  # the loss that the essay reports
    options: dict[str, Any] = field(default_factory=dict)
    constant: float = 1.0  # the essay's Fourier series starts with ½

    @property
    def runs(self) -> int:
        return RUNS if FAMILIES[self.family].adaptive else 1

    def solved(self, memory: Memory = FORGET) -> Fit:
        """By least squares: exactly for a fixed basis, and by our search for the adaptive one."""
        settings = Settings(intercept=False, **self.options)
        return fit_counts(essay_sample(), FAMILIES[self.family], [self.count], settings, memory)[0]

    def attempt(self, run: int = 0, seed: int = 0, memory: Memory = FORGET) -> Attempt:
        """By the essay's method: every parameter goes to BFGS with finite differences."""
        return self._learned(run, seed, memory) if self.runs > 1 else self._weighted(memory)

    def _weighted(self, memory: Memory) -> Attempt:
        sample, basis = essay_sample(), self.solved().basis
        scales = np.append(self.constant, np.ones(self.count - 1))
        loss = partial(_fixed_loss, sample, basis.design_matrix(sample.x) * scales)
        # A product with fixed columns is so cheap that the whole run is one step.
        end = bfgs_checkpoints(loss, np.zeros(self.count), 1, MOST_EVALUATIONS, memory)[-1]
        weights = np.array(end.vector)
        return Attempt(lambda x: basis.evaluate(x, weights * scales), loss(weights), end.evaluations)

    def _learned(self, run: int, seed: int, memory: Memory) -> Attempt:
        problem = NetworkLoss(essay_sample(), ADAPTIVE_SIGMOID, self.count, False)
        end = bfgs_checkpoints(
            problem.loss, problem.start(seed, run), problem.cells, MOST_EVALUATIONS, memory
        )[-1]
        units, weights, sse = problem.snapshot(np.array(end.vector))
        return Attempt(lambda x: units.evaluate(x, weights), sse, end.evaluations)


def _fixed_loss(sample: Dataset, columns: Array, weights: Array) -> float:
    return sample.sum_of_squares(sample.y - columns @ weights)


EXPERIMENTS = {
    "step": Experiment("20 steps", "step", 20, 0.1127449592291812, {"centres": tuple(np.arange(20) / 20)}),
    "sigmoid": Experiment(
        "10 sigmoids",
        "sigmoid",
        10,
        0.2857660082499814,
        {"centres": tuple(np.arange(10) / 10), "width": 0.173},
    ),
    "fourier": Experiment("21 Fourier terms", "fourier", 21, 0.15528347938817644, {"width": 2 * np.pi}, 0.5),
    "adaptive": Experiment("7 adaptive sigmoids", "adaptive-sigmoid", 7, 0.00012518241681862751),
}
