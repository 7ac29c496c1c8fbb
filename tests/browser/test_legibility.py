"""No text is clipped, overlaps or lies off the screen: on a laptop, a projector and a phone."""

import pytest

from components import ASSETS
from components.lessons.reading import load_library
from components.tasks import TASKS
from tests.browser.test_finish import violations

LESSONS = load_library([ASSETS / "lessons"]).lessons
SCREENS = {"laptop": (1366, 641), "phone": (390, 844), "projector": (1280, 720)}


def faults(page, query):
    """A lecture must fit its window. Other screens may scroll."""
    found = []
    for name, size in SCREENS.items():
        page.resize(*size)
        if name != "phone":
            page.follow(query + "&present=1" * (name == "projector"))
        assert page.text("#message") == ""
        found += [
            f"{query}, {name}: {fault}" for fault in page.illegible(name == "projector" and "lesson" in query)
        ]
    return found


def test_the_check_finds_each_kind_of_fault(page):
    page.open(family="legendre").js(
        "document.querySelector('h1').style.cssText = 'width: 40px; overflow: hidden';"
        "document.getElementById('sse').style.cssText = 'position: relative; top: -20px; left: 100px';"
        "document.getElementById('present').style.cssText = 'position: fixed; right: -40px'"
    )
    assert {fault.partition(":")[0] for fault in page.illegible()} == {"clipped", "overlap", "off the screen"}


@pytest.mark.parametrize("query", ["", *(f"task={name}" for name in TASKS)])
def test_each_task_in_both_themes(page, query):
    page.open()
    for _ in ("one theme", "the other"):
        assert faults(page, query or "from=nowhere") == []
        assert violations(page) == []
        page.click("#theme")


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_of_a_lesson(page, name):
    """With its answer a step has the most text. The first is also seen without, and in the other theme."""
    lesson, found = LESSONS[name], []
    who = "&student=ab12" * lesson.is_assignment
    page.open().click("#theme")
    found += faults(page, f"lesson={name}{who}") + violations(page)
    page.click("#theme")
    for number in range(1, len(lesson.steps) + 1):
        found += faults(page, f"lesson={name}&step={number}&answer=1{who}")
    assert found == []
