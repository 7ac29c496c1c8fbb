"""How a long search is cut into short, remembered steps.

A search runs each short piece of work as `memory.step(function, *arguments)`. The step's key is made from the
function and the content of its arguments, so a memory can never answer with another sample's result. A store
may raise in place of computing, to abandon the search and start it again later from its finished steps. The
result is the same with any store.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache, partial
from typing import Any, Protocol, TypeVar, get_type_hints

import numpy as np

T = TypeVar("T")


class Store(Protocol):
    def __call__(self, key: str, kind: type[T], compute: Callable[[], T], /) -> T:
        """The value under this key, computed if need be. `kind` is its type, for reading it from bytes."""


@dataclass(frozen=True)
class Memory:
    """A store, bound to the `fingerprint` of whatever all its steps depend on besides their arguments."""

    store: Store | None = None
    fingerprint: str = ""

    def given(self, *context: object) -> "Memory":
        """The same memory, for steps that also depend on these things."""
        return replace(self, fingerprint=self.fingerprint + fingerprint(context)) if self.store else self

    def step(self, function: Callable[..., T], /, *arguments: Any, **derived: Any) -> T:
        """`function(*arguments, **derived)`, unless it is already known.

        The `derived` arguments are left out of the key, so they must follow from the others. The function's
        return annotation is the type of the record: numbers, arrays, lists and named tuples of these.
        """
        if self.store is None:
            return function(*arguments, **derived)
        key = self.fingerprint + fingerprint((function, *arguments))
        kind = _result_type(getattr(function, "__func__", function))
        return self.store(key, kind, partial(function, *arguments, **derived))


FORGET = Memory()  # keeps nothing


def new_memory() -> Memory:
    """A memory that keeps everything for as long as it lives."""
    known: dict[str, Any] = {}

    def store(key: str, kind: type[T], compute: Callable[[], T], /) -> T:
        if key not in known:
            known[key] = compute()
        return known[key]

    return Memory(store)


def fingerprint(value: Any) -> str:
    """Text that differs for values that differ. An object may state its own, as its `fingerprint`."""
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, type):
        return value.__qualname__
    if isinstance(value, tuple | list):
        return f"({','.join(map(fingerprint, value))})"
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    if isinstance(value, np.ndarray | np.generic):
        digest = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()[:32]
        return f"{value.dtype.char}{value.shape}{digest}"
    if is_dataclass(value):
        kind: Any = type(value)
        return kind.__name__ + fingerprint([getattr(value, name) for name in _field_names(kind)])
    if isinstance(value, partial) and not value.keywords:
        return fingerprint((value.func, *value.args))
    if getattr(value, "__closure__", True) is None and "<lambda>" not in value.__qualname__:
        return f"{value.__module__}.{value.__qualname__}{fingerprint(getattr(value, '__self__', None))}"
    raise TypeError(
        f"A {type(value).__name__} has no fingerprint. A closure or a lambda would hide its inputs."
    )


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


@cache
def _result_type(function: Callable[..., T]) -> type[T]:
    return get_type_hints(function)["return"]
