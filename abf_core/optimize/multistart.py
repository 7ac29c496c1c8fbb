"""The global search: many starts at each count, each count growing from the one before.

At one count, rounds of starts descend on a subsample, and a pool keeps the best distinct minima. The best are
refined on ever larger levels of the data, and the winner is polished on all rows. The result is replaced by a
simpler search's, or by that of one count less, if that has a lower loss. So the loss never rises with the
count or with the effort, whatever the model and the loss.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..curves.curve import Curve
from ..curves.linked import finish_curve
from ..data.dataset import Dataset
from ..data.standardization import Standardization
from ..data.subsampling import build_levels
from ..losses.base import Loss
from ..losses.squared import SQUARED
from ..memory import FORGET, Memory, fingerprint
from ..models.base import Floors, SeparableModel, Variables
from .monotonicity import LossValues, is_improvement, measure_loss
from .objective import EVALUATION, Objective
from .plans import SearchPlan
from .polishing import descend_in_checkpoints, polish_result
from .result import OptimizeResult
from .rounds import Rounds, select_distinct

LEAST_SQUARES_MARGIN = 0.01  # the value of a loss that is no norm may slightly favour the least-squares fit
CONVERGED_LOSS = 1e-8  # of y's variance; an approximation this close has not failed, even if it could improve

Planner = Callable[[Any, int, str, Loss], SearchPlan]


class CountResult(NamedTuple):
    """The answer at one count, and what the next count starts from."""

    best: OptimizeResult
    loss_values: LossValues  # on all rows, in units that are the same at every count
    is_exact: bool
    pool: list[OptimizeResult]  # on the first level
    by_level: list[OptimizeResult]  # the best on each later level


@dataclass(frozen=True, eq=False)
class SearchProblem:
    """A model of any count, on a dataset under a loss. It keeps the results of the counts so far."""

    model: SeparableModel
    planner: Planner
    dataset: Dataset
    loss: Loss
    effort: str = "thorough"
    seed: int = 0
    memory: Memory = FORGET
    results: list[CountResult] = field(default_factory=list, init=False)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.model, self.dataset, self.loss, self.effort, self.seed))

    @cached_property
    def standardized(self) -> tuple[Standardization, Dataset]:
        return self.model.standardize(self.loss.get_search_dataset(self.dataset), self.loss)

    @cached_property
    def least_squares_problem(self) -> "SearchProblem | None":
        """The search whose results seed this one, under another loss of the residuals."""
        if not self.loss.starts_from_least_squares:
            return None
        return replace(self, dataset=self.loss.get_search_dataset(self.dataset), loss=SQUARED)

    @cached_property
    def live_problem(self) -> "SearchProblem":
        return replace(self, effort="live")

    def build_curve(self, count: int, result: OptimizeResult) -> Curve:
        """Return the result as a fit reports it."""
        curve = self.model.resize(count).build_curve(self.dataset, self.standardized[0], result.variables)
        return finish_curve(self.dataset, curve, self.loss.link, convergence=result.convergence)


def run_multistart(problem: SearchProblem, max_count: int) -> list[CountResult]:
    """Return the results for the counts from 1 to `max_count`. Each count is at least one checkpoint."""
    results = problem.results
    while len(results) < max_count:
        search = CountSearch(problem, len(results) + 1)
        if results and results[-1].is_exact:
            results.append(search.extend_previous())
        else:
            results.append(problem.memory.step(search.run))
    return results[:max_count]


class CountSearch:
    """The search at one count. `problem.results` must hold all smaller counts."""

    def __init__(self, problem: SearchProblem, count: int) -> None:
        self.problem = problem
        self.count = count
        self.model = problem.model.resize(count)

    @property
    def fingerprint(self) -> str:
        return f"{self.problem.fingerprint} {self.count}"

    @property
    def previous(self) -> CountResult | None:
        return self.problem.results[self.count - 2] if self.count > 1 else None

    @cached_property
    def plan(self) -> SearchPlan:
        problem = self.problem
        return problem.planner(self.model, problem.standardized[1].n, problem.effort, problem.loss)

    @cached_property
    def levels(self) -> list[Dataset]:
        options = self.plan.level_sizes, self.plan.averages_bins, self.problem.loss.allows_merging
        return self.problem.standardized[1].get_derived(build_levels, *options)

    @cached_property
    def floors(self) -> Floors:
        return self.model.estimate_floors(*self.problem.standardized)

    @cached_property
    def first_objective(self) -> Objective:
        return self.create_objective(self.levels[0])

    def create_objective(self, points: Dataset) -> Objective:
        return Objective(self.model, points, self.problem.loss, self.floors)

    def extend_previous(self) -> CountResult:
        """Return the result of one count less, with a unit that contributes nothing."""
        assert self.previous
        parameters, coefficients = self.model.extend(self.previous.best.variables)
        return self.previous._replace(
            best=self.previous.best._replace(parameters=parameters, coefficients=coefficients)
        )

    def run(self) -> CountResult:
        problem = self.problem
        seed_problems = [problem.least_squares_problem] if problem.least_squares_problem else []
        if self.plan.starts_from_live:
            seed_problems.append(problem.live_problem)
        seeds = [run_multistart(other, self.count)[-1] for other in seed_problems]
        exact_seeds = [seed for seed in seeds if seed.is_exact]
        result = exact_seeds[0] if exact_seeds else self._search(seeds)
        if not result.best.score < math.inf:
            return result
        result = result._replace(loss_values=self._measure_loss(result.best))
        for other, seed in zip(seed_problems, seeds, strict=True):
            is_favoured = other is problem.least_squares_problem and problem.loss.norm_order is None
            seed_values = self._measure_loss(seed.best)
            min_gain = -LEAST_SQUARES_MARGIN if is_favoured else -1e-12
            if not is_improvement(result.loss_values, seed_values, min_gain):
                result = result._replace(best=seed.best, loss_values=seed_values)
        if self.previous and not is_improvement(result.loss_values, self.previous.loss_values):
            return result._replace(best=self.extend_previous().best, loss_values=self.previous.loss_values)
        return result

    def _measure_loss(self, result: OptimizeResult) -> LossValues:
        """Return the loss on all rows. The optimiser's figure serves if it is the reported curve's."""
        problem = self.problem
        if problem.loss.norm_order == 2 and self.model.is_compiled_exactly:
            return LossValues(result.loss_value, result.loss_value)
        return measure_loss(problem.dataset, problem.loss, problem.build_curve(self.count, result))

    def _search(self, seeds: list[CountResult]) -> CountResult:
        memory = self.problem.memory.given(self) if len(self.levels) > 1 else FORGET
        pool = memory.step(self._run_rounds, seeds=[seed.pool[0] for seed in seeds if seed.pool])
        if not pool:
            return CountResult(OptimizeResult(np.empty(0), np.empty(0)), LossValues(), False, [], [])
        objective = None if len(self.levels) > 1 else self.first_objective
        candidates = pool
        by_level = []
        for index, points in enumerate(self.levels[1:]):
            objective = self.create_objective(points)
            candidates = self._refine(objective, index, candidates, seeds, memory.given(index))
            by_level.append(candidates[0])
        assert objective
        best = self.polish(candidates[0], objective)
        if best.loss_value < CONVERGED_LOSS and not self.plan.is_exact:
            best = best._replace(converged=True)
        if len(self.levels) == 1 and not objective.uses_irls:
            pool = [best, *pool[1:]]
        is_exact = not objective.uses_irls and best.loss_value <= self.floors.rounding_loss
        return CountResult(best, LossValues(), is_exact, pool, by_level)

    def polish(self, result: OptimizeResult, objective: Objective | None = None) -> OptimizeResult:
        """Descend to the nearest minimum of the loss on all rows. `objective` may be the last level's."""
        problem = self.problem
        dataset = (
            problem.loss.get_bounded_dataset(problem.dataset)
            if self.plan.is_exact
            else problem.loss.get_search_dataset(problem.dataset)
        )
        standardization, points = self.model.standardize(dataset, problem.loss)
        if objective is None or objective.points is not points:
            objective = self.create_objective(points)
        memory = problem.memory.given(self, result.parameters) if len(self.levels) > 1 else FORGET
        return polish_result(objective, result, self.plan, dataset, standardization, memory)

    def replay(self, result: CountResult) -> list[Variables]:
        """Return the steps of the descent that won on the first level, by running it again."""
        if not result.pool or len(result.pool[0].start) != self.model.parameter_count:
            return []
        objective = self.first_objective
        winner = result.pool[0]
        if objective.uses_irls:
            objective.set_reference(None)
        path = [Variables(winner.start, np.full(self.model.coefficient_count, np.nan))]
        for stage in self.plan.get_stages(winner.round_index):
            steps = objective.trace_descent(path[-1], stage, winner.loss_value)
            path[-1:] = [step.variables for step in steps] or path[-1:]
        return path

    def _run_rounds(self, *, seeds: list[OptimizeResult]) -> list[OptimizeResult]:
        problem = self.problem
        smaller_pools = [smaller.pool for smaller in problem.results[: self.count - 1][-2:]]
        seed = (problem.seed, self.count, problem.effort == "live")
        rounds = Rounds(self.first_objective, self.plan, self.floors, self.levels[-1], smaller_pools, seed)
        return rounds.run(seeds, problem.memory.given(self))

    def _refine(
        self,
        objective: Objective,
        index: int,
        coarser: list[OptimizeResult],
        seeds: list[CountResult],
        memory: Memory,
    ) -> list[OptimizeResult]:
        """Return the results on the level after `index`, best first."""
        stage = self.plan.refinement
        if index and coarser[0].loss_value > self.plan.max_bin_loss:
            stage = EVALUATION
        starts = [result for result in coarser[: stage.start_count] if result.score <= 1.5 * coarser[0].score]
        if objective.uses_irls:
            objective.set_reference(self.model.predict(objective.points.X.T, starts[0].variables))
            starts += [seed.best for seed in seeds[:1]]
        results = [
            descend_in_checkpoints(objective, start, stage, memory.given(k)) for k, start in enumerate(starts)
        ]
        results.sort(key=lambda result: result.score)
        smaller = self.previous.by_level[index:][:1] if self.previous else []
        results[0] = memory.step(self._try_smaller_fit, objective=objective, best=results[0], smaller=smaller)
        return [
            results[k] for k in select_distinct(np.array([r.score for r in results]), len(results), 1e-3)
        ] or results

    def _try_smaller_fit(
        self, *, objective: Objective, best: OptimizeResult, smaller: list[OptimizeResult]
    ) -> OptimizeResult:
        """Return the better of `best` and the fit of one count less on this level, grown by the model."""
        if objective.uses_irls or (self.previous and not smaller):
            return best
        start = self.model.propose_refinement(
            objective.points, smaller[0].variables if smaller else None, best.loss_value
        )
        if start is None:
            return best
        unsolved = OptimizeResult(start, np.full(self.model.coefficient_count, np.nan), best.loss_value)
        grown = descend_in_checkpoints(objective, unsolved, self.plan.refinement, FORGET, max_checkpoints=1)
        return min(best, grown, key=lambda result: result.score)
