from xml.etree import ElementTree

import numpy as np
import pytest
from latex2mathml.converter import convert

from abf_core.expression import parse
from abf_core.expression.functions import FUNCTIONS
from tests.core.expression.test_parse import READINGS, x

TEXTS = [*READINGS, *(f"{name}({function.example})" for name, function in FUNCTIONS.items())]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("1/(1+25x^2)", r"\frac{1}{1 + 25 x^{2}}"),
        ("((x))(x-1)", r"x \left(x - 1\right)"),
        ("(-x)^2 - (x - 1)", r"\left(-x\right)^{2} - \left(x - 1\right)"),
        ("2*3*(1/x)", r"2 \cdot 3 \cdot \frac{1}{x}"),
        ("2.5e-7x", r"2.5 \times 10^{-7} x"),
        ("2(x>=1)", r"2 \left[x \ge 1\right]"),
    ],
)
def test_latex_has_the_brackets_it_needs_and_no_more(text, latex):
    assert parse(text).to_latex() == latex


@pytest.mark.parametrize("text", TEXTS)
def test_latex_reads_back_as_the_same_function(text):
    expression = parse(text)
    np.testing.assert_allclose(parse(expression.to_latex())(x), expression(x), rtol=1e-12)


@pytest.mark.parametrize("text", TEXTS)
def test_latex_becomes_mathml_with_no_command_left_over(text):
    mathml = ElementTree.fromstring(convert(parse(text).to_latex()))
    assert "\\" not in "".join(mathml.itertext())
