"""The one error that bad input raises."""

import inspect
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import wraps
from typing import Any, TypeVar, cast

T = TypeVar("T", bound=Callable[..., Any])


class InputError(ValueError):
    """Input that cannot be used. The message names the cause in words that a student can act on.

    Examples
    --------
    >>> import abf_core as abf
    >>> try:
    ...     abf.fit([0, 1], [2, 3], "legendre", 2, rigde=1)
    ... except abf.InputError as error:
    ...     print(error)
    fit has no option "rigde". Did you mean "ridge"?
    """


def check_names(given: Iterable[str], known: Collection[str], subject: str) -> None:
    """Refuses a misspelt option."""
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            hint = f'Did you mean "{close[0]}"?' if close else f"It takes {', '.join(known)}."
            raise InputError(f'{subject} has no option "{name[:40]}". {hint}')


def public(thing: T) -> T:
    """Makes a call that does not fit a function's signature raise InputError. For a class, its methods'."""
    if inspect.isclass(thing):
        for name, method in inspect.getmembers(thing, inspect.isfunction):
            if not name.startswith("_"):
                setattr(thing, name, public(method))
        return thing

    @wraps(thing)
    def checked(*arguments: Any, **options: Any) -> Any:
        try:
            return thing(*arguments, **options)
        except TypeError:
            _check_call(thing, arguments, options)
            raise

    return cast(T, checked)


def _check_call(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        if not any(part.kind == part.VAR_KEYWORD for part in signature.parameters.values()):
            check_names(options, [name for name in signature.parameters if name != "self"], function.__name__)
        raise InputError(f"{function.__name__}: {error}.") from None
