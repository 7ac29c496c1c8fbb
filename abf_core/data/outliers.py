"""Winsorising isolated outliers, judged by their neighbours and independently of any model.

A convex robust loss bounds an outlier's gradient but not its loss, so a flexible model would still gain by
spending a unit on it. A winsorised outlier keeps its side of the curve, and offers almost no such gain.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigvalsh
from scipy.spatial import KDTree
from scipy.special import ndtri

from ..arrays import Array
from ..peaks import highest_peaks
from .dataset import Dataset
from .spacing import find_distinct_rows

NEIGHBOUR_COUNT = 4  # on each side, so that up to four adjacent outliers are found
LINE_THRESHOLD = 3.5  # this and the next two are in standard deviations of the local residuals
POLYNOMIAL_THRESHOLD = 6.0
WINSORISED_DISTANCE = 2.5
EXTRAPOLATION_FACTOR = 4.0  # on the thresholds at either end, where a steep target looks like an outlier
MAX_PLANE_INPUTS = 10  # with more inputs, a row is compared with its neighbours' mean
MAX_SUSPECTS = 5000  # rows that are tested against a plane
CONCENTRATION = 0.3  # of the variance of random rows, below which apparent outliers are a feature
EXTREME_DISTANCE = 1e3
ROUNDING = 1e-12  # of a prediction: the least noise that is assumed
NORMAL_QUARTILE = float(ndtri(0.75))


def estimate_mad_scale(residuals: Array) -> float:
    """Return `_estimate_deviation`, but no less than the rounding error of the largest residual."""
    return max(_estimate_deviation(residuals), 1e-14 * float(np.abs(residuals).max()))


def _estimate_deviation(residuals: Array) -> float:
    """Return the standard deviation of Gaussian noise with the same median absolute value. It is above 0."""
    magnitudes = np.abs(residuals)
    middle = [(len(magnitudes) - 1) // 2, len(magnitudes) // 2]
    magnitudes.partition(middle)
    return max(float(magnitudes[middle[0]] + magnitudes[middle[1]]) / 2 / NORMAL_QUARTILE, 1e-300)


def winsorize(dataset: Dataset) -> Dataset:
    """Return the sorted dataset, with each outlier's y moved to the edge of the local noise."""
    ordered = dataset.ordered
    if dataset.function or dataset.n <= 2 * NEIGHBOUR_COUNT:
        return ordered
    y = _clip_to_neighbours(ordered) if dataset.inputs == 1 else _clip_to_local_planes(ordered)
    return ordered if np.array_equal(y, ordered.y) else replace(ordered, y=y)


def clip_extreme_outliers(dataset: Dataset) -> Dataset:
    """Return the sorted dataset, with each outlier within EXTREME_DISTANCE ranges of the other rows."""
    ordered = dataset.ordered
    if np.ptp(ordered.y) <= EXTREME_DISTANCE * _estimate_deviation(ordered.y - np.median(ordered.y)):
        return ordered
    winsorised = dataset.get_derived(winsorize).y
    limit = EXTREME_DISTANCE * np.ptp(winsorised) or np.inf
    return replace(ordered, y=ordered.y.clip(winsorised - limit, winsorised + limit))


def _clip_to_local_planes(dataset: Dataset) -> Array:
    """Test the rows farthest from their neighbours' median against a plane through the neighbours."""
    y = dataset.y
    inputs = (dataset.X - dataset.X.mean(axis=0)) / np.maximum(dataset.X.std(axis=0), 1e-300)
    plane_inputs = dataset.inputs if dataset.inputs <= min(MAX_PLANE_INPUTS, dataset.n // 4) else 0
    neighbours = _find_neighbours(inputs, min(2 * (plane_inputs + NEIGHBOUR_COUNT) + 2, dataset.n - 1))
    medians = np.median(y[neighbours], axis=1)
    deviations = np.median(np.abs(y[neighbours] - medians[:, None]), axis=1) / NORMAL_QUARTILE
    deviations = np.maximum(deviations, np.median(deviations) + ROUNDING * np.abs(medians) + 1e-300)
    ratios = np.abs(y - medians) / deviations
    suspects = np.argsort(ratios, kind="stable")[-MAX_SUSPECTS:]
    trusted_y = np.where(ratios > POLYNOMIAL_THRESHOLD, medians, y)

    offsets = inputs[neighbours[suspects], :plane_inputs] - inputs[suspects, None, :plane_inputs]
    offsets /= np.abs(offsets).max(axis=(1, 2), keepdims=True, initial=1e-300)
    design = np.insert(offsets, 0, 1.0, axis=2)
    predictions, misfits, inflations = _predict_locally(design, trusted_y[neighbours[suspects]])
    precisions = np.sqrt(dataset.row_weights[suspects])
    noise = np.median(misfits * precisions) / precisions + ROUNDING * np.abs(predictions)
    scales = np.maximum(misfits, noise) * inflations
    is_outlier = np.abs(y[suspects] - predictions) > POLYNOMIAL_THRESHOLD * scales
    if _is_concentrated(inputs, suspects[is_outlier]):
        return y
    limits = WINSORISED_DISTANCE * scales
    clipped = y.copy()
    clipped[suspects[is_outlier]] = y[suspects].clip(predictions - limits, predictions + limits)[is_outlier]
    return clipped


def _is_concentrated(inputs: Array, rows: np.ndarray) -> bool:
    """Return whether the rows vary far less in some direction than random ones, as on a narrow ridge."""
    input_count = inputs.shape[1]
    if len(rows) <= 2 * input_count:
        return False
    covariance = np.cov(inputs.T) + 1e-9 * np.eye(input_count)
    min_ratio = eigvalsh(np.cov(inputs[rows].T) + 1e-9 * np.eye(input_count), covariance)[0]
    expected_ratio = (1 - np.sqrt(input_count / len(rows))) ** 2  # Marchenko and Pastur's lower edge
    return bool(min_ratio < CONCENTRATION * expected_ratio)


def _find_neighbours(inputs: Array, count: int) -> np.ndarray:
    """Return the indices of `count` other rows near each row. In many inputs the search is approximate."""
    slack = max(inputs.shape[1] - 2, 0) ** 2 / 8
    indices = KDTree(inputs).query(inputs, count + 1, eps=slack)[1]
    is_self = indices == np.arange(len(inputs))[:, None]
    is_self[:, -1] |= ~is_self.any(axis=1)  # among many equal rows, a row may not find itself
    return indices[~is_self].reshape(-1, count)


def _predict_locally(design: Array, y: Array) -> tuple[Array, Array, Array]:
    """Fit y, of shape (suspects, neighbours), by each suspect's design matrix, whose first column is 1.

    Return the intercepts, the residuals' standard deviations, and the factors by which the error of
    predicting a new row exceeds those.
    """
    neighbour_count, term_count = design.shape[1:]
    inverses = np.linalg.inv(design.mT @ design + 1e-12 * np.eye(term_count))
    levels = y.mean(axis=1)
    centred = (y - levels[:, None])[..., None]
    coefficients = inverses @ design.mT @ centred
    residual_norms = np.linalg.norm(centred - design @ coefficients, axis=(1, 2))
    misfits = residual_norms / np.sqrt(neighbour_count - term_count)
    return levels + coefficients[:, 0, 0], misfits, np.sqrt(1 + inverses[:, 0, 0])


def _clip_to_neighbours(dataset: Dataset) -> Array:
    # Rows with the same x are sorted by y, which would make noise look like a trend.
    order = np.lexsort([np.random.default_rng(0).random(dataset.n), dataset.x])
    x = dataset.x[order]
    y = dataset.y[order]
    precisions = np.sqrt(dataset.row_weights[order])
    noise = _estimate_deviation(_compute_chord_residuals(x, y) * precisions[1:-1]) / precisions
    by_lines = _clip_to_local_lines(x, y, noise)
    noise = np.maximum(noise, ROUNDING * np.abs(by_lines))
    clipped = np.empty(dataset.n)
    clipped[order] = _clip_to_local_cubics(x, y, by_lines, noise)
    return np.where(_is_replicated(dataset, noise), dataset.y, clipped)


def _is_replicated(dataset: Dataset, noise: Array) -> np.ndarray:
    """Flag the rows that agree with the median of several at the same x."""
    starts = find_distinct_rows(dataset)
    counts = np.diff(starts, append=dataset.n)
    medians = (dataset.y[starts + (counts - 1) // 2] + dataset.y[starts + counts // 2]) / 2
    return (counts > 1).repeat(counts) & (
        np.abs(dataset.y - medians.repeat(counts)) <= LINE_THRESHOLD * noise
    )


def _compute_chord_residuals(x: Array, y: Array) -> Array:
    """Return each inner y less the chord between its neighbours, scaled to the variance of the noise."""
    spans = x[2:] - x[:-2]
    fractions = np.divide(x[1:-1] - x[:-2], spans, out=np.full(len(spans), 0.5), where=spans > 0)
    chords = y[:-2] + fractions * (y[2:] - y[:-2])
    return (y[1:-1] - chords) / np.sqrt(1 + fractions**2 + (1 - fractions) ** 2)


def _clip_to_local_lines(x: Array, y: Array, noise: Array) -> Array:
    """Apply Hampel's filter about a constant or the median slope, whichever fits each window better."""
    rows = np.arange(len(x))
    starts = np.clip(rows - NEIGHBOUR_COUNT, 0, len(x) - 2 * NEIGHBOUR_COUNT - 1)
    windows = starts[:, None] + np.arange(2 * NEIGHBOUR_COUNT + 1)
    gaps = np.diff(x)
    slopes = np.divide(np.diff(y), gaps, out=np.zeros(len(gaps)), where=gaps > 0)
    trends = np.median(slopes[windows[:, :-1]], axis=1, keepdims=True) * (x[windows] - x[:, None])
    detrended = np.sort([y[windows], y[windows] - trends])
    medians = detrended[..., NEIGHBOUR_COUNT]
    deviations = np.sort(np.abs(detrended - medians[..., None]))[..., NEIGHBOUR_COUNT]
    predictions = medians[deviations.argmin(axis=0), rows]
    scales = np.maximum(deviations.min(axis=0) / NORMAL_QUARTILE, noise + ROUNDING * np.abs(predictions))
    eccentricities = np.abs(rows - starts - NEIGHBOUR_COUNT) / NEIGHBOUR_COUNT
    thresholds = LINE_THRESHOLD * (1 + (EXTRAPOLATION_FACTOR - 1) * eccentricities) * scales
    limits = WINSORISED_DISTANCE * scales * (eccentricities < 1)
    return np.where(
        np.abs(y - predictions) > thresholds, y.clip(predictions - limits, predictions + limits), y
    )


def _clip_to_local_cubics(x: Array, y: Array, clipped: Array, noise: Array) -> Array:
    """Test suspect rows against a cubic through their neighbours, which also follows a curved target.

    `clipped` is y after `_clip_to_local_lines`. The rows that it changed serve as no row's neighbours. At a
    jump or a corner the cubic misses the neighbours too, so the row is kept.
    """
    trusted = np.flatnonzero(clipped == y)
    if len(trusted) <= 2 * NEIGHBOUR_COUNT:
        return clipped
    ratios = np.abs(_compute_chord_residuals(x, clipped)) / noise[1:-1]
    peaks = highest_peaks(ratios)
    suspects = np.union1d([0, len(x) - 1, *np.flatnonzero(clipped != y)], 1 + peaks[ratios[peaks] > 3])
    is_trusted = clipped[suspects] == y[suspects]
    ranks = np.searchsorted(trusted, suspects)
    starts = np.clip(ranks - NEIGHBOUR_COUNT, 0, len(trusted) - 2 * NEIGHBOUR_COUNT - is_trusted)
    indices = starts[:, None] + np.arange(2 * NEIGHBOUR_COUNT)
    neighbours = trusted[indices + (is_trusted[:, None] & (indices >= ranks[:, None]))]

    offsets = x[neighbours] - x[suspects, None]
    design = (offsets / (np.abs(offsets).max(axis=1, keepdims=True) + 1e-300))[..., None] ** np.arange(4)
    predictions, misfits, inflations = _predict_locally(design, y[neighbours])
    scales = np.maximum(misfits, noise[suspects]) * inflations

    is_inner = (offsets[:, 0] < 0) & (offsets[:, -1] > 0)
    thresholds = POLYNOMIAL_THRESHOLD * np.where(is_inner, 1, EXTRAPOLATION_FACTOR) * scales
    is_outlier = (np.abs(clipped[suspects] - predictions) > thresholds) | (is_inner & ~is_trusted)
    # A spare unit could follow the last row at little cost, so at an end the outlier keeps no side.
    limits = WINSORISED_DISTANCE * scales * is_inner
    is_near_line = ~is_inner & (np.abs(clipped[suspects] - predictions) < WINSORISED_DISTANCE * scales)
    predictions = np.where(is_near_line, clipped[suspects], predictions)
    result = clipped.copy()
    result[suspects[is_outlier]] = y[suspects].clip(predictions - limits, predictions + limits)[is_outlier]
    return result
