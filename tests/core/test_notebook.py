"""Tables, figures and scikit-learn's interface."""

import doctest
import pickle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import abf_core as abf
from abf_core import estimators
from abf_core.estimators import BasisRegressor, MoTBFDensity

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 4, 120)
Y = X**3 - 5 * X**2 + RANDOM.normal(0, 0.3, 120)


def test_results_show_as_tables_and_plot():
    ranking = abf.compare(X, Y, 4, also="a x^3 + b x^2 (0<x)")
    assert "(0&lt;x)" in ranking._repr_html_() and ranking._repr_html_().count("<tr>") == len(ranking) + 1
    for result in (ranking, ranking[0], abf.fit_density(X), abf.fit_conditional(Y, X)):
        assert "<table>" in result._repr_html_()
        assert isinstance(result.plot(), go.Figure)
    points, curve, band = ranking[0].plot().data
    assert len(points.x) == 120 and curve.y == pytest.approx(ranking[0].predict(curve.x)) and band.fill


def test_a_grid_search_over_a_pipeline_finds_the_cubic():
    pipeline = make_pipeline(StandardScaler(), BasisRegressor("legendre"))
    search = GridSearchCV(pipeline, {"basisregressor__count": [2, 3, 4, 30]}).fit(pd.DataFrame({"x": X}), Y)
    assert search.best_params_ == {"basisregressor__count": 4} and search.best_score_ > 0.99


@pytest.mark.parametrize(
    "options",
    [{"count": 2}, {"model": "a x^3 + b x^c"}, {"family": abf.unit_family("1/(1+z^2)", True), "count": 2}],
)
def test_a_regressor_can_be_cloned_and_pickled(options):
    fitted = clone(BasisRegressor(**options)).fit(X[:, None], Y, sample_weight=1 + X)
    assert pickle.loads(pickle.dumps(fitted)).score(X[:, None], Y) > 0.99


def test_a_grid_search_scores_densities_on_held_out_points():
    sample = RANDOM.beta(2, 2, (600, 1))
    search = GridSearchCV(MoTBFDensity(domain=(0, 1)), {"level": [0, 1, 2]}, cv=KFold(3)).fit(sample)
    assert search.best_params_ == {"level": 2}
    draws = search.best_estimator_.sample(4000, random_state=1)
    assert draws.shape == (4000, 1) and draws.var() == pytest.approx(0.05, abs=0.005)


def test_estimators_refuse_what_they_cannot_use():
    with pytest.raises(NotFittedError):
        BasisRegressor().predict(X[:, None])
    with pytest.raises(abf.InputError, match="2 columns"):
        MoTBFDensity().fit(np.ones((9, 2)))


def test_the_estimators_examples_are_true():
    failed, tried = doctest.testmod(estimators)
    assert tried and not failed
