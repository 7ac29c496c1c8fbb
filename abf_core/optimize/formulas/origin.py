"""Fitting a formula far from x = 0, as on dates or Unix times.

There exp(k x) overflows, and a wave's frequency and phase are almost collinear. If shifting x changes only a
formula's parameters, it is fitted to x - origin instead. Its parameters are then restated for x itself,
unless floating point cannot hold them or loses the curve to cancellation.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array, even_rows
from ...data.dataset import Dataset
from ...data.links import IDENTITY
from ...expression.model import Model
from ...expression.tree import Node, fold, number, walk
from ...losses.squared import SQUARED
from ...models.base import Floors, Variables
from ...models.formula.model import FormulaModel
from ...models.formula.problem import Problem
from ...models.formula.roles import analyze_roles
from ..levenberg_marquardt import DescentOptions
from ..objective import Objective, Stage
from .canonical import wrap_phases

TEST_POINTS = np.linspace(0.05, 3, 120)
TEST_SHIFT = 0.04
RELATIVE_STEP = 0.02  # of the span of x: the shift from which a factor's rate of change is measured
CHECKED_POINT_COUNT = 400
EXACT_STAGE = Stage(DescentOptions(40, 1e-6, initial_damping=1e-6), qr_threshold=math.inf)
MAX_MAGNITUDE = 1e290
# A restated curve may differ by the larger of these fractions of its range, and of its RMS residual.
RANGE_TOLERANCE = 1e-7
RESIDUAL_TOLERANCE = 1e-3


class Translation(NamedTuple):
    """How the parameters of a formula follow a shift of x."""

    problem: Problem  # without a link, starts or bounds
    moving: frozenset[str]
    factors: np.ndarray  # flags the searched parameters that are multiplied by an exponential of the shift

    def relax(self, problem: Problem) -> Problem:
        """Return the problem without the starts and bounds that would mean something else for a shifted x."""
        start = {name: value for name, value in problem.start.items() if name not in self.moving}
        bounds = {
            name: ends
            for name, ends in problem.bounds.items()
            if name not in self.moving or ends in ((0, math.inf), (-math.inf, 0))
        }
        return problem.derive(start=start, bounds=bounds)


def choose_origins(problem: Problem, dataset: Dataset) -> list[float]:
    """Return the origins to try. There are several if the formula may subtract an origin of its own."""
    x = dataset.ordered.x
    span = float(x[-1] - x[0])
    origin = _round_origin(x[0], span) if span and np.ptp(dataset.y) else 0.0
    numbers = [abs(node.value) for node in walk(problem.tree) if node.name == "number"] if origin else []
    large_numbers = [value for value in numbers if value > max(span, 2)]
    if not large_numbers:
        return [origin]
    nearest = min(large_numbers, key=lambda value: abs(abs(origin) - value))
    relative_origins = (_round_origin(x[0] + sign * nearest, span) for sign in (-1, 1))
    return list(dict.fromkeys([0.0, *relative_origins, origin]))


def _round_origin(first_x: float, span: float) -> float:
    """Return a round number just below the first x, or 0 if x is within its span from 0."""
    if min(abs(first_x), abs(first_x + span)) <= span:
        return 0.0
    digits = 1 - math.floor(math.log10(span))
    return round(math.floor(first_x * 10.0**digits) / 10.0**digits, digits)


@lru_cache(maxsize=256)
def analyze_translation(problem: Problem) -> Translation | None:
    """Return None unless every shift of x can be absorbed by the free parameters.

    That is tested numerically, at arbitrary parameters. Large and small constants are replaced by some of
    order 1, so that a term such as sigmoid(x - 1990) is not mistaken for a constant.
    """
    plain = problem.derive(start={}, bounds={}, link=IDENTITY)
    generic_tree = fold(plain.tree, _replace_extreme_number)
    generic_model = Model(
        f"generic {plain.fingerprint}", generic_tree, generic_tree, tuple(plain.free), (), ()
    )
    model = FormulaModel(1, Problem(generic_model, {}, {}, {}))
    if model.problem.searched != plain.searched:
        return None
    random = np.random.default_rng(0)
    variables = Variables(
        *(random.uniform(0.6, 1.4, count) for count in (model.parameter_count, model.coefficient_count))
    )
    values = model.predict(TEST_POINTS[None], variables)
    x = TEST_POINTS[np.isfinite(values)]
    if len(x) < 2 * len(plain.free):
        return None
    shifted, loss_value = _fit_shifted_curve(model, variables, x, TEST_SHIFT)
    if not loss_value <= 1e-22 * np.mean(values[np.isfinite(values)] ** 2):
        return None
    before = model.get_values(variables)
    moving = frozenset(
        name for name, value in model.get_values(shifted).items() if abs(value - before[name]) > 1e-6
    )
    factors = np.abs(shifted.parameters - _move_shifts(model, variables.parameters, x[0], TEST_SHIFT)) > 1e-6
    return Translation(plain, moving, factors)


def restate_for_x(
    translation: Translation, values: Mapping[str, float], origin: float, dataset: Dataset
) -> dict[str, float] | None:
    """Return the parameters for x that give the curve of `values` for x - origin, or None if none do."""
    model = FormulaModel(1, translation.problem)
    variables = model.get_variables(values)
    points = dataset.ordered.take(even_rows(dataset.n, CHECKED_POINT_COUNT))
    x = np.union1d(points.x, np.linspace(points.x[0], points.x[-1], 50))
    curve = model.predict((x - origin)[None], variables)
    x, curve = x[np.isfinite(curve)], curve[np.isfinite(curve)]
    residuals = dataset.link.invert(points.y) - model.predict((points.x - origin)[None], variables)
    with np.errstate(all="ignore"):
        tolerance = max(
            RANGE_TOLERANCE * np.ptp(curve), RESIDUAL_TOLERANCE * float(np.median(np.abs(residuals)))
        )
        tolerance += 1e-13 * np.abs(curve).max()
        parameters = _move_shifts(model, variables.parameters, x[0] - origin, origin)
        if translation.factors.any():
            step = RELATIVE_STEP * (x[-1] - x[0])
            ratios = (
                _fit_shifted_curve(model, variables, x - origin, step)[0].parameters / variables.parameters
            )
            parameters = np.where(translation.factors, parameters * ratios ** (origin / step), parameters)
        phases = analyze_roles(model.problem).phases if model.parameter_count else np.zeros(0, bool)
        for candidate in (np.where(phases, wrap_phases(parameters), parameters), parameters):
            restated = _solve_coefficients(model, candidate, x, curve)
            if restated and np.abs(model.predict(x[None], restated) - curve).max() <= tolerance:
                return model.get_values(restated)
    return None


def _replace_extreme_number(node: Node, operands: list[Node]) -> Node:
    """Map each number outside [0.1, 10] to one of order 1. An exponent or an order is kept."""
    if node.name == "number" and node.value and not 0.1 <= node.value <= 10:
        return number(1 + math.log(node.value) % 1)
    kept = {"^": 1, "pow": 1, "root": 1, "legendre": 0, "chebyshev": 0}.get(node.name)
    if kept is not None and node.arguments[kept].name == "number":
        operands[kept] = node.arguments[kept]
    return Node(node.name, tuple(operands), node.value)


def _move_shifts(model: FormulaModel, parameters: Array, x: float, shift: float) -> Array:
    """Return the parameters with which each sum in x has at x + shift the value that it had at x."""
    moved = parameters.copy()
    for role in analyze_roles(model.problem).shifts if len(parameters) else ():
        if role.is_constant_term:
            total = role.program.run([x, *parameters], 1)[0]
            moved[role.column] = role.solve(np.array([x + shift]), moved[None], total)[0]
    return moved


def _fit_shifted_curve(
    model: FormulaModel, variables: Variables, x: Array, shift: float
) -> tuple[Variables, float]:
    """Return the variables that move the curve by a small shift, and the mean squared error that is left."""
    points = Dataset(
        (x + shift)[:, None], model.predict(x[None], variables), ((x[0] + shift, x[-1] + shift),)
    )
    objective = Objective(model, points, SQUARED, Floors(points.exact_sse / points.n))
    start = _move_shifts(model, variables.parameters, x[0], shift)
    result = objective.minimize(start[None], EXACT_STAGE).get_result(0)
    return result.variables, result.loss_value


def _solve_coefficients(model: FormulaModel, parameters: Array, x: Array, curve: Array) -> Variables | None:
    """Fit the coefficients to the curve, with columns of any magnitude. Return None if a value overflows."""
    design = model.compute_design_matrix(x[None], parameters)
    target = curve - model.compute_offset(x[None], parameters)
    scales = np.abs(design).max(axis=1, initial=0)
    magnitudes = np.abs(np.concatenate([scales, parameters[parameters != 0]]))
    if not (
        np.isfinite(target).all() and ((magnitudes < MAX_MAGNITUDE) & (magnitudes > 1 / MAX_MAGNITUDE)).all()
    ):
        return None
    return Variables(parameters, np.linalg.lstsq(design.T / scales, target, rcond=1e-15)[0] / scales)
