"""Built-in target functions, and samples of any target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from .arrays import Array, Domain, as_choice, as_domain, as_floats, as_number, as_vector, as_whole, values_of
from .data.dataset import Dataset, as_dataset
from .errors import InputError, public
from .expression import Expression
from .poles import defined_values
from .regression.result import Fit

Function = Callable[[Array], Array]

SPACINGS = ("even", "random", "chebyshev")
DENSE_POINTS = 2001
DRAWN_POINTS = 101


@dataclass(frozen=True)
class Target:
    """A function on [0, 1] with a feature that some families suit and others do not."""

    name: str
    label: str
    text: str
    about: str


TARGETS = {
    target.name: target
    for target in (
        Target(
            "mountains",
            "Mountains",
            "0.5exp(-250(x-0.12)^2) + exp(-90(x-0.36)^2) + 0.35exp(-700(x-0.56)^2) + 0.75exp(-160(x-0.73)^2)"
            " + 0.25exp(-500(x-0.92)^2)",
            "Five peaks of different widths.",
        ),
        Target(
            "essay",
            "Rolling hills",
            "x(x-1)(sin(13x) + cos(23x)(1-x))",
            "Smooth, with many bends.",
        ),
        Target(
            "polynomial", "Polynomial", "40x(x-0.3)(x-0.6)(x-0.9)(x-1)", "A quintic: six terms are exact."
        ),
        Target(
            "harmonics", "Repeating wave", "sin(2pi x) + 0.5cos(6pi x)", "It repeats, so Fourier is exact."
        ),
        Target("beats", "Two tones", "sin(31x) + sin(37x)", "Two waves that do not fit the domain."),
        Target("decay", "Decay", "exp(-6x)", "One exponential."),
        Target("runge", "Runge's bell", "1/(1 + 25(2x-1)^2)", "Polynomials swing wildly near its ends."),
        Target("peaks", "Two peaks", "exp(-80(x-0.3)^2) + 0.6exp(-400(x-0.72)^2)", "Two Gaussians."),
        Target("spike", "Spike", "x/3 + exp(-40|x-0.62|)", "All the action is in one place."),
        Target("cliff", "Cliff", "tanh(40(x-0.35)) - x", "A smooth but sudden rise."),
        Target("kink", "Corner", "|x - 0.37|", "Continuous, with one corner."),
        Target("root", "Square root", "sqrt(x)", "Infinitely steep at 0."),
        Target("square", "Square wave", "where(x < 0.5, 1, -1)", "A jump: smooth bases ring."),
        Target("stairs", "Staircase", "(x>0.155) + 2(x>0.425) - 1.5(x>0.785)", "Three uneven jumps."),
        Target("sawtooth", "Sawtooth", "mod(2.7x, 1)", "Slopes and jumps together."),
        Target("zigzag", "Zigzag", "|2mod(8x, 1) - 1|", "Eight teeth, which a deep network gets by folding."),
        Target("chirp", "Quickening wave", "sin(30x^2)", "A wave that speeds up."),
        Target(
            "doppler",
            "Slowing wave",
            "sqrt(x(1-x)) sin(2.1pi/(x+0.15))",
            "Fast at the left, slow at the right.",
        ),
    )
}


@public
def sample_target(
    f: Function,
    domain: Domain = (0.0, 1.0),
    n: int = 101,
    *,
    spacing: str = "even",
    noise: float = 0.0,
    seed: int = 0,
) -> Dataset:
    """Sample a function at n points, with Gaussian noise if asked.

    Points at which the function is undefined, or has a pole, are left out.

    Parameters
    ----------
    f : callable
        A function of an array, such as `parse` returns.
    domain : (float, float), default (0, 1)
        The interval to sample.
    n : int, default 101
        The number of points.
    spacing : {"even", "random", "chebyshev"}, default "even"
        Where the points lie. "chebyshev" gives the points of the second kind, which include the ends.
    noise : float, default 0
        The standard deviation of the noise.
    seed : int, default 0
        Fixes the noise and the random points.

    Returns
    -------
    Sample
        Its `x` and `y` hold the points.

    Examples
    --------
    >>> import abf_core as abf
    >>> sample = abf.sample_target(abf.parse("1/x"), (0, 2), 3)
    >>> sample.x, sample.y
    (array([1., 2.]), array([1. , 0.5]))
    """
    n = as_whole(n, "The sample size", 2, 10**9)
    as_choice(spacing, "spacing", SPACINGS)
    if as_number(noise, "The noise") < 0:
        raise InputError("The noise must not be negative.")
    places, errors = np.random.default_rng(as_whole(seed, "seed", 0, 2**63)).spawn(2)
    a, b = domain = as_domain(domain)
    x = np.linspace(a, b, n)
    if spacing == "random":
        x = np.sort(places.uniform(a, b, n))
    elif spacing == "chebyshev":
        x = np.clip((a + b) / 2 + (b - a) / 2 * np.sin(np.pi / 2 * np.linspace(-1, 1, n)), a, b)
    y = defined_values(partial(values_of, f, name="The target"), x, domain) + noise * errors.standard_normal(
        n
    )
    defined = np.isfinite(y)
    if defined.sum() < 2:
        where = "at all but one of the points" if defined.any() else "everywhere"
        raise InputError(
            f"The target is undefined {where} from {a:g} to {b:g}. "
            f"{undefined_hint(f) or 'Change it, or the domain.'}"
        )
    if np.abs(y[defined]).max() > 1e100:
        raise InputError(
            f"The target passes 1e100 between {a:g} and {b:g}, too large to fit. Narrow the domain."
        )
    return as_dataset(x[defined], y[defined], domain)


def undefined_hint(f: Function) -> str:
    return f.hint if isinstance(f, Expression) else ""


@public
def drawn_function(heights: Sequence[float], domain: Domain) -> Function:
    """Join heights at evenly spaced points with straight lines.

    Parameters
    ----------
    heights : sequence of float
        At least two values, from the left end of the domain to the right.
    domain : (float, float)
        The interval over which they are spread.

    Returns
    -------
    callable
        The function of x. It stays level beyond the domain.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.drawn_function([0, 1, 0], (0, 4))([1, 2])
    array([0.5, 1. ])
    """
    if as_floats(heights, "heights").size < 2:
        raise InputError("A drawing needs at least two heights. Draw one on the plot.")
    y = as_vector(heights, "heights")
    knots = np.linspace(*as_domain(domain), len(y))
    return lambda x: np.interp(as_floats(x, "x"), knots, y)


def redrawn(heights: Sequence[float], domain: Domain, x: Array, y: Array) -> Array:
    """A drawing's heights after a stroke through (x, y). Where it doubles back, the later part wins.

    With no earlier heights, the drawing stays level beyond the stroke's ends.
    """
    grid = np.linspace(*domain, DRAWN_POINTS)
    new = (
        drawn_function(heights, domain)(grid)
        if len(heights)
        else np.where(grid < x.mean(), y[x.argmin()], y[x.argmax()])
    )
    for start in range(len(x) - 1):
        ends = start + np.argsort(x[start : start + 2])
        covered = (grid >= x[ends[0]]) & (grid <= x[ends[1]])
        new[covered] = np.interp(grid[covered], x[ends], y[ends])
    return new


def true_errors(model: Fit, f: Function) -> tuple[float, float]:
    """The maximum and the root mean square of the error against f, on a dense grid and the sample's x.

    f is on the scale of the fit.
    """
    x = np.concatenate([np.linspace(*model.sample.domain, DENSE_POINTS), model.sample.x])
    truth = defined_values(f, x, model.sample.domain)
    defined = np.isfinite(truth)
    errors = np.abs(model.fitted(x[defined]) - truth[defined])
    on_grid = errors[: max(defined[:DENSE_POINTS].sum(), 1)]
    return float(errors.max()), float(np.hypot.reduce(on_grid) / np.sqrt(len(on_grid)))
