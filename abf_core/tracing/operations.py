"""The operations that tracing adds to numpy's, and the rules that reduce others to a few primitives."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

MAX_UNROLLED_POWER = 64


def multiply_finite(a: Any, b: Any) -> Any:
    """Return a × b, or 0 where that is not finite. So the derivative of x^b by b is 0 at x = 0."""
    product = a * b
    return np.where(np.isfinite(product), product, 0.0)


def mask(condition: Any, value: Any) -> Any:
    """Return `value` where `condition` is 1, and `condition` itself where that is 0 or NaN."""
    return np.where(condition == 1, value, condition)


def compute_real_root(x: Any, n: Any) -> Any:
    """Return the n-th root, which for an odd n is also defined for a negative x."""
    return np.where(np.mod(n, 2) == 1, np.sign(x) * np.abs(x) ** (1 / n), np.power(x, 1 / n))


def evaluate_legendre(degree: float, t: Any) -> Any:
    return special.eval_legendre(int(degree), t)


def evaluate_chebyshev(degree: float, t: Any) -> Any:
    return special.eval_chebyt(int(degree), t)


def apply_simplified(operation: Callable[..., Any], operands: tuple) -> Any:
    """Return the result if an operand of 0 or 1 makes the operation trivial, and otherwise None."""
    first = operands[0]
    last = operands[-1]
    if operation is np.multiply or operation is multiply_finite:
        return 0.0 if first == 0 or last == 0 else last if first == 1 else first if last == 1 else None
    if operation is np.add:
        return last if first == 0 else first if last == 0 else None
    if operation is np.subtract:
        return first if last == 0 else None
    if operation is np.divide:
        return 0.0 if first == 0 else first if last == 1 else None
    return None


def _decompose_power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, float):
        return np.exp(exponent * np.log(base)) if exponent.is_variable else None
    if exponent == 0.5:
        return np.sqrt(base)
    if not exponent.is_integer():
        return np.exp(exponent * np.log(base))
    if abs(exponent) > MAX_UNROLLED_POWER:
        return None
    if exponent <= 0:
        return 1 / base**-exponent if exponent else 1.0
    half = base ** (exponent // 2)
    return half * half * (base if exponent % 2 else 1.0)


def _decompose_division(numerator: Any, denominator: Any) -> Any:
    """Multiply a vector by the reciprocal of a scalar, which is cheaper than dividing each element."""
    if getattr(numerator, "is_vector", False) and not getattr(denominator, "is_vector", False):
        return numerator * np.divide(1.0, denominator)
    return None


_DECOMPOSITIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.power: _decompose_power,
    np.divide: _decompose_division,
    np.negative: lambda a: -1.0 * a,
    np.square: lambda a: a * a,
    np.sign: lambda a: 2 * np.heaviside(a, 0.5) - 1,
    np.exp2: lambda a: np.exp(math.log(2) * a),
    np.log2: lambda a: np.log(a) / math.log(2),
    np.log10: lambda a: np.log(a) / math.log(10),
    np.tan: lambda a: np.sin(a) / np.cos(a),
    special.expit: lambda a: 1 / (1 + np.exp(-a)),
}


def get_decomposition(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that computes the operation from primitives, or returns None if it does not apply."""
    return _DECOMPOSITIONS.get(operation, _keep_operation)


def _keep_operation(*operands: Any) -> None:
    return None
