"""A student's own table, in the packed form that links and the cache store.

A packed table is base64url of zlib of one line of JSON (name, notes, columns) and then each column's values
as little-endian float64. Its key is its SHA-256, and its id, which is all that a link's query shows, is the
start of the key's SHA-256. The server opens a cached table only for a browser that shows the key. A link
carries an excerpt, which has just the plotted columns and goes by the id of its whole table.
"""

import base64
import hashlib
import zlib
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import orjson
from pydantic import BaseModel, Field

from abf_core.errors import InputError
from abf_core.tables import Column, Table

MAX_BYTES, MAX_ROWS = 20_000_000, 200_000
MAX_PACKED = 40_000_000  # characters
MAX_UNPACKED = 81_000_000  # bytes: a 20 MB file holds at most 10 million numbers
MAX_HEADER = 1_000_000  # bytes
LINK_ROWS = 500


class Reading(BaseModel):
    """How a file is to be read, or was: the arguments of `read_table`."""

    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    header: int | None = None
    transpose: bool | None = None
    missing_codes: bool = True


class _Header(BaseModel):
    name: str
    notes: tuple[str, ...] = ()
    columns: tuple[tuple[str, bool], ...] = ()
    classes: tuple[tuple[str, tuple[str, ...]], ...] = ()  # with their labels. They follow the columns
    skipped_rows: Annotated[int, Field(ge=0)] = 0
    reading: Reading | None = None
    excerpt_of: str | None = None  # the id of the whole table
    plotted: tuple[str, ...] = ()  # an excerpt's default columns


@dataclass(frozen=True)
class OwnTable:
    name: str
    table: Table
    key: str
    id: str
    reading: Reading | None
    plotted: tuple[str, ...]  # given only for an excerpt

    @property
    def fits_in_link(self) -> bool:
        return self.table.n_rows <= LINK_ROWS

    @property
    def n_columns(self) -> int:
        """Those that can be fitted."""
        return len(self.table.columns) + any(column.labels for column in self.table.classes)

    def excerpt(self, plotted: tuple[str, ...], others: tuple[str, ...]) -> str:
        """The packed form of just these columns. Notes quote other cells, so they stay behind."""
        chosen = list(map(self.table.column, dict.fromkeys(plotted + others)))
        classes = tuple(column for column in chosen if column in self.table.classes)
        columns = tuple(column for column in chosen if column not in classes)
        return _pack(
            _Header(name=self.name, excerpt_of=self.id, plotted=plotted),
            replace(self.table, columns=columns, classes=classes),
        )


def pack(name: str, table: Table, reading: Reading | None = None) -> str:
    return _pack(_Header(name=name, notes=table.notes, reading=reading), table)


def _pack(about: _Header, table: Table) -> str:
    columns = tuple((column.name, column.is_date) for column in table.columns)
    classes = tuple((column.name, column.labels) for column in table.classes)
    about = about.model_copy(
        update={"columns": columns, "classes": classes, "skipped_rows": table.skipped_rows}
    )
    header = orjson.dumps(about.model_dump(exclude_defaults=True))
    body = b"".join(column.values.astype("<f8").tobytes() for column in table.columns + table.classes)
    packed = base64.urlsafe_b64encode(zlib.compress(header + b"\n" + body, 1)).decode().rstrip("=")
    if len(header) >= MAX_HEADER:
        raise InputError("The names of the columns are too long for the page. Shorten them.")
    if len(packed) > MAX_PACKED or len(header) + len(body) >= MAX_UNPACKED:
        raise InputError(
            "The table holds too many numbers for the page. Keep only the columns that you need."
        )
    return packed


def unpack(packed: str) -> OwnTable:
    try:
        stream = zlib.decompressobj()
        content = stream.decompress(base64.urlsafe_b64decode(packed[:MAX_PACKED] + "==="), MAX_UNPACKED)
        end = content.index(b"\n", 0, MAX_HEADER)
        header = _Header.model_validate_json(content[:end])
        values = np.frombuffer(content, "<f8", offset=end + 1).reshape(
            len(header.columns + header.classes), -1
        )
        if not stream.eof:
            raise ValueError
    except (ValueError, zlib.error):
        raise InputError("The table in this link is damaged, cut short or too large.") from None
    rows = values.shape[1]
    if rows > MAX_ROWS:
        raise InputError(f"The table has {rows:,} rows, and the page takes {MAX_ROWS:,}.")
    columns = tuple(
        Column(name, row, is_date) for (name, is_date), row in zip(header.columns, values, strict=False)
    )
    classes = tuple(
        Column(name, row, labels=labels)
        for (name, labels), row in zip(header.classes, values[len(columns) :], strict=True)
    )
    table, key = Table(columns, header.notes, header.skipped_rows, classes=classes), key_of(packed)
    return OwnTable(header.name, table, key, header.excerpt_of or id_of(key), header.reading, header.plotted)


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def id_of(key: str) -> str:
    return key_of(key)[:16]
