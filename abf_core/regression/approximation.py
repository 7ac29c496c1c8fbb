"""A function approximated all over an interval, and not at given points."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts2
from numpy.typing import ArrayLike

from ..arrays import Array, Domain, as_domain, as_whole, values_of
from ..data.dataset import Dataset, as_dataset
from ..errors import InputError, public
from ..expression import Expression, parse
from ..families import get_family
from ..families.base import Family
from ..poles import defined_values
from ..quadrature import gauss_panels
from .fitting import as_settings, fit_counts
from .models import as_model
from .result import Fit

FIRST_POINTS, SPLITS, SPLIT_AT_ONCE = (
    161,
    22,
    4,
)  # which make at most 337 points, besides a formula's landmarks
MOST_LANDMARKS = 20
PANEL_POINTS = 4


@public
def approximate(
    f: str | Callable[[Array], Array],
    domain: ArrayLike,
    family: str | Family,
    count: int,
    *,
    loss: str = "squared",
    **options: Any,
) -> Fit:
    """Approximate a function over a whole interval.

    Parameters
    ----------
    f : str or callable
        A formula in x, or a function of an array.
    domain : (float, float)
        The interval.
    family : str or Family
        A name in `FAMILIES`, such as "rational", a formula with parameters, or what `unit_family` returns.
    count : int
        How many functions to use.
    loss : {"squared", "absolute", "max"}, default "squared"
        Whether to minimise the integral of the squared or the absolute error, or the largest error.
    **options
        Other options of `fit`.

    Returns
    -------
    Fit
        Its `max_error` and `worst_points` are those of the whole interval. It has no BIC and no bands.

    Examples
    --------
    >>> import abf_core as abf
    >>> line = abf.approximate("exp(x)", (-1, 1), "chebyshev", 2, loss="max")
    >>> round(line.max_error, 6), line.worst_points.round(3)
    (0.278802, array([-1.   ,  0.161,  1.   ]))
    """
    if not (isinstance(f, str) or callable(f)):
        raise InputError(f"f must be a formula or a function, not {f!r:.40}.")
    kind, settings = _as_family(family, options.pop("layers", 1)), as_settings(loss=loss, **options)
    if loss == "huber":
        raise InputError(
            'The loss "huber" is for noisy points. A function takes "squared", "absolute" or "max".'
        )
    sample = dense_sample(parse(f) if isinstance(f, str) else f, as_domain(domain))
    if loss != "max":
        count = as_whole(count, f"The count of {kind.label}", 1, kind.max_count)
        sample = integrating_sample(sample, kind.n_params(count, True), 1 if loss == "squared" else 2)
    return fit_counts(sample, kind, [count], settings)[0]


def _as_family(family: str | Family, layers: int) -> Family:
    """A single word is a name, and other text a formula."""
    is_formula = isinstance(family, str) and not re.fullmatch(r"[a-zA-Z-]{3,}", family)
    return as_model(str(family)) if is_formula else get_family(family, 1, layers)


def dense_sample(f: Callable[[Array], Array], domain: Domain) -> Dataset:
    """Points that stand for a function: Chebyshev's, and more wherever it bends sharply."""
    (a, b), checked = domain, f if isinstance(f, Expression) else partial(values_of, f, name="The target")
    marks = f.landmarks(domain) if isinstance(f, Expression) else np.empty(0)
    x = np.clip((a + b) / 2 + (b - a) / 2 * chebpts2(FIRST_POINTS), a, b)
    x = np.union1d([a, *x[1:-1], b], marks if len(marks) <= MOST_LANDMARKS else [])
    x = x[np.diff(x, prepend=-np.inf) > 1e-12 * (b - a)]
    for _ in range(SPLITS):
        with np.errstate(all="ignore"):
            y = checked(x)
            chords = y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
            sharpest = (
                1
                + np.argsort(-np.nan_to_num(np.abs(y[1:-1] - chords), posinf=0), kind="stable")[
                    :SPLIT_AT_ONCE
                ]
            )
        x = np.union1d(x, (x[sharpest] + x[[sharpest - 1, sharpest + 1]]) / 2)
    y = defined_values(checked, x, domain)
    usable = np.abs(y) < 1e100
    if (faults := ~usable & ~_is_removable(checked, x, domain)).any():
        place = x[faults.argmax()]
        raise InputError(
            f"The target is undefined or unbounded at x = {place:.6g}, so no fit is close to it everywhere."
        )
    return replace(as_dataset(x[usable], y[usable], domain), function=checked)


def _is_removable(f: Callable[[Array], Array], x: Array, domain: Domain) -> np.ndarray:
    """Whether f stays level as it nears each x from the middle of the domain, as sin(x)/x does at 0."""
    a, b = domain
    near, nearer = (f(x + np.where(x < (a + b) / 2, share, -share) * (b - a)) for share in (1e-5, 1e-8))
    with np.errstate(invalid="ignore"):
        return np.abs(nearer - near) <= 0.01 * np.median(np.nan_to_num(np.abs(near))) + 0.01 * np.abs(near)


def integrating_sample(dense: Dataset, n_params: int, power: int = 1) -> Dataset:
    """Gauss's points between those of a dense sample, weighted by this power of their lengths."""
    assert dense.function
    cuts = np.interp(
        np.linspace(0, dense.n - 1, (dense.n - 1) * (1 + n_params // 100) + 1), np.arange(dense.n), dense.x
    )
    x, lengths = (part.ravel() for part in gauss_panels(cuts[:-1], cuts[1:], PANEL_POINTS))
    return replace(as_dataset(x, dense.function(x), dense.domain, lengths**power), function=dense.function)
