"""The registry of losses. A new loss is one file and one line of `LOSSES`."""

from ..arrays import as_choice
from . import absolute, huber, logistic, maximum, squared
from .base import Loss

LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        squared.SQUARED,
        absolute.Absolute(),
        huber.Huber(),
        maximum.Maximum(),
        logistic.Logistic(),
    )
}


def get_loss(name: object) -> Loss:
    return LOSSES[as_choice(name, "loss", LOSSES)]
