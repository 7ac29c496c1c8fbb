"""Targets for the adaptive search, with constants drawn from a seed."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from abf_core.arrays import Array
from abf_core.families.units import AdaptiveFamily

Function = Callable[[Array], Array]

SAMPLES = Path(__file__).parents[1] / "assets" / "samples"
TABLES = ("mcycle", "nile", "sunspots", "faithful", "engel")
KINDS = ("smooth", "local", "oscillating", "noisy", "smooth", "local", "oscillating", "real")


class Case(NamedTuple):
    name: str
    x: Array  # on [0, 1]
    y: Array
    truth: Function | None
    count: int
    intercept: bool


def formulas(rng: np.random.Generator) -> dict[str, dict[str, Function]]:
    """Targets on [0, 1], by kind, with fresh constants."""
    p, q, r = rng.uniform(0.6, 1.4, 3)
    c, d = rng.uniform(0.15, 0.85, 2)
    series = np.polynomial.Chebyshev(rng.normal(size=10) / np.arange(1, 11), domain=(0, 1))
    return {
        "smooth": {
            "bends": lambda x: x * (x - 1) * (np.sin(13 * p * x) + np.cos(23 * q * x) * (1 - x)),
            "polynomial": series,
            "runge": lambda x: 1 / (1 + 100 * p * (x - c) ** 2),
            "exp-sine": lambda x: np.exp(p * np.sin(7 * q * x + 6 * c)),
            "logarithm": lambda x: np.log(x + 0.05 * p) + q * np.sin(4 * r * x),
        },
        "local": {
            "spike": lambda x: x / 3 + np.exp(-40 * p * np.abs(x - c)),
            "kinks": lambda x: np.abs(x - c) - q * np.abs(x - d) + r * x**2,
            "jump": lambda x: np.sin(5 * p * x) + q * (x > c),
            "cliff": lambda x: np.tanh(40 * p * (x - c)) - q * x**2,
            "peaks": lambda x: 1 / np.cosh(25 * p * (x - c)) + q / (1 + 900 * r * (x - d) ** 2),
            "cusp": lambda x: np.abs(x - c) ** (0.5 * p),
        },
        "oscillating": {
            "chirp": lambda x: np.sin(30 * p * x**2 + 6 * c),
            "doppler": lambda x: np.sqrt(x * (1 - x)) * np.sin(6.6 * p / (x + 0.2 * q)),
            "damped": lambda x: np.exp(-3 * p * x) * np.cos(28 * q * x + 6 * c),
            "beats": lambda x: np.sin(19 * p * x) + r * np.sin(29 * q * x + 6 * d) + x**2,
            "sawtooth": lambda x: (2.7 * p * x + c) % 1,
        },
    }


def draw_cases(seed: int, number: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for kind in islice(cycle(KINDS), number):
        count, intercept = int(rng.integers(3, 16)), bool(rng.random() < 0.7)
        if kind == "real":
            name = rng.choice(TABLES)
            x, y = np.genfromtxt(SAMPLES / f"{name}.csv", delimiter=",", skip_header=1).T
            yield Case(f"real {name}", (x - x.min()) / np.ptp(x), y, None, count, intercept)
            continue
        choices = formulas(rng)[rng.choice(KINDS[:3]) if kind == "noisy" else kind]
        name, n = rng.choice(list(choices)), rng.choice([101, 101, 201])
        x = np.linspace(0, 1, n)
        if rng.random() < (0.5 if kind == "noisy" else 0.15):
            x[1:-1] = np.sort(rng.random(n - 2))
        y = choices[name](x)
        if kind == "noisy":
            y = y + rng.choice([0.03, 0.1, 0.3]) * y.std() * rng.normal(size=n)
        yield Case(f"{kind} {name}", x, y, choices[name], count, intercept)


def sum_of_units(family: AdaptiveFamily, count: int, x: Array, rng: np.random.Generator) -> Array:
    """A constant and `count` units of a family, anywhere on [0, 1], of either sign and facing."""
    centres, signs = rng.uniform(0.05, 0.95, count), rng.choice([-1.0, 1.0], (2, count))
    if family.shape.harmonic:
        widths = 1 / rng.uniform(0.7, 25, count)
    else:
        widths = np.exp(rng.uniform(np.log(0.015), np.log(0.15), count)) if family.has_width else 1.0
    units = family.shape.value((x[:, None] - centres) / (widths * signs[0]))
    return rng.normal() + units @ (signs[1] * rng.uniform(0.5, 2, count))
