"""The registry of basis families, for any number of inputs. A new family is one file and one line here."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from ..arrays import as_whole
from ..errors import InputError
from ..words import in_words, plural
from . import (
    bspline,
    exponential,
    fourier,
    free_knots,
    gaussian,
    haar,
    polynomial,
    rational,
    relu,
    sigmoid,
    sinusoid,
    step,
)
from .base import Family
from .laws import LAWS
from .multivariate import features, products, trees
from .network import MAX_LAYERS


class Entry(NamedTuple):
    """A family of one input, if it has that form, and the function that creates it for several inputs.

    Without that function, the family's own `get_variant` decides.
    """

    univariate: Family | None
    create_multivariate: Callable[[int], Family] | None = None


REGISTRY = (
    Entry(step.STEP),
    Entry(haar.HAAR),
    Entry(relu.RELU),
    Entry(bspline.BSPLINE, products.tensor_splines),
    Entry(sigmoid.SIGMOID),
    Entry(gaussian.GAUSSIAN, products.gaussian_grid),
    Entry(None, products.additive_splines),
    Entry(polynomial.MONOMIAL),
    Entry(polynomial.LEGENDRE, products.polynomials),
    Entry(polynomial.CHEBYSHEV),
    Entry(fourier.FOURIER),
    Entry(fourier.COSINE, products.cosines),
    Entry(exponential.EXPONENTIAL),
    Entry(None, features.random_sigmoids),
    Entry(None, features.random_relus),
    Entry(step.ADAPTIVE_STEP, trees.stumps),
    Entry(None, trees.tree),
    Entry(relu.ADAPTIVE_RELU),
    Entry(sigmoid.ADAPTIVE_SIGMOID),
    Entry(gaussian.ADAPTIVE_GAUSSIAN, gaussian.create_radial_network),
    Entry(sinusoid.ADAPTIVE_SINUSOID),
    Entry(free_knots.ADAPTIVE_SPLINE),
    Entry(rational.RATIONAL),
)
FAMILIES: dict[str, Family] = {
    entry.univariate.name: entry.univariate for entry in REGISTRY if entry.univariate
}


def get_families(inputs: int, layers: int = 1) -> dict[str, Family]:
    """Return the families that compete on so many inputs. The networks among them have so many layers."""
    return FAMILIES if (inputs, layers) == (1, 1) else _create_families(inputs, layers)


@cache
def _create_families(inputs: int, layers: int) -> dict[str, Family]:
    families = (
        create(inputs) if inputs > 1 and create else family and family.get_variant(inputs, layers)
        for family, create in REGISTRY
    )
    return {family.name: family for family in families if family}


def get_family(name: object, inputs: int = 1, layers: int = 1) -> Family:
    """Return a family or a law for so many inputs and layers, given its name or any of its variants."""
    layers = as_whole(layers, "layers", 1, MAX_LAYERS)
    families = get_families(inputs, layers)
    family = name.get_variant(inputs, layers) if isinstance(name, Family) else None
    key = name.name if isinstance(name, Family) else name
    if family is None and isinstance(key, str):
        family = families.get(key) or (LAWS.get(key) if inputs == 1 else None)
    if family and family.layers != layers:
        deep_names = in_words([f'"{other.name}"' for other in families.values() if other.can_deepen])
        raise InputError(f'The family "{key}" has no layers. {deep_names} do.')
    if family:
        return family
    shown = str(key)[:40]
    choices = f"For {plural(inputs, 'input')} the families are {', '.join(families)}."
    if isinstance(name, Family) or shown in (*FAMILIES, *LAWS, *get_families(2)):
        layer_text = f" and {layers} layers" if layers > 1 else ""
        raise InputError(f'"{shown}" cannot take {plural(inputs, "input")}{layer_text}. {choices}')
    matches = get_close_matches(shown.lower(), [*families, *LAWS], n=1)
    raise InputError(
        f'There is no family "{shown}". ' + (f'Did you mean "{matches[0]}"?' if matches else choices)
    )
