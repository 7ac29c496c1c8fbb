"""Serving under a path such as /maths/basis."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


def under_prefix(prefix: str, application: WSGIApplication) -> WSGIApplication:
    """Take paths with the prefix or without it, as a proxy may or may not strip it."""

    def strip(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{prefix}/"):  # a redirect to add the slash could overflow a proxy's buffer
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        return application(environ, start_response)

    return strip
