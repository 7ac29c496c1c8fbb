"""The open lesson's card, and the menu of lessons."""

from contextlib import suppress
from functools import lru_cache, partial

from markupsafe import Markup

from abf_core.errors import InputError

from ..state.scene import Scene
from ..state.spec import Spec
from ..tasks import TASKS
from ..ui.markup import button, join, menu, number, tag
from ..ui.panels.widgets import stat
from .checking import Verdict, strayed, verdicts
from .forms import hand_in_form, reply_form, sign_in_form
from .homework import record_of, with_record
from .model import Lesson, Library, Step
from .navigation import open_step, places_around, shows_answer
from .prose import prose

MOST_PRESENTED = 520  # characters. Of a longer step, a lecture drops the opening once the answer shows
ACRONYMS = ("sse", "rmse", "bic", "aic", "cv", "kl", "l2")
SIGNS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least", "=": "is"}


def lesson_menu(library: Library) -> Markup:
    return _menu(tuple((name, lesson.title, lesson.track) for name, lesson in library.lessons.items()))


@lru_cache(maxsize=4)
def _menu(lessons: tuple[tuple[str, str, str], ...]) -> Markup:
    tracks: dict[str, list[Markup]] = {}
    for name, title, track in lessons:
        items = tracks.setdefault(track or "More lessons", [])
        items.append(
            button(f"{len(items) + 1}. {title}", "lesson", {"lesson": name}, ".item", data_lesson=name)
        )
    sections = (tag("section", tag("h2", track), items) for track, items in tracks.items())
    return menu("lesson-menu", "Lessons ▾", tag("div.tracks", sections), style=".primary", id="open-lessons")


def card(library: Library, scene: Scene) -> Markup:
    spec = scene.spec
    if spec.lesson is None:
        return Markup()
    lesson, step = open_step(library, spec)
    leaving = dict.fromkeys(("lesson", "step", "answer", "guess", "sketch", "student", "work", "focus"))
    close = not spec.embed and button("✕", "set", leaving, ".quiet", aria_label="Close the lesson")
    if lesson.is_assignment and not spec.student:
        body = sign_in_form(spec)
    else:
        text = tag(
            "div.lesson-text",
            _text(lesson, step, scene),
            aria_live="polite",
            tabindex=0,
            role="group",
            aria_label="The step",
        )
        body = join(text, _readings(lesson, step, scene), _steps(library, lesson, step, spec))
    return tag(
        "section.card",
        tag("div.card-head", tag("h2", lesson.title, id="lesson-title"), tag("span.gap"), close),
        body,
        aria_labelledby="lesson-title",
        data_keep=spec.lesson if spec.student else None,
    )


def _text(lesson: Lesson, step: Step, scene: Scene) -> Markup:
    spec, written = scene.spec, partial(prose, lesson=scene.spec.lesson, version=lesson.format)
    answered = shows_answer(lesson, spec)
    question = join(written(step.question), step.ask and reply_form(lesson, step.ask, scene))
    return join(
        step.title and tag("h3", step.title),
        tag(
            "div.setting"
            + ".told" * (answered and len(step.text + step.question + step.answer) > MOST_PRESENTED),
            written(step.text),
        )
        if step.text
        else None,
        hand_in_form(lesson, spec) if step.hands_in else None,
        tag("div.question", not lesson.is_assignment and tag("b", "Predict"), question) if question else None,
        _challenge(lesson, step, scene) if step.goal else None,
        tag("div.answer", tag("b", "Answer"), written(step.answer)) if answered and step.answer else None,
    )


def _steps(library: Library, lesson: Lesson, step: Step, spec: Spec) -> Markup:
    back, answer, onward = (place and place.model_dump() for place in places_around(library, spec).values())
    by_choice = step.ask and step.ask.kind == "choices" and not spec.present
    return tag(
        "div.toolbar",
        button("Back", "lesson", back, id="lesson-back", disabled=not back),
        tag("span.remark", f"{spec.step} of {len(lesson.steps)}"),
        tag("span.gap"),
        answer
        and not by_choice
        and button(
            "Show a solution" if step.goal else "Show the answer",
            "lesson",
            answer,
            "" if step.goal else ".primary",
            id="lesson-answer",
            data_then="lesson-next",
        ),
        onward
        and button(
            "Next" if onward["lesson"] == spec.lesson else "Next lesson",
            "lesson",
            onward,
            "" if answer else ".primary",
            id="lesson-next",
        ),
    )


def _challenge(lesson: Lesson, step: Step, scene: Scene) -> Markup:
    spec = scene.spec
    if strayed(step, spec):
        again = button("Start the challenge again", "again", True, ".link")
        return tag("div.goal", "The target or its sample has changed. ", again, id="challenge")
    checked = verdicts(step, with_record(scene, record_of(scene)) if lesson.is_assignment else scene)
    met, is_own = all(verdict.met for verdict in checked), not shows_answer(lesson, spec)
    return tag(
        "div.goal" + ".solved" * (met and is_own),
        tag("b", "Not yet" if not met else "Solved!" if is_own else "This solution meets the goal"),
        tag("ul", (_line(verdict, scene) for verdict in checked)),
        id="challenge",
        data_solved=spec.lesson if met and is_own and not lesson.is_assignment else None,
    )


def _readings(lesson: Lesson, step: Step, scene: Scene) -> Markup | None:
    """The present values of the figures that the text quotes, if the page shows them nowhere else."""
    task, values = TASKS[scene.spec.task], []
    for name in dict.fromkeys(
        claim.measure for claim in step.claims if shows_answer(lesson, scene.spec) or not claim.in_answer
    ):
        if name in task.unseen_measures:
            with suppress(InputError):  # the student may have left the target that has it
                value = number(float(task.measures[name](scene)), 5)
                values.append(stat(_in_words(name), value))
    return tag("p.toolbar.remark", "On screen now:", values, id="lesson-readings") if values else None


def _in_words(measure: str) -> str:
    return " ".join(word.upper() if word in ACRONYMS else word for word in measure.split("_"))


def _line(verdict: Verdict, scene: Scene) -> Markup:
    def shown(value: float | str) -> str:
        if isinstance(value, str):
            return scene.choices[value].label if value in scene.choices else value
        return number(value, 5 if abs(value) > 100 else 3)

    goal = verdict.condition
    wanted = f"{'✓' if verdict.met else '✗'} {_in_words(goal.measure)} {SIGNS[goal.sign]} {shown(goal.value)}"
    return tag("li", wanted, tag("span.remark", f" now {shown(verdict.value)}"))
