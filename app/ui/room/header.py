"""Render a room page's header. The host's prompt is HTML-escaped and shown as plain text."""

from html import escape

import streamlit as st

from app.classroom.identity import get_student_name

from .participant import Participant


def render_participant_line(participant: Participant) -> None:
    name = get_student_name(participant.student_number)
    label = f"<span>Room <b>{participant.room.code}</b> · You are {name}</span>"
    st.html(f"<div class='seat'>{label}<a href='.' target='_self'>Leave</a></div>")


def render_title(question: str, participant: Participant | None) -> None:
    if prompt := participant and participant.room.current_round.step.prompt:
        st.html(f"<h1 class='prompt'>{escape(prompt)}</h1>")
    else:
        st.title(question, anchor=False)
