import numpy as np
import pytest

import abf_core as abf
from abf_core.data.dataset import as_dataset
from abf_core.estimators import BasisRegressor
from abf_core.families import get_families
from abf_core.losses.squared import SQUARED
from abf_core.memory import FORGET
from abf_core.settings import Settings
from abf_core.surfaces import CLASSES, SURFACES, sample_classes, sample_surface, variables_of


def ridges(inputs, n, seed):
    f = abf.parse(SURFACES["ridge"].text(inputs), variables_of(inputs))
    return sample_surface(f, ((-1, 1),) * inputs, n, 0, seed)


@pytest.mark.parametrize(
    ("name", "layers"), [("adaptive-sigmoid", 3), ("adaptive-relu", 2), ("adaptive-gaussian", 1)]
)
def test_the_tangents_are_the_derivatives(name, layers):
    x, y = ridges(3, 60, 0)
    curve = abf.fit(x, y, name, 3, layers=layers, effort="live").curve
    new = ridges(3, 20, 1)[0]
    nudges = 1e-7 * np.eye(curve.n_params)
    slopes = [
        (curve.with_numbers(curve.numbers + h)(new) - curve.with_numbers(curve.numbers - h)(new)) / 2e-7
        for h in nudges
    ]
    np.testing.assert_allclose(
        curve.tangents().design_matrix(new), np.transpose(slopes), atol=1e-4, rtol=1e-4
    )


def test_in_six_inputs_eight_units_rout_a_polynomial_of_the_same_size():
    (x, y), (new, truth) = ridges(6, 1000, 0), ridges(6, 2000, 1)
    fits = {fit.family: fit for fit in abf.compare(x, y, budget=65)}
    error = {name: np.std(fit.predict(new) - truth) / truth.std() for name, fit in fits.items()}
    assert (next(iter(fits)), fits["adaptive-sigmoid"].count) == ("adaptive-sigmoid", 8)
    assert error["adaptive-sigmoid"] < 0.03
    assert error["legendre"] > 0.4


def test_two_layers_of_eight_tell_the_spirals_apart():
    (x, y), (new, truth) = (sample_classes(CLASSES["spirals"].draw, n, 0, n) for n in (500, 3000))
    fit = abf.fit(x, y, "adaptive-sigmoid", 8, layers=2, loss="logistic")
    assert fit.n_params == 105
    assert np.mean((fit.predict(new) > 0.5) == truth) >= 0.97


def test_four_layers_of_two_relus_fold_a_zigzag_that_one_layer_of_the_same_size_cannot():
    x = np.linspace(0, 1, 401)
    y = np.abs(2 * np.mod(8 * x, 1) - 1)
    deep, wide = abf.fit(x, y, "adaptive-relu", 2, layers=4), abf.fit(x, y, "adaptive-relu", 8)
    assert deep.n_params == wide.n_params == 17
    assert deep.rmse < 0.02
    assert wide.rmse > 0.15


def test_pure_noise_is_not_learned():
    random = np.random.default_rng(3)
    x, new = random.standard_normal((2, 150, 6))
    assert abf.fit(x, random.standard_normal(150), "adaptive-sigmoid", 8).predict(new).std() < 0.4


def test_a_large_sample_is_finished_on_all_its_points():
    x, y = ridges(2, 30_000, 0)
    noisy = y + 0.3 * np.random.default_rng(0).standard_normal(len(y))
    assert np.std(abf.fit(x, noisy, "adaptive-sigmoid", 8).predict(x) - y) < 0.025


def test_the_replay_ends_at_the_fit():
    dataset = as_dataset(*ridges(2, 200, 0))
    family = get_families(2)["adaptive-sigmoid"]
    path = family.replay_search(dataset, 4, Settings(), FORGET)
    model = family.create_model(dataset, 4, Settings())
    curve = model.build_curve(dataset, model.standardize(dataset.ordered, SQUARED)[0], path[-1])
    assert len(path) > 10
    np.testing.assert_array_equal(curve.numbers, abf.fit(dataset.x, dataset.y, family, 4).curve.numbers)


def test_a_typed_shape_makes_a_network_too():
    x = ridges(2, 200, 0)[0]
    y = 1 / (1 + (2 * x[:, 0] - x[:, 1]) ** 2)
    assert abf.fit(x, y, abf.unit_family("1/(1 + z^2)", adaptive=True), 2).rmse < 1e-3


def test_without_an_intercept_a_network_has_no_constant():
    x, y = ridges(2, 100, 0)
    fit = abf.fit(x, y, "adaptive-sigmoid", 6, intercept=False)
    assert (fit.n_params, "w0" in fit.parameters) == (24, False)
    assert fit.r_squared > 0.99


@pytest.mark.parametrize("name", SURFACES)
def test_each_built_in_surface_is_defined_at_every_size(name):
    surface = SURFACES[name]
    for inputs in (surface.inputs, 10)[: 1 + surface.scales]:
        f = abf.parse(surface.text(inputs), variables_of(inputs))
        y = sample_surface(f, (surface.domain,) * inputs, 200, 0, 0)[1]
        assert len(y) == 200
        assert y.std() > 0


def test_weights_that_sum_to_one_or_nearly_equal_ones_give_the_same_network():
    x, y = ridges(2, 200, 0)
    plain = abf.fit(x, y, "adaptive-sigmoid", 4).predict(x)
    for weight in (1 / 200, 20, 20.000001):
        weighted = abf.fit(x, y, "adaptive-sigmoid", 4, weights=np.full(200, weight))
        assert weighted.predict(x) == pytest.approx(plain, abs=1e-6)
        estimator = BasisRegressor("adaptive-sigmoid", 4).fit(x, y, sample_weight=np.full(200, weight))
        assert estimator.predict(x) == pytest.approx(plain, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["adaptive-relu", "adaptive-sigmoid"])
def test_two_hundred_spiral_points_are_learned(name):
    x, y = sample_classes(CLASSES["spirals"].draw, 200, 0, 3)
    assert abf.fit(x, y, name, 8, layers=3, loss="logistic").accuracy > 0.9


def test_a_noiseless_target_of_many_waves_is_not_taken_for_noise():
    x = np.random.default_rng(0).random((1000, 2))
    assert abf.fit(x, np.sin(12 * x[:, 0]) * np.sin(12 * x[:, 1]), "adaptive-sigmoid", 20).r_squared > 0.6


def test_a_network_that_stays_flat_says_so():
    random = np.random.default_rng(3)
    fit = abf.fit(random.standard_normal((300, 3)), random.standard_normal(300), "adaptive-sigmoid", 4)
    assert fit.r_squared < 0.05
    assert "almost constant" in fit.notes[0]


def test_the_loss_of_relus_never_rises_up_to_a_larger_count():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    fits = abf.sweep(x, np.sin(3 * x[:, 0]) * np.cos(2 * x[:, 1]), "adaptive-relu", range(10, 17))
    assert (np.diff([fit.sse for fit in fits]) <= 0).all()


def test_a_ridge_shrinks_a_network():
    x, y = ridges(2, 200, 0)
    weak, strong, automatic = (
        abf.fit(x, y, "adaptive-sigmoid", 4, ridge=ridge) for ridge in (1e-4, 1, "auto")
    )
    assert weak.sse < strong.sse
    flat = abf.fit(x, y, "adaptive-sigmoid", 4, ridge=1e12)
    assert (flat.effective_params, flat.notes) == (pytest.approx(1, abs=1e-3), [])
    assert strong.effective_params < weak.effective_params <= weak.n_params
    assert (strong.strength, automatic.r_squared > 0.99) == (1, True)
