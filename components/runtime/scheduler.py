"""Whose turn it is to compute in this process.

Python's threads share one core, so every slice that runs slows all the others. Main plots therefore go
first. Panels, uploads and long fits follow one at a time, those that have had least time first. Thorough
searches, which only improve an answer that is already on screen, get what time is left.
"""

import threading
import time
from dataclasses import dataclass, field
from enum import IntEnum

from cachetools import LRUCache

QUICK_SECONDS = 0.012  # main plots are fastest one by one, but none waits longer than this for a slow one
MAX_RUNNING, MAX_BACKGROUND = 6, 3  # stale turns included; this bounds the memory in use
MAX_WAITING = 100  # turns of each lower priority, each of which holds a thread
FRESH_SECONDS = 0.1  # a turn that is stuck in one long step stops keeping others out after this
SPARE_SECONDS = 0.4  # even with no time to spare, a thorough search takes a step this often
URGENT_SECONDS = 0.1  # a main plot that has had this much time becomes background work
HANDICAP, MAX_HANDICAP = 4, 0.5  # a job queues as if it had come this many times its time used later


class Priority(IntEnum):
    URGENT = 0
    BACKGROUND = 1
    SPARE = 2


@dataclass(eq=False)
class Turn:
    job: int
    priority: Priority
    rank: float
    started: float = 0.0
    cpu_at_start: float = field(default_factory=time.thread_time)
    admitted: threading.Event = field(default_factory=threading.Event)


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[Turn] = []
        self._running: list[Turn] = []
        self._used: LRUCache[int, float] = LRUCache(4096)  # seconds, by unfinished job
        self._calm = {priority: threading.Event() for priority in Priority}  # nothing fresh runs above it
        self._admit()

    def enter(self, job: int, priority: Priority, patience: float) -> Turn | None:
        """Waits for a turn. None means that the process is too busy, and the page should ask again."""
        now = time.monotonic()
        with self._lock:
            used = self._used.get(job, 0.0)
            priority = priority if used < URGENT_SECONDS else max(priority, Priority.BACKGROUND)
            turn = Turn(job, priority, now + min(HANDICAP * used, MAX_HANDICAP))
            if priority != Priority.URGENT and _number(self._waiting, priority) >= MAX_WAITING:
                return None
            self._waiting.append(turn)
            self._admit()
        while not turn.admitted.wait(self._interval(turn, patience)):
            with self._lock:
                self._admit()
                if not turn.admitted.is_set() and time.monotonic() - now > patience:
                    self._waiting.remove(turn)
                    return None
        return turn

    def _interval(self, turn: Turn, patience: float) -> float:
        """Turns go stale with no event, so those who wait look in: each less often, the more they are."""
        pause = QUICK_SECONDS if turn.priority == Priority.URGENT else FRESH_SECONDS / 2
        return min(_number(self._waiting, turn.priority) * pause, patience)

    def give_way(self, priority: Priority) -> None:
        """Before each step, work lets that of a higher priority finish."""
        self._calm[priority].wait(SPARE_SECONDS if priority == Priority.SPARE else FRESH_SECONDS)

    def is_crowded(self) -> bool:
        return any(turn.priority != Priority.SPARE for turn in self._waiting)

    def leave(self, turn: Turn, finished: bool) -> None:
        with self._lock:
            self._running.remove(turn)
            used = self._used.pop(turn.job, 0.0) + time.thread_time() - turn.cpu_at_start
            if not finished:
                self._used[turn.job] = used
            self._admit()

    def _admit(self) -> None:
        now = time.monotonic()
        fresh = [turn for turn in self._running if now - turn.started < FRESH_SECONDS]
        for turn in sorted(self._waiting, key=lambda turn: (turn.priority, turn.rank)):
            if not self._has_room(turn.priority, fresh, now):
                break
            turn.started = now
            self._waiting.remove(turn)
            self._running.append(turn)
            fresh.append(turn)
            turn.admitted.set()
        for priority, calm in self._calm.items():
            if any(turn.priority < priority for turn in fresh):
                calm.clear()
            else:
                calm.set()

    def _has_room(self, priority: Priority, fresh: list[Turn], now: float) -> bool:
        if len(self._running) >= MAX_RUNNING:
            return False
        if priority == Priority.URGENT:
            return not any(turn.priority == priority and now - turn.started < QUICK_SECONDS for turn in fresh)
        most = MAX_BACKGROUND if priority == Priority.BACKGROUND else 1
        return all(turn.priority > priority for turn in fresh) and _number(self._running, priority) < most


def _number(turns: list[Turn], priority: Priority) -> int:
    return sum(turn.priority == priority for turn in turns)
