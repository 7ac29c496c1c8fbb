"""A lesson's text cut into steps, parts and lines. A line of the form "Word: …" may be a directive."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from abf_core.errors import InputError

OF_THE_LESSON = ("Order", "Format", "Track", "Table", "Assignment", "Vary")
OF_A_STEP = ("Set", "Goal", "Solution", "Show", "Controls", "Choices", "Number", "Sketch", "Write", "Marks")
DIRECTIVES = {  # by format. In format 1 the other words are prose
    1: re.compile(r"(Set|Goal|Solution|Order):(.*)", re.IGNORECASE),
    2: re.compile(rf"({'|'.join(OF_THE_LESSON + OF_A_STEP)}):(.*)", re.IGNORECASE),
}
FORMAT = re.compile(r"\A\s*#[ \t].*\n\s*^Format:[ \t]*(\d{1,9})[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
HEADING = re.compile(r"(#{1,3})[ \t]+(.*)")
PARTS = {"predict": "question", "answer": "answer"}


class Line(NamedTuple):
    number: int
    text: str
    directive: re.Match[str] | None
    fenced: bool


@dataclass
class Section:
    """A step's lines by its part: "text", "question" or "answer"."""

    title: str
    line: int
    parts: dict[str, list[Line]] = field(default_factory=lambda: {"text": []})


def format_of(text: str) -> int:
    """It is stated in the first line under the title, or else is 1."""
    stated = int(found[1]) if (found := FORMAT.match(text)) else 1
    if stated not in DIRECTIVES:
        raise InputError(
            f"line 2: This lesson is in format {stated}; this version reads up to {max(DIRECTIVES)}."
        )
    return stated


def sections_of(text: str, version: int) -> list[Section]:
    sections: list[Section] = []
    part, fenced = "text", False
    for number, line in enumerate(text.splitlines(), 1):
        fenced ^= line.startswith("```")
        heading = None if fenced else HEADING.fullmatch(line.rstrip())
        depth, words = (len(heading[1]), heading[2]) if heading else (0, "")
        if not sections and not line.strip():
            continue
        if (depth == 1) == bool(sections):
            raise InputError(
                f'line {number}: A lesson starts with one "# Title" line; steps start with "## ".'
            )
        if depth in (1, 2):
            sections.append(Section(words, number))
            part = "text"
        elif depth == 3 and words.lower() in PARTS:
            part = PARTS[words.lower()]
        else:
            directive = None if fenced else DIRECTIVES[version].fullmatch(line)
            sections[-1].parts.setdefault(part, []).append(Line(number, line, directive, fenced))
    if not sections:
        raise InputError('line 1: The file is empty. A lesson starts with a "# Title" line.')
    return sections


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f'"{text.strip()[:40]}" is not a number.') from None


@contextmanager
def at_line(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None
