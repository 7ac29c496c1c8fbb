"""Steps in several inputs, placed greedily: each split lowers the SSE most, given those before it."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..curves.boxes import Boxes
from ..data.dataset import Dataset


class Split(NamedTuple):
    input: int
    place: float
    leaf: int = 0  # of a tree. Its left part keeps the number, and its right part takes the next free one


class _Sorted(NamedTuple):
    """The points, with the order in which each input rises: inputs × points."""

    x: Array
    y: Array
    weights: Array
    orders: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> "_Sorted":
        points = dataset.ordered
        weights = np.ones(points.n) if points.weights is None else points.weights / points.weights.mean()
        x, y = np.ascontiguousarray(points.x.T), points.y - np.average(points.y, weights=weights)
        return cls(x, y / (np.abs(y).max() or 1), weights, np.argsort(x, axis=1, kind="stable"))

    def gaps(self, orders: np.ndarray) -> np.ndarray:
        """Where an input rises from one point to the next."""
        values = np.take_along_axis(self.x, orders, axis=1)
        return values[:, 1:] > values[:, :-1]

    def best(self, orders: np.ndarray, gains: Array) -> tuple[float, Split]:
        """The gap with the highest gain. A negative gain marks one that cannot be used."""
        if not gains.size:
            return -1.0, Split(0, 0.0)
        j, k = divmod(int(gains.argmax()), gains.shape[1])
        low, high = self.x[j, orders[j, k : k + 2]].tolist()
        return float(gains[j, k]), Split(j, middle if (middle := (low + high) / 2) < high else low)


def tree_splits(dataset: Dataset, count: int) -> list[Split]:
    """Of a regression tree that grows at its best leaf. There are fewer once no leaf can be split."""
    points = _Sorted.of(dataset)

    def best_in(orders: np.ndarray) -> tuple[float, Split]:
        masses = np.cumsum(points.weights[orders], axis=1)
        sums = np.cumsum((points.weights * points.y)[orders], axis=1)
        shares = masses[:, :-1] / masses[:, -1:]
        gains = (sums[:, :-1] - shares * sums[:, -1:]) ** 2 / (masses[:, :-1] * (1 - shares) + 1e-300)
        return points.best(orders, np.where(points.gaps(orders) & (shares < 1), gains, -1))

    leaves, splits = [points.orders], list[Split]()
    offers = [best_in(points.orders)]
    while len(splits) < count:
        leaf = max(range(len(leaves)), key=lambda k: offers[k][0])
        (gain, split), orders = offers[leaf], leaves[leaf]
        if gain < 0:
            break
        right = points.x[split.input][orders] > split.place
        leaves[leaf], new = (orders[side].reshape(len(orders), -1) for side in (~right, right))
        leaves.append(new)
        offers[leaf] = best_in(leaves[leaf])
        offers.append(best_in(new))
        splits.append(split._replace(leaf=leaf))
    return splits


def stump_splits(dataset: Dataset, count: int) -> list[Split]:
    """Of a sum of steps. Each is judged with all the weights fitted afresh."""
    points = _Sorted.of(dataset)
    roots = np.sqrt(points.weights)

    def to_the_left(column: Array) -> Array:
        sums = (roots * column).take(points.orders[:, :-1])
        return np.cumsum(sums, axis=1, out=sums)

    basis, splits = np.empty((count, dataset.n)), list[Split]()  # its rows are orthonormal
    # For the step at each gap: its product with the residuals, and its square outside the basis.
    products, squares, new = (
        to_the_left(roots * points.y),
        to_the_left(roots) * points.gaps(points.orders),
        roots,
    )
    gains, floor = np.empty_like(squares), 1e-9 + 1e-12 * dataset.n**1.5
    for k in range(count):
        new = new - basis[:k] @ new @ basis[:k]
        basis[k] = new / np.linalg.norm(new)
        overlaps, share = to_the_left(basis[k]), basis[k] @ (roots * points.y)
        for j, overlap in enumerate(overlaps):  # an input at a time, which the processor's cache can hold
            products[j] -= share * overlap
            squares[j] -= overlap**2
            gains[j] = np.where(squares[j] > floor, products[j] ** 2 / np.maximum(squares[j], floor), -1)
        gain, split = points.best(points.orders, gains)
        if gain < 0:
            break
        splits.append(split)
        new = roots * (points.x[split.input] > split.place)
    return splits


def leaves_of(splits: list[Split], inputs: int, intercept: bool) -> Boxes:
    lows, highs = (np.full((len(splits) + 1, inputs), end) for end in (-np.inf, np.inf))
    for new, (j, place, leaf) in enumerate(splits, 1):
        lows[new], highs[new] = lows[leaf], highs[leaf]
        lows[new, j] = highs[leaf, j] = place
    return Boxes(lows, highs, tuple(split[:2] for split in splits), tiled=True)


def stumps_of(splits: list[Split], inputs: int, intercept: bool) -> Boxes:
    first = int(intercept or not splits)
    lows = np.full((len(splits) + first, inputs), -np.inf)
    for k, (j, place, _) in enumerate(splits, first):
        lows[k, j] = place
    return Boxes(lows, np.full_like(lows, np.inf), tuple(split[:2] for split in splits), tiled=False)
