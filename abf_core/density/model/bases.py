"""The three legal bases, made orthonormal.

Inside the package a basis lives on t in [-1, 1] as φ0 = 1, φ1, …, each of mean square 1.
On a domain of length L the orthonormal functions are ψ = φ / √L.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_choice, as_domain, as_floats, as_whole, to_unit
from ...curves.basis import Series
from ...families.exponential import SINH_HALF, Hyperbolics
from ...families.fourier import Cosines
from ...families.polynomial import Legendre

MAX_LEVEL = 50
SIZE = 2 * MAX_LEVEL + 3  # room for the product of any two functions
NODES = 384  # Chebyshev points that resolve any product of three functions to rounding
UNIT = (-1.0, 1.0)


def chebyshev_points(count: int) -> Array:
    """Rising from -1 to 1, and crowded near both, where the functions turn fastest."""
    return np.sin(np.pi / 2 * np.linspace(-1, 1, count))


@lru_cache(maxsize=1)
def interpolation() -> tuple[Array, Array, Array]:
    """Nodes, the matrix from values there to Chebyshev coefficients, and Fejér's weights for the mean."""
    angles = np.pi * (np.arange(NODES) + 0.5) / NODES
    transform = np.cos(np.arange(NODES)[:, None] * angles) * (2 / NODES)
    transform[0] /= 2
    return np.cos(angles), transform, 1 / (1 - np.arange(0.0, NODES, 2) ** 2) @ transform[::2]


def exponential_weights() -> Array:
    """Gram-Schmidt on 1, e^-t, e^t, e^-2t, …, as weights on the hyperbolic functions.

    Orthonormalising those gives an odd and an even function for each rate m, whose weights on e^mt are in the
    ratio α : β. One rotation of the pair clears e^mt from the first.
    """
    t, _, mean = interpolation()
    r = np.linalg.qr(np.sqrt(mean)[:, None] * Hyperbolics(UNIT, SIZE).design_matrix(t), mode="r")
    weights = np.triu(np.linalg.inv(r * np.sign(np.diag(r))[:, None]))
    weights[0, 0] = 1
    for k in range(1, SIZE, 2):
        alpha, beta = weights[k, k], weights[k + 1, k + 1] * 2 / SINH_HALF
        weights[:, k : k + 2] @= np.array([[-beta, alpha], [alpha, beta]]) / np.hypot(alpha, beta)
    return weights


@dataclass(frozen=True)
class DensityBasis:
    """An orthonormal basis for densities, as `DENSITY_BASES` holds them.

    It is kept as weights on a series that is stable to evaluate and to write down.

    Attributes
    ----------
    name, label, about : str
        Its name as an argument, its name for a reader, and a sentence about it.
    series : type
        The stable series.
    orthonormalise : callable
        Gives the weights on that series, a column for each orthonormal function.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.density.DENSITY_BASES["polynomial"].evaluate([4], (0, 4), level=1).round(3)
    array([[0.5  , 0.866]])
    """

    name: str
    label: str
    about: str
    series: type[Series]
    orthonormalise: Callable[[], Array]

    @property
    def fingerprint(self) -> str:
        """What stands for it in the key of a remembered step."""
        return self.name

    def evaluate(self, x: ArrayLike, domain: ArrayLike, level: int) -> Array:
        """ψ0, …, ψ_level of the domain at the points x, n × (level + 1), and zero outside the domain."""
        a, b = ends = as_domain(domain)
        x = as_floats(x, "x").ravel()
        values = self.design(unit(x, ends), as_whole(level, "level", 0, MAX_LEVEL) + 1) / np.sqrt(b - a)
        values[(x < a) | (x > b)] = 0
        return values

    def design(self, t: Array, count: int) -> Array:
        """φ0, …, φ_(count-1) at t."""
        weights = self._weights_of(count)
        return self.series(UNIT, len(weights)).design_matrix(t) @ weights

    def curve(self, t: Array, theta: Array) -> Array:
        """Σ θ_k φ_k(t)."""
        weights = self._weights_of(len(theta)) @ theta
        return self.series(UNIT, len(weights)).evaluate(t, weights)

    def formula(self, domain: Domain, theta: Array) -> str:
        """Σ θ_k φ_k on the domain, in the grammar of `parse`."""
        weights = self._weights_of(len(theta)) @ theta
        return self.series(domain, len(weights)).formula(weights)

    def chebyshev(self, theta: Array) -> Array:
        """Σ θ_k φ_k as a Chebyshev series in t, equal to it to rounding."""
        series = self._in_chebyshev[:, : len(theta)] @ theta
        return np.asarray(chebyshev.chebtrim(series, 1e-13 * np.abs(series).max()), float)

    def turning_points(self, theta: Array) -> Array:
        """Rising points of [-1, 1] that include both ends and every turning point of Σ θ_k φ_k."""
        roots = chebyshev.chebroots(chebyshev.chebder(self.chebyshev(theta)))
        near = roots.real[(np.abs(roots.imag) < 1e-2) & (np.abs(roots.real) < 1)]
        return np.unique(np.concatenate([near, UNIT]))

    @cached_property
    def products(self) -> Array:
        """Entry (l, i, j) is φ_i φ_j's weight on φ_l, which is 0 past l = 2 max(i, j) + 1."""
        t, _, mean = interpolation()
        phi = self.design(t, SIZE)
        low = np.ascontiguousarray(phi[:, : MAX_LEVEL + 1])
        pairs = (low[:, :, None] * low[:, None, :]).reshape(NODES, -1)
        return ((phi.T * mean) @ pairs).reshape(SIZE, MAX_LEVEL + 1, MAX_LEVEL + 1)

    @cached_property
    def _weights(self) -> Array:
        return self.orthonormalise()

    def _weights_of(self, count: int) -> Array:
        rows = count + bool(count < SIZE and self._weights[count, count - 1])  # a rate needs both parities
        return self._weights[:rows, :count]

    @cached_property
    def _in_chebyshev(self) -> Array:
        t, transform, _ = interpolation()
        return transform @ self.design(t, MAX_LEVEL + 1)


DENSITY_BASES = {
    basis.name: basis
    for basis in (
        DensityBasis(
            "polynomial",
            "Polynomials (MoP)",
            "1, x, x², … made orthonormal: Legendre's polynomials. They see finest near the domain's ends.",
            Legendre,
            lambda: np.diag(np.sqrt(2 * np.arange(SIZE) + 1.0)),
        ),
        DensityBasis(
            "exponential",
            "Exponentials (MTE)",
            "1, e⁻ᵗ, eᵗ, e⁻²ᵗ, … made orthonormal, where t runs from -1 to 1 across the domain.",
            Hyperbolics,
            exponential_weights,
        ),
        DensityBasis(
            "cosine",
            "Cosines",
            "Half-waves. They see equally finely everywhere, and are flat at both ends.",
            Cosines,
            lambda: np.diag(np.sqrt(np.minimum(np.arange(SIZE) + 1.0, 2))),
        ),
    )
}


def as_basis(name: object) -> DensityBasis:
    return DENSITY_BASES[as_choice(name, "basis", DENSITY_BASES)]


def unit(x: Array, domain: Domain) -> Array:
    """t for the nearest point of the domain."""
    return np.clip(to_unit(np.clip(x, *domain), domain), -1, 1)
