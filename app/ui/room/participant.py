"""Connect one page run to a room: load it, apply `policy`, and subscribe to its changes."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import streamlit as st

from app.classroom import policy
from app.classroom.models import Answer, DatabaseUnavailableError, Room, RoomError
from app.state import Activity, PageState
lazy from app.classroom import repository

from ..live import browser
from ..live.sliders import end_run
from ..runtime import session
from . import cookie, watcher


@dataclass(frozen=True)
class Participant:
    """A host or a student in a room, for one page run."""

    room: Room
    visitor_id: str
    is_host: bool
    student_number: int
    state: PageState  # The URL's state after `policy.apply_room_policy`.

    @property
    def submitted_answer(self) -> Answer | None:
        return self.room.current_round.answers.get(self.student_number)

    @property
    def activity(self) -> Activity | None:
        return policy.get_activity(self.room, self.state.parameters.lesson)

    @property
    def shows_class_figure(self) -> bool:
        return policy.shows_class_figure(self.room, self.state.parameters.lesson, self.is_host)

    @property
    def has_controls(self) -> bool:
        return policy.has_controls(self.room, self.state, self.is_host)

    def submit_answer(self, answer: Answer) -> None:
        try_room_action(
            repository.save_answer,
            self.room.code,
            self.room.current_round.number,
            self.student_number,
            answer,
        )


def try_room_action[T](action: Callable[..., T], *arguments: object) -> T | None:
    """Return `action(*arguments)`. On a `RoomError`, show its message and return None."""
    try:
        return action(*arguments)
    except RoomError as error:
        st.toast(str(error), icon=":material/error:", duration="long")
        return None


def make_room_url(room: Room, is_host: bool) -> str:
    """Return the relative URL of the room's current round."""
    url = f"{room.current_round.step.link}&room={room.code}&turn={room.current_round.number}"
    return f"{url}&projector=1" if is_host else url


def navigate_to_room(room: Room, is_host: bool, replace_history: bool = False) -> None:
    """Tell the browser to store its cookie and then navigate to the room's current round."""
    target = {
        "address": make_room_url(room, is_host),
        "replacing": replace_history,
        "at": time.time(),
    }
    browser.send_message("room", {"secret": cookie.get_browser_secret(), **target})


def _get_change_token(is_host: bool, room: Room) -> Hashable:
    """Return a value that changes when the page must rerun. Other votes don't rerun a student."""
    return (
        room.revision
        if is_host
        else (room.current_round.number, room.current_round.revealed, room.closed)
    )


def _subscribe_to_room(code: str, is_host: bool, room: Room | None) -> None:
    get_token = partial(_get_change_token, is_host)
    watcher.register_listener(
        watcher.Listener(
            code, get_token, partial(make_room_url, is_host=is_host), room and get_token(room)
        )
    )


def _admit_visitor(code: str, visitor_id: str, is_host: bool) -> Room:
    room = repository.get_room(code)
    policy.check_access(room, visitor_id, is_host)
    if policy.needs_to_join(room, visitor_id, is_host):
        repository.join_room(code, visitor_id)
        return repository.get_room(code)
    return room


def _stop_with_error(error: RoomError) -> NoReturn:
    st.title("The room", anchor=False)
    st.warning(str(error))
    st.markdown("[Join a room](join), or [try the lessons by yourself](.).")
    end_run()
    st.stop()


def enter_room(code: str, state: PageState) -> Participant:
    """Join room `code`. Stop the script if access is denied, or to redirect to another round."""
    visitor_id, is_host = cookie.get_visitor_id(create=True), state.projector
    room: Room | None
    try:
        st.session_state["room"] = room = _admit_visitor(code, visitor_id, is_host)
        _subscribe_to_room(code, is_host, room)
    except DatabaseUnavailableError as error:
        _subscribe_to_room(code, is_host, None)
        room = st.session_state.get("room")  # Fall back to the last snapshot.
        if not (room and policy.is_on_current_round(room, state)):
            _stop_with_error(error)
        st.warning(str(error))
    except RoomError as error:
        _stop_with_error(error)
    with st.container(key="unseen-room"):
        if not policy.is_on_current_round(room, state):
            navigate_to_room(room, is_host, replace_history=True)
            end_run()
            st.stop()
        browser.send_message("room", {"secret": cookie.get_browser_secret()})
    student_number = policy.get_student_number(room, visitor_id, is_host)
    session.get_current_run().state = state = policy.apply_room_policy(room, student_number, state)
    return Participant(room, visitor_id, is_host, student_number, state)
