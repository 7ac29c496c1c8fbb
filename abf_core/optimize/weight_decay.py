"""Weight decay: a ridge on the weights of a nonlinear curve, whose other parameters then move to suit it."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..arrays import Array
from ..curves.curve import Convergence, Penalty, with_updated_sse
from ..curves.learned_units import LearnedUnits
from ..curves.units import Snapshot, UnitValues
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..losses.squared import SQUARED
from ..memory import FORGET, Memory
from ..models.units import UnitModel
from ..settings import Settings
from .cells import least_squares_system
from .design import pseudo_inverse
from .linear import solve_weights
from .objective import Objective
from .penalties import STRONGEST, ridge_root
from .plans import DECAY_STAGES
from .polishing import descend_in_checkpoints
from .result import OptimizeResult

W = TypeVar("W", bound=WeightedSum)

EVIDENCE_ROUNDS = 2  # of choosing the strength with the units in place, and then moving them


def decay_units(
    dataset: Dataset, model: UnitModel, start: LearnedUnits, settings: Settings, memory: Memory
) -> LearnedUnits:
    """Return the minimum with the ridge of `settings` that is nearest to the fit without it."""
    strength, values, convergence = memory.step(
        _descend, dataset, model, settings, start.numbers, start=start
    )
    curve = LearnedUnits.from_unsorted(*values.to_snapshot(model.shape, dataset.domain))
    curve = with_updated_sse(dataset, curve, convergence=convergence)
    root = min(math.sqrt(strength), STRONGEST) * ridge_root(curve.basis)
    return with_ridge(
        dataset, curve, strength, np.pad(root, ((0, 0), (0, curve.tangents().size - len(root))))
    )


def with_ridge(dataset: Dataset, curve: W, strength: float, root: Array) -> W:
    """Return the curve with the penalty |root @ weights|² on its tangents, and its degrees of freedom."""
    tangents = curve.tangents()
    inverse = pseudo_inverse(least_squares_system(dataset, tangents)[:, :-1], root)
    jump_count = max(curve.n_params - tangents.size, 0)
    degrees_of_freedom = float((inverse.left**2).sum()) + jump_count
    return replace(curve, degrees_of_freedom=degrees_of_freedom, penalty=Penalty("ridge", strength, root))


def _descend(
    dataset: Dataset, model: UnitModel, settings: Settings, _numbers: Array, *, start: LearnedUnits
) -> tuple[float, UnitValues, Convergence]:
    standardization, points = model.standardize(dataset.ordered, SQUARED)
    units = start.basis
    convergence = start.convergence
    for _ in range(EVIDENCE_ROUNDS if settings.ridge == "auto" else 1):
        [ridged] = solve_weights(dataset, [units], settings)
        assert ridged.penalty
        strength = ridged.penalty.strength
        weights = ridged.weights
        if not start.tangents().moves:
            break
        # The ridge is on weights × `scales`, and the standardised points have a largest weight of 1.
        scale = units.scales[-1] / standardization.x_scale[0] ** (model.shape.degree or 0)
        decay = min(strength / dataset.row_weights.max(), STRONGEST**2) * scale**2
        objective = Objective(replace(model, decay=decay), points, SQUARED)
        result = OptimizeResult(
            model.get_parameters(units, standardization), np.zeros(model.coefficient_count)
        )
        result = descend_in_checkpoints(objective, result, DECAY_STAGES[settings.effort], FORGET)
        units, weights = model.build_units(dataset, standardization, result.variables)
        convergence = Convergence(result.converged, convergence.iteration_count + result.iteration_count)
    return strength, UnitValues.from_snapshot(Snapshot(units, weights, np.nan)), convergence
