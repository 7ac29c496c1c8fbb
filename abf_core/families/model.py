"""A formula with parameters, as a family of one size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..expression.functions import evaluate
from ..expression.model import parse_model, with_values
from ..losses import get_loss
from ..memory import Memory
from ..models.formula.curve import ModelCurve
from ..models.formula.problem import Problem, as_problem
from ..optimize.formulas.search import fit_formula
from ..settings import Settings
from .base import Family
from .nonlinear import split_record


@dataclass(frozen=True, kw_only=True)
class ModelFamily(Family):
    """`limited` is the problem, if it comes with starts, bounds or fixed values."""

    adaptive = False
    is_model = True
    max_count = 1

    group: str = "Your own"
    about: str = "Its parameters are found without starting values."
    limited: Problem | None = None

    @property
    def problem(self) -> Problem:
        return self.limited or _plain_problem(self.formula)

    @property
    def fingerprint(self) -> str:
        return self.name + (self.limited.fingerprint if self.limited else self.formula)

    @property
    def needs_compilation(self) -> bool:
        return True

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        problem = self.problem.derive(link=dataset.link)
        return [fit_formula(problem, dataset, get_loss(settings.loss), settings.seed, memory)] * len(counts)

    def get_record(self, curve: Any) -> Array:
        """Return the free parameters, followed by the origin of x. The first format has no origin."""
        return np.append(curve.numbers, curve.x_origin)

    def restore_curve(self, dataset: Dataset, count: int, settings: Settings, record: Array) -> ModelCurve:
        problem = self.problem.derive(link=dataset.link)
        values, origin = split_record(record, len(problem.free), int(len(record) > len(problem.free)))
        return ModelCurve.create(
            problem, dict(zip(problem.free, values.tolist(), strict=True)), dataset, *origin.tolist()
        )

    def n_params(self, count: int, intercept: bool) -> int:
        return len(self.problem.free)

    def largest_count(self, budget: int, intercept: bool) -> int:
        return int(self.n_params(1, intercept) <= budget)

    @property
    def options(self) -> tuple[str, ...]:
        return ()

    def sketch(self, x: Array) -> Array:
        ones = dict.fromkeys(self.problem.free, 1.0)
        return evaluate(with_values(self.problem.tree, ones), 0.1 + 5 * x)[:, None]


@lru_cache(maxsize=256)
def _plain_problem(formula: str) -> Problem:
    return as_problem(parse_model(formula))


def model_family(formula: str) -> ModelFamily:
    """Refuses a formula that cannot be read, or that has nothing to fit."""
    parse_model(formula)
    return ModelFamily(name=formula, label=formula, formula=_plain_problem(formula).model.text)
