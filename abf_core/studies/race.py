"""Three optimisers on one model from one start, each run from one remembered checkpoint to the next.

Work is counted in steps and evaluations of the loss, so a race has the same result on every machine.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..curves.units import Snapshot, Units, UnitValues
from ..data.dataset import Dataset
from ..families.units import AdaptiveFamily
from ..memory import FORGET, Memory
from ..settings import Settings
from .descents import refine
from .landscape import weighted
from .network_loss import CALL_CELLS, NetworkLoss

MOST_STEPS = 2000
MOST_REFINEMENTS = 200
CHECKPOINT_CELLS = 700_000  # values of units computed between two checkpoints
FIRST_RATE = 1.0
RECORDED = frozenset(np.geomspace(1, MOST_STEPS, 80).round().astype(int).tolist())


class Checkpoint(NamedTuple):
    """Where an optimiser stands, the steps worth showing since the last checkpoint, and how to go on."""

    step: int
    done: bool
    evaluations: int
    vector: list[float]
    recorded: list[tuple[int, list[float]]]
    rate: float = 0.0  # of gradient descent
    inverse_hessian: list[list[float]] | None = None  # of BFGS

    @classmethod
    def first(cls, start: Array, rate: float = 0.0) -> "Checkpoint":
        return cls(0, False, 0, start.tolist(), [(0, start.tolist())], rate)


class Run(NamedTuple):
    """The start, the last step, and steps between them that thin out as they grow in number."""

    steps: list[int]
    states: list[Snapshot]
    evaluations: int | None = None


def _run_of(problem: NetworkLoss, checkpoints: list[Checkpoint]) -> Run:
    last = checkpoints[-1]
    vectors = dict(pair for checkpoint in checkpoints for pair in checkpoint.recorded) | {
        last.step: last.vector
    }
    return Run(
        list(vectors), [problem.snapshot(np.array(vector)) for vector in vectors.values()], last.evaluations
    )


def _checkpoints(
    advance: Callable[..., Checkpoint], first: Checkpoint, memory: Memory, *problem: Any
) -> list[Checkpoint]:
    checkpoints = [first]
    while not checkpoints[-1].done:
        known = memory.given(first.vector, len(checkpoints))
        checkpoints.append(known.step(advance, *problem, before=checkpoints[-1]))
    return checkpoints


def bfgs_checkpoints(
    loss: Callable[[Array], float], start: Array, cells: int, most_evaluations: int, memory: Memory
) -> list[Checkpoint]:
    """scipy's BFGS with finite differences, resumed from its own inverse Hessian. A loss costs `cells`."""
    length = max(CHECKPOINT_CELLS // (cells * (len(start) + 1)), 2)
    return _checkpoints(_bfgs_steps, Checkpoint.first(start), memory, loss, length, most_evaluations)


def _bfgs_steps(
    loss: Callable[[Array], float], length: int, most_evaluations: int, *, before: Checkpoint
) -> Checkpoint:
    from scipy.optimize import minimize  # slow to import

    path: list[Array] = []
    with np.errstate(all="ignore"):  # the line search may try a width of zero
        options = {
            "maxiter": length,
            "hess_inv0": before.inverse_hessian and np.array(before.inverse_hessian),
        }
        result = minimize(loss, before.vector, method="BFGS", callback=path.append, options=options)
    if not np.isfinite(result.fun):
        return before._replace(done=True, recorded=[])
    step, evaluations = before.step + len(path), before.evaluations + result.nfev
    inverse = (result.hess_inv + result.hess_inv.T) / 2
    return Checkpoint(
        step,
        bool(result.status != 1 or evaluations >= most_evaluations or step >= MOST_STEPS),
        evaluations,
        result.x.tolist(),
        [(k, x.tolist()) for k, x in enumerate(path, before.step + 1) if k in RECORDED],
        inverse_hessian=inverse.tolist() if _positive_definite(inverse) else None,
    )


def _positive_definite(matrix: Array) -> bool:
    if not np.isfinite(matrix).all():
        return False
    strengths = np.linalg.eigvalsh(matrix)
    return bool(strengths[0] > 1e-15 * strengths[-1])


def bfgs(problem: NetworkLoss, start: Array, most_evaluations: int, memory: Memory = FORGET) -> Run:
    return _run_of(problem, bfgs_checkpoints(problem.loss, start, problem.cells, most_evaluations, memory))


def gradient_descent(problem: NetworkLoss, start: Array, memory: Memory = FORGET) -> Run:
    """Steps against the exact gradient. The rate is halved for good whenever a step would raise the loss."""
    first = Checkpoint.first(start, FIRST_RATE / problem.sample.n)
    return _run_of(problem, _checkpoints(_gradient_steps, first, memory, problem))


def _gradient_steps(problem: NetworkLoss, *, before: Checkpoint) -> Checkpoint:
    vector, rate, evaluations, recorded = np.array(before.vector), before.rate, before.evaluations, []
    loss, last = (
        problem.loss(vector),
        min(before.step + max(CHECKPOINT_CELLS // (2 * problem.cells), 1), MOST_STEPS),
    )
    for step in range(before.step + 1, last + 1):
        slope = problem.gradient(vector)
        while not (trial := problem.loss(vector - rate * slope)) <= loss * (1 + 1e-12):
            rate, evaluations = rate / 2, evaluations + 1
        vector, loss, evaluations = vector - rate * slope, trial, evaluations + 1
        if step in RECORDED:
            recorded.append((step, vector.tolist()))
    return Checkpoint(last, last == MOST_STEPS, evaluations, vector.tolist(), recorded, rate)


def variable_projection(
    sample: Dataset, family: AdaptiveFamily, units: Units, settings: Settings, memory: Memory = FORGET
) -> Run:
    """Our descent from the given units, until it stalls. Step 0 has their best weights."""
    length = int(np.clip(CHECKPOINT_CELLS // (8 * (sample.n * len(units.centres) + CALL_CELLS)), 6, 50))
    states = [weighted(sample, units)]
    for _ in range(0, MOST_REFINEMENTS, length):
        before = states[-1]
        path = memory.step(_projected_steps, sample, family, before.units, settings, length)
        states += [curve.to_snapshot(family.shape, sample.domain) for curve in path if curve.sse < before.sse]
        if states[-1] is before or states[-1].sse > before.sse * (1 - 1e-4):
            break
    steps = [step for step in range(len(states)) if step in RECORDED or step in (0, len(states) - 1)]
    return Run(steps, [states[step] for step in steps])


def _projected_steps(
    sample: Dataset, family: AdaptiveFamily, units: Units, settings: Settings, length: int
) -> list[UnitValues]:
    return [UnitValues.from_snapshot(state) for state in refine(sample, family, units, settings, length)[1:]]
