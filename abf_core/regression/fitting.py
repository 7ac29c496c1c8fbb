"""One family fitted to one sample, at one count or at many."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from numpy.typing import ArrayLike

from ..arrays import as_several, as_vector, as_whole
from ..data.dataset import Dataset, as_dataset
from ..errors import InputError, check_names, public
from ..families import get_family
from ..families.base import Family
from ..families.gaussian import ADAPTIVE_GAUSSIAN
from ..losses import get_loss
from ..memory import FORGET, Memory
from ..settings import Settings, Strength
from ..words import plural
from .result import Fit


@public
def fit(
    x: ArrayLike,
    y: ArrayLike,
    family: str | Family,
    count: int,
    *,
    width: float | None = None,
    centres: ArrayLike | None = None,
    intercept: bool = True,
    domain: ArrayLike | None = None,
    effort: str = "thorough",
    seed: int = 0,
    degree: int | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
    knots: ArrayLike | None = None,
    loss: str = "squared",
    ridge: Strength = 0.0,
    smoothing: Strength = 0.0,
    lasso: Strength = 0.0,
    layers: int = 1,
) -> Fit:
    """Fit `count` functions of a family to points.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. Dates count as days since 1970-01-01. For up to 50 inputs, x is an array or
        a data frame with a column for each, and docs/surfaces.md lists the families.
    family : str or Family
        A name in `FAMILIES`, such as "legendre" or "adaptive-sigmoid", or what `unit_family` returns.
    count : int
        How many functions to use: at most 1,000 fixed ones, 100 adaptive units, or 50 knots or poles.
    width : float, optional
        In the units of x. It is the width of fixed sigmoids or Gaussians, the period of a Fourier series,
        or the narrowest width or shortest period that an adaptive unit may learn.
    centres : array_like, optional
        Where fixed steps, ReLUs, sigmoids or Gaussians sit. By default they are evenly spaced.
    intercept : bool, default True
        Whether to add a constant to a family that lacks one.
    domain : (float, float), optional
        The interval that the basis is laid over. By default it is the range of x. Several inputs may each
        have their own.
    effort : {"thorough", "live"}, default "thorough"
        How hard an adaptive family is searched. "live" is a quick first answer, at about a tenth of the cost.
    seed : int, default 0
        Fixes the random choices of that search.
    degree : int, optional
        The degree of B-splines. By default it is 3, or `count` - 1 if that is lower.
    weights : array_like, optional
        One for each point, proportional to 1 / variance. Points of weight 0 are left out.
    log_y : bool, default False
        Whether to fit ln y. Predictions, bands and exports are still of y, and BIC stays comparable.
    knots : array_like, optional
        The inner knots of B-splines, which may repeat. `count` must be their number plus the degree plus 1.
    loss : {"squared", "absolute", "huber", "max", "logistic"}, default "squared"
        What is minimised. "max" is the largest error at the points; `approximate` takes it over an interval.
        "logistic" is for the labels 0 and 1, and the fit is then the probability of 1.
    ridge : float or "auto", default 0
        Adds this times the sum of the squared weights to the SSE, but for the constant's. For adaptive units
        and networks it is weight decay. "auto" takes the value with the greatest evidence.
    smoothing : float or "auto", default 0
        Adds this times the integral of the squared second derivative, for a smooth fixed family. "auto"
        chooses by generalised cross-validation.
    lasso : float or "auto", default 0
        Adds this times the sum of the weights' sizes, for a fixed family. "auto" is as for `smoothing`.
    layers : int, default 1
        Hidden layers of `count` units each, for adaptive sigmoids and ReLUs: up to 8, and 2,000 parameters.

    Returns
    -------
    Fit
        The fitted curve, with its loss, its BIC and its exports.

    Raises
    ------
    InputError
        If an argument cannot be used, or if the family does not take a given option.

    See Also
    --------
    sweep : Fit one family at several counts.
    compare : Fit every family, and rank the fits.

    Examples
    --------
    >>> import numpy as np
    >>> import abf_core as abf
    >>> x = np.linspace(0, 1, 101)
    >>> model = abf.fit(x, np.exp(-50 * (x - 0.3) ** 2), "adaptive-gaussian", 1)
    >>> model.n_params
    4
    >>> model.centres.round(6), model.widths.round(6)
    (array([0.3]), array([0.1]))
    """
    settings = as_settings(
        width=width,
        centres=centres,
        intercept=intercept,
        effort=effort,
        seed=seed,
        degree=degree,
        knots=knots,
        loss=loss,
        ridge=ridge,
        smoothing=smoothing,
        lasso=lasso,
    )
    sample = as_dataset(x, y, domain, weights, log_y)
    return fit_counts(sample, get_family(family, sample.inputs, layers), [count], settings)[0]


@public
def sweep(
    x: ArrayLike,
    y: ArrayLike,
    family: str | Family,
    counts: Iterable[int],
    *,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
    **options: Any,
) -> list[Fit]:
    """Fit one family at several counts, sharing the work between them.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. Dates count as days since 1970-01-01.
    family : str or Family
        A name in `FAMILIES`, such as "legendre" or "adaptive-sigmoid", or what `unit_family` returns.
    counts : iterable of int
        The numbers of functions to try.
    domain : (float, float), optional
        The interval that the basis is laid over. By default it is the range of x.
    weights : array_like, optional
        One for each point, proportional to 1 / variance. Points of weight 0 are left out.
    log_y : bool, default False
        Whether to fit ln y. Predictions, bands and exports are still of y, and BIC stays comparable.
    **options
        Any other options of `fit`.

    Returns
    -------
    list of Fit
        What `fit` gives for each count, in the order of `counts`.

    Examples
    --------
    >>> import numpy as np
    >>> import abf_core as abf
    >>> x = np.linspace(-1, 1, 50)
    >>> fits = abf.sweep(x, x**3 - x, "legendre", range(1, 9))
    >>> min(fits, key=lambda model: model.bic).count
    4
    """
    counts = as_several(counts, "counts")
    sample = as_dataset(x, y, domain, weights, log_y)
    kind = get_family(family, sample.inputs, options.pop("layers", 1))
    return fit_counts(sample, kind, counts, as_settings(**options))


def as_settings(**options: Any) -> Settings:
    """A caller's options, checked."""
    check_names(options, [field.name for field in fields(Settings)], "A fit")
    places: dict[str, Any] = {
        name: tuple(as_vector(options[name], name).tolist())
        for name in ("centres", "knots")
        if options.get(name) is not None
    }
    settings = Settings(**options | places)
    get_loss(settings.loss)
    return settings


def fit_counts(
    sample: Dataset, family: Family, counts: Iterable[int], settings: Settings, memory: Memory = FORGET
) -> list[Fit]:
    """What `fit` and `sweep` do once their arguments are objects."""
    name, most = f"The count of {family.label}", family.max_count
    counts = [c if type(c) is int and 1 <= c <= most else as_whole(c, name, 1, most) for c in counts]
    if family.inputs != sample.inputs:
        raise InputError(
            f"{family.label} takes {plural(family.inputs, 'input')}, but x has {sample.inputs} columns."
        )
    family.check(counts, settings)
    get_loss(settings.loss).check(sample, settings)
    curves = family.fit(sample, counts, settings, memory)
    return [Fit(sample, family, count, settings, curve) for count, curve in zip(counts, curves, strict=True)]


@public
def prepare() -> None:
    """Get the compiled optimiser ready, so that the first nonlinear fit does not wait for it.

    The first call after an installation compiles the search, which takes some seconds. Later processes load
    the result from disk.

    Examples
    --------
    >>> import abf_core as abf
    >>> abf.prepare()
    """
    fit_counts(as_dataset([0, 1, 2], [0, 1, 0]), ADAPTIVE_GAUSSIAN, [1], Settings())
