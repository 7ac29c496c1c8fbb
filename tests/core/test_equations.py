"""Formulas for a reader."""

from pathlib import Path

import numpy as np
import pytest

import abf_core as abf

CARS = abf.read_table(Path(__file__).parents[2] / "assets/samples/cars.csv").select("speed", "dist")


@pytest.mark.parametrize("family", ["monomial", "legendre", "chebyshev"])
def test_a_line_reads_as_a_line(family):
    line = abf.fit(*CARS, family, 2)
    assert line.equation("speed", "dist") == "dist = -17.6 + 3.93 speed"
    assert line.to_formula(digits=4) == "-17.58 + 3.932*x"


def test_a_polynomial_far_from_zero_is_written_about_a_round_number():
    years = np.arange(1871.0, 1971)
    assert (
        abf.fit(years, 5 + (years - 1920) ** 3 / 8, "legendre", 4).equation() == "y = 5 + 0.125 (x - 1920)^3"
    )


@pytest.mark.parametrize("family", abf.FAMILIES)
@pytest.mark.parametrize("start", [0, 1900])
def test_rounding_does_not_visibly_move_the_curve(family, start):
    x = start + np.linspace(0, 7, 90)
    model = abf.fit(x, 1000 + np.sin(x), family, 5)
    misses = np.abs(abf.parse(model.equation())(x + 0.013) - model.predict(x + 0.013))[:-1]
    assert np.quantile(misses, 0.95) < 0.003 * np.ptp(model.predict(x))  # a jump may pass a point


def test_low_levels_of_a_density_are_written_in_powers_or_exponentials():
    assert "6 x - 6 x^2" in abf.project_density("x(1-x)", (0, 1), level=2, criterion="l2").equation()
    text = abf.project_density("beta", level=4, basis="exponential").to_formula()
    assert text.count("exp(") == 4 and "chebyshev" not in text
