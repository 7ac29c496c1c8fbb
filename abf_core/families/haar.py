"""Haar wavelets, coarse to fine and left to right. The outermost ones carry on beyond the domain."""

import numpy as np

from ..arrays import Array
from ..curves.basis import Series, rounding
from .base import FixedFamily


class Haar(Series):
    def wavelets(self) -> tuple[Array, Array, Array, Array]:
        """Each wavelet is +height on (left, middle] and -height on (middle, right]."""
        number = np.arange(1, self.size)
        cells = 2.0 ** np.floor(np.log2(number))
        a, b = self.domain
        fractions = (number - cells + np.array([[0], [0.5], [1]])) / cells
        edges = a + (b - a) * fractions - rounding(self.domain)  # a point on an edge belongs to its right
        left, middle, right = np.where(fractions == 0, -np.inf, np.where(fractions == 1, np.inf, edges))
        return left, middle, right, np.sqrt(cells)

    def design_matrix(self, x: Array) -> Array:
        left, middle, right, height = (column[:, None] for column in self.wavelets())
        return np.vstack([np.ones(len(x)), height * (1.0 * (x > left) - 2.0 * (x > middle) + (x > right))]).T

    def terms(self) -> list[str]:
        def past(edge: float) -> str:
            """x > edge, in a form that survives a spreadsheet, which takes close numbers as equal."""
            return f"(x >= {float(np.nextafter(edge, np.inf))!r})"

        texts = ["1"]
        for left, middle, right, height in np.column_stack(self.wavelets()).tolist():
            start = past(left) if np.isfinite(left) else "1"
            stop = f" + {past(right)}" if np.isfinite(right) else ""
            texts.append(f"{height!r}*({start} - 2*{past(middle)}{stop})")
        return texts

    def polynomial_pieces(self) -> tuple[Array, int]:
        return self.wavelets()[1], 0


HAAR = FixedFamily(
    name="haar",
    label="Haar wavelets",
    group="Local",
    about="Square up-and-down wavelets. Each round halves every cell, from left to right.",
    nested=True,
    place=Haar.place,
)
