"""Networks beside scikit-learn's, the two spirals, and the cost of ten times the rows."""

import time
import warnings
from functools import partial

import numpy as np
from scipy.stats import gmean
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.families import get_families
from abf_core.surfaces import CLASSES, sample_classes

from .surface_cases import Case, cases, ridges
from .timing import cpu_seconds, peak_megabytes


def ours(case, x, y):
    return abf.fit(x, y, "adaptive-sigmoid", case.units).predict


def theirs(case, x, y):
    """tanh units draw the same curves as sigmoids, and train better under L-BFGS."""
    middle, half = (x.mean(axis=0), x.std(axis=0)) if case.kind == "real" else (0, 1)
    options = {"activation": "tanh", "solver": "lbfgs", "max_iter": 2000, "tol": 1e-9, "alpha": 1e-6}
    model = MLPRegressor(hidden_layer_sizes=(case.units,), random_state=0, **options)
    model.fit((x - middle) / half, (y - y.mean()) / y.std())
    return lambda new: model.predict((new - middle) / half) * y.std() + y.mean()


def measure(case: Case, train) -> tuple[float, float]:
    """The RMSE on new points over their deviation, and the CPU seconds of one fit."""
    errors, start = [], time.process_time()
    for x, y, new, truth in case.splits:
        errors.append(np.mean((train(case, x, y)(new) - truth) ** 2) / truth.var())
    return float(np.sqrt(np.mean(errors))), (time.process_time() - start) / len(errors)


def networks() -> None:
    print(f"{'target':18}{'kind':>6}{'inputs':>7}{'error':>9}{'of theirs':>10}{'ms':>6}{'times faster':>13}")
    rows = []
    for case in cases():
        (error, seconds), (their_error, their_seconds) = measure(case, ours), measure(case, theirs)
        rows.append((case.kind, error / their_error, their_seconds / seconds))
        inputs = case.splits[0][0].shape[1]
        print(
            ""
            f"{case.name:18}{case.kind:>6}{inputs:7}{error:9.4f}"
            f"{rows[-1][1]:10.2f}{1e3 * seconds:6.0f}{rows[-1][2]:13.1f}"
        )
    for kind in ("exact", "noisy", "real", ""):
        errors, speeds = np.array([row[1:] for row in rows if kind in row[0]]).T
        print(
            f"{kind or 'all':6} geometric means: {gmean(errors):.2f} of their error (worst "
            f"{errors.max():.2f}), {gmean(speeds):.1f} times faster"
        )


def spirals() -> None:
    peer = MLPClassifier((8, 8), activation="tanh", solver="lbfgs", max_iter=3000, random_state=0)
    trainers = {
        "ours": lambda x, y: abf.fit(x, y, "adaptive-sigmoid", 8, layers=2, loss="logistic").predict,
        "MLPClassifier": lambda x, y: peer.fit(x, y).predict,
    }
    for name, train in trainers.items():
        right, start = [], time.process_time()
        for seed in range(10):
            (x, y), (new, truth) = (
                sample_classes(CLASSES["spirals"].draw, n, 0, [seed, n]) for n in (500, 4000)
            )
            right.append(np.mean((train(x, y)(new) > 0.5) == truth))
        print(
            f"spirals, {name}: {min(right):.1%} to {max(right):.1%} right, "
            f"{(time.process_time() - start) / 10:.2f} s"
        )


def other_peers() -> None:
    for n in (400, 50_000):
        x = np.random.default_rng(n).uniform(-1, 1, (n, 4))
        y = ridges(x) + 0.3 * np.random.default_rng(0).standard_normal(n)
        labels = 1.0 * (y > np.median(y))
        pairs = {
            "tree": (
                partial(abf.fit, x, y, "tree", 16),
                partial(DecisionTreeRegressor(max_leaf_nodes=17).fit, x, y),
            ),
            "logistic cubic": (
                partial(abf.fit, x, labels, "legendre", 35, loss="logistic"),
                lambda x=x, labels=labels: LogisticRegression(C=1e6, solver="newton-cholesky").fit(
                    PolynomialFeatures(3).fit_transform(x), labels
                ),
            ),
        }
        for name, jobs in pairs.items():
            mine, peer = map(cpu_seconds, jobs)
            print(
                f"{name}, {n:,} rows: {1e3 * mine:.1f} ms, {peer / mine:.1f} times faster than scikit-learn"
            )


def rows() -> None:
    print(
        ""
        f"{'4 inputs, 49 parameters':24}{'ms at 2,000':>12}{'20,000':>9}{'200,000':>9}"
        f"{'MB':>7}{'worst growth in time':>22}{'in memory':>11}"
    )
    samples = [np.random.default_rng(n).uniform(-1, 1, (n, 4)) for n in (2000, 20_000, 200_000)]
    for name, loss in [
        *((name, "squared") for name in get_families(4)),
        ("legendre", "logistic"),
        ("adaptive-sigmoid", "logistic"),
    ]:
        count = get_families(4)[name].largest_count(49, True)
        targets = [ridges(x) + 0.1 * np.random.default_rng(0).standard_normal(len(x)) for x in samples]
        jobs = [
            partial(abf.fit, x, y if loss == "squared" else y > 0.5, name, count, loss=loss)
            for x, y in zip(samples, targets, strict=True)
        ]
        ms, mb = np.array([(1e3 * cpu_seconds(job, 2), peak_megabytes(job)) for job in jobs]).T
        growth = f"{max(ms[1:] / ms[:-1]):22.1f}{max(mb[1:] / mb[:-1]):11.1f}"
        title, times = name + " (classes)" * (loss != "squared"), "".join(f"{one:9.1f}" for one in ms)
        print(f"{title:27}{times}{mb[-1]:7.0f}{growth}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    abf.prepare()
    with threadpool_limits(1):
        for part in (networks, spirals, other_peers, rows):
            part()
