from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from abf_core import FAMILIES
from abf_core.curves.units import Units
from abf_core.data.dataset import as_dataset
from abf_core.families.units import AdaptiveFamily
from abf_core.memory import FORGET, Memory
from abf_core.optimize.linear import curve_sse
from abf_core.settings import Settings
from abf_core.studies import race
from abf_core.studies.experiments import EXPERIMENTS, essay_sample
from abf_core.studies.landscape import even_widths, pair_surface, weighted
from abf_core.studies.network_loss import NetworkLoss
from tests.core.memories import through_bytes

X = np.sort(np.random.default_rng(1).uniform(10, 30, 40))
SAMPLE = as_dataset(X, 500 + 80 * np.sin(X / 2), (10, 30))
ADAPTIVE = pytest.mark.parametrize(
    "name", [name for name, family in FAMILIES.items() if isinstance(family, AdaptiveFamily)]
)
INTERCEPT = pytest.mark.parametrize("intercept", [True, False])


def runs(name, intercept, memory):
    problem = NetworkLoss.standardised(SAMPLE, FAMILIES[name], 3, intercept)
    start = problem.start(0)
    units, settings = problem.snapshot(start).units, Settings(intercept=intercept)
    return [
        race.bfgs(problem, start, 2000, memory),
        race.gradient_descent(problem, start, memory),
        race.variable_projection(SAMPLE, FAMILIES[name], units, settings, memory),
    ]


@ADAPTIVE
@INTERCEPT
def test_the_gradient_matches_finite_differences(name, intercept):
    problem = NetworkLoss.standardised(SAMPLE, FAMILIES[name], 3, intercept)
    vector = problem.start(0) + 0.05
    assert len(vector) == FAMILIES[name].n_params(3, intercept)
    assert problem.gradient(vector) == pytest.approx(approx_fprime(vector, problem.loss), abs=1e-4)


@pytest.mark.slow
@ADAPTIVE
@INTERCEPT
def test_every_racer_goes_downhill_and_reports_its_curves_loss(name, intercept):
    for run in runs(name, intercept, FORGET):
        losses = np.array([state.sse for state in run.states])
        assert losses == pytest.approx([curve_sse(SAMPLE, *state[:2]) for state in run.states])
        assert (losses[1:] <= losses[:-1] * (1 + 1e-9)).all()
        assert losses[-1] < SAMPLE.sum_of_squares(SAMPLE.y - SAMPLE.y.mean() * intercept)
        assert run.steps == sorted(set(run.steps))


def test_a_race_read_back_from_bytes_is_the_same_race():
    direct, stored = (runs("adaptive-sigmoid", True, memory) for memory in (FORGET, Memory(through_bytes)))
    assert [run.states[-1].sse for run in direct] == [run.states[-1].sse for run in stored]


def test_bfgs_from_checkpoint_to_checkpoint_solves_rosenbrocks_valley():
    checkpoints = race.bfgs_checkpoints(
        lambda v: 100 * (v[1] - v[0] ** 2) ** 2 + (1 - v[0]) ** 2,
        np.array([-1.2, 1]),
        10**9,
        1000,
        FORGET,
    )
    assert len(checkpoints) > 10
    assert checkpoints[-1].vector == pytest.approx([1, 1], abs=1e-4)


@ADAPTIVE
@INTERCEPT
def test_the_surface_over_two_centres_is_the_least_squares_loss(name, intercept):
    family, places = FAMILIES[name], np.linspace(10, 30, 7)
    pair = Units(family.shape, (10, 30), places[:2], even_widths(family, (10, 30), 2, 0.5), intercept)
    expected = [
        [weighted(SAMPLE, replace(pair, centres=np.array([a, b]))).sse for b in places] for a in places
    ]
    assert pair_surface(SAMPLE, pair, places) == pytest.approx(np.array(expected))


def test_the_essays_method_converges_on_steps_to_the_figure_that_it_prints():
    assert EXPERIMENTS["step"].attempt().sse == pytest.approx(EXPERIMENTS["step"].printed, rel=1e-7)


@pytest.mark.parametrize("name", ["sigmoid", "fourier"])
def test_wherever_bfgs_stops_it_lies_between_its_start_and_the_exact_solution(name):
    attempt, points = EXPERIMENTS[name].attempt(), essay_sample()
    assert attempt.sse == pytest.approx(((attempt.predict(points.x) - points.y) ** 2).sum())
    assert EXPERIMENTS[name].solved().sse <= attempt.sse < points.y @ points.y


def test_least_squares_beats_two_of_the_essays_fixed_fits():
    assert EXPERIMENTS["step"].solved().sse == pytest.approx(0.11274495921827)
    assert EXPERIMENTS["sigmoid"].solved().sse == pytest.approx(0.0927138)
    assert EXPERIMENTS["fourier"].solved().sse < 1e-4


def test_an_adaptive_attempt_reports_the_loss_of_its_curve():
    attempt, x = EXPERIMENTS["adaptive"].attempt(), np.linspace(0, 1, 101)
    y = x * (x - 1) * (np.sin(13 * x) + np.cos(23 * x) * (1 - x))
    assert attempt.sse == pytest.approx(((attempt.predict(x) - y) ** 2).sum())
    assert attempt.sse < y @ y
