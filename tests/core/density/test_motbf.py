import numpy as np
import pytest
from scipy import stats

from abf_core.density import DENSITY_BASES, fit_density, true_density
from abf_core.errors import InputError
from tests.core.density.checks import gauss, integral

SAMPLE = 250 + 40 * true_density("bimodal").sample(400, seed=1)
OPTIONS = [{}, {"level": 0}, {"level": 49}, {"level": 50}, {"level": 3, "pieces": [100, 200.5, 260]}]


@pytest.fixture(scope="module", params=[(b, o) for b in DENSITY_BASES for o in OPTIONS], ids=str)
def density(request):
    basis, options = request.param
    return fit_density(SAMPLE, domain=(90, 410), basis=basis, **options)


def test_cdf_is_the_integral_of_the_pdf(density):
    for end in (95.0, 222.2, 400.0):
        edges = [90, *(split for split in density.splits if split < end), end]
        area = sum(w @ density.pdf(x) for x, w in map(gauss, edges[:-1], edges[1:]))
        assert density.cdf(end) == pytest.approx(area, abs=1e-11)
    assert density.cdf([-np.inf, 90, 410, 1e9]).tolist() == [0, 0, 1, 1]


def test_quantile_inverts_the_cdf(density):
    p = np.concatenate([np.linspace(0, 1, 501), [1e-12, 1 - 1e-12]])
    np.testing.assert_allclose(density.cdf(density.quantile(p)), p, atol=1e-12)


def test_mean_and_variance_match_quadrature(density):
    assert density.mean == pytest.approx(integral(density, lambda x: x), rel=1e-11)
    assert density.variance == pytest.approx(integral(density, lambda x: (x - density.mean) ** 2), rel=1e-10)


def test_samples_are_seeded_and_follow_the_cdf(density):
    sample = density.sample(3000, seed=7)
    assert stats.kstest(sample, density.cdf).pvalue > 0.01
    np.testing.assert_array_equal(sample, density.sample(3000, seed=7))
    assert sample[0] != density.sample(1, seed=8)[0]


def test_components_sum_to_the_pdf(density):
    x = np.append(np.linspace(80, 420, 69), density.splits)
    components = density.components(x)
    assert components.shape == (len(x), len(density.coefficients))
    np.testing.assert_allclose(components.sum(axis=1), density.pdf(x), atol=1e-14)


def test_coefficients_are_inner_products_in_the_units_of_x(density):
    for piece in density.pieces:
        x, w = gauss(*piece.domain)
        psi = piece.basis.evaluate(x, piece.domain, len(piece.coefficients) - 1)
        np.testing.assert_allclose(w * density.pdf(x) @ psi, piece.coefficients, atol=1e-12)


def test_exported_python_reproduces_the_pdf_even_far_outside(density):
    x = np.concatenate([np.linspace(90, 410, 321), density.splits, [-1e300, 89.999, 410.001, 1e6]])
    names = {}
    exec(density.to_python(), names)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(names["f"](x), density.pdf(x), atol=1e-13)


def test_results_take_the_shape_of_their_argument(density):
    for f in (density.pdf, density.cdf, density.quantile):
        assert isinstance(f(0.5), float)
        assert f(np.full((2, 3), 0.5)).shape == (2, 3)
        assert f([]).shape == (0,)
    assert np.isnan([density.pdf(np.nan), density.cdf(np.nan)]).all()


def test_summary_and_repr_give_the_bic(density):
    assert f"BIC {density.bic:.2f}" in density.summary()
    assert f"bic={density.bic:.2f}" in repr(density)


@pytest.mark.parametrize("p", [-0.1, 1.5, np.nan])
def test_quantile_refuses_what_is_no_probability(p):
    with pytest.raises(InputError, match="from 0 to 1"):
        fit_density(SAMPLE, level=2).quantile(p)
