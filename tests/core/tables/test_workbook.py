import tracemalloc
from datetime import date

import numpy as np
import pytest

from abf_core.errors import InputError
from abf_core.tables import read_table
from tests.core.tables.workbooks import cell, sheet, workbook

ROWS = [["x", "y"], [1, 1.234], [2, 987], [3, 0.1 + 0.2]]


def test_numbers_keep_every_digit_and_are_never_ambiguous():
    assert read_table(workbook(sheet(ROWS))).select("y")[0].tolist() == [1.234, 987, 0.1 + 0.2]
    assert read_table(workbook(sheet(ROWS[:3])), decimal=",").select("y")[0].tolist() == [1.234, 987]


def test_dates_and_numbers_typed_as_text_are_read():
    table = read_table(workbook(sheet([["day", "y"], [date(1970, 1, 2), "1,5"], [date(1970, 2, 1), "2,25"]])))
    assert table.column("day").is_date
    np.testing.assert_array_equal(table.select(), [[1, 31], [1.5, 2.25]])


def test_empty_and_cover_sheets_are_passed_over():
    table = read_table(workbook("", sheet([["Report"], ["Year", 2024]]), sheet(ROWS)))
    assert table.names == ("x", "y")
    assert table.notes == ('Read the sheet "S3", not "S1", "S2".',)


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    assert read_table(workbook(sheet(ROWS) + '<row r="1048576"><c r="XFD1048576" s="1"/></row>')).n_rows == 3


def test_cells_need_no_addresses():
    rows = "".join(f"<row><c><v>{n}</v></c><c><v>{n * n}</v></c></row>" for n in (2, 3, 4))
    np.testing.assert_array_equal(read_table(workbook(rows)).select(), [[2, 3, 4], [4, 9, 16]])


ONE = "<c><v>1</v></c>"
SMALL_BUT_HUGE = {
    "far cell": (lambda: workbook(sheet(ROWS) + f'<row r="100000">{cell("ZZ100000", 1)}</row>'), "stray"),
    "far row": (lambda: workbook(f'<row>{ONE * 500}</row><row r="100000">{ONE}</row>'), "stray"),
    "many sparse sheets": (lambda: workbook(*[sheet(ROWS) + f"<row>{cell('ZZ999', 1)}</row>"] * 9), "stray"),
    "repeated rows": (lambda: workbook(f"<row>{ONE}</row>" * 1_000_000), "unpacks"),
    "repeated string": (
        lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 10_000, strings=["a" * 30_000]),
        "unpacks",
    ),
}


@pytest.mark.parametrize("kind", SMALL_BUT_HUGE)
def test_a_small_workbook_that_would_be_huge_is_refused_in_little_memory(kind):
    make, cause = SMALL_BUT_HUGE[kind]
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            read_table(data)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "data", [workbook(sheet(ROWS))[:-40], b"PK\x03\x04", b"\xd0\xcf\x11\xe0" + bytes(600)]
)
def test_other_and_damaged_workbooks_are_refused_with_the_way_out(data):
    with pytest.raises(InputError, match=r"Save it as \.xlsx or CSV"):
        read_table(data)
