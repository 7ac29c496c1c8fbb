"""The rounds of a search at one count: starts descend on a subsample, and a pool keeps the best minima."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..memory import FORGET, Memory
from ..models.base import Floors, SearchContext
from .compiled.constants import NEGLIGIBLE_LOSS
from .objective import EVALUATION, Batch, Objective, Stage
from .plans import CONFIRMATION_COUNT, SearchPlan
from .result import OptimizeResult

MIN_WORK_FRACTION = 0.15  # of a plan's `max_work`, if the median round is as good as the best
MIN_CHECKPOINTED_WORK = 1e5  # of one iteration, above which each round is a checkpoint


class RoundState(NamedTuple):
    pool: list[OptimizeResult]
    work: float = 0.0
    stalled_count: int = 0
    confirmation_count: int = 0
    round_scores: tuple[float, ...] = ()  # the lowest of each round


class Rounds:
    """The rounds on `objective`, which holds the first level.

    `smaller_pools` has the final pool of each of the two counts before, as far as there are any. `seed` is
    the search's seed, the count, and whether the effort is "live".
    """

    fingerprint = "rounds"  # the memory that `run` is given identifies the search

    def __init__(
        self,
        objective: Objective,
        plan: SearchPlan,
        floors: Floors,
        all_points: Dataset,
        smaller_pools: list[list[OptimizeResult]],
        seed: tuple[int, int, bool],
    ) -> None:
        self.objective = objective
        self.model = objective.model
        self.plan = plan
        self.all_points = all_points
        self.seed = seed
        self.previous = smaller_pools[-1][0] if smaller_pools else None
        self.smaller_pools = [[result.variables for result in pool] for pool in smaller_pools]
        self.sufficient_loss = max(floors.rounding_loss, NEGLIGIBLE_LOSS if self.model.unit_shape else 0.0)

    def run(self, seeds: list[OptimizeResult], memory: Memory) -> list[OptimizeResult]:
        """Descend from the seeds, run rounds until a limit of the plan is reached, and return the pool."""
        plan = self.plan
        shape = self.model.unit_shape
        if self.objective.step_work <= MIN_CHECKPOINTED_WORK or plan.max_work < math.inf:
            memory = FORGET
        is_nearly_exact = shape and self.previous and self.previous.loss_value < NEGLIGIBLE_LOSS
        state = RoundState([])
        if shape and shape.harmonic:
            self.objective.set_periods(self._create_context(state, 0).residuals)
        for seed in seeds:
            state = self._run_seed(state, seed)
        for round_index in range(1 if is_nearly_exact else plan.max_rounds):
            state = memory.step(self._run_round, round_index, state=state)
            if state.pool and state.pool[0].loss_value <= self.sufficient_loss:
                break
            if (
                state.work >= _compute_work_limit(plan, state)
                or state.stalled_count >= plan.max_stalled_rounds
            ):
                break
        return state.pool

    def _run_seed(self, state: RoundState, seed: OptimizeResult) -> RoundState:
        """Descend from the result of a simpler search."""
        objective = self.objective
        if objective.uses_irls and not state.pool:
            objective.set_reference(self.model.predict(objective.points.X.T, seed.variables))
        context = self._create_context(state, -1 - len(state.pool))
        stage = self.plan.seed_stage or self.plan.stages[-1]
        state = self._run_stages(state, context, seed.parameters[None], [stage], seed.coefficients[None])
        if state.pool and np.array_equal(state.pool[0].start, seed.parameters):
            state.pool[0] = state.pool[0]._replace(start=seed.start)
        return state._replace(stalled_count=0)

    def _run_round(self, round_index: int, *, state: RoundState) -> RoundState:
        if self.objective.uses_irls:
            state = self._retune_loss(state)
        context = self._create_context(state, round_index)
        starts = self.model.propose_starts(context)
        return self._run_stages(state, context, starts, self.plan.get_stages(round_index))

    def _retune_loss(self, state: RoundState) -> RoundState:
        """Tune the loss to the best fit so far, and score the pool again under it."""
        objective = self.objective
        inputs = objective.points.X.T
        if state.pool:
            objective.set_reference(self.model.predict(inputs, state.pool[0].variables))
        elif self.previous:
            smaller_model = self.model.resize(self.model.count - 1)
            objective.set_reference(smaller_model.predict(inputs, self.previous.variables))
        pool = [objective.continue_descent(result, EVALUATION) for result in state.pool]
        return state._replace(pool=sorted(pool, key=lambda result: result.score))

    def _create_context(self, state: RoundState, round_index: int) -> SearchContext:
        seed, count, is_live = self.seed
        return SearchContext(
            self.model,
            self.objective.loss,
            self.objective.points,
            self.all_points,
            (seed, count, round_index + 2, is_live),
            round_index,
            self.plan.get_stages(round_index)[0].start_count,
            [result.variables for result in state.pool],
            self.smaller_pools,
        )

    def _run_stages(
        self,
        state: RoundState,
        context: SearchContext,
        starts: Array,
        stages: Sequence[Stage],
        coefficients: Array | None = None,
    ) -> RoundState:
        """Let ever fewer starts descend ever further, and merge the results into the pool."""
        plan = self.plan
        objective = self.objective
        objective.work = 0.0
        expected_loss = self.previous.loss_value if self.previous else 1.0
        batch = objective.minimize(
            starts, stages[0], coefficients, expected_loss, context.kernel_seed, plan.max_work
        )
        for previous_stage, stage in pairwise(stages):
            scores = batch.scores * self.model.compute_score_factors(context, batch.parameters)
            if previous_stage.descent.max_iterations:
                indices = select_distinct(scores, stage.start_count, plan.same_minimum)
            else:
                indices = _select_spread(scores, stage.start_count)
            batch = _continue_batch(objective, batch.take(np.array(indices, int)), stage)
        batch.scores[:] *= self.model.compute_score_factors(context, batch.parameters)
        return self._merge_batch(state, batch, context.round_index)

    def _merge_batch(self, state: RoundState, batch: Batch, round_index: int) -> RoundState:
        tolerance = self.plan.same_minimum
        old_count = len(state.pool)
        new_scores = batch.scores.tolist()
        scores = np.array([result.score for result in state.pool] + new_scores)
        pool = [
            state.pool[index] if index < old_count else batch.get_result(index - old_count, round_index)
            for index in select_distinct(scores, self.plan.pool_size, tolerance)
        ]
        best_score = state.pool[0].score if state.pool else math.inf
        new_score = min(new_scores, default=math.inf)
        work = state.work + self.objective.work
        round_scores = (*state.round_scores, new_score)
        if new_score < (1 - tolerance) * best_score:
            return RoundState(pool, work, 0, 1, round_scores)
        confirmation_count = state.confirmation_count + (new_score <= (1 + tolerance) * best_score)
        return RoundState(pool, work, state.stalled_count + 1, confirmation_count, round_scores)


def _compute_work_limit(plan: SearchPlan, state: RoundState) -> float:
    """Allow more work the more the rounds disagree, since a further round then has more to gain."""
    if state.confirmation_count >= CONFIRMATION_COUNT:
        return plan.min_work
    scores = sorted(state.round_scores)
    if len(scores) < CONFIRMATION_COUNT:
        return plan.max_work
    log_spread = math.log((scores[len(scores) // 2] + 1e-300) / (scores[0] + 1e-300))
    return plan.max_work * min(MIN_WORK_FRACTION + log_spread, 1.0)


def _continue_batch(objective: Objective, batch: Batch, stage: Stage) -> Batch:
    continued = objective.minimize(batch.parameters, stage, batch.coefficients)
    continued.iteration_counts[:] += batch.iteration_counts
    return continued._replace(starts=batch.starts)


def select_distinct(scores: Array, count: int, tolerance: float) -> list[int]:
    """Return the indices of up to `count` of the lowest finite scores, leaving out repeats of a minimum."""
    selected: list[int] = []
    threshold = -math.inf
    values = scores.tolist()
    for index in np.argsort(scores, kind="stable").tolist():
        if len(selected) < count and threshold < values[index] < math.inf:
            selected.append(index)
            threshold = (1 + tolerance) * values[index]
    return selected


def _select_spread(scores: Array, count: int) -> list[int]:
    """Return the indices of the lowest scores, and of ever fewer of the others in the better half.

    A score before any descent says little, and the lowest ones often share a basin. The first two starts
    always take part, as a model proposes its most informed ones there.
    """
    order = np.argsort(scores, kind="stable").tolist()
    half = max(int(np.isfinite(scores).sum()) // 2, 1)
    ranks = (max(k, int(half ** (k / max(count - 2, 1))) - 1) for k in range(count - 1))
    return sorted({order[rank] for rank in ranks if rank < len(order)}.union(range(min(len(order), 2))))
