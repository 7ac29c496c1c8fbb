"""Finite sums: their indices, their LaTeX form, and their terms written out."""

import re
from functools import lru_cache, reduce

import numpy as np
from lark import Token

from .errors import error_at
from .functions import CONSTANTS, POLYNOMIALS, evaluate
from .limits import MAX_PARTS
from .tree import Node, apply, number, walk

_INDEX = re.compile(r"(?:sum|∑)\s*(?:\(\s*([a-df-wyz])\s*,|(?:\\limits)?\s*_\s*\{\s*([a-df-wyz])\s*=)")
_ENDS_BODY = ("COMMA", "COMPARE", "COLON", "AND", "OR", "ROW", "ELSE")
_EXAMPLE = r"Write it as sum(k, 1, 9, sin(k x)/k) or \sum_{k=1}^{9} sin(k x)/k."


@lru_cache(maxsize=16)
def indices_in(text: str) -> str:
    return "".join(plain or latex for plain, latex in _INDEX.findall(text))


def has_letter(root: Node) -> bool:
    """Whether it holds an index or a parameter."""
    return any(not node.arguments and node.name not in ("number", "x", *CONSTANTS) for node in walk(root))


def as_calls(tokens: list[Token]) -> list[Token]:
    r"""\sum_{k=a}^{b} f becomes sum(k, a, b, f). The terms reach to the next + or - outside any brackets."""
    for at in reversed(
        [at for at, token in enumerate(tokens[:-1]) if token == "sum" and tokens[at + 1].type == "SUB"]
    ):
        sign, after = tokens[at], tokens[at + 2 :]
        lower = after[: _reach(after[1:], ()) + 2]
        rest = after[len(lower) :]
        upper = rest[1 : _reach(rest[2:], ()) + 3 if rest[1:2] == ["{"] else 2]
        body = rest[1 + len(upper) :]
        body = body[: _reach(body, ("PLUS", "MINUS", *_ENDS_BODY))]
        if len(lower) < 5 or lower[2] != "=" or rest[:1] != ["^"] or not body:
            raise error_at(sign.start_pos or 0, "This sum needs an index, two limits and a term", _EXAMPLE)
        opening, comma = (sign.update(kind, value) for kind, value in (("OPEN", "("), ("COMMA", ",")))
        call = [
            opening,
            lower[1],
            comma,
            *lower[3:-1],
            comma,
            *upper,
            comma,
            *body,
            body[-1].update("CLOSE", "("),
        ]
        tokens = [*tokens[: at + 1], *call, *rest[1 + len(upper) + len(body) :]]
    return tokens


def _reach(tokens: list[Token], enders: tuple[str, ...]) -> int:
    """How many tokens come before a bracket that closes nothing, or one of the `enders` outside any."""
    depth, in_bars = 0, False
    for at, token in enumerate(tokens):
        follows_value = at > 0 and tokens[at - 1].type in ("NUMBER", "NAME", "CLOSE", "POSTFIX", "BAR")
        depth += (token.type in ("OPEN", "FENCE", "CASES")) - (token.type == "CLOSE")
        if token.type == "BAR" and not (in_bars or any(later.type == "BAR" for later in tokens[at + 1 :])):
            return at
        in_bars ^= token.type == "BAR"
        if depth < 0 or (depth == 0 and not in_bars and follows_value and token.type in enders):
            return at
    return len(tokens)


def written_out(root: Node, text: str) -> Node:
    """The tree with each sum replaced by its terms."""
    if not any(node.name == "sum" for node in walk(root)):
        return root
    place = max(text.lower().find("sum"), text.find("∑"), 0)
    tree = _Writer(place).write(root, {})
    for node in walk(tree):
        if not node.arguments and node.name in indices_in(text):
            raise error_at(
                place, f"The index {node.name} is used outside its sum", "Use another letter there."
            )
    return tree


class _Writer:
    def __init__(self, place: int) -> None:
        self.place, self.parts = place, 0

    def write(self, root: Node, values: dict[str, int]) -> Node:
        """A sum is written from the outside in, as an inner one's limits may hold an outer index."""
        done: dict[int, Node] = {}
        pending = [root]
        while pending:
            node = pending[-1]
            if node.name != "sum" and (waiting := [part for part in node.arguments if id(part) not in done]):
                pending += waiting
                continue
            done[id(pending.pop())] = (
                self._sum(node, values) if node.name == "sum" else self._copy(node, values, done)
            )
        return done[id(root)]

    def _copy(self, node: Node, values: dict[str, int], done: dict[int, Node]) -> Node:
        self.parts += 1
        if self.parts > MAX_PARTS:
            problem = f"Written out, this sum has more than {MAX_PARTS:,} numbers, names and operations"
            raise error_at(self.place, problem, "Use fewer terms.")
        if node.name in values:
            return _signed(values[node.name])
        parts = [done[id(part)] for part in node.arguments]
        if node.name in POLYNOMIALS and not has_letter(parts[0]):
            parts[0] = number(evaluate(parts[0], np.zeros(1))[0])
        return Node(node.name, tuple(parts), node.value)

    def _sum(self, node: Node, values: dict[str, int]) -> Node:
        index, first, last, term = node.arguments
        low, high = (self._limit(self.write(end, values)) for end in (first, last))
        terms = [self.write(term, values | {index.name: k}) for k in range(low, high + 1)]
        return reduce(lambda total, one: apply("+", total, one), terms) if terms else number(0)

    def _limit(self, node: Node) -> int:
        ends = [np.nan, 0] if has_letter(node) else evaluate(node, np.array([0.3, 1.7]))
        if ends[0] != ends[1] or not float(ends[0]).is_integer():
            raise error_at(self.place, "A sum's limits must be whole numbers", _EXAMPLE)
        return int(ends[0])


def _signed(value: int) -> Node:
    return number(value) if value >= 0 else apply("negative", number(-value))
