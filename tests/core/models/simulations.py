"""Samples from each law, with random parameters in random units."""

from typing import NamedTuple

import numpy as np

import abf_core as abf
from abf_core.expression.functions import evaluate
from abf_core.expression.model import parse_model, with_values

# For x from 0.05 to 1: each parameter's range, and the powers of x's and y's units that it carries.
LEVEL, HEIGHT, SLOPE = (0.3, 1, 0, 1), (1, 2, 0, 1), (1, 2, -1, 1)
PLACE, PHASE, FREQUENCY = (0.3, 0.7, 1, 0), (-3, 3, 0, 0), (12, 60, -1, 0)
RANGES = {
    "line": [LEVEL, SLOPE],
    "proportion": [SLOPE],
    "parabola": [LEVEL, SLOPE, (-3, -1.5, -2, 1)],
    "broken-line": [LEVEL, SLOPE, (-4, -2, -1, 1), PLACE],
    "power": [HEIGHT, (1.5, 3, 0, 0)],
    "square-root": [LEVEL, (1, 2, -0.5, 1)],
    "logarithm": [LEVEL, HEIGHT],
    "reciprocal": [LEVEL, (0.1, 0.3, 1, 1)],
    "inverse-square": [LEVEL, (0.01, 0.03, 2, 1)],
    "exponential-growth": [HEIGHT, (2, 4, -1, 0)],
    "exponential-decay": [HEIGHT, (3, 8, -1, 0), LEVEL],
    "two-decays": [(3, 5, 0, 1), (10, 16, -1, 0), HEIGHT, (1, 2, -1, 0)],
    "stretched-decay": [HEIGHT, (0.3, 0.5, 1, 0), (1.5, 3, 0, 0)],
    "surge": [SLOPE, (3, 8, -1, 0)],
    "arrhenius": [HEIGHT, (0.3, 1.5, 1, 0)],
    "saturation": [HEIGHT, (3, 8, -1, 0)],
    "michaelis-menten": [HEIGHT, (0.05, 0.3, 1, 0)],
    "hill": [HEIGHT, (2, 4, 0, 0), (0.2, 0.5, 1, 0)],
    "dose-response": [LEVEL, HEIGHT, (0.2, 0.5, 1, 0), (2, 4, 0, 0)],
    "logistic": [HEIGHT, (8, 20, -1, 0), PLACE],
    "gompertz": [HEIGHT, (6, 15, -1, 0), PLACE],
    "gaussian-peak": [LEVEL, HEIGHT, PLACE, (0.03, 0.15, 1, 0)],
    "lorentzian-peak": [LEVEL, HEIGHT, PLACE, (0.03, 0.15, 1, 0)],
    "wave": [LEVEL, HEIGHT, FREQUENCY, PHASE],
    "damped-wave": [LEVEL, HEIGHT, (1, 4, -1, 0), FREQUENCY, PHASE],
    "trend-and-season": [LEVEL, SLOPE, LEVEL, (0.08, 0.3, 1, 0), PHASE],
}


class Simulation(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    truth: np.ndarray  # the curve at x
    values: list

    @property
    def true_sse(self):
        return float(((self.y - self.truth) ** 2).sum())


def simulate(law, seed, n=100, noise=0.02):
    """The noise is a share of the curve's range. Odd seeds space the points at random."""
    random, model = np.random.default_rng([seed, *law.encode()]), parse_model(abf.LAWS[law].formula)
    x_unit, y_unit = 10.0 ** random.uniform(-6, 6, 2)
    values = [random.uniform(low, high) * x_unit**i * y_unit**j for low, high, i, j in RANGES[law]]
    x = x_unit * (np.sort(random.uniform(0.05, 1, n)) if seed % 2 else np.linspace(0.05, 1, n))
    truth = evaluate(with_values(model.tree, dict(zip(model.names, values, strict=True))), x)
    return Simulation(x, truth + noise * np.ptp(truth) * random.standard_normal(n), truth, values)
