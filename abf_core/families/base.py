"""What every family provides: a description, and its own way of being fitted."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array, Domain
from ..curves.basis import Basis
from ..curves.curve import Curve
from ..curves.units import Shape
from ..data.dataset import Dataset
from ..errors import InputError
from ..losses import get_loss
from ..memory import FORGET, Memory
from ..optimize.linear_losses import solve_coefficients
from ..settings import PENALTIES, Settings

OPTIONAL = ("width", "centres", "degree", "knots", *PENALTIES)  # settings that only some families take


@dataclass(frozen=True, kw_only=True)
class Family(ABC):
    """One kind of curve, which comes in sizes from a `count` of 1."""

    adaptive: ClassVar[bool]
    max_count: ClassVar[int]
    most_searched: ClassVar[int] = 1000  # a search for its best size ends here, if sizes beyond cost too much
    is_model: ClassVar[bool] = False  # a formula of one size, whose parameters are the point of the fit
    is_network: ClassVar[bool] = False  # trained in several inputs or layers, and always with a weight decay

    name: str
    label: str
    group: str
    about: str
    width_label: str = "Width"  # what the `width` setting is called on the page
    nested: bool = False  # a higher count only adds functions
    span: str | None = None  # shared by families that can draw exactly the same curves
    formula: str = ""  # the text that defines it, if it is made from one
    inputs: int = 1
    layers: int = 1
    can_deepen: bool = False  # its units can be stacked in several layers
    least_count: int = 1

    @abstractmethod
    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        """The best curve of each count."""

    @abstractmethod
    def n_params(self, count: int, intercept: bool) -> int:
        """How many numbers a curve of this count learns."""

    @property
    @abstractmethod
    def options(self) -> tuple[str, ...]:
        """Which of the `OPTIONAL` settings it takes."""

    @abstractmethod
    def sketch(self, x: Array) -> Array:
        """A few typical functions of the family on [0, 1], points × functions."""

    @property
    def fingerprint(self) -> str:
        return f"{self.name}{self.formula} {self.inputs} {self.layers}"

    @property
    def searched(self) -> bool:
        """Whether its fit is the end of a search, which more effort may improve."""
        return False

    @property
    def needs_compilation(self) -> bool:
        """Whether its fit uses the compiled back end."""
        return False

    @property
    def unit_shape(self) -> Shape | None:
        """The shape, if the family is a sum of adaptive units of one input."""
        return None

    @property
    def has_width(self) -> bool:
        return "width" in self.options

    @cached_property
    def has_constant(self) -> bool:
        return self.n_params(1, True) == self.n_params(1, False)

    def get_variant(self, inputs: int, layers: int) -> "Family | None":
        """Return this family for so many inputs and hidden layers, or None if it cannot take the inputs.

        A family that cannot be deepened ignores `layers`.
        """
        if inputs == self.inputs:
            return self
        return None

    def get_record(self, curve: Any) -> Array:
        """Return the vector from which `restore_curve` rebuilds a curve. It is empty if a refit is exact."""
        return np.empty(0)

    def restore_curve(self, dataset: Dataset, count: int, settings: Settings, record: Array) -> Curve:
        """Rebuild the curve on the scale of the loss's link, without measuring its `sse`."""
        return self.fit(dataset, [count], settings, FORGET)[0].unlinked

    def get_max_count(self, max_network_parameters: int) -> int:
        """Return the highest count that may be fitted, where networks have this limit."""
        return self.max_count

    def check_size(self, count: int, max_network_parameters: int) -> None:  # noqa: B027
        """Raise InputError if the count is above `get_max_count`."""

    def title(self, count: int) -> str:
        return self.label + f" × {count}" * (self.max_count > 1)

    def largest_count(self, budget: int, intercept: bool) -> int:
        """The highest count within `budget` parameters, or 0 when not even the least is."""
        counts = range(self.least_count, self.max_count + 1)
        within = bisect_right(counts, budget, key=lambda count: self.n_params(count, intercept))
        return self.usable_count(counts[within - 1]) if within else 0

    def usable_count(self, count: int) -> int:
        """The count that this one stands for. A grid, for one, comes in few sizes."""
        return max(count, self.least_count)

    def usual_width(self, domain: Domain, count: int) -> float | None:
        """The width that applies when none is given, if any does."""
        return None

    def check(self, counts: Sequence[int], settings: Settings) -> None:
        """Refuses a setting that this family cannot use."""
        if (count := min(counts, default=self.least_count)) < self.least_count:
            too_many = (
                "That is too many terms for the dimension: the limit is "
                f"{self.max_count:,}. Use another family."
            )
            raise InputError(
                f"{self.label} in {self.inputs} inputs: the count must be at least {self.least_count:,}, "
                f"not {count}. "
                f"{too_many * (self.least_count > self.max_count)}".strip()
            )
        for option in OPTIONAL:
            if option not in self.options and getattr(settings, option) != getattr(Settings, option):
                raise InputError(f'The family "{self.name}" takes no {option}.')
        if settings.centres is not None and (wrong := set(counts) - {len(settings.centres)}):
            raise InputError(f"There are {len(settings.centres)} centres for a count of {min(wrong)}.")


@dataclass(frozen=True, kw_only=True)
class FixedFamily(Family):
    """Functions that are placed before the data are seen, so that only their weights are learned."""

    adaptive = False
    max_count = 1000

    place: Callable[[Domain, int, Settings], Basis]
    takes: tuple[str, ...] = ()  # which of the settings `centres`, `degree` and `knots` `place` reads
    default_width: Callable[[Domain, int], float] | None = None  # given if `place` reads the width

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        bases, loss = (
            [self.placed(dataset, count, settings) for count in counts],
            get_loss(settings.loss),
        )
        groups = [bases] if self.nested and bases else [[basis] for basis in bases]
        return [curve for group in groups for curve in solve_coefficients(dataset, group, loss, settings)]

    def placed(self, dataset: Dataset, count: int, settings: Settings) -> Basis:
        return self.place(dataset.domain, count, settings)

    def n_params(self, count: int, intercept: bool) -> int:
        return _size(self.place, count, bool(intercept))

    @property
    def options(self) -> tuple[str, ...]:
        return (
            "ridge",
            "lasso",
            *["smoothing"] * self._is_smooth,
            *self.takes,
            *["width"] * bool(self.default_width),
        )

    @cached_property
    def _is_smooth(self) -> bool:
        pieces = self.place((0.0, 1.0), 5, Settings()).polynomial_pieces()
        return pieces is None or pieces[1] > 1

    def usual_width(self, domain: Domain, count: int) -> float | None:
        return self.default_width(domain, count) if self.default_width else None

    def sketch(self, x: Array) -> Array:
        basis = self.place((0.0, 1.0), 4, Settings(intercept=False))
        return basis.design_matrix(x) / basis.scales


@lru_cache(maxsize=4096)
def _size(place: Callable[[Domain, int, Settings], Basis], count: int, intercept: bool) -> int:
    return place((0.0, 1.0), count, Settings(intercept=intercept)).size
