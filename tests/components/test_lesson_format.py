"""What lesson format 2 adds, and that none of it changes a file of format 1."""

import pytest

from abf_core import InputError
from components.lessons.checking import check_folder
from components.lessons.prose import prose
from components.lessons.reading import load_library, read_lesson
from components.server import create_app
from components.tasks import spec_of_link
from tests.components.conftest import Visitor

LESSON = """# Springs
Format: 2
Track: Physics
Table: data/spring.csv

## Hooke
Set: target=table; family=legendre; count=2
Controls: count, ridge

![The rig](data/the%20rig.png) It costs $5 or $6, and $F = kx$.

### Predict
How many points are there?
Number: points ± 0

### Answer
Show: comparison
[4](=points), with an SSE [below 1e-20](=sse).
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "spring.csv").write_text("load;length\n1;2,5\n2;4,5\n3;6,5\n4;8,5\n")
    (tmp_path / "data" / "the rig.png").write_bytes(b"picture")
    (tmp_path / "springs.md").write_text(LESSON, "utf-8")
    return tmp_path


def test_a_lesson_brings_its_table_its_images_and_its_mathematics(folder):
    assert check_folder(folder) == []
    reply = Visitor(load_library([folder])).main("", ("link", "lesson=springs"))
    assert "length by load" in reply["slots"]["expression-control"]
    assert "Physics" in reply["slots"]["menus"]
    card = reply["slots"]["lesson"]
    assert "$5 or $6" in card and card.count("<math") == 1
    client = create_app(folder).server.test_client()
    assert client.get("/" + card.partition('<img src="')[2].partition('"')[0]).data == b"picture"
    assert client.get("/lesson-images/springs/data/spring.csv").status_code == 404


def test_a_lecture_shows_the_named_subject_and_controls(folder):
    visitor = Visitor(load_library([folder]))
    for answer, focus in ((0, "plot"), (1, "comparison")):
        reply = visitor.main("", ("link", f"lesson=springs&present=1&answer={answer}"))
        shown = [name for name, markup in reply["slots"].items() if name.endswith("-control") and markup]
        assert (reply["modes"]["focus"], shown) == (focus, ["count-control", "ridge-control"])


def test_in_format_1_the_new_words_and_dollars_stay_prose():
    [step] = read_lesson(
        "# T\nShow: your work\nNumber: 5\nTable: below\nFormat: essay\n$x$ ![a](b.png)"
    ).steps
    assert (step.ask, step.subject, step.text.count("\n")) == (None, None, 4)
    assert "$x$" in prose(step.text) and "<img" not in prose(step.text)


@pytest.mark.parametrize(
    "latex", [r"\text{<script>x</script>}", r"\href{javascript:x}{y}", r"\style{x:y}{<b>}", r"\frac{"]
)
def test_mathematics_cannot_bring_markup(latex):
    markup = prose(f"${latex}$", "a", 2)
    assert not any(part in markup for part in ("<script", "href=", "style=", "<b>"))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("![a](../secret.png)", "line 3: There is no file"),
        ("![a](https://other.test/a.png)", "line 3: There is no file"),
        ("![a](springs.md)", "not an image"),
        ("Table: /etc/passwd", "no file"),
        ("Vary: a between 1 and 2", "not a range"),
        ("Choices: a; b", "mark one"),
        ("Number: sze", "no measure"),
        ("Show: nothing", "no view"),
        ("Controls: colour", "no slider"),
        ("Write:\nSketch:", "one thing"),
        ("## Step\nTrack: Mine", "under the title"),
    ],
)
def test_a_fault_is_named(folder, lines, words):
    (folder / "secret.png").write_bytes(b"x")
    with pytest.raises(InputError, match=words):
        read_lesson(f"# T\nFormat: 2\n{lines}", folder / "data" if "secret" in lines else folder)


def test_a_later_format_is_refused_by_name():
    with pytest.raises(InputError, match="format 3"):
        read_lesson("# T\nFormat: 3\n")


def test_only_the_bare_address_opens_on_the_welcome(visitor):
    for query, count in (("", 3), ("?utm_source=mail", 3), ("v=1", 7), ("noise=0", 7)):
        assert spec_of_link(visitor.main("", ("link", query))["query"]).count == count
