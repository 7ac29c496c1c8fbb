"""The registry of tasks, and from a link to its task's Spec and scene. A new task is one line of `TASKS`."""

from collections.abc import Mapping
from typing import Any

from abf_core.errors import InputError

from ..runtime.work import Work
from ..state.options import OPTION_NAME
from ..state.scene import Scene
from ..state.spec import Spec, query_values
from . import density, function, surface
from .base import Task

TASKS: dict[str, Task] = {
    task.name: task for task in (function.TASK, density.TASK, surface.TASK)
}  # the first is the default

WELCOME = {  # what the bare address opens on: three bumps in the wrong places
    "target": "mountains",
    "family": "adaptive-gaussian",
    "count": "3",
    "centres": "0.2,0.46,0.82",
    "widths": "0.045,0.07,0.055",
    "parts": "1",
    "intro": "1",
}


def spec_of(values: Mapping[str, Any]) -> Spec:
    name = str(values.get("task") or next(iter(TASKS)))
    if name not in TASKS:
        raise InputError(f'"task" cannot be {name[:40]}: it should be one of {", ".join(TASKS)}.')
    return TASKS[name].spec.of(values)


def spec_of_link(query: str) -> Spec:
    return spec_of(link_parameters(query))


def link_parameters(query: str) -> dict[str, str]:
    """Parameters that are not ours, such as those a course page adds, are left out."""
    return {name: value for name, value in query_values(query).items() if is_parameter(name)}


def is_parameter(name: str) -> bool:
    return any(name in task.spec.defaults() for task in TASKS.values()) or bool(OPTION_NAME.fullmatch(name))


def scene_of(spec: Spec, work: Work) -> Scene:
    return TASKS[spec.task].scene(spec, work)
