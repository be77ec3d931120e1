"""Rendered pages apply the room policy, and saved plans open without notices."""

from urllib.parse import parse_qsl

import pytest

from app.classroom import identity, plan_file, repository
from app.classroom.catalog import COURSE
from app.classroom.models import RoomError
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.state import PageState
from app.state.page_state import NO_GUESS
from app.ui.room import cookie, watcher
from tests.support.app_driver import AppDriver
from tests.support.server import ROOT

HOST_SECRET, STUDENT_SECRET = "5" * 32, "6" * 32
HOST_ID = identity.hash_text(HOST_SECRET)


@pytest.fixture
def code(monkeypatch):
    """The code of a room with an open vote. The browser has the student's secret."""
    monkeypatch.setattr(watcher, "register_listener", lambda _: None)
    set_browser_secret(monkeypatch, STUDENT_SECRET)
    state = PageState(POLYNOMIAL.make_parameters(), ask=True)
    code = repository.create_room(HOST_SECRET, [plan_file.make_plan_step(state, "<b>Why?</b>")])
    yield code
    repository.delete_room(code, HOST_ID)


def set_browser_secret(monkeypatch, secret):
    monkeypatch.setattr(cookie, "get_browser_secret", lambda create=False: secret)


def open_vote(code, **query):
    return AppDriver(POLYNOMIAL.path, **{"room": code, "turn": 1, "ask": 1} | query)


def test_student_page_hides_the_answer_until_reveal(code):
    page = open_vote(code, guess=NO_GUESS)
    assert "Your vote is anonymous" in page.text and not page.find_widget("Degree")
    assert any("&lt;b&gt;Why?" in element.proto.body for element in page.app.get("html"))
    repository.reveal_round(code, HOST_ID, 1)
    assert "Your vote" not in page.run().text and page.find_widget("Degree")


def test_projector_hides_the_results_until_reveal(code, monkeypatch):
    set_browser_secret(monkeypatch, HOST_SECRET)
    page = open_vote(code, projector=1)
    assert "Votes so far" in page.metrics and "The answer is" not in page.text
    assert "The answer is" in page.click("Reveal").text


def test_student_cannot_open_the_projector(code):
    assert "Only the host" in open_vote(code, projector=1).notices


def test_url_of_another_round_shows_no_ballot(code):
    assert "Your vote" not in open_vote(code, turn=2).text


def test_join_page_rejects_a_closed_room(code):
    repository.close_room(code, HOST_ID)
    assert "has been closed" in AppDriver("join", room=code).notices


def test_version_1_plan_steps_open_without_notices():
    data = (ROOT / "tests" / "reference" / "plan_version_1.json").read_bytes()
    for step in plan_file.parse_plan(data, [lesson.path for lesson in COURSE.lessons]):
        path, _, query = step.link.partition("?")
        assert not AppDriver(path, **dict(parse_qsl(query, keep_blank_values=True))).notices


def test_uploaded_table_cannot_become_a_plan_step():
    page = AppDriver("your_data", table="upload")
    page.upload(b"x,y\n" + b"".join(b"%d,%d\n" % (n, n * n % 7) for n in range(40)))
    with pytest.raises(RoomError, match="uploaded table stays with you"):
        plan_file.make_plan_step(PageState(page.parameters))
