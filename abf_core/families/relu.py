"""Rectified linear units: flat up to the centre, then a straight line."""

import numpy as np

from ..arrays import Array, Domain
from ..curves.units import Shape
from .base import FixedFamily
from .units import AdaptiveFamily, EvenUnits


def relu(z: Array) -> Array:
    return np.maximum(z, 0.0)


def relu_slope(z: Array, value: Array) -> Array:
    return np.heaviside(z, 0.0)


def left_edges(domain: Domain, count: int) -> Array:
    return np.linspace(*domain, count + 1)[:-1]


SHAPE = Shape(relu, relu_slope, "relu({z})", degree=1, turns=True)

RELU = FixedFamily(
    name="relu",
    label="ReLUs",
    group="Local",
    about="Evenly spaced hinges. Their sum is a chain of straight lines.",
    takes=("centres",),
    place=EvenUnits(SHAPE, left_edges),
)
ADAPTIVE_RELU = AdaptiveFamily(
    name="adaptive-relu",
    label="Adaptive ReLUs",
    about="Hinges that move to where the target bends: a ReLU network with one hidden layer.",
    can_deepen=True,
    shape=SHAPE,
)
