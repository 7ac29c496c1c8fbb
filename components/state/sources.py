"""What a Spec's target stands for: an expression, a drawing or a table, and the points that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from abf_core.arrays import Array, Domain, as_domain
from abf_core.errors import InputError
from abf_core.tables import Table
from abf_core.targets import Function
from abf_core.words import plural, quote

from .spec import Spec
from .target_parameters import Setting, parse_once, settings_of, with_settings

UNIT_DOMAIN = (0.0, 1.0)
NARROWEST_DOMAIN = 1e-12  # as a share of its distance from 0: any less and sample points would coincide


@dataclass(frozen=True, eq=False)
class Source:
    """Where the points come from: a function on a domain, or columns of a table."""

    label: str
    about: str = ""
    text: str | None = None
    function: Function | None = None
    domain: Domain | None = None
    table: Table | None = None
    columns: tuple[str, ...] = ()
    sampled: bool = False  # the table is made up from the Spec's size and seed
    dates: tuple[str, ...] = ()  # the axes on which a drawing lies over dates
    typed: str | None = None  # the formula as it was typed. In `text`, its parameters have their values
    parameters: Mapping[str, Setting] = field(default_factory=dict)

    @property
    def date_axes(self) -> tuple[str, ...]:
        named = zip("xy", self.columns, strict=False)
        return self.dates or tuple(
            axis for axis, name in named if self.table and self.table.column(name).is_date
        )

    @property
    def x_is_date(self) -> bool:
        return "x" in self.date_axes


@dataclass(frozen=True, eq=False)
class Points:
    """The points on screen. For a density, y is 0. For several inputs, x has a column for each."""

    x: Array
    y: Array
    origins: np.ndarray  # each point's number before any edit; -1, -2, … for the points added by hand
    remarks: tuple[str, ...] = ()
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # of the table, by point number
    left_out: Mapping[str, int] = field(default_factory=dict)  # how many of the table's rows, by why
    sigma: Array | None = None  # each y's standard deviation

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.left_out:
            return self.remarks
        used = int(np.count_nonzero(self.origins >= 0))
        counts = {**self.left_out, "removed by hand": len(self.rows) - used}
        reasons = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
        total = plural(used + sum(counts.values()), "row")
        note = f"{used:,} of {total} used; left out: {reasons}." if reasons else f"All {total} used."
        added = len(self.x) - used
        return (note, f"{plural(added, 'point')} added by hand.") if added else (note,)

    @classmethod
    def of(cls, x: Array, y: Array | None = None, *notes: str) -> "Points":
        return cls(x, np.zeros(len(x)) if y is None else y, np.arange(len(x)), notes)

    def edited(self, spec: Spec, domain: Domain | None) -> "Points":
        """Without the removed points, and with the added ones that lie in the domain."""
        if not spec.n_edits:
            return self
        kept = ~np.isin(self.origins, [row for row in spec.removed if row < len(self.x)])
        if len(self.rows):
            kept &= ~np.isin(self.rows, [row for row in spec.removed_rows if row <= self.rows[-1]])
        added, (a, b) = np.reshape(spec.added, (-1, spec.POINT_SIZE)), domain or (-np.inf, np.inf)
        inside = np.flatnonzero(((added[:, :-1] >= a) & (added[:, :-1] <= b)).all(axis=1))
        x, y = added[:, :-1].reshape(-1, *self.x.shape[1:]), added[:, -1]
        if spec.classifies:
            y = (y > 0.5).astype(float)
        if kept.sum() + len(inside) < 2:
            raise InputError("At least two points must stay.")
        return replace(
            self,
            x=np.concatenate([self.x[kept], x[inside]]),
            y=np.append(self.y[kept], y[inside]),
            origins=np.append(self.origins[kept], -1 - inside),
            sigma=None
            if self.sigma is None
            else np.append(self.sigma[kept], [np.median(self.sigma)] * len(inside)),
        )


def checked_domain(spec: Spec) -> Domain | None:
    domain = spec.domain and as_domain(spec.domain)
    if domain and domain[1] - domain[0] < max(NARROWEST_DOMAIN * abs(domain[0]), 1e-90):
        raise InputError("The domain is too narrow: its ends differ by little more than rounding.")
    return domain


def formula_source(
    text: str, domain: Domain, label: str = "Your formula", about: str = "", values: tuple[str, ...] = ()
) -> Source:
    parameters = settings_of(text, values)
    plain = with_settings(text, parameters)
    return Source(label, about, plain, parse_once(plain), domain, typed=text, parameters=parameters)


def table_points(target: Source, sigma: str | None = None) -> Points:
    """The complete rows within the domain. `sigma` names a column of standard deviations."""
    assert target.table is not None
    rows = target.table.complete_rows(*target.columns)
    complete, columns = len(rows), [target.table.column(name).values for name in target.columns]
    if target.domain:
        rows = rows[(columns[0][rows] >= target.domain[0]) & (columns[0][rows] <= target.domain[1])]
        if not len(rows):
            raise InputError("No row of the table lies in this domain. Clear the domain to use them all.")
    left_out = {
        "of totals or text": target.table.skipped_rows,
        "with an empty or unreadable cell": target.table.n_rows - complete,
        "outside the domain": complete - len(rows),
    }
    spreads = target.table.column(sigma).values if sigma else None
    if spreads is not None:
        usable = (spreads[rows] > 1e-100) & (spreads[rows] < 1e100)
        rows, left_out["with no σ above 0"] = rows[usable], int((~usable).sum())
        if len(rows) < 2:
            raise InputError(f"The column {quote(str(sigma))} cannot be σ: it needs numbers above 0.")
    x = columns[0][rows] if len(columns) < 3 else np.column_stack([column[rows] for column in columns[:-1]])
    points = Points.of(x, columns[-1][rows] if len(columns) > 1 else None)
    return replace(points, rows=rows, left_out=left_out, sigma=None if spreads is None else spreads[rows])
