"""Flask-Caching back ends in memory, bounded in bytes.

Its own SimpleCache counts entries and sorts them all on each write once it is full, and its FileSystemCache
needs a disk.
"""

import mmap
import struct
import zlib
from typing import Any, Self

from flask import Flask
from flask_caching.backends.base import BaseCache

from .object_cache import ObjectCache


class Backend(BaseCache):
    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> Self:
        return cls(*args)


class ProcessCache(Backend):
    """The entries that this process used last."""

    ENTRY_OVERHEAD = 200  # bytes that Python spends on an entry's bookkeeping

    def __init__(self, size: int) -> None:
        super().__init__()
        self._entries, self._largest = ObjectCache(size), size // 2

    def get(self, key: str) -> bytes | None:
        return self._entries.find(key)

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        if len(value) <= self._largest:
            self._entries.put(key, value, len(value) + self.ENTRY_OVERHEAD)
        return len(value) <= self._largest


class RingCache(Backend):
    """The newest entries, in memory that this process shares with those that it forks, and with no other.

    It needs no file, and no lock that a killed worker could leave held. The price is that two writers may
    overlap, so a reader must check what it gets, as LayeredCache does.

    The memory holds the count of bytes ever written, an index of buckets, and the ring of values.
    """

    HEAD = struct.Struct("<Q")
    SLOT = struct.Struct(
        "<QII"
    )  # where the value starts in all bytes ever written; its length; its key's CRC
    WAYS = 8
    INDEX_SHARE = 16

    def __init__(self, size: int) -> None:
        super().__init__()
        self.memory = mmap.mmap(-1, size)
        self._buckets = size // self.INDEX_SHARE // (self.WAYS * self.SLOT.size)
        self._ring = self.HEAD.size + self._buckets * self.WAYS * self.SLOT.size
        self._room = size - self._ring

    def _slots(self, mark: int) -> list[tuple[int, ...]]:
        """The contents and the place of each slot in which a key may be."""
        first = self.HEAD.size + mark % self._buckets * self.WAYS * self.SLOT.size
        places = range(first, first + self.WAYS * self.SLOT.size, self.SLOT.size)
        return [(*self.SLOT.unpack_from(self.memory, place), place) for place in places]

    def _written(self) -> int:
        return self.HEAD.unpack_from(self.memory)[0] % 2**63

    def get(self, key: str) -> bytes | None:
        wanted = zlib.crc32(key.encode())
        for start, length, mark, _ in self._slots(wanted):
            if mark == wanted and self._written() - start <= self._room:
                at = self._ring + start % self._room
                return self.memory[at : at + length]
        return None

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        if len(value) > self._room // 4:
            return False
        start = self._written()
        if start % self._room + len(value) > self._room:
            start += -start % self._room
        self.HEAD.pack_into(self.memory, 0, start + len(value))
        at = self._ring + start % self._room
        self.memory[at : at + len(value)] = value
        mark = zlib.crc32(key.encode())
        *_, place = min(self._slots(mark), key=lambda slot: (slot[2] != mark, slot))  # its own, or the oldest
        self.SLOT.pack_into(self.memory, place, start, len(value), mark)
        return True
