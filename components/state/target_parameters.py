"""The parameters of a typed target, each of which has a slider."""

import math
from functools import lru_cache
from typing import NamedTuple

from abf_core.errors import InputError
from abf_core.export.formula import to_text
from abf_core.expression import Expression, ExpressionError, parse
from abf_core.expression.model import Model, degree, parse_model, with_values

from .spec import MAX_PARAMETERS, as_text

USUAL_REACH = 10.0

parse_once = lru_cache(maxsize=256)(parse)


class Setting(NamedTuple):
    """A parameter's value, on a slider from -reach to reach. A link writes name:value or name:value:reach."""

    value: float = 1.0
    reach: float = USUAL_REACH

    @classmethod
    def around(cls, value: float) -> "Setting":
        """With a slider that suits the value."""
        usual = value == 0 or 0.1 <= abs(value) <= USUAL_REACH
        return cls(value, USUAL_REACH if usual else float(f"1e{math.floor(math.log10(abs(value))) + 1}"))


@lru_cache(maxsize=256)
def read_target(text: str) -> Expression | Model:
    """Letters are parameters only in a formula that cannot be read without them, so older links hold."""
    try:
        return parse_once(text)
    except ExpressionError as plain:
        try:
            model = parse_model(text)
        except ExpressionError as error:
            raise error if error.position > plain.position else plain from None
        if not degree(model.tree, ["x"]):
            raise
        model.check_size(MAX_PARAMETERS)
        return model


def settings_of(text: str, items: tuple[str, ...]) -> dict[str, Setting]:
    """Of each parameter in a target, from the link's `values`."""
    formula, given = read_target(text), dict(map(_read_item, items))
    return {name: given.get(name, Setting()) for name in formula.names} if isinstance(formula, Model) else {}


def _read_item(item: str) -> tuple[str, Setting]:
    name, *texts = item.split(":")
    try:
        value, *reach = numbers = list(map(float, texts))
        if len(reach) > 1 or not all(number == 0 or 1e-100 < abs(number) < 1e100 for number in numbers):
            raise ValueError
    except ValueError:
        raise InputError(
            '"values" must list a name and a number for each parameter, as in a:2,b:0.5.'
        ) from None
    return name, Setting(value, reach[0]) if reach and reach[0] >= (abs(value) or 1e-100) else Setting.around(
        value
    )


def as_items(settings: dict[str, Setting]) -> list[str]:
    return [
        ":".join([name, *map(as_text, one[: 1 if one == Setting.around(one.value) else 2])])
        for name, one in settings.items()
        if one != Setting()
    ]


def with_settings(text: str, settings: dict[str, Setting]) -> str:
    """The target as a formula in x alone."""
    formula = read_target(text)
    values = {name: one.value for name, one in settings.items()}
    return to_text(with_values(formula.written, values)) if isinstance(formula, Model) else text
