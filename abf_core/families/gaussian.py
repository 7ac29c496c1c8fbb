"""Gaussian bumps: radial basis functions."""

import numpy as np

from ..arrays import Array
from ..curves.architectures import Radial
from ..curves.units import Shape
from .base import Family, FixedFamily
from .network import create_network_family
from .units import AdaptiveFamily, EvenUnits, cell_midpoints, cell_width


def gaussian(z: Array) -> Array:
    return np.exp(np.maximum(-0.5 * z * z, -300.0))  # the cap keeps clear of slow subnormals


def gaussian_slope(z: Array, value: Array) -> Array:
    return -z * value


# At the finest width, a bump is still wider than the spacing at half its height.
SHAPE = Shape(gaussian, gaussian_slope, "exp(-({z})^2/2)", finest=0.5)

GAUSSIAN = FixedFamily(
    name="gaussian",
    label="Gaussians",
    group="Local",
    about="Evenly spaced bumps. Too narrow and the fit ripples; too wide and they all look alike.",
    default_width=cell_width,
    takes=("centres",),
    place=EvenUnits(SHAPE, cell_midpoints),
)
ADAPTIVE_GAUSSIAN = AdaptiveFamily(
    name="adaptive-gaussian",
    label="Adaptive Gaussians",
    about="Bumps that learn their own centres and widths, so that one unit can take a whole peak.",
    shape=SHAPE,
)


def create_radial_network(inputs: int) -> Family:
    about = "Round bumps that learn their own centres and widths: a radial basis function network."
    return create_network_family(ADAPTIVE_GAUSSIAN, inputs, 1, about, Radial)
