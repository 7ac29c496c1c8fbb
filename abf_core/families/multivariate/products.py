"""Fixed families whose functions are products of those of one input."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, combinations_with_replacement, islice

import numpy as np

from ...arrays import Domain
from ...curves.basis import Series
from ...curves.products import ABSENT, Products
from ...curves.units import Units
from ...data.dataset import Dataset
from ...settings import Settings
from .. import bspline, fourier, gaussian, polynomial
from ..base import Family
from .fixed import MultivariateLinearFamily

GRID_WIDTH = 1.0  # of a Gaussian, in spacings of its grid


@lru_cache(maxsize=256)
def by_total_degree(inputs: int, count: int) -> np.ndarray:
    """The degree in each input of the first `count` terms: 1, x, y, x², xy, y² and so on."""
    terms = chain.from_iterable(combinations_with_replacement(range(inputs), k) for k in range(count))
    return np.array([np.bincount(np.array(term, int), minlength=inputs) for term in islice(terms, count)])


def _series(series: type[Series], dataset: Dataset, count: int, settings: Settings) -> Products:
    degrees = by_total_degree(dataset.inputs, count)
    factors = (
        series(domain, int(most) + 1) for domain, most in zip(dataset.box, degrees.max(axis=0), strict=True)
    )
    return Products(tuple(factors), np.where(degrees == 0, ABSENT, degrees))


@lru_cache(maxsize=4096)
def grid_sides(inputs: int, count: int) -> tuple[int, ...]:
    """Of the largest grid with at most `count` points whose sides differ by at most 1."""
    sides = [1] * inputs
    while True:
        longer = [*sides[1:], sides[0] + 1]
        if math.prod(longer) > count:
            return tuple(reversed(sides))
        sides = longer


def _grid_table(sides: tuple[int, ...]) -> np.ndarray:
    return np.indices(sides).reshape(len(sides), -1).T


def _tensor_splines(dataset: Dataset, count: int, settings: Settings) -> Products:
    sides = grid_sides(dataset.inputs, count)
    factors = (bspline.BSplines.place(*pair, Settings()) for pair in zip(dataset.box, sides, strict=True))
    return Products(tuple(factors), _grid_table(sides))


def _gaussian_grid(dataset: Dataset, count: int, settings: Settings) -> Products:
    def along(domain: Domain, side: int) -> Units:
        width = (settings.width or GRID_WIDTH) * (domain[1] - domain[0]) / (side - 1)
        return Units(gaussian.SHAPE, domain, np.linspace(*domain, side), np.full(side, width), False)

    sides = grid_sides(dataset.inputs, count)
    constant = np.full((int(settings.intercept), dataset.inputs), ABSENT)
    return Products(tuple(map(along, dataset.box, sides)), np.vstack([constant, _grid_table(sides)]))


def _additive_splines(dataset: Dataset, count: int, settings: Settings) -> Products:
    """The B-splines of an input add up to the constant, so each input leaves out its first."""
    table, turns = np.full((count, dataset.inputs), ABSENT), np.arange(count - 1)
    table[1 + turns, turns % dataset.inputs] = 1 + turns // dataset.inputs
    sizes = (table.max(axis=0) + 1).tolist()
    return Products(
        tuple(bspline.BSplines.place(*pair, Settings()) for pair in zip(dataset.box, sizes, strict=True)),
        table,
    )


@dataclass(frozen=True, kw_only=True)
class GridFamily(MultivariateLinearFamily):
    """A count stands for the largest grid that has no more functions."""

    def usable_count(self, count: int) -> int:
        return max(math.prod(grid_sides(self.inputs, count)), self.least_count)

    def title(self, count: int) -> str:
        sides = grid_sides(self.inputs, count)
        return (
            f"{self.label}, {' × '.join(map(str, sides))}"
            if len(sides) < 5
            else super().title(math.prod(sides))
        )


def polynomials(inputs: int) -> Family:
    return MultivariateLinearFamily(
        name="legendre",
        label="Polynomials",
        group="Global",
        about=(
            "Products of Legendre polynomials, in order of total degree. Each degree needs ever more terms."
        ),
        inputs=inputs,
        nested=True,
        place=partial(_series, polynomial.Legendre),
        like=polynomial.LEGENDRE,
    )


def cosines(inputs: int) -> Family:
    return MultivariateLinearFamily(
        name="cosine",
        label="Cosines",
        group="Global",
        about="Products of half-waves, in order of total frequency. JPEG uses them for two inputs.",
        inputs=inputs,
        nested=True,
        place=partial(_series, fourier.Cosines),
        like=fourier.COSINE,
    )


def tensor_splines(inputs: int) -> Family:
    return GridFamily(
        name="bspline",
        label="Tensor B-splines",
        group="Local",
        about="Every product of one B-spline in each input. k along each of d inputs make k to the power d.",
        inputs=inputs,
        least_count=2**inputs,
        place=_tensor_splines,
        like=bspline.BSPLINE,
    )


def _get_grid_width(domain: object, count: int) -> float:
    return GRID_WIDTH


def gaussian_grid(inputs: int) -> Family:
    return GridFamily(
        name="gaussian",
        label="Gaussian grid",
        group="Local",
        about="Bumps on an even grid, which must fill the whole space wherever the action is.",
        inputs=inputs,
        least_count=2**inputs,
        adds_constant=True,
        width_label="Width in spacings",
        default_width=_get_grid_width,
        place=_gaussian_grid,
        like=gaussian.GAUSSIAN,
    )


def additive_splines(inputs: int) -> Family:
    return MultivariateLinearFamily(
        name="additive-spline",
        label="Additive splines",
        group="Local",
        about="A sum of one spline for each input. It is cheap in any dimension, and blind to interactions.",
        inputs=inputs,
        least_count=inputs + 1,
        place=_additive_splines,
        like=bspline.BSPLINE,
    )
