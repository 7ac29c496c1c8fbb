"""The surface task, and classes and layers in the function task."""

import csv
import io

import numpy as np
import plotly.graph_objects as go
import pytest

import abf_core as abf
from abf_core.families import get_families
from components.runtime.packed_tables import unpack
from components.tasks import TASKS, spec_of_link
from tests.components.test_panels import upload

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 1, (60, 3)) * [1, 1000, 1]


def flowers(kinds=("wild", "Tame")):
    rows = (f"{k};{a:.4f};{b:.2f};{c:.4f};7;{kinds[int(a * len(kinds))]}" for k, (a, b, c) in enumerate(X, 1))
    return "\n".join(["id;length, cm;mass;hue;site;kind", *rows])


def loaded(visitor, text, task="surface"):
    return visitor.main(f"task={task}&effort=live&count=3", ("table", {"id": upload(visitor, text)["id"]}))


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        *(
            f"task=surface&family={name}&target={target}"
            for name in get_families(2)
            for target in ("ring", "xor")
        ),
        "task=surface&target=friedman&turn=40&across=5&up=5&layers=2&loss=huber",
        "task=surface&target=ln(x)y&n=5&intercept=0",
        "task=surface&target=x_1-x_4&loss=logistic",
        "task=surface&target=0&loss=max",
        "task=surface&target=clicks&added=0,0,1&removed=0",
        "target=cliff&loss=logistic&noise=0.3&band=1&prediction=1&parts=1&log_y=1&pins=relu",
        "layers=3&noise=0.1&band=1&parts=1&pins=adaptive-relu",
    ],
)
def test_every_view_draws_or_says_why_not(visitor, query):
    query += "&count=4&effort=live" + "&n=60" * ("&n=" not in query)
    reply = visitor.main(query)
    assert reply["message"] == ""
    figures = [reply["figure"]]
    for name in TASKS[spec_of_link(query).task].panels:
        if name not in ("sizes", "comparison") or "family=" not in query:
            panel = visitor.panel(name, query)
            assert "message" not in panel, name
            figures += panel["figures"].values()
    assert all(go.Figure(figure).data for figure in figures)


def test_the_screen_is_the_librarys_fit_and_its_script_repeats_it(visitor, capsys):
    query = "task=surface&target=ridge&dimension=3&n=80&count=2&layers=2&effort=live"
    scene, scope = visitor.scene(query), {}
    ours = abf.fit(scene.points.x, scene.points.y, "adaptive-sigmoid", 2, layers=2, effort="live")
    exec(visitor.panel("export", query, "script.py")["file"], scope)
    assert visitor.main(query)["figure"]["layout"]["meta"]["sse"] == ours.sse == scope["model"].sse
    assert "random-relu" in capsys.readouterr().out
    rows = list(csv.DictReader(io.StringIO(visitor.panel("export", query, "residuals.csv")["file"])))
    assert sum(float(row["residual"]) ** 2 for row in rows) == pytest.approx(ours.sse)


def test_target_and_fit_share_one_scale(visitor):
    target, fit = [t for t in visitor.main("task=surface&family=tree")["figure"]["data"] if "zmin" in t][:2]
    assert (target["zmin"], target["zmax"]) == (fit["zmin"], fit["zmax"])


def test_a_turned_slice_ends_along_the_third_input(visitor):
    turned, plain = (
        visitor.main(f"task=surface&target=friedman&family=legendre&{rest}")
        for rest in ("turn=90&towards=4", "across=4")
    )
    assert turned["figure"]["data"][0]["z"] == plain["figure"]["data"][0]["z"]


def test_a_column_of_two_labels_is_classified_and_travels_in_the_link(visitor):
    reply = loaded(visitor, flowers())
    scene = visitor.scene(reply["query"])
    assert scene.target.columns == ("length, cm", "mass", "hue", "kind")
    np.testing.assert_array_equal(scene.points.y, X[:, 0] < 0.5)
    assert "Tame" in reply["slots"]["legend"]
    fewer = visitor.main(reply["query"], ("input-column:2", False))
    assert visitor.scene(fewer["query"]).target.columns == ("length, cm", "hue", "kind")
    carried = unpack(fewer["table"]["inLink"]).table
    assert (carried.names, carried.column("kind").labels) == (("length, cm", "hue"), ("Tame", "wild"))
    measured = spec_of_link(visitor.main(fewer["query"], ("output-column", "mass"))["query"])
    assert (measured.y, measured.loss) == ("mass", "squared")


def test_one_input_and_a_label_make_a_logistic_curve(visitor):
    reply = loaded(
        visitor,
        "dose,outcome\n" + "\n".join(f"{k},{'died' if k + k % 3 * 4 > 14 else 'alive'}" for k in range(20)),
        "function",
    )
    assert spec_of_link(reply["query"]).loss == "logistic"
    assert "which is died" in reply["slots"]["notes"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("output-column", "kind"), "has 3 classes"),
        (("input-column:4", True), "is 7 in every row"),
        (("inputs", "mass,height"), "no column"),
        (("inputs", "mass"), "at least two inputs"),
        (("loss", "logistic"), "different values"),
    ],
)
def test_a_bad_choice_of_columns_is_named_and_the_plot_stays(visitor, change, words):
    before = loaded(visitor, flowers(("a", "b", "c")))["query"]
    reply = visitor.main(before, change)
    assert words in reply["message"]
    assert reply["query"] == before


def test_the_labels_of_more_than_two_classes_are_not_stored(visitor):
    assert unpack(upload(visitor, flowers(("Ann", "Bo", "Cy")))["packed"]).table.column("kind").labels == ()


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("target=ridge&dimension=9&family=bspline", "512 terms or more, too many"),
        ("layers=4&count=20", "the limit is 400"),
        ("target=x_11", "up to 10 inputs"),
        ("target=x%2Bz", "the variables are x and y"),
        ("family=haar", "cannot take 2 inputs"),
        ("layers=5", "layers"),
    ],
)
def test_a_limit_is_named(visitor, query, words):
    assert words in visitor.main("", ("link", f"task=surface&{query}"))["message"]


def test_more_layers_cut_the_count_and_fewer_bring_it_back(visitor):
    deep = visitor.main("task=surface&count=14&n=30&effort=live", ("layers", 4))["query"]
    assert spec_of_link(deep).count == 10
    assert spec_of_link(visitor.main(deep, ("layers", 1))["query"]).count == 14


def test_a_few_placed_points_are_all_fitted_and_a_second_click_removes_one(visitor):
    tap = {"at": [-0.8, 0.8], "reach": [0.03, 0.03]}
    placed = visitor.main("task=surface&target=clicks&count=4", ("place:1", tap))["query"]
    assert visitor.scene(placed).points.y.tolist() == [0, 0, 1, 1, 1]
    assert visitor.scene(placed).model.accuracy == 1
    assert spec_of_link(visitor.main(placed, ("place:0", tap))["query"]).added == ()


def test_a_noisy_formula_gives_classes_with_a_known_chance_of_error(visitor):
    scene = visitor.scene("target=x-0.5&noise=0.1&loss=logistic&family=legendre&count=2&n=2000")
    best_possible = 2 * 0.1 / np.sqrt(2 * np.pi)
    assert scene.error_of(scene.model) == pytest.approx(best_possible, abs=0.015)
