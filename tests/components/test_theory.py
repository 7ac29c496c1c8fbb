"""Losses, penalties and the views of theory on the page."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest

import abf_core as abf
from abf_core.losses import LOSSES
from components.tasks import TASKS, spec_of_link
from tests.components.test_models import trace, values
from tests.components.test_panels import upload

NOISY = "target=sin(7x)&noise=0.1&n=40&effort=live"
VIEWS = ["convergence", "kernel", "path", "learning", "descent"]


def measure(visitor, name, query):
    return TASKS["function"].measures[name](visitor.scene(query))


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
def test_the_fit_the_reading_the_ranking_and_the_chart_follow_the_loss(visitor, loss):
    query = f"{NOISY}&family=bspline&count=7&added=0.5,9&loss={loss}&comparison.sort=bic"
    sample = visitor.scene(query).sample
    fits = abf.compare(sample.x, sample.y, 7, loss=loss, domain=(0, 1), effort="live")
    mine = next(model for model in fits if model.family == "bspline")
    assert f'id="sse">{mine.loss_value:.3g}<' in visitor.main(query)["slots"]["readings"]
    html = visitor.panel("comparison", query)["html"]
    assert re.findall(r'data-family="([\w-]+)"', html) == [model.family for model in fits]
    assert ("ΔBIC" in html) == (loss != "max")
    chart = visitor.panel("sizes", query)["figures"]["sse-by-size"]
    assert values(chart["data"][-1]["y"]) == pytest.approx([mine.loss_value], rel=1e-5)


def test_a_formula_gets_its_minimax_fit_over_the_interval_however_few_the_points(visitor):
    query, names = "target=abs(x)&domain=-1,1&family=chebyshev&count=11&loss=max&n=5", {}
    marks = trace(visitor.main(query), "Largest error, reached 13 times")
    assert np.abs(values(marks["y"])) == pytest.approx(0.0278451, rel=1e-4)
    exec(visitor.panel("export", query, "script.py")["file"], names)
    assert names["model"].max_error == pytest.approx(0.0278451, rel=1e-4)
    assert "whole interval" not in visitor.main("target=1/x&loss=max&family=legendre")["slots"]["notes"]


def test_an_interpolant_shows_its_error_between_the_points(visitor):
    chart = visitor.main("target=runge&family=legendre&count=11&n=11")["figure"]
    [error] = [one for one in chart["data"] if one.get("meta") == "error curve"]
    assert np.abs(values(error["y"])).max() == pytest.approx(1.916, rel=1e-3)
    assert chart["layout"]["yaxis2"]["range"][1] > 1.916


def test_one_familys_dive_does_not_flatten_the_chart(visitor):
    query = "target=abs(x)&domain=-1,1&family=chebyshev&count=20&n=200&spacing=chebyshev&effort=live"
    low, high = visitor.panel("sizes", query)["figures"]["sse-by-size"]["layout"]["yaxis"]["range"]
    assert high - low < 14


def test_the_penalty_control_keeps_its_kind_and_each_family_its_own_penalty(visitor):
    start = f"{NOISY}&family=gaussian&count=30&ridge=1"
    reply = visitor.main(start, ("penalty", "lasso"))
    assert (spec_of_link(reply["query"]).ridge, spec_of_link(reply["query"]).lasso) == (0, "auto")
    assert float(reply["sliders"]["ridge"]["text"]) == pytest.approx(
        visitor.scene(reply["query"]).model.strength, rel=0.05
    )
    spec = spec_of_link(visitor.main(reply["query"], ("slide:ridge", 0), ("slide:ridge", 20))["query"])
    assert spec.lasso > 0 and not spec.ridge
    adaptive = visitor.main(start, ("family", "adaptive-gaussian"), ("count", 3))["query"]
    assert visitor.scene(adaptive).model.strength == 0
    assert visitor.scene(visitor.main(adaptive, ("ridge", 0.5))["query"]).model.strength == 0.5
    assert "one penalty" in visitor.main("ridge=1&lasso=1")["message"]


def test_posterior_draws_and_given_knots(visitor):
    reply = visitor.main(f"{NOISY}&family=bspline&ridge=auto&draws=1", ("knots", "0.2, 1/2 0.5"))
    assert reply["figure"]["layout"]["meta"]["count"] == 7
    assert np.isnan(values(trace(reply, "Posterior draws")["y"])).sum() == 12
    assert (
        "selected"
        in re.search(
            r'<tr class="([^"]*)" id="row-bspline',
            visitor.panel("comparison", reply["query"] + "&budget=best")["html"],
        )[1]
    )
    assert "inside the domain" in visitor.main(reply["query"], ("knots", "3"))["message"]


@pytest.mark.parametrize(
    ("query", "name", "rate"),
    [
        ("target=abs(x)&domain=-1,1&family=chebyshev&loss=max", "algebraic_rate", 1),
        ("target=|x|^3&domain=-1,1&family=legendre", "algebraic_rate", 3),
        ("target=runge&family=chebyshev", "geometric_rate", (1 + 26**0.5) / 5),
        ("target=exp(x)&family=relu", "algebraic_rate", 2),
    ],
)
def test_measured_rates_are_those_of_theory(visitor, query, name, rate):
    assert measure(visitor, name, query) == pytest.approx(rate, rel=0.08)


def test_the_paths_lowest_error_is_near_the_automatic_choice(visitor):
    query = f"{NOISY}&n=200&family=bspline&count=30&smoothing=auto"
    assert 0.1 < measure(visitor, "best_strength", query) / measure(visitor, "strength", query) < 10


def test_the_error_peaks_near_p_equals_n_unless_there_is_a_ridge(visitor):
    query = f"{NOISY}&family=sigmoid"
    chart = visitor.panel("descent", query)["figures"]["descent"]
    sizes, errors = (values(chart["data"][1][axis]) for axis in "xy")
    assert (
        abs(sizes[errors.argmax()] - chart["layout"]["shapes"][0]["x0"]) <= 2
        and errors[-1] < errors.max() / 3
    )
    assert measure(visitor, "descent_peak", query + "&ridge=0.01") < errors.max() / 10


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "query",
    [
        "target=cars&family=legendre&count=4&lasso=auto",
        "target=enzyme&family=adaptive-relu&count=1&loss=absolute",
        "target=co2&family=bspline&knots=0,5000&smoothing=auto",
        "target=sqrt(x-0.3)&family=rational&count=2&pins=line,step",
        "target=0&family=step&count=1&n=2&intercept=0",
        "target=square&family=fourier&loss=max",
    ],
)
def test_every_view_draws_valid_figures_or_offers_a_way_on(visitor, view, query):
    reply = visitor.panel(view, query + "&effort=live")
    assert "offer" in reply["html"] or all(go.Figure(chart).data for chart in reply["figures"].values())
    assert "nan" not in reply["html"].lower()


def test_a_dropped_point_under_an_odd_root_points_to_cbrt(visitor):
    assert "cbrt(x)" in visitor.main("target=x^(1/3)&domain=-1,1&family=legendre")["slots"]["notes"]


def test_other_losses_have_a_limit_of_rows(visitor):
    rows = "".join(f"{k},{k % 7}\n" for k in range(10_001))
    query = f"target=table&data={upload(visitor, rows)['id']}&family=legendre"
    assert "10,000 points" in visitor.main(query, ("loss", "huber"))["message"]
