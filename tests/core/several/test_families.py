"""What holds for every family of several inputs."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

import abf_core as abf
from abf_core.data.dataset import as_dataset
from abf_core.families import get_families
from abf_core.losses import LOSSES
from abf_core.memory import new_memory
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings

RANDOM = np.random.default_rng(5)
X, NEW = RANDOM.uniform(-1, 1, (2, 240, 3))
Y = np.sin(2 * X[:, 0] + X[:, 1]) + X[:, 2] ** 2 + 0.05 * RANDOM.standard_normal(240)
KINDS = [*((name, 1) for name in get_families(3)), ("adaptive-sigmoid", 2), ("adaptive-relu", 3)]
each_kind = pytest.mark.parametrize(("name", "layers"), KINDS)


def fitted(name, layers, x=X, y=Y, **options):
    count = get_families(3, layers)[name].largest_count(40, True)
    return abf.fit(x, y, name, count, layers=layers, effort="live", **options)


@each_kind
def test_the_figures_are_those_of_the_curve(name, layers):
    fit = fitted(name, layers)
    assert fit.sse == pytest.approx(((Y - fit.predict(X)) ** 2).sum())
    assert fit.sse < 0.5 * Y.var() * len(Y)
    assert fit.n_params == fit.kind.n_params(fit.count, True) == len(fit.parameters) <= 40
    assert fit.bic == pytest.approx(
        240 * np.log(2 * np.pi * np.e * fit.sse / 240) + (fit.n_params + 1) * np.log(240)
    )
    np.testing.assert_allclose(fit.components(NEW).sum(axis=1), fit.predict(NEW), atol=1e-9)
    low, high = fit.confidence_band(NEW)
    assert (low < fit.predict(NEW)).all()
    assert (fit.predict(NEW) < high).all()
    assert fit.title in fit.summary()


@pytest.mark.slow
@each_kind
def test_the_exports_are_the_curve(name, layers):
    x = X * [1, 1e3, 1e-3] + [0, 2e4, 1]
    fit, scope = fitted(name, layers, x), {}
    exec(fit.to_python(), scope)
    np.testing.assert_allclose(scope["f"](x), fit.predict(x), atol=1e-8)
    assert "x_{3}" in fit.to_latex(3)
    assert re.match("y = .*x_1", fit.equation())
    assert fit.rounding_error(17, x) < 1e-12


@each_kind
def test_the_order_of_the_rows_and_the_cache_change_nothing(name, layers):
    fit, rows = fitted(name, layers), RANDOM.permutation(len(Y))
    np.testing.assert_array_equal(fitted(name, layers, X[rows], Y[rows]).predict(NEW), fit.predict(NEW))
    [again] = fit_counts(as_dataset(X, Y), fit.kind, [fit.count], Settings(effort="live"), new_memory())
    np.testing.assert_array_equal(again.predict(NEW), fit.predict(NEW))


@each_kind
def test_the_units_of_the_inputs_change_nothing(name, layers):
    scale = np.array([2.0**20, 1, 2.0**-20])  # which rounds nothing
    fit, scaled = fitted(name, layers), fitted(name, layers, X * scale, Y * 1024)
    np.testing.assert_allclose(scaled.predict(NEW * scale) / 1024, fit.predict(NEW), atol=1e-6)


@each_kind
@pytest.mark.parametrize("loss", [name for name in LOSSES if name != "squared"])
def test_each_loss_is_no_higher_than_at_a_constant(name, layers, loss):
    y = Y if LOSSES[loss].has_residual_scale else 1.0 * (Y > 0.3)
    constant = abf.fit(X, y, "legendre", 1, loss=loss)
    assert fitted(name, layers, y=y, loss=loss).loss_value < constant.loss_value


def test_polynomials_are_those_of_each_total_degree():
    powers = PolynomialFeatures(4).fit(X)
    theirs = LinearRegression().fit(powers.transform(X), Y).predict(powers.transform(NEW))
    np.testing.assert_allclose(abf.fit(X, Y, "legendre", 35).predict(NEW), theirs, atol=1e-9)


def test_the_tree_is_scikit_learns():
    theirs = DecisionTreeRegressor(max_leaf_nodes=13).fit(X, Y)
    np.testing.assert_allclose(abf.fit(X, Y, "tree", 12).predict(X), theirs.predict(X), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "count", "formula"),
    [
        ("bspline", 64, "x1^3 x2^3 x3^2 - x2"),
        ("additive-spline", 10, "x1^3 + x2^2 - x3"),
        ("adaptive-step", 3, "2(x1 > 0.3) - (x3 > -0.2) + (x1 > -0.6)/2"),
        ("tree", 2, "(x1 > 0.3)(2 + (x2 > 0))"),
        ("cosine", 10, "cos(pi (x1 + 1)/2) cos(pi (x3 + 1)/2)"),
    ],
)
def test_a_family_is_exact_on_its_own_kind(name, count, formula):
    assert abf.fit(X, abf.parse(formula, ("x1", "x2", "x3"))(X), name, count, domain=(-1, 1)).exact


def test_a_count_stands_for_the_largest_grid_within_it():
    fit = abf.fit(X, Y, "gaussian", 40)
    assert (fit.title, fit.n_params) == ("Gaussian grid, 4 × 3 × 3", 37)


def test_a_data_frames_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(c=pd.to_datetime(X[:, 2] * 100, unit="D"))
    fit = abf.fit(frame, Y, "legendre", 10)
    np.testing.assert_array_equal(fit.predict(frame[["c", "a", "b"]]), fit.predict(frame))
    assert fit.sse == pytest.approx(abf.fit(X, Y, "legendre", 10).sse)
    assert "x_2 is b" in fit.summary()
    with pytest.raises(abf.InputError, match='"b" is missing'):
        fit.predict(frame[["a", "c"]])


def test_compare_leaves_out_grids_that_are_over_the_budget():
    x = RANDOM.uniform(-1, 1, (200, 8))
    for budget in (31, None):
        fits = abf.compare(x, np.tanh(x.sum(axis=1)), budget, effort="live")
        assert set(get_families(8)) - {fit.family for fit in fits} == {"bspline", "gaussian"}
        assert fits[0].family == "adaptive-sigmoid"


def test_sweeps_and_cross_validation_take_several_inputs():
    assert [fit.n_params for fit in abf.sweep(X, Y, "adaptive-sigmoid", [1, 2], layers=2, effort="live")] == [
        8,
        17,
    ]
    plane, cubic = abf.cross_validate(X, Y, "legendre", [4, 20])
    assert cubic.mse < plane.mse / 5


@pytest.mark.parametrize(
    ("x", "arguments", "words"),
    [
        (np.c_[X, np.ones(240)], {}, "x_4 is 1 in every row"),
        (np.c_[X, np.r_[np.nan, Y[1:]]], {}, r"x_4\[0\] is NaN"),
        (RANDOM.random((240, 51)), {}, "up to 50 inputs"),
        (RANDOM.random((240, 12)), {"family": "bspline"}, "at least 4,096.*too many terms"),
        (X, {"family": "haar"}, "cannot take 3 inputs"),
        (X[:, 0], {"family": "tree"}, "cannot take 1 input"),
        (X, {"layers": 2}, "has no layers"),
        (X, {"family": "adaptive-relu", "layers": 9}, "from 1 to 8"),
        (X, {"family": "adaptive-relu", "layers": 3, "count": 40}, "limit is 2,000"),
        (X, {"loss": "logistic"}, "240 different values"),
        (X, {"domain": [(0, 1), (0, 1)]}, "each of the 3 inputs"),
    ],
)
def test_bad_input_is_named(x, arguments, words):
    with pytest.raises(abf.InputError, match=words):
        abf.fit(x, Y, **{"family": "legendre", "count": 10} | arguments)


def test_predict_names_a_missing_input():
    fit = abf.fit(X, Y, "tree", 3)
    assert np.isnan(fit.predict([[0, np.nan, 0]])).all()
    with pytest.raises(abf.InputError, match="each of the 3 inputs"):
        fit.predict(X[:, :2])
