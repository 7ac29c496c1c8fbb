"""A new family, panel or task is one definition and one line of a registry."""

from dataclasses import replace
from typing import Literal

import pytest

from abf_core import FAMILIES
from components.state.function import FunctionScene
from components.state.function_spec import FunctionSpec
from components.state.options import Whole
from components.tasks import TASKS
from components.ui import theme
from components.ui.markup import join
from components.ui.panels import PANELS
from components.ui.panels.base import Panel, View
from components.ui.panels.widgets import slider
from tests.components.conftest import Visitor
from tests.core.test_design import LOG_LINEAR

BINS = Whole("my_panel.bins", "Bins", default=10, low=1, high=50)


@pytest.fixture
def visitor(library):
    return Visitor(library)


def test_a_new_panel_keeps_its_option_in_the_link(visitor, monkeypatch):
    panel = Panel(
        "my_panel", "Mine", "", lambda scene: View(slider(scene, BINS)), options=(BINS,), menu="New"
    )
    monkeypatch.setattr("components.tasks.base.PANELS", [*PANELS, panel])
    monkeypatch.setitem(TASKS, "function", replace(TASKS["function"]))
    reply = visitor.main("family=step", ("show", "my_panel"), (BINS.name, 25))
    assert "my_panel.bins=25" in reply["query"]
    assert (reply["message"], reply["slots"]["notes"]) == ("", "")
    assert 'value="25"' in visitor.panel("my_panel", reply["query"])["html"]
    assert "my_panel.bims" in visitor.main("family=step&my_panel.bims=3")["slots"]["notes"]


def test_an_option_that_no_link_could_hold_is_refused_where_it_is_declared():
    with pytest.raises(ValueError, match=r"panel\.option"):
        Whole("bins", "Bins", default=1, low=1, high=2)


def test_every_option_is_named_after_its_panel():
    assert [
        one.name for panel in PANELS for one in panel.options if not one.name.startswith(f"{panel.name}.")
    ] == []


def test_a_new_task_brings_its_own_fields_scene_and_main_plot(visitor, monkeypatch):
    class ShiftedSpec(FunctionSpec):
        SAMPLING_FIELDS = (*FunctionSpec.SAMPLING_FIELDS, "shift")
        task: Literal["shifted"] = "shifted"
        family: str = "legendre"
        shift: float = 0.0

    class ShiftedScene(FunctionScene):
        def plain_points(self):
            points = super().plain_points()
            return replace(points, y=points.y + self.spec.shift)

    function = TASKS["function"]

    def main_plot(scene):
        return replace(function.main_plot(scene), readings=join(f"Mean {scene.points.y.mean():.0f}"))

    task = replace(function, label="Shifted", spec=ShiftedSpec, scene=ShiftedScene, main_plot=main_plot)
    monkeypatch.setitem(TASKS, task.name, task)
    reply = visitor.main("family=step", ("task", "shifted"), ("shift", 40))
    assert reply["slots"]["readings"] == "Mean 40"
    assert "Shifted" in reply["slots"]["tasks"]
    assert "shift=40" in reply["query"]
    assert "Legendre" in visitor.panel("comparison", reply["query"])["html"]


def test_a_family_of_a_new_group_is_ranked_and_drawn_and_recolours_no_other(visitor, monkeypatch):
    before = {name: theme.colour_of(name) for name in FAMILIES}
    monkeypatch.setitem(FAMILIES, LOG_LINEAR.name, LOG_LINEAR)
    monkeypatch.setitem(FAMILIES, "bumps", replace(FAMILIES["gaussian"], name="bumps"))
    theme.colour_of.cache_clear()
    assert {name: theme.colour_of(name) for name in before} == before
    query = "target=exp(x)&family=legendre&count=2&effort=live&pins=log-linear"
    assert "Log-linear × 2" in visitor.main(query)["slots"]["legend"]
    assert "Log-linear" in visitor.panel("comparison", query)["html"]
    assert "Laws" in visitor.panel("sizes", query)["html"]
