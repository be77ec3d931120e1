"""Plan steps, and the serialisation and validation of plan files."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from app.classroom import plan_file
from app.classroom.catalog import COURSE
from app.classroom.models import PlanStep, RoomError
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.state import PageState
from app.state.query_string import parse_query
from core.work.cache import LRUCache

LESSON_PATHS = [lesson.path for lesson in COURSE.lessons]
# Saved by the first release with plan files. Every later release must parse it.
VERSION_1_FILE = (Path(__file__).parents[2] / "reference" / "plan_version_1.json").read_bytes()


def parse_step_query(step):
    return dict(parse_qsl(step.link.partition("?")[2], keep_blank_values=True))


@pytest.mark.parametrize("name", COURSE.plans)
def test_plan_round_trips_through_a_file(name):
    plan = plan_file.make_plan(COURSE.plans[name])
    assert plan_file.parse_plan(plan_file.serialise_plan(plan), LESSON_PATHS) == plan
    assert len(set(plan)) == len(plan)


def test_version_1_plan_is_parsed_unchanged():
    plan = plan_file.parse_plan(VERSION_1_FILE, LESSON_PATHS)
    assert [step.link for step in plan] == [s["link"] for s in json.loads(VERSION_1_FILE)["steps"]]
    assert [step.activity for step in plan] == ["", "curves", "leaderboard", ""]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_plan_with_bom_and_crlf_is_parsed(encoding):
    saved = VERSION_1_FILE.decode().replace("\n", "\r\n").encode(encoding)
    assert plan_file.parse_plan(saved, LESSON_PATHS) == plan_file.parse_plan(
        VERSION_1_FILE, LESSON_PATHS
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a plan"),
        (b"\xff\x00\x80\x80\x80", "not a plan"),
        (b"[" * 500_000, "not a plan"),
        (b'{\n"overfit_lab_plan": 1\n"steps": []}', "line 3"),
        ({"overfit_lab_plan": 2}, "newer Overfit Lab"),
        ({"steps": []}, "1 to 60 steps"),
        ({"steps": [{"link": "double_descent"}] * 61}, "1 to 60 steps"),
        ({"steps": [{"link": "double_descent"}], "padding": " " * 2**20}, "not a plan"),
        ({"steps": [{"link": "double_descent?a=" + "1" * 8000}]}, "a link 8,000"),
        ({"steps": [{"link": 3}]}, "not a plan"),
        ({"steps": [{"link": "double_descent", "prompt": ["a"]}]}, "not a plan"),
        ({"steps": [{"link": "double_descent", "prompt": "a" * 301}]}, "300 characters"),
        ({"steps": [{"link": "https://example.org/double_descent"}]}, "Step 1 leads to"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_plan_file_is_rejected_with_its_cause(content, message):
    if isinstance(content, dict):
        content = json.dumps({"overfit_lab_plan": 1} | content).encode()
    with pytest.raises(RoomError, match=message):
        plan_file.parse_plan(content, LESSON_PATHS)


def test_plan_step_omits_session_query_keys():
    state = PageState(
        POLYNOMIAL.make_parameters(degree=2), ask=True, guess=3, projector=True, room="BBBBB"
    )
    query = parse_step_query(plan_file.make_plan_step(state))
    assert (query["degree"], query["ask"]) == ("2", "1")
    assert not {"guess", "projector", "room"} & set(query)


def test_activity_shows_only_the_controls_of_submitted_parameters():
    state = PageState(POLYNOMIAL.make_parameters(show="errors"))
    for activity, visible_names in (("curves", []), ("leaderboard", ["degree", "ridge"])):
        step_state = parse_query(
            parse_step_query(plan_file.make_plan_step(state, activity=activity)), POLYNOMIAL
        )
        assert list(filter(step_state.has_control, POLYNOMIAL.parameters)) == visible_names
        assert step_state.parameters["show"] != "errors"


def test_lesson_with_uploaded_data_cannot_become_a_plan_step():
    lesson = replace(POLYNOMIAL, private_cache=LRUCache(0))
    with pytest.raises(RoomError, match="uploaded table stays with you"):
        plan_file.make_plan_step(PageState(lesson.make_parameters()))


def test_parsed_step_is_normalised():
    session_query = "room=B&turn=1&projector=1&frame=1&plan=1&guess=1&start=a&homework=1"
    link = f"double_descent?noise=0&{session_query}"
    data = plan_file.serialise_plan([PlanStep(link, "Two\nlines", "a" * 41)])
    expected = PlanStep("double_descent?noise=0", "Two lines", "a" * 40)
    assert plan_file.parse_plan(data, LESSON_PATHS) == [expected]
