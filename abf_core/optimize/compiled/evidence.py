"""A Gaussian prior on the variables, and the choice of its decays by the evidence (MacKay, 1992).

The variables are the coefficients, followed by the searched parameters.
"""

import math

from ...arrays import Array
from .constants import MAX_DECAY_INCREASE
from .jit import compiled
from .linalg import compute_inverse_diagonal, factorize
from .structs import LOWER, UPPER, SolverState


@compiled
def get_penalty(solver: SolverState, index: int) -> float:
    """Return the factor on the square of a variable, in the units of the summed loss."""
    constraints = solver.constraints
    if index >= len(constraints.penalty_weights):
        return 0.0
    decay = (
        solver.parameters[solver.step_count + constraints.penalty_groups[index]]
        if constraints.decay_count
        else 1.0
    )
    return constraints.penalty_weights[index] * decay


@compiled
def get_variable(solver: SolverState, parameters: Array, coefficients: Array, index: int) -> float:
    first = solver.coefficient_count
    return coefficients[index] if index < first else parameters[index - first]


@compiled
def compute_penalty(solver: SolverState, parameters: Array, coefficients: Array) -> float:
    """Return the prior's term of the objective."""
    total = 0.0
    for i in range(len(solver.constraints.penalty_weights)):
        total += get_penalty(solver, i) * get_variable(solver, parameters, coefficients, i) ** 2
    return total / solver.total_weight


@compiled
def factorize_posterior(solver: SolverState) -> int:
    """Factorise the linearised model's posterior precision, and return its size."""
    size = solver.coefficient_count + solver.step_count
    for i in range(size):
        solver.diagonal[i] = get_penalty(solver, i)
    factorize(solver, solver.jacobian_gram, size, size)
    return size


@compiled
def update_decays(solver: SolverState) -> None:
    """Apply MacKay's update to each decay, at a linearised point."""
    constraints = solver.constraints
    size = factorize_posterior(solver)
    dof = solver.correction
    compute_inverse_diagonal(solver, size, dof)
    residual_dof = float(solver.row_count)
    for i in range(size):
        dof[i] = max(1 - solver.diagonal[i] * dof[i], 0.0)
        residual_dof -= dof[i]
    squares = solver.jacobian_gram[size, size]  # of the residuals, under the IRLS weights
    variance = squares / max(residual_dof, 0.05 * solver.row_count)
    if constraints.has_unit_noise:
        variance = 1.0
    variance /= max(solver.loss / constraints.max_noise_loss, 1.0)
    for group in range(constraints.decay_count):
        group_dof = 0.0
        group_penalty = 1e-300
        for i in range(size):
            if constraints.penalty_groups[i] == group and solver.diagonal[i] > 0:
                group_dof += dof[i]
                variable = get_variable(solver, solver.parameters, solver.coefficients, i)
                group_penalty += solver.diagonal[i] * variable**2
        ratio = variance * group_dof / group_penalty
        index = solver.step_count + group
        decay = solver.parameters[index] * min(ratio, MAX_DECAY_INCREASE)
        solver.parameters[index] = min(
            max(decay, constraints.bounds[LOWER, index]), constraints.bounds[UPPER, index]
        )
    solver.objective = solver.loss + compute_penalty(solver, solver.parameters, solver.coefficients)


@compiled
def compute_evidence_score(solver: SolverState) -> float:
    """Return evidence^(-2/n) up to a constant factor, by Laplace's approximation at a linearised point."""
    log_determinant = 0.0
    for i in range(factorize_posterior(solver)):
        log_determinant -= math.log(
            solver.inverse_pivots[i] * (solver.diagonal[i] if solver.diagonal[i] else 1.0)
        )
    # The noise's size is held at its limit, so a loss beyond that costs more.
    limit = solver.constraints.max_noise_loss
    excess = max(solver.loss / limit - 1, 0.0)
    if solver.constraints.has_unit_noise:
        misfit = solver.objective + max(solver.loss - limit, 0.0) * excess / 2
        return math.exp(misfit + log_determinant / solver.total_weight)
    return solver.objective * math.exp(
        min(excess - math.log1p(excess), 600.0) + log_determinant / solver.row_count
    )
