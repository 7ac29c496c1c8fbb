"""Logistic sigmoids: smooth steps."""

import numpy as np

from ..arrays import Array
from ..curves.units import Shape
from .base import FixedFamily
from .units import AdaptiveFamily, EvenUnits, cell_midpoints, cell_width


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-z, 300.0)))  # the cap keeps clear of overflow and slow subnormals


def sigmoid_slope(z: Array, value: Array) -> Array:
    return value * (1 - value)


# At the finest width, a jump between two points is complete to six digits.
SHAPE = Shape(sigmoid, sigmoid_slope, "sigmoid({z})", finest=0.04, turns=True)

SIGMOID = FixedFamily(
    name="sigmoid",
    label="Sigmoids",
    group="Local",
    about="Evenly spaced smooth steps. Narrow ones act as steps, and wide ones as straight lines.",
    default_width=cell_width,
    takes=("centres",),
    place=EvenUnits(SHAPE, cell_midpoints),
)
ADAPTIVE_SIGMOID = AdaptiveFamily(
    name="adaptive-sigmoid",
    label="Adaptive sigmoids",
    about="Smooth steps that learn their own centres and widths: a neural network with one hidden layer.",
    can_deepen=True,
    shape=SHAPE,
)
