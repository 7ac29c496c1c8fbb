from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy.special import eval_legendre

from abf_core.density import DENSITY_BASES, MAX_LEVEL
from abf_core.density.model.measure import Measure
from tests.core.density.checks import gauss

every_basis = pytest.mark.parametrize("basis", DENSITY_BASES.values(), ids=DENSITY_BASES)


@every_basis
@pytest.mark.parametrize("domain", [(-3, 3), (7000, 36000), (0, 1e-6)])
def test_functions_are_orthonormal_at_the_highest_level(basis, domain):
    x, w = gauss(*domain)
    psi = basis.evaluate(x, domain, MAX_LEVEL)
    np.testing.assert_allclose(psi.T * w @ psi, np.eye(MAX_LEVEL + 1), atol=1e-11)


@every_basis
def test_functions_are_zero_outside_the_domain(basis):
    assert not basis.evaluate([-np.inf, -0.01, 1.01, 1e300], (0, 1), 7).any()


def test_polynomials_are_scaled_legendre_polynomials():
    x, k = np.linspace(2, 6, 9), np.arange(8)
    expected = eval_legendre(k, (x[:, None] - 4) / 2) * np.sqrt((2 * k + 1) / 4)
    np.testing.assert_allclose(DENSITY_BASES["polynomial"].evaluate(x, (2, 6), 7), expected, atol=1e-13)


def test_exponentials_match_gram_schmidt_in_300_digits():
    points = [-1.0, -0.3, 0.55, 1.0]
    rates = [(k + 1) // 2 * (-1) ** k for k in range(MAX_LEVEL + 1)]
    with localcontext(prec=300):
        inner = {r: (Decimal(r).exp() - Decimal(-r).exp()) / r if r else Decimal(2) for r in range(-50, 51)}
        factor, values = [], []  # the Gram matrix's Cholesky factor, and the functions at the points
        for i, rate in enumerate(rates):
            row = []
            factor.append(row)
            for j in range(i + 1):
                rest = inner[rate + rates[j]] - sum(row[m] * factor[j][m] for m in range(j))
                row.append(rest.sqrt() if i == j else rest / factor[j][j])
            raw = [(rate * Decimal(t)).exp() for t in points]
            values.append(
                [(raw[p] - sum(row[m] * values[m][p] for m in range(i))) / row[i] for p in range(4)]
            )
    found = DENSITY_BASES["exponential"].evaluate(points, (-1, 1), MAX_LEVEL)
    np.testing.assert_allclose(found, np.array(values, float).T, atol=1e-10)


@every_basis
@pytest.mark.parametrize("level", [1, 6, 49, 50])
def test_a_product_of_two_functions_lies_in_the_basis(basis, level):
    t = np.linspace(-1, 1, 57)
    phi = basis.design(t, 2 * level + 2)
    product = phi @ basis.products[: 2 * level + 2, level, level]
    np.testing.assert_allclose(product, phi[:, level] ** 2, atol=1e-9)


def test_condensing_keeps_the_mass_and_three_moments():
    rng = np.random.default_rng(0)
    measure = Measure(np.sort(rng.beta(0.5, 3, 5000)), rng.random(5000))
    few = measure.condensed(20)
    assert len(few.t) <= 40
    for power in range(4):
        assert few.weights @ few.t**power == pytest.approx(measure.weights @ measure.t**power, rel=1e-12)
