"""Rational functions of type (m, m), written so that no pole can lie on the domain.

The denominator is a product of factors. Each sees the domain through s = (t - p) / (1 - p t), which maps
[-1, 1] to itself and the position p to 0. A quadratic factor is s² + δ (1 - s²), which is positive there for
any δ > 0: a small δ puts two poles close beside that position. An odd m has one linear factor too, whose pole
is at t = 1 / p. The parameters are atanh p and ln δ for each quadratic factor, and then atanh p for the
linear one.

The numerator is nested, factor by factor, which keeps its functions apart however closely the poles gather:
r = (a s + b + (s² - δ (1 - s²)) × the rest) / (s² + δ (1 - s²)), and the last rest is c + d s.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval

from ..arrays import Array, Domain
from ..curves.parametric import ParametricBasis
from ..curves.powers import Powers, round_centre
from ..data.dataset import Dataset
from ..data.spacing import Spacing
from ..losses.base import Loss
from ..models.base import Bounds, SearchContext, Variables
from ..models.parametric import ParametricModel, draw_features
from .parametric import ParametricFamily

MAX_POSITION = 8.0  # of |atanh p|
MAX_LOG_DELTA = 12.0
MOST_IN_POWERS = 6  # the highest m that may be written as a quotient of powers


class Rational(ParametricBasis):
    fixed_size = 1

    @staticmethod
    def compute_functions(t: Array, parameters: Array) -> Array:
        pair_count = len(parameters) // 2
        positions = np.tanh(parameters[::2, None])
        every_s = (t - positions) / (1 - positions * t)
        s = every_s[:pair_count]
        squares = s * s
        spreads = np.exp(parameters[1::2, None]) * (1 - squares)
        inverses = 1 / (squares + spreads)
        products = np.ones(
            (pair_count + 1, len(t)), t.dtype
        )  # what the factors before each one multiply it by
        products[1:] = np.cumprod((squares - spreads) * inverses, axis=0)
        functions = np.empty((len(parameters) + 1, len(t)), t.dtype)
        functions[1 : 2 * pair_count : 2] = products[:-1] * inverses
        functions[: 2 * pair_count : 2] = functions[1 : 2 * pair_count : 2] * s
        functions[2 * pair_count] = products[-1]
        functions[2 * pair_count + 1 :] = products[-1] * every_s[pair_count:]
        return functions

    def describe_parameters(self, numbers: Array) -> tuple[dict[str, Array], list[str]]:
        top, bottom = self._quotient(*np.split(numbers, [self.size]))
        terms = Powers(round_centre(self.domain), self.size).terms()
        values = {f"a{k}": a for k, a in enumerate(top)} | {f"b{k}": b for k, b in enumerate(bottom) if k}
        above = ["constant, above", *(f"times {term}, above" for term in terms[1:])]
        return values, [*above, *(f"times {term}, below" for term in terms[1:])]

    def _quotient(self, weights: Array, parameters: Array) -> tuple[Array, Array]:
        """The two polynomials in rising powers about a round centre. The lower one starts with 1."""
        (a, b), times = self.domain, np.convolve
        t, one = np.array([2 * round_centre(self.domain) - a - b, 2]) / (b - a), np.array([1, 0])
        sides = [(t - place * one, one - place * t) for place in np.tanh(parameters[::2])]  # of each s
        top, bottom = weights[-1:], np.ones(1)
        if len(parameters) % 2:
            over, bottom = sides.pop()
            top = weights[-2] * bottom + weights[-1] * over
        for k, (over, under) in reversed(list(enumerate(sides))):
            square, spread = (
                times(over, over),
                np.exp(parameters[2 * k + 1]) * (times(under, under) - times(over, over)),
            )
            own = times(weights[2 * k] * over + weights[2 * k + 1] * under, under)
            top, bottom = times(own, bottom) + times(square - spread, top), times(square + spread, bottom)
        return top / bottom[0], bottom / bottom[0]

    def formula(self, weights: Array) -> str:
        return self._in_powers(weights) or self._nested(weights)

    def _in_powers(self, weights: Array) -> str | None:
        """If that is as accurate."""
        if len(self.parameters) > MOST_IN_POWERS:
            return None
        powers, x = (
            Powers(round_centre(self.domain), self.size),
            np.append(np.linspace(*self.domain, 101), self.peaks),
        )
        with np.errstate(all="ignore"):
            top, bottom = self._quotient(weights, self.parameters)
            y = self.evaluate(x, weights)
            misses = np.abs(polyval(x - powers.centre, top) / polyval(x - powers.centre, bottom) - y)
        return (
            f"({powers.formula(top)})/({powers.formula(bottom)})"
            if misses.max() <= 1e-13 * np.abs(y).max()
            else None
        )

    def _nested(self, weights: Array) -> str:
        w, deltas = weights.tolist(), np.exp(self.parameters[1::2]).tolist()
        every_s = [
            f"(({self.t} - {p!r})/(1 - {p!r}*{self.t}))" for p in np.tanh(self.parameters[::2]).tolist()
        ]
        text = f"{w[-2]!r} + {w[-1]!r}*{every_s[-1]}" if len(self.parameters) % 2 else repr(w[-1])
        for k, delta in reversed(list(enumerate(deltas))):
            s = every_s[k]
            top = f"{w[2 * k]!r}*{s} + {w[2 * k + 1]!r} + ({1 + delta!r}*{s}^2 - {delta!r})*({text})"
            text = f"({top})/({1 - delta!r}*{s}^2 + {delta!r})"
        return text.replace("+ -", "- ").replace("- -", "+ ")

    def terms(self) -> list[str]:
        return [self._nested(weights) for weights in np.eye(self.size)]

    def figures(self, weights: Array) -> dict[str, Array]:
        return {"layout": np.append(self.parameters, np.nan)}

    @property
    def scales(self) -> Array:
        scales, heights = np.ones(self.size), np.maximum(np.exp(-self.parameters[1::2]), 1)
        scales[: 2 * len(heights)] = np.column_stack([np.sqrt(heights), heights]).ravel()
        return scales

    @property
    def constant_weights(self) -> Array:
        weights, rest = np.zeros(self.size), 1.0
        for k, delta in enumerate(np.exp(self.parameters[1::2])):
            weights[2 * k + 1], rest = rest * 2 * delta / (1 + delta), rest * (1 - delta) / (1 + delta)
        weights[len(self.parameters) // 2 * 2] = rest
        return weights

    @property
    def peaks(self) -> Array:
        return self.restore_inputs(np.tanh(self.parameters[::2]))

    def _widths(self) -> Array:
        """About how far each factor's poles lie from the domain, in t."""
        roots = np.exp(-np.abs(np.append(self.parameters[1::2], [0] * (len(self.parameters) % 2))) / 2)
        return roots / np.cosh(self.parameters[::2]) ** 2

    def detail(self, domain: Domain) -> float:
        return 2 / self._widths().min()

    def sharp_points(self, step: float) -> Array:
        widths = self._widths() * (self.domain[1] - self.domain[0]) / 2
        return (self.peaks + np.sinh(np.linspace(-2.5, 2.5, 11))[:, None] * widths)[
            :, widths < 4 * step
        ].ravel()


class RationalModel(ParametricModel):
    basis_type = Rational

    def get_bounds(self, points: Dataset, loss: Loss) -> Bounds:
        """Keep each pair of poles half the spacing from the domain, or they could serve one point alone."""
        is_position = np.arange(self.count) % 2 == 0
        lower = np.where(is_position, -MAX_POSITION, -np.inf)
        upper = np.where(is_position, MAX_POSITION, MAX_LOG_DELTA)
        return Bounds(lower, upper, np.arange(1, self.count, 2), points.get_derived(_tabulate_min_log_deltas))

    def propose_starts(self, context: SearchContext) -> Array:
        positions, widths = draw_features(context)
        positions = np.clip(positions, -1 + widths / 4, 1 - widths / 4)
        factors = np.column_stack([np.arctanh(positions), _compute_log_delta(positions, widths)])
        if context.round_index:
            return self._propose_mutations(context.pool[0].parameters, factors, context.random)
        smaller = [np.empty(0), *(pool[0].parameters for pool in context.smaller_pools[-2:])]
        starts = self._add_real_poles(smaller[-1], np.append(0, 1.5 * factors[::3, 0]))
        if self.count < 2:
            return starts
        paired = np.hstack([factors, np.tile(smaller[-2], (len(factors), 1))])
        return np.vstack([starts, paired, np.zeros(self.count)])  # the last is a polynomial

    def _add_real_poles(self, parameters: Array, poles: Array) -> Array:
        """Return the parameters of one count less with each of the poles added. 0 is a pole at infinity."""
        heads = np.tile(parameters, (len(poles), 1))
        if self.count % 2:
            return np.column_stack([heads, poles])
        log_deltas = 2 * np.log(np.cosh((heads[:, -1] - poles) / 2))
        return np.column_stack([heads[:, :-1], (heads[:, -1] + poles) / 2, log_deltas])

    def _propose_mutations(self, parameters: Array, factors: Array, random: np.random.Generator) -> Array:
        """Replace one quadratic factor of each start, and the linear factor of every third."""
        starts = np.tile(parameters, (len(factors), 1))
        if self.count % 2:
            starts[::3, -1] = random.normal(0, 2, len(starts[::3]))
        if self.count > 1:
            columns = 2 * random.integers(self.count // 2, size=(len(starts), 1)) + np.arange(2)
            starts[np.arange(len(starts))[:, None], columns] = factors
        return starts

    def extend(self, smaller: Variables) -> Variables:
        """Add a pole at infinity. If it completes a quadratic factor, the innermost term is re-expressed."""
        parameters = self._add_real_poles(smaller.parameters, np.zeros(1))[0]
        if self.count % 2:
            return Variables(parameters, np.append(smaller.coefficients, 0.0))
        t = np.array([-1, np.tanh(parameters[-2]), 1])
        values = smaller.coefficients[-2:] @ Rational.compute_functions(t, smaller.parameters[-1:])
        innermost = np.linalg.solve(Rational.compute_functions(t, parameters[-2:]).T, values)
        return Variables(parameters, np.append(smaller.coefficients[:-2], innermost))


def _compute_log_delta(positions: Array, distances: Array) -> Array:
    """Return ln δ for two poles at these distances on either side of the real axis."""
    return 2 * np.log(distances / (1 - positions**2))


def _tabulate_min_log_deltas(points: Dataset) -> Array:
    spacing = points.get_derived(Spacing)
    inner = np.arctanh(spacing.x[np.abs(spacing.x) < np.tanh(MAX_POSITION)])
    grid = np.union1d(np.linspace(-MAX_POSITION, MAX_POSITION, 257), inner)
    positions = np.tanh(grid)
    return np.array(
        [grid, np.minimum(_compute_log_delta(positions, spacing.interpolate_gaps(positions) / 2), 0)]
    )


RATIONAL = ParametricFamily(
    name="rational",
    label="Rational",
    about="One polynomial over another, both of degree Count. Its poles stay off the domain, and gather "
    "beside a sharp feature.",
    model_type=RationalModel,
    example=(-0.4, -4.0, 0.5, -2.5),
)
