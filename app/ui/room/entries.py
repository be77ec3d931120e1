"""Render an activity: the button that submits a student's entry, and the class's figure."""

import streamlit as st

from app.classroom import policy
from app.classroom.identity import get_student_name
from app.state import Activity

from ..runtime import session
from ..runtime.internals import Container
from ..widgets.figure_view import render_figure
from .participant import Participant


def _submit_entry(participant: Participant, activity: Activity) -> None:
    parameters = session.get_current_state().parameters
    participant.submit_answer(
        policy.make_entry(participant.room, activity, participant.student_number, parameters)
    )


def render_submit_button(participant: Participant, activity: Activity) -> None:
    """Render the button, disabled after submission. Removing it would shift the layout."""
    student_number, submitted = participant.student_number, participant.submitted_answer
    values = policy.get_entry_values(activity, student_number, participant.state.parameters)
    is_submitted = bool(submitted and values.items() <= submitted.items())
    if is_submitted:
        label = f"Sent, as {get_student_name(student_number)}"
    else:
        label = f"{activity.button_label} instead" if submitted else activity.button_label
    st.button(
        label,
        key="main-action",
        type="primary",
        width="stretch",
        disabled=is_submitted,
        on_click=_submit_entry,
        args=(participant, activity),
    )


def render_class_figure(
    participant: Participant, activity: Activity, caption_container: Container
) -> None:
    room, state, student_number = participant.room, participant.state, participant.student_number
    figure = policy.make_class_figure(room, state.parameters.lesson, activity, student_number)
    render_figure(figure, "class", state, version=(room.code, room.revision, student_number))
    caption_container.markdown(figure.summary)
