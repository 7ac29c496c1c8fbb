"""Numbers such as -999 that stand for a missing value."""

import re

import numpy as np

from ..arrays import Array

_NINES = [
    sign * float(f"{'9' * whole}.{'9' * part}")
    for sign in (1, -1)
    for whole in range(2, 8)
    for part in range(4)
]
_USUAL = [code for code in (*_NINES, -9990, -32768, -32767) if code != 99]
_FILL = 1e20  # from here up, formats such as netCDF have their fill values
_DECLARED = re.compile(
    r"(?:missing|fill.?value|no.?data|invalid)\D{0,80}?(-\d+\.?\d*|99+\.?\d*)(?![\d%])", re.I
)


def declared_codes(text: str) -> list[float]:
    """Those that the text above a table calls missing."""
    return [float(code) for code in _DECLARED.findall(text)]


def missing_codes(values: Array, declared: list[float]) -> list[float]:
    """The codes in a column: those declared, and the usual ones where they lie far from all other values."""
    suspect = np.isin(values, [*_USUAL, *declared]) | (np.abs(values) >= _FILL)
    if not suspect.any():
        return []
    rest = values[~suspect & np.isfinite(values)]
    suspects, counts = np.unique(values[suspect], return_counts=True)
    found = np.isin(suspects, declared)
    if len(rest) >= 3:
        low, high = rest.min(), rest.max()
        spread = (high - low) or abs(high)
        beyond = np.maximum(low - suspects, suspects - high)
        times = np.where(np.abs(suspects) >= _FILL, 1e6, np.where(suspects < 0, 3, 10))
        only_negative = (suspects < 0) & (low >= 0) & ((counts > 1) | (len(rest) >= 10))
        found |= (beyond > times * spread) | only_negative
    return list(suspects[found].tolist())
