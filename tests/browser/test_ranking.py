"""The ranking settles by itself, and keeps its budget."""

import pytest
from selenium.webdriver import Keys

import abf_core as abf

WATCH = """window.states = {};
new MutationObserver((changes) => changes.forEach(({target}) => {
    const seen = (states[target.id] ??= []);
    if (seen.at(-1) !== target.dataset.state) seen.push(target.dataset.state);
})).observe(document.body, {subtree: true, attributeFilter: ['data-state']})"""


def order(page):
    return page.js(
        "return [...document.querySelectorAll('#comparison [data-family]')].map(r => r.dataset.family)"
    )


def test_a_new_formula_is_painted_live_and_then_settles_by_itself(page):
    page.open(views="sizes").js(WATCH)
    page.type("#target", "sin(23x^2) + x")
    states, points = page.js("return states"), abf.sample_target(abf.parse("sin(23x^2) + x"))
    assert states["comparison"][-3:] == ["computing", "provisional", "settled"]
    assert states["main-card"] == ["provisional", "settled"]
    assert states["sizes"][-1] == "settled"
    page.until(lambda: page.meta["sse"] == abf.fit(points.x, points.y, "adaptive-sigmoid", 7).sse)
    assert order(page) == [model.family for model in abf.compare(points.x, points.y, 22)]
    assert "rovisional" not in page.text("main")


def test_settling_leaves_refused_text_and_its_message_alone(page):
    page.open().with_change(
        """const field = document.getElementById('target');
        change('seed', 4711);
        field.value = 'sin(';
        change('expression', field.value, {typed: true})"""
    )
    page.settle()
    assert page.link["seed"] == "4711"
    assert page.find("#target").get_attribute("value") == "sin("
    assert page.text("#message")


def test_the_budget_is_its_own_control(page):
    page.open(effort="live").click("#fold-ranking").click("#row-adaptive-relu .choose").click(
        "#row-adaptive-gaussian .choose"
    )
    assert (page.link["budget"], page.meta["count"]) == ("22", 7)
    page.type("#budget", "10")
    assert (page.link["budget"], page.meta["count"]) == ("10", 7)
    assert page.slide("count", Keys.LEFT).link["budget"] == "10"
    assert page.click("#row-adaptive-gaussian .choose").meta["count"] == 3
    assert page.click("#best-size").link["budget"] == "best"
    assert page.back().find("#budget").get_attribute("value") == "10"
    assert "budget" not in page.click("#follow-count").link


def test_a_heading_sorts_the_ranking(page):
    page.open(target="mcycle", count=3).click("#sort-family")
    assert order(page) == sorted(abf.FAMILIES, key=lambda name: abf.FAMILIES[name].label)
    assert order(page.reload())[0] == "adaptive-gaussian"


@pytest.mark.parametrize("width", [1366, 390])
@pytest.mark.parametrize("link", ["", "target=engel&budget=best", "target=kink&budget=best"])
def test_every_column_of_the_ranking_is_in_sight(page, width, link):
    page.resize(width, 768)
    page.open(link)
    assert (
        page.js("return arguments[0].scrollWidth - arguments[0].clientWidth", page.find("#comparison")) <= 1
    )
