"""Smaller versions of a sorted dataset, on which a search explores before it uses all rows."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from .dataset import Dataset
from .features import find_strongest_bump
from .spacing import find_distinct_rows

MIN_REDUCTION = 1.5  # a dataset is not subsampled to save less than this factor
MAX_REFINED_BUMPS = 3
STRATA_PER_BUMP = 16
MIN_BUMP_GAIN = 40.0  # in units of the residual variance; Gaussian noise reaches about 25 on a million rows


def merge_rows(dataset: Dataset, starts: np.ndarray) -> Dataset:
    """Replace each run of rows, from one of `starts` to the next, by its weighted mean and total weight."""
    x = average_runs(dataset.x, dataset.row_weights, starts)[0]
    y, weights = average_runs(dataset.y, dataset.row_weights, starts)
    return Dataset(x[:, None], y, dataset.box, weights)


def average_runs(values: Array, weights: Array, starts: np.ndarray) -> tuple[Array, Array]:
    """Return the weighted mean and the total weight of each run, from one of `starts` to the next."""
    totals = np.add.reduceat(weights, starts)
    firsts = values[starts]  # measured from the first value, equal values have exactly their own mean
    deviations = values - firsts.repeat(np.concatenate([starts[1:], [len(values)]]) - starts)
    return firsts + np.add.reduceat(weights * deviations, starts) / totals, totals


def merge_ties(dataset: Dataset) -> Dataset:
    """Merge the rows that have the same x, which changes every curve's SSE by the same constant."""
    starts = find_distinct_rows(dataset)
    return merge_rows(dataset, starts) if len(starts) < dataset.n else dataset


def merge_duplicates(dataset: Dataset) -> Dataset:
    """Merge the rows that have the same inputs and y, and add up their weights."""
    rows = np.column_stack([dataset.X, dataset.y])
    starts = np.flatnonzero(np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)]))
    return replace(dataset.take(starts), weights=np.add.reduceat(dataset.row_weights, starts))


def build_levels(
    dataset: Dataset, sizes: tuple[int, ...], averages_bins: bool, allows_merging: bool
) -> list[Dataset]:
    """Return ever larger subsamples of about these sizes, as far as they save work, and then the dataset."""
    sizes = tuple(size for size in sizes if dataset.n > MIN_REDUCTION * size)
    if dataset.inputs > 1:
        order = dataset.get_derived(_shuffle_rows)
        return [*(dataset.take(order[:size]) for size in sizes), dataset]
    if averages_bins and allows_merging:
        return [*(merge_bins(dataset, size) for size in sizes), dataset]
    return [*(select_rows(dataset, size, allows_merging) for size in sizes), dataset]


def _shuffle_rows(dataset: Dataset) -> np.ndarray:
    return np.random.default_rng(0).permutation(dataset.n)


def merge_bins(dataset: Dataset, bin_count: int) -> Dataset:
    """Return the means of about `bin_count` bins, which average the noise but hide finer features."""
    return merge_rows(dataset, _find_strata(dataset, bin_count))


def select_rows(dataset: Dataset, row_count: int, is_reweighted: bool) -> Dataset:
    """Return a stratified sample of about `row_count` rows that includes both ends.

    The strata are finer around narrow bumps of y. Each contributes a random row, since evenly spaced rows
    would alias a fast wave. If `is_reweighted`, that row gets the total weight of its stratum.
    """
    starts = np.union1d(_find_strata(dataset, row_count), [1, dataset.n - 1])
    for _ in range(MAX_REFINED_BUMPS):
        residuals = dataset.y - merge_rows(dataset, starts).y.repeat(np.diff(starts, append=dataset.n))
        bump = find_strongest_bump(dataset, residuals)
        if not bump.gain > MIN_BUMP_GAIN * dataset.sum_of_squares(residuals) / dataset.n:
            break
        edges = bump.start + bump.length * np.linspace(-2, 3, STRATA_PER_BUMP)
        starts = np.union1d(starts, np.clip(edges.round().astype(int), 0, dataset.n - 1))
    offsets = np.diff(starts, append=dataset.n) * np.random.default_rng(0).random(len(starts))
    selected = dataset.take(starts + offsets.astype(int))
    if not is_reweighted:
        return selected
    return replace(selected, weights=np.add.reduceat(dataset.row_weights, starts))


def _find_strata(dataset: Dataset, count: int) -> np.ndarray:
    """Return the first rows of about `count` runs of equal length, split further where x is sparse."""
    x = dataset.x
    starts = np.arange(0, dataset.n, -(-dataset.n // count))
    edges = np.searchsorted(x, np.linspace(x[0], x[-1], count // 2)[:-1])
    extents = np.diff(x[starts], append=x[-1])
    is_sparse = extents[np.searchsorted(starts, edges, side="right") - 1] > 3 * (x[-1] - x[0]) / count
    return np.union1d(starts, edges[is_sparse])
