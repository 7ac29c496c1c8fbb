"""The one place that joins the explorer to Dash. assets/js/dash.js is its half in the browser.

Each kind of request is a callback, which the page reaches at its `api_endpoint`. Through Dash's renderer a
request would cost the browser about as much as drawing the plot, and the replies to a drag would be
discarded as stale. Besides Dash's documented interface this file uses `Dash._config` and
`Dash.callback_map`, so pyproject.toml pins Dash's minor version.
"""

from functools import partial
from typing import Any, NoReturn

import orjson
from dash import Dash, Input, Output
from flask import Flask, abort, request
from flask.json.provider import JSONProvider
from markupsafe import Markup

from ..replies.channels import CHANNELS, Services, answer
from ..runtime.work import Reply
from ..ui.markup import tag
from .guards import API
from .static_files import static_files

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>{%favicon%}{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


class Explorer(Dash):
    """A Dash app whose page finds all that it needs under `base`, which may be relative."""

    def __init__(self, server: Flask, base: str) -> None:
        files, self._base = static_files(), base
        # Dash would answer any path with the page. This rule comes before its own.
        server.add_url_rule("/<path:path>", "missing", _missing, methods=["GET", "POST"])
        server.json = FastJSON(server)
        super().__init__(
            __name__,
            server=server,  # type: ignore[arg-type]
            url_base_pathname="/",
            title="Basis Explorer",
            update_title=None,
            index_string=INDEX,
            include_assets_files=False,
            external_stylesheets=[*files.addresses("page.css")],
            external_scripts=[*files.addresses("vendor/plotly-cartesian*")],  # dcc.Graph then loads no other
            health_endpoint="healthz",
            enable_mcp=False,
            use_async=False,
            add_log_handler=False,
        )

    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        files = static_files()
        modules = files.addresses("js/*") + files.addresses("vendor/idiomorph*")
        parts["favicon"] = tag("link", rel="icon", href=files.addresses("favicon.svg")[0])
        parts["css"] += str(Markup().join(tag("link", rel="modulepreload", href=path) for path in modules))
        parts["scripts"] = f"{tag('script', src=files.addresses('early/*')[0])}{parts['scripts']}"
        for name in ("favicon", "css", "scripts"):
            for attribute in (" href", " src"):
                parts[name] = str(parts[name]).replace(f'{attribute}="/', f'{attribute}="{self._base}')
        return super().interpolate_index(**parts)

    def _config(self) -> dict[str, Any]:
        """Dash's own setting takes no relative prefix, and a visitor need not know Python's version."""
        return super()._config() | {"requests_pathname_prefix": self._base, "python_version": ""}

    def connect(self, services: Services) -> None:
        """Answers the page's requests, and starts its scripts once the layout is drawn."""
        for name in CHANNELS:
            self.callback(
                Output(f"{name}-reply", "data"),
                Input(f"{name}-request", "data"),
                api_endpoint=API + name,
                prevent_initial_call=True,
            )(partial(_reply, services, name))
        self.setup_apis()
        start = self._base + static_files().addresses("js/start.js")[0].removeprefix("/")
        self.clientside_callback(f'() => void import("{start}")', Input("page", "id"))
        own = set(self.callback_map)

        @self.server.before_request
        def refuse_unused_route() -> None:
            if request.path == "/_dash-update-component" and self.callback_map.keys() <= own:
                _missing(request.path)


class FastJSON(JSONProvider):
    def dumps(self, obj: Any, **_: Any) -> str:
        return orjson.dumps(obj, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return orjson.loads(s)


def _reply(services: Services, name: str, request: Any) -> Reply:
    return answer(services, name, request)


def _missing(path: str) -> NoReturn:
    abort(404, "There is no such page.")
