"""A student drags on while parts of the stack fail."""

import signal
import time

import numpy as np
import pytest
import redis
from dash.testing.wait import until
from selenium.webdriver import ActionChains

import abf_core as abf
from tests.browser.page import Page
from tests.deploy.stack import finish, upload

X = np.linspace(0, 1, 800)  # too many rows for a link, so only the browser and the caches hold them
Y = np.sin(9 * X) + np.random.default_rng(0).normal(0, 0.1, len(X))


@pytest.fixture
def table(tmp_path):
    np.savetxt(tmp_path / "own.csv", np.c_[X, Y], delimiter=",", header="x,y", comments="")
    return tmp_path / "own.csv"


@pytest.fixture(scope="module")
def school(lasting_stack):
    cache = lasting_stack.redis()
    replicas = [lasting_stack.gunicorn(ABF_REDIS_URL=cache.url) for _ in range(2)]
    return lasting_stack.nginx([replica.ready() for replica in replicas]), replicas, cache


def with_table(browser, server, table):
    page = Page(browser, server.address)
    page.resize(1366, 768)
    return page.open(family="legendre", count=3).upload(table)


def drag_through(page, fault):
    """The fault comes while the button is held. The plot must end on the right fit of the student's table."""
    before = page.meta["count"]
    first, second = ActionChains(page.driver, duration=10), ActionChains(page.driver, duration=10)
    first.click_and_hold(page.find("#count [role=slider]"))
    for _ in range(4):
        first.move_by_offset(3, 0)
        second.move_by_offset(3, 0)
    first.perform()
    fault()
    second.release().perform()
    return before


def assert_right(page, before):
    count = page.settle().meta["count"]
    assert before < count == int(page.find("#count [role=slider]").get_attribute("aria-valuenow"))
    assert page.meta["sse"] == pytest.approx(abf.fit(X, Y, "legendre", count).sse)
    assert page.text("#message") == page.text("#status") == ""
    assert "computing" not in page.text("#comparison")


def test_killed_workers_are_replaced_in_mid_drag(browser, stack, table):
    server = stack.gunicorn().ready()
    page = with_table(browser, server, table)
    assert_right(page, drag_through(page, lambda: [worker.kill() for worker in server.family()]))
    until(lambda: len(server.family()) == 2, 10)


def test_a_page_that_loses_the_server_says_so_and_recovers_with_its_table(browser, stack, table):
    server = stack.gunicorn().ready()
    page = with_table(browser, server, table)
    before = drag_through(page, server.kill)
    page.until(lambda: "not answering" in page.text("#status"))
    server.start().ready()
    assert_right(page, before)


@pytest.mark.parametrize("lost", [0, 1])
def test_either_replica_can_die_in_mid_drag(browser, school, table, lost):
    proxy, replicas, _ = school
    page = with_table(browser, proxy, table)
    assert_right(page, drag_through(page, replicas[lost].kill))
    replicas[lost].start().ready()


def test_redis_can_die_in_mid_drag_and_is_used_again_when_it_returns(browser, school, table):
    proxy, _, cache = school
    page = with_table(browser, proxy, table)
    assert_right(page, drag_through(page, cache.kill))
    client, seeds = redis.from_url(cache.start().ready().url), iter(range(1000))
    until(lambda: finish(proxy.address, "main", query=f"noise=1&seed={next(seeds)}") and client.dbsize(), 20)


def test_a_redis_that_hangs_is_not_waited_for_again_and_again(browser, school, table):
    proxy, _, cache = school
    page = with_table(browser, proxy, table)
    try:
        assert_right(page, drag_through(page, lambda: cache.signal(signal.SIGSTOP)))
        start = time.monotonic()
        assert finish(proxy.address, "panel", panel="sizes", query="noise=0.123")["figures"]
        assert time.monotonic() - start < 8  # a time-out for each of its look-ups would take twice this
    finally:
        cache.signal(signal.SIGCONT)


def test_a_cache_that_refuses_writes_changes_nothing(browser, school, table):
    proxy, _, cache = school
    page, client = with_table(browser, proxy, table), redis.from_url(cache.url)
    try:
        assert_right(page, drag_through(page, lambda: client.config_set("maxmemory", 1)))
        finish(proxy.address, "panel", panel="sizes", query="noise=0.456")
        assert client.info("errorstats")["errorstat_OOM"]["count"] > 0
    finally:
        client.config_set("maxmemory", 0)


def test_replicas_share_through_redis_and_ignore_its_damaged_entries(stack, table):
    cache = stack.redis()
    first, second, third = (stack.gunicorn(ABF_REDIS_URL=cache.url, ABF_WORKERS=1) for _ in range(3))
    own = upload(first.ready().address, table.read_text())["table"]
    request = {"query": f"target=table&data={own['id']}&count=3", "keys": {own["id"]: own["key"]}}
    right = finish(first.address, "main", **request)
    assert right["figure"] == finish(second.ready().address, "main", **request)["figure"]
    assert finish(second.address, "main", query=request["query"])["need"] == own["id"]

    client = redis.from_url(cache.url)
    for key in list(client.scan_iter()):
        assert 0 < client.ttl(key) <= 24 * 3600
        entry = client.get(key)
        client.set(key, entry[:16] + entry[16:].replace(b"1", b"2"))  # still JSON
    assert finish(third.ready().address, "main", **request)["need"] == own["id"]
    assert finish(third.address, "main", **request, table=own["packed"])["figure"] == right["figure"]
