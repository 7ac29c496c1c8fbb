"""What a lesson says under its title, and the files that it brings."""

import re
from dataclasses import replace
from pathlib import Path

from abf_core.arrays import as_domain
from abf_core.errors import InputError
from abf_core.tables import read_table
from abf_core.words import quote

from ..runtime.packed_tables import MAX_BYTES, MAX_ROWS, pack, unpack
from .model import Lesson
from .prose import IMAGE_TYPES, image_paths
from .syntax import Line, as_number, at_line

MAX_IMAGE = 5_000_000  # bytes
RANGE = re.compile(r"\s*(\w+) +from +(\S+) +to +(\S+)\s*")


def with_heading(lesson: Lesson, name: str, text: str, folder: Path | None) -> Lesson:
    match name:
        case "order":
            return replace(lesson, order=as_number(text))
        case "track":
            return replace(lesson, track=text[:60])
        case "table":
            table = read_table(_content(folder, text, MAX_BYTES), max_rows=MAX_ROWS)
            return replace(lesson, table=unpack(pack(Path(text).name, table)))
        case "assignment":
            if text.lower() not in ("yes", "no"):
                raise InputError('Write "Assignment: yes" or "Assignment: no".')
            return replace(lesson, is_assignment=text.lower() == "yes")
        case "vary":
            return replace(lesson, varied={**lesson.varied, **dict(map(_range, text.split(";")))})
    return lesson


def _range(text: str) -> tuple[str, tuple[float, float]]:
    if not (found := RANGE.fullmatch(text)):
        raise InputError(
            f'{quote(text)} is not a range. Write them as in "Vary: a from 5 to 9; b from 0 to 1".'
        )
    return found[1], as_domain([as_number(found[2]), as_number(found[3])], f"The range of {found[1]}")


def images_in(lines: list[Line], folder: Path | None) -> dict[str, bytes]:
    images = {}
    for line in lines:
        for path in () if line.fenced or line.directive else image_paths(line.text):
            with at_line(line.number):
                if Path(path).suffix.lower() not in IMAGE_TYPES:
                    raise InputError(f"{quote(path)} is not an image. Use one of {', '.join(IMAGE_TYPES)}.")
                images[path] = _content(folder, path, MAX_IMAGE)
    return images


def _content(folder: Path | None, name: str, most: int) -> bytes:
    path = folder and (folder / name.replace("\0", "")).resolve()
    if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
        raise InputError(f"There is no file {quote(name)} in the lesson's folder.")
    if path.stat().st_size > most:
        raise InputError(f"The file {quote(name)} is larger than the limit of {most / 1e6:g} MB.")
    return path.read_bytes()
