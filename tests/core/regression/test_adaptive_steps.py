"""Adaptive steps against slow, plainly right searches."""

from itertools import combinations

import numpy as np
import pytest

from abf_core.optimize import partition
from abf_core.regression.fitting import fit, sweep


def least_sse(designs, y, weights):
    root = np.sqrt(weights)
    residuals = (design @ np.linalg.lstsq(design * root[:, None], y * root)[0] - y for design in designs)
    return min(weights @ residual**2 for residual in residuals)


def small_sample(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 11, 20).astype(float), rng.normal(1, 1, 20), rng.uniform(0.2, 3, 20)


def test_the_nile_drops_between_1898_and_1899(shared):
    x, y = np.loadtxt(shared / "data/samples/nile.csv", delimiter=",", skiprows=1, unpack=True)
    model = fit(x, y, "adaptive-step", 1)
    assert model.centres.tolist() == [1898.5]
    assert model.sse == pytest.approx(1_597_457, abs=1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("count", [1, 2, 3])
def test_steps_match_an_exhaustive_search(seed, count):
    x, y, weights = small_sample(seed)
    designs = (1.0 * (x[:, None] > [-1, *cuts]) for cuts in combinations(np.arange(10) + 0.5, count))
    assert fit(x, y, "adaptive-step", count, weights=weights).sse == pytest.approx(
        least_sse(designs, y, weights)
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("count", [1, 2, 3])
def test_without_an_intercept_no_steps_that_face_away_from_one_place_do_better(seed, count):
    x, y, weights = small_sample(seed)
    designs = (
        1.0 * ((x[:, None] > cuts) == (np.arange(count) >= left))
        for cuts in combinations(np.arange(-1, 11) + 0.5, count)
        for left in range(count + 1)
    )
    model = fit(x, y, "adaptive-step", count, weights=weights, intercept=False)
    assert model.sse <= least_sse(designs, y, weights) * (1 + 1e-12)


def test_a_step_that_stands_in_for_the_constant_covers_the_whole_domain():
    model = fit([1, 2, 3], [4, 4, 4], "adaptive-step", 1, intercept=False, domain=(-10, 10))
    assert model.predict([-10, 10]) == pytest.approx([4, 4])


def test_a_step_separates_neighbouring_floats():
    x = [0, 1, np.nextafter(1, 2), 2]
    assert fit(x, [0, 0, 1, 1], "adaptive-step", 1).exact


@pytest.mark.parametrize("intercept", [True, False])
def test_the_search_on_large_data_is_within_a_thousandth_of_the_exact_one(monkeypatch, intercept):
    rng = np.random.default_rng(0)
    x = rng.random(2000)
    y = np.sin(9 * x) + 2 * (np.abs(x - 0.5) < 0.002) + rng.normal(0, 0.3, 2000)

    def losses():
        return [model.sse for model in sweep(x, y, "adaptive-step", range(1, 13), intercept=intercept)]

    found = losses()
    monkeypatch.setattr(partition, "EXACT_POINTS", 2000)
    assert found == pytest.approx(losses(), rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("count", [1, 2, 3])
def test_under_the_max_loss_steps_match_an_exhaustive_search(seed, count):
    y = np.random.default_rng(seed).normal(size=12) + np.arange(12) ** 2 / 30
    expected = min(
        max(np.ptp(part) / 2 for part in np.split(y, cuts)) for cuts in combinations(range(1, 12), count)
    )
    assert fit(np.arange(12), y, "adaptive-step", count, loss="max").loss_value == pytest.approx(expected)
