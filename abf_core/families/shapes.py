"""Families made from a typed shape."""

from functools import lru_cache, partial

import numpy as np

from ..arrays import Array, as_flag
from ..curves.units import MAX_SHAPE_VALUE, Shape
from ..errors import InputError, public
from ..export.formula import to_text
from ..expression.errors import error_at
from ..expression.functions import evaluate
from ..expression.landmarks import landmarks
from ..expression.model import Model, parse_model
from ..expression.traced import trace_tree
from ..poles import defined_values
from ..tracing.operations import multiply_finite
from ..tracing.tape import apply
from .base import Family, FixedFamily
from .units import AdaptiveFamily, EvenUnits, cell_midpoints, cell_width

CHECKED = (-32.0, 32.0)  # the values of z at which a shape is checked


@public
def unit_family(shape: str, adaptive: bool = False) -> Family:
    """Make a family whose functions are shifted and stretched copies of one shape.

    Parameters
    ----------
    shape : str
        A formula in z, which stands for (x - centre) / width. It must be defined for every z.
    adaptive : bool, default False
        Whether the units learn their centres and widths. Otherwise they are evenly spaced.

    Returns
    -------
    Family
        `fit`, `sweep` and `cross_validate` take it in place of a name, and `compare` in `also`.

    Examples
    --------
    >>> import numpy as np
    >>> import abf_core as abf
    >>> x = np.linspace(0, 10, 101)
    >>> peak = abf.fit(x, 3 / (1 + (x - 4) ** 2), abf.unit_family("1/(1 + z^2)", adaptive=True), 1)
    >>> peak.centres.round(4)
    array([4.])
    """
    units = _shape(parse_shape(shape))
    if as_flag(adaptive, "adaptive"):
        name, about = f"adaptive {shape}", "Copies of a typed shape that learn their own centres and widths."
        return AdaptiveFamily(name=name, label=name, about=about, formula=shape, shape=units)
    return FixedFamily(
        name=shape,
        label=shape,
        group="Local",
        about="Evenly spaced copies of a typed shape.",
        formula=shape,
        default_width=cell_width,
        takes=("centres",),
        place=EvenUnits(units, cell_midpoints),
    )


def parse_shape(text: str) -> Model:
    model = parse_model(text, ("z",))
    if model.names:
        fix = "Write it in z and numbers alone, as in 1/(1 + z^2). The fit supplies centre, width and height."
        raise error_at(model.positions[0], f'A shape has no parameter such as "{model.names[0]}"', fix)
    return model


@lru_cache(maxsize=64)
def _shape(model: Model) -> Shape:
    z = np.union1d(np.linspace(*CHECKED, 4097), landmarks(model.tree, CHECKED).round(12))
    values = defined_values(partial(evaluate, model.tree), z, CHECKED)
    bad = np.isnan(values) | np.isinf(values) & (np.abs(z) < 8)  # farther out, exp may simply overflow
    if bad.any():
        place = min(z[bad].tolist(), key=abs) + 0.0
        raise InputError(
            f"A shape must be defined for every z, and this one is not at z = {place:.3g}. "
            "Give it a value there, as in where(z > 0, sqrt(z), 0)."
        )
    if values.min() == values.max():
        raise InputError("A shape must change with z, as 1/(1 + z^2) does.")
    return Shape(partial(_evaluate_shape, model), None, f"({to_text(model.tree, '({{z}})')})")


def _evaluate_shape(model: Model, z: Array) -> Array:
    """Return the shape's values. Far from the centre, ∞/∞ or 0 × ∞ stands for a tail of 0."""
    values = np.minimum(np.maximum(trace_tree(model.tree, {"x": z}), -MAX_SHAPE_VALUE), MAX_SHAPE_VALUE)
    return 0.5 * apply(multiply_finite, values, 2.0)  # a tape would drop a factor of 1
