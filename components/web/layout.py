"""The page's fixed skeleton. The server fills its empty elements with markup (see replies/frame.py)."""

from typing import Any

from dash import dcc, html

from ..replies.channels import CHANNELS
from ..runtime.packed_tables import MAX_BYTES
from ..ui.controls import GROUPS
from ..ui.controls.base import Control, Group
from ..ui.figures import axis, figure

PLOT_CONFIG: Any = {
    "displayModeBar": False,
    "showSendToCloud": False,
    "showTips": False,
    "doubleClick": "reset",
}


def layout() -> html.Div:
    stores = [dcc.Store(id=f"{channel}-{end}") for channel in CHANNELS for end in ("request", "reply")]
    return html.Div(
        [
            _header(),
            html.Main(
                [
                    _controls(),
                    _centre(),
                    html.Div([html.Div(id="lesson"), html.Div(id="side-cards")], id="side"),
                ]
            ),
            *stores,
        ],
        id="page",
    )


def _header() -> html.Header:
    notices = [html.Div(id="message", role="alert"), html.Div(id="status", role="status")]
    return html.Header(
        [
            html.H1("Basis Explorer"),
            html.Div(id="tasks"),
            html.Div(notices, id="notices"),
            html.Nav(id="menus", **_aria(label="Menus")),
        ],
        id="header",
    )


def _controls() -> html.Section:
    groups = list(map(_group, GROUPS))
    upload = dcc.Upload(
        html.Button("Drop, paste or choose a table", className="drop"), id="upload", className="upload"
    )
    return html.Section(
        [*groups, upload],
        id="controls",
        className="card",
        **_data(max_bytes=MAX_BYTES),
        **_aria(label="Controls"),
    )


def _group(group: Group) -> Any:
    rows = html.Div(
        list({control.name: _control(control) for control in group.controls}.values()), className="group"
    )
    return html.Details([html.Summary(group.title), rows], id=group.name) if group.title else rows


def _control(control: Control) -> html.Div:
    parts: list[Any] = [html.Div(id=f"{control.name}-control", className="slot")]
    if control.track:
        slider = dcc.Slider(
            0, 1, 1, value=0, marks=None, updatemode="drag", allow_direct_input=False, id=control.name
        )
        parts.append(html.Div(slider, id=f"{control.name}-ends", className="ends"))
    return html.Div(parts, className="control")


def _centre() -> html.Div:
    blank = figure([], axis(visible=False), axis(visible=False))
    main = html.Section(
        [
            html.Div(id="invitation"),
            html.Div(id="readings"),
            html.Div(id="plot-panels"),
            html.Div(id="plot-tools"),
            html.Div(id="legend"),
            html.Div(
                [
                    dcc.Graph(id="main-plot", figure=blank, config=PLOT_CONFIG, responsive=True),
                    html.Div(id="overlay"),
                ],
                id="stage",
            ),
            html.Div(id="beneath"),
            html.P(id="plot-summary", className="unseen"),
            html.Div(id="notes"),
        ],
        id="main-card",
        className="card",
        **_aria(label="Main plot", describedby="plot-summary"),
    )
    return html.Div([html.Div(id="subjects"), main, html.Div(id="centre-cards")], id="centre")


def _aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def _data(**attributes: Any) -> dict[str, Any]:
    return {f"data-{name.replace('_', '-')}": value for name, value in attributes.items()}
