"""The parts of a lesson's card that a student fills in."""

from typing import Any

from markupsafe import Markup

from ..state.scene import Scene
from ..state.spec import MAX_REPLY, Spec
from ..ui.markup import button, flag, join, number, tag
from .asks import is_right, reply_in_words, right_value
from .homework import homework_of
from .model import Ask, Lesson
from .navigation import shows_answer
from .prose import prose


def _field(spec: Spec, label: str, **more: Any) -> Markup:
    field = tag(
        "input",
        type="text",
        id="guess",
        data_control="guess",
        value=spec.guess or "",
        maxlength=80,
        autocomplete="off",
        **more,
    )
    return tag("label.field", tag("span", label), field)


def reply_form(lesson: Lesson, ask: Ask, scene: Scene) -> Markup | None:
    spec = scene.spec
    if shows_answer(lesson, spec):
        return _verdict(lesson, ask, scene)
    if ask.kind == "choices":
        buttons = (
            button(
                prose(choice, spec.lesson, lesson.format, inline=True),
                "choose",
                k,
                id=f"choice-{k}",
                aria_pressed=flag(spec.guess == str(k)),
                data_then=None if lesson.is_assignment else "lesson-next",
            )
            for k, choice in enumerate(ask.choices)
        )
        return tag("div.choices", buttons, role="group", aria_label="Choices")
    if ask.kind == "number":
        return _field(spec, "Your answer", data_submit="lesson-answer")
    if ask.kind == "write":
        return tag(
            "textarea",
            spec.guess or "",
            id="guess",
            data_control="guess",
            rows=4,
            maxlength=MAX_REPLY,
            aria_label="Your answer",
        )
    title = "Drag across the plot to sketch the curve"
    return tag(
        "div.choices",
        tag("button", "✎ Sketch it on the plot", id="sketch-tool", data_tool="sketch", title=title),
    )


def _verdict(lesson: Lesson, ask: Ask, scene: Scene) -> Markup | None:
    spec = scene.spec
    if not spec.guess:
        return tag("p.remark", "Your sketch is the dashed curve.") if spec.sketch else None
    said = reply_in_words(ask, spec.guess)
    shown = prose(said, spec.lesson, lesson.format, inline=True) if said in ask.choices else said
    if ask.kind not in ("choices", "number"):
        return tag("p", "You said: ", shown)
    right = is_right(ask, spec.guess, scene.work)
    truth = ask.kind == "number" and not right and f" It is {number(right_value(ask, scene.work))}."
    return tag(
        "p.holds" if right else "p.problem",
        "✓" if right else "✗",
        " You said: ",
        shown,
        "." * bool(truth),
        truth,
        id="verdict",
    )


def sign_in_form(spec: Spec) -> Markup:
    return tag(
        "div.lesson-text",
        tag(
            "p",
            "Your id gives you your own data. Your answers stay in the address, and you hand in one link at "
            "the end.",
        ),
        _field(spec, "Student id", data_submit="sign-in"),
        tag(
            "div.toolbar",
            button("Start", "sign-in", True, ".primary", id="sign-in"),
            tag("button", "Continue my earlier work", id="resume", data_lesson=spec.lesson, hidden=True),
        ),
    )


def hand_in_form(lesson: Lesson, spec: Spec) -> Markup:
    saved, items = homework_of(spec).steps, []
    for at, step in enumerate(lesson.steps, 1):
        if step.goal or step.ask:
            screen = saved[at].spec if at in saved else None
            state = (
                "not opened"
                if screen is None
                else "no answer"
                if step.ask and not (screen.guess or screen.sketch)
                else "saved"
            )
            opener = button(
                step.title or f"Step {at}", "lesson", {"lesson": spec.lesson, "step": at}, ".link"
            )
            items.append(
                tag("li", opener, tag("span.holds" if state == "saved" else "span.problem", f" {state}"))
            )
    return join(
        tag(
            "p", "This link holds all the work of ", tag("b", spec.student), ". Hand it in, and keep a copy."
        ),
        tag("ul", items),
        tag("button.primary", "Copy my link", id="hand-in", data_copy=True),
    )
