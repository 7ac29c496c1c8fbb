import numpy as np
import pytest
from scipy import stats

from abf_core.density import DENSITY_BASES, DENSITY_TARGETS, kl_divergence, project_density, true_density
from abf_core.errors import InputError
from tests.core.density.checks import conic_optimum, gauss, integral, lowest

CENTRAL = (-2.5758, 2.5758)


@pytest.mark.parametrize(
    ("domain", "expected"), [(CENTRAL, [0.43618, -0.28375, 0.00521]), ((-3, 3), [0.40715, -0.30751, 0.01206])]
)
def test_fourier_series_of_the_normal_has_the_slides_coefficients(domain, expected):
    series = project_density(stats.norm.pdf, domain, 8, criterion="l2", normalise=False)
    np.testing.assert_allclose(series.coefficients[[0, 2, 8]], expected, atol=6e-6)
    np.testing.assert_allclose(series.coefficients[1::2], 0, atol=1e-14)
    assert series.mass == pytest.approx(2 * stats.norm.cdf(domain[1]) - 1, rel=1e-12)


@pytest.mark.parametrize(("normalise", "expected"), [(False, -0.19500), (True, -0.19697)])
def test_kl_projection_at_level_2_has_the_slides_coefficient(normalise, expected):
    density = project_density("exp(-x^2/2)/sqrt(2pi)", CENTRAL, 2, normalise=normalise)
    assert density.coefficients[2] == pytest.approx(expected, abs=6e-6)


def test_fourier_series_reports_where_it_is_negative():
    series = project_density("normal", level=2, criterion="l2", normalise=False)
    (a, left), (right, b) = series.negative_intervals
    assert (a, b) == (-3, 3)
    np.testing.assert_allclose(series.pdf([left, right]), 0, atol=1e-12)
    np.testing.assert_allclose(series.pdf([-3, 3]), -0.1145, atol=5e-5)
    with pytest.raises(InputError, match="negative"):
        series.sample(5)


@pytest.mark.slow
@pytest.mark.parametrize("basis", DENSITY_BASES)
@pytest.mark.parametrize("name", DENSITY_TARGETS)
@pytest.mark.parametrize(("level", "pieces"), [(5, 1), (50, 1), (3, 4)])
def test_kl_projection_is_a_true_density(basis, name, level, pieces):
    density = project_density(name, level=level, basis=basis, pieces=pieces)
    assert density.levels == (level,) * pieces
    assert lowest(density) >= 0
    assert integral(density) == pytest.approx(1, abs=1e-11)


@pytest.mark.parametrize("basis", DENSITY_BASES)
def test_kl_projection_matches_clarabel(basis):
    truth, functions = true_density("bimodal"), DENSITY_BASES[basis]
    x, w = gauss(*truth.domain)
    weights = w * truth.pdf(x)
    grid = functions.design(np.cos(np.linspace(0, np.pi, 3000)), 8)
    best = conic_optimum(functions.design(x / 4, 8), weights, grid, 0)
    density = project_density(truth, level=7, basis=basis)
    assert weights @ np.log(8 * density.pdf(x)) == pytest.approx(best, abs=2e-5)


@pytest.mark.parametrize("criterion", ["kl", "l2"])
def test_a_polynomial_density_is_reproduced(criterion):
    x = np.linspace(0, 1, 101)
    density = project_density("beta", level=5, criterion=criterion)
    np.testing.assert_allclose(density.pdf(x), stats.beta(2, 5).pdf(x), atol=2e-4)


def test_a_count_of_pieces_puts_the_splits_at_the_jumps():
    truth = true_density("1 + 3(x > 0.31) - 3.5(x > 0.77)", (0, 1))
    density = project_density(truth, level=0, pieces=3)
    np.testing.assert_allclose(density.splits, [0.31, 0.77], atol=1e-3)
    assert kl_divergence(truth, density) < 2e-3


@pytest.mark.parametrize("criterion", ["kl", "l2"])
def test_a_piece_on_which_the_target_is_zero_gets_no_mass(criterion):
    density = project_density("max(x, 0)", (-1, 1), 1, pieces=[0], criterion=criterion)
    np.testing.assert_allclose(density.pdf([-0.5, 0.5]), [0, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"criterion": "l1"}, "criterion"), ({"level": 51}, "0 to 50"), ({"basis": "haar"}, "basis")],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        project_density("normal", **options)
