"""Render the /join page, where a visitor types a room code and optionally a host key."""

import streamlit as st

from app.classroom import identity, policy
from app.classroom.models import RoomError
lazy from app.classroom import repository

from . import cookie
from .participant import navigate_to_room


def _redirect_to_room(code: str, host_key: str | None, replace_history: bool) -> None:
    """Redirect to the room, as a host if `host_key` is given. Students join on the lesson page."""
    visitor_id = cookie.get_visitor_id(create=True)
    try:
        if host_key is not None:
            repository.add_host(code, visitor_id, host_key)
        room = repository.get_room(code)
        if host_key is None:
            policy.check_access(room, visitor_id, is_host=False)
    except RoomError as error:
        st.warning(str(error))
        return
    with st.container(key="unseen-room"):
        navigate_to_room(room, host_key is not None, replace_history)


def render_join_page() -> None:
    room_query, host_query = (
        identity.normalise_code(st.query_params.get(name, "")) for name in ("room", "host")
    )
    form_container = st.container()
    is_host = st.toggle("I am the host", bool(host_query))
    with form_container.form("join", border=False, width=320):
        code = st.text_input(
            "The code on the lecturer's screen", room_query or host_query, autocomplete="off"
        )
        host_key = (
            st.text_input("Host key", type="password", autocomplete="off") if is_host else None
        )
        is_submitted = st.form_submit_button(
            "Take up the room" if is_host else "Join", type="primary"
        )
    with form_container:
        if is_submitted:
            _redirect_to_room(
                identity.normalise_code(code),
                host_key and identity.normalise_code(host_key),
                replace_history=False,
            )
        elif room_query and not is_host:
            _redirect_to_room(room_query, None, replace_history=True)
    st.caption(
        "You need no account and give no name. A cookie lets the room know you after a reload."
    )
