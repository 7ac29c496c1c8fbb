"""The parts of a conditional density as formulas in the child x and the parent p."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...curves.basis import shifted
from ...families.polynomial import Chebyshev
from ..model.motbf import Density
from .trend import Spline


def at(formula: str, argument: str) -> str:
    """A formula in x, applied to something else."""
    return re.sub(r"\bx\b", argument, formula)


def by_interval(splits: Sequence[float], formulas: Sequence[str]) -> str:
    """One formula on each interval of p. A split belongs to the interval on its right."""
    terms = []
    for (left, right), formula in zip(pairwise([None, *splits, None]), formulas, strict=True):
        tests = [f"p {sign} {float(end)!r}" for sign, end in ((">=", left), ("<", right)) if end is not None]
        terms.append(f"where({' and '.join(tests)}, {formula}, 0)" if tests else formula)
    return " + ".join(terms)


def spline_formula(spline: Spline, argument: str) -> str:
    """A cubic between each two knots, and a straight line beyond them."""
    knots = spline.knots
    if len(knots) == 1:
        return repr(float(spline.values[0]))
    span, pieces = knots[-1] - knots[0], []
    for k, (a, b) in enumerate(pairwise([knots[0] - span, *knots, knots[-1] + span])):
        u = np.linspace(0, 1, 4 if 0 < k < len(knots) else 2)
        text, *lower = map(repr, np.linalg.solve(np.vander(u), spline(a + (b - a) * u)).tolist())
        for coefficient in lower:
            text = f"{coefficient} + {at(shifted(a, b - a), argument)}*({text})"
        pieces.append(text)
    return by_interval(knots, pieces)


def cdf_formula(density: Density) -> str:
    terms = []
    for piece in density.pieces:
        series = piece.cumulative * piece.mass / density.mass
        inside = "clip(x, {!r}, {!r})".format(*map(float, piece.domain))
        terms.append(at(Chebyshev(piece.domain, len(series)).formula(series), inside))
    return " + ".join(terms)
