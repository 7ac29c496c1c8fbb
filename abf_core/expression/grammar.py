"""The grammar, and what to say when the tokens do not follow it."""

from functools import cache

from lark import Lark, Token, UnexpectedToken

from .builder import Builder, Phrase
from .context import settle, start_of
from .errors import ExpressionError, error_at
from .tokens import make_token, tokenize
from .tree import Node

# `bare` is a function without brackets. It takes all the factors after it, as LALR prefers to shift, and the
# builder hands back those that are not its argument.
GRAMMAR = """
?start: formula
?formula: either | either IF either ELSE formula -> choice
?either: both | either OR both -> logic
?both: denial | both AND denial -> logic
?denial: sum | chain | NOT denial -> deny
chain: sum (COMPARE sum)+
?sum: term | sum (PLUS | MINUS) term -> add
term: signed | term TIMES signed -> scale
?signed: run | (PLUS | MINUS) signed -> sign
run: factor+
?factor: power | bare
?power: postfix | postfix POWER exponent -> raise_to
?exponent: factor | (PLUS | MINUS) exponent -> sign_exponent
?postfix: atom | postfix POSTFIX -> suffix
?atom: item
    | CALL scripts OPEN arguments CLOSE -> call
    | FENCE formula CLOSE -> fence
    | FRAC item item -> fraction
    | ROOT item item -> root
    | CASES row (ROW row)* CLOSE -> cases
?item: NUMBER -> number | NAME -> name | OPEN arguments CLOSE -> group
bare: PREFIX scripts signed
scripts: [SUB item] [POWER script]
?script: item | MINUS item -> sign_exponent
arguments: argument (COMMA argument)*
?argument: formula | formula COLON formula -> branch
row: formula COLUMN (formula | ELSE)

%declare NUMBER NAME PLUS MINUS TIMES POWER SUB POSTFIX COMPARE AND OR NOT IF ELSE COMMA COLON
%declare OPEN CLOSE FENCE CALL PREFIX FRAC ROOT CASES COLUMN ROW
"""


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=Builder())


def read_tree(text: str, variables: tuple[str, ...] = ()) -> Node:
    """The tree of a text of any length."""
    return tree_of(tokenize(text, variables=variables), text)


def tree_of(tokens: list[Token], text: str) -> Node:
    tokens = settle(tokens, text)
    end = tokens[-1].end_pos or 0
    parser = _parser().parse_interactive()
    previous = None
    for token in [*tokens, make_token("$END", "", end, end)]:
        try:
            phrase: Phrase = parser.feed_token(token)
        except UnexpectedToken as error:
            raise _explain(text, previous, token, error.expected) from None
        previous = token
    return phrase.node


def _explain(text: str, previous: Token | None, token: Token, expected: set[str]) -> ExpressionError:
    def quoted(part: Token) -> str:
        return f'"{text[part.start_pos : part.end_pos]}"'

    position = start_of(token)
    if previous is None:
        return error_at(position, f"{quoted(token)} has nothing before it", "Add a value, or remove it.")
    if previous.type == "PREFIX":
        fix = f"Write {previous}(x)."
        return error_at(start_of(previous), f"{quoted(previous)} has no argument", fix)
    if previous.type in ("OPEN", "FENCE") and token.type == "CLOSE":
        return error_at(start_of(previous), "The brackets are empty", "Put an argument in them, such as x.")
    if "NUMBER" in expected and "TIMES" not in expected:
        return error_at(
            start_of(previous), f"{quoted(previous)} needs a value after it", "Add one, or remove it."
        )
    if token.type == "COMMA":
        fix = "Write decimals with a point (0.5, not 0,5) and thousands with nothing (1000)."
        return error_at(position, "A comma only separates a function's arguments", fix)
    if token.type in ("$END", "CLOSE"):
        return error_at(position, "A choice is unfinished", "Write it as where(x < 0.5, x, 1 - x).")
    return error_at(position, f"{quoted(token)} is out of place", "Remove it.")
