"""The fits of one sample in one basis, in remembered steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Domain
from ...memory import Memory, fingerprint
from ..model.bases import DensityBasis, unit
from ..model.estimate import bic, log_akaike_weights
from ..model.measure import Measure
from ..model.motbf import Density
from ..model.piece import Piece
from ..observed.kernel import KernelEstimate, silverman_bandwidth
from ..observed.sample import Observations
from ..optimisation.shapes import best_shape, exactly_lifted, nearly_lifted, rough_shapes
from ..optimisation.solver import width
from ..optimisation.splits import SPLIT_COST, intervals

MOST_SOLVED = 4  # the most levels that are solved exactly to find the best
NEGLIGIBLE = 1e-3  # of the greatest Akaike weight


class PieceFit(NamedTuple):
    theta: list[float]
    log_likelihood: float


class Screening(NamedTuple):
    """Every level, solved roughly: upper bounds on their log-likelihoods, and their Akaike average."""

    upper_bounds: list[float]
    average: list[float]


class Part(NamedTuple):
    """A piece before it is fitted. `floor` is relative to its mean height. A `flat` one stays at level 0."""

    ends: Domain
    n: int
    mass: float
    floor: float
    flat: bool


@dataclass(frozen=True, eq=False)
class Learner:
    """`method` "kde" fits the kernel estimate in place of the points. Likelihoods are always the points'."""

    data: Observations
    basis: DensityBasis
    method: str
    bandwidth: float | None
    memory: Memory

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.data, self.basis, self.method, self.bandwidth))

    def bic_lower_bound(self, splits: Sequence[float], top: int) -> float:
        """A cheap estimate, on the low side, of the least BIC with these splits at their full cost."""
        pieces = sum(self._bic_lower_bounds(part, top).min() for part in self.parts(splits))
        return float(pieces + SPLIT_COST * len(splits) * np.log(self.data.n))

    def assemble(self, parts: list[Part], levels: list[int], learned: bool) -> Density:
        shapes = [
            self.memory.step(self._exact, part, level) for part, level in zip(parts, levels, strict=True)
        ]
        log_likelihood = sum(shape.log_likelihood for shape in shapes)
        n_params = sum(levels) + len(parts) + learned * (len(parts) - 1)
        pieces = tuple(map(self._piece, parts, shapes, levels))
        n = self.data.n
        return Density(pieces, self.method, n_params, n, log_likelihood, bic(log_likelihood, n_params, n))

    def averaged(self, best: Density, top: int) -> Density:
        """`best` with each piece replaced by the Akaike average of its levels."""
        parts = self.parts(best.splits)
        shapes = [
            self.memory.step(self._average, part, level, top)
            for part, level in zip(parts, best.levels, strict=True)
        ]
        pieces = tuple(map(self._piece, parts, shapes, best.levels))
        log_likelihood = sum(shape.log_likelihood for shape in shapes)
        return Density(pieces, self.method, best.n_params, best.n, log_likelihood, best.bic, best)

    def parts(self, splits: Sequence[float]) -> list[Part]:
        if splits:
            return self.memory.step(self._parts, list(splits))
        return [Part(self.data.domain, self.data.n, 1.0, self.data.floor, self._is_flat(self.data.domain))]

    def _parts(self, splits: list[float]) -> list[Part]:
        data, ends = self.data, intervals(self.data.domain, splits)
        counts = [len(data.within(piece)) for piece in ends]
        weights = np.array([self._measure(e).weights.sum() for e in ends] if self._kernel else counts, float)
        masses, floors = masses_and_floors(weights, data.floor * self._floor_shares(ends))
        return list(map(Part, ends, counts, masses.tolist(), floors.tolist(), map(self._is_flat, ends)))

    def _is_flat(self, ends: Domain) -> bool:
        return any(region.flat and region.ends == ends for region in self.data.regions)

    def _floor_shares(self, ends: list[Domain]) -> Array:
        """Each piece's share of the domain's length or, in a crowded region, of that region's points."""
        regions = self.data.regions
        (left, right), (a, b) = np.array(ends).T[:, :, None], np.array([region.ends for region in regions]).T
        overlaps = np.maximum(np.minimum(right, b) - np.maximum(left, a), 0) / (b - a)
        return overlaps @ np.maximum((b - a) / (b[-1] - a[0]), [region.n / self.data.n for region in regions])

    def best_level(self, part: Part, top: int) -> int:
        """Solve the levels in order of their lower bound on BIC, and stop once none that is left can win."""
        bounds = self._bic_lower_bounds(part, top)
        best, least = 0, np.inf
        for level in np.argsort(bounds, kind="stable")[:MOST_SOLVED].tolist():
            if bounds[level] > least + 0.1:
                break
            value = bic(self.memory.step(self._exact, part, level).log_likelihood, level + 1, self.data.n)
            if value < least:
                best, least = level, value
        return best

    def _bic_lower_bounds(self, part: Part, top: int) -> Array:
        bounds = np.array(self.memory.step(self._screening, part, top).upper_bounds)
        return np.asarray(-2 * bounds + np.arange(1, len(bounds) + 1) * np.log(self.data.n), float)

    def _exact(self, part: Part, level: int) -> PieceFit:
        return self._scored(part, best_shape(self.basis, self._measure(part.ends), level, part.floor))

    def _screening(self, part: Part, top: int) -> Screening:
        levels = np.arange(min(top, part.n // 2) + 1)
        if len(levels) == 1 or part.floor >= 1 or part.flat:
            return Screening([self._scored(part, np.ones(1)).log_likelihood], [1.0])
        measure = self._measure(part.ends).condensed(4 * len(levels) + 16)
        points = self.basis.design(measure.t, width(len(levels) - 1))
        thetas = rough_shapes(self.basis, points, measure.weights, levels, part.floor)
        members = nearly_lifted(self.basis, thetas, part.floor)
        seen = self._points(self.data.within(part.ends), part.ends).condensed(512)
        values = np.concatenate([thetas, members]) @ self.basis.design(seen.t, len(levels)).T
        bounds, fits = np.split(np.log(np.maximum(values, part.floor)) @ seen.weights, 2)
        akaike = log_akaike_weights(fits, levels)
        weights = np.maximum(np.exp(akaike - akaike.max()) - NEGLIGIBLE, 0)
        average = (weights @ members)[: np.flatnonzero(weights)[-1] + 1] / weights.sum()
        height = np.log(part.mass / (part.ends[1] - part.ends[0]))
        return Screening((bounds + part.n * height).tolist(), average.tolist())

    def _average(self, part: Part, level: int, top: int) -> PieceFit:
        average = self.memory.step(self._screening, part, top).average
        theta = np.pad(average, (0, max(level + 1 - len(average), 0)))
        return self._scored(part, exactly_lifted(self.basis, theta, part.floor) if part.floor < 1 else theta)

    def _scored(self, part: Part, theta: Array) -> PieceFit:
        piece = Piece(self.basis, part.ends, part.mass, theta, len(theta) - 1)
        log_likelihood = np.log(piece.pdf(self.data.within(part.ends))).sum()
        return PieceFit(theta=theta.tolist(), log_likelihood=float(log_likelihood))

    def _piece(self, part: Part, shape: PieceFit, level: int) -> Piece:
        return Piece(self.basis, part.ends, part.mass, np.array(shape.theta), level)

    def _measure(self, ends: Domain) -> Measure:
        """The kernel route smooths all the points but those of the heaps."""
        x = self.data.untied(ends)
        if self._kernel is None:
            return self._points(x, ends)
        smooth, heaped = self._kernel.measure(ends), self._points(x[self.data.in_heap(x)], ends)
        t = np.concatenate([smooth.t, heaped.t])
        order = np.argsort(t, kind="stable")
        return Measure(
            t[order], np.concatenate([self._kernel.data.n * smooth.weights, heaped.weights])[order]
        )

    @staticmethod
    def _points(x: Array, ends: Domain) -> Measure:
        return Measure(unit(x, ends), np.ones(len(x)))

    @cached_property
    def _kernel(self) -> KernelEstimate | None:
        """By default with a tenth of Silverman's bandwidth, as the method's authors use."""
        if self.method != "kde":
            return None
        x = self.data.untied(self.data.domain)
        x = x[~self.data.in_heap(x)]
        if len(x) < 2 or x[0] == x[-1]:
            return None
        return KernelEstimate(
            Observations(x, self.data.domain), self.bandwidth or silverman_bandwidth(x) / 10
        )


def masses_and_floors(weights: Array, least: Array) -> tuple[Array, Array]:
    """Masses in proportion to `weights`, but none below its `least`; and each one's floor."""
    held = np.zeros(len(weights), bool)
    for _ in weights:
        masses = np.where(held, least, weights * ((1 - least[held].sum()) / weights[~held].sum()))
        held |= masses < least
    return masses, least / masses
