import base64
import csv
import io
import re

import numpy as np
import plotly.graph_objects as go
import pytest

import abf_core as abf
from components.replies.main_plot import main_reply
from components.replies.requests import MainRequest, UploadRequest
from components.replies.uploads import upload_reply
from components.runtime.work import TableNeeded, Work
from components.tasks import TASKS, spec_of_link
from components.ui.figures import packed, thinned
from components.ui.panels.densities.main_plot import divergences
from tests.core.spreadsheet_model import calculate

ALWAYS_OPEN = {
    name: [
        p.name
        for p in task.panels.values()
        if p.wanted or not p.menu or (p.name, name) == ("sizes", "function")
    ]
    for name, task in TASKS.items()
}
SCREENS = [
    *(f"family={name}&count=5&parts=1&band=1&pins=relu,haar&noise=0.1" for name in abf.FAMILIES),
    *(
        f"task={task}&target={name}&count=3"
        for task in ALWAYS_OPEN
        for group in TASKS[task].scene.target_groups.values()
        for name in group
    ),
    *(
        f"task=density&family=cosine&method={method}&count=3&pieces=2&parts=1&pins=exponential"
        for method in ("ml", "kde", "kl", "l2")
    ),
    "family=legendre&count=200&n=5&present=1",
    "family=step&count=1&intercept=0&target=0",
    "family=bspline&ridge=1&target=tan(5x)&n=2",
    "task=density&n=5",
    "task=density&target=drawing&drawn=0,0,1,3,0&added=0.1,0&removed=3",
]


def upload(visitor, text, name="mine.csv"):
    contents = "data:," + base64.b64encode(text.encode()).decode()
    return upload_reply(UploadRequest(name=name, contents=contents), visitor.work, visitor.library)["table"]


@pytest.mark.slow
@pytest.mark.parametrize("query", SCREENS)
def test_every_screen_draws_valid_figures(visitor, query):
    reply = visitor.main(query)
    assert reply["message"] == ""
    figures = [reply["figure"]]
    for name in ALWAYS_OPEN[spec_of_link(query).task]:
        figures += visitor.panel(name, query)["figures"].values()
    assert len(figures) > 1
    assert all(go.Figure(figure).data for figure in figures)


@pytest.mark.parametrize("name", ["conditional", "convergence"])
@pytest.mark.parametrize(
    "rest", ["", "&target=rivers&family=cosine&conditional.source=wave&conditional.fit=average"]
)
def test_the_density_views_draw_valid_figures(visitor, name, rest):
    figures = visitor.panel(name, f"task=density{rest}")["figures"]
    assert [bool(go.Figure(figure).data) for figure in figures.values()] == [True, True]


def test_the_selected_row_is_the_very_fit_that_is_drawn(visitor):
    query = "family=gaussian&count=9&width=0.3"
    rows = csv.DictReader(io.StringIO(visitor.panel("export", query, "comparison.csv")["file"]))
    assert {row["family"]: float(row["sse"]) for row in rows}["gaussian"] == visitor.main(query)["figure"][
        "layout"
    ]["meta"]["sse"]


def test_the_comparison_says_what_bic_means_without_noise(visitor):
    said = [
        "only a size penalty" in visitor.panel("comparison", f"count=1&noise={noise}")["html"]
        for noise in (0, 0.1)
    ]
    assert said == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "panel"),
    [
        ("target=kink&count=3", "comparison"),
        ("target=kink&count=3", "sizes"),
        ("task=density&target=claw", "levels"),
    ],
)
def test_slices_add_up_to_the_same_reply_and_are_never_ranked_early(visitor, in_slices, query, panel):
    replies = in_slices(panel, query)
    assert len(replies) > 5
    assert replies[-1] == visitor.panel(panel, query)
    partial = [html for reply in replies if "computing…" in (html := reply.get("html", ""))]
    assert not any(re.search('class="[^"]*best|★', html) for html in partial)


def test_a_table_opens_only_for_its_key_and_is_asked_for_when_lost(visitor, fresh_resources):
    table = upload(visitor, "a,b\n1,2\n2,5\n3,3\n")
    request = MainRequest(query=f"target=table&data={table['id']}&family=step&count=1")
    keys = {table["id"]: table["key"]}
    with pytest.raises(TableNeeded):
        main_reply(request, Work(fresh_resources, keys), visitor.library)
    first = main_reply(request, Work(fresh_resources, sent=table["packed"]), visitor.library)
    assert main_reply(request, Work(fresh_resources, keys), visitor.library) == first
    with pytest.raises(TableNeeded):
        main_reply(request, Work(fresh_resources, {table["id"]: "guess"}), visitor.library)


def test_names_from_a_file_stay_text_everywhere(visitor):
    name = "<b>'''\"\"\"+x"
    table = upload(visitor, 'x,"{}"\n1,2\n2,5\n3,3\n'.format(name.replace('"', '""')), "<i>.csv")
    query = f"target=table&data={table['id']}&family=legendre&count=2"
    reply = visitor.main(query)
    markup = "".join([*reply["slots"].values(), visitor.panel("data", query)["html"]])
    assert "&lt;b&gt;&#39;" in markup
    assert "<b>'" not in markup
    assert "<i>.csv" not in markup
    assert reply["figure"]["layout"]["yaxis"]["title"]["text"].startswith("&lt;b&gt;")


@pytest.mark.parametrize(
    "query",
    [
        "target=sin(9x)/x&count=2&noise=0.1&seed=3&spacing=random&intercept=0&width=0.05",
        "target=nile&family=legendre&count=20&ridge=0.1&added=1900,300&removed=4",
        "target=co2&family=fourier&count=5&width=365.25",
        "target=drawing&drawn=1,3,2&family=relu",
        "task=density&method=kde&bandwidth=0.3&pieces=2",
        "task=density&target=galaxies&family=cosine",
        "task=density&target=drawing&drawn=1,3,2&method=l2&normalise=0",
    ],
)
def test_the_script_repeats_the_screen(visitor, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    points = "points.csv" if "density" in query else "residuals.csv"
    (tmp_path / points).write_text(visitor.panel("export", query, points)["file"])
    names = {}
    exec(visitor.panel("export", query, "script.py")["file"], names)
    np.testing.assert_array_equal(names["model"].coefficients, visitor.scene(query).model.coefficients)


def test_the_curve_and_coefficient_files_hold_the_fit(visitor):
    query = "target=co2&family=gaussian&count=3"
    model = visitor.scene(query).model
    curve = abf.read_table(visitor.panel("export", query, "curve.csv")["file"].encode())
    assert curve.column("date").is_date
    np.testing.assert_allclose(curve.column("fit").values, model.predict(curve.column("date").values))
    rows = list(csv.DictReader(io.StringIO(visitor.panel("export", query, "coefficients.csv")["file"])))
    assert [float(row["weight"]) for row in rows] == model.coefficients.tolist()
    assert [float(row["centre"]) for row in rows[1:]] == model.centres.tolist()


def test_a_spreadsheet_formula_over_dates_takes_the_spreadsheets_dates(visitor):
    html = visitor.panel("export", "target=co2&family=legendre&export.form=spreadsheet")["html"].unescape()
    expected = visitor.scene("target=co2&family=legendre").model.predict([np.datetime64("1990-06-02")])
    np.testing.assert_allclose(calculate(re.search(">(=.*?)</pre>", html)[1], [33026]), expected)


def test_a_formula_past_the_limit_says_so_and_offers_the_python(visitor):
    html = visitor.panel("export", "family=gaussian&count=150&export.form=formula")["html"]
    assert "2,000" in html
    assert "Show the Python" in html


def test_a_link_too_long_for_a_qr_code_says_so(visitor):
    assert "<svg" in visitor.panel("share", "count=1")["html"]
    rows = "\n".join(f"{x},{y}" for x, y in np.random.default_rng(0).random((400, 2)))
    assert (
        "too many for a QR code"
        in visitor.panel("share", f"target=table&data={upload(visitor, rows)['id']}")["html"]
    )


@pytest.mark.parametrize(
    "values", [[0, 0.3, 1], [1e9, 1e9 + 0.3, 1e9 + 1], [0, 3e-61, 1e-60], [0, 3e59, 1e60]]
)
def test_packing_loses_nothing_that_could_show(values):
    data = packed(values)
    np.testing.assert_allclose(
        np.frombuffer(base64.b64decode(data["bdata"]), data["dtype"]),
        values,
        rtol=0,
        atol=1e-5 * np.ptp(values),
    )


def test_thinning_keeps_an_outlier():
    y = np.zeros(100_000)
    y[54_321] = 9
    assert 54_321 in thinned(np.arange(len(y)), y)


def test_distances_do_not_depend_on_the_targets_own_mass(visitor):
    query = "task=density&target=9exp(-x)&method=kl&count=2&normalise="
    assert (
        visitor.panel("comparison", query + "0")["html"] == visitor.panel("comparison", query + "1")["html"]
    )
    scenes = [visitor.scene(query + flag) for flag in "01"]
    assert divergences(scenes[0], scenes[0].model) == pytest.approx(divergences(scenes[1], scenes[1].model))


def test_a_table_of_one_column_opens_the_density_task(visitor):
    reply = visitor.main("family=haar", ("table", upload(visitor, "v\n1.5\n2\n4\n4.5\n")))
    assert reply["figure"]["layout"]["meta"]["bic"] == pytest.approx(abf.fit_density([1.5, 2, 4, 4.5]).bic)


@pytest.mark.parametrize("task", ["function", "density"])
def test_edits_keep_two_points_and_leave_out_those_beyond_the_domain(visitor, task):
    query = f"task={task}&target=x&count=1&n=3&added=7,1,0.25,1&removed=0"
    assert visitor.scene(query).points.origins.tolist() == [1, 2, -2]
    assert "two points" in visitor.main(query + ",1,2")["message"]
