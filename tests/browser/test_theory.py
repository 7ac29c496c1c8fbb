"""Losses, penalties and their views, as a lecturer uses them."""

import time

import pytest
from selenium.webdriver import Keys


def test_a_robust_loss_frees_the_curve_from_a_clicked_outlier(page):
    page.open("target=sin(7x)&noise=0.1&n=41&family=bspline&count=8&added=0.45,9&effort=live")
    pulled = float(page.text("#max-error"))
    assert float(page.choose("#loss", "huber").text("#max-error")) < pulled / 5
    assert page.text("#sort-sse") == "Huber"
    time.sleep(0.4)  # or Back would take both choices as one gesture
    page.choose("#loss", "max")
    assert not page.find_all("#bic") and not page.find("#best-size").is_enabled()
    assert page.back().link["loss"] == "huber"
    page.assert_same_as_a_fresh_load()


def test_the_penalty_has_a_menu_a_slider_and_an_automatic_choice(page):
    page.open("target=sin(7x)&noise=0.2&n=30&family=gaussian&count=25&effort=live").click("#auto-penalty")
    chosen = float(page.text("#strength"))
    assert page.link["ridge"] == "auto" and page.click("#draws").trace("Posterior draws")
    assert float(page.slide("ridge", Keys.RIGHT).link["ridge"]) == pytest.approx(3 * chosen, rel=0.9)
    page.choose("#penalty", "lasso").slide("ridge", Keys.HOME, Keys.END)
    assert "ridge" not in page.link and page.text("#parameters + small") == "1.0 effective"
    assert page.console_errors() == []


def test_the_kernel_follows_its_slider_and_the_views_fit_a_phone(page):
    page.resize(390, 844)
    page.open("target=runge&family=legendre&count=11&n=11&views=kernel,convergence,descent&effort=live")
    assert "29.9" in page.text("#kernel")
    page.find("[id='kernel.at']").send_keys(Keys.HOME, *[Keys.RIGHT] * 6)
    assert "Sum of sizes 29.9" in page.settle().text("#kernel")
    assert page.js("return document.documentElement.scrollWidth") <= 390
