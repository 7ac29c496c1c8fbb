"""The tree of an expression, and the one way to walk it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Node:
    """`name` is "number" (see `value`), "x", a constant, a parameter, or an operation on `arguments`.

    Among several variables, the `value` of an "x" says which one it is.
    """

    name: str
    arguments: tuple["Node", ...] = ()
    value: float = 0.0


def number(value: float) -> Node:
    return Node("number", value=float(value))


def apply(name: str, *arguments: Node) -> Node:
    return Node(name, arguments)


def with_names(root: Node, names: Sequence[str]) -> Node:
    """For printing: each of several variables becomes a parameter of its own name."""
    return fold(
        root,
        lambda node, parts: (
            Node(names[int(node.value)]) if node.name == "x" else Node(node.name, tuple(parts), node.value)
        ),
    )


def walk(root: Node) -> Iterator[Node]:
    """Every node, each after its arguments. A long sum is a deep tree, so this does not recurse."""
    order, pending = [], [root]
    while pending:
        node = pending.pop()
        order.append(node)
        pending.extend(node.arguments)
    return reversed(order)


def fold(root: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Calls `combine(node, results for its arguments)` from the leaves up."""
    stack: list[T] = []
    for node in walk(root):
        first = len(stack) - len(node.arguments)
        stack[first:] = [combine(node, stack[first:])]
    return stack[0]
