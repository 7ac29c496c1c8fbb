"""Cubic splines whose knots are learned: a cubic, and a term for each knot."""

from math import comb
from typing import Any

import numpy as np

from ..arrays import Array
from ..curves.basis import shifted
from ..curves.parametric import ParametricBasis
from ..curves.powers import Powers, round_centre
from ..data.dataset import Dataset
from ..data.standardization import Standardization
from ..losses.base import Loss
from ..models.base import Bounds, SearchContext, Variables
from ..models.parametric import ParametricCurve, ParametricModel, draw_features
from .parametric import ParametricFamily


class FreeKnots(ParametricBasis):
    """The parameters are the knots' t. Each knot adds the function |t - knot|³."""

    fixed_size = 4

    @staticmethod
    def compute_functions(t: Array, parameters: Array) -> Array:
        offsets = t - parameters[:, None]
        return np.vstack([np.ones(len(t)), t, t * t, t * t * t, offsets * offsets * np.abs(offsets)])

    def describe_parameters(self, numbers: Array) -> tuple[dict[str, Any], list[str]]:
        (a, b), centre = self.domain, round_centre(self.domain)
        half, (weights, knots) = (b - a) / 2, np.split(numbers, [self.size])
        shift = (centre - (a + b) / 2) / half
        values = {
            f"a{k}": sum(comb(j, k) * shift ** (j - k) * weights[j] for j in range(k, 4)) / half**k
            for k in range(4)
        }
        meanings = ["constant", *(f"times {term}" for term in Powers(centre, 4).terms()[1:])]
        for number, k in enumerate(np.argsort(knots.real), 1):
            values |= {f"w{number}": weights[4 + k] / half**3, f"c{number}": self.restore_inputs(knots[k])}
            meanings += [f"times |x - c{number}|^3", f"knot {number}"]
        return values, meanings

    def terms(self) -> list[str]:
        cubics = [f"abs({shifted(knot, (self.domain[1] - self.domain[0]) / 2)})^3" for knot in self.peaks]
        return ["1", f"({self.t})", f"({self.t})^2", f"({self.t})^3", *cubics]

    def figures(self, weights: Array) -> dict[str, Array]:
        return {"centre": np.append([np.nan] * 4, self.peaks)}

    @property
    def peaks(self) -> Array:
        return self.restore_inputs(self.parameters)

    def polynomial_pieces(self) -> tuple[Array, int]:
        return np.sort(self.peaks), 3


class FreeKnotModel(ParametricModel):
    basis_type = FreeKnots

    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        return Bounds(np.full(self.count, -1.0), np.full(self.count, 1.0))

    def propose_starts(self, context: SearchContext) -> Array:
        positions = draw_features(context)[0]
        if context.round_index:
            return self._propose_mutations(context.pool[0].parameters, positions, context.random)
        knots = context.smaller_pools[-1][0].parameters if context.smaller_pools else np.empty(0)
        edges = np.sort([-1, *knots, 1])
        starts = np.empty((len(positions), self.count))
        starts[:, :-1] = knots
        starts[:, -1] = positions
        starts[0] = np.interp(
            np.arange(1, self.count + 1) * self.count / (self.count + 1), range(len(edges)), edges
        )
        return starts

    def _propose_mutations(self, knots: Array, positions: Array, random: np.random.Generator) -> Array:
        """Move one knot of each start to one of the positions, and in some starts several or all.

        Every fourth position is beside another knot instead, since a corner or a jump takes several.
        """
        start_count = len(positions)
        neighbours = knots[random.integers(self.count, size=start_count)]
        offsets = random.standard_normal(start_count) * 0.1 * 0.02 ** random.random(start_count)
        positions = np.where(np.arange(start_count) % 4, positions, neighbours + offsets)
        starts = np.tile(knots, (start_count, 1))
        starts[np.arange(start_count), random.integers(self.count, size=start_count)] = positions
        probabilities = np.array([0, 0, 0.3, 1])[random.integers(4, size=(start_count, 1))]
        others = positions[random.integers(start_count, size=starts.shape)]
        return np.where(random.random(starts.shape) < probabilities, others, starts)

    def extend(self, smaller: Variables) -> Variables:
        """Add a knot without weight in the middle of the widest interval."""
        edges = np.sort([-1, *smaller.parameters, 1])
        widest = np.diff(edges).argmax()
        knots = np.append(smaller.parameters, edges[widest : widest + 2].mean())
        return Variables(knots, np.append(smaller.coefficients, 0.0))

    def build_curve(
        self, dataset: Dataset, standardization: Standardization, variables: Variables
    ) -> ParametricCurve:
        order = np.argsort(variables.parameters)
        coefficients = np.concatenate([variables.coefficients[:4], variables.coefficients[4:][order]])
        return super().build_curve(
            dataset, standardization, Variables(variables.parameters[order], coefficients)
        )


ADAPTIVE_SPLINE = ParametricFamily(
    name="adaptive-spline",
    label="Free-knot splines",
    about="Cubic splines whose knots gather where the target bends most. Count is the number of knots.",
    model_type=FreeKnotModel,
    example=(-0.6, -0.2, 0.1, 0.7),
)
