"""The finished fit."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Box, Domain
from ..curves.basis import Basis
from ..curves.curve import Curve, compute_residuals
from ..curves.weighted_sum import WeightedSum
from ..data.dataset import Dataset
from ..errors import InputError, public
from ..export import Exportable
from ..export.steps import inlined
from ..families.base import Family
from ..losses.maximum import find_error_peaks
from ..settings import Settings
from . import reports
from .bands import WithErrors
from .uncertainty import values_at
from .wildness import Excursion, wild_excursion

NOT_CONVERGED = (
    "The fit did not converge: the optimiser reached its iteration limit, or values at which the model is "
    "undefined or too large, while the loss was still falling."
)


@public
@dataclass(frozen=True, eq=False, repr=False)
class Fit(WithErrors, Exportable):
    """A fitted curve with its figures of merit, as `fit`, `fit_model`, `sweep` and `compare` return it.

    Attributes
    ----------
    sample : Sample
        The points that were fitted.
    kind : Family
        The family. `family` is its name.
    count : int
        The number of functions or units.
    settings : Settings
        The options of the fit.
    curve : Curve
        The function itself.
    remarks : tuple of str
        What there is to say about how this fit was chosen. `notes` includes them.

    Examples
    --------
    >>> import abf_core as abf
    >>> line = abf.fit([0, 1, 2, 3], [1, 3, 5, 7], "monomial", 2)
    >>> line.predict([10]).round(6), line.exact
    (array([21.]), True)
    """

    sample: Dataset
    kind: Family
    count: int
    settings: Settings
    curve: Curve
    remarks: tuple[str, ...] = ()  # on how the fit was chosen

    @property
    def family(self) -> str:
        """The family's name, as `fit` takes it."""
        return self.kind.name

    @property
    def title(self) -> str:
        """The family and its size, for a reader."""
        return self.kind.title(self.count)

    @property
    def basis(self) -> Basis:
        """The functions that `coefficients` multiply, for a curve that is a weighted sum."""
        if not isinstance(curve := self.curve.unlinked, WeightedSum):
            raise InputError(f"A fit of {self.kind.label} is not a weighted sum of basis functions.")
        return curve.basis

    @property
    def coefficients(self) -> Array:
        """The basis functions' weights in y's units, the constant first."""
        return next(iter(self.curve.columns().values()))

    @property
    def centres(self) -> Array | None:
        """The units' centres, for a family that has them."""
        return self._of_units("centre")

    @property
    def widths(self) -> Array | None:
        """The units' widths or periods. A negative one marks a unit that faces left."""
        return self._of_units("width", "facing")

    def _of_units(self, *names: str) -> Array | None:
        columns = (column for name, column in self.curve.columns().items() if name in names)
        return next((column[~np.isnan(column)] for column in columns), None)

    def predict(self, x: ArrayLike) -> Array:
        """Evaluate the curve.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate. For several inputs it has a column for each.

        Returns
        -------
        ndarray
            The curve's value at each point. Under the logistic loss it is the probability of class 1.
        """
        return self.sample.link.invert(self.fitted(x))

    def fitted(self, x: ArrayLike) -> Array:
        """The curve on the scale of the fit: ln y if that was fitted, and otherwise as `predict` gives it."""
        points, shape = self._places(x)
        return values_at(self.curve, points).reshape(shape)

    def components(self, x: ArrayLike) -> Array:
        """Evaluate each basis function times its weight.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        ndarray
            A row for each point and a column for each function. A row sums to the curve's value, or for
            two classes to the log-odds.
        """
        return self.curve.components(self._places(x)[0])

    @cached_property
    def residuals(self) -> Array:
        """y minus the curve on the scale of the fit, in the order of the rows given."""
        return self.sample.y - self.fitted(self.sample.x)

    @property
    def sse(self) -> float:
        """The sum of squared errors, weighted if the points are."""
        return self.curve.sse

    @cached_property
    def loss_value(self) -> float:
        """The SSE, the sum of absolute errors, the noise's size under Huber's loss, or the largest error."""
        return self.loss.compute_value(self.sample, self.curve)

    @property
    def max_error(self) -> float:
        """The largest error at the points or, after `approximate`, anywhere in the domain."""
        points = self.sample if self.sample.function is None else self._peaks
        return float(np.abs(points.y - self.fitted(points.x)).max())

    @property
    def worst_points(self) -> Array:
        """The x at which the (weighted) error peaks within 1% of its largest. A minimax fit has many."""
        return self.worst_sample.x

    @property
    def worst_sample(self) -> Dataset:
        """The `worst_points`, with their y."""
        sizes = np.abs(compute_residuals(self._peaks, self.curve))
        return self._peaks.take(sizes >= 0.99 * sizes.max())

    @cached_property
    def _peaks(self) -> Dataset:
        return find_error_peaks(self.sample, self.curve)

    @property
    def strength(self) -> float:
        """That of the penalty, as it was given or chosen, or 0 without one."""
        return self.curve.penalty.strength if self.curve.penalty else 0.0

    @property
    def has_likelihood(self) -> bool:
        """Whether it explains noisy points, and so has a BIC and errors."""
        return self.loss.has_likelihood and self.sample.function is None

    @property
    def rmse(self) -> float:
        """The root of the (weighted) mean squared error."""
        return math.sqrt(self.sse / self.sample.mass)

    @property
    def r_squared(self) -> float:
        """The share of y's variance that the curve explains; NaN for a constant y."""
        sample = self.sample
        total = sample.sum_of_squares(sample.y - np.average(sample.y, weights=sample.weights))
        return 1 - self.sse / total if total > self.sample.exact_sse else math.nan

    @property
    def accuracy(self) -> float:
        """Under the logistic loss, the (weighted) share of the points that get their own class. Else NaN."""
        return self.loss.compute_accuracy(self.sample, self.residuals)

    @property
    def converged(self) -> bool:
        """Whether the optimiser reached a minimum. If not, `notes` say so."""
        return self.curve.convergence.converged

    @property
    def iteration_count(self) -> int:
        """The iterations of the descent that led to this fit. It is 0 for a direct solution."""
        return self.curve.convergence.iteration_count

    @property
    def x_origin(self) -> float:
        """0, unless a model's `parameters` can only be stated for x - x_origin, as on dates."""
        return self.curve.x_origin

    @property
    def exact(self) -> bool:
        """Whether only rounding error is left."""
        return self.sse <= self.sample.exact_sse

    @property
    def n_params(self) -> int:
        """Every learned number of the curve, centres and widths included."""
        return self.curve.n_params

    @property
    def effective_params(self) -> float:
        """What BIC and AIC charge for: `n_params`, or under a penalty the trace of the hat matrix."""
        return self.curve.effective_params

    @property
    def log_likelihood(self) -> float:
        """Under the noise that suits the loss, at its best size; NaN with no residual degrees of freedom."""
        if not self.has_likelihood:
            return math.nan
        log_jacobian = self.sample.link.compute_log_jacobian(self.sample.y)
        return self.loss.compute_log_likelihood(self.sample, self.curve) + log_jacobian

    @cached_property
    def bic(self) -> float:
        """-2 ln L + (parameters + 1) ln n, as R's `BIC(lm(...))`. Lower is better."""
        return self.loss.compute_bic(self.sample, self.curve) if self.has_likelihood else math.nan

    @property
    def aic(self) -> float:
        """-2 ln L + 2 (parameters + 1). Lower is better."""
        return self.loss.compute_aic(self.sample, self.curve) if self.has_likelihood else math.nan

    @property
    def rankable(self) -> bool:
        """Whether BIC, or else the loss, may rank this fit. If not, `notes` say why."""
        return not self.oversized and self.wild is None

    @property
    def oversized(self) -> bool:
        """BIC collapses as a fit nears interpolation, so only fits of at most n/2 parameters compete."""
        return self.has_likelihood and self.effective_params > self.sample.n / 2

    @cached_property
    def wild(self) -> Excursion | None:
        """Where the curve runs wild between the points, if it does."""
        return wild_excursion(self.sample, self.curve)

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures should know, in words."""
        notes = self.curve.notes(self.sample) + self.loss.get_notes(self.sample, self.curve)
        if not self.converged:
            notes.insert(0, NOT_CONVERGED)
        elif self.kind.is_model:
            notes += self.cautions
        if self.wild:
            reach, low, high = map(_figure, (self.wild.y, self.sample.y.min(), self.sample.y.max()))
            notes.append(
                f"The fit runs wild between the points, so it is not ranked: it reaches {reach}, "
                f"for data from {low} to {high}."
            )
        if self.has_likelihood and math.isnan(self.bic):
            notes.append("No residual degrees of freedom are left, so BIC is undefined.")
        elif self.oversized:
            notes.append(
                "With more parameters than half the points BIC collapses, so this fit is not ranked."
            )
        return [*notes, *self.remarks]

    @property
    def domain(self) -> Domain:
        """The interval on which the curve was fitted."""
        return self.sample.domain

    @property
    def box(self) -> Box:
        """The same for each input."""
        return self.sample.box

    def expression_text(self) -> str:
        """The whole curve in the grammar of `parse`, at any length."""
        return inlined(self.expression_steps())

    def expression_steps(self) -> dict[str, str]:
        """The same as named formulas, of which each may use those before it. The last is y."""
        return self.curve.steps() | {"y": self.curve.format_response(self.sample.link)}

    def summary(self) -> str:
        """The equation, the figures of merit, and every parameter with its error, as plain text."""
        return reports.summary(self)

    def plot(self) -> Any:
        """A Plotly figure of the points, the curve and its 95% confidence band.

        For several inputs it shows the predicted values against the actual ones.
        """
        return reports.figure([self])

    def _repr_html_(self) -> str:
        return reports.fit_table(self)

    def __repr__(self) -> str:
        return (
            f"Fit(family={self.family!r}, count={self.count}, n_params={self.n_params}, "
            f"sse={self.sse:.6g}, bic={self.bic:.2f})"
        )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"
