"""Render the button that raises `max_width` when a chart ends before the peak."""

import streamlit as st

from app.formatting import format_count
from app.state import PageState

from ..runtime import session


def render_widen_button(state: PageState, is_needed: bool = True) -> None:
    if is_needed and state.has_control("max_width"):
        widened_parameters = _widen_state(state).parameters
        label = f"Widen the chart to {widened_parameters['max_width']:,} features"
        if widened_parameters["trials"] < state.parameters["trials"]:
            label += f", with {format_count(widened_parameters['trials'], 'repetition')}"
        st.button(
            label,
            type="primary",
            wrap=True,
            on_click=lambda: session.navigate_to(_widen_state(session.get_current_state())),
        )


def _widen_state(state: PageState) -> PageState:
    widened_parameters = state.parameters.replace(max_width=2 * state.parameters["n_train"])
    return state.update(parameters=widened_parameters).clamp_to_cpu_limit()
