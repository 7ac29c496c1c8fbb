import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from statsmodels.nonparametric.kernel_density import KDEMultivariateConditional

from abf_core.density import CONDITIONAL_TARGETS, DENSITY_BASES, fit_conditional
from abf_core.errors import InputError
from tests.core.density.checks import integral, lowest
from tests.core.density.test_learning import samples
from tests.core.test_export import python_function

WAVE = CONDITIONAL_TARGETS["wave"]


@pytest.mark.slow
@pytest.mark.parametrize("basis", DENSITY_BASES)
@pytest.mark.parametrize("average", [True, False])
def test_every_parent_gives_a_true_density(basis, average):
    child, parent = WAVE.sample(200)
    model = fit_conditional(child, parent, basis=basis, average=average)
    y = np.linspace(*model.child_domain, 101)
    for x in np.linspace(*model.parent_domain, 9):
        there = model.given(x)
        assert there.domain == model.child_domain
        assert integral(there) == pytest.approx(1, abs=1e-10)
        assert integral(there, lambda y: y) == pytest.approx(there.mean, abs=1e-10)
        assert lowest(there) * 201 * np.ptp(y) > 1 - 1e-7
        np.testing.assert_allclose(there.pdf(y), model.pdf(y, x), rtol=1e-9)
        np.testing.assert_allclose(there.components(y).sum(axis=1), there.pdf(y), atol=1e-10)
        np.testing.assert_allclose(python_function(there)(y), there.pdf(y), atol=1e-10)
    assert model.log_likelihood == pytest.approx(np.log(model.pdf(child, parent)).sum())
    assert not model.pdf([0, 99], [99, 1]).any()


def test_bic_is_that_of_the_intervals_densities():
    child, parent = WAVE.sample(400)
    model = fit_conditional(child, parent)
    index = np.searchsorted(model.splits, parent)
    fit = sum(np.log(density.pdf(child[index == k])).sum() for k, density in enumerate(model.densities))
    n_params = sum(density.n_params for density in model.densities) + len(model.splits)
    assert model.bic == pytest.approx(-2 * fit + n_params * np.log(400))


@pytest.mark.slow
@pytest.mark.parametrize("target", CONDITIONAL_TARGETS.values(), ids=CONDITIONAL_TARGETS)
def test_a_thousand_pairs_come_within_a_tenth_of_a_nat_of_the_truth(target):
    domains = {"child_domain": target.child_domain, "parent_domain": target.parent_domain}
    model, test = fit_conditional(*target.sample(1000, seed=8), **domains), target.sample(5000, seed=9)
    assert 0 < np.log(target.pdf(*test) / model.pdf(*test)).mean() < 0.1


def strong_pairs(n, seed):
    parent, noise = np.random.default_rng(seed).normal(size=(2, n))
    return parent + 0.1 * noise, parent


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_strong_dependence_gives_a_narrow_interval(seed):
    model = fit_conditional(*strong_pairs(500, seed))
    for parent in (-1.5, 0, 1):
        low, high = model.given(parent).quantile([0.025, 0.975]) - parent
        assert -0.26 < low < -0.15 and 0.15 < high < 0.26


def test_strong_dependence_predicts_better_than_statsmodels_at_any_bandwidth():
    train, test = strong_pairs(500, 0), np.clip(strong_pairs(500, 1), -2.5, 2.5)
    ours = np.log(fit_conditional(*train).pdf(*test)).mean()
    for width in (0.02, 0.03, 0.05, 0.08, 0.3):
        peer = KDEMultivariateConditional([train[0]], [train[1]], "c", "c", [width, width], rng=0)
        assert ours > np.log(np.maximum(peer.pdf(*test), 1e-6)).mean()


@pytest.mark.slow
@pytest.mark.parametrize("average", [True, False])
def test_a_skewed_or_outlying_child_follows_its_parent(average):
    rng = np.random.default_rng(0)
    parent, noise = rng.uniform(size=500), rng.normal(size=500)
    cases = {
        "skewed": (np.exp(4 * parent + noise), np.log),
        "heavy-tailed": (4 * parent + rng.standard_t(2, 500), np.positive),
        "outlier": (np.append(999, (4 * parent + noise)[1:]), np.positive),
        "fill value": (np.append(1e20, (4 * parent + noise)[1:]), np.positive),
    }
    for name, (child, link) in cases.items():
        model = fit_conditional(child, parent, average=average)
        medians = link([model.given(x).quantile(0.5) for x in (0.1, 0.9)])
        if average:
            np.testing.assert_allclose(medians, [0.4, 3.6], atol=0.3, err_msg=name)
        assert medians[0] < 1.2 and medians[1] > 2.5, name  # the plain fit moves in a few steps


def test_a_heap_in_the_child_stays_put_while_the_rest_moves():
    child, parent = strong_pairs(600, 0)
    model = fit_conditional(np.maximum(child, 0), parent)
    assert model.given(-1).cdf(0.01) > 0.95
    np.testing.assert_allclose(model.given(1).quantile([0.1, 0.9]), [0.87, 1.13], atol=0.05)


def test_a_far_parent_or_an_exact_function_does_no_harm():
    child, parent = strong_pairs(300, 0)
    assert fit_conditional(child, np.append(1e20, parent[1:])).given(1).quantile(0.5) == pytest.approx(
        1, abs=0.05
    )
    np.testing.assert_allclose(
        fit_conditional(2 * parent, parent).given(1).quantile([0.1, 0.9]), 2, atol=1e-4
    )


@pytest.mark.slow
@settings(max_examples=30)
@given(samples, samples, st.booleans())
def test_any_pairs_give_a_density_that_is_positive_at_them(child, parent, follows):
    child, parent = np.resize(child, len(parent)), parent
    child = np.sort(child)[np.argsort(np.argsort(parent))] if follows else child
    assume(np.ptp(child) > 0)
    model = fit_conditional(child, parent)
    assert np.isfinite(model.log_likelihood)
    assert integral(model.given(parent[0])) == pytest.approx(1, abs=1e-6)


def test_an_independent_parent_is_not_split():
    model = fit_conditional(*np.random.default_rng(0).normal(size=(2, 400)))
    assert model.splits == ()
    assert model.pdf(0.3, -2) == model.pdf(0.3, 2)


def test_a_parent_of_two_values_is_split_between_them():
    rng = np.random.default_rng(0)
    parent = rng.integers(0, 2, 300)
    assert fit_conditional(rng.normal(3 * parent), parent).splits == (0.5,)


def test_a_rounded_child_makes_no_spikes():
    rng = np.random.default_rng(0)
    parent = rng.uniform(0, 4, 1000)
    model = fit_conditional(np.round(rng.normal(parent)), parent)
    assert model.pdf(np.linspace(-3, 7, 501)[:, None], np.linspace(0, 4, 40)).max() < 0.6


def test_the_fit_depends_on_neither_units_nor_row_order():
    child, parent = np.round(WAVE.sample(300), 1)
    moved = 1e4 * child + 5, parent / 60 - 3
    model, other = fit_conditional(child, parent), fit_conditional(moved[0][::-1], moved[1][::-1])
    np.testing.assert_allclose(1e4 * other.pdf(*moved), model.pdf(child, parent), rtol=1e-5)


def test_two_pairs_are_enough():
    assert fit_conditional([0, 1], [5, 6]).pdf(0.5, 5.5) > 0


@pytest.mark.parametrize(
    ("child", "parent", "options", "cause"),
    [
        ([1, 2, 3], [1, 2], {}, "equally long"),
        ([1, 1], [1, 2], {}, "child holds only"),
        ([1, 2], [1, np.nan], {}, r"parent\[1\] is NaN"),
        ([1, 2], [1, 2], {"parent_domain": (0, 1)}, "parent has 1 of its values outside"),
    ],
)
def test_bad_input_is_refused_with_its_cause(child, parent, options, cause):
    with pytest.raises(InputError, match=cause):
        fit_conditional(child, parent, **options)
