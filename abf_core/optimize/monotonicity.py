"""The rule by which a larger or a more thorough fit replaces a simpler one, so that the loss never rises."""

import math
from typing import NamedTuple

from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..losses.base import Loss

MIN_GAIN = 1e-6  # as a fraction of the loss; rounding could reverse less
MIN_ROBUST_GAIN = 0.05  # on the winsorised rows; it prevails over a reported loss that an outlier dominates


class LossValues(NamedTuple):
    """A curve's loss on the rows as given, and on those that a search sees. Outliers make them differ."""

    reported: float = math.inf
    searched: float = math.inf


def measure_loss(dataset: Dataset, loss: Loss, curve: Curve) -> LossValues:
    """Return the values of a finished curve, with infinity in place of NaN."""
    searched_rows = loss.get_search_dataset(dataset)
    reported = loss.compute_value(dataset, curve)
    searched = reported if searched_rows is dataset.ordered else loss.compute_value(searched_rows, curve)
    return LossValues(*(value if value < math.inf else math.inf for value in (reported, searched)))


def is_improvement(new: LossValues, old: LossValues, min_gain: float = MIN_GAIN) -> bool:
    """Return whether `new` should replace `old`. A negative `min_gain` lets it be slightly worse."""
    if new.searched < (1 - MIN_ROBUST_GAIN) * old.searched:
        return True
    return (
        new.searched < (1 - min_gain) * old.searched and new.reported <= max(1 - min_gain, 1) * old.reported
    )
