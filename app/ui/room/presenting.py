"""Render the host's buttons and the join panel on the projector page."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from app.classroom import plan_file
from app.classroom.course import Course
from app.formatting import format_count
from core.work.context import override_context
lazy from app.classroom import repository

from ..widgets.public_url import get_base_url, render_qr_code, warn_if_local
from .participant import Participant, try_room_action


def _render_host_button(
    participant: Participant,
    label: str,
    action: Callable[..., None],
    *arguments: object,
    **button_options: Any,
) -> None:
    callback_arguments = action, participant.room.code, participant.visitor_id, *arguments
    # The key includes the round number, so a click from an earlier round is ignored.
    key = f"host-{participant.room.current_round.number}-{label}"
    st.button(
        label,
        key=key,
        size="small",
        on_click=try_room_action,
        args=callback_arguments,
        **button_options,
    )


def render_step_navigation(participant: Participant) -> None:
    room = participant.room
    is_in_plan = room.current_round.step == room.plan[room.step_index]
    for label, step_index in (
        ("← Previous", room.step_index - is_in_plan),
        ("Next →", room.step_index + 1),
    ):
        if 0 <= step_index < len(room.plan):
            _render_host_button(
                participant,
                label,
                repository.show_step,
                room.plan[step_index],
                step_index,
                type="tertiary",
            )


def prefetch_next_step(course: Course, participant: Participant) -> None:
    """Compute the next plan step's result in a background thread, to warm the cache."""

    def prefetch() -> None:
        with override_context(is_background=True):
            for _, step in course.steps.values():
                if tuple(plan_file.make_plan([step])) == next_steps:
                    step.state.parameters.lesson.compute_result(step.state.parameters)

    next_steps = participant.room.plan[participant.room.step_index + 1 :][:1]
    if st.session_state.get("fitted-ahead") != next_steps:
        st.session_state["fitted-ahead"] = next_steps
        threading.Thread(target=prefetch, name="overfit-lab next step", daemon=True).start()


def render_host_buttons(participant: Participant) -> None:
    current_round, state = participant.room.current_round, participant.state
    with st.container(horizontal=True, gap="xsmall"):
        if state.ask or participant.activity:
            _render_host_button(
                participant,
                "Reveal",
                repository.reveal_round,
                current_round.number,
                type="primary",
                disabled=current_round.revealed,
            )
            _render_host_button(participant, "Ask again", repository.repeat_round, current_round)
        if participant.has_controls and state.start:
            current_step = plan_file.make_plan_step(
                replace(state, ask=False), current_round.step.prompt
            )
            _render_host_button(participant, "Send this view", repository.show_step, current_step)


def render_join_panel(participant: Participant) -> None:
    room, base_url = participant.room, get_base_url(participant.state.parameters.lesson.path)
    url = f"{base_url}/join?room={room.code}"
    with st.container(key="door", gap="xxsmall"):
        with st.container(
            horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
        ):
            st.metric(
                f"{format_count(len(room.students), 'student')} in room", room.code, width="content"
            )
            is_qr_visible = not st.session_state.get("code-dismissed")
            st.button(
                "Hide QR" if is_qr_visible else "Show QR",
                key="qr",
                type="tertiary",
                size="small",
                on_click=st.session_state.update,
                args=({"code-dismissed": is_qr_visible},),
            )
        st.text(url.partition("://")[2] or url)
        if not room.students:
            warn_if_local(url)
    if is_qr_visible:
        with st.container(key="students"):
            render_qr_code(url)
