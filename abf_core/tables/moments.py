"""One column of moments from the several that a logger or a data portal spreads them over."""

import re

import numpy as np

from ..arrays import Array
from .dates import calendar_days
from .table import Column

MONTH = re.compile(r"month|mo|mon|mm|monat|mois|mes", re.I)
_PARTS = {
    "year": re.compile(r"#?(year|yr|yy|yyyy|jahr|année|año)", re.I),
    "month": MONTH,
    "day": re.compile(r"day|dy|dd|da|tag|jour|d[ií]a", re.I),
    "day of year": re.compile(r"doy|day.?of.?year|yday", re.I),
    "hour": re.compile(r"hour|hr|hh|stunde|heure|hora", re.I),
    "minute": re.compile(r"minute|min|mi|mn|mm", re.I),
    "second": re.compile(r"second|sec|ss", re.I),
}
_IN_A_DAY = {"hour": 24, "minute": 1440, "second": 86_400}
_TIME = re.compile(r".*(time|zeit|hora|heure|utc|gmt).*|column \d+", re.I)


def joined_moments(columns: list[Column], clocks: dict[str, Array]) -> tuple[Array, list[Column]] | None:
    """Days since 1970, and the columns that they come from. `clocks` holds the times of day, in days."""
    parts: dict[str, Column] = {}
    for column in columns:
        if not column.is_date and not np.any(column.values % 1 > 0):
            part = next(
                (p for p, name in _PARTS.items() if p not in parts and name.fullmatch(column.name)), ""
            )
            parts[part] = column
    date = next((column for column in columns if column.is_date), None)
    days, used = (date.values, [date]) if date else _from_calendar(parts)
    if days is None or np.any(days % 1 > 0):
        return None
    repeats = len(np.unique(days)) < len(days)
    clock = next((c for c in columns if c.name in clocks and (repeats or _TIME.fullmatch(c.name))), None)
    if clock:
        days, used = days + clocks[clock.name], [*used, clock]
    elif repeats:
        for part, per_day in _IN_A_DAY.items():
            if part not in parts or not np.nanmax(parts[part].values) <= (24 if part == "hour" else 60):
                break
            days, used = days + parts[part].values / per_day, [*used, parts[part]]
    return (days, used) if 1 < len(used) < len(columns) else None


def _from_calendar(parts: dict[str, Column]) -> tuple[Array | None, list[Column]]:
    """Days, if nearly every row's year and its month or day of the year make a date."""
    within = ("month", "day") if "month" in parts else ("day of year",)
    used = [parts[part] for part in ("year", *within) if part in parts]
    if "year" not in parts or len(used) < 2 or not 1000 <= np.nanmin(used[0].values) < 3000:
        return None, []
    year, one = used[0].values, np.ones(len(used[0].values))
    if "month" in parts:
        days = calendar_days(year, used[1].values, used[2].values if len(used) > 2 else one)
    else:
        days = calendar_days(year, one, one) + np.where(used[1].values <= 366, used[1].values - 1, np.nan)
    return (days, used) if np.isfinite(days).mean() >= 0.9 else (None, [])
