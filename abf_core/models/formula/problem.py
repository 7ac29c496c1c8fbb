"""What is to be fitted: a formula, and what the user knows of its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...arrays import Array, as_floats, as_number
from ...data.links import IDENTITY, Link
from ...errors import InputError
from ...expression.functions import ALIASES
from ...expression.model import Model, linear_names, with_values
from ...expression.traced import trace_tree
from ...expression.tree import Node, apply, fold, number
from ...tracing.derivatives import differentiate
from ...tracing.program import Program
from ...tracing.tape import Tape

UNBOUNDED = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Problem:
    """A formula with the user's constraints. It is linear in `linear`, and the others are `searched`.

    The formula describes what was measured, and `link` is applied to it before it is compared with the data.
    """

    model: Model
    start: Mapping[str, float]
    bounds: Mapping[str, tuple[float, float]]
    fixed: Mapping[str, float]
    link: Link = IDENTITY

    @cached_property
    def fingerprint(self) -> str:
        return repr((self.model.text, self.start, self.bounds, self.fixed, self.link.fingerprint))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem, (self.model, self.start, self.bounds, self.fixed, self.link)

    def derive(self, **changes: Any) -> "Problem":
        """Return a changed copy. Equal problems are one object, and so share their cached properties."""
        return _get_shared_instance(replace(self, **changes))

    @cached_property
    def free(self) -> list[str]:
        return [name for name in self.model.names if name not in self.fixed]

    @cached_property
    def tree(self) -> Node:
        return with_values(self.model.tree, self.fixed)

    @cached_property
    def fitted_tree(self) -> Node:
        name = self.link.function_name
        return apply(ALIASES.get(name, name), self.tree) if name else self.tree

    @cached_property
    def linear(self) -> list[str]:
        return linear_names(self.fitted_tree, (name for name in self.free if name not in self.bounds))

    @cached_property
    def searched(self) -> list[str]:
        return [name for name in self.free if name not in self.linear]

    @cached_property
    def limits(self) -> Array:
        """The lower and upper bounds of the searched parameters, in two rows."""
        return np.reshape([self.bounds.get(name, UNBOUNDED) for name in self.searched], (-1, 2)).T

    def is_feasible(self, values: Mapping[str, float]) -> bool:
        return all(low <= values.get(name, low) <= high for name, (low, high) in self.bounds.items())

    @cached_property
    def linear_tree(self) -> Node:
        """`fitted_tree` without the terms that no linear parameter multiplies."""

        def drop_constant_terms(node: Node, operands: list[tuple[Node, bool]]) -> tuple[Node, bool]:
            is_linear = node.name in self.linear or any(flag for _, flag in operands)
            parts = [part for part, _ in operands]
            if is_linear and node.name in ("+", "-", "where"):
                for index in range(node.name == "where", len(parts)):
                    parts[index] = parts[index] if operands[index][1] else number(0)
            return Node(node.name, tuple(parts), node.value), is_linear

        return fold(self.fitted_tree, drop_constant_terms)[0]

    @cached_property
    def program(self) -> Program:
        """`fitted_tree` as a function of x and of the free parameters."""
        tape = Tape()
        x = tape.add_input(is_vector=True, is_variable=False)
        parameters = tape.add_inputs(len(self.free), is_vector=False, is_variable=True)
        value = trace_tree(self.fitted_tree, dict(zip(self.free, parameters, strict=True)) | {"x": x})
        return Program([x, *parameters], [value])

    @cached_property
    def gradient(self) -> Program:
        """The derivatives of `program` by the free parameters."""
        inputs = self.program.inputs
        return Program(inputs, differentiate(self.program.outputs[0], inputs[1:]))

    @cached_property
    def jump_indices(self) -> list[int]:
        """The searched parameters that change the curve only in jumps, such as c in x > c."""
        derivatives = dict(zip(self.free, self.gradient.outputs, strict=True))
        return [index for index, name in enumerate(self.searched) if derivatives[name] == 0]


@lru_cache(maxsize=256)
def _get_shared_instance(problem: Problem) -> Problem:
    return problem


def as_problem(model: Model, start: object = None, bounds: object = None, fixed: object = None) -> Problem:
    """Validate a caller's dicts."""
    starts, fixed_values = (
        {name: as_number(value, f"{option}[{name!r}]") for name, value in _get_items(model, provided, option)}
        for option, provided in (("start", start), ("fixed", fixed))
    )
    limits = {name: _as_limits(ends, name) for name, ends in _get_items(model, bounds, "bounds")}
    for name, value in (starts | fixed_values).items():
        low, high = limits.get(name, UNBOUNDED)
        if not low <= value <= high:
            raise InputError(f"{name} is given as {value:g}, outside its bounds of {low:g} and {high:g}.")
    if len(fixed_values) == len(model.names):
        hint = (
            "Leave one out of fixed." if fixed_values else "Write a letter for each unknown, as in a + b x."
        )
        raise InputError(f"The formula has no parameter to fit. {hint}")
    return _get_shared_instance(Problem(model, starts, limits, fixed_values))


def _get_items(model: Model, provided: object, option: str) -> list[tuple[str, Any]]:
    if provided is None:
        return []
    if not isinstance(provided, Mapping):
        raise InputError(f"{option} must be a dict by the parameters' names, not {provided!r:.40}.")
    for name in provided:
        if name not in model.names:
            raise InputError(f"{option} names {name!r:.40}, but the parameters are {', '.join(model.names)}.")
    return list(provided.items())


def _as_limits(ends: Any, name: str) -> tuple[float, float]:
    if isinstance(ends, tuple | list) and len(ends) == 2:
        ends = [limit if end is None else end for end, limit in zip(ends, UNBOUNDED, strict=True)]
    pair = as_floats(ends, f"bounds[{name!r}]")
    if pair.shape != (2,) or not pair[0] < pair[1]:
        raise InputError(f"bounds[{name!r}] must be a lower and a higher limit, of which either may be None.")
    return float(pair[0]), float(pair[1])
