"""A class against the real server, over loopback. The load generator shares the machine's cores.

python -m benchmarks.load [--parts class heavy throughput limit] [--seconds 30] [--soak MINUTES]
"""

import argparse
import asyncio
import itertools
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import orjson
import psutil

from components.web.settings import default_workers
from tests.shared_files import SHARED

from .load_students import HEADERS, HeavyStudent, Record, Student

ROOT = Path(__file__).parent.parent
CLASS, TARGET_MS = 200, 100
LARGER_CLASSES = (300, 400, 600, 800, 1200, 1600)
PLAIN_FAMILIES = ("legendre", "step", "cosine", "gaussian")  # the baseline's


@contextmanager
def serving(*arguments: str, ready: str = "Warm:") -> Iterator[tuple[str, psutil.Process]]:
    """gunicorn, set up as in the container, once it has logged `ready`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "gunicorn",
        "--bind",
        f"127.0.0.1:{port}",
        *(arguments or ["app:server"]),
    ]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            if not any(ready in line for line in server.stderr):
                raise SystemExit("The server did not start.")
            yield f"http://127.0.0.1:{port}/", psutil.Process(server.pid)
        finally:
            server.terminate()
            for line in server.communicate()[1].splitlines():
                if "[INFO]" not in line:
                    print("  server:", line)


def megabytes(server: psutil.Process) -> float:
    """Of all its processes, with shared pages counted once (Linux)."""
    return sum(process.memory_full_info().pss for process in (server, *server.children())) / 1e6


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in server.children())


async def lecture(address: str, size: int, seconds: float, heavy: int = 0) -> Record:
    """Everyone opens the link at the same moment."""
    record = Record()
    students = [Student(address, number, record) for number in range(size)]
    students += [HeavyStudent(address, number, Record(counts=record.counts)) for number in range(heavy)]
    await asyncio.gather(*(student.attend(seconds) for student in students))
    return record


def p95(record: Record, name: str) -> float:
    return 1000 * float(np.percentile(record.seconds[name], 95))


def report(title: str, record: Record) -> None:
    counts = ", ".join(f"{record.counts[name]:,} {name}" for name in ("requests", "errors", "turned away"))
    print(f"{title}: {counts}")
    for name, seconds in sorted(record.seconds.items()):
        middle = 1000 * np.median(seconds)
        print(
            f"  {name:32} median {middle:6.0f} ms, p95 {p95(record, name):6.0f} ms ({len(seconds):,} times)"
        )


def run_class(size: int, seconds: float, heavy: int = 0) -> Record:
    with serving() as (address, server):
        before, own = cpu_seconds(server), time.process_time()
        record = asyncio.run(lecture(address, size, seconds, heavy))
        report(f"{size} students" + f" and {heavy} heavy" * bool(heavy), record)
        print(
            f"  server {(cpu_seconds(server) - before) / seconds:.2f} cores, {megabytes(server):.0f} MB; "
            f"load generator {(time.process_time() - own) / seconds:.2f} cores",
            flush=True,
        )
    return record


def find_limit(seconds: float) -> None:
    for size in LARGER_CLASSES:
        record = run_class(size, seconds)
        if record.counts["errors"] or p95(record, "main plot") > TARGET_MS:
            print(f"It breaks at {size} students: errors, or a main-plot p95 over {TARGET_MS} ms.")
            return
    print(f"It holds up to {LARGER_CLASSES[-1]} students.")


async def replies_a_second(address: str, path: str, body: Callable[[], Any], seconds: float) -> float:
    async def repeat(session: aiohttp.ClientSession, end: float) -> int:
        done = 0
        while time.perf_counter() < end:
            done += 1
            async with session.post(path, data=orjson.dumps(body())) as response:
                assert b'"figure":' in await response.read()
        return done

    async with aiohttp.ClientSession(address, headers=HEADERS) as session:
        for duration in (2, seconds):  # the first round warms up
            start = time.perf_counter()
            done = await asyncio.gather(*(repeat(session, start + duration) for _ in range(16)))
        return sum(done) / (time.perf_counter() - start)


def throughput(seconds: float) -> None:
    """Each request of ours has a new sample, so that no cache helps."""
    if SHARED is None:
        print("Throughput is left out: the baseline is in the folder that ABF_SHARED names.")
        return
    draw, seeds = random.Random(0), itertools.count()

    def ours() -> Any:
        query = f"family={draw.choice(PLAIN_FAMILIES)}&noise=0.01&seed={next(seeds)}"
        change = {"control": "slide:count", "value": draw.randint(1, 60)}
        return {"request": {"query": query, "changes": [change]}}

    def plain() -> Any:
        return {
            "output": "..main-plot.figure...comparison.figure..",
            "outputs": [{"id": name, "property": "figure"} for name in ("main-plot", "comparison")],
            "inputs": [{"id": "count", "property": "value", "value": draw.randint(1, 60)}],
            "changedPropIds": ["count.value"],
        }

    with serving() as (address, _):
        mine = asyncio.run(replies_a_second(address, "api/main", ours, seconds))
    # The baseline's fastest set-up: threads only make plotly.express slower.
    options = [
        "--config=python:benchmarks",
        "--no-control-socket",
        "--preload",
        f"--workers={default_workers()}",
    ]
    with serving(*options, f"--pythonpath={SHARED / 'tools'}", "plain_dash:server", ready="Booting") as (
        at,
        _,
    ):
        theirs = asyncio.run(replies_a_second(at, "_dash-update-component", plain, seconds))
    print(f"Uncached fixed fits a second: {mine:.0f}; plain Dash {theirs:.1f}; {mine / theirs:.1f} times")


def soak(minutes: int) -> None:
    async def watched(address: str, server: psutil.Process) -> Record:
        students = asyncio.create_task(lecture(address, CLASS, 60 * minutes + 1))
        for minute in range(1, minutes + 1):
            await asyncio.sleep(60)
            print(f"  minute {minute}: {await asyncio.to_thread(megabytes, server):.0f} MB", flush=True)
        return await students

    with serving() as (address, server):
        report(f"{CLASS} students for {minutes} minutes", asyncio.run(watched(address, server)))


PARTS: dict[str, Callable[[float], Any]] = {
    "class": lambda seconds: run_class(CLASS, seconds),
    "heavy": lambda seconds: run_class(CLASS, seconds, heavy=1),
    "throughput": lambda seconds: throughput(seconds / 6),
    "limit": find_limit,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=60, help="of each class")
    parser.add_argument("--soak", type=int, metavar="MINUTES", help="watch the memory instead")
    given = parser.parse_args()
    print(f"{default_workers()} workers; load average {os.getloadavg()[0]:.1f}", flush=True)
    if given.soak:
        soak(given.soak)
    else:
        for part in given.parts:
            PARTS[part](given.seconds)
