"""The function task, and the figures of it that lessons may quote."""

from ..state.function import FunctionScene
from ..state.function_spec import FunctionSpec
from ..ui.panels.fitting import main_plot
from .base import Task, dense_grid
from .fitting import MEASURES

TASK = Task(
    "Functions",
    FunctionSpec,
    FunctionScene,
    main_plot.draw,
    {
        **MEASURES,
        "worst_points": lambda scene: len(scene.model.worst_points),
        "peak": lambda scene: scene.model.predict(dense_grid(scene)).max(),
    },
    unseen_measures=("true_rmse", "peak", "largest_weight"),
)
