import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from abf_core import InputError
from components.lessons.reading import load_library, read_lesson
from components.web.cli import main
from tests.components.conftest import Visitor

FORMAT_1 = """\
# Lines <script>
Order: 2

## One
Set: target=x+1; family=legendre; count=1

The loss is [8.585](=sse), or [below 1e-20](=sse; count=2).

```
Set: this is only an example
## and so is this
```

### Predict
And with two terms?

### Answer
Set: count=2

Exact, with [2](=parameters) parameters. ![far](http://elsewhere.test/a.png) [link](javascript:alert(1))

## Challenge
Set: http://localhost:8050/?v=1&task=function&target=x%5E2&family=step&count=2
Goal: sse < 1e-20; parameters <= 3; family = legendre
Solution: family=legendre; count=3
"""


@pytest.fixture
def student(tmp_path):
    (tmp_path / "lines.md").write_bytes(FORMAT_1.replace("\n", "\r\n").encode("utf-8-sig"))
    return Visitor(load_library([tmp_path]))


def test_a_lesson_of_format_1_sets_asks_answers_and_checks(student):
    first = student.main("", ("link", "?lesson=lines"))
    assert first["figure"]["layout"]["meta"] == {
        "family": "legendre",
        "count": 1,
        "sse": pytest.approx(8.585),
    }
    assert "only an example" in first["slots"]["lesson"]
    assert "Exact" not in first["slots"]["lesson"]
    answer = student.main(first["query"], ("lesson", {"lesson": "lines", "answer": True}))
    assert answer["figure"]["layout"]["meta"]["count"] == 2
    assert "Exact" in answer["slots"]["lesson"]
    assert not re.search(
        '<script|<img|href="javascript', answer["slots"]["lesson"] + answer["slots"]["menus"]
    )
    challenge = student.main("", ("link", "lesson=lines&step=2"))["query"]
    assert "Not yet" in student.main(challenge, ("family", "legendre"))["slots"]["lesson"]
    assert "Solved" in student.main(challenge, ("family", "legendre"), ("count", 3))["slots"]["lesson"]
    assert "has changed" in student.main(challenge, ("family", "legendre"), ("n", 2))["slots"]["lesson"]


def test_a_figure_across_two_lines_is_bold_but_reported_as_unchecked():
    lesson = read_lesson("# T\n\nIt is [below\n1](=sse).")
    assert lesson.steps[0].text == "It is **below\n1**."
    assert lesson.slips[0].startswith("line 4: A figure cannot be read")


def test_a_title_and_some_text_are_a_lesson():
    assert [step.text for step in read_lesson("# Hello\n\nWords.").steps] == ["Words."]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "line 1: The file is empty"),
        (b"\nWords\n# Late", "line 2: A lesson starts"),
        (b"# T\n\n\xe9", "line 3: The text is not UTF-8"),
        (b"# T\n## S\nSet: colour=red", 'line 3: "colour=red" is not a setting'),
        (b"# T\n## S\n\nSet: count=99", "line 4: The count"),
        (b"# T\n## S\nSet: target=sine(x)", "line 3: "),
        (b"# T\n## S\nSet: views=none", "line 3: The function task has no view"),
        (b"# T\n## S\nGoal: sse small", 'line 3: "sse small" is not a condition'),
        (b"# T\n## S\nIt is [3](=luck).", 'line 3: The function task has no measure "luck"'),
    ],
)
def test_a_faulty_file_is_reported_by_name_and_line_and_the_others_load(tmp_path, content, fault):
    (tmp_path / "bad.md").write_bytes(content)
    (tmp_path / "good.md").write_text(FORMAT_1)
    library = load_library([tmp_path])
    assert list(library.lessons) == ["good"]
    assert library.faults[0].startswith(f"bad.md, {fault}")
    assert "bad.md" not in Visitor(library).main("count=1")["slots"]["menus"]


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("", "", "Every figure"),
        ("8.585", "8.59", "Every figure"),
        ("8.585", "8.586", "line 7: sse is 8.58"),
        ("legendre; count=3", "legendre", "line 24: The goal is not met: the solution has sse"),
        ("[8.585](=sse)", "[123.456](=sse; target=sin(3(x+1)))", "line 7: sse is 1"),
        ("[8.585](=sse)", "[1](=sse; target=sine(x))", "line 7: "),
        ("[8.585](=sse)", "[1](=sse; target=sin(x)", "line 7: A figure cannot be read"),
        ("[8.585](=sse)", "[1](=condition)", 'line 7: condition cannot be seen. Add "views=gram"'),
        ("Set: count=2", "Set: target=log(x-2)", "line 18: The target is undefined"),
        (
            "Set: count=2",
            "Sett: count=2",
            'line 18: This line is shown as text. Should it start with "Set:"?',
        ),
        ("Set: count=2", "Set: count=2; views=gram; gram.over=moon", 'line 18: "gram.over"'),
        (
            "Set: count=2",
            "Set: count=2; gram.ovr=points",
            'line 18: The function task has no setting "gram.ovr"',
        ),
        ("family = legendre", "family = legendary", 'line 24: There is no family "legendary"'),
        ("x%5E2&family=step&count=2\nGoal: sse", "nile&family=step\nGoal: max_error", "line 24: Real data"),
    ],
)
def test_check_lessons_finds_wrong_figures_and_solutions(tmp_path, old, new, report):
    (tmp_path / "lines.md").write_text(FORMAT_1.replace(old, new))
    result = CliRunner().invoke(main, ["--lessons", str(tmp_path), "--check-lessons"])
    assert report in result.output
    assert result.exit_code == (report != "Every figure")
    assert list(load_library([tmp_path]).lessons) == ["lines"]


def test_check_lessons_refuses_a_folder_without_lessons(tmp_path):
    result = CliRunner().invoke(main, ["--lessons", str(tmp_path), "--check-lessons"])
    assert (result.exit_code, "holds no lesson" in result.output) == (1, True)


def test_a_figure_from_another_screen_leads_to_that_screen(student):
    first = student.main("", ("link", "?lesson=lines"))
    [number] = re.findall(r'href="#figure-(\d+)"', first["slots"]["lesson"])
    there = student.main(first["query"], ("figure", int(number)))
    assert there["figure"]["layout"]["meta"]["count"] == 2
    assert "And with two terms?" in there["slots"]["lesson"]


def test_a_figure_that_no_reading_shows_is_on_the_card_once_it_is_quoted(visitor):
    before, after = (visitor.main("", ("link", f"lesson=density-series&answer={k}"))["slots"] for k in (0, 1))
    assert "lesson-readings" not in before["lesson"]
    assert re.search("lowest <b>-0.1[01]", after["lesson"])
    assert ["veil" in slots["side-cards"] for slots in (before, after)] == [True, False]


LINES = st.sampled_from(FORMAT_1.splitlines())
PREFIXES = st.sampled_from(
    ["", "# ", "## ", "Set: ", "Set: ?", "Set: target=", "Goal: sse < ", "Order: ", "[1](=sse;"]
)


@settings(max_examples=300)
@given(st.lists(LINES | st.tuples(PREFIXES, st.text(max_size=12)).map("".join), max_size=8))
def test_any_text_is_a_lesson_or_a_fault_with_its_line(lines):
    try:
        assert read_lesson("\n".join(["# Title", *lines])).steps
    except InputError as error:
        assert re.match(r"line \d+: ", str(error))
