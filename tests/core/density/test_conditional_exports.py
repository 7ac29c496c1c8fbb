"""Samples and exports of a conditional density."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import abf_core as abf

CASES = pytest.mark.parametrize("case", ["bent", "heaped", "plain", "cosine"])


@cache
def fitted(case):
    random = np.random.default_rng(0)
    parent = random.uniform(0, 6, 500)
    child = np.sin(parent) + random.normal(0, 0.1 + parent / 20)
    if case == "heaped":
        child = np.where(random.random(500) < parent / 8, 0, np.exp(child))
    return abf.fit_conditional(
        child, parent, average=case != "plain", basis="cosine" if case == "cosine" else "polynomial"
    )


@pytest.mark.slow
@CASES
def test_samples_follow_the_density(case):
    model = fitted(case)
    draws = model.sample([1.0, 4.5], n=3000, seed=1)
    assert draws.shape == (2, 3000) and model.sample(2.0).shape == ()
    for parent, children in zip([1.0, 4.5], draws, strict=True):
        assert stats.kstest(children, model.given(parent).cdf).pvalue > 1e-3


@CASES
def test_the_python_export_is_the_density(case):
    model, names = fitted(case), {}
    exec(model.to_python(), names)
    parent = np.linspace(-1, 7, 61)
    child = np.append(np.linspace(-3, 6, 83), np.mean(model.average.heaps) if case == "heaped" else 0)[
        :, None
    ]
    assert names["f"](child, parent) == pytest.approx(model.pdf(child, parent), rel=1e-7, abs=1e-10)


def test_the_summary_and_the_latex_describe_each_part():
    plain = fitted("plain")
    assert len(plain.summary().splitlines()) == 5 + len(plain.densities)
    assert plain.to_latex(3).count(r"\[") == 1
    assert [line[3] for line in fitted("bent").to_latex(3).splitlines() if line.startswith(r"\[")] == list(
        "msuabrcwf"
    )
