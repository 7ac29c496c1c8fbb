import inspect
from functools import partial

import numpy as np
import pytest

from abf_core import density as abf
from abf_core.density.conditional.fitting import as_pairs, learn_conditional
from abf_core.density.known.projection import project
from abf_core.density.learning.fitting import learn_density
from abf_core.density.observed.sample import as_observations
from abf_core.memory import FORGET
from tests.core.memories import OneStepAtATime

GRID = np.linspace(-30, 30, 601)


def learned(x, *, memory, domain=None, basis="polynomial", **options):
    return learn_density(as_observations(x, domain), memory, basis=basis, **options)


def projected(*, memory, domain=None, level=8, **options):
    usual = {"basis": "polynomial", "pieces": 1, "criterion": "kl", "normalise": True}
    return project(abf.true_density("claw", domain), level, memory, **usual | options)


def conditional(child, parent, *, memory, child_domain=None, basis="polynomial", average=True):
    return learn_conditional(
        as_pairs(child, parent, child_domain, None), memory, basis=basis, average=average
    )


def assert_same_with_one_memory(jobs, figures):
    memory = OneStepAtATime()
    for job in jobs:
        np.testing.assert_equal(figures(memory.run(job)), figures(job(memory=FORGET)))


@pytest.mark.slow
def test_fits_are_identical_whatever_was_remembered_before():
    x = abf.true_density("heavy-tailed").sample(300)
    options = [
        {},
        {"domain": (-30, 30)},
        {"basis": "cosine"},
        {"average": False},
        {"pieces": 1},
        {"pieces": 3},
        {"pieces": [0]},
        {"pieces": [0, 25], "domain": (-30, 30)},
        {"level": 2},
        {"level": 2, "pieces": 3},
        {"level": 9, "pieces": 3},
        {"method": "kde"},
        {"method": "kde", "bandwidth": 2},
    ]
    jobs = [partial(learned, x, **one) for one in options]
    assert_same_with_one_memory(jobs, lambda fit: (fit.pdf(GRID), fit.bic, fit.log_likelihood))


def test_projections_are_identical_whatever_was_remembered_before():
    options = [{}, {"level": 3}, {"criterion": "l2"}, {"normalise": False}, {"pieces": 3}, {"domain": (0, 5)}]
    jobs = [partial(projected, **one) for one in [*options, {"basis": "exponential"}]]
    assert_same_with_one_memory(jobs, lambda fit: fit.pdf(GRID))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["line", "fork"])
def test_conditionals_are_identical_whatever_was_remembered_before(name):
    pairs = abf.CONDITIONAL_TARGETS[name].sample(120)
    options = [{}, {"average": False}, {"basis": "cosine"}, {"child_domain": (-5, 5)}]
    jobs = [partial(conditional, *pairs, **one) for one in options]
    assert_same_with_one_memory(jobs, lambda fit: (fit.pdf(GRID[:, None], [-1, 0, 1]), fit.bic))


def test_no_public_function_takes_a_memory_that_could_hold_another_samples_fit():
    functions = [value for value in map(vars(abf).get, abf.__all__) if inspect.isfunction(value)]
    assert not [
        f.__name__ for f in functions if {"memory", "remember"} & set(inspect.signature(f).parameters)
    ]
