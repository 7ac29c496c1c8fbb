import pickle

import numpy as np
import pytest

import abf_core as abf

POINTS = np.array([[0.3, -0.7, 0.2], [1.5, 0.4, -2.0]])
A, B, C = POINTS.T


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("sin(3x) cos(2y)", np.sin(3 * A) * np.cos(2 * B)),
        ("xy + 2yx", 3 * A * B),
        ("z = x^2 + y²", A**2 + B**2),
        ("f(x, y) = ye^x", B * np.exp(A)),
        ("sin x cos y", np.sin(A) * np.cos(B)),
        ("x siny", A * np.sin(B)),
        ("|x||y| + |y|", abs(A * B) + abs(B)),
        ("max(x, y) + hypot(x, y)", np.maximum(A, B) + np.hypot(A, B)),
        ("X + Y", A + B),
        (r"\frac{x}{y} + \pi y", A / B + np.pi * B),
        ("sum(k, 1, 2, k x y)", 3 * A * B),
        ("np.exp(-y)", np.exp(-B)),
        ("1", [1, 1]),
    ],
)
def test_a_formula_in_x_and_y(text, values):
    f = abf.parse(text, variables=("x", "y"))
    for same in (f, pickle.loads(pickle.dumps(f)), abf.parse(f.to_latex(), ("x", "y"))):
        np.testing.assert_allclose(same(POINTS[:, :2]), values)


@pytest.mark.parametrize(
    "text", ["x_1 x_2 + sin x_3", "x1x2 + sin(x3)", "x₁x₂ + sinx₃", "x_{1}x_{2} + \\sin x_{3}"]
)
def test_numbered_variables_in_any_spelling(text):
    np.testing.assert_allclose(abf.parse(text, ("x_1", "x_2", "x_3"))(POINTS), A * B + np.sin(C))


@pytest.mark.parametrize(
    ("text", "variables", "words"),
    [
        ("x + z", ("x", "y"), '"z" is unknown: the variables are x and y'),
        ("sinxy", ("x", "y"), "unclear where the argument"),
        ("x_1 + x", ("x_1", "x_2"), '"x" is unknown'),
        ("x_3", ("x_1", "x_2"), '"x_3" is unknown'),
        ("x2 + y", ("x", "y"), '"x2" is unknown'),
        ("x", ("x", "x"), "different names"),
        ("x", "xy", "different names"),
    ],
)
def test_an_unknown_variable_is_named(text, variables, words):
    with pytest.raises(abf.InputError, match=words):
        abf.parse(text, variables)
