"""From Markdown files to lessons. A fault names its file and line, and spoils no other file."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial, reduce
from pathlib import Path
from typing import Any

from abf_core.errors import InputError

from ..runtime.packed_tables import OwnTable
from ..state.spec import OWN_TABLE, Spec
from ..tasks import TASKS, is_parameter, spec_of, spec_of_link
from .asks import read_ask
from .heading import images_in, with_heading
from .homework import check_markable
from .model import COMPARISONS, Claim, Condition, Lesson, Library, Step
from .syntax import OF_A_STEP, OF_THE_LESSON, Line, Section, as_number, at_line, format_of, sections_of

MAX_CHARACTERS = 100_000
QUOTED = "quoted"  # in place of a measure: the figure is someone else's, and the page cannot compute it


BALANCED = reduce(lambda inner, _: rf"(?:[^()]|\({inner}\))*+", range(8), "[^()]*+")  # brackets, eight deep
CLAIM = re.compile(rf"\[([^\[\]]{{1,80}})\]\(=(\w+);?({BALANCED})\)")
NEAR_DIRECTIVE = re.compile(r"\s*(\w+)\s*:.*[=<>]")
CONDITION = re.compile(rf"(\w+) *({'|'.join(COMPARISONS)}) *(\S.*)")
NAMED = ("family", "winner", "method")  # measures whose value is a name

LESSON_FIELDS = {
    "lesson": None,
    "step": None,
    "answer": None,
    "guess": None,
    "sketch": None,
    "student": None,
    "work": None,
}


def load_library(folders: Iterable[Path]) -> Library:
    """A later folder's file replaces an earlier one of the same name."""
    lessons, faults = {}, []
    for path in (path for folder in folders for path in sorted(folder.glob("[!.]*.md"))):
        try:
            lessons[path.stem] = read_lesson(path.read_text("utf-8-sig"), path.parent)
        except UnicodeDecodeError as error:
            line = 1 + error.object[: error.start].count(b"\n")
            faults.append(f"{path.name}, line {line}: The text is not UTF-8. Save the file in that encoding.")
        except InputError as error:
            faults.append(f"{path.name}, {error}")
        except OSError as error:
            faults.append(f"{path.name}: {error.strerror}")
    return Library(dict(sorted(lessons.items(), key=lambda pair: pair[1].order)), tuple(faults))


def read_lesson(text: str, folder: Path | None = None) -> Lesson:
    """Its table and its images are in the `folder`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"line 1: A lesson may have up to {MAX_CHARACTERS:,} characters.")
    lesson = Lesson("", (), format=format_of(text))
    opening, *sections = sections_of(text, lesson.format)
    for line in list(opening.parts["text"]):
        if line.directive and line.directive[1].title() in OF_THE_LESSON:
            opening.parts["text"].remove(line)
            with at_line(line.number):
                lesson = with_heading(lesson, line.directive[1].lower(), line.directive[2].strip(), folder)
    title = opening.title
    if not sections or any(line.text.strip() for part in opening.parts.values() for line in part):
        opening.title = ""
        sections.insert(0, opening)
    steps, slips, images = list[Step](), list[str](), dict[str, bytes]()
    for section in sections:
        before = (steps[-1].answer_spec or steps[-1].spec) if steps else spec_of({})
        steps.append(_step(section, before, slips, lesson))
        lines = [line for part in section.parts.values() for line in part]
        slips += (slip for line in lines if (slip := _slip(line, lesson.format)))
        images |= images_in(lines, folder) if lesson.format > 1 else {}
    if lesson.is_assignment:
        for step in steps:
            check_markable(step)
        steps.append(Step("Hand in", steps[-1].spec, hands_in=True))
    return replace(lesson, title=title, steps=tuple(steps), slips=tuple(slips), images=images)


def _slip(line: Line, version: int) -> str | None:
    if line.directive or line.fenced:
        return None
    near = NEAR_DIRECTIVE.match(line.text)
    if near and (
        meant := get_close_matches(near[1].title(), OF_A_STEP[: 3 if version == 1 else None], 1, 0.7)
    ):
        return f'line {line.number}: This line is shown as text. Should it start with "{meant[0]}:"?'
    if "](=" in CLAIM.sub("", line.text):
        return (
            f"line {line.number}: A figure cannot be read. Write it on one line, as in [0.95](=sse; count=2)."
        )
    return None


def _step(section: Section, spec: Spec, slips: list[str], lesson: Lesson) -> Step:
    screen, more, asked = partial(_screen, table=lesson.table), dict[str, Any](), None
    answer_spec = solution = None
    places = {"spec": section.line}
    goal: tuple[Condition, ...] = ()
    prose: dict[str, list[tuple[int, str]]] = {part: [] for part in section.parts}
    for part, lines in section.parts.items():
        for number, line, directive, _ in lines:
            if directive is None:
                prose[part].append((number, line))
                continue
            with at_line(number):
                match directive[1].lower(), part:
                    case "set", "answer":
                        answer_spec, places["answer_spec"] = screen(spec, directive[2]), number
                    case "set", _:
                        spec, places["spec"] = screen(None, directive[2]), number
                    case "solution", _:
                        solution, places["solution"] = screen(spec, directive[2]), number
                    case "goal", _:
                        places["goal"] = number
                        goal = tuple(
                            _condition(text, spec) for text in directive[2].split(";") if text.strip()
                        )
                    case "show", _:
                        name = "answer_subject" if part == "answer" else "subject"
                        more[name], places[name] = directive[2].strip(), number
                    case "controls", _:
                        more["controls"], places["controls"] = (
                            tuple(directive[2].replace(",", " ").split()),
                            number,
                        )
                    case "marks", _:
                        more["marks"] = as_number(directive[2])
                    case "choices" | "number" | "sketch" | "write" as kind, _:
                        if asked:
                            raise InputError("A step asks for one thing. Start another step for the next.")
                        asked, places["ask"] = (kind, directive[2]), number
                    case _:
                        raise InputError(f'"{directive[1].title()}:" belongs under the title.')
    for name, field_name in (("subject", "focus"), ("answer_subject", "focus"), ("controls", "sliders")):
        if name in more:
            with at_line(places[name]):
                TASKS[spec.task].check_views(spec.changed({field_name: more[name]}))
    if asked:
        with at_line(places["ask"]):
            more["ask"] = read_ask(*asked, partial(screen, answer_spec or solution or spec), _check_measure)
    claims: list[Claim] = []

    def figure(part: str, number: int, found: re.Match[str]) -> str:
        """In bold or, if it is from another screen, as a link to that screen."""
        shown = (answer_spec or solution or spec) if part == "answer" else spec
        try:
            claims.append(_claim(found, shown, number, part == "answer", lesson.table))
        except InputError as error:
            if "(" not in found[3]:
                raise
            slips.append(str(error))  # format 1 takes such a figure as prose
            return found[1]
        return f"[**{found[1]}**](#figure-{len(claims) - 1})" if found[3].strip() else f"**{found[1]}**"

    texts = {
        part: "\n".join(CLAIM.sub(partial(figure, part, number), line) for number, line in lines).strip()
        for part, lines in prose.items()
    }
    texts = {part: CLAIM.sub(r"**\1**", text) for part, text in texts.items()}  # those that span two lines
    more |= texts
    return Step(
        section.title,
        spec,
        answer_spec=answer_spec,
        goal=goal,
        solution=solution,
        claims=tuple(claims),
        lines=places,
        **more,
    )


def _screen(base: Spec | None, settings: str, table: OwnTable | None) -> Spec:
    """A pasted link, or "name=value; name=value" as changes to `base`."""
    settings = settings.strip()
    if settings.startswith(("?", "http://", "https://")):
        spec = spec_of_link(settings.partition("#")[0].partition("?")[2])
    else:
        patch = dict(map(_setting, filter(str.strip, settings.split(";"))))
        spec = spec_of(patch if base is None else base.chosen | patch)
    if table and spec.target == OWN_TABLE:
        spec = spec.changed({"data": table.id})
    TASKS[spec.task].scene.source_of(spec, table)
    TASKS[spec.task].check_views(spec)
    return spec.changed(LESSON_FIELDS)


def _setting(text: str) -> tuple[str, str]:
    name, sign, value = (word.strip() for word in text.partition("="))
    if not sign or not is_parameter(name):
        raise InputError(f'"{text.strip()[:40]}" is not a setting. Write them as in "family=step; count=5".')
    return name, value


def _condition(text: str, spec: Spec) -> Condition:
    found = CONDITION.fullmatch(text.strip())
    if found is None:
        raise InputError(
            f'"{text.strip()[:40]}" is not a condition. Write them as in "sse < 1e-3; parameters <= 15".'
        )
    name, sign, value = found.groups()
    _check_measure(name, spec)
    if name in NAMED and sign != "=":
        raise InputError(f'"{name}" is a name, so compare it with "=".')
    return Condition(name, sign, value if name in NAMED else as_number(value))


def _claim(found: re.Match[str], spec: Spec, number: int, in_answer: bool, table: OwnTable | None) -> Claim:
    with at_line(number):
        spec = _screen(spec, found[3], table) if found[3] else spec
        if found[2] != QUOTED:
            _check_measure(found[2], spec)
    return Claim(found[1], found[2], spec, number, in_answer)


def _check_measure(name: str, spec: Spec) -> None:
    if name not in TASKS[spec.task].measures:
        known = ", ".join(TASKS[spec.task].measures)
        raise InputError(f'The {spec.task} task has no measure "{name[:40]}". It has {known}.')
