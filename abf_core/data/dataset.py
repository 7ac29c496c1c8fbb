"""The observations that a curve is fitted to, for any number of inputs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import EPSILON, Array, Box, Domain, as_domain, as_flag, as_floats, as_vector
from ..errors import InputError
from ..memory import fingerprint
from ..words import quote
from .links import IDENTITY, Link, get_response_link

T = TypeVar("T")

SOLVER_ROUNDING = 200 * EPSILON  # relative to y without its offset: the residual of an exact fit
DATA_ROUNDING = 2 * EPSILON  # relative to y as it was given
MAX_INPUTS = 50
MIN_OFFSET_RATIO = 16  # of |y| to the range of y, above which the offset is removed before solving


@dataclass(frozen=True, eq=False)
class Dataset:
    """Validated observations, in the caller's row order.

    Attributes
    ----------
    X : ndarray of shape (n, input count)
    y : ndarray of shape (n,)
        On the scale of the fit, so `link` has been applied.
    box : tuple of intervals
        The domain of each input.
    weights : ndarray of shape (n,), optional
        Positive inverse variances.
    link : Link
    function : callable, optional
        The function that the rows sample, if the fit is to the whole domain.
    names : tuple of str
        The column names of X, if the caller's had any.
    """

    X: Array
    y: Array
    box: Box
    weights: Array | None = None
    link: Link = IDENTITY
    function: Callable[[Array], Array] | None = None
    names: tuple[str, ...] = ()
    _derived_cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def inputs(self) -> int:
        return len(self.box)

    @property
    def x(self) -> Array:
        """X as a curve takes it: a vector for one input, and otherwise the matrix."""
        return self.X[:, 0] if len(self.box) == 1 else self.X

    @property
    def domain(self) -> Domain:
        """The domain of the first input."""
        return self.box[0]

    @cached_property
    def row_weights(self) -> Array:
        """The weights, or ones if there are none."""
        return np.ones(self.n) if self.weights is None else self.weights

    @cached_property
    def mass(self) -> float:
        """The total weight."""
        return self.n if self.weights is None else float(self.weights.sum())

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint((self.X, self.y, self.box, self.weights, self.link, bool(self.function)))

    def get_derived(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Return `compute(self, *arguments)`, computed once and shared by all fits to this dataset."""
        key = (compute, *arguments)
        if key not in self._derived_cache:
            self._derived_cache[key] = compute(self, *arguments)
        return self._derived_cache[key]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived_cache": {}}

    @cached_property
    def _sorted(self) -> "Dataset | None":
        first, *others = self.X.T
        if (first[1:] > first[:-1]).all():
            return None
        order = np.argsort(first)
        if not np.diff(first[order]).all():
            order = np.lexsort([self.row_weights, self.y, *others, first])
        return self.take(order)

    @property
    def ordered(self) -> "Dataset":
        """The rows sorted by x and then y, so that no result depends on the caller's row order."""
        return self._sorted or self

    @cached_property
    def total_squares(self) -> float:
        """The weighted sum of y²."""
        return self.sum_of_squares(self.y)

    @cached_property
    def offset(self) -> float:
        """The midrange of y if it is large compared with the range of y, and otherwise 0."""
        low = float(self.y.min())
        high = float(self.y.max())
        return (low + high) / 2 if abs(low) > MIN_OFFSET_RATIO * (high - low) else 0.0

    @cached_property
    def centred(self) -> "Dataset":
        return Dataset(self.X, self.y - self.offset, self.box, self.weights)

    @cached_property
    def exact_sse(self) -> float:
        """The highest SSE that rounding error alone explains."""
        centred_squares = self.centred.total_squares if self.offset else self.total_squares
        return max(SOLVER_ROUNDING**2 * centred_squares, DATA_ROUNDING**2 * self.total_squares, 1e-300)

    def standardised(self, residuals: Array) -> Array:
        """Multiply residuals, or the rows of a design matrix, by the square roots of the weights."""
        return residuals if self.weights is None else (residuals.T * np.sqrt(self.weights)).T

    def sum_of_squares(self, residuals: Array) -> float:
        return float(residuals @ (residuals if self.weights is None else self.weights * residuals))

    def take(self, rows: np.ndarray | slice) -> "Dataset":
        weights = None if self.weights is None else self.weights[rows]
        return Dataset(self.X[rows], self.y[rows], self.box, weights, self.link, None, self.names)

    def sample_function(self, x: Array) -> "Dataset":
        """Return `function` at those of the points x where it is finite."""
        assert self.function
        with np.errstate(all="ignore"):
            y = self.function(x)
        return replace(self, X=x[:, None], y=y, weights=None).take(np.isfinite(y))


def as_dataset(
    x: ArrayLike,
    y: ArrayLike,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    log_y: bool = False,
) -> Dataset:
    """Validate and copy a caller's observations. Rows of weight zero are left out."""
    inputs, names = _as_inputs(x)
    targets = as_vector(y, "y").copy()
    if len(inputs) != len(targets):
        unit = "rows" if inputs.ndim > 1 else "values"
        raise InputError(f"x has {len(inputs):,} {unit} and y has {len(targets):,}. They must pair up.")
    row_weights = None
    if weights is not None:
        row_weights = as_vector(weights, "weights")
        if len(row_weights) != len(inputs):
            raise InputError(f"There are {len(row_weights):,} weights for {len(inputs):,} points.")
        if row_weights.min() < 0 or row_weights.max() == 0:
            raise InputError("weights must not be negative, and at least one must be above 0.")
        inputs, targets, row_weights = (column[row_weights > 0] for column in (inputs, targets, row_weights))
    box = _as_box(inputs, domain, names)
    link = get_response_link(as_flag(log_y, "log_y"))
    targets, row_weights = link.transform_observations(inputs, targets, row_weights)
    return Dataset(inputs.reshape(len(targets), -1), targets, box, row_weights, link, None, names)


def _as_inputs(x: Any) -> tuple[Array, tuple[str, ...]]:
    """One column as a vector, or several as a matrix, with a data frame's names for them."""
    names = tuple(map(str, getattr(x, "columns", ())))
    if len(names) > 1:
        columns = [np.asarray(x[name]) for name in x.columns]
    elif (array := as_floats(x, "x")).ndim == 2 and array.shape[1] > 1:
        columns = list(array.T)
    else:
        return as_vector(array, "x").copy(), ()
    if len(columns) > MAX_INPUTS:
        raise InputError(f"x has {len(columns):,} columns, and a fit takes up to {MAX_INPUTS} inputs.")
    return np.column_stack([as_vector(column, _input(names, k)) for k, column in enumerate(columns)]), names


def _input(names: tuple[str, ...], k: int) -> str:
    return f"The input {quote(names[k]) if names else f'x_{k + 1}'}"


def _as_box(x: Array, domain: Any, names: tuple[str, ...]) -> Box:
    if x.ndim == 1:
        if domain is None and x.min() == x.max():
            raise InputError(f"Every x is {x[0]:g}. A curve needs at least two distinct values of x.")
        return ((float(x.min()), float(x.max())) if domain is None else as_domain(domain),)
    ranges = tuple(zip(x.min(axis=0).tolist(), x.max(axis=0).tolist(), strict=True))
    for k, (low, high) in enumerate(ranges if domain is None else ()):
        if low == high:
            raise InputError(
                f"{_input(names, k)} is {low:g} in every row, so it tells nothing. Leave it out."
            )
    if domain is None:
        return ranges
    if (ends := as_floats(domain, "The domain")).shape not in ((2,), (len(ranges), 2)):
        raise InputError(f"The domain must be one interval, or one for each of the {len(ranges)} inputs.")
    return tuple(map(as_domain, np.broadcast_to(ends, (len(ranges), 2))))


def in_fitted_order(x: Any, sample: Dataset) -> Any:
    """A data frame's columns by the names that they had in the fit. Anything else as it is."""
    given = {str(name): name for name in getattr(x, "columns", ())}
    if not (given and sample.names):
        return x
    if missing := [name for name in sample.names if name not in given]:
        raise InputError(f"The input {quote(missing[0])} is missing: the fit was made with that column.")
    return np.column_stack(
        [as_floats(np.asarray(x[given[name]]), f"The input {quote(name)}") for name in sample.names]
    )
