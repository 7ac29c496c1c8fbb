"""An expression's tree, recorded on a tape."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..tracing.operations import mask
from ..tracing.tape import apply
from .functions import CONSTANTS, RECIPROCALS, operation
from .tree import Node, fold

# Functions that are written in terms of ufuncs, and so can be called on symbols.
_COMPOSITE = (*RECIPROCALS, "factorial", "softplus", "relu", "step", "heaviside", "min", "max", "not")


def _trace_where(condition: Any, if_true: Any, if_false: Any) -> Any:
    is_true = np.abs(np.sign(condition))
    return apply(mask, is_true, if_true) + apply(mask, 1 - is_true, if_false)


# Forms that the compiled back end runs without calling numpy.
_TRACEABLE_FORMS: dict[str, Callable[..., Any]] = {
    **{name: operation(name) for name in _COMPOSITE},
    "<": lambda a, b: np.heaviside(b - a, 0.0),
    "<=": lambda a, b: np.heaviside(b - a, 1.0),
    ">": lambda a, b: np.heaviside(a - b, 0.0),
    ">=": lambda a, b: np.heaviside(a - b, 1.0),
    "where": _trace_where,
    "clip": lambda a, low, high: np.minimum(np.maximum(a, low), high),
}


@np.errstate(all="ignore")
def trace_tree(root: Node, leaves: Mapping[str, Any]) -> Any:
    """Return the value of the tree. `leaves` maps x and each parameter to a symbol, a number or an array."""

    def trace_node(node: Node, operands: list[Any]) -> Any:
        if node.name in _TRACEABLE_FORMS:
            return _TRACEABLE_FORMS[node.name](*operands)
        if operands:
            return apply(operation(node.name), *operands)
        return leaves[node.name] if node.name in leaves else CONSTANTS.get(node.name, np.float64(node.value))

    return fold(root, trace_node)
