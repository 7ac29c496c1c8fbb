"""Fixed families beside numpy, scipy and scikit-learn, on fresh random data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Legendre, Polynomial
from scipy.interpolate import make_lsq_spline
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array

from .timing import cpu_seconds

FIXED = [name for name, family in abf.FAMILIES.items() if not family.adaptive]
SERIES: dict[str, Any] = {"legendre": Legendre, "chebyshev": Chebyshev, "monomial": Polynomial}
SPLINE_DEGREES = {"bspline": 3, "relu": 1}


def points(n: int) -> tuple[Array, Array]:
    random = np.random.default_rng()
    x = np.sort(random.uniform(-1, 1, n))
    return x, np.sin(random.uniform(5, 15) * x) + random.normal(0, 0.1, n)


def peer(family: str, x: Array, y: Array, count: int) -> Callable[[], object]:
    """The family's own numpy or scipy routine, or else its design matrix and `lstsq`."""
    if family in SERIES:
        return partial(SERIES[family].fit, x, y, count - 1, full=True)
    basis = abf.fit(x[[0, -1]], y[[0, -1]], family, count).basis
    if family in SPLINE_DEGREES:
        degree = SPLINE_DEGREES[family]
        knots = np.pad(np.linspace(x[0], x[-1], basis.size - degree + 1), degree, "edge")
        return partial(make_lsq_spline, x, y, knots, degree)
    return lambda: np.linalg.lstsq(basis.design_matrix(x), y)


def single_fits() -> None:
    cases = [(n, count) for n in (101, 10_000, 200_000) for count in (5, 21, 50)]
    print("One fit: how many times faster than the peer (rows × count)")
    print(f"{'':12}" + "".join(f"{f'{n:,}×{count}':>11}" for n, count in cases))
    for family in FIXED:
        ratios = []
        for n, count in cases:
            x, y = points(n)
            ratios.append(
                cpu_seconds(peer(family, x, y, count), 0.05)
                / cpu_seconds(partial(abf.fit, x, y, family, count), 0.05)
            )
        print(f"{family:12}" + "".join(f"{ratio:11.2f}" for ratio in ratios))


def peers_loop(family: str, x: Array, y: Array) -> Callable[[], object]:
    fits = [peer(family, x, y, count) for count in range(1, 51)]
    return lambda: [fit() for fit in fits]


def pipelines(features: Callable[[int], Any], x: Array, y: Array, counts: range) -> None:
    for count in counts:
        make_pipeline(features(count), LinearRegression()).fit(x[:, None], y).score(x[:, None], y)


def sweeps() -> None:
    sizes = (101, 1000, 10_000)
    print("\nA sweep of 50 counts: how many times faster than the peer's loop")
    print(f"{'':36}" + "".join(f"{n:11,}" for n in sizes))
    rows: dict[str, tuple[str, range, Any]] = {
        name: (name, range(1, 51), partial(peers_loop, name))
        for name in FIXED
        if getattr(abf.FAMILIES[name], "nested", False)
    }
    for family, counts, features in (
        ("monomial", range(2, 52), lambda count: PolynomialFeatures(count - 1)),
        ("bspline", range(4, 54), lambda count: SplineTransformer(count - 2)),
    ):
        rows[f"{family}, scikit-learn pipeline"] = (
            family,
            counts,
            lambda x, y, f=features, c=counts: partial(pipelines, f, x, y, c),
        )
    for title, (family, counts, loop) in rows.items():
        ratios = [
            cpu_seconds(loop(x, y), 0.05) / cpu_seconds(partial(abf.sweep, x, y, family, counts), 0.05)
            for x, y in map(points, sizes)
        ]
        print(f"{title:36}" + "".join(f"{ratio:11.1f}" for ratio in ratios))


if __name__ == "__main__":
    with threadpool_limits(1):
        single_fits()
        sweeps()
