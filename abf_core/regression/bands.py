"""What a fit says about its own errors: standard errors, bands, posterior draws and the equivalent kernel."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_number, as_points, as_whole
from ..curves.curve import Curve
from ..data.dataset import Dataset, in_fitted_order
from ..errors import InputError
from ..losses import get_loss
from ..losses.base import Loss
from ..peaks import local_maxima
from ..settings import Settings
from .uncertainty import Uncertainty, values_at


class WithErrors:
    """The part of `Fit` that rests on its `uncertainty`."""

    sample: Dataset
    settings: Settings
    curve: Curve

    @property
    def loss(self) -> Loss:
        """The loss that was minimised."""
        return get_loss(self.settings.loss)

    def _places(self, x: ArrayLike) -> tuple[Array, tuple[int, ...]]:
        """A caller's points as a curve takes them, and the shape of one value for each."""
        points = as_points(in_fitted_order(x, self.sample), inputs := self.sample.inputs)
        return (
            (points.ravel(), points.shape) if inputs == 1 else (points.reshape(-1, inputs), points.shape[:-1])
        )

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """What the errors and the bands are computed from."""
        return Uncertainty(self.sample, self.curve, self.loss)

    @property
    def parameters(self) -> dict[str, float]:
        """The learned numbers by name, in the data's units. `summary` says what each means."""
        return dict(self.uncertainty.estimates.values)

    @property
    def standard_errors(self) -> dict[str, float]:
        """Of the `parameters`: infinite where the points leave one open, and NaN with no point to spare."""
        return dict(self.uncertainty.standard_errors)

    @property
    def covariance(self) -> Array:
        """Of the `parameters`, in their order."""
        return self.uncertainty.covariance.copy()

    @property
    def cautions(self) -> list[str]:
        """Reasons to doubt the standard errors and the bands, in words."""
        return list(self.uncertainty.cautions)

    @property
    def why_no_band(self) -> str | None:
        """The reason, if this fit has no standard errors and no bands."""
        return self.uncertainty.why_none

    def confidence_band(self, x: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
        """Give pointwise limits for the mean curve.

        With a ridge or smoothing they are Wahba's Bayesian limits, which allow for its bias. For a curve
        that is not linear in its parameters they are approximate, and `cautions` says when to doubt them.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.
        level : float, default 0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        lower, upper : ndarray
            The limits, in the shape of x. They are infinite where the points do not determine the curve.

        Raises
        ------
        InputError
            If `why_no_band` gives a reason.
        """
        return self._band(*self._places(x), level, 0.0)

    def prediction_band(self, x: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
        """Give pointwise limits for a new measurement, which adds its own noise to the curve's uncertainty.

        After a weighted fit, a new point is taken to be as precise as its neighbours among the fitted ones.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.
        level : float, default 0.95
            The share of new points that the limits should hold, between 0 and 1.

        Returns
        -------
        lower, upper : ndarray
            The limits, in the shape of x.

        Raises
        ------
        InputError
            If `why_no_band` gives a reason.
        """
        points, shape = self._places(x)
        return self._band(points, shape, level, self.loss.compute_new_point_variances(self.sample, points))

    def posterior_curves(self, x: ArrayLike, n: int = 10, seed: int = 0) -> Array:
        """Draw curves that are as plausible as the points leave them, with a ridge or smoothing as the prior.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.
        n : int, default 10
            How many curves.
        seed : int, default 0
            Fixes the draws.

        Returns
        -------
        ndarray
            A row for each point and a column for each curve.

        Raises
        ------
        InputError
            If `why_no_band` gives a reason.
        """
        if self.why_no_band:
            raise InputError(self.why_no_band)
        points, random = self._places(x)[0], np.random.default_rng(as_whole(seed, "seed", 0, 2**63))
        deviations = self.uncertainty.deviations(points, as_whole(n, "n", 1, 10**6), random)
        return self._reported(self._middle(points)[:, None] + deviations)

    def equivalent_kernel(self, x: ArrayLike) -> Array:
        """Give the weight that each point's y has in the least-squares curve at x.

        For a curve that is not linear in its parameters, it holds for small changes in y.

        Parameters
        ----------
        x : array_like
            The places on the curve.

        Returns
        -------
        ndarray
            A row for each place, and a column for each point in the order given.
        """
        return self.uncertainty.kernel(self._places(x)[0])

    def lebesgue_function(self, x: ArrayLike) -> Array:
        """Give the most that the curve can move at x, if no y moves by more than 1.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        ndarray
            The sums of the `equivalent_kernel`'s sizes, in the shape of x.
        """
        points, shape = self._places(x)
        return self.uncertainty.lebesgue(points).reshape(shape)

    @property
    def lebesgue_constant(self) -> float:
        """The highest value of the `lebesgue_function` on the domain."""
        if self.sample.inputs > 1:
            raise InputError(
                "The Lebesgue constant is found for one input. Use lebesgue_function on your own points."
            )
        grid = self.curve.plot_grid(self.sample.domain, 1025)
        return float(self.lebesgue_function(local_maxima(self.lebesgue_function, grid, 3, 13, most=8)).max())

    def _band(
        self, x: Array, shape: tuple[int, ...], level: float, variances: Array | float
    ) -> tuple[Array, Array]:
        if self.why_no_band:
            raise InputError(self.why_no_band)
        if not 0 < as_number(level, "level") < 1:
            raise InputError(f"level must lie between 0 and 1, not {level}.")
        lower, upper = self.uncertainty.compute_limits(x, level, variances)
        return self._reported(lower.reshape(shape)), self._reported(upper.reshape(shape))

    def _middle(self, x: Array) -> Array:
        return values_at(self.curve.unlinked, x)

    def _reported(self, values: Array) -> Array:
        return self.sample.link.invert(self.curve.link.invert(values))
