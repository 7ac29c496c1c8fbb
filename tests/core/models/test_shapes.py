"""Families made from a typed shape."""

import tracemalloc

import numpy as np
import pytest

import abf_core as abf

X = np.linspace(0, 10, 151)


@pytest.mark.parametrize(
    "shape", ["1/(1+z^2)", "max(0, 1-|z|)", "tanh z", "(1 - z²) e^(-z²/2)", "exp(z)/(1 + exp(z))^2"]
)
def test_adaptive_units_of_a_shape_recover_two_copies_of_it(shape):
    f = abf.parse(shape.replace("z", "x"))
    y = 1 + 2 * f((X - 2.9) / 0.8) - f((X - 7.2) / 0.5)
    model = abf.fit(X, y, abf.unit_family(shape, adaptive=True), 2)
    assert (*model.centres, *model.widths) == pytest.approx((2.9, 7.2, 0.8, 0.5), rel=1e-4)
    names = {}
    exec(model.to_python(), names)
    assert names["f"](X) == pytest.approx(model.predict(X), rel=1e-11)


def test_a_typed_gaussian_is_the_built_in_one():
    typed, known = (
        abf.fit(X, np.sin(X), family, 8, width=1.5) for family in (abf.unit_family("exp(-z^2/2)"), "gaussian")
    )
    assert typed.parameters == pytest.approx(known.parameters, rel=1e-7)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("1/(z - 0.3)", "z = 0.3"),
        ("sqrt(z)", "every z"),
        ("sin(z)/z", "z = 0"),
        ("3", "change with z"),
        ("a z", '"a"'),
        ("z +", "character 3"),
    ],
)
def test_a_shape_that_cannot_be_used_is_refused(shape, words):
    with pytest.raises(abf.InputError, match=words):
        abf.unit_family(shape)


def test_a_long_sum_keeps_few_intermediate_arrays():
    family = abf.unit_family("sum(k, 1, 400, cos(k z)/k^2)")
    x = np.linspace(0, 1, 500)
    tracemalloc.start()
    abf.fit(x, np.sin(5 * x), family, 20)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 50 * len(x) * 20 * 8  # the formula has 1,600 intermediate results
