"""Render the projector view's navigation, QR code and figure selector."""

from collections.abc import Sequence

import streamlit as st

from app.classroom.course import Course
from app.state import PageState
from core.fields import Setting
from core.parameter_types import Choice

from ..runtime import session
from ..widgets.controls import Tabs, render_widget
from ..widgets.public_url import get_base_url, render_qr_code


def render_navigation(course: Course, state: PageState) -> None:
    """Render Leave and, on a step of a plan, links to the previous and next steps."""
    for label, offset in (("← Previous", -1), ("Next →", 1)):
        if step := course.get_adjacent_step_number(state.plan, offset):
            step_state = course.make_projector_state(step)
            st.page_link(
                step_state.parameters.lesson.page_file,
                label=label,
                query_params=step_state.to_query(),
            )
    leave_overrides = {"projector": False, "figure": "", "room": "", "turn": 0}
    st.button(
        "Leave",
        key="leave",
        size="small",
        shortcut="Esc",
        on_click=session.update_state,
        kwargs=leave_overrides,
    )


def render_student_qr_code(course: Course, state: PageState) -> None:
    if state.plan in course.steps:
        with st.container(key="students"):
            render_qr_code(
                course.steps[state.plan][1].state.to_url(get_base_url(state.parameters.lesson.path))
            )


def render_figure_selector(figure_ids: Sequence[str], selected_id: str) -> None:
    labels = {name: name.replace("_", " ").capitalize() for name in figure_ids}
    if len(figure_ids) > 1:
        tabs = Setting("figure", "Figure", "", Tabs(Choice(labels)), "")
        render_widget(
            tabs,
            f"figure-{'-'.join(figure_ids)}",
            selected_id,
            lambda figure_id: session.update_state(figure=figure_id),
        )
