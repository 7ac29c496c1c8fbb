import math

import numpy as np
import pytest
from scipy import stats

from abf_core.density import DENSITY_TARGETS, true_density
from abf_core.errors import InputError


@pytest.mark.parametrize(
    ("f", "domain", "mass"),
    [
        ("1/sqrt(x(1-x))", (0, 1), math.pi),
        ("x^-0.9", (0, 1), 10),
        ("-log(x)", (0, 1), 1),
        ("1/sqrt(abs(x - 0.5))", (0, 1), 2 * math.sqrt(2)),
        ("sin(x)", (0, math.pi), 2),
        ("(sin(x)/x)^2", (-1, 1), 1.7946791170582473),
        ("x > 0.3141", (0, 1), 0.6859),
        ("exp(-(x - 17)^2/2)", (-1000, 1000), math.sqrt(2 * math.pi)),
        (lambda x: 2, (0, 3), 6),
    ],
)
def test_mass_is_right_at_poles_jumps_and_narrow_peaks(f, domain, mass):
    assert true_density(f, domain).mass == pytest.approx(mass, rel=2e-6)


@pytest.mark.parametrize("width", [1e-3, 1e-6, 1e-9])
@pytest.mark.parametrize(
    "peak",
    [
        "exp(-pi((x - 1.2345)/{0})^2)/{0}",
        "(x > 1.2345)(x < 1.2345 + {0})/{0}",
        "relu(1 - |x - 1.2345|/{0})/{0}",
    ],
)
def test_a_formulas_narrow_peak_keeps_its_mass(peak, width):
    truth = true_density(f"exp(-pi x^2) + {peak.format(width)}", (-10, 10))
    assert truth.mass == pytest.approx(2, rel=1e-5)
    assert np.mean(np.abs(truth.sample(2000) - 1.2345) < 3 * width) == pytest.approx(0.5, abs=0.04)


def test_a_functions_peak_is_found_down_to_a_millionth_of_the_domain():
    truth = true_density(lambda x: 1 + np.exp(-np.pi * ((x - 0.6180339) / 1e-6) ** 2) / 1e-6, (0, 1))
    assert truth.mass == pytest.approx(2)


@pytest.mark.parametrize("name", DENSITY_TARGETS)
def test_a_built_in_target_is_a_density_that_its_domain_nearly_holds(name):
    assert 0.97 < true_density(name).mass < 1 + 1e-12


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        ("x", "negative"),
        ("x^2 - 1e-4", "negative"),
        ("0", "zero everywhere"),
        ("1/abs(x)", "not integrable near x = 0"),
        ("1/(x - 0.3)^2", "not integrable near x = 0.3"),
        ("1/(1 - x)", "not integrable near x = 1"),
        ("sqrt(x)", "undefined"),
        ("exp(1000x)", "too large"),
        (math.exp, "array"),
        (lambda x: x[:3], "one value for each"),
        (3, "function"),
    ],
)
def test_what_is_no_density_is_refused_with_its_cause(f, cause):
    with pytest.raises(InputError, match=cause):
        true_density(f, (-1, 1))


@pytest.mark.parametrize(("f", "law"), [("x(1-x)^4", stats.beta(2, 5)), ("1/sqrt(x(1-x))", stats.arcsine())])
def test_samples_follow_the_density_and_grow_by_appending(f, law):
    truth = true_density(f, (0, 1))
    sample = truth.sample(100_000, seed=4)
    assert stats.kstest(sample, law.cdf).pvalue > 0.01
    np.testing.assert_array_equal(truth.sample(10, seed=4), sample[:10])
