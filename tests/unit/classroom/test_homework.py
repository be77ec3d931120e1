"""Limits and guards of class lists, homework rows and the workbook."""

import io

import openpyxl
import pytest

import core
from app.classroom.homework.class_list import parse_class_list
from app.classroom.homework.definition import TEACH
from app.classroom.homework.double_descent import DESCENT_HOMEWORK
from app.classroom.homework.models import Homework
from app.classroom.homework.workbook import build_workbook
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import PageState
from core.homework import parse_roster
from core.work.context import get_context, override_context
from core.work.scheduler import SCHEDULER

SMALL_SETTINGS = core.DescentSettings(n_train=10, max_width=20, n_test=100, trials=1)


def test_roster_is_limited_to_500_codes():
    text = "\n".join(map(str, range(500)))
    assert len(parse_roster(text).codes) == 500
    with pytest.raises(ValueError, match="more than 500"):
        parse_roster(text + "\nextra")


def test_code_is_limited_to_100_characters():
    assert parse_roster("a" * 100).codes == ["a" * 100]
    with pytest.raises(ValueError, match="101 characters"):
        parse_roster("a" * 101)


def test_class_list_is_limited_to_20_columns():
    lines = [",".join(f"{prefix}{n}" for n in range(30)) for prefix in "ab"]
    assert sum(label.startswith("Column") for label in parse_class_list(lines)) == 20


def test_line_over_the_csv_field_limit_is_truncated():
    assert parse_class_list(["s1," + "x" * 200_000, "s2,y"])["Column 1"].cells == ["s1", "s2"]


def test_student_row_bypasses_the_shared_cache():
    core.clear_cache()
    row = DESCENT_HOMEWORK.make_student_row("s1001", SMALL_SETTINGS, "")
    assert SCHEDULER.cache.size_bytes == 0
    assert "seed=328461" in row["Link"] and "homework=1" in row["Link"]


def test_student_row_is_background_work_without_progress_reports():
    def solve(_settings, _seed):
        context = get_context()
        assert context.is_background and context.on_progress is None
        return PageState(DOUBLE_DESCENT.make_parameters()), {}

    with override_context(on_progress=print):
        Homework("test", list, solve).make_student_row("s1", SMALL_SETTINGS, "")


def test_cpu_estimate_includes_the_second_training_size():
    parameters = TEACH.make_parameters()
    student_parameters = DOUBLE_DESCENT.make_parameters(**vars(parameters.settings))
    assert parameters.estimated_seconds > student_parameters.estimated_seconds


def test_workbook_stores_codes_as_text_and_keeps_answers_off_the_students_sheet():
    rows = [{"Code": code, "Link": "/page", "Answer": 0.5} for code in ("=1+1", "007")]
    sheet = openpyxl.load_workbook(io.BytesIO(build_workbook(rows, [])))["Students"]
    assert list(sheet.values) == [("Code", "Link"), ("=1+1", "/page"), ("007", "/page")]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
