"""The choices of a fit other than its family and count."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .arrays import as_choice, as_number, as_whole
from .errors import InputError

Strength = float | Literal["auto"]
PENALTIES = ("ridge", "smoothing", "lasso")


@dataclass(frozen=True)
class Settings:
    """`fit` documents these. `loss` is a name in `LOSSES`."""

    width: float | None = None
    centres: tuple[float, ...] | None = None
    degree: int | None = None
    intercept: bool = True
    knots: tuple[float, ...] | None = None
    ridge: Strength = 0.0
    smoothing: Strength = 0.0
    lasso: Strength = 0.0
    effort: str = "thorough"
    seed: int = 0
    loss: str = "squared"

    @cached_property
    def fingerprint(self) -> str:
        return repr(self)

    @cached_property
    def penalty(self) -> str | None:
        """The name of the one that is in force."""
        return next((name for name in PENALTIES if getattr(self, name)), None)

    @property
    def is_plain(self) -> bool:
        """Whether the fit is by ordinary least squares."""
        return self.loss == "squared" and not self.penalty

    def without_penalty(self) -> "Settings":
        return replace(self, ridge=0.0, smoothing=0.0, lasso=0.0)

    def __post_init__(self) -> None:
        if self.width is not None and as_number(self.width, "width") <= 0:
            raise InputError(f"width must be above 0, not {self.width}.")
        if self.degree is not None:
            as_number(self.degree, "degree")
        for name in PENALTIES:
            if isinstance(strength := getattr(self, name), str):
                if strength != "auto":
                    raise InputError(f'{name} must be a number or "auto", not {strength!r:.40}.')
            elif as_number(strength, name) < 0:
                raise InputError(f"{name} must not be negative, but is {strength}.")
        if len(given := [name for name in PENALTIES if getattr(self, name)]) > 1:
            raise InputError(f"A fit takes one penalty, but has both {given[0]} and {given[1]}.")
        as_choice(self.effort, "effort", ("live", "thorough"))
        if not isinstance(self.intercept, int | np.bool_):
            raise InputError(f"intercept must be True or False, not {self.intercept!r}.")
        object.__setattr__(self, "seed", as_whole(self.seed, "seed", 0, 2**63))
