import numpy as np
import pytest

import abf_core as abf
from abf_core.regression.selection import Score, best, ranked

X = np.linspace(0, 1, 101)


def target(name):
    return abf.parse(abf.TARGETS[name].text)(X)


@pytest.mark.parametrize("intercept", [True, False])
def test_compare_gives_each_familys_largest_fit_within_the_budget_best_first(intercept):
    fits = abf.compare(X, target("essay"), budget=12, intercept=intercept)
    assert sorted(model.family for model in fits) == sorted(abf.FAMILIES)
    assert all(model.n_params <= 12 < model.kind.n_params(model.count + 1, True) for model in fits)
    assert np.diff([model.bic for model in fits]).min() > -1e-6


def test_a_family_that_cannot_meet_the_budget_is_left_out():
    assert {model.family for model in abf.compare(X, X, budget=3) if model.kind.adaptive} == {
        "adaptive-step",
        "adaptive-relu",
        "rational",
    }


@pytest.mark.parametrize("count", [4, 21, 48])
def test_the_three_polynomial_families_tie(count):
    fits = [
        abf.fit(X, target("runge"), name, count) for name in ("monomial", "legendre", "chebyshev", "step")
    ]
    ranks = {score.family: rank for rank, score in ranked(map(Score.of, fits))}
    assert ranks["monomial"] == ranks["legendre"] == ranks["chebyshev"] != ranks["step"]
    assert fits[0].sse == pytest.approx(fits[1].sse, rel=1e-6)


def test_among_exact_fits_the_smallest_wins():
    assert best(map(Score.of, abf.sweep(X, 1e3 + target("polynomial"), "legendre", range(1, 45)))).count == 6


def test_a_fit_near_interpolation_is_never_best():
    x, y = X[::10], np.random.default_rng(0).normal(size=11)
    y += abf.fit(x, y, "legendre", 10).predict(x) * 1e4
    scores = [Score.of(model) for model in abf.sweep(x, y, "legendre", range(1, 12))]
    assert min(scores[:-1], key=lambda score: score.bic).count == 10
    assert best(scores).count <= 5
    assert {score.count for rank, score in ranked(scores) if rank is None} == set(range(6, 12))


@pytest.mark.parametrize(
    ("name", "winner"),
    [
        ("polynomial", "monomial"),
        ("beats", "adaptive-sinusoid"),
        ("peaks", "adaptive-gaussian"),
        ("stairs", "adaptive-step"),
        ("kink", "adaptive-relu"),
    ],
)
def test_the_built_in_targets_favour_different_families(name, winner):
    assert abf.compare(X, target(name), budget=7)[0].family == winner


def test_exact_fits_tie_at_one_budget_but_the_smaller_wins_at_best_sizes():
    scores = [
        Score.of(abf.fit(X, 2 * X, name, count)) for name, count in (("legendre", 4), ("adaptive-relu", 1))
    ]
    assert [(rank, score.n_params) for rank, score in ranked(scores)] == [(1, 3), (1, 4)]
    assert [rank for rank, _ in ranked(scores, one_budget=False)] == [1, 2]


def test_without_a_budget_each_family_has_its_lowest_bic():
    y = target("peaks") + np.random.default_rng(0).normal(0, 0.05, 101)
    fits = abf.compare(X, y)
    assert (fits[0].family, fits[0].count) == ("adaptive-gaussian", 2)
    for model in fits:
        counts = range(1, model.kind.largest_count(30 if model.kind.adaptive else 50, True) + 1)
        rivals = abf.sweep(X, y, model.family, counts)
        assert model.bic <= min(other.bic for other in rivals if other.rankable) + 1e-6


def test_a_criterion_that_falls_late_is_followed_there():
    x = np.linspace(0, 1, 400)
    y = np.sin(2 * np.pi * 47 * x) + np.random.default_rng(0).normal(0, 0.3, 400)
    fourier = next(model for model in abf.compare(x, y, effort="live") if model.family == "fourier")
    assert (fourier.count, fourier.notes) == (94, [])


def test_a_best_size_at_the_end_of_the_search_says_so():
    fits = {model.family: model for model in abf.compare(X[::4], 1 / (X[::4] + 0.1), effort="live")}
    assert fits["legendre"].count == 13
    assert "still falling" in fits["legendre"].notes[0]


def test_a_sample_too_small_for_bic_is_ordered_by_cross_validation():
    x, y = X[::10], np.sin(4 * X[::10]) + np.random.default_rng(0).normal(0, 0.05, 11)
    fits = [model for model in abf.compare(x, y, 7) if not model.wild]
    errors = [abf.cross_validate(x, y, model.family, [model.count])[0].mse for model in fits]
    assert len(fits) > 10
    assert not any(model.rankable for model in fits)
    assert np.diff(np.log(errors)).min() > -1e-5
