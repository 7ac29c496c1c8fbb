"""The density task, and the figures of it that lessons may quote."""

from functools import partial

from abf_core.errors import InputError

from ..state.density import DensityScene, DensitySpec
from ..ui.panels.densities import main_plot
from .base import Task, dense_grid


def _divergences(scene: DensityScene) -> tuple[float, float]:
    if scene.truth is None:
        raise InputError("Real data have no true density to measure against.")
    return main_plot.divergences(scene, scene.model)


def _theta(k: int, scene: DensityScene) -> float:
    weights = scene.model.coefficients
    return float(weights[k]) if k < len(weights) else 0.0


THETAS = {f"theta{k}": partial(_theta, k) for k in range(10)}
TASK = Task(
    "Densities",
    DensitySpec,
    DensityScene,
    main_plot.draw,
    {
        "method": lambda scene: scene.method,
        "level": lambda scene: scene.level,
        "pieces": lambda scene: len(scene.model.pieces),
        "score": lambda scene: scene.model.score,
        "integral": lambda scene: scene.model.mass,
        "lowest": lambda scene: scene.model.pdf(dense_grid(scene)).min(),
        "kl": lambda scene: _divergences(scene)[0],
        "l2": lambda scene: _divergences(scene)[1],
        **THETAS,
    },
    unseen_measures=("integral", "lowest", "l2", *THETAS),
)
