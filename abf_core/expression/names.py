"""The names of parameters: a Latin or Greek letter, with optional digits or a subscript."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError

_SPELT = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - - rho - sigma tau upsilon "
    "phi chi psi omega"
)
GREEK = {name: chr(ord("α") + k) for k, name in enumerate(_SPELT.split()) if name != "-"}
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items()}
GREEK |= {"varphi": "φ", "varepsilon": "ε"}

RULE = "A parameter is one letter, with digits or a subscript if you like: a, b1, K_m."

_NAME = re.compile(
    rf"""(?P<letter>\\?(?:{"|".join(GREEK)})(?![a-zA-Z])|[a-zA-Zα-ορ-ωΑ-Ωϕϵϑµ])
    (?:(?P<digits>[0-9]+)(?![.0-9])
    |(?P<small>[₀-₉]+)
    |_(?P<bare>[0-9]+|[a-zA-Z]+[0-9]*)
    |_\{{\s*(?P<upright>\\(?:text|mathrm)\{{)?(?P<braced>[a-zA-Z0-9]+)(?(upright)\}})\s*\}}
    )?""",
    re.VERBOSE,
)


class Name(NamedTuple):
    letter: str  # as typed, but a LaTeX command becomes its letter
    suffix: str  # with its underscore, if it has one
    end: int

    @property
    def text(self) -> str:
        return self.letter + self.suffix

    @property
    def printed(self) -> tuple[str, str]:
        """The letter and the subscript, which are the same for b1 and b_1, and for tau and τ."""
        return unicodedata.normalize("NFKC", GREEK.get(self.letter, self.letter)), self.suffix.lstrip("_")


def name_at(text: str, position: int = 0) -> Name | None:
    if not (match := _NAME.match(text, position)):
        return None
    letter, subscript = match["letter"], match["bare"] or match["braced"] or match["small"]
    suffix = f"_{unicodedata.normalize('NFKC', subscript)}" if subscript else match["digits"] or ""
    return Name(GREEK[letter[1:]] if letter[0] == "\\" else letter, suffix, match.end())


@lru_cache(maxsize=64)
def variable_numbers(variables: tuple[str, ...]) -> dict[tuple[str, str], int]:
    """The place of each variable, by its `printed` name."""
    names = [name_at(text) for text in variables]
    numbers = {
        name.printed: k
        for k, (name, text) in enumerate(zip(names, variables, strict=True))
        if name and name.end == len(text) and text != "e"
    }
    if len(numbers) < max(len(variables), 1):
        raise InputError(
            'variables must be different names of one letter, such as ("x", "y") or ("x_1", "x_2").'
        )
    return numbers


def input_names(inputs: int) -> list[str]:
    """As formulas write them."""
    return ["x"] if inputs == 1 else [f"x_{k + 1}" for k in range(inputs)]


def name_to_latex(text: str) -> str:
    name = name_at(text)
    assert name
    letter, suffix = name.printed
    command = next((spelt for spelt, greek in GREEK.items() if greek == letter), None)
    command = {"phi": "varphi", "epsilon": "varepsilon"}.get(str(command), command)  # as the letters look
    if command and (command.islower() or letter in "ΓΔΘΛΞΣΥΦΨΩ"):
        letter = f"\\{command}"
    elif command:
        letter = "ABEZHIKMNPTX"["ΑΒΕΖΗΙΚΜΝΡΤΧ".index(letter)]  # LaTeX has no command for these
    return f"{letter}_{{{suffix}}}" if suffix else letter
