"""Choosing between fits: every family at one budget or at its own best size, ranked by BIC."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ..arrays import as_whole
from ..data.dataset import Dataset, as_dataset
from ..errors import InputError, public
from ..families import get_families, get_family
from ..families.base import Family
from ..families.laws import LAWS
from ..families.network import MAX_LAYERS, MAX_PARAMETERS
from ..losses import get_loss
from ..losses.base import compute_rounding_level
from ..memory import FORGET, new_memory
from ..settings import Settings, Strength
from . import reports
from .fitting import as_settings, fit_counts
from .models import as_model
from .result import Fit
from .sizing import highest_count, last_count, most_parameters, search_sizes, still_falling
from .validation import validated_error

TIE = 1e-6  # a difference in BIC, or a relative one in an error, that rounding can cause
STILL_FALLING = "BIC was still falling at the largest size searched, so a larger fit may be better."


class Score(NamedTuple):
    """A fit's figures of merit as plain data. BIC and AIC are None where they are undefined."""

    family: str
    count: int  # type: ignore[assignment]  # in place of a tuple's method
    n_params: int
    loss: float
    bic: float | None
    aic: float | None
    oversized: bool
    wild: bool
    exact: bool
    span: str  # the same for fits of one count that are the same curve but for rounding

    @classmethod
    def of(cls, model: Fit) -> "Score":
        bic, aic = (None if math.isnan(value) else value for value in (model.bic, model.aic))
        flags = bool(model.oversized), model.wild is not None, model.exact
        span = (
            model.family if model.settings.ridge or model.settings.lasso else model.kind.span or model.family
        )
        return cls(model.family, model.count, model.n_params, model.loss_value, bic, aic, *flags, span)

    @property
    def rankable(self) -> bool:
        return not (self.oversized or self.wild)

    def criterion(self, name: str = "bic") -> float:
        """Its "bic" or "aic", or infinity if it may not be ranked by them."""
        return getattr(self, name) if self.rankable and self.bic is not None else math.inf


class BestSize(NamedTuple):
    score: Score
    falling: bool  # BIC had not turned by the end of the search


class Comparison(list[Fit]):
    """Fits to the same points, best first. A notebook shows it as a table."""

    def plot(self, count: int = 3) -> Any:
        """A Plotly figure of the points and the first few fits."""
        if not self:
            raise InputError("No family fits so small a budget, so there is nothing to plot.")
        return reports.figure(self[: as_whole(count, "count", 1, 10**9)])

    def _repr_html_(self) -> str:
        return reports.ranking_table(self)


@public
def compare(
    x: ArrayLike,
    y: ArrayLike,
    budget: int | None = None,
    *,
    also: Iterable[str | Family] = (),
    intercept: bool = True,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
    loss: str = "squared",
    ridge: Strength = 0.0,
    smoothing: Strength = 0.0,
    lasso: Strength = 0.0,
    decay: Strength = 0.0,
    effort: str = "thorough",
    seed: int = 0,
    layers: int = 1,
) -> Comparison:
    """Fit every family to the same points, and rank the fits by BIC.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. Dates count as days since 1970-01-01. x may have a column for each of
        several inputs.
    budget : int, optional
        Each family gets its largest fit within this many parameters, and is left out if it has none.
        By default each family gets the size at which its BIC is lowest, and the `LAWS` that are defined at
        every point compete too.
    also : iterable, optional
        More rivals: formulas as `fit_model` takes them, or families from `unit_family`. A formula competes
        whatever the budget.
    intercept : bool, default True
        Whether to add a constant to a family that lacks one.
    domain : (float, float), optional
        The interval that the basis is laid over. By default it is the range of x.
    weights : array_like, optional
        One for each point, proportional to 1 / variance. Points of weight 0 are left out.
    log_y : bool, default False
        Whether to fit ln y. Predictions, bands and exports are still of y, and BIC stays comparable.
    loss : {"squared", "absolute", "huber", "max", "logistic"}, default "squared"
        What every fit minimises. "max" has no BIC, so it needs a budget, and ranks by the largest error.
    ridge, smoothing, lasso : float or "auto", default 0
        A penalty for each fixed family that takes it, as in `fit`.
    decay : float or "auto", default 0
        The ridge of adaptive units.
    effort : {"thorough", "live"}, default "thorough"
        How hard an adaptive family is searched. "live" is a quick first answer, at about a tenth of the cost.
    seed : int, default 0
        Fixes the random choices of that search.
    layers : int, default 1
        The hidden layers of adaptive sigmoids and ReLUs.

    Returns
    -------
    list of Fit
        The best comes first, and fits that are not `rankable` come last. If BIC can rank none of them, they
        are ordered by cross-validation. The list has a `plot()`.

    Examples
    --------
    >>> import numpy as np
    >>> import abf_core as abf
    >>> x = np.linspace(0, 1, 101)
    >>> abf.compare(x, np.abs(x - 0.37), budget=5)[0].family
    'adaptive-relu'
    """
    sample = as_dataset(x, y, domain, weights, log_y)
    budget = None if budget is None else as_whole(budget, "budget", 1, 10**9)
    shared = as_settings(
        intercept=intercept,
        loss=loss,
        ridge=ridge,
        smoothing=smoothing,
        lasso=lasso,
        effort=effort,
        seed=seed,
    )
    by_loss = not get_loss(loss).has_likelihood
    if by_loss and budget is None:
        raise InputError(f'The loss "{loss}" has no BIC to choose a size by, so give a budget.')
    fits: dict[str, Fit] = {}
    get_loss(loss).check(sample, shared)
    families = get_families(sample.inputs, as_whole(layers, "layers", 1, MAX_LAYERS))
    for law in LAWS.values() if budget is None and laws_compete(sample, shared) else ():
        with suppress(InputError):
            fits[law.name] = fit_counts(sample, law, [1], settings_for(law, shared))[0]
    for family in (*_as_rivals(also, sample.inputs), *families.values()):
        settings = settings_for(family, shared, decay)
        if family.is_model:
            fits[family.name] = fit_counts(sample, family, [1], settings)[0]
        elif budget is None:
            if family.least_count <= highest_count(family):
                fits[family.name] = _best_fit(sample, family, settings)
        elif count := min(family.largest_count(budget, intercept), family.get_max_count(MAX_PARAMETERS)):
            fits[family.name] = fit_counts(sample, family, [count], settings)[0]
    scores, errors = [Score.of(fit) for fit in fits.values()], None
    if by_loss:
        errors = {score.family: max(score.loss, compute_rounding_level(sample)) for score in scores}
    elif not any(score.rankable for score in scores):
        errors = {
            name: validated_error(sample, f.kind, f.count, f.settings, seed, FORGET)
            for name, f in fits.items()
        }
    return Comparison(fits[score.family] for _, score in ranked(scores, errors))


def laws_compete(sample: Dataset, settings: Settings) -> bool:
    return sample.inputs == 1 and get_loss(settings.loss).has_residual_scale


def _as_rivals(also: Any, inputs: int) -> list[Family]:
    given = also if isinstance(also, Iterable) and not isinstance(also, str) else [also]
    return [get_family(rival if isinstance(rival, Family) else as_model(rival), inputs) for rival in given]


def _best_fit(sample: Dataset, family: Family, settings: Settings) -> Fit:
    memory = new_memory()

    def measure(counts: list[int]) -> list[Score]:
        return [Score.of(fit) for fit in fit_counts(sample, family, counts, settings, memory)]

    score, falling = best_size(list(scores_by_size(sample.n, family, settings, measure)))
    fit = fit_counts(sample, family, [score.count], settings, memory)[0]
    return replace(fit, remarks=(STILL_FALLING,)) if falling else fit


def scores_by_size(
    n: int, family: Family, settings: Settings, measure: Callable[[list[int]], Sequence[Score]]
) -> Iterator[Score]:
    """The scores that it takes to find a family's lowest BIC on n points. `measure` scores some counts."""
    last = last_count(family, most_parameters(n / 2, settings), settings.intercept)
    return search_sizes(family, last, n, settings, measure, [Score.criterion])


def best_size(scores: Sequence[Score], criterion: str = "bic") -> BestSize:
    """Among one family's scores. If none can be ranked it is the smallest."""
    rising = sorted(scores, key=lambda score: score.count)
    found = best(rising, criterion)
    if found is None:
        return BestSize(rising[0], False)
    last = max(score.count for score in scores if not score.oversized)
    return BestSize(found, not found.exact and len(scores) > 1 and still_falling(found.count, last))


def settings_for(family: Family, shared: Settings, decay: Strength = 0.0) -> Settings:
    """The settings that mean the same in every family, as this family can take them."""
    settings = replace(shared, width=None, centres=None, degree=None, knots=None)
    if family.adaptive:
        return replace(settings.without_penalty(), ridge=decay if "ridge" in family.options else 0.0)
    return settings if settings.penalty in family.options else settings.without_penalty()


def ranked(
    scores: Iterable[Score], errors: Mapping[str, float] | None = None, one_budget: bool = True
) -> list[tuple[int | None, Score]]:
    """Scores with their ranks, best first: by BIC, or by the given error of each family.

    Ties share a rank, and keep their order. A wild fit has none, and by BIC nor has an oversized one. Exact
    fits that were given `one_budget` tie by BIC too, although they may leave a parameter or two unspent.
    """
    scores, values, alike = list(scores), dict[Score, float](), dict[tuple[str, int], float]()
    for score in scores:
        value, name = score.criterion(), (score.span, score.count)
        if errors is not None:
            value = math.inf if score.wild else math.log(errors[score.family] + 1e-300)
        elif one_budget and score.exact and score.rankable:
            value, name = min(other.criterion() for other in scores if other.exact), ("exact", 0)
        values[score] = alike.setdefault(name, value) if value < math.inf else math.inf
    ranks = {
        score: 1 + sum(other < value - TIE for other in values.values())
        for score, value in values.items()
        if value < math.inf
    }
    rivals = sorted(ranks, key=lambda score: (ranks[score], score.n_params))
    others = sorted((score for score in scores if score not in ranks), key=lambda s: (s.wild, s.loss))
    return [(ranks.get(score), score) for score in rivals + others]


def best(scores: Iterable[Score], criterion: str = "bic") -> Score | None:
    """The rankable score with the lowest "bic" or "aic", if there is one. A tie goes to the first."""
    rivals = [score for score in scores if score.criterion(criterion) < math.inf]
    lowest = min((getattr(score, criterion) for score in rivals), default=0.0)
    return next((score for score in rivals if getattr(score, criterion) <= lowest + TIE), None)
