"""Adaptive Gauss quadrature of a function that claims to be a density."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import EPSILON, Array, Domain
from ...errors import InputError
from ...quadrature import gauss_panels
from ..model.bases import chebyshev_points

Function = Callable[[Array], Array]

PANELS = 64
ORDER = 12
MAX_DEPTH = 200
MAX_OPEN = 2048  # panels being halved at once


class Rule(NamedTuple):
    """Rising nodes, their weights, and the function there."""

    x: Array
    widths: Array
    values: Array

    @property
    def masses(self) -> Array:
        return self.widths * self.values


def integrate(f: Function, edges: Array, beside: float = 0.0) -> Rule:
    """Halve the panels between `edges` until the halves agree with the whole.

    f is finite. Panels that never agree, as at a pole, may together be wrong by 1e-5 of the integral
    plus `beside`, the size of any larger integral that this one is part of.
    """
    left, right = edges[:-1], edges[1:]
    whole = _sampled(f, left, right).masses.sum(axis=1)
    done: list[Rule] = []
    total, doubt, worst, place = beside, 0.0, 0.0, 0.0
    for depth in range(MAX_DEPTH + 1):
        middle = (left + right) / 2
        left, right = np.concatenate([left, middle]), np.concatenate([middle, right])
        halves = _sampled(f, left, right)
        sums = halves.masses.sum(axis=1)
        error = np.tile(np.abs(sums[: len(whole)] + sums[len(whole) :] - whole), 2)
        going = error > 1e-12 * (total + np.abs(sums).sum())
        if depth == MAX_DEPTH or going.sum() > MAX_OPEN:
            going[:] = False
        going &= right - left > 256 * EPSILON * np.maximum(np.abs(left), np.abs(right))
        error[going] = 0
        doubt += error.sum() / 2
        if error.max() > worst:
            worst, place = error.max(), left[error.argmax()]
        total += np.abs(sums[~going]).sum()
        done.append(Rule(*(part[~going].ravel() for part in halves)))
        left, right, whole = left[going], right[going], sums[going]
        if not len(whole):
            break
    if doubt > 1e-5 * total:
        place = round(place / (edges[-1] - edges[0]), 9) * (edges[-1] - edges[0]) + 0.0
        raise InputError(
            f"The density is not integrable near x = {place:.6g}: its area there is infinite, "
            "or it changes too fast to measure. Change it, or the domain."
        )
    x, widths, values = (np.concatenate(parts) for parts in zip(*done, strict=True))
    order = np.argsort(x)
    return Rule(x[order], widths[order], values[order])


def panel_edges(domain: Domain) -> Array:
    """Panels on which any basis function is nearly a polynomial of low degree."""
    a, b = domain
    return np.concatenate([[a], a + (b - a) / 2 * (1 + chebyshev_points(PANELS + 1)[1:-1]), [b]])


def _sampled(f: Function, left: Array, right: Array) -> Rule:
    x, widths = gauss_panels(left, right, ORDER)
    return Rule(x, widths, f(x.ravel()).reshape(x.shape))
