"""Render the room management UI in the Share dialog and on the Teach page."""

from collections.abc import Callable, Container, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from app.classroom import identity, plan_file
from app.classroom.models import RETENTION_DAYS, PlanStep, Room, RoomError
from app.formatting import format_count
from app.state import PageState
lazy from app.classroom import repository

from ..exports.downloads import render_download_button
from ..runtime.internals import delete_upload
from . import cookie
from .participant import navigate_to_room, try_room_action

RESULT_COLUMNS = ["view", "page", "round", "student"]


def _list_hosted_rooms() -> list[Room]:
    """Return this browser's rooms. Skip the database query if it has no visitor ID."""
    visitor_id = cookie.get_visitor_id()
    return (try_room_action(repository.list_hosted_rooms, visitor_id) or []) if visitor_id else []


def _present_room(code: str) -> None:
    with st.container(key="unseen-room"):
        navigate_to_room(repository.get_room(code), is_host=True)


def _show_step(code: str, host_id: str, step: PlanStep, step_index: int | None) -> None:
    repository.show_step(code, host_id, step, step_index)
    _present_room(code)


def _open_room(plan: Sequence[PlanStep]) -> None:
    _present_room(repository.create_room(cookie.get_browser_secret(create=True), plan))


def render_open_room_button(
    label: str, make_plan: Callable[[], Sequence[PlanStep]], key: str
) -> None:
    if st.button(label, key=key, type="primary", icon=":material/groups:"):
        try_room_action(_open_room, make_plan())


def render_room_sharing(state: PageState) -> None:
    """Render the Share dialog's controls that send `state` to a room or add it to the plan."""
    activities = {"": "Nothing" if not state.ask else "Their votes"}
    activities |= {
        name: activity.label for name, activity in state.parameters.lesson.activities.items()
    }
    prompt = st.text_input("Your prompt to the class", max_chars=plan_file.MAX_PROMPT_LENGTH)
    activity = (
        st.selectbox("Students send in", activities, format_func=activities.__getitem__)
        if activities.keys() - {""}
        else ""
    )
    try:
        step = plan_file.make_plan_step(state, prompt, activity)
    except RoomError as error:
        st.warning(str(error))
        return
    room = next((room for room in _list_hosted_rooms() if not room.closed), None)
    with st.container(horizontal=True):
        if not room:
            render_open_room_button("Open a room with this view", lambda: [step], "open-room")
            return
        host_arguments = room.code, cookie.get_visitor_id()
        if st.button(f"Send to room {room.code}", type="primary"):
            try_room_action(_show_step, *host_arguments, step, None)
        append_arguments = (
            repository.edit_plan,
            *host_arguments,
            lambda plan: plan if step in plan else [*plan, step],
        )
        is_in_plan = step in room.plan
        label = (
            f"It is step {room.plan.index(step) + 1} of its plan"
            if is_in_plan
            else "Keep it in the room's plan"
        )
        st.button(label, disabled=is_in_plan, on_click=try_room_action, args=append_arguments)


def render_hosted_rooms(lesson_paths: Container[str]) -> None:
    """Render the Teach page's room list. An uploaded plan may link only to `lesson_paths`."""
    for room in _list_hosted_rooms():
        with st.container(border=True, key=f"room-{room.code}"):
            _render_room_card(room, cookie.get_visitor_id())
    with st.expander("Open a room from a saved plan"):
        upload_count = st.session_state.setdefault("plans-opened", 0)
        if file := st.file_uploader("Your plan", key=f"plan-{upload_count}", max_upload_size=1):
            st.session_state["plans-opened"] += 1  # Changing the key resets the uploader.
            delete_upload(file.file_id)
            try:
                _open_room(plan_file.parse_plan(file.getvalue(), lesson_paths))
            except RoomError as error:
                st.warning(str(error))


def _export_results_csv(code: str, host_id: str) -> bytes:
    rows = repository.get_results(code, host_id)
    return (
        pd.DataFrame(rows, columns=None if rows else RESULT_COLUMNS, dtype=object)
        .to_csv(index=False)
        .encode()
    )


def _render_room_card(room: Room, host_id: str) -> None:
    code, status = room.code, "closed" if room.closed else "open"
    st.markdown(
        f"**Your room {code}** is {status}, with {format_count(len(room.students), 'student')}."
    )
    with st.container(horizontal=True):
        if not room.closed and st.button("Present", key=f"present-{code}", type="primary"):
            try_room_action(_present_room, code)
        render_download_button(
            "Results (CSV)", f"room_{code}.csv", partial(_export_results_csv, code, host_id)
        )
        render_download_button(
            "Save the plan", f"plan_{code}.json", partial(plan_file.serialise_plan, room.plan)
        )
        label, action = (
            ("Erase", repository.delete_room) if room.closed else ("Close", repository.close_room)
        )
        with st.popover(f"{label}…", key=f"end-{code}-{label}"):
            st.markdown(
                f"Its plan and results go now, and not after {RETENTION_DAYS} days."
                if room.closed
                else "Students can no longer join or answer. You keep the plan and the results."
            )
            st.button(
                f"{label} room {code}", on_click=try_room_action, args=(action, code, host_id)
            )
    if room.closed:
        return
    plan_label = f"Its plan: {format_count(len(room.plan), 'step')}"
    plan_expander = st.expander(plan_label, key=f"steps-{code}", on_change="rerun")
    if plan_expander.open:
        with plan_expander:
            for step_index, step in enumerate(room.plan):
                _render_plan_step(room, host_id, step_index, step)
    key_expander = st.expander("Host it from another device", key=f"key-{code}", on_change="rerun")
    if key_expander.open:
        with key_expander:
            _render_host_key(code)


def _render_host_key(code: str) -> None:
    key = identity.derive_host_key(cookie.get_browser_secret(), code)
    if not try_room_action(repository.is_valid_host_key, code, key):
        st.markdown("Only the browser that opened the room can show its key.")
        return
    st.markdown(
        "On that device, open `/join`, choose **I am the host**, and type this key. Whoever has "
        "it can run the room, so keep it off the projector."
    )
    st.text_input(
        "Host key",
        "-".join(key[n : n + 5] for n in range(0, len(key), 5)),
        type="password",
        key=f"secret-{code}",
        width=320,
    )


def _move_step(step: PlanStep, target_index: int | None, plan: list[PlanStep]) -> list[PlanStep]:
    """Return `plan` with `step` at `target_index`, or without it for None. This is idempotent."""
    other_steps = [other for other in plan if other != step]
    return (
        other_steps
        if target_index is None
        else [*other_steps[:target_index], step, *other_steps[target_index:]]
    )


def _render_plan_step(room: Room, host_id: str, step_index: int, step: PlanStep) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        page_title = step.link.partition("?")[0].replace("_", " ").capitalize()
        suffix = ", a vote" if "ask=1" in step.link else ""
        st.text(f"{step_index + 1}. {page_title}{suffix}. {step.prompt}", width="stretch")
        key = f"{room.code}-{step_index}-{identity.hash_text(repr(step))[:8]}"
        if st.button("Show", key=f"show-{key}", size="small"):
            try_room_action(_show_step, room.code, host_id, step, step_index)
        for label, target_index in (
            ("Up", step_index - 1),
            ("Down", step_index + 1),
            ("Remove", None),
        ):
            edit_arguments = (
                repository.edit_plan,
                room.code,
                host_id,
                partial(_move_step, step, target_index),
            )
            is_disabled = len(room.plan) == 1 or target_index in (-1, len(room.plan))
            st.button(
                label,
                key=f"{label}-{key}",
                size="small",
                disabled=is_disabled,
                on_click=try_room_action,
                args=edit_arguments,
            )
