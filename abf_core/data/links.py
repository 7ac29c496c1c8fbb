"""Link functions: the map from what was measured to the scale on which a curve is fitted."""

import numpy as np
from scipy.special import expit, logit

from ..arrays import Array
from ..errors import InputError


class Link:
    """The identity link, and the base class of the others."""

    constant_name = "IDENTITY"
    function_name = ""  # in the grammar of `parse`
    inverse_name = ""

    @property
    def fingerprint(self) -> str:
        return self.constant_name

    def __reduce__(self) -> str:
        return self.constant_name  # so that an unpickled link is the same object

    def apply(self, y: Array) -> Array:
        """Map measured values to the scale of the fit."""
        return y

    def invert(self, values: Array) -> Array:
        """Map values on the scale of the fit to the units of what was measured."""
        return values

    def transform_observations(self, x: Array, y: Array, weights: Array | None) -> tuple[Array, Array | None]:
        """Return y and its inverse variances on the scale of the fit. `x` serves the error messages."""
        return y, weights

    def compute_log_jacobian(self, linked_y: Array) -> float:
        """Return the term that turns a log-likelihood of `linked_y` into one of what was measured."""
        return 0.0

    def format_link(self, formula: str) -> str:
        """Return the formula of the link applied to `formula`."""
        return f"{self.function_name}({formula})" if self.function_name else formula

    def format_inverse(self, formula: str) -> str:
        """Return the formula of the inverse link applied to `formula`."""
        return f"{self.inverse_name}({formula})" if self.inverse_name else formula

    def format_response(self) -> str:
        """Return the name of the fitted quantity, such as "ln y"."""
        return f"{self.function_name} y".strip()


class LogLink(Link):
    """The natural logarithm, for noise that is proportional to y."""

    constant_name = "LOG"
    function_name = "ln"
    inverse_name = "exp"

    def apply(self, y: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.log(y)

    def invert(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(values)

    def transform_observations(self, x: Array, y: Array, weights: Array | None) -> tuple[Array, Array | None]:
        if y.min() <= 0:
            location = f"x = {x[y.argmin()]:g}" if x.ndim == 1 else f"row {y.argmin()}"
            raise InputError(f"Fitting ln y needs every y above 0, but it is {y.min():g} at {location}.")
        return np.log(y), None if weights is None else weights * y**2

    def compute_log_jacobian(self, linked_y: Array) -> float:
        return -float(linked_y.sum())


class LogitLink(Link):
    """The log-odds of a probability."""

    constant_name = "LOGIT"
    function_name = "logit"
    inverse_name = "sigmoid"

    def apply(self, y: Array) -> Array:
        return logit(y)

    def invert(self, values: Array) -> Array:
        return expit(values)


IDENTITY = Link()
LOG = LogLink()
LOGIT = LogitLink()


def get_response_link(log_y: bool) -> Link:
    """Return the link that the option `log_y` selects."""
    return LOG if log_y else IDENTITY
