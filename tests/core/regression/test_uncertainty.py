"""Standard errors, covariance and bands, beside statsmodels, scipy and simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats

import abf_core as abf
from abf_core.words import with_error
from tests.core.models.simulations import simulate

X = np.linspace(1, 9, 80)
NOISE = np.random.default_rng(0).normal(0, 1, 80)


@pytest.mark.parametrize("family", ["monomial", "legendre", "chebyshev"])
def test_a_polynomial_has_the_parameters_errors_and_bands_of_statsmodels(family):
    weights, y = 1 / X, 2 - X + 0.3 * X**2 + NOISE * X**0.5
    model, peer = abf.fit(X, y, family, 3, weights=weights), sm.WLS(y, np.vander(X, 3, True), weights).fit()
    assert list(model.parameters.values()) == pytest.approx(peer.params)
    assert list(model.standard_errors.values()) == pytest.approx(peer.bse)
    assert model.covariance == pytest.approx(peer.cov_params())
    assert np.transpose(model.prediction_band(X)) == pytest.approx(peer.get_prediction().conf_int(obs=True))
    assert model.cautions == []


@pytest.mark.parametrize(
    ("family", "unit"),
    [("adaptive-sigmoid", special.expit), ("adaptive-gaussian", lambda z: np.exp(-z * z / 2))],
)
def test_an_adaptive_unit_has_the_covariance_of_curve_fit(family, unit):
    def f(x, w0, w1, c1, s1):
        return w0 + w1 * unit((x - c1) / s1)

    y = f(X, 1, 30, 4, 0.7) + NOISE
    model = abf.fit(X, y, family, 1)
    values, covariance = optimize.curve_fit(f, X, y, [1, 30, 4, 0.7])
    assert model.parameters == pytest.approx(
        dict(zip(["w0", "w1", "c1", "s1"], values, strict=True)), rel=1e-4
    )
    assert model.covariance == pytest.approx(covariance, rel=2e-3, abs=1e-7)
    assert model.cautions == []


@pytest.mark.parametrize("family", abf.FAMILIES)
def test_every_family_has_errors_and_nested_bands(family):
    model = abf.fit(X, 9 * np.sin(X) + NOISE, family, 2)
    assert list(model.standard_errors) == list(model.parameters)
    assert np.sqrt(np.diag(model.covariance)) == pytest.approx(list(model.standard_errors.values()))
    assert min(model.standard_errors.values()) > 0
    (low, high), (lower, higher) = model.confidence_band(X), model.prediction_band(X)
    assert ((lower < low) & (low < high) & (high < higher)).all()


@pytest.mark.slow
def test_a_jumps_error_matches_how_far_it_moves_between_samples():
    fits = [
        abf.fit(X, 2.0 * (X > 5) + np.random.default_rng(k).normal(0, 1, 80), "adaptive-step", 1)
        for k in range(2000)
    ]
    misses, errors = np.array([(m.parameters["c1"] - 5, m.standard_errors["c1"]) for m in fits]).T
    assert np.mean(errors**2) ** 0.5 == pytest.approx(np.mean(misses**2) ** 0.5, rel=0.3)
    assert 0.92 < np.mean(np.abs(misses) < 2 * errors) < 0.98


def test_a_steps_band_covers_the_truth_near_its_jump():
    new_x = np.linspace(4.5, 5.5, 41)
    truth = 2.0 * (new_x > 5)
    is_covered = []
    for seed in range(300):
        y = 2.0 * (X > 5) + np.random.default_rng(seed).normal(0, 1, 80)
        lower, upper = abf.fit(X, y, "adaptive-step", 1).confidence_band(new_x)
        is_covered.append((lower <= truth) & (truth <= upper))
    assert 0.93 < np.mean(is_covered) < 0.99


@pytest.mark.parametrize("law", ["michaelis-menten", "exponential-decay"])
def test_bands_cover_what_they_promise(law):
    curve, points = [], []
    for seed in range(200):
        sample = simulate(law, seed, n=25)
        model = abf.fit_model(sample.x, sample.y, law)
        new = sample.truth + np.random.default_rng(seed).normal(0, 0.02 * np.ptp(sample.truth), 25)
        for found, (low, high), y in (
            (curve, model.confidence_band(sample.x), sample.truth),
            (points, model.prediction_band(sample.x), new),
        ):
            found.append((low <= y) & (y <= high))
    assert 0.92 < np.mean(curve) < 0.98 and 0.92 < np.mean(points) < 0.98


def test_a_fit_that_is_far_from_linear_says_so():
    barely_bent = 10 * X / (60 + X) + 0.1 * NOISE
    assert "V and K the fit is far from linear" in abf.fit_model(X, barely_bent, "michaelis-menten").notes[0]
    assert "far from linear" in abf.fit(X, X + NOISE, "adaptive-sigmoid", 1).cautions[0]


def test_with_no_point_to_spare_errors_are_undefined():
    model = abf.fit_model([1, 2], [3, 5], "a x^b")
    assert np.isnan(list(model.standard_errors.values())).all()
    with pytest.raises(abf.InputError, match="point to spare"):
        model.prediction_band(1)


def test_a_fit_to_ln_y_speaks_of_y_and_has_the_lognormal_likelihood():
    y = np.exp(1 + 0.5 * X + 0.3 * NOISE)
    model, inner = abf.fit(X, y, "legendre", 2, log_y=True), abf.fit(X, np.log(y), "legendre", 2)
    assert model.predict(X) == pytest.approx(np.exp(inner.predict(X)))
    assert np.array(model.prediction_band(X)) == pytest.approx(np.exp(inner.prediction_band(X)))
    assert abf.parse(model.to_formula())(X) == pytest.approx(model.predict(X))
    likelihood = stats.lognorm.logpdf(y, inner.rmse, scale=model.predict(X)).sum()
    assert (model.log_likelihood, model.bic) == pytest.approx((likelihood, 3 * np.log(80) - 2 * likelihood))
    law = abf.fit_model(X, y, "a exp(k x)", log_y=True)
    assert law.bic == pytest.approx(model.bic) and law.bic < abf.fit_model(X, y, "a exp(k x)").bic
    assert (np.log(law.parameters["a"]), law.parameters["k"]) == pytest.approx(
        list(model.parameters.values())
    )
    assert (
        law.standard_errors["k"] == pytest.approx(model.standard_errors["a1"]) and "ln" not in law.equation()
    )
    assert abf.fit(X, y, "legendre", 2, log_y=True, weights=y**-2).sse == pytest.approx(model.sse)


@pytest.mark.parametrize(
    ("value", "error", "texts"),
    [
        (212.684, 6.947, ("212.7", "6.9")),
        (-0.0001, 0.5, ("0.00", "0.50")),
        (51234, 789, ("51230", "790")),
        (1.2345e-19, 2e-22, ("1.2345e-19", "0.0020e-19")),
        (3, np.inf, ("3", "∞")),
    ],
)
def test_a_value_is_rounded_to_its_error(value, error, texts):
    assert with_error(value, error) == texts
