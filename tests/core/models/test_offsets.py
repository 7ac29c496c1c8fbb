"""Typed models on years, dates, Julian days and Unix time, and the `x_origin` of their exports."""

import numpy as np
import pytest

import abf_core as abf
from tests.core.models.simulations import simulate
from tests.core.spreadsheet_model import calculate

STEPS = np.arange(15.0)
GROWTH = 20 * np.exp(0.198 * STEPS) * (1 + np.random.default_rng(0).normal(0, 0.01, 15))
AXES = {
    "dates": np.datetime64("2020-03-01") + np.arange(15),
    "Julian days": 2458909.5 + STEPS,
    "Unix time": 1700123456 + 7 * STEPS,
    "negative": -98765.4321 + STEPS / 100,
}
each_axis = pytest.mark.parametrize("x", AXES.values(), ids=AXES)


@each_axis
def test_a_rate_and_its_error_are_those_near_zero(x):
    x_step = np.diff(x.astype(float)).mean()
    near, far = (abf.fit_model(values, GROWTH, "a exp(k x)") for values in (STEPS, x))
    assert far.sse == pytest.approx(near.sse, rel=1e-6)
    assert far.parameters["k"] * x_step == pytest.approx(near.parameters["k"], rel=1e-7)
    assert far.standard_errors["k"] * x_step == pytest.approx(near.standard_errors["k"], rel=1e-5)
    assert far.converged


@each_axis
def test_the_parameters_are_stated_for_x_less_the_origin(x):
    fit = abf.fit_model(x, GROWTH, "a exp(k x)")
    a, k = fit.parameters.values()
    assert a * np.exp(k * (x.astype(float) - fit.x_origin)) == pytest.approx(fit.predict(x))
    assert f"{abs(fit.x_origin):.15g}" in fit.notes[0]


@each_axis
@pytest.mark.parametrize("digits", [3, 17])
def test_every_export_keeps_the_whole_origin(x, digits):
    fit = abf.fit_model(x, GROWTH, "a exp(k x)")
    x = x.astype(float)
    expected = pytest.approx(fit.predict(x), rel=max(2 * 10.0 ** (1 - digits), 1e-10))
    scope = {}
    exec(fit.to_python(), scope)
    assert scope["f"](x) == expected
    assert abf.parse(fit.to_formula(digits))(x) == expected
    assert abf.parse(fit.to_latex(digits))(x) == expected
    assert calculate(fit.to_spreadsheet(), x) == expected
    assert abf.parse(fit.equation().removeprefix("y = "))(x) == pytest.approx(fit.predict(x), rel=0.01)


@pytest.mark.parametrize("law", ["line", "gaussian-peak", "logistic", "wave", "exponential-growth"])
def test_the_origin_is_zero_where_the_parameters_can_be_stated_for_x(law):
    x, y, _, _ = simulate(law, 0)
    assert abf.fit_model(1900 + 100 * x / x.max(), y, law).x_origin == 0


@pytest.mark.parametrize("options", [{"log_y": True}, {"loss": "huber"}, {"loss": "logistic"}])
def test_the_origin_holds_under_every_link_and_loss(options):
    y = GROWTH if options.get("loss") != "logistic" else np.arange(15) % 5 >= 4 - np.arange(15) // 4
    near, far = (abf.fit_model(x, y, "a exp(k x)", **options) for x in (STEPS, AXES["dates"]))
    assert far.x_origin == AXES["dates"][0].astype(float)
    assert far.parameters == pytest.approx(near.parameters, rel=1e-4)


def test_a_basis_has_the_origin_zero():
    assert abf.fit(AXES["dates"], GROWTH, "legendre", 3).x_origin == 0


@pytest.mark.parametrize("first_x", [1985, 19002, 2460000, -50000])
@pytest.mark.parametrize("distance", [0, 5, 1000])
@pytest.mark.parametrize("formula", ["a exp(k (x - x0))", "a 2^((x - x0)/T)", "L/(1 + b exp(-k (x - x0)))"])
def test_a_formula_may_subtract_an_origin_of_its_own(formula, first_x, distance):
    near = abf.fit_model(STEPS, GROWTH, formula, fixed={"x0": 0})
    far = abf.fit_model(first_x + STEPS, GROWTH, formula, fixed={"x0": first_x - 10 * distance})
    assert far.sse == pytest.approx(near.sse, rel=1e-4)
    assert (far.x_origin != 0) == (distance == 1000)


def test_a_phase_is_within_pi_of_zero_at_a_known_period():
    fit = abf.fit_model(19002 + STEPS, np.sin(2 * np.pi * STEPS / 7 + 1), "A sin(2π x/7 + φ)")
    assert fit.rmse < 1e-9 and abs(fit.parameters["φ"]) <= np.pi


def test_a_fit_that_floating_point_stops_has_not_converged():
    assert not abf.fit_model(1985 + STEPS, np.exp(0.04 * STEPS), "a x^b").converged  # x^80 squared overflows
