"""A panel's content or one of its files, as far as it is ready or once it has settled."""

from functools import partial

from abf_core.errors import InputError

from ..lessons.model import Library
from ..runtime.work import Pending, Reply, Unsettled, Work
from ..state.scene import Scene
from ..tasks import TASKS, scene_of, spec_of_link
from ..ui.markup import join
from ..ui.panels.base import Panel
from .requests import PanelRequest, SettleRequest
from .screens import for_browser, main_screen, screen_key


def panel_reply(request: PanelRequest, work: Work, library: Library) -> Reply:
    work.address = request.address
    work.settling |= request.file is not None  # what is taken away is never provisional
    try:
        scene = scene_of(spec_of_link(request.query), work)
        if work.settling and not request.panel:
            return main_screen(scene, library)
        panel = TASKS[scene.spec.task].panels.get(request.panel)
        if panel is None or request.file not in (None, *panel.files):
            raise InputError("There is no such panel or file. Reload the page.")
        key = repr((screen_key(scene), panel.name, request.file, work.address))
        return work.cached_reply(key, partial(_content, scene, panel, request.file))
    except (Pending, Unsettled):
        return {"more": True}
    except InputError as error:
        return {"message": join(str(error))}


def settle_reply(request: SettleRequest, work: Work, library: Library) -> Reply:
    work.settling = True
    return panel_reply(request, work, library)


def _content(scene: Scene, panel: Panel, file: str | None) -> Reply:
    if file:
        return {"file": panel.files[file](scene)}
    view = panel.draw(scene)
    figures = {name: for_browser(figure, scene) for name, figure in view.figures.items()}
    return {"html": view.html, "figures": figures, "more": view.more}
