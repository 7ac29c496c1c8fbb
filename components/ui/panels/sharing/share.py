"""The current link as a QR code for a class to scan, and as markup for a course page."""

from typing import Any

import segno
from markupsafe import Markup
from pydantic import TypeAdapter

from ....runtime.packed_tables import LINK_ROWS
from ....state.options import Text
from ....state.scene import Scene
from ....state.spec import MAIN_PLOT, Patch
from ...markup import checkbox, join, select, tag
from ..base import HEADER, Panel, View

SLIDERS, SUBJECT = Text("share.sliders", "Sliders"), Text("share.subject", "Subject")
OFFERED = {
    "target": "Target",
    "family": "Basis type",
    "count": "Count",
    "width": "Width",
    "layers": "Layers",
    "n": "Sample size",
    "noise": "Noise",
}
_NAME_AND_TICK = TypeAdapter(tuple[str, bool])


def draw(scene: Scene) -> View:
    spec = scene.spec.changed(
        {"views": [view for view in scene.spec.views if view != PANEL.name], "present": None, "focus": None}
    )
    link, own = f"{scene.work.address}?{spec.query}", scene.own_table
    if own and not own.fits_in_link:
        return View(
            tag(
                "p",
                f"A table of more than {LINK_ROWS} rows stays in this browser, so the link works "
                "only here. Share the file.",
            )
        )
    if own:
        link += f"#table={scene.link_table}"
    try:
        picture = segno.make_qr(link, error="l").svg_inline(
            omitsize=True, light="#fff", title="QR code of the link"
        )
    except segno.DataOverflowError:
        return View(
            tag("p", f"This link has {len(link):,} characters, too many for a QR code. Use Copy link.")
        )
    local = scene.work.address.startswith(("http://127.", "http://localhost"))
    remark = local and tag(
        "p.remark",
        "This address works on this computer only. For a class, start with --host 0.0.0.0 and open the page "
        "by the computer's network name.",
    )
    return View(
        tag(
            "div.share",
            Markup(picture),
            tag("div", tag("p.address", link[:400]), join(remark), _embedding(scene)),
        )
    )


def _sliders(scene: Scene) -> list[str]:
    return [name for name in (SLIDERS.of(scene.spec) or "count").split(",") if name in _offered(scene)]


def _offered(scene: Scene) -> dict[str, str]:
    return {name: title for name, title in OFFERED.items() if name in scene.spec.defaults()}


def toggle_slider(scene: Scene, change: Any) -> Patch:
    name, ticked = _NAME_AND_TICK.validate_python(change)
    chosen = [one for one in OFFERED if (ticked if one == name else one in _sliders(scene))]
    return {SLIDERS.name: ",".join(chosen) or "none"}


def _embedding(scene: Scene) -> Markup:
    spec, sliders = scene.spec, _sliders(scene)
    subjects = {MAIN_PLOT: "The main plot", "comparison": "The ranking"} | {
        name: name for name in spec.views if name != PANEL.name
    }
    subject = SUBJECT.of(spec) if SUBJECT.of(spec) in subjects else MAIN_PLOT
    dropped = dict.fromkeys(
        [
            "views",
            "present",
            "intro",
            "lesson",
            "step",
            "answer",
            "student",
            "work",
            SLIDERS.name,
            SUBJECT.name,
        ]
    )
    embedded = spec.changed(dropped | {"embed": True, "focus": subject, "sliders": sliders})
    link = f"{scene.work.address}?{embedded.query}" + (
        f"#table={scene.link_table}" if scene.own_table else ""
    )
    frame = tag("iframe", src=link, title="Basis Explorer", width="100%", height=560, style="border:0")
    boxes = (
        checkbox(title, f"embed-slider:{name}", name in sliders) for name, title in _offered(scene).items()
    )
    return join(
        tag("div.toolbar", select("Embed", SUBJECT.name, subjects, subject), boxes),
        tag(
            "pre.code",
            str(frame),
            id="embed-text",
            tabindex=0,
            role="group",
            aria_label="The markup to embed",
        ),
        tag("div.toolbar", tag("button", "Copy the embedding", id="copy-embed", data_copy="embed-text")),
    )


PANEL = Panel(
    "share",
    "Share",
    "The link holds everything on screen, so whoever scans it sees what you see, at the usual size. The "
    "embedding shows one plot and the sliders that you tick, inside a course page.",
    draw,
    menu=HEADER,
    options=(SLIDERS, SUBJECT),
    actions={"embed-slider": toggle_slider},
    saves_plots=False,
)
