"""A shape as a table of polynomials, which is the only form in which the compiled search knows it.

So one compilation serves every shape, and a shape needs no derivatives: those of the polynomials are used.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from ..arrays import Array
from ..curves.units import MAX_SHAPE_VALUE, Shape
from .compiled.constants import CELL_BITS, MAX_TABULATED_Z, TABLE_TERMS

MIN_VALUE = 1e-30  # so that products are not subnormal, which is slow


@cache
def get_cell_edges() -> Array:
    """Values of |z|. The cells are 1/32 wide up to 1, and twice as wide each time that 1 + |z| doubles."""
    octaves, cells = np.divmod(
        np.arange((int(np.log2(1 + MAX_TABULATED_Z)) + 1) * 2**CELL_BITS + 1), 2**CELL_BITS
    )
    return 2.0**octaves * (1 + cells / 2**CELL_BITS) - 1


@lru_cache(maxsize=64)
def tabulate_shape(shape: Shape) -> Array:
    """A row for each cell, to the right and to the left of 0 in turn: its polynomial, lowest power first.

    The polynomial's argument is z minus the cell's edge nearer 0. It interpolates the shape at Chebyshev
    points, and so equals a smooth one to rounding, as it does one whose corners lie on edges (0, ±½, ±1, …).
    """
    edges, nodes = get_cell_edges(), chebyshev.chebpts1(TABLE_TERMS)
    starts, lengths = (np.outer(values, [1, -1]).reshape(-1, 1) for values in (edges[:-1], np.diff(edges)))
    with np.errstate(all="ignore"):
        values = np.nan_to_num(shape.value(starts + lengths * (nodes + 1) / 2))
    values = np.where(np.abs(values) < MIN_VALUE, 0, np.clip(values, -MAX_SHAPE_VALUE, MAX_SHAPE_VALUE))
    series = chebyshev.chebfit(nodes, (values - values[:, :1]).T, TABLE_TERMS - 1).T
    series[:, 0] += values[:, 0]
    return np.ascontiguousarray(series @ _get_power_coefficients() / lengths ** np.arange(TABLE_TERMS))


@cache
def _get_power_coefficients() -> Array:
    """Row k holds T_k(2u - 1) in powers of u."""
    rows = np.zeros((TABLE_TERMS, TABLE_TERMS))
    for k, row in enumerate(rows):
        row[: k + 1] = chebyshev.Chebyshev.basis(k, domain=(0, 1)).convert(kind=np.polynomial.Polynomial).coef
    return rows
