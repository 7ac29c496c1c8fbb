"""A tree as the source of a Python function, one term to a line."""

import textwrap
from collections.abc import Sequence

from ..expression.functions import BESSELS, FUNCTIONS, RECIPROCALS
from ..expression.tree import Node, fold, walk
from .infix import Code, Language, signed_terms

PYTHON = Language(
    templates={
        **{name: f"np.{name}({{all}})" for name in FUNCTIONS},
        **{name: f"(1 / np.{other}({{0}}))" for name, other in RECIPROCALS.items()},
        **{name: f"special.{name}({{0}})" for name in ("erf", "erfc", "gamma", "j0", "j1")},
        **{name: f"special.{short}({{all}})" for name, short in BESSELS.items()},
        **{name: f"np.logical_{name}({{all}})" for name in ("and", "or", "not")},
        **{name: f"np.{name}" for name in ("pi", "e", "nan")},
        "x": "x",
        "lgamma": "special.gammaln({0})",
        "factorial": "special.gamma({0} + 1)",
        "sigmoid": "special.expit({0})",
        "legendre": "special.eval_legendre({all})",
        "chebyshev": "special.eval_chebyt({all})",
        "softplus": "np.logaddexp(0, {0})",
        "relu": "np.maximum({0}, 0)",
        "step": "np.heaviside({0}, 0)",
        "heaviside/1": "np.heaviside({0}, 0.5)",
        "root": "np.where({b} % 2 == 1, np.sign({0}) * np.abs({0}) ** (1 / {b}), {a} ** (1 / {b}))",
        "min": "np.min(np.broadcast_arrays({all}), axis=0)",
        "max": "np.max(np.broadcast_arrays({all}), axis=0)",
        "min/2": "np.minimum({all})",
        "max/2": "np.maximum({all})",
    },
    symbols={"^": "**"},
    space=" ",
    negation_binds_first=False,
)


def to_python(
    root: Node,
    inputs: tuple[str, ...] = ("x",),
    steps: Sequence[tuple[str, Node]] = (),
    columns: bool = False,
) -> str:
    """The `steps` are named quantities, which the root and later steps use as parameters.

    The inputs are separate arguments, or the `columns` of one.
    """
    steps = [*steps, ("y", root)]
    body = "\n".join(line for name, tree in steps for line in _accumulate(name, tree, inputs[0]))
    if any(node.name == "where" for _, tree in steps for node in walk(tree)):
        remark = "np.where computes both branches, also where one overflows"
        body = f'with np.errstate(all="ignore"):  # {remark}\n{textwrap.indent(body, "    ")}'
    imports = "import numpy as np\n" + "from scipy import special\n" * ("special." in body)
    names, arrays = ", ".join(inputs), ", ".join(f"np.asarray({name}, dtype=float)" for name in inputs)
    arrays = f"np.broadcast_arrays({arrays})" if inputs[1:] else arrays
    arrays = "np.moveaxis(np.asarray(X, dtype=float), -1, 0)" if columns else arrays
    body = f"{names} = {arrays}\n{body}\nreturn y[()]"
    return f"{imports}\n\ndef f({'X' if columns else names}):\n{textwrap.indent(body, '    ')}\n"


def _accumulate(variable: str, total: Node, like: str) -> list[str]:
    """Statements, since Python cannot compile one sum of thousands of terms."""
    lines = [f"{variable} = np.zeros({like}.shape)"]
    for sign, term in signed_terms(total):
        if term.name == "where" and len(signed_terms(term.arguments[1])) > 2:
            condition, then, otherwise = term.arguments
            piece = "piece" if variable == "y" else f"inner_{variable}"
            lines += _accumulate(piece, then, like)
            code = PYTHON.write(
                term, [fold(condition, PYTHON.write), Code(piece), fold(otherwise, PYTHON.write)]
            )
        else:
            code = fold(term, PYTHON.write)
        lines.append(f"{variable} {sign}= {code.text}")
    return lines
