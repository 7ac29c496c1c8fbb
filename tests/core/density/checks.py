"""Slow, plain references for the density tests."""

import clarabel
import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy import sparse

NODES, WEIGHTS = leggauss(200)


def gauss(a, b):
    return a + (b - a) / 2 * (1 + NODES), (b - a) / 2 * WEIGHTS


def integral(density, g=np.ones_like):
    rules = [gauss(*piece.domain) for piece in density.pieces]
    return sum(w @ (density.pdf(x) * g(x)) for x, w in rules)


def lowest(density):
    steps = (1 - np.cos(np.linspace(0, np.pi, 40_001))) / 2
    grids = [np.minimum(a + (b - a) * steps, b) for a, b in (piece.domain for piece in density.pieces)]
    return min(density.pdf(x).min() for x in grids)


def conic_optimum(design, weights, grid, floor):
    """The greatest Σ w ln(design θ) with θ0 = 1 and grid θ ≥ floor, by clarabel's exponential cones."""
    n, k = len(design), design.shape[1] - 1
    cones = sparse.lil_array((3 * n, k + n))
    cones[0::3, k:] = -sparse.eye_array(n)
    cones[2::3, :k] = -design[:, 1:]
    above = sparse.hstack([sparse.csc_array(-grid[:, 1:]), sparse.csc_array((len(grid), n))])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((k + n, k + n)),
        np.concatenate([np.zeros(k), -weights]),
        sparse.csc_matrix(sparse.vstack([above, cones])),
        np.concatenate([np.full(len(grid), 1 - floor), np.tile([0.0, 1.0, 1.0], n)]),
        [clarabel.NonnegativeConeT(len(grid))] + [clarabel.ExponentialConeT()] * n,
        settings,
    ).solve()
    assert "Solved" in str(solution.status)
    return -solution.obj_val
