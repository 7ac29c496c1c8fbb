import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

import abf_core as abf
from abf_core.density import DENSITY_BASES
from components import ASSETS

FIXED = [name for name, family in abf.FAMILIES.items() if not family.adaptive]
RANDOM = np.random.default_rng(2)
X = RANDOM.uniform(3, 9, 120)
Y = np.sin(X) + RANDOM.normal(0, 0.2, len(X))
WEIGHTS = RANDOM.uniform(0.2, 3, len(X))


@pytest.mark.parametrize("family", FIXED)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_fit_likelihood_and_band_are_statsmodels(family, weights):
    model, grid = abf.fit(X, Y, family, 6, weights=weights), np.linspace(3, 9, 17)
    peer = sm.WLS(Y, model.basis.design_matrix(X), weights=1.0 if weights is None else weights).fit()
    np.testing.assert_allclose(model.coefficients, peer.params, rtol=1e-7)
    assert model.bic == pytest.approx(peer.bic + np.log(len(X)))  # statsmodels does not count the variance
    assert model.aic == pytest.approx(peer.aic + 2)
    assert model.r_squared == pytest.approx(peer.rsquared)
    limits = peer.get_prediction(model.basis.design_matrix(grid)).conf_int(alpha=0.1)
    np.testing.assert_allclose(np.transpose(model.confidence_band(grid, 0.9)), limits, atol=1e-8)


@pytest.mark.parametrize("family", FIXED)
def test_ridge_is_scikit_learns_and_bic_charges_the_hat_matrixs_trace(family):
    model = abf.fit(X, Y, family, 12, ridge=0.3, weights=WEIGHTS)
    design = model.basis.design_matrix(X) / model.basis.scales
    smooth = (
        Ridge(0.3).fit(design, np.column_stack([Y, np.eye(len(X))]), sample_weight=WEIGHTS).predict(design)
    )
    np.testing.assert_allclose(model.predict(X), smooth[:, 0], atol=1e-9)
    assert model.effective_params == pytest.approx(np.trace(smooth[:, 1:]))
    assert model.bic == pytest.approx(
        -2 * model.log_likelihood + (np.trace(smooth[:, 1:]) + 1) * np.log(len(X))
    )


@pytest.mark.parametrize("family", ["monomial", "legendre", "gaussian", "fourier"])
def test_more_functions_than_points_give_the_minimum_norm_interpolant(family):
    x, y = np.array([0, 0.2, 0.2, 0.7, 1]), np.array([1.0, 2, 4, 0, 1])
    model = abf.fit(x, y, family, 9)
    np.testing.assert_allclose(
        model.coefficients, np.linalg.pinv(model.basis.design_matrix(x), 1e-12) @ y, atol=1e-9
    )
    assert "on 4 distinct points" in model.notes[0]


@pytest.mark.parametrize("family", FIXED)
@pytest.mark.parametrize("layout", ["spread", "tied", "gapped"])
def test_a_tall_problem_has_the_plain_solvers_answer(family, layout):
    random = np.random.default_rng(3)
    x = (
        1.6e9
        + 1e5
        * {
            "spread": random.random(9000),
            "tied": random.integers(0, 121, 9000) / 120,
            "gapped": random.beta(0.3, 0.3, 9000),
        }[layout]
    )
    y, weights = np.sin(x / 9e3) + random.normal(0, 0.1, len(x)), random.uniform(0.5, 2, len(x))
    for count in (4, 17):
        model = abf.fit(x, y, family, count, weights=weights)
        design = model.basis.design_matrix(x) / model.basis.scales
        plain = design @ np.linalg.lstsq(design * np.sqrt(weights)[:, None], y * np.sqrt(weights), 1e-15)[0]
        np.testing.assert_allclose(model.predict(x), plain, atol=1e-5)
        assert model.sse == pytest.approx(weights @ model.residuals**2, rel=1e-7)


def test_a_basis_too_sharp_for_the_cells_is_still_solved_exactly():
    x = np.linspace(0, 1, 9000)
    y = np.exp(-0.5 * ((x - 0.525) / 2e-4) ** 2)
    assert abf.fit(x, y, "gaussian", 20, width=2e-4).sse < 1e-20


def test_memory_does_not_grow_with_rows_times_functions():
    x = np.linspace(0, 1, 200_000)
    tracemalloc.start()
    abf.fit(x, np.sin(40 * x), "legendre", 50).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * x.nbytes


@pytest.mark.parametrize("family", FIXED)
def test_the_librarys_largest_count_works(family):
    assert abf.fit(X, Y, family, 1000).sse <= 1.0001 * ((Y - Y.mean()) ** 2).sum()


@pytest.mark.parametrize(
    ("family", "centre"), [("gaussian", 50), ("sigmoid", 500), ("step", 50), ("relu", 50)]
)
def test_a_function_that_vanishes_at_every_point_gets_no_weight(family, centre):
    width = {"width": 0.1} if abf.FAMILIES[family].has_width else {}
    model = abf.fit(X, Y, family, 1, centres=[centre], intercept=False, **width)
    assert (model.coefficients[0], model.sse) == (0, pytest.approx(Y @ Y))


@pytest.mark.parametrize("count", [2, 9, 10, 21, 22, 35])
def test_exponentials_reach_the_optimum_of_their_span(count):
    points = abf.sample_target(abf.parse(abf.TARGETS["runge"].text + " + x"))
    design = DENSITY_BASES["exponential"].evaluate(points.x, (0, 1), count - 1)
    model = abf.fit(points.x, points.y, "exponential", count)
    assert model.sse == pytest.approx(np.linalg.lstsq(design, points.y)[1][0], rel=1e-6)


def test_the_weights_of_exponentials_are_those_of_the_plain_functions():
    t = np.linspace(-1, 1, 50)
    model = abf.fit(t, 3 - np.exp(t) + 2 * np.exp(-3 * t), "exponential", 6)
    assert model.coefficients == pytest.approx([3, 0, -1, 0, 0, 2], abs=1e-10)
    assert "exp(-3*x)" in model.to_formula()


@pytest.mark.parametrize("family", ["monomial", "legendre", "chebyshev"])
def test_losing_rank_to_rounding_costs_a_polynomial_no_loss(family):
    x, y = abf.read_table(ASSETS / "samples" / "mcycle.csv").select()
    losses = np.array([abf.fit(x, y, family, count).sse for count in range(48, 57)])
    assert (np.diff(losses) <= 1e-4 * losses[1:]).all()
