"""Test the parsing of summaries, prices, dates, times, units and workbook cells."""

import io
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from tests.support.table_files import TABLES_DIRECTORY, join_lines, make_workbook, read_content


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("doubling.csv", {"parse_dates": ["date"]}),
        ("minus_99.csv", {}),
        ("first_row_123.csv", {"names": ["Column 1", "Column 2", "Column 3"]}),
        ("total_in_a_name.csv", {}),
        ("semicolon_points.csv", {"sep": ";"}),
    ],
)
def test_data_resembling_summaries_or_missing_codes_is_kept(file, options):
    pd.testing.assert_frame_equal(
        core.read_table(TABLES_DIRECTORY / file), pd.read_csv(TABLES_DIRECTORY / file, **options)
    )


SHOP_ROWS = [f"Shop {n},{n + 2},{n % 5 + 3}" for n in range(12)]  # The column sums are 90 and 57.


@pytest.mark.parametrize(
    ("rows", "row_count"),
    [
        ([*SHOP_ROWS, "Total,90,57"], 12),
        ([*SHOP_ROWS, "Total for 2024,90,57"], 12),
        ([*SHOP_ROWS[:3], "Subtotal,9,12", *SHOP_ROWS[3:]], 12),
        ([*SHOP_ROWS[:3], "Total,6,11", *SHOP_ROWS[3:]], 13),
        ([*SHOP_ROWS, "Mean,7.5,4.75"], 12),
        ([*SHOP_ROWS, "Max,13,7"], 12),
        ([*SHOP_ROWS, "Joe Average,4,9"], 13),
        ([*SHOP_ROWS, "Total Fitness,4,9", "Total Wine,5,6"], 14),
        ([*SHOP_ROWS, "Total Fitness,4,9", "Total,94,66"], 13),
    ],
    ids=range(9),
)
def test_labelled_summary_is_skipped_only_if_its_values_match(rows, row_count):
    assert len(read_content(join_lines("shop,staff,sales", *rows))) == row_count


@pytest.mark.parametrize("zone", ["+02:00", "-0500", "Z", " UTC", " GMT+1", " CET"])
def test_time_zone_is_dropped_without_conversion(zone):
    table = read_content(
        join_lines("when,y", *(f"2024-03-{day}T00:00:00{zone},{day}" for day in (14, 15)))
    )
    assert table.when.tolist() == [datetime(2024, 3, 14), datetime(2024, 3, 15)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$124,964", "$98,000"], [124964, 98000]),
        (["124.964 €", "98.000 €"], [124964, 98000]),
        (["R$ 2.666,50", "R$ 980,00"], [2666.5, 980]),
        (["EC$1,200.50", "-EC$3.25"], [1200.5, -3.25]),
    ],
    ids=str,
)
def test_currency_symbol_determines_the_decimal_mark(cells, expected):
    assert (
        read_content(join_lines("size\tprice", *(f"1\t{cell}" for cell in cells))).price.tolist()
        == expected
    )


def test_arguments_resolve_ambiguous_cells():
    days, prices = TABLES_DIRECTORY / "pasted_days.txt", b"a\tb\n1,234\t1\n2,500\t2"
    with pytest.raises(ValueError, match=r"1 March 2024 or 3 January 2024.*day_first=True"):
        core.read_table(days)
    assert set(core.read_table(days, day_first=True).Day.dt.month) == {3}
    assert set(core.read_table(days, day_first=False).Day.dt.day) == {3}
    assert core.read_table(io.BytesIO(prices), decimal=",").a.tolist() == [1.234, 2.5]
    assert core.read_table(io.BytesIO(prices), decimal=".").a.tolist() == [1234, 2500]
    for name in ("decimal", "day_first"):
        with pytest.raises(ValueError, match=f"^{name} must"):
            core.read_table(days, **{name: "x"})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["January", "feb", "Sept.", "-", "DEC"], [1, 2, 9, np.nan, 12]),
        (["12:15 AM", "9 am", "12:30 pm", "6:45 p.m."], [0.25, 9, 12.5, 18.75]),
        (["3:08:57", "26:00:00"], [3 + 8 / 60 + 57 / 3600, 26]),
        (["1:30:00", "45:00"], [1.5, 0.75]),
        (["4:30.6", "25:30"], [4.51, 25.5]),
        (["unknown", "5kg", "-1.5\u00a0KG", "6 kg", "7", "?"], [np.nan, 5, -1.5, 6, 7, np.nan]),
        (["7:15\u202fPM", "8:30\u202fPM"], [19.25, 20.5]),
        (["20 °C", "21.5°C"], [20, 21.5]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_months_times_and_units_are_parsed_as_numbers(cells, expected):
    column = read_content(
        join_lines("n,value", *(f"{n}.5,{cell}" for n, cell in enumerate(cells)))
    ).iloc[:, 1]
    assert column.tolist() == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("valid_cell", "invalid_cell"),
    [("70 kg", "150 lb"), ("Jan", "Janury"), ("06:30", "6h30"), ("2024-01-15", "2024-13-45")],
)
def test_unparsable_cell_is_reported_with_its_line(valid_cell, invalid_cell):
    table = read_content(
        join_lines(
            "a,n", *(f"{cell},{n}.5" for n, cell in enumerate([valid_cell] * 5 + [invalid_cell]))
        )
    )
    assert (
        table.a.iloc[-1] == invalid_cell
        and f"on line 7, ` {invalid_cell} `" in table.attrs["notes"][0]
    )


@pytest.mark.parametrize("classes", [["+", "++", "-"], ["Aa", "aa", "Bb"], ["low", "high", "-"]])
def test_similar_class_labels_are_not_merged(classes):
    assert (
        read_content(join_lines("kind,n", *(f"{label},1.5" for label in classes * 4))).kind.tolist()
        == classes * 4
    )


def test_native_workbook_numbers_are_not_reinterpreted():
    rows = [[20240101 + n, size, f"{n},5"] for n, size in enumerate([1.234, 2.345, 3.456])]
    table = read_content(make_workbook([["code", "size", "typed"], *rows]))
    assert table.to_numpy().tolist() == [
        [code, size, n + 0.5] for n, (code, size, _) in enumerate(rows)
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_libreoffice_workbook_is_parsed(suffix):
    table, n = core.read_table(TABLES_DIRECTORY / f"libreoffice.{suffix}"), np.arange(1, 13)
    assert table.Day.tolist() == [datetime(2024, 3, day) for day in n]
    expected = {
        "Start": n + 0.5,
        "Finish": 20 + n + 0.25,
        "Price": 1000 * n + 0.125,
        "Double": 2000 * n + 0.25,
    }
    for name, values in expected.items():
        assert table[name].tolist() == approx(values), name


def test_uncalculated_formulas_add_a_note():
    table = read_content(
        make_workbook([["a", "b", "sum"], *([n, n * n, f"=A{n}+B{n}"] for n in range(2, 9))])
    )
    assert "` sum ` is empty or all 0. If it has formulas" in table.attrs["notes"][-1]
