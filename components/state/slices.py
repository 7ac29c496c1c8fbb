"""The plane through the space of inputs on which a surface is drawn."""

from dataclasses import dataclass

import numpy as np

from abf_core.arrays import Array, Box

from .surface import SurfaceScene


@dataclass(frozen=True, eq=False)
class Slice:
    """Its coordinates u and v run from -1 to 1. The other inputs are held at the point `through`.

    u lies along the input `across`, turned by so many degrees towards a third.
    """

    box: Box
    through: Array
    across: int
    up: int
    towards: int = 0
    turn: int = 0

    @classmethod
    def of(cls, scene: SurfaceScene) -> "Slice":
        """An input that the link names twice, or that is not there, gives way to the first that is free."""
        spec, box, chosen = scene.spec, scene.box, list[int]()
        if scene.inputs == 2:
            return cls(box, np.mean(box, axis=1), 0, 1)
        for wanted in (spec.across, spec.up, spec.towards):
            free = [j for j in range(scene.inputs) if j not in chosen]
            chosen.append(wanted - 1 if wanted - 1 in free else free[0])
        through = np.mean(box, axis=1)
        if scene.target.table:
            through = scene.keep("medians", lambda: np.median(scene.points.x, axis=0), lambda _: 500)
        return cls(box, through, chosen[0], chosen[1], chosen[2], spec.turn)

    def _frame(self) -> tuple[Array, Array, Array]:
        """The plane's middle, the half-lengths of the inputs, and its two directions in units of those."""
        middle, halves = self.through.copy(), np.ptp(self.box, axis=1) / 2
        spanned, directions = [self.across, self.up], np.zeros((2, len(self.box)))
        middle[spanned] = np.mean(self.box, axis=1)[spanned]
        directions[[0, 1], spanned] = np.cos(np.radians(self.turn)), 1
        directions[0, self.towards] += np.sin(np.radians(self.turn))
        if self.turn:
            centre = np.mean(self.box[self.towards])
            middle[self.towards] += (centre - middle[self.towards]) * directions[0, self.towards]
        return middle, halves, directions

    def points(self, u: Array, v: Array) -> Array:
        middle, halves, directions = self._frame()
        return middle + halves * (np.stack([u, v], axis=-1) @ directions)

    def grid(self, side: int) -> Array:
        """side × side × inputs, with v along the first axis."""
        return self.points(*np.meshgrid(*[np.linspace(-1, 1, side)] * 2))

    def coordinates(self, x: Array) -> Array:
        """u and v of the points' shadows on the plane."""
        middle, halves, directions = self._frame()
        return directions @ ((x - middle) / halves).T

    def shown(self, u: Array, v: Array) -> tuple[Array, Array]:
        """In the inputs' own units. A turned u has none."""
        x, y = (
            np.mean(self.box[j]) + np.ptp(self.box[j]) / 2 * t for j, t in ((self.across, u), (self.up, v))
        )
        return u if self.turn else x, y
