"""The seeded cases of benchmarks/record.py. They use only the public API, so any release can run them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

import abf_core as abf
from tests.core.models.simulations import simulate

from . import surface_cases
from .adaptive_cases import draw_cases, formulas

SEED = 220
UNIT_FAMILIES = ("adaptive-sigmoid", "adaptive-gaussian", "adaptive-sinusoid", "adaptive-relu")
SEARCHED_FAMILIES = (*UNIT_FAMILIES, "adaptive-step", "adaptive-spline", "rational")
NETWORK_FAMILIES = ("adaptive-sigmoid", "adaptive-relu", "adaptive-gaussian")
OTHER_LOSSES = ("absolute", "huber", "max", "logistic")


class RecordCase(NamedTuple):
    """One fit. Cases with the same `group` are summarised together."""

    group: str
    name: str
    run_fit: Callable[[], abf.Fit]
    loss_floor: float  # lower losses count as equal


def create_case(
    group: str, name: str, fit: Callable[..., abf.Fit], x, y, *arguments, **options
) -> RecordCase:
    """Bind a call of `fit`, with a loss floor that corresponds to residuals of 1e-5 standard deviations."""
    residual = 1e-5 * np.std(y)
    floors = {"squared": len(y) * residual**2, "absolute": len(y) * residual, "logistic": 1e-3}
    loss_floor = floors.get(options.get("loss", "squared"), residual)
    return RecordCase(group, name, partial(fit, x, y, *arguments, **options), loss_floor)


def adapt_targets(y: np.ndarray, loss: str, random: np.random.Generator) -> np.ndarray:
    """Return labels for the logistic loss, y with heavy-tailed noise for a robust one, and otherwise y."""
    if loss == "logistic":
        return 1.0 * (random.logistic(size=len(y)) < 3 * (y - y.mean()) / y.std())
    if loss == "max":
        return y
    return y + 0.03 * y.std() * random.standard_t(3, len(y))


def generate_curve_cases() -> Iterator[RecordCase]:
    """Yield every searched family of one input, on small samples at both efforts."""
    for index, case in enumerate(draw_cases(SEED, 24)):
        for family in SEARCHED_FAMILIES:
            name = f"{index} {case.name} x{case.count}"
            arguments = (abf.fit, case.x, case.y, family, case.count)
            yield create_case(family, name, *arguments, intercept=case.intercept)
            if index < 12 and family != "adaptive-step":
                yield create_case(f"{family}, live", name, *arguments, effort="live")


def generate_large_cases() -> Iterator[RecordCase]:
    """Yield every searched family of one input, and some laws, on 2,000 to 50,000 rows."""
    random = np.random.default_rng(SEED)
    for row_count, kind in ((2000, "smooth"), (2000, "local"), (20_000, "oscillating"), (50_000, "local")):
        x = random.random(row_count)
        target = next(iter(formulas(random)[kind].values()))(x)
        y = target + 0.05 * target.std() * random.standard_normal(row_count)
        name = f"{kind} {row_count}"
        for family in SEARCHED_FAMILIES:
            yield create_case(f"{family}, large", name, abf.fit, x, y, family, 8)
        for law in ("hill", "gaussian-peak", "damped-wave"):
            sample = simulate(law, SEED + len(name), row_count)
            yield create_case("typed models, large", f"{law} {name}", abf.fit_model, sample.x, sample.y, law)


def generate_model_cases() -> Iterator[RecordCase]:
    """Yield each law on its own data, and on another law's, as the ranking fits it."""
    laws = list(abf.LAWS)
    for index, law in enumerate(laws):
        for source, row_count in ((law, 30), (law, 250), (laws[(index + 7) % len(laws)], 100)):
            sample = simulate(source, SEED + row_count + index, row_count)
            name = f"{law} on {source} {row_count}"
            yield create_case("typed models", name, abf.fit_model, sample.x, sample.y, law)


def generate_loss_cases() -> Iterator[RecordCase]:
    """Yield the searched families and some laws under each loss but the squared one."""
    random = np.random.default_rng(SEED)
    for loss in OTHER_LOSSES:
        for index, case in enumerate(draw_cases(SEED + 1, 3)):
            y = adapt_targets(case.y, loss, random)
            count = 2 + case.count // 2
            for family in SEARCHED_FAMILIES:
                name = f"{index} {case.name} {family} x{count}"
                yield create_case(f"families, {loss}", name, abf.fit, case.x, y, family, count, loss=loss)
        for law in ("exponential-decay", "logistic", "gaussian-peak", "wave", "michaelis-menten"):
            sample = simulate(law, SEED)
            y = adapt_targets(sample.y, loss, random)
            yield create_case(f"typed models, {loss}", law, abf.fit_model, sample.x, y, law, loss=loss)


def generate_network_cases() -> Iterator[RecordCase]:
    """Yield networks of one layer on surfaces, and deeper ones and classifiers on some of them."""
    random = np.random.default_rng(SEED)
    surfaces = [case for case in surface_cases.cases(SEED) if case.kind != "real"]
    for case, family in zip(surfaces, cycle(NETWORK_FAMILIES), strict=False):
        x, y = case.splits[0][:2]
        name = f"{case.name} {family}"
        yield create_case(f"networks, {case.kind}", name, abf.fit, x, y, family, case.units)
        yield create_case("networks, live", f"{name} {case.kind}", abf.fit, x, y, family, 6, effort="live")
    for case, family in islice(zip(surfaces, cycle(NETWORK_FAMILIES[:2]), strict=False), 6):
        x, y = case.splits[0][:2]
        name = f"{case.name} {family}"
        labels = adapt_targets(y, "logistic", random)
        yield create_case("networks, deep", name, abf.fit, x, y, family, 5, layers=2)
        yield create_case("networks, logistic", name, abf.fit, x, labels, family, 6, loss="logistic")


def generate_cases() -> Iterator[RecordCase]:
    """Yield all cases, in a fixed order."""
    yield from generate_curve_cases()
    yield from generate_large_cases()
    yield from generate_model_cases()
    yield from generate_loss_cases()
    yield from generate_network_cases()
