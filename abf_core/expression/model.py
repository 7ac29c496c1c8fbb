"""Formulas with parameters."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from lark import Token

from .context import start_of
from .errors import error_at
from .functions import CONSTANTS
from .grammar import tree_of
from .latex import to_latex
from .limits import checked_text, checked_tree
from .names import name_at
from .sums import indices_in, written_out
from .tokens import make_token, tokenize
from .tree import Node, apply, fold, number

MAX_PARAMETERS = 30
OTHER_VARIABLES = ("t", "x_1")  # each stands for x in a formula that has none. Desmos writes x_1


@dataclass(frozen=True)
class Model:
    """A function of x and of the parameters in `names`, which are in the order of their first use."""

    text: str
    tree: Node = field(repr=False, compare=False)
    written: Node = field(repr=False, compare=False)  # with its sums as they were typed
    names: tuple[str, ...]
    positions: tuple[int, ...] = field(repr=False)  # of those first uses in the text
    variables: tuple[str, ...] = field(repr=False)  # the names that may stand for x

    def to_latex(self) -> str:
        return to_latex(self.written)

    def check_size(self, most: int) -> None:
        if len(self.names) > most:
            problem = f"The formula has {len(self.names)} parameters, and the limit is {most}"
            raise error_at(self.positions[most], problem, "Put numbers in place of some.")

    def __reduce__(self) -> tuple[object, tuple[str, tuple[str, ...]]]:
        return parse_model, (self.text, self.variables)  # pickle would recurse through the tree


def parse_model(text: object, variables: tuple[str, ...] = OTHER_VARIABLES) -> Model:
    return _parse_model(checked_text(text), variables)


@lru_cache(maxsize=256)
def _parse_model(text: str, variables: tuple[str, ...]) -> Model:
    tokens = tokenize(text, parameters=True)
    used = {str(token) for token in tokens if token.type == "NAME"}
    variable = next((name for name in ("x", *variables) if name in used - set(indices_in(text))), "x")
    firsts: dict[object, Token] = {}
    for index, token in enumerate(tokens):
        if token.type == "NAME" and token not in (*CONSTANTS, *indices_in(text)):
            name = "x" if token in ("x", variable) else str(firsts.setdefault(_printed(token), token))
            tokens[index] = make_token("NAME", name, start_of(token), token.end_pos or 0)
    names, positions = tuple(map(str, firsts.values())), tuple(map(start_of, firsts.values()))
    written = tree_of(tokens, text)
    model = Model(text, checked_tree(written_out(written, text)), written, names, positions, variables)
    model.check_size(MAX_PARAMETERS)
    if len(names) > 1 and variable not in used:
        raise error_at(positions[-1], "The formula has no x", "Write x for the variable, as in a x^b.")
    return model


def _printed(text: str) -> object:
    name = name_at(text)
    return name and name.printed


def degree(root: Node, names: Collection[str]) -> int:
    """0 if the formula has none of these parameters, 1 if it is linear in them jointly, and else 2."""

    def combine(node: Node, parts: list[int]) -> int:
        if not parts:
            return int(node.name in names)
        if node.name in ("+", "-", "negative"):
            return max(parts)
        if node.name == "*":
            return min(sum(parts), 2)
        if (node.name == "/" and not parts[1]) or (node.name == "where" and not parts[0]):
            return max(parts)
        return 2 * any(parts)

    return fold(root, combine)


def linear_names(root: Node, candidates: Iterable[str]) -> list[str]:
    """As many of the candidates, taken in turn, as the formula is linear in jointly."""
    found: list[str] = []
    for name in candidates:
        if degree(root, [*found, name]) == 1:
            found.append(name)
    return found


def with_values(root: Node, values: Mapping[str, float]) -> Node:
    """The tree with numbers in place of parameters, and their signs merged with those around them."""

    def combine(node: Node, parts: list[Node]) -> Node:
        if not parts:
            value = values.get(node.name)
            return node if value is None else _negated(number(-value)) if value < 0 else number(abs(value))
        signs = [part.name == "negative" for part in parts]
        plain = [part.arguments[0] if sign else part for part, sign in zip(parts, signs, strict=True)]
        if node.name == "negative":
            return _negated(parts[0])
        if node.name in ("*", "/") and any(signs):
            return apply(node.name, *plain) if all(signs) else _negated(apply(node.name, *plain))
        if node.name in ("+", "-") and signs[1]:
            return apply("-" if node.name == "+" else "+", parts[0], plain[1])
        return apply(node.name, *parts)

    return fold(root, combine)


def _negated(node: Node) -> Node:
    return node.arguments[0] if node.name == "negative" else apply("negative", node)
