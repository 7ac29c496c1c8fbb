"""The server's CPU time for the main plot and for every panel, on targets that it has never seen."""

import base64
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from flask import Flask
from threadpoolctl import threadpool_limits

from abf_core import FAMILIES
from abf_core.density import DENSITY_BASES
from components.lessons.model import Library
from components.replies.main_plot import main_reply
from components.replies.panels import panel_reply, settle_reply
from components.replies.requests import MainRequest, PanelRequest, SettleRequest, UploadRequest
from components.replies.uploads import upload_reply
from components.runtime.cache import LayeredCache
from components.runtime.preparing import PREPARATION
from components.runtime.work import Reply, Resources, Work
from components.tasks import TASKS

from .fixed import points

RANDOM = np.random.default_rng()
RESOURCES = Resources(LayeredCache(Flask(__name__)))
KEYS: dict[str, str] = {}


def in_slices(ask: Callable[[Work, Library], Reply]) -> str:
    """Total CPU in ms and, if the job was sliced, its longest slice."""
    slices, reply = [], {"more": True}
    while reply.get("more"):
        start = time.process_time()
        reply = ask(Work(RESOURCES, KEYS), Library())
        slices.append(1e3 * (time.process_time() - start))
    if reply.get("message"):
        return "refused"
    return f"{sum(slices):.0f}" + (f" ({max(slices):.0f})" if len(slices) > 1 else "")


def fresh_sources() -> dict[str, str]:
    """Parts of a link for small, medium and large data that no cache holds."""
    wave = f"target=1.2-x*sin({RANDOM.uniform(9, 19):.6f}x)"
    text = "\n".join(f"{x:.6f},{y:.4f}" for x, y in zip(*points(200_000), strict=True))
    upload = UploadRequest(name="large.csv", contents="," + base64.b64encode(text.encode()).decode())
    table = upload_reply(upload, Work(RESOURCES, seconds=math.inf), Library())["table"]
    KEYS[table["id"]] = table["key"]
    return {
        "101 points": f"{wave}&n=101",
        "5,000": f"{wave}&n=5000&noise=0.05",
        "200,000": f"target=table&data={table['id']}",
    }


def main() -> None:
    PREPARATION.is_done(wait=True)
    sources = fresh_sources()
    print(f"{'CPU ms (longest slice)':34}" + "".join(f"{size:>14}" for size in sources))

    def row(title: str, query: str, panel: str | None = None) -> None:
        asks = [
            partial(panel_reply, PanelRequest(query=f"{source}&{query}", panel=panel))
            if panel
            else partial(main_reply, MainRequest(query=f"{source}&{query}"))
            for source in sources.values()
        ]
        print(f"{title:34}" + "".join(f"{in_slices(ask):>14}" for ask in asks), flush=True)

    def settled(query: str, panel: str = "") -> None:
        requests = (SettleRequest(query=f"{source}&{query}", panel=panel) for source in sources.values())
        print(
            f"{'  then settled':34}" + "".join(f"{in_slices(partial(settle_reply, r)):>14}" for r in requests)
        )

    row("first request", "family=legendre&count=20")
    for name, family in FAMILIES.items():
        row(f"main plot, {name}", f"family={name}&count={family.largest_count(21, True)}")
        if family.searched:
            settled(f"family={name}&count={family.largest_count(21, True)}")
    row("main plot, 200 Gaussians", "family=gaussian&count=200")
    for basis in DENSITY_BASES:
        row(f"density, {basis}", f"task=density&family={basis}")
    row("density, level 12", "task=density&count=12")
    sources = fresh_sources()
    for task, query in (("function", "count=7&intercept=0"), ("density", "task=density")):
        for name in TASKS[task].panels:
            row(f"{task} panel {name}", query, name)
            if task == "function" and name in ("comparison", "sizes"):
                settled(query, name)
    sources = fresh_sources()
    row("comparison at best sizes", "budget=best", "comparison")
    settled("budget=best", "comparison")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
