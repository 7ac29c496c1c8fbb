"""Families of units, which are copies of one shape: placed evenly, or learned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array, Domain
from ..curves.basis import Basis
from ..curves.curve import Curve
from ..curves.learned_units import LearnedUnits
from ..curves.units import Shape, Snapshot, Units
from ..data.dataset import Dataset
from ..data.standardization import compute_range_scaling
from ..losses.squared import SQUARED
from ..memory import FORGET, Memory
from ..models.base import Variables
from ..models.units import UnitModel
from ..optimize.linear import curve_sse, solve_weights
from ..optimize.multistart import CountSearch, run_multistart
from ..optimize.plans import create_teaching_stage, plan_unit_search
from ..optimize.weight_decay import decay_units
from ..settings import Settings
from .base import Family
from .network import create_network_family
from .nonlinear import NonlinearFamily, split_record


@dataclass(frozen=True, kw_only=True)
class AdaptiveFamily(NonlinearFamily):
    """Units whose centres, and widths if they have any, are learned with their weights."""

    max_count = 100
    planner = plan_unit_search

    shape: Shape
    width_label: str = "Narrowest width"

    @property
    def unit_shape(self) -> Shape:
        return self.shape

    def get_variant(self, inputs: int, layers: int) -> Family | None:
        """Return a network, if the units can be stacked or have a typed shape."""
        if (inputs, layers) != (1, 1) and (self.can_deepen or self.formula):
            return create_network_family(self, inputs, layers)
        return super().get_variant(inputs, layers)

    def create_model(self, dataset: Dataset, count: int, settings: Settings) -> UnitModel:
        min_width = settings.width / float(compute_range_scaling(dataset)[1][0]) if settings.width else 0.0
        return UnitModel(count, self.shape, bool(settings.intercept), min_width * (1 + 1e-15))

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        curves: Sequence[Any] = self.fit_without_penalty(dataset, counts, settings, memory)
        if not settings.ridge:
            return curves
        return [
            decay_units(dataset, self.create_model(dataset, count, settings), curve, settings, memory)
            for count, curve in zip(counts, curves, strict=True)
        ]

    def fit_without_penalty(
        self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory
    ) -> Sequence[Curve]:
        return super().fit(dataset, counts, settings, memory)

    def trace_descent(
        self, dataset: Dataset, units: Units, settings: Settings, max_steps: int, best_only: bool = False
    ) -> list[Snapshot]:
        """Return the curve after each least-squares step from these units, which keep their order."""
        search = CountSearch(
            self.create_search(dataset, replace(settings, loss=SQUARED.name), FORGET), len(units.centres)
        )
        model = self.create_model(dataset, search.count, settings)
        start = Variables(
            model.get_parameters(units, search.problem.standardized[0]), np.zeros(model.coefficient_count)
        )
        objective = search.create_objective(search.levels[:2][-1])
        steps = objective.trace_descent(start, create_teaching_stage(max_steps))[1:]
        if best_only:
            steps = sorted(steps, key=lambda step: step.loss_value)[:1]
        return self._take_snapshots(search, [step.variables for step in steps])

    def replay_search(
        self, dataset: Dataset, count: int, settings: Settings, memory: Memory
    ) -> list[Snapshot]:
        """Return, for each count up to this one, the steps of the descent that won and then the answer."""
        problem = self.create_search(dataset, settings, memory)
        snapshots = []
        for index, result in enumerate(run_multistart(problem, count)):
            search = CountSearch(problem, index + 1)
            snapshots += self._take_snapshots(search, search.replay(result)[:-1])
            curve: Any = problem.build_curve(search.count, result.best)
            snapshots.append(curve.to_snapshot())
        return snapshots

    def _take_snapshots(self, search: CountSearch, path: list[Variables]) -> list[Snapshot]:
        model: Any = search.model
        dataset = search.problem.dataset
        curves = (model.build_units(dataset, search.problem.standardized[0], variables) for variables in path)
        return [Snapshot(units, weights, curve_sse(dataset, units, weights)) for units, weights in curves]

    def place_units(
        self, dataset: Dataset, centres: Array, widths: Array, settings: Settings
    ) -> LearnedUnits:
        """Return these units, with their least-squares weights."""
        units = self._create_units(dataset, centres, widths, settings)
        [solved] = solve_weights(dataset, [units])
        return LearnedUnits.from_basis(units, solved.weights, solved.sse)

    def _create_units(self, dataset: Dataset, centres: Array, widths: Array, settings: Settings) -> Units:
        widths = widths if self.shape.has_width else np.copysign(1, widths)
        return Units(self.shape, dataset.domain, centres, widths, bool(settings.intercept))

    def get_record(self, curve: Any) -> Array:
        return np.concatenate([curve.weights, curve.basis.centres, curve.basis.widths])

    def restore_curve(self, dataset: Dataset, count: int, settings: Settings, record: Array) -> LearnedUnits:
        weights, centres, widths = split_record(record, count + bool(settings.intercept), count, count)
        return LearnedUnits.from_basis(self._create_units(dataset, centres, widths, settings), weights)

    def n_params(self, count: int, intercept: bool) -> int:
        return count * len(self.shape.learned) + bool(intercept)

    @property
    def options(self) -> tuple[str, ...]:
        return ("ridge", *["width"] * self.shape.has_width)

    def sketch(self, x: Array) -> Array:
        widths = (
            np.array([0.04, 0.16, 0.07]) * (6 if self.shape.harmonic else 1) if self.has_width else np.ones(3)
        )
        units = Units(self.shape, (0, 1), np.array([0.2, 0.45, 0.8]), widths, False)
        return units.design_matrix(x) * [1, 0.6, 0.8]


def cell_width(domain: Domain, count: int) -> float:
    return (domain[1] - domain[0]) / count


def cell_midpoints(domain: Domain, count: int) -> Array:
    return domain[0] + (np.arange(count) + 0.5) * cell_width(domain, count)


@dataclass(frozen=True)
class EvenUnits:
    """The `place` of a fixed family of one shape."""

    shape: Shape
    default_centres: Callable[[Domain, int], Array]

    def __call__(self, domain: Domain, count: int, settings: Settings) -> Basis:
        centres = (
            self.default_centres(domain, count) if settings.centres is None else np.array(settings.centres)
        )
        width = (settings.width or cell_width(domain, count)) if self.shape.has_width else 1.0
        return Units(self.shape, domain, centres, np.full(count, float(width)), bool(settings.intercept))
