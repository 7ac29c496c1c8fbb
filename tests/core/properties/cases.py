"""Every family and law, with one input and with several, and a seeded dataset for each."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import expit

import abf_core as abf
from abf_core.families import get_families
from abf_core.losses import LOSSES
from tests.core.models.simulations import simulate

ROW_COUNT = 120
NOISE = 0.02  # as a fraction of the range of the true curve


class Case(NamedTuple):
    name: str
    inputs: int = 1
    layers: int = 1

    @property
    def family(self):
        if self.name in abf.LAWS:
            return abf.LAWS[self.name]
        if self.name == "typed-shape":
            return abf.unit_family("1/(1 + z^2)", adaptive=True).get_variant(self.inputs, self.layers)
        return get_families(self.inputs, self.layers)[self.name]

    @property
    def count(self):
        if self.family.is_model:
            return 1
        return 3 if self.family.adaptive else 7 if self.inputs == 1 else 16

    def fit(self, x, y, loss, count=None, **options):
        return abf.fit(x, y, self.family, count or self.count, loss=loss, layers=self.layers, **options)

    def __str__(self):
        return f"{self.name}-{self.inputs}x{self.layers}"


class Data(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    noise: float  # the standard deviation


FAMILY_CASES = [
    *(Case(name, inputs) for inputs in (1, 2) for name in (*get_families(inputs), "typed-shape")),
    Case("adaptive-sigmoid", 1, 2),
    Case("adaptive-relu", 2, 2),
]
LAW_CASES = [Case(name) for name in abf.LAWS]
CASES = FAMILY_CASES + LAW_CASES

each_case = pytest.mark.parametrize("case", CASES, ids=str)
each_loss = pytest.mark.parametrize("loss", LOSSES)


@cache
def create_data(case, loss):
    """Return noisy values of a curve that suits the case, or under the logistic loss labels drawn from it."""
    random = np.random.default_rng([case.inputs, *case.name.encode()])
    if case.family.is_model:
        x, _, truth, _ = simulate(case.name, 1, ROW_COUNT)
    elif case.inputs == 1:
        x = np.sort(random.random(ROW_COUNT))
        truth = np.sin(5 * x) + np.exp(-60 * (x - 0.62) ** 2)
    else:
        x = random.uniform(-1, 1, (ROW_COUNT, case.inputs))
        truth = np.tanh(2 * x[:, 0] + x[:, 1]) + x[:, 1] ** 2
    weights = random.uniform(0.5, 2, ROW_COUNT)
    if not LOSSES[loss].has_residual_scale:
        probabilities = expit(4 * truth / np.abs(truth).max())
        x, probabilities, weights = (values.repeat(8, axis=0) for values in (x, probabilities, weights))
        return Data(x, 1.0 * (random.random(len(x)) < probabilities), probabilities, weights, 0.1)
    noise = NOISE * np.ptp(truth)
    return Data(x, truth + random.normal(0, noise, ROW_COUNT), truth, weights, noise)


@cache
def fit_reference(case, loss):
    data = create_data(case, loss)
    return case.fit(data.x, data.y, loss, weights=data.weights)
