"""A typed formula with fitted parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...arrays import Array, Domain, even_rows
from ...curves.basis import Basis
from ...curves.curve import Convergence, Estimates
from ...curves.nonlinear import Derivatives, Nonlinear
from ...data.dataset import Dataset
from ...data.links import Link
from ...export.formula import to_text
from ...expression.landmarks import landmarks
from ...expression.model import with_values
from ...expression.tree import Node, apply, fold, number, walk
from .problem import Problem

SCALING_POINTS = 2000
POINTS_PER_TURN = 8
MAX_PLOT_POINTS = 4000


@dataclass(frozen=True, eq=False)
class ModelCurve(Nonlinear):
    """`values` are those of the free parameters, for x - `x_origin`. `x` holds some of the fitted points."""

    problem: Problem
    values: Mapping[str, float]
    x: Array
    x_origin: float = 0.0
    sse: float = np.nan
    convergence: Convergence = Convergence()  # noqa: RUF009

    @classmethod
    def create(
        cls, problem: Problem, values: Mapping[str, float], dataset: Dataset, x_origin: float = 0.0
    ) -> Self:
        """Create the curve, without measuring its `sse`."""
        x = dataset.ordered.x
        x = x if dataset.n <= SCALING_POINTS else x[even_rows(dataset.n, SCALING_POINTS)]
        return cls(problem, {name: values[name] for name in problem.free}, x, x_origin)

    @cached_property
    def tree(self) -> Node:
        """The formula in x, with numbers in place of the parameters."""
        tree = with_values(self.problem.tree, self.values)
        if not self.x_origin:
            return tree
        shifted = apply("-" if self.x_origin > 0 else "+", Node("x"), number(abs(self.x_origin)))
        return fold(
            tree,
            lambda node, parts: shifted if node.name == "x" else Node(node.name, tuple(parts), node.value),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # without the cached trees

    def __call__(self, x: Array) -> Array:
        arguments = [x.ravel() - self.x_origin, *self.numbers]
        return self.problem.program.run(arguments, x.size)[0].reshape(x.shape)

    def formula(self) -> str:
        return self.problem.link.format_link(to_text(self.tree))

    def format_response(self, link: Link) -> str:
        return to_text(self.tree)

    def columns(self) -> dict[str, Array]:
        return {"value": self.numbers}

    def labels(self) -> list[str]:
        return list(self.values)

    @property
    def n_params(self) -> int:
        return len(self.values)

    def tangents(self) -> Basis:
        return self._gradients

    @cached_property
    def _gradients(self) -> Derivatives:
        return Derivatives(self._compute_jacobian, self.n_params, self.x)

    def _compute_jacobian(self, x: Array) -> Array:
        return self.problem.gradient.run([x - self.x_origin, *self.numbers], len(x)).T

    def estimates(self, dataset: Dataset) -> Estimates:
        names, fixed = self.problem.model.names, self.problem.fixed
        values = {name: (fixed if name in fixed else self.values)[name] for name in names}
        slopes = np.equal.outer(names, self.problem.free) / self._gradients.scales
        return Estimates(values, ["fixed" * (name in fixed) for name in names], slopes)

    @property
    def numbers(self) -> Array:
        return np.array(list(self.values.values()))

    def with_numbers(self, numbers: Array) -> Self:
        return replace(self, values=dict(zip(self.values, numbers.tolist(), strict=True)))

    def notes(self, dataset: Dataset) -> list[str]:
        if not self.x_origin:
            return []
        return [
            f"The parameters are stated for x {'-' if self.x_origin > 0 else '+'} {abs(self.x_origin):.15g}, "
            "because for x itself floating point cannot hold them."
        ]

    def cautions(self) -> list[str]:
        return [
            f"{name} is at its bound, which its error and the bands ignore."
            for name, ends in self.problem.bounds.items()
            if self.values.get(name) in ends
        ]

    def plot_grid(self, domain: Domain, least: int) -> Array:
        fine = np.linspace(*domain, MAX_PLOT_POINTS)
        with np.errstate(invalid="ignore"):
            turns = np.count_nonzero(np.diff(np.diff(self(fine)) > 0))
        return np.linspace(*domain, np.clip(POINTS_PER_TURN * turns, least, max(least, MAX_PLOT_POINTS)))

    def probed(self, dataset: Dataset, x: Array) -> tuple[Array, Array]:
        """A pole or a narrow peak lies where a part of the formula comes closest to zero."""
        if self.problem.searched and any(node.name in ("/", "^", "tan") for node in walk(self.tree)):
            first, last = self.x[0], self.x[-1]
            beside = landmarks(self.tree, (first, last))[:, None] + 1e-7 * (last - first) * np.array([-1, 1])
            x = np.append(x, beside[(beside > first) & (beside < last)])
        return x, self(x)
