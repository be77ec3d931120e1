"""The Share dialog, which tailors the current state and shares it by URL, room or iframe."""

from dataclasses import replace
from html import escape

import streamlit as st

from app.state import PageState
from app.state.page_state import ASK_MODE, PROJECTOR_MODE

from ..room.hosting import render_room_sharing
from ..widgets.public_url import get_base_url, render_qr_code, warn_if_local

IFRAME_HEIGHT_PIXELS = 680


@st.dialog("Share this lesson", width="large")
def render_share_dialog(state: PageState) -> None:
    lesson = state.parameters.lesson
    options_column, qr_column = st.columns((3, 2), gap="medium")
    with options_column:
        ask = st.toggle(ASK_MODE.label, state.ask, help=ASK_MODE.help)
        hides_controls = st.toggle(
            "Hide controls", bool(state.hide), help="Hidden settings are still listed on the page."
        )
        hide = (
            lesson.list_names_except(_render_visible_controls_selector(state))
            if hides_controls
            else ()
        )
        shared_state = replace(state, hide=hide, ask=ask, guess=0, start=None, lowered=())
        shared_state = replace(
            shared_state, figure=state.figure or shared_state.controlled_figure_id
        )
        link_tab, room_tab, embed_tab = st.tabs(["As a link", "To a room", "In a course site"])
    with link_tab:
        projector = st.toggle(PROJECTOR_MODE.label, help=PROJECTOR_MODE.help)
        url = replace(shared_state, projector=projector).to_url(get_base_url(lesson.path))
        _render_copyable("link", url)
        if lesson.private_cache:
            st.warning("Your file doesn't travel with the link. Whoever opens it is asked for it.")
        warn_if_local(url)
    with room_tab:
        render_room_sharing(shared_state)
    with embed_tab:
        iframe_url = escape(
            replace(shared_state, frame=True).to_url(get_base_url(lesson.path)) + "&embed=true"
        )
        attributes = f'width="100%" height="{IFRAME_HEIGHT_PIXELS}" style="border: 0"'
        st.caption("This shows the figure with its controls, and no menu.")
        _render_copyable(
            "code",
            f'<iframe src="{iframe_url}" title="{escape(lesson.name)}" {attributes}></iframe>',
        )
    with qr_column:
        render_qr_code(url)


def _render_copyable(noun: str, text: str) -> None:
    with st.container(key=f"copy-{noun}"):
        st.code(text, language=None, wrap_lines=True)
        st.html(f'<button class="copy">Copy {noun}</button>')


def _render_visible_controls_selector(state: PageState) -> list[str]:
    """Return the selected names. All parameters are listed, since other tabs may use them."""
    lesson, steps = state.parameters.lesson, state.parameters.remaining_steps
    # With steps remaining, preselect the step control and the last step's first control too.
    views = [
        state.parameters,
        state.parameters.replace(**{name: steps[name][-1] for name in steps}),
    ]
    first_controls = {
        next(name for name in view.main_controls if name in view.result_parameter_names)
        for view in views
    }
    return st.multiselect(
        "Controls to leave",
        list(lesson.parameters),
        lesson.list_names_except(state.hide) if state.hide else [*steps, *sorted(first_controls)],
        format_func=lambda name: lesson.parameters[name].label,
    )
