"""Typed models beside scipy and lmfit, and the laws in simulation. Run as `python -m benchmarks.models`."""

import json
import secrets
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import lmfit
import numpy as np
from scipy.optimize import curve_fit
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array
from abf_core.data.dataset import as_dataset
from abf_core.export.python import to_python
from abf_core.expression.model import parse_model
from abf_core.losses.squared import SQUARED
from abf_core.models.formula.problem import Problem
from abf_core.optimize.formulas.search import refit_formula
from abf_core.regression.fitting import fit_counts
from abf_core.regression.selection import Score
from abf_core.settings import Settings
from tests.core.models.simulations import simulate
from tests.shared_files import SHARED

from .timing import cpu_seconds

SEED = secrets.randbelow(10**9)
RESTARTS = 20
BOX = 10  # lmfit searches within this many times each true parameter's size, which a user would not know
RANKED_SAMPLES, BAND_SAMPLES = 8, 60  # for each law
REFIT_SAMPLES = 40

Solver = Callable[
    [str, Array, Array, Array], float
]  # from a formula, x, y and the optimum, to the SSE reached


def as_python(text: str) -> Callable[..., Array]:
    """The function that a user of the peers would write. The texts are this file's own inputs."""
    model = parse_model(text)
    source = to_python(model.tree).replace("def f(x)", f"def f(x, {', '.join(model.names)})")
    names: dict[str, Callable[..., Array]] = {}
    exec(source, names)
    return names["f"]


def ours(text: str, x: Array, y: Array, optimum: Array) -> float:
    return abf.fit_model(x, y, text, seed=SEED).sse


def with_curve_fit(restarts: int, text: str, x: Array, y: Array, optimum: Array) -> float:
    """From its default start, and then from random ones of either sign and of sizes over eight decades."""
    f, random, least = as_python(text), np.random.default_rng(SEED), np.inf
    starts = random.choice([-1, 1, 1, 1], (restarts, len(optimum))) * 10 ** random.uniform(
        -4, 4, (restarts, len(optimum))
    )
    for start in (np.ones(len(optimum)), *starts):
        with suppress(RuntimeError):
            least = np.fmin(least, ((f(x, *curve_fit(f, x, y, start)[0]) - y) ** 2).sum())
    return float(least)


def with_lmfit(text: str, x: Array, y: Array, optimum: Array) -> float:
    f, parameters = as_python(text), lmfit.Parameters()
    for k, size in enumerate(np.abs(optimum)):
        parameters.add(f"p{k}", 0.0, min=-BOX * size, max=BOX * size)

    def residuals(values: lmfit.Parameters) -> Array:
        return np.clip(np.nan_to_num(f(x, *np.array(values)) - y, nan=1e100), -1e100, 1e100)

    found = lmfit.minimize(
        residuals, parameters, "differential_evolution", seed=SEED, max_nfev=30_000, calc_covar=False
    )
    return float(lmfit.minimize(residuals, found.params).chisqr)


SOLVERS: dict[str, Solver] = {
    "fit_model": ours,
    "curve_fit": partial(with_curve_fit, 0),
    f"curve_fit, {RESTARTS} restarts": partial(with_curve_fit, RESTARTS),
    "lmfit, differential evolution": with_lmfit,
}


def race(title: str, problems: list[tuple[str, Array, Array, Array, float]]) -> None:
    """A problem is solved if the SSE is within a thousandth of the last figure, or below it."""
    print(f"\n{title:32}{'solved':>8}{'median ms':>11}{'worst ms':>10}{'time over ours':>16}")
    own = None
    for name, solve in SOLVERS.items():
        times, solved = [], 0
        for *problem, least in problems:
            start = time.process_time()
            solved += solve(*problem) <= 1.001 * least + 1e-26
            times.append(time.process_time() - start)
        own = own or times
        ratio = np.exp(np.mean(np.log(np.divide(times, own))))
        figures = f"{np.median(times) * 1e3:11.1f}{max(times) * 1e3:10.0f}{ratio:16.1f}"
        print(f"{name:32}{solved:5}/{len(problems)}{figures}")


def against_peers() -> None:
    nist = json.loads((SHARED / "data/nist/models.json").read_text()).values() if SHARED else ()
    race(
        "NIST",
        [
            (
                p["model"],
                np.array(p["x"]),
                np.array(p["y"]),
                np.array([p["parameters"][n] for n in parse_model(p["model"]).names]),
                p["rss"],
            )
            for p in nist
        ],
    )
    problems = []
    for name, law in abf.LAWS.items():
        if law.problem.searched:
            sample = simulate(name, SEED, 250)
            problems.append((law.formula, sample.x, sample.y, np.array(sample.values), sample.true_sse))
    race("Nonlinear laws, 250 points", problems)


def compare_local_refits() -> None:
    """Time a refit of five parameters to 200 points, from within 2% of the true ones."""
    print("\nA local refit of 5 parameters to 200 points, beside curve_fit from the same start")
    for name in ("damped-wave", "trend-and-season"):
        problem = abf.LAWS[name].problem
        function = as_python(abf.LAWS[name].formula)
        seconds = []
        loss_ratios = []
        for index in range(REFIT_SAMPLES):
            x, y, _, values = simulate(name, SEED + index, 200)
            start = np.array(values) * np.random.default_rng([SEED, index]).uniform(0.98, 1.02, len(values))
            named_start = dict(zip(problem.model.names, start, strict=True))

            def refit(
                x: Array = x, y: Array = y, start: dict = named_start, problem: Problem = problem
            ) -> float:
                return refit_formula(problem, as_dataset(x, y), SQUARED, start).sse

            refit_with_peer = partial(curve_fit, function, x, y, start)
            seconds.append((cpu_seconds(refit, 5, 0), cpu_seconds(refit_with_peer, 5, 0)))
            loss_ratios.append(refit() / ((function(x, *refit_with_peer()[0]) - y) ** 2).sum())
        ours, peer = np.mean(seconds, axis=0)
        print(
            f"  {name:18}{1e3 * ours:5.2f} ms, {peer / ours:.1f} times less CPU; "
            f"SSE at most {max(loss_ratios):.6f} of the peer's"
        )


def all_laws() -> None:
    print()
    for n in (20, 250, 5000, 200_000):
        times = []
        for name in ("line", "hill", "gaussian-peak", "damped-wave"):
            sample, start = simulate(name, SEED, n), time.process_time()
            points = as_dataset(sample.x, sample.y)
            for law in abf.LAWS.values():
                Score.of(fit_counts(points, law, [1], Settings())[0])
            times.append(time.process_time() - start)
        print(f"All the laws on {n:,} points: {min(times):.2f} to {max(times):.2f} s")


def rankings() -> None:
    for noise in (0.02, 0.002):
        firsts = {}
        for name in abf.LAWS:
            samples = (simulate(name, SEED + k, noise=noise) for k in range(RANKED_SAMPLES))
            ranked = [abf.compare(sample.x, sample.y) for sample in samples]
            firsts[name] = np.mean(
                [next(f for f in fits if f.family == name).bic < fits[0].bic + 0.01 for fits in ranked]
            )
        low = ", ".join(f"{name} {share:.0%}" for name, share in firsts.items() if share < 0.7)
        print(
            f"Noise of {noise:.1%} of the range: first in {np.mean(list(firsts.values())):.0%}. Lowest: "
            f"{low}",
            flush=True,
        )


def coverage() -> None:
    curve, points = [], []
    for name in abf.LAWS:
        for k in range(BAND_SAMPLES):
            sample = simulate(name, SEED + k, 50)
            model = abf.fit_model(sample.x, sample.y, name)
            new = np.random.default_rng([SEED, k]).normal(sample.truth, 0.02 * np.ptp(sample.truth))
            for held, band, y in (
                (curve, model.confidence_band, sample.truth),
                (points, model.prediction_band, new),
            ):
                low, high = band(sample.x)
                held.append(np.mean((low <= y) & (y <= high)))
    print(f"95% bands hold {np.mean(curve):.1%} of the curves and {np.mean(points):.1%} of new points")


def main() -> None:
    warnings.simplefilter("ignore")
    abf.prepare()
    with threadpool_limits(1):
        against_peers()
        compare_local_refits()
        all_laws()
        coverage()
        rankings()


if __name__ == "__main__":
    main()
