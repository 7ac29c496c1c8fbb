"""What fills the window, and which controls stay with it: in a lecture, an embedding or a closer look."""

from typing import NamedTuple

from markupsafe import Markup

from ..lessons.model import Library
from ..lessons.navigation import shows_answer, step_at
from ..state.scene import Scene
from ..state.spec import MAIN_PLOT, Spec
from ..tasks import TASKS
from ..ui.controls import GROUPS
from ..ui.markup import button, flag, tag

TAB_TITLES = {MAIN_PLOT: "Plot", "comparison": "Ranking"}


class Stage(NamedTuple):
    focus: str | None = None  # a panel's name, or MAIN_PLOT
    controls: frozenset[str] | None = None  # all, unless something has the focus
    is_lecture: bool = False


def stage_of(library: Library, spec: Spec) -> Stage:
    task = TASKS[spec.task]
    if spec.lesson and (spec.present or spec.embed):
        lesson, step = step_at(library, spec.lesson, spec.step)
        subject = (shows_answer(lesson, spec) and step.answer_subject) or step.subject
        focus = spec.focus or (
            subject if subject in (*task.panels, MAIN_PLOT) else next(iter(spec.views), MAIN_PLOT)
        )
        would_hint = lesson.is_assignment and step.controls is None  # the solution must not choose them
        needed = ("family", "count", "width") if would_hint else step.needed_parameters
        return Stage(focus, frozenset(task.controls_for(spec.sliders or needed)), True)
    if spec.focus or spec.embed:
        return Stage(spec.focus or MAIN_PLOT, frozenset(task.controls_for(spec.sliders)))
    return Stage()


def subjects(scene: Scene, stage: Stage) -> Markup:
    """In a lecture, the way from one subject to another. In an embedded plot, the way to the whole page."""
    spec, panels = scene.spec, TASKS[scene.spec.task].panels
    if spec.embed and not stage.is_lecture:
        whole = spec.changed({"embed": None, "focus": None, "sliders": None})
        return tag("a", "Open in Basis Explorer", href=f"?{whole.query}", target="_blank", rel="noopener")
    if not stage.is_lecture:
        return Markup()
    offered = (name for name, panel in panels.items() if panel.menu and panel.is_always_open(scene))
    names = dict.fromkeys([MAIN_PLOT, *spec.views, *offered, str(stage.focus), "comparison"])
    tabs = (
        button(
            TAB_TITLES.get(name) or panels[name].title,
            "focus",
            name,
            id=f"subject-{name}",
            aria_pressed=flag(name == stage.focus),
        )
        for name in names
    )
    return tag("div.tabs", tabs, role="group", aria_label="What to show")


def unfolded_groups(spec: Spec, stage: Stage) -> list[str]:
    task = TASKS[spec.task]
    wanted = task.controls_for([*spec.chosen, *task.unfolded]) if stage.controls is None else stage.controls
    return [
        group.name for group in GROUPS if group.title and any(one.name in wanted for one in group.controls)
    ]
