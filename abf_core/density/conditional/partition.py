"""Where to cut a parent's domain, so that the child's distribution is about the same within each interval.

The parent is first cut into cells of equal count. Runs of cells are scored by the child's ranks alone, so
skew and outliers do not matter, and dynamic programming picks the best chain of runs.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from ...arrays import Array
from ..observed.sample import Observations
from ..optimisation.splits import best_path

MAX_CELLS = 64
FEWEST_POINTS = 8  # in a cell
MOST_HALVINGS = 9

Run = tuple[int, int]  # its first cell, and the one after its last
CellNumbers = NDArray[np.intp]  # each point's cell


def cell_splits(parent: Observations) -> list[float]:
    """The splits between cells, each midway between two distinct values."""
    n = parent.n
    values, counts = parent.distinct
    cells = int(np.clip(min(1.25 * np.sqrt(n), n / FEWEST_POINTS), 1, MAX_CELLS))
    below = np.cumsum(counts)[:-1]
    if len(values) <= cells:
        gaps = np.arange(len(below))
    else:
        wanted = n * np.arange(1, cells) / cells
        gaps = np.unique(np.rint(np.interp(wanted, below, np.arange(len(below)))).astype(int))
    middles = (values[gaps] + values[gaps + 1]) / 2
    return list(np.where(middles > values[gaps], middles, values[gaps + 1]).tolist())


def runs_of(cells: int) -> list[Run]:
    """Runs of cells, shortest first. The longer a run, the coarser the steps on which it starts and ends."""
    runs = {(0, cells)}
    for step in 2 ** np.arange(cells.bit_length()):
        ends = [*range(0, cells, step), cells]
        runs |= {(i, j) for k, i in enumerate(ends) for j in ends[k + 1 : k + 5]}
    return sorted(runs, key=lambda run: (run[1] - run[0], run))


def best_partition(child: Array, cells: CellNumbers, interval_cost: int) -> tuple[list[int], float]:
    """The cells at which intervals begin and end, and the gain in -BIC/2 over an independent child.

    A run's model is a tree that halves the range of ranks again and again, and pays one parameter for each
    halving that it weights unevenly. Each further interval pays `interval_cost` parameters.
    """
    n, count = len(child), int(cells.max()) + 1
    bins = 2 ** min(MOST_HALVINGS, n.bit_length() - 1)
    rank_bin = np.empty(n, np.intp)
    rank_bin[np.argsort(child, kind="stable")] = np.arange(n) * bins // n
    before = np.bincount((cells + 1) * bins + rank_bin, minlength=(count + 1) * bins)
    before = np.cumsum(before.reshape(-1, bins), axis=0)
    i, j = np.array(runs_of(count)).T
    counts, everywhere = before[j] - before[i], before[-1]
    parameter = np.log(n) / 2
    gains = -interval_cost * parameter * (i > 0)
    while len(everywhere) > 1:
        terms = xlogy(counts, counts / everywhere)
        counts, everywhere = counts[:, ::2] + counts[:, 1::2], everywhere[::2] + everywhere[1::2]
        uneven = terms[:, ::2] + terms[:, 1::2] - xlogy(counts, counts / everywhere)
        gains += np.maximum(uneven - parameter, 0).sum(axis=1)
    table = np.full((count + 1, count + 1), -np.inf)
    table[i, j] = gains
    return best_path(table, range(1, count + 1))
