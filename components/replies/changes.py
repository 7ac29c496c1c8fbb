"""From what the user did to the change that it makes in the Spec."""

from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from abf_core.errors import InputError

from ..lessons import navigation
from ..lessons.model import Library
from ..lessons.navigation import Place, screen_at
from ..state.scene import Scene
from ..state.spec import OWN_TABLE, Patch, Spec, query_values
from ..tasks import TASKS, WELCOME, is_parameter, link_parameters, spec_of, spec_of_link
from ..ui.controls.base import Action


def patch_for(library: Library, scene: Scene, control: str, value: Any) -> Patch:
    """A control is a slider ("slide:NAME"), an action, or else the parameter that it sets.

    Several controls share an action as "action:SUBJECT". It then gets the subject and the value.
    """
    actions = ACTIONS | {name: partial(action, library) for name, action in LESSON_ACTIONS.items()}
    if control.startswith("slide:"):
        control = control.removeprefix("slide:")
        value = _stop(scene, control, value)
    elif ":" in control:
        control, subject = control.split(":", 1)
        value = subject, value
    action = actions.get(control) or TASKS[scene.spec.task].actions.get(control)
    try:
        return action(scene, value) if action else _set(scene, {control: value})
    except ValidationError:
        raise InputError(f'The page sent a value that "{control[:40]}" cannot use.') from None


def _stop(scene: Scene, name: str, position: Any) -> Any:
    """An earlier change may have shortened the slider, so a position past its end means that end."""
    control = TASKS[scene.spec.task].controls.get(name)
    if control is None or control.track is None or type(position) is not int:
        raise InputError(f'There is no slider "{name[:40]}" with such a position.')
    track = control.track(scene)
    return track.stops[min(max(position - track.first, 0), len(track.stops) - 1)]


def _set(scene: Scene, patch: Any) -> Patch:
    if not isinstance(patch, dict) or not all(map(is_parameter, patch)):
        raise InputError("The page asked for a setting that does not exist. Reload it.")
    return patch


def _open_link(library: Library, scene: Scene, query: Any) -> Patch:
    """A link that names a lesson but no target opens on the screen that the lesson's step sets.

    The bare address is not a link of any format, so it is free to open on something other than the defaults.
    """
    given = link_parameters(str(query))
    if not given and "v" not in query_values(str(query)):
        given = WELCOME
    if given.get("lesson") and "target" not in given:
        spec = spec_of(given | {"family": None, "count": None, "pins": None})
        place = Place(lesson=given["lesson"], step=spec.step, answer=spec.answer)
        given = screen_at(library, place, spec).chosen | given
    return scene.spec.replaced_by(spec_of(given))


def _switch_task(scene: Scene, task: Any) -> Patch:
    """Start the other task afresh, but with the student's own table if it can use that."""
    spec, own = scene.spec, scene.own_table
    if task == spec.task:
        return {}
    fresh = spec_of({"task": task, "present": spec.present})
    if own and own.n_columns >= TASKS[fresh.task].scene.n_columns:
        fresh = fresh.changed({"target": OWN_TABLE, "data": spec.data})
    return spec.replaced_by(fresh)


class Loaded(BaseModel):
    id: str
    address: str = ""  # the query in the address bar


def _use_table(scene: Scene, value: Any) -> Patch:
    """A link in the address that could not open without its table opens now.

    A table with too few columns for the task opens the first task that can use it.
    """
    loaded = Loaded.model_validate(value)
    spec, columns = scene.spec, scene.work.table(loaded.id).n_columns
    extra = TASKS[spec.task].scene.for_own_table
    with suppress(InputError):
        link = spec_of_link(loaded.address)
        if link.target == OWN_TABLE and link.data != spec.data:
            if link.data == loaded.id:
                return spec.replaced_by(link)
            spec, extra = link, {}  # the file may have been renamed, or may be another
    if columns < TASKS[spec.task].scene.n_columns:
        task = next(task for task in TASKS.values() if task.scene.n_columns <= columns)
        spec, extra = task.spec.of({"present": spec.present}), task.scene.for_own_table
    opening = {"data": loaded.id, "focus": None, "views": _shown_first(spec, "data"), **extra}
    return scene.spec.replaced_by(spec) | spec.new_target(OWN_TABLE) | opening


def _shown_first(spec: Spec, name: Any) -> list[Any]:
    return [name, *(view for view in spec.views if view != name)]


def _show(scene: Scene, name: Any) -> Patch:
    panel = TASKS[scene.spec.task].panels.get(str(name))
    return (panel.opening(scene) if panel else {}) | {"views": _shown_first(scene.spec, name), "focus": None}


def _hide(scene: Scene, name: Any) -> Patch:
    return {"views": [view for view in scene.spec.views if view != name], "focus": None}


LESSON_ACTIONS = {"link": _open_link, **navigation.ACTIONS}
ACTIONS: dict[str, Action] = {
    "set": _set,
    "task": _switch_task,
    "table": _use_table,
    "show": _show,
    "hide": _hide,
}
