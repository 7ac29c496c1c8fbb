"""From a table of handed-in links to a gradebook. Every goal and every number is computed again."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from abf_core.errors import InputError
from abf_core.tables.reading import read_cells

from ..runtime.work import TableNeeded, Work, unhurried_work
from ..state.spec import Spec, query_values
from ..tasks import link_parameters, scene_of, spec_of
from ..ui.panels.sharing.csv_files import csv_text
from .asks import is_right, reply_in_words, right_value
from .checking import strayed, verdicts
from .homework import OF_THE_VISIT, Saved, homework_of, plain_id, variant, with_record
from .model import Lesson, Library, Step

LINK = re.compile(r"""(?:https?://[^\s<>"'?]*)?\?[^\s<>"']*=[^\s<>"']*""")
NAMING = re.compile(
    r"(?<![a-z])(name|surname|lastname|firstname|username|user|login|e-?mail|id|student|matri\w+)(?![a-z])",
    re.I,
)


@dataclass
class HandIn:
    """One row of the table. Its `cells` say who sent it."""

    row: int
    cells: list[str]
    link: str = ""
    spec: Spec | None = None  # once the link is known to be readable
    notes: list[str] = field(default_factory=list)

    @property
    def student(self) -> str:
        return plain_id(self.spec.student or "") if self.spec else ""

    @property
    def names_its_student(self) -> bool:
        return any(self.student in (plain_id(cell), plain_id(cell).partition("@")[0]) for cell in self.cells)

    def refuse(self, reason: str) -> None:
        self.spec = None
        self.notes.append(reason)


def gradebook(library: Library, file: Path) -> str:
    """As CSV, with a row for each student."""
    names, hand_ins = _read(library, file)
    counts = Counter(one.spec.lesson for one in hand_ins if one.spec)
    if not counts:
        reason = next((one.notes[0] for one in hand_ins if one.link), "The table holds no links.")
        raise InputError(f"No row can be marked. {reason}")
    name = str(counts.most_common(1)[0][0])
    lesson, work = library.lessons[name], unhurried_work(library.tables)
    marked = {at: step for at, step in enumerate(lesson.steps, 1) if step.goal or step.ask}
    columns = [f"{at} {title}" for at, step in marked.items() for title in _titles(step)]
    most, rows = sum(step.marks for step in marked.values() if _is_scored(step)), []
    for one in _one_for_each_student(hand_ins, name):
        results = _results(lesson, one, list(marked), work) if one.spec else {}
        total = (
            sum(value for title, value in results.items() if title.endswith(" marks")) if results else None
        )
        cells = map(results.get, columns)
        rows.append([one.row, *one.cells, one.student, total, most, *cells, " ".join(one.notes), one.link])
    return csv_text(
        ["row", *names, "id in link", "total", "out of", *columns, "notes", "link"], rows, quoted=True
    )


def _read(library: Library, file: Path) -> tuple[list[str], list[HandIn]]:
    """The titles of the columns that say who sent a row, and the rows."""
    rows = read_cells(file)
    linked = {k for cells in rows.values() for k, cell in enumerate(cells) if "lesson" in _link_in([cell])}
    start = _header_row(rows, linked)
    head, rows = rows.get(start, []), {number: cells for number, cells in rows.items() if number > start}
    width = max(map(len, [head, *rows.values()]))
    head += [f"column {k + 1}" for k in range(len(head), width)]
    others = [k for k in range(width) if k not in linked]
    naming = [k for k in others if NAMING.search(head[k])] or others[:3]
    hand_ins = []
    for number, cells in rows.items():
        hand_ins.append(one := HandIn(number, [(cells + [""] * width)[k] for k in naming], _link_in(cells)))
        try:
            one.spec = _spec_of(library, one.link)
        except InputError as error:
            one.refuse(str(error))
    return [head[k] for k in naming], hand_ins


def _header_row(rows: dict[int, list[str]], linked: set[int]) -> int:
    """Its number, or 0. An export may have a title above it, and students without a link below it."""

    def likeness(number: int) -> tuple[bool, bool, int]:
        filled = {k for k, cell in enumerate(rows[number]) if cell}
        return bool(filled & linked), any(map(NAMING.search, rows[number])), len(filled)

    return max(takewhile(lambda number: not _link_in(rows[number]), rows), key=likeness, default=0)


def _link_in(cells: list[str]) -> str:
    """A course system may wrap a link in markup, and a mail filter inside a link of its own."""
    links = [link for cell in cells for link in LINK.findall(cell.replace("&amp;", "&"))]
    links += [
        inner
        for link in links
        if "lesson%3D" in link
        for inner in LINK.findall(unquote(link.partition("url=")[2].partition("&")[0]))
    ]
    return max(links, key=lambda link: "lesson=" in link, default="").rstrip(".,;)]")


def _spec_of(library: Library, link: str) -> Spec:
    if not link:
        raise InputError("The row holds no link.")
    given = link_parameters(link.partition("?")[2].partition("#")[0])
    if not (name := given.get("lesson")):
        raise InputError("The link is not from an assignment.")
    if name not in library.lessons or not library.lessons[name].is_assignment:
        raise InputError(f'The link is from "{name[:40]}", which is not an assignment in these lessons.')
    if not (spec := spec_of(given)).student:
        raise InputError("The link has no student id, or is cut short.")
    homework_of(spec)
    return spec


def _one_for_each_student(hand_ins: list[HandIn], name: str) -> list[HandIn]:
    """A student's last link counts. If the table shows most senders' ids, it must be for their own."""
    readable = [one for one in hand_ins if one.spec]
    has_ids = 2 * sum(one.names_its_student for one in readable) > len(readable)
    for one in readable:
        if one.spec and one.spec.lesson != name:
            one.refuse(f'The link is from the assignment "{one.spec.lesson}", not from "{name}".')
        elif has_ids and not one.names_its_student:
            one.refuse(f'The link was made for the id "{one.student}", which is not this row\'s.')
    last: dict[object, HandIn] = {}
    for one in hand_ins:
        sender = (*map(plain_id, one.cells),) if any(one.cells) else one.student or one.row
        if earlier := last.get(sender):
            kept, dropped = (one, earlier) if one.spec or not earlier.spec else (earlier, one)
            kept.notes.append(f"Row {dropped.row} is from the same student, and does not count.")
            one = kept
        last[sender] = one
    senders = Counter(one.student for one in last.values())
    for one in last.values():
        if one.student and senders[one.student] > 1:
            one.notes.append(f"{senders[one.student]} rows have a link for this id, so some are copies.")
    return sorted(last.values(), key=lambda one: one.row)


def _is_scored(step: Step) -> bool:
    return bool(step.goal or (step.ask and step.ask.kind in ("choices", "number")))


def _titles(step: Step) -> list[str]:
    kind = step.ask and step.ask.kind
    figures = dict.fromkeys(condition.measure for condition in step.goal)
    return [
        *["marks"] * _is_scored(step),
        *figures,
        *["answer"] * bool(kind),
        *["right answer"] * (kind == "number"),
    ]


def _results(lesson: Lesson, one: HandIn, numbers: list[int], work: Work) -> dict[str, Any]:
    assert one.spec
    saved, results = dict(homework_of(one.spec).steps), dict[str, Any]()
    if (
        "target" in query_values(one.link.partition("?")[2].partition("#")[0])
        and (at := one.spec.step) in numbers
    ):
        screen = one.spec.changed(OF_THE_VISIT).query
        if at not in saved or saved[at].screen != screen:
            saved[at] = Saved(screen=screen)
            one.notes.append(f"Step {at} was still open, so any search in it was run again.")
    for at in numbers:
        step = variant(lesson, lesson.steps[at - 1], one.student)
        found: dict[str, Any] = {"marks": 0.0} if _is_scored(step) else {}
        try:
            if at not in saved:
                raise InputError("It was not opened.")
            _mark(step, saved[at], work, found)
        except (InputError, TableNeeded) as error:
            one.notes.append(
                f"Step {at}: {error if isinstance(error, InputError) else 'It is on another table.'}"
            )
        results |= {f"{at} {title}": value for title, value in found.items()}
    return results


def _mark(step: Step, saved: Saved, work: Work, found: dict[str, Any]) -> None:
    """Fills in `found` as far as it gets. The marks need both the goal and the answer, if there are both."""
    spec, passed = saved.spec, True
    if ask := step.ask:
        found["answer"] = "sketched" if spec.sketch else reply_in_words(ask, spec.guess)
        if ask.kind == "number":
            found["right answer"] = _figure(right_value(ask, work))
        passed = ask.kind not in ("choices", "number") or is_right(ask, spec.guess, work)
    if step.goal:
        if strayed(step, spec):
            raise InputError("The target or its sample is not this student's.")
        checked = verdicts(step, with_record(scene_of(spec, work), saved.fit))
        found |= {verdict.condition.measure: _figure(verdict.value) for verdict in checked}
        passed &= all(verdict.met for verdict in checked)
    if passed and _is_scored(step):
        found["marks"] = step.marks


def _figure(value: float | str) -> float | str:
    return value if isinstance(value, str) else float(f"{value:.6g}")
