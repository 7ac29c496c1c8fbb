"""The density task: MoTBFs learned from a sample, or projected from a known density."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from werkzeug.utils import cached_property

from abf_core.arrays import Array, Domain
from abf_core.density import (
    DENSITY_BASES,
    Density,
    Gaussian,
    KernelEstimate,
    Truth,
    fit_gaussian,
    fit_histogram,
    fit_kernel,
    silverman_bandwidth,
    true_density,
)
from abf_core.density.conditional.examples import CONDITIONAL_TARGETS
from abf_core.density.known.projection import project
from abf_core.density.known.truth import DENSITY_TARGETS
from abf_core.density.learning.fitting import learn_density
from abf_core.density.observed.sample import Observations, as_observations, central_range
from abf_core.errors import InputError
from abf_core.memory import Memory
from abf_core.tables.table import Column, Table

from .data_sets import data_set_labels
from .options import Text
from .scene import SKETCH_GRID, BasisChoice, Scene
from .sources import Points, Source, formula_source, table_points
from .spec import Name, SampleSize, Spec

PROJECTION_LEVEL = 8  # a projection has no BIC to choose one by
MAX_PAGE_LEVEL, MAX_PAGE_PIECES = 30, 12
GAUSSIAN = "gaussian"  # the one density that can be pinned besides the bases
PARENT = Text("conditional.parent", "Parent")


class DensitySpec(Spec):
    """`family` names the basis, and `count` is the level."""

    task: Literal["density"] = "density"
    target: str = "normal"
    family: Name = "polynomial"
    count: int | None = None
    n: SampleSize = 200

    method: Literal["ml", "kde", "kl", "l2"] = "ml"
    pieces: Annotated[int, Field(ge=1, le=MAX_PAGE_PIECES)] | Literal["bic"] | None = Field(
        None, description=f'a whole number from 1 to {MAX_PAGE_PIECES}, or "bic"'
    )
    average: bool = True
    bandwidth: Annotated[float, Field(ge=0.01, le=10)] = 1.0
    normalise: bool = True

    @model_validator(mode="after")
    def _names_bases(self) -> Self:
        for name in (self.family, *(pin for pin in self.pins if pin != GAUSSIAN)):
            if name not in DENSITY_BASES:
                raise InputError(
                    f'A density has no basis "{name}". The bases are {", ".join(DENSITY_BASES)}.'
                )
        if self.count is not None and not 0 <= self.count <= MAX_PAGE_LEVEL:
            raise InputError(f"The level (count) must be from 0 to {MAX_PAGE_LEVEL} on this page.")
        return self


class DensityScene(Scene):
    spec: DensitySpec

    choices: ClassVar = {
        name: BasisChoice(basis.label, "Legal bases", basis.about, basis.evaluate(SKETCH_GRID, (0, 1), 3))
        for name, basis in DENSITY_BASES.items()
    }
    target_groups: ClassVar = {
        "Formulas": {name: target.label for name, target in DENSITY_TARGETS.items()},
        "Real data": data_set_labels("density"),
        "With a parent": {name: target.label for name, target in CONDITIONAL_TARGETS.items()},
    }
    n_columns = 1
    least_height = 0.0

    @staticmethod
    def built_in_source(spec: DensitySpec, domain: Domain | None) -> Source | None:
        if pairs := CONDITIONAL_TARGETS.get(spec.target):
            child, parent = pairs.sample(spec.n, spec.seed)
            table = Table((Column("Parent", parent), Column("Child", child)))
            domain = domain or pairs.child_domain
            return Source(pairs.label, pairs.about, None, None, domain, table, ("Child",), sampled=True)
        known = DENSITY_TARGETS.get(spec.target)
        return formula_source(known.text, domain or known.domain, known.label, known.about) if known else None

    @staticmethod
    def plotted_columns(spec: DensitySpec, table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
        varying = [name for name in usual if not table.column(name).is_constant]
        return (spec.x or (varying or usual)[-1],)

    def outline(self, grid: Array) -> Array:
        counts = np.histogram(self.points.x, 16, (grid[0], grid[-1]))[0]
        return counts[np.arange(len(grid)) * len(counts) // len(grid)].astype(float)

    @cached_property
    def truth(self) -> Truth | None:
        f, domain = self.target.function, self.target.domain
        if f is None:
            return None
        key = repr(("truth", self.target.text, self.spec.drawn, domain))
        return self.work.live.get(key, lambda: true_density(f, domain), lambda truth: 8 * truth.rule.x.nbytes)

    def plain_points(self) -> Points:
        if self.truth is None:
            return table_points(self.target)
        return Points.of(self.truth.sample(self.spec.n, self.spec.seed))

    @cached_property
    def sample(self) -> Observations:
        x = self.points.x
        return self.keep(
            "sample", lambda: as_observations(x, self.target.domain), lambda _: 4096 + 5 * x.nbytes
        )

    @cached_property
    def kernel(self) -> KernelEstimate:
        x = self.points.x
        return self.keep(
            ("kernel", self.spec.bandwidth),
            lambda: fit_kernel(x, domain=self.domain, bandwidth=self.bandwidth_for(x)),
            lambda _: 2 * x.nbytes + round(50_000 / min(self.spec.bandwidth, 1)),
        )

    @cached_property
    def histogram(self) -> Density:
        return self.keep(
            "histogram",
            lambda: fit_histogram(self.points.x, domain=self.domain),
            lambda histogram: 500 * len(histogram.pieces),
        )

    @cached_property
    def gaussian(self) -> Gaussian:
        return self.keep("gaussian", lambda: fit_gaussian(self.points.x, domain=self.domain), lambda _: 500)

    def bandwidth_for(self, x: Array) -> float:
        return self.spec.bandwidth * silverman_bandwidth(x)

    @property
    def domain(self) -> Domain:
        return self.target.domain or self.sample.domain

    @cached_property
    def shown_range(self) -> Domain:
        """Far values may not squeeze the rest of a table out of sight, unless the user sets the domain."""
        return self.target.domain or central_range(self.sample)

    @cached_property
    def parents(self) -> list[str]:
        """The table's other columns, the likeliest parent of the plotted one first."""
        table = self.target.table
        names = dict.fromkeys((*table.default_columns(), *table.names)) if table else ()
        return [name for name in names if name != self.target.columns[0]]

    @property
    def parent(self) -> str:
        chosen = PARENT.of(self.spec)
        return chosen if chosen in self.parents else self.parents[0]

    @property
    def other_columns(self) -> tuple[str, ...]:
        return (self.parent,) if "conditional" in self.spec.views and self.parents else ()

    @property
    def projects(self) -> bool:
        """Whether the model approximates the true density itself, and never sees the sample."""
        return self.spec.method in ("kl", "l2") and self.truth is not None

    @property
    def method(self) -> str:
        return self.spec.method if self.projects or self.spec.method == "kde" else "ml"

    @property
    def by_bic(self) -> bool:
        """Whether BIC chooses the level."""
        return self.spec.count is None and not self.projects

    @cached_property
    def model(self) -> Density:
        return self.estimate(self.spec.family)

    @property
    def level(self) -> int:
        return self.model.level if self.spec.count is None else self.spec.count

    @property
    def pieces(self) -> int | str | None:
        """As the library takes them, for any level."""
        if self.projects:
            return self.spec.pieces if isinstance(self.spec.pieces, int) else 1
        return self.spec.pieces or ("bic" if self.by_bic else None)

    @property
    def estimate_memory(self) -> Memory:
        """For steps that depend on how estimates are made, besides their basis and level."""
        spec = self.spec
        return self.memory.given(self.pieces, self.method, spec.bandwidth, spec.normalise, spec.average)

    def estimate(self, basis: str) -> Density:
        return self.estimate_at(basis, self.spec.count)

    def estimate_at(self, basis: str, level: int | None) -> Density:
        if self.truth and self.projects:
            level = PROJECTION_LEVEL if level is None else level
            return project(self.truth, level, self.memory, basis=basis, **self.projection_options())
        return self.learned(basis, level, self.sample)

    def projection_options(self) -> dict[str, Any]:
        return {"pieces": self.pieces, "criterion": self.method, "normalise": self.spec.normalise}

    def learned(self, basis: str, level: int | None, data: Observations) -> Density:
        return learn_density(
            data, self.memory, basis=basis, level=level, **self.learning_options(data.values)
        )

    def learning_options(self, x: Array) -> dict[str, Any]:
        by_kernel = {"method": "kde", "bandwidth": self.bandwidth_for(x)} if self.method == "kde" else {}
        return {"pieces": self.pieces, "average": self.spec.average, **by_kernel}
