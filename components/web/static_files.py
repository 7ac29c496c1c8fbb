"""The page's styles and scripts, at addresses that change with their content, so a browser may keep them."""

import gzip
import hashlib
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import PurePath

from flask import Flask, Response, abort, request

from .. import ASSETS
from ..lessons.model import Library
from ..lessons.prose import IMAGE_TYPES, IMAGES

TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
YEAR = 365 * 24 * 3600  # seconds

_compressing = threading.Lock()  # or a class that comes at once would compress each file many times


@dataclass(frozen=True)
class StaticFiles:
    contents: dict[str, bytes]  # by path
    folder: str

    def addresses(self, pattern: str) -> list[str]:
        return [f"/{self.folder}/{path}" for path in self.contents if PurePath(path).match(pattern)]


@cache
def static_files() -> StaticFiles:
    """The style sheets are joined into one."""
    paths = [ASSETS / "favicon.svg", *sorted(ASSETS.glob("*/*.js"))]
    contents = {path.relative_to(ASSETS).as_posix(): path.read_bytes() for path in paths}
    contents["page.css"] = b"\n".join(path.read_bytes() for path in sorted(ASSETS.glob("css/*.css")))
    return StaticFiles(contents, f"static/{hashlib.sha256(b''.join(contents.values())).hexdigest()[:16]}")


def serve_static_files(server: Flask) -> None:
    files = static_files()

    @server.get(f"/{files.folder}/<path:path>")
    def static_file(path: str) -> Response:
        response = Response(files.contents.get(path) or abort(404), mimetype=TYPES[PurePath(path).suffix])
        response.cache_control.max_age = YEAR
        return response

    @server.after_request
    def compress_once(response: Response) -> Response:
        """A script or style sheet, Dash's too, is compressed well, and only for the first to ask."""
        if (
            response.mimetype in TYPES.values()
            and response.status_code == 200
            and request.accept_encodings["gzip"]
        ):
            with _compressing:
                response.data = _gzipped(response.data)
            response.content_encoding = "gzip"
        return response


def serve_lesson_images(server: Flask, library: Library) -> None:
    """Only those that a lesson shows. They were read with it, so no request reaches the disk."""

    @server.get(f"/{IMAGES}/<name>/<path:path>")
    def lesson_image(name: str, path: str) -> Response:
        lesson = library.lessons.get(name) or abort(404)
        return Response(
            lesson.images.get(path) or abort(404), mimetype=IMAGE_TYPES[PurePath(path).suffix.lower()]
        )


@lru_cache(maxsize=128)
def _gzipped(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)
