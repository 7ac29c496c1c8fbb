import json
import pickle

import numpy as np
import pytest
from numpy import cos, e, exp, log, pi, sin, sqrt
from scipy import special

from abf_core.errors import InputError
from abf_core.expression import ExpressionError, parse

x = np.array([0.13, 0.37, 0.62, 0.91])

READINGS = {
    "xsin(x)": x * sin(x),
    "2pix": 2 * pi * x,
    "sinx": sin(x),
    "sin2x": sin(2 * x),
    "sinxcosx": sin(x) * cos(x),
    "sincosx": sin(cos(x)),
    "sinhx": np.sinh(x),
    "xe^-x": x * exp(-x),
    "2exp(x)": 2 * exp(x),
    "2e^x": 2 * exp(x),
    "2e-x": 2 * e - x,
    "1E3x": 1000 * x,
    "sin 2pi x cos 3x + 1": sin(2 * pi * x) * cos(3 * x) + 1,
    "sin x^2": sin(x**2),
    "sin(x)^2": sin(x) ** 2,
    "sin x cos(x)^2": sin(x) * cos(x) ** 2,
    "sin -x": -sin(x),
    "sin x / x": sin(x) / x,
    "ln x / ln 2": np.log2(x),
    "sin²x + cos^2 x": x * 0 + 1,
    "sin^-1(x)": np.arcsin(x),
    "tan⁻¹x": np.arctan(x),
    "e^sinx": exp(sin(x)),
    "e^-x^2": exp(-(x**2)),
    "e^x sin x": exp(x) * sin(x),
    "e⁻²ˣ": exp(-2 * x),
    "x^2(1-x)": x**2 * (1 - x),
    "x^2e^x": x**2 * exp(x),
    "x 2^x": x * 2**x,
    "x⁻¹": 1 / x,
    "2*-x": -2 * x,
    "--x": x,
    "1/2 x": x / 2,
    "1/sqrt(2pi) e^(-x^2/2)": exp(-(x**2) / 2) / sqrt(2 * pi),
    "1/2/x*3": 1.5 / x,
    "½x": x / 2,
    "√x/2": sqrt(x) / 2,
    "√x sin x": sqrt(x) * sin(x),
    "||x-0.5|-0.25|": abs(abs(x - 0.5) - 0.25),
    "|1-2|x-0.5||": abs(1 - 2 * abs(x - 0.5)),
    "|2|x|-1|": abs(2 * x - 1),
    "|x-1||x-0.5|": abs(x - 1) * abs(x - 0.5),
    "|x-1|sin(x) + |x-2|": (1 - x) * sin(x) + 2 - x,
    "ln|x-1|": log(1 - x),
    "(x>0.5)|x-1|": (x > 0.5) * (1 - x),
    "0.2 ≤ x ≤ 0.7": [0, 1, 1, 0],
    "x > 0.2 and x < 0.7": [0, 1, 1, 0],
    "x < 0.2 or x > 0.7": [1, 0, 0, 1],
    "x < 0.2 || x > 0.7": [1, 0, 0, 1],
    "not x < 0.2": [0, 1, 1, 1],
    "(x > 0.2) & (x < 0.7)": [0, 1, 1, 0],
    "np.where((x < 0.2) | (x > 0.7), x, 0)": x * [1, 0, 0, 1],
    "-(x > 0.5) - (x > 0.2)": [0, -1, -2, -2],
    "x if x < 0.5 else 1 - x": np.minimum(x, 1 - x),
    "2if(x = 0.13, 1, 0)": [2, 0, 0, 0],
    "np.maximum(0, x - 0.5) + np.power(x, 2)": np.maximum(0, x - 0.5) + x**2,
    "np.heaviside(x - 0.37, 1)": [0, 1, 1, 1],
    "scipy.special.erfc(x)": special.erfc(x),
    "math.log(x, 3)": log(x) / log(3),
    "Math.sin(Math.PI*x);": sin(pi * x),
    "x.^2 .* sin(x)": x**2 * sin(x),
    "Sin[2 Pi x]": sin(2 * pi * x),
    "x // 0.25": [0, 1, 2, 3],
    "3x mod 1": 3 * x % 1,
    "log_2(x) + log₁₀ x + log1p(x)": np.log2(x) + np.log10(x) + np.log1p(x),
    "sec x + cosec(x) + cot(x)": 1 / cos(x) + 1 / sin(x) + 1 / np.tan(x),
    "x^3/3! + x!": x**3 / 6 + special.gamma(x + 1),
    "sin(30°)x": x / 2,
    "⌊4x⌋ + ⌈x⌉": np.floor(4 * x) + 1,
    "max(x, 0.2, 1 - x)": np.maximum(x, 1 - x),
    "legendre(2, x) + chebyshev(3, x)": 1.5 * x**2 - 0.5 + 4 * x**3 - 3 * x,
    "\u00a0 𝑥² – 1\u200b \n": x**2 - 1,
    "（ｘ＋１）": x + 1,
    "g(x) := x": x,
    "y_1 = x": x,
    r"f\left(x\right)=\left|x-\frac12\right|": abs(x - 0.5),
    r"$y = \dfrac{\sin 2\pi x}{x}$": sin(2 * pi * x) / x,
    r"\[ \mathrm{e}^{-x^2}\,\cos\bigl(3x\bigr). \]": exp(-(x**2)) * cos(3 * x),
    r"\sqrt[3]{x-1} + \sqrt[5]{-x}": np.cbrt(x - 1) - x**0.2,
    r"\sin^{-1}x + \cos^{2}\left(x\right)": np.arcsin(x) + cos(x) ** 2,
    r"\sin\frac{x}{2}": sin(x / 2),
    r"\operatorname{floor}\left(4x\right)\log_{3}x": np.floor(4 * x) * log(x) / log(3),
    r"e^{2}x": e**2 * x,
    r"\left\{x<0.2:1,x\le0.7:2,3\right\}": [1, 2, 2, 3],
    r"x\left\{x>0.2\right\}": x * [np.nan, 1, 1, 1],
    r"\begin{cases} x, & x < 0.5, \\ 1 & \text{if } x \geq 0.5 \\ \end{cases}": np.where(x < 0.5, x, 1),
}

# text: (position, words of the message)
REFUSALS = {
    "2 sine(x)": (2, 'Did you mean "sin"'),
    "cosine(x)": (0, 'Did you mean "cos'),
    "sqr(x)": (0, 'Did you mean "sqrt"'),
    "loge(x)": (0, "not a known name"),
    "2ex": (1, "not a known name"),
    "f(t) = sin(t)": (11, "only variable is x"),
    "ax + 1": (0, '"a" is unknown'),
    "2θ": (1, "only variable is x"),
    r"\alpha x": (0, "not a known name"),
    "1/2x": (3, "1/(2x)"),
    "x/2 pi": (4, "divisor"),
    "1/(x+1)(x-1)": (7, "divisor"),
    "e^2x": (3, "e^(2x)"),
    "e^-0.5(x-1)^2": (6, "exponent"),
    "sin x/2": (5, "sin(x/2)"),
    "sin 2*pi*x": (5, "argument ends"),
    "x sin 2*x": (7, "argument ends"),
    "sin x (1-x)": (6, "argument of sin"),
    "√2x": (2, "argument of sqrt"),
    "log2x": (3, "belongs to the name"),
    "ln^-1(x)": (3, "inverse or a reciprocal"),
    "log(2, x)": (0, "takes 1 argument"),
    "|x-2|x|+1|": (4, "abs("),
    "x2": (1, "^ for a power"),
    "1 000x": (2, "operator is missing"),
    "1.2.3": (3, "operator is missing"),
    "0,5x": (1, "0.5"),
    "(0,5x)": (2, "0.5"),
    "sin(0,5x)": (0, "0.5"),
    "x² + (x": (5, "never closed"),
    "(x]": (0, 'missing ")"'),
    "x)": (1, "closes nothing"),
    "x + * 2": (2, "needs a value"),
    "*x": (0, "nothing before"),
    "2 + sin": (4, "sin(x)"),
    "x^2 = 1": (4, "equation"),
    "sin(x) = 1": (7, "equation"),
    "x if x > 0": (10, "unfinished"),
    "1e999": (0, "too large"),
    "legendre(x, 2)": (9, "whole number"),
    "legendre(1e9, x)": (9, "whole number"),
    "__import__('os')": (2, "program"),
    "x\x00": (1, "U+0000"),
}


@pytest.mark.parametrize("text", READINGS)
def test_typed_and_pasted_forms_have_their_usual_meaning(text):
    np.testing.assert_allclose(parse(text)(x), READINGS[text], rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("text", REFUSALS)
def test_a_refusal_points_at_the_place_and_names_the_fix(text):
    position, words = REFUSALS[text]
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    assert words in str(caught.value)
    assert caught.value.position == position
    assert f"character {position + 1}" in str(caught.value)


def test_the_acceptance_cases_hold(shared):
    cases = json.loads((shared / "cases" / "expressions.json").read_text(encoding="utf-8"))
    for case in cases["valid"]:
        np.testing.assert_allclose(parse(case["text"])(case["x"]), case["y"], atol=1e-9, err_msg=case["text"])
    for case in cases["invalid"] + cases["either"]:
        repeat = case.get("repeat")
        if repeat:
            case["text"] = (
                repeat["open"] * repeat["times"] + repeat["middle"] + repeat["close"] * repeat["times"]
            )
        with pytest.raises(InputError):
            parse(case["text"])


@pytest.mark.parametrize("text", ["3", "x", "x > 0", "pi"])
@pytest.mark.parametrize("points", [2, [1, 2], np.ones((2, 3)), []])
def test_the_result_is_a_new_float_array_of_the_shape_of_x(text, points):
    y = parse(text)(points)
    assert (y.shape, y.dtype) == (np.shape(points), float)
    assert not np.shares_memory(y, points)


@pytest.mark.parametrize("text", ["1/0", "0/x", "log(x)", "sqrt(x-1) > 0", "9^9^9^9", "(-8)^0.5", "(x-1)!"])
def test_undefined_values_are_not_finite_and_raise_no_warning(text):
    assert not np.isfinite(parse(text)(0.0))


def test_a_false_condition_guards_an_undefined_one():
    assert parse("where(x > 0 and log(x) < 1, 1, 2)")([-1, 1]).tolist() == [2, 1]


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("abs(", ")"), ("abs ", ""), ("x^", "")])
def test_nesting_stops_at_100_levels(opening, closing):
    assert parse(opening * 100 + "x" + closing * 100)(1) == 1
    with pytest.raises(ExpressionError, match="100 levels"):
        parse(opening * 101 + "x" + closing * 101)


def test_length_stops_at_2000_characters():
    longest = parse("+x" * 1000)
    assert pickle.loads(pickle.dumps(longest))(1) == 1000
    assert longest.to_latex().count("x") == 1000
    with pytest.raises(ExpressionError, match="2,000"):
        parse("x" + "+x" * 1000)


def test_short_texts_cannot_ask_for_unbounded_work():
    with pytest.raises(ExpressionError, match="chain"):
        parse("(0<" * 60 + "x" + "<1)" * 60)
    with pytest.raises(ExpressionError, match="degrees"):
        parse("P_999(x)" * 200)


def test_expressions_are_equal_when_their_texts_are():
    assert len({parse("2x"), parse("2x"), parse("3x")}) == 2
