"""Bases whose functions are 1 inside a box with sides along the inputs, and 0 outside it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..expression.names import input_names
from .basis import Basis


@dataclass(frozen=True, eq=False)
class Boxes(Basis):
    """Box k is lows[k] < x <= highs[k]. `cuts` are the learned places of their sides, each with its input."""

    lows: Array
    highs: Array
    cuts: tuple[tuple[int, float], ...]
    tiled: bool  # the boxes fill the space, and do not overlap

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.lows)

    def design_matrix(self, x: Array) -> Array:
        inside = np.ones((self.size, len(x)), bool)
        for sides, test in ((self.lows, np.greater), (self.highs, np.less_equal)):
            for k, j in np.argwhere(np.isfinite(sides)).tolist():
                inside[k] &= test(x[:, j], sides[k, j])
        return inside.T.astype(float)

    @property
    def constant_weights(self) -> Array:
        return np.ones(self.size) if self.tiled else np.isinf(self.lows).all(axis=1).astype(float)

    def terms(self) -> list[str]:
        names = input_names(self.lows.shape[1])
        return [
            "*".join(
                f"({name} {sign} {side!r})"
                for name, low, high in zip(names, lows, highs, strict=True)
                for sign, side in ((">", low), ("<=", high))
                if np.isfinite(side)
            )
            or "1"
            for lows, highs in zip(self.lows.tolist(), self.highs.tolist(), strict=True)
        ]

    def learned(self) -> list[tuple[float, str]]:
        names = input_names(self.lows.shape[1])
        return [(place, f"split of {names[j]}") for j, place in self.cuts]
