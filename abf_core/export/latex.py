"""A tree as LaTeX for a display equation, in lines that fit a page."""

import re
from itertools import pairwise

from ..expression.latex import cases, to_condition, to_latex
from ..expression.tree import Node, apply, fold, number
from .infix import signed_terms

WIDTH = 60  # characters as wide as a digit: LaTeX's narrowest standard page holds 69
WIDEST_FRACTION = 45  # which leaves room for a sign, brackets and a power
CASES_WIDTH = 14  # for the brace, the gap and the word "otherwise"

# What opens or closes a bracket, what opens or closes a part that cannot be broken, and where to break.
_MARKS = re.compile(
    r"(?P<open>\\left[(\[])|(?P<close>\\right[)\]])"
    r"|(?P<hold>\\begin\{cases\}|\\left|\{)|(?P<release>\\end\{cases\}|\\right|\})"
    r"|(?P<sum> (?=[-+] |\\land ))|(?P<product> \\, | \\cdot |(?<=[\d)\]]) (?=\\left[(\[]))"
)
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")


def to_display(root: Node) -> str:
    root = fold(root, _without_wide_fraction)
    terms = signed_terms(root)
    if all(term.name != "where" for _, term in terms):
        return _aligned(_lines(to_latex(root), WIDTH))
    lines = []
    for place, (sign, term) in enumerate(terms):
        rows = [_choice(term)] if term.name == "where" else _lines(rf"\left({to_latex(term)}\right)", WIDTH)
        lines += [f"{sign} " * bool(place) + rows[0], *rows[1:]]
    return _aligned(lines)


def _without_wide_fraction(node: Node, arguments: list[Node]) -> Node:
    """A fraction cannot be broken, so one that would not fit a line becomes a product with a power of -1."""
    node = Node(node.name, tuple(arguments), node.value)
    if node.name != "/" or _width(to_latex(node)) <= WIDEST_FRACTION:
        return node
    return apply("*", arguments[0], apply("^", arguments[1], apply("negative", number(1))))


def _choice(node: Node) -> str:
    """The condition stands beside a short value, and under a long one."""
    condition, then, otherwise = to_condition(node.arguments[0]), *map(to_latex, node.arguments[1:])
    room = WIDTH - CASES_WIDTH
    otherwise = _aligned(_lines(otherwise, room))
    if _width(then) + _width(condition) <= room:
        return cases(condition, then, otherwise)
    first, *rest = _lines(condition, room)
    row = _aligned([*_lines(then, room), rf"\text{{if }} {first}", *rest])
    return rf"\begin{{cases}} {row} \\ {otherwise} & \text{{otherwise}} \end{{cases}}"


def _aligned(lines: list[str]) -> str:
    if len(lines) == 1:
        return lines[0]
    return "\\begin{aligned}\n& " + " \\\\\n& ".join(lines) + "\n\\end{aligned}"


def _lines(text: str, width: int) -> list[str]:
    return [_with_own_brackets(line) for line in _broken(text, width)]


def _broken(text: str, width: int) -> list[str]:
    """Break between the outermost terms first, and between factors only within a term that is too wide."""
    places = _breaks(text) if _width(text) > width else []
    if not places:
        return [text]
    outermost = min(rank for rank, _ in places)
    cuts = [(0, 0), *(span for rank, span in places if rank == outermost), (len(text), len(text))]
    lines: list[str] = []
    whole = False  # whether the last line holds only whole parts, so that more may join it
    for (gap, start), (end, _) in pairwise(cuts):
        if whole and _width(joined := lines[-1] + text[gap:end]) <= width:
            lines[-1] = joined
            continue
        rows = _broken(r"\times " * (outermost[1] and start > 0) + text[start:end], width)
        lines, whole = lines + rows, len(rows) == 1
    return lines


def _breaks(text: str) -> list[tuple[tuple[int, bool], tuple[int, int]]]:
    """The rank and span of each gap that may end a line. A rank is a depth, and whether it parts factors."""
    found, depth, held = [], 0, 0
    for mark in _MARKS.finditer(text):
        kind = mark.lastgroup
        depth += (kind == "open") - (kind == "close")
        held += (kind == "hold") - (kind == "release")
        if kind in ("sum", "product") and not held:
            found.append(((depth, kind == "product"), mark.span()))
    return found


def _with_own_brackets(line: str) -> str:
    r"""\left and \right must pair up within a line, so a bracket without its partner gets a fixed size."""
    opened, lone = [], []
    for mark in _MARKS.finditer(line):
        if mark.lastgroup == "open":
            opened.append(mark)
        elif mark.lastgroup == "close" and not (opened and opened.pop()):
            lone.append(mark)
    for mark in sorted(opened + lone, key=lambda mark: -mark.start()):
        fixed = mark[0].replace(r"\left", r"\biggl").replace(r"\right", r"\biggr")
        line = line[: mark.start()] + fixed + line[mark.end() :]
    return line


def _width(text: str) -> int:
    """About how many digits are as wide as this."""
    text = re.sub(r"[_^]\{([^{}]*)\}|\\operatorname\{(\w+)\}", r"\1\2", text)
    text = re.sub(r"\\(?:left|right|times|cdot|land|[lg]e|pi|,)(?![a-z])", ".", text)
    count = 1
    while count:
        text, count = _FRACTION.subn(lambda parts: max(parts.groups(), key=len), text)
    return len(text)
