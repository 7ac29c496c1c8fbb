"""Heaps, far values and the sign of the data."""

import numpy as np
import pytest

from abf_core.density import fit_density, fit_kernel
from abf_core.density.observed.sample import as_observations
from tests.core.density.checks import integral

OPTIONS = [{}, {"method": "kde"}, {"level": 12}, {"pieces": 4}, {"basis": "cosine"}, {"average": False}]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("options", OPTIONS)
def test_a_heap_of_zeros_stays_at_zero(options, rng):
    counts = fit_density([0] * 80 + list(range(1, 21)), **options)
    np.testing.assert_allclose(counts.cdf([0, 0.5]), [0, 0.8], atol=0.01)
    claims = fit_density(np.append(np.zeros(700), rng.lognormal(7, 1, 300)), **options)
    assert 0 <= claims.quantile(0.5) < 1
    assert claims.quantile(0.85) == pytest.approx(np.exp(7), rel=0.3)


@pytest.mark.parametrize("options", OPTIONS[:3])
def test_heaps_stay_in_the_middle_at_an_end_and_side_by_side(options, rng):
    x = np.concatenate([np.minimum(rng.normal(size=600), 1), np.full(200, -0.3), np.full(200, -0.3001)])
    fit = fit_density(x, **options)
    for low, high in ((-0.31, -0.29), (0.99, 1.01)):
        assert np.diff(fit.cdf([low, high])) == pytest.approx(np.mean((x > low) & (x < high)), abs=0.01)
    assert integral(fit) == pytest.approx(1)


@pytest.mark.parametrize("n", [100, 1000, 20_000])
@pytest.mark.parametrize("deviation", [1, 4, 30])
def test_rounding_alone_makes_no_heap(n, deviation, rng):
    assert not as_observations(np.round(rng.normal(0, deviation, n)), None).heaps


@pytest.mark.parametrize("n", [5, 50, 500])
def test_values_of_one_sign_get_no_mass_of_the_other(n, rng):
    x = rng.exponential(size=n)
    assert (fit_density(x).cdf(0), fit_density(-x).cdf(0)) == (0, 1)


@pytest.mark.parametrize("options", OPTIONS[:3])
@pytest.mark.parametrize("far", [[1e6], [1e20], [-9.9e37, 1e20], [1e20] * 40, list(np.logspace(12, 20, 15))])
def test_far_values_take_only_their_own_share(far, options, rng):
    fit = fit_density(np.append(rng.normal(size=500), far), **options)
    assert np.diff(fit.cdf([-4, 4])) == pytest.approx(500 / (500 + len(far)), abs=0.01)
    assert fit.pdf(0) == pytest.approx(0.39, abs=0.08)


def test_two_far_groups_each_keep_their_shape(rng):
    fit = fit_density(np.append(rng.normal(size=400), rng.normal(1e9, 1, 400)))
    np.testing.assert_allclose(fit.pdf([0, 1e9]), 0.2, atol=0.04)


def test_a_kernel_estimate_survives_a_fill_value(rng):
    assert fit_kernel(np.append(rng.normal(size=500), 1e20), bandwidth=0.3).pdf(0) == pytest.approx(
        0.38, abs=0.05
    )
