"""Reverse-mode automatic differentiation of a tape."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from .operations import compute_real_root, evaluate_chebyshev, evaluate_legendre, mask, multiply_finite
from .tape import Operation, Symbol, apply, collect_symbols

Rule = Callable[..., Any]  # a partial derivative, as a function of the result v and then of the operands

_UNARY_RULES: dict[Operation, Rule] = {
    np.sin: lambda v, a: np.cos(a),
    np.cos: lambda v, a: -np.sin(a),
    np.sinh: lambda v, a: np.cosh(a),
    np.cosh: lambda v, a: np.sinh(a),
    np.tanh: lambda v, a: np.cosh(a) ** -2.0,
    np.arcsin: lambda v, a: 1 / np.sqrt(1 - a * a),
    np.arccos: lambda v, a: -1 / np.sqrt(1 - a * a),
    np.arctan: lambda v, a: 1 / (1 + a * a),
    np.arcsinh: lambda v, a: 1 / np.hypot(1, a),
    np.arccosh: lambda v, a: 1 / np.sqrt(a * a - 1),
    np.arctanh: lambda v, a: 1 / (1 - a * a),
    np.exp: lambda v, a: v,
    np.expm1: lambda v, a: np.exp(a),
    np.log: lambda v, a: 1 / a,
    np.log1p: lambda v, a: 1 / (1 + a),
    np.sqrt: lambda v, a: 0.5 / v,
    np.cbrt: lambda v, a: 1 / (3 * v * v),
    np.absolute: lambda v, a: np.sign(a),
    np.sinc: lambda v, a: -math.pi * apply(special.spherical_jn, 1, math.pi * a),
    special.erf: lambda v, a: 2 / math.sqrt(math.pi) * np.exp(-a * a),
    special.erfc: lambda v, a: -2 / math.sqrt(math.pi) * np.exp(-a * a),
    special.gamma: lambda v, a: v * special.digamma(a),
    special.gammaln: lambda v, a: special.digamma(a),
    special.j0: lambda v, a: -special.j1(a),
    special.j1: lambda v, a: apply(special.jvp, 1, a),
}


def _differentiate_bessel(derivative: Operation, value: Any, order: Any, argument: Any) -> Any:
    return apply(derivative, order, argument)


def _differentiate_legendre(degree: float, t: Any) -> Any:
    return special.eval_gegenbauer(int(degree) - 1, 1.5, t)


def _differentiate_chebyshev(degree: float, t: Any) -> Any:
    return degree * special.eval_chebyu(int(degree) - 1, t)


# One rule for each operand. An operation or operand that has none changes the result only in jumps.
RULES: dict[Operation, tuple[Rule | None, ...]] = {
    **{operation: (rule,) for operation, rule in _UNARY_RULES.items()},
    np.add: (lambda v, a, b: 1.0, lambda v, a, b: 1.0),
    np.subtract: (lambda v, a, b: 1.0, lambda v, a, b: -1.0),
    np.multiply: (lambda v, a, b: b, lambda v, a, b: a),
    multiply_finite: (lambda v, a, b: b, lambda v, a, b: a),
    np.divide: (lambda v, a, b: np.divide(1.0, b), lambda v, a, b: -v / b),
    np.power: (lambda v, a, b: b * np.power(a, b - 1), None),  # a variable exponent is decomposed
    np.minimum: (lambda v, a, b: np.heaviside(b - a, 0.5), lambda v, a, b: np.heaviside(a - b, 0.5)),
    np.maximum: (lambda v, a, b: np.heaviside(a - b, 0.5), lambda v, a, b: np.heaviside(b - a, 0.5)),
    np.mod: (lambda v, a, b: 1.0, lambda v, a, b: -np.floor(a / b)),
    np.hypot: (lambda v, a, b: a / v, lambda v, a, b: b / v),
    np.arctan2: (lambda v, a, b: b / (a * a + b * b), lambda v, a, b: -a / (a * a + b * b)),
    np.logaddexp: (lambda v, a, b: np.exp(a - v), lambda v, a, b: np.exp(b - v)),
    compute_real_root: (lambda v, a, n: v / (n * a), lambda v, a, n: -v * np.log(np.abs(a)) / (n * n)),
    evaluate_legendre: (None, lambda v, n, t: apply(_differentiate_legendre, n, t)),
    evaluate_chebyshev: (None, lambda v, n, t: apply(_differentiate_chebyshev, n, t)),
    mask: (None, lambda v, condition, a: condition),
    **{
        getattr(special, f"{letter}v"): (
            None,
            partial(_differentiate_bessel, getattr(special, f"{letter}vp")),
        )
        for letter in "jyik"
    },
}


@np.errstate(all="ignore")
def differentiate(output: Any, inputs: Iterable[Symbol], seed: Any = 1.0) -> list[Any]:
    """Return `seed` × the derivative of `output` by each of `inputs`, row by row.

    The inputs must be variable. A derivative that is identically zero is the float 0.
    """
    adjoints: dict[Any, Any] = {output: seed}
    for symbol in reversed(collect_symbols([output])):
        for operand, derivative in _get_partial_derivatives(symbol) if symbol in adjoints else ():
            term = apply(multiply_finite, adjoints[symbol], derivative)
            adjoints[operand] = adjoints[operand] + term if operand in adjoints else term
    return [adjoints.get(symbol, 0.0) for symbol in inputs]


def _get_partial_derivatives(symbol: Symbol) -> list[tuple[Symbol, Any]]:
    if symbol.known_derivative:
        return [symbol.known_derivative]
    if symbol.operation not in RULES:
        return []
    return [
        (operand, rule(symbol, *symbol.operands))
        for operand, rule in zip(symbol.operands, RULES[symbol.operation], strict=True)
        if rule and type(operand) is Symbol and operand.is_variable
    ]
