import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from abf_core import density as abf
from abf_core.errors import InputError

NORMAL = abf.true_density("normal")


@pytest.mark.parametrize("bandwidth", [0.002, 0.3, 40])
def test_kernel_estimate_matches_scipy_renormalised_to_the_domain(bandwidth):
    x, grid = NORMAL.sample(300), np.linspace(-3, 3, 1001)
    peer = stats.gaussian_kde(x, bandwidth / x.std(ddof=1))
    expected = peer(grid) / peer.integrate_box_1d(-3, 3)
    kernel = abf.fit_kernel(x, domain=(-3, 3), bandwidth=bandwidth)
    np.testing.assert_allclose(kernel.pdf(grid), expected, atol=1e-3 * expected.max())
    assert not kernel.pdf([-3.01, np.inf]).any()


def test_kernel_estimate_stays_accurate_beside_a_far_outlier():
    kernel = abf.fit_kernel([-1, 1, 1e9], bandwidth=0.5)
    np.testing.assert_allclose(kernel.pdf(1e9), stats.norm.pdf(0, scale=0.5) / 3, rtol=1e-3)
    assert kernel.log_pdf(21) == pytest.approx(stats.norm.logpdf(20, scale=0.5) - np.log(3))


def test_silverman_bandwidth_follows_the_rule():
    assert abf.silverman_bandwidth([1, 2, 3, 4, 50]) == pytest.approx(0.9 * 2 / 1.34 * 5**-0.2)
    assert abf.silverman_bandwidth([0, 0, 1, 1]) == pytest.approx(0.9 * 3**-0.5 * 4**-0.2)
    with pytest.raises(InputError, match="two distinct"):
        abf.silverman_bandwidth([2, 2])


def test_kernel_route_is_the_kl_projection_of_the_kernel_estimate():
    x = NORMAL.sample(200)
    kernel = abf.fit_kernel(x, domain=(-3, 3), bandwidth=0.9)
    density = abf.fit_density(x, domain=(-3, 3), level=4, method="kde", bandwidth=0.9)
    grid = np.linspace(-3, 3, 4001)
    ratios = (
        abf.DENSITY_BASES["polynomial"].evaluate(grid, (-3, 3), 4).T * kernel.pdf(grid) / density.pdf(grid)
    )
    np.testing.assert_allclose(np.trapezoid(ratios[1:], grid), 0, atol=1e-4)


def test_kernel_route_tends_to_maximum_likelihood():
    samples = [NORMAL.sample(n) for n in (50, 1000, 50_000)]
    gaps = [abf.kde_route_gap(x, 6, domain=(-3, 3), bandwidth=abf.silverman_bandwidth(x)) for x in samples]
    assert gaps[0] > 3 * gaps[1] > 9 * gaps[2] > 0


def test_gaussian_is_the_truncated_normal_with_the_samples_moments():
    x = NORMAL.sample(100)
    law = stats.truncnorm(*((np.array([-3, 3]) - x.mean()) / x.std()), x.mean(), x.std())
    gaussian = abf.fit_gaussian(x, domain=(-3, 3))
    np.testing.assert_allclose(gaussian.pdf([-4, -1, 3]), law.pdf([-4, -1, 3]))
    assert gaussian.bic == pytest.approx(-2 * law.logpdf(x).sum() + 2 * np.log(100))


def test_histogram_takes_the_bins_with_the_least_bic():
    x = NORMAL.sample(500)
    best = min((abf.fit_histogram(x, domain=(-3, 3), bins=k) for k in range(1, 30)), key=lambda fit: fit.bic)
    assert abf.fit_histogram(x, domain=(-3, 3)).splits == best.splits


def test_kl_and_l2_match_scipy_quadrature():
    density = abf.fit_density(NORMAL.sample(200), domain=(-3, 3), level=2, pieces=[-0.7, 1.1])
    f, g = NORMAL.pdf, density.pdf
    kl = quad(lambda x: f(x) * np.log(f(x) / g(x)), -3, 3, points=density.splits)[0]
    square = quad(lambda x: (f(x) - g(x)) ** 2, -3, 3, points=density.splits)[0]
    assert abf.kl_divergence(NORMAL, density) == pytest.approx(kl, rel=1e-6)
    assert abf.l2_distance(NORMAL, density) == pytest.approx(np.sqrt(square), rel=1e-6)


def test_a_negative_series_is_infinitely_far_in_kl():
    series = abf.project_density(NORMAL, level=2, criterion="l2")
    assert abf.kl_divergence(NORMAL, series) == np.inf
    assert abf.held_out_log_likelihood(series, [0, 2.9]) == -np.inf


def test_hold_out_parts_the_sample_seventy_to_thirty():
    train, test = abf.hold_out(np.arange(100))
    assert len(train) == 70
    assert sorted([*train, *test]) == list(range(100))
