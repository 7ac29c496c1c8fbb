"""Known densities: the built-in targets, and any expression or callable, normalised on a domain."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import LARGEST, Array, Domain, as_domain, as_floats, values_of
from ...errors import InputError, public
from ...expression import Expression, parse
from ...memory import fingerprint
from ...quadrature import gauss_panels
from ..model.motbf import uniforms
from ..observed.sample import check_span
from .quadrature import ORDER, Function, Rule, integrate, panel_edges

PROBES = 2**18 + 1  # at which a function that is not a formula is searched for peaks
MOST_PEAKS = 1000


@dataclass(frozen=True)
class DensityTarget:
    """A built-in density, as `DENSITY_TARGETS` holds them.

    Attributes
    ----------
    name, label, about : str
        Its name in links and in `true_density`, its name for a reader, and a sentence about it.
    text : str
        Its formula.
    domain : (float, float)
        Its usual domain.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.density.DENSITY_TARGETS["beta"].text
    '30x(1-x)^4'
    """

    name: str
    label: str
    text: str
    domain: Domain
    about: str


CLAWS = " + ".join(f"exp(-50{x}^2)" for x in ("(x+1)", "(x+0.5)", "x", "(x-0.5)", "(x-1)"))

DENSITY_TARGETS = {
    target.name: target
    for target in (
        DensityTarget("normal", "Normal", "exp(-x^2/2)/sqrt(2pi)", (-3.0, 3.0), "The standard bell."),
        DensityTarget("beta", "Beta", "30x(1-x)^4", (0.0, 1.0), "Beta(2, 5): a polynomial of level 5."),
        DensityTarget(
            "bimodal",
            "Bimodal",
            "(exp(-(x+1.5)^2/0.72) + exp(-(x-1.5)^2/0.72))/(1.2sqrt(2pi))",
            (-4.0, 4.0),
            "Two normals, with a valley between them.",
        ),
        DensityTarget(
            "skewed", "Skewed", "x exp(-x)", (0.0, 12.0), "Gamma(2): a quick rise and a long fall."
        ),
        DensityTarget(
            "heavy-tailed",
            "Heavy-tailed",
            "1/(pi(1 + x^2))",
            (-30.0, 30.0),
            "Cauchy's. Pieces suit its tails.",
        ),
        DensityTarget(
            "claw",
            "Claw",
            f"(exp(-x^2/2)/2 + {CLAWS})/sqrt(2pi)",
            (-3.0, 3.0),
            "Marron and Wand's five narrow peaks, which only a large sample reveals.",
        ),
    )
}


@public
@dataclass(frozen=True, eq=False)
class Truth:
    """A known density, as `true_density` returns it: f divided by its `mass` on the domain.

    Attributes
    ----------
    f : callable
        The function as it was given.
    domain : (float, float)
        The density is zero outside this interval.
    rule : Rule
        Nodes and weights that integrate f.

    Examples
    --------
    >>> import abf_core as abf
    >>> round(abf.true_density("x", (0, 2)).mass, 6)
    2.0
    """

    f: Function
    domain: Domain
    rule: Rule

    @cached_property
    def fingerprint(self) -> str:
        """Two functions that agree at every node of the rule are the same for all that is computed here."""
        return fingerprint((self.domain, self.rule))

    @cached_property
    def mass(self) -> float:
        """The integral of f as it was given."""
        return float(self.rule.masses.sum())

    def pdf(self, x: ArrayLike) -> Array:
        """Zero outside the domain, and at the few points where f is undefined."""
        x = as_floats(x, "x")
        a, b = self.domain
        values = self.defined(np.clip(x, a, b).ravel()).reshape(x.shape) / self.mass
        return np.where((x < a) | (x > b), 0.0, values)[()]

    def sample(self, n: int, seed: int = 0) -> Array:
        """Draw values at random.

        Parameters
        ----------
        n : int
            How many.
        seed : int, default 0
            Fixes the draws. A longer sample begins with the shorter one.

        Returns
        -------
        ndarray
            The values.
        """
        knots, cumulative = self.table
        return np.interp(uniforms(n, seed), cumulative, knots)

    def defined(self, x: Array) -> Array:
        """The function at x, with 0 where it is undefined or negative."""
        return np.maximum(_finite(self.f, x), 0)

    @cached_property
    def edges(self) -> Array:
        """The ends of panels on each of which f is smooth."""
        x, widths = self.rule.x.reshape(-1, ORDER), self.rule.widths.reshape(-1, ORDER)
        lefts = (x[:, 0] + x[:, -1] - widths.sum(axis=1)) / 2
        return np.concatenate([self.domain[:1], lefts[1:], self.domain[1:]])

    @cached_property
    def table(self) -> tuple[Array, Array]:
        """Some thousands of points, and the cdf there."""
        widths = gauss_panels(self.edges[:-1], self.edges[1:], ORDER)[1]
        knots = np.append(self.edges[:-1, None] + np.cumsum(widths, axis=1) - widths, self.domain[1])
        return knots, np.append(0, np.cumsum(self.rule.masses)) / self.mass


@public
def true_density(f: str | Function | Truth, domain: ArrayLike | None = None) -> Truth:
    """Normalise a function into a density on a domain.

    Parameters
    ----------
    f : str, callable or Truth
        A formula, a function of an array, or a name in `DENSITY_TARGETS`. It need not integrate to 1.
    domain : (float, float), optional
        Where the density lives. Only a built-in name or a Truth can do without it.

    Returns
    -------
    Truth
        The density proportional to f, which can be evaluated and sampled.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.true_density("x", (0, 1)).pdf([0.25, 2]).round(6)
    array([0.5, 0. ])
    """
    if isinstance(f, Truth):
        return f if domain is None or as_domain(domain) == f.domain else true_density(f.f, domain)
    if isinstance(f, str) and f in DENSITY_TARGETS:
        target = DENSITY_TARGETS[f]
        return true_density(target.text, target.domain if domain is None else domain)
    if domain is None:
        raise InputError("A density needs a domain, such as (-3, 3).")
    a, b = ends = as_domain(domain)
    check_span(a, b, "domain")
    function = parse(f) if isinstance(f, str) else f
    if not callable(function):
        raise InputError("The density must be a function of x, or an expression as text.")

    probe = np.linspace(a, b, 2049)
    values = values_of(function, probe, "The density")
    missing = ~(np.abs(values) <= LARGEST)
    stretch = missing[:-2] & missing[1:-1] & missing[2:]
    if stretch.any():
        first = int(stretch.argmax()) + 1
        cause = "undefined" if np.isnan(values[first]) else "infinite, or too large,"
        raise InputError(f"The density is {cause} around x = {probe[first]:.6g}. Change it, or the domain.")
    _refuse_negative(probe[~missing], values[~missing])
    rule = integrate(partial(_finite, function), panel_edges(ends))
    if (peaks := _missed_peaks(function, ends, rule)).size:
        rule = integrate(partial(_finite, function), np.union1d(panel_edges(ends), _closing_in(peaks, ends)))
    _refuse_negative(rule.x, rule.values)
    if not rule.masses.sum() > 1e-290:
        raise InputError(f"The density is zero everywhere from {a:g} to {b:g}. Change it, or the domain.")
    return Truth(function, ends, rule._replace(values=np.maximum(rule.values, 0)))


def _missed_peaks(f: Function, domain: Domain, rule: Rule) -> Array:
    """The tops of peaks that lie between the rule's nodes. A formula says where to look for them."""
    x = (
        _closing_in(f.landmarks(domain), domain)
        if isinstance(f, Expression)
        else np.linspace(*domain, PROBES)
    )
    values, after = _finite(f, x), np.searchsorted(rule.x, x)
    seen = np.pad(np.abs(rule.values), 1, mode="edge")
    excess = np.pad(np.maximum(np.abs(values) - 1.05 * np.maximum(seen[after], seen[after + 1]), 0), 1)
    peaks = x[(excess[1:-1] > excess[:-2]) & (excess[1:-1] >= excess[2:])]
    if len(peaks) > MOST_PEAKS:
        raise InputError(f"The density has more than {MOST_PEAKS:,} narrow peaks. Narrow the domain.")
    return peaks


def _closing_in(points: Array, domain: Domain) -> Array:
    """The points, and others on both sides of each that come ever closer to it."""
    steps = (domain[1] - domain[0]) * 8.0 ** -np.arange(2, 16)
    return np.unique(np.clip(points[:, None] + np.concatenate([-steps, [0], steps]), *domain))


def _refuse_negative(x: Array, values: Array) -> None:
    """Rounding may take a density a little below zero, as it does sin(x) at π."""
    if values.min() < -1e-12 * np.quantile(np.abs(values), 0.99):
        lowest = values.argmin()
        raise InputError(
            f"A density cannot be negative, but this one is {values[lowest]:.4g} at x = {x[lowest]:.6g}. "
            "Change it, or the domain."
        )


def _finite(f: Function, x: Array) -> Array:
    values = values_of(f, x, "The density")
    return np.where(np.isfinite(values), values, 0.0)
