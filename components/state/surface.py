"""The surface task: families fitted to points of two or more inputs."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np
from werkzeug.utils import cached_property

from abf_core.arrays import Array, Box, Domain
from abf_core.data.dataset import Dataset, as_dataset
from abf_core.errors import InputError
from abf_core.expression import parse
from abf_core.families import get_families
from abf_core.regression.result import Fit
from abf_core.surfaces import CLASSES, SQUARE, SURFACES, Draw, sample_classes, sample_surface, variables_of
from abf_core.tables.table import Table
from abf_core.words import plural, quote

from ..runtime.packed_tables import OwnTable
from .classes import labelled, threshold_of, unlabelled
from .fitting import NEW_POINTS, FitScene
from .scene import SKETCH_GRID, BasisChoice
from .sources import Points, Source, checked_domain, table_points
from .spec import OWN_TABLE, Spec
from .surface_spec import CLICKS, MAX_INPUTS, SurfaceSpec

FIRST_CLICKS = np.array([[-0.6, -0.3, 0], [-0.3, 0.4, 0], [0.4, -0.4, 1], [0.6, 0.3, 1]])
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉", "_")
_NUMBERED = re.compile(r"x_?\{?([0-9]{1,3})", re.I)


@dataclass(frozen=True, eq=False)
class SurfaceSource(Source):
    """Each input has the one `domain`. A table's `columns` are the inputs, and then the output."""

    names: tuple[str, ...] = ("x", "y")  # of the inputs
    draw: Draw | None = None  # points of two classes

    @property
    def titles(self) -> list[str]:
        """The inputs' names for a reader."""
        return [name[:24] if self.table else name.translate(_SUBSCRIPTS) for name in self.names]

    @property
    def date_axes(self) -> tuple[str, ...]:
        return ()


class SurfaceScene(FitScene):
    spec: SurfaceSpec
    target: SurfaceSource

    choices: ClassVar = {
        name: BasisChoice(family.label, family.group, family.about, family.sketch(SKETCH_GRID))
        for name, family in get_families(2).items()
    }
    target_groups: ClassVar = {
        "Formulas": {name: surface.label for name, surface in SURFACES.items()},
        "Two classes": {name: classes.label for name, classes in CLASSES.items()}
        | {CLICKS: "Your own points"},
    }
    n_columns = 3
    has_pins = False

    @classmethod
    def source_of(cls, spec: Spec, own: OwnTable | None) -> Source:
        assert isinstance(spec, SurfaceSpec)
        if spec.target != OWN_TABLE or own is None:
            return (
                super().source_of(spec, None)
                if spec.target == OWN_TABLE
                else cls.built_in_source(spec, checked_domain(spec))
            )
        usual = own.plotted if len(own.plotted) > 2 else own.table.default_inputs(MAX_INPUTS)
        columns = cls.plotted_columns(spec, own.table, usual)
        return SurfaceSource(own.name, table=own.table, columns=columns, names=columns[:-1])

    @staticmethod
    def built_in_source(spec: SurfaceSpec, domain: Domain | None) -> SurfaceSource:
        if spec.target == CLICKS:
            return SurfaceSource(
                "Your own points", "Choose a class above the plot, and click to place its points."
            )
        if classes := CLASSES.get(spec.target):
            return SurfaceSource(classes.label, classes.about, draw=classes.draw)
        if known := SURFACES.get(spec.target):
            inputs = max(spec.dimension or known.inputs, known.least_inputs) if known.scales else known.inputs
            return _formula(known.text(inputs), inputs, domain or known.domain, known.label, known.about)
        return _formula(spec.target, _inputs_in(spec.target), domain or SQUARE, "Your formula", "")

    @staticmethod
    def plotted_columns(spec: SurfaceSpec, table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
        output = spec.y or usual[-1]
        inputs = [name for name in dict.fromkeys(spec.input_columns or usual) if name != output][:MAX_INPUTS]
        if len(inputs) < 2:
            raise InputError(
                "A surface needs at least two inputs besides its output. For one, use Functions."
            )
        return *inputs, output

    @property
    def inputs(self) -> int:
        return len(self.target.names)

    def plain_points(self) -> Points:
        spec, target = self.spec, self.target
        if target.table is not None:
            points = table_points(target)
            for name, column in zip(target.names, points.x.T, strict=True):
                if column.min() == column.max():
                    raise InputError(
                        f"The input {quote(name)} is {column[0]:g} in every row, so it tells nothing. Leave "
                        "it out."
                    )
            return labelled(points, target) if spec.classifies else unlabelled(points, target)
        if not self.knows_truth:
            return Points.of(FIRST_CLICKS[:, :2], FIRST_CLICKS[:, 2])
        x, y = self._drawn(spec.n, spec.seed)
        lost = (
            f"The target is undefined at {plural(spec.n - len(y), 'point')}, "
            f"so it is fitted on the other {len(y):,}."
        )
        return Points.of(x, y, *[lost] * (len(y) < spec.n))

    @cached_property
    def points(self) -> Points:
        """Edits by hand belong to two classes in two inputs."""
        if self.takes_clicks:
            return super().points
        return self.keep("points", self.plain_points, lambda points: 4096 + 2 * points.x.nbytes)

    @property
    def takes_clicks(self) -> bool:
        return self.spec.classifies and self.inputs == 2

    def _drawn(self, n: int, seed: object) -> tuple[Array, Array]:
        if self.target.draw:
            return sample_classes(self.target.draw, n, self.spec.noise, seed)
        assert self.target.function
        x, y = sample_surface(self.target.function, self.box, n, self.spec.noise, seed)
        return x, (y > threshold_of(self.true_points[1])).astype(float) if self.spec.classifies else y

    @property
    def true_points(self) -> tuple[Array, Array]:
        """New places, and the formula's values there without noise."""
        f, box = self.target.function, self.box
        assert f
        return self.keep(
            "true points",
            lambda: sample_surface(f, box, NEW_POINTS, 0, [1, 1]),
            lambda new: 2 * new[0].nbytes,
        )

    def new_labelled_points(self) -> tuple[Array, Array]:
        return self._drawn(NEW_POINTS, [self.spec.seed, 2])

    @property
    def knows_truth(self) -> bool:
        return bool(self.target.function or self.target.draw)

    def true_errors(self, fit: Fit) -> tuple[float, float]:
        x, y = self.true_points
        errors = np.abs(fit.predict(x) - y)
        return float(errors.max()), float(np.hypot.reduce(errors) / np.sqrt(len(y)))

    @property
    def box(self) -> Box:
        return self.sample.box if self.target.table else (self.target.domain or SQUARE,) * self.inputs

    @cached_property
    def sample(self) -> Dataset:
        def build() -> Dataset:
            return as_dataset(self.points.x, self.points.y, None if self.target.table else self.box)

        return self.checked_size(self.keep("sample", build, lambda sample: 4096 + 5 * sample.x.nbytes))

    @property
    def domain(self) -> Domain:
        return self.box[0]

    def with_inputs(self, inputs: int) -> "SurfaceScene":
        return SurfaceScene(self.spec.changed({"dimension": inputs}), self.work)


def _inputs_in(text: str) -> int:
    numbers = [int(number) for number in _NUMBERED.findall(unicodedata.normalize("NFKC", text[:2000]))]
    if max(numbers, default=0) > MAX_INPUTS:
        raise InputError(f"The page takes up to {MAX_INPUTS} inputs, x_1 to x_{MAX_INPUTS}.")
    return max([*numbers, 2])


@lru_cache(maxsize=256)
def _formula(text: str, inputs: int, domain: Domain, label: str, about: str) -> SurfaceSource:
    names = (
        ("x_1", "x_2")
        if inputs == 2 and _NUMBERED.search(unicodedata.normalize("NFKC", text))
        else variables_of(inputs)
    )
    return SurfaceSource(label, about, text, parse(text, names), domain, typed=text, names=names)
