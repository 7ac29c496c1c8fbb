"""Absolute, Huber and maximum errors, beside linear programmes, statsmodels and known best approximations."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, optimize, stats

import abf_core as abf
from abf_core.losses.huber import THRESHOLD

X = np.linspace(0, 1, 101)
TRUTH = np.sin(7 * X)
CLEAN = TRUTH + np.random.default_rng(0).normal(0, 0.05, 101)
SPOILT = CLEAN + np.bincount([9, 20, 50, 51, 83], [4, -3, 5, 6, 40], 101)
FIXED = [name for name, family in abf.FAMILIES.items() if not family.adaptive]
ROBUST = pytest.mark.parametrize("loss", ["absolute", "huber"])


@pytest.mark.parametrize("family", FIXED)
@pytest.mark.parametrize("loss", ["absolute", "max"])
@pytest.mark.parametrize("weights", [None, 1 + 9 * X])
def test_the_loss_is_that_of_a_linear_programme(family, loss, weights):
    model, roots = (
        abf.fit(X, SPOILT, family, 7, loss=loss, weights=weights),
        np.sqrt(1 + 0 * X if weights is None else weights),
    )
    design, bounds = (
        model.basis.design_matrix(X) * roots[:, None],
        np.eye(101) if loss == "absolute" else np.ones((101, 1)),
    )
    costs = np.append(np.zeros(design.shape[1]), np.ones(bounds.shape[1]))
    best = optimize.linprog(
        costs,
        np.block([[design, -bounds], [-design, -bounds]]),
        np.append(SPOILT * roots, -SPOILT * roots),
        bounds=(None, None),
    )
    assert model.loss_value == pytest.approx(best.fun, rel=1e-6)
    assert design @ model.coefficients / roots == pytest.approx(model.predict(X), abs=1e-8)
    assert model.sse == pytest.approx(((model.residuals * roots) ** 2).sum())


@pytest.mark.parametrize("family", ["legendre", "bspline", "gaussian"])
def test_huber_has_the_weights_and_errors_of_statsmodels(family):
    model = abf.fit(X, SPOILT, family, 14, loss="huber")
    peer = sm.RLM(SPOILT, model.basis.design_matrix(X), sm.robust.norms.HuberT()).fit(tol=1e-13, maxiter=1000)
    assert model.predict(X) == pytest.approx(peer.fittedvalues, abs=1e-6)
    assert list(model.standard_errors.values()) == pytest.approx(peer.bse, rel=1e-4)


def test_each_bic_comes_from_the_losss_own_likelihood():
    median, huber = (abf.fit(X, SPOILT, "legendre", 8, loss=loss) for loss in ("absolute", "huber"))
    laplace = stats.laplace.logpdf(median.residuals, scale=np.abs(median.residuals).mean()).sum()
    assert median.bic == pytest.approx(9 * np.log(101) - 2 * laplace)
    rho = sm.robust.norms.HuberT(THRESHOLD).rho
    area = integrate.quad(lambda z: np.exp(-rho(np.array(z))), -40, 40, points=[-THRESHOLD, THRESHOLD])[0]
    least = optimize.minimize_scalar(
        lambda s: rho(huber.residuals / s).sum() + 101 * np.log(s * area), bounds=(0.01, 9)
    )
    assert (huber.log_likelihood, huber.loss_value) == pytest.approx((-least.fun, least.x), rel=1e-4)


@ROBUST
@pytest.mark.parametrize("family", abf.FAMILIES)
def test_outliers_hardly_pull_any_family(loss, family):
    count = abf.FAMILIES[family].largest_count(13, True)
    clean, spoilt = (abf.fit(X, y, family, count, loss=loss) for y in (CLEAN, SPOILT))
    assert np.abs(spoilt.predict(X) - TRUTH).mean() < 1.5 * np.abs(clean.predict(X) - TRUTH).mean() + 0.01


@ROBUST
@pytest.mark.parametrize("options", [{}, {"ridge": "auto"}, {"smoothing": 1e-5}, {"lasso": 0.01}])
def test_moving_an_outlier_farther_changes_nothing(loss, options):
    near, far = (
        abf.fit(X, CLEAN + size * (X == 0.5), "bspline", 10, loss=loss, **options) for size in (30, 3e5)
    )
    assert far.predict(X) == pytest.approx(near.predict(X), abs=0.02 if options else 1e-4)


@pytest.mark.parametrize("loss", ["absolute", "huber", "max"])
def test_a_typed_model_reaches_the_minimum_of_each_loss(loss):
    y = CLEAN if loss == "max" else SPOILT
    model = abf.fit_model(X, y, "a sin(k x) + c", loss=loss)
    assert model.parameters == pytest.approx({"a": 1, "k": 7, "c": 0}, abs=0.07)
    bound = THRESHOLD * stats.median_abs_deviation(
        np.append(model.residuals, -model.residuals), scale="normal"
    )
    size = {"absolute": np.sum, "max": np.max, "huber": lambda r: sm.robust.norms.HuberT(bound).rho(r).sum()}[
        loss
    ]

    def value(p):
        return size(np.abs(y - p[0] * np.sin(p[1] * X) - p[2]))

    start = list(model.parameters.values())
    assert value(start) <= (1 + 1e-5) * optimize.minimize(value, start, method="Nelder-Mead", tol=1e-12).fun


@ROBUST
def test_robust_bands_cover_the_truth_despite_outliers(loss):
    covered = []
    for seed in range(150):
        random = np.random.default_rng(seed)
        y = X**2 + random.normal(0, 0.1, 101) * np.where(random.random(101) < 0.08, 30, 1)
        low, high = abf.fit(X, y, "legendre", 3, loss=loss).confidence_band(X)
        covered.append((low < X**2) & (high > X**2))
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "family", "errors"),
    [
        ("exp(x)", "chebyshev", {1: 0.278802, 3: 5.52837e-3, 5: 4.52055e-5, 10: 2.50228e-11}),
        ("abs(x)", "legendre", {2: 0.125, 10: 0.0278451, 20: 0.0139866, 50: 5.60187e-3}),
        ("1/(1 + 25x^2)", "monomial", {10: 0.0659228, 20: 9.0393e-3}),
        ("exp(x)", "rational", {2: 8.690e-5, 3: 1.5507e-7}),
        ("abs(x)", "rational", {2: 0.043689, 4: 8.5015e-3, 6: 2.2821e-3, 8: 7.3656e-4, 10: 2.6896e-4}),
    ],
)
def test_best_approximations_have_the_known_errors_and_equioscillate(target, family, errors):
    f, grid = abf.parse(target), np.sinh(np.linspace(-6, 6, 100_001)) / np.sinh(6)
    for degree, error in errors.items():
        model = abf.approximate(target, (-1, 1), family, degree + (family != "rational"), loss="max")
        assert model.max_error == pytest.approx(error, rel=1e-2 if family == "rational" else 1e-4, abs=0)
        assert model.max_error == pytest.approx(np.abs(f(grid) - model.predict(grid)).max(), rel=1e-4, abs=0)
        signs = np.sign(f(model.worst_points) - model.predict(model.worst_points))
        assert np.count_nonzero(np.diff(signs)) >= model.n_params
        assert np.isnan(model.bic) and model.why_no_band


def test_a_callable_with_a_corner_off_the_grid_on_a_far_domain():
    plain = abf.approximate("|x - 0.2137|", (-1, 1), "chebyshev", 12, loss="max").max_error
    moved = abf.approximate(lambda x: np.abs(x - 1910.685), (1850, 1950), "legendre", 12, loss="max")
    assert moved.max_error == pytest.approx(50 * plain, rel=1e-4)


def test_the_other_losses_of_a_function_are_integrals():
    assert abf.approximate("x^2", (0, 1), "legendre", 2).parameters == pytest.approx({"a0": -1 / 6, "a1": 1})
    line = abf.approximate("x^2", (0, 1), "legendre", 2, loss="absolute")
    assert line.predict([0.25, 0.75]) == pytest.approx([1 / 16, 9 / 16], abs=1e-3)


def test_only_a_bounded_function_can_be_approximated():
    assert abf.approximate("sin(x)/x", (-1, 1), "chebyshev", 9, loss="max").max_error < 1e-9
    for target, place in (("1/(x - 0.3)", "0.3"), ("ln(x + 1)", "-1"), ("sqrt(x)", "-1")):
        with pytest.raises(abf.InputError, match=f"at x = {place}"):
            abf.approximate(target, (-1, 1), "chebyshev", 3, loss="max")


def test_a_large_sample_has_its_minimax_fit():
    x = np.random.default_rng(0).random(30_000)
    model = abf.fit(x, x**2 + np.random.default_rng(1).uniform(-1, 1, len(x)), "legendre", 3, loss="max")
    assert model.max_error == np.abs(model.residuals).max() < 1
    assert np.count_nonzero(np.abs(model.residuals) > (1 - 1e-6) * model.max_error) == 4


def test_the_largest_error_ranks_by_itself_at_a_budget():
    errors = [model.max_error for model in abf.compare(X, TRUTH + X, 9, loss="max") if model.rankable]
    assert np.all(np.diff(errors) > -1e-6 * np.array(errors[1:]) - 1e-12) and len(errors) > 15
    with pytest.raises(abf.InputError, match="give a budget"):
        abf.compare(X, TRUTH, loss="max")


def test_the_largest_error_counts_a_point_of_little_weight():
    weights = np.where(np.arange(101) == 83, 1e-12, 1.0)
    model = abf.fit(X, SPOILT, FIXED[0], 6, weights=weights)
    assert model.max_error == pytest.approx(np.abs(SPOILT - model.curve(X)).max())
