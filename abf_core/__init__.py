"""Approximation by fixed and adaptive basis functions, for curves and for densities."""

from .density import Conditional, Density, fit_conditional, fit_density, project_density, true_density
from .errors import InputError
from .expression import parse
from .families import FAMILIES
from .families.laws import LAWS
from .families.shapes import unit_family
from .regression.approximation import approximate
from .regression.fitting import fit, prepare, sweep
from .regression.models import fit_model
from .regression.result import Fit
from .regression.selection import compare
from .regression.validation import cross_validate
from .tables import Table, read_table
from .targets import TARGETS, drawn_function, sample_target
from .version import VERSION as __version__

__all__ = [
    "FAMILIES",
    "LAWS",
    "TARGETS",
    "Conditional",
    "Density",
    "Fit",
    "InputError",
    "Table",
    "__version__",
    "approximate",
    "compare",
    "cross_validate",
    "drawn_function",
    "fit",
    "fit_conditional",
    "fit_density",
    "fit_model",
    "parse",
    "prepare",
    "project_density",
    "read_table",
    "sample_target",
    "sweep",
    "true_density",
    "unit_family",
]
