"""A density for each of a parent's cells, as an average over all partitions of the cells into runs.

Each run is fitted on the same pieces, at a ladder of levels. Partitions and levels are weighted by
exp((ln L - p/2)/2). That is gentler than Akaike's weights, since blending many overlapping runs cancels
most of their noise.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ...arrays import Array
from ...memory import Memory, fingerprint
from ..model.bases import DensityBasis, chebyshev_points, unit
from ..model.motbf import Density
from ..model.piece import Piece
from ..optimisation.shapes import exactly_lifted, nearly_lifted, rough_shapes
from ..optimisation.solver import width
from .partition import CellNumbers, Run, runs_of

LADDER = (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 30)
PATIENCE = 4  # rungs without a better AIC, after which a run stops climbing
NODES = 161  # the points of a piece are binned on these
BATCH = 14  # runs in one remembered step


class RunFits(NamedTuple):
    """For each run on one piece: the log of its levels' total weight, and their average shape."""

    evidence: list[float]
    shapes: list[list[float]]


@dataclass(frozen=True, eq=False)
class BinnedPiece:
    """The points of one piece, as t, with the cell of each."""

    t: Array
    cells: CellNumbers
    n_cells: int
    basis: DensityBasis
    floor: float

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.t, self.cells, self.n_cells, self.basis, self.floor))

    def counts(self, runs: list[Run]) -> Array:
        """runs × NODES."""
        i, j = np.array(runs).T
        return np.maximum(self._counts_before[j] - self._counts_before[i], 0)

    def fit(self, runs: list[Run]) -> RunFits:
        counts, levels = self.counts(runs), np.array(LADDER)
        n = np.rint(counts.sum(axis=1))
        fits = np.full((len(runs), len(LADDER)), -np.inf)
        thetas = np.zeros((len(runs), len(LADDER), LADDER[-1] + 1))
        fits[:, 0], thetas[:, 0, 0] = 0, 1
        for rung, level in enumerate(LADDER[1:], 1):
            climbing = (level <= n / 2) & ((rung <= 5) | ((fits - levels).argmax(axis=1) >= rung - PATIENCE))
            if not climbing.any():
                break
            weights = counts[climbing]
            used = weights.any(axis=0)
            points, weights = self._design[used], weights[:, used]
            rough = rough_shapes(self.basis, points, weights, np.full(len(weights), level), self.floor)
            shapes = thetas[climbing, rung, : level + 1] = nearly_lifted(self.basis, rough, self.floor)
            values = np.maximum(shapes @ points[:, : level + 1].T, self.floor)
            fits[climbing, rung] = (weights * np.log(values)).sum(axis=1)
        merit = (fits - (levels + 1) / 2) / 2
        evidence = np.logaddexp.reduce(merit, axis=1)
        averages = np.einsum("rl,rlk->rk", np.exp(merit - evidence[:, None]), thetas)
        return RunFits(evidence=evidence.tolist(), shapes=averages.tolist())

    @cached_property
    def _counts_before(self) -> Array:
        """The points of all earlier cells, each shared between two nodes: (cells + 1) × NODES."""
        position = np.interp(self.t, chebyshev_points(NODES), np.arange(NODES))
        node = np.minimum(position.astype(int), NODES - 2)
        share = position - node
        index, size = (self.cells + 1) * NODES + node, (self.n_cells + 1) * NODES
        counts = np.bincount(index, 1 - share, size) + np.bincount(index + 1, share, size)
        return np.cumsum(counts.reshape(-1, NODES), axis=0)

    @cached_property
    def _design(self) -> Array:
        return self.basis.design(chebyshev_points(NODES), width(LADDER[-1]))


def cell_densities(
    values: Array, cells: CellNumbers, overall: Density, memory: Memory
) -> tuple[Density, ...]:
    """The density of the values in each cell, on the pieces of their `overall` density."""
    memory = memory.given(values, cells, overall.basis, overall.domain, overall.splits)
    return tuple(
        Density(
            tuple(
                Piece(piece.basis, piece.domain, mass, np.array(shape), len(shape) - 1)
                for piece, (mass, *shape) in zip(overall.pieces, row, strict=True)
            ),
            "ml",
            overall.n_params,
        )
        for row in memory.step(_blended, values=values, cells=cells, overall=overall, memory=memory)
    )


def _blended(values: Array, cells: CellNumbers, overall: Density, memory: Memory) -> list[list[list[float]]]:
    """For each cell and piece, the mass and then the shape."""
    n_cells, floor, basis = int(cells.max()) + 1, 1 / (len(values) + 1), overall.pieces[0].basis
    runs, piece_of = runs_of(n_cells), np.searchsorted(overall.splits, values, side="right")
    counts, shapes, evidence = [], [], np.zeros(len(runs))
    for k, piece in enumerate(overall.pieces):
        own = piece_of == k
        binned = BinnedPiece(unit(values[own], piece.domain), cells[own], n_cells, basis, floor)
        steps = [memory.step(binned.fit, runs[start : start + BATCH]) for start in range(0, len(runs), BATCH)]
        counts.append(binned.counts(runs).sum(axis=1))
        shapes.append(np.concatenate([step.shapes for step in steps]))
        evidence += np.concatenate([step.evidence for step in steps])
    # One more point is shared among the pieces, so that a piece which a run leaves empty keeps some mass.
    masses = np.array(counts) + np.array([[piece.mass] for piece in overall.pieces])
    masses /= masses.sum(axis=0)
    evidence += xlogy(counts, masses).sum(axis=0) / 2

    series = np.einsum("cr,pr,prk->cpk", _run_weights(runs, evidence), masses, shapes, optimize=True)
    return [
        [
            [theta[0], *exactly_lifted(basis, np.trim_zeros(theta, "b") / theta[0], floor).tolist()]
            for theta in row
        ]
        for row in series
    ]


def cell_shares(counts: Array) -> Array:
    """The shares of some kinds of value in each cell, from their counts: both are cells × kinds."""
    runs = runs_of(len(counts))
    i, j = np.array(runs).T
    before = np.cumsum(np.pad(counts, [(1, 0), (0, 0)]), axis=0)
    in_run = before[j] - before[i]
    shares = (in_run + before[-1] / before[-1].sum()) / (in_run.sum(axis=1, keepdims=True) + 1)
    return _run_weights(runs, xlogy(in_run, shares).sum(axis=1) - counts.shape[1]) @ shares


def _run_weights(runs: list[Run], evidence: Array) -> Array:
    """cells × runs: the weight of the partitions in which a run holds a cell. Forward-backward gives them."""
    cells = runs[-1][1]
    i, j = np.array(runs).T
    table = np.full((cells + 1, cells + 1), -np.inf)
    table[i, j] = evidence
    forward, backward = np.zeros((2, cells + 1))
    for k in range(1, cells + 1):
        forward[k] = np.logaddexp.reduce(forward[:k] + table[:k, k])
        backward[-1 - k] = np.logaddexp.reduce(table[-1 - k, -k:] + backward[-k:])
    cell = np.arange(cells)[:, None]
    weights = np.exp(forward[i] + evidence + backward[j] - forward[-1]) * ((i <= cell) & (cell < j))
    return weights / weights.sum(axis=1, keepdims=True)
