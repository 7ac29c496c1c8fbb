"""The families that a view shows side by side."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

from abf_core.families.base import Family

from ....state.function import FunctionScene
from ... import theme
from ...figures import label

MOST_LINES = 5


class Entry(NamedTuple):
    family: Family
    name: str  # for a legend
    colour: str
    dash: str


def lineup(scene: FunctionScene, others: Iterable[Family] = ()) -> list[Entry]:
    """The family on screen, these others, and the pinned ones, each with a look of its own."""
    families = [scene.family, *others, *map(scene.spec.get_family, scene.spec.pins)]
    entries: list[Entry] = []
    for family, dash in zip(
        list({one.name: one for one in families}.values())[:MOST_LINES], cycle(("solid", *theme.DASHES))
    ):
        colour = theme.colour_of(family.name)
        colour = theme.distinct(colour, [entry.colour for entry in entries]) if entries else colour
        entries.append(Entry(family, label(family.label), colour, dash))
    return entries
