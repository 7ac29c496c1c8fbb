"""The comparison, the chart by size and the Generalisation view: what they rank, and when it settles."""

import csv
import io
import json
import re
import threading
from html import unescape

import numpy as np
import pytest

import abf_core as abf
from components.replies.channels import answer
from components.runtime import preparing, processor
from components.tasks import spec_of_link
from tests.components.test_panels import upload


def rows(reply):
    """Each row's family, classes and cells."""
    found = re.findall(r'<tr(?: class="([^"]*)")? id="row-([^"]+)".*?>(.*?)</tr>', reply["html"])
    return [
        (name, looks.split(), [re.sub("<.*?>", "", cell) for cell in re.findall("<t[dh].*?</t[dh]>", cells)])
        for looks, name, cells in found
    ]


def table(visitor, query):
    return list(csv.DictReader(io.StringIO(visitor.panel("export", query, "comparison.csv")["file"])))


def finish(services, channel, **request):
    while (reply := answer(services, channel, request)).get("more"):
        pass
    return reply


def test_the_first_answer_is_live_and_the_settled_one_is_the_librarys_default(fresh_services):
    query, points = "target=chirp&count=5", abf.sample_target(abf.parse("sin(30x^2)"))
    first = finish(fresh_services, "main", query=query)
    assert first["provisional"]
    assert "Provisional" in first["slots"]["plot-tools"]
    live, thorough = (
        abf.fit(points.x, points.y, "adaptive-sigmoid", 5, effort=e) for e in ("live", "thorough")
    )
    assert first["figure"]["layout"]["meta"]["sse"] == live.sse
    for channel, more in (("settle", {"panel": ""}), ("main", {})):
        reply = finish(fresh_services, channel, query=query, **more)
        assert "provisional" not in reply
        assert reply["figure"]["layout"]["meta"]["sse"] == thorough.sse


def test_just_the_rows_that_a_search_may_improve_are_provisional(fresh_services, visitor):
    request = {"query": "target=root&count=3", "panel": "comparison"}
    marked = {
        name for name, looks, _ in rows(finish(fresh_services, "panel", **request)) if "provisional" in looks
    }
    assert marked == {name for name, family in abf.FAMILIES.items() if family.searched}
    assert finish(fresh_services, "settle", **request) == visitor.panel("comparison", request["query"])


def test_live_effort_is_final_and_is_given_to_every_rival(fresh_services, visitor):
    query, points = (
        "target=doppler&count=6&effort=live",
        abf.sample_target(abf.parse(abf.TARGETS["doppler"].text)),
    )
    assert "provisional" not in finish(fresh_services, "panel", query=query, panel="comparison")
    expected = abf.compare(points.x, points.y, 19, effort="live")
    assert [float(row["sse"]) for row in table(visitor, query)] == [model.sse for model in expected]


def test_a_download_is_never_provisional(fresh_services, visitor):
    request = {"query": "target=chirp&count=6", "panel": "export", "file": "coefficients.csv"}
    assert finish(fresh_services, "panel", **request) == visitor.panel(
        "export", request["query"], request["file"]
    )


@pytest.mark.slow
def test_best_sizes_are_those_of_compare_without_a_budget(visitor):
    sample = visitor.scene("target=mcycle").sample
    expected = [(model.family, str(model.count)) for model in abf.compare(sample.x, sample.y)]
    assert [(row["family"], row["count"]) for row in table(visitor, "target=mcycle&budget=best")] == expected


def test_an_uploaded_table_opens_at_best_sizes(visitor):
    reply = visitor.main("", ("table", upload(visitor, "a,b\n1,2\n2,5\n3,3\n4,7\n")))
    assert spec_of_link(reply["query"]).budget == "best"


def test_clicking_rows_never_changes_the_budget(visitor):
    query = "effort=live"
    for name in ("adaptive-relu", "adaptive-gaussian", "legendre", "adaptive-step"):
        row = visitor.panel("comparison", query)["html"].partition(f'id="row-{name}"')[2]
        control, value = re.search('data-control="(.*?)" data-value="(.*?)"', row).groups()
        query = visitor.main(query, (control, json.loads(unescape(value))))["query"]
        assert (visitor.scene(query).spec.family, visitor.scene(query).budget) == (name, 22)


def test_the_error_on_new_points_is_the_true_one_for_a_formula(visitor):
    query, grid = "target=sin(9x)&family=bspline&count=9&noise=0.1", np.linspace(0, 1, 2001)
    expected = np.sqrt(np.mean((visitor.scene(query).model.predict(grid) - np.sin(9 * grid)) ** 2) + 0.1**2)
    errors = {row["family"]: float(row["new_point_rmse"]) for row in table(visitor, query)}
    assert errors["bspline"] == pytest.approx(expected)
    assert f'id="new-error">{expected:.3g}<' in visitor.main(query)["slots"]["readings"]


@pytest.mark.parametrize(("family", "count"), [("bspline", 10), ("adaptive-gaussian", 3)])
def test_the_error_on_new_points_is_cross_validated_for_a_table(visitor, family, count):
    query = f"target=mcycle&family={family}&count={count}"
    sample = visitor.scene(query).sample
    expected = abf.cross_validate(sample.x, sample.y, family, [count])[0].mse ** 0.5
    assert {row["family"]: float(row["new_point_rmse"]) for row in table(visitor, query)}[
        family
    ] == pytest.approx(expected)
    assert f'id="new-error">{expected:.3g}<' in visitor.main(query)["slots"]["readings"]


@pytest.mark.parametrize(("sort", "column"), [("family", 1), ("parameters", 2), ("sse", 3), ("error", 4)])
def test_any_column_sorts(visitor, sort, column):
    reply = visitor.panel("comparison", f"target=spike&noise=0.05&budget=9&comparison.sort={sort}")
    cells = [cells[column] for _, _, cells in rows(reply)]
    assert len(cells) == len(abf.FAMILIES)
    assert cells == sorted(cells, key=str if sort == "family" else float)
    assert re.search(f'aria-sort="ascending"><button[^>]*id="sort-{sort}"', reply["html"])


def test_a_sample_too_small_for_bic_is_ranked_by_the_error_on_new_points(visitor):
    ranked = [row for row in table(visitor, "n=12&noise=0.05&budget=10") if row["rank"]]
    errors = [float(row["new_point_rmse"]) for row in ranked]
    assert len(ranked) > 8
    assert np.diff(errors).min() > -1e-9


@pytest.mark.slow
@pytest.mark.parametrize("sort", ["", "sse", "error"])
def test_a_wild_fit_has_no_rank_in_any_order(visitor, sort):
    query = f"target=engel&family=sigmoid&count=8&comparison.sort={sort}"
    cells = {name: cells for name, _, cells in rows(visitor.panel("comparison", query))}["sigmoid"]
    assert (cells[0], cells[5]) == ("–", "wild")
    assert "runs wild" in visitor.main(query)["slots"]["notes"]
    assert "Sigmoids × 8" not in visitor.panel("sizes", query)["html"]


@pytest.mark.slow
@pytest.mark.parametrize("data", ["noise=0.1", "target=sunspots", "target=root"])
def test_no_optimum_moves_with_the_count(visitor, data):
    def optima(count):
        query = f"{data}&family=bspline&count={count}"
        star = re.search('id="best-bic">(.*?)<', visitor.panel("sizes", query)["html"])[1]
        return star, re.search(
            'aria-label="Error against.*?"', visitor.panel("generalisation", query)["html"]
        )[0]

    assert len({optima(count) for count in (5, 30, 31, 61, 130)}) == 1


@pytest.mark.slow
def test_an_optimum_at_the_end_of_the_search_says_that_it_is_still_falling(visitor):
    query = "target=exp(x)sin(40x)&n=41&family=legendre&count=5&budget=best"
    assert (
        "BIC: 20, still falling"
        in visitor.panel("generalisation", "target=1/(x%2B0.1)&n=41&family=legendre")["html"]
    )
    assert "still falling" in visitor.panel("comparison", query)["html"]
    assert "still falling" in visitor.panel("sizes", "target=root&n=21")["html"]
    assert "falling" not in visitor.panel("sizes", "target=polynomial")["html"]


def test_your_exact_fit_ties_with_the_optimisers(visitor):
    query = "target=stairs&family=adaptive-step&count=3&hand.centres=31,85,157"
    assert "both are exact" in visitor.panel("hand", query)["html"]


def test_while_the_search_compiles_the_page_works_and_says_so(fresh_services, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(preparing, "prepare", compiled.wait)
    monkeypatch.setattr(preparing, "LOADING_SECONDS", 0)
    monkeypatch.setattr("components.runtime.work.PREPARATION", preparing.Preparation())
    waiting = answer(fresh_services, "main", {"query": ""})
    assert waiting["preparing"]
    assert waiting["more"]
    assert [trace["name"] for trace in waiting["figure"]["data"]] == ["Target", "Points"]
    assert "preparing" not in answer(fresh_services, "main", {"query": "family=legendre"})
    ranking = answer(fresh_services, "panel", {"panel": "comparison"})
    assert ranking["preparing"]
    assert "waiting" not in {name: looks for name, looks, _ in rows(ranking)}["step"]
    compiled.set()
    assert finish(fresh_services, "main", query="")["figure"]["layout"]["meta"]["count"] == 7


def test_processors_that_round_differently_share_no_cache_keys(monkeypatch):
    names = {processor.arithmetic()}
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    names.add(processor.arithmetic())
    monkeypatch.setattr("threadpoolctl.threadpool_info", lambda: [{"architecture": "another"}])
    names.add(processor.arithmetic())
    monkeypatch.setattr(np, "show_config", lambda mode: {"SIMD Extensions": {"found": ["another"]}})
    assert len({*names, processor.arithmetic()}) == 4
