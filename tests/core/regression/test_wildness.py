"""Which fits run wild between the points."""

from dataclasses import replace

import numpy as np
import pytest

import abf_core as abf
from abf_core.curves.units import Units
from abf_core.optimize.linear import solve_weights
from components import ASSETS

INCOME, FOOD = abf.read_table(ASSETS / "samples" / "engel.csv").select()
X = np.linspace(0, 1, 101)
GAPPED = np.append(np.linspace(-10, -9, 20), np.linspace(9, 10, 20))


def test_a_wild_fit_is_not_ranked_and_says_why():
    model = abf.fit(INCOME, FOOD, "sigmoid", 8)
    assert model.predict(4000) == pytest.approx(979_137, rel=1e-4)
    assert not model.rankable
    assert "runs wild between the points" in model.notes[0]
    assert model.predict(model.wild.x) == pytest.approx(model.wild.y)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [9, 16, None])
def test_no_ranked_fit_strays_far_from_the_data(budget):
    fits, grid = abf.compare(INCOME, FOOD, budget), np.linspace(INCOME.min(), INCOME.max(), 5000)
    flags = [model.rankable for model in fits]
    assert flags[0]
    assert flags == sorted(flags, reverse=True)
    for model in fits[: sum(flags)]:
        assert np.abs(model.predict(grid) - FOOD.mean()).max() < 1.5 * np.ptp(FOOD)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_curve_that_the_points_pin_down_may_leave_their_range(noise):
    y = GAPPED**2 + np.random.default_rng(0).normal(0, noise, len(GAPPED))
    model = abf.fit(GAPPED, y, "legendre", 3)
    assert model.predict(0) < y.min() - 3 * np.ptp(y)
    assert model.rankable


def test_a_function_that_no_point_sees_makes_even_an_exact_fit_wild():
    model = abf.fit(GAPPED, 100 + GAPPED, "bspline", 15)
    assert model.exact
    assert model.wild.y < 50


def test_a_spike_between_two_points_is_found():
    model = abf.fit(X, np.sin(3 * X) + (np.abs(X - 0.505) < 0.01), "adaptive-gaussian", 2)
    units = Units(model.basis.shape, (0, 1), np.array([0.505, 0.52]), np.array([0.0012, 0.5]), True)
    assert model.rankable
    assert replace(model, curve=solve_weights(model.sample, [units])[0]).wild.y > 1000


@pytest.mark.parametrize(("family", "wild"), [("fourier", False), ("cosine", False), ("legendre", True)])
def test_ringing_at_a_jump_is_not_wild_but_runges_swings_are(family, wild):
    assert bool(abf.fit(X, np.sign(X - 0.503), family, 49).wild) == wild


@pytest.mark.parametrize("intercept", [True, False])
def test_no_fit_to_a_constant_is_wild(intercept):
    assert all(model.rankable for model in abf.compare(X, np.full(101, 7.0), 13, intercept=intercept))
