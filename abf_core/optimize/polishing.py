"""The last descents of a search, on all rows and to the true minimum of the loss."""

import math

import numpy as np

from ..curves.curve import Curve
from ..data.dataset import Dataset
from ..data.standardization import Standardization
from ..memory import Memory
from .compiled.constants import NEGLIGIBLE_LOSS
from .levenberg_marquardt import DescentOptions
from .minimax import minimize_max_error
from .norm_solver import minimize_norm
from .objective import Objective, Stage
from .plans import PRECISE_UNIT_STAGE, SearchPlan
from .result import OptimizeResult

CHECKPOINT_WORK = 100e6  # multiplications between two checkpoints
MIN_CHECKPOINT_GAIN = 0.1  # a long descent goes on while each checkpoint gains this fraction
MAX_CHECKPOINTS = 10
UNREGULARIZED_STAGE = Stage(DescentOptions(12, 1e-14, initial_damping=1e-6), qr_threshold=math.inf)
MAX_SCORE_INCREASE = 1.03  # by polishing, whose descent does not see the curve overshoot
MAX_EXCHANGES = 6
EXCHANGE_TOLERANCE = 1e-5


def descend_in_checkpoints(
    objective: Objective,
    result: OptimizeResult,
    stage: Stage,
    memory: Memory,
    max_checkpoints: int = MAX_CHECKPOINTS,
) -> OptimizeResult:
    """Continue a descent, in parts that are each short enough for one time slice."""
    remaining = stage.descent.max_iterations
    part_length = max(int(CHECKPOINT_WORK / objective.step_work), 2)
    for part in range(max_checkpoints):
        part_stage = stage._replace(
            descent=stage.descent._replace(max_iterations=min(part_length, remaining))
        )
        previous_score = result.score if part else math.inf
        result = memory.given(part).step(
            _continue_descent, objective=objective, result=result, stage=part_stage
        )
        remaining -= part_length
        if result.converged or remaining <= 0:
            break
        is_stalled = result.score >= (1 - MIN_CHECKPOINT_GAIN) * previous_score
        if is_stalled and stage.start_count == 1 and stage.qr_threshold < math.inf:
            return result._replace(converged=True)
    return result


def _continue_descent(*, objective: Objective, result: OptimizeResult, stage: Stage) -> OptimizeResult:
    return objective.continue_descent(result, stage)


def polish_result(
    objective: Objective,
    result: OptimizeResult,
    plan: SearchPlan,
    dataset: Dataset,
    standardization: Standardization,
    memory: Memory,
) -> OptimizeResult:
    """Return the nearest minimum. `objective` is on all rows of `dataset`, after `standardization`."""
    if not objective.uses_irls:
        if plan.polish:
            polished = descend_in_checkpoints(objective, result, plan.polish, memory)
            result = result if polished.score > MAX_SCORE_INCREASE * result.score else polished
        if result.loss_value < NEGLIGIBLE_LOSS and objective.model.unit_shape:
            result = descend_in_checkpoints(objective, result, PRECISE_UNIT_STAGE, memory.given("precise"))
        return result

    loss = objective.loss
    stage = plan.polish or plan.refinement
    min_change = math.sqrt(stage.descent.tolerance)
    for stage_index in range(loss.stage_count):
        previous_constants = objective.get_loss_constants()
        objective.set_reference(objective.model.predict(objective.points.X.T, result.variables), stage_index)
        if stage_index and np.abs(objective.get_loss_constants() / previous_constants - 1).max() < min_change:
            break
        result = descend_in_checkpoints(objective, result, stage, memory.given(stage_index))
    if plan.is_exact and loss.get_unregularized():
        return _remove_prior(objective, result)
    if plan.exact_iterations and (loss.norm_order == math.inf or (plan.is_exact and loss.norm_order == 1)):
        arguments = {
            "objective": objective,
            "result": result,
            "dataset": dataset,
            "standardization": standardization,
        }
        return memory.step(_minimize_exactly, plan.exact_iterations, **arguments)
    return result


def _remove_prior(objective: Objective, result: OptimizeResult) -> OptimizeResult:
    """Return the minimum without the loss's prior, if a few iterations converge to one."""
    loss = objective.loss.get_unregularized()
    assert loss
    end = Objective(objective.model, objective.points, loss).continue_descent(result, UNREGULARIZED_STAGE)
    has_stopped = end.iteration_count - result.iteration_count < UNREGULARIZED_STAGE.descent.max_iterations
    return end if end.converged and has_stopped else result


def _minimize_exactly(
    max_iterations: int,
    *,
    objective: Objective,
    result: OptimizeResult,
    dataset: Dataset,
    standardization: Standardization,
) -> OptimizeResult:
    """Finish a loss that is not smooth, with steps by linear programming."""
    model = objective.model
    bounds = model.get_bounds(objective.points, objective.loss)
    order = objective.loss.norm_order
    assert order
    if order == 1:
        return minimize_norm(model, objective.points, bounds, order, result, max_iterations)

    def refit(points: Dataset, start: OptimizeResult) -> OptimizeResult:
        return minimize_norm(model, standardization.transform(points), bounds, order, start, max_iterations)

    def build_curve(candidate: OptimizeResult) -> Curve:
        return model.build_curve(dataset, standardization, candidate.variables)

    return minimize_max_error(dataset, result, refit, build_curve, MAX_EXCHANGES, EXCHANGE_TOLERANCE)
