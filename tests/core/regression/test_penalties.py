"""Ridge, curvature and lasso, beside scikit-learn and scipy; and the kernel of a fit."""

import numpy as np
import pytest
from scipy import integrate, linalg, optimize, special
from scipy.interpolate import make_lsq_spline, make_smoothing_spline
from sklearn.linear_model import BayesianRidge, Lasso

import abf_core as abf

RANDOM = np.random.default_rng(0)
X = np.sort(RANDOM.uniform(10, 30, 90))
TRUTH = np.sin(X / 2)
Y = TRUTH + RANDOM.normal(0, 0.2, 90)
GRID = np.linspace(X[0], X[-1], 200)
FIXED = [name for name, family in abf.FAMILIES.items() if not family.adaptive]


def scaled_columns(model):
    return (model.basis.design_matrix(X) / model.basis.scales)[:, 1:]


@pytest.mark.parametrize("family", ["gaussian", "legendre", "fourier", "step"])
@pytest.mark.parametrize("strength", [0.3, 5.0, 1000.0])
def test_the_lasso_is_scikit_learns(family, strength):
    model = abf.fit(X, Y, family, 20, lasso=strength)
    peer = Lasso(strength / 180, tol=1e-13, max_iter=10**6).fit(scaled_columns(model), Y)
    assert model.coefficients == pytest.approx([peer.intercept_, *peer.coef_], abs=1e-6)
    assert model.effective_params == 1 + np.count_nonzero(peer.coef_)


@pytest.mark.slow
@pytest.mark.parametrize("family", FIXED)
@pytest.mark.parametrize("count", [12, 150])
def test_the_lasso_meets_its_conditions_of_optimality(family, count):
    for strength in (1.0, 0.02, "auto"):
        model = abf.fit(X, Y, family, count, lasso=strength)
        pulls = 2 * model.residuals @ (model.basis.design_matrix(X) / model.basis.scales)
        rounding = 1e-13 * np.abs(model.components(X)).max()
        assert np.abs(pulls).max() <= model.strength * (1 + 1e-6) + rounding
        assert model.effective_params == 1 or np.abs(pulls).max() == pytest.approx(
            model.strength, abs=1e-6 * model.strength + rounding
        )


@pytest.mark.parametrize(("family", "count"), [("gaussian", 25), ("legendre", 30), ("sigmoid", 120)])
def test_the_evidence_chooses_the_ridge_of_scikit_learn(family, count):
    model, contrasts = abf.fit(X, Y, family, count, ridge="auto"), linalg.null_space(np.ones((1, 90))).T
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    peer = BayesianRidge(
        fit_intercept=False, tol=1e-12, max_iter=5000, **flat
    )  # the contrasts remove the constant
    peer.fit(contrasts @ scaled_columns(model), contrasts @ Y)
    assert model.strength == pytest.approx(peer.lambda_ / peer.alpha_, rel=2e-3)
    assert model.coefficients[1:] == pytest.approx(peer.coef_, abs=1e-3)


@pytest.mark.parametrize("strength", [1e-3, 2.0, "auto"])
def test_with_a_knot_at_every_point_it_is_scipys_smoothing_spline(strength):
    model = abf.fit(X, Y, "bspline", 92, knots=X[1:-1], smoothing=strength)
    peer = make_smoothing_spline(X, Y, lam=None if strength == "auto" else strength)
    assert model.predict(GRID) == pytest.approx(peer(GRID), abs=2e-3 if strength == "auto" else 1e-6)
    hat = make_smoothing_spline(X, np.eye(90), lam=model.strength)(X)
    assert model.effective_params == pytest.approx(np.trace(hat), rel=1e-6)
    assert model.equivalent_kernel(X) == pytest.approx(hat, abs=1e-6)


@pytest.mark.parametrize("family", [name for name in FIXED if "smoothing" in abf.FAMILIES[name].options])
def test_the_curvature_that_is_charged_is_the_curves_own(family):
    model, x = abf.fit(X, Y, family, 11, smoothing=2.0), np.linspace(X[0], X[-1], 8001)
    second = np.gradient(np.gradient(model.predict(x), x, edge_order=2), x, edge_order=2)
    # At the optimum, the residuals' product with the curve equals the penalty.
    assert model.residuals @ model.predict(X) == pytest.approx(
        2 * integrate.trapezoid(second**2, x), rel=1e-3
    )


def test_the_strongest_penalties_leave_a_line_or_a_constant():
    assert abf.fit(X, Y, "bspline", 20, smoothing=1e60).predict(X) == pytest.approx(
        np.polyval(np.polyfit(X, Y, 1), X), abs=1e-4
    )
    for penalty in ("ridge", "lasso"):
        assert abf.fit(X, Y, "bspline", 20, **{penalty: 1e60}).predict(X) == pytest.approx(Y.mean(), abs=1e-4)


@pytest.mark.parametrize("penalty", ["ridge", "smoothing", "lasso"])
def test_an_automatic_penalty_tames_too_many_functions_in_any_units(penalty):
    model = abf.fit(X, Y, "gaussian", 70, **{penalty: "auto"})
    assert np.std(model.predict(GRID) - np.sin(GRID / 2)) < 0.25
    assert model.bic == pytest.approx(-2 * model.log_likelihood + (model.effective_params + 1) * np.log(90))
    moved = abf.fit(1e6 * X, 5 - 1e-4 * Y, "gaussian", 70, **{penalty: "auto"})
    assert (5 - moved.predict(1e6 * GRID)) * 1e4 == pytest.approx(model.predict(GRID), abs=1e-3)


def test_weight_decay_reaches_a_minimum_of_the_penalised_loss():
    model = abf.fit(X, Y, "adaptive-sigmoid", 3, ridge=0.05)

    def loss(p):
        return np.append(
            Y - p[0] - special.expit((X[:, None] - p[2::3]) / p[3::3]) @ p[1::3], 0.05**0.5 * p[1::3]
        )

    start = np.array(list(model.parameters.values()))
    assert loss(start) @ loss(start) <= (1 + 1e-4) * 2 * optimize.least_squares(loss, start).cost
    assert model.effective_params < 10 and model.sse > abf.fit(X, Y, "adaptive-sigmoid", 3).sse


def test_posterior_curves_fill_the_band():
    model = abf.fit(X, Y, "gaussian", 30, ridge="auto")
    curves, (low, high) = model.posterior_curves(GRID, 4000), model.confidence_band(GRID)
    assert np.mean((curves > low[:, None]) & (curves < high[:, None])) == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("knots", [[14, 15, 25], [20, 20, 20], [25, 12]])
def test_given_knots_give_scipys_spline(knots):
    model = abf.fit(X, Y, "bspline", len(knots) + 4, knots=knots)
    peer = make_lsq_spline(X, Y, np.r_[[X[0]] * 4, sorted(knots), [X[-1]] * 4])
    assert model.coefficients == pytest.approx(peer.c)
    assert abf.parse(model.to_formula())(GRID) == pytest.approx(peer(GRID))


@pytest.mark.parametrize(
    ("family", "options", "words"),
    [
        ("bspline", {"knots": [20]}, "count must be 5"),
        ("bspline", {"knots": [0, 20]}, "inside the domain"),
        ("bspline", {"degree": 1, "smoothing": 1}, "without corners"),
        ("step", {"smoothing": 1}, "takes no smoothing"),
        ("legendre", {"ridge": 1, "lasso": 1}, "one penalty"),
        ("legendre", {"ridge": "best"}, '"auto"'),
        ("legendre", {"ridge": 1, "loss": "max"}, "no penalty"),
        ("adaptive-relu", {"ridge": 1, "loss": "huber"}, "squared loss"),
    ],
)
def test_what_makes_no_sense_is_refused(family, options, words):
    with pytest.raises(abf.InputError, match=words):
        abf.fit(X, Y, family, 6, **options)


@pytest.mark.parametrize(
    ("n", "spacing", "constant"),
    [(11, "even", 29.90), (21, "even", 10_987), (11, "chebyshev", 2.421), (21, "chebyshev", 2.868)],
)
def test_lebesgue_constants(n, spacing, constant):
    points = abf.sample_target(np.exp, (-1, 1), n, spacing=spacing)
    assert abf.fit(points.x, points.y, "legendre", n).lebesgue_constant == pytest.approx(constant, rel=2e-4)


def test_the_kernel_of_a_weighted_fit_gives_its_curve():
    model = abf.fit(X[::-1], Y[::-1], "gaussian", 15, ridge=0.1, weights=X)
    assert model.equivalent_kernel(GRID) @ Y[::-1] == pytest.approx(model.predict(GRID))
