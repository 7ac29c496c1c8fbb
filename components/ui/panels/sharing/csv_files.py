"""CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from abf_core.arrays import Array

from ....state.scene import Scene
from ...figures import MILLISECONDS_A_DAY

FORMULA_STARTS = ("=", "+", "-", "@")
CURVE_POINTS = 1001


def cells(values: Array, is_date: bool = False) -> list[Any]:
    """A column's numbers in full, or its ISO dates. A missing value is None."""
    known = np.isfinite(values)
    shown = values.tolist()
    if is_date:
        moments = np.round(np.where(known, values, 0) * MILLISECONDS_A_DAY).astype("datetime64[ms]")
        shown = [
            text.removesuffix(".000").removesuffix("T00:00:00") for text in np.datetime_as_string(moments)
        ]
    return [cell if present else None for cell, present in zip(shown, known.tolist(), strict=True)]


def csv_text(head: Sequence[str], rows: Iterable[Sequence[Any]], quoted: bool = False) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe.

    The head may hold users' text, and so may the rows if they are `quoted`.
    """
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(map(_as_text, head))
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL).writerows(
        map(_as_text, row) if quoted else row for row in rows
    )
    return text.getvalue()


def _as_text(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def curve_points(scene: Scene) -> Array:
    return np.linspace(*scene.shown_range, CURVE_POINTS)


def against_x(scene: Scene, x: Array, columns: list[tuple[str, Array]]) -> str:
    """Where y is a date, so is each column but the residual and σ."""
    dated = "y" in scene.target.date_axes
    head = [scene.target.columns[0] if scene.target.columns else "x", *(name for name, _ in columns)]
    return csv_text(
        head,
        zip(
            cells(x, scene.target.x_is_date),
            *(cells(values, dated and name not in ("residual", "sigma")) for name, values in columns),
            strict=True,
        ),
    )
