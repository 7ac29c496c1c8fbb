"""Sums of Legendre or Chebyshev polynomials rewritten with + and × alone.

p(t) = c₀ + (t - z₀)(c₁ + (t - z₁)(c₂ + …)). With the z in Leja order this is about as accurate as the series,
while powers of t lose digits as the degree rises.
"""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.polynomial import Chebyshev, Legendre

from ..expression.tree import Node, apply, number
from .infix import signed_terms

SERIES: dict[str, type[Legendre | Chebyshev]] = {"legendre": Legendre, "chebyshev": Chebyshev}


def without_series(node: Node, text_of: Callable[[Node], str]) -> Node:
    """Terms that share their polynomials' argument and their other factors become one nested form."""
    if not node.arguments:
        return node
    kept: list[tuple[str, Node]] = []
    groups: dict[tuple[str, ...], tuple[list[Node], dict[int, float]]] = {}
    for sign, term in signed_terms(node):
        weight, factors = _factors(term)
        polynomial = next((factor for factor in factors if factor.name in SERIES), None)
        if polynomial is None:
            arguments = tuple(without_series(argument, text_of) for argument in term.arguments)
            kept.append((sign, Node(term.name, arguments, term.value)))
            continue
        factors.remove(polynomial)
        degree = int(polynomial.arguments[0].value)
        shared = [without_series(part, text_of) for part in (polynomial.arguments[1], *factors)]
        _, weights = groups.setdefault((polynomial.name, *map(text_of, shared)), (shared, {}))
        weights[degree] = weights.get(degree, 0) + (weight if sign == "+" else -weight)
    for (name, *_), ((t, *others), weights) in groups.items():
        series = SERIES[name]([weights.get(degree, 0) for degree in range(max(weights) + 1)])
        kept.append(("+", reduce(lambda left, right: apply("*", left, right), others, _nested(series, t))))
    (first_sign, first), *rest = kept
    first = first if first_sign == "+" else apply("negative", first)
    return reduce(lambda total, term: apply(term[0], total, term[1]), rest, first)


def leja_points(count: int) -> list[float]:
    """Points of [-1, 1], each as far as can be from those before. Three decimals keep the formula short."""
    candidates = np.arange(-1000, 1001) / 1000
    distance = np.ones(candidates.size)
    points = []
    for _ in range(count):
        points.append(float(candidates[np.argmax(distance)]))
        distance *= 2 * np.abs(candidates - points[-1])
    return points


def _factors(term: Node) -> tuple[float, list[Node]]:
    """A product's numerical weight and its other factors."""
    if term.name == "number":
        return term.value, []
    if term.name not in ("*", "negative"):
        return 1.0, [term]
    parts = [_factors(argument) for argument in term.arguments]
    weight = math.prod(weight for weight, _ in parts) * (-1 if term.name == "negative" else 1)
    return weight, [factor for _, factors in parts for factor in factors]


def _nested(series: Legendre | Chebyshev, t: Node) -> Node:
    points = leja_points(series.degree())
    coefficients = []
    for point in points:
        series, remainder = divmod(series, type(series)([-point, 1]))
        coefficients.append(float(remainder.coef[0]))
    form = number(series.coef[0])
    for point, coefficient in zip(reversed(points), reversed(coefficients), strict=True):
        form = _plus(apply("*", form, _plus(t, -point)), coefficient)
    return form


def _plus(node: Node, value: float) -> Node:
    return apply("+" if value > 0 else "-", node, number(abs(value))) if value else node
