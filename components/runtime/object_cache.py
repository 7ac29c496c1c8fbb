"""Objects that are not worth encoding, such as samples and replies, kept in this process."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


class ObjectCache:
    """The objects used last, up to `room` bytes in all. Each counts as at least `least` bytes."""

    def __init__(self, room: int, least: int = 0) -> None:
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(room, lambda entry: entry[1])
        self._room, self._least = room, least
        self._lock = threading.Lock()

    def find(self, key: str) -> Any:
        with self._lock:
            return self._entries.get(key, (None,))[0]

    def put(self, key: str, value: Any, size: int) -> None:
        with self._lock:
            self._entries[key] = value, min(max(size + len(key), self._least), self._room)

    def get(self, key: str, build: Callable[[], T], size: Callable[[T], int]) -> T:
        value = self.find(key)
        if value is None:
            value = build()
            self.put(key, value, size(value))
        return value
