"""The heaviest requests against one real worker, with caps on its time and memory."""

import asyncio
import base64
import gzip
import re
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import orjson
import pytest
import requests
from dash.testing.wait import until

from benchmarks.load import lecture
from components.web.guards import MAX_BODY
from tests.deploy.stack import finish, post, upload

MAX_SECONDS, MAX_MEGABYTES = 2, 300  # of the worker's computing time, and of growth at its peak


@pytest.fixture(scope="module")
def server(lasting_stack):
    server = lasting_stack.gunicorn(ABF_WORKERS=1, ABF_WARM_UP="runge").ready()
    until(lambda: "Warm:" in server.output, 600)
    return server


def cost(server, action):
    """The action's result, and the seconds and peak megabytes that it cost the worker."""
    [worker] = server.family()

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) / 1000

    Path(f"/proc/{worker.pid}/clear_refs").write_text("5")  # resets the peak
    seconds, megabytes = sum(worker.cpu_times()[:2]), peak()
    result = action()
    assert server.family() == [worker]
    return result, sum(worker.cpu_times()[:2]) - seconds, peak() - megabytes


def packed(content):
    return base64.urlsafe_b64encode(zlib.compress(content, 1)).decode()


def with_table(content):
    return {"request": {"query": f"target=table&data={'0' * 16}", "table": packed(content)}}


def with_file(content):
    return {"request": {"name": "own.csv", "contents": "," + base64.b64encode(content).decode()}}


HEADER = b'{"name":"","notes":[],"columns":[%s["y",false]]}\n'
REFUSED = {
    "compressed": (lambda: gzip.compress(bytes(300_000_000), 1), "not compressed"),
    "many values": (lambda: b"[" + b"[]," * 13_000_000 + b"1]", "60,000 values"),
    "deep": (lambda: b"[" * 50_000 + b"]" * 50_000, "must be JSON"),
    "long link": (lambda: {"request": {"query": "x" * 40_000_000}}, "500,000 characters"),
    "large file": (lambda: with_file(b"1,2\n" * 6_000_000), "20 MB"),
    "many rows": (lambda: with_file(b"1,2\n" * 4_900_000), "200,000"),
    "many columns": (lambda: with_file(b"1," * 9_000_000), "too many cells"),
    "packed bomb": (lambda: with_table(HEADER % b"" + bytes(400_000_000)), "too large"),
    "packed rows": (lambda: with_table(HEADER % b"" + bytes(80_000_000)), "200,000"),
    "packed columns": (lambda: with_table(HEADER % (b'["x",false],' * 6_000_000)), "too large"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_an_oversized_request_is_refused_cheaply(server, case):
    build, words = REFUSED[case]
    body = build()
    headers = {"Content-Type": "application/json"} | (
        {"Content-Encoding": "gzip"} if case == "compressed" else {}
    )
    data = body if isinstance(body, bytes) else orjson.dumps(body)
    assert len(data) <= MAX_BODY
    channel = "upload" if b'"contents"' in data[:100] else "main"
    response, seconds, megabytes = cost(
        server,
        lambda: requests.post(f"{server.address}api/{channel}", data, headers=headers, timeout=60),
    )
    assert words in response.text
    assert seconds < MAX_SECONDS
    assert megabytes < MAX_MEGABYTES


def test_many_large_uploads_at_once_stay_within_memory(server):
    rows = np.random.default_rng(0).random((200_000, 5))
    text = "a,b,c,d,e\n" + "\n".join(",".join(map(repr, row)) for row in rows.tolist())

    def send(_):
        for _ in range(20):  # as the page does when the server is busy
            try:
                return upload(server.address, text)
            except (requests.HTTPError, requests.ConnectionError):
                time.sleep(0.5)

    with ThreadPoolExecutor(8) as pool:
        replies, _, megabytes = cost(server, lambda: list(pool.map(send, range(8))))
    assert len({reply["table"]["id"] for reply in replies}) == 1
    assert megabytes < 600


def test_the_rest_are_served_during_the_longest_single_request(server):
    own = upload(server.address, "x,y\n" + "".join(f"{i},{i * i % 977}\n" for i in range(200_000)))["table"]
    query = f"target=table&data={own['id']}&family=gaussian&count=200"
    with ThreadPoolExecutor(1) as pool:
        heavy = pool.submit(finish, server.address, "main", query=query, keys={own["id"]: own["key"]})
        served = 0
        while not heavy.done():
            served += "figure" in post(
                server.address, "main", {"query": f"family=cosine&noise=1&seed={served}"}
            )
    assert heavy.result()["figure"]["layout"]["meta"]["count"] == 200
    assert served >= 10


def test_students_on_the_heaviest_search_do_not_freeze_the_rest(server):
    record = asyncio.run(lecture(server.address, 20, 10, heavy=3))
    assert record.counts["errors"] == 0
    assert len(record.seconds["main plot"]) >= 40  # of about 75 if nobody ever waited
    assert len(record.seconds["comparison"]) >= 40
