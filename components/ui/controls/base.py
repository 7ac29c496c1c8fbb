"""What a control is, and the markup that controls share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from ...state.scene import Scene
from ...state.spec import Patch
from ..markup import explain, number, options, tag

Action = Callable[[Any, Any], Patch]  # from the scene and the value that the browser sent


@dataclass(frozen=True)
class Track:
    """A slider's stops. Its position is `first` at the first stop, and moves by one for each."""

    label: str
    stops: Sequence[Any]
    index: int
    shown: str
    why_not: str | None = None  # given when the slider is disabled
    first: int = 0
    labels: Mapping[Any, str] = field(default_factory=dict)  # of stops that are not numbers

    @property
    def ends(self) -> tuple[str, str]:
        low, high = (self.labels.get(stop) or number(stop) for stop in (self.stops[0], self.stops[-1]))
        return low, high


@dataclass(frozen=True)
class Control:
    """A row of the side bar: markup, and perhaps a slider under it.

    It appears in each task whose scene is a `scene`. Those of different tasks may share a name and a place.
    A slider sends its stop to the action of the control's name or, if there is none, to that Spec field.
    """

    name: str
    draw: Callable[[Any], Markup]
    track: Callable[[Any], Track] | None = None
    scene: type = Scene
    actions: Mapping[str, Action] = field(default_factory=dict)
    fields: tuple[str, ...] = ()  # the link's parameters that it sets, if not just its namesake
    shown: Callable[[Any], bool] = lambda scene: True

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.fields or (self.name,)


@dataclass(frozen=True)
class Group:
    """Controls that stand together. With a `title` they are folded, until a link sets one of them."""

    name: str
    controls: tuple[Control, ...]
    title: str | None = None


def slider_control(
    name: str,
    track: Callable[[Any], Track],
    about: str,
    extra: Callable[[Any], Any] | None = None,
    **more: Any,
) -> Control:
    """A slider under its label and value. `extra` gives markup to stand in the value's place."""

    def draw(scene: Scene) -> Markup:
        now = track(scene)
        value = extra(scene) if extra else tag("b", now.shown)
        return heading(name, now.label, about, tag("span.why-not", now.why_not) if now.why_not else value)

    return Control(name, draw, track, **more)


@lru_cache(maxsize=1024, typed=True)
def heading(name: str, label: str, about: str, *value: Any) -> Markup:
    return tag("div.heading", tag("span.name", label), explain(name, label, about), tag("span.value", value))


def nearest(stops: Sequence[float], value: float) -> int:
    distances = [abs(stop - value) for stop in stops]
    return distances.index(min(distances))


def picker(
    name: str, label: str, about: str, thumb: Markup, groups: Mapping[str, Mapping[str, str]], chosen: str
) -> Markup:
    """A thumbnail, which opens the gallery, beside the current name, which opens into a list."""
    listed = (
        tag("optgroup", options(group, chosen), label=title) for title, group in groups.items() if group
    )
    menu = tag("select", listed, id=f"{name}-list", data_control=name, aria_label=f"{label}: jump to")
    opener = tag(
        "button.opener",
        thumb,
        id=f"open-{name}-gallery",
        popovertarget=f"{name}-gallery",
        aria_label=f"{label}: gallery",
        title="Open the gallery",
    )
    gallery = tag("div.popover.gallery", id=f"{name}-gallery", popover=True, data_gallery=f"{name}-gallery")
    return tag("div.picker", opener, gallery, tag("div", heading(name, label, about), menu))
