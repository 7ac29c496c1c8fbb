"""The page does not freeze, lie or lose work when the network or the browser lets it down."""

import time

import pytest
from selenium.webdriver import Keys

ALL = (Keys.CONTROL, "a", Keys.NULL)


def press(page, slider, *keys):
    page.find(f"#{slider} [role=slider]").send_keys(*keys)


@pytest.mark.parametrize("pause", [0.2, 0.5])
def test_going_back_in_mid_computation_leaves_no_panel_on_the_other_target(page, pause):
    first = page.open(seed=round(2010 * pause), count=3).shown()
    press(page, "target-name", Keys.RIGHT)
    time.sleep(pause)
    assert page.slide("target-name", Keys.LEFT).shown() == first


def test_a_sign_in_page_is_named_and_the_page_carries_on_after_it(page, network):
    page.open(family="legendre", count=3)
    network.fault = "sign-in"
    press(page, "count", Keys.RIGHT)
    page.until(lambda: "sign-in" in page.text("#status"))
    network.mend()
    assert (page.settle().meta["count"], page.link["count"], page.text("#status")) == (4, "4", "")


def test_a_browser_that_refuses_to_write_the_history_gets_the_address_later(page):
    page.open(family="legendre", count=3)
    page.js(
        "history.pushState = history.replaceState = () => { throw new DOMException('', 'SecurityError') }"
    )
    assert page.slide("count", Keys.RIGHT).slide("count", Keys.RIGHT).meta["count"] == 5
    page.js("delete history.pushState; delete history.replaceState")
    page.until(lambda: page.link["count"] == "5")


def test_a_reply_that_arrives_after_back_is_dropped(page, network):
    page.open(family="legendre", count=3).choose("#family-list", "cosine")
    network.delay = (0.4, 0.4)
    press(page, "count", Keys.RIGHT)
    page.back()
    assert (page.meta["family"], page.meta["count"]) == (page.link["family"], 3) == ("legendre", 3)


def test_a_click_in_a_stale_ranking_keeps_the_last_count(page, network):
    page.open(family="legendre", count=6)
    network.delay = (0.4, 0.4)
    press(page, "count", Keys.RIGHT)
    assert page.click("#row-cosine .choose").meta["count"] == 7


def test_copy_link_straight_after_typing_has_the_new_formula(page):
    page.open(family="legendre", views="data").find("#target").send_keys(*ALL, "cos(5x)")
    page.find("#copy-link").click()  # its notice is gone before the panels settle
    page.until(lambda: page.js("return document.querySelector('#copied')"))
    page.settle().find("#pasted").send_keys(Keys.CONTROL, "v")
    assert "target=cos%285x%29" in page.find("#pasted").get_attribute("value")


def test_a_frozen_server_is_noticed_soon_and_a_reload_keeps_what_was_typed(page, network):
    page.open(family="legendre", count=3)
    network.fault = "frozen"
    page.find("#target").send_keys(*ALL, "cos(5x)", Keys.ENTER)
    press(page, "count", Keys.RIGHT)
    page.until(lambda: "not answering" in page.text("#status"), seconds=10)
    page.until(lambda: "unsent" in page.driver.current_url)
    link = page.driver.current_url
    page.driver.get("about:blank")
    network.mend()
    assert (page.open(link).meta["count"], page.link["target"]) == (4, "cos(5x)")
    assert "unsent" not in page.driver.current_url


def test_choosing_a_target_mends_an_emptied_formula_field(page):
    page.open(family="legendre").type("#target", "").choose("#target-name-list", "chirp").type(
        "#domain-to", "2"
    )
    field = page.find("#target")
    assert (field.get_attribute("value"), field.get_attribute("aria-invalid")) == ("sin(30x^2)", "false")
    assert (page.link["domain"], page.text("#message")) == ("0,2", "")


def test_a_refused_choice_is_put_back(page):
    page.open(family="legendre", count=3).type("#count-field", "999")
    assert "Legendre" in page.text("#message")
    assert page.find("#count-field").get_attribute("value") == "3"
