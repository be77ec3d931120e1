"""Room policy: access, what is hidden until Reveal, per-student samples and controls."""

from dataclasses import replace

import pytest

from app.classroom import plan_file, policy
from app.classroom.models import Room, RoomError, Round
from app.classroom.policy import HOST_NUMBER
from app.lessons.polynomial_overfitting.definition import POLYNOMIAL
from app.state import PageState
from app.state.page_state import NO_GUESS

STATE = PageState(POLYNOMIAL.make_parameters(degree=4), room="BBBBB", turn=1)
CURVES, LEADERBOARD = POLYNOMIAL.activities["curves"], POLYNOMIAL.activities["leaderboard"]


def make_room(activity="", revealed=False, answers=None, closed=False):
    step = plan_file.make_plan_step(STATE, activity=activity)
    return Room(
        code="BBBBB",
        revision=1,
        closed=closed,
        plan=(step,),
        step_index=0,
        current_round=Round(1, step, 1, revealed, answers or {}),
        previous_round=None,
        students={"first": 1, "second": 2},
        hosts=frozenset({"host"}),
    )


@pytest.mark.parametrize("visitor_id", ["first", "new", ""])
def test_only_a_host_can_present(visitor_id):
    policy.check_access(make_room(), "host", is_host=True)
    policy.check_access(make_room(), visitor_id, is_host=False)
    with pytest.raises(RoomError, match=r"Only the host.*join\?host=BBBBB"):
        policy.check_access(make_room(), visitor_id, is_host=True)


@pytest.mark.parametrize("visitor_id", ["host", "first", "new"])
def test_closed_room_denies_access_and_links_only_the_host_to_results(visitor_id):
    is_host = visitor_id == "host"
    with pytest.raises(RoomError, match="has been closed") as error:
        policy.check_access(make_room(closed=True), visitor_id, is_host)
    assert ("[Teach]" in str(error.value)) == is_host


def test_only_new_students_need_to_join():
    room = make_room()
    assert policy.needs_to_join(room, "new", is_host=False)
    assert not policy.needs_to_join(room, "first", is_host=False)
    assert not policy.needs_to_join(room, "host", is_host=True)


def test_host_number_is_distinct_from_student_numbers():
    assert policy.get_student_number(make_room(), "second", is_host=False) == 2
    assert policy.get_student_number(make_room(), "host", is_host=True) == 0


def test_url_must_match_room_code_and_round():
    assert policy.is_on_current_round(make_room(), STATE)
    assert not policy.is_on_current_round(make_room(), replace(STATE, turn=2))
    assert not policy.is_on_current_round(make_room(), replace(STATE, room="CCCCC"))


@pytest.mark.parametrize("student_number", [HOST_NUMBER, 1, 2])
@pytest.mark.parametrize("url_guess", [0, 1, NO_GUESS])
def test_answer_is_hidden_and_controls_are_locked_until_reveal(student_number, url_guess):
    room = make_room(answers={1: {"choice": 2}})
    url_state = replace(STATE, ask=True, guess=url_guess)
    state = policy.apply_room_policy(room, student_number, url_state)
    assert state.guess == 0
    assert not policy.has_controls(room, state, student_number == HOST_NUMBER)


@pytest.mark.parametrize(("student_number", "expected"), [(HOST_NUMBER, 3), (1, 2), (2, NO_GUESS)])
def test_guess_after_reveal_is_the_stored_vote_for_students(student_number, expected):
    room = make_room(revealed=True, answers={1: {"choice": 2}})
    state = policy.apply_room_policy(room, student_number, replace(STATE, ask=True, guess=3))
    assert state.guess == expected
    assert policy.has_controls(room, state, student_number == HOST_NUMBER)


@pytest.mark.parametrize("is_host", [False, True])
@pytest.mark.parametrize("revealed", [False, True])
def test_visibility_of_results_depends_on_role_and_reveal(is_host, revealed):
    plain_room, activity_room = make_room("", revealed), make_room("curves", revealed)
    assert policy.shows_vote_results(plain_room, is_host) == (is_host and revealed)
    assert not policy.shows_class_figure(plain_room, POLYNOMIAL, is_host)
    assert policy.has_controls(plain_room, STATE, is_host)
    assert policy.shows_class_figure(activity_room, POLYNOMIAL, is_host) == (is_host or revealed)
    assert policy.has_controls(activity_room, STATE, is_host) == (not (is_host or revealed))


@pytest.mark.parametrize(("activity", "expected"), [("curves", 2), ("leaderboard", 7), ("", 7)])
def test_student_number_overrides_the_seed_parameter(activity, expected):
    url_state = replace(STATE, parameters=STATE.parameters.replace(year=7))
    state = policy.apply_room_policy(make_room(activity), 2, url_state)
    assert state.parameters == STATE.parameters.replace(year=expected)


def test_entry_uses_the_assigned_sample():
    parameters = STATE.parameters.replace(year=7, degree=9)
    assert policy.make_entry(make_room("curves"), CURVES, 2, parameters) == {"year": 2}


def test_entry_scores_ignore_parameters_that_are_not_submitted():
    parameters = STATE.parameters.replace(degree=2)
    edited_parameters = parameters.replace(noise=0.0, seed=5)
    entry = policy.make_entry(make_room("leaderboard"), LEADERBOARD, 1, edited_parameters)
    assert entry == parameters.select(["degree", "ridge"]) | LEADERBOARD.compute_scores(parameters)


@pytest.mark.parametrize("revealed", [False, True])
def test_class_figure_omits_the_outcome_until_reveal(revealed):
    room = make_room("curves", revealed, {1: {"year": 1}, 2: {"year": 2}})
    figure = policy.make_class_figure(room, POLYNOMIAL, CURVES, 2)
    layer_names = {layer.name for layer in figure.panels[0].layers}
    assert ("Their average" in layer_names) == ("Yours" in layer_names) == revealed
    assert ("2 curves of degree 4 so far" in figure.summary) != revealed
