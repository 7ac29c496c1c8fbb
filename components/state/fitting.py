"""What the scenes that fit and rank families have in common."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, ClassVar, TypeVar

import numpy as np
from werkzeug.utils import cached_property

from abf_core.arrays import even_rows
from abf_core.data.dataset import Dataset
from abf_core.errors import InputError
from abf_core.families import get_families
from abf_core.families.base import Family
from abf_core.losses import get_loss
from abf_core.losses.base import Loss
from abf_core.regression.fitting import fit_counts
from abf_core.regression.result import NOT_CONVERGED, Fit
from abf_core.regression.selection import BestSize, Score, best_size, scores_by_size, settings_for
from abf_core.regression.sizing import highest_count
from abf_core.regression.validation import validated_error
from abf_core.settings import Settings, Strength

from ..runtime.work import Answer
from .classes import holds_classes
from .fit_spec import MAX_NETWORK, FitSpec
from .scene import Scene
from .spec import Patch

T = TypeVar("T")

MOST_CORRECTED = 10_000  # points that are fitted under another loss than the squared one
MOST_VALIDATED = 5000  # points that are cross-validated
NEW_POINTS = 2000  # drawn from a known target, to measure a fit on


@dataclass(frozen=True)
class Subsample:
    """The points that a view works on, in order of x, and a note if they are not all."""

    sample: Dataset
    note: str


class FitScene(Scene):
    spec: FitSpec

    for_own_table: ClassVar = {"budget": "best"}

    @property
    def inputs(self) -> int:
        return 1

    @property
    @abstractmethod
    def sample(self) -> Dataset:
        """The points that are fitted."""

    @property
    @abstractmethod
    def knows_truth(self) -> bool:
        """Whether new points can be drawn. Otherwise errors are cross-validated."""

    @abstractmethod
    def true_errors(self, fit: Fit) -> tuple[float, float]:
        """The largest and the typical distance from the true target."""

    @abstractmethod
    def new_labelled_points(self) -> tuple[np.ndarray, np.ndarray]: ...

    def checked_size(self, sample: Dataset) -> Dataset:
        if self.spec.loss != "squared" and sample.n > MOST_CORRECTED:
            raise InputError(
                f"The page takes other losses than the squared one for up to {MOST_CORRECTED:,} points."
            )
        return sample

    def get_family(self, name: object) -> Family:
        return self.spec.get_family(name, self.inputs)

    @cached_property
    def family(self) -> Family:
        return self.get_family(self.spec.family)

    @cached_property
    def families(self) -> dict[str, Family]:
        """The built-in ones."""
        return get_families(self.inputs, self.spec.layers)

    @cached_property
    def contenders(self) -> dict[str, Family]:
        """All that are ranked."""
        return self.families

    @cached_property
    def shows_model(self) -> bool:
        """Whether a formula with parameters is on screen, and no basis."""
        return self.family.is_model

    @cached_property
    def settings(self) -> Settings:
        """Those of the model on screen."""
        return self.settings_of(self.family)

    def settings_of(self, family: Family) -> Settings:
        """The width belongs to the family on screen. A control that means nothing for a family is ignored."""
        spec, own = self.spec, family is self.family
        width, knots = spec.width if own and family.has_width else None, self.knots if own else None
        decay = spec.decay if spec.loss == "squared" else 0.0
        return _settings(family, spec.shared_settings, decay, width, knots)

    @property
    def is_by_hand(self) -> bool:
        """Whether the model on screen is placed by the link, and is not the best that a search can find."""
        return False

    @property
    def knots(self) -> tuple[float, ...] | None:
        return None

    def mending(self, before: Scene) -> Patch:
        """The count comes within what the family allows here, and the loss follows a new column's kind."""
        spec, patch = self.spec, Patch()
        with suppress(InputError):  # the domain may be half typed, and anything else is refused when drawn
            family, wanted = self.family, spec.uncut_count or spec.count
            count = min(max(wanted, family.least_count), highest_on_page(family))
            was_asked = spec.count != before.spec.count and spec.family == before.spec.family
            if (family.inputs > 1 or family.layers > 1 or spec.uncut_count) and not was_asked:
                patch = {"count": count, "uncut_count": None if count == wanted else wanted}
            is_new = any(
                spec.chosen.get(name) != before.spec.chosen.get(name) for name in ("task", "data", "y")
            )
            if is_new and self.target.table:
                labelled = holds_classes(self.target.table, self.target.columns[-1])
                patch |= {"loss": "logistic" if labelled else None} if labelled != spec.classifies else {}
        return patch

    @property
    def loss(self) -> Loss:
        return get_loss(self.spec.loss)

    def at_effort(self, family: Family, compute: Callable[[Settings], T]) -> Answer[T]:
        """What `compute` makes of a family's settings, or for the time being of its live ones."""
        settings = self.settings_of(family)
        if family.needs_compilation:
            self.work.need_search()
        if family.searched and settings.effort != "live":
            return self.work.settled_or(
                partial(compute, settings), lambda: compute(replace(settings, effort="live"))
            )
        return Answer(compute(settings), True)

    @cached_property
    def model(self) -> Fit:
        return self.at_effort(self.family, partial(self.fit_with, self.family, self.count)).value

    @property
    def model_notes(self) -> list[str]:
        """A provisional fit is labelled as such, so it needs no note that it has not converged."""
        notes = self.model.notes
        return [note for note in notes if note != NOT_CONVERGED] if self.work.provisional else notes

    @property
    def progress(self) -> float | None:
        return min(self.work.steps / self.count, 0.99) if self.family.adaptive else None

    @cached_property
    def count(self) -> int:
        return self.usable_count()

    def usable_count(self) -> int:
        """The link's count as the family on screen takes it. One past a limit is refused."""
        family, count = self.family, self.spec.count
        family.check_size(count, MAX_NETWORK)
        if family.least_count > highest_count(family):
            raise InputError(
                f"{family.label} in {family.inputs} inputs: that takes {family.least_count:,} terms or "
                f"more, too many for the page's limit of {highest_count(family)}. Choose another family, or "
                "fewer inputs."
            )
        return 1 if self.shows_model else family.usable_count(count)

    @cached_property
    def n_params(self) -> int:
        """Of the model on screen."""
        return self.family.n_params(self.count, self.spec.intercept)

    @cached_property
    def budget(self) -> int | None:
        """The parameters that each rival may spend, or None if each is ranked at its own best size."""
        budget = self.spec.budget or ("best" if self.shows_model else self.n_params)
        if budget == "best":
            return None if self.loss.has_likelihood else self.n_params
        return budget

    def count_within(self, family: Family, budget: int) -> int:
        return (
            count
            if (count := min(family.largest_count(budget, self.spec.intercept), highest_on_page(family)))
            >= family.least_count
            else 0
        )

    def has_one_size(self, family: Family) -> bool:
        return family.is_model or bool(family is self.family and self.knots)

    def rival_count(self, family: Family, settings: Settings) -> int:
        """The count at which a family ranks. It is 0 if the budget is too small for one of many sizes."""
        if self.has_one_size(family):
            return 1 if family.is_model else self.count
        if self.budget is None and family.least_count > highest_count(family):
            return 0
        if self.budget is None:
            return self.best_size(family, settings).score.count
        return self.count_within(family, self.budget)

    def fit_with(self, family: Family, count: int, settings: Settings) -> Fit:
        """A plain curve is quick to make again from its remembered steps. Any other is kept."""

        def build() -> Fit:
            return fit_counts(self.sample, family, [count], settings, self.memory)[0]

        if settings.is_plain and self.inputs == family.layers == 1:
            return build()
        return self.keep(
            ("fit", family, count, settings),
            build,
            lambda fit: 30_000 + 40 * fit.n_params * (fit.n_params + 50),
        )

    def scores(self, family: Family, settings: Settings, counts: list[int]) -> list[Score]:
        return self.memory.step(_scores, family, settings, counts, scene=self)

    def scores_by_size(self, family: Family, settings: Settings) -> list[Score]:
        """Those that it takes to find the family's lowest BIC. A model that is undefined here has none."""
        return self.memory.step(_scores_by_size, family, settings, scene=self)

    def best_size(self, family: Family, settings: Settings) -> BestSize:
        name = ("best size", family, settings)
        return self.keep(name, lambda: best_size(self.scores_by_size(family, settings)), lambda _: 500)

    def new_point_error(self, family: Family, count: int, settings: Settings) -> float:
        """`error_of` the fit if the truth is known, or else the same by cross-validation."""
        return self.memory.step(_new_point_error, family, count, settings, scene=self)

    def error_of(self, fit: Fit) -> float:
        """On new points from the true target: the RMSE with the noise, or the share of wrong classes."""
        if not self.spec.classifies:
            return self.with_noise(self.true_errors(fit)[1])
        x, y = self.keep("new labels", self.new_labelled_points, lambda points: 2 * points[0].nbytes)
        return float(np.mean(~(np.abs(fit.predict(x) - y) < 0.5)))

    def with_noise(self, error: float) -> float:
        """From the distance to the true curve, the error on a new point."""
        return float(np.hypot(error, self.spec.noise))

    def subsample(self, most: int = 1000) -> Subsample:
        """All the points or, of more than `most`, an even share."""
        whole = self.sample.ordered
        if whole.n <= most:
            return Subsample(whole, "")
        note = f" This view uses {most:,} of the {whole.n:,} points, spread evenly."
        return Subsample(whole.take(even_rows(whole.n, most)), note)


def highest_on_page(family: Family) -> int:
    return min(highest_count(family), family.get_max_count(MAX_NETWORK))


def _scores(family: Family, settings: Settings, counts: list[int], *, scene: FitScene) -> list[Score]:
    if len(counts) == 1:
        return [Score.of(scene.fit_with(family, counts[0], settings))]
    return list(map(Score.of, fit_counts(scene.sample, family, counts, settings, scene.memory)))


def _scores_by_size(family: Family, settings: Settings, *, scene: FitScene) -> list[Score]:
    if scene.has_one_size(family):
        with suppress(InputError):
            return scene.scores(family, settings, [scene.rival_count(family, settings)])
        return []
    if family.least_count > highest_count(family):
        return []
    if not scene.loss.has_likelihood:
        return scene.scores(family, settings, [family.least_count])
    return list(scores_by_size(scene.sample.n, family, settings, partial(scene.scores, family, settings)))


def _new_point_error(family: Family, count: int, settings: Settings, *, scene: FitScene) -> float:
    if scene.knows_truth:
        error = scene.error_of(scene.fit_with(family, count, settings))
    else:
        sample = scene.subsample(MOST_VALIDATED).sample
        error = validated_error(sample, family, count, settings, scene.spec.seed, scene.memory)
    return np.inf if np.isnan(error) else error  # NaN comes of an overflow


@lru_cache(maxsize=1024)
def _settings(family: Family, shared: Settings, decay: Strength, width: float | None, knots: Any) -> Settings:
    return replace(settings_for(family, shared, decay), width=width, knots=knots)
