"""The loss as a function of where the units sit, with their weights always the best."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Domain
from ..curves.units import Snapshot, Units
from ..data.dataset import Dataset
from ..families.units import AdaptiveFamily, cell_width
from ..optimize.linear import solve_weights

DEPENDENT = 1e-10  # a unit with less than this share of its square left adds nothing but rounding


def weighted(sample: Dataset, units: Units) -> Snapshot:
    """The units with their least-squares weights."""
    solution = solve_weights(sample, [units])[0]
    return Snapshot(units, solution.weights, solution.sse)


def even_widths(family: AdaptiveFamily, domain: Domain, count: int, stretch: float = 1.0) -> Array:
    """Half a cell each. Waves of one period would span only two dimensions, so they get the harmonics."""
    if not family.has_width:
        return np.ones(count)
    if family.shape.harmonic:
        return stretch * (domain[1] - domain[0]) / np.arange(1, count + 1)
    return np.full(count, stretch * cell_width(domain, count) / 2)


def pair_surface(sample: Dataset, pair: Units, places: Array) -> Array:
    """Entry (i, j) is the SSE with the pair's first unit at places[i] and its second at places[j].

    The sample must be unweighted. Each entry projects y on the first unit, then on what is new in the second.
    """
    first, second = (
        replace(pair, centres=places, widths=np.full(len(places), width), intercept=False).design_matrix(
            sample.x
        )
        for width in pair.widths
    )
    y = sample.y - sample.y.mean() * pair.intercept
    first, second = (_directions(columns, pair.intercept) for columns in (first, second))
    overlap, along_first, along_second = first.T @ second, (y @ first)[:, None], y @ second
    new = 1 - overlap**2
    gain = (along_second - overlap * along_first) ** 2 / np.where(new > DEPENDENT, new, np.inf)
    return np.maximum(y @ y - along_first**2 - gain, DEPENDENT * (y @ y))


def _directions(columns: Array, centred: bool) -> Array:
    """Columns of length 1, or of zeros where the constant leaves nothing."""
    rest = columns - columns.mean(axis=0) * centred
    squares = (rest**2).sum(axis=0)
    return rest / np.sqrt(np.where(squares > DEPENDENT * (columns**2).sum(axis=0), squares, np.inf))
