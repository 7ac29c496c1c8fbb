"""The galleries of targets and of families. The browser asks for one when its popover opens."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from ...state.scene import Scene
from .. import theme
from ..markup import button, flag, join, tag
from ..thumbnails import target_thumbnail, thumbnail
from .base import Panel, View

GROUP_TITLES = {
    "Local": "Local: each function acts in one place",
    "Global": "Global: each function acts everywhere",
    "Adaptive": "Adaptive: the functions learn where to sit",
}


def gallery(groups: Mapping[str, Iterable[Markup]]) -> Markup:
    return join(tag("section", tag("h2", title), tag("div.tiles", tiles)) for title, tiles in groups.items())


def tile(
    picture: Markup, title: str, control: str, value: str, chosen: bool, about: str, **more: str
) -> Markup:
    return button(
        (picture, tag("span", title)),
        control,
        value,
        ".tile",
        aria_pressed=flag(chosen),
        title=about or None,
        **more,
    )


def _target_tile(scene: Scene, name: str, title: str) -> Markup:
    def build() -> tuple[Markup, str]:
        plain = type(scene)(scene.spec.of({"task": scene.spec.task, "target": name}), scene.work)
        return target_thumbnail(plain), plain.target.about

    picture, about = scene.work.live.get(
        f"tile {scene.spec.task} {name}", build, lambda pair: 2 * len(pair[0])
    )
    return tile(picture, title, "target-name", name, name == scene.spec.target, about)


def draw_targets(scene: Scene) -> View:
    groups = scene.target_groups.items()
    return View(
        gallery({title: [_target_tile(scene, *one) for one in group.items()] for title, group in groups})
    )


def draw_families(scene: Scene) -> View:
    groups: dict[str, list[Markup]] = {}
    for name, choice in scene.choices.items():
        picture, chosen = thumbnail(choice.sketch, theme.colour_of(name)), name == scene.spec.family
        title = GROUP_TITLES.get(choice.group, choice.group)
        groups.setdefault(title, []).append(tile(picture, choice.label, "family", name, chosen, choice.about))
    return View(gallery(groups))


TARGETS = Panel("target-name-gallery", "Targets", "", draw_targets, wanted=lambda scene: False)
FAMILIES = Panel("family-gallery", "Families", "", draw_families, wanted=lambda scene: False)
