"""Callers' numbers turned into checked values, once, at the boundary."""

import json
import math
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import UTC, date
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Array = NDArray[np.float64]
Domain = tuple[float, float]
Box = tuple[Domain, ...]  # an interval for each input

EPSILON = float(np.finfo(float).eps)
LARGEST = 1e150  # squares, and sums of them, stay finite
SERIAL_OF_1970 = 25_569  # a spreadsheet's number for the day from which dates are counted here


def as_floats(values: ArrayLike, name: str) -> Array:
    """Real numbers of any shape. Masked entries become NaN, and dates become days since 1970-01-01."""
    try:
        array = np.asarray(values)
        if array.dtype == object and any(map(_is_date, array.flat[:100])):
            array = np.array([_moment(value) for value in array.flat], "datetime64[us]").reshape(array.shape)
        if array.dtype.kind == "M":
            days = (array - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
            return np.where(np.ma.getmask(values), np.nan, days)
        if array.dtype.kind in "cm":
            raise TypeError
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers or dates only.") from None


def _is_date(value: object) -> bool:
    return isinstance(value, date | np.datetime64) or hasattr(value, "start_time")


def _moment(value: Any) -> Any:
    """What numpy takes for a date: one with a time zone in UTC, and the start of a pandas period."""
    if value is None or value != value:
        return None
    if not _is_date(value):
        raise TypeError
    value = getattr(value, "start_time", value)
    return value.astimezone(UTC).replace(tzinfo=None) if getattr(value, "tzinfo", None) else value


def as_vector(values: ArrayLike, name: str) -> Array:
    """One non-empty column of finite numbers."""
    array = as_floats(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must be one column of numbers, but its shape is {array.shape}.")
    if array.size == 0:
        raise InputError(f"{name} is empty.")
    if not (array.min() >= -LARGEST and array.max() <= LARGEST):
        index = int(np.argmin(np.abs(array) <= LARGEST))
        value = array[index]
        cause = (
            "NaN (missing)" if np.isnan(value) else "infinite" if np.isinf(value) else f"beyond ±{LARGEST:g}"
        )
        raise InputError(f"{name}[{index}] is {cause}. Leave that row out.")
    return array


def as_points(values: ArrayLike, inputs: int) -> Array:
    """Places at which to evaluate. For several inputs, the last axis holds one value for each."""
    points = as_floats(values, "x")
    if inputs > 1 and points.shape[-1:] != (inputs,):
        raise InputError(
            f"x must have a column for each of the {inputs} inputs, but its shape is {points.shape}."
        )
    return points


def as_number(value: object, name: str) -> float:
    """One finite number."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if math.isfinite(value):
                return float(value)
    raise InputError(f"{name} must be a finite number, not {value!r:.40}.")


def as_whole(value: object, name: str, lowest: int, highest: int) -> int:
    """A whole number from `lowest` to `highest`."""
    number = as_number(value, name)
    if not number.is_integer() or not lowest <= number <= highest:
        raise InputError(f"{name} must be a whole number from {lowest:,} to {highest:,}, not {value}.")
    return int(number)


def as_several(values: object, name: str) -> list[Any]:
    with suppress(TypeError):
        return list(cast(Iterable[Any], values))
    raise InputError(f"{name} must be several whole numbers, such as range(1, 31), not {values!r:.40}.")


def as_choice(value: object, name: str, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{name} must be one of {', '.join(map(json.dumps, choices))}, not {value!r:.40}.")


def as_flag(value: object, name: str) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r:.40}.")
    return bool(value)


def as_domain(domain: ArrayLike, name: str = "The domain") -> Domain:
    """An interval (a, b) with a < b."""
    ends = as_vector(domain, name)
    if ends.size != 2:
        raise InputError(f"{name} must be two numbers, its left and right ends.")
    if not ends[0] < ends[1]:
        raise InputError(f"{name} must run from left to right, but {ends[0]:g} is not below {ends[1]:g}.")
    return float(ends[0]), float(ends[1])


def to_unit(x: Array, domain: Domain) -> Array:
    """t, which is x with the domain mapped to [-1, 1]."""
    a, b = domain
    return (x - (a + b) / 2) / ((b - a) / 2)


def values_of(f: Callable[[Array], Array], x: Array, name: str) -> Array:
    """A caller's function at the points x. It may return one number for all of them."""
    with np.errstate(all="ignore"):
        try:
            values = f(x)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must accept an array of x, but it raised: {error}") from error
    values = as_floats(values, name)
    if values.shape not in ((), x.shape):
        raise InputError(f"{name} must give one value for each x.")
    return np.broadcast_to(values, x.shape)


def even_rows(n: int, most: int) -> np.ndarray:
    """The numbers of all n rows or, of more than `most`, of an even share."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)


def random_points(box: Box, n: int, random: np.random.Generator) -> Array:
    """Spread evenly over a box: n × inputs."""
    lows, highs = np.transpose(box)
    return random.uniform(lows, highs, (n, len(box)))
