"""The compiled back end against plain numpy and scipy, for every model and for new shapes."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize
from scipy.interpolate import CubicSpline

import abf_core as abf
from abf_core.curves.units import Shape
from abf_core.data.dataset import as_dataset
from abf_core.expression.functions import evaluate
from abf_core.expression.model import parse_model, with_values
from abf_core.families.units import AdaptiveFamily
from abf_core.losses import LOSSES
from abf_core.losses.squared import SQUARED
from abf_core.models.base import Variables
from abf_core.models.formula.model import FormulaModel
from abf_core.models.formula.problem import as_problem
from abf_core.models.units import UnitModel
from abf_core.optimize.compiled.constants import BLOCK
from abf_core.optimize.levenberg_marquardt import DescentOptions
from abf_core.optimize.objective import EVALUATION, Objective, Stage, load_kernel
from abf_core.optimize.solver_state import MAX_SINGLE_BLOCK
from abf_core.regression.fitting import fit_counts
from abf_core.settings import Settings
from tests.core.properties.models import MODEL_CASES, create_model

X = np.linspace(0, 1, 101)
NODES = np.arange(-6, 6.1, 0.25)
MEASURED = CubicSpline(NODES, np.exp(-(NODES**2) / 2) * (1 + np.tanh(NODES)), bc_type="clamped")
NEW_SHAPES = {
    "heavy tails": lambda z: 1 / (1 + z**2),
    "corners": lambda z: np.maximum(0, 1 - np.abs(z)),
    "unbounded": lambda z: np.logaddexp(0, z),
    "an asymmetric table": lambda z: MEASURED(np.clip(z, -6, 6)),
}
ROW_COUNTS = [21, BLOCK + 1, MAX_SINGLE_BLOCK, MAX_SINGLE_BLOCK + BLOCK + 5]
PRECISE_EVALUATION = EVALUATION._replace(qr_threshold=np.inf)


def create_family(value):
    return AdaptiveFamily(name="new", label="New", about="", shape=Shape(value, None, "{z}"))


def solve_reference(model, points, parameters):
    """Return the least-squares coefficients under the model's prior, and the weighted residuals."""
    roots = np.sqrt(points.row_weights)
    design = model.compute_design_matrix(points.X.T, parameters).T * roots[:, None]
    target = (points.y - model.compute_offset(points.X.T, parameters)) * roots
    prior = model.get_prior()
    decays = np.zeros(model.coefficient_count)
    if prior.decay_count:
        decays = (prior.weights * parameters[-prior.decay_count :][prior.groups])[: len(decays)]
    system = np.vstack([design, np.diag(np.sqrt(decays))])
    coefficients = np.linalg.lstsq(system, np.append(target, 0 * decays))[0]
    return coefficients, target - design @ coefficients


def assert_solves_least_squares(model, points, parameters, stage):
    if model.unit_shape:
        model = replace(model, decay=1e-300)  # in place of the weak ridge that units otherwise have
    result = Objective(model, points, SQUARED).minimize(parameters[None], stage).get_result(0)
    residuals = solve_reference(model, points, result.parameters)[1]
    predictions = model.predict(points.X.T, result.variables)
    assert result.loss_value * points.mass == pytest.approx(residuals @ residuals, rel=1e-10)
    assert result.loss_value * points.mass == pytest.approx(
        points.sum_of_squares(points.y - predictions), rel=1e-10
    )


@pytest.mark.parametrize("case", MODEL_CASES, ids=str)
@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("stage", [EVALUATION, PRECISE_EVALUATION], ids=["cholesky", "qr"])
def test_the_coefficients_and_the_loss_are_those_of_least_squares(case, row_count, stage):
    model, points, variables = create_model(case, row_count, intercept=row_count % 2 == 1)
    assert_solves_least_squares(model, points, variables.parameters, stage)


@pytest.mark.parametrize("name", NEW_SHAPES)
@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("intercept", [True, False])
def test_a_tabulated_shape_gives_the_least_squares_of_the_shape(name, row_count, intercept):
    random = np.random.default_rng(row_count)
    dataset = as_dataset(np.linspace(3, 8, row_count), random.normal(size=row_count))
    model = UnitModel(4, create_family(NEW_SHAPES[name]).shape, intercept)
    parameters = np.array([-0.6, 0.31, -0.1, 0.43, 0.3, 0.57, 0.7, 0.25])
    assert_solves_least_squares(model, model.standardize(dataset, SQUARED)[1], parameters, EVALUATION)


@pytest.mark.parametrize("case", [case for case in MODEL_CASES if case.family.is_model], ids=str)
@pytest.mark.parametrize("row_count", ROW_COUNTS[1::2])
def test_a_descent_ends_at_scipys_minimum(case, row_count):
    model, points, truth = create_model(case, row_count)
    curve = model.predict(points.X.T, truth)
    y = curve + np.random.default_rng(0).normal(0, 1e-5 * np.ptp(curve), row_count)
    points = as_dataset(points.x, y, weights=points.weights)
    stage = Stage(DescentOptions(200, 1e-13, negligible_damping=1e-10), qr_threshold=np.inf)
    result = Objective(model, points, SQUARED).minimize(1.02 * truth.parameters[None], stage).get_result(0)
    reference = optimize.least_squares(lambda p: solve_reference(model, points, p)[1], truth.parameters)
    assert result.converged
    assert result.loss_value * points.mass <= 2 * reference.cost * (1 + 1e-6)


@pytest.mark.parametrize(
    "loss", [loss for loss in LOSSES.values() if loss is not SQUARED], ids=lambda loss: loss.name
)
@pytest.mark.parametrize("row_count", ROW_COUNTS[1::2])
def test_a_descent_under_another_loss_ends_at_scipys_minimum(loss, row_count):
    random = np.random.default_rng(1)
    x = np.linspace(0, 2, row_count)
    curve = 3 * np.exp(-1.5 * x) - 1
    y = (
        curve + random.normal(0, 0.1, row_count)
        if loss.has_residual_scale
        else curve > random.logistic(size=row_count)
    )
    points = as_dataset(x, y, weights=random.uniform(1, 2, row_count))
    model = FormulaModel(1, as_problem(parse_model("a exp(-k x) + c")))
    objective = Objective(model, points, loss)
    objective.set_reference(curve)
    constants = tuple(objective.get_loss_constants())

    def compute_loss(vector):
        predictions = model.predict(points.X.T, Variables(vector[:1], vector[1:]))
        return loss.compute_terms(points.y, predictions, points.weights, constants).sum() / points.mass

    result = objective.minimize(np.array([[1.0]]), Stage(DescentOptions(300, 1e-12))).get_result(0)
    end = np.concatenate(result.variables)
    assert result.loss_value == pytest.approx(compute_loss(end), rel=1e-10)
    assert result.loss_value <= optimize.minimize(compute_loss, end, method="Nelder-Mead").fun * (1 + 1e-6)


@pytest.mark.parametrize(
    "function",
    [
        *(
            f"{name}(a x)"
            for name in ("exp", "sin", "cos", "tan", "tanh", "sinh", "cosh", "arctan", "erf", "abs")
        ),
        *(f"{name}(|a x|)" for name in ("ln", "sqrt", "log10", "arcsinh", "gamma")),
        *(
            "floor(a x)",
            "sigmoid(a x)",
            "softplus(a x)",
            "|x|^a",
            "max(a, x)",
            "min(a, x)",
            "where(x > a, x, a)",
        ),
    ],
)
@pytest.mark.parametrize("scale", [1e-9, 1, 40])
def test_the_interpreter_computes_each_function_as_numpy_does(function, scale):
    problem = as_problem(parse_model(function))
    x = np.sort(scale * np.random.default_rng(0).uniform(-1, 1, 300))
    y = evaluate(with_values(problem.tree, {"a": 0.83}), x)
    points = as_dataset(x, y, weights=1 / np.maximum(y**2, 1e-30))  # so the errors are relative
    result = Objective(FormulaModel(1, problem), points, SQUARED).minimize(np.array([[0.83]]), EVALUATION)
    assert np.sqrt(result.get_result(0).loss_value * points.mass / points.n) < 1e-12


@pytest.mark.parametrize("name", NEW_SHAPES)
def test_a_new_shape_needs_only_its_values_and_no_new_compilation(name):
    value = NEW_SHAPES[name]
    y = 2 + value((X - 0.3) / 0.11) - 0.7 * value((X - 0.72) / -0.08)
    [fit] = fit_counts(as_dataset(X, y), create_family(value), [2], Settings())
    assert fit.rmse < 1e-9
    assert fit.centres == pytest.approx([0.3, 0.72])
    assert np.abs(fit.widths) == pytest.approx([0.11, 0.08])
    assert len(load_kernel().signatures) == 1


def test_one_compilation_serves_every_model_and_loss():
    y = np.sin(5 * X)
    for loss in LOSSES:
        labels = y if LOSSES[loss].has_residual_scale else y > 0
        abf.fit_model(X, labels, "a sin(k x)", loss=loss)
        abf.fit(X, labels, "rational", 2, loss=loss)
        abf.fit(X, labels, "adaptive-relu", 2, loss=loss, layers=2)
    assert len(load_kernel().signatures) == 1


@pytest.mark.slow
def test_only_a_nonlinear_search_loads_numba_and_then_finds_it_compiled():
    script = """
import sys, abf_core as abf
abf.fit([0, 1, 2], [1, 3, 2], "legendre", 2), abf.fit([0, 1, 2], [1, 3, 2], "adaptive-step", 1)
assert "numba" not in sys.modules
abf.prepare()
from abf_core.optimize.objective import load_kernel
assert load_kernel().stats.cache_hits and not load_kernel().stats.cache_misses
"""
    subprocess.run([sys.executable, "-c", script], check=True)
