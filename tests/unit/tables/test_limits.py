"""Test each limit of the reader and of uploads, patched to a low value so that inputs are small."""

import io
from contextlib import nullcontext
from subprocess import CalledProcessError
from unittest.mock import Mock, patch

import numpy as np
import pytest

import core
from app.lessons.your_data import memory
from app.lessons.your_data.source import Source
from core.tables import cells, columns, errors, layout, preprocessing, reader, sheets
from core.tables.errors import TableError
from core.tables.layout import ParseOptions
from core.work.memory import LARGE_JOB_CAPACITY_BYTES, MIB, SMALL_JOB_CAPACITY_BYTES
from tests.support.table_files import CLEAN_CSV, NORMAL_TABLE, make_workbook, read_content

SMALL_CSV = "a,b,c\n1,5,2\n4,2,8\n3,9,7\n"
SMALL_ROWS = [["a", "b"], [1, 5], [4, 2], [3, 9]]
SMALL_WORKBOOK = make_workbook(SMALL_ROWS)
THIRD_SHEET_WORKBOOK = make_workbook([["Read me"]], SMALL_ROWS)  # The first sheet is empty.


@pytest.mark.parametrize(
    ("name", "limit", "message"),
    [
        ("MAX_FILE_BYTES", len(SMALL_CSV), "file is larger than"),
        ("MAX_ROWS", 3, "more than 2 rows"),
        ("MAX_COLUMNS", 3, "more than 2 columns"),
        ("MAX_CELLS", 9, "more than 8 cells"),
        ("MAX_LINES", 4, "more than 3 lines"),
        ("MAX_ROW_CHARACTERS", 6, "more than 5 characters"),
    ],
)
def test_text_file_limit_is_inclusive_and_enforced(monkeypatch, name, limit, message):
    monkeypatch.setattr(errors, name, limit)
    assert read_content(SMALL_CSV).shape == (3, 3)
    monkeypatch.setattr(errors, name, limit - 1)
    with pytest.raises(TableError, match=message):
        read_content(SMALL_CSV)


def test_oversized_file_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr(errors, "MAX_FILE_BYTES", 10)
    with pytest.raises(TableError, match="larger than"):
        core.read_table(file := io.BytesIO(SMALL_CSV.encode()))
    assert file.tell() == 11


def test_row_limit_stops_collection_early(monkeypatch):
    monkeypatch.setattr(errors, "MAX_ROWS", 3)
    monkeypatch.setattr(cells, "MAX_EXTRA_ROWS", 2)
    monkeypatch.setattr(cells, "CHUNK_CHARACTERS", 1)
    rows = ((line_number, ["1", "2"]) for line_number in range(1, 100))
    with pytest.raises(TableError, match="more than 3 rows"):
        cells.collect_cells(rows, width=2)
    assert next(rows)[0] == 7


@pytest.mark.parametrize(
    "content", [SMALL_CSV, "a,b,,,\n1,5,,,\n4,2,,,\n"], ids=["named columns", "empty columns"]
)
def test_column_limit_applies_before_cells_are_collected(monkeypatch, content):
    monkeypatch.setattr(errors, "MAX_COLUMNS", 2)
    monkeypatch.setattr(layout, "collect_cells", Mock(side_effect=AssertionError))
    with pytest.raises(TableError, match="more than 2 columns"):
        read_content(content)


def test_column_limit_applies_to_unnamed_columns(monkeypatch):
    monkeypatch.setattr(errors, "MAX_COLUMNS", 2)
    with pytest.raises(TableError, match="more than 2 columns"):
        read_content(SMALL_CSV.removeprefix("a,b,c\n"))


def test_special_format_parsing_is_limited_to_the_first_columns(monkeypatch):
    monkeypatch.setattr(columns, "MAX_SPECIAL_COLUMNS", 1)
    table = read_content("a,b,y\nJan,Feb,1.5\nMar,Apr,2.5")
    assert (table.a.tolist(), table.b.tolist()) == ([1, 3], ["Feb", "Apr"])


def test_note_count_is_limited(monkeypatch):
    monkeypatch.setattr(layout, "MAX_NOTES", 1)
    assert len(read_content("a,b\nJan,Feb\nMar,Apr").attrs["notes"]) == 1


@pytest.mark.parametrize(
    ("name", "limit", "content", "message"),
    [
        ("MAX_SHEET_TEXT_BYTES", 25, SMALL_WORKBOOK, "MB of text"),
        ("MAX_SHEETS", 2, THIRD_SHEET_WORKBOOK, "first 2 sheets"),
    ],
    ids=["text size", "sheet count"],
)
def test_workbook_limit_is_enforced(monkeypatch, name, limit, content, message):
    monkeypatch.setattr(errors, name, limit)
    with pytest.raises(TableError, match=message):
        read_content(content)


def test_sheet_search_stops_at_the_deadline(monkeypatch):
    clock = Mock(side_effect=[0, errors.MAX_WORKBOOK_SECONDS + 1, 0, 0])
    monkeypatch.setattr(reader, "time", Mock(monotonic=clock))
    with pytest.raises(TableError, match="not a table"):
        read_content(SMALL_WORKBOOK)


def test_workbook_process_has_memory_and_cpu_limits(monkeypatch):
    """test_child_limits.py checks that `stream_from_child` enforces these arguments."""
    limits = {}

    def simulate_killed_child(*_, **options):
        limits.update(options)
        yield ["Sheet"], "t", 5
        raise CalledProcessError(-9, "iter_sheet_rows")

    monkeypatch.setattr(sheets, "stream_from_child", simulate_killed_child)
    with pytest.raises(TableError, match="more than 300 MB or 30 seconds"):
        read_content(SMALL_WORKBOOK)
    assert limits == {"max_memory_bytes": 300 * 10**6, "max_cpu_seconds": 30}
    with pytest.raises(MemoryError):
        reader.parse_file(SMALL_WORKBOOK, None, ParseOptions(), max_memory_bytes=MIB)


def test_preparation_requires_the_minimum_row_count():
    assert len(core.prepare_table(NORMAL_TABLE[:8], "y", ["a"]).y) == 8
    with pytest.raises(TableError, match="7 are complete"):
        core.prepare_table(NORMAL_TABLE[:7], "y", ["a"])


@pytest.mark.parametrize(("name", "limit"), [("MAX_SAMPLED_ROWS", 25), ("MAX_MATRIX_ELEMENTS", 50)])
def test_preparation_samples_rows_down_to_the_limit(monkeypatch, name, limit):
    monkeypatch.setattr(preprocessing, name, limit)
    assert core.prepare_table(NORMAL_TABLE, "y", ["a", "b"]).x.shape == (25, 2)


def test_one_hot_inputs_count_toward_the_matrix_limit(monkeypatch):
    monkeypatch.setattr("app.lessons.your_data.source.MAX_MATRIX_ELEMENTS", 400)
    table = NORMAL_TABLE.assign(a=np.tile(list("pqrs"), 15))
    data = table.to_csv(index=False).encode()
    source = Source("upload", reader.parse_file(data, None, ParseOptions()))
    assert not source.get_validation_error(source.lesson.make_parameters(max_width=80))
    message = source.get_validation_error(source.lesson.make_parameters(max_width=100))
    assert "5 inputs" in message and "100 features" in message


def test_upload_has_a_bounded_private_cache():
    source = Source("upload", reader.parse_file(CLEAN_CSV.encode(), None, ParseOptions()))
    assert source.lesson.private_cache.max_size_bytes == 8 * MIB


def test_retained_bytes_are_limited_across_owners(monkeypatch):
    monkeypatch.setattr(memory, "_bytes_by_owner", {})
    first_owner, second_owner = object(), object()
    memory.reserve_storage(first_owner, 60 * MIB)
    memory.reserve_storage(first_owner, 100 * MIB)  # This replaces the previous reservation.
    memory.reserve_storage(second_owner, MIB)  # Untracked sizes are always accepted.
    with pytest.raises(TableError, match="no room"):
        memory.reserve_storage(second_owner, MIB + 1)
    memory.reserve_storage(first_owner, 0)
    memory.reserve_storage(second_owner, 100 * MIB)


@pytest.mark.parametrize(
    ("data", "outcomes", "expected_reservations", "expected_limits"),
    [
        (SMALL_CSV.encode(), ["result"], [10 * len(SMALL_CSV)], [None]),
        (SMALL_WORKBOOK, ["result"], [SMALL_JOB_CAPACITY_BYTES], [SMALL_JOB_CAPACITY_BYTES]),
        (
            SMALL_WORKBOOK,
            [MemoryError, "result"],
            [SMALL_JOB_CAPACITY_BYTES, LARGE_JOB_CAPACITY_BYTES],
            [SMALL_JOB_CAPACITY_BYTES, None],
        ),
        (SMALL_WORKBOOK + bytes(MIB), ["result"], [LARGE_JOB_CAPACITY_BYTES], [None]),
    ],
    ids=["text", "small workbook", "retried workbook", "large workbook"],
)
def test_parsing_reserves_memory(data, outcomes, expected_reservations, expected_limits):
    with (
        patch("core.work.memory.reserve_memory", return_value=nullcontext()) as reserve_mock,
        patch.object(memory, "parse_file", side_effect=outcomes) as parse_mock,
    ):
        assert memory.parse_within_budget(data, None, ParseOptions()) == "result"
    assert [call.args[0] for call in reserve_mock.call_args_list] == expected_reservations
    limits = [call.kwargs.get("max_memory_bytes") for call in parse_mock.call_args_list]
    assert limits == expected_limits
