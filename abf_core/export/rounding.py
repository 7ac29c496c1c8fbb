"""Formulas with fewer digits: as many as were asked for, or as few as keep the curve in place."""

import re
from functools import partial

import numpy as np

from ..arrays import Array, Domain, as_whole, random_points
from ..expression.functions import evaluate
from ..expression.latex import number_text
from ..expression.tree import Node, fold

FEWEST_DIGITS = 3
UNSEEN = 2e-3  # of a curve's height: about a pixel
CHECKED_POINTS = 997  # a prime keeps them off the edges of steps

_REAL = re.compile(r"\d+\.\d+(?:e[-+]\d+)?|\d+e[-+]\d+")


def checked_points(domain: Domain, *others: Domain) -> Array:
    """Where the effect of rounding is measured."""
    if others:
        return random_points((domain, *others), CHECKED_POINTS, np.random.default_rng(0))
    return np.linspace(*domain, CHECKED_POINTS + 1)[1:-1]


def rounded_text(text: str, digits: int | None, kept: float = 0.0) -> str:
    """Round each number but ±`kept`. Degrees and other counts have no point, so they are never rounded."""
    if digits is None:
        return text
    digits = as_whole(digits, "digits", 1, 17)

    def round_match(match: re.Match[str]) -> str:
        value = float(match[0])
        return number_text(value if value == abs(kept) else float(f"{value:.{digits}g}"))

    return _REAL.sub(round_match, text)


def rounded_unseen(exact: Node, *box: Domain, kept: float = 0.0) -> Node:
    """Round each number but ±`kept` to the fewest digits at which the curve does not visibly move."""
    x = checked_points(*box)
    y = evaluate(exact, x, x.ndim > 1)
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    height = np.ptp(np.quantile(y, [0.002, 0.998])) or np.abs(y).max() if len(y) else 0
    for digits in range(FEWEST_DIGITS, 17):
        tree = fold(exact, partial(_rounded, digits, abs(kept)))
        if (np.abs(evaluate(tree, x, x.ndim > 1) - y) <= UNSEEN * height).all():
            return tree
    return exact


def _rounded(digits: int, kept: float, node: Node, arguments: list[Node]) -> Node:
    """Digits before the point stay, as zeros in their place would be no shorter."""
    if kept and node.value == kept:
        return node
    is_whole = 10 ** (digits - 1) <= node.value < 1e7
    return Node(
        node.name,
        tuple(arguments),
        float(f"{node.value:.{0 if is_whole else digits}{'f' if is_whole else 'g'}}"),
    )
