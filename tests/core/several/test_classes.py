import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import abf_core as abf
from abf_core.estimators import BasisClassifier, BasisRegressor
from abf_core.families import get_families

RANDOM = np.random.default_rng(2)
X = RANDOM.uniform(-1, 1, (300, 2))
LABELS = 1.0 * (RANDOM.random(300) < expit(0.3 + 2 * X[:, 0] - X[:, 1]))


def test_a_plane_is_logistic_regression():
    ours = abf.fit(X, LABELS, "legendre", 3, loss="logistic", domain=(-1, 1))
    theirs = sm.Logit(LABELS, sm.add_constant(X)).fit(disp=False)
    np.testing.assert_allclose(ours.coefficients, theirs.params, rtol=2e-4)
    np.testing.assert_allclose(list(ours.standard_errors.values()), theirs.bse, rtol=2e-4)
    assert (ours.bic, ours.aic) == pytest.approx((theirs.bic, theirs.aic))
    band = theirs.get_prediction(sm.add_constant(X)).conf_int()
    np.testing.assert_allclose(np.transpose(ours.confidence_band(X)), band, atol=1e-4)
    assert ours.accuracy == np.mean((theirs.predict() > 0.5) == LABELS)


def test_a_typed_model_describes_the_log_odds():
    ours = abf.fit_model(X[:, 0], LABELS, "a + b x", loss="logistic")
    theirs = sm.Logit(LABELS, sm.add_constant(X[:, 0])).fit(disp=False)
    np.testing.assert_allclose(list(ours.parameters.values()), theirs.params, rtol=1e-3)


def test_the_ridge_is_scikit_learns():
    ours = abf.fit(X, LABELS, "legendre", 3, loss="logistic", domain=(-1, 1), ridge=4)
    theirs = LogisticRegression(C=1 / 4, tol=1e-10).fit(X, LABELS)
    np.testing.assert_allclose(ours.predict(X), theirs.predict_proba(X)[:, 1], atol=1e-4)


def test_whole_weights_count_points_again():
    counts = RANDOM.integers(1, 4, 300)
    weighted = abf.fit(X, LABELS, "legendre", 6, loss="logistic", weights=counts)
    repeated = abf.fit(X.repeat(counts, axis=0), LABELS.repeat(counts), "legendre", 6, loss="logistic")
    np.testing.assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-7)


@pytest.mark.parametrize(
    ("inputs", "name"), [(inputs, name) for inputs in (1, 2) for name in get_families(inputs)]
)
def test_separable_classes_keep_the_weights_finite_and_the_fit_a_probability(inputs, name):
    x, y = X[:, :inputs], 1.0 * (X[:, 0] > 0.2)
    fit = abf.fit(x, y, name, 4, loss="logistic")
    far = fit.predict(3 * x.squeeze())
    assert ((far >= 0) & (far <= 1)).all()
    assert np.abs(fit.curve.unlinked(x.squeeze())).max() < 2000
    assert fit.accuracy > 0.8
    assert np.isfinite(fit.bic)
    assert fit.sse == pytest.approx(((y - fit.predict(x.squeeze())) ** 2).sum())
    scope = {}
    exec(fit.to_python(), scope)
    np.testing.assert_allclose(scope["f"](x.squeeze()), fit.predict(x.squeeze()), atol=1e-6)


@pytest.mark.parametrize(
    ("y", "words"), [(np.arange(300) % 3, "3 different values"), (2 * LABELS - 1, "0 and 1")]
)
def test_other_labels_are_refused(y, words):
    with pytest.raises(abf.InputError, match=words):
        abf.compare(X, y, 9, loss="logistic")


@parametrize_with_checks([BasisRegressor(count=3, effort="live"), BasisClassifier(count=3, effort="live")])
def test_the_estimators_pass_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_the_classifier_takes_text_labels_and_a_constant_input():
    x, names = np.c_[np.ones(300), X], np.array(["no", "yes"])[LABELS.astype(int)]
    model = BasisClassifier("legendre", 3).fit(x, names)
    assert model.inputs_.tolist() == [1, 2]
    assert model.score(x, names) == model.fit_.accuracy > 0.7


@pytest.mark.parametrize("far_x", [12, 100, 1e4])
def test_a_far_point_leaves_the_maximum_likelihood_slope(far_x):
    x = np.append(np.arange(1.0, 11), far_x)
    labels = np.array([0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1])
    expected = sm.GLM(labels, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-12).params
    for fit in (
        abf.fit_model(x, labels, "a + b x", loss="logistic"),
        abf.fit(x, labels, "monomial", 2, loss="logistic"),
    ):
        log_odds = fit.curve.unlinked(np.array([0.0, 1.0]))
        assert [log_odds[0], log_odds[1] - log_odds[0]] == pytest.approx(expected, rel=1e-5)
