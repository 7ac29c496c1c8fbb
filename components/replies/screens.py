"""A scene as the browser draws it: the main plot, the markup around it, and the sliders."""

from functools import partial

from ..lessons.model import Library
from ..runtime.work import Reply
from ..state.scene import Scene
from ..tasks import TASKS
from ..ui.date_axes import with_dates_as_text
from ..ui.figures import Figure, enlarged
from ..ui.plotting import model_colour, sketch_traces
from . import frame
from .staging import stage_of, unfolded_groups


def main_screen(scene: Scene, library: Library) -> Reply:
    return scene.work.cached_reply(screen_key(scene), partial(_drawn, scene, library))


def screen_key(scene: Scene) -> str:
    """Names what is on screen. Reading it checks that this browser may see the table."""
    return f"{scene.spec.query} {scene.own_table and scene.own_table.key}"


def _drawn(scene: Scene, library: Library) -> Reply:
    TASKS[scene.spec.task].check_views(scene.spec)
    view, stage = TASKS[scene.spec.task].main_plot(scene), stage_of(library, scene.spec)
    view.figure["data"] += sketch_traces(scene)
    own, layout = scene.own_table, view.figure["layout"]
    layout |= {"showlegend": False, "margin": layout["margin"] | {"t": 4}}  # frame.legend stands in for it
    return {
        "query": scene.spec.query,
        "figure": for_browser(view.figure, scene),
        "slots": frame.slots(scene, view, library, stage),
        "unfolded": unfolded_groups(scene.spec, stage),
        "modes": {
            "focus": stage.focus,
            "lecture": stage.is_lecture,
            "embed": scene.spec.embed,
            "intro": scene.spec.intro,
        },
        "sliders": frame.sliders(scene),
        "task": scene.spec.task,
        "more": view.more,
        "colour": model_colour(scene),
        "present": scene.spec.present,
        "table": own
        and {"id": scene.spec.data, "key": own.key, "inLink": scene.link_table, "whole": not own.plotted},
    }


def for_browser(figure: Figure, scene: Scene) -> Figure:
    figure = with_dates_as_text(figure)
    return enlarged(figure) if scene.spec.present else figure
