"""Sinusoids with learned periods. A unit's width is its period, and it rises through 0 at its centre."""

import numpy as np

from ..arrays import Array
from ..curves.units import Shape
from .units import AdaptiveFamily


def sinusoid(z: Array) -> Array:
    return np.sin(2 * np.pi * z)


def sinusoid_slope(z: Array, value: Array) -> Array:
    return 2 * np.pi * np.cos(2 * np.pi * z)


# A period of less than two spacings is an alias of a longer one.
SHAPE = Shape(sinusoid, sinusoid_slope, "sin(2*pi*({z}))", finest=2.0, harmonic=True)

ADAPTIVE_SINUSOID = AdaptiveFamily(
    name="adaptive-sinusoid",
    label="Adaptive sinusoids",
    about="Waves that learn their own periods and phases, whatever the domain's length.",
    width_label="Shortest period",
    shape=SHAPE,
)
