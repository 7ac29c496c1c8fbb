"""Flask-Caching's Redis back end, set up so that the page never depends on it."""

import logging
import threading
import time
from typing import Any

from cachelib.serializers import BaseSerializer
from flask_caching.backends.rediscache import RedisCache

TIMEOUT, RETRY_SECONDS, LIFE_SECONDS = 0.1, 1.0, 24 * 3600
MAX_VALUE = 6 * 2**20  # what a gigabit link carries within the time-out, with room to spare

log = logging.getLogger(__name__)


class PlainBytes(BaseSerializer):
    """In place of pickle, which would run what it reads."""

    def dumps(self, value: Any, *_: Any, **__: Any) -> bytes:
        return value

    def loads(self, bvalue: bytes) -> bytes:
        return bvalue


def redis_config(url: str) -> dict[str, Any]:
    from redis.backoff import NoBackoff  # an extra, and slow to import
    from redis.retry import Retry

    options = {"socket_timeout": TIMEOUT, "socket_connect_timeout": TIMEOUT, "retry": Retry(NoBackoff(), 0)}
    return {
        "CACHE_REDIS_URL": url,
        "CACHE_OPTIONS": options,
        "CACHE_KEY_PREFIX": "abf:",
        "CACHE_DEFAULT_TIMEOUT": LIFE_SECONDS,
        "CACHE_SERIALIZER": PlainBytes,
    }


class OptionalRedis:
    """Redis, for as long as it answers. After a failure no request waits for it: a thread watches instead."""

    def __init__(self, cache: RedisCache) -> None:
        from redis import ResponseError

        self._cache, self._refusal, self._down = cache, ResponseError, threading.Lock()

    def get(self, key: str) -> bytes | None:
        return self._attempt(self._cache.get, key)

    def set(self, key: str, value: bytes) -> bool:
        return len(value) <= MAX_VALUE and bool(self._attempt(self._cache.set, key, value))

    def _attempt(self, command: Any, *arguments: Any) -> Any:
        if self._down.locked():
            return None
        try:
            return command(*arguments)
        except self._refusal:  # full or read-only, but quick to say so
            return None
        except Exception as error:
            if self._down.acquire(blocking=False):
                log.warning("Redis is not answering (%s). Carrying on without it.", type(error).__name__)
                threading.Thread(target=self._watch, daemon=True).start()
            return None

    def _watch(self) -> None:
        while True:
            time.sleep(RETRY_SECONDS)
            try:
                self._cache.has("")
            except Exception:
                continue
            log.warning("Redis answers again.")
            self._down.release()
            return
