"""Typed models reach their optimum with no starting values."""

import pickle

import numpy as np
import pytest

import abf_core as abf
from abf_core.data.dataset import as_dataset
from abf_core.expression.functions import evaluate
from abf_core.expression.model import parse_model, with_values
from abf_core.losses.squared import SQUARED
from abf_core.optimize.formulas.search import refit_formula
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings
from tests.core.memories import OneStepAtATime
from tests.core.models.simulations import simulate

even = np.linspace
X = even(0, 5, 60)
Y = 3 * np.exp(-1.2 * X) + 0.5 + np.random.default_rng(0).normal(0, 0.05, 60)


@pytest.mark.parametrize("law", abf.LAWS)
def test_every_law_fits_its_own_data_at_least_as_well_as_the_truth_in_any_units(law):
    for seed in range(4):
        sample = simulate(law, seed)
        model = abf.fit_model(sample.x, sample.y, law)
        assert model.sse <= sample.true_sse
        assert model.rankable and model.notes == []
        assert abf.parse(model.to_formula())(sample.x) == pytest.approx(model.predict(sample.x), rel=1e-11)


@pytest.mark.parametrize(
    ("text", "x", "values"),
    [
        ("a + b x + A sin(2pi x/T + p)", 1.7e9 + even(0, 864000, 500), [-1.7e3, 1e-6, 1, 86400, 1]),
        ("c + a exp(-((x - m)/s)^2/2)", 1.7e9 + even(0, 1000, 2000), [1e6, 5, 1.7e9 + 712, 6]),
        ("a exp(k x)", even(1900, 2020, 60), [1e-24, 0.03]),
        ("A exp(-E/(1.38e-23 x))", even(280, 350, 15), [1e13, 1.2e-19]),
        ("c + a/(1 + (x/K)^n)", np.logspace(-10, -4, 24), [5, 90, 3e-8, 1.3]),
        ("a x^n/(K + x^n)", even(1, 500, 40), [5, 3, 1e6]),
        ("a b^x", even(0, 200, 40), [5, 1.02]),
        ("L/(1 + b exp(-c x))", even(0, 100, 40), [5, 2e4, 0.2]),
        ("a/(x^5 (exp(b/x) - 1))", even(2e-7, 3e-6, 80), [1e-16, 2.5e-6]),
        ("A/sqrt((w^2 - x^2)^2 + (g x)^2)", even(100, 1000, 120), [1e5, 620, 25]),
        ("a1 sin(w1 x + p1) + a2 sin(w2 x + p2)", even(0, 10, 300), [1, 7.3, 0.4, 0.6, 19.1, 2]),
        ("a + b (x > c) + d x", even(0, 1000, 5000), [1, 2, 613.3, 0.001]),
        ("a (1 - x/T)^b", even(200, 340, 60), [2, 345, 0.35]),
        ("c + A sin(w x + p)", even(0, 1000, 50_000), [3, 1, 40, 1]),
    ],
)
def test_awkward_formulas_and_units(text, x, values):
    model = parse_model(text)
    truth = evaluate(with_values(model.tree, dict(zip(model.names, values, strict=True))), x)
    noise = np.random.default_rng(1).normal(0, 0.02 * np.ptp(truth), len(x))
    assert abf.fit_model(x, truth + noise, text).sse <= noise @ noise


def test_of_equal_curves_the_plainest_parameters_are_given():
    y = 2 * np.exp(-X / 3) * np.cos(9 * X - 2.5)
    for seed in range(4):
        found = abf.fit_model(X, y, "A exp(-x/τ) cos(ωx + φ)", seed=seed).parameters
        assert found == pytest.approx({"A": 2, "τ": 3, "ω": 9, "φ": -2.5})


def test_parameters_that_cannot_be_told_apart_are_named_and_the_others_keep_their_errors():
    model, plain = abf.fit_model(X, Y, "a exp(d - b x) + c"), abf.fit_model(X, Y, "a exp(-b x) + c")
    assert model.notes == ["The data cannot tell a and d apart: other values fit as well."]
    assert (model.standard_errors["a"], model.standard_errors["d"]) == (np.inf, np.inf)
    assert model.standard_errors["b"] == pytest.approx(plain.standard_errors["b"], rel=0.02)
    assert np.isfinite(model.confidence_band(X)).all()


def test_a_fixed_parameter_is_reported_but_not_charged_for():
    model = abf.fit_model(X, Y, "a exp(-b x) + c", fixed={"c": 0.4})
    assert model.sse == pytest.approx(abf.fit_model(X, Y - 0.4, "a exp(-b x)").sse)
    assert (model.n_params, model.parameters["c"], model.standard_errors["c"]) == (2, 0.4, 0)


@pytest.mark.parametrize(
    ("name", "ends", "limit"), [("b", (None, 1), 1), ("c", (0.6, 5), 0.6), ("a", (3.5, None), 3.5)]
)
def test_a_bound_that_binds_gives_the_fit_with_the_parameter_held_there(name, ends, limit):
    model = abf.fit_model(X, Y, "a exp(-b x) + c", bounds={name: ends})
    assert model.parameters == pytest.approx(
        abf.fit_model(X, Y, "a exp(-b x) + c", fixed={name: limit}).parameters, rel=1e-5
    )
    assert f"{name} is at its bound" in model.notes[0]


def test_a_start_is_tried_but_cannot_mislead():
    needle = "exp(-(1e9 (a - 123456))^2) x + b"
    assert abf.fit_model(X, X, needle).sse > 1
    assert abf.fit_model(X, X, needle, start={"a": 123456}).exact
    assert abf.fit_model(X, Y, "a exp(-b x) + c", start={"b": -40}).parameters["b"] == pytest.approx(
        1.2, abs=0.1
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "sin(x)"}, "no parameter to fit"),
        ({"model": "a ln(x)"}, "at x = 0"),
        ({"start": {"q": 1}}, "the parameters are a, b"),
        ({"bounds": {"a": (2, 1)}}, "a lower and a higher"),
        ({"bounds": {"a": (0, 1)}, "start": {"a": 2}}, "outside its bounds"),
        ({"fixed": {"a": 1, "b": 2}}, "Leave one out"),
        ({"log_y": True, "y": -Y}, "every y above 0"),
    ],
)
def test_what_cannot_be_fitted_is_refused(options, words):
    with pytest.raises(abf.InputError, match=words):
        abf.fit_model(**{"x": X, "y": Y, "model": "a x^b"} | options)


def test_a_pole_between_the_points_is_wild():
    assert not abf.fit_model(X, 1 / (X - 2.01), "a/(x - b)").rankable
    assert abf.fit_model(X, 1 / (X + 0.5), "a/(x - b)").rankable


def test_the_result_depends_on_neither_the_order_of_rows_nor_interruptions_and_survives_pickling():
    model = abf.fit_model(X, Y, "two-decays")
    assert abf.fit_model(X[::-1], Y[::-1], "Two decays").parameters == model.parameters
    resumed = OneStepAtATime().run(
        lambda memory: fit_counts(as_dataset(X, Y), abf.LAWS["two-decays"], [1], Settings(), memory)
    )
    assert resumed[0].parameters == model.parameters
    assert pickle.loads(pickle.dumps(model)).standard_errors == model.standard_errors


@pytest.mark.parametrize("law", ["michaelis-menten", "logarithm", "damped-wave", "gompertz"])
def test_compare_ranks_the_true_law_first(law):
    sample = simulate(law, 0, noise=0.002)
    assert abf.compare(sample.x, sample.y, effort="live")[0].family == law


def test_compare_takes_the_users_own_rivals_and_leaves_out_laws_that_are_undefined():
    own = "a exp(-1.2 x) + 0.5"
    ranking = abf.compare(X, Y, also=[own, abf.unit_family("|z|")], effort="live")
    names = [model.family for model in ranking]
    assert names[0] == own and {"|z|", "line", *abf.FAMILIES} < set(names) and "logarithm" not in names
    assert not abf.LAWS.keys() & abf.FAMILIES.keys()


@pytest.mark.parametrize("seed", range(16))
def test_a_narrow_peak_is_found_among_many_points(seed):
    random = np.random.default_rng(seed)
    x = random.random(20_000)
    centre = random.uniform(0.05, 0.95)
    y = 2 + 30 * np.exp(-(((x - centre) / 0.001) ** 2) / 2) + random.standard_normal(len(x))
    assert abf.fit_model(x, y, "gaussian-peak").parameters["μ"] == pytest.approx(centre, abs=1e-4)


def test_a_fit_that_stops_short_of_a_minimum_says_so():
    fit = abf.fit_model(X, np.sqrt(np.maximum(X - 2, 0)), "a sqrt(x - b)")  # it is undefined for any b > 0
    assert not fit.converged
    assert fit.notes[0].startswith("The fit did not converge")
    assert not any("rough" in note for note in fit.notes)


def test_a_search_counts_its_iterations_and_a_direct_solution_has_none():
    searched = abf.fit_model(X, Y, "a exp(-b x) + c")
    direct = abf.fit(X, Y, "legendre", 4)
    assert searched.converged and 0 < searched.iteration_count < 50
    assert direct.converged and direct.iteration_count == 0


def test_a_local_refit_reaches_the_searchs_minimum():
    fit = abf.fit_model(X, Y, "a exp(-b x) + c")
    curve = refit_formula(fit.kind.problem, fit.sample, SQUARED, {"a": 1, "b": 2, "c": 0})
    assert curve.values == pytest.approx(fit.parameters, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-120, 1e120])
def test_y_may_have_an_extreme_scale(scale):
    expected = abf.fit_model(X, Y, "a exp(-b x) + c").parameters["b"]
    assert abf.fit_model(X, scale * Y, "a exp(-b x) + c").parameters["b"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_harmonics_find_their_fundamental(seed):
    x = np.arange(40.0)
    y = np.sin(0.9 * x) + 0.5 * np.sin(1.8 * x) + np.random.default_rng(seed).normal(0, 0.05, 40)
    fit = abf.fit_model(x, y, "c + sum(n, 1, 3, a^n sin(n w x))", seed=seed)
    assert fit.parameters["w"] == pytest.approx(0.9, abs=0.01)
