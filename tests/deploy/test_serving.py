"""Starting, stopping, proxies, frames and logs, with the real servers."""

import re
import signal
import socket
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from dash.testing.wait import until
from selenium.webdriver import Keys

from components.state.spec import MAX_LINK
from tests.browser.page import Page
from tests.deploy.stack import finish, free_port, post, upload

RESOURCES = """return ['navigation', 'resource'].flatMap(type => performance.getEntriesByType(type))
    .map(entry => [entry.name, entry.transferSize])"""


@pytest.fixture(scope="module")
def server(lasting_stack):
    return lasting_stack.gunicorn().ready()


@pytest.fixture(scope="module")
def prefixed(lasting_stack):
    return lasting_stack.gunicorn(ABF_PREFIX="/maths/basis", ABF_FRAME_ANCESTORS="'self'").ready()


def opened(browser, address):
    page = Page(browser, address)
    page.resize(1366, 768)
    page.console_errors()
    return page.open(family="legendre", count=3)


def test_the_first_load_is_small_and_local_and_the_second_is_cached(browser, server):
    browser.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    page = opened(browser, server.address)
    first = page.js(RESOURCES)
    assert all(name.startswith(server.address) for name, _ in first)
    assert 500_000 < sum(size for _, size in first) < 1_000_000
    again = [size for name, size in page.open().js(RESOURCES) if name.endswith((".js", ".css"))]
    assert set(again) == {
        0,
        300,
    }  # kept, or for the parts of dcc that Dash loads later, confirmed as unchanged
    assert page.console_errors() == []


@pytest.mark.parametrize(("told", "strip"), [(False, True), (True, True), (True, False)])
def test_the_page_works_under_a_prefix(browser, stack, server, prefixed, told, strip):
    proxy = stack.nginx([prefixed if told else server], "/maths/basis/", strip)
    page = opened(browser, f"{proxy.address}maths/basis")
    assert page.slide("count", Keys.RIGHT).reload().meta["count"] == 4
    assert page.driver.current_url.startswith(f"{proxy.address}maths/basis/?")
    assert page.console_errors() == []


def test_a_course_page_may_frame_it_unless_that_is_restricted(browser, server, prefixed, tmp_path):
    frames = (f'<iframe src="{one.address}" width=1200 height=700></iframe>' for one in (server, prefixed))
    (tmp_path / "index.html").write_text("".join(frames))
    page = opened(browser, server.address)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as course:
        threading.Thread(target=course.serve_forever, daemon=True).start()
        try:
            page.driver.get(f"http://localhost:{course.server_port}/")
            page.driver.switch_to.frame(0)
            assert page.settle().slide("count", Keys.RIGHT).meta["count"] == 4
            page.driver.switch_to.default_content()
            page.driver.switch_to.frame(1)
            assert page.js("return typeof dash_clientside") == "undefined"
        finally:
            page.driver.switch_to.default_content()
            course.shutdown()


def test_the_longest_link_and_a_large_upload_pass_the_proxy(stack, server):
    address = stack.nginx([server]).address
    assert requests.get(f"{address}?target={'x' * (MAX_LINK - 8)}", timeout=10).status_code == 200
    assert "table" in upload(address, "x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(200_000)))


def test_logs_hold_nothing_that_students_send(stack):
    server = stack.gunicorn().ready()
    proxy = stack.nginx([server])
    for address in (server.address, proxy.address):
        requests.get(f"{address}?target=SECRET", timeout=10)
        requests.get(f"{address}nowhere?target=SECRET", timeout=10)
        requests.post(f"{address}api/main", json={"output": "SECRET"}, timeout=10)
        upload(address, "SECRET,y\nSECRET,SECRET\n")
        finish(address, "main", query="target=SECRET(")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"GET /?target=SECRET\r\n\r\n")
        assert b"400" in connection.recv(100)
    server.kill()
    assert requests.get(f"{proxy.address}?target=SECRET", timeout=10).status_code == 502
    assert "Invalid request" in server.output
    assert "SECRET" not in server.output + proxy.output


def test_the_workers_share_what_one_of_them_warmed(stack):
    lessons = ("essay", "runge", "learned-bases", "learning-densities")
    server = stack.gunicorn(ABF_WARM_UP=",".join(lessons)).ready()
    until(lambda: "Warm:" in server.output, 600)
    for lesson in lessons * 3:  # a new connection each time
        reply = post(server.address, "main", {"changes": [{"control": "link", "value": f"lesson={lesson}"}]})
        assert reply["figure"]
        assert not reply["more"]
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(10) == 0


def test_python_app_py_serves(stack):
    port = free_port()
    server = stack.run([sys.executable, "app.py", "--no-browser", "--port", port], port).ready()
    assert finish(server.address, "main")["figure"]["layout"]["meta"]["count"] == 7


def test_any_free_port_of_localhost_may_be_asked_for(stack):
    server = stack.run([sys.executable, "app.py", "--no-browser", "--host", "localhost", "--port", 0], 0)
    address = until(lambda: re.search(r"http://localhost:\d+/", server.output), 60)[0]
    assert requests.get(address, timeout=10).status_code == 200


def test_gunicorn_still_listens_after_sighup(stack):
    server = stack.gunicorn().ready()
    before = until(lambda: len(server.family()) == 2 and set(server.family()), 30)
    server.process.send_signal(signal.SIGHUP)
    until(lambda: not before & set(server.family()), 30)
    assert finish(server.ready().address, "main", query="family=step")["figure"]


def test_a_port_in_use_gets_a_clear_message_from_both_servers(stack, server):
    local = stack.run([sys.executable, "app.py", "--no-browser", "--port", server.port], server.port)
    for second in (stack.gunicorn(server.port), local):
        assert second.process.wait(30) == 1
        assert f"Cannot listen on 127.0.0.1:{server.port}: Address already in use." in second.output
        assert "Traceback" not in second.output


def test_a_wrong_setting_stops_the_start(stack):
    server = stack.gunicorn(ABF_WORKERS="many")
    assert server.process.wait(30) == 1
    assert server.output.strip() == "ABF_WORKERS must be a whole number from 1 to 256."
