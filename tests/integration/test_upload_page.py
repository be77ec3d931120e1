"""Test uploading, pasting and correcting a table on the Your data page."""

import io
import subprocess
import sys
from contextlib import redirect_stdout
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from app.lessons.your_data import memory
from app.ui.runtime.render_cache import SHARED_RENDER_CACHE
from core.work import memory as budget
from core.work.scheduler import SCHEDULER
from tests.support.app_driver import AppDriver
from tests.support.csv_oracle import assert_matches_export
from tests.support.table_files import (
    CLEAN_CSV,
    CLEAN_TABLE,
    FAST_QUERY,
    NORMAL_TABLE,
    PENGUINS_RAW_PATH,
    TABLES_DIRECTORY,
    join_lines,
    load_bytes,
    make_workbook,
)


def open_with_upload(content, name="table.csv", **query):
    page = AppDriver("your_data", table="upload", **FAST_QUERY | query)
    return page.upload(load_bytes(content), name)


def paste_cells(text, page=None):
    page = page or AppDriver("your_data", table="upload", **FAST_QUERY)
    page.find_widget("Cells").set_value(text)
    return page.click("Use these cells")


def get_parse_summary(page):
    return page.app.expander[0].label


def assert_script_matches_page(page):
    with redirect_stdout(io.StringIO()) as printed:
        exec(page.downloads["Python script"](), {})
    assert_matches_export(printed.getvalue(), page.parameters)


@pytest.mark.slow
def test_corrections_are_stored_in_the_url_and_survive_reset():
    page = open_with_upload("sum_row.csv")
    assert page.find_widget("Lines to leave out").value == "26"
    page.set_widget("Lines to leave out", "2-5, 26")
    assert page.query["skip"] == "2-5,26" and "Read 20 rows" in get_parse_summary(page)
    reloaded = AppDriver("your_data", **page.query)
    assert "has been erased" in reloaded.text
    assert reloaded.upload((TABLES_DIRECTORY / "sum_row.csv").read_bytes()).metrics == page.metrics
    assert "Read 20 rows" in get_parse_summary(page.click("Does regularisation").click("Reset"))
    assert "` 66.5 `" in get_parse_summary(page.set_widget("Column names", 2))
    page.app.query_params.clear()  # Simulate browser Back.
    page.app.query_params.update(table="upload", **{k: str(v) for k, v in FAST_QUERY.items()})
    assert "Read 24 rows of 3 columns, to predict ` Score `" in get_parse_summary(page.run())


@pytest.mark.slow
def test_sheet_selection_applies_and_an_invalid_correction_is_rejected():
    page = open_with_upload("summary_first.xlsx").set_widget("Sheet", 0)
    assert page.query["sheet"] == "1" and "` Measure ` (has 3" in page.notices
    assert page.set_widget("Sheet", 1).figures
    page.set_widget("Lines to leave out", "2-25")
    assert "can't be read that way" in page.notices and "Read 24 rows" in get_parse_summary(page)


def test_pasted_cells_match_the_uploaded_file():
    page = AppDriver("your_data", table="upload", **FAST_QUERY)
    assert "Play" not in page.text  # No table is loaded yet.
    page.find_widget("Cells").set_value(CLEAN_CSV.replace(",", "\t"))
    assert page.click("Use these cells").metrics == open_with_upload("clean.csv").metrics != {}
    assert "has been erased" in page.click("Erase my table").text and not page.figures


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "name", "expected_text"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "cat.png", "is a picture"),
        (b"a,b\n1,2\n3,5\n7,1", "few.csv", "too few rows: 3 are complete"),
        (
            b"name,one,y\n" + b"".join(b"n%d,1,%d.5\n" % (i, i) for i in range(30)),
            "x.csv",
            "` name ` (has 30 different texts) and ` one ` (never changes)",
        ),
    ],
    ids=["picture", "few rows", "no inputs"],
)
def test_unusable_table_reports_the_cause_and_keeps_the_previous_table(
    content, name, expected_text
):
    page = open_with_upload("clean.csv")
    previous_metrics = page.metrics
    assert expected_text in page.upload(content, name).notices and page.metrics == previous_metrics
    assert expected_text in open_with_upload(content, name).notices


def test_invalid_file_is_reported_and_the_previous_table_is_kept():
    page = open_with_upload("clean.csv").upload(b"a,b\nx,y\nz,w", "words.csv")
    assert "` words.csv ` can't be used. There is no numeric column" in page.notices
    assert page.figures
    assert "too few rows: 3 are complete" in page.upload(b"a,b\n1,2\n3,5\n7,1").notices


@pytest.mark.slow
def test_small_single_input_table_uses_leave_one_out():
    page = open_with_upload("ten_rows.csv")
    x, y = pd.read_csv(TABLES_DIRECTORY / "ten_rows.csv").to_numpy().T
    for degree in range(4):
        fits = (np.polyfit(np.delete(x, i), np.delete(y, i), degree) for i in range(10))
        residuals = [np.polyval(fit, a) - b for fit, a, b in zip(fits, x, y, strict=True)]
        assert page.csv.validation_rmse[degree] == approx(np.sqrt(np.mean(np.square(residuals))))
    assert "Each of the 10 rows is left out in turn" in page.text
    assert_script_matches_page(page)


@pytest.mark.slow
def test_small_multi_input_table_uses_leave_one_out():
    page, rows = open_with_upload(CLEAN_TABLE[:8]), np.column_stack([np.ones(8), CLEAN_TABLE[:8]])
    others = [np.delete(rows, i, axis=0) for i in range(8)]
    fits = [
        np.linalg.lstsq(training_rows[:, :3], training_rows[:, 3])[0] for training_rows in others
    ]
    residuals = np.vecdot(fits, rows[:, :3]) - rows[:, 3]
    assert page.csv.straight_line[0] == approx(np.mean(residuals**2) / rows[:, 3].var(), rel=1e-3)
    assert float(page.metrics["For a straight line"]) == approx(
        np.sqrt(np.mean(residuals**2)), rel=0.01
    )
    assert_script_matches_page(page)


@pytest.mark.slow
@pytest.mark.parametrize("labels", [("no", "Yes"), ("FALSE", "TRUE"), (0, 1)])
def test_binary_target_is_encoded_as_0_and_1(labels):
    table = pd.read_csv(TABLES_DIRECTORY / "yes_no.csv")
    y = (table.Passed == "yes").to_numpy()
    page = open_with_upload(table.assign(Passed=np.take(labels, y.astype(int))), trials=1)
    order = np.random.default_rng(100).permutation(24)
    train, test, x = order[:18], order[18:], np.column_stack([np.ones(24), table.iloc[:, :2]])
    error_rate = np.mean((x[test] @ np.linalg.lstsq(x[train], y[train] * 1.0)[0] > 0.5) != y[test])
    assert "to predict ` Passed `" in get_parse_summary(page) and "misclassified" in page.text
    assert page.metrics["For a straight line"] == f"{error_rate:.0%}"
    assert f"{error_rate:.0%} for a straight line" in page.text
    assert "misclassified" in page.set_widget("From", ["1"]).text


@pytest.mark.slow
def test_wide_table_columns_are_entered_as_ranges():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300)).round(2)).add_prefix("g")
    page = open_with_upload(table)
    assert page.figures and page.find_widget("From").value == "1-299"
    assert page.set_widget("From", "1-20, 25").query["columns"] == "1-20,25"
    assert "was ignored" in page.set_widget("From", "1-999").app.toast[0].value
    assert page.find_widget("From").value == "1-20,25"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "row_count"),
    [
        ("total_in_a_name.csv", 20),
        ("minus_99.csv", 12),
        (join_lines("name,n", *(f"n{n},{n}" for n in range(10)), "Everyone,45").encode(), 11),
    ],
    ids=range(3),
)
def test_suspect_line_is_kept_until_the_skip_button_is_clicked(content, row_count):
    page = open_with_upload(content)
    assert f"Read {row_count} rows" in get_parse_summary(page) and "kept" in page.text
    assert f"Read {row_count - 1} rows" in get_parse_summary(page.click("Leave out 1 line"))
    assert "Leave out 1 line" not in page.button_labels


@pytest.mark.slow
def test_skipping_a_suspect_line_restores_the_month_type():
    file = TABLES_DIRECTORY / "months_with_year_row.csv"
    page = open_with_upload(file.read_bytes().replace(b"Year", b"Jahr").replace(b"11.4", b"9"))
    assert page.click("Leave out 1 line").get_sent_table("axes0").x_title[0] == "Month"


@pytest.mark.slow
def test_page_shows_the_forecast_note_for_a_date_input():
    assert "test filling in gaps" in open_with_upload("form_export.csv").text


@pytest.mark.slow
def test_ambiguous_date_is_resolved_by_a_button_and_stored_in_the_url():
    text = (TABLES_DIRECTORY / "pasted_days.txt").read_text()
    page = paste_cells(text)
    assert not page.figures and {"1 March 2024", "3 January 2024"} <= set(page.button_labels)
    assert "Mar 2024" in page.click("1 March").get_sent_table("axes0").x_labels[0]
    assert paste_cells(text, AppDriver("your_data", **page.query)).metrics == page.metrics
    assert "Jun 2024" in page.click("3 January").get_sent_table("axes0").x_labels[0]


@pytest.mark.slow
def test_ambiguous_month_and_day_is_resolved_by_a_button():
    text = (TABLES_DIRECTORY / "month_and_day.txt").read_text()
    page = paste_cells(text)
    assert not page.figures and {"10 Mar", "March 2010"} <= set(page.button_labels)
    labels = page.click("10 Mar").get_sent_table("axes0").x_labels[0].split("|")
    assert len(labels) > 3 and set(labels) <= {f"{day} Mar" for day in range(10, 30)}
    assert paste_cells(text, AppDriver("your_data", **page.query)).metrics == page.metrics


@pytest.mark.slow
def test_skip_input_accepts_numbers_and_ranges():
    page = open_with_upload("clean.csv").set_widget("Lines to leave out", "3, 10-14")
    assert page.query["skip"] == "3,10-14" and "Read 18 rows" in get_parse_summary(page)
    for text, expected_text in (("three", "was ignored"), ("300", "no row of values on line 300")):
        assert expected_text in page.set_widget("Lines to leave out", text).notices
        assert "Read 18 rows" in get_parse_summary(page)
    assert (
        "Read 24 rows" in get_parse_summary(page.set_widget("Lines to leave out", ""))
        and not page.notices
    )


@pytest.mark.slow
def test_table_parameters_apply_only_to_the_file_with_their_fingerprint():
    original_page = (
        open_with_upload("clean.csv")
        .set_widget("Lines to leave out", "2-6")
        .set_widget("Predict", "1")
    )
    other_file = (CLEAN_TABLE + 1).to_csv(index=False).encode()
    page = AppDriver("your_data", **original_page.query).upload(other_file)
    assert "Read 24 rows of 3 columns, to predict ` Score `" in get_parse_summary(page)
    assert "isn't the file that this link was made with" in page.notices
    page.app.query_params.update(original_page.query)  # Simulate browser Back.
    assert "Read 24 rows of 3 columns, to predict ` Score `" in get_parse_summary(page.run())
    same_file_page = AppDriver("your_data", **original_page.query).upload(CLEAN_CSV.encode())
    assert "Read 19 rows of 3 columns, to predict ` Hours `" in get_parse_summary(same_file_page)


@pytest.mark.slow
def test_choosing_a_model_ignores_the_columns_of_a_replaced_table():
    page = open_with_upload("clean.csv").set_widget("Predict", "1").set_widget("From", ["2"])
    link = next(e.proto for e in page.app.get("page_link") if "Cross-validate" in e.proto.label)
    page.upload((TABLES_DIRECTORY / "units.csv").read_bytes())
    page.app.switch_page("pages/choosing_a_model.py")
    page.app.query_params.clear()
    page.app.query_params.update(pair.split("=") for pair in link.query_string.split("&"))
    axes = page.run().get_sent_table("axes0").iloc[0]
    assert (axes.x_title, axes.y_title, page.notices) == ("Height (cm)", "Weight (kg)", "")


@pytest.mark.slow
def test_rejected_cells_are_kept_and_the_error_clears_on_the_next_action():
    page = paste_cells("just words", open_with_upload("clean.csv"))
    assert "can't be used" in page.run().notices and page.find_widget("Cells").value == "just words"
    assert not page.click("New sample").notices
    assert "The box is empty" in paste_cells(" ", page).notices


def make_csv(first_name, first_values):
    return pd.DataFrame({first_name: first_values, "y": np.sin(range(40))}).to_csv(index=False)


DATED, UNDATED = make_csv("year", range(1980, 2020)), make_csv("x", np.cos(range(40)))


@pytest.mark.slow
@pytest.mark.parametrize("label", ["Hold out the latest rows", "Train on every row"])
@pytest.mark.parametrize("reload", [False, True])
def test_row_choices_do_not_carry_to_the_next_file(label, reload):
    page = open_with_upload(DATED.encode()).set_widget(label, True)
    page = AppDriver("your_data", **page.query) if reload else page
    page.upload(UNDATED.encode())
    assert (
        "forecast" not in page.text and page.metrics == open_with_upload(UNDATED.encode()).metrics
    )


@pytest.mark.slow
def test_latest_survives_a_correction_but_not_an_undated_input():
    page = open_with_upload(DATED.encode()).set_widget("Hold out the latest rows", True)
    assert "tests a forecast" in page.set_widget("Lines to leave out", "2").text
    page = AppDriver("your_data", table="auto", columns="year", latest=1).set_widget(
        "From", ["weight"]
    )
    assert "latest" not in page.query
    assert "forecast" not in AppDriver("your_data", table="auto", columns="weight", latest=1).text


@pytest.mark.slow
def test_corrections_do_not_carry_to_another_sheet():
    rows = [["a", "b"], *([f"{n}.125", n * n] for n in range(1, 10))]
    page = open_with_upload(make_workbook(rows, rows)).click("1125")
    assert "Read 9 rows" in get_parse_summary(page) and page.query["decimal"] == "comma"
    assert "decimal" not in page.set_widget("Sheet", 2).query


@pytest.mark.slow
def test_exported_figure_lists_only_non_default_corrections():
    def get_picture_settings():
        with patch("app.ui.exports.downloads.export_figure", return_value=b"") as picture:
            page.downloads["Figure (SVG)"]()
        return dict(item.split(": ") for item in picture.call_args.args[1][1].split(" · "))

    page = open_with_upload("no_header.csv")
    defaults = get_picture_settings()
    assert not {"-1", "auto"} & set(defaults.values())
    page.set_widget("Column names", 1).set_widget("Column names", 0).set_widget(
        "Lines to leave out", "3"
    )
    assert get_picture_settings() == defaults | {"Column names": "none", "Lines to leave out": "3"}


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["1"], ["1", "2"]])
def test_negligible_values_are_treated_as_zero(columns):
    """Some splits train only on negligible values, whose squares would underflow."""

    def open_scaled_table(scale):
        table = NORMAL_TABLE.assign(a=np.append(scale * NORMAL_TABLE.a[1:], 1))
        page = AppDriver("your_data", table="upload", n_train=10, max_width=20, trials=4)
        return page.upload(table.to_csv(index=False).encode()).set_widget("From", columns)

    def run_script(page):
        script = page.downloads["Python script"]()
        return subprocess.check_output([sys.executable, "-W", "error"], input=script, text=True)

    tiny, zero = open_scaled_table(1e-200), open_scaled_table(0)
    assert tiny.metrics == zero.metrics != {}
    assert run_script(tiny) == run_script(zero)


@pytest.mark.slow
def test_control_characters_in_names_do_not_corrupt_exported_figures():
    content = (
        NORMAL_TABLE[["a", "y"]].to_csv(index=False, header=["a\x01b", "y\uffff\x1b"]).encode()
    )
    downloads = open_with_upload(content).downloads
    assert "a b" in ElementTree.fromstring(downloads["Figure (SVG)"]()).itertext()
    assert downloads["Figure (PNG)"]().startswith(b"\x89PNG")


def test_preview_truncates_long_text():
    table = NORMAL_TABLE.assign(**{"n" * 5000: "x" * 5000})
    (preview,) = open_with_upload(table.to_csv(index=False).encode()).app.dataframe
    assert preview.proto.ByteSize() < 20_000


@pytest.mark.slow
def test_matrix_limit_error_names_inputs_and_features():
    table = pd.DataFrame(np.random.default_rng(0).integers(20, size=(200, 60))).map("k{}".format)
    content = table.assign(y=np.sin(range(200))).add_prefix("c").to_csv(index=False).encode()
    page = AppDriver("your_data", table="upload", max_width=2000, trials=1).upload(content)
    assert "1,200 inputs" in page.notices and "Most features" in page.notices
    assert page.find_widget("From") and page.set_widget("Most features", 400).figures


def test_upload_is_not_stored_in_shared_caches():
    core.clear_cache()
    SHARED_RENDER_CACHE.clear()
    assert open_with_upload("clean.csv").figures
    assert (SCHEDULER.cache.size_bytes, SHARED_RENDER_CACHE.size_bytes) == (0, 0)


@pytest.mark.slow
def test_upload_is_private_to_its_session():
    core.clear_cache()
    SHARED_RENDER_CACHE.clear()
    owner = (
        open_with_upload(PENGUINS_RAW_PATH.read_bytes())
        .set_widget("Predict", "13")
        .click("Pin")
        .set_widget("From", ["12"])
    )
    assert all(download() for download in owner.downloads.values())
    assert (SCHEDULER.cache.size_bytes, SHARED_RENDER_CACHE.size_bytes) == (0, 0)
    assert "Flipper" not in str(owner.query)
    other_session = AppDriver("your_data", **owner.query)
    assert not (
        other_session.figures or other_session.app.dataframe or "Flipper" in other_session.text
    )
    assert "doesn't travel" in owner.click("Share").notices


@pytest.mark.slow
def test_upload_preserves_the_settings_in_the_url():
    page = AppDriver("your_data", table="upload", n_train=40, trials=2).upload(
        PENGUINS_RAW_PATH.read_bytes()
    )
    assert page.find_widget("Training examples").value == 40


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "ticks"),
    [
        ("5D", "Feb 2023|Apr 2023|Jun 2023|Aug 2023|Oct 2023|Dec 2023"),
        ("30D", "2024|2025|2026|2027|2028|2029"),
        ("2h", "02 Jan 2023|03 Jan 2023|04 Jan 2023|05 Jan 2023|06 Jan 2023|07 Jan 2023"),
    ],
)
def test_date_input_has_date_ticks(step, ticks):
    days = pd.date_range("2023-01-01", periods=79, freq=step)
    page = open_with_upload(
        pd.DataFrame({"day": days, "y": np.sin(range(79))}).to_csv(index=False).encode()
    )
    assert page.get_sent_table("axes0").x_labels[0] == ticks
    assert page.get_sent_table("tips0").tip[0].startswith("day: 2023-01-01\n")
    assert "Only 59 rows are for training" in page.set_widget("Training points", 100).text


@pytest.mark.slow
def test_half_rows_preset_uses_the_available_row_count():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(54, 4)), columns=list("abcd"))
    page = open_with_upload(table.to_csv(index=False).encode())
    assert "Only 40 rows" in page.text
    assert page.click("Does the peak move").find_widget("Training examples").value == 20


@pytest.mark.slow
def test_storage_limit_rejects_before_parsing_and_small_files_do_not_queue(monkeypatch):
    monkeypatch.setattr(memory, "MAX_UNTRACKED_BYTES", 2000)
    monkeypatch.setattr(memory, "MAX_RETAINED_BYTES", 25_000)
    monkeypatch.setattr(memory, "_bytes_by_owner", {})
    table = pd.DataFrame(np.random.default_rng(0).random((300, 2)), columns=["x", "y"])
    large, small = (rows.to_csv(index=False).encode() for rows in (table, table[:30]))
    owner = open_with_upload(large).upload(large)
    assert owner.notices == ""
    with monkeypatch.context() as patch:
        patch.setattr(memory, "parse_file", None)
        assert "no room" in open_with_upload(large).notices
    with budget.reserve_memory(budget.LARGE_JOB_CAPACITY_BYTES):
        assert open_with_upload(small).figures
        monkeypatch.setattr(memory, "MAX_UNTRACKED_BYTES", 20_000)
        assert open_with_upload(
            make_workbook([["x", "y"], *table[:30].to_numpy().tolist()])
        ).figures
    monkeypatch.setattr(memory, "MAX_UNTRACKED_BYTES", 2000)
    owner.click("Erase")
    assert open_with_upload(large).figures


def test_storage_is_reserved_before_and_after_parsing_and_released_on_erase(monkeypatch):
    monkeypatch.setattr(memory, "MAX_UNTRACKED_BYTES", 0)
    monkeypatch.setattr(memory, "_bytes_by_owner", {})
    page = open_with_upload("clean.csv")
    assert sum(memory._bytes_by_owner.values()) > len(CLEAN_CSV)
    page.click("Erase")
    assert not memory._bytes_by_owner

    monkeypatch.setattr(memory, "MAX_RETAINED_BYTES", 100)
    with patch.object(memory, "parse_file") as parse_mock:
        assert "no room" in page.upload(CLEAN_CSV.encode()).notices
    parse_mock.assert_not_called()
    monkeypatch.setattr(memory, "estimate_storage_bytes", lambda _: 0)
    assert "no room" in page.upload(CLEAN_CSV.encode()).notices and not page.figures


def test_file_uploader_has_the_size_limit():
    (uploader,) = AppDriver("your_data", table="upload").app.file_uploader
    assert uploader.proto.max_upload_size_mb == 20


@pytest.mark.slow
def test_small_workbook_is_retried_with_the_full_memory_limit():
    rows = [["x", "y"], *([n, n * n % 7] for n in range(30))]
    page = open_with_upload(make_workbook([*rows, *[[]] * 20_000, {"DA": " "}]))
    assert "Read 30 rows" in page.app.expander[0].label
