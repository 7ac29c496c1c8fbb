"""Inner products: projection, Gram-Schmidt, Gram matrices, and what makes a basis legal.

An inner product is a set of points with masses: ⟨u, v⟩ = Σ mass · u(x) v(x).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Domain
from ..curves.basis import Basis
from ..families.exponential import Exponentials
from ..families.polynomial import Monomials
from ..optimize.design import CUT_OFF
from ..quadrature import gauss_panels

UNIT = (-1.0, 1.0)
NODES = 768
RAW_SERIES: dict[str, Callable[[Domain, int], Basis]] = {"monomial": Monomials, "exponential": Exponentials}

LEGAL_DOMAIN = (0.25, 3.0)  # logarithms need x > 0, and cosines tell points apart only up to π
CANDIDATES: dict[str, Callable[[Array, Array], Array]] = {  # function number k at x
    "polynomial": lambda k, x: x**k,
    "exponential": lambda k, x: np.exp((k + 1) // 2 * (-1.0) ** k * x),
    "cosine": lambda k, x: np.cos(k * x),
    "logarithm": lambda k, x: np.where(k == 0, 1.0, np.log(np.maximum(k, 1) * x)),
}


def gauss_rule(edges: Array | Domain, nodes: int = NODES) -> tuple[Array, Array]:
    """Gauss-Legendre points and masses, `nodes` of them between each edge and the next."""
    x, masses = gauss_panels(np.array(edges)[:-1], np.array(edges)[1:], nodes)
    return x.ravel(), masses.ravel()


def rule_for(basis: Basis, domain: Domain) -> tuple[Array, Array]:
    """Points and masses that integrate products of the basis' functions, jumps and corners included."""
    pieces = basis.polynomial_pieces()
    if pieces is None:
        return gauss_rule(domain)
    return gauss_rule(np.union1d(np.clip(pieces[0], *domain), domain), pieces[1] + 1)


class Projection(NamedTuple):
    weights: Array
    shadow: Array  # the closest point of the span
    distance: float
    rank: int


def project(target: Array, columns: Array, masses: Array | float = 1.0) -> Projection:
    """The weighted sum of the columns that is closest to the target."""
    root = np.sqrt(masses) * np.ones(len(target))
    scaled, _, rank, _ = np.linalg.lstsq(_normalised(columns, root), target * root, rcond=CUT_OFF)
    weights = np.asarray(scaled / _lengths(columns, root), float)
    shadow = columns @ weights
    return Projection(weights, shadow, float(np.linalg.norm((target - shadow) * root)), int(rank))


def orthonormal_weights(target: Array, columns: Array, masses: Array) -> Array:
    """⟨target, ψ⟩ for each ψ that Gram-Schmidt makes of the columns. There must be no fewer points."""
    root = np.sqrt(masses)
    q, r = np.linalg.qr(_normalised(columns, root))
    return (target * root) @ q * np.copysign(1, np.diagonal(r))


def slanted_axes(degrees: float) -> Array:
    """Three unit vectors as columns: the usual axes, but with this angle between the first two."""
    axes, complement = np.eye(3), np.radians(90 - degrees)
    axes[:2, 1] = np.sin(complement), np.cos(complement)
    return axes


class GramSchmidt(NamedTuple):
    """Column k of `raw` is its `shadows` on the earlier ones plus `lengths[k]` times `orthonormal`."""

    raw: Array
    shadows: Array
    orthonormal: Array
    lengths: Array
    shares: Array  # of each raw function's length that is new


def gram_schmidt(series: str, count: int, t: Array) -> GramSchmidt:
    """The first functions of a raw series made orthonormal on [-1, 1], at the points t."""
    nodes, masses = gauss_rule(UNIT, 64)
    raw = RAW_SERIES[series](UNIT, count).design_matrix(np.append(nodes, t))
    masses = np.append(masses, np.zeros(len(t)))  # the points t are only carried along
    done, lengths = np.zeros_like(raw), np.empty(count)
    for k, rest in enumerate(raw.T):
        for _ in range(2):  # the second pass removes what rounding left of the first
            rest = rest - done @ ((masses * rest) @ done)
        lengths[k] = np.sqrt(masses @ rest**2)
        done[:, k] = rest / lengths[k]
    shown = slice(len(nodes), None)
    shares = lengths / np.sqrt(masses @ raw**2)
    return GramSchmidt(raw[shown], (raw - done * lengths)[shown], done[shown], lengths, shares)


class Gram(NamedTuple):
    """Inner products of functions scaled to length 1: the cosines of the angles between them."""

    matrix: Array
    condition: float  # infinite when the functions are dependent, to rounding

    @property
    def overlap(self) -> float:
        """The largest cosine between two different functions."""
        return float(np.abs(np.triu(self.matrix, 1)).max())


def gram(columns: Array, masses: Array | float = 1.0) -> Gram:
    """The condition comes from the columns: the matrix itself would lose it beyond 1e16."""
    unit = _normalised(columns, np.sqrt(masses) * np.ones(len(columns)))
    strengths = np.linalg.svd(unit, compute_uv=False)
    independent = len(strengths) == columns.shape[1] and strengths[-1] > CUT_OFF * strengths[0]
    return Gram(unit.T @ unit, float(strengths[0] / strengths[-1]) ** 2 if independent else np.inf)


class Legality(NamedTuple):
    """Evidence on the three conditions, from a candidate's first functions on `LEGAL_DOMAIN`."""

    x: Array
    functions: Array
    constant: bool
    product: Array  # ψ2 · ψ2
    closest: Projection
    gap: float  # the distance from the product to the span, as a share of its length
    separates: bool

    @property
    def closed(self) -> bool:
        return self.gap < 1e-10


def legality(candidate: str, count: int) -> Legality:
    x, masses = gauss_rule(LEGAL_DOMAIN, 96)
    functions = CANDIDATES[candidate](np.arange(max(count, 3), dtype=float), x[:, None])
    product, rises = functions[:, 2] ** 2, np.diff(functions[:, 1])
    closest = project(product, functions[:, :count], masses)
    gap = closest.distance / float(np.sqrt(masses @ product**2))
    monotone = bool((rises > 0).all() or (rises < 0).all())
    return Legality(x, functions[:, :count], not np.ptp(functions[:, 0]), product, closest, gap, monotone)


def _lengths(columns: Array, root: Array) -> Array:
    lengths = np.hypot.reduce(columns * root[:, None], axis=0, initial=0.0)
    return np.where(lengths > 0, lengths, 1.0)


def _normalised(columns: Array, root: Array) -> Array:
    return columns * root[:, None] / _lengths(columns, root)
