"""The built-in lessons say only what is true."""

import re

import plotly.graph_objects as go
import pytest

from components import ASSETS
from components.lessons.checking import mistakes
from components.lessons.reading import CLAIM, QUOTED
from components.lessons.syntax import DIRECTIVES
from components.tasks import spec_of_link

FILES = {path.stem: path.read_text("utf-8") for path in sorted((ASSETS / "lessons").glob("*.md"))}
DIRECTIVE = DIRECTIVES[2]
each_lesson = pytest.mark.parametrize("name", FILES)


def test_at_least_twelve_lessons_load_without_a_fault(library):
    assert library.faults == ()
    assert sorted(library.lessons) == sorted(FILES)
    assert len(FILES) >= 12


@pytest.mark.slow
@each_lesson
def test_every_claim_holds_and_the_solution_solves_the_challenge(visitor, library, name):
    assert mistakes(library.lessons[name], visitor.work) == []


@each_lesson
def test_every_fractional_figure_is_a_claim_or_a_setting(name):
    lines = FILES[name].splitlines()
    settings = " ".join(line for line in lines if DIRECTIVE.fullmatch(line))
    prose = re.sub(
        r"\$[^$]*\$", "", CLAIM.sub("", "\n".join(line for line in lines if not DIRECTIVE.fullmatch(line)))
    )
    assert [figure for figure in re.findall(r"\d+(?:\.\d+|e-?\d+)+", prose) if figure not in settings] == []


def test_quoted_figures_stand_in_the_sources(library, shared):
    sources = re.sub(
        r"\s", "", "".join(path.read_text("utf-8") for path in (shared / "sources").iterdir())
    ).replace("−", "-")
    quoted = [
        c.text
        for lesson in library.lessons.values()
        for step in lesson.steps
        for c in step.claims
        if c.measure == QUOTED
    ]
    assert quoted
    assert [text for text in quoted if text not in sources] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if "Assignment: yes" not in FILES[name]])
def test_every_step_opens_asks_and_answers_and_the_last_is_a_challenge(visitor, library, name):
    steps = library.lessons[name].steps
    assert all(step.question and step.ask and step.answer for step in steps[:-1])
    assert library.lessons[name].track
    cards = []
    for number in range(1, len(steps) + 1):
        for answer in (0, 1):
            reply = visitor.main("", ("link", f"lesson={name}&step={number}&answer={answer}"))
            assert reply["message"] == ""
            cards.append(reply["slots"]["lesson"])
            spec = spec_of_link(reply["query"])
            for view in (*spec.views, "comparison"):
                panel = visitor.panel(view, reply["query"])
                assert panel["html"]
                assert all(go.Figure(figure).data for figure in panel["figures"].values())
    assert "Not yet" in cards[-2]
    assert "This solution meets the goal" in cards[-1]
    assert "olved" not in cards[-1]
