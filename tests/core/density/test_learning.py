import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abf_core.density import DENSITY_BASES, fit_density, fit_levels, kl_divergence, true_density
from abf_core.errors import InputError
from tests.core.density.checks import conic_optimum, integral, lowest

DRAWS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "counts": lambda rng, n: np.append(rng.poisson(3, n - 1), 12),
    "heap": lambda rng, n: np.append(rng.normal(size=n - n // 3), np.ones(n // 3)),
    "clusters": lambda rng, n: rng.integers(0, 3, n) + rng.normal(0, 0.01, n),
}
samples = st.builds(
    lambda kind, n, seed: DRAWS[kind](np.random.default_rng(seed), n),
    st.sampled_from(list(DRAWS)),
    st.sampled_from([2, 5, 40, 400]),
    st.integers(0, 1000),
)
options = st.fixed_dictionaries(
    {
        "basis": st.sampled_from(list(DENSITY_BASES)),
        "level": st.sampled_from([None, None, 0, 3, 14, 50]),
        "pieces": st.sampled_from([None, 1, 2]),
        "method": st.sampled_from(["ml", "kde"]),
    }
)


@pytest.mark.slow
@settings(max_examples=60)
@given(samples, options)
def test_every_fit_is_a_true_density_above_its_floor(x, options):
    density = fit_density(x, **options)
    a, b = density.domain
    assert lowest(density) * (len(x) + 1) * (b - a) > 1 - 1e-7
    assert integral(density) == pytest.approx(1, abs=1e-10)
    assert not density.pdf([np.nextafter(a, -np.inf), np.nextafter(b, np.inf), np.inf]).any()
    assert density.log_likelihood == pytest.approx(np.log(density.pdf(x)).sum(), abs=1e-8)


@pytest.mark.slow
@settings(max_examples=40)
@given(samples, options, st.sampled_from([1e-9, 60, 3.7e8]), st.sampled_from([0, -273.15]))
def test_a_fit_depends_on_neither_units_nor_row_order(x, options, scale, shift):
    x = x + 1e4 * bool(shift)  # far from zero, since values of one sign keep it
    moved = scale * (x + shift)
    density, other = fit_density(x, **options), fit_density(moved[::-1], **options)
    assert other.levels == density.levels
    np.testing.assert_allclose(scale * other.pdf(moved), density.pdf(x), rtol=1e-4)


def test_fifty_points_at_level_0_have_the_slides_score():
    density = fit_density(true_density("normal").sample(50), domain=(-3, 3), level=0)
    assert density.score == pytest.approx(-91.544, abs=5e-4)
    assert density.n_params == 1


@pytest.mark.parametrize("basis", DENSITY_BASES)
@pytest.mark.parametrize(("name", "level"), [("normal", 2), ("bimodal", 9), ("heavy-tailed", 20)])
def test_maximum_likelihood_matches_clarabel(basis, name, level):
    truth, functions = true_density(name), DENSITY_BASES[basis]
    x, half = truth.sample(80, seed=level), truth.domain[1]
    grid = functions.design(np.cos(np.linspace(0, np.pi, 6000)), level + 1)
    best = conic_optimum(functions.design(x / half, level + 1), np.ones(80), grid, 1 / 81)
    density = fit_density(x, domain=truth.domain, basis=basis, level=level)
    assert density.log_likelihood + 80 * np.log(2 * half) == pytest.approx(best, abs=1e-3)


def test_a_large_sample_meets_the_likelihood_equations():
    x = true_density("2 + sin(5x)", (-1, 1)).sample(50_000)
    density = fit_density(x, domain=(-1, 1), level=12)
    slopes = DENSITY_BASES["polynomial"].evaluate(x, (-1, 1), 12)[:, 1:] / density.pdf(x)[:, None]
    np.testing.assert_allclose(slopes.mean(axis=0), 0, atol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["normal", "bimodal", "claw", "heavy-tailed"])
def test_the_chosen_level_has_the_least_bic_of_all_levels(name):
    x = true_density(name).sample(300, seed=2)
    fits = fit_levels(x)
    best = min(fits, key=lambda fit: fit.bic)
    plain, average = (fit_density(x, pieces=1, average=on) for on in (False, True))
    assert (plain.level, plain.bic) == (average.level, average.bic) == (best.level, best.bic)
    np.testing.assert_array_equal(plain.coefficients, best.coefficients)
    assert average.averaged and not plain.averaged
    assert np.diff([fit.log_likelihood for fit in fits]).min() > -1e-3


@pytest.mark.slow
@pytest.mark.parametrize("basis", DENSITY_BASES)
def test_likelihood_never_falls_as_the_level_rises(basis):
    fits = fit_levels(true_density("heavy-tailed").sample(1000, seed=2), range(51), basis=basis)
    assert np.diff([fit.log_likelihood for fit in fits]).min() > -1e-3


def test_a_given_level_can_keep_the_pieces_that_bic_chose():
    x = true_density("1/(1 + x^2)", (-500, 500)).sample(500)
    fit = fit_density(x, level=3, pieces="bic")
    assert fit.splits == fit_density(x).splits != ()
    assert set(fit.levels) == {3}


def test_an_average_holds_its_plain_fit_and_its_summary_tells_them_apart():
    x = true_density("bimodal").sample(200)
    average, plain = fit_density(x), fit_density(x, average=False)
    np.testing.assert_array_equal(average.plain.coefficients, plain.coefficients)
    assert f"average of levels: log-likelihood {average.log_likelihood:.2f}" in average.summary()
    assert f"log-likelihood {plain.log_likelihood:.2f}   BIC {plain.bic:.2f}" in average.summary()


def test_no_basis_means_the_one_with_the_least_bic():
    x = true_density("1 + 0.9cos(7pi x)", (0, 1)).sample(2000)
    assert fit_density(x, domain=(0, 1), basis=None).basis == "cosine"


def test_level_0_in_pieces_is_a_histogram():
    x = np.random.default_rng(1).integers(0, 11, 300)
    edges = [0, 2, 3.5, 7, 10]
    density = fit_density(x, domain=(0, 10), level=0, pieces=edges[1:-1])
    np.testing.assert_allclose(density.pdf(edges[:-1]), np.histogram(x, edges, density=True)[0], rtol=1e-13)
    assert density.n_params == 4


@pytest.mark.parametrize("pieces", [None, 3])
def test_splits_are_found_at_the_jumps(pieces):
    x = true_density("1 + 3(x > 0.31) - 3.5(x > 0.77)", (0, 1)).sample(5000, seed=3)
    density = fit_density(x, domain=(0, 1), pieces=pieces)
    np.testing.assert_allclose(density.splits, [0.31, 0.77], atol=0.005)
    assert (density.levels, density.n_params) == ((0, 0, 0), 5)


@pytest.mark.parametrize("count", [2, 7, 30, 100])
@pytest.mark.parametrize("level", [0, 2])
def test_a_count_gives_that_many_pieces(count, level):
    assert len(fit_density(true_density("normal").sample(400), level=level, pieces=count).pieces) == count


def test_pieces_cure_heavy_tails():
    truth = true_density("1/(1 + x^2)", (-500, 500))
    x = truth.sample(2000, seed=5)
    assert kl_divergence(truth, fit_density(x, domain=truth.domain)) < 0.03
    assert kl_divergence(truth, fit_density(x, domain=truth.domain, pieces=1)) > 1


@pytest.mark.parametrize(
    "options", [{}, {"level": 30}, {"method": "kde"}, {"pieces": 4}, {"basis": "cosine"}]
)
@pytest.mark.parametrize("n", [100, 20_000])
@pytest.mark.parametrize("deviation", [0.7, 4])
def test_rounded_values_make_no_spikes(options, n, deviation):
    x = np.round(np.random.default_rng(n).normal(0, deviation, n))
    density = fit_density(x, **options)
    tallest_bar = np.unique(x, return_counts=True)[1].max() / n
    assert density.pdf(np.linspace(*density.domain, 5001)).max() < 1.35 * tallest_bar


@pytest.mark.parametrize(
    ("sample", "options", "cause"),
    [
        ([3, 3, 3], {}, "two distinct values"),
        ([], {}, "empty"),
        ([1, np.nan, 2], {}, "NaN"),
        ([1, 1 + 1e-15], {}, "too narrow"),
        ([1, 2, 5], {"domain": (0, 4)}, "1 of its values outside the domain"),
        ([1, 2, 5], {"level": 2.5}, "whole number"),
        ([1, 2, 5], {"level": 51}, "0 to 50"),
        ([1, 2, 5], {"method": "em"}, "method"),
        ([1, 2, 5], {"method": "kde", "bandwidth": 0}, "bandwidth"),
        ([1, 2, 5], {"pieces": 0}, "pieces"),
        ([1, 2, 5], {"pieces": 40}, "at most"),
        ([1, 2, 5], {"pieces": [2, 2]}, "equal"),
        ([1, 2, 5], {"pieces": [99]}, "inside the domain"),
        ([1, 2, 5], {"average": "no"}, "average"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sample, options, cause):
    with pytest.raises(InputError, match=cause):
        fit_density(sample, **options)
