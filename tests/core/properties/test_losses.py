"""The loss never rises with the count or the effort, and a robust fit ignores an outlier."""

import numpy as np
import pytest

import abf_core as abf
from tests.core.properties.cases import (
    FAMILY_CASES,
    ROW_COUNT,
    create_data,
    each_case,
    each_loss,
    fit_reference,
)

ADAPTIVE_CASES = [case for case in FAMILY_CASES if case.family.adaptive]
each_robust_loss = pytest.mark.parametrize("loss", ["absolute", "huber"])


def compute_rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("case", ADAPTIVE_CASES, ids=str)
@each_loss
def test_the_loss_never_rises_with_the_count(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    fits = abf.sweep(x, y, case.family, range(1, 8), loss=loss, weights=weights, layers=case.layers)
    loss_values = np.array([fit.loss_value for fit in fits])
    assert (loss_values[1:] <= loss_values[:-1] * (1 + 1e-9)).all()
    assert loss_values[-1] < loss_values[0]


@pytest.mark.parametrize("case", [case for case in ADAPTIVE_CASES if not case.family.is_network], ids=str)
@each_loss
def test_the_thorough_fit_is_no_worse_than_the_live_one(case, loss):
    x, y, _, weights, _ = create_data(case, loss)
    live = case.fit(x, y, loss, weights=weights, effort="live")
    assert fit_reference(case, loss).loss_value <= live.loss_value * (1 + 1e-9)


@each_case
@each_robust_loss
@pytest.mark.parametrize("size", [1, -1000, 1e37])
def test_a_robust_fit_ignores_an_outlier(case, loss, size):
    """`size` is the outlier's distance from the curve, as a multiple of the curve's range."""
    x, y, truth, weights, noise = create_data(case, loss)
    clean_errors = fit_reference(case, loss).predict(x) - truth
    for row in (17, 71):
        spoiled_y = y + size * np.ptp(truth) * (np.arange(ROW_COUNT) == row)
        errors = case.fit(x, spoiled_y, loss, weights=weights).predict(x) - truth
        assert compute_rms(errors) < 1.25 * compute_rms(clean_errors) + noise / 2
        assert (
            np.sign(size) * (errors[row] - clean_errors[row]) < 0.1 * np.ptp(truth) + np.ptp(clean_errors) / 2
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", [case for case in ADAPTIVE_CASES if case.inputs == case.layers == 1], ids=str
)
@each_robust_loss
@pytest.mark.parametrize("noise", [0, 0.02])
def test_spare_units_make_no_spike_through_an_outlier(case, loss, noise):
    x = np.linspace(0, 1, 101)
    y = np.sin(5 * x) + np.exp(-60 * (x - 0.62) ** 2) + np.random.default_rng(0).normal(0, noise, len(x))
    for position, offset in zip(np.linspace(0.055, 0.935, 12), np.resize([1.0, -1.0, 0.6], 12), strict=True):
        level = np.interp(position, x, y)
        fit = case.fit(np.append(x, position), np.append(y, level + offset), loss, count=7, effort="live")
        assert (fit.predict(position) - level) / offset < 0.3, position


@pytest.mark.parametrize("name", ["adaptive-sigmoid", "adaptive-gaussian", "adaptive-relu"])
@each_robust_loss
def test_a_spare_unit_does_not_follow_an_outlier_at_the_end(name, loss):
    x = np.linspace(0, 1, ROW_COUNT)
    truth = np.tanh(8 * x - 3)
    end_errors = []
    for seed in range(5):
        y = truth + np.random.default_rng(seed).normal(0, 0.03, ROW_COUNT) - 10 * (x == 1)
        end_errors.append(abs(abf.fit(x, y, name, 5, loss=loss, effort="live").predict(1.0) - truth[-1]))
    assert np.median(end_errors) < 0.04


@each_robust_loss
def test_a_narrow_peak_that_is_replicated_or_a_ridge_among_many_inputs_is_no_outlier(loss):
    random = np.random.default_rng(0)
    x = np.arange(15.0).repeat(3)
    y = 8 * np.exp(-((x - 7) ** 2)) + random.normal(0, 0.15, len(x))
    assert abf.fit(x, y, "adaptive-gaussian", 1, loss=loss).predict(7.0) == pytest.approx(8, abs=0.3)
    inputs = random.uniform(-1, 1, (1000, 6))
    y = np.exp(-300 * inputs[:, 0] ** 2) + random.normal(0, 0.01, 1000)
    assert abf.fit(inputs, y, "adaptive-sigmoid", 4, loss=loss).rmse < 0.05


@pytest.mark.parametrize("case", FAMILY_CASES, ids=str)
@pytest.mark.parametrize("label", [0, 1])
def test_labels_of_one_class_are_fitted(case, label):
    x = create_data(case, "squared").x
    assert case.fit(x, np.full(ROW_COUNT, label), "logistic").accuracy == 1
