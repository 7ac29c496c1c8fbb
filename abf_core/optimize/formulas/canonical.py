"""What a descent cannot do at a minimum: move a jump, and choose between values that give the same curve."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from ...arrays import Array
from ...data.dataset import Dataset
from ...losses.squared import SQUARED
from ...models.formula.model import FormulaModel
from ...models.formula.roles import LENGTH, NUMBER, analyze_roles
from ..levenberg_marquardt import DescentOptions
from ..multistart import CountSearch
from ..objective import EVALUATION, Objective, Stage
from ..result import OptimizeResult

SCAN_OFFSETS = np.linspace(-1, 1, 17)
SCAN_NARROWING = 4
# Two curves are the same if their mean squared difference is a negligible fraction of the loss. That limit is
# kept within these fractions of the curve's mean square.
NEGLIGIBLE_FRACTION = 1e-3
SAME_CURVE_RANGE = np.array([1e-27, 1e-24])
PRECISE_EVALUATION = Stage(DescentOptions(0), qr_threshold=math.inf)


def scan_jumps(search: CountSearch, result: OptimizeResult) -> OptimizeResult:
    """Scan ever more finely along each parameter that has no derivative, such as c in x > c."""
    model = search.model
    assert isinstance(model, FormulaModel)
    points = search.levels[-1]
    objective = search.create_objective(points)
    if objective.uses_irls:
        objective.set_reference(model.predict(points.X.T, result.variables))
    sizes = analyze_roles(model.problem).sizes
    scales = np.exp(sizes[:, LENGTH] * np.log(np.ptp(points.domain)) + sizes[:, NUMBER])
    for zoom in range(int(math.log(points.n, SCAN_NARROWING)) + 1):
        for index in model.problem.jump_indices:
            starts = np.tile(result.parameters, (len(SCAN_OFFSETS), 1))
            starts[:, index] += SCAN_OFFSETS * scales[index] / SCAN_NARROWING ** (zoom + 1)
            batch = objective.minimize(starts, EVALUATION)
            lowest = np.flatnonzero(batch.scores == batch.scores.min())
            result = batch.get_result(lowest[len(lowest) // 2])._replace(
                iteration_count=result.iteration_count
            )
    return result


def canonicalize_parameters(model: FormulaModel, points: Dataset, result: OptimizeResult) -> OptimizeResult:
    """Return the same curve with redundant parameters at 0 or 1, fewest negatives and phases within ±π."""
    roles = analyze_roles(model.problem)
    curve_points = replace(points, y=model.predict(points.X.T, result.variables))
    objective = Objective(model, curve_points, SQUARED)
    limits = SAME_CURVE_RANGE * curve_points.total_squares / points.mass
    max_loss = np.clip(NEGLIGIBLE_FRACTION * result.loss_value, *limits)

    def evaluate_equivalent(starts: Array) -> list[OptimizeResult]:
        batch = objective.minimize(starts, PRECISE_EVALUATION)
        return [
            result._replace(parameters=batch.parameters[index], coefficients=batch.coefficients[index])
            for index in np.flatnonzero(batch.scores <= max_loss)
        ]

    neutral_values = np.ones(model.parameter_count)
    neutral_values[[shift.column for shift in roles.shifts if shift.is_constant_term]] = 0
    for _ in range(model.parameter_count):
        is_replaced = np.diag(result.parameters != neutral_values)
        equivalents = evaluate_equivalent(
            np.where(is_replaced, neutral_values, result.parameters)[is_replaced.any(axis=1)]
        )
        if not equivalents:
            break
        result = equivalents[0]

    def count_defects(candidate: OptimizeResult) -> int:
        is_defective = np.where(roles.phases, np.abs(candidate.parameters) > np.pi, candidate.parameters < 0)
        return 2 * int(is_defective.sum()) + int((candidate.coefficients < 0).sum())

    half_turns = np.pi * np.vstack([0 * roles.phases, np.diag(roles.phases)[roles.phases]])
    while count_defects(result):
        starts = _list_sign_flips(model.parameter_count)[:, None] * result.parameters + half_turns
        starts = np.where(roles.phases, wrap_phases(starts), starts).reshape(-1, model.parameter_count)
        best = min([result, *evaluate_equivalent(starts)], key=count_defects)
        if best is result:
            break
        result = best
    return result


def wrap_phases(phases: Array) -> Array:
    return (phases + np.pi) % (2 * np.pi) - np.pi


@cache
def _list_sign_flips(size: int) -> Array:
    """Return each vector of signs that has at most two negative ones."""
    flips = [flip for count in range(3) for flip in combinations(range(size), count)]
    return np.array([[-1.0 if index in flip else 1.0 for index in range(size)] for flip in flips])
