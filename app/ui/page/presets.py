"""Render a lesson's presets as the "Things to try" buttons."""

from collections.abc import Sequence

import streamlit as st

from app.state import PageState, Preset

from ..runtime import session


def render_presets(state: PageState, presets: Sequence[Preset]) -> None:
    lesson = state.parameters.lesson
    data_values = state.parameters.select(lesson.find_parameter_names(scope="data"))
    make_parameters = lesson.make_parameters(**data_values).replace

    def apply_preset(preset: Preset) -> None:
        pin = None if preset.pin_overrides is None else make_parameters(**preset.pin_overrides)
        preset_state = session.get_current_state().update(
            parameters=make_parameters(**preset.overrides), pin=pin
        )
        lead_text = f"**{preset.question}**"
        if pin:
            lead_text += " The pale curves are the starting point."
        session.navigate_to(preset_state.clamp_to_cpu_limit(), lead_text)

    # Omit the presets that would change a hidden parameter.
    allowed_presets = [
        preset
        for preset in presets
        if all(
            make_parameters(**preset.overrides)[name] == state.parameters[name]
            for name in state.hide
        )
    ]
    with st.container(key="tries", gap="xsmall"):
        if allowed_presets:
            st.header("Things to try", anchor=False)
        for preset in allowed_presets:
            st.button(
                preset.question, width="stretch", wrap=True, on_click=apply_preset, args=(preset,)
            )
