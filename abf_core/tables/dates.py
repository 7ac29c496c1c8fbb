"""A column of dates or clock times, with one order of day and month for all its cells."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import SERIAL_OF_1970, Array
from ..errors import InputError
from ..words import quote
from .cells import Cells
from .errors import AmbiguousTable
from .notation import CLOCK, COMPACT_DATE, LONGEST_VALUE, MONTHS, date_shape

ORDERS = {"dmy": "Day first: 31/12/2024", "mdy": "Month first: 12/31/2024"}

_FIRST_SHORT_YEAR = 1969  # as in POSIX
_DATE_NAME = re.compile(
    r"(.*[ _])?(date|datum|fecha|yyyy.?mm(.?dd)?|year.?month|month|period)([ _].*)?", re.I
)

Fields = dict[str, Array]  # by the names of the patterns' groups; NaN where a cell has no such part


def read_dates(cells: Cells, order: str | None) -> Array:
    """Days since 1970-01-01, in UTC where a zone is given; NaN where a cell is not a date."""
    fields = _fields(cells, date_shape)
    _check_month_names(cells)
    _check_year_is_no_day(cells, fields)
    year = _full_year(fields["year"])
    if np.any(fields["year"] < 100):
        cells.note(f"took two-digit years as {_FIRST_SHORT_YEAR} to {_FIRST_SHORT_YEAR + 99}")
    month = np.fmin(fields["month"], 3 * fields["quarter"] - 2)
    days = calendar_days(year, month, np.nan_to_num(fields["day"], nan=1))
    if not np.isnan(fields["first"]).all():
        days = np.fmin(days, _days_in_one_order(cells, fields, order))
    if not np.isnan(fields["zone"]).all():
        cells.note("converted the times to UTC")
    return days + _time_of_day(fields)


def numbers_as_dates(cells: Cells, values: Array) -> Array | None:
    """Days, for 202412, 20241231 or 202412312359, and under a date's name for a spreadsheet's 45657.

    Without such a name, the numbers must also step over the end of a month or a year as only dates do.
    """
    named, known = _DATE_NAME.fullmatch(cells.name), values[~np.isnan(values)]
    if named and np.all((known > 20_000) & (known < 80_000)):
        cells.note("took the numbers as a spreadsheet's dates")
        return values - SERIAL_OF_1970
    if not known.size or known.min() < 150_001 or not (named or 15 <= int(f"{known[0]:.0f}"[:2]) <= 21):
        return None
    fields = _fields(cells, COMPACT_DATE.fullmatch)
    year, month = fields["year"], fields["month"]
    days = calendar_days(year, month, np.nan_to_num(fields["day"], nan=1)) + _time_of_day(fields)
    if not np.array_equal(np.isnan(days), np.isnan(values)) or np.nanmax(year) > 2200:
        return None
    steps = np.diff(np.unique(days[~np.isnan(days)]))
    if named or (len(steps) >= 4 and steps.max() <= 31 and np.diff(np.unique(known)).max() > 40):
        cells.note(f"took numbers such as {cells.show(np.argmax(~np.isnan(days)))} as dates")
        return days
    return None


def read_clock(cells: Cells) -> tuple[Array, Array | None]:
    """1:02:03 as seconds. 2:30 may be hours or minutes, and is 2.5 of them either way.

    If they could all be times of day, they are also given as parts of a day.
    """
    fields = _fields(cells, CLOCK.fullmatch)
    hours = _hours(fields["hour"], fields) + 24 * np.nan_to_num(fields["day"])
    sixtieths = 60 * hours + np.where(fields["minute"] < 60, fields["minute"], np.nan)
    fraction = np.nan_to_num(fields["fraction"])
    if np.isnan(fields["second"]).all():
        cells.note("read times such as 2:30 as 2.5")
        values, day = (sixtieths + fraction) / 60, 24
    else:
        cells.note("read hours:minutes:seconds as seconds")
        values, day = (
            60 * sixtieths + np.where(fields["second"] < 60, fields["second"], np.nan) + fraction,
            86_400,
        )
    if np.any(values > day):
        return values, None
    return _past_midnight(cells, values, day), values / day


def _past_midnight(cells: Cells, values: Array, day: float) -> Array:
    """Times that run one way but for jumps across midnight count on from the first day."""
    known = ~np.isnan(values)
    steps = np.diff(values[known])
    jumps = -np.rint(steps / day)
    steps += day * jumps
    if (
        len(steps) < 2
        or not jumps.any()
        or steps.min() < 0 < steps.max()
        or np.all(np.diff(values[known]) >= 0)
    ):
        return values
    cells.note("counted the times on past midnight")
    days = np.append(0, np.cumsum(jumps))
    values = values.copy()
    values[known] += day * (days - days.min())
    return values


def _hours(hour: Array, fields: Fields) -> Array:
    return np.where(np.isnan(fields["half"]), hour, hour % 12 + 12 * fields["half"])


def _check_month_names(cells: Cells) -> None:
    """Leaving out the months whose names are unknown would bias every fit."""
    known = {_letters_aside(shape) for shape in cells.shapes if date_shape(shape)}
    for shape, indices in cells.shapes.items():
        with_january = re.sub(r"[^\W\d_]{3,}", "Jan", shape[:LONGEST_VALUE], count=1)
        if not date_shape(shape) and date_shape(with_january) and _letters_aside(shape) in known:
            raise InputError(
                f"In column {quote(cells.name)}, the month name of {cells.show(indices[0])} is not "
                "understood. Write dates as 2024-12-31."
            )


def _letters_aside(shape: str) -> str:
    return re.sub(r"[^\W\d_]+\.?", "", re.sub("9+", "9", shape))


def _check_year_is_no_day(cells: Cells, fields: Fields) -> None:
    """Oct-23, Nov-23 are months of a year, but Oct-23, Oct-24 may well be two days."""
    short = (fields["year"] < 100) & np.isnan(fields["day"]) & np.isnan(fields["first"])
    year, month = fields["year"][short], fields["month"][short]
    steps = np.count_nonzero(np.diff(year)), np.count_nonzero(np.diff(month))
    if short.any() and 1 <= year.min() <= year.max() <= 31 and steps[0] > steps[1]:
        raise InputError(
            f"The dates in column {quote(cells.name)} are ambiguous: {cells.show(np.argmax(short))} could "
            "end in a day or in a year. Write them with the year in four digits."
        )


def _fields(cells: Cells, match_shape: Callable[[str], re.Match[str] | None]) -> Fields:
    """Cells of one shape have each part at the same place, so their digits are read as one block."""
    fields: Fields = defaultdict(partial(np.full, len(cells.texts), np.nan))
    for shape, indices in cells.shapes.items():
        if not (match := match_shape(shape)):
            continue
        digits = np.array(cells.at(indices)).view(np.int32).reshape(indices.size, -1) - ord("0")
        for name, part in match.groupdict().items():
            if part and part.isdigit():
                whole = digits[:, slice(*match.span(name))] @ 10.0 ** np.arange(len(part))[::-1]
                fields[name][indices] = whole / 10 ** len(part) if name == "fraction" else whole
            elif part and name == "name":
                fields["month"][indices] = MONTHS.get(part.lower(), np.nan)
            elif part:
                fields[name][indices] = part[0] in "pP-" if name != "gap" else part[0] == "."
    return fields


def _full_year(year: Array) -> Array:
    return np.where(year < 100, _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100, year)


def calendar_days(year: Array, month: Array, day: Array) -> Array:
    """NaN for a date that is not in the calendar."""
    months = np.nan_to_num(12 * (year - 1970) + month - 1).astype(np.int64).astype("datetime64[M]")
    start, end = (
        first.astype("datetime64[D]").astype(float) for first in (months, months + np.timedelta64(1, "M"))
    )
    exists = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)


def _time_of_day(fields: Fields) -> Array:
    hour, minute, second, fraction, zone_hour, zone_minute = (
        np.nan_to_num(fields[name])
        for name in ("hour", "minute", "second", "fraction", "zone_hour", "zone_minute")
    )
    exists = (hour <= 24) & (minute < 60) & (second <= 60)
    hour = _hours(hour, fields)
    to_utc = (60 * zone_hour + zone_minute) * np.where(fields["zone"] == 1, 1, -1)
    return np.where(exists, (60 * (60 * hour + minute + to_utc) + second + fraction) / 86400, np.nan)


def _days_in_one_order(cells: Cells, fields: Fields, order: str | None) -> Array:
    first, second, year = fields["first"], fields["next"], _full_year(fields["year"])
    readings = {"dmy": calendar_days(year, second, first), "mdy": calendar_days(year, first, second)}
    valid = {name: ~np.isnan(days) for name, days in readings.items()}
    either = valid["dmy"] | valid["mdy"]
    possible = [name for name in ORDERS if np.array_equal(valid[name], either)]
    differ = np.flatnonzero(either & (first != second))
    if len(possible) == 1 or not differ.size:
        order = possible[0]
    elif possible and not order and np.all(fields["gap"][either] == 1):
        order = "dmy"
        cells.note("took dates with dots as day.month.year")
    elif not order:
        if possible:
            problem = f"are ambiguous: {cells.show(differ[0])} could be day/month or month/day"
        else:
            day_first, month_first = (cells.show(np.argmax(either & ~valid[name])) for name in ("mdy", "dmy"))
            problem = f"mix day/month ({day_first}) and month/day ({month_first})"
        message = f"The dates in column {quote(cells.name)} {problem}. Choose the order, or write 2024-12-31."
        raise AmbiguousTable(message, "dates", ORDERS)
    _check_year_is_last(cells, fields, readings[order])
    return readings[order]


def _check_year_is_last(cells: Cells, fields: Fields, days: Array) -> None:
    """24-01-15, 24-01-16 are more likely two days in a row than one day of two years."""
    short = (fields["year"] < 100) & ~np.isnan(fields["first"])
    if short.any() and fields["first"][short].min() > 12:
        year_first = calendar_days(_full_year(fields["first"]), fields["next"], fields["year"])[short]
        if not (np.isnan(year_first).any() or np.ptp(year_first) >= np.ptp(days[short])):
            raise InputError(
                f"The dates in column {quote(cells.name)} are ambiguous: {cells.show(np.argmax(short))} "
                "could begin or end with the year. Write years with four digits."
            )
