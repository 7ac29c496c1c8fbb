"""Gauss-Legendre rules on panels."""

from functools import cache

from scipy.special import roots_legendre

from .arrays import Array

_unit_rule = cache(roots_legendre)


def gauss_panels(left: Array, right: Array, order: int) -> tuple[Array, Array]:
    """The nodes and weights on each panel from `left` to `right`: both are panels × order."""
    t, weights = _unit_rule(order)
    half = (right - left)[:, None] / 2
    return left[:, None] + half * (1 + t), half * weights
