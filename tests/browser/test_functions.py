import numpy as np
import pytest
from selenium.webdriver import Keys

import abf_core as abf
from tests.browser.page import PLOT


def expected(link):
    """The core's fit for a link, worked out without the dashboard."""
    text = abf.TARGETS[link["target"]].text if link["target"] in abf.TARGETS else link["target"]
    domain = [float(end) for end in link.get("domain", "0,1").split(",")]
    sampling = {
        "spacing": link.get("spacing", "even"),
        "noise": float(link.get("noise", 0)),
        "seed": int(link.get("seed", 0)),
    }
    points = abf.sample_target(abf.parse(text), domain, int(link.get("n", 101)), **sampling)
    options = {name: float(link[name]) for name in ("width", "ridge") if name in link}
    options |= {"intercept": link.get("intercept") != "0", "effort": link.get("effort", "thorough")}
    return abf.fit(points.x, points.y, link["family"], int(link["count"]), domain=domain, **options)


def assert_draws_its_link(page):
    model = expected(page.link)
    assert page.meta == {
        "family": model.family,
        "count": model.count,
        "sse": pytest.approx(model.sse, rel=1e-9),
    }
    assert float(page.text("#sse").replace(",", "")) == pytest.approx(model.sse, rel=5e-3)
    assert float(page.text("#bic").replace(",", "")) == pytest.approx(model.bic, abs=0.051)
    assert page.text("#message") == ""


def test_it_opens_on_seven_adaptive_sigmoids_with_everything_in_view(page):
    page.open()
    model = expected({"target": "essay", "family": "adaptive-sigmoid", "count": 7})
    assert page.meta == {"family": "adaptive-sigmoid", "count": 7, "sse": pytest.approx(model.sse)}
    x, y = page.trace("Adaptive sigmoids")
    np.testing.assert_allclose(y, model.predict(x), atol=1e-5)
    assert len(page.find_all("#comparison tbody tr")) == len(abf.FAMILIES)
    for selector in ("html", "#controls", "#side"):
        assert page.js(
            "const e = document.querySelector(arguments[0]); return [e.scrollHeight - e.clientHeight, "
            "e.scrollWidth - e.clientWidth]",
            selector,
        ) == [0, 0]


@pytest.mark.parametrize(
    ("slider", "field", "value"),
    [
        ("target-name", "target", "polynomial"),
        ("family", "family", "gaussian"),
        ("count", "count", "9"),
        ("width", "width", "0.15"),
        ("ridge", "ridge", "1e-10"),
        ("n", "n", "125"),
        ("noise", "noise", "0.001"),
    ],
)
def test_each_slider_redraws_the_cores_fit(page, slider, field, value):
    page.open(family="sigmoid", count=8).slide(slider, Keys.RIGHT)
    assert page.link[field] == value
    assert_draws_its_link(page)


def test_the_other_controls_reach_the_fit(page):
    page.open(family="gaussian", count=8)
    page.choose("#target-name-list", "runge").choose("#family-list", "relu").choose("#spacing", "random")
    page.click("#new-sample").click("#intercept").type("#domain-to", "pi/2").type("#count-field", "12")
    assert page.link == {
        "v": "1",
        "task": "function",
        "target": "runge",
        "family": "relu",
        "count": "12",
        "intercept": "0",
        "domain": f"0,{np.pi / 2}",
        "spacing": "random",
        "seed": "1",
    }
    assert_draws_its_link(page)


def test_a_domain_may_pass_through_an_impossible_state(page):
    page.open(family="legendre").type("#domain-from", "2")
    assert "left to right" in page.text("#message")
    assert page.type("#domain-to", "3").link["domain"] == "2,3"
    assert_draws_its_link(page)


def test_a_drag_paints_on_its_way_and_is_one_step_of_back(page):
    page.open(family="legendre", count=5)
    page.js(
        f"window.seen = new Set(); {PLOT}.on('plotly_afterplot', () => seen.add({PLOT}.layout.meta.count))"
    )
    page.drag("#count", *((x, 0) for x in range(-115, -60, 2)))
    assert page.js("return seen.size") > 2
    assert page.link["count"] == page.find("#count [role=slider]").get_attribute("aria-valuenow")
    assert_draws_its_link(page)
    assert page.find("#budget").get_attribute("value") == page.link["count"]
    assert page.back().meta["count"] == 5
    assert page.find("#count [role=slider]").get_attribute("aria-valuenow") == "5"


def test_a_control_that_means_nothing_is_disabled_and_says_why(page):
    page.open(family="legendre")
    assert page.find("#width [role=slider]").get_attribute("data-disabled") is not None
    assert "not for this family" in page.text("#width-control")
    assert not page.find("#intercept").is_enabled()


def test_a_pause_commits_the_formula_and_leaves_the_text_alone(page):
    page.open(family="legendre").type("#target", "sin(9x)/x ", then="")
    page.until(lambda: page.link.get("target") == "sin(9x)/x")
    assert_draws_its_link(page.settle())
    assert "undefined at 1 point" in page.text("#notes")
    assert page.find("#target").get_attribute("value") == "sin(9x)/x "
    assert page.find_all(".formula mfrac")


@pytest.mark.parametrize(
    ("text", "cause"), [("sine(x)", "sin"), ("sqrt(-1-x)", "undefined everywhere"), ("<img src=x>", "")]
)
def test_a_bad_formula_keeps_the_plot_and_the_text(page, text, cause):
    before = page.open(family="legendre").meta
    page.type("#target", text)
    assert page.meta == before
    page.slide("count", Keys.RIGHT)
    assert page.meta["count"] == 8
    assert page.text("#message")
    assert cause in page.text("#message")
    assert not page.find_all("#message img")
    assert page.find("#target").get_attribute("value") == text
    assert_draws_its_link(page.slide("target-name", Keys.RIGHT))
    assert page.find("#target").get_attribute("value") == abf.TARGETS["polynomial"].text


def test_a_bad_link_says_what_is_wrong_over_a_good_plot(page):
    page.open(family="legendre", count=9999)
    assert "1 to 200" in page.text("#message")
    assert page.meta["count"] == 7


def test_the_comparison_is_the_cores_and_its_rows_select_and_pin(page):
    page.open(target="spike", family="legendre", count=13)
    points = abf.sample_target(abf.parse(abf.TARGETS["spike"].text))
    order = [row.get_attribute("data-family") for row in page.find_all("#comparison tbody tr")]
    assert order == [model.family for model in abf.compare(points.x, points.y, 13)]
    page.click("#fold-ranking").click("#row-fourier .pin").click("#row-adaptive-gaussian td")
    assert (page.meta["family"], page.meta["count"]) == ("adaptive-gaussian", 4)
    assert_draws_its_link(page)
    x, y = page.trace("Fourier")
    np.testing.assert_allclose(y, abf.fit(points.x, points.y, "fourier", 13).predict(x), atol=1e-5)


def test_rows_are_marked_stale_as_soon_as_a_control_moves(page):
    page.open(family="legendre")
    assert page.with_change(
        "change('count', 9); return document.getElementById('comparison').hasAttribute('data-stale')"
    )
    assert page.settle().find("#comparison").get_attribute("data-stale") is None


def test_reload_and_back_restore_the_screen_and_the_controls(page):
    first = page.open(family="cosine").meta
    second = page.type("#target", "x^2+|x-0.3|").meta
    third = page.choose("#family-list", "haar").meta
    assert page.reload().meta == third
    assert page.back().meta == second
    assert page.find("#family-list").get_attribute("value") == "cosine"
    assert page.back().meta == first
    assert page.find("#target").get_attribute("value") == abf.TARGETS["essay"].text


def test_copy_link_puts_the_address_on_the_clipboard(page):
    page.open(family="haar").slide("count", Keys.RIGHT).click("#open-data").click("#copy-link")
    page.find("#pasted").send_keys(Keys.CONTROL, "v")
    assert page.find("#pasted").get_attribute("value") == page.driver.current_url


def test_a_wild_fit_does_not_flatten_the_target(page):
    page.open(target="runge", n=21, family="legendre", count=21)
    assert float(page.text("#max-error")) == 59.8
    low, high = page.js(f"return {PLOT}.layout.yaxis.range")
    assert -0.2 < low < high < 1.2


def test_a_long_fit_shows_progress_and_can_be_cancelled(page):
    before = page.open(target="chirp", n=5000, noise=0.1, family="legendre", count=30, effort="live").meta
    page.with_change(
        """new MutationObserver(() => document.querySelector('#working progress')?.value
            && ((window.progressed = true), document.getElementById('cancel').click())
        ).observe(document.getElementById('status'), {childList: true, subtree: true, attributes: true});
        change('set', {family: 'adaptive-sinusoid', seed: 77})"""
    )
    page.until(lambda: page.js("return window.progressed"))
    assert page.settle().meta == before
