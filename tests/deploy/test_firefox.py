"""The smoke test in Debian's Firefox, which comes with no driver, so the test speaks WebDriver BiDi."""

import itertools
import json
import subprocess

import pytest
import websocket
from dash.testing.wait import until

import abf_core as abf
from tests.browser.page import PLOT, SETTLED
from tests.deploy.stack import free_port

RIGHT, ENTER = "\ue014", "\ue007"


class Firefox:
    def __init__(self, port):
        def connected():
            try:
                return websocket.create_connection(f"ws://127.0.0.1:{port}/session", 60, suppress_origin=True)
            except (OSError, websocket.WebSocketException):
                return None

        self.socket, self.numbers = until(connected, 60), itertools.count()
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def js(self, body):
        script = f"JSON.stringify((() => {{ {body} }})() ?? null)"
        reply = self.call(
            "script.evaluate", expression=script, target={"context": self.context}, awaitPromise=False
        )
        return json.loads(reply["result"]["value"])

    def keys(self, selector, text):
        self.js(f"const field = document.querySelector('{selector}'); field.focus(); field.select?.()")
        presses = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.call(
            "input.performActions",
            context=self.context,
            actions=[{"type": "key", "id": "keys", "actions": presses}],
        )

    def click(self, selector):
        element = f"document.querySelector('{selector}')"
        box = self.js(
            f"{element}.scrollIntoView({{block: 'center'}}); return {element}.getBoundingClientRect()"
        )
        move = {"type": "pointerMove", "x": round(box["x"] + 9), "y": round(box["y"] + 9)}
        steps = [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))]
        self.call(
            "input.performActions",
            context=self.context,
            actions=[{"type": "pointer", "id": "mouse", "actions": steps}],
        )

    def shows(self, f, family, count):
        points = abf.sample_target(abf.parse(f))
        meta = {
            "family": family,
            "count": count,
            "sse": pytest.approx(abf.fit(points.x, points.y, family, count).sse),
        }
        until(lambda: self.js(SETTLED) and self.js(f"return {PLOT}?.layout?.meta") == meta, 60)


@pytest.fixture
def firefox(tmp_path):
    port = free_port()
    command = ["firefox-esr", "--headless", "--profile", tmp_path, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield Firefox(port)
        finally:
            process.kill()


def test_sliding_typing_ranking_and_back_work_in_firefox(stack, firefox):
    link = f"{stack.gunicorn().ready().address}?target=abs(x-0.3)&comparison.rows=all&family=legendre&count=4"
    firefox.call("browsingContext.navigate", context=firefox.context, url=link, wait="complete")
    firefox.shows("abs(x-0.3)", "legendre", 4)
    until(lambda: firefox.js("return document.querySelector('#count [role=slider]')?.ariaLabel"), 30)
    firefox.keys("#count [role=slider]", RIGHT)
    firefox.shows("abs(x-0.3)", "legendre", 5)
    firefox.keys("#target", f"sin(9x){ENTER}")
    firefox.shows("sin(9x)", "legendre", 5)
    firefox.click("#row-cosine .choose")
    firefox.shows("sin(9x)", "cosine", 5)
    firefox.js("history.back()")
    firefox.shows("sin(9x)", "legendre", 5)
    within_budget = sum(family.largest_count(5, True) > 0 for family in abf.FAMILIES.values())
    assert firefox.js("return document.querySelectorAll('#comparison tbody tr').length") == within_budget
    assert firefox.js("return document.getElementById('notices').textContent") == ""
