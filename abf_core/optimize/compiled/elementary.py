"""Elementary functions of `Lanes`, by range reduction and a Taylor polynomial.

They are accurate to a few units in the last place, and give NaN and infinities where numpy does. Subnormal
numbers count as 0. The sine and cosine lose as many digits as their argument has before the point.
"""

import math
from typing import Any

import numpy as np

from .jit import inlined
from .simd import select_less, select_nan, shift_bits

ROUNDING_SHIFT = 1.5 * 2.0**52  # adding it leaves no bits after the point
LN2_HIGH = math.floor(math.log(2) * 2**32) / 2**32  # its product with an exponent is exact
LN2_LOW = 1.9082149292705877e-10  # ln 2 - LN2_HIGH
PI_LOW = math.sin(math.pi)  # π - math.pi
MIN_NORMAL = float(np.finfo(float).tiny)
MIN_EXP_ARGUMENT = -708.0
MAX_EXP_ARGUMENT = 709.4

EXPM1_SERIES = tuple(1 / math.factorial(k + 1) for k in range(12))  # each is of f(x)/x
ARTANH_SERIES = tuple(1 / (2 * k + 1) for k in range(12))
SINE_SERIES = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(12))


@inlined
def round_to_integer(x: Any) -> Any:
    """Round values of magnitude below 2⁵¹."""
    return (x + ROUNDING_SHIFT) - ROUNDING_SHIFT


@inlined
def evaluate_polynomial(c: tuple[float, ...], x: Any) -> Any:
    """Evaluate twelve coefficients, from the lowest power up, by Estrin's scheme."""
    square = x * x
    fourth = square * square
    low = (c[3] * x + c[2]) * square + (c[1] * x + c[0])
    middle = (c[7] * x + c[6]) * square + (c[5] * x + c[4])
    high = (c[11] * x + c[10]) * square + (c[9] * x + c[8])
    return (high * fourth + middle) * fourth + low


@inlined
def compute_exp(x: Any) -> Any:
    clamped = select_less(x, MIN_EXP_ARGUMENT, 0.0, x)
    exponent = round_to_integer(clamped * (1 / math.log(2)))
    remainder = clamped - exponent * LN2_HIGH - exponent * LN2_LOW
    power_of_two = shift_bits(exponent + (ROUNDING_SHIFT + 1023), 52, 0, 0.0)
    value = (evaluate_polynomial(EXPM1_SERIES, remainder) * remainder + 1.0) * power_of_two
    return select_less(x, MIN_EXP_ARGUMENT, 0.0, select_less(MAX_EXP_ARGUMENT, x, np.inf, value))


@inlined
def compute_log(x: Any) -> Any:
    exponent = shift_bits(x, 0, 52, 2.0**52) - (2.0**52 + 1023)
    mantissa = shift_bits(x, 12, 12, 1.0)
    exponent = select_less(math.sqrt(2), mantissa, exponent + 1.0, exponent)
    mantissa = select_less(math.sqrt(2), mantissa, mantissa * 0.5, mantissa)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    value = exponent * math.log(2) + 2.0 * ratio * evaluate_polynomial(ARTANH_SERIES, ratio * ratio)
    value = select_less(x, MIN_NORMAL, select_less(x, 0.0, np.nan, -np.inf), value)
    return select_less(x, np.inf, value, x)


@inlined
def compute_log1p(x: Any) -> Any:
    """Correct the logarithm of 1 + x by the rounding error of that sum."""
    total = x + 1.0
    return compute_log(total) + multiply_finite(x - (total - 1.0), 1.0 / total)


@inlined
def compute_shifted_sine(x: Any, half_turns: float) -> Any:
    """Return sin(x + π × half_turns)."""
    multiple = round_to_integer(x * (1 / math.pi) + half_turns)
    remainder = x - (multiple - half_turns) * math.pi - (multiple - half_turns) * PI_LOW
    parity = multiple - 2.0 * round_to_integer(multiple * 0.5)
    sign = 1.0 - 2.0 * parity * parity
    return sign * remainder * evaluate_polynomial(SINE_SERIES, remainder * remainder)


@inlined
def compute_minimum(a: Any, b: Any) -> Any:
    return select_nan(a, a, select_less(a, b, a, b))


@inlined
def compute_maximum(a: Any, b: Any) -> Any:
    return select_nan(a, a, select_less(b, a, a, b))


@inlined
def compute_heaviside(x: Any, at_zero: Any) -> Any:
    return select_nan(x, x, select_less(x, 0.0, 0.0, select_less(0.0, x, 1.0, at_zero)))


@inlined
def multiply_finite(a: Any, b: Any) -> Any:
    product = a * b
    return select_nan(product * 0.0, 0.0, product)
