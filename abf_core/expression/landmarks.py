"""Where a formula can change suddenly, however narrow the change: at the zeros of its inner parts."""

from functools import partial

import numpy as np

from ..arrays import Array, Domain
from ..peaks import local_maxima
from .functions import COMPARISONS, evaluate
from .tree import Node, apply, fold

GRID, ZOOM_POINTS = 2049, 65
ZOOMS = 9  # each narrows a bracket 32 times, so these reach rounding
MOST_PARTS = 60
LINEAR = ("+", "-", "*", "negative")


def landmarks(root: Node, domain: Domain) -> Array:
    """The points at which a divisor, a base, a function's argument or a comparison comes closest to zero."""
    parts: list[Node] = []
    fold(root, partial(_collect, parts))
    return np.unique(np.concatenate([[], *(_dips(part, domain) for part in parts[:MOST_PARTS])]))


def _collect(parts: list[Node], node: Node, has_x: list[bool]) -> bool:
    """Adds the node's inner parts, and says whether it depends on x."""
    if node.name in COMPARISONS and any(has_x):
        parts.append(apply("-", *node.arguments))
    elif node.name not in LINEAR:
        varying = [argument for argument, varies in zip(node.arguments, has_x, strict=True) if varies]
        parts += [part for part in varying if node.name != "/" or part is node.arguments[1]]
    return node.name == "x" or any(has_x)


def _dips(part: Node, domain: Domain) -> Array:
    """The local minima of the part's absolute value."""
    return local_maxima(lambda x: -np.abs(evaluate(part, x)), np.linspace(*domain, GRID), ZOOMS, ZOOM_POINTS)
