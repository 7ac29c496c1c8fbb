"""Wording that messages and notes share."""

import math
from collections.abc import Sequence


def quote(text: str) -> str:
    """A cell or name, short enough for a message."""
    text = " ".join(text[:200].split())
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'


def listed(items: Sequence[str], most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quote, items[:most])) + more


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def in_words(names: Sequence[str], most: int = 6) -> str:
    """a, b and c."""
    *first, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(first)} and {last}" if first else last


def with_error(value: float, error: float) -> tuple[str, str]:
    """An error to two digits, and its value to the same decimal place."""
    if not (0 < error < math.inf and math.isfinite(value)):
        return f"{value:.6g}", "∞" if error == math.inf else "–"
    last, first = math.floor(math.log10(error)) - 1, math.floor(math.log10(max(abs(value), error)))
    if -7 <= last <= 4 and first < 12:
        return f"{round(value, -last) + 0.0:.{max(-last, 0)}f}", f"{round(error, -last):.{max(-last, 0)}f}"
    if first - last > 12:
        return f"{value:.12g}", f"{error:.1e}"
    return (
        f"{value / 10.0**first:.{first - last}f}e{first}",
        f"{error / 10.0**first:.{first - last}f}e{first}",
    )
