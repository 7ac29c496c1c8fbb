"""A fit does not depend on the units of x, y or the weights, on the order of the rows, or on pickling."""

import pickle

import numpy as np
import pytest

from abf_core.losses import LOSSES
from abf_core.optimize.formulas.origin import analyze_translation
from tests.core.properties.cases import CASES, LAW_CASES, create_data, each_case, each_loss, fit_reference

TOLERANCE = 0.01  # on the RMS difference between two curves, in standard deviations of the noise
RESIDUAL_LOSSES = [name for name, loss in LOSSES.items() if loss.has_residual_scale]
SHIFTABLE_CASES = [
    case for case in CASES if not case.family.is_model or analyze_translation(case.family.problem)
]
# A law absorbs an offset of y if it has a constant term.
OFFSET_CASES = [
    case
    for case in CASES
    if not case.family.is_model or case.family.formula.startswith(("a + ", "c + ", "a exp(-k x) + c"))
]


def assert_same_curve(case, loss, predictions):
    data = create_data(case, loss)
    differences = predictions - fit_reference(case, loss).predict(data.x)
    assert np.sqrt(np.mean(differences**2)) < TOLERANCE * data.noise


def test_the_laws_that_absorb_a_shift_of_x_are_recognised():
    unshiftable = {case.name for case in LAW_CASES if case not in SHIFTABLE_CASES}
    assert unshiftable == {
        *("proportion", "power", "square-root", "logarithm", "reciprocal", "inverse-square"),
        *("stretched-decay", "surge", "arrhenius", "saturation", "michaelis-menten", "hill", "dose-response"),
    }


@each_case
@each_loss
def test_scaling_x_gives_the_same_curve(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    x = x * np.array([3e7, 7e-5])[: case.inputs].squeeze()
    assert_same_curve(case, loss, case.fit(x, y, loss, weights=weights).predict(x))


@pytest.mark.parametrize("case", SHIFTABLE_CASES, ids=str)
@each_loss
def test_shifting_x_gives_the_same_curve(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    x = x + 123456.7 * np.ptp(x)  # as for a few hours of Unix time
    assert_same_curve(case, loss, case.fit(x, y, loss, weights=weights).predict(x))


@each_case
@pytest.mark.parametrize("loss", RESIDUAL_LOSSES)
def test_scaling_and_shifting_y_give_the_same_curve(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    scale = 3e-9
    offset = 1e4 * np.ptp(y) * (case in OFFSET_CASES)
    fit = case.fit(x, scale * (y + offset), loss, weights=weights)
    assert_same_curve(case, loss, fit.predict(x) / scale - offset)


@each_case
@each_loss
def test_scaling_the_weights_gives_the_same_curve(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    assert_same_curve(case, loss, case.fit(x, y, loss, weights=weights / weights.sum()).predict(x))


@each_case
@each_loss
def test_reordering_the_rows_gives_the_identical_curve(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    order = np.random.default_rng(0).permutation(len(y))
    fit = case.fit(x[order], y[order], loss, weights=weights[order])
    np.testing.assert_array_equal(fit.predict(x), fit_reference(case, loss).predict(x))


@each_case
@each_loss
def test_pickling_gives_the_identical_fit(case, loss):
    x = create_data(case, loss).x
    fit = fit_reference(case, loss)
    restored = pickle.loads(pickle.dumps(fit))
    np.testing.assert_array_equal(restored.predict(x), fit.predict(x))
    assert restored.parameters == fit.parameters
    assert (restored.converged, restored.iteration_count) == (fit.converged, fit.iteration_count)
