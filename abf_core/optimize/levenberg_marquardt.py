"""The Levenberg-Marquardt method: the one damping and stopping policy of every nonlinear fit.

A step solver supplies the linear algebra. `minimize_levenberg_marquardt` runs as Python for a solver written
in numpy, and numba compiles the same source for the compiled one, so it may use only what numba supports.
"""

import math
from typing import NamedTuple, Protocol

# How a descent ended.
CONVERGED = 0  # no step is predicted to gain more than the tolerance
SLOW_PROGRESS = 1  # at the iteration limit, while gaining less than `max_slow_gain` a window
ITERATION_LIMIT = 2
ABANDONED = 3  # at its current rate it would not reach the goal
UNDEFINED = 4  # the loss is not finite at the start, or just beyond the end

WINDOW = 6  # iterations over which the rate of progress is measured


class DescentOptions(NamedTuple):
    """Every limit is a count or a tolerance, never a time, so that results are reproducible."""

    max_iterations: int
    tolerance: float = 0.0  # on the predicted reduction, as a fraction of the loss
    initial_damping: float = 1e-2
    damping_decrease: float = 0.1  # the factor after a step that gained all of its predicted reduction
    damping_increase: float = 8.0  # the factor after a rejected step
    negligible_damping: float = math.inf  # a higher damping is lowered to this before declaring convergence
    horizon: float = math.inf  # the windows within which the goal must be in reach
    max_slow_gain: float = 0.02  # a window's gain, as a fraction of the objective, that counts as none


class StepSolver(Protocol):
    """A current point of a model under a loss, and the means to compute a step from it."""

    loss: float
    objective: float  # the loss with its penalties
    rounding_loss: float  # a loss that rounding error explains

    def linearize(self) -> None:
        """Compute the Jacobian at the current point, unless it is up to date."""

    def solve_step(self, damping: float) -> float:
        """Compute the damped step, and return the reduction in the objective that it predicts."""

    def evaluate_trial(self) -> float:
        """Return the objective after the step."""

    def accept_trial(self) -> None:
        """Make the evaluated trial the current point."""


def minimize_levenberg_marquardt(solver: StepSolver, options: DescentOptions, goal: float) -> tuple[int, int]:
    """Lower the solver's objective (Marquardt, 1963), with Nielsen's (1999) update of the damping.

    A step that does not lower the objective is never accepted. The descent is abandoned once it is unlikely
    to get below `goal`. Returns the status and the number of iterations, each of which evaluates one trial.
    """
    if not solver.objective < math.inf:
        return UNDEFINED, 0
    damping = options.initial_damping
    window_objective = solver.objective
    window_ratio = 0.0
    was_accepted = True
    status = CONVERGED
    for iteration in range(options.max_iterations):
        if solver.loss <= (0.0 if was_accepted else solver.rounding_loss):
            return CONVERGED, iteration
        solver.linearize()
        min_reduction = options.tolerance * solver.loss
        predicted_reduction = solver.solve_step(damping)
        if predicted_reduction <= min_reduction and was_accepted and damping > options.negligible_damping:
            damping = options.negligible_damping
            predicted_reduction = solver.solve_step(damping)
        if not predicted_reduction > min_reduction:
            return status if math.isfinite(predicted_reduction) else UNDEFINED, iteration

        reduction = solver.objective - solver.evaluate_trial()
        status = CONVERGED if math.isfinite(reduction) else UNDEFINED
        was_accepted = reduction > 0
        if not was_accepted:
            damping *= options.damping_increase
        else:
            solver.accept_trial()
            gain_ratio = min(reduction / predicted_reduction, 1.0)
            damping *= max(1 - (2 * gain_ratio - 1) ** 3, options.damping_decrease)

        if (iteration + 1) % WINDOW == 0:
            window_ratio = solver.objective / window_objective
            window_objective = solver.objective
            if solver.objective * window_ratio**options.horizon > goal:
                return ABANDONED, iteration + 1
    if 0 < options.max_iterations < WINDOW:
        window_ratio = (solver.objective / window_objective) ** (WINDOW / options.max_iterations)
    is_slow = window_ratio > 1 - options.max_slow_gain
    return SLOW_PROGRESS if is_slow else ITERATION_LIMIT, options.max_iterations
