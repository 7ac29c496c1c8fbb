"""What a formula's shape says about each parameter: its natural size, and whether it shifts x or is a phase.

The sizes come from a kind of dimensional analysis. The terms of a sum are about equally large, a function's
argument is about 1, and the whole is as large as y. In logarithms these are linear equations, which give each
parameter's size from a length along x and the size of y, whatever the units are.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...expression.functions import COMPARISONS, CONSTANTS
from ...expression.model import degree
from ...expression.traced import trace_tree
from ...expression.tree import Node, apply, fold, walk
from ...tracing.derivatives import differentiate
from ...tracing.program import Program
from ...tracing.tape import Tape
from .problem import Problem

LENGTH, HEIGHT, NUMBER = -3, -2, -1  # the last indices of a size
WAVES = ("sin", "cos")
CHOOSERS = ("min", "max", "clip")  # their value is that of one argument
POWERS = {"negative": 1, "abs": 1, "relu": 1, "sqrt": 1 / 2, "cbrt": 1 / 3, "square": 2}
SIZE_PRESERVING = ("+", "-", "hypot", "mod", *CHOOSERS)  # the arguments and the value all have one size
MAX_FEATURES = 8
EXPONENTIALS = ("exp", "exp2", "expm1", "sinh", "cosh", "gamma", "factorial")


class Shift(NamedTuple):
    """A parameter in a sum with x, whose value decides at which x that sum is zero."""

    column: int
    program: Program  # from x and the searched parameters to the sum and its derivative by this one
    is_constant_term: bool  # its own term has no x

    def solve(self, x: Array, parameters: Array, total: Array | float = 0.0) -> Array:
        """Return the value at which the sum equals `total`, for each x and each row of parameters."""
        arguments = [x, *parameters.T]
        arguments[1 + self.column] = 0.0
        rest, slope = self.program.run(arguments, len(x))
        with np.errstate(all="ignore"):
            return (total - rest) / slope


class Roles(NamedTuple):
    """Each array has an entry for each searched parameter."""

    sizes: Array  # ln size = this @ (ln |each of `features`|, ln length, ln height, 1)
    features: list[Node]  # functions of x alone, such as 10^x, whose sizes only the data can tell
    bases: np.ndarray  # raised to a power of x, so that the size is that of its logarithm
    frequencies: np.ndarray  # or periods
    phases: np.ndarray
    wave_rates: Array  # of each wave at the natural sizes: 1, unless waves share a frequency as harmonics do
    shifts: list[Shift]
    groups: np.ndarray  # rows of flags: the parameters in each term of the formula, and then each one alone


@lru_cache(maxsize=256)
def analyze_roles(problem: Problem) -> Roles:
    names = problem.searched
    nodes = list(walk(problem.tree))
    features = [node for node in nodes if _is_exponential_in_x(node, problem.free)][:MAX_FEATURES]
    analysis = _DimensionalAnalysis(problem.free, features)
    analysis.equations.append(fold(problem.tree, analysis.compute_size) - analysis.get_unit_vector(HEIGHT))
    equations = np.array(analysis.equations)
    sizes = np.linalg.lstsq(equations[:, : len(problem.free)], -equations[:, len(problem.free) :])[0]
    log_rates = [size[: len(sizes)] @ sizes[:, NUMBER] + size[NUMBER] for size in analysis.wave_sizes]
    sizes = sizes[[problem.free.index(name) for name in names]]
    shifts = [shift for total in _find_inner_sums(nodes) for shift in _find_shifts(total, problem)]
    in_waves = np.isin(names, [n.name for wave in nodes if wave.name in WAVES for n in walk(wave)])
    wave_terms = [
        term.name for wave in nodes if wave.name in WAVES for term in _split_terms(wave.arguments[0])
    ]
    is_shift = np.isin(range(len(names)), [shift.column for shift in shifts if shift.is_constant_term])
    has_length = np.abs(sizes[:, LENGTH]) > 0.1
    groups = [np.isin(names, [node.name for node in walk(term)]) for term in _split_terms(problem.tree)]
    return Roles(
        np.asarray(sizes, float),
        features,
        np.isin(names, analysis.bases),
        in_waves & ~is_shift & has_length,
        in_waves & is_shift & (~has_length | np.isin(names, wave_terms)),
        np.exp(log_rates),
        shifts,
        np.vstack(
            [np.unique([group for group in groups if group.any()], axis=0), np.eye(len(names), dtype=bool)]
        ),
    )


def _is_exponential_in_x(node: Node, names: list[str]) -> bool:
    if node.name not in (*EXPONENTIALS, "^", "pow"):
        return False
    return bool(degree(node.arguments[-1], ["x"])) and not degree(node, names)


class _DimensionalAnalysis:
    """A size is a vector of exponents: of each parameter, each feature, the length, y's size and e."""

    def __init__(self, names: list[str], features: list[Node]) -> None:
        self.names = names
        self.features = features
        self.equations: list[Array] = []
        self.bases: list[str] = []
        self.wave_sizes: list[Array] = []

    def get_unit_vector(self, index: int) -> Array:
        vector = np.zeros(len(self.names) + len(self.features) + 3)
        vector[index] = 1
        return vector

    def compute_size(self, node: Node, parts: list[Array]) -> Array:
        name, one = node.name, 0 * self.get_unit_vector(NUMBER)
        if node in self.features:
            return self.get_unit_vector(len(self.names) + self.features.index(node))
        if not parts:
            if name == "x" or name in self.names:
                return self.get_unit_vector(LENGTH if name == "x" else self.names.index(name))
            value = abs(CONSTANTS.get(name, node.value))
            return math.log(value) * self.get_unit_vector(NUMBER) if value > 0 else one
        if name in ("*", "/"):
            return parts[0] + parts[1] if name == "*" else parts[0] - parts[1]
        if name in POWERS:
            return POWERS[name] * parts[0]
        if name in ("^", "pow"):
            return self._compute_power_size(node.arguments[0], node.arguments[1], parts[0], parts[1])
        if name in (*SIZE_PRESERVING, *COMPARISONS, "where", "arctan2"):
            sides = zip(node.arguments[name == "where" :], parts[name == "where" :], strict=True)
            sizes = [size for side, size in sides if side.name != "number" or side.value] or [one]
            self.equations += [size - sizes[0] for size in sizes[1:]]
            return (
                max(sizes, key=lambda size: abs(size[LENGTH])) if name in (*SIZE_PRESERVING, "where") else one
            )
        self.equations.append(parts[-1])
        if name in WAVES:
            self.wave_sizes.append(parts[-1])
        return one

    def _compute_power_size(
        self, base: Node, exponent: Node, base_size: Array, exponent_size: Array
    ) -> Array:
        if degree(exponent, ["x"]):
            is_base = base.name in self.names
            self.bases += [base.name] * is_base
            self.equations.append(exponent_size + base_size * is_base)
            return 0 * base_size
        self.equations.append(exponent_size)
        value = trace_tree(exponent, dict.fromkeys(self.names, np.float64(1)))
        return base_size * (np.clip(value, -20, 20) if np.isfinite(value) else 1)


def _split_terms(root: Node) -> list[Node]:
    terms, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.name in ("+", "-", "negative"):
            pending += node.arguments
        else:
            terms.append(node)
    return terms


def _find_inner_sums(nodes: list[Node]) -> list[Node]:
    """Return the formula's whole sums with x, inner ones first. A comparison counts as a difference."""
    sums = []
    for node in nodes:
        if node.name in (*COMPARISONS, *CHOOSERS):
            sums.append(apply("-", *node.arguments[:2]))
        elif node.name not in ("+", "-"):
            sums += [part for part in node.arguments if part.name in ("+", "-")]
    return [total for total in sums if degree(total, ["x"])]


def _find_shifts(total: Node, problem: Problem) -> list[Shift]:
    """Return at most one of the parameters in which the sum is linear, preferring a constant term."""
    if degree(total, problem.linear):
        return []
    terms_with_x = [term for term in _split_terms(total) if degree(term, ["x"])]
    candidates = [
        (any(degree(term, [name]) for term in terms_with_x), column)
        for column, name in enumerate(problem.searched)
        if degree(total, [name]) == 1
    ]
    if not candidates:
        return []
    multiplies_x, column = min(candidates)
    tape = Tape()
    x = tape.add_input(is_vector=True, is_variable=False)
    parameters = tape.add_inputs(len(problem.searched), is_vector=True, is_variable=True)
    value = trace_tree(total, dict(zip(problem.searched, parameters, strict=True)) | {"x": x})
    program = Program([x, *parameters], [value, *differentiate(value, [parameters[column]])])
    return [Shift(column, program, not multiplies_x)]
