"""The curvature penalty of a basis: the integral of the squared second derivative of a weighted sum."""

from functools import cache

import numpy as np
from numpy.polynomial import legendre

from ..arrays import Array, Domain
from ..errors import InputError
from ..quadrature import gauss_panels
from .basis import Basis, blocks

SMOOTH_DEGREE = 13  # of the polynomial that stands in for a smooth function on a short cell
MOST_CELLS = 2000


def curvature_root(basis: Basis, domain: Domain) -> Array:
    """R such that |R w|² is the integral of f''² over the domain, for weights w on the scaled functions."""
    a, b = domain
    if pieces := basis.polynomial_pieces():
        breaks, degree = pieces
        if degree < 2 and len(breaks):
            raise InputError(
                "smoothing needs a basis without corners or jumps, such as B-splines of degree 3."
            )
    else:
        cells = int(np.clip(basis.detail(domain), 4, MOST_CELLS))
        breaks, degree = a + (b - a) * np.sin(np.linspace(0, np.pi / 2, cells + 1)[1:-1]) ** 2, SMOOTH_DEGREE
    edges = np.unique(np.clip([a, *breaks, b], a, b))
    nodes, halves = gauss_panels(edges[:-1], edges[1:], degree + 1)[0], np.diff(edges) / 2
    root = np.zeros((1, basis.size))
    for cells_now in blocks(len(nodes), basis.size) if degree > 1 else ():
        values = (basis.design_matrix(nodes[cells_now].ravel()) / basis.scales).reshape(
            -1, degree + 1, basis.size
        )
        rows = _bending(degree) @ values / halves[cells_now, None, None] ** 1.5
        root = np.asarray(np.linalg.qr(np.vstack([root, rows.reshape(-1, basis.size)]), mode="r"))
    return root


@cache
def _bending(degree: int) -> Array:
    """From a polynomial's values at Gauss's points to its second derivative's orthonormal coefficients."""
    to_series = np.linalg.inv(legendre.legvander(legendre.leggauss(degree + 1)[0], degree))
    return np.asarray(legendre.legder(to_series, 2) / np.sqrt(np.arange(degree - 1) + 0.5)[:, None], float)
