"""Targets of 2 to 10 inputs on [-1, 1], and real tables, for benchmarks/surfaces.py."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_diabetes, load_iris, load_wine
from statsmodels import datasets

import abf_core as abf

NEW_POINTS = 4000


class Case(NamedTuple):
    name: str
    kind: str  # "exact", "noisy" or "real"
    units: int
    splits: list[tuple[np.ndarray, ...]]  # x and y to fit, and x and y to test


def ridges(x: np.ndarray) -> np.ndarray:
    u, v = np.linalg.qr(np.random.default_rng(x.shape[1]).standard_normal((x.shape[1], 2)))[0].T @ x.T
    return np.sin(3 * u) + np.exp(-4 * v**2)


def on_unit_cube(text: str, inputs: int) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: formula(text, inputs)((x + 1) / 2)


def formula(text: str, inputs: int) -> Callable[[np.ndarray], np.ndarray]:
    return abf.parse(text, variables=[f"x_{k + 1}" for k in range(inputs)])


FRANKE = (
    "0.75exp(-((9x1-2)^2 + (9x2-2)^2)/4) + 0.75exp(-(9x1+1)^2/49 - (9x2+1)/10)"
    " + 0.5exp(-((9x1-7)^2 + (9x2-3)^2)/4) - 0.2exp(-(9x1-4)^2 - (9x2-7)^2)"
)
FRIEDMAN = "10sin(pi x1 x2) + 20(x3 - 0.5)^2 + 10x4 + 5x5"
TARGETS = {  # the function, and the numbers of inputs, points and units
    "Franke": (on_unit_cube(FRANKE, 2), 2, 400, 12),
    "waves": (formula("sin(3x1) cos(2x2)", 2), 2, 400, 12),
    "ring": (formula("exp(-12(sqrt(x1^2 + x2^2) - 0.6)^2)", 2), 2, 400, 12),
    "Rosenbrock": (formula("ln(1 + (1 - x1)^2 + 10(x2 - x1^2)^2)", 2), 2, 600, 10),
    "crease": (formula("|x1 + x2/2| + x2^2", 2), 2, 400, 8),
    "ridges 2": (ridges, 2, 1000, 8),
    "Ishigami": (formula("sin(pi x1) + 7sin(pi x2)^2 + 9.7x3^4 sin(pi x1)", 3), 3, 1000, 16),
    "Runge 3": (formula("1/(1 + 2(x1^2 + x2^2 + x3^2))", 3), 3, 600, 10),
    "product 4": (formula("x1 x2 + x3 x4 + x1 x3 x4", 4), 4, 800, 12),
    "impedance": (on_unit_cube("sqrt(x1^2 + ((1 + 4x2) x3 - 1/((1 + 4x2)(1 + x4)))^2)", 4), 4, 800, 10),
    "Friedman 1": (on_unit_cube(FRIEDMAN, 5), 5, 1000, 12),
    "ridges 6": (ridges, 6, 1000, 8),
    "corner peak": (lambda x: (1 + (x + 1) @ np.linspace(0.02, 0.2, 7)) ** -8, 7, 1000, 6),
    "robot arm": (lambda x: np.abs(((x[:, :4] + 2) * np.exp(0.8j * x[:, 4:].cumsum(1))).sum(1)), 8, 1500, 12),
    "log-sum-exp": (lambda x: np.log(np.exp(2 * x[:, :3] + x[:, 3:6] - x[:, 6:]).sum(1)), 9, 1000, 8),
    "ridges 10": (ridges, 10, 1000, 8),
    "Friedman 1 in 10": (on_unit_cube(FRIEDMAN, 10), 10, 1000, 10),
}
NOISY = ("Franke", "waves", "Ishigami", "Friedman 1", "ridges 6", "ridges 10")


def tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "diabetes", *load_diabetes(return_X_y=True)
    for name, table in (("iris", load_iris().data), ("wine", load_wine().data[:, :11])):
        yield name, table[:, 1:], table[:, 0]
    for name in ("statecrime", "ccard", "fair"):
        data = getattr(datasets, name).load_pandas()
        yield (
            name,
            data.exog.to_numpy(float)[:: 3 if name == "fair" else 1],
            data.endog.to_numpy(float)[:: 3 if name == "fair" else 1],
        )


def cases(seed: int = 0) -> Iterator[Case]:
    random = np.random.default_rng(seed)
    for name, noise in [*((name, 0.0) for name in TARGETS), *((name, 0.2) for name in NOISY)]:
        f, inputs, n, units = TARGETS[name]
        x, new = random.uniform(-1, 1, (n, inputs)), random.uniform(-1, 1, (NEW_POINTS, inputs))
        y = f(x) + noise * f(x).std() * random.standard_normal(n)
        yield Case(name, "noisy" if noise else "exact", units, [(x, y, new, f(new))])
    for name, x, y in tables():
        folds = random.permutation(len(y)) % 4
        yield Case(
            name, "real", 6, [(x[folds != k], y[folds != k], x[folds == k], y[folds == k]) for k in range(4)]
        )
