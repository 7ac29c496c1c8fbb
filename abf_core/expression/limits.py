"""The limits that keep a typed formula quick to read and to evaluate."""

from .errors import ExpressionError
from .functions import POLYNOMIALS
from .tree import Node, walk

MAX_LENGTH = 2000
MAX_DEGREE = 1000
MAX_PARTS = 5000  # numbers, names and operations, once sums are written out
MAX_TOTAL_DEGREE = 10_000  # a polynomial costs one pass over x for each degree


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise ExpressionError(f"An expression must be text, not {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        message = f"The expression has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Shorten it."
        raise ExpressionError(message, MAX_LENGTH)
    return text


def is_degree(node: Node) -> bool:
    return node.name == "number" and node.value.is_integer() and 0 <= node.value <= MAX_DEGREE


def checked_tree(tree: Node) -> Node:
    if not all(is_degree(node.arguments[0]) for node in walk(tree) if node.name in POLYNOMIALS):
        raise ExpressionError(f"A polynomial's degree must be a whole number from 0 to {MAX_DEGREE:,}.")
    if sum(node.arguments[0].value for node in walk(tree) if node.name in POLYNOMIALS) > MAX_TOTAL_DEGREE:
        raise ExpressionError(
            f"The polynomials' degrees add up to more than {MAX_TOTAL_DEGREE:,}. Use fewer."
        )
    return tree
