"""A lesson, as read from its file."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from abf_core.arrays import Domain

from ..runtime.packed_tables import OwnTable
from ..state.spec import Spec

CONTROL_TITLES = {
    "Level": "count",
    "Period": "width",
    "New sample": "seed",
    "Inputs": "dimension",
    "Sample size": "n",
}
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}


@dataclass(frozen=True)
class Claim:
    """A figure in the text, and the measure that it is said to be on the screen that `spec` describes."""

    text: str
    measure: str
    spec: Spec
    line: int
    in_answer: bool


@dataclass(frozen=True)
class Condition:
    measure: str
    sign: str
    value: float | str


@dataclass(frozen=True)
class Ask:
    """What a step asks for. The right number is `value`, or else a measure of the screen `spec`."""

    kind: Literal["choices", "number", "sketch", "write"]
    choices: tuple[str, ...] = ()
    value: float | None = None  # for choices, the place of the right one
    measure: str = ""
    spec: Spec | None = None
    tolerance: float = 0.0
    is_relative: bool = False


@dataclass(frozen=True)
class Step:
    """`spec` is the screen on arrival, and `answer_spec` that with the answer. A challenge has a goal."""

    title: str
    spec: Spec
    text: str = ""
    question: str = ""
    answer: str = ""
    answer_spec: Spec | None = None
    goal: tuple[Condition, ...] = ()
    solution: Spec | None = None
    claims: tuple[Claim, ...] = ()
    lines: Mapping[str, int] = field(default_factory=dict)  # where the file sets each of the fields above
    ask: Ask | None = None
    marks: float = 1.0
    subject: str | None = None  # what a lecture shows large, before the answer and with it
    answer_subject: str | None = None
    controls: tuple[str, ...] | None = None
    hands_in: bool = False

    @cached_property
    def needed_parameters(self) -> tuple[str, ...]:
        """Those whose controls a lecture shows: by default what the step changes, or names in bold."""
        if self.controls is not None:
            return self.controls
        others = filter(None, (self.answer_spec, self.solution))
        changed = {name for other in others for name, _ in _pairs(other) ^ _pairs(self.spec)}
        bold = re.findall(r"\*\*([A-Z][\w ]+)\*\*", f"{self.text} {self.question} {self.answer}")
        named = {CONTROL_TITLES.get(title, title.lower()) for title in bold}
        usual = ["family", "count"] if self.goal else [] if self.spec.views else ["count"]
        return tuple({*changed, *named, *usual} - {"target", "values", "domain"})


def _pairs(spec: Spec) -> set[tuple[str, object]]:
    return set(spec.chosen.items())


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    order: float = float("inf")
    slips: tuple[str, ...] = ()  # lines that are shown as prose, but seem to be meant otherwise
    format: int = 1
    track: str = ""
    table: OwnTable | None = None
    images: Mapping[str, bytes] = field(default_factory=dict)  # by their paths in the text
    is_assignment: bool = False
    varied: Mapping[str, Domain] = field(default_factory=dict)  # the range of each of the target's numbers


@dataclass(frozen=True)
class Library:
    """The lessons by their files' stems, and what is wrong with the files that did not load."""

    lessons: dict[str, Lesson] = field(default_factory=dict)
    faults: tuple[str, ...] = ()

    @property
    def tables(self) -> dict[str, OwnTable]:
        return {lesson.table.id: lesson.table for lesson in self.lessons.values() if lesson.table}
