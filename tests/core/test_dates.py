import numpy as np
import pandas as pd
import pytest

import abf_core as abf

DATES = pd.date_range("1970-01-11", periods=6, freq="D")
FORMS = {
    "datetime64[D]": DATES.to_numpy().astype("datetime64[D]"),
    "datetime64[ns]": DATES.to_numpy().astype("datetime64[ns]"),
    "an index": DATES,
    "a series": pd.Series(DATES),
    "with a zone": pd.Series(DATES.tz_localize("UTC").tz_convert("Asia/Tokyo")),
    "periods": DATES.to_period("D"),
    "Python's dates": list(DATES.date),
}


@pytest.mark.parametrize("form", FORMS)
def test_dates_count_as_days_since_1970(form):
    dates = FORMS[form]
    model = abf.fit(dates, [1, 3, 5, 7, 9, 11], "legendre", 2)
    assert model.sample.domain == (10, 15)
    np.testing.assert_allclose(model.predict(dates), [1, 3, 5, 7, 9, 11])
    assert model.predict(np.datetime64("1970-01-11T12:00")) == pytest.approx(2)


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_a_missing_date_is_named(zone):
    with pytest.raises(abf.InputError, match=r"x\[1\] is NaN"):
        abf.fit(
            pd.Series(pd.to_datetime(["2024-01-01", None, "2024-01-03"]).tz_localize(zone)),
            [1, 2, 3],
            "step",
            1,
        )


def test_a_parent_may_be_a_date():
    dates = np.datetime64("2024-01-01") + np.arange(200).astype("timedelta64[D]")
    model = abf.fit_conditional(np.random.default_rng(0).normal(np.arange(200)), dates)
    assert model.given(dates[100]).mean == pytest.approx(100, abs=0.5)
