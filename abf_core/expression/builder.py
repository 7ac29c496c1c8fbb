"""Builds the tree as the grammar's rules are matched, and refuses what can be read in two ways."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from lark import Token, Transformer, v_args

from .context import MAX_DEPTH, start_of, too_deep
from .errors import error_at
from .functions import CONDITIONS, CONSTANTS, FUNCTIONS, INDEXED, INVERSES, POLYNOMIALS
from .limits import MAX_DEGREE, is_degree
from .sums import has_letter
from .tree import Node, apply, number, walk

_FUNCTION_FORMS = {"call", "bare", "bare constant", "radical"}  # sin(x), sin x, sin 2, √x


class Phrase(NamedTuple):
    """A node, with how it was written."""

    node: Node
    start: int
    end: int
    form: str = "other"  # of its last factor: "number", "name", "group", "power", "call" and so on
    varies: bool = False  # holds x
    depth: int = 0  # of functions and powers


class Branch(NamedTuple):
    condition: Phrase
    value: Phrase


Run = list[Phrase]  # factors side by side
Scripts = tuple[Phrase | None, Phrase | None]  # a function's subscript and power
Part = Phrase | Token


def _join(name: str, arguments: Sequence[Phrase], *marks: Token, form: str = "other") -> Phrase:
    """`name` applied to the arguments, spanning them and the `marks`."""
    nodes, starts, ends, _, varying, depths = zip(*arguments, strict=True)
    start, end = min(starts), max(ends)
    for mark_start, mark_end in map(_span, marks):
        start, end = min(start, mark_start), max(end, mark_end)
    depth = max(depths) + (name == "^" or name in FUNCTIONS)
    if depth > MAX_DEPTH:
        raise too_deep(start)
    return Phrase(Node(name, nodes), start, end, form, any(varying), depth)


def _span(token: Token) -> tuple[int, int]:
    return token.start_pos or 0, token.end_pos or 0


def _beside(node: Node, part: Phrase) -> Phrase:
    """A constant that the notation implies."""
    return Phrase(node, part.start, part.end)


def _product(factors: Run) -> Phrase:
    return reduce(lambda left, right: _join("*", [left, right], form=right.form), factors)


def _one_factor(factor: Phrase | Run) -> Phrase:
    if isinstance(factor, Phrase):
        return factor
    if len(factor) > 1:
        raise error_at(factor[0].start, "It is unclear where the exponent ends", "Put it in brackets.")
    return factor[0]


def _negate(sign: Token, value: Phrase) -> Phrase:
    return _join("negative", [value], sign, form=value.form) if sign == "-" else value


def _check_neighbours(left: Phrase, right: Phrase) -> None:
    touching = left.end == right.start
    if right.form == "number" or (left.form == "number" and _is_power_of_number(right)):
        fix = "Write * to multiply or ^ for a power, and no spaces inside a number."
        raise error_at(right.start, "An operator is missing before this number", fix)
    if left.form == "open power" and touching and right.form not in _FUNCTION_FORMS:
        fix = "Use brackets, as in e^(2x) or (e^2)x."
        raise error_at(right.start, "It is unclear where the exponent ends", fix)


def _is_power_of_number(phrase: Phrase) -> bool:
    return phrase.form in ("power", "open power") and phrase.node.arguments[0].name == "number"


def _check_arguments(function: Token, arguments: Run) -> None:
    _, example, fewest, most = FUNCTIONS[function]
    if not fewest <= len(arguments) <= most:
        wanted = f"{fewest} or more" if math.isinf(most) else " or ".join(map(str, sorted({fewest, most})))
        problem = f"{function} takes {wanted} argument{'s' * (most > 1)}, not {len(arguments)}"
        hint = " Decimals take a point: 0.5." if len(arguments) > most else ""
        raise error_at(start_of(function), problem, f"For example, {function}({example}).{hint}")
    degree = arguments[0].node
    if function == "sum" and (degree.arguments or degree.name in ("number", "x", *CONSTANTS)):
        problem = "A sum's index must be a letter other than x and e"
        raise error_at(arguments[0].start, problem, f"For example, sum({example}).")
    if function in POLYNOMIALS and not is_degree(degree) and (arguments[0].varies or not has_letter(degree)):
        problem = f"The degree must be a whole number from 0 to {MAX_DEGREE:,}"
        raise error_at(arguments[0].start, problem, f"For example, {function}({example}).")


def _call(function: Token, scripts: Scripts, arguments: Run, *marks: Token, form: str) -> Phrase:
    name, (subscript, power) = str(function), scripts
    if name == "log" and not subscript and [p.varies for p in arguments] == [True, False]:
        subscript, arguments = arguments[1], arguments[:1]
    if subscript and name in INDEXED:
        arguments, subscript = [subscript, *arguments], None
    if subscript and name != "log":
        raise error_at(subscript.start, f"{name} takes no subscript", "Remove it.")
    _check_arguments(function, arguments)
    if power and power.node.name == "negative" and power.node.arguments[0].value == 1:
        if name not in INVERSES:
            fix = f"Write 1/{name}(x), or the inverse function by its name."
            raise error_at(power.start, f"{name}^-1 could be an inverse or a reciprocal", fix)
        name, power = INVERSES[name], None
    if subscript and subscript.node.value in (2, 10):
        name, subscript = f"log{subscript.node.value:g}", None
    result = _join(name, arguments, function, *marks, form=form)
    if subscript:
        result = _join("/", [result, _join("log", [subscript])], form=form)
    return _join("^", [result, power], form=form) if power else result


def _piecewise(branches: Sequence[Branch], otherwise: Phrase | None) -> Phrase:
    result = otherwise or _beside(Node("nan"), branches[-1].value)
    for condition, value in reversed(branches):
        result = _join("where", [condition, value, result])
    return result


def _values(arguments: Sequence[Phrase | Branch]) -> Run:
    for argument in arguments:
        if isinstance(argument, Branch):
            fix = "Write pieces as {x < 0.5: x, 1 - x}, with the default last."
            raise error_at(argument.condition.end, "A colon is out of place", fix)
    return [argument for argument in arguments if isinstance(argument, Phrase)]


@v_args(inline=True)
class Builder(Transformer):
    """One method for each rule of the grammar."""

    def number(self, token: Token) -> Phrase:
        if math.isinf(float(token)):
            raise error_at(start_of(token), "This number is too large", "Keep it below 1e308.")
        return Phrase(number(float(token)), *_span(token), "number")

    def name(self, token: Token) -> Phrase:
        name, _, place = token.partition("#")
        return Phrase(Node(name, value=float(place or 0)), *_span(token), "name", varies=name == "x")

    def arguments(self, *parts: Phrase | Branch | Token) -> tuple[Phrase | Branch | Token, ...]:
        return parts[::2]

    def branch(self, condition: Phrase, _: Token, value: Phrase) -> Branch:
        return Branch(condition, value)

    def group(self, opening: Token, parts: tuple[Phrase | Branch, ...], closing: Token) -> Phrase:
        branches = [part for part in parts[:-1] if isinstance(part, Branch)]
        last = parts[-1]
        if len(branches) < len(parts) - 1:
            fix = "Write decimals with a point (0.5, not 0,5) and thousands with nothing (1000)."
            comma = next(part.end for part in parts if isinstance(part, Phrase))
            raise error_at(comma, "A comma only separates a function's arguments", fix)
        if isinstance(last, Branch):
            inner = _piecewise([*branches, last], None)
        elif branches:
            inner = _piecewise(branches, last)
        elif opening == "\\{" and last.node.name in CONDITIONS:  # Desmos restricts a domain so
            inner = _piecewise([Branch(last, _beside(number(1), last))], None)
        else:
            inner = last
        return inner._replace(start=start_of(opening), end=_span(closing)[1], form="group")

    def row(self, value: Phrase, _: Token, condition: Part) -> Phrase | Branch:
        return Branch(condition, value) if isinstance(condition, Phrase) else value

    def cases(self, opening: Token, *parts: Phrase | Branch | Token) -> Phrase:
        return self.group(opening, parts[::2], parts[-1])  # type: ignore[arg-type]

    def choice(self, value: Phrase, _if: Token, condition: Phrase, _else: Token, other: Phrase) -> Phrase:
        return _join("where", [condition, value, other])

    def fence(self, opening: Token, inner: Phrase, closing: Token) -> Phrase:
        return _join("abs" if opening == "|" else str(opening), [inner], opening, closing)

    def fraction(self, command: Token, top: Phrase, bottom: Phrase) -> Phrase:
        return _join("/", [top, bottom], command)

    def root(self, command: Token, degree: Phrase, inner: Phrase) -> Phrase:
        if degree.node.value == 3:
            return _join("cbrt", [inner], command, form="call")
        return _join("root", [inner, degree], command, form="call")

    def scripts(self, _sub: Token, subscript: Phrase | None, _sup: Token, power: Phrase | None) -> Scripts:
        return subscript, power

    def call(self, function: Token, scripts: Scripts, _: Token, arguments: Run, closing: Token) -> Phrase:
        return _call(function, scripts, _values(arguments), closing, form="call")

    def bare(self, function: Token, scripts: Scripts, factors: Run) -> Run:
        """sin 2x cos x is sin(2x) cos(x): the argument ends at the next function."""
        ends = (at for at, factor in enumerate(factors) if at and factor.form in _FUNCTION_FORMS)
        count = next(ends, len(factors))
        is_radical = function in ("sqrt", "cbrt")
        for left, right in pairwise(factors[:count]):
            if is_radical or left.varies or right.form == "group":
                fix = f"Put its argument in brackets: {function}(…)."
                raise error_at(right.start, f"It is unclear where the argument of {function} ends", fix)
        argument = _product(factors[:count])
        form = "radical" if is_radical else "bare" if argument.varies else "bare constant"
        return [_call(function, scripts, [argument], form=form), *factors[count:]]

    def suffix(self, value: Phrase, mark: Token) -> Phrase:
        if mark == "°":
            return _join("*", [value, _beside(apply("/", Node("pi"), number(180)), value)], mark)
        if value.form == "factorial":
            raise error_at(start_of(mark), "!! could be a double factorial", "Write (x!)! or remove one.")
        return _join("factorial", [value], mark, form="factorial")

    def sign_exponent(self, sign: Token, exponent: Phrase | Run) -> Phrase:
        return _negate(sign, _one_factor(exponent))

    def raise_to(self, base: Phrase, _: Token, factor: Phrase | Run) -> Phrase:
        exponent = _one_factor(factor)
        is_open = exponent.form in ("number", "name") and not (base.varies or exponent.varies)  # e^2x
        form = "call" if base.form == "call" else "open power" if is_open else "power"
        return _join("^", [base, exponent], form=form)

    def run(self, *parts: Phrase | Run) -> Run:
        factors = [factor for part in parts for factor in (part if isinstance(part, list) else [part])]
        for left, right in pairwise(factors):
            _check_neighbours(left, right)
        return factors

    def sign(self, sign: Token, factors: Run) -> Run:
        return [_negate(sign, factors[0]), *factors[1:]]

    def term(self, factors: Run) -> Phrase:
        return _product(factors)

    def scale(self, left: Phrase, operator: Token, factors: Run) -> Phrase:
        first, *rest = factors
        may_continue = left.form == "bare constant" or (left.form == "bare" and not first.varies)
        if may_continue and first.form not in _FUNCTION_FORMS:  # sin 2*x and sin x/2, but not sin x/x
            fix = "Use brackets, as in sin(x/2) or sin(x)/2."
            raise error_at(start_of(operator), "It is unclear where the function's argument ends", fix)
        if operator != "*" and rest and (first.end == rest[0].start or not _product(rest).varies):
            fix = "Use brackets, as in 1/(2x) or (1/2)x."
            raise error_at(rest[0].start, "It is unclear where the divisor ends", fix)
        if operator == "//":
            return _product([_join("floor", [_join("/", [left, first])]), *rest])
        return _product([_join(str(operator), [left, first], form=first.form), *rest])

    def add(self, left: Phrase, operator: Token, right: Phrase) -> Phrase:
        return _join(str(operator), [left, right])

    def chain(self, first: Phrase, *parts: Part) -> Phrase:
        """0 < x < 1 is 0 < x and x < 1."""
        sides = [first, *(part for part in parts if isinstance(part, Phrase))]
        for side in sides[1:-1]:  # it is copied, so nested chains would double in size at each level
            if any(node.name == "and" for node in walk(side.node)):
                raise error_at(side.start, "A chain of comparisons holds another", 'Join them with "and".')
        symbols = ["==" if symbol == "=" else str(symbol) for symbol in parts[::2]]
        tests = [_join(symbol, pair) for symbol, pair in zip(symbols, pairwise(sides), strict=True)]
        return reduce(lambda left, right: _join("and", [left, right]), tests)

    def logic(self, left: Phrase, operator: Token, right: Phrase) -> Phrase:
        return _join(operator.type.lower(), [left, right])

    def deny(self, operator: Token, value: Phrase) -> Phrase:
        return _join("not", [value], operator)
