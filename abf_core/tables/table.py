"""Named columns of numbers, and the choice of x and y among them."""

import re
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..arrays import Array, as_floats
from ..errors import InputError, public
from ..words import listed, plural, quote

_LABEL_NAME = re.compile(
    r"#|index|idx|row ?(names?|number)?|n[or]\.?|obs|unnamed: \d+|\.\.\.1|(.*[ _.])?id|.*(?-i:[a-z]I[Dd])",
    re.I,
)
_OUTPUT_NAME = re.compile(r"target|output|outcome|response|label|class", re.I)
_COUNTER_NAME = re.compile(r"column 1|[inkx]|number|trial|run|sample|subject|case|point|record|item", re.I)


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds NaN where a cell is missing. Dates are days since 1970-01-01.

    A column of classes numbers them from 0 in alphabetical order. It keeps their `labels` if there are two.
    """

    name: str
    values: Array
    is_date: bool = False
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = as_floats(self.values, f"Column {quote(self.name)}").view()
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @property
    def is_constant(self) -> bool:
        """Whether all its values are the same."""
        present = self.values[np.isfinite(self.values)]
        return bool(np.all(present == present[:1]))


@public
@dataclass(frozen=True, eq=False, repr=False)
class Table:
    r"""The usable columns of a file, as `read_table` returns them.

    Attributes
    ----------
    columns : tuple of Column
        Each has a `name`, its `values` with NaN for a missing one, and `is_date`.
    notes : tuple of str
        What was left out or assumed, and why.
    skipped_rows : int
        How many rows among and below the data are not in the columns, such as totals.
    header_row : int
        The number of the row of names, or 0 for none.
    transposed : bool
        Whether the file's rows became the columns.
    classes : tuple of Column
        The columns of text that repeat a few labels, as numbers. `column` and `select` find them by name.

    Examples
    --------
    >>> import abf_core as abf
    >>> table = abf.read_table(b"id,year,flow\n1,1871,1120\n2,1872,1160\n")
    >>> table.names, table.default_columns()
    (('id', 'year', 'flow'), ('year', 'flow'))
    """

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    skipped_rows: int = 0
    header_row: int = 0
    transposed: bool = False
    classes: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        if not self.columns or any(
            column.values.shape != (self.n_rows,) for column in self.columns + self.classes
        ):
            raise InputError("A table needs at least one column, and all its columns must be equally long.")
        if len(set(self.names)) < len(self.columns):
            raise InputError("Two columns have the same name.")

    @property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(column.name for column in self.columns)

    @property
    def n_rows(self) -> int:
        """Rows, incomplete ones included."""
        return self.columns[0].values.size

    def column(self, key: str | int) -> Column:
        """Find one column.

        Parameters
        ----------
        key : str or int
            Its name, or its index from 0.

        Returns
        -------
        Column
            The column, with its missing values.
        """
        if isinstance(key, Integral) and -len(self.columns) <= int(key) < len(self.columns):
            return self.columns[int(key)]
        if isinstance(key, str) and key in self.names:
            return self.columns[self.names.index(key)]
        for column in self.classes:
            if isinstance(key, str) and key == column.name:
                return column
        raise InputError(f"There is no column {quote(str(key))} of numbers. Use {listed(self.names, 12)}.")

    def select(self, *names: str | int) -> tuple[Array, ...]:
        """Take some columns, without the rows in which any of them is missing.

        Parameters
        ----------
        *names : str or int
            Their names or indices. By default they are the `default_columns`.

        Returns
        -------
        tuple of ndarray
            The values of each column.
        """
        names = names or self.default_columns()
        rows = self.complete_rows(*names)
        return tuple(self.column(name).values[rows] for name in names)

    def complete_rows(self, *names: str | int) -> np.ndarray:
        """Find the rows that have a value in each of some columns.

        Parameters
        ----------
        *names : str or int
            The columns' names or indices.

        Returns
        -------
        ndarray
            The rows' indices.
        """
        columns = [self.column(name) for name in names]
        rows = np.flatnonzero(np.logical_and.reduce([np.isfinite(column.values) for column in columns]))
        if not rows.size:
            raise InputError(f"No row has a value in each of {listed([c.name for c in columns])}.")
        return rows

    def default_columns(self) -> tuple[str, ...]:
        """The names of a sensible x and y, or the one name of a table with one column."""
        by_name = {name.lower(): name for name in self.names}
        if "x" in by_name and "y" in by_name and not self.column(by_name["x"]).is_constant:
            return by_name["x"], by_name["y"]
        candidates = list(self.columns)
        for is_unlikely in (_is_label, lambda column: column.is_constant, _is_sparse):
            likely = [column for column in candidates if not is_unlikely(column)]
            candidates = likely if len(likely) >= 2 else candidates
        varying = [column for column in candidates if not column.is_constant] or candidates
        x = next((c for c in varying if c.is_date or c.name.lower() in ("x", "year")), varying[0])
        others = sorted((column for column in candidates if column is not x), key=lambda c: c.is_date)
        return tuple(column.name for column in (x, *others[:1]))

    def default_inputs(self, most: int = 10) -> tuple[str, ...]:
        """Names for up to `most` sensible inputs, and then an output: two classes, or the last column."""
        usable = [c for c in self.columns if not (_is_label(c) or c.is_constant or _is_sparse(c))]
        two_classes = [column for column in self.classes if column.labels]
        if len(usable) + bool(two_classes) < 3:
            usable = list(self.columns)
        named = [c for c in (*two_classes, *usable) if _OUTPUT_NAME.fullmatch(c.name)]
        output = (named or two_classes or usable)[-1]
        return (*[column.name for column in usable if column is not output][:most], output.name)

    def __repr__(self) -> str:
        columns = ", ".join(repr(column.name) + " (dates)" * column.is_date for column in self.columns)
        return "\n  ".join([f"<Table of {plural(self.n_rows, 'row')}: {columns}>", *self.notes])


def counts_rows(values: Array) -> bool:
    """Whether these count up in ones from 0 or 1."""
    return values.size > 1 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _is_label(column: Column) -> bool:
    if column.is_date or np.any(column.values % 1 > 0):
        return False
    is_counter = _COUNTER_NAME.fullmatch(column.name) and column.name != "x" and counts_rows(column.values)
    return bool(is_counter or _LABEL_NAME.fullmatch(column.name))


def _is_sparse(column: Column) -> bool:
    return bool(np.isnan(column.values).mean() > 0.5)
