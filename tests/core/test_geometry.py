import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import eval_legendre

import abf_core as abf
from abf_core.studies import geometry

T = np.linspace(-1, 1, 41)


@pytest.mark.parametrize(
    ("count", "shadow", "squared_error"), [(1, (3, 0, 0), 29), (2, (3, 2, 0), 25), (3, (3, 2, 5), 0)]
)
def test_a_vector_projects_to_its_first_coordinates(count, shadow, squared_error):
    found = geometry.project(np.array([3.0, 2, 5]), geometry.slanted_axes(90)[:, :count])
    assert found.shadow == pytest.approx(shadow)
    assert found.distance**2 == pytest.approx(squared_error)


def test_a_slanted_axis_changes_the_weights_but_not_the_shadow():
    found = geometry.project(np.array([3.0, 2, 5]), geometry.slanted_axes(45)[:, :2])
    assert found.weights == pytest.approx([1, 2 * np.sqrt(2)])
    assert found.shadow == pytest.approx([3, 2, 0])


def test_gram_schmidt_turns_monomials_into_legendre_polynomials():
    done, k = geometry.gram_schmidt("monomial", 9, T), np.arange(9)
    assert done.orthonormal == pytest.approx(eval_legendre(k, T[:, None]) * np.sqrt(k + 0.5), abs=1e-11)
    assert done.shadows[:, 2] == pytest.approx(np.full(len(T), 1 / 3))
    assert done.shares[2] == pytest.approx(2 / 3)


def test_gram_schmidt_on_exponentials_gives_the_densities_basis():
    expected = abf.density.DENSITY_BASES["exponential"].evaluate(T, (-1, 1), 8)
    assert geometry.gram_schmidt("exponential", 9, T).orthonormal == pytest.approx(expected, abs=1e-8)


def test_orthonormal_weights_are_inner_products():
    t, masses = geometry.gauss_rule((-1, 1))
    expected = [
        quad(lambda t, k=k: np.exp(t) * eval_legendre(k, t) * np.sqrt(k + 0.5), -1, 1)[0] for k in range(6)
    ]
    assert geometry.orthonormal_weights(np.exp(t), t[:, None] ** np.arange(6), masses) == pytest.approx(
        expected
    )


def test_the_gram_matrix_of_powers_on_the_unit_interval_is_hilberts():
    x, masses = geometry.gauss_rule((0, 1))
    k = np.arange(6)
    expected = np.sqrt(np.outer(2 * k + 1, 2 * k + 1)) / (k[:, None] + k + 1)
    found = geometry.gram(x[:, None] ** k, masses)
    assert found.matrix == pytest.approx(expected)
    assert found.condition == pytest.approx(np.linalg.cond(expected))


@pytest.mark.parametrize("family", ["legendre", "fourier", "cosine", "haar"])
@pytest.mark.parametrize("count", [7, 200])
def test_orthogonal_families_have_condition_one_over_the_domain(family, count):
    basis = abf.fit([2, 5], [0, 1], family, count).basis
    x, masses = geometry.rule_for(basis, (2, 5))
    assert geometry.gram(basis.design_matrix(x), masses).condition == pytest.approx(1)


@pytest.mark.parametrize("columns", [np.ones((5, 2)), np.eye(2, 3), np.zeros((4, 1))])
def test_dependent_functions_have_an_infinite_condition(columns):
    assert geometry.gram(columns).condition == np.inf


@pytest.mark.parametrize("name", ["polynomial", "exponential", "cosine"])
def test_a_legal_basis_reaches_the_product_with_five_functions(name):
    assert not geometry.legality(name, 4).closed
    for count in range(5, 10):
        found = geometry.legality(name, count)
        assert (found.constant, found.closed, found.separates) == (True, True, True)


def test_more_logarithms_come_no_closer_to_a_product():
    two, nine = geometry.legality("logarithm", 2), geometry.legality("logarithm", 9)
    assert nine.closest.rank == 2
    assert nine.gap == pytest.approx(two.gap)
    assert (nine.constant, nine.closed, nine.separates) == (True, False, True)
