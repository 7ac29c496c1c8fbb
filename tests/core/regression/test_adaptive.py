"""What the adaptive search finds."""

import json

import numpy as np
import pytest
from scipy.optimize import least_squares

from abf_core import parse
from abf_core.data.dataset import as_dataset
from abf_core.families import FAMILIES
from abf_core.families.units import AdaptiveFamily
from abf_core.regression.fitting import fit, sweep
from abf_core.regression.selection import Score, best
from abf_core.settings import Settings
from benchmarks.adaptive_cases import sum_of_units
from tests.core.memories import OneStepAtATime

ADAPTIVE = [name for name, family in FAMILIES.items() if isinstance(family, AdaptiveFamily)]
WITH_WIDTH = [name for name in ADAPTIVE if FAMILIES[name].has_width]
X = np.linspace(0, 1, 101)
ESSAY = X * (X - 1) * (np.sin(13 * X) + np.cos(23 * X) * (1 - X))
NOISY = np.sin(9 * X) + (X > 0.4) + np.random.default_rng(0).normal(0, 0.1, 101)

every_family = pytest.mark.parametrize("name", ADAPTIVE)
either_way = pytest.mark.parametrize("intercept", [True, False])


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)


def three_units(name, x):
    family = FAMILIES[name]
    widths = np.array([0.06, 0.11, 0.04] if family.has_width else [1.0, 1.0, 1.0])
    widths[1] *= -1 if family.shape.turns else 1
    return family.shape.value((x[:, None] - [0.213, 0.547, 0.806]) / widths) @ [1.0, -0.7, 1.6]


@pytest.mark.parametrize(
    ("data", "name", "count", "intercept"),
    [("eckerle4", "adaptive-gaussian", 1, False), ("rat42", "adaptive-sigmoid", 1, False)],
)
def test_nist_certified_residuals_need_no_starting_guess(shared, data, name, count, intercept):
    certified = json.loads((shared / "data/nist/certified.json").read_text())[data]["rss"]
    model = fit(*table(shared / f"data/nist/{data}.csv"), name, count, intercept=intercept)
    assert model.sse == pytest.approx(certified, rel=1e-9)


def test_three_free_periods_beat_ensos_certified_model_with_one_fixed(shared):
    model = fit(*table(shared / "data/nist/enso.csv"), "adaptive-sinusoid", 3)
    assert model.sse <= 788.53978668
    assert sorted(model.widths) == pytest.approx([12, 26.9, 44.3], rel=0.01)


def test_learned_gaussians_beat_polynomials_on_titaniums_peak(shared):
    x, y = table(shared / "data/titanium.csv")
    assert fit(x, y, "adaptive-gaussian", 3).sse < fit(x, y, "legendre", 10).sse / 50


@pytest.mark.parametrize(("effort", "limit"), [("live", 1e-5), ("thorough", 1e-7)])
def test_seven_sigmoids_far_outdo_the_essays_figure(effort, limit):
    fits = [fit(X, ESSAY, "adaptive-sigmoid", 7, intercept=False, effort=effort, seed=s) for s in range(7)]
    assert np.median([model.sse for model in fits]) <= limit  # where one search ends depends on rounding


@every_family
@either_way
def test_a_target_in_the_family_is_exact_and_bic_picks_its_count(name, intercept):
    fits = sweep(X, three_units(name, X) + 2 * intercept, name, range(1, 7), intercept=intercept)
    chosen = best(map(Score.of, fits))
    assert (chosen.count, chosen.exact) == (3, True)


def test_a_relu_may_face_left_even_with_an_intercept():
    model = fit(X, 1 + np.maximum(0.333 - X, 0), "adaptive-relu", 1)
    assert model.exact
    assert (model.centres[0], model.widths[0]) == pytest.approx((0.333, -1))


@pytest.mark.slow
@every_family
@either_way
@pytest.mark.parametrize("n", [25, 900])
def test_loss_never_rises_with_the_count(name, intercept, n):
    rng = np.random.default_rng(n)
    x = rng.random(n)
    y = np.abs(x - 0.3) + rng.normal(0, 0.02, n)
    losses = np.array([model.sse for model in sweep(x, y, name, range(1, 15), intercept=intercept)])
    assert (np.diff(losses) <= 1e-12 * losses[:-1] + 1e-25).all()


@every_family
def test_thorough_effort_is_never_worse_than_live(name):
    assert fit(X, NOISY, name, 3).sse <= fit(X, NOISY, name, 3, effort="live").sse


@pytest.mark.parametrize("name", WITH_WIDTH)
def test_scipy_cannot_improve_a_small_fit(name):
    y = three_units(name, X) + np.random.default_rng(1).normal(0, 0.05, 101)
    model, value = fit(X, y, name, 3), FAMILIES[name].shape.value
    start = np.concatenate([model.coefficients, model.centres, model.widths])
    end = least_squares(lambda p: p[0] + value((X[:, None] - p[4:7]) / p[7:]) @ p[1:4] - y, start)
    assert 2 * end.cost == pytest.approx(model.sse, rel=1e-6)


@every_family
def test_row_order_changes_nothing(name):
    x, order = X.round(1), np.random.default_rng(2).permutation(101)
    assert np.array_equal(
        fit(x, NOISY, name, 3).coefficients, fit(x[order], NOISY[order], name, 3).coefficients
    )


@every_family
@pytest.mark.parametrize(
    ("shift", "stretch", "level", "size"), [(1900, 100, 0, 1e12), (1e9, 100, 1e6, 1), (0, 1e-9, 0, 1e-9)]
)
def test_the_units_of_x_and_y_do_not_matter(name, shift, stretch, level, size):
    moved = fit(shift + stretch * X, level + size * NOISY, name, 3)
    assert moved.sse / size**2 == pytest.approx(fit(X, NOISY, name, 3).sse, rel=1e-4)


@every_family
def test_a_weight_counts_as_repeated_rows(name):
    repeats = np.random.default_rng(3).integers(1, 4, 101)
    weighted = fit(X, NOISY, name, 2, weights=repeats)
    assert weighted.sse == pytest.approx(fit(X.repeat(repeats), NOISY.repeat(repeats), name, 2).sse, rel=1e-6)


@every_family
@either_way
@pytest.mark.parametrize(
    ("x", "y"),
    [([0, 1], [1, 3]), ([0, 1, 2, 5, 6], [4, -1, 2, 2, 7]), (X, np.zeros(101)), ([0, 1, 1, 3], [5, 5, 5, 5])],
)
def test_a_hundred_units_pass_through_a_few_points(name, intercept, x, y):
    model = fit(x, y, name, 100, intercept=intercept)
    assert len(model.centres) == 100
    assert model.predict(x) == pytest.approx(y, abs=1e-6)


@every_family
@either_way
def test_points_at_one_x_get_their_mean(name, intercept):
    assert fit([2, 2], [1, 3], name, 2, domain=(0, 5), intercept=intercept).predict(2) == pytest.approx(2)


@pytest.mark.parametrize("name", WITH_WIDTH)
@pytest.mark.parametrize("width", [0.2, 500.0])
def test_no_unit_is_narrower_than_the_width_setting(name, width):
    model = fit(X, NOISY, name, 4, width=width)
    assert np.abs(model.widths).min() >= width
    assert model.sse < 101 * NOISY.var()


def test_a_wave_too_fast_for_the_sampling_is_reported_as_its_longer_alias():
    assert fit(X, np.sin(2 * np.pi * 93 * X), "adaptive-sinusoid", 1).widths == pytest.approx([1 / 7])


@every_family
@pytest.mark.parametrize("seed", range(4))
def test_a_noisy_fit_is_sane_between_random_points(name, seed):
    rng = np.random.default_rng(seed)
    x, grid = rng.random(80), np.linspace(0, 1, 2001)
    model = fit(x, np.sin(9 * x) + rng.normal(0, 0.1, 80), name, 10, domain=(0, 1))
    assert np.abs(model.predict(grid) - np.sin(9 * grid)).max() < 1.2
    assert np.ptp(model.components(grid), axis=0).max() < 2000


@every_family
def test_a_large_sample_is_fitted_exactly_despite_the_binning(name):
    x = np.random.default_rng(4).random(30_000)
    assert fit(x, three_units(name, x), name, 3).rmse < 1e-9


@pytest.mark.parametrize(("name", "narrow"), [("adaptive-sinusoid", 1 / 7003.3), ("adaptive-gaussian", 5e-5)])
def test_a_feature_finer_than_the_bins_is_found(name, narrow):
    x, value = np.linspace(0, 1, 30_000), FAMILIES[name].shape.value
    model = fit(x, value((x - 0.3) / narrow) + value((x - 0.6) / 0.1), name, 2)
    assert sorted(model.widths) == pytest.approx([narrow, 0.1], rel=1e-6)


class SlicedSearch(OneStepAtATime):
    def finish(self, x, y, family, count, settings):
        return self.run(lambda memory: family.fit(as_dataset(x, y), [count], settings, memory)[0])


@every_family
@pytest.mark.parametrize("n", [60, 1500])
def test_one_interrupted_memory_serves_all_settings_and_changes_no_result(name, n):
    rng, memory = np.random.default_rng(5), SlicedSearch()
    x = rng.random(n)
    y = np.sin(9 * x) + rng.normal(0, 0.1, n)
    choices = [{}, {"intercept": False}, {"seed": 1}, {"effort": "live"}]
    for options in choices + [{"width": 0.8}] * (name in WITH_WIDTH):
        curve = memory.finish(x, y, FAMILIES[name], 2, Settings(**options))
        model = fit(x, y, name, 2, **options)
        assert np.array_equal(curve.weights, model.coefficients)
        assert np.array_equal(curve.basis.centres, model.centres)


@pytest.mark.parametrize("place", [0.205, 0.463, 0.777])
def test_two_relus_make_a_jump(place):
    assert fit(X, 1.0 * (place < X), "adaptive-relu", 2).rmse < 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("family", ["adaptive-sigmoid", "adaptive-gaussian", "adaptive-relu"])
def test_many_units_on_one_jump_stay_solvable(family):
    x = np.linspace(0, 1, 5000)
    assert fit(x, np.where(x < 0.5, 1, -1), family, 30).rmse < 0.02


@pytest.mark.parametrize("seed", range(8))
def test_spare_units_make_no_spike_inside_a_jump(seed):
    rate, phase = np.random.default_rng(seed).uniform([1.5, 0], [2.5, 1])
    x, grid = np.linspace(0, 1, 101), np.linspace(0, 1, 20_001)
    curve = fit(x, (rate * x + phase) % 1, "adaptive-sigmoid", 15).predict(grid)
    assert np.abs(curve - 0.5).max() < 1.5


@pytest.mark.slow
def test_the_default_effort_is_near_the_best_known_fits(shared):
    ratios = []
    for case in json.loads((shared / "cases/best-known.json").read_text()):
        y = parse(case["target"])(X)
        equal = 1e-10 * len(y) * y.var()
        ratios.append(max(fit(X, y, case["family"], case["count"]).sse, equal) / max(case["sse"], equal))
    assert np.exp(np.log(ratios).mean()) <= 1.15


@pytest.mark.parametrize("effort", ["live", "thorough"])
@pytest.mark.parametrize("distance", [100, 1e6])
def test_a_wave_is_found_in_two_far_apart_clusters(effort, distance):
    x = np.append(np.linspace(0, 1, 100), distance + np.linspace(0, 1, 100))
    model = fit(x, np.sin(2 * np.pi * 5.3 * x + 1), "adaptive-sinusoid", 1, effort=effort)
    assert model.r_squared > (0.99 if effort == "thorough" else 0.9)


@pytest.mark.parametrize("name", ADAPTIVE)
@pytest.mark.parametrize("n", [100, 3000])
def test_a_stray_row_at_zero_hides_no_unit_among_unix_times(name, n):
    x, family = np.append(0, 1.7e9 + np.linspace(0, 86400, n)), FAMILIES[name]
    y = family.shape.value((x - 1.7e9 - 35_000) / (9000 if family.has_width else 1))
    assert fit(x, y, name, 1).r_squared > 0.99


@pytest.mark.slow
@every_family
def test_sums_of_two_to_eight_units_are_nearly_always_recovered(name):
    rng, counts = np.random.default_rng(0), list(range(2, 9)) * 6
    targets = [sum_of_units(FAMILIES[name], count, X, rng) for count in counts]
    missed = [fit(X, y, name, count).rmse > 1e-5 * y.std() for y, count in zip(targets, counts, strict=True)]
    assert sum(missed) <= 6  # about one is expected, and rounding decides which
