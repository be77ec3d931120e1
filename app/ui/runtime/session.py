"""Apply actions to the URL, which is a page's only state. Each run renders what the URL says.

The browser sends one action at a time, and waits for its acknowledgement before it sends the next.
So the URL that arrives with an action is never stale: see app/frontend/actions.js.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from app.state import Lesson, PageState, ParameterValues
from app.state.history import History
from app.state.query_string import parse_query, select_variant
from core.edits import MAX_EDIT_COUNT


@dataclass
class ScriptRun:
    """One run of a page script. A callback sees the run that rendered its widget."""

    state: PageState
    variants: tuple[Lesson, ...]
    action: dict[str, Any]  # The action that caused the run. actions.js lists its keys.
    sliders: dict[str, Any] = field(default_factory=dict)  # Each rendered `Slider`, by key.
    has_dialog: bool = False


def get_current_run() -> ScriptRun:
    latest: ScriptRun = st.session_state["run"]
    return latest


def begin_run[S](*variants: Lesson[S]) -> PageState[S]:
    """Parse the URL for one of `variants`, and record the run and its view in the session."""
    query, action = st.query_params.to_dict(), st.session_state.pop("action", {})
    if "run" in st.session_state and not action:
        # After Back, the response to an earlier action may have overwritten the browser's URL.
        st.query_params.from_dict(query)
    state = parse_query(query, *variants)
    lesson = state.parameters.lesson
    session_data = st.session_state.setdefault(f"lesson-{lesson.path}", {})
    if (
        corrected := lesson.correct_before_view(state.parameters, session_data)
    ) != state.parameters:
        state = replace(state, parameters=corrected)
        st.query_params.from_dict(state.to_query())
    st.session_state["run"] = ScriptRun(state, variants, action)
    if not state.room:  # The menu never leads into a room.
        get_history().record_view(state, is_preset=bool(get_preset_lead()))
    return state


def get_history() -> History:
    history: History = st.session_state.setdefault("history", History())
    return history


def get_current_state() -> PageState:
    """In a callback, return the state that the action applies to."""
    return replace(parse_query(st.query_params.to_dict(), *get_current_run().variants), notices=())


def navigate_to(state: PageState, preset_lead: str = "") -> None:
    """Write `state` to the URL. `preset_lead` replaces the lead text until the next action."""
    corrected = state.parameters.lesson.correct_after_action(
        get_current_state().parameters, state.parameters
    )
    if corrected != state.parameters:
        state = state.update(parameters=corrected, lowered=state.lowered)
    st.session_state["remark"] = state.to_query(), preset_lead
    st.query_params.from_dict(state.to_query())


def get_preset_lead() -> str:
    """Return the lead text of the preset that produced the current URL, or ""."""
    query, text = st.session_state.get("remark", ({}, ""))
    return str(text) if query == st.query_params.to_dict() else ""


def update_state(**overrides: object) -> None:
    """Set the `PageState` fields in `overrides`."""
    navigate_to(get_current_state().update(**overrides))


def set_parameters(**values: object) -> None:
    """Set parameters by name. An invalid value comes from a stale widget, and is ignored."""
    state = get_current_state()
    parameters, definitions = state.parameters, state.parameters.lesson.parameters
    for name, value in values.items():
        with suppress(ValueError, KeyError):
            parameters = parameters.replace(**{name: definitions[name].kind.validate(value)})
    if (
        lesson := select_variant(get_current_run().variants, parameters.values)
    ) is not parameters.lesson:
        resumed = (
            PageState(lesson.make_parameters())
            if state.is_tailored
            else get_history().resume(lesson)
        )
        state = _restart_state(state, parameters, resumed)
    else:
        state = state.update(parameters=parameters)
    navigate_to(
        state.clamp_to_cpu_limit()
        if values.keys() & parameters.lesson.find_parameter_names(is_tab=True)
        else state
    )


def reset_parameters() -> None:
    """Restore the defaults, or the starting point of a tailored state."""
    state = get_current_state()
    default_state = PageState(state.parameters.lesson.make_parameters())
    navigate_to(_restart_state(state, state.parameters, default_state).clamp_to_cpu_limit())


def _restart_state(state: PageState, current: ParameterValues, baseline: PageState) -> PageState:
    """Return `state` restarted from `baseline`, or from its own starting point if it is tailored.

    Only the tabs and the data carry over from `current`, because variants share parameter names
    but not their ranges.
    """
    lesson, start = baseline.parameters.lesson, state.starting_point
    data_names = lesson.find_parameter_names(scope="data") if current.lesson is lesson else []
    preserved_values = current.select([*lesson.find_parameter_names(is_tab=True), *data_names])
    if not (state.is_tailored and start.parameters.lesson is lesson):
        visible_names = start.parameters.lesson.list_names_except(start.hide)
        start = replace(
            baseline, hide=lesson.list_names_except(visible_names) if start.hide else ()
        )
    parameters = start.parameters.replace(**preserved_values)
    return state.update(
        parameters=parameters, pin=start.pin, hide=start.hide, lowered=start.lowered
    )


def pin_parameters() -> None:
    update_state(pin=get_current_state().parameters)


def draw_new_sample() -> None:
    """Advance the seed past all repetitions, and reset the parameters with scope "sample"."""
    parameters = get_current_state().parameters
    (seed_name,), lesson = parameters.find_names_with_role("seed"), parameters.lesson
    seed_step = sum(parameters.select(parameters.find_names_with_role("repetitions")).values()) or 1
    cleared = lesson.make_parameters().select(lesson.find_parameter_names(scope="sample"))
    set_parameters(**cleared, **{seed_name: (parameters[seed_name] + seed_step) % 1_000_000})


def edit_points(
    point: int | Sequence[float] | None = None,
    x: float | None = None,
    y: float | None = None,
    **gesture_flags: bool,
) -> None:
    """Apply a drag or tap at (`x`, `y`), in axis units, to `point` if there is one."""
    parameters = get_current_state().parameters
    for name in parameters.find_names_with_role("points"):
        setting = parameters.lesson.parameters[name]
        assert setting.apply_edit
        edits = setting.apply_edit(parameters, point, x, y, **gesture_flags)
        if len(edits) > MAX_EDIT_COUNT:
            st.toast(f"A link can hold {MAX_EDIT_COUNT} edited points. **Reset** clears them.")
        set_parameters(**{name: edits})
