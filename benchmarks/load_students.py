"""Simulated students, who send the page's own requests in the page's own pattern (see assets/js)."""

import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

import aiohttp
import orjson

from abf_core.families import FAMILIES

THINK_SECONDS = (1.0, 3.0)
CALM_SECONDS = 0.08  # after a change, before the page asks for settled answers
OWN_SHARE = 10  # one student in this many
HIGHEST_COUNT = 20
LAZY_SCRIPTS = ("async-graph", "async-slider", "async-datepicker", "async-upload")  # Dash fetches these later
HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}


@dataclass
class Record:
    """`seconds` are from a change to its complete plot or panel, by name, and to its settled one."""

    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)


class Student:
    def __init__(self, address: str, number: int, record: Record) -> None:
        self.address, self.record = address, record
        self.random = random.Random(number)
        self.own = number % OWN_SHARE == 0
        self.query, self.panels = "", list[str]()
        self.keys: dict[str, str] = {}
        self.due: dict[str, float] = {}  # since when each unfinished panel has been out of date
        self.provisional: list[str] = []  # panels, after "" for the main plot
        self.changed, self.painted = asyncio.Event(), asyncio.Event()
        self.unsettled: dict[str, float] = {}  # since when each of those has not been settled

    async def attend(self, seconds: float) -> None:
        """Load the page, then work until the time is up. The first change comes within a pause of arrival."""
        timeout = aiohttp.ClientTimeout(total=15)
        async with aiohttp.ClientSession(self.address, headers=HEADERS, timeout=timeout) as self.session:
            jobs = [
                asyncio.create_task(job) for job in (self._work(), self._follow_with_panels(), self._settle())
            ]
            done, _ = await asyncio.wait(jobs, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            for name, since in self.due.items():
                self.record.seconds[name].append(time.perf_counter() - since)
            for name in list(self.unsettled):
                self._settled(name)
            for job in jobs:
                job.cancel()
            await asyncio.wait(jobs)
            for job in done:
                job.result()

    async def _work(self) -> None:
        start = time.perf_counter()
        await self._load_page()
        await self.change("link", "", "opening")
        self.record.seconds["first load"].append(time.perf_counter() - start)
        await asyncio.sleep(self.random.uniform(0, THINK_SECONDS[1]))
        if self.own:
            await self.change("expression", self._formula())
        while True:
            await asyncio.sleep(self.random.uniform(*THINK_SECONDS))
            await self.change(*self._next_change())

    async def _load_page(self) -> None:
        async with self.session.get("") as page:
            files = re.findall(r'(?:src|href)="([^"]+)"', await page.text())
        lazy = (f"_dash-component-suites/dash/dcc/{name}.js" for name in LAZY_SCRIPTS)
        for path in (*files, *lazy, "_dash-layout", "_dash-dependencies"):
            async with self.session.get(path, auto_decompress=False) as response:
                self.record.counts["errors"] += response.status != 200
                await response.read()

    def _formula(self) -> str:
        a, b = self.random.uniform(3, 20), self.random.uniform(0.2, 0.8)
        return self.random.choice(["sin({a:.2f}x) + {b:.2f}x^2", "exp(-{a:.2f}(x - {b:.2f})^2)"]).format(
            a=a, b=b
        )

    def _next_change(self) -> tuple[str, Any]:
        now = dict(parse_qsl(self.query))
        count = int(now.get("count", 7)) + self.random.choice([-3, -2, -1, 1, 2, 3])
        changes: dict[tuple[str, Any], int] = {
            ("slide:count", min(max(count, 1), HIGHEST_COUNT)): 60,
            ("family", self.random.choice(list(FAMILIES))): 25,
            ("parts", "parts" not in now): 5,
            ("noise", self.random.choice([0, 0.01, 0.02, 0.05, 0.1])): 10,
            ("expression", self._formula()): 10 * self.own,
        }
        return self.random.choices(list(changes), list(changes.values()))[0]

    async def ask(self, channel: str, request: dict[str, Any]) -> dict[str, Any]:
        """An error counts, and the request is then repeated, as the page repeats it."""
        body = orjson.dumps({"request": request | {"keys": self.keys}})
        while True:
            self.record.counts["requests"] += 1
            try:
                async with self.session.post(f"api/{channel}", data=body) as response:
                    response.raise_for_status()
                    reply = orjson.loads(await response.read())
                break
            except (aiohttp.ClientError, TimeoutError):
                self.record.counts["errors"] += 1
                await asyncio.sleep(0.5)
        self.record.counts["errors"] += bool(reply.get("message"))
        self.record.counts["turned away"] += "wait" in reply and channel != "settle"
        await asyncio.sleep(reply.get("wait", 0) / 1000)
        return reply

    async def change(self, control: str, value: Any, name: str = "main plot") -> None:
        start = time.perf_counter()
        request = {"query": self.query, "changes": [{"control": control, "value": value}]}
        while (reply := await self.ask("main", request)).get("more") and "query" not in reply:
            pass
        self.record.seconds[name].append(time.perf_counter() - start)
        if "query" in reply:
            cards = reply["slots"]["side-cards"] + reply["slots"]["centre-cards"]
            self.query = reply["query"]
            self.due = {name: self.due.get(name, start) for name in re.findall(r'data-panel="(.*?)"', cards)}
            self.provisional = []
            self.unsettled = {name: self.unsettled.get(name, start) for name in ("", *self.due)}
            self._painted("", reply)
            self.changed.set()

    async def _follow_with_panels(self) -> None:
        """One panel at a time, the comparison first. A panel that a newer change overtakes stays due."""
        while await self.changed.wait():
            self.changed.clear()
            while self.due:
                name, query = next(iter(self.due)), self.query
                reply = await self.ask("panel", {"panel": name, "query": query, "address": self.address})
                if query == self.query and not reply.get("more"):
                    self.record.seconds[name].append(time.perf_counter() - self.due.pop(name))
                    self._painted(name, reply)

    def _painted(self, name: str, reply: dict[str, Any]) -> None:
        if reply.get("provisional"):
            self.provisional.append(name)
            self.painted.set()
        else:
            self._settled(name)

    async def _settle(self) -> None:
        """Beside the other requests. A screen that a change overtakes counts until the next one settles."""
        calm_at = None
        while await self.painted.wait():
            self.painted.clear()
            while self.provisional:
                name, query = self.provisional[0], self.query
                if calm_at != query:
                    calm_at = query
                    await asyncio.sleep(CALM_SECONDS)
                    continue
                reply = await self.ask("settle", {"panel": name, "query": query, "address": self.address})
                if query == self.query and not reply.get("more") and name in self.provisional:
                    self.provisional.remove(name)
                    self._settled(name)

    def _settled(self, name: str) -> None:
        if since := self.unsettled.pop(name, None):
            title = f"{name or 'main plot'} settled{', own formula' * self.own}"
            self.record.seconds[title].append(time.perf_counter() - since)


class HeavyStudent(Student):
    """Asks without a pause for 30 units on 5,000 new points, with the panels open."""

    async def _work(self) -> None:
        while True:
            link = "count=30&n=5000&noise=0.1"
            await self.change("link", f"{link}&seed={self.random.randrange(10**9)}")
