"""Whether a challenge is solved, and whether a lesson's claims are true."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from abf_core.errors import InputError

from ..runtime.work import Work, unhurried_work
from ..state.scene import Scene
from ..state.spec import Spec
from ..tasks import TASKS, scene_of
from .asks import right_value
from .homework import variant
from .model import COMPARISONS, Ask, Claim, Condition, Lesson, Step
from .reading import QUOTED, load_library

TRIED_VARIANTS = 20
FIGURE = re.compile(r"(below |above )?(-?\d[\d,]*\.?\d*(?:e-?\d+)?)")


class Verdict(NamedTuple):
    condition: Condition
    value: float | str
    met: bool


def strayed(step: Step, spec: Spec) -> bool:
    """Whether the points are no longer the challenge's. What its solution changes is free to change."""
    now, free = spec.data_fields, (step.solution or step.spec).data_fields
    return any(now.get(name) != value == free.get(name) for name, value in step.spec.data_fields.items())


def verdicts(step: Step, scene: Scene) -> list[Verdict]:
    values = [TASKS[scene.spec.task].measures[condition.measure](scene) for condition in step.goal]
    return [
        Verdict(condition, value, bool(COMPARISONS[condition.sign](value, condition.value)))
        for condition, value in zip(step.goal, values, strict=True)
    ]


def holds(claim: Claim, value: float | str, scene: Scene) -> bool:
    """A name must be the family's label. A number must be right to the digits shown, or a true bound."""
    if isinstance(value, str):
        return claim.text.lower() in (
            value,
            scene.choices[value].label.lower() if value in scene.choices else value,
        )
    figure = FIGURE.fullmatch(claim.text)
    if figure is None:
        return False
    said = Decimal(figure[2].replace(",", ""))
    if figure[1]:
        return value < float(said) if figure[1] == "below " else value > float(said)
    return abs(value - float(said)) <= 0.5001 * 10.0 ** int(said.as_tuple().exponent)


def mistakes(lesson: Lesson, work: Work) -> list[str]:
    """Screens that cannot be drawn, figures that the core contradicts, and goals that cannot be met."""
    checks: list[tuple[int, Iterator[str]]] = []
    for step in lesson.steps[: -1 if lesson.is_assignment else None]:
        if step.ask and step.ask.spec:
            checks.append((step.lines["ask"], _ask_faults(step.ask, work)))
        if lesson.is_assignment and step.goal:
            checks.append((step.lines["goal"], _variant_faults(lesson, step, work)))
        for name in ("spec", "answer_spec", "solution"):
            if spec := getattr(step, name):
                checks.append((step.lines[name], _screen_faults(scene_of(spec, work))))
        checks += [(claim.line, _claim_faults(claim, scene_of(claim.spec, work))) for claim in step.claims]
        if step.goal:
            checks.append((step.lines["goal"], _goal_faults(step, work)))
    found = list(lesson.slips)
    for line, faults in sorted(checks, key=lambda check: check[0]):
        try:
            for fault in faults:
                found.append(f"line {line}: {fault}")
        except InputError as error:
            found.append(f"line {line}: {error}")
    return list(dict.fromkeys(found))


def _screen_faults(scene: Scene) -> Iterator[str]:
    spec, task = scene.spec, TASKS[scene.spec.task]
    declared = {option.name: option for panel in task.panels.values() for option in panel.options}
    for name in spec.options:
        if name in declared:
            declared[name].of(spec)
        else:
            yield f'The {task.name} task has no setting "{name}".'
    task.main_plot(scene)
    for name in spec.views:
        task.panels[name].draw(scene)


def _claim_faults(claim: Claim, scene: Scene) -> Iterator[str]:
    if claim.measure == QUOTED:
        return
    task = TASKS[claim.spec.task]
    value = task.measures[claim.measure](scene)
    if not holds(claim, value, scene):
        yield f"{claim.measure} is {value}, not {claim.text}."
    for panel in task.panels.values():
        if claim.measure in panel.measures and not (
            panel.name in claim.spec.views or panel.is_always_open(scene)
        ):
            yield f'{claim.measure} cannot be seen. Add "views={panel.name}" to its screen.'


def _goal_faults(step: Step, work: Work) -> Iterator[str]:
    scene = scene_of(step.spec, work)
    for condition, *_ in verdicts(step, scene):
        if condition.measure == "method":
            scene.spec.changed({"method": condition.value})
        elif isinstance(condition.value, str) and condition.value not in scene.choices:
            yield f'There is no family "{condition.value}". The families are {", ".join(scene.choices)}.'
    for verdict in verdicts(step, scene_of(step.solution, work)) if step.solution else ():
        if not verdict.met:
            yield f"The goal is not met: the solution has {verdict.condition.measure} {verdict.value}."


def _ask_faults(ask: Ask, work: Work) -> Iterator[str]:
    if not math.isfinite(value := right_value(ask, work)):
        yield f"{ask.measure} is {value}, which no one can answer."


def _variant_faults(lesson: Lesson, step: Step, work: Work) -> Iterator[str]:
    """A goal must be fair to every student, so it is tried on some variants."""
    variants = [variant(lesson, step, str(student)) for student in range(TRIED_VARIANTS)]

    def is_met(own: Step, spec: Spec) -> bool:
        return all(verdict.met for verdict in verdicts(own, scene_of(spec, work)))

    if missed := sum(not is_met(own, own.solution) for own in variants if own.solution):
        yield f"The solution misses the goal in {missed} of {TRIED_VARIANTS} students' variants."
    if free := sum(is_met(own, own.spec) for own in variants):
        yield f"The goal is met with no work in {free} of {TRIED_VARIANTS} students' variants."


def check_folder(folder: Path) -> list[str]:
    work = unhurried_work((library := load_library([folder])).tables)
    if not library.lessons and not library.faults:
        return [f'{folder} holds no lesson. A lesson is a file whose name ends in ".md".']
    wrong = [
        f"{name}.md, {mistake}"
        for name, lesson in library.lessons.items()
        for mistake in mistakes(lesson, work)
    ]
    return [*library.faults, *wrong]
