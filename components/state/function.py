"""The function task: curves fitted to points."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar, cast

import numpy as np
from werkzeug.utils import cached_property

from abf_core.arrays import Array, Domain, as_domain
from abf_core.data.dataset import Dataset, as_dataset
from abf_core.data.links import Link, get_response_link
from abf_core.errors import InputError
from abf_core.families import FAMILIES
from abf_core.families.base import Family
from abf_core.families.laws import LAWS
from abf_core.families.units import AdaptiveFamily
from abf_core.poles import defined_values
from abf_core.regression.approximation import dense_sample
from abf_core.regression.result import Fit
from abf_core.tables.table import Table
from abf_core.targets import TARGETS, Function, sample_target, true_errors, undefined_hint
from abf_core.words import plural

from .classes import chance_above, labelled, threshold_of, unlabelled
from .data_sets import data_set_labels
from .fitting import NEW_POINTS, FitScene
from .function_spec import FunctionSpec
from .scene import SKETCH_GRID, BasisChoice, Scene
from .sources import UNIT_DOMAIN, Points, Source, formula_source, table_points
from .spec import Patch

OF_THE_UNITS = ("family", "count", "layers", "width", "loss", "decay")
CUBIC_TERMS = 4


class FunctionScene(FitScene):
    spec: FunctionSpec

    choices: ClassVar = {
        name: BasisChoice(family.label, family.group, family.about, family.sketch(SKETCH_GRID))
        for name, family in FAMILIES.items()
    }
    target_groups: ClassVar = {
        "Formulas": {name: target.label for name, target in TARGETS.items()},
        "Real data": data_set_labels("function"),
    }
    n_columns = 2
    optional_columns: ClassVar = {"sigma": "σ"}

    @staticmethod
    def built_in_source(spec: FunctionSpec, domain: Domain | None) -> Source | None:
        known = TARGETS.get(spec.target)
        return formula_source(known.text, domain or UNIT_DOMAIN, known.label, known.about) if known else None

    @staticmethod
    def plotted_columns(spec: FunctionSpec, table: Table, usual: tuple[str, ...]) -> tuple[str, ...]:
        usual += tuple(column.name for column in table.classes if column.labels)
        if len(usual) < 2:
            raise InputError(
                "The table has one column of numbers, and a curve needs two. Try the density task."
            )
        return spec.x or usual[0], spec.y or usual[1]

    def plain_points(self) -> Points:
        spec, target = self.spec, self.target
        if target.function is None or target.domain is None:
            points = table_points(target, None if spec.classifies else spec.sigma)
            return labelled(points, target) if spec.classifies else unlabelled(points, target)
        sample = sample_target(
            target.function, target.domain, spec.n, spacing=spec.spacing, noise=spec.noise, seed=spec.seed
        )
        if spec.classifies:
            sample = replace(sample, y=(sample.y > self._threshold).astype(float))
        if sample.n == spec.n:
            return Points.of(sample.x, sample.y)
        note = (
            f"The target is undefined at {plural(spec.n - sample.n, 'point')}, so it is fitted "
            f"on the other {sample.n:,}. {undefined_hint(target.function)}"
        ).strip()
        return Points.of(sample.x, sample.y, note)

    @property
    def other_columns(self) -> tuple[str, ...]:
        return (self.spec.sigma,) if self.spec.sigma else ()

    def true_curve(self, x: Array) -> Array | None:
        """For two classes, the probability of class 1."""
        if self.target.function is None:
            return None
        values = defined_values(self.target.function, x, self.domain)
        return chance_above(values, self._threshold, self.spec.noise) if self.spec.classifies else values

    @property
    def link(self) -> Link:
        return get_response_link(self.spec.log_y)

    @property
    def truth(self) -> Function | None:
        """The target on the scale of the fit, if it is a function."""
        f = self.target.function
        if f and self.spec.classifies:
            return cast(Function, self.true_curve)
        return (lambda x: self.link.apply(f(x))) if f and self.spec.log_y else f

    @cached_property
    def whole(self) -> Dataset:
        """All the points on the scale of the fit, with any that it does not get to see."""
        points = self.points

        def build() -> Dataset:
            weights = None if points.sigma is None else points.sigma**-2.0
            return as_dataset(points.x, points.y, self.target.domain, weights, self.spec.log_y)

        return self.keep("whole", build, lambda sample: 4096 + 60 * sample.n)

    @cached_property
    def sample(self) -> Dataset:
        """The points that are fitted."""
        spec, sample = self.spec, self.whole
        if spec.within:
            sample = self.keep(
                "sample", lambda: self.fitted_part(self.whole), lambda part: 4096 + 60 * part.n
            )
        sample = self.checked_size(sample)
        if self.loss.has_likelihood or spec.noise or spec.n_edits:
            return sample
        return self.dense(sample.domain) or sample

    def dense(self, domain: Domain) -> Dataset | None:
        """Points that stand for the target all over an interval, if it is a bounded function there."""

        def build() -> list[Dataset]:
            with suppress(InputError):
                return [replace(dense_sample(self.truth, domain), link=self.link)] if self.truth else []
            return []

        return next(iter(self.keep(("dense", domain), build, lambda _: 50_000)), None)

    def is_fitted(self, x: Array) -> np.ndarray:
        a, b = self.spec.within or (-np.inf, np.inf)
        return (x >= a) & (x <= b)

    def fitted_part(self, whole: Dataset) -> Dataset:
        a, b = as_domain(self.spec.within, "The interval to fit") if self.spec.within else whole.domain
        part = whole.take(self.is_fitted(whole.x))
        if len(np.unique(part.x)) < 2:
            raise InputError(
                "The interval to fit must hold at least two points. Widen it, or clear its ends."
            )
        return replace(part, box=((max(a, whole.domain[0]), min(b, whole.domain[1])),))

    @property
    def domain(self) -> Domain:
        return self.whole.domain

    @property
    def shown_range(self) -> Domain:
        """The domain, and the place at which a value is asked for."""
        (a, b), at = self.domain, self.spec.at
        return (a, b) if at is None else (min(a, at), max(b, at))

    def why_no_log_axis(self, axis: str) -> str | None:
        if axis in self.target.date_axes:
            return "Dates have no logarithm"
        values = self.points.x if axis == "x" else self.points.y
        return None if np.count_nonzero(values > 0) > 1 else f"It needs values of {axis} above 0"

    @cached_property
    def log_axes(self) -> tuple[str, ...]:
        return tuple(axis for axis in self.spec.log_axes if not self.why_no_log_axis(axis))

    @property
    def knots(self) -> tuple[float, ...] | None:
        """They hold for the family on screen, if it takes knots. It then has only the one size."""
        return self.spec.knots if self.spec.knots and "knots" in self.family.options else None

    @cached_property
    def count(self) -> int:
        return len(self.knots) + CUBIC_TERMS if self.knots else self.usable_count()

    @cached_property
    def contenders(self) -> dict[str, Family]:
        """The laws compete at best size, and otherwise only if on screen or pinned."""
        chosen, compete = (
            (self.spec.family, *self.spec.pins),
            self.budget is None and not self.spec.classifies,
        )
        laws = {name: law for name, law in LAWS.items() if compete or name in chosen}
        return self.spec.own_families | laws | self.families

    @property
    def knows_truth(self) -> bool:
        return self.target.function is not None

    def true_errors(self, fit: Fit) -> tuple[float, float]:
        assert self.truth
        return true_errors(fit, self.truth)

    def new_labelled_points(self) -> tuple[Array, Array]:
        assert self.target.function
        new = sample_target(
            self.target.function,
            self.sample.domain,
            NEW_POINTS,
            noise=self.spec.noise,
            seed=self.spec.seed + 2**31,
        )
        return new.x, (new.y > self._threshold).astype(float)

    @cached_property
    def _threshold(self) -> float:
        assert self.target.function and self.target.domain
        return threshold_of(sample_target(self.target.function, self.target.domain, NEW_POINTS).y)

    def with_noise(self, error: float) -> float:
        noise = self.spec.noise
        return float(
            np.hypot(error, noise * np.sqrt(np.mean(self.points.y**-2.0)) if self.spec.log_y else noise)
        )

    @property
    def has_movable_units(self) -> bool:
        return self.family.unit_shape is not None and self.settings.is_plain

    @cached_property
    def is_by_hand(self) -> bool:
        spec = self.spec
        return (
            len(spec.centres) == len(spec.widths) == spec.count
            and all(spec.widths)
            and self.has_movable_units
        )

    @property
    def best_fit(self) -> Fit:
        return self.at_effort(self.family, partial(self.fit_with, self.family, self.count)).value

    @cached_property
    def model(self) -> Fit:
        if not self.is_by_hand:
            return self.best_fit
        curve = cast(AdaptiveFamily, self.family).place_units(
            self.sample, np.array(self.spec.centres), np.array(self.spec.widths), self.settings
        )
        return Fit(self.sample, self.family, self.count, self.settings, curve)

    def mending(self, before: Scene) -> Patch:
        """Hand-placed units belong to one model of one sample, and the invitation to the first."""
        spec, earlier, patch = self.spec, before.spec, super().mending(before)

        def differs(*names: str) -> bool:
            return any(spec.chosen.get(name) != earlier.chosen.get(name) for name in names)

        if spec.centres and not differs("centres") and differs(*spec.data_fields, *OF_THE_UNITS):
            patch |= {"centres": None, "widths": None}
        return patch | ({"intro": None} if spec.intro and differs("target", "family") else {})
