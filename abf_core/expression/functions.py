"""What each name and operator computes."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ..arrays import Array
from ..tracing.operations import compute_real_root, evaluate_chebyshev, evaluate_legendre
from .tree import Node, fold

Compute = Callable[..., Any]


class Function(NamedTuple):
    compute: Compute
    example: str = "x"  # the arguments of a typical call
    fewest: int = 1
    most: float = 1


def _truth(test: Compute) -> Compute:
    """A test that gives 1 or 0, and NaN where either side is undefined."""
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b))


def _where(condition: Array, then: Array, otherwise: Array) -> Array:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, then, otherwise))


def _reciprocal_of(function: Compute) -> Function:
    return Function(lambda x: 1 / function(x))


def _round(x: Array, digits: Array | float = 0.0) -> Array:
    scale = np.power(10.0, digits)
    return np.rint(x * scale) / scale


CONSTANTS = {name: np.float64(value) for name, value in [("pi", np.pi), ("e", np.e), ("nan", np.nan)]}

COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}

CONDITIONS = {*COMPARISONS, "and", "or", "not"}

OPERATORS: dict[str, Compute] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    # One false side decides `and` even where the other is undefined, as in x > 0 and log(x) < 1.
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, np.abs(np.sign(a) * np.sign(b))),
    "or": lambda a, b: np.where((np.abs(a) > 0) | (np.abs(b) > 0), 1.0, np.abs(a + b)),
    "not": lambda a: 1 - np.abs(np.sign(a)),
    **{symbol: _truth(test) for symbol, test in COMPARISONS.items()},
}

INVERSES = {name: f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
POLYNOMIALS = {"legendre": "P", "chebyshev": "T"}  # with the letter of each in print
BESSELS = {f"bessel{letter}": f"{letter}v" for letter in "jyik"}  # with scipy's name for each
INDEXED = {**POLYNOMIALS, "besselj": "J", "bessely": "Y"}  # their first argument may be a subscript
_AS_IN_NUMPY = "exp expm1 exp2 log log2 log10 log1p sqrt cbrt square abs sign floor ceil trunc sinc"

FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(np, name)) for name in (*INVERSES, *INVERSES.values(), *_AS_IN_NUMPY.split())},
    **{name: _reciprocal_of(getattr(np, other)) for name, other in RECIPROCALS.items()},
    "erf": Function(special.erf),
    "erfc": Function(special.erfc),
    "gamma": Function(special.gamma),
    "lgamma": Function(special.gammaln),
    "factorial": Function(lambda x: special.gamma(x + 1)),
    "sigmoid": Function(special.expit),
    "softplus": Function(lambda x: np.logaddexp(0, x)),
    "relu": Function(lambda x: np.maximum(x, 0)),
    "step": Function(lambda x: np.heaviside(x, 0)),
    "heaviside": Function(lambda x, at_zero=0.5: np.heaviside(x, at_zero), "x", 1, 2),
    "round": Function(_round, "x", 1, 2),
    "mod": Function(np.mod, "x, 1", 2, 2),
    "pow": Function(np.power, "x, 2", 2, 2),
    "root": Function(compute_real_root, "x, 3", 2, 2),
    "hypot": Function(np.hypot, "x, 1", 2, 2),
    "arctan2": Function(np.arctan2, "x, 1", 2, 2),
    "min": Function(lambda *values: reduce(np.minimum, values), "x, 1", 2, np.inf),
    "max": Function(lambda *values: reduce(np.maximum, values), "x, 0", 2, np.inf),
    "clip": Function(np.clip, "x, 0, 1", 3, 3),
    "where": Function(_where, "x < 0.5, x, 1 - x", 3, 3),
    **{name: Function(getattr(special, short), "0, x", 2, 2) for name, short in BESSELS.items()},
    "j0": Function(special.j0),
    "j1": Function(special.j1),
    "sum": Function(NotImplemented, "k, 1, 9, sin(k x)/k", 4, 4),  # it is written out before any evaluation
    "legendre": Function(evaluate_legendre, "3, x", 2, 2),
    "chebyshev": Function(evaluate_chebyshev, "3, x", 2, 2),
}

ALIASES = {
    **{f"a{name}": inverse for name, inverse in INVERSES.items()},
    **{f"ar{name}": INVERSES[name] for name in ("sinh", "cosh", "tanh")},
    **{short: name for name, short in BESSELS.items()},
    "atan2": "arctan2",
    "cosec": "csc",
    "ln": "log",
    "fabs": "abs",
    "absolute": "abs",
    "sgn": "sign",
    "signum": "sign",
    "ceiling": "ceil",
    "rint": "round",
    "gammaln": "lgamma",
    "expit": "sigmoid",
    "logistic": "sigmoid",
    "power": "pow",
    "minimum": "min",
    "maximum": "max",
    "clamp": "clip",
    "if": "where",
    "ifelse": "where",
}


def operation(name: str) -> Compute:
    return OPERATORS.get(name) or FUNCTIONS[name].compute


def evaluate(root: Node, x: Array, several: bool = False) -> Array:
    """A new array, with NaN or inf where it is undefined. `several` variables lie along x's last axis."""

    def compute(node: Node, arguments: list[Any]) -> Any:
        if arguments:
            return operation(node.name)(*arguments)
        if node.name == "x":
            return x[..., int(node.value)] if several else x
        return CONSTANTS.get(node.name, np.float64(node.value))

    with np.errstate(all="ignore"):
        return np.full(x.shape[:-1] if several else x.shape, fold(root, compute), dtype=float)
