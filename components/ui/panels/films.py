"""Films that the browser plays by itself, from frames that come with a panel's figures."""

from collections.abc import Mapping
from typing import Any

import orjson
from markupsafe import Markup

from ..figures import Trace
from ..markup import tag


def frame(name: Any, changes: Mapping[int, Trace]) -> dict[str, Any]:
    """New data for some of a figure's traces, by their numbers."""
    data = [
        {key: trace[key] for key in ("type", *("z" if "z" in trace else "xy"))} for trace in changes.values()
    ]
    return {"name": str(name), "traces": list(changes), "data": data}


def player(panel: str, captions: list[str]) -> Markup:
    """It opens on the last frame. The frames are named by their numbers."""
    last = len(captions) - 1
    slider: dict[str, Any] = {"type": "range", "min": 0, "max": last, "value": last, "aria_label": "Step"}
    return tag(
        "div.player",
        tag("button.primary", "▶ Play", id=f"{panel}-play"),
        tag("input", id=f"{panel}-step", aria_valuetext=captions[-1], **slider),
        tag("span", captions[-1], id=f"{panel}-caption"),
        data_captions=orjson.dumps(captions).decode(),
    )
