"""Fits without starting values, beside scipy's `least_squares` started from the true parameters.

python -m benchmarks.true_start [--seed N] [--problems N]

scipy solves each problem with x near 0 and all values of order 1. We get it in random units, and with random
offsets in x and y wherever the model can absorb them.
"""

import argparse
import secrets
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array
from abf_core.expression.traced import trace_tree
from abf_core.optimize.formulas.origin import analyze_translation
from tests.core.models.simulations import RANGES

TOLERANCE = 1e-3  # a loss within this fraction of scipy's has reached it
ROW_COUNTS = (30, 60, 150, 500, 2000)
UNIT_FAMILIES = ("adaptive-sigmoid", "adaptive-gaussian", "adaptive-sinusoid", "adaptive-relu")


class Problem(NamedTuple):
    """A true curve on x from 0.05 to 1, as `evaluate(x, parameters)`."""

    family: str
    count: int
    evaluate: Callable[[Array, Array], Array]
    parameters: Array
    absorbs_x_offset: bool = True
    absorbs_y_offset: bool = True


def draw_law(name: str, random: np.random.Generator) -> Problem:
    law = abf.LAWS[name]
    problem = law.problem

    def evaluate(x: Array, parameters: Array) -> Array:
        return trace_tree(problem.tree, dict(zip(problem.model.names, parameters, strict=True)) | {"x": x})

    parameters = np.array([random.uniform(low, high) for low, high, *_ in RANGES[name]])
    has_constant = law.formula.startswith(("a + ", "c + ")) or law.formula.endswith(" + c")
    return Problem(name, 1, evaluate, parameters, analyze_translation(problem) is not None, has_constant)


def draw_family(name: str, random: np.random.Generator) -> Problem:
    """Return a curve of one to three units or knots, or of one or two pairs of poles."""
    count = int(random.integers(1, 3 if name == "rational" else 4))
    centres = 0.15 + 0.75 * (np.arange(count) + random.uniform(0.2, 0.8, count)) / count
    widths = random.uniform(0.03, 0.1, count) * (4 if name == "adaptive-sinusoid" else 1)
    weights = random.choice([-1, 1], count) * random.uniform(0.5, 2, count)
    term_count = 4 if name == "adaptive-spline" else 1

    def evaluate(x: Array, parameters: Array) -> Array:
        polynomial, rest = np.split(parameters, [term_count])
        weights, centres, widths = rest.reshape(3, count, 1)
        if name in UNIT_FAMILIES:
            units = abf.FAMILIES[name].shape.value((x - centres) / widths)
        else:
            z = (x - centres) / widths
            units = np.abs(z) ** 3 / 100 if name == "adaptive-spline" else 1 / (1 + z**2)
        return np.polyval(polynomial, x) + (weights * units).sum(axis=0)

    parameters = np.concatenate([random.standard_normal(term_count), weights, centres, widths])
    return Problem(name, count * (2 if name == "rational" else 1), evaluate, parameters)


def generate_problems(random: np.random.Generator) -> Iterator[Problem]:
    for name in cycle((*abf.LAWS, *UNIT_FAMILIES, "adaptive-spline", "rational")):
        yield draw_law(name, random) if name in abf.LAWS else draw_family(name, random)


def compute_loss_ratio(problem: Problem, random: np.random.Generator) -> float:
    """Return our SSE over scipy's, on one noisy sample."""
    row_count = random.choice(ROW_COUNTS)
    x = random.uniform(0.05, 1, row_count) if random.random() < 0.5 else np.linspace(0.05, 1, row_count)
    truth = problem.evaluate(x, problem.parameters)
    y = truth + np.ptp(truth) * 10 ** random.uniform(-3, -1.3) * random.standard_normal(row_count)
    reference = least_squares(
        lambda values: problem.evaluate(x, values) - y, problem.parameters, x_scale="jac"
    )

    x_unit, y_unit = 10 ** random.uniform(-6, 6, 2)
    x_offset, y_offset = random.choice([-1, 0, 1, 1], 2) * 10 ** random.uniform(0, [7, 4])
    x = x_unit * (x + x_offset * problem.absorbs_x_offset)
    y = y_unit * (y + y_offset * problem.absorbs_y_offset)
    family = abf.LAWS.get(problem.family, problem.family)
    return abf.fit(x, y, family, problem.count).sse / y_unit**2 / (2 * reference.cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--problems", type=int, default=4000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    abf.prepare()
    random = np.random.default_rng(arguments.seed)
    ratios = defaultdict(list)
    with threadpool_limits(1):
        for problem in islice(generate_problems(random), arguments.problems):
            ratios[problem.family].append(compute_loss_ratio(problem, random))
    for family, values in ratios.items():
        if misses := [ratio for ratio in values if not ratio <= 1 + TOLERANCE]:
            print(
                f"  {family}: {len(misses)} of {len(values)} missed, by a factor of up to {max(misses):.3g}"
            )
    every_ratio = np.concatenate(list(ratios.values()))
    print(
        f"Seed {arguments.seed}: {np.mean(every_ratio <= 1 + TOLERANCE):.2%} of {len(every_ratio):,} "
        f"fits reach scipy's loss, and {np.mean(every_ratio < 1 - TOLERANCE):.1%} are below it"
    )


if __name__ == "__main__":
    main()
