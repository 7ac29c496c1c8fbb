"""The adaptive search beside the essay's recipe, scipy's `least_squares` and the best known fits.

python -m benchmarks.adaptive [--parts essay restarts known recovery] [--seed N] [--targets N]
"""

import argparse
import json
import secrets
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import least_squares, minimize
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array
from abf_core.curves.units import Snapshot, Units
from abf_core.data.dataset import as_dataset
from abf_core.families.units import AdaptiveFamily
from abf_core.studies.experiments import RUNS
from abf_core.studies.network_loss import NetworkLoss
from tests.shared_files import SHARED, VARIABLE

from .adaptive_cases import Case, draw_cases, sum_of_units

T = TypeVar("T")

ADAPTIVE = [family for family in abf.FAMILIES.values() if isinstance(family, AdaptiveFamily)]
SEARCHED = [family for family in ADAPTIVE if family.searched]
EFFORTS = ("thorough", "live")
OTHER_SEEDS = range(1, 9)  # our own best known fits are the best of these, and of the peer
X = np.linspace(0, 1, 101)
EQUAL = 1e-10  # errors below this share of the target's variance count as equal
GRID = np.linspace(0, 1, 2001)


class Outcome(NamedTuple):
    seconds: float
    loss: float  # as a share of the target's variance
    dense: float  # RMS error between the points over the target's deviation; NaN for real data
    sane: bool  # no unit is narrower than the points can pin down, or swings by 1,000 deviations of y


def restarts(case: Case, family: AdaptiveFamily) -> Snapshot:
    """The best of ten starts of MINPACK's Levenberg-Marquardt, with an analytic Jacobian and log-widths."""
    shape, x, y, k, first = family.shape, case.x, case.y, case.count, int(case.intercept)
    stretches, rng = bool(family.has_width), np.random.default_rng(0)

    def unpack(p: Array) -> tuple[Array, Array, Array]:
        widths = np.exp(np.clip(p[first + 2 * k :], -30, 30)) if stretches else np.ones(k)
        return p[first : first + k], p[first + k : first + 2 * k], widths

    def residual(p: Array) -> Array:
        weights, centres, widths = unpack(p)
        return shape.value((x[:, None] - centres) / widths) @ weights + first * p[0] - y

    def jacobian(p: Array) -> Array:
        weights, centres, widths = unpack(p)
        z = (x[:, None] - centres) / widths
        value = shape.value(z)
        slope = -weights * shape.slope(z, value) if shape.slope else np.zeros_like(z)
        return np.hstack([np.ones((len(x), first)), value, slope / widths, *[slope * z] * stretches])

    ends = []
    for _ in range(10):
        centres = (np.arange(k) + 0.5 + rng.uniform(-0.5, 0.5, k)) / k
        widths = 1 / (np.arange(k) + rng.uniform(0.5, 1.5, k)) if family.shape.harmonic else np.full(k, 1 / k)
        units = Units(shape, (0, 1), centres, widths if stretches else np.ones(k), case.intercept)
        start = np.concatenate(
            [np.linalg.lstsq(units.design_matrix(x), y)[0], centres, *[np.log(widths)] * stretches]
        )
        with np.errstate(all="ignore"):
            ends.append(least_squares(residual, start, jacobian, method="lm", max_nfev=300))
    best = min(ends, key=lambda end: end.cost)
    return Snapshot(
        Units(shape, (0, 1), *unpack(best.x)[1:], case.intercept), best.x[: first + k], 2 * best.cost
    )


def solver(case: Case, family: AdaptiveFamily, effort: str = "thorough", seed: int = 0) -> Snapshot:
    model = abf.fit(
        case.x, case.y, family.name, case.count, intercept=case.intercept, effort=effort, seed=seed
    )
    assert isinstance(model.basis, Units)
    return Snapshot(model.basis, model.coefficients, model.sse)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(
    method: Callable[[Case, AdaptiveFamily], Snapshot], case: Case, family: AdaptiveFamily
) -> Outcome:
    (units, weights, sse), seconds = timed(lambda: method(case, family))
    parts, size = units.design_matrix(GRID) * weights, case.y.std()
    dense = np.sqrt(np.mean((parts.sum(axis=1) - case.truth(GRID)) ** 2)) if case.truth else np.nan
    finest = family.shape.finest * np.median(np.diff(np.unique(case.x))) * bool(family.has_width)
    sane = np.abs(units.widths).min() >= finest and np.ptp(parts, axis=0).max() < 1000 * size
    return Outcome(seconds, max(sse / len(case.y) / size**2, EQUAL), dense / size, bool(sane))


def geometric_mean(ratios: Array) -> float:
    return float(np.exp(np.nanmean(np.log(ratios))))


def summary(label: str, pairs: list[tuple[Outcome, Outcome]]) -> str:
    ours, peer = (Outcome(*np.array(side).T) for side in zip(*pairs, strict=True))
    losses, dense = ours.loss / peer.loss, np.maximum(ours.dense, 1e-5) / np.maximum(peer.dense, 1e-5)
    return (
        f"{label:32}{1e3 * np.mean(ours.seconds):6.1f}{np.sum(peer.seconds) / np.sum(ours.seconds):8.1f}"
        f"{geometric_mean(losses):8.3f}{np.max(losses):8.2f}{np.sum(losses > 1.5):7}"
        f"{np.max(losses[np.array(peer.sane, bool)], initial=0):16.2f}{geometric_mean(dense):8.2f}"
    )


def against_restarts(seed: int, number: int) -> None:
    print(f"\n{number} targets from seed {seed}, beside ten starts of least_squares. Ratios are ours / peer")
    results: dict[tuple[str, str], list[tuple[Outcome, Outcome]]] = {}
    for case in draw_cases(seed, number):
        for family in ADAPTIVE:
            peer = measure(restarts, case, family)
            for effort in EFFORTS[: 1 + family.searched]:
                ours = measure(partial(solver, effort=effort), case, family)
                results.setdefault((effort, family.name), []).append((ours, peer))
                if effort == "thorough" and ours.loss > 1.5 * peer.loss:
                    insane = "" if peer.sane else ", by a spike or a cancelling pair"
                    print(f"  {case.name}, {case.count} {family.name}: {ours.loss / peer.loss:.1f} ×{insane}")
    print(
        f"{'':32}{'ms':>6}{'× less':>8}{'loss':>8}{'worst':>8}{'> 1.5':>7}{'worst if sane':>16}{'dense':>8}"
    )
    for effort in EFFORTS:
        for family in ADAPTIVE:
            if pairs := results.get((effort, family.name)):
                print(summary(f"{effort} {family.name}", pairs))
        both = results[effort, "adaptive-sigmoid"] + results[effort, "adaptive-gaussian"]
        print(summary(f"{effort} sigmoids, Gaussians", both))


def beside_best(title: str, cases: list[tuple[Case, AdaptiveFamily, float]]) -> None:
    """Each case comes with its best known loss, as a share of the target's variance."""
    for effort in EFFORTS:
        method = partial(solver, effort=effort)
        ratios = np.array(
            [measure(method, case, family).loss / max(best, EQUAL) for case, family, best in cases]
        )
        print(
            f"  {title}, {effort}: geometric mean {geometric_mean(ratios):.3f}, "
            f"{np.sum(ratios > 3)} of {len(ratios)} above 3, worst {ratios.max():.1f}"
        )


def against_best_known(seed: int, number: int) -> None:
    print("\nLoss over the best known: 101 even points, an intercept, 4 and 7 units")
    if SHARED is None:
        print(f"  Left out: the reference cases. Set {VARIABLE}.")
    else:
        cases = []
        for known in json.loads((SHARED / "cases" / "best-known.json").read_text()):
            y = abf.parse(known["target"])(X)
            case = Case(known["target"], X, y, None, known["count"], True)
            cases.append((case, abf.FAMILIES[known["family"]], known["sse"] / len(y) / y.var()))
        beside_best("reference cases", cases)
    cases = []
    for drawn in draw_cases(seed + 1, number):
        for count, family in product((4, 7), SEARCHED) if drawn.truth else ():
            case = Case(drawn.name, X, drawn.truth(X), None, count, True)
            tries = [measure(partial(solver, seed=other), case, family) for other in (0, *OTHER_SEEDS)]
            tries += [peer for peer in [measure(restarts, case, family)] if peer.sane]
            cases.append((case, family, min(outcome.loss for outcome in tries)))
    beside_best(f"our own from seed {seed + 1}", cases)


def recovery(seed: int, number: int) -> None:
    print(f"\nTargets that are 2 to 8 units of the family, recovered to {EQUAL:g} of their variance")
    rng = np.random.default_rng(seed)
    for family in ADAPTIVE:
        cases = [
            Case("", X, sum_of_units(family, k, X, rng), None, k, True) for k in list(range(2, 9)) * number
        ]
        found = np.reshape([measure(solver, case, family).loss <= EQUAL for case in cases], (number, -1))
        print(f"  {family.name:18}{found.mean():7.1%} of {found.size}; by count {found.sum(axis=0)}")


def essay_recipe(x: Array, y: Array, seed: int) -> float:
    """The least SSE of ten runs of BFGS without a gradient."""
    sigmoids = next(family for family in ADAPTIVE if family.name == "adaptive-sigmoid")
    problem = NetworkLoss(as_dataset(x, y), sigmoids, 7, intercept=False)
    with np.errstate(all="ignore"):  # the line search may try a width of zero
        return min(minimize(problem.loss, problem.start(seed, run), method="BFGS").fun for run in range(RUNS))


def against_essay(seed: int, _: int) -> None:
    x = np.linspace(0, 1, 101)
    y = x * (x - 1) * (np.sin(13 * x) + np.cos(23 * x) * (1 - x))
    recipe, spent = timed(lambda: essay_recipe(x, y, seed))
    print("The essay's model: 7 sigmoids, no intercept")
    print(f"  its recipe  SSE {recipe:8.2e}{1e3 * spent:8.0f} ms")
    for effort in ("live", "thorough"):
        runs = [
            timed(
                lambda s=s, effort=effort: (
                    abf.fit(x, y, "adaptive-sigmoid", 7, intercept=False, effort=effort, seed=s).sse
                )
            )
            for s in (0, *range(seed, seed + 4))
        ]
        (default, *others), seconds = [sse for sse, _ in runs], np.mean([seconds for _, seconds in runs])
        print(
            f"  {effort:11} SSE {default:8.2e}{1e3 * seconds:8.0f} ms, {spent / seconds:.1f} × less CPU;"
            f" with four other seeds {min(others):.1e} to {max(others):.1e}"
        )


PARTS = {
    "essay": against_essay,
    "restarts": against_restarts,
    "known": against_best_known,
    "recovery": recovery,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--targets", type=int, default=40)
    arguments = parser.parse_args()
    abf.prepare()
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.seed, arguments.targets)


if __name__ == "__main__":
    main()
