"""The markup around the plots that follows the Spec: the header, the controls and the panels' cards."""

from functools import lru_cache
from html import unescape
from typing import Any

from markupsafe import Markup

from ..lessons.card import card, lesson_menu
from ..lessons.model import Library
from ..lessons.navigation import is_predicting
from ..state.scene import Scene
from ..state.spec import MAIN_PLOT, Spec
from ..tasks import TASKS
from ..tasks.base import Task
from ..ui.controls import CONTROLS
from ..ui.controls.base import Track
from ..ui.figures import Figure
from ..ui.markup import button, explain, join, tag
from ..ui.panels.base import MainView
from . import header
from .staging import Stage, subjects

_INVITATION = join(
    tag(
        "p",
        "Can you fit the grey curve? Drag the coloured dots, or press ",
        tag("b", "Play"),
        ".",
    ),
    button("✕", "intro", None, ".quiet", aria_label="Close this hint"),
)


def slots(scene: Scene, view: MainView, library: Library, stage: Stage) -> dict[str, Markup]:
    """The markup for each element of the layout, by its id."""
    spec, task = scene.spec, TASKS[scene.spec.task]
    opened = [task.panels[name] for name in dict.fromkeys(spec.views) if task.panels[name].menu]
    others = (panel for panel in task.panels.values() if panel not in opened and panel.is_always_open(scene))
    shown = [*opened, *others]
    predicting = is_predicting(library, spec)
    unused = (f'No view has the link\'s option "{name}".' for name in task.undeclared_options(spec))

    def cards(place: str) -> Markup:
        if stage.focus:
            names = [stage.focus] * (place == "centre" and stage.focus != MAIN_PLOT)
        else:
            names = [panel.name for panel in shown if panel.place == place]
        return join(
            _card(
                task,
                name,
                name in spec.views,
                predicting and name not in spec.views,
                _fill_button(name, spec, stage),
            )
            for name in names
        )

    controls = (
        one for name, one in task.controls.items() if stage.controls is None or name in stage.controls
    )
    return {
        "tasks": header.tabs(task),
        "menus": header.menus(task, spec.views, spec.present, lesson_menu(library)),
        "lesson": card(library, scene) if stage.is_lecture or not stage.focus else Markup(),
        "subjects": subjects(scene, stage),
        "invitation": _INVITATION if spec.intro else Markup(),
        "readings": view.readings,
        "plot-tools": join(
            view.toggles,
            tag("span.gap"),
            task.tools(scene),
            save_buttons("the main plot"),
            _fill_button(MAIN_PLOT, spec, stage),
        ),
        "plot-panels": join(
            _body(panel.name) for panel in shown if panel.place == "plot" and panel.name != stage.focus
        ),
        "legend": legend(view.figure),
        "overlay": view.overlay,
        "beneath": view.beneath,
        "plot-summary": join(view.summary),
        "notes": join(tag("p", note) for note in (*view.notes, *unused)),
        **{f"{place}-cards": cards(place) for place in ("centre", "side")},
        **{f"{control.name}-control": Markup() for control in CONTROLS},
        **{f"{control.name}-control": control.draw(scene) for control in controls if control.shown(scene)},
    }


def _fill_button(name: str, spec: Spec, stage: Stage) -> Markup | None:
    if stage.is_lecture or spec.embed:
        return None
    sign, title, focus = (
        ("⤡ Back", "Back to the whole page", None) if stage.focus else ("⤢", "Fill the window", name)
    )
    return button(
        sign, "focus", focus, ".quiet.fill", id=f"fill-{name}", title=title, aria_label=f"{title}: {name}"
    )


def legend(figure: Figure) -> Markup:
    """The main plot's legend as markup: Plotly's own would add a third to the time of each redraw."""
    entries = []
    for trace in figure["data"]:
        if trace["showlegend"]:
            pen = trace.get("line") or trace["marker"]
            kind = "area" if "fill" in trace or trace["type"] == "bar" else pen.get("dash", "point")
            look = f"--ink:{trace.get('fillcolor', pen['color'])};--thickness:{pen.get('width', 0)}px"
            entries.append(tag("span", tag("i", data_kind=kind, style=look), unescape(trace["name"])))
    return join(entries)


def sliders(scene: Scene) -> dict[str, dict[str, Any]]:
    """Each slider's properties, by its id."""
    return {
        name: _slider(control.track(scene))
        for name, control in TASKS[scene.spec.task].controls.items()
        if control.track
    }


def _slider(track: Track) -> dict[str, Any]:
    last = track.first + len(track.stops) - 1
    props = {
        "min": track.first,
        "max": last,
        "value": track.first + track.index,
        "disabled": bool(track.why_not),
    }
    ends = dict(zip(("from", "to"), ("", "") if track.why_not else track.ends, strict=True))
    return {"props": props, "label": track.label, "text": track.why_not or track.shown, "ends": ends}


@lru_cache(maxsize=256)
def _card(task: Task, name: str, opened: bool, veiled: bool, fill: Markup | None) -> Markup:
    panel = task.panels[name]
    head = tag(
        "div.card-head",
        tag("h2", panel.title, id=f"{name}-title"),
        explain(name, panel.title, panel.about),
        tag("span.gap"),
        panel.saves_plots and save_buttons(panel.title),
        fill,
        opened and panel.menu and button("✕", "hide", name, ".quiet", aria_label=f"Close {panel.title}"),
    )
    return tag(
        "section.card" + (".opened" if opened else ".offered" * bool(panel.menu)),
        head,
        veiled
        and tag(
            "label.check.veil", tag("input", type="checkbox"), "Hidden until the answer. Tick to look now"
        ),
        _body(name),
        id=f"{name}-card",
        aria_labelledby=f"{name}-title",
    )


@lru_cache(maxsize=64)
def _body(name: str) -> Markup:
    return tag("div.panel", id=name, data_panel=name, aria_busy="true", data_state="computing")


@lru_cache(maxsize=64)
def save_buttons(subject: str) -> Markup:
    return join(
        tag("button.quiet.save", kind.upper(), data_save=kind, aria_label=f"{kind.upper()}: save {subject}")
        for kind in ("svg", "png")
    )
