"""What the benchmarks share: a clock, a memory gauge and a running explorer."""

import socket
import subprocess
import sys
import time
import tracemalloc
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def cpu_seconds(job: Callable[[], object], runs: int = 3, budget: float = 0.15) -> float:
    """The least CPU time of so many runs, and of as many more as fit the budget."""
    times: list[float] = []
    while len(times) < runs or (sum(times) < budget and len(times) < 200):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@contextmanager
def explorer() -> Iterator[tuple[int, float]]:
    """`basis-explorer` on a free port: the port, and the seconds that it took to serve its first page."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    start = time.perf_counter()
    command = [
        sys.executable,
        "-c",
        "from components.web.cli import main; main()",
        "--no-browser",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/", timeout=10).close()
                    break
                except OSError:
                    time.sleep(0.02)
            yield port, time.perf_counter() - start
        finally:
            process.terminate()
