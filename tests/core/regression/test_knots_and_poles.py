"""Free-knot splines and rational functions."""

import numpy as np
import pytest
from scipy import optimize

import abf_core as abf
from abf_core.data.dataset import as_dataset
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings
from tests.core.memories import OneStepAtATime

BOTH = pytest.mark.parametrize("family", ["adaptive-spline", "rational"])
X = np.linspace(-1, 1, 101)


def noisy(n, seed):
    random = np.random.default_rng(seed)
    x = random.random(n)
    return x, np.sin(9 * x) + random.normal(0, 0.1, n)


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 4, 5, 6])
def test_free_knots_match_fifty_restarts_on_titanium(shared, count):
    x, y = abf.read_table(shared / "data/titanium.csv").select()
    t, random = (x - 835) / 240, np.random.default_rng(0)

    def residuals(knots):
        design = np.column_stack([np.vander(t, 4), np.maximum(t[:, None] - knots, 0) ** 3])
        return design @ np.linalg.lstsq(design, y)[0] - y

    peer = min(
        2 * optimize.least_squares(residuals, random.uniform(-1, 1, count), max_nfev=60).cost
        for _ in range(50)
    )
    assert abf.fit(x, y, "adaptive-spline", count).sse <= peer * (1 + 1e-3)


@pytest.mark.parametrize(
    ("family", "count", "target", "parameters"),
    [
        ("rational", 2, "1/(1 + 25x^2)", {"a0": 1, "a1": 0, "a2": 0, "b1": 0, "b2": 25}),
        (
            "rational",
            3,
            "(2 + x^3)/((1 + x/1.1)(1 + 9x^2))",
            {"a0": 2, "a1": 0, "a2": 0, "a3": 1, "b1": 1 / 1.1, "b2": 9, "b3": 9 / 1.1},
        ),
        (
            "adaptive-spline",
            1,
            "x + 2|x - 0.313|^3",
            {"a0": 0, "a1": 1, "a2": 0, "a3": 0, "w1": 2, "c1": 0.313},
        ),
    ],
)
@pytest.mark.parametrize("n", [101, 20_000])
def test_a_target_in_the_family_is_recovered(family, count, target, parameters, n):
    x = np.linspace(-1, 1, n)
    model = abf.fit(x, abf.parse(target)(x), family, count)
    assert model.rmse < 1e-7 and model.parameters == pytest.approx(parameters, abs=1e-5)


def test_a_rational_fit_has_the_errors_of_the_same_typed_model():
    y = (1 + X) / (1 + 0.5 * X + 9 * X**2) + np.random.default_rng(0).normal(0, 0.01, 101)
    family, typed = (
        abf.fit(X, y, "rational", 2),
        abf.fit_model(X, y, "(a0 + a1 x + a2 x^2)/(1 + b1 x + b2 x^2)"),
    )
    assert family.parameters == pytest.approx(typed.parameters, abs=1e-4)
    assert family.standard_errors == pytest.approx(typed.standard_errors, rel=1e-3)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_rational_fit_has_no_pole_on_the_domain_even_if_the_target_has(count):
    found = abf.fit(X, 1 / (X - 0.305), "rational", count).parameters
    poles = np.polynomial.polynomial.polyroots([1, *(found[f"b{k}"] for k in range(1, count + 1))])
    assert np.all((np.abs(poles.imag) > 1e-3) | (np.abs(poles.real) > 1))


@BOTH
@pytest.mark.parametrize("count", [1, 4, 5])
def test_the_constant_weights_give_the_function_one(family, count):
    parameters = np.random.default_rng(count).uniform(-0.9, 0.9, count)
    basis = abf.FAMILIES[family].model_type.basis_type((-1, 1), parameters)
    assert basis.evaluate(X, basis.constant_weights) == pytest.approx(1)


@BOTH
@pytest.mark.parametrize("n", [70, 900])
def test_the_loss_never_rises_with_the_count(family, n):
    losses = np.array([model.sse for model in abf.sweep(*noisy(n, 1), family, range(1, 9), effort="live")])
    assert np.all(losses[1:] <= losses[:-1] * (1 + 1e-6))


@BOTH
@pytest.mark.parametrize("seed", range(4))
def test_a_noisy_fit_is_sane_between_random_points(family, seed):
    x, y = noisy(80, seed)
    grid = np.linspace(x.min(), x.max(), 2001)
    assert np.abs(abf.fit(x, y, family, 10).predict(grid) - np.sin(9 * grid)).max() < 1.2


@BOTH
@pytest.mark.parametrize("n", [60, 1500])
@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_interruptions_change_no_result(family, n, loss):
    x, y = noisy(n, 5)
    [resumed] = OneStepAtATime().run(
        lambda memory: fit_counts(as_dataset(x, y), abf.FAMILIES[family], [3], Settings(loss=loss), memory)
    )
    assert resumed.parameters == abf.fit(x, y, family, 3, loss=loss).parameters
