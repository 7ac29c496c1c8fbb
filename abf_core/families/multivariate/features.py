"""Random features: a hidden layer that is drawn at random and never trained."""

from functools import partial

import numpy as np

from ...curves.architectures import Dense
from ...curves.hidden import HiddenUnits
from ...curves.units import Shape
from ...data.dataset import Dataset
from ...data.standardization import Standardization
from ...settings import Settings
from .. import relu, sigmoid
from ..base import Family, FixedFamily
from .fixed import MultivariateLinearFamily

SHARPNESS = 3.0  # the rise of z from the middle of the domain to its edge


def _features(shape: Shape, dataset: Dataset, count: int, settings: Settings) -> HiddenUnits:
    """Each unit has a random direction, and passes through a random place in the domain."""
    directions, places = np.random.default_rng(settings.seed).spawn(2)
    weights = directions.standard_normal((count, dataset.inputs))
    weights *= SHARPNESS / np.linalg.norm(weights, axis=1, keepdims=True)
    biases = -(weights * places.uniform(-1, 1, weights.shape)).sum(axis=1)
    lows, highs = np.transpose(dataset.box)
    scaling, numbers = (
        Standardization((lows + highs) / 2, (highs - lows) / 2),
        np.column_stack([weights, biases]).ravel(),
    )
    return HiddenUnits(Dense(shape, dataset.inputs, count), numbers, scaling, bool(settings.intercept))


def _random(like: FixedFamily, shape: Shape, label: str, inputs: int) -> Family:
    return MultivariateLinearFamily(
        name=f"random-{like.name}",
        label=f"Random {label}",
        group="Global",
        about=(
            f"A network of {label} whose hidden layer stays as it was "
            "drawn. Only the output weights are learned."
        ),
        inputs=inputs,
        nested=True,
        adds_constant=True,
        place=partial(_features, shape),
        like=like,
    )


random_sigmoids = partial(_random, sigmoid.SIGMOID, sigmoid.SHAPE, "sigmoids")
random_relus = partial(_random, relu.RELU, relu.SHAPE, "ReLUs")
