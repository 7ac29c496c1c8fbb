import numpy as np
import pytest

import abf_core as abf
from abf_core.targets import redrawn, true_errors


def test_undefined_points_are_left_out_but_the_domain_stays():
    sample = abf.sample_target(abf.parse("log(x)"))
    assert (sample.n, sample.domain, sample.x[0]) == (100, (0, 1), 0.01)


def test_a_target_undefined_everywhere_is_refused():
    with pytest.raises(abf.InputError, match="undefined everywhere"):
        abf.sample_target(abf.parse("sqrt(-1-x)"))


def test_chebyshev_points_are_of_the_second_kind():
    sample = abf.sample_target(np.sin, (-1, 1), 7, spacing="chebyshev")
    np.testing.assert_allclose(sample.x, -np.cos(np.pi * np.arange(7) / 6), atol=1e-15)


def test_noise_has_its_standard_deviation_and_follows_the_seed():
    first, again, other = (
        abf.sample_target(np.zeros_like, n=5000, noise=0.3, seed=seed).y for seed in (1, 1, 2)
    )
    assert first.std() == pytest.approx(0.3, rel=0.03)
    assert (first == again).all()
    assert (first != other).all()


def test_true_errors_see_between_the_points():
    line = abf.fit([0, 1], [0, 1], "monomial", 2)
    assert true_errors(line, np.square) == pytest.approx((0.25, 30**-0.5), rel=1e-3)


def test_a_first_stroke_is_level_beyond_its_ends_and_a_second_changes_only_its_part():
    first = redrawn((), (0, 1), np.array([0.8, 0.2]), np.array([4.0, 1.0]))
    np.testing.assert_allclose(first[[0, 50, 100]], [1, 2.5, 4])
    second = redrawn(first, (0, 1), np.array([0.4, 0.6]), np.array([9.0, 9.0]))
    np.testing.assert_allclose(second[[0, 30, 50, 100]], [1, 1.5, 9, 4])


@pytest.mark.parametrize(
    ("text", "domain", "poles"),
    [
        ("1/(x - 0.5)", (0, 1), 1),
        ("1/(x - 0.7)", (0, 1), 1),
        ("1/(x - 1000.7)", (1000, 1001), 1),
        ("1/(x^2 - 0.49)", (0, 1), 1),
        ("(x^2 - 0.49)/(x - 0.7)", (0, 1), 1),
        ("tan(x)", (0, np.pi), 1),
        ("tan(x)", (0, np.pi / 2), 1),
        ("log(abs(cos(x)))", (0, np.pi), 1),
        ("1/sin(x)", (0, 10 * np.pi), 11),
        *(
            (text, (0, 1), 0)
            for text in ("1/(x - 0.70001)", "x == 0.5", "floor(10x)^9", "exp(50x)", "sqrt(1 - x)")
        ),
        ("exp(-1e9(x - 0.7)^2)", (0, 1), 0),
    ],
)
def test_a_point_on_a_pole_is_left_out_however_it_rounds(text, domain, poles):
    sample = abf.sample_target(abf.parse(text), domain)
    assert sample.n == 101 - poles
    assert (
        true_errors(abf.fit(sample.x, sample.y, "step", 3, domain=domain), abf.parse(text))[0] < 1e4
        or not poles
    )
