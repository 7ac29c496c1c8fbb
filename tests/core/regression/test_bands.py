"""Confidence bands where the data thin out, and exactness far from zero."""

import numpy as np
import pytest
from scipy import stats

import abf_core as abf

GAPPED = np.append(np.linspace(0, 0.3, 40), np.linspace(0.8, 1, 30))


def noisy(x, seed=0):
    return np.sin(6 * x) + np.random.default_rng(seed).normal(0, 0.2, len(x))


@pytest.mark.parametrize("family", ["bspline", "step", "haar", "relu"])
def test_the_band_has_no_limit_where_no_point_holds_the_curve(family):
    model = abf.fit(GAPPED, noisy(GAPPED), family, 20)
    assert np.array(model.confidence_band(0.55)).tolist() == [-np.inf, np.inf]
    assert np.isfinite(model.confidence_band(GAPPED)).all()


def test_functions_that_are_dependent_only_to_rounding_leave_the_band_finite():
    x = np.linspace(0, 1, 200)
    model = abf.fit(x, noisy(x), "gaussian", 40, width=0.5)
    assert model.curve.rank < 40
    assert np.ptp(model.confidence_band(np.linspace(0, 1, 999)), axis=0).max() < 1


def test_a_ridge_has_the_bayesian_band():
    model, x = abf.fit(GAPPED, noisy(GAPPED), "gaussian", 20, ridge=0.1), np.linspace(0, 1, 9)
    design, rows = model.basis.design_matrix(GAPPED), model.basis.design_matrix(x)
    covariance = np.linalg.inv(design.T @ design + 0.1 * np.diag([0] + [1] * 20))
    spare = 70 - model.effective_params
    margin = stats.t.ppf(0.975, spare) * np.sqrt(model.sse / spare * np.diag(rows @ covariance @ rows.T))
    np.testing.assert_allclose(model.confidence_band(x)[1] - model.predict(x), margin)
    assert margin.argmax() in (4, 5)


def test_a_ridges_band_covers_the_truth_across_a_gap():
    x, covered = np.linspace(0, 1, 101), []
    for seed in range(40):
        low, high = abf.fit(GAPPED, noisy(GAPPED, seed), "bspline", 20, ridge=0.1).confidence_band(x)
        covered.append((low < np.sin(6 * x)) & (np.sin(6 * x) < high))
    assert np.mean(covered) > 0.93


def test_a_ridge_that_leaves_no_point_to_spare_has_no_band_and_says_why():
    with pytest.raises(abf.InputError, match=r"spends 3\.\d+ degrees of freedom on 4 points"):
        abf.fit([0, 1, 2, 3], [1, 3, 2, 5], "gaussian", 7, ridge=0.01).confidence_band(1.5)


@pytest.mark.parametrize("n", [101, 20_000])
@pytest.mark.parametrize("family", ["legendre", "bspline", "monomial"])
def test_far_from_zero_only_an_exact_fit_is_exact(family, n):
    x = np.linspace(0, 1, n)
    y = 1.7e9 + 2e-4 * np.sin(5 * x) + np.random.default_rng(0).normal(0, 1e-5, n)
    line, curve = abf.sweep(x, y, family, [2, 8])
    assert not line.exact and not curve.exact and curve.bic < line.bic
    assert curve.sse == pytest.approx(curve.residuals @ curve.residuals, rel=0.02)
    assert abf.fit(x, 1.7e9 + x**2, family, 8).exact
