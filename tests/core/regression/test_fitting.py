import numpy as np
import pandas as pd
import pytest

import abf_core as abf

X, Y = [0, 1, 2, 3, 4], [1, 3, 2, 5, 4]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"x": [0, 1, 2]}, "3 values"),
        ({"x": [], "y": []}, "empty"),
        ({"x": [2] * 5}, "two distinct"),
        ({"y": [1, 2, np.nan, 4, 5]}, r"y\[2\] is NaN"),
        ({"y": np.ma.masked_equal(Y, 5)}, r"y\[3\] is NaN"),
        ({"y": [1, 2, np.inf, 4, 5]}, "infinite"),
        ({"y": ["a"] * 5}, "real numbers"),
        ({"y": np.array(Y) * 1j}, "real numbers"),
        ({"x": np.ones((5, 2, 2))}, "one column"),
        ({"x": np.ones((5, 2))}, "x_1 is 1 in every row"),
        ({"family": "gausian"}, 'Did you mean "gaussian"'),
        ({"width": 0}, "above 0"),
        ({"width": float("nan")}, "finite"),
        ({"family": "legendre", "width": 1}, "no width"),
        ({"family": "legendre", "centres": [1, 2]}, "no centres"),
        ({"centres": [1, 2, 3]}, "3 centres for a count of 2"),
        ({"family": "bspline", "degree": 3}, "at least 4"),
        ({"domain": (3, 1)}, "left to right"),
        ({"seed": 10**400}, "seed"),
        ({"intercept": [1, 2]}, "True or False"),
        ({"effort": "hard"}, "thorough"),
        ({"weights": [1, 1, -1, 1, 1]}, "negative"),
        ({"weights": [1, 1]}, "2 weights"),
        ({"ridge": -1}, "negative"),
        ({"family": "adaptive-relu", "lasso": 1}, "takes no lasso"),
        ({"family": "adaptive-relu", "count": 101}, "1 to 100"),
        ({"family": "exponential", "count": 9, "domain": (0, 1e-3)}, "outside the domain"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(abf.InputError, match=cause):
        abf.fit(**{"x": X, "y": Y, "family": "gaussian", "count": 2} | changes)


def test_lists_integer_arrays_and_series_are_the_same_input():
    losses = {
        abf.fit(kind(X), kind(Y), "monomial", np.int64(2)).sse
        for kind in (list, np.array, lambda v: pd.Series(v, index=Y))
    }
    assert len(losses) == 1
    assert losses.pop() == pytest.approx(3.6)


def test_repr_and_summary_state_the_figures():
    model = abf.fit(X, Y, "relu", 1)
    assert repr(model) == "Fit(family='relu', count=1, n_params=2, sse=3.6, bic=17.38)"
    assert model.summary().splitlines()[-1].split() == ["w1", "0.8", "0.3464", "times", "relu(x)"]


def test_the_summary_says_what_each_weight_multiplies():
    x = np.arange(10, 16)
    lines = abf.fit(x, 3 + 2 * x, "monomial", 2).summary().splitlines()
    rows = [
        [name, value, meaning] for name, value, _, meaning in (line.split(maxsplit=3) for line in lines[-2:])
    ]
    assert rows == [["a0", "3", "constant"], ["a1", "2", "times x"]]
