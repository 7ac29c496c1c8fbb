"""A least-squares problem in one input, reduced to a short one with the same SSE for all weights.

Where each basis function is a polynomial on each of some cells, exactly or to rounding, a cell's points
enter only through the triangular factor of their polynomial design. The basis is then needed at a few nodes
per cell. Any other tall problem is factorised block by block.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebpts2, chebvander
from scipy.linalg import lapack

from ..arrays import Array
from ..curves.basis import Basis, blocks
from ..data.dataset import Dataset
from ..errors import InputError
from .design import triangle, triangular_system

FEW_POINTS = 1500  # up to here the plain design matrix is the quickest
SMOOTH_DEGREE = 15
SMOOTH_TOLERANCE = 1e-11  # on a series' last two terms; the first term left out is smaller again


def least_squares_system(dataset: Dataset, basis: Basis) -> Array:
    """[A | b] with |A w - b|² equal to the SSE of the weights w / basis.scales. It is upper triangular."""
    with np.errstate(over="ignore", invalid="ignore"):
        system = _by_cells(dataset, basis) if dataset.n > FEW_POINTS and dataset.inputs == 1 else None
        if system is None:
            system = _by_blocks(dataset, basis)
    if not np.isfinite(system).all():
        raise InputError("The basis overflows at these points: they lie too far outside the domain.")
    return system


def _by_blocks(dataset: Dataset, basis: Basis) -> Array:
    if dataset.n <= FEW_POINTS:
        dataset = dataset.ordered  # an ill-conditioned basis would magnify the order's effect on rounding
    parts, scales = map(dataset.take, blocks(dataset.n, basis.size)), basis.scales
    return triangular_system((basis.design_matrix(part.x), scales, part.y, part.weights) for part in parts)


@dataclass(frozen=True, eq=False)
class CellFactors:
    """A sample summarised on cells. A long cell has several runs of points, each with its own factor."""

    nodes: Array  # cells × (degree + 1)
    to_series: Array  # cells × (degree + 1) × (degree + 1): from values at the nodes to Chebyshev weights
    cell: np.ndarray  # the cell of each run
    factors: Array  # runs × (degree + 2) × (degree + 2): R of [T_0 … T_degree | y]

    def series(self, basis: Basis) -> Array:
        """Each basis function's Chebyshev series on each cell: cells × (degree + 1) × size."""
        values = basis.design_matrix(self.nodes.ravel()) / basis.scales
        return self.to_series @ values.reshape(*self.nodes.shape, -1)

    def system(self, series: Array) -> Array:
        rows = np.concatenate([self.factors[:, :, :-1] @ series[self.cell], self.factors[:, :, -1:]], axis=2)
        return triangle(rows.reshape(-1, rows.shape[2]))


def _by_cells(dataset: Dataset, basis: Basis) -> Array | None:
    if pieces := basis.polynomial_pieces():
        cells = summarise(dataset.ordered, *pieces)
        return cells.system(cells.series(basis))
    count = 2 ** math.ceil(math.log2(np.clip(1.5 * basis.detail(dataset.domain), 64, dataset.n)))
    if basis.size <= SMOOTH_DEGREE or dataset.n < 12 * count * (SMOOTH_DEGREE + 1):
        return None
    cells = dataset.get_derived(_summarise_smooth_cells, count)
    series = cells.series(basis)
    resolved = np.abs(series[:, -2:]).max() < SMOOTH_TOLERANCE
    return cells.system(series) if resolved else None


def _summarise_smooth_cells(dataset: Dataset, count: int) -> CellFactors:
    a, b = dataset.domain
    breaks = a + (b - a) * (chebpts2(count + 1) + 1) / 2  # polynomials oscillate fastest near the ends
    return summarise(dataset.ordered, breaks, SMOOTH_DEGREE)


def summarise(dataset: Dataset, breaks: Array, degree: int) -> CellFactors:
    """Summarise ordered points on the cells (break, break] that hold any."""
    x, width = dataset.x, degree + 2
    bounds = np.unique(np.concatenate([[0, dataset.n], np.searchsorted(x, breaks, side="right")]))
    first, last = x[bounds[:-1]], x[bounds[1:] - 1]
    middle, half = first + (last - first) / 2, np.where(last > first, (last - first) / 2, 1.0)
    nodes = middle[:, None] + (last - first)[:, None] / 2 * chebpts1(degree + 1)
    to_series = chebvander((nodes - middle[:, None]) / half[:, None], degree)
    apart = (np.diff(nodes) > 0).all(axis=1)  # in a cell a few roundings wide, nodes coincide
    to_series[apart] = np.linalg.inv(to_series[apart])
    if not apart.all():
        to_series[~apart] = np.linalg.pinv(to_series[~apart])
    to_series[first == last] = np.diag(np.eye(degree + 1)[0])  # at one point, a function is a constant
    owners, factors = [], []
    for rows in blocks(dataset.n, width):
        part = dataset.take(rows)
        cuts = np.clip(bounds - rows.start, 0, part.n)
        lengths = np.diff(cuts)
        local = np.empty((part.n, width), order="F")
        local[:, :-1] = chebvander((part.x - middle.repeat(lengths)) / half.repeat(lengths), degree)
        local[:, -1] = part.y
        if part.weights is not None:
            local *= np.sqrt(part.weights)[:, None]
        owners.append(np.flatnonzero(lengths))
        factors.append(np.zeros((len(owners[-1]), width, width)))
        for factor, (start, stop) in zip(factors[-1], pairwise(np.unique(cuts).tolist()), strict=True):
            factor[: stop - start] = lapack.dgeqrf(local[start:stop])[0][:width]
    return CellFactors(nodes, to_series, np.concatenate(owners), np.triu(np.concatenate(factors)))
