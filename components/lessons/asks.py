"""What a step asks for: reading it from the file, and judging a student's reply."""

import re
from collections.abc import Callable
from contextlib import suppress

from abf_core.errors import InputError

from ..runtime.work import Work
from ..state.spec import Spec
from ..tasks import TASKS, scene_of
from ..ui.typed_numbers import typed_number
from .model import Ask
from .syntax import as_number

USUAL_TOLERANCE = "2%"
NUMBER = re.compile(r"\s*(\S+?)\s*(?:(?:±|\+/?-)\s*([^\s%]+\s*%?))?\s*")


def read_ask(
    kind: str, text: str, screen: Callable[[str], Spec], check_measure: Callable[[str, Spec], None]
) -> Ask:
    """`screen` gives the step's screen with its answer, after some more settings."""
    if kind == "choices":
        choices = [choice.strip() for choice in text.split(";") if choice.strip()]
        right = [k for k, choice in enumerate(choices) if choice.startswith("[x]")]
        if len(choices) < 2 or len(right) != 1:
            raise InputError('List two or more choices, and mark one, as in "Choices: Better; [x] Worse".')
        return Ask("choices", tuple(choice.removeprefix("[x]").strip() for choice in choices), right[0])
    if kind != "number":
        return Ask("sketch" if kind == "sketch" else "write")
    wanted, _, settings = text.partition(";")
    if not (found := NUMBER.fullmatch(wanted)):
        raise InputError('Give a number or a measure, as in "Number: 16 ± 0" or "Number: sse ± 5%; count=3".')
    margin = found[2] or USUAL_TOLERANCE
    tolerance, is_relative = as_number(margin.removesuffix("%")), margin.endswith("%")
    if not found[1][0].isalpha():
        return Ask("number", value=as_number(found[1]), tolerance=tolerance, is_relative=is_relative)
    check_measure(found[1], spec := screen(settings))
    return Ask("number", measure=found[1], spec=spec, tolerance=tolerance, is_relative=is_relative)


def right_value(ask: Ask, work: Work) -> float:
    if ask.spec is None:
        assert ask.value is not None
        return ask.value
    if isinstance(value := TASKS[ask.spec.task].measures[ask.measure](scene_of(ask.spec, work)), str):
        raise InputError(f'"{ask.measure}" is a name, not a number. Ask for it with "Choices:".')
    return float(value)


def is_right(ask: Ask, reply: str | None, work: Work) -> bool:
    """For a choice or a number. A comma in it may mark decimals or thousands."""
    right, text = right_value(ask, work), (reply or "").strip().removesuffix("%")
    margin = ask.tolerance * (abs(right) / 100 if ask.is_relative else 1)
    for comma in (".", ""):
        with suppress(InputError):
            if abs(typed_number(text.replace(",", comma), "the answer") - right) <= margin:
                return True
    return False


def reply_in_words(ask: Ask, reply: str | None) -> str:
    return {str(k): choice for k, choice in enumerate(ask.choices)}.get(str(reply), reply or "")
