"""How well a fit does on points that it has not seen, by cross-validation."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_several, as_vector, as_whole
from ..data.dataset import Dataset, as_dataset
from ..errors import InputError, public
from ..families import get_family
from ..families.base import Family
from ..losses import get_loss
from ..losses.base import Loss
from ..losses.squared import SQUARED
from ..memory import FORGET, Memory
from ..settings import Settings
from .fitting import as_settings, fit_counts

FOLDS = 5


class CrossValidation(NamedTuple):
    """The errors of one count on held-out points."""

    size: int  # the count that was fitted
    mse: float  # over all the points
    fold_mse: Array

    @property
    def standard_error(self) -> float:
        """Of `mse`, from its spread between the folds."""
        return float(self.fold_mse.std(ddof=1) / np.sqrt(len(self.fold_mse)))


@public
def cross_validate(
    x: ArrayLike,
    y: ArrayLike,
    family: str | Family,
    counts: Iterable[int],
    *,
    folds: int | ArrayLike = FOLDS,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
    **options: Any,
) -> list[CrossValidation]:
    """Estimate each count's error on unseen points, by predicting each fold from a fit to the others.

    Adaptive units are learned afresh without each fold. Every fit uses the whole sample's domain.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. Dates count as days since 1970-01-01.
    family : str or Family
        A name in `FAMILIES`, such as "legendre" or "adaptive-sigmoid", or what `unit_family` returns.
    counts : iterable of int
        The numbers of functions to try.
    folds : int or array_like, default 5
        How many folds to make, or a number for each point that names its fold. Given how many, neighbours
        in x go to different folds at random (by the option `seed`), whatever the order of the rows.
    domain : (float, float), optional
        The interval that the basis is laid over. By default it is the range of x.
    weights : array_like, optional
        One for each point, proportional to 1 / variance. Points of weight 0 are left out.
    log_y : bool, default False
        Whether to fit ln y. Predictions, bands and exports are still of y, and BIC stays comparable.
    **options
        Any other options of `fit`.

    Returns
    -------
    list of CrossValidation
        For each count, its `size`, `mse`, `standard_error` and `fold_mse`.

    Examples
    --------
    >>> import abf_core as abf
    >>> noisy = abf.sample_target(abf.parse("x^2"), noise=0.02)
    >>> line, parabola = abf.cross_validate(noisy.x, noisy.y, "legendre", [2, 3])
    >>> parabola.mse < line.mse
    True
    """
    counts = as_several(counts, "counts")
    sample = as_dataset(x, y, domain, weights, log_y)
    kind, settings = get_family(family, sample.inputs, options.pop("layers", 1)), as_settings(**options)
    if isinstance(folds, Iterable):
        labels = as_vector(folds, "folds")
        if len(labels) != np.size(y):
            raise InputError(f"There are {len(labels):,} fold numbers for {np.size(y):,} points.")
        labels = labels if weights is None else labels[as_vector(weights, "weights") > 0]
        if labels.min() == labels.max():
            raise InputError("folds must name at least two different folds.")
    else:
        sample = sample.ordered
        labels = assign_folds(sample.n, as_whole(folds, "folds", 2, sample.n), settings.seed)
    return held_out(sample, labels, kind, counts, settings, FORGET)


def assign_folds(n: int, folds: int, seed: int) -> np.ndarray:
    """A fold for each of n points in order of x. Each run of `folds` neighbours has one point of each."""
    runs = np.tile(np.arange(folds), (-(-n // folds), 1))
    return np.random.default_rng(seed).permuted(runs, axis=1).ravel()[:n]


def held_out(
    sample: Dataset,
    labels: np.ndarray,
    family: Family,
    counts: Sequence[int],
    settings: Settings,
    memory: Memory,
    metric: Loss = SQUARED,
) -> list[CrossValidation]:
    """Cross-validate with arguments that are objects, and average the errors that `metric` computes."""
    masses = sample.row_weights
    folds = np.unique(labels)

    sums = np.array(  # folds × counts
        [
            memory.step(_fold_errors, sample, labels, fold, family, counts, settings, metric, memory=memory)
            for fold in folds.tolist()
        ]
    )
    sums[np.isnan(sums)] = np.inf  # an overflow
    sizes = np.array([masses[labels == fold].sum() for fold in folds])
    return [
        CrossValidation(count, float(column.sum() / sizes.sum()), column / sizes)
        for count, column in zip(counts, sums.T, strict=True)
    ]


def _fold_errors(
    sample: Dataset,
    labels: np.ndarray,
    fold: float,
    family: Family,
    counts: Sequence[int],
    settings: Settings,
    metric: Loss,
    *,
    memory: Memory,
) -> list[float]:
    test = sample.take(labels == fold)
    fits = fit_counts(sample.take(labels != fold), family, counts, settings, memory)
    with np.errstate(over="ignore", invalid="ignore"):
        return [float(test.row_weights @ metric.compute_errors(test.y - fit.curve(test.x))) for fit in fits]


def validated_error(
    sample: Dataset,
    family: Family,
    count: int,
    settings: Settings,
    seed: int,
    memory: Memory,
) -> float:
    """With the usual folds: the RMSE, a robust fit's mean absolute error, or the share of wrong classes."""
    labels = assign_folds(sample.n, min(FOLDS, sample.n), seed)
    loss = get_loss(settings.loss)
    return loss.summarize_errors(
        held_out(sample.ordered, labels, family, [count], settings, memory, loss)[0].mse
    )
