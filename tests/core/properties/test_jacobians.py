"""Each model's Jacobian, and each loss's IRLS weights, agree with finite differences."""

import numpy as np
import pytest

from abf_core.data.dataset import as_dataset
from abf_core.losses import LOSSES
from tests.core.properties.cases import CASES, create_data, each_loss, fit_reference
from tests.core.properties.models import MODEL_CASES, create_model

STEP = 1e-7


@pytest.mark.parametrize("case", MODEL_CASES, ids=str)
def test_a_models_jacobian_equals_finite_differences(case):
    model, points, variables = create_model(case)
    inputs = points.X.T
    jacobian = model.compute_jacobian(inputs, variables)
    assert jacobian.shape == (model.parameter_count, points.n)
    for index, derivatives in enumerate(jacobian):
        if model.unit_shape and not derivatives.any():  # a wave's centre or a ReLU's width, which is fixed
            continue
        step = STEP * abs(variables.parameters[index]) * np.eye(model.parameter_count)[index]
        above, below = (
            model.predict(inputs, variables._replace(parameters=variables.parameters + change))
            for change in (step, -step)
        )
        assert derivatives * step[index] == pytest.approx(
            (above - below) / 2, abs=1e-12 * np.abs(above).max()
        )


@pytest.mark.parametrize("case", [case for case in CASES if hasattr(case.family, "create_model")], ids=str)
def test_a_fits_tangents_span_its_finite_differences(case):
    x = 0.99 * create_data(case, "squared").x  # a ReLU's kink may lie on a fitted row
    curve = fit_reference(case, "squared").curve
    tangents = curve.tangents().design_matrix(x)
    tangents = tangents / np.maximum(np.abs(tangents).max(axis=0), 1e-300)
    for step in np.diag(STEP * curve.numbers):
        difference = curve.with_numbers(curve.numbers + step)(x) - curve.with_numbers(curve.numbers - step)(x)
        remainder = difference - tangents @ np.linalg.lstsq(tangents, difference)[0]
        assert np.abs(remainder).max() <= 1e-4 * np.abs(difference).max() + 1e-14


@each_loss
def test_irls_has_the_gradient_of_the_loss(loss):
    loss = LOSSES[loss]
    random = np.random.default_rng(0)
    y = random.standard_normal(50) if loss.has_residual_scale else random.integers(2, size=50)
    dataset = as_dataset(np.arange(50), y, weights=random.uniform(0.5, 2, 50))
    predictions = random.standard_normal(50)
    constants = loss.estimate_constants(dataset, predictions)
    above, below = (
        loss.compute_terms(dataset.y, predictions + change, dataset.weights, constants)
        for change in (STEP, -STEP)
    )
    weights, residuals = loss.compute_irls_weights(dataset.y, predictions, dataset.weights, constants)
    assert (weights > 0).all()
    assert -2 * weights * residuals == pytest.approx((above - below) / (2 * STEP), rel=1e-5, abs=1e-6)
