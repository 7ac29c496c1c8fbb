import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abf_core.errors import InputError
from abf_core.tables import AmbiguousTable, read_table
from tests.core.tables.workbooks import cell, sheet, workbook

FRAGMENTS = [
    *'\n\n\n\n,,,;\t |"#.-:/%$()\r0127',
    *[
        "1,234",
        "2.5",
        "1e5",
        "x",
        "NA",
        "Total",
        "mean",
        "kg",
        "2024-01-31",
        "01/02/03",
        "12:30",
        "Jan",
        "é",
        "ſ",
    ],
]


def check_table_or_refusal(data):
    try:
        table = read_table(data)
    except InputError:
        return
    assert table.n_rows > 0
    assert set(table.default_columns()) <= set(table.names)
    assert not any(np.isinf(column.values).any() for column in table.columns)


@settings(max_examples=200)
@given(st.binary(max_size=60))
def test_any_bytes_give_a_table_or_an_input_error(data):
    check_table_or_refusal(data)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40))
def test_any_jumble_of_cells_gives_a_table_or_an_input_error(fragments):
    check_table_or_refusal("".join(fragments).encode())


@settings(max_examples=150)
@given(st.integers(0, 10_000), st.binary(min_size=1, max_size=3))
def test_a_damaged_workbook_gives_a_table_or_an_input_error(place, junk):
    rows = sheet([["x", "y"], [1, 2.5], [2, 3.5]]) + f"<row>{cell('B4', 7)}</row>"
    data, at = workbook(rows), place % len(rows)
    check_table_or_refusal(data[: place % len(data)] + junk + data[place % len(data) + len(junk) :])
    check_table_or_refusal(workbook(rows[:at] + junk.decode("latin-1") + rows[at + 1 :]))


@pytest.mark.slow
@settings(max_examples=400)
@given(
    rows=st.lists(st.tuples(*[st.integers(-(10**7), 10**7)] * 2), min_size=3, max_size=8),
    places=st.integers(0, 4),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    grouped=st.booleans(),
    above=st.sampled_from([[], [["a", "b"]], [["Trial 3 of 4"], [], ["a", "b"]]]),
)
def test_a_written_table_reads_back_exactly_or_raises_a_choice(
    rows, places, separator, decimal, grouped, above
):
    decimal = decimal if places else "."  # 1.000 with no decimal comma anywhere is one, as documented
    values = np.array(rows) / 10**places
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")
    cells = [[f"{value:{',' * grouped}.{places}f}".translate(marks) for value in row] for row in values]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(above + cells)
    try:
        table = read_table(text.getvalue().encode(), missing_codes=False)
    except AmbiguousTable:
        table = read_table(text.getvalue().encode(), decimal=decimal, missing_codes=False)
    np.testing.assert_array_equal([column.values for column in table.columns], values.T)
