"""Accessibility, the phone and the projector, and keeping to one host."""

from importlib.resources import files

import pytest

from components.tasks import TASKS
from tests.browser.page import PLOT

AXE = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
SERIOUS = """const done = arguments[0];
axe.run().then(({violations}) => done(violations.filter((v) => ['serious', 'critical'].includes(v.impact))
    .map((v) => `${v.id}: ${v.nodes.slice(0, 4).map((n) => n.html.slice(0, 120) + n.any[0]?.message)}`)))"""
TOO_WIDE = """return [document.documentElement, ...document.querySelectorAll('.card')]
    .filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)"""


def everything(task):
    views = ",".join(panel.name for panel in TASKS[task].panels.values() if panel.menu)
    lesson = {
        "function": "steps&step=2&count=3&noise=0.05&target=peaks",
        "density": "slides&step=5&target=normal",
        "surface": "curse&step=1&target=ridge&dimension=3&count=3&n=100&effort=live",
    }[task]
    return f"task={task}&views={views}&answer=1&lesson={lesson}"


def violations(page):
    page.js(AXE)
    return page.driver.execute_async_script(SERIOUS)


@pytest.mark.parametrize("task", TASKS)
def test_no_view_has_a_serious_violation_in_either_theme_or_asks_another_host(page, task):
    page.open(everything(task))
    assert page.text("#message") == ""
    for _ in ("one theme", "the other"):
        before = page.js("return getComputedStyle(document.body).backgroundColor")
        assert violations(page) == []
        assert page.click("#theme").js("return getComputedStyle(document.body).backgroundColor") != before
    assert all(len(plot.get_attribute("aria-label")) > 20 for plot in page.find_all("[data-figure]"))
    fetched = page.js("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert fetched
    assert [url for url in fetched if not url.startswith(page.address)] == []


def test_a_message_an_explanation_and_a_table_have_no_serious_violation(page):
    page.open(target="co2", family="legendre", views="data").type("#target", "sine(x)").click(
        "[popovertarget=sse-help]"
    )
    assert page.find("#sse-help").is_displayed()
    assert violations(page) == []


@pytest.mark.parametrize("task", TASKS)
def test_nothing_is_wider_than_a_phone(page, task):
    page.resize(390, 844)
    assert page.open(everything(task)).js(TOO_WIDE) == []


def test_presentation_mode_has_larger_type_and_thicker_lines(page):
    sizes = (
        f"return [parseFloat(getComputedStyle(document.body).fontSize), {PLOT}.layout.font.size, "
        f"{PLOT}.data.at(-1).line.width]"
    )
    plain = page.open(family="legendre").js(sizes)
    assert all(
        large >= 1.25 * small for large, small in zip(page.click("#present").js(sizes), plain, strict=True)
    )
    assert page.js(TOO_WIDE) == []
