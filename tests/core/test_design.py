"""A new family or loss is one class and one line of a registry."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import abf_core as abf
from abf_core.curves.curve import Curve, Estimates
from abf_core.families.base import Family
from abf_core.families.polynomial import Legendre
from abf_core.losses import LOSSES
from abf_core.losses.squared import Squared

X = np.linspace(0, 1, 41)
Y = np.exp(1 - 2 * X + 3 * X**2)


@dataclass
class ExpOfPolynomial(Curve):
    """A curve that is not a weighted sum of anything."""

    powers: np.ndarray
    sse: float = math.nan

    def __call__(self, x):
        return np.exp(np.polynomial.polynomial.polyval(x, self.powers))

    def formula(self):
        return "exp(" + " + ".join(f"({a!r})*x^{k}" for k, a in enumerate(self.powers.tolist())) + ")"

    def columns(self):
        return {"coefficient": self.powers}

    def labels(self):
        return [f"x^{k} in the exponent" for k in range(self.n_params)]

    @property
    def n_params(self):
        return len(self.powers)

    def tangents(self):
        return Legendre((0, 1), self.n_params)

    def estimates(self, sample):
        values = {f"a{k}": a for k, a in enumerate(self.powers.tolist())}
        return Estimates(values, self.labels(), np.eye(self.n_params))


class LogLinear(Family):
    adaptive, max_count, options = False, 6, ()

    def fit(self, sample, counts, settings, memory):
        logs = np.log(np.maximum(sample.y, 1e-9))
        curves = [ExpOfPolynomial(np.polynomial.polynomial.polyfit(sample.x, logs, n - 1)) for n in counts]
        for curve in curves:
            curve.sse = sample.sum_of_squares(sample.y - curve(sample.x))
        return curves

    def n_params(self, count, intercept):
        return count

    def sketch(self, x):
        return np.exp(x[:, None] * [-2, 1])


LOG_LINEAR = LogLinear(name="log-linear", label="Log-linear", group="Laws", about="A polynomial for ln y.")


def test_a_family_that_is_no_weighted_sum_is_fitted_ranked_and_exported(monkeypatch):
    monkeypatch.setitem(abf.FAMILIES, "log-linear", LOG_LINEAR)
    best = abf.compare(X, Y, budget=3)[0]
    assert (best.family, best.n_params) == ("log-linear", 3)
    assert best.coefficients == pytest.approx([1, -2, 3])
    assert abf.parse(best.to_formula())(X) == pytest.approx(Y)
    assert "x^2 in the exponent" in best.summary()
    assert abf.cross_validate(X, Y, "log-linear", [3])[0].mse < 1e-20


def test_a_fit_takes_its_bic_from_its_loss(monkeypatch):
    class UnitNoise(Squared):
        name, noise_params = "unit-noise", 0

        def compute_log_likelihood(self, dataset, curve):
            return -curve.sse / 2

    monkeypatch.setitem(LOSSES, "unit-noise", UnitNoise())
    [line] = abf.sweep(X, Y, "legendre", [2], loss="unit-noise")
    assert line.bic == pytest.approx(line.sse + 2 * math.log(len(X)))


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_finds_a_curve_of_the_family_and_bic_its_size(loss):
    x, random = X, np.random.default_rng(0)
    truth = 1 - x**2
    y = truth + random.normal(0, 0.01, len(x))
    if not LOSSES[loss].has_residual_scale:
        x = X.repeat(1000)
        truth = 1 / (1 + np.exp(3 * x**2 - 1))
        y = random.random(len(x)) < truth
    fits = abf.sweep(x, y, "legendre", range(1, 8), loss=loss)
    assert fits[2].predict(x) == pytest.approx(truth, abs=0.02)
    if LOSSES[loss].has_likelihood:
        assert min(fits, key=lambda model: model.bic).count == 3
