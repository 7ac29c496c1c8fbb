"""Parts of a short Python script that repeats the screen. Users' text enters it only through repr."""

import textwrap
from typing import Any

from abf_core.arrays import Array

from ....runtime.packed_tables import LINK_ROWS
from ....state.scene import Scene


def script_text(lines: list[str]) -> str:
    return "\n".join(["import abf_core as abf", "", *lines, ""])


def repeatable(scene: Scene) -> bool:
    return bool(scene.target.text) and not scene.spec.n_edits


def listed_points(scene: Scene, columns: dict[str, Array], file: str) -> list[str]:
    if len(scene.points.x) <= LINK_ROWS:
        return [
            textwrap.fill(
                f"{name} = {values.tolist()}", 100, subsequent_indent="     ", break_on_hyphens=False
            )
            for name, values in columns.items()
        ]
    return [
        f"table = abf.read_table({file!r})  # download it from the Export panel",
        *(f"{name} = table.column({index}).values" for index, name in enumerate(columns)),
    ]


def keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items() if value is not None)
