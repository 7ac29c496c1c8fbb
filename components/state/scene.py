"""A scene computes what a Spec describes: its target, points and model, each when it is first asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from werkzeug.utils import cached_property  # Python 3.11's own makes all scenes share one lock

from abf_core.arrays import Array, Domain
from abf_core.errors import InputError
from abf_core.export import Exportable
from abf_core.memory import Memory, fingerprint
from abf_core.tables.table import Table
from abf_core.targets import drawn_function

from ..runtime.packed_tables import OwnTable
from ..runtime.work import Work
from .data_sets import DATA_SETS, built_in_table
from .sources import UNIT_DOMAIN, Points, Source, checked_domain, formula_source
from .spec import DRAWING, OWN_TABLE, Patch, Spec

T = TypeVar("T")

SKETCH_GRID = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class BasisChoice:
    """A family or a density basis, as the controls offer it."""

    label: str
    group: str
    about: str
    sketch: Array  # a few of its functions on an even grid, for the thumbnail


class Scene(ABC):
    choices: ClassVar[dict[str, BasisChoice]]
    target_groups: ClassVar[dict[str, dict[str, str]]]  # the built-in targets' labels, by group and name
    n_columns: ClassVar[int]  # how many of a table's columns are plotted
    has_pins: ClassVar[bool] = True  # other families can be drawn on its main plot
    least_height: ClassVar[float] = -np.inf  # of a drawn target
    for_own_table: ClassVar[Patch] = {}  # what else changes when a table is loaded
    optional_columns: ClassVar[dict[str, str]] = {}  # the labels of Spec fields that may name further columns

    def __init__(self, spec: Spec, work: Work) -> None:
        self.spec, self.work = spec, work

    @classmethod
    def target_labels(cls) -> dict[str, str]:
        return {name: label for group in cls.target_groups.values() for name, label in group.items()}

    @classmethod
    def source_of(cls, spec: Spec, own: OwnTable | None) -> Source:
        domain = checked_domain(spec)
        if spec.target == OWN_TABLE:
            if own is None:
                raise InputError('The target is "table", but no table is loaded. Load one under Data.')
            columns = cls.plotted_columns(spec, own.table, own.plotted or own.table.default_columns())
            return Source(own.name, table=own.table, domain=domain, columns=columns)
        if data := DATA_SETS.get(spec.target):
            if data.task != spec.task:
                raise InputError(f'"{data.name}" is a data set of the {data.task} task.')
            table = built_in_table(data.name)
            columns = cls.plotted_columns(spec, table, data.columns)
            return Source(data.label, f"{data.about} {data.credit}.", None, None, domain, table, columns)
        if spec.target == DRAWING:
            domain = domain or UNIT_DOMAIN
            drawing = drawn_function(spec.drawn, domain)
            return Source(
                "Your drawing", "Draw again to change a part.", None, drawing, domain, dates=spec.dates
            )
        return cls.built_in_source(spec, domain) or formula_source(
            spec.target, domain or UNIT_DOMAIN, values=spec.values
        )

    @staticmethod
    @abstractmethod
    def built_in_source(spec: Any, domain: Domain | None) -> Source | None:
        """The target, if it is one of this task's own."""

    @staticmethod
    @abstractmethod
    def plotted_columns(spec: Any, table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
        """Those that the Spec names, or else the usual ones."""

    @cached_property
    def own_table(self) -> OwnTable | None:
        return self.work.table(self.spec.data) if self.spec.data and self.spec.target == OWN_TABLE else None

    @cached_property
    def target(self) -> Source:
        return self.source_of(self.spec, self.own_table)

    @property
    def uncut_target(self) -> Source:
        """The target on its own domain, since the link's may be half typed."""
        return self.source_of(self.spec.changed({"domain": None}), self.own_table)

    @property
    def other_columns(self) -> tuple[str, ...]:
        """Those of the table that are on screen besides the main plot's."""
        return ()

    @property
    def link_table(self) -> str | None:
        """The user's table as a link carries it, if it is small enough."""
        own, others = self.own_table, self.other_columns
        if own is None or not own.fits_in_link:
            return None
        return self.keep(("excerpt", others), lambda: own.excerpt(self.target.columns, others), len)

    @cached_property
    def memory(self) -> Memory:
        """For steps on these points. They raise Pending when the request's time is up.

        Making it checks that this browser may see the points.
        """
        return Memory(
            self.work.remember, repr([self.own_table and self.own_table.key, self.spec.data_fields])
        )

    def keep(self, name: object, build: Callable[[], T], size: Callable[[T], int]) -> T:
        """An object made from these points, kept for later requests to this process. `size` is in bytes."""
        return self.work.live.get(self.memory.fingerprint + fingerprint(name), build, size)

    @cached_property
    def points(self) -> Points:
        return self.keep(
            "points",
            lambda: self.plain_points().edited(self.spec, self.target.domain),
            lambda p: 4096 + p.x.nbytes + 16 * len(p.x),
        )

    @abstractmethod
    def plain_points(self) -> Points:
        """The points before any was added or removed by hand."""

    def outline(self, grid: Array) -> Array:
        """The rough shape of the points on an even grid, for a thumbnail."""
        order = np.argsort(self.points.x)
        return np.interp(grid, self.points.x[order], self.points.y[order])

    @property
    @abstractmethod
    def domain(self) -> Domain: ...

    @property
    def shown_range(self) -> Domain:
        """The part of the domain that the main plot shows."""
        return self.domain

    @property
    def log_axes(self) -> tuple[str, ...]:
        """Those of the main plot that are logarithmic."""
        return ()

    @property
    @abstractmethod
    def model(self) -> Exportable:
        """What the main plot draws."""

    def mending(self, before: "Scene") -> Patch:
        """What else must change, now that the user has changed the scene `before` into this one."""
        return {}

    @property
    def progress(self) -> float | None:
        """The share of the model's search that was done when time ran out, if that is known."""
        return None
