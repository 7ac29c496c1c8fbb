"""Penalised least squares in a placed basis: ridge, curvature and lasso, at a given or chosen strength."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..curves.basis import Basis
from ..curves.curvature import curvature_root
from ..curves.curve import Penalty
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..settings import Settings, Strength
from .design import CUT_OFF, pseudo_inverse, triangle, without_level
from .lasso import lasso

STRONGEST = 1e10  # a penalty's size over the design's, past which rounding would drown what it leaves free
GRID, ZOOMS = 49, 3


def penalised(dataset: Dataset, basis: Basis, system: Array, settings: Settings) -> WeightedSum:
    """`system` is the triangular one of this basis, or of a longer one that begins with it."""
    name, size = str(settings.penalty), basis.size
    if system.shape[1] > size + 1:
        system = triangle(np.asfortranarray(system[:, [*range(size), -1]]))
    matrix, right, strength = system[:, :-1], system[:, -1], getattr(settings, name)
    if name == "lasso":
        weights, strength, freedom = lasso(matrix, right, basis.constant_weights, strength, dataset.n)
        penalty = Penalty(name, strength, None)
    elif name == "ridge":
        weights, strength, freedom = _ridge(matrix, right, basis.constant_weights, strength, dataset.n)
        penalty = Penalty(name, strength, _scaled(ridge_root(basis), strength, matrix))
    else:
        root = curvature_root(basis, dataset.domain)
        if strength == "auto":
            spectrum = _generalised_spectrum(matrix, right, root, dataset.n)
            strength = spectrum.best(spectrum.cross_validation)
        penalty = Penalty(name, float(strength), _scaled(root, strength, matrix))
        inverse = pseudo_inverse(matrix, penalty.root)
        weights, freedom = inverse(right[:, None])[:, 0], float((inverse.left**2).sum())
    sse, weights = float(((matrix @ weights - right) ** 2).sum()), weights / basis.scales
    weights.flags.writeable = False
    return WeightedSum(basis, weights, sse, basis, weights, size, freedom, penalty)


def ridge_root(basis: Basis) -> Array:
    """The ridge leaves the constant free, so that a penalised fit moves with a shift in y."""
    constant = basis.constant_weights
    return np.eye(basis.size) - np.outer(constant, constant) / max(float(constant @ constant), 1)


def _scaled(root: Array, strength: float, matrix: Array) -> Array:
    return min(math.sqrt(strength), STRONGEST * np.abs(matrix).max() / (np.abs(root).max() or 1)) * root


def _ridge(
    matrix: Array, right: Array, constant: Array, strength: Strength, n: int
) -> tuple[Array, float, float]:
    """The weights, the strength and the degrees of freedom, all from one singular value decomposition."""
    columns, rest, with_level = without_level(matrix, right, constant)
    inverse = pseudo_inverse(columns)
    parts, ratios = rest @ inverse.left, inverse.strengths**2
    if strength == "auto":
        spectrum = Spectrum(
            ratios, parts**2, _unexplained(rest, inverse.left @ parts, right), n - int(constant.any())
        )
        strength = spectrum.best(spectrum.evidence)
    kept = ratios / (ratios + strength)
    return (
        with_level((kept * parts / inverse.strengths) @ inverse.right),
        float(strength),
        float(kept.sum() + constant.any()),
    )


def _generalised_spectrum(matrix: Array, right: Array, root: Array, n: int) -> "Spectrum":
    """For any quadratic penalty, by the generalised singular value decomposition."""
    balance = np.linalg.norm(matrix) / (np.linalg.norm(root) or 1)
    stacked = pseudo_inverse(np.vstack([matrix, balance * root])).left
    left, cosines, turn = np.linalg.svd(stacked[: len(matrix)], full_matrices=False)
    sines = np.linalg.norm(stacked[len(matrix) :] @ turn.T, axis=0)
    seen, free = cosines > CUT_OFF, sines < 1e-8
    parts, charged = np.where(seen, right @ left, 0), seen & ~free
    ratios = (balance * cosines[charged] / sines[charged]) ** 2
    return Spectrum(
        ratios, parts[charged] ** 2, _unexplained(right, left @ parts, right), n - int(free.sum())
    )


def _unexplained(side: Array, fitted: Array, whole: Array) -> float:
    """The SSE with no penalty, kept above the rounding of the `whole` right-hand side."""
    return float(((side - fitted) ** 2).sum() + 1e-30 * (whole @ whole)) + 1e-300


class Spectrum(NamedTuple):
    """A quadratic penalty's effect at every strength.

    Along each of some directions the fit keeps a share of the data, which falls as the strength passes that
    direction's ratio. Directions that the penalty leaves free are not among them, nor counted in `n`.
    """

    ratios: Array
    squares: Array  # of the data along each direction
    rest: float
    n: int

    def evidence(self, lost: Array) -> Array:
        """-2 ln of the marginal likelihood at the best noise, from the shares of the data that are lost."""
        return self.n * np.log(self.rest + lost @ self.squares) - np.log(lost).sum(axis=1)

    def cross_validation(self, lost: Array) -> Array:
        """The logarithm of the generalised kind. It is erratic near interpolation, which is left out."""
        spare = self.n - len(self.ratios) + lost.sum(axis=1)
        score = np.log(self.rest + lost**2 @ self.squares) - 2 * np.log(np.maximum(spare, 1e-300))
        return np.where(spare > 0.05 * self.n, score, np.inf)

    def best(self, criterion: Callable[[Array], Array]) -> float:
        if not len(self.ratios):
            return 0.0
        low, high = math.log(self.ratios.min()) - 25, math.log(self.ratios.max()) + 10
        for _ in range(ZOOMS):
            logs = np.linspace(low, high, GRID)
            k = int(criterion(1 / (1 + self.ratios / np.exp(logs)[:, None])).argmin())
            low, high = logs[max(k - 1, 0)], logs[min(k + 1, GRID - 1)]
        return math.exp(logs[k])
