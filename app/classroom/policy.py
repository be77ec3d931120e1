"""A room's policy: who may join or present, and what each participant may see and change.

These are pure functions of a `Room` snapshot and a `PageState`. A student can edit the URL, so
whatever must hold in a room is derived from the room. `repository.py` authorises writes, because
those checks must run in the same transaction as the write.
"""

from dataclasses import replace
from urllib.parse import parse_qsl

from app.charts.figure import Figure
from app.state import Activity, Lesson, PageState, ParameterValues, Submission
from app.state.page_state import NO_GUESS
from app.state.query_string import parse_query

from .identity import get_student_name
from .models import ROOM_CLOSED_MESSAGE, Answer, Room, RoomError

HOST_NUMBER = 0  # The host's student number. Real students are numbered from 1.


def check_access(room: Room, visitor_id: str, is_host: bool) -> None:
    """Raise `RoomError` unless the visitor may present (if `is_host`) or join `room`."""
    if is_host and visitor_id not in room.hosts:
        raise RoomError(
            "Only the host can present this room. "
            f"[Join it, or give its key](join?host={room.code})."
        )
    if room.closed:
        suffix = " Its results are on [Teach](teach)." if is_host else ""
        raise RoomError(ROOM_CLOSED_MESSAGE + suffix)


def needs_to_join(room: Room, visitor_id: str, is_host: bool) -> bool:
    """Return whether the visitor is a student who has no student number yet."""
    return not (is_host or visitor_id in room.students)


def get_student_number(room: Room, visitor_id: str, is_host: bool) -> int:
    return HOST_NUMBER if is_host else room.students[visitor_id]


def is_on_current_round(room: Room, state: PageState) -> bool:
    """Return whether the URL is for the round that `room` is showing."""
    return (state.room, state.turn) == (room.code, room.current_round.number)


def get_activity(room: Room, lesson: Lesson) -> Activity | None:
    return lesson.activities.get(room.current_round.step.activity)


def apply_room_policy(room: Room, student_number: int, state: PageState) -> PageState:
    """Return `state` with the guess and the sample that the room assigns to this participant."""
    activity = get_activity(room, state.parameters.lesson)
    seed = _get_sample_seed(activity, student_number) if activity else {}
    guess = _get_effective_guess(room, student_number, state.guess)
    return replace(state, guess=guess, parameters=state.parameters.replace(**seed))


def _get_effective_guess(room: Room, student_number: int, url_guess: int) -> int:
    """Return 0, which hides the answer, until Reveal. After it, a student's guess is their vote."""
    if not room.current_round.revealed:
        return 0
    if student_number == HOST_NUMBER:
        return url_guess
    return int(room.current_round.answers.get(student_number, {}).get("choice", NO_GUESS))


def _get_sample_seed(activity: Activity, student_number: int) -> dict[str, int]:
    """Return the parameter value that gives each student a different sample, if there is one."""
    return {activity.seed_parameter: student_number} if activity.seed_parameter else {}


def shows_vote_results(room: Room, is_host: bool) -> bool:
    """Return whether to show the votes per option and the answer: to the host, after Reveal."""
    return is_host and room.current_round.revealed


def shows_class_figure(room: Room, lesson: Lesson, is_host: bool) -> bool:
    """Return whether the figure of the class's entries replaces the lesson's figure."""
    return bool(get_activity(room, lesson) and (is_host or room.current_round.revealed))


def has_controls(room: Room, state: PageState, is_host: bool) -> bool:
    """Return whether to show the controls, given the result of `apply_room_policy` as `state`.

    A question is about the step's parameters, so they are locked until it is answered.
    """
    is_question_open = state.ask and not state.guess
    return not (is_question_open or shows_class_figure(room, state.parameters.lesson, is_host))


def get_step_parameters(room: Room, lesson: Lesson) -> ParameterValues:
    """Return the parameters that the host set for the current step, ignoring the student's URL."""
    query = parse_qsl(room.current_round.step.link.partition("?")[2], keep_blank_values=True)
    return parse_query(dict(query), lesson).parameters


def get_entry_values(
    activity: Activity, student_number: int, parameters: ParameterValues
) -> Answer:
    """Return the values of `parameters` that a student may submit, and their sample's seed."""
    return parameters.select(activity.submitted_names) | _get_sample_seed(activity, student_number)


def make_entry(
    room: Room, activity: Activity, student_number: int, parameters: ParameterValues
) -> Answer:
    """Return a student's entry values, with scores that use the host's other parameters."""
    values = get_entry_values(activity, student_number, parameters)
    step_parameters = get_step_parameters(room, parameters.lesson)
    return values | activity.compute_scores(step_parameters.replace(**values))


def make_class_figure(
    room: Room, lesson: Lesson, activity: Activity, student_number: int
) -> Figure:
    """Return the figure of the current round's entries. It omits the outcome until Reveal."""
    submissions = [
        Submission(get_student_name(number), values, number == student_number)
        for number, values in sorted(room.current_round.answers.items())
    ]
    step_parameters = get_step_parameters(room, lesson)
    return activity.make_figure(step_parameters, submissions, room.current_round.revealed)
