"""What a panel is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from markupsafe import Markup

from ...state.options import Option
from ...state.scene import Scene
from ...state.spec import Patch
from ..controls.base import Action
from ..figures import Figure

# The headings of the gallery of views, in order. A panel under the last has its own button.
LEARNING, CHOOSING, THEORY, GEOMETRY, HEADER = MENUS = (
    "How does it learn?",
    "Which size is right, and how sure?",
    "How good can it get?",
    "What does a basis look like?",
    "Header",
)
NOTHING = Markup()


@dataclass(frozen=True)
class View:
    """A panel's content. Each figure goes where `graph(name)` stands in the markup."""

    html: Markup
    figures: dict[str, Figure] = field(default_factory=dict)
    more: bool = False  # this is what is ready so far, and the page should ask again


@dataclass(frozen=True, eq=False)
class Panel:
    """A card on the page. One with a `menu` heading is opened from there; the others are always open.

    One with a `wanted` test opens by itself, for just those scenes that pass it.

    It appears in each task whose scene is a `scene`, and keeps its state in its `options`.
    `draw` may let Pending through: the page then keeps the old content, marked as stale, and asks again.
    `actions` turn what the panel's buttons send into changes to the Spec, and `files` make its downloads.
    `measures` are the figures that it shows, by the names under which lessons may quote and check them.
    `opening` gives what else changes when the user opens it.
    """

    name: str
    title: str
    about: str
    draw: Callable[[Any], View]
    scene: type = Scene
    options: tuple[Option, ...] = ()
    menu: str | None = None
    icon: str = "M4 30C14 2 22 2 28 18S42 34 48 8"  # an SVG path in a box of 52 by 36
    place: Literal["centre", "side", "plot"] = "centre"
    saves_plots: bool = True
    opening: Callable[[Any], Patch] = lambda scene: {}
    actions: Mapping[str, Action] = field(default_factory=dict)
    files: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    measures: Mapping[str, Callable[[Any], float]] = field(default_factory=dict)
    wanted: Callable[[Any], bool] | None = None

    def is_always_open(self, scene: Scene) -> bool:
        return self.wanted(scene) if self.wanted else not self.menu


@dataclass(frozen=True)
class MainView:
    """The main plot, with what stands around it."""

    figure: Figure
    readings: Markup
    toggles: Markup
    summary: str
    notes: Iterable[Any]
    more: bool = False
    overlay: Markup = NOTHING  # lies over the plot's axes
    beneath: Markup = NOTHING
