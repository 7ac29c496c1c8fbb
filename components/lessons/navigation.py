"""Moving between a lesson's steps, and taking a student's reply."""

from typing import Any

from pydantic import BaseModel

from abf_core.errors import InputError

from ..state.scene import Scene
from ..state.spec import Patch, Spec
from ..ui.controls.pointer import drawn_heights
from .homework import homework_of, variant, with_screen
from .model import Lesson, Library, Step

UNANSWERED = {
    "choices": "Choose your prediction first.",
    "number": "Type your prediction first.",
    "write": "Type your prediction first.",
    "sketch": "Sketch your prediction on the plot first.",
}


class Place(BaseModel):
    lesson: str
    step: int = 1
    answer: bool = False


def step_at(library: Library, name: str, number: int) -> tuple[Lesson, Step]:
    lesson = library.lessons.get(name)
    if lesson is None:
        raise InputError(
            f'There is no lesson "{name[:40]}" here. The Lessons menu lists those that there are.'
        )
    if not 1 <= number <= len(lesson.steps):
        raise InputError(f'The lesson "{lesson.title}" has steps 1 to {len(lesson.steps)}.')
    return lesson, lesson.steps[number - 1]


def open_step(library: Library, spec: Spec) -> tuple[Lesson, Step]:
    """The one on screen, and in an assignment this student's variant of it."""
    lesson, step = step_at(library, spec.lesson or "", spec.step)
    return lesson, variant(lesson, step, spec.student) if lesson.is_assignment and spec.student else step


def shows_answer(lesson: Lesson, spec: Spec) -> bool:
    return spec.answer and not lesson.is_assignment


def screen_at(library: Library, place: Place, carried: Spec | None = None) -> Spec:
    """In an assignment, the id and the work come from the `carried` link, and no answer is ever shown."""
    lesson, step = step_at(library, place.lesson, place.step)
    if not lesson.is_assignment:
        return ((place.answer and (step.answer_spec or step.solution)) or step.spec).changed(
            place.model_dump()
        )
    if not (carried and carried.lesson == place.lesson and carried.student):
        return lesson.steps[0].spec.changed({"lesson": place.lesson})
    saved = homework_of(carried).steps.get(place.step)
    spec = saved.spec if saved else variant(lesson, step, carried.student).spec
    return spec.changed(
        {"lesson": place.lesson, "step": place.step, "student": carried.student, "work": carried.work}
    )


def _moved(scene: Scene, to: Spec) -> Patch:
    return scene.spec.replaced_by(to) | {"present": scene.spec.present, "embed": scene.spec.embed}


def go_to(library: Library, scene: Scene, where: Any) -> Patch:
    spec, place = scene.spec, Place.model_validate(where)
    if spec.lesson != place.lesson:
        return _moved(scene, screen_at(library, place))
    lesson, step = open_step(library, spec)
    if lesson.is_assignment and spec.student:
        spec = spec.changed({"work": with_screen(homework_of(spec), step, scene).packed()})
    elif place.answer and place.step == spec.step:
        if step.ask and not (spec.guess or spec.sketch or spec.present):
            raise InputError(UNANSWERED[step.ask.kind])
        return _moved(scene, screen_at(library, place)) | {"guess": spec.guess, "sketch": spec.sketch}
    return _moved(scene, screen_at(library, place, spec))


def places_around(library: Library, spec: Spec) -> dict[str, Place | None]:
    """Where "back", "answer" and "next" lead from this step, if anywhere. "next" stays within a track."""
    (lesson, step), name, at = step_at(library, str(spec.lesson), spec.step), str(spec.lesson), spec.step
    track = [other for other, one in library.lessons.items() if one.track == lesson.track]
    later = [] if lesson.is_assignment else track[track.index(name) + 1 :]
    can_reveal = bool(step.answer or step.solution) and not (spec.answer or lesson.is_assignment)
    return {
        "back": Place(lesson=name, step=at - 1) if at > 1 else None,
        "answer": Place(lesson=name, step=at, answer=True) if can_reveal else None,
        "next": Place(lesson=name, step=at + 1)
        if at < len(lesson.steps)
        else Place(lesson=later[0])
        if later
        else None,
    }


def turn_page(library: Library, scene: Scene, way: Any) -> Patch:
    """By key or clicker: each step comes first without its answer, and then with it."""
    if not (spec := scene.spec).lesson:
        return {}
    places = places_around(library, spec)
    if way == "forward":
        place = places["answer"] or places["next"]
    else:
        place = Place(lesson=str(spec.lesson), step=spec.step) if spec.answer else places["back"]
    return go_to(library, scene, place.model_dump()) if place else {}


def start_again(library: Library, scene: Scene, _: Any) -> Patch:
    """The step's own screen, with whatever has been typed as its answer."""
    spec = scene.spec
    kept = {name: getattr(spec, name) for name in ("lesson", "step", "student", "work", "guess")}
    return _moved(scene, open_step(library, spec)[1].spec.changed(kept))


def sign_in(library: Library, scene: Scene, _: Any) -> Patch:
    """The id is what was typed into the card."""
    spec = scene.spec
    if not (student := (spec.guess or "").strip()):
        raise InputError("Type your student id first.")
    return _moved(
        scene,
        screen_at(library, Place(lesson=str(spec.lesson)), spec.changed({"student": student, "work": None})),
    )


def choose(library: Library, scene: Scene, number: Any) -> Patch:
    """In a lesson, a choice also reveals the answer."""
    spec, guess = scene.spec, {"guess": str(number)}
    if open_step(library, spec)[0].is_assignment:
        return guess
    return (
        _moved(scene, screen_at(library, Place(lesson=str(spec.lesson), step=spec.step, answer=True))) | guess
    )


def sketch(library: Library, scene: Scene, path: Any) -> Patch:
    return {"sketch": drawn_heights(scene, scene.spec.sketch, path)}


def show_figure(library: Library, scene: Scene, number: Any) -> Patch:
    """Go to the screen that one of this step's figures is from."""
    spec = scene.spec
    lesson, step = step_at(library, spec.lesson or "", spec.step)
    if number not in range(len(step.claims)) or lesson.is_assignment:
        raise InputError("This step has no such figure.")
    place = {"lesson": spec.lesson, "step": spec.step, "answer": spec.answer, "guess": spec.guess}
    return _moved(scene, step.claims[int(number)].spec) | place


def is_predicting(library: Library, spec: Spec) -> bool:
    """Whether a question is open, to which the ranking might give the answer away."""
    if not spec.lesson:
        return False
    lesson, step = step_at(library, spec.lesson, spec.step)
    return bool(step.question and step.answer and not (spec.answer or lesson.is_assignment))


ACTIONS = {
    "lesson": go_to,
    "page": turn_page,
    "again": start_again,
    "sign-in": sign_in,
    "choose": choose,
    "sketch": sketch,
    "figure": show_figure,
}
