"""A small spreadsheet that shares no code with the product.

As in Excel, negation binds before ^, which groups from the left; overflow is an error; IF is lazy.
"""

import math
import operator
import re

from scipy import special

LEVELS = [
    {
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "=": operator.eq,
        "<>": operator.ne,
    },
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
    {"^": math.pow},
]
FUNCTIONS = {
    **{name.upper(): function for name, function in vars(math).items() if callable(function)},
    "PI": lambda: math.pi,
    "LN": math.log,
    "ABS": abs,
    "MIN": min,
    "MAX": max,
    "INT": math.floor,
    "MOD": operator.mod,
    "POWER": math.pow,
    "GAMMALN": math.lgamma,
    **{f"BESSEL{k.upper()}": (lambda x, n, k=k: getattr(special, f"{k}v")(n, x)) for k in "jyik"},
    "SIGN": lambda a: (a > 0) - (a < 0),
    "ROUND": lambda a, digits: round(a, int(digits)),
    "ATAN2": lambda across, up: math.atan2(up, across),
    "AND": lambda a, b: bool(a and b),
    "OR": lambda a, b: bool(a or b),
    "NOT": operator.not_,
}


def calculate(formula, values, cell="A2"):
    """The formula's result for each value of the cell."""
    tokens = re.findall(r"[\d.]+(?:e[-+]\d+)?|[$A-Z][$A-Z\d]*|<=|>=|<>|.", formula)[::-1]
    assert tokens.pop() == "="

    def expression(level=0):
        if level == len(LEVELS):
            return operand()
        first, rest = expression(level + 1), []
        while tokens and tokens[-1] in LEVELS[level]:
            rest.append((LEVELS[level][tokens.pop()], expression(level + 1)))

        def run(x):
            value = first(x)
            for combine, other in rest:
                value = combine(value, other(x))
                assert math.isfinite(value)
            return value

        return run if rest else first

    def arguments():
        found = []
        while tokens[-1] != ")":
            assert not found or tokens.pop() == ","
            found.append(expression())
        tokens.pop()
        return found

    def operand():
        token = tokens.pop()
        if token == "-":
            inner = operand()
            return lambda x: -inner(x)
        if token == "(":
            (inner,) = arguments()
            return inner
        if token == cell:
            return lambda x: x
        if not token[0].isalpha():
            return lambda x: float(token)
        assert tokens.pop() == "("
        parts = arguments()
        if token == "IF":
            return lambda x: parts[1 if parts[0](x) else 2](x)
        return lambda x: FUNCTIONS[token](*(part(x) for part in parts))

    run = expression()
    assert not tokens
    results = [run(float(value)) for value in values]
    assert not any(isinstance(result, bool) for result in results)
    return results
