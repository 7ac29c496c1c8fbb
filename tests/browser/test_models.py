"""From a lab table to a formula with error bars, as a student does it."""

import numpy as np
import pytest
from selenium.webdriver import Keys

import abf_core as abf


def test_a_table_becomes_a_formula_with_errors_that_its_link_repeats(page, tmp_path):
    t, sigma = np.arange(0.0, 30), np.linspace(0.02, 0.1, 30)
    volts = 5 * np.exp(-t / 8) + np.random.default_rng(0).normal(0, sigma)
    np.savetxt(
        path := tmp_path / "rc.csv",
        np.c_[t, volts, sigma],
        delimiter=",",
        header="time,volts,err",
        comments="",
    )
    page.open("effort=live").upload(path).choose("#sigma", "err").choose("#family-list", "new-model")
    page.type("#model", "U exp(-x/τ)").type("#at", "40").click("#prediction")
    expected = abf.fit_model(t, volts, "U exp(-x/τ)", weights=sigma**-2)
    assert page.meta["sse"] == pytest.approx(expected.sse)
    assert page.find("#equation [role=math]").accessible_name == expected.equation("time", "volts")
    assert float(page.text("#value-at")) == pytest.approx(expected.predict(40), rel=0.02)
    assert "selected" in page.find("#row-model").get_attribute("class")

    page.type("#model", "U exp(-x/τ")
    assert page.text("#message mark") == "(" and page.meta["sse"] == pytest.approx(expected.sse)
    assert page.find("#model").get_attribute("value") == "U exp(-x/τ"
    page.type("#model", "U exp(-x/τ) + c").type("#within-to", "15").click("#log-axis-y")
    assert page.text("#parameters") == "3" and page.text("#beyond")
    page.assert_same_as_a_fresh_load()
    assert page.console_errors() == []


def test_a_parameter_of_the_target_slides(page):
    page.open("family=legendre&count=3").type("#target", "x^k")
    page.find("#value-k").send_keys(*[Keys.RIGHT] * 10)
    assert page.settle().link["values"] == "k:2" and page.meta["sse"] < 1e-20
    assert page.type("#typed-value-k", "30").find("#value-k").get_attribute("value") == "30"


def test_a_shape_has_its_slider_rank_and_network(page):
    page.open("target=runge&count=3").choose("#family-list", "new-shape").slide("family", Keys.RIGHT)
    page.type("#count-field", "1")
    assert page.meta["family"] == "adaptive-shape" and page.text("#row-adaptive-shape td") == "1"
    page.click("#open-views").click("#open-network")
    assert len(page.find_all(".network .unit")) == 1
    assert page.click("#remove-shape").meta["family"] == "adaptive-sigmoid"
