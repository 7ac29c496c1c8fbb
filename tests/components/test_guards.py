"""Requests that the page would never send."""

import base64
import gzip
from functools import reduce

import orjson
import pytest

from components.replies.channels import CHANNELS
from components.server import create_app
from components.web import guards

PATH = "/api/main"
GOOD = {"request": {"query": "family=step"}}


@pytest.fixture(scope="module")
def client():
    return create_app().server.test_client()


def ask(client, channel, **request):
    for _ in range(500):
        reply = client.post(f"/api/{channel}", json={"request": request}).json
        if not reply.get("more"):
            break
    return reply


def send_file(client, text):
    return ask(client, "upload", name="a.csv", contents="," + base64.b64encode(text.encode()).decode())


@pytest.mark.parametrize(
    "body",
    [
        b" ",
        b"\xff",
        b"[]",
        b"null",
        b"{}",
        b'{"query": "text"}',
        b"[" * 20_000 + b"]" * 20_000,
        orjson.dumps(GOOD | {"services": None}),
        orjson.dumps({"request": reduce(lambda inner, _: [inner], range(50), 1)}),
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_is_a_plain_400(client, body, caplog):
    response = client.post(PATH, data=body, content_type="application/json")
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert len(response.text) < 100
    assert caplog.text == ""


def test_dashs_own_route_for_callbacks_is_closed_while_none_is_added(client):
    assert client.post("/_dash-update-component", json={"streamDownlink": {}}).status_code == 404


@pytest.mark.parametrize("value", [None, 3, "text", [], {"query": 1}, {"changes": [{}]}, {"keys": {"a": []}}])
@pytest.mark.parametrize("channel", CHANNELS)
def test_a_request_of_the_wrong_shape_gets_a_message(client, channel, value):
    assert "could not read" in client.post(f"/api/{channel}", json={"request": value}).text


def test_only_plain_json_of_a_stated_size_is_read(client):
    def status(data, **options):
        return client.post(PATH, data=data, **{"content_type": "application/json"} | options).status_code

    good = orjson.dumps(GOOD)
    assert status(good) == 200
    assert status(gzip.compress(good), headers={"Content-Encoding": "gzip"}) == 415
    assert status(good, content_type="text/plain") == 415
    assert status(good, headers={"Transfer-Encoding": "chunked"}) == 411
    assert status(good.ljust(guards.MAX_BODY + 1)) == 413
    assert status(orjson.dumps({"request": [0] * 100_000})) == 413
    assert status(orjson.dumps({"request": {"query": "x" * 600_000}})) == 413
    assert (client.get(PATH).status_code, client.post("/", json={}).status_code) == (404, 405)


def test_large_bodies_give_their_allowance_back(client):
    for _ in range(3):
        assert client.post(PATH, data=b"x" * 30_000_000, content_type="application/json").status_code == 400


def test_an_allowance_is_not_overdrawn():
    allowance = guards.Allowance(10)
    assert [allowance.borrow(size, 0) for size in (6, 6, 4)] == [True, False, True]
    allowance.give_back(6)
    assert allowance.borrow(6, 0)


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({"target": "x" + "*x" * 1000}, "2,000"),
        ({"target": "(" * 101 + "x" + ")" * 101}, "100"),
        ({"family": "legendre", "count": 201}, "200"),
        ({"family": "adaptive-relu", "count": 31}, "30"),
        ({"task": "density", "target": "normal", "family": "polynomial", "count": 31}, "30"),
        ({"n": 5001}, "5000"),
        ({"n": 10**15}, "5000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_limit_holds_by_link_by_change_and_in_panels(client, settings, limit):
    query = "&".join(f"{name}={value}" for name, value in settings.items())
    assert limit in ask(client, "main", query=query)["message"]
    assert limit in ask(client, "main", changes=[{"control": "set", "value": settings}])["message"]
    assert limit in ask(client, "panel", query=query, panel="comparison")["message"]


def test_the_table_limits_hold(client):
    assert "200,000" in send_file(client, "x,y\n" + "1,2\n" * 200_001)["message"]
    assert "20 MB" in send_file(client, "1" * 20_000_001)["message"]


def test_a_kept_reply_about_a_table_goes_only_to_whoever_shows_its_key(client):
    table = send_file(client, "x,y\n1,2\n2,5\n3,4\n4,9\n")["table"]
    link = f"target=table&data={table['id']}&family=step&count=1"
    for channel, more in (("main", {}), ("panel", {"panel": "data"})):
        assert not ask(client, channel, query=link, keys={table["id"]: table["key"]}, **more).get("message")
        for keys in ({}, {table["id"]: "guess"}):
            assert ask(client, channel, query=link, keys=keys, **more) == {
                "need": table["id"],
            }


@pytest.mark.parametrize("place", ["components.replies.main_plot.scene_of", "components.web.adapter.answer"])
def test_a_failure_is_logged_without_its_text_and_shown_without_its_traceback(
    client, monkeypatch, caplog, place
):
    def fail(*_):
        raise KeyError(secret)

    secret = "a student's data"
    monkeypatch.setattr(place, fail)
    text = client.post(PATH, json=GOOD).text
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + text
    assert "KeyError" not in text
