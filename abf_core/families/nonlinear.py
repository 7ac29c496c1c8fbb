"""Families whose parameters are found by the shared search, `run_multistart`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..errors import InputError
from ..losses import get_loss
from ..memory import Memory
from ..models.base import SeparableModel
from ..optimize.multistart import Planner, SearchProblem, run_multistart
from ..settings import Settings
from .base import Family


@dataclass(frozen=True, kw_only=True)
class NonlinearFamily(Family):
    """A subclass names its model and its search plan, and restores a curve from stored numbers."""

    adaptive = True
    planner: ClassVar[Planner]

    group: str = "Adaptive"

    @abstractmethod
    def create_model(self, dataset: Dataset, count: int, settings: Settings) -> SeparableModel: ...

    def create_search(self, dataset: Dataset, settings: Settings, memory: Memory) -> SearchProblem:
        model = self.create_model(dataset, 1, settings)
        loss = get_loss(settings.loss)
        return SearchProblem(model, type(self).planner, dataset, loss, settings.effort, settings.seed, memory)

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        search = self.create_search(dataset, settings, memory)
        results = run_multistart(search, max(counts, default=0))
        return [search.build_curve(count, results[count - 1].best) for count in counts]

    def check(self, counts: Sequence[int], settings: Settings) -> None:
        super().check(counts, settings)
        if settings.ridge and settings.loss != "squared":
            raise InputError("Weight decay, which is the ridge of adaptive units, needs the squared loss.")

    @property
    def searched(self) -> bool:
        return True

    @property
    def needs_compilation(self) -> bool:
        return self.searched


def split_record(record: Array, *lengths: int) -> list[Array]:
    """Split a stored parameter vector into parts of these lengths."""
    if len(record) != sum(lengths):
        raise InputError(
            f"The stored parameter vector has length {len(record)}; "
            f"expected {sum(lengths)} for this family and count."
        )
    return np.split(record.copy(), np.cumsum(lengths)[:-1])
