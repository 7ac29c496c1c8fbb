"""Take the fit away: as code, as a formula, or as CSV files."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from abf_core.errors import InputError
from abf_core.export.rounding import checked_points
from abf_core.export.spreadsheet import NOTATIONS

from ....state.options import Choice
from ....state.scene import Scene
from ...markup import button, flag, join, number, tag
from ..base import HEADER, Panel, View
from ..widgets import dropdown
from .script import script_text

DATE_NOTE = "x counts days since 1970-01-01."

Files = Mapping[str, Callable[[Any], str]]  # what writes each file from the scene, by the file's name


DIGITS = Choice("export.digits", "Digits", {"all": "All"} | {str(n): str(n) for n in range(2, 13)})
NOTATION = Choice(
    "export.notation", "Notation", {name: f"{name.title()}: {example}" for name, example in NOTATIONS.items()}
)


def _digits(scene: Scene) -> int | None:
    return None if DIGITS.of(scene.spec) == "all" else int(DIGITS.of(scene.spec))


def _spreadsheet(scene: Scene) -> str:
    return scene.model.to_spreadsheet("A2", notation=NOTATION.of(scene.spec), dates=scene.target.x_is_date)


class Form(NamedTuple):
    label: str
    write: Callable[[Scene], str]
    remark: str
    setting: Choice | None = None


FORMS = {
    "python": Form("Python", lambda scene: scene.model.to_python(), "It needs only numpy and scipy."),
    "latex": Form(
        "LaTeX",
        lambda scene: scene.model.to_latex(_digits(scene)),
        "For a display equation, with amsmath.",
        DIGITS,
    ),
    "formula": Form(
        "Formula",
        lambda scene: scene.model.to_formula(_digits(scene)),
        "The target field and abf_core.parse read it.",
        DIGITS,
    ),
    "spreadsheet": Form("Spreadsheet", _spreadsheet, "Put x in cell A2.", NOTATION),
}
FORM = Choice(
    "export.form", "Form", {name: form.label for name, form in FORMS.items()} | {"script": "Script"}
)


def draw(files: Files, names: Callable[[Any], str], without: tuple[str, ...], scene: Scene) -> View:
    form = FORM.of(scene.spec)
    script = Form("Script", files["script.py"], "It repeats this screen with abf_core.")
    label, write, remark, setting = FORMS.get(form, script)
    if named := names(scene):
        remark += f" {named}."
    if scene.target.x_is_date and form != "spreadsheet":
        remark += f" {DATE_NOTE}"
    if setting is DIGITS and (digits := _digits(scene)):
        x = checked_points(scene.shown_range, *scene.model.box[1:])
        with suppress(InputError):  # several layers may be too long to measure
            remark += (
                f" Rounding moves the curve by up to {number(scene.model.rounding_error(digits, x), 2)}."
            )
    tabs = (
        button(title, FORM.name, name, id=f"form-{name}", aria_pressed=flag(name == form))
        for name, title in FORM.labels.items()
        if name not in without
    )
    try:
        body = tag(
            "pre.code",
            write(scene),
            id="export-text",
            tabindex=0,
            role="group",
            aria_label=f"The fit as {label}",
        )
        copy = tag("button.primary", f"Copy {label}", id="copy-export", data_copy="export-text")
    except InputError as error:
        body, copy, remark = (
            tag("p.problem", str(error)),
            button("Show the Python", FORM.name, "python", ".primary"),
            "",
        )
    downloads = (tag("button", name, data_file=name) for name in files)
    return View(
        join(
            tag(
                "div.toolbar",
                tag("div.tabs", tabs, role="group", aria_label="Form"),
                setting and dropdown(scene, setting),
                copy,
                tag("span.remark", remark),
            ),
            body,
            tag("div.toolbar", tag("span.remark", "Download"), downloads),
        )
    )


def export_panel(
    scene: type[Scene],
    script: Callable[[Any], list[str]],
    tables: Files,
    remark: Callable[[Any], str] = lambda scene: "",
    without: tuple[str, ...] = (),
) -> Panel:
    """A task's export panel, from its script's lines, its CSV files, a remark, and forms to leave out."""
    files: Files = {
        **tables,
        "fit.py": FORMS["python"].write,
        "script.py": lambda shown: script_text(script(shown)),
    }
    return Panel(
        "export",
        "Export",
        "Every form is in the data's own units and gives the curve on screen, unless you ask for fewer "
        "digits. For a picture, use the SVG and PNG buttons on each plot.",
        partial(draw, files, remark, without),
        scene=scene,
        options=(FORM, DIGITS, NOTATION),
        menu=HEADER,
        saves_plots=False,
        files=files,
    )
