"""Typed text, Python, Unicode and LaTeX spellings, all turned into one set of tokens."""

import difflib
import re
import unicodedata
from collections.abc import Iterator

from lark import Token

from ..words import in_words
from .errors import ExpressionError, error_at
from .functions import ALIASES, CONSTANTS, FUNCTIONS, INDEXED, INVERSES
from .names import RULE, name_at, variable_numbers
from .sums import as_calls, indices_in

# (token type, value): its spellings
_SPELLINGS = {
    ("PLUS", "+"): "+",
    ("MINUS", "-"): "- − – — ‐ ‑ ‒",
    ("TIMES", "*"): r"* .* × · ⋅ ∙ • ∗ \cdot \times \ast",
    ("TIMES", "/"): r"/ ./ ÷ ∕ ⁄ \div",
    ("TIMES", "//"): "//",
    ("TIMES", "mod"): r"% %% \% \bmod",
    ("POWER", "^"): "^ ** .^ ˆ",
    ("SUB", "_"): "_",
    ("POSTFIX", "!"): "!",
    ("POSTFIX", "°"): r"° ^\circ ^{\circ}",
    ("COMPARE", "<"): r"< \lt",
    ("COMPARE", ">"): r"> \gt",
    ("COMPARE", "<="): r"<= =< ≤ ⩽ \le \leq \leqslant",
    ("COMPARE", ">="): r">= ≥ ⩾ \ge \geq \geqslant",
    ("COMPARE", "=="): "==",
    ("COMPARE", "="): "=",
    ("COMPARE", "!="): r"!= <> ~= ≠ \ne \neq",
    ("AND", "and"): r"and && ∧ \land \wedge",
    ("AND", "&"): "&",
    ("OR", "or"): r"or ∨ \lor \vee",
    ("NOT", "not"): r"not ~ ¬ \lnot \neg",
    ("ELSE", "else"): "else otherwise",
    ("COMMA", ","): ",",
    ("COLON", ":"): ":",
    ("ROW", "\\\\"): "\\\\",
    ("FRAC", "frac"): r"\frac \dfrac \tfrac \cfrac",
    ("NAME", "pi"): "π",
    ("NAME", "e"): "ℯ",
    ("FUNCTION", "sqrt"): "√",
    ("FUNCTION", "sum"): "∑",
    ("FUNCTION", "cbrt"): "∛",
    ("FUNCTION", "gamma"): "Γ",
    ("BAR", "|"): r"| ∣ \| \vert \mid",
    ("OPEN", "("): "(",
    ("CLOSE", "("): ")",
    ("OPEN", "["): "[",
    ("CLOSE", "["): "]",
    ("OPEN", "{"): "{",
    ("CLOSE", "{"): "}",
    ("OPEN", "\\{"): r"\{",
    ("CLOSE", "\\{"): r"\}",
    ("FENCE", "abs"): r"\left| \lvert \left\vert",
    ("CLOSE", "abs"): r"\right| \rvert \right\vert",
    ("FENCE", "floor"): r"⌊ \lfloor",
    ("CLOSE", "floor"): r"⌋ \rfloor",
    ("FENCE", "ceil"): r"⌈ \lceil",
    ("CLOSE", "ceil"): r"⌉ \rceil",
    ("CASES", "cases"): r"\begin{cases}",
    ("CLOSE", "cases"): r"\end{cases}",
}
_SYMBOLS = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NAMES = {
    **{name: ("NAME", name) for name in ("x", *CONSTANTS)},
    **{name: ("FUNCTION", ALIASES.get(name, name)) for name in (*FUNCTIONS, *ALIASES)},
}
_LONGEST_NAME = max(map(len, _NAMES))
_INDEXED = {letter: name for name, letter in INDEXED.items()}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ˣ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_POWER_SIGNS = ("^", "**", *_SUPERSCRIPTS)


def _any_symbol() -> str:
    symbols = sorted(_SYMBOLS, key=len, reverse=True)
    return "|".join(re.escape(s) + ("(?![a-zA-Z])" if re.search(r"\\[a-z]+$", s) else "") for s in symbols)


_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b-\u200f\u2060\u2061\ufeff]+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<module>(?:(?:np|numpy|[mM]ath|scipy|sp|special|sympy|torch|jnp)\.)+(?=[a-zA-Z]))
    |(?P<word>[a-zA-Z]+)
    |(?P<alignment>\\begin\{{aligned\}}\s*&?|\\end\{{aligned\}}|\\\\\s*(?:(?=&\s*\\text\{{if)|&))
    |(?P<symbol>{_any_symbol()})
    |(?P<layout>\\[,;:!\ ]|\\(?:left|right|[bB]igg?[lr]?|q?quad|limits|displaystyle|textstyle)(?![a-zA-Z]))
    |\\(?:operatorname|mathrm|mathit|text|textrm)\s*\{{\s*(?P<upright>[a-zA-Z]+[0-9]?p?)\s*\}}
    |\\(?P<command>[a-zA-Z]+)
    |(?P<superscript>[{_SUPERSCRIPTS}]+)
    |(?P<subscript>[{_SUBSCRIPTS}]+)
    |(?P<fraction>[¼-¾⅐-⅞])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_WRAPPERS = {"$$": "$$", "$": "$", "\\(": "\\)", "\\[": "\\]", "`": "`", '"': '"', "'": "'"}
_LEFT_SIDE = re.compile(
    r"\s*(?:\\?(?P<name>[^\W\d]\w*)(?:\{\w+\})?\s*+(?:(?:\\left)?\(\s*\w+(?:\s*,\s*\w+)*\s*(?:\\right)?\))?\s*:?)?"
    r"(?:=(?![=<])|(?(name)(?:~(?!=)|\\sim\b)|(?!)))"
)
_SUBSCRIPTED = re.compile(f"[_{_SUBSCRIPTS}]")
_CALLED = re.compile(
    rf"(?:_\w|_\{{.*?\}}|[{_SUBSCRIPTS}]+)(?:\\left)?\("
)  # J_0(x), where J_0 x has a parameter
_NAME_DIGITS = re.compile(r"1p|[0-9]+")
_PYTHON_WORDS = {"import", "from", "lambda", "def", "return", "for", "print"}


def tokenize(text: str, parameters: bool = False, variables: tuple[str, ...] = ()) -> list[Token]:
    """Tokens whose `start_pos` and `end_pos` are indices in `text`. Unknown letters may be `parameters`.

    If `variables` are given in place of x, variable k becomes the name "x#k".
    """
    plain = text if text.isascii() else "".join(map(_plain_character, text))
    start, end = _right_side(plain)
    tokens = list(_scan(plain, start, end, parameters, variables))
    if not tokens:
        raise ExpressionError("The expression is empty. Type a formula in x, such as sin(2pi x).", start)
    return as_calls(tokens)


def make_token(kind: str, value: str, start: int, end: int) -> Token:
    return Token(kind, value, start_pos=start, end_pos=end)


def _plain_character(character: str) -> str:
    """Italic 𝑥 and full-width forms become plain ones, one for one, so that positions hold."""
    if unicodedata.decomposition(character).startswith(("<font>", "<wide>")):
        return unicodedata.normalize("NFKC", character)[0]
    return character


def _right_side(text: str) -> tuple[int, int]:
    """Where the formula lies, inside any $…$ and after any `f(x) =`."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip().removesuffix(";"))
    for opening, closing in _WRAPPERS.items():
        if text.startswith(opening, start) and text.endswith(closing, start + len(opening), end):
            start += len(opening)
            end = len(text[: end - len(closing)].rstrip().rstrip(".,"))  # a sentence's punctuation
            break
    left = _LEFT_SIDE.match(text, start, end)
    if left and (left["name"] or "").lower() not in _NAMES:
        start = left.end()
    return start, end


def _scan(
    text: str, position: int, end: int, parameters: bool = False, variables: tuple[str, ...] = ()
) -> Iterator[Token]:
    while match := _TOKEN.match(text, position, end):
        if variables and (names := _with_variables(text, match, variables)):
            position = names[-1].end_pos or end
            yield from names
            continue
        if parameters and (token := _parameter(text, match)):
            position = token.end_pos or end
            yield token
            continue
        kind = str(match.lastgroup)
        found, (start, position) = match[kind], match.span()
        if kind == "number":
            yield make_token("NUMBER", found.replace("−", "-"), start, position)
        elif kind == "symbol":
            yield make_token(*_SYMBOLS[found], start, position)
        elif kind == "word":
            names = _word(text, start, position, parameters)
            position = names[-1].end_pos or position
            yield from names
        elif kind in ("command", "upright"):
            yield _command(text, found, start, position)
        elif kind in ("superscript", "subscript"):
            yield from _script(found, start, "^" if kind == "superscript" else "_")
        elif kind == "fraction":
            yield make_token("NUMBER", repr(unicodedata.numeric(found)), start, position)
        elif kind == "other":
            raise _stray(text, start)


def _with_variables(text: str, usual: re.Match[str], variables: tuple[str, ...]) -> list[Token]:
    """The names in a run of letters that holds a variable, such as `xy` or `sinx_1`, or else none."""
    word, start, known = usual["word"] or "", usual.start(), variable_numbers(variables)
    last = name_at(text, start + max(len(word) - 1, 0))
    letters = "".join(letter for letter, subscript in known if not subscript) + indices_in(text)
    if usual["module"] or word.lower() in _SYMBOLS or (word.lower() in _NAMES and word not in ("x", "X")):
        return []
    is_last = last is not None and last.printed in known
    names = _split((word[:-1] if is_last else word).lower(), letters)
    if (len(word) > is_last and not names) or not (word or is_last):
        if last and len(word) == 1:
            raise _not_a_variable(last.text, start, variables)
        return []
    if _is_misspelt(names + ["x"] * is_last, text[usual.end() :]):
        return []
    tokens = []
    for name in names:
        if (name, "") in known and name not in indices_in(text):
            meaning = "NAME", f"x#{known[name, '']}"
        elif name == "x":
            raise _not_a_variable(last.text if last and name is names[-1] else name, start, variables)
        else:
            meaning = _NAMES.get(name, ("NAME", name))
        tokens.append(make_token(*meaning, start, start + len(name)))
        start += len(name)
    if last and is_last:
        value = last.text if last.text in indices_in(text) else f"x#{known[last.printed]}"
        tokens.append(make_token("NAME", value, start, last.end))
    elif last and last.suffix and names[-1] in letters:
        raise _not_a_variable(last.text, start - 1, variables)
    return tokens if any(token.startswith("x#") for token in tokens) else []


def _not_a_variable(name: str, position: int, variables: tuple[str, ...]) -> ExpressionError:
    known = in_words(variables) if len(variables) < 4 else f"{variables[0]} to {variables[-1]}"
    return error_at(position, f'"{name}" is unknown: the variables are {known}', "Use those, or a number.")


def _parameter(text: str, usual: re.Match[str]) -> Token | None:
    """The parameter that starts where the `usual` token does, unless that token is what is meant."""
    start, word = usual.start(), usual["word"] or ""
    name = name_at(text, start)
    if name is None or usual["module"]:
        return None
    following = text[name.end :].lstrip()
    if len(word) > len(name.letter):
        is_meant = _leads_word(word, start, text[usual.end() :])
    elif name.letter in ("x", "X"):  # in ax2, the 2 may be meant as a power
        is_meant = bool(name.suffix) and not (name.suffix.isdigit() and text[start - 1 : start].isalpha())
    elif name.text == "e":
        if not following.startswith(_POWER_SIGNS):
            fix = "Choose another letter for a parameter, or write exp(1)."
            raise error_at(start, "In a formula with parameters, e is only the base of a power", fix)
        is_meant = False
    else:
        is_function = name.text in ("gamma", "Γ", "j0", "j1", "J0", "J1") or (
            name.letter == "J" and name.suffix
        )
        is_meant = not (is_function and following.startswith(("(", "\\left(")))
    return make_token("NAME", name.text, start, name.end) if is_meant else None


def _leads_word(word: str, start: int, following: str) -> bool:
    """Whether a run of letters is a parameter and then known names, as `bx` and `Aexp` are."""
    if word[1:] in INVERSES and word[0] in "aA":
        if word[0] == "A":
            return True
        fix = f"Write a {word[1:]}(…) or {INVERSES[word[1:]]}(…)."
        raise error_at(start, f'"{word}" could be a product or an inverse function', fix)
    if word.lower() in _NAMES or word in _SYMBOLS or (word[0] != "E" and _split(word.lower())):
        return False
    rest = ["x"] if word[1:] == "t" else _split(word[1:].lower())  # t may be the variable
    is_suffix = rest[-1:] in (["max"], ["min"]) and not following.startswith("(")  # as in Vmax
    return (
        bool(rest)
        and word[0] not in "xXe"
        and not is_suffix
        and not _is_misspelt([word[0], *rest], following)
    )


def _script(characters: str, start: int, mark: str) -> Iterator[Token]:
    """x⁻¹ as x^{-1}."""
    end = start + len(characters)
    plain = mark + "{" + unicodedata.normalize("NFKC", characters) + "}"
    for token in _scan(plain, 0, len(plain)):
        yield make_token(token.type, token.value, start, end)


def _command(text: str, name: str, start: int, end: int) -> Token:
    meaning = _NAMES.get(name.lower()) or _SYMBOLS.get(name)
    if name in ("if", "for"):
        meaning = ("IF", "if")
    if meaning is None:
        raise _unknown(text[start:end], start)
    return make_token(*meaning, start, end)


def _word(text: str, start: int, end: int, parameters: bool) -> list[Token]:
    """The names in a run of letters, such as `xsin` or `pix`."""
    typed = text[start:end]
    word = typed.lower()
    if word in _SYMBOLS:
        return [make_token(*_SYMBOLS[word], start, end)]
    if typed in _INDEXED and (_CALLED if typed in "JY" else _SUBSCRIPTED).match(text, end):
        return [make_token("FUNCTION", _INDEXED[typed], start, end)]
    digits = _NAME_DIGITS.match(text, end)
    indices = indices_in(text)
    names = (digits and _split(word + digits[0], indices)) or _split(word, indices)
    if not names or _is_misspelt(names, text[end:]):
        raise _unknown(typed, start, parameters)
    tokens = []
    for name in names:
        tokens.append(make_token(*_NAMES.get(name, ("NAME", name)), start, start + len(name)))
        start += len(name)
    if start > end and re.match(r"[\w.\\]", text[start : start + 1]):
        fix = f"Write {names[-1]}(…) or put the number inside the brackets."
        raise error_at(end, f"It is unclear whether the number belongs to the name {names[-1]}", fix)
    return tokens


def _split(word: str, indices: str = "") -> list[str]:
    """Known names and indices that spell the word, longest first, or none."""
    if word in _NAMES:
        return [word]
    splits: dict[int, list[str]] = {len(word): []}  # by where they start
    for start in reversed(range(len(word))):
        for end in range(min(start + _LONGEST_NAME, len(word)), start, -1):
            if end in splits and (word[start:end] in _NAMES or (end == start + 1 and word[start] in indices)):
                splits[start] = [word[start:end], *splits[end]]
                break
    return splits.get(0, [])


def _is_misspelt(names: list[str], following: str) -> bool:
    """An e among other letters counts only as the base of a power: xe^x, but never `sine` as sin(e)."""
    if len(names) == 1 or "e" not in names:
        return False
    after_function = names[-2] in FUNCTIONS or names[-2] in ALIASES
    return "e" in names[:-1] or after_function or not following.startswith(_POWER_SIGNS)


def _unknown(typed: str, position: int, parameters: bool = False) -> ExpressionError:
    word = typed.lower().lstrip("\\")
    if word in _PYTHON_WORDS:
        return error_at(position, f'"{typed}" belongs to a program', "Type only the formula, such as x^2.")
    if not parameters and (len(word) == 1 or (len(word) == 2 and "x" in word and word != "ex")):
        letter = typed.strip("xX") or typed
        return error_at(position, f'"{letter}" is unknown: the only variable is x', "Use x, or a number.")
    starts = [name for name in FUNCTIONS if word.startswith(name)]
    close = difflib.get_close_matches(word[:40], _NAMES, n=1, cutoff=0.75) or starts[-1:]
    fix = f'Did you mean "{close[0]}"?' if close else "Use x, pi, e and functions such as sin, exp or sqrt."
    if parameters:
        fix = f"{fix if close else 'The variable is x.'} {RULE}"
    return error_at(position, f'"{typed[:40]}" is not a known name', fix)


def _stray(text: str, position: int) -> ExpressionError:
    character = text[position]
    if character.isalpha():
        return _unknown(character, position)
    fixes = {
        ".": "A dot belongs in a number, such as 0.5. Call a function as abs(x), not x.abs().",
        ";": "Separate arguments with commas, and type one formula only.",
        "?": "Write a choice as where(x < 0.5, x, 1 - x).",
    }
    shown = f'"{character}"' if character.isprintable() else f"The character U+{ord(character):04X}"
    return error_at(position, f"{shown} has no meaning here", fixes.get(character, "Remove it."))
