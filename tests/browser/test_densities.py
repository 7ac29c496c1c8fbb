import numpy as np
import pytest
from selenium.webdriver import Keys

import abf_core as abf
from abf_core.density import silverman_bandwidth


@pytest.mark.parametrize(
    ("slider", "changes"),
    [
        ("target-name", {"target": "beta"}),
        ("family", {"basis": "exponential"}),
        ("count", {"level": 5}),
        ("pieces", {"pieces": 2}),
        ("n", {"n": 300}),
        ("bandwidth", {"share": 1.4}),
    ],
)
def test_each_slider_redraws_the_cores_density(page, slider, changes):
    page.open(task="density", count=4, method="kde").slide(slider, Keys.RIGHT)
    options = {"target": "normal", "n": 200, "share": 1, "level": 4} | changes
    truth = abf.true_density(options.pop("target"))
    x = truth.sample(options.pop("n"))
    bandwidth = options.pop("share") * silverman_bandwidth(x)
    model = abf.fit_density(x, domain=truth.domain, method="kde", bandwidth=bandwidth, **options)
    assert page.meta == {
        "family": model.basis,
        "count": model.level,
        "pieces": len(model.pieces),
        "bic": pytest.approx(model.bic),
    }
    assert float(page.text("#score")) == pytest.approx(-model.bic / 2, abs=0.006)


def test_a_real_sample_gets_the_librarys_default_fit(page):
    page.open().click("#task-density").choose("#target-name-list", "faithful")
    model = abf.fit_density(abf.read_table("assets/samples/faithful.csv").column("eruptions").values)
    assert page.meta["bic"] == pytest.approx(model.bic)
    assert "Härdle" in page.text("#expression-control")
    assert len(page.find_all("#comparison tbody tr")) == 6


def test_a_negative_series_is_shaded_and_the_kl_fit_is_one_click_away(page):
    page.open(task="density", method="l2", count=2, normalise=0)
    assert min(page.trace("Negative")[1]) == pytest.approx(-0.1145, abs=5e-5)
    x, y = page.click("#show-kl").trace("Polynomials")
    np.testing.assert_allclose(y, abf.project_density("normal", level=2, normalise=False).pdf(x), atol=1e-6)
    assert "Negative" not in page.text("#legend")


def test_a_negative_formula_is_refused_and_the_plot_stays(page):
    before = page.open(task="density").meta
    assert page.type("#target", "x").meta == before
    assert "negative" in page.text("#message")


def test_the_conditional_and_convergence_views_follow_their_controls(page):
    page.open(task="density", views="conditional,convergence").choose("[id='conditional.source']", "fork")
    assert page.find_all("#conditional .hm image")
    page.find("[id='convergence.size']").send_keys(Keys.RIGHT)
    assert "With 100 points" in page.settle().text("#convergence")
