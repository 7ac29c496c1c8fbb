"""Builds the Dash app."""

import logging
from pathlib import Path

from dash import Dash
from flask import Flask
from flask_compress import Compress

from . import ASSETS
from .lessons.reading import load_library
from .replies.channels import Services
from .runtime.cache import LayeredCache
from .runtime.work import Resources
from .web.adapter import Explorer
from .web.guards import guard
from .web.layout import layout
from .web.prefix import under_prefix
from .web.settings import read_settings
from .web.static_files import serve_lesson_images, serve_static_files


def create_app(lessons: Path | None = None) -> Dash:
    """The explorer, as a Dash app to whose layout and callbacks more can be added.

    `lessons` is a folder of lessons to offer besides the built-in ones; by default ABF_LESSONS.
    """
    settings = read_settings()
    library = load_library(filter(None, [ASSETS / "lessons", lessons or settings.lessons]))
    for fault in library.faults:
        logging.getLogger(__name__).warning("Lesson not loaded: %s", fault)

    server = Flask(__name__, static_folder=None)
    server.config.update(COMPRESS_ALGORITHM=["zstd", "gzip"], COMPRESS_LEVEL=1, COMPRESS_ZSTD_LEVEL=1)
    Compress(server)
    serve_static_files(server)
    serve_lesson_images(server, library)
    store = LayeredCache(server, settings.cache_mb * 2**20, settings.redis_url)
    server.extensions["services"] = services = Services(Resources(store, tables=library.tables), library)

    app = Explorer(server, base=f"{settings.prefix or '.'}/")
    app.layout = layout()
    app.connect(services)
    guard(server, settings, app.csp_hashes)
    if settings.prefix:
        server.wsgi_app = under_prefix(settings.prefix, server.wsgi_app)  # type: ignore[assignment]
    return app
