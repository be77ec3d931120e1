"""Test the detection of headers, titles, summary rows and sheets."""

import io

import numpy as np
import pandas as pd
import pytest

import core
from tests.support.table_files import (
    CLEAN_CSV,
    CLEAN_TABLE,
    TABLES_DIRECTORY,
    make_workbook,
    read_content,
    sample_quick_cases,
)

HEADER, BODY = CLEAN_CSV.split("\n", 1)


ROWS = [list(CLEAN_TABLE), *CLEAN_TABLE.to_numpy().tolist()]


HEADERLESS_TABLE = CLEAN_TABLE.set_axis(["Column 1", "Column 2", "Column 3"], axis=1)


@pytest.mark.parametrize(
    ("file", "expected", "note"),
    [
        *(
            (name, CLEAN_TABLE, "")
            for name in ("clean.xls", "clean.ods", "spaces.dat", "hash_header.csv")
        ),
        ("r_write_table.txt", CLEAN_TABLE, "row names are left out"),
        ("no_header.csv", HEADERLESS_TABLE, "Column 1 to 3"),
        ("spaces_no_header.dat", HEADERLESS_TABLE, "Column 1 to 3"),
        ("title_with_year.csv", CLEAN_TABLE, "above line 2"),
        ("title_with_comma.csv", CLEAN_TABLE[["Hours", "Score"]], "above line 2"),
        ("summary_first.xlsx", CLEAN_TABLE, "` Data `"),
        ("sum_row.csv", CLEAN_TABLE, "Line 26 left out"),
        ("summary_rows.csv", CLEAN_TABLE, "Lines 26, 27 and 28 left out"),
        ("r_one_column.csv", CLEAN_TABLE[["Score"]], ""),
    ],
)
def test_reference_file_matches_the_clean_table(file, expected, note):
    table = core.read_table(TABLES_DIRECTORY / file)
    labels = ["Group", "Column 1"] if file == "r_one_column.csv" else ["Group"]
    pd.testing.assert_frame_equal(table.drop(columns=labels, errors="ignore"), expected)
    assert note in " ".join(table.attrs["notes"]) and bool(note) == bool(table.attrs["notes"])


SPACE_DELIMITED = CLEAN_CSV.replace(",", "  ")


LAYOUT_VARIANTS = {
    "comments, then a commented header": "# Marks, 2024\n# by hand\n# " + CLEAN_CSV,
    "a spaced header after a hash": "# made with care today\n# " + SPACE_DELIMITED,
    "a comment under the header": f"{HEADER}\n# all, in, points\n{BODY}",
    "spaces, tabs and decimal commas": SPACE_DELIMITED.replace("  ", " \t ").replace(".", ","),
    "spaces, a title and a footnote": (
        f"Marks in 2024\n\n{SPACE_DELIMITED}\nSource: a survey of 24 pupils"
    ),
    "settings above the names": "Class,7,b\nYear,2024,1\n\n" + CLEAN_CSV,
    "a title of as many cells": "Exam marks,spring,final\n" + CLEAN_CSV,
    "units": f"{HEADER}\nh,hours,%\n{BODY}",
    "more lines of header": f"{HEADER}\nsec,degC,bar\n---,---,---\nTicker,A,A\n{BODY}",
    "extra tabs": CLEAN_CSV.replace(",", "\t").replace("\t7.1", "\t\t7.1"),
    "MATLAB's comment": "% " + SPACE_DELIMITED,
    "a mean without a label": CLEAN_CSV + "\n5.183,6.808,61.43\n",
    "statistics that end in a count": CLEAN_CSV + "Class average,6.8,61.4\nSD,1,14\nN,24,24\n",
    "one row with a remark": CLEAN_CSV + "3.1,4.2,5,outlier\n",
    "a sum on top": f"{HEADER}\n124.4,163.4,1474.4\n{BODY}",
    "a rounded sum under another name": CLEAN_CSV + "All,163,1474\n",
    "a mean beside the sums": CLEAN_CSV + "124.4,6.81,1474.4\n",
    "a subtotal in the middle": CLEAN_CSV.replace("\n2.8,", "\nSubtotal,19.1,224.3\n2.8,", 1),
    "statistics": CLEAN_CSV + "\nMean,6.8,61.4\nMin,4,38\nStd. dev.,1,14\n",
    "an About sheet with a stray cell": make_workbook(
        [["About"], *[[]] * 90_000, {"XFD": 1}], ROWS
    ),
    "a ragged first sheet": make_workbook([["a", "b"], ["1.5", 1], ["2,5", 2]], ROWS),
}


@pytest.mark.parametrize("name", sample_quick_cases(LAYOUT_VARIANTS, step=2))
def test_layout_variant_matches_the_clean_table(name):
    pd.testing.assert_frame_equal(read_content(LAYOUT_VARIANTS[name]), CLEAN_TABLE)


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n" + "".join(f"{x},{2**x}\n" for x in range(20)),
        "name,a,b\n" + "".join(f"n{i},{i % 7},{i % 5}\n" for i in range(19)) + "Max,3,2",
        "grade,a\n" + "Good,1\nAverage,2\n" * 10,
        "a,b\n" + "-1,1\n1,-1\n" * 9 + "0,0\n0,0",
        "name,score\nBob,absent\n" + "".join(f"n{i},{i % 7}\n" for i in range(19)),
        "".join(f"{i},{i + 1},{i + 2}\n" for i in range(20)),
        "".join(f"5.{i},3.{i},iris\n" for i in range(20)),
        "month,sales\n" + "".join(f"Shop {i},{i % 7}\n" for i in range(20)),
    ],
    ids=["doubling", "Max", "Average", "zeros", "absent", "counting", "classes", "spaces in text"],
)
def test_data_rows_resembling_summaries_or_headers_are_kept(content):
    table = read_content(content)
    header = "infer" if content[0].isalpha() else None
    assert table.shape == pd.read_csv(io.StringIO(content), header=header).shape


def test_arguments_override_the_detected_layout():
    workbook = TABLES_DIRECTORY / "summary_first.xlsx"
    assert list(core.read_table(workbook, sheet="Summary")) == list(core.read_table(workbook, 0))
    assert core.read_table(workbook, "Summary").Mean.tolist() == [5.18, 6.81, 61.43]
    assert len(core.read_table(TABLES_DIRECTORY / "sum_row.csv", skip=[])) == 25
    assert core.read_table(TABLES_DIRECTORY / "clean.csv", skip=[2, 4]).Hours[:2].tolist() == [
        8.2,
        2.8,
    ]
    assert list(core.read_table(TABLES_DIRECTORY / "no_header.csv", header=1)) == [
        "6.0",
        "5.1",
        "66.5",
    ]
    assert len(core.read_table(io.BytesIO(b"2019,2020\n" + b"5,7\n" * 9), header=0)) == 10
    for name, invalid_value in (
        ("sheet", "Nope"),
        ("sheet", 1.5),
        ("header", -1),
        ("skip", 3),
        ("skip", "a"),
    ):
        with pytest.raises(ValueError, match=f"^{name} must"):
            core.read_table(workbook, **{name: invalid_value})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1950/51", "1999/00"], [1950, 1999]),
        (["2010-11", "2011-12", "2012-13"], [2010, 2011, 2012]),
        (["2011-11", "2011-12"], ["2011-11-01", "2011-12-01"]),
        (["Dec-99", "Jan-15"], ["1999-12-01", "2015-01-01"]),
        (["19580329", "20011231"], ["1958-03-29", "2001-12-31"]),
        (["19580329", "19581399"], [19580329, 19581399]),
        (["1958 Q2", "1959Q4"], ["1958-04-01", "1959-10-01"]),
        (["03/1958", "11/1958"], ["1958-03-01", "1958-11-01"]),
        (["199501", "200012"], [199501, 200012]),
        (
            [f"13/01/{y % 100:02}" for y in range(1940, 2014)],
            [f"{y}-01-13" for y in range(1940, 2014)],
        ),
        (
            [f"Jan-{y % 100:02}" for y in range(2013, 1924, -4)],
            [f"{y}" for y in range(2013, 1924, -4)],
        ),
        (["1989 JAN", "1989-Feb"], ["1989-01-01", "1989-02-01"]),
        (["13/01/20", "13/01/24"], ["2020-01-13", "2024-01-13"]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_seasons_and_date_formats_are_parsed(cells, expected):
    actual = read_content("when,y\n" + "".join(f"{cell},0.5\n" for cell in cells)).when
    assert actual.tolist() == [pd.Timestamp(e) if isinstance(e, str) else e for e in expected]


def test_semicolon_delimiter_implies_decimal_comma():
    table = read_content("a;b\n13,831;1\n2,500;2")
    assert table.a.tolist() == [13.831, 2.5] and "read as 13.831" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Month,hits (all)\n2004-01,<1\n" + "2004-02,3\n" * 9, ["Month", "hits (all)"]),
        ("geo,2019,2020\nAT,:,4.3 p\n" + "BE,2.1,3.3\n" * 9, ["geo", "2019", "2020"]),
        ("# rows: 4\n# columns: 2\n" + " 1.5 2\n" * 4, ["Column 1", "Column 2"]),
        ("0,1\n" + "0.81,0.63\n" * 4, ["0", "1"]),
        ("inf,5.1\n" + "0.81,0.63\n" * 9, ["Column 1", "Column 2"]),
    ],
    ids=range(5),
)
def test_header_is_detected_with_an_atypical_first_row(content, names):
    assert list(read_content(content)) == names


def test_missing_code_is_masked_only_far_from_other_values():
    table = read_content("a,b\n0.1,-99\n-999,-80\n0.3,5")
    assert (table.a.isna().sum(), table.b.min(), len(table.attrs["notes"])) == (1, -99, 1)


def test_years_are_not_row_names():
    with pytest.raises(ValueError, match="Line 2 has 3 cells"):
        read_content("Year,Temp\n1990,5,1\n1991,5,5\n1992,6,1\n1993,6,3")


@pytest.mark.slow
def test_wide_table_matches_pandas_with_either_decimal_mark():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3000)).round(2)).add_prefix("g")
    for options in ({}, {"sep": ";", "decimal": ","}):
        pd.testing.assert_frame_equal(read_content(table.to_csv(index=False, **options)), table)
