import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from latex2mathml.converter import convert

import abf_core as abf
from abf_core.density.model.bases import DENSITY_BASES
from abf_core.export import Exportable
from abf_core.expression import parse
from abf_core.expression.functions import FUNCTIONS, evaluate
from abf_core.expression.grammar import read_tree
from tests.core.spreadsheet_model import calculate

DOMAINS = {"unit": (0.0, 1.0), "years": (1871.0, 1970.0), "tiny": (-3e-9, 2e-9), "huge": (1e12, 3e12)}


@dataclass
class Curve(Exportable):
    text: str
    domain = (0, 1)

    def expression_text(self):
        return self.text


def python_function(curve):
    namespace = {}
    exec(curve.to_python(), namespace)
    return namespace["f"]


ROUTES = {
    "python": lambda curve, x: python_function(curve)(x),
    "formula": lambda curve, x: parse(curve.to_formula())(x),
    "latex": lambda curve, x: evaluate(read_tree(curve.to_latex()), x),
    "spreadsheet": lambda curve, x: np.array(calculate(curve.to_spreadsheet(), x)),
}


@cache
def fitted(family, domain, count):
    u = np.linspace(0, 1, 100)
    y = np.sin(9 * u) + (u > 0.4) + np.random.default_rng(1).normal(0, 0.1, u.size)
    return abf.fit(np.linspace(*DOMAINS[domain], u.size), 300 * y, family, count)


@cache
def density(basis, domain, level, pieces):
    a, b = DOMAINS[domain]
    sample = a + (b - a) * np.random.default_rng(2).beta(2, 3, 600)
    return abf.fit_density(sample, domain=(a, b), basis=basis, level=level, pieces=pieces)


def points(domain):
    """The data's own x, which meet the steps' edges, and some on each side."""
    a, b = DOMAINS[domain]
    return np.concatenate([np.linspace(a, b, 100), a + (b - a) * np.array([-0.3, -0.01, 1.01, 1.3])])


def assert_same_to_rounding(values, model, x):
    """Rounding in a sum is relative to its terms, which may be far larger than the sum."""
    terms = np.abs(model.components(x)).sum(axis=1)
    error = np.abs(values - model.predict(x))
    assert np.all(error <= 1e-12 * np.maximum(terms, np.abs(model.sample.y).max()))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("family", abf.FAMILIES)
def test_every_export_reproduces_every_family(family, domain, route):
    model, x = fitted(family, domain, 8), points(domain)
    assert_same_to_rounding(ROUTES[route](model, x), model, x)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("family", ["monomial", "legendre", "chebyshev"])
def test_degree_20_in_years_survives_export(family, route):
    model, x = fitted(family, "years", 21), points("years")
    np.testing.assert_allclose(ROUTES[route](model, x), model.predict(x), rtol=1e-9, atol=1e-6)


@pytest.mark.parametrize("family", ["legendre", "chebyshev"])
def test_a_spreadsheet_keeps_degree_60_to_rounding(family):
    x = np.linspace(1700, 2008, 1000)
    model = abf.fit(x, np.abs(np.sin(x / 7)), family, 61)
    np.testing.assert_allclose(calculate(model.to_spreadsheet(), x[::9]), model.predict(x[::9]), atol=1e-12)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("domain", "level", "pieces"), [("unit", 0, 1), ("years", 12, 1), ("tiny", 3, 2)])
@pytest.mark.parametrize("basis", DENSITY_BASES)
def test_every_export_reproduces_every_density(basis, domain, level, pieces, route):
    model = density(basis, domain, level, pieces)
    x = np.concatenate([points(domain), model.splits, [-1e30, 1e30]])
    expected = model.pdf(x)
    np.testing.assert_allclose(ROUTES[route](model, x), expected, rtol=0, atol=1e-11 * expected.max())


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "text",
    [
        *(f"-{name}({function.example})^2" for name, function in FUNCTIONS.items() if name != "arccosh"),
        "arccosh(x + 1)",
        "-x^2 + 2^-x + x^2^3 - (x - 1)/(2/x) - -x",
        "x > 0.5",
        "(x > 0.2) + (x > 0.5) - (x != 0.4)*(x < 0.7) + exp(x == 0.4) - (not x > 0.5 or x < 0.2)",
        "sigmoid(1e6(x - 0.5)) + exp(-(1e3x)^2) + 1e-320x",
        "min(x, 0.5, 1 - x) + heaviside(x - 0.4, 0.3) + round(x/7, 2)",
        "3 - 2legendre(3, x) sin(x) - legendre(2, x) sin(x) + chebyshev(2, legendre(2, x)) legendre(0, x)",
        "7",
    ],
)
def test_a_new_family_may_use_any_part_of_the_grammar(text, route):
    x = np.array([0.1, 0.4, 0.6, 0.9])
    np.testing.assert_allclose(ROUTES[route](Curve(text), x), parse(text)(x), rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize("family", abf.FAMILIES)
def test_python_stands_alone_and_takes_numbers_lists_and_arrays(family):
    model = fitted(family, "years", 8)
    source, f = model.to_python(), python_function(model)
    assert set(re.findall(r"^(?:import|from) (\w+)", source, re.M)) <= {"numpy", "scipy"}
    assert "abf_core" not in source
    assert isinstance(f(1900), float)
    assert f([1900, 1901])[0] == pytest.approx(f(1900))
    assert f(np.full((2, 3), 1900)).shape == (2, 3)
    assert "\\" not in convert(model.to_latex())


def test_python_has_one_term_to_a_line():
    source = Curve("where(x >= 0, where(x < 1, 1.5 - 2*x + 3*x^2, 0), 0) + 4*relu(x)").to_python()
    assert [line.strip() for line in source.splitlines() if "+=" in line or "-=" in line] == [
        "piece += 1.5",
        "piece -= 2 * x",
        "piece += 3 * x**2",
        "y += np.where(np.logical_and(x >= 0, x < 1), piece, 0)",
        "y += 4 * np.maximum(x, 0)",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("family", ["gaussian", "chebyshev"])
def test_past_a_limit_formulas_offer_the_python_which_still_works(family):
    x = np.linspace(0, 1, 1200)
    model = abf.fit(x, np.sin(40 * x), family, 1000 if family == "gaussian" else 200)
    for export in (model.to_formula, model.to_spreadsheet):
        with pytest.raises(abf.InputError, match="Python"):
            export()
    assert_same_to_rounding(python_function(model)(x), model, x)


def test_the_spreadsheet_formula_reads_the_given_cell():
    assert Curve("2*x").to_spreadsheet("$b$7") == "=2*$B$7"


@pytest.mark.parametrize("cell", ["", "7", "A0", "A1)+SUM(B:B", "A1\n", None])
def test_only_a_reference_is_accepted_as_the_cell(cell):
    with pytest.raises(abf.InputError, match="A2"):
        Curve("x").to_spreadsheet(cell)


def test_a_formula_just_past_the_limit_is_written_without_spaces():
    curve = Curve(" + ".join(["10.0*(x - 1.05)"] * 140))
    assert len(curve.text) > 2000
    assert parse(curve.to_formula())(2) == pytest.approx(1330)


@pytest.mark.parametrize("family", abf.FAMILIES)
def test_a_spreadsheet_takes_its_own_dates(family):
    model, x = fitted(family, "years", 8), points("years")
    values = calculate(model.to_spreadsheet(dates=True), x + 25569)
    np.testing.assert_allclose(values, model.predict(x), rtol=1e-6, atol=1e-6)


def test_other_notations_change_the_marks_and_the_names():
    curve = Curve("where(x > 0.5, sinh(1.5x), 0)")
    assert curve.to_spreadsheet(notation="comma") == "=IF(A2>0,5;SINH(1,5*A2);0)"
    assert curve.to_spreadsheet(notation="german") == "=WENN(A2>0,5;SINHYP(1,5*A2);0)"


def test_digits_round_every_number_but_a_degree_and_the_effect_is_measured():
    curve = Curve("1.23456*legendre(123, x) - 9.87654e-09*x")
    assert curve.to_formula(digits=2) == "1.2*legendre(123, x) - 9.9e-09*x"
    assert curve.to_latex(2) == r"1.2 \, P_{123}\left(x\right) - 9.9 \times 10^{-9} x"
    assert curve.rounding_error(2, [0, 1]) == pytest.approx(0.03456)
