import numpy as np
import pytest

from abf_core.errors import InputError
from abf_core.tables import Column, Table


def table(**columns):
    return Table(tuple(Column(name, values, name == "when") for name, values in columns.items()))


def test_select_drops_only_the_rows_that_its_columns_lack():
    data = table(a=[1, 2, 3], b=[4, np.nan, 6], c=[np.nan, 8, 9])
    np.testing.assert_array_equal(data.select("b", 0), [[4, 6], [1, 3]])
    assert data.n_rows == 3


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"v": [3, 1, 2]}, ("v",)),
        ({"id": [7, 9, 8], "v": [3, 1, 2]}, ("id", "v")),
        ({"PatientID": [7, 9, 8], "acid": [1, 2, 5], "v": [3, 1, 2]}, ("acid", "v")),
        ({"trial": [1, 2, 3], "u": [1, 2, 5], "v": [3, 1, 2]}, ("u", "v")),
        ({"week": [1, 2, 3], "u": [1, 2, 5], "v": [3, 1, 2]}, ("week", "u")),
        ({"site": [4, 4, 4], "u": [1, 2, 5], "v": [3, 1, 2]}, ("u", "v")),
        ({"v": [3, 1, 2], "when": [1, 2, 5]}, ("when", "v")),
        ({"t": [1, 2, 4], "Y": [3, 1, 2], "X": [1, 2, 5]}, ("X", "Y")),
    ],
)
def test_default_columns_pass_over_ids_and_constants(columns, expected):
    assert table(**columns).default_columns() == expected


def test_a_wrong_name_lists_the_right_ones():
    for key in ("z", 2, None):
        with pytest.raises(InputError, match='"a", "b"'):
            table(a=[1], b=[2]).column(key)


def test_columns_that_share_no_row_are_refused():
    with pytest.raises(InputError, match="No row"):
        table(a=[1, np.nan], b=[np.nan, 2]).select()


def test_columns_must_be_equally_long():
    with pytest.raises(InputError, match="equally long"):
        table(a=[1, 2], b=[1])


def test_repr_gives_size_names_and_notes():
    data = Table(table(when=[1, 2], v=[3, 4]).columns, ("Skipped a row.",))
    assert repr(data) == "<Table of 2 rows: 'when' (dates), 'v'>\n  Skipped a row."
