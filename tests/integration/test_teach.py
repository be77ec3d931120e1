"""The lecturer's page: lesson plans and the homework sheet."""

import csv
import io
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pytest

import core
from app.charts.datasets import make_datasets
from app.classroom.catalog import COURSE
from core.work.scheduler import SCHEDULER
from tests.support.app_driver import AppDriver
from tests.support.lesson_states import list_boundary_values
from tests.support.lesson_view import parse_url_query
from tests.support.sampling import mark_slow_except_every

TINY_SIZES = {"n_train": 10, "max_width": 20, "n_test": 100, "trials": 1}


def make_sheet(codes, **query):
    page = AppDriver("teach", **query)
    page.app.text_area[0].set_value(codes)
    return page.click("Make the sheet")


def read_sheet_rows(page, sheet="Students"):
    (build,) = page.downloads.values()
    return list(openpyxl.load_workbook(io.BytesIO(build()))[sheet].rows)[1:]


def read_answers(sheet, row=0):
    """Return a student's answers by heading. Numbers are `approx` with their tolerance."""
    (build,) = sheet.downloads.values()
    headings, *rows = openpyxl.load_workbook(io.BytesIO(build()))["Answers"].values
    cells_by_heading = dict(zip(headings[1:], rows[row][1:], strict=True))
    return [
        pytest.approx(value, abs=cells_by_heading[tolerance])
        if tolerance in cells_by_heading
        else value
        for name, value in cells_by_heading.items()
        if not name.endswith("tolerance")
        for tolerance in [f"{name}: tolerance"]
    ]


def parse_first_number(text):
    return float(text.split()[0].replace(",", ""))


MOODLE_EXPORT = """First name,Last name,ID number,Institution,Department,Email address
Al,Ng,{},,,al@example.org
Bo,Li,{},,,bo@example.org
Cy,Oz,,,,cy@example.org"""


@pytest.mark.slow
def test_plan_links_open_without_notices():
    page = AppDriver("teach")
    assert page.headings.count(": 50 minutes") == 3
    for button in page.app.get("link_button"):
        url = button.proto.url
        step = AppDriver(urlsplit(url).path.strip("/"), **parse_url_query(url))
        assert not step.notices
        assert step.figures or "ask=1" in url


@pytest.mark.slow
@pytest.mark.parametrize("number", COURSE.steps)
@pytest.mark.parametrize("projected", [False, True], ids=["phone", "projector"])
def test_every_control_of_a_plan_step_changes_its_figure(number, projected):
    state = COURSE.make_projector_state(number) if projected else COURSE.steps[number][1].state
    lesson, changed_names = state.parameters.lesson, set()
    tabs = [name for name in lesson.find_parameter_names(is_tab=True) if state.has_control(name)]
    views = [
        {name: value}
        for name in tabs
        for value in state.parameters.get_type_and_value(name)[0].labels
    ]
    for view in views or [{}]:
        query = replace(state, parameters=state.parameters.replace(**view), ask=False).to_query()
        page = AppDriver(lesson.path, **query)
        names = [
            n
            for n, s in lesson.parameters.items()
            if n not in (*tabs, "tool") and page.find_widget(s.label)
        ]
        for name in names:
            page = AppDriver(lesson.path, **query | {"width": 100} if name == "other" else query)
            before = str(make_datasets(page.figures[0]))
            kind, current_value = page.parameters.get_type_and_value(name)
            page.set_widget(
                lesson.parameters[name].label,
                next(e for e in list_boundary_values(kind) if e != current_value),
            )
            assert str(make_datasets(page.figures[0])) != before, (view, name)
        assert (
            names or view.get("fix") is None
        )  # Each fix, which a room assigns to a group, has a slider.
        changed_names |= set(names)
    names_without_widgets = {"edits", "committed", "levels", "seed", *tabs}
    assert changed_names == set(lesson.list_names_except(state.hide)) - names_without_widgets


def test_homework_warns_if_max_width_is_too_small():
    assert "need a chart that reaches well past" in AppDriver("teach", max_width=10).text


def test_homework_seeds_are_stable():
    """From `printf s1001 | sha256sum`: the first 16 hex digits, modulo a million."""
    assert core.homework_seed("s1001") == core.homework_seed("  S1001\t") == 328461
    assert core.homework_seed("Zoe\u0308  Li") == 46841


def test_descent_answers_match_the_page_and_are_initially_hidden():
    sheet = make_sheet("s1001")
    ((_, link),), (width, widest, noisy, winner, peak) = read_sheet_rows(sheet), read_answers(sheet)
    assert link.alignment.wrap_text and list(sheet.downloads_by_filename) == [
        "homework_double_descent.xlsx"
    ]
    page = AppDriver("double_descent", **parse_url_query(link.value))
    assert "your homework" in page.text and "set Training examples to 50" in page.text
    assert page.query["seed"] == "328461" and "What happened" not in page.text
    assert not any(
        parse_first_number(text) in (widest, noisy, peak) for text in page.metrics.values()
    )
    page.set_widget("Training examples", 50)
    assert int(page.metrics["Peak"].split()[-1]) == width
    assert parse_first_number(page.metrics["Widest model"]) == widest
    small, _, wide = map(
        parse_first_number, page.click("Reset").set_widget("Label noise", 0.5).metrics.values()
    )
    assert wide == noisy and small < wide and winner == "A small model wins."
    assert parse_first_number(page.set_widget("Label noise", 0).metrics["Peak"]) == peak


@pytest.mark.slow
def test_choosing_answers_vary_and_match_the_page():
    sheet = make_sheet("\n".join(f"s{n}" for n in range(1000, 1030)), topic="choosing")
    answer_rows = [[cell.value for cell in row] for row in read_sheet_rows(sheet, "Answers")]
    assert len({row[1] for row in answer_rows}) >= 4
    # For every code, training error selects degree 10, and the search's estimate is optimistic.
    assert all(row[5] == 10 and row[11] > 1.05 * row[9] for row in answer_rows)
    page = AppDriver("choosing_a_model", **parse_url_query(read_sheet_rows(sheet)[0][1].value))
    best, error, _, test, *winners = read_answers(sheet)
    assert "your homework" in page.text and list(page.metrics) == ["Cross-validation error"]
    assert best == page.csv.mse.idxmin()
    page.set_widget("Degree", int(best.expected))
    assert parse_first_number(page.metrics["Cross-validation error"]) == error
    page.set_widget("Step", "test").click("Commit")
    assert parse_first_number(page.metrics["Your choice: test error"]) == test
    page.set_widget("Step", "many").set_widget("Models tried", 200)
    assert list(map(float, page.metrics.values())) == winners


def test_codes_are_normalised_deduplicated_and_stored_as_text():
    page = make_sheet(" =1+1 \n\n007\r\n**b**\n=1+1\n\u200b\n**B**", **TINY_SIZES)
    assert [(row[0].value, row[0].data_type) for row in read_sheet_rows(page)] == [
        ("=1+1", "s"),
        ("007", "s"),
        ("**b**", "s"),
    ]
    assert page.app.info[0].value.endswith("kept once: ` =1+1 ` and ` **b** `.")


@pytest.mark.slow
def test_500_codes_leave_the_cache_empty():
    core.clear_cache()
    assert len(read_sheet_rows(make_sheet("\n".join(map(str, range(500))), **TINY_SIZES))) == 500
    assert SCHEDULER.cache.size_bytes == 0


@pytest.mark.parametrize(
    ("codes", "cause"),
    [
        ("\n".join(map(str, range(501))), "more than 500"),
        ("a\n" + "b" * 101, "Code 2"),
        (" \n", "no codes"),
    ],
    ids=["many", "long", "none"],
)
def test_invalid_list_is_refused_and_stays_in_the_form(codes, cause):
    page = make_sheet(codes)
    assert cause in page.notices
    assert not page.downloads
    assert page.app.text_area[0].value == codes


@pytest.mark.parametrize(
    "pasted_text",
    mark_slow_except_every(
        4,
        [
            "s1\ns2\ns3",
            "s1\tA Name\ns2\tB Name\ns3\tC",
            "Name\tStudent ID\tMark\nAl\ts1\t61\nBo\ts2\t72\nCy\ts3\t55",
            "1\tAl\ts1\n2\tBo\ts2\n3\tCy\ts3",
            '"Li, Zoe",s1,z1@example.org\n"Ng, Al",s2,a2@example.org\n"Oz, Cy",s3,c3@example.org',
            "Al;s1\nBo;s2\nCy;s3",
            "Code\ns1\ns2\ns3",
            "Matrikelnummer\ns1\ns2\ns3",
            "s1\ts2\ts3",
            "Code\ts1\ts2\ts3",
            "s1, s2, s3",
            "s1 s2 s3",
            "Born\tCourse "
            "code\tUsername\n2004-01-02\tCS101\ts1\n2004-03-04\tCS101\ts2\n2005-06-07\tCS101\ts3",
            "02/01/2004,CS101,s1\n04/03/2004,CS101,s2\n07/06/2005,CS102,s3",
        ],
    ),
)
def test_codes_are_extracted_from_a_pasted_list(pasted_text):
    page = make_sheet(pasted_text, **TINY_SIZES)
    assert "3 students: ` s1 `, ` s2 ` and ` s3 `." in page.text
    assert [row[0].value for row in read_sheet_rows(page)] == ["s1", "s2", "s3"]


def test_code_column_can_be_overridden():
    page = make_sheet("Li, Zoe\nNg, Al", **TINY_SIZES)
    assert [row[0].value for row in read_sheet_rows(page)] == ["Li, Zoe", "Ng, Al"]
    assert "2 students: ` Li ` and ` Ng `." in page.set_widget("The codes are in", "Column 1").text
    assert not page.downloads
    assert "1 student: ` s1 `." in make_sheet("s1\tA Name", **TINY_SIZES).text


def test_email_addresses_replace_empty_ids():
    page = make_sheet(MOODLE_EXPORT.format("", ""), **TINY_SIZES)
    assert [row[0].value for row in read_sheet_rows(page)] == [
        f"{n}@example.org" for n in ("al", "bo", "cy")
    ]
    assert not page.notices


def test_rows_without_a_code_are_reported():
    page = make_sheet(MOODLE_EXPORT.format("20261", "20262"), **TINY_SIZES)
    assert [row[0].value for row in read_sheet_rows(page)] == ["20261", "20262"]
    assert "1 row with no code" in page.notices and "Cy,Oz" in page.notices


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("first_row", mark_slow_except_every(4, range(4)))
def test_canvas_gradebook_lists_only_students(delimiter, first_row):
    with (Path(__file__).parents[1] / "reference/tables/canvas_gradebook.csv").open() as file:
        rows = list(csv.reader(file))
    csv.writer(pasted_text := io.StringIO(), delimiter=delimiter).writerows(rows[first_row:])
    page = make_sheet(pasted_text.getvalue(), **TINY_SIZES)
    codes = [row[0].value for row in read_sheet_rows(page)]
    assert codes in ([row[column] for row in rows[3:]] for column in (1, 2))
    assert not page.notices


def test_username_is_preferred_to_a_date_or_course():
    pasted_text = "Ng\t2004-01-02\tCS101\talng\nLi\t2004-03-04\tCS101\tboli"
    assert [row[0].value for row in read_sheet_rows(make_sheet(pasted_text, **TINY_SIZES))] == [
        "alng",
        "boli",
    ]
