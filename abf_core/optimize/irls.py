"""Iteratively reweighted least squares, for a model that is linear in its coefficients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..curves.curve import Convergence
from ..data.dataset import Dataset
from ..losses.base import Loss, compute_rounding_level

MAX_STEP_LENGTH = 1.6  # as a multiple of the IRLS step; below 2, a majorising step still lowers the loss
MIN_STEP_LENGTH = 1e-9

# From the IRLS weights, the working residuals and the current predictions to the changes that the weighted
# least-squares fit makes: in the coefficients, and in the predictions.
WeightedSolver = Callable[[Array, Array, Array], tuple[Array, Array]]


class IrlsOptions(NamedTuple):
    max_iterations: int
    tolerance: float  # on the largest change in a prediction, relative to `Loss.get_prediction_scale`
    is_penalised: bool = False  # the solver adds a penalty, so the loss alone may rise


class IrlsResult(NamedTuple):
    coefficient_change: Array | float
    predictions: Array
    convergence: Convergence


def minimize_irls(
    dataset: Dataset, loss: Loss, predictions: Array, solve: WeightedSolver, options: IrlsOptions
) -> IrlsResult:
    """Minimise the loss from these predictions, with a line search (Holland and Welsch, 1977).

    The loss's constants are estimated afresh at each iteration, so they converge together with the fit.
    """
    y = dataset.y
    row_weights = dataset.row_weights
    coefficient_change: Array | float = 0.0
    for iteration in range(1, options.max_iterations + 1):
        constants = loss.estimate_constants(dataset, predictions)
        weights, residuals = loss.compute_irls_weights(y, predictions, row_weights, constants)
        coefficient_step, step = solve(weights, residuals, predictions)
        scale = loss.get_prediction_scale(dataset, predictions, constants)
        if (np.abs(step) <= options.tolerance * scale + compute_rounding_level(dataset) / 50).all():
            return IrlsResult(
                coefficient_change + coefficient_step, predictions + step, Convergence(True, iteration)
            )

        length = 1.0
        limit = loss.compute_terms(y, predictions, row_weights, constants).sum() * (1 + 1e-12)
        if options.is_penalised:
            limit = 1.5 * limit + 1e-3 * loss.compute_terms(y, 0 * y, row_weights, constants).sum()
        else:  # Newton's method along the step
            curvature = loss.compute_curvatures(y, predictions, row_weights, constants) @ step**2
            length = min(float((weights * residuals) @ step) / max(float(curvature), 1e-300), MAX_STEP_LENGTH)
        while not loss.compute_terms(y, predictions + length * step, row_weights, constants).sum() <= limit:
            length /= 3
            if not length > MIN_STEP_LENGTH:
                return IrlsResult(coefficient_change, predictions, Convergence(True, iteration))
        coefficient_change = coefficient_change + length * coefficient_step
        predictions = predictions + length * step
    return IrlsResult(coefficient_change, predictions, Convergence(False, options.max_iterations))
