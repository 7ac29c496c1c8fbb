"""The optimiser's steps as the teaching views get them, and the essay's recipe."""

from itertools import pairwise

import numpy as np
import pytest

from abf_core.data.dataset import as_dataset
from abf_core.families import FAMILIES
from abf_core.families.units import AdaptiveFamily
from abf_core.memory import new_memory
from abf_core.regression.fitting import fit
from abf_core.settings import Settings
from abf_core.studies.descents import local_minima, random_units, refine, replay

X = np.linspace(10, 30, 61)
Y = 5 + np.sin(X / 2) * np.exp(-X / 20)
SAMPLE = as_dataset(X, Y)


@pytest.fixture(params=[name for name, family in FAMILIES.items() if isinstance(family, AdaptiveFamily)])
def family(request):
    return FAMILIES[request.param]


def has_its_own_sse(snapshot):
    residual = snapshot.units.evaluate(X, snapshot.weights) - Y
    return snapshot.sse == pytest.approx(residual @ residual, rel=1e-6, abs=1e-20)


@pytest.mark.parametrize("intercept", [True, False])
def test_refining_starts_at_the_given_units_and_only_goes_downhill(family, intercept):
    settings = Settings(intercept=intercept)
    start = random_units(SAMPLE, family, 3, settings)
    path = refine(SAMPLE, family, start, settings, 8)
    assert np.array_equal(path[0].units.centres, start.centres)
    assert 2 <= len(path) <= 9
    assert all(after.sse < before.sse for before, after in pairwise(path))
    assert all(map(has_its_own_sse, path))


def test_a_batch_of_starts_ends_where_each_would_alone(family):
    settings = Settings()
    descents = local_minima(SAMPLE, family, 2, settings, 3, new_memory())
    assert len({descent.start.sse for descent in descents}) == 3
    for start, end in descents:
        assert end.sse == pytest.approx(refine(SAMPLE, family, start.units, settings, 100)[-1].sse, rel=1e-3)


@pytest.mark.parametrize("effort", ["live", "thorough"])
def test_a_replay_adds_units_one_by_one_and_ends_at_the_fit(family, effort):
    path = replay(SAMPLE, family, 3, Settings(effort=effort))
    counts = [len(snapshot.units.centres) for snapshot in path]
    assert counts == sorted(counts)
    assert set(counts) == {1, 2, 3}
    assert len(path) > 3 or family.shape.slope is None
    assert all(map(has_its_own_sse, path))
    assert np.array_equal(path[-1].weights, fit(X, Y, family.name, 3, effort=effort).coefficients)
