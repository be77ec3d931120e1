"""Test that a table is parsed identically from each file format, and that invalid files raise."""

import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import core
from core.tables.errors import TableError
from tests.support.table_files import (
    PENGUINS_RAW_PATH,
    TABLES_DIRECTORY,
    make_workbook,
    read_content,
    sample_quick_cases,
)

MIXED_TABLE = pd.DataFrame(
    {
        "año": [2019, 2020, 2021, 2022],
        "temp °C": [3.5, -1.25, np.nan, 1.125],
        "sales": [12000, 950, 1234567, 3400],
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-28", "2024-12-01"]),
        "town": ["Zürich", "São Paulo", "Köln, Nord", None],
    }
)


def encode_csv(encoding="utf-8", table=MIXED_TABLE, **options):
    return table.to_csv(index=False, **options).encode(encoding)


def format_sales(formatter):
    return MIXED_TABLE.assign(sales=MIXED_TABLE.sales.map(formatter))


ROWS = [
    list(MIXED_TABLE),
    *MIXED_TABLE.astype(object).where(MIXED_TABLE.notna(), None).to_numpy().tolist(),
]


FORMAT_VARIANTS = {
    "clean": encode_csv(),
    "semicolons and decimal commas": encode_csv(sep=";", decimal=","),
    "tabs": encode_csv(sep="\t"),
    "byte-order mark": encode_csv("utf-8-sig"),
    "Windows": encode_csv("cp1252", sep=";", decimal=",", lineterminator="\r\n"),
    "old Mac line ends": encode_csv(lineterminator="\r"),
    "UTF-16": encode_csv("utf-16", sep="\t"),
    "title": b"Sales, by town\n\nExported:,2024\n" + encode_csv(),
    "padded title": b"Sales;;;;\n;;;;\n" + encode_csv(sep=";"),
    "Excel's separator line": b"sep=;\n" + encode_csv(sep=";", decimal=","),
    "empty rows": encode_csv().replace(b"\n", b"\n,,,,\n\n"),
    "empty columns": encode_csv().replace(b"\n", b",,\n"),
    "stray spaces": encode_csv(sep=";").replace(b";", b" ; "),
    "units row": encode_csv().replace(b"town\n", b"town\n,degrees,EUR,,\n"),
    "repeated header": encode_csv() + encode_csv().splitlines()[0],
    "total and footnote": encode_csv() + b"Total,3.4,1250917,,\nSource: a survey\n",
    "thousands with commas": encode_csv(table=format_sales("{:,}".format)),
    "thousands with points": encode_csv(
        table=format_sales(lambda v: f"{v:,}".replace(",", ".")), sep=";", decimal=","
    ),
    "thousands with spaces": encode_csv(
        table=format_sales(lambda v: f"{v:,}".replace(",", "\u202f"))
    ),
    "currency": encode_csv(table=format_sales("${:,.2f}".format)),
    "real minus": encode_csv().replace(b"-1.25", "−1.25".encode()),
    "trailing minus": encode_csv().replace(b"-1.25", b"1.25-"),
    "brackets": encode_csv().replace(b"-1.25", b"(1.25)"),
    "percent": encode_csv().replace(b"3.5", b"350%"),
    "full-width digits": encode_csv().replace(b"3.5", "３．５".encode()),
    **{f"gaps as {gap}": encode_csv(na_rep=gap) for gap in ["NA", "?", "n/a", " "]},
    **{
        f"dates as {form}": encode_csv(date_format=form)
        for form in [
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%d-%b-%y",
            "%B %d, %Y",
            "%Y/%m/%d",
            "%d/%m/%Y %H:%M",
            "%Y-%m-%dT%H:%M:%SZ",
        ]
    },
    "workbook": make_workbook(ROWS),
    "workbook with a cover and a title": make_workbook(
        [["Read me"]], [["Sales"], [], *([None, *r] for r in ROWS)]
    ),
}


@pytest.mark.parametrize("name", sample_quick_cases(FORMAT_VARIANTS, step=2))
def test_format_variant_matches_the_original_table(name):
    pd.testing.assert_frame_equal(
        read_content(FORMAT_VARIANTS[name]), MIXED_TABLE, check_exact=True
    )


def test_raw_penguins_file_matches_pandas():
    pd.testing.assert_frame_equal(
        core.read_table(PENGUINS_RAW_PATH), pd.read_csv(PENGUINS_RAW_PATH, parse_dates=["Date Egg"])
    )


@pytest.mark.parametrize(
    ("content", "column", "values"),
    [
        ("a;b\n1.234;0,5\n2.000;1,5", "a", [1234, 2000]),
        ("a;b\n1.234;0.5\n2.000;1.5", "a", [1.234, 2]),
        ("a,b\n1.234,1\n2.000,2", "a", [1.234, 2]),
        (
            "a,b,c\n01/02/2024,13/02/2024,1\n01/03/2024,01/03/2024,2",
            "a",
            [datetime(2024, m, 1) for m in (2, 3)],
        ),
        ("land,2019,2020\nx,1,2\ny,3,4", "2020", [2, 4]),
        ("a,a,\n1,2,3\n4,5,6", "a (2)", [2, 5]),
        ("a,b\nNone,1\nSome,2", "a", ["None", "Some"]),
        ("Shop, May\nday;kg, net\n" + "1;2,5\n" * 5 + "Source: Smith, J.", "kg, net", [2.5] * 5),
        ("a\tb\n1,2,3,4,5,6\t1\n7,8,9\t2\n1,2,3,4\t3", "b", [1, 2, 3]),
        ('a,b\n"two\nlines",1\nx,2', "a", ["two\nlines", "x"]),
        (make_workbook([["a", "b"], [1.234, "2,5"], [2.345, "3,5"]]), "a", [1.234, 2.345]),
    ],
    ids=range(11),
)
def test_borderline_input_is_parsed(content, column, values):
    assert read_content(content)[column].tolist() == values


def test_utf8_is_not_misdetected():
    file = TABLES_DIRECTORY / "real_minus.csv"
    expected = pd.read_csv(io.StringIO(file.read_text("utf-8").replace("−", "-")))
    pd.testing.assert_frame_equal(core.read_table(file), expected)
    assert expected["T (°C)"][0] == -1.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "name", sample_quick_cases(["°C", "µg/m³", "€", "Größe", "½ × ¼", "“œ”"], step=3)
)
def test_non_ascii_column_name_is_decoded(name, encoding):
    assert list(read_content(f"a,{name}\n1,2\n3,4".encode(encoding))) == ["a", name]


def test_unknown_encoding_falls_back_to_latin_1():
    assert read_content(b"a,b\n\x81\xe9,2\nx,4").a[0] == "\x81é"


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "text",
    sample_quick_cases(["x, y", "x;y", "x|y|z", "1,5 or so", "1;2;3 m", 'say "x"', "it's"], step=4),
)
@pytest.mark.parametrize(
    "title", sample_quick_cases(["Sales, by town; east | west\n\n", ""], step=2)
)
def test_other_delimiters_inside_cells_are_preserved(delimiter, text, title):
    table = pd.DataFrame({"note": text, "n": [1, 2, 3], "size": [1.5, 2.5, 3.25]})
    content = encode_csv(table=table, sep=delimiter, decimal="," if delimiter == ";" else ".")
    pd.testing.assert_frame_equal(read_content(title.encode() + content), table)


def test_column_names_contain_only_valid_xml_characters():
    control_characters = "".join(map(chr, [*range(1, 32), 0xFFFE, 0xFFFF]))
    names = list(read_content(f'"a{control_characters}b",a\x01b,\x02\n1,2,3\n4,5,6'))
    assert names == ["a b", "a b (2)", "Column 3"]
    assert list(read_content(make_workbook([["a_x0000__x001B_b", "c"], [1, 2], [3, 4]]))) == [
        "a b",
        "c",
    ]


def test_non_numeric_cell_is_reported():
    table = read_content("a,b\n" + "1,2\n" * 9 + "about 3,2\n")
    assert table.a.iloc[-2:].fillna(-1).tolist() == [1, -1]
    assert "on line 11, ` about 3 ` is not a number" in table.attrs["notes"][0]


def make_zip(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


INVALID_FILES = {
    "line 2, ` 01/02/2024 ` could be 1 February 2024 or 2 January": lambda: (
        "a,b\n01/02/2024,1\n03/04/2024,2"
    ),
    "` 1.234 ` could be 1.234 or 1234": lambda: "a;b\n1.234;1\n2.500;2",
    "has a decimal comma": lambda: "a;b\n1.5;1\n2,5;2",
    "no numeric column": lambda: "a,b\nx,y\nz,w",
    "too few rows": lambda: "a,b\n1,2",
    "Line 3 has 3 cells": lambda: "a,b\n1,2\n3,4,5\n6,7",
    "quotation mark": lambda: 'a,b\n1,2\n"3,x\n4,y\n5,z\n',
    "too large": lambda: "a,b\n1e999,2\n3,4",
    "empty": lambda: " \n",
    "is not a table": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    "not a table. It": lambda: make_zip(letter="Dear all"),
    "not a table": lambda: make_workbook(ROWS)[:900],
    "larger than 20 MB": lambda: b"1,2\n" * (5 * 2**20 + 1),
    "more than 200,000 rows": lambda: "a,b\n" + "1,2\n" * 200_001,
    "more than 3,000 columns": lambda: (
        pd.DataFrame(np.ones((3, 3001))).add_prefix("c").to_csv(index=False)
    ),
    "stray cells": lambda: make_workbook([*ROWS, *[[]] * 90_000, {"XFD": 1}]),
    "Line 2 has a cell that runs on": lambda: 'a,b\n1,"x\n' + "4,y\n" * 50_000,
    "line 3 has more than 130,000 characters": lambda: "a,b\n1,2\n3," + "x" * 200_000,
    "line 2 has more than 130,000 characters": lambda: (
        'a,b\n1,"' + "so, a line\nand, so, on\n" * 9000 + '"'
    ),
    "line 1 has more than 130,000 characters": lambda: make_workbook([["x" * 30_000] * 5, *ROWS]),
}


# test_limits.py checks these limits in the quick run, at lower values.
SLOW_CAUSES = {"more than 200,000 rows", "more than 3,000 columns", "stray cells"}


@pytest.mark.parametrize(
    "cause",
    [
        pytest.param(cause, marks=pytest.mark.slow) if cause in SLOW_CAUSES else cause
        for cause in INVALID_FILES
    ],
)
def test_invalid_file_error_names_the_cause(cause):
    with pytest.raises(ValueError) as error_info:
        read_content(INVALID_FILES[cause]())
    assert cause in str(error_info.value)


@pytest.mark.slow
def test_full_size_row_and_column_limits_are_inclusive():
    assert read_content("a,b\n" + "1,2\n" * 200_000).shape == (200_000, 2)
    assert read_content(
        pd.DataFrame(np.ones((3, 3000))).add_prefix("c").to_csv(index=False)
    ).shape == (
        3,
        3000,
    )


COMMENT_FRAGMENTS = st.sampled_from(["a", "b, c", '"', "\n", "\nd,e,f", "\n1,2,3\n"])
COMMENTS = st.lists(COMMENT_FRAGMENTS, min_size=6, max_size=6).map(
    lambda parts: f"x{''.join(parts)}x"
)


@settings(max_examples=8)
@given(st.lists(COMMENTS, min_size=12, max_size=12))
def test_rectangular_csv_with_quoted_cells_round_trips(comments):
    rows = [["n", "comment", "y"], *([n, text, n * n] for n, text in enumerate(comments))]
    csv.writer(file := io.StringIO()).writerows(rows)
    assert read_content(file.getvalue()).comment.tolist() == comments


@st.composite
def draw_corrupted_file(draw, content):
    """Draw `content` with one to five bytes replaced by characters that affect parsing."""
    edits = st.tuples(st.integers(0, len(content) - 1), st.sampled_from(b'",;\t\n-.%(e/0 '))
    corrupted = bytearray(content)
    for index, byte in draw(st.lists(edits, min_size=1, max_size=5)):
        corrupted[index] = byte
    return bytes(corrupted)


def get_read_outcome(content):
    """Return "parsed" or "rejected". Any exception other than `TableError` propagates."""
    try:
        assert isinstance(read_content(content), pd.DataFrame)
    except TableError:
        return "rejected"
    return "parsed"


@pytest.mark.parametrize("example_count", sample_quick_cases([8, 100], step=2))
def test_corrupted_files_are_parsed_or_raise_table_error(example_count):
    outcomes = set()

    @settings(max_examples=example_count)
    @example(FORMAT_VARIANTS["clean"].replace(b"3.5", b"3e5"))
    @example(FORMAT_VARIANTS["clean"].replace(b"3.5", b"3,5"))
    @given(st.sampled_from(list(FORMAT_VARIANTS.values())).flatmap(draw_corrupted_file))
    def record_outcome(content):
        outcomes.add(get_read_outcome(content))

    record_outcome()
    assert outcomes == {"parsed", "rejected"}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMAT_VARIANTS)
@settings(max_examples=6)
@given(st.data())
def test_every_corrupted_format_is_parsed_or_raises_table_error(name, data):
    get_read_outcome(data.draw(draw_corrupted_file(FORMAT_VARIANTS[name])))
