"""The colours of the plots, defined once. They are mid-tones that show on the light and the dark page."""

import math
import zlib
from functools import lru_cache
from typing import Any

import numpy as np

from abf_core.families import FAMILIES, get_families

INK = "#3c4556"  # plots' text when saved; on the page it takes the theme's ink
TARGET = "#8a93a3"
POINTS = "#667085"
GRID = "rgba(128,138,156,0.16)"
AXIS = "rgba(128,138,156,0.55)"
BLUE, GREEN, ORANGE, PINK, AMBER = "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00"  # Okabe and Ito
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
UNIT_COLOURS = (BLUE, GREEN, PINK, AMBER, "#7d4fc2", "#56b4e9", "#8c6d31", "#c23b6b", "#7a9a01", "#00a3a3")
CLASS_COLOURS = (BLUE, ORANGE)
VALUES: list[list[Any]] = [
    [0, "#3b2a7a"],
    [0.25, "#34618d"],
    [0.5, "#21918c"],
    [0.75, "#6cc865"],
    [1, "#f6e83a"],
]  # after viridis
SIGNED = [[0, BLUE], [0.5, "#f1f1ee"], [1, ORANGE]]
CHANCES = [[0, "rgba(0,114,178,0.5)"], [0.5, "rgba(128,138,156,0.04)"], [1, "rgba(213,94,0,0.5)"]]
DASHES = ("dash", "dot", "dashdot", "longdash", "longdashdot")

# So many colours cannot all be told apart. Each group of families has one colour-blind-safe hue, in shades.
GROUP_SHADES = {
    "Local": ("#5560d6", BLUE, "#3fa9e0"),
    "Global": ("#13806f", GREEN, "#62b56a"),
    "Adaptive": ("#c23b6b", ORANGE, AMBER),
}
OTHER_SHADES = ("#7d4fc2", "#a25bb5", PINK)
SPARE = (BLUE, GREEN, ORANGE, PINK, AMBER, "#7d4fc2", "#56b4e9", "#8c6d31")
ALIKE = 100  # a distance between colours, whose channels run to 255
SAME_SPAN = {"polynomial": "legendre"}  # the family whose colour a density basis takes, if not its namesake


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def shades_of(group: str) -> tuple[str, str, str]:
    return GROUP_SHADES.get(group, OTHER_SHADES)


@lru_cache(maxsize=256)
def colour_of(name: str) -> str:
    """A family's shade follows from its name alone, so a new family recolours no other."""
    name = SAME_SPAN.get(name, name)
    shades = shades_of(family.group if (family := FAMILIES.get(name) or get_families(2).get(name)) else "")
    place, anchors = zlib.crc32(name.encode()) % 256, np.array(list(map(_channels, shades)))
    return "#" + bytes(round(np.interp(place, [0, 128, 256], channel)) for channel in anchors.T).hex()


def unit_colour(k: int) -> str:
    return UNIT_COLOURS[k % len(UNIT_COLOURS)]


def distinct(colour: str, used: list[str]) -> str:
    """The colour, unless it looks like one in use. Then it is the spare one that looks least like any."""

    def distance(one: str) -> float:
        return min(math.dist(_channels(one), _channels(other)) for other in used)

    return colour if distance(colour) > ALIKE else max(SPARE, key=distance)


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*_channels(colour), opacity)
