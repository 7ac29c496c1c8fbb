"""scikit-learn estimators, for pipelines and grid searches. They need the `sklearn` extra."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, check_random_state, validate_data

from .arrays import Array
from .density import fit_density
from .errors import InputError
from .families.base import Family
from .regression.fitting import fit
from .regression.models import fit_model
from .regression.result import Fit
from .settings import Strength


class _BasisEstimator(BaseEstimator):
    def _fitted(self, X: Array, y: Array, sample_weight: Any, **options: Any) -> Fit:
        """Inputs that never change are left out, as a fold or a filter may well produce one."""
        weights = (
            None
            if sample_weight is None
            else _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        )
        X = X.astype(float, copy=False)
        self.inputs_ = np.flatnonzero(
            np.ptp(X if weights is None else X[weights >= weights.max() * 1e-300], axis=0)
        )
        if not len(self.inputs_):
            raise InputError(
                f"Every input is the same in all {len(X)} sample(s), so there is nothing to fit."
            )
        x, options = X[:, self.inputs_], self.get_params(deep=False) | options
        if np.shape(options["domain"]) == (X.shape[1], 2):
            options["domain"] = np.asarray(options["domain"])[self.inputs_].squeeze()
        if model := options.pop("model"):
            return fit_model(x, y, model, weights=weights, loss=options["loss"], seed=options["seed"])
        return fit(x, y, weights=weights, **options)

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        x = _validated(self, X, reset=False)[:, self.inputs_]
        return x[:, 0] if len(self.inputs_) == 1 else x


class BasisRegressor(RegressorMixin, _BasisEstimator):
    """A curve of one input, or a surface of several.

    Parameters
    ----------
    family, count, layers, width, intercept, domain, loss, ridge, smoothing, lasso, effort, seed
        As in `abf_core.fit`.
    model : str, optional
        A formula or a law's name, as in `abf_core.fit_model`. If it is given, it takes the family's place.

    Attributes
    ----------
    fit_ : Fit
        The result, with its parameters, bands and exports.
    inputs_ : ndarray
        The columns of X that it uses: those that vary.

    Examples
    --------
    >>> from abf_core.estimators import BasisRegressor
    >>> BasisRegressor("legendre", 2).fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(6)
    array([7.])
    """

    def __init__(
        self,
        family: str | Family = "adaptive-sigmoid",
        count: int = 7,
        *,
        model: str | None = None,
        layers: int = 1,
        width: float | None = None,
        intercept: bool = True,
        domain: ArrayLike | None = None,
        loss: str = "squared",
        ridge: Strength = 0.0,
        smoothing: Strength = 0.0,
        lasso: Strength = 0.0,
        effort: str = "thorough",
        seed: int = 0,
    ) -> None:
        self.family, self.count, self.model, self.width = family, count, model, width
        self.intercept, self.domain, self.effort, self.seed = intercept, domain, effort, seed
        self.layers = layers
        self.loss, self.ridge, self.smoothing, self.lasso = loss, ridge, smoothing, lasso

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit, with weights proportional to 1 / variance."""
        inputs, outputs = _validated(self, X, y, y_numeric=True)
        self.fit_ = self._fitted(inputs, outputs, sample_weight)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The fit at each row of X."""
        x = self._inputs(X)
        return self.fit_.predict(x)


class BasisClassifier(ClassifierMixin, _BasisEstimator):
    """Two classes, with any labels, told apart under the logistic loss.

    Parameters
    ----------
    family, count, layers, width, intercept, domain, ridge, smoothing, lasso, effort, seed
        As in `abf_core.fit`.
    model : str, optional
        A formula for the log-odds in one input. If it is given, it takes the family's place.

    Attributes
    ----------
    classes_ : ndarray
        The two labels.
    fit_ : Fit
        The probability of the second, with its parameters, bands and exports.
    inputs_ : ndarray
        The columns of X that it uses: those that vary.

    Examples
    --------
    >>> from abf_core.estimators import BasisClassifier
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "other", "other", "same"]
    >>> BasisClassifier("bspline", 4).fit(X, y).predict([[0.9, 0.1]]).tolist()
    ['other']
    """

    def __init__(
        self,
        family: str | Family = "adaptive-sigmoid",
        count: int = 7,
        *,
        model: str | None = None,
        layers: int = 1,
        width: float | None = None,
        intercept: bool = True,
        domain: ArrayLike | None = None,
        ridge: Strength = 0.0,
        smoothing: Strength = 0.0,
        lasso: Strength = 0.0,
        effort: str = "thorough",
        seed: int = 0,
    ) -> None:
        self.family, self.count, self.model, self.layers, self.width = family, count, model, layers, width
        self.intercept, self.domain, self.effort, self.seed = intercept, domain, effort, seed
        self.ridge, self.smoothing, self.lasso = ridge, smoothing, lasso

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit. A point's weight is how many times it counts."""
        inputs, labels = _validated(self, X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            classes = "1 class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported, but y has {classes}.")
        self.fit_ = self._fitted(inputs, codes.astype(float), sample_weight, loss="logistic")
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of the second class at each row of X."""
        x = self._inputs(X)
        return self.fit_.curve.unlinked(x.astype(float))

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each class, with a column for each."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class at each row of X."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]


class MoTBFDensity(DensityMixin, BaseEstimator):
    """The density of one variable.

    It is zero outside its domain, which by default reaches only a little beyond the sample. For a held-out
    score that is always finite, give a `domain` that holds all the data.

    Parameters
    ----------
    basis, level, pieces, domain, method, average, bandwidth
        As in `abf_core.fit_density`.

    Attributes
    ----------
    density_ : Density
        The result, with its cdf, quantiles and exports.

    Examples
    --------
    >>> from abf_core.estimators import MoTBFDensity
    >>> MoTBFDensity(level=0, domain=(0, 1)).fit([[0.2], [0.5], [0.9]]).score([[0.4]])
    0.0
    """

    def __init__(
        self,
        basis: str | None = "polynomial",
        level: int | None = None,
        *,
        pieces: Any = None,
        domain: ArrayLike | None = None,
        method: str = "ml",
        average: bool = True,
        bandwidth: float | None = None,
    ) -> None:
        self.basis, self.level, self.pieces, self.domain = basis, level, pieces, domain
        self.method, self.average, self.bandwidth = method, average, bandwidth

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Learn from one column X."""
        self.density_ = fit_density(_column(self, X, reset=True), **self.get_params(deep=False))
        return self

    def score_samples(self, X: ArrayLike) -> Array:
        """The logarithm of the density at each row of X."""
        check_is_fitted(self)
        return self.density_.log_pdf(_column(self, X))

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The log-likelihood of all the rows of X."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draws, as one column."""
        check_is_fitted(self)
        return self.density_.quantile(check_random_state(random_state).random_sample((n_samples, 1)))


def _validated(estimator: BaseEstimator, *data: Any, **options: Any) -> Any:
    try:
        return validate_data(estimator, *data, **options)
    except ValueError as error:
        raise InputError(str(error)) from None


def _column(estimator: BaseEstimator, X: Any, reset: bool = False) -> Array:
    columns = _validated(estimator, np.reshape(np.asarray(X), (-1, 1)) if np.ndim(X) == 1 else X, reset=reset)
    if columns.shape[1] != 1:
        raise InputError(f"{type(estimator).__name__} takes one input, but X has {columns.shape[1]} columns.")
    return columns[:, 0]
