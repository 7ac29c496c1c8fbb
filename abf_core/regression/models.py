"""A typed formula fitted to one sample."""

from collections.abc import Mapping
from dataclasses import replace

from numpy.typing import ArrayLike

from ..data.dataset import as_dataset
from ..errors import public
from ..families.laws import LAWS
from ..families.model import ModelFamily, model_family
from ..models.formula.problem import as_problem
from .fitting import as_settings, fit_counts
from .result import Fit


@public
def fit_model(
    x: ArrayLike,
    y: ArrayLike,
    model: str | ModelFamily,
    *,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    fixed: Mapping[str, float] | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
    loss: str = "squared",
    seed: int = 0,
) -> Fit:
    """Fit the parameters of a formula to points. It needs no starting values.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. Dates count as days since 1970-01-01.
    model : str
        A formula in x with up to 30 parameters, such as "A exp(-x/τ) + c", or a law from `LAWS` or its name.
        A parameter is a Latin or Greek letter, with digits or a subscript if you like: a, b1, K_m.
    start : dict, optional
        Values for the search to try besides its own, by name.
    bounds : dict, optional
        The lowest and the highest value of some parameters, by name. None leaves an end open.
    fixed : dict, optional
        Values at which some parameters are held, by name.
    weights : array_like, optional
        One for each point, proportional to 1 / variance. Points of weight 0 are left out.
    log_y : bool, default False
        Whether to fit the formula's logarithm to ln y, as suits noise that grows in proportion to y.
    loss : {"squared", "absolute", "huber", "max"}, default "squared"
        What is minimised.
    seed : int, default 0
        Fixes the random choices of the search.

    Returns
    -------
    Fit
        Its `parameters` and `standard_errors` are dicts by name.

    Raises
    ------
    InputError
        If the formula cannot be read, or is undefined at some point whatever its parameters are.

    Examples
    --------
    >>> import numpy as np
    >>> import abf_core as abf
    >>> x = np.linspace(0, 5000, 30)
    >>> law = abf.fit_model(x, 7 * np.exp(-x / 1200) + 2, "A exp(-x/τ) + c")
    >>> law.equation()
    'y = 7 exp(-x / 1200) + 2'
    """
    family = as_model(model)
    if any(given is not None for given in (start, bounds, fixed)):
        family = replace(family, limited=as_problem(family.problem.model, start, bounds, fixed))
    sample = as_dataset(x, y, None, weights, log_y)
    return fit_counts(sample, family, [1], as_settings(loss=loss, seed=seed))[0]


def as_model(model: str | ModelFamily) -> ModelFamily:
    """A law by its name or label, or else a formula."""
    if isinstance(model, ModelFamily):
        return model
    law = LAWS.get("-".join(model.lower().split())) if isinstance(model, str) else None
    return law or model_family(model)
