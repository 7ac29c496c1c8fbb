"""What the page says and hands out is true of what it shows."""

import base64
import csv
import re

import numpy as np
import pytest

import abf_core as abf
from components.replies.main_plot import main_reply
from components.replies.requests import MainRequest, UploadRequest
from components.replies.uploads import upload_reply
from components.runtime.packed_tables import pack, unpack
from components.runtime.work import Work
from components.ui.panels.densities import convergence
from components.ui.panels.densities.comparison import merits

FAITHFUL = "task=density&target=faithful"
STAFF = "id,age,salary,score,name\n" + "".join(
    f"{9001 + k},{20 + k},{77_000 + k},{k * 7 % 11},P{k}\n" for k in range(30)
)


def words(markup):
    return " ".join(re.sub(r'<div class="popover".*?</div>|<[^>]+>', " ", markup).split())


def values(packed):
    return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])


def traces(reply):
    return {trace["name"]: trace for trace in reply["figure"]["data"]}


def opened(visitor, text, query="family=legendre&count=2"):
    contents = "data:," + base64.b64encode(text.encode()).decode()
    table = upload_reply(UploadRequest(name="t.csv", contents=contents), visitor.work, visitor.library)[
        "table"
    ]
    return visitor.main(query, ("table", table))


def rows_of(visitor, query, name):
    return list(csv.DictReader(visitor.panel("export", query, name)["file"].splitlines()))


def test_each_reading_says_which_curve_it_describes_and_the_plain_fit_is_one_click_away(visitor):
    average, plain = visitor.main(FAITHFUL), visitor.main(FAITHFUL, ("average", False))
    model = visitor.scene(FAITHFUL).model
    assert f"{model.log_likelihood:.1f} average" in words(average["slots"]["readings"])
    assert f"{model.bic:.1f} plain fit" in words(average["slots"]["readings"])
    assert f"{model.plain.log_likelihood:.1f}" in words(plain["slots"]["readings"])
    dashed = next(trace for name, trace in traces(average).items() if name.startswith("Plain fit"))
    np.testing.assert_array_equal(values(dashed["y"]), values(plain["figure"]["data"][-1]["y"]))


@pytest.mark.slow
@pytest.mark.parametrize("rest", ["", "&pieces=2", "&count=4&pieces=bic", "&count=9", "&target=precip"])
def test_the_lowest_bic_is_never_above_the_one_on_screen(visitor, rest):
    lowest = re.search(r"Lowest BIC.*BIC ([\d,.]+),", visitor.panel("levels", FAITHFUL + rest)["html"])[1]
    assert float(lowest.replace(",", "")) <= visitor.scene(FAITHFUL + rest).model.bic + 0.05


def test_taking_over_the_level_keeps_the_pieces_and_reset_gives_both_back(visitor):
    query = visitor.main(FAITHFUL, ("slide:count", 3))["query"]
    assert visitor.scene(query).model.splits == visitor.scene(FAITHFUL).model.splits != ()
    assert visitor.main(query, ("count", None))["query"] == visitor.main(FAITHFUL)["query"]


def test_a_projections_level_is_not_said_to_be_by_bic(visitor):
    assert "by BIC" not in words(visitor.main("task=density&method=kl")["slots"]["count-control"])


def test_the_ranked_baselines_are_the_drawn_ones(visitor):
    scene = visitor.scene(FAITHFUL)
    drawn = traces(visitor.main(FAITHFUL, ("pin", "gaussian")))
    assert len(values(drawn["Histogram"]["y"])) == merits(scene)[0]["histogram"].parameters
    x, y = (values(drawn["Gaussian"][axis]) for axis in "xy")
    np.testing.assert_allclose(y[1:-1], abf.density.fit_gaussian(scene.points.x).pdf(x[1:-1]), rtol=1e-5)


@pytest.mark.parametrize("target", ["faithful", "galaxies"])
def test_the_convergence_view_ends_on_the_plain_fit_on_screen(visitor, target):
    scene = visitor.scene(f"task=density&target={target}")
    x = scene.points.x
    np.testing.assert_allclose(convergence.both_fits(scene, len(x))[0].pdf(x), scene.model.plain.pdf(x))
    assert convergence.gap(scene, len(x)) < convergence.gap(scene, 20)


def test_the_conditional_view_follows_the_domain_and_tells_slices_apart(visitor):
    days = np.datetime64("2024-01-01") + np.arange(200).astype("timedelta64[D]")
    rows = "".join(f"{day},{1900 + k / 100},{k % 17 + k / 10}\n" for k, day in enumerate(days))
    query = opened(visitor, "day,year,v\n" + rows, "task=density")["query"] + "&x=v&domain=5,20"
    layout = visitor.panel("conditional", query)["figures"]["conditional"]["layout"]
    assert (layout["xaxis"]["type"], layout["yaxis"]["range"]) == ("date", [5, 20])
    for parent, start in (("day", "2024-"), ("year", "1,?90")):
        links = (f"{query}&conditional.parent={parent}&conditional.at={at}" for at in range(60, 64))
        shown = {
            re.search(f"parent is ({start}\\S+),", visitor.panel("conditional", q)["html"])[1] for q in links
        }
        assert len(shown) == 4


def test_the_conditional_view_and_the_main_plot_show_the_same_data(visitor):
    query = visitor.main("task=density", ("show", "conditional"))["query"]
    assert "target=faithful" in query
    assert "target=fork" in visitor.main(query, ("conditional.source", "fork"))["query"]
    stored = "task=density&views=conditional&conditional.source=fork&conditional.size=1"
    assert "The main plot shows Normal" in visitor.panel("conditional", stored)["html"]


def test_a_heap_and_a_far_value_leave_the_rest_in_sight(visitor):
    x = [*np.random.default_rng(0).lognormal(0, 0.5, 100), *[0] * 200, 1e9]
    reply = opened(visitor, "v\n" + "\n".join(map(str, x)))
    layout = reply["figure"]["layout"]
    assert layout["xaxis"]["range"][1] < 10 and layout["yaxis"]["range"][1] < 1
    assert "66%" in layout["annotations"][0]["text"]
    assert re.search("Only one column.*200 values are 0.*1 far value", words(reply["slots"]["notes"]))


def test_the_band_explains_itself(visitor):
    assert "no limit" in visitor.main("target=engel&family=bspline&count=16&band=1")["slots"]["notes"]
    assert "point to spare" in visitor.main("family=gaussian&n=4&ridge=0.01&band=1")["slots"]["notes"]


def test_the_count_of_rows_includes_those_skipped_and_removed(visitor):
    query = opened(visitor, "t,v\n1,2\n2,\n3,5\n4,4\n5,9\nTotal,20")["query"]
    reasons = "1 of totals or text, 1 with an empty or unreadable cell, 1 removed by hand"
    assert f"3 of 6 rows used; left out: {reasons}." in visitor.main(query + "&removed=0")["slots"]["notes"]


@pytest.mark.parametrize("task", ["family=legendre&count=1", "task=density"])
@pytest.mark.parametrize("rows", ["4,1\n4,3\n4,2", "1,4\n3,4\n2,4"])
def test_a_table_with_a_constant_column_opens(visitor, task, rows):
    reply = opened(visitor, "a,b\n" + rows, task)
    assert not reply["message"] and "target=table" in reply["query"]


@pytest.mark.parametrize(
    ("rest", "names"),
    [
        ("&y=score", ("age", "score")),
        ("&x=score&y=age", ("score", "age")),
        ("&task=density&family=cosine&x=score", ("score",)),
        ("&task=density&family=cosine&x=score&views=conditional", ("score", "age")),
    ],
)
def test_a_link_carries_the_plotted_columns_alone_and_shows_the_same_plot(
    visitor, fresh_resources, rest, names
):
    own = visitor.main(opened(visitor, STAFF)["query"].replace("&budget=best", "") + rest)
    packed = own["table"]["inLink"]
    excerpt = unpack(packed)
    assert (excerpt.table.names, excerpt.table.notes) == (names, ())
    theirs = main_reply(
        MainRequest(query=own["query"]), Work(fresh_resources, sent=packed, seconds=99), visitor.library
    )
    assert theirs["figure"]["data"] == own["figure"]["data"]


def test_the_key_of_an_excerpt_never_opens_the_whole_table(visitor, fresh_resources):
    whole = Work(fresh_resources).keep_table(pack("t", abf.read_table(STAFF.encode())))
    excerpt = Work(fresh_resources).keep_table(whole.excerpt(("age", "score"), ()))
    assert Work(fresh_resources, {whole.id: excerpt.key}).table(whole.id).table.names == ("age", "score")


@pytest.mark.parametrize(
    "query",
    [
        "target=3%2B2x&domain=10,15&family=monomial&count=2",
        "family=fourier",
        FAITHFUL + "&family=exponential",
    ],
)
def test_each_weight_times_its_formula_gives_the_curve(visitor, query):
    scene, total = visitor.scene(query), 0
    x = np.linspace(*scene.domain, 50)[1:-1]
    for row in rows_of(visitor, query, "coefficients.csv"):
        within = (x >= float(row.get("from", -np.inf))) & (x < float(row.get("to", np.inf)))
        total += float(row["weight"]) * abf.parse(row["formula"])(x) * within
    np.testing.assert_allclose(
        total, scene.model.predict(x) if "task" not in query else scene.model.pdf(x), atol=1e-9
    )


def test_a_densitys_curve_and_target_share_one_scale(visitor):
    rows = rows_of(
        visitor, "task=density&target=5exp(-x^2)&domain=-2,2&method=l2&count=14&normalise=0", "curve.csv"
    )
    np.testing.assert_allclose([float(r["pdf"]) for r in rows], [float(r["target"]) for r in rows], atol=1e-3)


def test_a_formula_over_dates_fits_a_cell_or_is_refused(visitor):
    query = "target=co2&family=bspline&export.form=spreadsheet&count="
    assert (
        5000
        < len(re.search(r">(=.*?)</pre>", visitor.panel("export", query + "34")["html"].unescape())[1])
        <= 8192
    )
    assert "limit is 8,192" in visitor.panel("export", query + "60")["html"]
