"""One descent of the compiled solver, and the score by which its end is compared with others."""

import math

from ...arrays import Array
from .. import levenberg_marquardt
from ..levenberg_marquardt import DescentOptions
from .constants import OVERSHOOT_PENALTY
from .evidence import compute_evidence_score
from .irls import set_initial_problem, set_working_problem, uses_irls
from .jit import compiled
from .linalg import copy_vector
from .step_solver import (
    clip_trial_parameters,
    evaluate_parameters,
    fill_design,
    fill_residuals,
    get_block_length,
    switch_to_qr,
    update_ridge,
)
from .structs import HIGH_Y, LOW_Y, NO_UNITS, OBSERVED, REFERENCE_PREDICTION, RESIDUAL, SolverState, X, Y
from .units import find_interval, set_unit

minimize_levenberg_marquardt = compiled(levenberg_marquardt.minimize_levenberg_marquardt)


@compiled
def set_start(solver: SolverState, has_coefficients: bool) -> None:
    """Make the trial parameters the current point. Only IRLS uses given trial coefficients.

    Without them IRLS starts from the initial problem or from the reference predictions, whichever is better.
    """
    parameters = solver.trial_parameters
    if solver.units.kind == NO_UNITS:
        clip_trial_parameters(solver)
    for unit in range(solver.unit_count):
        set_unit(solver, parameters, unit, parameters[2 * unit], parameters[2 * unit + 1])
    copy_vector(parameters, solver.parameters)  # for the decays
    solver.irls_fraction = 1.0
    solver.uses_qr = solver.qr_threshold == math.inf
    if uses_irls(solver):
        set_initial_problem(solver)
    solves_coefficients = not (has_coefficients and uses_irls(solver))
    while True:
        evaluate_parameters(solver, solves_coefficients)
        solver.accepted_count = 0
        solver.accept_trial()  # type: ignore[attr-defined]
        if not switch_to_qr(solver):
            break
    if (
        uses_irls(solver)
        and solves_coefficients
        and not math.isnan(solver.loss_rows[REFERENCE_PREDICTION, 0])
    ):
        set_working_problem(solver, REFERENCE_PREDICTION)
        if evaluate_parameters(solver, True) < solver.objective:
            solver.accept_trial()  # type: ignore[attr-defined]


@compiled
def compute_score(solver: SolverState) -> float:
    """Return the score of the current point: by the evidence, or else the objective and the overshoot."""
    if not solver.objective < math.inf:
        return math.inf
    if solver.units.ridge and not uses_irls(solver):
        update_ridge(solver)
        copy_vector(solver.parameters, solver.trial_parameters)
        evaluate_parameters(solver, True)
        solver.accept_trial()  # type: ignore[attr-defined]
    if solver.constraints.decay_count:
        solver.irls_fraction = 1.0
        solver.is_linearized &= not uses_irls(solver)
        solver.linearize()  # type: ignore[attr-defined]
        return compute_evidence_score(solver)
    if not solver.probes.shape[1]:
        return solver.objective
    overshoot = compute_overshoot(solver, solver.probes)
    if solver.unit_count:
        fill_centre_probes(solver)
        overshoot = max(overshoot, compute_overshoot(solver, solver.centre_probes))
    return solver.objective * (1 + OVERSHOOT_PENALTY * (overshoot / solver.y_deviation) ** 2) ** 3


@compiled
def fill_centre_probes(solver: SolverState) -> None:
    """Put probes at the units' centres, where a spike between the other probes would be highest."""
    probes = solver.centre_probes
    observations = solver.loss_rows if uses_irls(solver) else solver.points
    row = OBSERVED if uses_irls(solver) else Y
    for k in range(probes.shape[1]):
        centre = min(max(solver.parameters[2 * (k % solver.unit_count)], -1.0), 1.0)
        p = find_interval(solver.points, X, solver.row_count, centre)
        left = observations[row, p]
        right = observations[row, min(p + 1, solver.row_count - 1)]
        probes[X, k] = centre
        probes[LOW_Y, k] = min(left, right)
        probes[HIGH_Y, k] = max(left, right)


@compiled
def compute_overshoot(solver: SolverState, probes: Array) -> float:
    """Return the curve's largest distance from the interval between the y on either side of a probe."""
    overshoot = 0.0
    for start in range(0, probes.shape[1], get_block_length(solver)):
        length = min(get_block_length(solver), probes.shape[1] - start)
        fill_design(solver, probes, start, length, solver.parameters)
        fill_residuals(solver, length, solver.coefficients)
        for p in range(length):
            below = solver.vectors[RESIDUAL, p]
            overshoot = max(overshoot, below, probes[LOW_Y, start + p] - below - probes[HIGH_Y, start + p])
    return overshoot


@compiled
def descend(
    solver: SolverState, options: DescentOptions, goal: float, has_coefficients: bool
) -> tuple[int, int]:
    """Descend from the trial parameters. Return the status and the iteration count."""
    set_start(solver, has_coefficients)
    return minimize_levenberg_marquardt(solver, options, goal)  # type: ignore[arg-type]
