"""One request's share of the work. This is the only module that uses the cache."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from flask import Flask

from abf_core.errors import InputError

from .cache import MISSING, LayeredCache
from .object_cache import ObjectCache
from .packed_tables import OwnTable, unpack
from .preparing import PREPARATION
from .scheduler import Priority, Scheduler, Turn

T = TypeVar("T")
Reply = dict[str, Any]

SLICE_SECONDS = 0.05
CROWDED_SECONDS = 0.02  # a slice while others are waiting
PATIENCE_SECONDS = 3.0  # for a turn to compute
LIVE_BYTES, REPLY_BYTES = 128 * 2**20, 48 * 2**20
OBJECT_FACTOR = 2  # a reply's size as Python objects, over its size as JSON
LIVE_ENTRIES = 1000  # their sizes are estimates, and a small object may grow as it is used


class Pending(Exception):
    """The request's time is up. What it finished is cached, and the page asks again."""


class Backlog(list[str]):
    """The names of the parts of a reply that the request had no time for."""

    @contextmanager
    def attempt(self, name: str = "") -> Iterator[None]:
        """Leaves the block if the time runs out in it, and carries on after it."""
        try:
            yield
        except Pending:
            self.append(name)


class Preparing(Pending):
    """The nonlinear search is still being compiled."""


class Unsettled(Exception):
    """The time is up for a request that wants only settled results, so no part of its reply is of use."""


class _Unknown(Exception):
    """A step that was only to be looked up is not in the cache."""


class Answer(NamedTuple, Generic[T]):
    value: T
    settled: bool  # or else provisional: a quick answer that stands in until the thorough one is known


class Busy(Exception):
    """The request did not get a turn to compute, and the page asks again after a pause."""


class TableNeeded(Exception):
    """The server lacks the table with this id, and the browser should send it."""


@dataclass(frozen=True)
class Resources:
    """What all requests to one process share."""

    store: LayeredCache
    live: ObjectCache = field(default_factory=lambda: ObjectCache(LIVE_BYTES, LIVE_BYTES // LIVE_ENTRIES))
    replies: ObjectCache = field(default_factory=lambda: ObjectCache(REPLY_BYTES))
    scheduler: Scheduler = field(default_factory=Scheduler)
    tables: Mapping[str, OwnTable] = field(default_factory=dict)  # of lessons, which anyone may see


class Work:
    """The cache, the clock and the browser's tables, as one request sees them.

    `keys` maps the ids of the tables that the browser holds to their keys. `sent` is a packed table that came
    with the request, or "" when the browser was asked for one and does not have it. A request that is
    `settling` computes thorough answers. Any other uses those that are known, and quick ones for the rest.
    """

    def __init__(
        self,
        resources: Resources,
        keys: Mapping[str, str] | None = None,
        sent: str | None = None,
        seconds: float = SLICE_SECONDS,
        settling: bool = False,
    ) -> None:
        self.settling = settling
        self.provisional = self.preparing = False  # whether any quick answer was used, or had to wait
        self.live = resources.live
        self.address = ""  # of the page, without its query
        self.steps = 0  # remembered steps passed so far, whether found or computed
        self._store, self._keys, self._sent = resources.store, dict(keys or {}), sent
        self._replies, self._scheduler = resources.replies, resources.scheduler
        self._public = resources.tables
        self._deadline = time.thread_time() + seconds  # of computing: waiting does not use up a slice
        self._advanced = self._cut_short = self._only_looking = False
        self._priority = Priority.BACKGROUND
        self._job: int | None = None
        self._turn: Turn | None = None

    def answer(
        self, job: str, reply_to: Callable[[], Reply], priority: Priority, patience: float | None = None
    ) -> Reply:
        """The reply, made in turn with the other requests. `job` is the same for all slices of one job.

        The turn is taken at once if a patience is given, and otherwise only if there is work to do.
        """
        self._job, self._priority, reply = hash(job), priority, {}
        try:
            if patience is None:
                self._scheduler.give_way(Priority.BACKGROUND)
            else:
                self._take_turn(patience)
            reply = reply_to()
            return reply
        finally:
            if self._turn:
                self._scheduler.leave(self._turn, finished=not reply.get("more"))
            self._job = self._turn = None

    def _take_turn(self, patience: float = PATIENCE_SECONDS) -> None:
        if self._job is not None and self._turn is None:
            self._turn = self._scheduler.enter(self._job, self._priority, patience)
            if self._turn is None:
                raise Busy

    def cached_reply(self, key: str, draw: Callable[[], Reply]) -> Reply:
        """A reply that is kept once settled, as a class asks for the same screens. Do not change it."""
        if (reply := self._replies.find(key)) is None:
            self._take_turn()
            if (reply := self._replies.find(key)) is None:  # unless the turn before this one drew it
                reply = draw()
                if self.provisional:
                    return reply | {"provisional": True}
                if not (reply.get("more") or self._cut_short):
                    size = OBJECT_FACTOR * len(orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY))
                    self._replies.put(key, reply, size)
        return reply

    def remember(self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        """The value under this key, computed if need be. This is the store of a scene's Memory.

        Raises Pending in place of starting new work once the time is up, but never before one step is done.
        """
        value = self._store.get(key, kind)
        if value is MISSING:
            if self._only_looking:
                raise _Unknown
            if self._advanced and self._time_is_up():
                self._cut_short = True
                raise Unsettled if self.settling else Pending
            if self._turn:
                self._scheduler.give_way(self._turn.priority)
            value = self._store.set(key, kind, compute())
            self._advanced = True
        self.steps += 1
        return value

    def _time_is_up(self) -> bool:
        left = self._deadline - time.thread_time()
        return left <= 0 or (left <= SLICE_SECONDS - CROWDED_SECONDS and self._scheduler.is_crowded())

    def settled_or(self, thorough: Callable[[], T], quick: Callable[[], T]) -> Answer[T]:
        """The thorough result if this request is settling or all its steps are known, or else the quick."""
        if self.settling:
            return Answer(thorough(), True)
        steps, self._only_looking = self.steps, True
        try:
            return Answer(thorough(), True)
        except _Unknown:
            self.steps, self.provisional = steps, True
        finally:
            self._only_looking = False
        return Answer(quick(), False)

    def need_search(self) -> None:
        """Raises Preparing while the nonlinear search is being compiled, if this request has a deadline."""
        if not PREPARATION.is_done(wait=self._deadline == math.inf):
            self.preparing = self._cut_short = True
            raise Preparing

    def keep_table(self, packed: str) -> OwnTable:
        self._take_turn()
        own = unpack(packed)
        self._store.set(f"table {own.key}", str, packed)
        self._keys[own.id] = own.key
        return self.live.get(f"table {own.key}", lambda: own, _table_size)

    def table(self, table_id: str) -> OwnTable:
        """A student's table, for a browser that shows its key or sends it whole."""
        if table_id in self._public:
            return self._public[table_id]
        if self._sent:
            packed, self._sent = self._sent, ""
            self.keep_table(packed)
        key = self._keys.get(table_id, "")

        def from_store() -> OwnTable:
            packed = self._store.get(f"table {key}", str)
            if packed is MISSING:
                raise self._absent(table_id)
            self._take_turn()
            return unpack(packed)

        own = self.live.get(f"table {key}", from_store, _table_size)
        if own.id != table_id:
            raise self._absent(table_id)
        return own

    def _absent(self, table_id: str) -> Exception:
        if self._sent is None:
            return TableNeeded(table_id)
        return InputError(
            "This link's table is not in this browser. A table of more than 500 rows stays with whoever "
            "loaded it, and a smaller one needs the part of the link after #. Load the file to carry on."
        )


def unhurried_work(tables: Mapping[str, OwnTable] | None = None) -> Work:
    """Work outside any request, with a cache of its own and no deadline."""
    return Work(
        Resources(LayeredCache(Flask(__name__)), tables=tables or {}), seconds=math.inf, settling=True
    )


def _table_size(own: OwnTable) -> int:
    return 4096 + sum(column.values.nbytes + 500 for column in own.table.columns + own.table.classes)
