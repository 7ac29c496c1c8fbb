"""Steps in several inputs that learn their places: a regression tree, and a sum of stumps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...arrays import Array
from ...curves.boxes import Boxes
from ...curves.curve import Curve
from ...data.dataset import Dataset
from ...losses import get_loss
from ...memory import Memory
from ...optimize.linear_losses import solve_coefficients
from ...optimize.splits import Split, leaves_of, stump_splits, stumps_of, tree_splits
from ...settings import Settings
from ..base import Family
from ..step import ADAPTIVE_STEP

GROWN_TOGETHER = 16  # splits, so that neighbouring counts share one search


@dataclass(frozen=True, kw_only=True)
class SplitFamily(Family):
    """The count is the number of splits. They are placed by least squares, whatever the loss."""

    adaptive = True
    max_count = 100
    most_searched = 60

    search: Callable[[Dataset, int], list[Split]]
    boxes: Callable[[list[Split], int, bool], Boxes]
    needs_constant: bool = False
    group: str = "Adaptive"

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        loss, most = get_loss(settings.loss), -(-max(counts, default=1) // GROWN_TOGETHER) * GROWN_TOGETHER
        splits = memory.step(self.search, loss.get_search_dataset(dataset), most)
        bases = (self.boxes(splits[:count], dataset.inputs, bool(settings.intercept)) for count in counts)
        return [solve_coefficients(dataset, [basis], loss, settings)[0] for basis in bases]

    def n_params(self, count: int, intercept: bool) -> int:
        return 2 * count + bool(intercept or self.needs_constant)

    @property
    def options(self) -> tuple[str, ...]:
        return ()

    def sketch(self, x: Array) -> Array:
        return ADAPTIVE_STEP.sketch(x)


def tree(inputs: int) -> Family:
    return SplitFamily(
        name="tree",
        label="Regression tree",
        about="Each split cuts one box in two along one input, and each box gets its own level.",
        inputs=inputs,
        search=tree_splits,
        boxes=leaves_of,
        needs_constant=True,
    )


def stumps(inputs: int) -> Family:
    return SplitFamily(
        name="adaptive-step",
        label="Sum of stumps",
        about="Steps along one input each, added up as boosting adds them. It is blind to interactions.",
        inputs=inputs,
        search=stump_splits,
        boxes=stumps_of,
    )
