"""Families of one parametric basis, whose parameters are learned with its weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..models.parametric import ParametricCurve, ParametricModel
from ..optimize.plans import plan_parametric_search
from ..settings import Settings
from .nonlinear import NonlinearFamily, split_record


@dataclass(frozen=True, kw_only=True)
class ParametricFamily(NonlinearFamily):
    """The count is the number of the basis's parameters."""

    max_count = 50
    most_searched = 14
    planner = plan_parametric_search

    model_type: type[ParametricModel]
    example: tuple[float, ...]  # the parameters of the sketch

    def create_model(self, dataset: Dataset, count: int, settings: Settings) -> ParametricModel:
        return self.model_type(count)

    def get_record(self, curve: Any) -> Array:
        return curve.numbers

    def restore_curve(
        self, dataset: Dataset, count: int, settings: Settings, record: Array
    ) -> ParametricCurve:
        model = self.model_type(count)
        weights, parameters = split_record(record, model.coefficient_count, count)
        return ParametricCurve.from_basis(model.basis_type(dataset.domain, parameters), weights, model=model)

    def n_params(self, count: int, intercept: bool) -> int:
        return self.model_type.basis_type.fixed_size + 2 * count

    @property
    def options(self) -> tuple[str, ...]:
        return ()

    def sketch(self, x: Array) -> Array:
        basis = self.model_type.basis_type((0.0, 1.0), np.array(self.example))
        return (basis.design_matrix(x) / basis.scales)[:, -4:]
