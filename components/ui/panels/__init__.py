"""The cards of the page, in a folder for each subject. A new panel is one file and one line of `PANELS`."""

from dataclasses import replace

from . import equation, galleries
from .base import Panel
from .densities import coefficients, conditional, convergence, levels
from .densities import comparison as density_comparison
from .densities import exports as density_exports
from .fitting import comparison, errors, exports, fan, generalisation, sizes
from .geometry import gram, gram_schmidt, legal, projection, weights
from .learning import essay, hand, minima, network, replay
from .sharing import data, share
from .surfaces import curse, relief, training
from .surfaces import exports as surface_exports
from .theory import double_descent, kernel, learning_curve, path, rates
from .widgets import for_values


def _of_values(panel: Panel) -> Panel:
    return replace(panel, draw=for_values(panel.draw))


PANELS: list[Panel] = [
    equation.FUNCTION_PANEL,
    equation.DENSITY_PANEL,
    errors.PANEL,
    training.PANEL,
    comparison.PANEL,
    sizes.PANEL,
    density_comparison.PANEL,
    coefficients.PANEL,
    levels.PANEL,
    convergence.PANEL,
    conditional.PANEL,
    network.PANEL,
    replay.PANEL,
    _of_values(minima.PANEL),
    _of_values(hand.PANEL),
    essay.PANEL,
    _of_values(generalisation.PANEL),
    _of_values(fan.PANEL),
    _of_values(path.PANEL),
    _of_values(learning_curve.PANEL),
    _of_values(rates.PANEL),
    _of_values(kernel.PANEL),
    _of_values(double_descent.PANEL),
    _of_values(projection.PANEL),
    gram_schmidt.PANEL,
    _of_values(gram.FUNCTION_PANEL),
    gram.DENSITY_PANEL,
    _of_values(weights.FUNCTION_PANEL),
    weights.DENSITY_PANEL,
    legal.PANEL,
    curse.PANEL,
    relief.PANEL,
    data.PANEL,
    surface_exports.PANEL,
    exports.PANEL,
    density_exports.PANEL,
    share.PANEL,
    galleries.TARGETS,
    galleries.FAMILIES,
]
