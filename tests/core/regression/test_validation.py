import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import abf_core as abf
from abf_core.data.dataset import as_dataset
from abf_core.regression.validation import assign_folds
from abf_core.studies.resampling import bootstrap, spread_of_fits

RNG = np.random.default_rng(3)
X = RNG.uniform(-1, 1, 63)
Y = np.sin(4 * X) + RNG.normal(0, 0.2, 63)
FOLDS = RNG.integers(4, size=63)


def test_cross_validation_agrees_with_scikit_learn():
    for found in abf.cross_validate(X, Y, "legendre", [2, 9, 5], folds=FOLDS):
        model, cv = (
            make_pipeline(PolynomialFeatures(found.size - 1), LinearRegression()),
            PredefinedSplit(FOLDS),
        )
        by_fold = -cross_val_score(model, X[:, None], Y, cv=cv, scoring="neg_mean_squared_error")
        assert found.fold_mse == pytest.approx(by_fold)
        assert found.standard_error == pytest.approx(by_fold.std(ddof=1) / 2)
        assert found.mse == pytest.approx(np.mean((cross_val_predict(model, X[:, None], Y, cv=cv) - Y) ** 2))


def test_leaving_one_out_agrees_with_the_hat_matrix():
    q = np.linalg.qr(np.vander(X, 5))[0]
    press = np.mean(((Y - q @ (q.T @ Y)) / (1 - (q**2).sum(axis=1))) ** 2)
    assert abf.cross_validate(X, Y, "chebyshev", [5], folds=len(X))[0].mse == pytest.approx(press)


def test_adaptive_units_are_learned_without_the_fold():
    found = abf.cross_validate(X, Y, "adaptive-gaussian", [1, 2], folds=FOLDS)[1]
    for fold, mse in enumerate(found.fold_mse):
        out = fold == FOLDS
        model = abf.fit(X[~out], Y[~out], "adaptive-gaussian", 2, domain=(X.min(), X.max()))
        assert mse == pytest.approx(np.mean((model.predict(X[out]) - Y[out]) ** 2))


def test_a_whole_weight_counts_as_that_many_copies():
    copies = np.arange(len(X)) % 3
    weighted = abf.cross_validate(X, Y, "legendre", [4], folds=FOLDS, weights=copies)[0]
    repeated = abf.cross_validate(
        X.repeat(copies), Y.repeat(copies), "legendre", [4], folds=FOLDS.repeat(copies)
    )[0]
    assert weighted.fold_mse == pytest.approx(repeated.fold_mse)


def test_the_folds_follow_the_seed_and_not_the_order_of_the_rows():
    def mse(x, y, seed):
        return abf.cross_validate(x, y, "bspline", [6], seed=seed)[0].mse

    assert mse(X, Y, 1) == mse(X[::-1], Y[::-1], 1) != mse(X, Y, 2)


def test_neighbours_are_dealt_to_different_folds():
    assert (np.sort(assign_folds(23, 5, 0)[:20].reshape(4, 5)) == np.arange(5)).all()


@pytest.mark.parametrize(
    ("counts", "folds", "cause"),
    [
        ([3], 1, "from 2 to 63"),
        ([3], 64, "from 2 to 63"),
        ([3], [0, 1], "2 fold numbers for 63"),
        ([3], np.zeros(63), "two different"),
        (3, 5, "several whole numbers"),
        ([0], 5, "count of Legendre"),
    ],
)
def test_bad_folds_and_counts_are_named(counts, folds, cause):
    with pytest.raises(abf.InputError, match=cause):
        abf.cross_validate(X, Y, "legendre", counts, folds=folds)


def test_a_bootstrap_sample_repeats_whole_rows():
    drawn = bootstrap(as_dataset(X, Y), 0, 1)
    rows = set(zip(drawn.x, drawn.y, strict=True))
    assert drawn.n == len(X)
    assert rows < set(zip(X, Y, strict=True))


def test_bias_and_variance_add_up_to_the_error_where_the_truth_is_defined():
    curves, truth = np.random.default_rng(0).normal(1, 2, (30, 8)), np.append(np.nan, np.arange(29.0))
    found = spread_of_fits(curves, truth)
    assert found.bias_squared + found.variance == pytest.approx(np.nanmean((curves - truth[:, None]) ** 2))
