"""How close an estimate is to the truth, to new points, or to another estimate."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_vector, as_whole
from ..errors import InputError, public
from ..memory import Memory, new_memory
from ..quadrature import gauss_panels
from .known.quadrature import ORDER, panel_edges
from .known.truth import Truth
from .learning.fitting import as_learner, learn_density
from .model.bases import MAX_LEVEL
from .model.estimate import Estimate
from .model.motbf import Density, uniforms
from .observed.sample import Observations, as_observations


@public
def kl_divergence(truth: Truth | Density, estimate: Estimate) -> float:
    """Measure the Kullback-Leibler divergence from a true density to an estimate.

    Parameters
    ----------
    truth : Truth or Density
        The density f to measure from, such as `true_density` returns.
    estimate : Estimate
        The density g to measure.

    Returns
    -------
    float
        ∫ f ln(f / g), in nats. It is infinite unless g is positive wherever f is.

    Examples
    --------
    >>> import abf_core as abf
    >>> ramp = abf.true_density("x", (0, 1))
    >>> round(abf.density.kl_divergence(ramp, abf.project_density(ramp, level=0)), 4)  # ln 2 - 1/2
    0.1931
    """
    x, widths = _nodes(truth, estimate)
    f = truth.pdf(x)
    x, widths, f = x[f > 0], widths[f > 0], f[f > 0]
    log_g = estimate.log_pdf(x)
    return max(float(widths * f @ (np.log(f) - log_g)), 0.0) if np.isfinite(log_g).all() else np.inf


@public
def l2_distance(truth: Truth | Density, estimate: Estimate) -> float:
    """Measure the L2 distance between a true density and an estimate.

    Parameters
    ----------
    truth : Truth or Density
        The density f to measure from, such as `true_density` returns.
    estimate : Estimate
        The density g to measure.

    Returns
    -------
    float
        √∫ (f - g)², over the domain of f.

    Examples
    --------
    >>> import abf_core as abf
    >>> ramp = abf.true_density("x", (0, 1))
    >>> round(abf.density.l2_distance(ramp, abf.project_density(ramp, level=0)), 4)  # 1/√3
    0.5774
    """
    x, widths = _nodes(truth, estimate)
    return float(np.hypot.reduce(np.sqrt(widths) * (truth.pdf(x) - estimate.pdf(x))))


@public
def held_out_log_likelihood(estimate: Estimate, points: ArrayLike) -> float:
    """Score an estimate on points that it has not seen.

    Parameters
    ----------
    estimate : Estimate
        Any fitted density.
    points : array_like
        The unseen values.

    Returns
    -------
    float
        Their mean log density. Higher is better.

    Examples
    --------
    >>> import abf_core as abf
    >>> flat = abf.project_density("1", (0, 2), level=0)
    >>> round(abf.density.held_out_log_likelihood(flat, [0.5, 1.5]), 4)  # ln 1/2
    -0.6931
    """
    _check_estimate(estimate)
    return float(estimate.log_pdf(as_vector(points, "points")).mean())


@public
def hold_out(sample: ArrayLike, seed: int = 0) -> tuple[Array, Array]:
    """Split a sample at random, into 70% to learn from and 30% to score on.

    Parameters
    ----------
    sample : array_like
        The observed values.
    seed : int, default 0
        Fixes the split.

    Returns
    -------
    training, held_out : ndarray
        The two parts.

    Examples
    --------
    >>> import abf_core as abf
    >>> [len(part) for part in abf.density.hold_out(range(10))]
    [7, 3]
    """
    values = as_vector(sample, "sample")
    if len(values) < 4:
        raise InputError("Holding points out needs a sample of at least 4.")
    shuffled = values[np.argsort(uniforms(len(values), seed))]
    cut = round(0.7 * len(values))
    return shuffled[:cut], shuffled[cut:]


@public
def kde_route_gap(
    sample: ArrayLike,
    level: int,
    *,
    domain: ArrayLike | None = None,
    basis: str = "polynomial",
    bandwidth: float | None = None,
) -> float:
    """Measure how far the fit by way of a kernel estimate is from the fit by maximum likelihood.

    Parameters
    ----------
    sample : array_like
        The observed values.
    level : int
        The level of both fits.
    domain : (float, float), optional
        Where the density lives. By default it reaches a little beyond the sample.
    basis : {"polynomial", "exponential", "cosine"}, default "polynomial"
        The functions of the series.
    bandwidth : float, optional
        The standard deviation of the kernel. By default it is Silverman's.

    Returns
    -------
    float
        The KL divergence from the maximum-likelihood fit to the other. It tends to 0 as the sample grows.

    Examples
    --------
    >>> import abf_core as abf
    >>> sample = abf.true_density("normal").sample(500, seed=0)
    >>> abf.density.kde_route_gap(sample, 4, domain=(-3, 3)) < 0.02
    True
    """
    data, memory = as_observations(sample, domain), new_memory()
    model = learn_density(data, memory, basis=basis, level=as_whole(level, "level", 0, MAX_LEVEL))
    return kl_divergence(*both_routes(data, model, bandwidth, memory))


def both_routes(
    data: Observations, model: Density, bandwidth: float | None, memory: Memory
) -> tuple[Density, Density]:
    """The fits by maximum likelihood and by way of a kernel estimate, with the model's pieces and levels."""
    direct, by_kernel = (as_learner(data, model.basis, method, bandwidth, memory) for method in ("ml", "kde"))
    return (
        direct.assemble(direct.parts(model.splits), list(model.levels), learned=False),
        by_kernel.assemble(by_kernel.parts(model.splits), list(model.levels), learned=False),
    )


def _check_estimate(estimate: object) -> None:
    if not isinstance(estimate, Estimate):
        raise InputError("estimate must be a fitted density, as fit_density or fit_kernel returns it.")


def _nodes(truth: Truth | Density, estimate: Estimate) -> tuple[Array, Array]:
    """Gauss's rule on panels that follow the truth's features and both curves' pieces."""
    if not isinstance(truth, Truth | Density):
        raise InputError("truth must be a density, as true_density or fit_density returns it.")
    _check_estimate(estimate)
    edges = [truth.edges if isinstance(truth, Truth) else np.array(truth.domain)]
    for curve in (truth, estimate):
        if isinstance(curve, Density):
            edges += [panel_edges(p.domain) if len(p.shape) > 1 else np.array(p.domain) for p in curve.pieces]
    merged = np.unique(np.clip(np.concatenate(edges), *truth.domain))
    x, widths = gauss_panels(merged[:-1], merged[1:], ORDER)
    return x.ravel(), widths.ravel()
