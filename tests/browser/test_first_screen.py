"""What a newcomer meets: the bare address, Play, the parts, the galleries and the folded ranking."""

import pytest
from selenium.webdriver import ActionChains, Keys

from abf_core import FAMILIES
from tests.browser.page import PLOT
from tests.browser.test_finish import violations

DRAWN = """return [...document.querySelectorAll('#main-plot :is(.js-line, .y2tick text, .y3tick text)')]
    .map((e) => e.getAttribute('d') ?? e.textContent)"""
FADED = "return [...document.querySelectorAll(arguments[0])].map((e) => getComputedStyle(e).opacity < 1)"


@pytest.fixture
def first(page):
    page.resize(1366, 641)
    return page.open(page.address)


def in_sight(page, selector):
    return [element for element in page.find_all(selector) if element.is_displayed()]


def test_the_first_screen_is_a_poor_fit_with_four_sliders_and_fits_a_laptop(first):
    assert first.meta["sse"] > 5
    assert len(in_sight(first, "[role=slider]")) == 4
    assert len(in_sight(first, ".ranking tbody tr")) <= 6
    assert first.illegible(whole=True) == []
    assert violations(first) == []


def test_a_unit_dragged_under_a_peak_improves_the_fit_and_play_finishes_it(first):
    before = first.meta["sse"]
    width = first.find("#unit-1").size["width"]
    first.drag("#unit-1", (int(-0.04 * width), 0), (int(-0.09 * width), 0), (int(-0.14 * width), 0))
    assert first.meta["sse"] < 0.6 * before
    first.assert_same_as_a_fresh_load()
    first.find("#play").click()
    first.until(lambda: "Replay" in first.find("#play").text)
    assert (first.settle().meta["count"], "centres" in first.link) == (5, False)
    assert first.meta["sse"] < 1e-3


def test_any_other_change_stops_play(first):
    first.find("#play").click()
    first.choose("#family-list", "legendre")
    assert "Pause" not in first.find("#play").text
    assert "centres" not in first.link


@pytest.mark.parametrize("pointed", [".sum", "#network", "#equation"])
def test_a_unit_lights_up_in_the_plot_the_sum_the_equation_and_the_network(page, pointed):
    page.resize(1366, 1200)
    page.open(target="peaks", family="adaptive-gaussian", count=2, parts=1, views="network,errors")
    ActionChains(page.driver).move_to_element(
        page.find(f'{pointed} [data-unit="1"]' + " circle" * (pointed == "#network"))
    ).perform()
    for place in (
        '#main-plot [class*="traceunit-"]',
        ".sum [data-unit]",
        "#equation [data-unit]",
        "#network [data-unit]",
    ):
        assert page.js(FADED, place) == [True, False]


def test_redrawing_only_the_curves_gives_what_a_whole_redraw_gives(page):
    page.open(target="essay", family="legendre", count=8)
    for count in (9, 10, 11, 12):
        page.find("#count [role=slider]").send_keys(Keys.RIGHT)
        page.until(lambda count=count: page.meta["count"] == count)
    partly = page.js(DRAWN)
    page.driver.execute_async_script(f"Plotly.redraw({PLOT}).then(() => arguments[0]())")
    assert partly == page.js(DRAWN)


def test_targets_families_and_views_come_from_galleries(first):
    for name, value in (("target-name", "spike"), ("family", "haar")):
        first.click(f"#open-{name}-gallery").until(
            lambda name=name: first.find_all(f"#{name}-gallery .tile svg")
        )
        assert violations(first) == []
        first.click(f"#{name}-gallery [data-value='\"{value}\"']")
    assert (first.link["target"], first.link["family"], "intro" in first.link) == ("spike", "haar", False)
    assert "Haar wavelets" in first.click("#open-views").click("#open-sizes").text("#figure-sse-by-size")


def test_the_ranking_unfolds_and_a_link_unfolds_the_controls_that_it_sets(page):
    page.open(family="step", count=9, noise=0.1)
    assert [group.get_attribute("open") for group in page.find_all("#controls details")] == [None, "true"]
    assert page.find("#row-step").is_displayed()
    assert len(in_sight(page.click("#fold-ranking"), ".ranking tbody tr")) == len(FAMILIES)


def test_a_view_fills_the_window_until_escape(page):
    page.open(family="legendre", views="gram").click("#fill-gram")
    page.until(lambda: page.find("#gram .plot").size["height"] > 500)
    assert page.illegible(whole=True) == []
    ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    assert "focus" not in page.settle().link


def test_the_embedding_shows_one_plot_and_the_ticked_sliders(page):
    page.open(family="legendre", views="share").click('[id="embed-slider:noise"]')
    link = page.js(
        "return new DOMParser().parseFromString(arguments[0], 'text/html').body.firstChild.src",
        page.text("#embed-text"),
    )
    page.resize(800, 560)
    page.open(link)
    assert [slider.get_attribute("aria-label") for slider in in_sight(page, "[role=slider]")] == [
        "Count",
        "Noise",
    ]
    assert in_sight(page, "#menus, .ranking") == []
    assert page.slide("count", Keys.RIGHT).meta["count"] == 8
    assert page.illegible(whole=True) == []
    assert violations(page) == []
