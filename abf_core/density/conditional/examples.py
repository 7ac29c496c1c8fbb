"""Synthetic pairs of a parent and a child that depends on it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_floats, as_whole
from ...errors import public
from ..model.motbf import uniforms
from ..observed.kernel import ROOT_TWO_PI

OfParent = Callable[[Array], Array]


@public
@dataclass(frozen=True)
class ConditionalTarget:
    """An evenly spread parent, and a child that is normal around one of some curves, chosen at random.

    Attributes
    ----------
    name, label, about : str
        Its name in links and in `CONDITIONAL_TARGETS`, its name for a reader, and a sentence about it.
    parent_domain, child_domain : (float, float)
        The child's domain holds all but about a millionth of its mass.
    centres : tuple of callable
        The curves, as functions of the parent.
    deviation : callable
        The child's standard deviation around a curve, as a function of the parent.

    Examples
    --------
    >>> import abf_core as abf
    >>> child, parent = abf.density.CONDITIONAL_TARGETS["fork"].sample(100)
    >>> child.shape
    (100,)
    """

    name: str
    label: str
    about: str
    parent_domain: Domain
    child_domain: Domain
    centres: tuple[OfParent, ...]
    deviation: OfParent

    def sample(self, n: int, seed: int = 0) -> tuple[Array, Array]:
        """(child, parent), in the order that `fit_conditional` takes them."""
        n = as_whole(n, "The sample size", 0, 10**7)
        place, branch, radius, angle = uniforms(4 * n, seed).reshape(n, 4).T
        a, b = self.parent_domain
        parent = a + (b - a) * place
        centre = np.choose(
            (branch * len(self.centres)).astype(int), [curve(parent) for curve in self.centres]
        )
        noise = np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)
        return np.clip(centre + self.deviation(parent) * noise, *self.child_domain), parent

    def pdf(self, child: ArrayLike, parent: ArrayLike) -> Array:
        """The density of the child, given the parent. The two are broadcast together."""
        y, x = as_floats(child, "child"), as_floats(parent, "parent")
        deviation = self.deviation(x)
        bells = [np.exp(-0.5 * ((y - curve(x)) / deviation) ** 2) for curve in self.centres]
        return np.asarray(np.mean(bells, axis=0) / (deviation * ROOT_TWO_PI), float)


CONDITIONAL_TARGETS = {
    target.name: target
    for target in (
        ConditionalTarget(
            "line",
            "Line",
            "The child's mean rises with the parent.",
            (-2.0, 2.0),
            (-4.0, 4.0),
            (lambda x: 0.8 * x,),
            lambda x: np.full_like(x, 0.5),
        ),
        ConditionalTarget(
            "wave",
            "Widening wave",
            "The mean follows a sine while the spread grows.",
            (0.0, 6.0),
            (-3.5, 3.0),
            (np.sin,),
            lambda x: 0.2 + 0.06 * x,
        ),
        ConditionalTarget(
            "fork",
            "Fork",
            "One peak parts into two, which no regression curve can show.",
            (0.0, 2.0),
            (-3.5, 3.5),
            (np.positive, np.negative),
            lambda x: np.full_like(x, 0.3),
        ),
    )
}
