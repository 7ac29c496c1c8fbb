"""What holds for every family in the registry."""

import pickle

import numpy as np
import pytest

import abf_core as abf

pytestmark = pytest.mark.parametrize("family", abf.FAMILIES)

X = np.linspace(0, 1, 81)
Y = np.sin(5 * X) + np.exp(-60 * (X - 0.62) ** 2) + np.random.default_rng(4).normal(0, 0.05, len(X))
BETWEEN = np.random.default_rng(5).uniform(0, 1, 50)


def size(family):
    return 3 if abf.FAMILIES[family].adaptive else 7


def test_sse_is_that_of_the_curve_that_predict_returns(family):
    for count in (1, 2, size(family), 12):
        model = abf.fit(X, Y, family, count)
        assert model.sse == pytest.approx(((Y - model.predict(X)) ** 2).sum(), rel=1e-7)


def test_components_add_up_to_the_curve(family):
    model = abf.fit(X, Y, family, size(family))
    np.testing.assert_allclose(model.components(BETWEEN).sum(axis=1), model.predict(BETWEEN), atol=1e-9)


def test_weights_are_least_squares_for_the_basis(family):
    model = abf.fit(X, Y, family, size(family))
    design = model.basis.design_matrix(X)
    optimum = ((Y - design @ np.linalg.lstsq(design, Y)[0]) ** 2).sum()
    assert model.sse == pytest.approx(optimum, rel=1e-3 if model.kind.adaptive else 1e-10)


def test_row_order_does_not_matter(family):
    order = np.random.default_rng(0).permutation(len(X))
    first, second = abf.fit(X, Y, family, size(family)), abf.fit(X[order], Y[order], family, size(family))
    np.testing.assert_array_equal(second.predict(BETWEEN), first.predict(BETWEEN))
    np.testing.assert_allclose(second.residuals, first.residuals[order], atol=1e-12)


@pytest.mark.parametrize(("shift", "scale"), [(1900, 100), (0, 1e-9), (-3e12, 1e12), (1.7e9, 86400)])
def test_units_of_x_do_not_matter(family, shift, scale):
    plain, moved = abf.fit(X, Y, family, size(family)), abf.fit(shift + scale * X, Y, family, size(family))
    np.testing.assert_allclose(moved.predict(shift + scale * BETWEEN), plain.predict(BETWEEN), atol=1e-4)


@pytest.mark.parametrize(("shift", "scale"), [(0, 1e-9), (0, -1e12), (1e6, 1)])
def test_units_of_y_do_not_matter(family, shift, scale):
    plain, moved = abf.fit(X, Y, family, size(family)), abf.fit(X, shift + scale * Y, family, size(family))
    np.testing.assert_allclose((moved.predict(BETWEEN) - shift) / scale, plain.predict(BETWEEN), atol=1e-4)


def test_repeated_x_fit_as_their_means(family):
    twice = abf.fit(np.tile(X, 2), np.concatenate([Y + 0.1, Y - 0.1]), family, size(family))
    assert twice.sse == pytest.approx(
        2 * abf.fit(X, Y, family, size(family)).sse + 2 * len(X) * 0.01, rel=1e-3
    )


@pytest.mark.parametrize("level", [0.0, 3.5, -1e12])
def test_a_constant_is_fitted_exactly(family, level):
    model = abf.fit(X, np.full(len(X), level), family, size(family))
    np.testing.assert_allclose(model.predict(BETWEEN), level, rtol=1e-10, atol=1e-12)
    assert model.exact
    assert np.isfinite(model.bic)


def test_more_functions_than_points_interpolate_and_say_so(family):
    x, y = np.linspace(0.1, 0.9, 5), np.array([1.0, 3, 2, 5, 4])
    model = abf.fit(x, y, family, 16, domain=(0, 1))
    np.testing.assert_allclose(model.predict(x), y, atol=1e-4)
    assert np.isnan(model.bic)
    assert not model.rankable
    assert any("degrees of freedom" in note for note in model.notes)


def test_the_same_question_gets_the_same_answer(family):
    first, second = (abf.fit(X, Y, family, size(family)) for _ in range(2))
    np.testing.assert_array_equal(first.coefficients, second.coefficients)


def test_sweep_gives_the_fits_that_fit_gives(family):
    counts = [4, 1, 2, 5]
    for count, swept in zip(counts, abf.sweep(X, Y, family, counts), strict=True):
        np.testing.assert_allclose(
            swept.predict(BETWEEN), abf.fit(X, Y, family, count).predict(BETWEEN), atol=1e-9
        )


def test_a_weight_of_two_is_a_repeated_row(family):
    weights = 1 + np.arange(len(X)) % 2
    weighted = abf.fit(X, Y, family, size(family), weights=weights)
    assert weighted.sse == pytest.approx(
        abf.fit(X.repeat(weights), Y.repeat(weights), family, size(family)).sse, rel=1e-3
    )


@pytest.mark.parametrize("intercept", [True, False])
def test_every_number_that_follows_the_data_is_counted(family, intercept):
    """Whatever a family says of itself, a parameter is a number that other data would change."""
    first, second = (abf.fit(X, y, family, 4, intercept=intercept) for y in (Y, np.exp(Y[::-1])))
    restated = ("facing", "weight on x^k")  # the sign of a width, and the same weights in other units
    learned = [name for name in first.curve.columns() if name not in restated]
    changed = sum((np.abs(first.curve.columns()[n] - second.curve.columns()[n]) > 0).sum() for n in learned)
    assert first.n_params == abf.FAMILIES[family].n_params(4, intercept) == changed == len(first.parameters)


def test_predict_keeps_the_shape_of_x(family):
    model = abf.fit(list(range(12)), [v % 5 for v in range(12)], family, 2)
    assert [model.predict(x).shape for x in (3, [], [1, 2], np.ones((2, 3)))] == [(), (0,), (2,), (2, 3)]
    assert np.isnan(model.predict([np.nan, 1])).tolist() == [True, False]


def test_changing_the_input_afterwards_leaves_the_fit_alone(family):
    y = Y.copy()
    model = abf.fit(X, y, family, 2)
    y[:] = 0
    assert (model.residuals**2).sum() == pytest.approx(model.sse)


@pytest.mark.parametrize("count", [0, -1, 2.5, 1001, "3", None, True])
def test_a_bad_count_is_refused(family, count):
    with pytest.raises(abf.InputError, match="count"):
        abf.fit(X, Y, family, count)


def test_a_fit_can_be_pickled(family):
    model = abf.fit(X, Y, family, 2)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(BETWEEN), model.predict(BETWEEN))
