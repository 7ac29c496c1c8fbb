"""A panel's options: its own parameters of the link, each named "panel.option"."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from abf_core.errors import InputError

from .spec import Spec

OPTION_NAME = re.compile(r"[\w-]{1,40}\.[\w-]{1,40}", re.ASCII)


@dataclass(frozen=True)
class Option(ABC):
    name: str
    label: str

    def __post_init__(self) -> None:
        if not OPTION_NAME.fullmatch(self.name):
            raise ValueError(f'An option is named "panel.option", not "{self.name}".')

    @abstractmethod
    def of(self, spec: Spec) -> object:
        """Its value in the link, or its default."""


@dataclass(frozen=True)
class Text(Option):
    def of(self, spec: Spec) -> str:
        return spec.options.get(self.name, "")


@dataclass(frozen=True)
class Choice(Option):
    """One of some values, by default the first."""

    labels: Mapping[str, str]  # by value

    def of(self, spec: Spec) -> str:
        value = spec.options.get(self.name, next(iter(self.labels)))
        if value not in self.labels:
            raise InputError(f'"{self.name}" in the link must be one of {", ".join(self.labels)}.')
        return value


@dataclass(frozen=True)
class Whole(Option):
    """A whole number, which is brought within its range. That range may depend on what else is on screen."""

    default: int
    low: int
    high: int

    def of(self, spec: Spec) -> int:
        try:
            return min(max(int(spec.options.get(self.name, self.default)), self.low), self.high)
        except ValueError:
            raise InputError(f'"{self.name}" in the link must be a whole number.') from None
