"""The fit of a formula, from its relaxations to its parameters in the user's own x."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...curves.curve import Convergence, Curve
from ...curves.linked import finish_curve
from ...data.dataset import Dataset
from ...data.links import IDENTITY
from ...data.standardization import Standardization
from ...errors import InputError
from ...expression.traced import trace_tree
from ...losses.base import Loss
from ...losses.squared import SQUARED
from ...memory import FORGET, Memory
from ...models.formula.curve import ModelCurve
from ...models.formula.model import FormulaModel
from ...models.formula.problem import Problem
from ..monotonicity import LossValues, is_improvement, measure_loss
from ..multistart import CountSearch, SearchProblem, run_multistart
from ..objective import Objective
from ..plans import FORMULA_REFIT, plan_formula_search
from ..polishing import polish_result
from ..result import OptimizeResult
from .canonical import canonicalize_parameters, scan_jumps
from .origin import analyze_translation, choose_origins, restate_for_x

IDENTITY_MAP = Standardization(np.zeros(1), np.ones(1))


class Solution(NamedTuple):
    """The free parameters by name, for x - `origin`. They are empty if no values define the formula."""

    values: dict[str, float]
    origin: float = 0.0
    convergence: Convergence = Convergence()


def fit_formula(problem: Problem, dataset: Dataset, loss: Loss, seed: int, memory: Memory) -> Curve:
    """Return the curve with the least loss that the search finds."""
    solution = memory.step(_solve, problem, dataset, loss, seed, memory=memory)
    if not solution.values:
        raise _describe_undefined(problem, dataset)
    return _build_curve(problem, dataset, loss, solution)


def refit_formula(
    problem: Problem, dataset: Dataset, loss: Loss, values: Mapping[str, float], origin: float = 0.0
) -> Curve:
    """Return the minimum nearest to `values`, which are for x - `origin`, without a global search."""
    model = FormulaModel(1, problem, origin)
    standardization, points = model.standardize(dataset.ordered, loss) if origin else (IDENTITY_MAP, dataset)
    start = OptimizeResult(*model.get_variables(values))
    objective = Objective(model, points, loss)
    result = polish_result(objective, start, FORMULA_REFIT, dataset.ordered, standardization, FORGET)
    curve = model.build_curve(dataset, standardization, result.variables)
    if loss.norm_order == 2:
        return replace(curve, sse=result.loss_value * dataset.mass, convergence=result.convergence)
    return finish_curve(dataset, curve, loss.link, convergence=result.convergence)


def _build_curve(problem: Problem, dataset: Dataset, loss: Loss, solution: Solution) -> Curve:
    curve = ModelCurve.create(problem, solution.values, dataset, solution.origin)
    return finish_curve(dataset, curve, loss.link, convergence=solution.convergence)


def _solve(problem: Problem, dataset: Dataset, loss: Loss, seed: int, *, memory: Memory) -> Solution:
    """Search in x less an origin, if x is far from 0 and a shift of x changes only the parameters."""
    origins = choose_origins(problem, dataset)
    translation = analyze_translation(problem) if any(origins) else None
    if translation is None:
        return _search(problem, 0.0, [], dataset, loss, seed, memory)
    relaxed = translation.relax(problem)
    solutions = []
    for origin in filter(None, origins):
        solution = _search(relaxed, origin, [], dataset, loss, seed, memory)
        restated = solution.values and restate_for_x(translation, solution.values, origin, dataset)
        solutions.append(Solution(restated, 0.0, solution.convergence) if restated else solution)
    feasible = [
        solution for solution in solutions if solution.values and problem.is_feasible(solution.values)
    ]
    if 0 in origins or not feasible or relaxed.start != problem.start:
        starts = [solution.values for solution in solutions if not solution.origin]
        feasible.insert(0, _search(problem, 0.0, starts, dataset, loss, seed, memory))
    return _select_best(problem, dataset, loss, feasible)


def _select_best(problem: Problem, dataset: Dataset, loss: Loss, solutions: list[Solution]) -> Solution:
    """Return the first solution that is exact, or else the first that no other improves on."""
    best = solutions[0]
    best_values = LossValues()
    for solution in solutions if len(solutions) > 1 else ():
        if not solution.values:
            continue
        curve = _build_curve(problem, dataset, loss, solution)
        if curve.sse <= loss.get_search_dataset(dataset).exact_sse:
            return solution
        loss_values = measure_loss(dataset, loss, curve)
        if is_improvement(loss_values, best_values):
            best = solution
            best_values = loss_values
    return best


def _search(
    problem: Problem,
    origin: float,
    starts: Sequence[Mapping[str, float]],
    dataset: Dataset,
    loss: Loss,
    seed: int,
    memory: Memory,
) -> Solution:
    """Solve a relaxed problem first, in which more parameters are linear, and start from its solution too."""
    starts = [problem.start, *starts]
    if problem.link is not IDENTITY:  # near the best fit to ln y lies a weighted one to y
        y = dataset.link.invert(dataset.y)
        unlinked = replace(dataset, y=y, weights=dataset.row_weights / y**2, link=IDENTITY, function=None)
        relaxed_loss = loss if loss.has_likelihood else SQUARED
        starts.insert(
            0, _search(problem.derive(link=IDENTITY), origin, [], unlinked, relaxed_loss, seed, memory).values
        )
    elif problem.bounds:
        unbounded = _search(problem.derive(bounds={}), origin, starts[1:], dataset, loss, seed, memory)
        if unbounded.values and problem.is_feasible(unbounded.values):
            return unbounded
        starts.insert(0, unbounded.values)

    rows = tuple(tuple(start.get(name, math.nan) for name in problem.searched) for start in starts if start)
    model = FormulaModel(1, problem, origin, rows)
    search_problem = SearchProblem(model, plan_formula_search, dataset, loss, seed=seed, memory=memory)
    result = run_multistart(search_problem, 1)[0]
    if not result.loss_values.searched < math.inf:
        return Solution({})
    best = result.best
    if problem.searched:
        search = CountSearch(replace(search_problem, memory=FORGET), 1)
        if problem.jump_indices:
            best = search.polish(scan_jumps(search, best))
        best = canonicalize_parameters(model, search.levels[0], best)
    return Solution(model.get_values(best.variables), origin, best.convergence)


def _describe_undefined(problem: Problem, dataset: Dataset) -> InputError:
    x = dataset.ordered.x
    is_defined = np.zeros(len(x), bool)
    for values in np.random.default_rng(0).lognormal(0, 3, (50, len(problem.free))):
        is_defined |= np.isfinite(
            trace_tree(problem.fitted_tree, dict(zip(problem.free, values, strict=True)) | {"x": x})
        )
    location = "at some of the points, for all values that were tried"
    if not is_defined.all():
        location = f"at x = {x[is_defined.argmin()]:g}"
    return InputError(
        f"The model is undefined or too large {location}. Change it, or leave those points out."
    )
