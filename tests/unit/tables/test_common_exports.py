"""Test the reader on common export formats and on ambiguous cells."""

import csv
import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

import core
from tests.support.table_files import TABLES_DIRECTORY, make_workbook, read_content

RENTS = (TABLES_DIRECTORY / "thousands_point.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("thousands_point.txt", {"sep": "\t", "thousands": "."}),
        ("multiline_cells.csv", {}),
        ("partial_response.csv", {}),
        ("footnote_marks.txt", {"sep": "\t", "thousands": ",", "comment": "["}),
        ("canvas_gradebook.csv", {"skiprows": [1, 2]}),
    ],
)
def test_table_matches_pandas(file, options):
    expected = pd.read_csv(TABLES_DIRECTORY / file, **options)
    pd.testing.assert_frame_equal(
        core.read_table(TABLES_DIRECTORY / file), expected, check_dtype=False
    )


@pytest.mark.parametrize("delimiter", "\t;,| ")
def test_thousands_point_is_independent_of_delimiter(delimiter):
    table = read_content(RENTS.replace("\t", delimiter))
    assert table.Miete.tolist() == [int(cell.replace(".", "")) for cell in RENTS.split()[3::2]]
    assert "is read as 1198" in table.attrs["notes"][0]


def test_each_currency_keeps_its_notation():
    table = core.read_table(TABLES_DIRECTORY / "currency_codes.txt")
    assert list(table) == ["Area", "Price", "Fee", "Plot (sq ft)"]
    # The file's columns are these multiples of the area.
    np.testing.assert_array_equal(table, np.outer(table.Area, [1, 2100, 31, 12]))


def test_mixed_currencies_add_a_note():
    (note,) = read_content("n,price\n1,US$5\n2,US$6\n3,R$ 7").attrs["notes"]
    assert "line 4" in note and "another currency" in note


@pytest.mark.parametrize(
    ("content", "argument"),
    [
        ("a\tb\n1.198\t1\n1.540\t2", "decimal"),
        ("a b\n1.198 1\n1.540 2", "decimal"),
        ("a\tb\n$3.459\t1\n$3.519\t2", "decimal"),
        ("a\tb\n1,659 €\t1\n1,719 €\t2", "decimal"),
        ("a\tb\nR$ 12.666\t1\nR$ 13.100\t2", "decimal"),
        ("a,b\n960,0.5\n1.540,2.5", "decimal"),
        (make_workbook([["a", "b"], ["1.198", 1], ["1.540", 2]]), "decimal"),
        ("a,b\n" + "".join(f"{n}/1/2015,{n}\n" for n in range(1, 9)), "day_first"),
        ("a,b\nJan-15,1\nFeb-15,2", "short_year"),
    ],
    ids=range(9),
)
def test_ambiguous_cells_raise(content, argument):
    with pytest.raises(ValueError, match=f"could be .* `{argument}="):
        read_content(content)


def test_short_year_selects_days_or_years():
    file = TABLES_DIRECTORY / "month_and_day.txt"
    days = [date(2024, 3, day).timetuple().tm_yday for day in range(10, 30)]
    assert core.read_table(file, short_year=False).Day.tolist() == days
    assert core.read_table(file, short_year=True).Day.dt.year.tolist() == list(range(2010, 2030))
    assert read_content("a,b\nJan 9,1\nFeb 29,2\nMarch 1st,3").a.tolist() == [9, 60, 61]


@pytest.mark.parametrize(
    "content",
    ['a,b\n1,w\n3,"x\n4,y\n5,z\n', 'a,b,c\n1,w,2\n3, "x,4\n4,y,5\n5,z,6\n6,z,8\n'],
    ids=["last cell", "after a space"],
)
def test_stray_quote_is_read_as_by_the_csv_module(content):
    _, *rows = csv.reader(io.StringIO(content))
    assert read_content(content).b.tolist() == [row[1].strip() for row in rows]


RESPONSES = (TABLES_DIRECTORY / "partial_response.csv").read_text().partition("Not sure")[0]


@pytest.mark.parametrize(
    ("last_row", "row_count"),
    [
        ("Not sure,,,,", 21),
        ("Not sure,Badly", 21),
        (",Not at all,,,", 21),
        ("Other: it depends on the day,Badly,,,", 21),
        ("```", 20),
        ("Source: a survey,,,,", 20),
        ("* estimated", 20),
        ("Collected by the class in spring,,,,", 20),
        (",,,in years,", 20),
    ],
)
def test_only_rows_that_do_not_fit_are_footnotes(last_row, row_count):
    assert len(read_content(RESPONSES + last_row)) == row_count


@pytest.mark.parametrize("orient", ["records", "columns", "values", "lines"])
@pytest.mark.parametrize("indent", [0, 2])
def test_json_is_refused(orient, indent):
    options = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    with pytest.raises(ValueError, match="JSON, and not a table"):
        read_content(pd.read_csv(TABLES_DIRECTORY / "clean.csv").to_json(indent=indent, **options))


def test_year_row_after_months_is_skipped():
    file = TABLES_DIRECTORY / "months_with_year_row.csv"
    table = core.read_table(file)
    assert table.Month.tolist() == list(range(1, 13))
    assert table.Temperature.tolist() == pd.read_csv(file).Temperature[:12].tolist()
