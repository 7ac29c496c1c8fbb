"""Assignments: each student's own variant, and their work, which travels in the link.

The work is base64url of zlib of JSON. For each step it holds the student's screen as a query and, where a
goal was met by a search, the numbers of the fit. Marking evaluates those and does not search again, so it
gives the same marks on any processor.
"""

import base64
import hashlib
import unicodedata
import zlib
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from abf_core.curves.linked import finish_curve
from abf_core.errors import InputError
from abf_core.regression.result import Fit

from ..state.data_sets import DATA_SETS
from ..state.fit_spec import FitSpec
from ..state.fitting import FitScene
from ..state.scene import Scene
from ..state.spec import MAX_EDITS, MAX_WORK, Spec, as_text
from ..tasks import TASKS, spec_of_link
from .model import Lesson, Step

MAX_UNPACKED = 400_000  # bytes
OF_THE_VISIT = dict.fromkeys(
    ("lesson", "step", "answer", "student", "work", "present", "embed", "focus", "intro")
)
DAMAGED = "The work in this link is damaged or cut short. Copy the whole link again."


class Saved(BaseModel):
    screen: str
    fit: list[Annotated[float, Field(ge=-1e300, le=1e300)]] = []

    @property
    def spec(self) -> Spec:
        return spec_of_link(self.screen)


class Homework(BaseModel):
    lesson: str
    student: str
    steps: dict[int, Saved] = {}

    def packed(self) -> str:
        text = (
            base64.urlsafe_b64encode(zlib.compress(self.model_dump_json().encode(), 9)).decode().rstrip("=")
        )
        if len(text) > MAX_WORK:
            raise InputError("This is more work than a link can hold. Use a smaller model, or fewer edits.")
        return text


def plain_id(student: str) -> str:
    """Capitals and spaces make no difference."""
    return "".join(unicodedata.normalize("NFKC", student).casefold().split())


def homework_of(spec: Spec) -> Homework:
    own = Homework(lesson=str(spec.lesson), student=plain_id(spec.student or ""))
    if not spec.work:
        return own
    try:
        stream = zlib.decompressobj()
        found = Homework.model_validate_json(
            stream.decompress(base64.urlsafe_b64decode(spec.work + "==="), MAX_UNPACKED)
        )
        if not stream.eof:
            raise ValueError
    except (ValueError, zlib.error):
        raise InputError(DAMAGED) from None
    if (found.lesson, found.student) != (own.lesson, own.student):
        raise InputError("The work in this link was done for another id or another assignment.")
    return found


def with_screen(homework: Homework, step: Step, scene: Scene) -> Homework:
    """With what is on screen as the answer to its step."""
    if step.hands_in:
        return homework
    saved = Saved(screen=scene.spec.changed(OF_THE_VISIT).query, fit=record_of(scene) if step.goal else [])
    return homework.model_copy(update={"steps": homework.steps | {scene.spec.step: saved}})


def record_of(scene: Scene) -> list[float]:
    if isinstance(scene, FitScene):
        return scene.family.get_record(scene.model.curve.unlinked).tolist()
    return []


def with_record(scene: Scene, record: list[float]) -> Scene:
    """The same screen, with these numbers in place of its search."""
    if not (record and isinstance(scene, FitScene)):
        return scene
    family = scene.family
    with np.errstate(all="ignore"):
        curve = family.restore_curve(scene.sample, scene.count, scene.settings, np.array(record))
        curve = finish_curve(scene.sample, curve, scene.loss.link)
    marked = type(scene)(scene.spec, scene.work)
    marked.model = Fit(scene.sample, family, scene.count, scene.settings, curve)
    return marked


def _share(*words: object) -> float:
    """A number from 0 to 1 that depends on these alone."""
    return int.from_bytes(hashlib.sha256(repr(words).encode()).digest()[:6]) / 2**48


def variant(lesson: Lesson, step: Step, student: str) -> Step:
    """The step with this student's sample and numbers. Of a table, each loses another tenth of the rows."""
    key = lesson.title, plain_id(student)

    def own(spec: Spec | None) -> Spec | None:
        if spec is None:
            return None
        source = TASKS[spec.task].scene.source_of(spec, lesson.table)
        drawn = {name: low + (high - low) * _share(key, name) for name, (low, high) in lesson.varied.items()}
        values = [
            f"{name}:{as_text(float(f'{value:.3g}'))}"
            for name, value in drawn.items()
            if name in source.parameters
        ]
        rows = source.table.n_rows if source.table and not source.sampled else 0
        lost = {int(rows * _share(key, k)) for k in range(min(rows // 10, MAX_EDITS // 2))}
        return spec.changed(
            {
                "seed": int(10**9 * _share(key, spec.seed)),
                "values": [item for item in spec.values if item.partition(":")[0] not in drawn] + values,
                "removed_rows": sorted({*spec.removed_rows, *lost})[:MAX_EDITS],
            }
        )

    ask = step.ask and replace(step.ask, spec=own(step.ask.spec))
    return replace(
        step,
        spec=own(step.spec) or step.spec,
        solution=own(step.solution),
        answer_spec=own(step.answer_spec),
        ask=ask,
    )


def check_markable(step: Step) -> None:
    """Refuses what would take a search to mark, as that may end elsewhere on another processor."""
    task, spec = TASKS[step.spec.task], step.spec
    if isinstance(spec, FitSpec):
        searching = {"rank", "winner", *(name for panel in task.panels.values() for name in panel.measures)}
        searching |= {"held_out_accuracy"} if spec.data or spec.target in DATA_SETS else set()
        if found := searching.intersection(condition.measure for condition in step.goal):
            raise InputError(
                f'line {step.lines["goal"]}: "{min(found)}" needs other fits than the student\'s own, so an '
                "assignment cannot have a goal on it."
            )
    if (ask := step.ask) and isinstance(ask.spec, FitSpec):
        family = ask.spec.get_family(ask.spec.family)
        if family.searched or ask.measure == "rank":
            raise InputError(
                f"line {step.lines['ask']}: This number comes of a search, so it cannot be marked. Ask "
                "about a fixed family, or set a goal."
            )
