"""What the fixed families of several inputs share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...arrays import Array
from ...curves.basis import Basis
from ...data.dataset import Dataset
from ...settings import Settings
from ..base import Family, FixedFamily


@dataclass(frozen=True, kw_only=True)
class MultivariateLinearFamily(FixedFamily):
    """`place` takes the whole sample. `like` is the family of one input whose functions it is made of."""

    place: Callable[[Any, int, Settings], Basis]
    like: Family
    adds_constant: bool = False

    def placed(self, dataset: Dataset, count: int, settings: Settings) -> Basis:
        return self.place(dataset, count, settings)

    def n_params(self, count: int, intercept: bool) -> int:
        return self.usable_count(count) + bool(self.adds_constant and intercept)

    @property
    def options(self) -> tuple[str, ...]:
        return ("ridge", "lasso", *["width"] * bool(self.default_width))

    def sketch(self, x: Array) -> Array:
        return self.like.sketch(x)
