import csv
import json
import pickle

import numpy as np
import pytest

from abf_core.errors import InputError
from abf_core.tables import AmbiguousTable, read_table


def read(text, **options):
    return read_table(text.encode(), **options)


def column_of(*cells, name="v", **options):
    """The cells read as the second column of a tab-separated table, marked as UTF-8 as Excel marks it."""
    rows = "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
    return read(f"\ufeffrow\t{name}\n{rows}", **options).column(name)


def days(*dates):
    return [(np.datetime64(date) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D") for date in dates]


def test_the_acceptance_cases_hold(shared):
    folder = shared / "cases" / "tables"
    for name, case in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        if "refuse" in case:
            with pytest.raises(InputError, match="ambiguous" if "ambiguous" in name else "no rows of data"):
                read_table(folder / name)
            continue
        table = read_table(folder / name)
        assert list(table.names) == (case["columns"] or ["Column 1", "Column 2"])
        x = days(*case["x"]) if table.column(0).is_date else case["x"]
        np.testing.assert_array_equal(table.select(), [x, case["y"]], err_msg=name)


def test_the_recordings_give_their_x_and_y_with_no_column_named(shared):
    folder = shared / "cases" / "recordings"
    for name, case in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        table = read_table(folder / name)
        assert case["columns"] in (None, list(table.default_columns())), name
        x = days(*case["x"]) if isinstance(case["x"][0], str) else case["x"]
        np.testing.assert_allclose(table.select(), [x, case["y"]], rtol=1e-15, err_msg=name)


def test_clean_reference_files_read_as_the_csv_module_reads_them(shared):
    paths = sorted((shared / "data").rglob("*.csv"))
    assert len(paths) > 20
    for path in paths:
        rows = list(csv.DictReader(path.read_text().splitlines()))
        table = read_table(path)
        assert list(table.names) == [name for name in rows[0] if name != "city"]
        for column in table.columns:
            cells = [row[column.name] or "nan" for row in rows]
            np.testing.assert_array_equal(column.values, days(*cells) if column.is_date else np.double(cells))


SAME_TABLE = {
    "old Mac line ends": "t,v\r1,2.5\r2,3.5\r4,-1\r",
    "doubled line ends": "t,v\r\r\n1,2.5\r\r\n2,3.5\r\r\n4,-1\r\r\n",
    "padding": ' t , v \n 1 , "2.5" \n2, 3.5\n4 ,-1',
    "trailing separators": "t,v,,\n1,2.5,,\n2,3.5,,\n4,-1,,\n,,,\n",
    "an empty first column": ",t,v\n,1,2.5\n,2,3.5\n,4,-1",
    "a separator hint": "sep=;\nt;v\n1;2,5\n2;3,5\n4;-1",
    "quoted decimal commas": 't,v\n1,"2,5"\n2,"3,5"\n4,-1',
    "spaces and decimal commas": "t v\n1,0 2,5\n2,0 3,5\n4,0 -1,0",
    "tabs for alignment": "t\t\tv\n1\t\t2.5\n2\t\t3.5\n4\t\t-1",
    "Markdown": "| t | v |\n|---|--:|\n| 1 | 2.5 |\n| 2 | 3.5 |\n| 4 | -1 |",
    "a header in a comment": "# made by numpy\n# t v\n1 2.5\n2 3.5\n4 -1",
    "a row commented out": "t,v\n1,2.5\n# 1.5,99\n2,3.5\n4,-1",
    "R's write.table": '"t" "v"\n"1" 1 2.5\n"2" 2 3.5\n"3" 4 -1',
    "a data frame's index": ",t,v\n0,1,2.5\n1,2,3.5\n2,4,-1",
    "settings above": "Logger,7\nDate,2024-03-01\nRate,100\nGain,2\nRange,5\n\nt,v\n1,2.5\n2,3.5\n4,-1",
    "tabbed settings above": "Logger\tA\nRate\t100\nt,v\n1,2.5\n2,3.5\n4,-1",
    "a year above": "2024\nt,v\n1,2.5\n2,3.5\n4,-1",
    "a title with a comma": "Run 2, small angles\nt,v\n1,2.5\n2,3.5\n4,-1",
    "a row of units": "t,v\ns,m/s\n1,2.5\n2,3.5\n4,-1",
    "a repeated header": "t,v\n1,2.5\n2,3.5\n\nt,v\n4,-1",
    "a footer with a number": "t,v\n1,2.5\n2,3.5\n4,-1\n\nSource: survey, 2020",
    "totals in a text column": "site,t,v\na,1,2.5\nb,2,3.5\nSubtotal,3,6\nc,4,-1\nTOTAL:,7,5\nMean,2.3,1.7",
    "a person named Max": "who,t,v\nAl,1,2.5\nBo,2,3.5\nMax,4,-1",
    "statistics below": "who,t,v\nAl,1,2.5\nBo,2,3.5\nCy,4,-1\nMean,2.3,1.7\nMax,4,3.5",
    "a sum with no label": "t,v\n1,2.5\n2,3.5\n4,-1\n,5",
    "a sum beside the table": "t,v,,\n1,2.5,5,\n2,3.5,,\n4,-1,,",
    "a remark beside a row": "t,v\n1,2.5\n2,3.5,checked\n4,-1",
    "names with spaces": "city  t  v\nNew York  1  2.5\nRome  2  3.5\nSan Luis Obispo  4  -1",
    "labels that end in numbers": "run,t,v\nRun 1,1,2.5\nRun 2,2,3.5\nRun 3,4,-1",
    "a cell on two lines": 't,v,note\n1,2.5,"a\nb"\n2,3.5,c\n4,-1,d',
    "wide digits": "t,v\n１,２．５\n2,3.5\n4,－1",
    "rows for columns": "t,1,2,4\nv,2.5,3.5,-1",
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_same_table_in_another_form_reads_the_same(form):
    table = read(SAME_TABLE[form])
    assert table.names == ("t", "v")
    np.testing.assert_array_equal([column.values for column in table.columns], [[1, 2, 4], [2.5, 3.5, -1]])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Time (s) Speed (m/s)\n1 2\n3 4", ("Time (s)", "Speed (m/s)")),
        ("x,x,\n1,2,3\n4,5,6", ("x", "x (2)", "Column 3")),
        ("dose,2019,2020\n1,2,3\n4,5,6", ("dose", "2019", "2020")),
        ("land,2019,2020\nA,2,3\nB,5,6", ("2019", "2020")),
        (",0,1\n0,2.5,3\n1,5,6", ("0", "1")),
        ("#,a,b\n1,2,3\n2,5,6", ("#", "a", "b")),
        ("% cover,Na\n1,2\n3,4", ("% cover", "Na")),
        ("Details,Values\nyear,volume\n1,2\n3,4", ("year", "volume")),
        ("My data\n1.5,2\n3,4", ("Column 1", "Column 2")),
        ("=1+1,<b>\n1,2\n3,4", ("=1+1", "<b>")),
    ],
)
def test_names_come_from_the_header(text, names):
    table = read(text)
    assert (table.names, table.n_rows) == (names, 2)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1 234,5", "2\u202f000", "1'000"], [1234.5, 2000, 1000]),
        (["−1.5", "+2", "(3)", "4-", ".5", "6."], [-1.5, 2, -3, -4, 0.5, 6]),
        (["1,5E-09", "1,234e12", "2D3"], [1.5e-9, 1.234e12, 2000]),
        (["$1,200.50", "-$3", "0"], [1200.5, -3, 0]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["5 kg", "6 kg", "300 g"], [5, 6, np.nan]),
        (["1", "2", "3", "4", "5", "<0.5", "1_000", "1e999", "1,2,3"], [1, 2, 3, 4, 5, *[np.nan] * 4]),
        (["0:00:05", "1:02:03.5"], [5, 3723.5]),
        (["2:30", "10:15"], [2.5, 10.25]),
    ],
)
def test_a_column_has_one_number_format(cells, values):
    np.testing.assert_array_equal(column_of(*cells).values, values)


def test_other_columns_settle_a_lone_mark_and_a_note_says_so():
    table = read("a;b\n0,5;1.200\n1,5;2.400")
    assert table.column("b").values.tolist() == [1200, 2400]
    assert "thousands" in table.notes[0]


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/2024", "2/13/2024"], ["2024-01-02", "2024-02-13"]),
        (["01.02.2024", "01.03.2024"], ["2024-02-01", "2024-03-01"]),
        (["31/12/99", "01/01/00"], ["1999-12-31", "2000-01-01"]),
        (["5 Jan 2024", "06-FEB-24", "March 3rd, 1958"], ["2024-01-05", "2024-02-06", "1958-03-03"]),
        (["2024-01", "Feb 2024", "2024-Q3"], ["2024-01-01", "2024-02-01", "2024-07-01"]),
        (["1/13/2024 12:30 AM", "1/13/2024 1:00:30 PM"], ["2024-01-13T00:30", "2024-01-13T13:00:30"]),
        (
            ["2024-01-01T06:00:00.25Z", "2024-01-01 06:00+05:30"],
            ["2024-01-01T06:00:00.25", "2024-01-01T00:30"],
        ),
        (["2024-02-29", "2023-02-29"], ["2024-02-29", "NaT"]),
        (["20240229", "19580329"], ["2024-02-29", "1958-03-29"]),
        (["45278", "45293.5"], ["2023-12-18", "2024-01-02T12"]),
    ],
)
def test_dates_become_days_since_1970(cells, dates):
    column = column_of(*cells, name="date")
    assert column.is_date
    np.testing.assert_allclose(column.values, days(*dates), rtol=1e-15)


@pytest.mark.parametrize(
    ("text", "option", "readings"),
    [
        ("a\tb\n1\t1,234\n2\t2,500", "decimal", {".": [1234, 2500], ",": [1.234, 2.5]}),
        ("a;b\n1;1.234\n2;2.500", "decimal", {".": [1.234, 2.5], ",": [1234, 2500]}),
        ("a\tb\n1\t987\n2\t1.204", "decimal", {".": [987, 1.204], ",": [987, 1204]}),
        ("a;b\n1;1.5\n2;2,5", "decimal", {".": [1.5, np.nan], ",": [np.nan, 2.5]}),
        ("speed\n9,172\n9,350", "decimal", {".": [9172, 9350], ",": [9.172, 9.35]}),
        ("Squares\n1,1\n2,4\n3,9", "decimal", {".": [1, 4, 9], ",": [1.1, 2.4, 3.9]}),
        ("Results\n\n9,1\n8,6", "decimal", {".": [1, 6], ",": [9.1, 8.6]}),
        ("3,6\n1,8\n3,3", "decimal", {".": [6, 8, 3], ",": [3.6, 1.8, 3.3]}),
        ("d\n01/02/1970\n02/01/1970", "dates", {"dmy": [31, 1], "mdy": [1, 31]}),
        ("d\n13/01/1970\n01/14/1970", "dates", {"dmy": [12, np.nan], "mdy": [np.nan, 13]}),
    ],
)
def test_two_readings_raise_a_choice_that_settles_them(text, option, readings):
    with pytest.raises(AmbiguousTable) as caught:
        read(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.option, set(error.choices)) == (option, set(readings))
    for choice, values in readings.items():
        found = read(text, **{option: choice}).column(-1).values
        np.testing.assert_array_equal(found[~np.isnan(found)], [v for v in values if not np.isnan(v)])


def test_a_choice_never_overrides_a_column_with_one_reading():
    table = read("a\tb\n0.5\t13/01/1970\n1.5\t02/01/1970", decimal=",", dates="mdy")
    np.testing.assert_array_equal(table.select("a", "b"), [[0.5, 1.5], [12, 1]])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("weight\n3,6\n1,8", [[3.6, 1.8]]),
        ("Size, mm\n1,5\n2,25\n3,05", [[1.5, 2.25, 3.05]]),
        ("[1,2, 3,\n 4.5]", [[1, 2, 3, 4.5]]),
        ("(1, 2), (3, -4)\n(5, 600)", [[1, 3, 5], [2, -4, 600]]),
        ("[[1.5 2. ]\n [3.  4. ]]", [[1.5, 3], [2, 4]]),
        ("5,-1\n3,2\n4,7", [[5, 3, 4], [-1, 2, 7]]),
        ("0,5 100,2\n1,5 200,4", [[0.5, 1.5], [100.2, 200.4]]),
        ("cost\n1,782.5\n7,331.5", [[1782.5, 7331.5]]),
        ('"9,623.5",35\n"9,046.5",30', [[9623.5, 9046.5], [35, 30]]),
        ("3,05\n1,80", [[3.05, 1.8]]),
        ("3,6\n2\n1,8", [[3.6, 2, 1.8]]),
        ("1,2\n2,4\n3,9", [[1, 2, 3], [2, 4, 9]]),
        ("x,y\n3,6\n1,8", [[3, 1], [6, 8]]),
        ("1 100\n2 400\n3 900", [[1, 2, 3], [100, 400, 900]]),
        ("1.5, 2, 7, 4, 3", [[1.5, 2, 7, 4, 3]]),
        ("t v\n1970-01-02 12:00 5\n1970-01-03 06:00 7", [[1.5, 2.25], [5, 7]]),
        ("a b c\n1 2 3\n4 6\n7 8 9", [[1, 7], [2, 8], [3, 9]]),
    ],
)
def test_commas_and_spaces_split_columns_only_where_they_should(text, columns):
    assert [column.values.tolist() for column in read(text).columns] == columns


def test_a_guess_about_commas_is_noted():
    assert "separating columns" in read("1,2\n2,4\n3,9").notes[0]
    assert "separating columns" in read("Squares\n\n1,2\n2,4\n3,9").notes[0]
    assert "one column" in read("weight\n3,6\n1,8").notes[0]


def test_notes_say_what_was_left_out_and_where():
    table = read("Survey\n\nsite,x,y\na,1,2\nb,2,oops\nc,3,\nd,4,5\nTotal,10,7")
    assert table.notes == (
        'Skipped 1 row above the header (row 1, "Survey").',
        'Skipped 1 row of totals (row 8, "Total 10 7").',
        'Column "y": 1 missing value, the first in row 6.',
        'Column "y": left out 1 unreadable cell, such as "oops" in row 5.',
        'Skipped 1 column of text: "site".',
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\nred,green\nblue,grey", "No column holds numbers"),
        ("x,y\n0,5,1,25\n1,5,2,75", "Row 2 has 4 cells"),
        ("x,y\n1,812.4\n2,1,234.5\n3,987", "Row 3 has 3 cells"),
        ("x,y\n1,2,5\n2,3,5\n3,4,5\n4,6,5", "Row 2 has 3 cells"),
        ('x,y\n1,2\n2,"3\n3,4\n4,5', "row 3 is never closed"),
        ("x,y\n1,2\n2,3\n3,4\n\nu,v\n7,8\n9,9", "second table starts at row 6"),
        ('"x,y"\n"1,2"\n"2,4"', "quotes around whole rows"),
        ("x;y\n1,2\n3,4", "one separator"),
        ("d,y\n24-01-15,1\n24-01-16,2", "four digits"),
        ("x,y\n1,\x002", "not a table in text"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_empty_cells_count_towards_a_limit():
    with pytest.raises(InputError, match="too many cells"):
        read("x,y\n" + ("1,2" + "," * 1000 + "\n") * 100, max_rows=100)


def test_limits_are_exact_and_named(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"title\nx,y\n" + b"1,2\n" * 50)
    assert read_table(path, max_rows=50, max_bytes=210).n_rows == 50
    with pytest.raises(InputError, match="more than 49 rows"):
        read_table(path, max_rows=49)
    for source in (path, str(path), path.read_bytes()):
        with pytest.raises(InputError, match="larger than the limit"):
            read_table(source, max_bytes=209)


@pytest.mark.parametrize(
    ("source", "options"),
    [("no such file.csv", {}), ("x,y\n1,2", {}), (7, {}), (b"1", {"decimal": ";"}), (b"1", {"dates": "ymd"})],
)
def test_bad_arguments_are_input_errors(source, options):
    with pytest.raises(InputError):
        read_table(source, **options)
