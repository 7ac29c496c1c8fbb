"""The header: the tasks' tabs, and the menus."""

from functools import lru_cache

from markupsafe import Markup

from ..tasks import TASKS
from ..tasks.base import Task
from ..ui.markup import button, flag, join, menu, tag
from ..ui.panels.base import HEADER, MENUS, Panel
from ..ui.panels.galleries import gallery, tile


@lru_cache(maxsize=16)
def tabs(chosen: Task) -> Markup:
    buttons = (
        button(task.label, "task", name, id=f"task-{name}", aria_pressed=flag(task is chosen))
        for name, task in TASKS.items()
    )
    return tag("div.tabs", buttons, role="group", aria_label="Task")


@lru_cache(maxsize=256)
def menus(task: Task, views: tuple[str, ...], present: bool, lessons: Markup) -> Markup:
    def toggle(panel: Panel) -> tuple[str, str]:
        return "hide" if panel.name in views else "show", panel.name

    groups: dict[str, list[Panel]] = {title: [] for title in MENUS}
    for panel in task.panels.values():
        if panel.menu:
            groups.setdefault(panel.menu, []).append(panel)
    buttons = [
        button(
            panel.title,
            *toggle(panel),
            ".quiet",
            id=f"open-{panel.name}",
            aria_pressed=flag(panel.name in views),
        )
        for panel in groups.pop(HEADER)
    ]
    tiles = {
        title: [
            tile(_icon(one), one.title, *toggle(one), one.name in views, "", id=f"open-{one.name}")
            for one in members
        ]
        for title, members in groups.items()
        if members
    }
    return join(
        lessons,
        menu("view-menu", "Views ▾", gallery(tiles), style=".quiet", id="open-views"),
        buttons,
        tag("button.quiet", "Copy link", id="copy-link", data_copy=True),
        button("Present", "present", not present, ".quiet", id="present", aria_pressed=flag(present)),
        tag(
            "button.quiet",
            "◐",
            id="theme",
            data_theme_switch=True,
            aria_label="Switch between light and dark",
        ),
    )


def _icon(panel: Panel) -> Markup:
    return tag("svg.thumb", tag("path", d=panel.icon), viewBox="0 0 52 36", aria_hidden="true")
