"""Whether a fit runs wild between the points, where its loss cannot see it.

It does if it leaves the range of y by more than half that range, at a place where the points do not pin it
down to within as much. So a parabola whose vertex lies in a wide gap is not wild, and a spike in that gap is.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from scipy.linalg import solve_triangular

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..optimize.cells import least_squares_system
from ..optimize.design import CUT_OFF, triangle

ALLOWANCE = 0.5  # of the range of y
PROBES = 100  # in the widest gaps, and as many again over the whole range
LEAST_NOISE = 1e-8  # of the range of y: even an exact fit does not pin down what no point can see


class Excursion(NamedTuple):
    """The curve's farthest point from the data."""

    x: Any  # a number, or one for each input
    y: float


def wild_excursion(sample: Dataset, curve: Curve) -> Excursion | None:
    (probes, low, high, mass), spare = sample.get_derived(_compute_probes), sample.n - curve.effective_params
    with np.errstate(over="ignore", invalid="ignore"):
        x, y = curve.probed(sample, probes)
    # A poor fit to a flat y leaves its range at the points too, by up to five times the typical residual.
    extent = max(high - low, 10 * math.sqrt(curve.sse / mass), 1e-13 * max(high, -low))
    farthest = int(np.abs(y - (low + high) / 2).argmax())  # which is the first NaN, if there is one
    if low - ALLOWANCE * extent <= y[farthest] <= high + ALLOWANCE * extent:
        return None
    if spare > 0:
        noise = max(math.sqrt(curve.sse / spare), LEAST_NOISE * extent * math.sqrt(mass / sample.n))
        if 2 * noise * _amplification(sample, curve, x[farthest]) <= ALLOWANCE * extent:
            return None
    return Excursion(x[farthest].tolist(), float(y[farthest]))


def _compute_probes(sample: Dataset) -> tuple[Array, float, float, float]:
    """Return positions between the points, the lowest and the highest y, and the points' total weight."""
    probes = (_along if sample.inputs == 1 else _between)(sample.ordered.x)
    return probes, float(sample.y.min()), float(sample.y.max()), sample.mass


def _along(x: Array) -> Array:
    gaps = np.diff(x, append=x[-1])
    widest = np.argpartition(-gaps, min(PROBES, len(x)) - 1)[:PROBES]
    spread = x[0] + (x[-1] - x[0]) * (chebpts1(PROBES) + 1) / 2  # polynomials swing near the ends
    return np.union1d(x[widest] + gaps[widest] / 2, spread)


def _between(x: Array) -> Array:
    """In several inputs, on the lines between random pairs of points."""
    random = np.random.default_rng(0)
    first, second = x[random.integers(len(x), size=(2, 4 * PROBES))]
    return first + random.beta(0.5, 0.5, (len(first), 1)) * (second - first)


def _amplification(sample: Dataset, curve: Curve, x: Array) -> float:
    """The curve's standard error at x, for noise of 1. It is huge for a function that no point can see."""
    basis = curve.tangents()
    matrix = least_squares_system(sample, basis)[:, :-1]
    floor = CUT_OFF * max(float(np.abs(matrix).max()), 1.0)
    roots = [curve.penalty.root] if curve.penalty and curve.penalty.root is not None else []
    factor = triangle(np.vstack([matrix, *roots, floor * np.eye(basis.size)]))
    values = basis.design_matrix(np.array([x]))[0] / basis.scales
    return float(np.linalg.norm(solve_triangular(factor, values, trans="T", check_finite=False)))
