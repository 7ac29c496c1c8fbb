"""What a change may reset, and what it may not."""

import re

import numpy as np
import pytest

from components.replies.main_plot import main_reply
from components.replies.requests import MainRequest
from components.tasks import spec_of_link
from components.ui.figures import MILLISECONDS_A_DAY
from components.ui.plotting import shown_rows
from tests.components.test_panels import upload

LINE = "family=legendre&count=2"


def send(visitor, query, *changes):
    typed = ("expression", "domain-from", "domain-to")
    changes = [{"control": name, "value": value, "typed": name in typed} for name, value in changes]
    reply = main_reply(MainRequest(query=query, changes=changes), visitor.work, visitor.library)
    return spec_of_link(reply["query"]), reply.get("refused", []), reply["message"]


def tap(x, y, across=0.01, up=0.01):
    return "tap", {"at": [x, y], "reach": [across, up]}


def test_one_refused_change_holds_back_no_other(visitor):
    changes = ("domain-to", "-"), ("expression", "x^2"), ("count", 999), ("noise", 0.1)
    spec, refused, message = send(visitor, LINE, *changes)
    assert (spec.target, spec.noise, refused) == ("x^2", 0.1, [0, 2])
    assert "domain" in message


def test_a_formula_and_two_ends_that_need_each_other_are_taken_together(visitor):
    changes = ("expression", "log(x-2)"), ("domain-from", "3"), ("count", 999), ("domain-to", "5")
    spec, refused, message = send(visitor, LINE, *changes)
    assert (spec.target, spec.domain, refused) == ("log(x-2)", (3, 5), [2])
    assert "Legendre" in message


@pytest.mark.parametrize("typed", [("expression", ""), ("expression", "log(x-2)"), ("domain-from", "7")])
def test_a_chosen_target_ends_refused_text(visitor, typed):
    spec, refused, message = send(visitor, LINE, typed, ("target-name", "chirp"))
    assert (spec.target, spec.domain, refused, message) == ("chirp", None, [], "")


def test_the_first_step_from_an_own_formula_is_the_first_target(visitor):
    position = visitor.main(f"{LINE}&target=x")["sliders"]["target-name"]["props"]["value"]
    assert send(visitor, f"{LINE}&target=x", ("slide:target-name", position + 1))[0].target == "mountains"


def test_a_count_comes_back_after_a_family_that_allows_fewer(visitor):
    across = ("family", "adaptive-step"), ("family", "adaptive-relu")
    assert send(visitor, "family=haar&count=43", across[0])[0].count == 30
    assert send(visitor, "family=haar&count=43", *across, ("family", "step"))[0].count == 43
    assert send(visitor, "family=haar&count=43", across[0], ("count", 30), ("family", "step"))[0].count == 30


def test_a_click_in_the_ranking_uses_the_latest_count(visitor):
    spec = send(visitor, "family=legendre&count=9", ("count", 12), ("rival", "cosine"))[0]
    assert (spec.family, spec.count) == ("cosine", 12)


def test_correcting_a_drawing_keeps_the_point_edits(visitor):
    stroke = "stroke", {"path": [[0.1, 1], [0.3, 2]]}
    spec = send(visitor, f"{LINE}&target=drawing&drawn=0,1&added=0.5,3&removed=4", stroke)[0]
    assert (spec.added, spec.removed) == ((0.5, 3), (4,))


@pytest.mark.parametrize(("link", "changes"), [("&removed=42", []), ("", [tap(1913, 456, 0.5, 5)])])
def test_a_removed_row_stays_removed_whatever_the_domain(visitor, link, changes):
    for ends in [[("domain-from", "1900")], [("domain-from", "1920"), ("domain-from", "")]]:
        years = visitor.scene(send(visitor, f"{LINE}&target=nile{link}", *changes, *ends)[0].query).points.x
        assert (1912 in years, 1913 in years, 1914 in years) == (True, False, True)


def test_a_click_never_removes_a_row_that_is_not_drawn(visitor):
    scene = visitor.scene(f"{LINE}&target=co2")
    hidden = np.setdiff1d(np.arange(len(scene.points.x)), shown_rows(scene))[100]
    spec = send(
        visitor, scene.spec.query, tap(scene.points.x[hidden] * MILLISECONDS_A_DAY, scene.points.y[hidden])
    )[0]
    assert (len(spec.added), spec.n_edits) == (2, 1)


def test_a_click_on_a_rug_tick_removes_its_value(visitor):
    scene = visitor.scene("task=density&n=9")
    assert send(visitor, scene.spec.query, tap(scene.points.x[3], -0.03))[0].removed == (3,)


@pytest.mark.parametrize("renamed", [False, True])
def test_loading_the_file_that_a_link_needs_keeps_the_links_model(visitor, renamed):
    table = upload(visitor, "a,b\n" + "".join(f"{k},{k % 7}\n" for k in range(600)))
    address = f"?target=table&data={'0' * 16 if renamed else table['id']}&family=cosine&count=17"
    spec = send(visitor, LINE, ("table", {"id": table["id"], "address": address}))[0]
    assert (spec.data, spec.family, spec.count) == (table["id"], "cosine", 17)


def test_dates_stay_dates_as_y_and_under_a_drawing(visitor):
    rows = "".join(f"2020-01-{day:02},2021-03-{3 * day:02}\n" for day in range(1, 9))
    table = f"{LINE}&target=table&data={upload(visitor, f'sown,picked{chr(10)}{rows}')['id']}"
    start = 18262 * MILLISECONDS_A_DAY
    drawing = send(visitor, table, ("stroke", {"path": [[start, 18690], [start + 5e8, 18700]]}))[0].query
    for query in (table, drawing):
        layout = visitor.main(query)["figure"]["layout"]
        assert layout["xaxis"]["type"] == "date"
        assert all(text.startswith("2021-03-") for text in layout["yaxis"]["ticktext"])
        assert re.search(r"\n2020-01-01,2021-03-", visitor.panel("export", query, "residuals.csv")["file"])


def test_pins_differ_in_colour_and_one_over_the_budget_can_be_unpinned(visitor):
    traces = visitor.main("family=legendre&pins=chebyshev,monomial,cosine")["figure"]["data"]
    colours = [np.array(list(bytes.fromhex(t["line"]["color"][1:]))) for t in traces if "×" in t["name"]]
    assert min(np.linalg.norm(a - b) for k, a in enumerate(colours) for b in colours[:k]) > 80
    html = visitor.panel("comparison", f"{LINE}&pins=adaptive-sigmoid")["html"]
    assert re.search('id="row-adaptive-sigmoid".*?over the budget</td><td><button class="pin"', html)


def test_a_domain_field_holds_the_digits_that_matter(visitor):
    markup = visitor.main(f"{LINE}&target=x&domain=1700000000.25,1700000001.5")["slots"]["domain-control"]
    assert re.findall('value="(.*?)"', markup) == ["1700000000.25", "1700000001.5"]
