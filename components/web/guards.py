"""What a callback request must be before Dash sees it, and the headers of every response."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import orjson
from flask import Flask, Request, Response, abort, g, request
from werkzeug.exceptions import HTTPException, InternalServerError, ServiceUnavailable

from ..replies.channels import log_failure
from ..runtime.packed_tables import MAX_PACKED
from .settings import ServerSettings

API = "/api/"  # and then the name of a channel
MAX_TEXT = 500_000  # characters in a request, but for a file or a table
MAX_BODY = MAX_PACKED + MAX_TEXT
MAX_VALUES, MAX_DEPTH = 60_000, 8
BULKY = ("contents", "table")
BULK_WAIT_SECONDS = 10
STALL_SECONDS = 30

POLICY = (
    "default-src 'none'; script-src 'self'{hashes}; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'"
)


class CheckedRequest(Request):
    """Dash reads a callback's body through `get_json`, and gets only what is within the limits."""

    def get_json(self, *_: Any, **__: Any) -> Any:
        own = self.path.startswith(API)
        text = self.get_data(cache=not own)  # a table is let go early, and Dash's own route may read twice
        # Counted before parsing, as a parsed value can take fifty times the room of its text.
        if sum(map(text.count, (b",", b"[", b"{"))) > MAX_VALUES:
            abort(413, f"A request may hold {MAX_VALUES:,} values.")
        try:
            body = orjson.loads(text)
        except ValueError:
            abort(400, "A request must be JSON.")
        if own:
            _check_own(body)
        return body


def _check_own(body: Any) -> None:
    if not isinstance(body, dict) or list(body) != ["request"]:
        abort(400, "This is not one of the page's requests.")
    value = body["request"]
    if isinstance(value, dict):
        value = [item for item in value.items() if item[0] not in BULKY or not isinstance(item[1], str)]
    if _characters(value) > MAX_TEXT:
        abort(413, f"A request may hold {MAX_TEXT:,} characters besides its table.")


def _characters(value: Any, depth: int = 0) -> int:
    if depth > MAX_DEPTH:
        abort(400, f"A request may be {MAX_DEPTH} levels deep.")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return sum(_characters(item, depth + 1) for item in value)
    return len(value) if isinstance(value, str) else 0


class Allowance:
    """A number of bytes that requests borrow and give back."""

    def __init__(self, size: int) -> None:
        self._free, self._changed = size, threading.Condition()

    def borrow(self, size: int, seconds: float) -> bool:
        with self._changed:
            granted = self._changed.wait_for(lambda: self._free >= size, seconds)
            self._free -= size * granted
            return granted

    def give_back(self, size: int) -> None:
        with self._changed:
            self._free += size
            self._changed.notify_all()


def guard(server: Flask, settings: ServerSettings, script_hashes: Callable[[], Sequence[str]]) -> None:
    """`script_hashes` gives those of the inline scripts that the page may run."""
    server.request_class = CheckedRequest
    bulk = Allowance(MAX_BODY)  # reading a table takes many times its size, so few are let in at once
    framing = f"; frame-ancestors {settings.frame_ancestors}" if settings.frame_ancestors else ""
    headers = {
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",  # a link may hold a student's formula or drawing
    }

    @server.before_request
    def admit() -> None:
        if connection := request.environ.get("gunicorn.socket"):
            connection.settimeout(STALL_SECONDS)  # or a laptop closed in mid-request would keep its thread
        if request.method != "POST" or request.routing_exception or request.endpoint == "missing":
            return
        size = request.content_length
        if request.content_encoding or not request.is_json:
            abort(415, "A request must be plain JSON, not compressed.")
        if size is None:
            abort(411)
        if size > MAX_BODY:
            abort(413, f"A request may have {MAX_BODY:,} bytes.")
        if size > MAX_TEXT:
            if not bulk.borrow(size, BULK_WAIT_SECONDS):
                raise ServiceUnavailable("Other large uploads are under way.", retry_after=1)
            g.borrowed = size

    @server.teardown_request
    def release(_: BaseException | None) -> None:
        if size := g.pop("borrowed", 0):
            bulk.give_back(size)

    @server.errorhandler(Exception)
    def refuse(error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            log_failure(error)
            error = InternalServerError()
        return Response(f"{error.description}\n", error.code, error.get_headers(), mimetype="text/plain")

    @server.after_request
    def protect(response: Response) -> Response:
        hashes = "".join(f" {one}" for one in script_hashes()) if request.path == "/" else ""
        response.headers.update(headers | {"Content-Security-Policy": POLICY.format(hashes=hashes) + framing})
        response.headers.setdefault("Cache-Control", "no-cache")
        return response
