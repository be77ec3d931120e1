"""Render the controls beside the figure, their buttons, and notes on the pin and the CPU limit."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from app.state import PageState, ParameterValues, cpu_limit

from ..runtime import session
from ..widgets.controls import render_control
from .share import render_share_dialog

# If a lecturer leaves at most this many controls, none goes under More settings.
MAX_UNGROUPED_CONTROLS = 3


def _split_controls(state: PageState) -> tuple[list[str], list[str]]:
    """Return the names of the controls beside the figure, and of those under More settings."""
    lesson = state.parameters.lesson
    names = list(
        filter(
            state.has_control,
            lesson.find_parameter_names(
                is_tab=False, figure_id="", scope="view", is_pointer_mode=False
            ),
        )
    )
    main_names = [name for name in state.parameters.main_controls if name in names]
    more_names = [name for name in names if name not in main_names]
    # The seed has the New sample button, so it isn't counted.
    unseeded_names = [
        name for name in main_names + more_names if lesson.parameters[name].role != "seed"
    ]
    return (
        (unseeded_names, [])
        if state.hide and len(unseeded_names) <= MAX_UNGROUPED_CONTROLS
        else (main_names, more_names)
    )


def render_control_panel(
    state: PageState, figure_id: str = "", show_class_actions: bool = True
) -> None:
    """Render the controls of figure `figure_id`, or else the main ones, and the buttons."""
    parameters, (main_names, more_names) = state.parameters, _split_controls(state)
    if parameters.active_names == parameters.lesson.find_parameter_names(is_tab=True):
        return  # There is nothing to control yet.
    figure_names = (
        list(filter(state.has_control, parameters.lesson.find_parameter_names(figure_id=figure_id)))
        if figure_id
        else []
    )
    with st.container(key="controls", gap="xsmall"):
        for name in figure_names or main_names:
            render_control(parameters, name)
        with st.container(key="actions", horizontal=True, gap="xsmall"):
            if state.has_control_with_role("seed"):
                _render_action_button("New sample", "casino", on_click=session.draw_new_sample)
            _render_action_button("Reset", "undo", on_click=session.reset_parameters)
        if not state.projector:
            if more_names:
                _render_more_settings(parameters, more_names)
            if show_class_actions and not state.is_minimal:
                with st.container(key="class-actions", horizontal=True, gap="xsmall"):
                    _render_class_actions(state)
    _render_undo_buttons(state, figure_names or main_names)


def render_next_step_button(state: PageState) -> None:
    """Render Next, unless the step control is hidden and the step isn't its `prelude_step`."""
    for name, later_steps in state.parameters.remaining_steps.items():
        if (
            state.has_control(name)
            or state.parameters[name] == state.parameters.lesson.parameters[name].prelude_step
        ):
            st.button(
                "Next →",
                type="primary",
                on_click=session.set_parameters,
                kwargs={name: later_steps[0]},
            )


def _render_more_settings(parameters: ParameterValues, names: list[str]) -> None:
    popover = st.popover(
        "More settings",
        icon=":material/tune:",
        width="stretch",
        key="more",
        on_change="rerun",
        size="small",
    )
    with popover, st.container(key="more-settings", gap="xsmall"):
        # Controls in a closed popover would miss value changes, so render them only if open.
        for name in names if popover.open else ():
            render_control(parameters, name)


def _render_action_button(label: str, icon: str, **options: Any) -> bool:
    return st.button(label, icon=f":material/{icon}:", width="stretch", size="small", **options)


def _render_class_actions(state: PageState) -> None:
    render_button = partial(_render_action_button, type="tertiary")
    if state.pin:
        render_button(
            "Unpin", "keep_off", key="pin", on_click=session.update_state, kwargs={"pin": None}
        )
    else:
        is_over_limit = cpu_limit.exceeds_cpu_limit(state.parameters)
        render_button(
            "Pin", "keep", key="pin", on_click=session.pin_parameters, disabled=is_over_limit
        )
    if render_button("Share", "share"):
        session.get_current_run().has_dialog = True
        render_share_dialog(state)
    render_button(
        "Projector",
        "fullscreen",
        on_click=session.update_state,
        kwargs={"projector": True, "figure": ""},
    )


def _render_undo_buttons(state: PageState, visible_names: Sequence[str]) -> None:
    """Render a reset button for each non-default parameter that isn't in `visible_names`."""
    parameters, defaults = state.parameters, state.parameters.lesson.make_parameters()
    changed_names = [
        name
        for name, setting in parameters.lesson.parameters.items()
        if parameters[name] != setting.default
        and state.has_control(name)
        and not (
            name in visible_names
            or setting.is_tab
            or setting.is_pointer_mode
            or setting.figure_id
            or setting.scope == "data"
        )
        and not (setting.scope == "sample" and setting.display_only)
    ]
    if not changed_names:
        return
    with st.container(key="changed", horizontal=True, gap="xxsmall"):
        for name, label in zip(
            changed_names, parameters.describe_values(changed_names), strict=True
        ):
            default_value = {name: defaults[name]}
            default_exceeds_limit = cpu_limit.exceeds_cpu_limit(
                parameters.replace(**default_value)
            ) and not cpu_limit.exceeds_cpu_limit(parameters)
            st.button(
                label,
                icon=":material/close:",
                icon_position="right",
                size="small",
                key=f"undo-{name}",
                help="The default would be too much work" if default_exceeds_limit else None,
                disabled=default_exceeds_limit,
                on_click=session.set_parameters,
                kwargs=default_value,
            )


def render_hidden_settings(state: PageState) -> None:
    """List the values of the hidden parameters that affect the result."""
    parameters, lesson = state.parameters, state.parameters.lesson
    listable_names = {
        *lesson.find_parameter_names(is_tab=True),
        *parameters.result_parameter_names,
    } - set(lesson.find_parameter_names(scope="sample"))
    if hidden_names := [
        name for name in parameters.active_names if name in state.hide and name in listable_names
    ]:
        st.caption("**Set for you.** " + " · ".join(state.parameters.describe_values(hidden_names)))


def render_pin_note(state: PageState, pinned_summary: str | None) -> None:
    """Describe the pin. `pinned_summary` is None if the pinned result isn't drawn."""
    if pinned_summary is None:
        is_over_limit = (
            cpu_limit.compute_remaining_seconds(state.parameters, state.pinned_parameters) < 0
        )
        reason = (
            "both would be too much work: lower **Repetitions**"
            if is_over_limit
            else "it belongs on other axes"
        )
        st.caption(f"**The pinned result isn't drawn,** because {reason}.")
        return
    if not (changes := state.describe_pin_differences()):
        st.caption("**Pinned.** Change something, and these curves stay behind, pale.")
        return
    pinned_text = "" if state.projector else f"\n\n**The pale curves.** {pinned_summary}"
    st.caption(f"**Since the pin.** {' · '.join(changes)}.{pinned_text}")


def render_cpu_limit_warning(state: PageState) -> None:
    """Render the CPU limit warning, with a button for each suggested reduction."""
    st.warning(
        cpu_limit.explain_cpu_limit(state.parameters), title="That is too much work for one view"
    )
    with st.container(horizontal=True):
        for name, value in cpu_limit.suggest_reductions(state.parameters).items():
            label = state.parameters.lesson.parameters[name].label
            st.button(
                f"Lower {label} to {value:,}", on_click=session.set_parameters, kwargs={name: value}
            )
    for name, setting in state.parameters.lesson.parameters.items():
        # The script stops before the secondary figures, which normally have these controls.
        if setting.figure_id and state.has_control(name):
            render_control(state.parameters, name)
