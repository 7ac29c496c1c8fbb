"""The `StepSolver` for the sum or the largest of the absolute residuals: each step is a linear programme."""

import math

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..models.base import Bounds, SeparableModel, Variables
from .design import orthonormalize
from .interior_point import solve_l1_or_linf
from .levenberg_marquardt import SLOW_PROGRESS, DescentOptions, minimize_levenberg_marquardt
from .result import OptimizeResult

TOLERANCE = 1e-6
CORRECTION_COUNT = 2  # second-order corrections, which take back what the model's curvature adds to a step


class NormStepSolver:
    """Its vector of variables is the coefficients, followed by the parameters."""

    def __init__(
        self, model: SeparableModel, points: Dataset, bounds: Bounds, order: float, start: Variables
    ) -> None:
        self.model = model
        self.points = points
        self.bounds = bounds
        self.order = order
        self.rounding_loss = math.sqrt(points.exact_sse / points.n) / 50
        self._y_magnitude = float(np.abs(points.standardised(points.y - points.y.mean())).mean())
        self._is_linearized = False
        self._trial = np.concatenate([start.coefficients, start.parameters])
        self._trial_residuals = self._compute_residuals(self._trial)
        self.accept_trial()

    def split(self, vector: Array) -> Variables:
        return Variables(vector[self.model.coefficient_count :], vector[: self.model.coefficient_count])

    def _compute_residuals(self, vector: Array) -> Array:
        return self.points.standardised(
            self.points.y - self.model.predict(self.points.X.T, self.split(vector))
        )

    def _compute_norm(self, residuals: Array) -> float:
        return float(np.linalg.norm(residuals, self.order))

    def linearize(self) -> None:
        if self._is_linearized:
            return
        inputs = self.points.X.T
        variables = self.split(self.vector)
        design = self.model.compute_design_matrix(inputs, variables.parameters)
        jacobian = self.points.standardised(
            np.vstack([design, self.model.compute_jacobian(inputs, variables)]).T
        )
        scales = np.maximum(np.abs(jacobian).max(axis=0), 1e-300)
        self._basis, to_scaled, self._amplifications = orthonormalize(jacobian / scales)
        self._to_variables = to_scaled / np.where(scales > 1e-300, scales, np.inf)[:, None]
        self._is_linearized = True

    def solve_step(self, damping: float) -> float:
        if not len(self._amplifications):
            return 0.0
        magnitude = float(np.abs(self._residuals).mean())
        misfit = min(magnitude / (self._y_magnitude or magnitude), 1.0)
        self._damping = damping * misfit**2 * self._amplifications**2
        target = self._residuals / magnitude
        self._step = magnitude * solve_l1_or_linf(
            self._basis, target, self._damping, self.order, TOLERANCE / 10
        )
        self._predicted_residuals = self._residuals - self._basis @ self._step
        return self.objective - self._compute_norm(self._predicted_residuals)

    def evaluate_trial(self) -> float:
        step = self._step
        for _ in range(CORRECTION_COUNT):
            misses = (
                self._compute_residuals(self.vector + self._to_variables @ step) - self._predicted_residuals
            )
            step = step + np.nan_to_num(misses @ self._basis / (1 + self._damping))
        parameters, coefficients = self.split(self.vector + self._to_variables @ step)
        self._trial = np.concatenate([coefficients, self.model.clip_parameters(parameters, self.bounds)])
        self._trial_residuals = self._compute_residuals(self._trial)
        return self._compute_norm(self._trial_residuals)

    def accept_trial(self) -> None:
        self.vector = self._trial
        self._residuals = self._trial_residuals
        self.loss = self.objective = self._compute_norm(self._residuals)
        self._is_linearized = False


@np.errstate(all="ignore")
def minimize_norm(
    model: SeparableModel,
    points: Dataset,
    bounds: Bounds,
    order: float,
    start: OptimizeResult,
    max_iterations: int,
) -> OptimizeResult:
    """Descend to the nearest minimum of the residuals' 1-norm or ∞-norm. The start's score is kept."""
    solver = NormStepSolver(model, points, bounds, order, start.variables)
    options = DescentOptions(max_iterations, TOLERANCE, 1e-2, 0.03, 10.0, negligible_damping=1e-5)
    status, iteration_count = minimize_levenberg_marquardt(solver, options, math.inf)
    parameters, coefficients = solver.split(solver.vector)
    return start._replace(
        parameters=parameters,
        coefficients=coefficients,
        converged=status <= SLOW_PROGRESS,
        iteration_count=start.iteration_count + iteration_count,
    )
