"""Files as instruments, loggers and data portals write them."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abf_core.errors import InputError
from abf_core.tables import read_table
from tests.core.tables.test_reading import column_of, days, read
from tests.core.tables.workbooks import sheet, workbook

SETTINGS = [f"Setting{chr(65 + k)}{{}}{k}" for k in range(20)]
ROWS = "t,v\n1,2.5\n2,3.5\n4,-1\n"
SAME_POINTS = {
    **{
        f"more settings than data, with {mark!r}": "\n".join(SETTINGS).format(*[mark] * 20) + "\n" + ROWS
        for mark in (",", "\t", ";", ": ", " = ")
    },
    "settings as wide as the data": "Rate,5,5\nGain,1,2\n[Data]\nno,t,v\n1,1,2.5\n2,2,3.5\n3,4,-1",
    "parameters above": "Start Best\nb1 = 1 2 3\nb2 = 4 5 6\n\nData: t v\n1 2.5\n2 3.5\n4 -1",
    "settings below": ROWS + "End of data\nGain,2\nRate,100",
    "a remark among the rows": "t,v\n1,2.5\nsensor moved\n2,3.5\n4,-1",
    "a failed reading": "t,v\n1,2.5\nERR,ERR\n2,3.5\n4,-1",
    "settings beside": "Length,3,Points,1,2.5\nSource,CH1,,2,3.5\n,,,4,-1",
    "a title padded with NUL": "probe" + "\0" * 80 + "\n" + ROWS + "\0" * 500,
    "flags": "t;v\n1;2,5 ep\n2;3,5*\n3;:\n4;-1 (r)",
    "a unit of its own": "t,v\n1,2.5 mmHg\n2,3.5 mmHg\n4,-1 mmHg",
    "a currency of its own": "t;v\n1;2,5 zł\n2;3,5 zł\n4;-1 zł",
    **{
        f"the code {code}": ROWS + f"5,{code}"
        for code in ("-99", "-999.0", "-99.99", "9999", "1e20", "-9.9e37")
    },
    "a declared code": "# missing_value = -7\n" + ROWS + "5,-7",
}


@pytest.mark.parametrize("form", SAME_POINTS)
def test_the_default_columns_are_the_data(form):
    np.testing.assert_array_equal(read(SAME_POINTS[form]).select(), [[1, 2, 4], [2.5, 3.5, -1]])


@pytest.mark.parametrize(
    "values",
    [[199, 499, 299, 999], [1, 9, 99, 999], [1e17, 1e18, 1e19, 1e20], [-40, -70, -85, -99], [3, 2, 4, 99]],
)
def test_nines_that_belong_to_their_column_are_kept(values):
    assert column_of(*values).values.tolist() == values


def test_codes_are_noted_and_can_be_kept():
    assert '"-999" as a code' in read(ROWS + "5,-999").notes[0]
    assert read(ROWS + "5,-999", missing_codes=False).column("v").values[-1] == -999


def test_a_magnitude_is_never_taken_for_a_flag():
    np.testing.assert_array_equal(column_of("900", "950", "1.2 k", "3 M").values, [900, 950, np.nan, np.nan])


@pytest.mark.parametrize(
    ("text", "moments"),
    [
        ("d,Time,v\n2025-03-14,23:30,1\n2025-03-15,00:30,2", ["2025-03-14T23:30", "2025-03-15T00:30"]),
        ("Zeit;Tag;v\n1:00 PM;14.03.2025;1\n11:00 PM;14.03.2025;2", ["2025-03-14T13", "2025-03-14T23"]),
        ("date,hour,v\n2025-03-14,5,1\n2025-03-14,6,2", ["2025-03-14T05", "2025-03-14T06"]),
        (
            "YY MM DD hh mm v\n2024 12 31 23 40 1\n2024 12 31 23 50 2",
            ["2024-12-31T23:40", "2024-12-31T23:50"],
        ),
        ("YEAR,DOY,v\n2024,366,1\n2025,1,2", ["2024-12-31", "2025-01-01"]),
        ("Year,Month,v\n2024,Dec,1\n2025,Jan,2", ["2024-12", "2025-01"]),
        ("period,v\n202412,1\n202501,2", ["2024-12", "2025-01"]),
        ("MESS_DATUM;v\n2024123123;1\n2025010100;2", ["2024-12-31T23", "2025-01-01"]),
        ("m,v\nDec-99,1\nJan-00,2", ["1999-12", "2000-01"]),
        ("m;v\n1 févr. 2024;1\n3 août 2024;2", ["2024-02-01", "2024-08-03"]),
    ],
)
def test_time_in_any_form_is_the_default_x(text, moments):
    np.testing.assert_allclose(read(text).select(), [days(*moments), [1, 2]], rtol=1e-15)


def test_numbers_are_dates_under_any_name_only_if_they_step_as_dates_do():
    assert column_of(202410, 202411, 202412, 202501, 202502).is_date
    assert not column_of(202401, 202402, 202403, 202404, 202405).is_date
    assert not column_of(190011, 195002, 200110, 201203, 210004).is_date


def test_a_duration_beside_dates_stays_a_column():
    assert read("day,lap,km\n2025-03-14,0:25:00,5\n2025-03-16,0:24:10,6").names == ("day", "lap", "km")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["23:00", "23:30", "0:00", "11:00", "22:00", "1:00"], [23, 23.5, 24, 35, 46, 49]),
        (["0:30", "0:00", "23:30"], [24.5, 24, 23.5]),
        (["23:00", "0:30", "22:30"], [23, 0.5, 22.5]),
        (["0:00", "1:00", "20:00"], [0, 1, 20]),
        (["0 days 12:00:00", "1 days 00:00:01", "49:00:00"], [43200, 86401, 176400]),
    ],
)
def test_times_go_on_past_midnight_only_if_they_run_one_way(cells, values):
    assert column_of(*cells).values.tolist() == values


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["15 Mar 2024", "15 Apr 2024", "15 Mag 2024"], "month name"),
        (["Oct-23", "Oct-24"], "day or in a year"),
    ],
)
def test_dates_that_cannot_be_read_for_certain_are_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        column_of(*cells)


def test_years_or_dates_across_become_the_first_column():
    text = "Source: a portal\n\nunit,land,2021,2020,2019,2018\nt,A,1,2,:,4\nt,B,5,6,7,8\nA footnote"
    table = read(text)
    assert (table.names, table.transposed) == (("Year", "A", "B"), True)
    np.testing.assert_array_equal(table.select(), [[2021, 2020, 2018], [1, 2, 4]])
    assert read(text, transpose=False).names == ("2021", "2020", "2019", "2018")
    assert read("land,1/22/20,1/23/20,1/24/20,1/25/20\nA,1,2,3,4\nB,5,6,7,8").column("Date").is_date
    assert not read("who,born,wed,rich,dead\nA,1900,1925,1950,1980\nB,1910,1930,1960,1999").transposed


def test_rows_become_columns_when_asked():
    table = read("Run 7\nt,1,2,4\nu,5,6,7\nv,2.5,3.5,-1", transpose=True)
    np.testing.assert_array_equal(table.select("t", "v"), [[1, 2, 4], [2.5, 3.5, -1]])


def test_a_given_header_row_picks_a_table_or_makes_names_of_numbers():
    two = "x,y\n1,2\n2,3\n3,4\n\nu,v\n7,8\n9,9"
    assert [read(two, header=row).select()[1].tolist() for row in (1, 6)] == [[2, 3, 4], [8, 9]]
    assert read("400,500\n1,2\n3,5", header=1).names == ("400", "500")
    assert read("land,2019,2020\nA,2,3\nB,5,6", header=0).n_rows == 3
    assert read("Title\n\n" + ROWS).header_row == 3
    with pytest.raises(InputError, match="Row 5 is blank"):
        read(two, header=5)


def test_skipped_rows_count_those_among_and_below_the_data():
    assert read("Title\nt,v\n1,2\nsensor moved\n2,3\n4,5\nTotal,10").skipped_rows == 2


def test_three_decimals_beside_years_get_a_note():
    text = "year\tpeople\n2019\t12.345\n2020\t12.401"
    assert "groups thousands" in read(text).notes[0]
    assert read(text, decimal=",").column("people").values.tolist() == [12345, 12401]


def test_a_constant_column_is_never_the_default_x():
    assert read("site,v\n4,1\n4,3\n4,2").default_columns() == ("v", "site")


@given(
    st.text(
        st.characters(categories=["Lu", "Ll", "Lo", "Sm", "So", "No"], min_codepoint=160),
        min_size=1,
        max_size=4,
    )
)
def test_valid_utf_8_is_never_garbled(name):
    table = read(f"t,v{name}\n0,1\n1,−2\n")
    assert (table.names[1], table.column(1).values.tolist()) == (f"v{name}", [1, -2])


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("År;Größe", "cp1252"),
        ("Время;Масса", "cp1251"),
        ("čas;Teplota řeky", "cp1250"),
        ("時間;温度", "cp932"),
        ("t;Δy", "utf-16"),
        ("t;y", "utf-16-le"),
    ],
)
def test_a_header_in_a_windows_encoding_is_read(header, encoding, rows):
    assert read_table((header + "\r\n1;2,5" * rows).encode(encoding)).names == tuple(header.split(";"))


@pytest.mark.parametrize("encoding", ["cp932", "gbk", "cp1253", "mac_roman", "cp1250"])
def test_no_table_is_refused_for_its_headers_encoding(encoding):
    header = "時間 Größe Δč,温度 µ ř".encode(encoding, "ignore")
    np.testing.assert_array_equal(read_table(header + b"\n1,2.5\n2,3.5\n").select(), [[1, 2], [2.5, 3.5]])


def with_impossible_dates(count):
    rows = sheet([["day", "v"], *([date(1970, 1, 2 + k), k] for k in range(3))])
    rows += "".join(f'<row r="{5 + k}"><c r="A{5 + k}" s="1"><v>-9.9e37</v></c></row>' for k in range(count))
    return workbook(rows)


def test_an_impossible_date_loses_its_row_and_many_are_refused():
    table = read_table(with_impossible_dates(1))
    assert (table.n_rows, table.skipped_rows) == (3, 1)
    assert "impossible date" in table.notes[0]
    with pytest.raises(InputError, match="no possible date"):
        read_table(with_impossible_dates(30))
