"""Finite sums, Bessel functions, and the hint about odd roots."""

import numpy as np
import pytest
from scipy import special

import abf_core as abf
from abf_core.expression import ExpressionError

X = np.linspace(0.1, 0.9, 7)
SAW = sum(np.sin(k * X) / k for k in range(1, 10))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(k, 1, 9, sin(k x)/k)", SAW),
        ("sum(n,1,9,sin(nx)/n)", SAW),
        (r"\sum_{k=1}^{9} \frac{\sin(kx)}{k}", SAW),
        (r"y = 2\sum\limits_{k=1}^9 sin(kx)/k - 1", 2 * SAW - 1),
        (r"|∑_{k=1}^{9} -sin(kx)/k| + x", SAW + X),
        (r"\sum_{k=1}^{2} |x - k| + 1", 4 - 2 * X),
        ("sum(k, 0, 20, (-1)^k x^k/k!)", np.exp(-X)),
        ("sum(k, -2, 2, k^2 x)", 10 * X),
        (r"\sum_{i=1}^{3}\sum_{j=1}^{i} j x", 10 * X),
        ("sum(k, 0, 1, P_{2k}(x))", 1 + special.eval_legendre(2, X)),
        ("x + sum(k, 2, 1, k)", X),
        (
            "J_0(9x) + besselj(1.5, x) + j1(x) + J₂(x)",
            special.j0(9 * X) + special.jv(1.5, X) + special.j1(X) + special.jv(2, X),
        ),
        ("Y_1(x) + besseli(0, x) + special.kv(2, x)", special.y1(X) + special.i0(X) + special.kv(2, X)),
    ],
)
def test_values_and_their_latex(text, expected):
    f = abf.parse(text)
    assert f(X) == pytest.approx(expected)
    assert abf.parse(f.to_latex())(X) == pytest.approx(expected)
    assert len(f.to_latex()) < 200


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sum(k, 1, 1e15, k)", "fewer terms"),
        ("sum(i, 1, 99, sum(j, 1, 99, x))", "fewer terms"),
        ("sum(k, 1, x, k)", "whole numbers"),
        ("sum(k, 0.5, 3, k)", "whole numbers"),
        ("sum(x, 1, 3, x)", "index must be"),
        ("k + sum(k, 1, 3, x)", "outside its sum"),
        (r"\sum_{k=1} x", "two limits"),
        ("sum(k, -1, 1, P_k(x))", "degree"),
    ],
)
def test_a_sum_that_cannot_be_written_out_is_refused(text, words):
    with pytest.raises(ExpressionError, match=words):
        abf.parse(text)


def test_models_may_hold_sums_and_bessel_functions():
    x = np.linspace(0, 10, 90)
    y = 2 * sum(np.sin(k * 1.3 * x) / k for k in (1, 2, 3))
    assert abf.fit_model(x, y, "a sum(k, 1, 3, sin(k w x)/k)").parameters == pytest.approx({"a": 2, "w": 1.3})
    assert abf.fit_model(x, 3 * special.j0(2 * x), "a J_0(b x)").parameters == pytest.approx({"a": 3, "b": 2})


def test_an_odd_root_written_as_a_power_points_to_the_real_one():
    with pytest.raises(abf.InputError, match=r"cbrt\(x\)"):
        abf.sample_target(abf.parse("x^(1/3)"), (-2, -1))
    assert "root(x, 5)^2" in abf.parse("x^(2/5)").hint and not abf.parse("x^(1/2)").hint
