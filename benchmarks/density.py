"""Densities beside their peers: held-out likelihood, speed and growth.

python -m benchmarks.density [cases] [fresh] [conditional] [dependence] [speed] [--seed N]
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from statsmodels.nonparametric.kernel_density import KDEMultivariateConditional
from threadpoolctl import threadpool_limits

from abf_core import density as abf
from tests.shared_files import SHARED, VARIABLE

from .timing import cpu_seconds, peak_megabytes

# None of these is among the reference cases.
FRESH = {
    "logistic": ("exp(-x)/(1+exp(-x))^2", (-8, 8)),
    "gamma": ("x^2 exp(-x)", (0, 15)),
    "student": ("(1+x^2/3)^-2", (-25, 25)),
    "cauchy": ("1/(1+x^2)", (-200, 200)),
    "laplace": ("exp(-abs(x))", (-7, 7)),
    "triangle": ("1-abs(x)", (-1, 1)),
    "arcsine": ("1/sqrt(x(1-x))", (0, 1)),
    "steps": ("1+3(x>0.3)-3.5(x>0.55)", (0, 1)),
    "trimodal": ("exp(-2(x+2)^2)+2exp(-8x^2)+0.5exp(-(x-2.5)^2)", (-5, 6)),
    "shoulder": ("exp(-x^2/2)+exp(-5(x-1.5)^2)", (-4, 4)),
    "pareto": ("x^-2.5", (1, 60)),
    "padded": ("where(x>0, exp(-x), 0)", (-1, 8)),
}


def verdict(claim: str, figure: str, met: bool) -> None:
    print(f"  {'met   ' if met else 'MISSED'} {claim}: {figure}")


def read_cases(name: str) -> dict[str, Any]:
    if SHARED is None:
        raise SystemExit(f"The reference cases are missing: set {VARIABLE}.")
    return dict(json.loads((SHARED / "data" / "density" / f"{name}.json").read_text()))


def best_of_r(scores: dict[str, float | None], names: tuple[str, ...] = ("r_mop", "r_mte")) -> float:
    return max(score for name in names if (score := scores[name]) is not None)


def cases(seed: int) -> None:
    """The reference cases, with R's MoTBFs package, a KDE and a Gaussian mixture."""
    print(f"{'mean log density':22}{'ours':>9}{'unaveraged':>11}{'R':>9}{'KDE':>9}{'GMM':>9}{'truth':>9}")
    rows = []
    for name, case in read_cases("univariate").items():
        fits = [abf.fit_density(case["train"], domain=case["domain"], average=on) for on in (True, False)]
        ours, plain = (abf.held_out_log_likelihood(fit, case["test"]) for fit in fits)
        peers = case["test_ll"]
        row = ours, plain, best_of_r(peers), peers["kde"], peers["gmm"], np.float64(peers["truth"])
        print(
            f"{name:22}{{:9.3f}}{{:11.3f}}{{:9.3f}}{{:9.3f}}{{:9.3f}}{{:9.3f}}  {fits[0].levels}".format(*row)
        )
        rows.append((*row, len(case["train"])))
    ours, plain, r, kde, _, truth, n = np.array(rows).T
    known = np.isfinite(truth)
    large = known & (n >= 500)
    gap, gap_of_r = (truth - ours)[large].mean(), (truth - r)[large].mean()
    level = int((ours >= kde - 0.01).sum())
    verdict("no -inf", f"{np.isfinite(ours).sum()} of {len(ours)} finite", np.isfinite(ours).all())
    verdict("ahead of R on average", f"{(ours - r).mean():+.3f}", (ours - r).mean() > 0)
    verdict("never 0.05 behind R", f"{(ours - r)[known].min():+.3f}", (ours - r)[known].min() >= -0.05)
    verdict("half R's gap from 500 points", f"{gap:.4f} against {gap_of_r:.4f}", gap <= gap_of_r / 2)
    verdict("level with the KDE on two thirds", f"{level} of {len(ours)}", 3 * level >= 2 * len(ours))
    verdict("averaging wins", f"{(ours - plain).mean():+.3f}", (ours - plain).mean() > 0)


def fresh(seed: int, repeats: int = 5) -> None:
    """KL from the truth on other distributions, beside scipy's KDE with Scott's rule."""
    print(f"{'KL from the truth':18}{'ours':>9}{'unaveraged':>11}{'one piece':>11}{'KDE':>9}  pieces")
    seeds = iter(np.random.default_rng(seed).integers(2**32, size=10_000).tolist())
    rows = []
    for name, (text, domain) in FRESH.items():
        truth = abf.true_density(text, domain)
        for n in (50, 500, 5000):
            runs = []
            for _ in range(repeats):
                x = truth.sample(n, next(seeds))
                fit = partial(abf.fit_density, x, domain=domain)
                scott = float(np.sqrt(stats.gaussian_kde(x).covariance[0, 0]))
                fits = (
                    fit(),
                    fit(average=False),
                    fit(pieces=1),
                    abf.fit_kernel(x, domain=domain, bandwidth=scott),
                )
                runs.append([*(abf.kl_divergence(truth, one) for one in fits), len(fits[0].pieces)])
            print("{:12}{:6}{:9.4f}{:11.4f}{:11.4f}{:9.4f}{:8.1f}".format(name, n, *np.mean(runs, axis=0)))
            rows += runs
    ours, plain, single, kde, _ = np.array(rows).T
    level = int((ours <= kde + 0.01).sum())
    verdict("level with the KDE on two thirds", f"{level} of {len(ours)}", 3 * level >= 2 * len(ours))
    for claim, other in (("averaging wins", plain), ("pieces win", single)):
        verdict(claim, f"mean KL {ours.mean():.4f} against {other.mean():.4f}", ours.mean() < other.mean())


def conditional(seed: int) -> None:
    print(f"{'mean log density':36}{'ours':>9}{'unaveraged':>11}{'R':>9}{'truth':>9}  intervals")
    for name, case in read_cases("conditional").items():
        domains = {key: case[key] for key in ("child_domain", "parent_domain")}
        fits = [abf.fit_conditional(**case["train"], **domains, average=on) for on in (True, False)]
        ours, plain = (np.log(fit.pdf(**case["test"])).mean() for fit in fits)
        peers = case["test_ll"]
        # R's MTE fit of this one case does not integrate to 1.
        r = best_of_r(peers, ("r_mop",)) if name == "faithful_eruptions_given_waiting" else best_of_r(peers)
        truth = np.float64(peers["truth"])
        print(f"{name:36}{ours:9.3f}{plain:11.3f}{r:9.3f}{truth:9.3f}{len(fits[0].densities):6}")
        verdict("ahead of R", f"{ours - r:+.3f}", ours > r)
        if np.isfinite(truth):
            verdict(
                "half R's gap", f"{truth - ours:.3f} against {truth - r:.3f}", truth - ours <= (truth - r) / 2
            )
    print(f"{'gap to the truth':18}{'ours':>9}{'unaveraged':>11}  intervals")
    for target in abf.CONDITIONAL_TARGETS.values():
        test = target.sample(20_000, seed + 1)
        domains = {"child_domain": target.child_domain, "parent_domain": target.parent_domain}
        for n in (100, 500, 5000):
            fit = partial(abf.fit_conditional, *target.sample(n, seed), **domains)
            gaps = [np.log(target.pdf(*test) / fit(average=on).pdf(*test)).mean() for on in (True, False)]
            print(f"{target.name:12}{n:6}{gaps[0]:9.3f}{gaps[1]:11.3f}{len(fit().densities):6}")


def dependence(seed: int) -> None:
    """500 pairs, beside statsmodels' kernel estimate with its cross-validated bandwidths."""
    rng = np.random.default_rng(seed)
    children = {
        "parent + N(0, 0.1²)": lambda x: x + rng.normal(0, 0.1, len(x)),
        "exp(2 parent + N(0, 1))": lambda x: np.exp(2 * x + rng.normal(size=len(x))),
        "2 parent + t2": lambda x: 2 * x + rng.standard_t(2, len(x)),
    }
    print(f"{'mean log density':26}{'ours':>9}{'peer':>9}{'CPU ratio':>11}  95% interval at 0")
    for name, child_of in children.items():
        x, new_x = rng.normal(size=(2, 500))
        y, new_y = child_of(x), child_of(new_x)
        start = time.process_time()
        ours = abf.fit_conditional(y, x)
        middle = time.process_time()
        with np.errstate(all="ignore"):
            peer = KDEMultivariateConditional([y], [x], "c", "c", "cv_ml", rng=0)
            ratio = (time.process_time() - middle) / (middle - start)
            scores = [np.log(np.fmax(model.pdf(new_y, new_x), 1e-6)).mean() for model in (ours, peer)]
        interval = ours.given(0).quantile([0.025, 0.975]).round(3)
        print(f"{name:26}{scores[0]:9.3f}{scores[1]:9.3f}{ratio:11.1f}  {interval}")


def speed(seed: int) -> None:
    columns = "default", "level 8", "level 30", "all levels", "KL level 8", "n=100,000"
    print(f"{'ms, n=1,000':14}" + "".join(f"{column:>12}" for column in columns))
    for name in abf.DENSITY_TARGETS:
        truth = abf.true_density(name)
        x = truth.sample(1000, seed)
        fit = partial(abf.fit_density, x, domain=truth.domain)
        jobs: list[Callable[[], object]] = [
            fit,
            partial(fit, level=8),
            partial(fit, level=30),
            partial(abf.fit_levels, x, domain=truth.domain),
            partial(abf.project_density, name),
            partial(abf.fit_density, truth.sample(100_000, seed), domain=truth.domain),
        ]
        print(f"{name:14}" + "".join(f"{1e3 * cpu_seconds(job):12.1f}" for job in jobs))

    print(
        f"{'rows':>10}{'fit ms':>10}{'fit MB':>10}{'conditional ms':>16}{'KDE ms':>10}{'gaussian_kde ms':>17}"
    )
    grid = np.linspace(-4, 4, 400)
    for n in (2_000, 20_000, 200_000, 2_000_000):
        child, parent = abf.CONDITIONAL_TARGETS["fork"].sample(n, seed)
        fit = partial(abf.fit_density, child)
        pairs = 1e3 * cpu_seconds(partial(abf.fit_conditional, child, parent), 1)
        ours = 1e3 * cpu_seconds(lambda x=child: abf.fit_kernel(x).pdf(grid))  # type: ignore[misc]
        peer = 1e3 * cpu_seconds(partial(stats.gaussian_kde(child), grid), 1) if n <= 200_000 else np.nan
        print(
            f"{n:10,}{1e3 * cpu_seconds(fit, 1):10.0f}{peak_megabytes(fit):10.1f}"
            f"{pairs:16.0f}{ours:10.1f}{peer:17.1f}"
        )


def main() -> None:
    sections = {section.__name__: section for section in (cases, fresh, conditional, dependence, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(10**6)))
    arguments = parser.parse_args()
    print(f"seed {arguments.seed}")
    with threadpool_limits(1):
        for name in arguments.sections or sections:
            print(f"\n== {name}")
            sections[name](arguments.seed)


if __name__ == "__main__":
    main()
