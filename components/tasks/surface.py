"""The surface task."""

from ..state.surface import SurfaceScene
from ..state.surface_spec import SurfaceSpec
from ..ui.controls import surface
from ..ui.panels.surfaces import main_plot
from .base import Task
from .fitting import MEASURES

TASK = Task(
    "Surfaces",
    SurfaceSpec,
    SurfaceScene,
    main_plot.draw,
    {**MEASURES, "inputs": lambda scene: scene.inputs},
    unseen_measures=("true_rmse", "largest_weight"),
    unfolded=("layers",),
    tools=surface.tools,
)
