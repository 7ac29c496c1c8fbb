"""Losses and penalties beside statsmodels, scikit-learn and baryrat. Run as `python -m benchmarks.losses`."""

import warnings
from collections.abc import Callable
from functools import partial

import baryrat
import numpy as np
import statsmodels.api as sm
from scipy import optimize
from scipy.interpolate import make_smoothing_spline
from sklearn.linear_model import BayesianRidge, LassoCV
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array

from .timing import cpu_seconds

SIZES = ((101, 12), (101, 40), (2000, 40), (100_000, 20))  # points, Gaussians
RANDOM = np.random.default_rng()

Peer = Callable[[Array, Array], Array]  # from the design, with its constant, and y to the fitted values
PEERS: dict[str, tuple[dict[str, str], Peer]] = {
    "QuantReg": ({"loss": "absolute"}, lambda design, y: sm.QuantReg(y, design).fit().fittedvalues),
    "RLM": ({"loss": "huber"}, lambda design, y: sm.RLM(y, design).fit().fittedvalues),
    "LassoCV": ({"lasso": "auto"}, lambda design, y: LassoCV().fit(design[:, 1:], y).predict(design[:, 1:])),
    "BayesianRidge": (
        {"ridge": "auto"},
        lambda design, y: BayesianRidge().fit(design[:, 1:], y).predict(design[:, 1:]),
    ),
}


def report(name: str, ours: Callable[[], float], peer: Callable[[], float]) -> None:
    """Each job gives its error."""
    mine, theirs = (cpu_seconds(job, runs=2) for job in (ours, peer))
    print(
        f"{name:36}{mine * 1e3:9.2f}{theirs * 1e3:10.2f}{theirs / mine:8.1f}{ours() / peer():14.4f}",
        flush=True,
    )


def sample(n: int, heavy_tails: bool) -> tuple[Array, Array, Array]:
    x = np.sort(RANDOM.random(n))
    truth = np.sin(RANDOM.uniform(5, 12) * x + RANDOM.random())
    return x, truth + 0.1 * (RANDOM.standard_t(2, n) if heavy_tails else RANDOM.standard_normal(n)), truth


def linear_fits(name: str, n: int, count: int) -> None:
    """The error is the loss for QuantReg, and otherwise the distance from the true curve."""
    options, peer = PEERS[name]
    x, y, truth = sample(n, "loss" in options)
    basis, aim = abf.fit(x, y, "gaussian", count).basis, y if name == "QuantReg" else truth
    report(
        f"{name}, {n:,} × {count}",
        lambda: np.abs(abf.fit(x, y, "gaussian", count, **options).predict(x) - aim).mean(),
        lambda: np.abs(peer(basis.design_matrix(x), y) - aim).mean(),
    )


def smoothing_spline(n: int) -> None:
    """Ours has 40 B-splines, which is how a user would ask for it."""
    x, y, truth = sample(n, False)
    report(
        f"make_smoothing_spline, {n:,}",
        lambda: np.abs(abf.fit(x, y, "bspline", 40, smoothing="auto").predict(x) - truth).mean(),
        lambda: np.abs(make_smoothing_spline(x, y)(x) - truth).mean(),
    )


def minimax(text: str, domain: tuple[float, float], family: str, degree: int) -> None:
    f, grid = abf.parse(text), domain[0] + np.diff(domain) * np.sin(np.linspace(0, np.pi / 2, 4001)) ** 2
    count, degrees = (degree, (degree, degree)) if family == "rational" else (degree + 1, (degree, 0))
    report(
        f"brasil, {text} {degrees}",
        lambda: np.abs(abf.approximate(f, domain, family, count, loss="max").predict(grid) - f(grid)).max(),
        lambda: np.abs(baryrat.brasil(f, domain, degrees)(grid) - f(grid)).max(),
    )


def free_knots(n: int, count: int) -> None:
    x = np.linspace(-1, 1, n)
    y = 1 / (1 + 90 * (x - RANDOM.uniform(-0.5, 0.5)) ** 2) + 0.01 * RANDOM.standard_normal(n)

    def residuals(knots: Array) -> Array:
        design = np.column_stack([np.vander(x, 4), np.maximum(x[:, None] - knots, 0) ** 3])
        return design @ np.linalg.lstsq(design, y)[0] - y

    starts = RANDOM.uniform(-1, 1, (10, count))
    report(
        f"10 restarts, {n:,} × {count} knots",
        lambda: abf.fit(x, y, "adaptive-spline", count).sse,
        lambda: min(2 * optimize.least_squares(residuals, start).cost for start in starts),
    )


def main() -> None:
    warnings.simplefilter("ignore")
    print(f"{'':36}{'ours, ms':>9}{'peer, ms':>10}{'speed':>8}{'error ratio':>14}")
    with threadpool_limits(1):
        for name in PEERS:
            for size in SIZES:
                linear_fits(name, *size)
        for n in (101, 2000):
            smoothing_spline(n)
            free_knots(n, 6)
        power = round(RANDOM.uniform(0.3, 0.7), 2)
        for job in (
            partial(minimax, f"x^{power}", (0, 1)),
            partial(minimax, f"exp({3 * power:.2f}x)sin(3x)", (-1, 1)),
        ):
            for family, degree in (("chebyshev", 8), ("rational", 3), ("rational", 6)):
                job(family, degree)


if __name__ == "__main__":
    main()
