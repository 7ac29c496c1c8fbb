"""The figures that lessons may quote of any fit."""

from functools import partial

import numpy as np

from abf_core.errors import InputError

from ..runtime.work import Pending
from ..state.fitting import FitScene
from ..ui.panels.fitting.rivals import rivals_of, standings, usual_sort
from .base import Measure


def _true_errors(scene: FitScene) -> tuple[float, float]:
    if not (scene.knows_truth and scene.target.function):
        raise InputError("Real data have no true curve to measure against.")
    return scene.true_errors(scene.model)


def _ranks(scene: FitScene) -> dict[str, float]:
    rivals, waiting = rivals_of(scene, errors=scene.spec.classifies)
    if waiting:
        raise Pending
    return {
        score.family: rank or np.inf
        for rank, score in standings(scene, rivals, usual_sort(scene) if scene.loss.has_likelihood else "sse")
    }


def _held_out_accuracy(scene: FitScene) -> float:
    if not scene.spec.classifies:
        raise InputError("An accuracy needs two classes: set the logistic loss.")
    if scene.knows_truth:
        return 100 * (1 - scene.error_of(scene.model))
    return 100 * (
        1 - scene.at_effort(scene.family, partial(scene.new_point_error, scene.family, scene.count)).value
    )


MEASURES: dict[str, Measure] = {
    "count": lambda scene: scene.count,
    "layers": lambda scene: scene.family.layers,
    "sse": lambda scene: scene.model.sse,
    "loss": lambda scene: scene.model.loss_value,
    "strength": lambda scene: scene.model.strength,
    "effective_parameters": lambda scene: scene.model.effective_params,
    "rmse": lambda scene: scene.model.rmse,
    "max_error": lambda scene: _true_errors(scene)[0],
    "true_rmse": lambda scene: _true_errors(scene)[1],
    "accuracy": lambda scene: 100 * scene.model.accuracy,
    "held_out_accuracy": _held_out_accuracy,
    "largest_weight": lambda scene: np.abs(scene.model.coefficients).max(),
    "rank": lambda scene: _ranks(scene)[scene.spec.family],
    "winner": lambda scene: next(iter(_ranks(scene))),
}
