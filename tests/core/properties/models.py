"""The `SeparableModel` of each nonlinear case, at arbitrary variables."""

import numpy as np

from abf_core.data.dataset import as_dataset
from abf_core.losses.squared import SQUARED
from abf_core.models.base import Variables
from abf_core.models.formula.model import FormulaModel
from abf_core.settings import Settings
from tests.core.properties.cases import CASES

MODEL_CASES = [
    case
    for case in CASES
    if case.family.needs_compilation and not (case.family.is_model and not case.family.problem.searched)
]


def create_model(case, row_count=50, intercept=True):
    """Return the model, standardised points, and variables within its bounds."""
    random = np.random.default_rng([row_count, *case.name.encode()])
    x = random.uniform(0.1, 2, (row_count, case.inputs)).squeeze()
    dataset = as_dataset(
        x, random.standard_normal(row_count), weights=random.uniform(1, 3, row_count)
    ).ordered
    if case.family.is_model:
        model = FormulaModel(1, case.family.problem)
    else:
        model = case.family.create_model(dataset, case.count, Settings(intercept=intercept))
    points = model.standardize(dataset, SQUARED)[1]
    parameters = model.clip_parameters(
        random.uniform(0.2, 0.9, model.parameter_count), model.get_bounds(points, SQUARED)
    )
    if model.unit_shape and model.unit_shape.harmonic:
        parameters[::2] = 0
    elif model.unit_shape and not model.unit_shape.has_width:
        parameters[1::2] = 1
    return model, points, Variables(parameters, random.standard_normal(model.coefficient_count))
