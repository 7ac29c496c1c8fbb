"""A fitted curve as Python, LaTeX or a formula, each written from the curve's one expression."""

import re
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Box, Domain, as_flag, as_points, as_vector
from ..errors import InputError
from ..expression import MAX_LENGTH, parse
from ..expression.functions import evaluate
from ..expression.grammar import read_tree
from ..expression.names import input_names
from ..expression.sums import written_out
from ..expression.tree import Node, apply, fold, with_names
from .formula import to_readable
from .infix import too_long
from .latex import to_display
from .python import to_python
from .rounding import rounded_text, rounded_unseen
from .spreadsheet import to_spreadsheet
from .steps import steps_to_latex, steps_to_python


class Exportable(ABC):
    """Every export is in the data's own units and carries every digit, unless `digits` rounds each number."""

    @abstractmethod
    def expression_text(self) -> str:
        """The whole curve in the grammar of `parse`, in the data's own units, at any length."""

    @property
    @abstractmethod
    def domain(self) -> Domain:
        """The interval on which the curve means something."""

    @property
    def x_origin(self) -> float:
        """A number that the formula subtracts from x, and that no export rounds."""
        return 0.0

    @property
    def box(self) -> Box:
        """The same for each input."""
        return (self.domain,)

    def expression_steps(self) -> dict[str, str]:
        """The curve as named formulas, of which each may use those before it."""
        return {"y": self.expression_text()}

    @property
    def _variables(self) -> tuple[str, ...]:
        """Those of several inputs. One input is plain x."""
        return tuple(input_names(len(self.box))) if self.box[1:] else ()

    def _named(self, tree: Node, x: str = "x") -> Node:
        return with_names(tree, [x + name[1:] for name in self._variables]) if self._variables else tree

    def equation(self, x: str = "x", y: str = "y") -> str:
        """Write the curve for a reader, with as few digits as keep it from visibly moving.

        Parameters
        ----------
        x, y : str, optional
            The names to write for the two variables.

        Returns
        -------
        str
            Such as "dist = -17.6 + 3.93 speed".
        """
        return f"{y} = {to_readable(self._named(self.readable_tree, str(x)), str(x))}"

    @cached_property
    def readable_tree(self) -> Node:
        """The tree of `equation`."""
        return rounded_unseen(self._tree(), *self.box, kept=self.x_origin)

    def to_python(self) -> str:
        """Source that defines f(x) for a number, list or array. It needs only numpy and scipy.

        For several inputs, f takes an array with a column for each.
        """
        if len(steps := self.expression_steps()) > 1 or self._variables:
            return steps_to_python(steps, self._variables or ("x",), columns=bool(self._variables))
        return to_python(self._tree())

    def to_latex(self, digits: int | None = None) -> str:
        """Write the curve as the right-hand side of a display equation.

        Parameters
        ----------
        digits : int, optional
            The significant digits to which each number is rounded. By default none is lost.

        Returns
        -------
        str
            LaTeX that needs amsmath, in lines that fit a page. P and T are the Legendre and Chebyshev
            polynomials. Several layers, and splines in several inputs, come as whole displays, one for each
            unit or spline and then one for y.
        """
        if len(steps := self.expression_steps()) > 1:
            return steps_to_latex(steps, digits)
        return to_display(self._named(self._tree(digits)))

    def to_formula(self, digits: int | None = None) -> str:
        """Write the curve as text for `parse` and for the page's formula field.

        Parameters
        ----------
        digits : int, optional
            The significant digits to which each number is rounded. By default none is lost.

        Returns
        -------
        str
            The formula.

        Raises
        ------
        InputError
            If the formula is longer than `parse` accepts.
        """
        text = rounded_text(self.expression_text(), digits, self.x_origin)
        if len(text) > MAX_LENGTH:
            text = re.sub(r"(?<=\W) | (?=\W)|\.0\b", "", text)
        if len(text) > MAX_LENGTH:
            raise too_long(f"has {len(text):,} characters, and a typed formula may have {MAX_LENGTH:,}")
        return parse(text, self._variables or ("x",)).text

    def to_spreadsheet(self, cell: str = "A2", *, notation: str = "english", dates: bool = False) -> str:
        """Write the curve as a spreadsheet formula.

        Parameters
        ----------
        cell : str, default "A2"
            The cell that holds x.
        notation : {"english", "comma", "german"}, default "english"
            "comma" writes decimal commas and semicolons, and "german" adds German function names.
        dates : bool, default False
            Whether the cell holds a date, for a curve whose x counts days since 1970.

        Returns
        -------
        str
            The formula, with its leading equals sign.

        Raises
        ------
        InputError
            If the formula is too long for a cell.
        """
        if self._variables:
            raise InputError("A spreadsheet formula is written for one input. Use the Python export.")
        return to_spreadsheet(self._tree(), cell, notation, as_flag(dates, "dates"))

    def rounding_error(self, digits: int, x: ArrayLike) -> float:
        """Measure how far the curve moves when its numbers are rounded.

        Parameters
        ----------
        digits : int
            The significant digits to which each number is rounded.
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        float
            The largest change at those points.
        """
        several = bool(self._variables)
        points = as_points(x, len(self.box)) if several else as_vector(x, "x")
        gaps = np.abs(evaluate(self._tree(digits), points, several) - evaluate(self._tree(), points, several))
        return float(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).max())

    def _tree(self, digits: int | None = None) -> Node:
        text = rounded_text(self.expression_text(), digits, self.x_origin)
        return fold(written_out(read_tree(text, self._variables), text), _join_conditions)


def _join_conditions(node: Node, arguments: list[Node]) -> Node:
    """where(a, where(b, f, 0), 0) reads better as where(a and b, f, 0)."""
    if node.name == "where" and arguments[1].name == "where":
        outer, (inner, then, otherwise) = arguments[0], arguments[1].arguments
        if all(part.name == "number" and part.value == 0 for part in (otherwise, arguments[2])):
            return apply("where", apply("and", outer, inner), then, otherwise)
    return Node(node.name, tuple(arguments), node.value)
