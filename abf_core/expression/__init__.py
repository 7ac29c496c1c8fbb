"""Formulas in x, as students type and paste them. The text is parsed, never executed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from ..arrays import Array, Domain, as_points
from ..errors import public
from .errors import ExpressionError
from .functions import evaluate
from .grammar import read_tree
from .landmarks import landmarks
from .latex import to_latex
from .limits import MAX_LENGTH, checked_text, checked_tree
from .names import variable_numbers
from .sums import written_out
from .tree import Node, walk, with_names

__all__ = ["MAX_LENGTH", "Expression", "ExpressionError", "parse"]


@dataclass(frozen=True)
class Expression:
    """A function of x, or of several variables. It gives NaN or inf where it is undefined."""

    text: str
    tree: Node = field(repr=False, compare=False)
    written: Node = field(repr=False, compare=False)  # with its sums as they were typed
    variables: tuple[str, ...] = ("x",)

    def __call__(self, x: ArrayLike) -> Array:
        """The formula's values at x, which for several variables has a column for each."""
        inputs = len(self.variables)
        return evaluate(self.tree, as_points(x, inputs), inputs > 1)

    def to_latex(self) -> str:
        """The formula as it was understood, without dollar signs."""
        return to_latex(with_names(self.written, self.variables))

    def landmarks(self, domain: Domain) -> Array:
        """The points of the domain at which a peak, a jump or a pole could hide between any samples."""
        return landmarks(self.tree, domain)

    @property
    def hint(self) -> str:
        """A sentence on why the formula may be undefined where its writer would not expect it, or nothing."""
        for node in walk(self.tree):
            if node.name in ("^", "pow") and node.arguments[1].name == "/":
                top, bottom = node.arguments[1].arguments
                if bottom.name == "number" and bottom.value % 2 == 1 and bottom.value > 1:
                    root = "cbrt(x)" if bottom.value == 3 else f"root(x, {bottom.value:g})"
                    power = f"^{top.value:g}" * (top.name == "number" and top.value != 1)
                    return f"A negative number has no such power. For its real root, write {root}{power}."
        return ""

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return parse, (self.text, self.variables)  # pickle would recurse through the tree


@public
def parse(text: str, variables: Sequence[str] = ("x",)) -> Expression:
    """Read a formula in x, as students type and paste it. The text is never executed.

    Parameters
    ----------
    text : str
        A formula such as "x(x-1) sin 13x", of at most 2,000 characters. LaTeX is read too.
    variables : sequence of str, default ("x",)
        Their names, such as ("x", "y") or ("x_1", "x_2", "x_3"). With several, the formula is called on an
        array that has a column for each.

    Returns
    -------
    Expression
        A function that takes and returns arrays.

    Raises
    ------
    InputError
        If the text cannot be read. The message says where, and how to mend it.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.parse("2x^2 + |x|")([-1, 3])
    array([ 3., 21.])
    >>> abf.parse("xy + 1", variables=("x", "y"))([[2, 3], [4, 5]])
    array([ 7., 21.])
    """
    names = tuple(map(str, variables)) if isinstance(variables, list | tuple) else ()
    variable_numbers(names)
    written = read_tree(checked_text(text), () if names == ("x",) else names)
    return Expression(text, checked_tree(written_out(written, text)), written, names)
