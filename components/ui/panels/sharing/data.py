"""The table behind the points: a preview, the choice of columns, and a place to paste one."""

from typing import Any

from markupsafe import Markup
from pydantic import TypeAdapter

from abf_core.errors import InputError
from abf_core.tables import Table
from abf_core.tables.numbers import MARKS

from ....runtime.packed_tables import LINK_ROWS, MAX_BYTES, MAX_ROWS, Reading
from ....state.scene import Scene
from ....state.spec import EDITS, Patch
from ....state.surface import SurfaceScene
from ....state.surface_spec import MAX_INPUTS, as_inputs
from ...markup import checkbox, join, options, select, tag
from ..base import HEADER, Panel, View
from ..widgets import data_table
from .csv_files import cells

_PLACE_AND_TICK = TypeAdapter(tuple[int, bool])
PREVIEW_ROWS, PREVIEW_COLUMNS, MAX_CHOICES = 6, 12, 500


def draw(scene: Scene) -> View:
    paste = tag(
        "div.paste",
        tag(
            "textarea",
            id="pasted",
            rows=5,
            aria_label="A table to paste or type",
            placeholder="Paste or type rows, such as\nx, y\n1, 2.5\n2, 3.1",
        ),
        tag("button", "Use these rows", id="use-pasted", data_paste="pasted"),
        tag(
            "p.remark",
            f"Or drop a CSV, TSV, text or xlsx file anywhere: up to {MAX_BYTES // 10**6} "
            f"MB and {MAX_ROWS:,} rows.",
        ),
    )
    table = scene.target.table
    return View(tag("div.split", tag("div", table and _preview(scene, table)) if table else None, paste))


def _preview(scene: Scene, table: Table) -> Markup:
    target, own = scene.target, scene.own_table
    names = {name: name[:60] for name in table.names[:MAX_CHOICES]}
    spare = {name: text for name, text in names.items() if name not in target.columns}
    shown = table.columns[:PREVIEW_COLUMNS]
    rows = zip(*(cells(column.values[:PREVIEW_ROWS], column.is_date) for column in shown), strict=True)
    notes = [target.about, *scene.points.notes, *table.notes]
    if own:
        notes.append(
            "A link carries the plotted columns, and no others."
            if own.fits_in_link
            else f"Above {LINK_ROWS} rows, a table stays in this browser and is not in the link."
        )
    return join(
        tag(
            "div.toolbar",
            tag("b", target.label),
            _column_choices(scene, table, names),
            (
                select(label, field, {"": "none"} | spare, getattr(scene.spec, field) or "")
                for field, label in scene.optional_columns.items()
                if spare
            ),
        ),
        own
        and own.reading
        and tag("div.toolbar", reading_fields(own.reading), _formats(own.reading), data_table_id=own.id),
        data_table([column.name[:60] for column in shown], rows, "The table's first rows"),
        tag("p.remark", " ".join(filter(None, notes))),
    )


def _column_choices(scene: Scene, table: Table, names: dict[str, str]) -> Markup:
    """Only an output can be a column of classes."""
    chosen = scene.target.columns
    outputs = names | {column.name: f"{column.name[:50]} (classes)" for column in table.classes[:MAX_CHOICES]}
    if not isinstance(scene, SurfaceScene):
        axes = zip("xy", (names, outputs), chosen, strict=False)
        return join(select(axis, f"column-{axis}", choices, name) for axis, choices, name in axes)
    boxes = (
        checkbox(text, f"input-column:{k}", name in chosen)
        for k, (name, text) in enumerate(names.items())
        if name != chosen[-1]
    )
    return join(
        select("Output", "output-column", outputs, chosen[-1]),
        tag("div.toolbar", tag("span.remark", "Inputs"), boxes),
    )


def toggle_input(scene: Scene, change: Any) -> Patch:
    place, wanted = _PLACE_AND_TICK.validate_python(change)
    if not (table := scene.target.table):
        return {}
    inputs, name = scene.target.columns[:-1], table.column(place).name
    chosen = [one for one in table.names if (wanted if one == name else one in inputs)]
    if len(chosen) > MAX_INPUTS:
        raise InputError(f"The page takes up to {MAX_INPUTS} inputs. Untick one first.")
    return dict.fromkeys(EDITS) | {"inputs": as_inputs(chosen)}


def choose_output(scene: Scene, name: Any) -> Patch:
    """If it was an input, the last output takes its place."""
    *inputs, before = scene.target.columns or ("",)
    swap = [before] * bool(name in inputs and scene.target.table and before in scene.target.table.names)
    return dict.fromkeys(EDITS) | {
        "y": name,
        "inputs": as_inputs([one for one in inputs if one != name] + swap),
    }


def reading_fields(reading: Reading) -> Markup:
    """Controls that send the file again, to be read another way."""
    header = tag(
        "input.count",
        type="number",
        min=0,
        value=reading.header,
        data_reread="header",
        title="0 if there is none. Clear it to have the header found",
    )
    return join(
        tag("label.field", tag("span", "Header row"), header),
        _switch("Rows are columns", "transpose", reading),
    )


def _formats(reading: Reading) -> Markup:
    marks = tag(
        "select",
        options({"": "As they appear"} | MARKS, reading.decimal or ""),
        data_reread="decimal",
    )
    return join(
        _switch("Codes such as -999 are missing", "missing_codes", reading),
        tag("label.field", tag("span", "Numbers"), marks),
    )


def _switch(label: str, option: str, reading: Reading) -> Markup:
    box = tag("input", type="checkbox", data_reread=option, checked=bool(getattr(reading, option)))
    return tag("label.check", box, label)


def choose_column(scene: Scene, axis: str, name: Any) -> Patch:
    of_axis = (
        ("domain", "width", "knots", "within", "at") if axis == "x" else ("log_y", *scene.optional_columns)
    )
    return dict.fromkeys([*EDITS, *of_axis]) | {axis: name}


PANEL = Panel(
    "data",
    "Data",
    "Bring your own table. Titles, blank rows and totals are skipped, and decimal commas and dates are "
    "understood. Nobody else can see it unless you give them its link.",
    draw,
    menu=HEADER,
    saves_plots=False,
    actions={
        "input-column": toggle_input,
        "output-column": choose_output,
        "column-x": lambda scene, name: choose_column(scene, "x", name),
        "column-y": lambda scene, name: choose_column(scene, "y", name),
    },
)
