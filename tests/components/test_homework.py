"""Assignments and their marking."""

import csv
import io
import re
from html import escape
from pathlib import Path

import numpy as np
import orjson
import pytest
from click.testing import CliRunner

from abf_core import InputError
from abf_core.families import get_families
from abf_core.optimize.objective import Objective
from abf_core.optimize.step_search import StepSearch
from components.lessons.homework import record_of, with_record
from components.lessons.marking import gradebook
from components.lessons.reading import read_lesson
from components.tasks import spec_of_link
from components.web.cli import main
from tests.components.students import hand_in, started, turned
from tests.core.tables.workbooks import sheet, workbook

# Written by the release a54aed6: its gradebook of three hand-ins, and the figures of one record of each kind.
STORED = orjson.loads(Path(__file__).with_name("hand_ins_a54aed6.json").read_bytes())


@pytest.fixture(scope="module")
def links(visitor):
    return {name: hand_in(visitor, name, careful=name != "cy3") for name in ("ann1", "bo2", "cy3")}


@pytest.fixture
def marked(library, tmp_path):
    def mark(rows, encoding="utf-8", **dialect):
        with (tmp_path / "links.csv").open("w", newline="", encoding=encoding) as file:
            csv.writer(file, **dialect).writerows(rows)
        return list(csv.DictReader(io.StringIO(gradebook(library, tmp_path / "links.csv"))))

    return mark


def test_each_id_has_its_own_sample_and_numbers_whatever_its_spelling(visitor):
    ann, again, bo = (spec_of_link(started(visitor, name)) for name in ("ann1", " ANN 1", "bo2"))
    assert (ann.seed, ann.values) == (again.seed, again.values)
    assert ann.seed != bo.seed and ann.values != bo.values
    assert 7 <= float(ann.values[0].removeprefix("a:")) <= 11


@pytest.mark.parametrize("extra", ["", "&present=1"])
def test_no_solution_reaches_the_browser(visitor, extra):
    for step in range(1, 7):
        place = f"lesson=homework&student=ann1&step={step}{extra}"
        plain = visitor.main("", ("link", place))
        asked = visitor.main("", ("link", f"{place}&answer=1"))
        pressed = visitor.main(
            plain["query"], ("lesson", {"lesson": "homework", "step": step, "answer": True})
        )
        for reply in (asked, pressed):
            assert (reply["slots"]["lesson"], reply["figure"]["layout"]["meta"]) == (
                plain["slots"]["lesson"],
                plain["figure"]["layout"]["meta"],
            ) or step == 6
            assert not re.search(
                r"Solved|\[x\]|count=10\b|verdict",
                orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
            )


def test_going_back_brings_back_the_students_screen_and_answer(visitor):
    query = turned(visitor, started(visitor, "ann1"), ("count", 6), ("guess", "0,5"))
    back = spec_of_link(visitor.main(query, ("page", "back"))["query"])
    assert (back.step, back.count, back.guess) == (1, 6, "0,5")


def test_the_gradebook_has_marks_figures_text_and_a_link(marked, links):
    ann, _, cy = marked(
        [("Timestamp", "Student ID", "Your link"), *(("1/2/2027", *row) for row in links.items())]
    )
    assert (ann["Student ID"], ann["total"], ann["out of"], ann["notes"], ann["link"]) == (
        "ann1",
        "6.0",
        "6.0",
        "",
        links["ann1"],
    )
    assert float(ann["1 answer"]) == pytest.approx(float(ann["1 right answer"]), rel=0.01)
    assert (ann["2 parameters"], ann["4 answer"], ann["5 answer"]) == ("10.0", "BIC", "It is local.")
    assert [cy[f"{step} marks"] for step in (1, 2, 3, 4)] == ["0.0", "0.0", "2.0", "0.0"]


@pytest.mark.parametrize(
    ("encoding", "delimiter", "wrapping"),
    [
        ("utf-8-sig", ",", "{}"),
        ("cp1252", ";", "Here it is: {}."),
        ("utf-16", "\t", '<p><a href="{}">my work</a></p>'),
    ],
)
def test_any_export_gives_the_same_marks(marked, links, encoding, delimiter, wrapping):
    escaped = {name: link.replace("&", "&amp;") if "<" in wrapping else link for name, link in links.items()}
    rows = [
        (f"Zoë Müller, {name}", f"{name}@uni.test", wrapping.format(link)) for name, link in escaped.items()
    ]
    book = marked([("Full name", "Email address", "Online text"), *rows], encoding, delimiter=delimiter)
    assert [(row["Full name"][:10], row["total"]) for row in book] == [
        ("Zoë Müller", total) for total in ("6.0", "6.0", "2.0")
    ]


def test_a_bare_list_of_links_and_a_workbook_are_read(library, links, tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(links.values()))
    (tmp_path / "book.xlsx").write_bytes(
        workbook(sheet([("id", "link"), *((name, escape(link)) for name, link in links.items())]))
    )
    for name in ("list.txt", "book.xlsx"):
        book = csv.DictReader(io.StringIO(gradebook(library, tmp_path / name)))
        assert [(row["id in link"], row["total"]) for row in book] == [
            ("ann1", "6.0"),
            ("bo2", "6.0"),
            ("cy3", "2.0"),
        ]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda link: link[: link.index("work=") + 200], "damaged or cut short"),
        (lambda link: link.replace("work=e", "work=f"), "damaged"),
        (lambda link: link.replace("student=ann1", "student=dee4"), "another id"),
        (lambda link: link, 'made for the id "ann1"'),
        (lambda link: link.replace("lesson=homework", "lesson=steps"), "not an assignment"),
        (lambda link: link.replace("v=1", "v=9"), "format 9"),
        (lambda link: "https://other.test/watch?id=3", "not from an assignment"),
        (lambda link: "I was ill", "no link"),
    ],
)
def test_a_bad_link_gets_its_reason_and_stops_no_other(marked, links, spoil, reason):
    dee, *others = marked([("id", "link"), ("dee4", spoil(links["ann1"])), *links.items()])
    assert dee["total"] == ""
    assert reason in dee["notes"]
    assert [row["total"] for row in others] == ["6.0", "6.0", "2.0"]


def test_a_later_hand_in_counts_and_copies_are_named(marked, links):
    book = marked([("name", "link"), ("Ann", links["cy3"]), ("Bo", links["ann1"]), ("Ann", links["ann1"])])
    assert [(row["name"], row["total"]) for row in book] == [("Bo", "6.0"), ("Ann", "6.0")]
    assert all("some are copies" in row["notes"] for row in book)
    assert "Row 2 is from the same student" in book[1]["notes"]


def test_an_easier_sample_earns_nothing_and_an_open_step_still_counts(visitor, marked):
    second = turned(visitor, started(visitor, "ann1"))
    easier = turned(visitor, second, ("noise", 0), ("count", 11))
    still_open = visitor.main(second, ("count", 10))["query"]
    for query, marks, note in ((easier, "0.0", "not this student's"), (still_open, "2.0", "still open")):
        [row] = marked([(f"https://class.test/?{query}",)])
        assert (row["2 marks"], note in row["notes"]) == (marks, True)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "above", [[("Week 3 report",)], [("# Exported: 2027-01-04",), ("# User: staff",)], [("Course", "ML")]]
)
def test_lines_above_the_header_change_no_name_or_mark(marked, links, above, delimiter):
    table = [("Name", "Student id", "Link"), ("Absent", "dee4", ""), ("Lee, Ann", "ann1", links["ann1"])]
    rows = marked([*above, *table], delimiter=delimiter)
    assert [(row["Name"], row["Student id"], row["total"]) for row in rows] == [
        ("Absent", "dee4", ""),
        ("Lee, Ann", "ann1", "6.0"),
    ]


@pytest.mark.parametrize(("delimiter", "name"), [(",", "Lee; Ann"), (";", "Lee, Ann"), ("\t", "Lee, Ann; B")])
def test_the_link_may_come_first(marked, links, delimiter, name):
    rows = [(link, f"{name} {k}") for k, link in enumerate(links.values())]
    book = marked([("Link", "Name"), *rows], delimiter=delimiter)
    assert [(row["Name"], row["total"]) for row in book] == [
        (f"{name} {k}", total) for k, total in enumerate(("6.0", "6.0", "2.0"))
    ]


def test_students_text_stays_text(visitor, marked):
    link = hand_in(visitor, "=2+2", text='@SUM(A1), "so"\n<b>')
    [row] = marked([("=name", "link"), ("+cmd", link)])
    assert (row["'=name"], row["id in link"], row["5 answer"]) == ("'+cmd", "'=2+2", '\'@SUM(A1), "so"\n<b>')
    assert "<b>" not in visitor.main(link.partition("?")[2], ("page", "back"))["slots"]["lesson"]


def test_marking_runs_no_search(marked, links, monkeypatch):
    monkeypatch.setattr(Objective, "minimize", None)
    monkeypatch.setattr(StepSearch, "run", None)
    assert marked([(links["ann1"],)])[0]["3 marks"] == "2.0"


@pytest.mark.parametrize(
    "query",
    [
        *(f"family={name}" for name, family in get_families(1).items() if family.adaptive),
        *(f"task=surface&family={name}" for name, family in get_families(2).items() if family.searched),
        "model=a exp(-b x)&target=decay",
        "model=a exp(-b x)&target=exp(100000 - x)&domain=100000,100003",
        "layers=2&family=adaptive-relu&intercept=0",
        "loss=huber",
        "loss=logistic",
    ],
)
def test_a_record_is_the_fit(visitor, query):
    scene = visitor.scene(f"{query}&count=3&noise=0.02&effort=live")
    record = record_of(scene)
    again = with_record(scene, record).model
    assert again is not scene.model
    assert (again.n_params, again.bic) == (scene.model.n_params, pytest.approx(scene.model.bic))
    np.testing.assert_allclose(again.residuals, scene.model.residuals, atol=1e-9)
    with pytest.raises(InputError, match="stored parameter vector has length"):
        with_record(scene, [*record, 1.0])


def test_stored_hand_ins_get_the_same_gradebook(marked):
    assert marked([(row["link"],) for row in STORED["gradebook"]]) == STORED["gradebook"]


@pytest.mark.parametrize("stored", STORED["records"], ids=lambda stored: stored["screen"])
def test_a_stored_record_has_the_same_figures(visitor, stored):
    fit = with_record(visitor.scene(stored["screen"]), stored["fit"]).model
    assert (fit.family, fit.n_params) == (stored["family"], stored["n_params"])
    assert (fit.sse, fit.loss_value) == pytest.approx((stored["sse"], stored["loss_value"]), rel=1e-7)
    assert fit.bic == pytest.approx(stored["bic"] or np.nan, rel=1e-7, nan_ok=True)


@pytest.mark.parametrize("line", ["Goal: rank <= 1", "Goal: cv_rmse < 1", "Number: sse"])
def test_what_needs_a_search_to_mark_is_refused(line):
    with pytest.raises(InputError, match="line 5"):
        read_lesson(f"# T\nFormat: 2\nAssignment: yes\n## One\n{line}")


def test_the_command_prints_the_gradebook_or_says_why_not(links, tmp_path):
    (tmp_path / "links.txt").write_text(links["bo2"])
    (tmp_path / "empty.txt").write_text("name,link\n")
    good, bad = (
        CliRunner().invoke(main, ["--mark", str(tmp_path / name)]) for name in ("links.txt", "empty.txt")
    )
    assert (good.exit_code, good.output.count("\n"), '"bo2",6.0' in good.output) == (0, 2, True)
    assert (bad.exit_code, "holds no links" in bad.output) == (1, True)
