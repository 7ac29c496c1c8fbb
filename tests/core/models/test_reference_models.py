"""NIST's certified nonlinear regressions, with no starting values."""

import json

import pytest

import abf_core as abf
from tests.shared_files import SHARED

PROBLEMS = json.loads((SHARED / "data/nist/models.json").read_text()) if SHARED else {}


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_certified_values_are_reached(name):
    problem = PROBLEMS[name]
    model = abf.fit_model(problem["x"], problem["y"], problem["model"])
    # Lanczos1's residuals are 1e-13, so rounding y to binary already changes their fourth digit.
    tolerance = 1e-2 if problem["rss"] < 1e-20 else 1e-4
    assert model.sse == pytest.approx(problem["rss"], rel=tolerance if tolerance > 1e-4 else 1e-9, abs=0)
    found = sorted((value, model.standard_errors[key]) for key, value in model.parameters.items())
    certified = sorted(
        (value, problem["standard_errors"][key]) for key, value in problem["parameters"].items()
    )
    for (value, error), (true_value, true_error) in zip(found, certified, strict=True):  # like terms may swap
        assert value == pytest.approx(true_value, rel=1e-4, abs=0)
        assert error == pytest.approx(true_error, rel=tolerance, abs=0)
