"""The fitted equation, typeset above the main plot."""

import re
from typing import NamedTuple

from markupsafe import Markup

from abf_core.curves.units import Units
from abf_core.export.formula import to_readable
from abf_core.export.infix import signed_terms
from abf_core.export.rounding import rounded_unseen
from abf_core.expression.grammar import read_tree
from abf_core.expression.latex import to_latex
from abf_core.expression.tree import Node

from ...state.density import DensityScene
from ...state.function import FunctionScene
from ...state.scene import Scene
from .. import theme
from ..formulas import typeset
from ..markup import button, join, tag
from ..plotting import place_text
from .base import Panel, View
from .fitting.parts import first_part, why_no_parts

MOST_WRITTEN = 16  # parameters
_NAME_AND_UNIT = re.compile(r"(?P<name>[^\W\d][\w.]{0,23})(?: ?[(\[] ?(?P<unit>[^()\[\]]{1,20})[)\]])?")


class Variable(NamedTuple):
    name: str
    remark: str = ""


def _variable(scene: Scene, axis: str) -> Variable:
    """By its column's name without any unit, unless that would not read as a variable."""
    column = dict(zip("xy", scene.target.columns, strict=False)).get(axis)
    if axis in scene.target.date_axes:
        return Variable(axis, f"{axis} counts days since 1970")
    if not (parts := _NAME_AND_UNIT.fullmatch((column or axis)[:80])):
        return Variable(axis, f"{axis} is {column!s:.60}")
    return Variable(parts["name"], f"{parts['name']} in {parts['unit']}" if parts["unit"] else "")


def variable_names(scene: Scene) -> tuple[str, str]:
    return _variable(scene, "x").name, _variable(scene, "y").name


def _terms(tree: Node, x: str, first: int) -> Markup:
    """A sum whose terms, from the `first`, light up with the parts that they stand for."""
    return join(
        tag(
            "span.term" if k >= first else "span",
            typeset((f"{sign} " if k else "") + to_latex(term), x),
            **(
                {"data_unit": k - first, "style": f"--unit:{theme.unit_colour(k - first)}"}
                if k >= first
                else {}
            ),
        )
        for k, (sign, term) in enumerate(signed_terms(tree))
    )


def _written(left: str, tree: Node, x: str, terms: Markup | None = None) -> Markup:
    text = f"{left} = {to_readable(tree, x)}"
    return tag(
        "span.written",
        tag("span.left", f"{left} ="),
        terms or typeset(to_latex(tree), x),
        role="math",
        aria_label=text,
        title=text,
    )


def _line(scene: Scene, *parts: object) -> View:
    remarks = [remark for axis in "yx" if (remark := _variable(scene, axis).remark)]
    content = join(parts, remarks and tag("small", ", ".join(remarks)))
    return View(tag("div.equation", content, tabindex=0, role="group", aria_label="The fitted equation"))


def _too_long(count: int) -> View:
    text = f"With {count} parameters, the equation is too long to show here."
    return View(tag("div.equation", tag("small", text), button("Export it", "show", "export", ".link")))


def draw_curve(scene: FunctionScene) -> View:
    model, (x, y) = scene.model, variable_names(scene)
    if model.n_params > MOST_WRITTEN or model.curve.steps():
        return _too_long(model.n_params)
    tree = rounded_unseen(read_tree(model.expression_text()), scene.shown_range)
    by_units = (
        not why_no_parts(scene)
        and isinstance(model.basis, Units)
        and len(signed_terms(tree)) == model.basis.size
    )
    return _line(scene, _written(y, tree, x, _terms(tree, x, first_part(model)) if by_units else None))


def draw_density(scene: DensityScene) -> View:
    pieces, x = scene.model.pieces, variable_names(scene)[0]
    if (size := len(scene.model.coefficients)) > MOST_WRITTEN:
        return _too_long(size)
    parts = (
        (
            _written(f"f({x})", rounded_unseen(read_tree(piece.formula()), piece.domain), x),
            tag("small", "from {} to {}".format(*(place_text(scene, end) for end in piece.domain))),
        )
        for piece in pieces
    )
    return _line(scene, parts)


def is_measured(scene: FunctionScene) -> bool:
    """Whether the parameters are of interest in themselves."""
    return scene.target.table is not None or scene.shows_model


FUNCTION_PANEL = Panel(
    "equation",
    "Equation",
    "",
    draw_curve,
    scene=FunctionScene,
    place="plot",
    wanted=lambda scene: is_measured(scene) or "errors" in scene.spec.views,
)
DENSITY_PANEL = Panel(
    "equation",
    "Equation",
    "",
    draw_density,
    scene=DensityScene,
    place="plot",
    wanted=lambda scene: scene.spec.count is not None,
)
