"""Densities as mixtures of truncated basis functions (MoTBFs): projected, learned and conditional."""

from .conditional.examples import CONDITIONAL_TARGETS, ConditionalTarget
from .conditional.fitting import fit_conditional
from .conditional.result import Conditional
from .known.projection import project_density
from .known.truth import DENSITY_TARGETS, DensityTarget, Truth, true_density
from .learning.baselines import Gaussian, fit_gaussian, fit_histogram
from .learning.fitting import fit_density, fit_levels
from .model.bases import DENSITY_BASES, MAX_LEVEL, DensityBasis
from .model.estimate import Estimate
from .model.motbf import Density
from .model.piece import Piece
from .observed.kernel import KernelEstimate, fit_kernel, silverman_bandwidth
from .optimisation.splits import MAX_PIECES
from .scores import held_out_log_likelihood, hold_out, kde_route_gap, kl_divergence, l2_distance

__all__ = [
    "CONDITIONAL_TARGETS",
    "DENSITY_BASES",
    "DENSITY_TARGETS",
    "MAX_LEVEL",
    "MAX_PIECES",
    "Conditional",
    "ConditionalTarget",
    "Density",
    "DensityBasis",
    "DensityTarget",
    "Estimate",
    "Gaussian",
    "KernelEstimate",
    "Piece",
    "Truth",
    "fit_conditional",
    "fit_density",
    "fit_gaussian",
    "fit_histogram",
    "fit_kernel",
    "fit_levels",
    "held_out_log_likelihood",
    "hold_out",
    "kde_route_gap",
    "kl_divergence",
    "l2_distance",
    "project_density",
    "silverman_bandwidth",
    "true_density",
]
