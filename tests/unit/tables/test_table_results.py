"""Test the results, figures and captions of Your data without rendering a page."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import core
from app.charts.datasets import make_datasets
from app.lessons.your_data import captions, figures
from app.lessons.your_data.preparation import describe_preparation, summarise_parsing
from app.lessons.your_data.source import Source, filter_query_by_fingerprint, get_sample_sources
from core.tables.layout import ParseOptions
from core.tables.reader import parse_file
from tests.support.table_files import (
    CLEAN_CSV,
    CLEAN_TABLE,
    FAST_QUERY,
    PENGUINS_RAW_PATH,
    TABLES_DIRECTORY,
    load_bytes,
    sample_quick_cases,
)


def load_upload(content):
    source = Source("upload", parse_file(load_bytes(content), None, ParseOptions()))
    assert not source.unresolved_ambiguity
    return source, source.lesson.make_parameters(**FAST_QUERY)


def make_figure(parameters):
    return figures.make_errors_figure(parameters.lesson.compute_result(parameters))


def get_axes(figure):
    return pd.DataFrame(make_datasets(figure)["axes0"]).iloc[0]


def get_layer_table(figure, name):
    layers = (layer for panel in figure.panels for layer in panel.layers)
    return pd.DataFrame(next(layer.table for layer in layers if layer.name == name))


def get_caption_text(parameters):
    story = captions.make_story(parameters.lesson.compute_result(parameters))
    return " ".join([*story.paragraphs, *story.asides])


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (
            "no_header.csv",
            "Read 24 rows of 3 columns, to predict ` Column 3 `. It has no row of names",
        ),
        ("summary_rows.csv", "Lines 26, 27 and 28 left out"),
        ("r_one_column.csv", "to predict ` Score `"),
        (CLEAN_CSV.replace("76.6", "absent").encode(), "` Score `. In column ` Score ` on line 3"),
        (
            CLEAN_TABLE.assign(n=np.arange(24) * 7 % 24),
            "` Score `. Left out: ` n ` (numbers the rows)",
        ),
        (
            CLEAN_TABLE.assign(set=list("abc") * 8),
            "` set ` can't be predicted, as it has 3 classes and not 2. The rarest is ` c `, on "
            "line 4",
        ),
    ],
    ids=range(6),
)
def test_parse_summary_includes_notes_and_exclusions(content, expected_text):
    source, parameters = load_upload(content)
    assert expected_text in summarise_parsing(source, parameters)
    assert make_figure(parameters).panels


def test_percentages_are_plotted_in_their_original_scale():
    table = CLEAN_TABLE[["Hours"]].assign(Score=CLEAN_TABLE.Score.map("{}%".format))
    figure = make_figure(load_upload(table)[1])
    assert get_axes(figure).y_title == "Score (%)"
    assert set(get_layer_table(figure, "Training points").y) <= set(CLEAN_TABLE.Score)


def test_prices_are_plotted_as_numbers():
    figure = make_figure(load_upload("pasted_prices.txt")[1])
    assert get_layer_table(figure, "Training points").y.min() == 103_991


@pytest.mark.parametrize(
    ("file", "x", "y", "ticks"),
    [
        ("months.csv", "Month", "Temperature", "Jan|Feb|Mar"),
        ("times_of_day.csv", "Time", "Temperature", "6:00|7:00"),
        ("race_times.csv", "Age", "Finish", "3:00|3:"),
        ("units.csv", "Height (cm)", "Weight (kg)", ""),
    ],
)
def test_axes_use_the_original_value_format(file, x, y, ticks):
    axes = get_axes(make_figure(load_upload(file)[1]))
    assert (axes.x_title, axes.y_title) == (x, y)
    assert ticks in axes.x_labels + axes.y_labels


def test_form_timestamp_is_a_date_and_adds_the_forecast_note():
    source, parameters = load_upload("form_export.csv")
    assert source.table.Timestamp.iloc[0] == datetime(2026, 3, 2, 19, 10, 5)
    assert "test filling in gaps" in source.describe_forecasting(parameters)
    assert not Source.describe_forecasting(*load_upload("clean.csv"))


def test_boolean_target_tolerates_dashes_and_abbreviations():
    passed = core.read_table(TABLES_DIRECTORY / "yes_no_stray.csv").Passed
    assert passed.value_counts().to_dict() == {"No": 14, "Yes": 9} and passed.isna().sum() == 1
    assert "to predict ` Passed `" in summarise_parsing(*load_upload("yes_no_stray.csv"))


def test_raw_penguins_table_keeps_most_rows():
    source, parameters = load_upload(PENGUINS_RAW_PATH.read_bytes())
    excluded = {"Sample Number", "Region", "Stage", "Individual ID", "Comments"}
    assert set(source.exclusion_reasons) == excluded
    parameters = parameters.replace(predict="13")
    text = describe_preparation(source, parameters)
    assert "Predicting ` Body Mass (g) `" in text
    assert "20 rows of 344" in text
    assert "Dates in ` Date Egg ` become numbers" in text
    parameters = parameters.replace(columns=("2", "10", "11", "12"))
    assert "2 rows of 344" in describe_preparation(source, parameters)


@pytest.mark.slow
def test_large_table_is_sampled_with_a_note():
    table = pd.DataFrame(np.random.default_rng(0).random((20_000, 3)), columns=list("abc"))
    source, parameters = load_upload(table)
    assert "A random sample of 3,000 rows" in describe_preparation(source, parameters)
    assert "Only in shape" in get_caption_text(source.lesson.make_parameters())


@pytest.mark.parametrize(
    ("table", "columns"),
    sample_quick_cases(
        [
            ("auto", "cylinders,origin"),
            ("auto", "cylinders,weight"),
            ("auto", "name"),
            ("penguins", "sex,bill_length_mm"),
            ("concrete", "age,cement"),
        ],
        step=5,
    ),
)
def test_duplicate_inputs_shift_the_threshold_and_keep_errors_bounded(table, columns):
    (source,) = (source for source in get_sample_sources() if source.key == table)
    parameters = source.lesson.make_parameters(columns=tuple(columns.split(",")))
    text = get_caption_text(parameters)
    assert "Repeated inputs count once" in text
    assert get_layer_table(make_figure(parameters), "Test error").y.max() < 1e3
    assert "precision" not in text


def test_table_specific_keys_are_dropped_for_another_fingerprint():
    query = {"fingerprint": "7", "predict": "1", "skip": "2-6", "trials": "2"}
    assert filter_query_by_fingerprint(7, query) == query
    assert filter_query_by_fingerprint(8, query) == {"trials": "2"}
