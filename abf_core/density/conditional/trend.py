"""How a child's location and scale follow its parent, as natural cubic splines fitted robustly.

The model is child = m(parent) + s(parent) × residual. It is fitted as if the residual were Student's t, so
that outliers have little pull, and BIC chooses the number of knots of m and of ln s.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, even_rows
from ..observed.sample import spread

KNOT_COUNTS = (1, 2, 3, 4, 6, 8, 11, 16, 22, 32)
MOST_SCALE_KNOTS = 8
POINTS_PER_KNOT = 10
MOST_POINTS = 5000  # an even share of the rest adds little to so few parameters
FREEDOM = 4  # of Student's t
MAX_ROUNDS = 30
SETTLED = 0.01  # the root mean square of a round's changes, in units of s


class Spline(NamedTuple):
    """A natural cubic spline, given by its values at its knots. Beyond them it is a straight line."""

    knots: list[float]
    values: list[float]

    def __call__(self, x: Array) -> Array:
        return _interpolate(self.knots, np.array(self.values), x)

    def near_knots(self, x: Array) -> Array:
        """x, brought within half the knots' span of them."""
        first, last = self.knots[0], self.knots[-1]
        return np.clip(x, first - (last - first) / 2, last + (last - first) / 2)


ZERO = Spline([0.0], [0.0])


class Trend(NamedTuple):
    location: Spline = ZERO
    log_scale: Spline = ZERO

    @property
    def n_params(self) -> int:
        """Besides the constants, which the residual's own density would supply."""
        return len(self.location.knots) + len(self.log_scale.knots) - 2

    def __call__(self, parent: Array) -> tuple[Array, Array]:
        """m and s. Far from the data s stays level, since it grows exponentially."""
        return self.location(parent), np.exp(self.log_scale(self.log_scale.near_knots(parent)))


def candidate_trends(child: Array, parent: Array) -> list[Trend]:
    """No trend; a shift and a stretch; and for a positive child a factor alone. `parent` is rising."""
    rows = even_rows(len(child), MOST_POINTS)
    y, x = child[rows], parent[rows]
    knots = _knot_sets(x)
    if len(knots) == 1:
        return [Trend()]
    near = Spline(knots[1], []).near_knots(x) == x  # a far parent would have all the leverage
    y, x = y[near], x[near]
    designs = [(places, _interpolate(places, np.eye(len(places)), x)) for places in knots]
    found = [_fit(y, designs, [pair for pair in designs if len(pair[0]) <= MOST_SCALE_KNOTS])]
    if child.min() > 0:
        found.append(Trend(ZERO, _fit(np.log(y), designs, designs[:1]).location))
    return [Trend(), *(trend for trend in found if trend.n_params)]


Designs = list[tuple[list[float], Array]]  # knots, and the splines that are 1 at one of them each


def _fit(y: Array, for_location: Designs, for_scale: Designs) -> Trend:
    """Reweighted least squares for m alternates with Fisher scoring for ln s."""
    m, log_s = np.full(len(y), np.median(y)), np.full(len(y), np.log(spread(y)))
    information = np.full(len(y), 2 * FREEDOM / (FREEDOM + 3))
    for _ in range(MAX_ROUNDS):
        s = np.exp(log_s)
        weights = (FREEDOM + 1) / (FREEDOM + ((y - m) / s) ** 2)
        location, new_m = _best_spline(for_location, y, weights / s**2)
        squares = ((y - new_m) / s) ** 2
        score = (FREEDOM + 1) * squares / (FREEDOM + squares) - 1
        log_scale, new_log_s = _best_spline(for_scale, log_s + score / information, information)
        change = np.mean(((new_m - m) / s) ** 2 + (new_log_s - log_s) ** 2)
        m, log_s = new_m, new_log_s
        if change < SETTLED**2:
            break
    return Trend(location, log_scale)


def _best_spline(designs: Designs, y: Array, weights: Array) -> tuple[Spline, Array]:
    """The weighted least-squares spline with the least BIC, and its values. The weights are 1/variance."""
    root, centre = np.sqrt(weights), np.average(y, weights=weights)
    fits = []
    for knots, design in designs:
        values = np.linalg.lstsq(root[:, None] * design, root * (y - centre))[0] + centre
        fitted = design @ values
        criterion = weights @ (y - fitted) ** 2 + len(knots) * np.log(len(y))
        fits.append((criterion, Spline(knots, values.tolist()), fitted))
        if criterion > min(fit[0] for fit in fits) + len(knots) * np.log(len(y)) / 2 and len(knots) >= 16:
            break
    return min(fits, key=lambda fit: fit[0])[1:]


def _knot_sets(x: Array) -> list[list[float]]:
    """Knots at quantiles, for each count that the points can support."""
    tail = max(0.01, 1 / len(x))
    sets = {1: [float(x[0])]}
    for count in KNOT_COUNTS[1:]:
        if count * POINTS_PER_KNOT <= len(x):
            knots = np.unique(x[np.rint(np.linspace(tail, 1 - tail, count) * (len(x) - 1)).astype(int)])
            sets.setdefault(len(knots), knots.tolist())
    return [sets[count] for count in sorted(sets)]


def _interpolate(knots: list[float], values: Array, x: Array) -> Array:
    from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

    if len(knots) == 1:
        return np.broadcast_to(values[0], x.shape + values.shape[1:])
    a, span = knots[0], knots[-1] - knots[0]
    curve = CubicSpline((np.array(knots) - a) / span, values, bc_type="natural")
    t = (x - a) / span
    inside = np.clip(t, 0, 1)
    return curve(inside) + (curve(inside, 1).T * (t - inside).T).T
