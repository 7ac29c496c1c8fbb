"""Fits to fresh samples of a chosen size, each tested on points that it has not seen."""

from typing import NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.data.dataset import Dataset, as_dataset
from abf_core.errors import InputError
from abf_core.families.base import Family
from abf_core.poles import defined_values
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings
from abf_core.targets import sample_target

from ....state.fitting import MOST_VALIDATED
from ....state.function import FunctionScene

MOST_POINTS, TEST_POINTS = 2000, 400
HELD_OUT = 0.25  # of a table's rows


class Trial(NamedTuple):
    training: float
    test: float
    norm: float  # of the weights


def most_points(scene: FunctionScene) -> int:
    most = (
        MOST_POINTS
        if scene.truth
        else min(MOST_POINTS, int((1 - HELD_OUT) * scene.subsample(MOST_VALIDATED).sample.n))
    )
    if most < 8:
        raise InputError("This view needs more rows, to fit some and to test on the rest.")
    return most


def how_tested(scene: FunctionScene) -> str:
    if scene.truth:
        return "random points of the target, and is measured against the true curve"
    return "rows at random, and is tested on a quarter that it has not seen"


def _split(scene: FunctionScene, n: int, draw: int) -> tuple[Dataset, Dataset]:
    spec, domain = scene.spec, scene.sample.domain
    if scene.truth is None or scene.target.function is None:
        whole = scene.subsample(MOST_VALIDATED).sample
        rows = np.random.default_rng([spec.seed, draw]).permutation(whole.n)
        return whole.take(rows[:n]), whole.take(rows[int((1 - HELD_OUT) * whole.n) :])
    seed = (spec.seed + 1) * 10**9 + draw + 1  # clear of the seeds that a link can ask for
    drawn = sample_target(scene.target.function, domain, n, spacing="random", noise=spec.noise, seed=seed)
    x = np.linspace(*domain, 2 * TEST_POINTS + 1)[1::2]
    y = defined_values(scene.truth, x, domain)
    test = Dataset(x[:, None], y, (domain,)).take(np.isfinite(y))
    return as_dataset(drawn.x, drawn.y, domain, log_y=spec.log_y), test


def _trials(
    family: Family, counts: list[int], settings: Settings, n: int, draw: int, *, scene: FunctionScene
) -> list[Trial]:
    training, test = _split(scene, n, draw)
    with np.errstate(all="ignore"):
        return [
            Trial(
                fit.rmse,
                float(np.sqrt(test.sum_of_squares(test.y - fit.fitted(test.x)) / test.mass)),
                float(np.linalg.norm(fit.coefficients)),
            )
            for fit in fit_counts(training, family, counts, settings)
        ]


def averaged_trials(
    scene: FunctionScene, family: Family, counts: list[int], settings: Settings, n: int, draws: int
) -> Array:
    """Geometric means, as a few samples would swamp a plain one: a Trial's figures for each count."""
    found = [
        scene.memory.step(_trials, family, counts, settings, n, draw, scene=scene) for draw in range(draws)
    ]
    return np.exp(np.log(np.clip(np.nan_to_num(np.array(found), nan=1e100), 1e-100, 1e100)).mean(axis=0))
