"""Where results wait to be asked for again. Any failure of the cache is a miss."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from flask import Flask
from flask_caching import Cache

import abf_core
from abf_core.encoding import decode, encode

from .. import ASSETS
from . import cache_backends
from .processor import arithmetic
from .redis_cache import OptionalRedis, redis_config

T = TypeVar("T")

PROCESS_BYTES = 24 * 2**20
SEAL_BYTES = 16
MISSING = object()


class LayeredCache:
    """Typed records under keys of any length, in layers: this process, this server's workers, and Redis.

    Each entry starts with a hash of its key and its content, so one that is damaged or misplaced is a miss.
    """

    def __init__(self, server: Flask, shared_bytes: int = 0, redis_url: str | None = None) -> None:
        def layer(backend: str, **config: Any) -> Any:
            return Cache(server, with_jinja2_ext=False, config={"CACHE_TYPE": backend, **config}).cache

        self._edition = edition()
        self.layers = [layer(f"{cache_backends.__name__}.ProcessCache", CACHE_ARGS=[PROCESS_BYTES])]
        if shared_bytes:
            self.layers.append(layer(f"{cache_backends.__name__}.RingCache", CACHE_ARGS=[shared_bytes]))
        if redis_url:
            self.layers.append(OptionalRedis(layer("RedisCache", **redis_config(redis_url))))

    def get(self, key: str, kind: type) -> Any:
        """The value, or MISSING."""
        name = self._name(key)
        for depth, layer in enumerate(self.layers):
            entry = layer.get(name)
            if entry and entry[:SEAL_BYTES] == _seal(name, content := entry[SEAL_BYTES:]):
                for nearer in self.layers[:depth]:
                    nearer.set(name, entry)
                return decode(content, kind)
        return MISSING

    def set(self, key: str, kind: type[T], value: T) -> T:
        """Returns the value as `get` will."""
        name, content = self._name(key), encode(value)
        entry = _seal(name, content) + content
        for layer in self.layers:
            layer.set(name, entry)
        return decode(content, kind)

    def _name(self, key: str) -> str:
        return hashlib.sha256(self._edition + key.encode(errors="surrogatepass")).hexdigest()


def _seal(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()[:SEAL_BYTES]


@cache
def edition(
    folders: tuple[Path, ...] = (
        Path(abf_core.__file__).parent,
        Path(__file__).parents[1],
        ASSETS / "samples",
    ),
) -> bytes:
    """A hash of all that results depend on besides their keys: the code, the data sets and the arithmetic."""
    digest = hashlib.sha256(arithmetic().encode())
    for folder in folders:
        for path in sorted([*folder.rglob("*.py"), *folder.glob("*.csv")]):
            digest.update(path.read_bytes())
    return digest.digest()
