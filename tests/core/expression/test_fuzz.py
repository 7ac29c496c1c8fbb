import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from abf_core.expression import ExpressionError, parse

x = np.array([-1.3, 0.0, 0.37, 2.0])

FRAGMENTS = r"""x x x 2 0.5 1e3 e pi + - * / ^ ** // % ! ° ( ) ( ) [ ] { } | | , : _ . = < >= & and or not
    if else sin log log2 sqrt max where mod legendre P_ √ ² ⁻¹ ₂ ½ $ \frac \sqrt \left| \right| \{ \} \\
    \begin{cases} \end{cases} \text{if} np. y""".split()  # noqa: SIM905

# Fully bracketed formulas that mean the same to Python.
formulas = st.recursive(
    st.sampled_from(["x", "x", "pi", "(2+0*x)", "(0.25+0*x)"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/"]), inner),
        st.builds("{}({})".format, st.sampled_from(["sin", "tanh", "abs", "-", "floor"]), inner),
        st.builds("({})**2".format, inner),
    ),
    max_leaves=12,
)


def check_result_or_refusal(text):
    try:
        expression = parse(text)
    except ExpressionError as error:
        assert 0 <= error.position <= len(text)
    else:
        assert expression(x).shape == x.shape
        assert expression.to_latex()


@settings(max_examples=300)
@given(st.text(max_size=40))
def test_any_text_gives_a_function_or_an_expression_error(text):
    check_result_or_refusal(text)


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*FRAGMENTS, " "]), max_size=10))
def test_any_jumble_of_notation_gives_a_function_or_an_expression_error(fragments):
    check_result_or_refusal("".join(fragments))


@settings(max_examples=200)
@given(formulas)
def test_python_formulas_and_their_latex_agree_with_python(text):
    with np.errstate(all="ignore"):
        expected = eval(text, {**vars(np), "x": x, "pi": np.float64(np.pi)}) + np.zeros(x.shape)
    np.testing.assert_array_equal(parse(text)(x), expected)
    finite = np.abs(expected) < 1e9
    again = parse(parse(text).to_latex())(x)
    np.testing.assert_allclose(again[finite], expected[finite], rtol=1e-9, atol=1e-9)
