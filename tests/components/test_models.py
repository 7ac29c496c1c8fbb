"""Typed models, shapes, errors and extrapolation on the page."""

import base64
import csv
import io
import re
from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go
import pytest

import abf_core as abf
from components.state.function import FunctionScene
from components.tasks import TASKS, spec_of_link
from tests.components.test_panels import upload

X = np.arange(1.0, 21)
SIGMA = 0.02 * X
Y = 5 * np.exp(-X / 6) + 1 + SIGMA * np.random.default_rng(0).standard_normal(20)


def link(**parameters):
    return urlencode(parameters)


def values(packed):
    return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])


def trace(reply, name):
    return next(one for one in reply["figure"]["data"] if one["name"] == name)


@pytest.fixture
def lab(visitor):
    rows = "".join(f"{x},{y},{s}\n" for x, y, s in zip(X, Y, SIGMA, strict=True))
    return link(
        target="table", data=upload(visitor, f"t,<b>U</b>,err\n{rows}21,1,\n")["id"], x="t", y="<b>U</b>"
    )


@pytest.mark.parametrize(
    ("model", "family"), [("V x/(K + x)", "model"), ("michaelis-menten", "michaelis-menten")]
)
def test_a_link_with_a_model_shows_it_with_the_published_errors(visitor, model, family):
    query = link(target="enzyme", model=model)
    assert visitor.main(query)["figure"]["layout"]["meta"]["family"] == family
    assert re.findall(r"<td>(?:± )?([\d.]+)<", visitor.panel("errors", query)["html"]) == [
        "212.7",
        "6.9",
        "0.0641",
        "0.0083",
    ]
    assert "rate = 212.7 conc / (0.06412 + conc)" in visitor.panel("equation", query)["html"]


def test_the_ranking_is_the_librarys_and_lists_only_the_leading_laws(visitor):
    query = link(target="cars", model="b x^1.5; a ln(x - 9)", shape="1/(1+z^2)", effort="live")
    html = visitor.panel("comparison", query)["html"]
    rows = re.findall(r'data-family="([\w-]+)"', html)
    assert rows[0] == "model" and rows[-1] == "model-2" and "undefined here" in html
    assert len(set(rows) & set(abf.LAWS)) == 3 and {"shape", "adaptive-shape"} < set(rows)
    assert "★ Best BIC: b x^1.5" in visitor.panel("sizes", query)["html"]
    table = csv.DictReader(io.StringIO(visitor.panel("export", query, "comparison.csv")["file"]))
    bics, sample = {row["family"]: float(row["bic"]) for row in table}, visitor.scene(query).sample
    for model in abf.compare(sample.x, sample.y, effort="live"):
        assert bics[model.family] == pytest.approx(model.bic)


def test_the_first_screen_gains_nothing(visitor):
    slots = visitor.main()["slots"]
    assert (slots["plot-panels"], slots["own-model-control"], slots["own-shape-control"]) == ("", "", "")
    assert "errors" not in slots["centre-cards"]


def test_models_can_be_offered_edited_added_and_removed(visitor):
    def after(*changes):
        spec = spec_of_link(visitor.main("target=cars&family=legendre&count=4", *changes)["query"])
        return spec.family, spec.model, spec.pins, spec.count

    assert after(("family", "power"), ("family", "new-model")) == ("model", "a x^b", (), 4)
    two = ("model", "a x"), ("model", "a x; b x^2"), ("pin", "model-2")
    assert after(*two) == ("model-2", "a x; b x^2", ("model-2",), 4)
    assert after(*two, ("model", "a x")) == ("model", "a x", (), 4)
    assert after(*two, ("family", "legendre"), ("model", "")) == ("legendre", None, (), 4)
    assert after(("family", "new-shape"), ("slide:family", -1))[0] == "adaptive-shape"


@pytest.mark.parametrize(
    ("control", "text", "marked"),
    [
        ("model", "a x; b (x", "a x; b <mark>(</mark>"),
        ("shape", "k z", "<mark>k</mark>"),
        ("model", "+".join(f"b{k}x" for k in range(13)), "limit is 12"),
    ],
)
def test_a_bad_formula_is_pointed_at_and_the_last_plot_stays(visitor, control, text, marked):
    reply = visitor.main("target=cars&family=line", (control, text))
    assert marked in reply["message"] and reply["figure"]["layout"]["meta"]["family"] == "line"


@pytest.mark.parametrize("task", ["function", "density"])
def test_a_parameter_of_the_target_has_a_slider_that_changes_the_points(visitor, task):
    changes = (
        ("expression", "a + x^k"),
        ("value:k", "3"),
        ("typed-value:a", "1/400"),
        ("expression", "a + 2x^k"),
    )
    reply = visitor.main(f"task={task}&domain=0,1", *changes)
    scene = visitor.scene(reply["query"])
    assert scene.target.function(0.5) == 0.2525
    assert 'min="-0.01" max="0.01"' in reply["slots"]["expression-control"]
    assert 'value="a + 2x^k"' in reply["slots"]["expression-control"]
    assert scene.model.bic != visitor.scene(visitor.main(reply["query"], ("value:k", "1"))["query"]).model.bic


def test_a_target_that_was_readable_keeps_its_meaning(visitor):
    assert visitor.scene(link(target="asin(X) + T_2(x) + E")).target.function(0.0) == np.e - 1


def test_a_sigma_column_weights_the_fit_draws_error_bars_and_travels_in_the_link(visitor, lab):
    reply = visitor.main(lab, ("model", "a exp(-x/τ) + c"), ("sigma", "err"))
    expected = abf.fit_model(X, Y, "a exp(-x/τ) + c", weights=SIGMA**-2)
    assert reply["figure"]["layout"]["meta"]["sse"] == pytest.approx(expected.sse)
    assert values(trace(reply, "Points")["error_y"]["array"]) == pytest.approx(SIGMA)
    assert "1 with no σ above 0" in reply["slots"]["notes"] and "χ²" in reply["slots"]["readings"]
    assert visitor.scene(reply["query"]).other_columns == ("err",)
    assert (
        "<b>U"
        not in visitor.panel("equation", reply["query"])["html"]
        + visitor.panel("errors", reply["query"] + "&at=3")["html"]
    )


@pytest.mark.parametrize(
    "choice", ["model=a exp(-x/k)", "family=hill", "shape=|z|&count=3", "family=legendre&count=3"]
)
def test_the_script_repeats_a_weighted_fit_to_ln_y_on_an_interval(visitor, lab, choice):
    query, names = f"{lab}&{choice}&sigma=err&log_y=1&within=2,15&budget=3", {}
    exec(visitor.panel("export", query, "script.py")["file"], names)
    assert names["model"].sample.n == 14
    assert names["model"].bic == pytest.approx(visitor.scene(query).model.bic)


def test_extrapolation_in_dates(visitor):
    reply = visitor.main("target=co2&family=parabola", ("within-to", "1990"), ("at", "2020-06-01"))
    scene = visitor.scene(reply["query"])
    x, y = scene.points.x, scene.points.y
    seen = x <= 7305
    curve = np.polynomial.Polynomial.fit(x[seen], y[seen], 2)
    assert f'id="beyond">{np.sqrt(np.mean((y - curve(x))[~seen] ** 2)):.3g}<' in reply["slots"]["readings"]
    assert trace(reply, "Parabola")["x"][-1].startswith("2020-06-01")
    html = visitor.panel("errors", reply["query"])["html"]
    assert float(re.search('id="value-at">(.*?)<', html)[1]) == pytest.approx(curve(18414), abs=0.5)
    assert 'value="1990-01-01"' in html
    assert "dates such as" in visitor.main(reply["query"], ("at", "soon"))["message"]
    assert "two points" in visitor.main(reply["query"], ("within-from", "1989-12-31"))["message"]


def test_a_click_on_log_axes_lands_where_it_was_made(visitor):
    query, reach = "target=enzyme&family=line&log_axes=x,y", [0.02, 0.01]
    assert spec_of_link(visitor.main(query, ("tap", {"at": [-0.5, 2], "reach": reach}))["query"]).added == (
        0.3162,
        100,
    )
    on_first = {"at": np.log10([0.02, 76]).tolist(), "reach": reach}
    assert spec_of_link(visitor.main(query, ("tap", on_first))["query"]).removed_rows == (0,)


VIEWS = [
    name
    for name, panel in TASKS["function"].panels.items()
    if panel.scene is FunctionScene and name != "essay"
]


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "choice", ["family=power", "shape=max(0,1-|z|)&family=adaptive-shape", "family=legendre"]
)
def test_every_view_draws_or_explains_with_all_the_options_on(visitor, lab, view, choice):
    query = f"{lab}&{choice}&count=2&sigma=err&log_y=1&within=2,18&at=30&log_axes=x,y"
    query += "&band=1&prediction=1&effort=live&budget=4"
    assert go.Figure(visitor.main(query)["figure"]).layout.yaxis.type == "log"
    reply = visitor.panel(view, query)
    assert reply.get("html") or (choice == "family=power" and "Select a family" in reply["message"])


def test_a_failed_fit_says_so_by_the_plot(visitor):
    reply = visitor.main("target=sqrt(max(x - 0.4, 0))&model=a sqrt(x - b)&noise=0")
    assert "The fit did not converge" in reply["slots"]["notes"]


@pytest.mark.slow
@pytest.mark.parametrize("family", ["adaptive-sigmoid", "adaptive-gaussian", "adaptive-spline", "rational"])
@pytest.mark.parametrize("x", [0.055, 0.295, 0.535, 0.855])
def test_an_added_outlier_gets_no_spike_under_hubers_loss(visitor, family, x):
    clean = visitor.scene(f"v=1&loss=huber&family={family}").model
    outlier = float(clean.predict(x)) + np.ptp(clean.sample.y) * (0.6 if x < 0.5 else -0.6)
    fit = visitor.scene(f"v=1&added={x},{outlier}&loss=huber&family={family}").model
    assert abs(fit.predict(x) - clean.predict(x)) < 0.1 * np.ptp(clean.sample.y)


def test_the_origin_of_dates_is_in_the_notes_the_table_and_the_files(visitor):
    rows = "".join(f"2020-03-{day:02},{20 * np.exp(0.2 * day)}\n" for day in range(1, 16))
    data = upload(visitor, f"date,cases\n{rows}")["id"]
    query = link(target="table", data=data, x="date", y="cases", model="a exp(k x)")
    assert "18322 is 2020-03-01" in visitor.main(query)["slots"]["notes"]
    assert "x less 18322" in visitor.panel("errors", query)["html"]
    for name in ("parameters.csv", "coefficients.csv"):
        *_, last_row = csv.DictReader(io.StringIO(visitor.panel("export", query, name)["file"]))
        assert "x_origin" in last_row.values()
        assert float(last_row["value"]) == 18322
