"""Settles the tokens whose role depends on their neighbours, and pairs the brackets.

A bar may open, close or mean "or"; a function may take brackets or not; `if`, `mod` and `&` have two uses.
"""

from lark import Token

from .errors import ExpressionError, error_at
from .tokens import make_token

MAX_DEPTH = 100

_OPENS = {"OPEN", "FENCE", "CASES"}
_ENDS_VALUE = {"NUMBER", "NAME", "CLOSE", "POSTFIX"}
_STARTS_VALUE = {"NUMBER", "NAME", "FUNCTION", "FRAC", "OPEN"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "floor": "⌋", "ceil": "⌉", "cases": "\\end{cases}"}


def too_deep(position: int) -> ExpressionError:
    return error_at(position, f"The expression is nested more than {MAX_DEPTH} levels deep", "Flatten it.")


def settle(tokens: list[Token], text: str) -> list[Token]:
    tokens = _split_fraction_digits(tokens)
    partners = _pair_brackets(tokens, text)
    for index, token in enumerate(tokens):
        if token.type == "FUNCTION":
            _settle_function(tokens, index, partners)
    return [token for token in tokens if token.type != "SKIP"]


def start_of(token: Token) -> int:
    return token.start_pos or 0


def _type_at(tokens: list[Token], index: int) -> str:
    return tokens[index].type if 0 <= index < len(tokens) else "END"


def _split_fraction_digits(tokens: list[Token]) -> list[Token]:
    r"""In LaTeX, \frac12 is a half."""
    result: list[Token] = []
    for token in tokens:
        if _type_at(result, len(result) - 1) == "FRAC" and len(token) == 2 and token.isdigit():
            result += [make_token("NUMBER", d, at, at + 1) for at, d in enumerate(token, start_of(token))]
        else:
            result.append(token)
    return result


def _pair_brackets(tokens: list[Token], text: str) -> dict[int, int]:
    """The index of each opening bracket's partner."""
    partners: dict[int, int] = {}
    unclosed: list[int] = []
    for index, token in enumerate(tokens):
        inside = tokens[unclosed[-1]].value if unclosed else None
        if token.type == "BAR":
            _settle_bar(tokens, index, unclosed[-1] if inside == "|" else None)
        if token.type in _OPENS:
            unclosed.append(index)
            if len(unclosed) > MAX_DEPTH:
                raise too_deep(start_of(token))
        elif token.type == "CLOSE":
            if inside is None:
                typed = text[token.start_pos : token.end_pos]
                raise error_at(start_of(token), f'"{typed}" closes nothing', "Remove it, or open it earlier.")
            if inside != token.value:
                raise _never_closed(tokens[unclosed[-1]], text)
            partners[unclosed.pop()] = index
        elif inside == "cases":
            _settle_in_cases(tokens, index)
        elif token == "=" and inside is None:
            fix = "Type only the right-hand side, or use == to compare."
            raise error_at(start_of(token), "This is an equation, not a formula in x", fix)
    if unclosed:
        raise _never_closed(tokens[unclosed[-1]], text)
    return partners


def _never_closed(opening: Token, text: str) -> ExpressionError:
    typed = text[opening.start_pos : opening.end_pos]
    closer = _CLOSERS.get(opening.value)
    fix = f'Add the missing "{closer}".' if closer else "Add the closing bar, or write abs(…)."
    return error_at(start_of(opening), f'"{typed}" is never closed', fix)


def _settle_in_cases(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    if token == "&":
        token.type = "COLUMN"
    elif token.value in ("if", "where") and _type_at(tokens, index - 1) == "COLUMN":
        token.type = "SKIP"
    elif token.type in ("COMMA", "ROW"):
        following = tokens[index + 1 : index + 2]
        if following and (following[0] == "&" or following[0].type in ("ROW", "CLOSE")):
            token.type = "SKIP"


def _settle_bar(tokens: list[Token], index: int, opened_at: int | None) -> None:
    bar = tokens[index]
    if _type_at(tokens, index - 1) not in _ENDS_VALUE:
        bar.type = "FENCE"
    elif opened_at is None:
        doubled = _type_at(tokens, index + 1) == "BAR"
        compared = any(token.type == "COMPARE" for token in tokens[:index])
        bar.type = "OR" if compared and (doubled or _starts_condition(tokens, index + 1)) else "FENCE"
        if bar.type == "OR" and doubled:
            tokens[index + 1].type = "SKIP"
    elif not _may_nest(tokens, index):
        bar.type = "CLOSE"
    elif all(
        token.partition("#")[0] != "x" for token in tokens[opened_at:index]
    ):  # nobody means |2|·x·|-1| by |2|x|-1|
        bar.type = "FENCE"
    else:
        raise error_at(start_of(bar), "It is unclear whether this bar opens or closes", "Write abs(…).")


def _starts_condition(tokens: list[Token], index: int) -> bool:
    """Whether a comparison comes before the next bar, as in (x < 0) | (x > 1)."""
    return next((t.type for t in tokens[index:] if t.type in ("COMPARE", "BAR")), None) == "COMPARE"


def _may_nest(tokens: list[Token], index: int) -> bool:
    """Whether this bar and the next could enclose a value of their own."""
    following = next((at for at in range(index + 1, len(tokens)) if tokens[at].type == "BAR"), index)
    between = [token.type for token in tokens[index + 1 : following]]
    balanced = between.count("CLOSE") == sum(kind in _OPENS for kind in between)
    return bool(between) and between[0] in _STARTS_VALUE and between[-1] in _ENDS_VALUE and balanced


def _settle_function(tokens: list[Token], index: int, partners: dict[int, int]) -> None:
    token = tokens[index]
    after = index + 1
    while _type_at(tokens, after) in ("SUB", "POWER"):  # log_2, sin^2, tan^{-1}
        after += 2 if _type_at(tokens, after + 1) == "MINUS" else 1
        after = partners.get(after, after) + 1
    bracketed = _type_at(tokens, after) == "OPEN"
    follows_value = _type_at(tokens, index - 1) in _ENDS_VALUE
    has_arguments = bracketed and any(t.type == "COMMA" for t in tokens[after : partners[after]])
    if token.value in ("where", "mod") and follows_value and not has_arguments:
        token.type = "IF" if token == "where" else "TIMES"
    elif token == "sqrt" and bracketed and tokens[after] == "[" and _is_brace(tokens, partners[after] + 1):
        token.type = "ROOT"
    else:
        token.type = "CALL" if bracketed else "PREFIX"


def _is_brace(tokens: list[Token], index: int) -> bool:
    return _type_at(tokens, index) == "OPEN" and tokens[index] == "{"
