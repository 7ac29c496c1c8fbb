"""What a task is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from abf_core.arrays import Array
from abf_core.errors import InputError
from abf_core.targets import DENSE_POINTS

from ..state.scene import Scene
from ..state.spec import MAIN_PLOT, Spec
from ..ui.controls import CONTROLS, pointer
from ..ui.controls.base import Action, Control
from ..ui.panels import PANELS
from ..ui.panels.base import MainView, Panel

Measure = Callable[[Any], float | str]  # a figure of a scene, which a lesson may quote or set a goal on

SHARED_MEASURES: dict[str, Measure] = {
    "family": lambda scene: scene.spec.family,
    "parameters": lambda scene: scene.model.n_params,
    "points": lambda scene: len(scene.points.x),
    "bic": lambda scene: scene.model.bic,
}


@dataclass(frozen=True, eq=False)
class Task:
    """A tab of the page. It has the controls and panels that accept its scene."""

    label: str
    spec: type[Spec]
    scene: type[Scene]
    main_plot: Callable[[Any], MainView]
    own_measures: Mapping[str, Measure] = field(default_factory=dict)
    unseen_measures: tuple[str, ...] = ()  # those that the page shows only in a lesson that quotes them
    unfolded: tuple[str, ...] = ()  # parameters whose controls are in sight even if the link leaves them out
    tools: Callable[[Any], Markup] = pointer.tools  # the buttons for the pointer, above the main plot

    @property
    def name(self) -> str:
        return self.spec.defaults()["task"]

    @cached_property
    def controls(self) -> dict[str, Control]:
        return {one.name: one for one in CONTROLS if issubclass(self.scene, one.scene)}

    @cached_property
    def panels(self) -> dict[str, Panel]:
        return {panel.name: panel for panel in PANELS if issubclass(self.scene, panel.scene)}

    @cached_property
    def actions(self) -> dict[str, Action]:
        parts: list[Control | Panel] = [*self.controls.values(), *self.panels.values()]
        return pointer.ACTIONS | {name: action for part in parts for name, action in part.actions.items()}

    @cached_property
    def measures(self) -> dict[str, Measure]:
        of_panels = {name: one for panel in self.panels.values() for name, one in panel.measures.items()}
        return {**SHARED_MEASURES, **self.own_measures, **of_panels}

    def check_views(self, spec: Spec) -> None:
        if unknown := {*spec.views, spec.focus or MAIN_PLOT} - {*self.panels, MAIN_PLOT}:
            raise InputError(f'The {self.name} task has no view "{min(unknown)[:40]}".')
        for name in spec.sliders:
            if not self.controls_for([name]):
                raise InputError(f'The {self.name} task has no slider for "{name[:40]}".')

    def controls_for(self, parameters: Iterable[str]) -> set[str]:
        """The names of those that set any of these parameters of the link."""
        wanted = set(parameters)
        return {name for name, control in self.controls.items() if wanted.intersection(control.parameters)}

    def undeclared_options(self, spec: Spec) -> list[str]:
        """Those in the link that name a panel, but none of its options."""
        declared = {option.name for panel in PANELS for option in panel.options} if spec.options else ()
        ours = (name for name in spec.options if "." in name and name.partition(".")[0] in self.panels)
        return [name for name in ours if name not in declared]


def dense_grid(scene: Scene) -> Array:
    return np.linspace(*scene.domain, 5 * DENSE_POINTS)
