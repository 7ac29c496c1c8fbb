"""How a table's column or a formula gives the labels 0 and 1, for the logistic loss."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from abf_core.arrays import Array
from abf_core.errors import InputError
from abf_core.tables import Table
from abf_core.words import quote

from .sources import Points, Source
from .spec import as_text

FEWEST_LABELLED = 8  # rows: fewer zeros and ones may well be measurements


def holds_classes(table: Table, name: str) -> bool:
    column = table.column(name)
    present = column.values[np.isfinite(column.values)]
    return column in table.classes or (
        len(present) >= FEWEST_LABELLED and np.unique(present).tolist() == [0, 1]
    )


def class_names(target: Source) -> tuple[str, ...]:
    """Of classes 0 and 1."""
    if target.table is None:
        return "Class 0", "Class 1"
    column = target.table.column(target.columns[-1])
    values = np.unique(column.values[np.isfinite(column.values)]).tolist()
    if len(values) != 2:
        kind = "classes" if column in target.table.classes else "different values" if values[1:] else "value"
        raise InputError(
            f"The logistic loss is for two classes, but the column {quote(column.name)} has {len(values):,} "
            f"{kind}."
        )
    return column.labels or tuple(f"{column.name} = {as_text(value)}" for value in values)


def labelled(points: Points, target: Source) -> Points:
    """The higher of a column's two values is class 1."""
    assert target.table and class_names(target)
    return replace(
        points, y=(points.y == np.nanmax(target.table.column(target.columns[-1]).values)).astype(float)
    )


def unlabelled(points: Points, target: Source) -> Points:
    """Any other loss takes two classes as 0 and 1. The numbers of more would mean nothing."""
    assert target.table
    if target.table.column(target.columns[-1]) in target.table.classes:
        class_names(target)
    return points


def threshold_of(values: Array) -> float:
    """Above this a formula is of class 1: 0 if it takes both signs, or else the middle of its range."""
    low, high = float(values.min()), float(values.max())
    return 0.0 if low < 0 < high else (low + high) / 2


def chance_above(values: Array, threshold: float, noise: float) -> Array:
    return ndtr((values - threshold) / noise) if noise else np.heaviside(values - threshold, 0)
