"""Reading formulas with parameters, and their derivatives."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import abf_core as abf
from abf_core.export.formula import to_readable, to_text
from abf_core.expression import ExpressionError
from abf_core.expression.functions import FUNCTIONS, evaluate
from abf_core.expression.model import linear_names, parse_model, with_values
from abf_core.expression.traced import trace_tree
from abf_core.tracing.derivatives import differentiate
from abf_core.tracing.program import Program
from abf_core.tracing.tape import Tape

X = np.linspace(0.2, 0.9, 8)


@pytest.mark.parametrize(
    ("text", "names", "plain"),
    [
        ("a + b ln(x)", "a b", "2 + 3 ln(x)"),
        ("y ~ a x^b", "a b", "2 x^3"),
        (r"y_1 \sim a x_1^b", "a b", "2 x^3"),
        ("y = mx + c", "m c", "2x + 3"),
        ("A exp(-x/τ) cos(ωx + φ)", "A τ ω φ", "2 exp(-x/3) cos(4x + 5)"),
        ("Asin(omega*x + phi)", "A omega phi", "2 sin(3x + 4)"),
        (r"\alpha e^{-\beta x} + V_{\text{max}}", "α β V_max", "2 exp(-3x) + 4"),
        ("T_0 + (T_1 - T_0)e^(-kt)", "T_0 T_1 k", "2 + exp(-4x)"),
        ("b1x + b_1 + b₂x²", "b1 b_2", "2x + 2 + 3x^2"),
        ("tau + τ x", "tau", "2 + 2x"),
        ("A exp(-E/x) + (x - x0)/Γ", "A E x0 Γ", "2 exp(-3/x) + (x - 4)/5"),
        ("gamma gamma(x) + np.sin(pi x)", "gamma", "2 gamma(x) + sin(pi x)"),
        ("1e-3 a + 2E2 x", "a", "0.002 + 200x"),
    ],
)
def test_a_formula_means_what_its_writer_meant(text, names, plain):
    model = parse_model(text)
    assert model.names == tuple(names.split())
    values = {name: k + 2.0 for k, name in enumerate(model.names)}
    assert evaluate(with_values(model.tree, values), X) == pytest.approx(abf.parse(plain)(X))
    typeset = parse_model(model.to_latex())
    again = with_values(typeset.tree, dict(zip(typeset.names, values.values(), strict=True)))
    assert evaluate(again, X) == pytest.approx(abf.parse(plain)(X))


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("a x/(Km + x)", 5, "K_m"),
        ("Vmax x", 0, "one letter"),
        ("b + asin(k x)", 4, "a sin"),
        ("a + d x + e x^2", 10, "another letter"),
        ("a exp(-b x", 5, "never closed"),
        ("a sinn(x)", 2, '"sin"'),
        ("a u^b", 4, "no x"),
        ("ax2 + b", 2, "operator is missing"),
        ("__import__('os')", 2, "program"),
        ("+".join(f"b{k}x" for k in range(31)), 140, "limit is 30"),
    ],
)
def test_a_bad_model_is_refused_at_its_place(text, position, words):
    with pytest.raises(ExpressionError, match=words) as caught:
        abf.fit_model(X, X, text)
    assert caught.value.position == position


@pytest.mark.parametrize(
    ("text", "linear"),
    [
        ("a exp(-b x) + c", "a c"),
        ("a (1 + b x)", "a"),
        ("(a + b x)/(1 + c x)", "a b"),
        ("a^2 x", ""),
        ("{x < c: a, b x}", "a b"),
    ],
)
def test_the_linear_parameters_are_found(text, linear):
    model = parse_model(text)
    assert linear_names(model.tree, model.names) == linear.split()


CALLS = [
    *(f"{name}({'1 + ' * (name == 'arccosh')}a x)" for name, one in FUNCTIONS.items() if one.fewest == 1),
    *(f"{name}(a x, b + x)" for name in ("mod", "pow", "root", "hypot", "arctan2", "min", "max")),
    *(f"{name}({n}, a x)" for name in ("legendre", "chebyshev") for n in (0, 1, 4)),
    "clip(x, a - 0.4, b)",
    "where(x > 0.55, a sqrt(x - 0.55 a), b/x)",
    "(a - x)^2/(b x)^a - -a",
]


@pytest.mark.parametrize("text", CALLS)
def test_derivatives_agree_with_differences(text):
    tree = parse_model(text).tree
    values = {"a": 0.83, "b": 0.61, "x": X}
    tape = Tape()
    parameters = tape.add_inputs(2, is_vector=False, is_variable=True)
    inputs = [*parameters, *tape.add_inputs(1, is_vector=True, is_variable=False)]
    derivatives = differentiate(trace_tree(tree, dict(zip(values, inputs, strict=True))), parameters)
    jacobian = Program(inputs, derivatives).run(list(values.values()), len(X))
    for name, exact in zip("ab", jacobian, strict=True):
        up, down = (trace_tree(tree, values | {name: values[name] + h}) for h in (1e-6, -1e-6))
        assert exact == pytest.approx((up - down) / 2e-6 + 0 * X, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(
    "text", [*(law.formula for law in abf.LAWS.values()), "a/b x - (c - x)^2", "a^2 - b (x > c)"]
)
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("write", [to_text, to_readable])
def test_a_formula_with_values_of_either_sign_is_written_truly(text, sign, write):
    model = parse_model(text)
    values = {name: sign * (k + 2.0) for k, name in enumerate(model.names)}
    written = write(with_values(model.tree, values))
    expected = trace_tree(model.tree, {name: np.float64(v) for name, v in values.items()} | {"x": X})
    assert abf.parse(written)(X) == pytest.approx(expected, nan_ok=True)
    assert "--" not in written and "+ -" not in written


PARTS = st.sampled_from(
    [*"abxτ0129+-*/^()|,<_. ", "exp(", "sin ", "ln(", "max(", "e^", "x0", "sqrt(", "nan", "1e300"]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PARTS, max_size=9).map("".join))
def test_any_text_is_fitted_or_refused(text):
    with contextlib.suppress(abf.InputError):
        model = abf.fit_model(X, np.cos(X), text)
        assert model.sse == pytest.approx(model.residuals @ model.residuals)
        assert text.strip() in model.summary()
