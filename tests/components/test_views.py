import json
import re
import subprocess
import sys
from collections import Counter
from html import unescape

import numpy as np
import plotly.graph_objects as go
import pytest

import abf_core as abf
from abf_core.families.units import AdaptiveFamily
from components.tasks import TASKS
from components.ui.panels import PANELS

ON_UNITS = [
    ("network", ""),
    ("replay", ""),
    ("replay", "replay.film=race&replay.watch=bfgs"),
    ("minima", ""),
    ("minima", "minima.show=surface"),
    ("hand", "hand.continue=1"),
]
ON_ANY_FAMILY = [
    ("generalisation", ""),
    ("fan", ""),
    ("gram", ""),
    ("gram", "gram.over=domain"),
    ("weights", "weights.series=exponential"),
]
MEASURES = {name: measure for panel in PANELS for name, measure in panel.measures.items()}
ADAPTIVE = [name for name, family in abf.FAMILIES.items() if isinstance(family, AdaptiveFamily)]


def check(reply):
    assert "message" not in reply
    assert not reply["more"]
    assert set(re.findall(r'data-figure="([^"]+)" role="img" aria-label="[^"]', reply["html"])) == set(
        reply["figures"]
    )
    assert not re.search(r"\b(nan|None|False)\b", re.sub("<[^>]*>", " ", reply["html"]))
    for figure in reply["figures"].values():
        assert go.Figure(figure | {"frames": figure.get("frames", [])[:2]}).data


def measure(visitor, name, query=""):
    scene = visitor.scene(query)
    return TASKS[scene.spec.task].measures[name](scene)


@pytest.mark.slow
@pytest.mark.parametrize("family", abf.FAMILIES)
def test_every_view_draws_every_family(visitor, family):
    for view, options in ON_ANY_FAMILY + ON_UNITS * (family in ADAPTIVE):
        check(visitor.panel(view, f"family={family}&count=2&n=12&noise=0.1&{options}"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        "n=3&count=4&target=0&intercept=0",
        "target=co2&family=adaptive-step&count=2&present=1",
        "target=1e90*log(x-0.3)&n=9&count=1&family=adaptive-relu",
    ],
)
def test_views_cope_with_awkward_points(visitor, query):
    for view, options in ON_ANY_FAMILY + ON_UNITS:
        check(visitor.panel(view, f"{query}&{options}"))


@pytest.mark.parametrize("task", ["function", "density"])
@pytest.mark.parametrize(
    ("view", "options"),
    [
        ("projection", "projection.axes=1"),
        ("projection", "projection.axes=99&projection.angle=-5"),
        ("gram-schmidt", "gram-schmidt.step=0"),
        ("gram-schmidt", "gram-schmidt.step=8&gram-schmidt.series=exponential"),
        ("gram", "gram.form=raw&count=30&n=5"),
        ("weights", "count=1"),
        ("weights", "count=30&n=5"),
        ("legal", "legal.functions=1"),
        ("legal", "legal.basis=cosine"),
    ],
)
def test_geometry_serves_both_tasks(visitor, task, view, options):
    check(visitor.panel(view, f"task={task}&{options}"))


@pytest.mark.parametrize("view", ["network", "replay", "minima", "hand"])
def test_a_fixed_family_is_offered_its_adaptive_twin(visitor, view):
    query = "family=gaussian&count=9&width=0.1"
    patch = json.loads(unescape(re.search('data-value="([^"]*)"', visitor.panel(view, query)["html"])[1]))
    assert "family=adaptive-gaussian&count=3" in visitor.main(query, ("set", patch))["query"]


@pytest.mark.parametrize("family", ADAPTIVE)
@pytest.mark.parametrize("intercept", [0, 1])
def test_the_network_has_one_edge_for_each_parameter(visitor, family, intercept):
    query = f"family={family}&count=3&intercept={intercept}"
    edges = visitor.panel("network", query)["html"].count('<line class="edge')
    assert edges == visitor.scene(query).model.n_params == measure(visitor, "network_edges", query)


def test_the_replay_ends_at_the_fit_on_screen(visitor):
    reply = visitor.panel("replay", "count=3")
    figure = reply["figures"]["replay-fit"]
    captions = json.loads(unescape(re.search('data-captions="(.*?)"', reply["html"])[1]))
    assert len(captions) == len(figure["frames"]) >= 3
    assert float(captions[-1].split()[-1]) == pytest.approx(visitor.scene("count=3").model.sse, rel=0.005)


def test_centres_placed_by_hand_give_the_fixed_familys_fit(visitor):
    query = visitor.main("count=2&hand.continue=1", ("hand-centre-0", "70"), ("hand-centre-1", "110"))[
        "query"
    ]
    sample = visitor.scene(query).sample
    fixed = abf.fit(sample.x, sample.y, "sigmoid", 2, centres=[0.35, 0.55], width=0.25)
    assert "hand.continue" not in query
    assert measure(visitor, "hand_sse", query) == pytest.approx(fixed.sse)
    assert measure(visitor, "continued_sse", query) < fixed.sse


@pytest.mark.parametrize("centres", ["1,x", "1,201", "-1,5", "nan,1", "1e2,1", "²,1"])
def test_bad_centres_in_a_link_are_named(visitor, centres):
    assert "hand.centres" in visitor.panel("hand", f"count=2&hand.centres={centres}")["message"]


@pytest.mark.parametrize(
    ("query", "control", "value"),
    [
        ("count=2", "hand-centre-2", "5"),
        ("count=2", "hand-centre-0", [1]),
        ("task=density", "hand-centre-0", "5"),
        ("count=2", "minima-first", 51),
        ("family=haar", "minima-first", 5),
        ("task=density", "minima-second", 5),
    ],
)
def test_a_move_that_the_page_cannot_make_is_refused(visitor, query, control, value):
    reply = visitor.main(query, (control, value))
    assert reply["message"]
    assert reply["query"] == visitor.main(query)["query"]


@pytest.mark.parametrize("family", ADAPTIVE)
def test_swapping_two_centres_keeps_the_loss(visitor, family):
    def loss(first, second):
        query = visitor.main(f"family={family}&count=1", ("minima-first", first), ("minima-second", second))[
            "query"
        ]
        return measure(visitor, "surface_sse", query)

    assert loss(12, 30) == pytest.approx(loss(30, 12))
    assert loss(12, 30) >= measure(visitor, "surface_lowest", f"family={family}&count=1") * (1 - 1e-9)


def test_random_starts_end_in_different_minima(visitor):
    query = "target=peaks&family=adaptive-gaussian&count=1"
    assert measure(visitor, "best_start", query) == pytest.approx(visitor.scene(query).model.sse, rel=1e-3)
    assert measure(visitor, "worst_start", query) > 2 * measure(visitor, "best_start", query)
    assert measure(visitor, "start_levels", query) > 1


def test_the_view_cross_validates_as_the_library_does(visitor):
    query = "target=mcycle&family=bspline&count=47"
    sample = visitor.scene(query).sample
    assert measure(visitor, "bic_count", query) == 9
    expected = abf.cross_validate(sample.x, sample.y, "bspline", [47])[0].mse
    assert measure(visitor, "cv_rmse", query) == pytest.approx(np.sqrt(expected))


@pytest.mark.parametrize("criterion", ["bic", "aic", "cv", "true"])
def test_every_criterion_takes_the_smallest_exact_fit(visitor, criterion):
    assert measure(visitor, f"{criterion}_count", "target=polynomial&family=legendre") == 6


def test_a_linear_fits_variance_is_the_noise_times_its_share_of_parameters(visitor):
    small, large = (f"family=cosine&n=400&noise=0.1&count={count}" for count in (3, 40))
    assert measure(visitor, "fan_variance", large) == pytest.approx(0.1**2 * 40 / 400, rel=0.2)
    assert measure(visitor, "bias_squared", small) > 100 * measure(visitor, "bias_squared", large)


def test_only_the_raw_weights_jump(visitor):
    assert measure(visitor, "orthonormal_jump", "family=legendre&count=12") == 0
    assert measure(visitor, "raw_jump", "family=legendre&count=12") > 1


@pytest.mark.parametrize("family", ["polynomial", "exponential", "cosine"])
def test_a_densitys_basis_is_orthonormal(visitor, family):
    assert measure(visitor, "condition", f"task=density&family={family}&count=30") == pytest.approx(1)


def test_a_view_says_when_it_thins_the_points(visitor):
    assert "1,000 of the 5,000 points" in visitor.panel("hand", "n=5000&count=1")["html"]
    assert " of the " not in visitor.panel("hand", "n=1000&count=1")["html"]


@pytest.mark.slow
def test_the_essays_figures_stand_beside_its_method_and_ours(visitor):
    reply = visitor.panel("essay", "essay.experiment=adaptive")
    check(reply)
    its_way = measure(visitor, "essay_sigmoid_sse")
    assert f"<td>0.2858</td><td>{its_way:.4g}</td><td>0.09271</td>" in reply["html"]
    assert measure(visitor, "essay_adaptive_exact") < measure(visitor, "essay_adaptive_sse")


@pytest.mark.parametrize(("view", "options"), ON_ANY_FAMILY[:2] + ON_UNITS[2:])
def test_a_view_built_one_step_a_request_is_the_same_view(visitor, in_slices, view, options):
    query = f"count=2&n=12&noise=0.1&{options}"
    assert in_slices(view, query)[-1] == visitor.panel(view, query)


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_each_measure_has_its_own_name(task):
    assert (
        Counter(name for panel in task.panels.values() for name in panel.measures).most_common(1)[0][1] == 1
    )


@pytest.mark.slow
def test_the_views_do_not_import_the_optimisers_until_they_run():
    script = "import sys, components.tasks; sys.exit('scipy.optimize' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    "view", ["essay", "projection", "gram-schmidt", "legal", *dict(ON_UNITS + ON_ANY_FAMILY)]
)
def test_every_measure_of_a_view_is_a_number(visitor, view):
    scene, panel = visitor.scene("count=2&n=12&noise=0.1"), TASKS["function"].panels[view]
    assert panel.measures
    assert [name for name, measure in panel.measures.items() if not np.isfinite(measure(scene))] == []
