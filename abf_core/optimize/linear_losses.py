"""The coefficients of a placed basis under any loss. Each solution starts from the least-squares one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array, even_rows
from ..curves.basis import Basis, blocks
from ..curves.curve import Convergence, Curve, compute_residuals
from ..curves.linked import finish_curve
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..losses.base import Loss
from ..settings import Settings
from .design import orthonormalize
from .interior_point import solve_l1_or_linf
from .irls import IrlsOptions, minimize_irls
from .linear import solve_weights
from .minimax import densify, minimize_max_error

NORM_TOLERANCE = 1e-9
MAX_EXCHANGES = 8
EXCHANGE_TOLERANCE = 1e-6
IRLS_OPTIONS = IrlsOptions(100, 1e-7)
UNREGULARIZED_OPTIONS = IrlsOptions(12, 1e-7)  # Newton's method needs few, if a minimum exists
WARM_START_ROWS = 3000
STRENGTH_ITERATIONS = 4  # an automatic strength is fixed after these


def solve_coefficients(
    dataset: Dataset, bases: Sequence[Basis], loss: Loss, settings: Settings
) -> Sequence[Curve]:
    """Return the weighted sum with the least loss in each basis. Each basis is the start of the largest."""
    if loss.norm_order == 2:
        return solve_weights(dataset, bases, settings)
    points = loss.get_bounded_dataset(dataset)
    if settings.penalty:
        starts = solve_weights(loss.get_initial_dataset(loss.get_search_dataset(points)), bases, settings)
        curves = [_minimize_penalised(points, start, loss, settings) for start in starts]
    elif loss.norm_order == math.inf:
        starts = [solve_weights(densify(dataset, basis.size), [basis])[0] for basis in bases]
        refit = partial(_minimize_norm, order=math.inf)
        curves = [
            minimize_max_error(dataset, start, refit, lambda curve: curve, MAX_EXCHANGES, EXCHANGE_TOLERANCE)
            for start in starts
        ]
    elif loss.norm_order == 1:
        curves = [_minimize_norm(points, start, 1) for start in solve_weights(points, bases)]
    else:
        starts = solve_weights(loss.get_initial_dataset(points), bases)
        curves = [_minimize_smooth(points, start, loss) for start in starts]
    return [finish_curve(dataset, curve, loss.link) for curve in curves]


def _orthonormalize_design(dataset: Dataset, curve: WeightedSum) -> tuple[Array, Array]:
    """Return orthonormal columns for the standardised design matrix, and the map to `stable_weights`."""
    basis = curve.stable
    parts = [basis.design_matrix(dataset.x[rows]) / basis.scales for rows in blocks(dataset.n, basis.size)]
    columns, to_scaled, _ = orthonormalize(
        dataset.standardised(np.concatenate(parts) if parts[1:] else parts[0])
    )
    return columns, to_scaled / basis.scales[:, None]


def _minimize_norm(dataset: Dataset, start: WeightedSum, order: float) -> WeightedSum:
    residuals = compute_residuals(dataset, start)
    if residuals @ residuals <= dataset.exact_sse:
        return start
    columns, to_weights = _orthonormalize_design(dataset, start)
    if not columns.size:
        return start
    magnitude = np.abs(residuals).mean()
    step = solve_l1_or_linf(columns, residuals / magnitude, np.zeros(columns.shape[1]), order, NORM_TOLERANCE)
    curve = start.plus(to_weights @ step * magnitude)
    is_better = np.linalg.norm(compute_residuals(dataset, curve), order) <= np.linalg.norm(residuals, order)
    return curve if is_better else start


def _minimize_smooth(dataset: Dataset, start: WeightedSum, loss: Loss) -> WeightedSum:
    """Run IRLS in orthonormal columns. A large dataset starts from the solution on some of its rows."""
    columns, to_weights = _orthonormalize_design(dataset, start)
    if not columns.size:
        return start
    if dataset.weights is not None:
        columns /= np.sqrt(dataset.weights)[:, None]
    predictions = start(dataset.x)
    change = np.zeros(columns.shape[1])
    if dataset.n > 2 * WARM_START_ROWS:
        rows = even_rows(dataset.n, WARM_START_ROWS)
        solve = partial(_solve_normal_equations, columns[rows])
        trial = change + minimize_irls(dataset.take(rows), loss, predictions[rows], solve, IRLS_OPTIONS)[0]
        trial_predictions = predictions + columns @ trial
        constants = loss.estimate_constants(dataset, trial_predictions)
        trial_loss, start_loss = (
            loss.compute_terms(dataset.y, values, dataset.row_weights, constants).sum()
            for values in (trial_predictions, predictions)
        )
        if trial_loss < start_loss:
            change = trial
            predictions = trial_predictions
    solve = partial(_solve_normal_equations, columns)
    result = minimize_irls(dataset, loss, predictions, solve, IRLS_OPTIONS)
    change = change + result.coefficient_change
    convergence = result.convergence
    unregularized = loss.get_unregularized()
    if unregularized:
        exact = minimize_irls(dataset, unregularized, result.predictions, solve, UNREGULARIZED_OPTIONS)
        if exact.convergence.converged:
            change = change + exact.coefficient_change
            convergence = Convergence(True, convergence.iteration_count + exact.convergence.iteration_count)
    return replace(start.plus(to_weights @ change), convergence=convergence)


def _solve_normal_equations(
    columns: Array, weights: Array, residuals: Array, _: Array
) -> tuple[Array, Array]:
    parts = (columns[rows] * np.sqrt(weights[rows, None]) for rows in blocks(*columns.shape))
    gram: Any = sum(part.T @ part for part in parts)
    gram.flat[:: len(gram) + 1] += 1e-15 * gram.trace() + 1e-300
    step = lapack.dposv(gram, (weights * residuals) @ columns)[1]
    return step, columns @ step


class _PenalisedSolver:
    """The `WeightedSolver` of a penalised fit. `curve` is its latest solution."""

    def __init__(self, dataset: Dataset, start: WeightedSum, loss: Loss, settings: Settings) -> None:
        self.dataset = dataset
        self.curve = start
        self.loss = loss
        self.settings = settings
        self.solve_count = 0

    def __call__(self, weights: Array, residuals: Array, predictions: Array) -> tuple[Array, Array]:
        """Clip far residuals and raise their weights to keep the gradient, or they would bias "auto"."""
        dataset = self.dataset
        standardised = dataset.standardised(residuals)
        excess = np.maximum(np.abs(standardised) / self.loss.get_max_working_residual(standardised), 1)
        working = replace(dataset, y=predictions + residuals / excess, weights=weights * excess)
        [self.curve] = solve_weights(working, [self.curve.basis], self.settings)
        self.solve_count += 1
        penalty = self.curve.penalty
        if self.solve_count == STRENGTH_ITERATIONS and penalty and penalty.strength:
            strengths: dict[str, Any] = {penalty.name: penalty.strength}
            self.settings = replace(self.settings, **strengths)
        return np.zeros(0), self.curve(dataset.x) - predictions


def _minimize_penalised(dataset: Dataset, start: WeightedSum, loss: Loss, settings: Settings) -> WeightedSum:
    solver = _PenalisedSolver(dataset, start, loss, settings)
    options = IrlsOptions(50, loss.penalised_tolerance, is_penalised=True)
    result = minimize_irls(dataset, loss, start(dataset.x), solver, options)
    return replace(solver.curve, convergence=result.convergence)
