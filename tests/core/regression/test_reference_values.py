import json

import numpy as np
import pytest
from scipy.interpolate import BSpline

import abf_core as abf
from abf_core.targets import true_errors
from components.state.data_sets import built_in_table

X = np.linspace(0, 1, 101)
Y = X * (X - 1) * (np.sin(13 * X) + np.cos(23 * X) * (1 - X))


@pytest.mark.parametrize(
    ("family", "count", "options", "sse", "digits"),
    [
        ("step", 20, {"centres": np.arange(20) / 20, "intercept": False}, 0.11274495921827, 12),
        ("sigmoid", 10, {"centres": np.arange(10) / 10, "width": 0.173, "intercept": False}, 0.0927138, 6),
        ("fourier", 21, {}, 1.84652e-4, 6),
        ("cosine", 21, {}, 2.16402e-4, 6),
        ("bspline", 21, {}, 1.98685e-5, 6),
        ("legendre", 21, {}, 1.37413e-8, 6),
    ],
)
def test_the_essays_target_has_these_exact_losses(family, count, options, sse, digits):
    assert abf.fit(X, Y, family, count, **options).sse == pytest.approx(sse, rel=5 * 10.0**-digits)


def test_the_essays_fourier_period_is_rank_deficient_but_far_better_than_printed():
    model = abf.fit(X, Y, "fourier", 21, width=2 * np.pi)
    assert 1e-5 < model.sse < 4e-5
    assert model.sse == pytest.approx((model.residuals**2).sum(), rel=1e-9)
    assert "are independent at these points" in model.notes[0]


def test_a_point_within_rounding_of_a_default_step_counts_as_on_it():
    bins = np.maximum(np.arange(101) - 1, 0) // 5
    means = np.bincount(bins, Y) / np.bincount(bins)
    np.testing.assert_allclose(abf.fit(X, Y, "step", 19).predict(X), means[bins], atol=1e-14)


def test_a_straight_line_has_rs_bic():
    assert abf.fit(range(5), [1, 3, 2, 5, 4], "monomial", 2).bic == pytest.approx(17.375, abs=5e-4)


@pytest.mark.parametrize(
    ("n", "spacing", "error"),
    [(11, "even", 1.916), (21, "even", 59.82), (11, "chebyshev", 0.1322), (21, "chebyshev", 0.01774)],
)
def test_runges_interpolation_errors(n, spacing, error):
    runge = abf.parse("1/(1+25x^2)")
    points = abf.sample_target(runge, (-1, 1), n, spacing=spacing)
    assert true_errors(abf.fit(points.x, points.y, "legendre", n), runge)[0] == pytest.approx(error, rel=5e-4)


@pytest.mark.parametrize(("terms", "peak"), [(99, 1.179), (21, 1.1823)])
def test_gibbs_overshoot(terms, peak):
    x = (np.arange(5000) + 0.5) / 5000
    model = abf.fit(x, np.where(x < 0.5, 1, -1), "fourier", terms, domain=(0, 1))
    assert model.predict(np.linspace(0, 0.1, 5000)).max() == pytest.approx(peak, abs=5e-4)


@pytest.mark.parametrize("family", ["monomial", "legendre", "chebyshev"])
def test_polynomials_reproduce_every_certified_nist_residual(shared, family):
    folder = shared / "data" / "nist"
    cases = [
        case
        for case in json.loads((folder / "certified.json").read_text()).values()
        if case["model"] == "polynomial"
    ]
    assert len(cases) == 8
    for case in cases:
        x, y = np.loadtxt(folder / case["file"], delimiter=",", skiprows=1).T
        model = abf.fit(x, y, family, case["degree"] + 1)
        assert model.sse == pytest.approx(case["rss"], rel=1e-9, abs=1e-28 * (y @ y)), case["file"]


def test_bic_picks_nine_bsplines_for_mcycle():
    x, y = built_in_table("mcycle").select("times", "accel")
    best = min(abf.sweep(x, y, "bspline", range(4, 31)), key=lambda model: model.bic)
    assert (best.count, round(best.sse, 1), round(best.bic, 2)) == (9, 67922.0, 1255.70)


def test_one_adaptive_step_finds_the_niles_change_point():
    model = abf.fit(*built_in_table("nile").select("year", "volume"), "adaptive-step", 1)
    assert round(model.sse) == 1_597_457
    assert 1898 <= model.centres[0] < 1899


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 5])
def test_bsplines_are_scipys(degree):
    x = np.random.default_rng(1).uniform(-0.2, 1.2, 200)
    knots = np.r_[[0] * degree, np.linspace(0, 1, 10 - degree), [1] * degree]
    model = abf.fit(X, Y, "bspline", 9, degree=degree)
    np.testing.assert_allclose(model.predict(x), BSpline(knots, model.coefficients, degree)(x), atol=1e-10)


T, CELLS = 2 * X - 1, np.arange(3)[:, None]


@pytest.mark.parametrize(
    ("family", "functions"),
    [
        ("monomial", [T, T**2, T**3]),
        ("legendre", [T, (3 * T**2 - 1) / 2, (5 * T**3 - 3 * T) / 2]),
        ("chebyshev", np.cos((CELLS + 1) * np.arccos(T))),
        ("exponential", np.exp([-T, T, -2 * T])),
        ("fourier", [np.sin(2 * np.pi * X), np.cos(2 * np.pi * X), np.sin(4 * np.pi * X)]),
        ("cosine", np.cos((CELLS + 1) * np.pi * X)),
        (
            "haar",
            [
                np.where(X < 0.5, 1, -1),
                *(
                    2**0.5 * np.select([a > X, a + 0.25 > X, b > X], [0, 1, -1])
                    for a, b in ((0, 0.5), (0.5, 2))
                ),
            ],
        ),
        ("step", X > (CELLS + 1) / 4),
        ("relu", np.maximum(X - CELLS / 3, 0)),
        ("sigmoid", 1 / (1 + np.exp(CELLS + 0.5 - 3 * X))),
        ("gaussian", np.exp(-((3 * X - CELLS - 0.5) ** 2) / 2)),
    ],
)
def test_coefficients_weight_the_documented_functions_constant_first(family, functions):
    y = 7 + np.array([2, -3, 0.5]) @ np.array(functions, float)
    model = abf.fit(X, y, family, 3 + abf.FAMILIES[family].has_constant)
    np.testing.assert_allclose(model.coefficients, [7, 2, -3, 0.5], atol=1e-10)
