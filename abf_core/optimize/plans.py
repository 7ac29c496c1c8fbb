"""How much a search does for each kind of model. Every limit is a count or a tolerance, never a time."""

import math
from typing import NamedTuple

from ..losses.base import Loss
from ..models.base import SeparableModel
from ..models.network import NetworkModel
from .levenberg_marquardt import WINDOW, DescentOptions
from .objective import Stage


class SearchPlan(NamedTuple):
    """The settings of `run_multistart` at one count. Work is counted in multiplications."""

    level_sizes: tuple[int, ...]  # of the subsamples before all rows; the rounds use the first
    stages: tuple[Stage, ...]  # of a round
    refinement: Stage  # on each larger level
    polish: Stage | None  # on all rows
    max_rounds: int = 1
    max_stalled_rounds: int = 1000  # rounds in a row that find no better minimum
    min_work: float = 0.0  # even if the best minimum has been found `CONFIRMATION_COUNT` times
    max_work: float = math.inf
    same_minimum: float = 0.03  # scores that differ by less than this fraction count as one minimum
    pool_size: int = 1
    averages_bins: bool = False  # a subsample has bin means in place of rows, if the loss allows
    max_bin_loss: float = math.inf  # above it, the second level's minimum needs no descent on all rows
    starts_from_live: bool = False
    exact_iterations: int = 0  # of linear programming, under a loss that is not smooth
    is_exact: bool = False  # it ends on the data as given, and without a loss's prior
    seed_stage: Stage | None = None  # for a simpler search's result, if not the last of `stages`
    first_stages: tuple[Stage, ...] = ()  # of the first round, if they differ

    def get_stages(self, round_index: int) -> tuple[Stage, ...]:
        return self.first_stages if self.first_stages and round_index == 0 else self.stages


CONFIRMATION_COUNT = 3
# Short descents and those of networks are meant to end early. They fail only if they still gain this much.
SHORT_DESCENT_GAIN = 0.5


def _create_unit_descent(max_iterations: int, tolerance: float, horizon: float = math.inf) -> DescentOptions:
    return DescentOptions(max_iterations, tolerance, 0.4, 0.4, 4.0, horizon=horizon)


UNIT_POLISH = Stage(_create_unit_descent(80, 1e-10), qr_threshold=1e-18)
DECAY_STAGES = {
    "live": Stage(_create_unit_descent(20, 3e-3)),
    "thorough": Stage(_create_unit_descent(150, 1e-8)),
}
PRECISE_UNIT_STAGE = Stage(_create_unit_descent(8, 1e-2), qr_threshold=math.inf)  # for the last digits
LIVE_UNIT_STAGE = Stage(_create_unit_descent(80, 4e-3, 15.0), max_failures=3)
THOROUGH_UNIT_STAGE = Stage(_create_unit_descent(160, 1e-3, 25.0), max_failures=4)


def create_teaching_stage(max_iterations: int) -> Stage:
    """Return one plain descent of units, for the views that show it."""
    return Stage(_create_unit_descent(max_iterations, 1e-7))


def plan_unit_search(model: SeparableModel, row_count: int, effort: str, loss: Loss) -> SearchPlan:
    """Plan rounds of one local search each. A least-squares seed has done most of the work."""
    refinement = Stage(_create_unit_descent(150, min(1 / row_count, 1e-4)), qr_threshold=1e-18)
    plan = SearchPlan((256, 4096), (LIVE_UNIT_STAGE,), refinement, None, pool_size=6, averages_bins=True)
    if effort == "live":
        return plan._replace(max_work=220e6)
    if loss.starts_from_least_squares:
        return plan._replace(max_work=40e6, polish=refinement, starts_from_live=True)
    return plan._replace(
        stages=(THOROUGH_UNIT_STAGE,),
        polish=UNIT_POLISH if row_count <= 384 else None,
        max_rounds=min(40, 6 * model.count),
        min_work=15e6,
        max_work=215e6,
        starts_from_live=True,
    )


def _create_marquardt_stage(
    start_count: int, max_iterations: int, tolerance: float, qr_threshold: float = 1e-9
) -> Stage:
    descent = DescentOptions(max_iterations, tolerance, negligible_damping=tolerance**0.75)
    if max_iterations <= WINDOW:
        descent = descent._replace(max_slow_gain=SHORT_DESCENT_GAIN)
    return Stage(descent, start_count, qr_threshold)


def plan_parametric_search(model: SeparableModel, row_count: int, effort: str, loss: Loss) -> SearchPlan:
    """Plan the search for knots or poles."""
    refinement = _create_marquardt_stage(1, 6, min(1 / row_count, 1e-4))
    stages = (_create_marquardt_stage(10, 0, 0.0), _create_marquardt_stage(3, 6, 1e-2))
    plan = SearchPlan(
        (256, 1024), stages, refinement, None, same_minimum=0.01, averages_bins=True, max_bin_loss=1e-8
    )
    if effort == "live":
        return plan
    plan = plan._replace(
        polish=_create_marquardt_stage(1, 100, 1e-7) if row_count <= 384 else None,
        starts_from_live=True,
        exact_iterations=20,
    )
    if loss.starts_from_least_squares or model.count > 16:
        return plan
    stages = (_create_marquardt_stage(40, 0, 0.0), _create_marquardt_stage(8, 12, 2e-3))
    return plan._replace(stages=stages, max_rounds=6, max_stalled_rounds=2)


FORMULA_POLISH = Stage(
    DescentOptions(200, 1e-13, negligible_damping=1e-10, max_slow_gain=1e-6), qr_threshold=math.inf
)
FORMULA_REFIT = SearchPlan((), (), FORMULA_POLISH, FORMULA_POLISH, exact_iterations=40, is_exact=True)


def plan_formula_search(model: SeparableModel, row_count: int, effort: str, loss: Loss) -> SearchPlan:
    """Plan the search for a formula's parameters, which is the same at either effort."""
    size = model.parameter_count
    level_sizes = (
        (160, 3000) if loss.has_residual_scale else (1000, 10_000)
    )  # a label carries little information
    stages = (
        _create_marquardt_stage(min(120 * size, 900), 0, 0.0),
        _create_marquardt_stage(min(8 * size, 40), 7, 1e-3),
        _create_marquardt_stage(4, 25, 1e-5),
    )
    return FORMULA_REFIT._replace(
        level_sizes=level_sizes if size else (),
        stages=stages if size else stages[:1],
        refinement=stages[-1],
        max_rounds=8 * size if size > 1 else 1,
        max_stalled_rounds=1 if size < 4 else size,
        min_work=math.inf,
        same_minimum=1e-3,
        pool_size=4,
    )


# By effort and whether the network is deep: (start count, max iterations, updates decays) for each stage.
_NETWORK_STAGES = {
    ("live", False): ((2, 6, False), (1, 24, True)),
    ("live", True): ((2, 15, False), (1, 40, True)),
    ("thorough", False): ((4, 10, False), (2, 14, True), (1, 48, True)),
    ("thorough", True): ((12, 20, False), (4, 50, False), (2, 60, True), (1, 150, True)),
}
ROWS_PER_PARAMETER = {"live": 4, "thorough": 6}


def plan_network_search(model: NetworkModel, row_count: int, effort: str, loss: Loss) -> SearchPlan:
    """Plan a round that grows the smaller network and, at some counts, one that halves random starts.

    Restarts find better minima than growth does, but restarts at every count would cost too much. They take
    place at 1 to 6, 8, 10, 12, 16, 20, 24, 32 and so on, or for the live search at the powers of two.
    """
    is_seeded = loss.starts_from_least_squares
    tolerance = 1e-4 if is_seeded else 1e-5

    def create_stage(start_count: int, max_iterations: int, updates_decays: bool) -> Stage:
        descent = DescentOptions(max_iterations, tolerance, 3e-3, 0.5, 3.0, max_slow_gain=SHORT_DESCENT_GAIN)
        return Stage(descent, start_count, updates_decays=updates_decays)

    count = model.count
    is_live = effort == "live"
    restarts = count // (count & -count) <= (1 if is_live else 5) and not is_seeded
    growth_iterations = 6 if restarts else min(12 if is_live else 20, 240 // count + 2)
    refinement_iterations = (2 if is_live else 8) // (1 if restarts else 2)
    return SearchPlan(
        (max(ROWS_PER_PARAMETER[effort] * model.parameter_count, 300),),
        tuple(create_stage(*stage) for stage in _NETWORK_STAGES[effort, model.layers > 1]),
        create_stage(1, refinement_iterations, True),
        None,
        max_rounds=2 if restarts and count > 1 else 1,
        first_stages=(create_stage(1, growth_iterations, True),) if count > 1 or is_seeded else (),
        seed_stage=create_stage(1, 10 if is_live else 30, is_seeded),
    )
