"""Render the Streamlit widget for each parameter type."""

import zlib
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from app.state import ParameterValues
from core.escaping import format_code_span
from core.fields import Setting
from core.parameter_types import (
    Boolean,
    Choice,
    IntegerSpanList,
    ListOf,
    LogRange,
    ParameterType,
    Range,
)

from ..live.sliders import Slider
from ..runtime import session

MAX_MULTISELECT_OPTIONS = 40  # A longer list of options uses a text input.
# The browser sends the value of a widget with this key prefix only when the visitor changes it.
WIDGET_KEY_PREFIX = "setting-"


@dataclass(frozen=True)
class Tabs(ParameterType):
    """A `Choice` that is rendered as a segmented control."""

    choice: ParameterType


class TextInput(ParameterType):
    """A value that is typed in its query string format."""


def render_control(parameters: ParameterValues, name: str) -> None:
    """Render the control for parameter `name`, with its value in `parameters`."""
    lesson, definition = parameters.lesson, parameters.lesson.parameters[name]
    # The browser stores a choice by its label, so different labels need a different widget key.
    key = f"{lesson.key}-{name}-{zlib.crc32(repr(definition.kind).encode())}"
    parameter_type, value = parameters.get_type_and_value(name)
    if name in lesson.display_parameter_names and isinstance(parameter_type, Choice):
        parameter_type = Tabs(parameter_type)
    setting = replace(definition, kind=parameter_type)
    if isinstance(parameter_type, ListOf) and isinstance(parameter_type.item_type, Range):
        _render_slider_list(setting, parameter_type, key, value)
    elif (
        isinstance(parameter_type, IntegerSpanList)
        and parameter_type.max_length > MAX_MULTISELECT_OPTIONS
    ):
        help = f"{setting.help} Give their numbers, such as 1-20, 25."
        text_setting = replace(setting, kind=TextInput(), help=help)
        text = parameter_type.serialise(value)
        render_widget(text_setting, key, text, partial(_apply_text_input, definition))
    else:
        previews = lesson.slider_previews
        playable = next((p for p in previews if p.has_play_button and p.name == name), None)
        with st.container(key=f"playable-{name}") if playable else nullcontext():
            render_widget(
                setting, key, value, lambda new_value: session.set_parameters(**{name: new_value})
            )
            if playable:
                stops = session.get_current_run().sliders[WIDGET_KEY_PREFIX + key].stops or []
                end_name = playable.play_until
                end_index = sum(stop < parameters[end_name] for stop in stops) if end_name else ""
                st.html(f'<button class="play" data-end="{end_index}">Play</button>')


def _apply_text_input(setting: Setting, text: str) -> None:
    try:
        session.set_parameters(**{setting.name: setting.kind.parse(text.strip())})
    except ValueError as error:
        problem = f"{format_code_span(text)} was ignored: **{setting.label}** must be {error}."
        st.toast(problem, duration="long")


def render_widget(
    setting: Setting, key: str, value: Any, apply: Callable[[Any], None], index: int | None = None
) -> None:
    """Render the widget for `setting` with `value`, and call `apply` with each new value.

    `index` is the position of `value` in a list parameter.
    """
    key, parameter_type, label = WIDGET_KEY_PREFIX + key, setting.kind, setting.label
    _overwrite_if_needed(key, value := list(value) if isinstance(value, tuple) else value)
    widget_options: dict[str, Any] = {"key": key, "help": setting.help or None}
    widget_options["on_change"] = lambda: apply(parameter_type.snap_value(st.session_state[key]))
    match parameter_type:
        case Range(use_number_input=True):
            st.number_input(
                label,
                parameter_type.low,
                parameter_type.high,
                value,
                parameter_type.step,
                **widget_options,
            )
        case Range(stops=()):
            number_format = (
                "%d"
                if parameter_type.is_integer
                else "%.1f"
                if parameter_type.step >= 0.1
                else "%.2f"
            )
            st.slider(
                label,
                parameter_type.low,
                parameter_type.high,
                value,
                parameter_type.step,
                format=number_format,
                **widget_options,
            )
            session.get_current_run().sliders[key] = Slider(
                setting.name, index, label, parameter_type, value, None
            )
        case LogRange() | Range():
            # A value from the URL may lie between the standard stops.
            stops = sorted(
                {*parameter_type.slider_positions, value},
                reverse=getattr(parameter_type, "reverse", False),
            )
            st.select_slider(
                label, stops, value, format_func=parameter_type.format_value, **widget_options
            )
            session.get_current_run().sliders[key] = Slider(
                setting.name, index, label, parameter_type, value, stops
            )
        case Choice(labels):
            widget_options["filter_mode"] = "fuzzy" if len(labels) > 8 else None
            st.selectbox(
                label, list(labels), list(labels).index(value), labels.__getitem__, **widget_options
            )
        case TextInput():
            st.text_input(label, value, **widget_options)
        case ListOf(Choice(labels)):
            st.multiselect(label, list(labels), value, labels.__getitem__, **widget_options)
        case Tabs(Choice() as choice):
            widget_options |= {
                "help": None,
                "label_visibility": "collapsed",
                "format_func": choice.format_value,
            }
            widget_options |= {"required": True, "size": "small", "wrap": True}
            st.segmented_control(label, list(choice.labels), default=value, **widget_options)
        case Boolean():
            st.toggle(label, value, **widget_options)


def _overwrite_if_needed(key: str, value: Any) -> None:
    """Set widget `key` to `value` only if necessary, so as not to undo a change in flight.

    One race remains: a visitor presses Reset, and moves a slider before the response arrives. That
    response overwrites the move, so the run for such an `early` action sets the slider again.
    """
    action = session.get_current_run().action
    overwritten = st.session_state.setdefault("overwritten", set())
    has_race = action.get("early") and key in overwritten
    if not action or has_race or st.session_state.get(key, value) != value:
        st.session_state[key] = value
        overwritten.add(key)
    else:
        overwritten.discard(key)


def _render_slider_list(
    setting: Setting, parameter_type: ListOf, key: str, values: tuple[float, ...]
) -> None:
    """Render a slider for each item of `values`, and buttons that add or remove an item."""
    name, item_type = setting.name, parameter_type.item_type
    assert isinstance(item_type, Range)

    def replace_item(index: int, new_value: float) -> None:
        items = session.get_current_state().parameters[name]
        session.set_parameters(**{name: (*items[:index], new_value, *items[index + 1 :])})

    def resize(delta: int) -> None:
        items = session.get_current_state().parameters[name]
        next_value = item_type.snap_value(min(2 * max(items) or 0.1, item_type.high))
        if parameter_type.min_length <= len(items) + delta <= parameter_type.max_length:
            session.set_parameters(**{name: (*items, next_value)[: len(items) + delta]})

    for index, value in enumerate(values):
        item = replace(setting, kind=item_type, label=f"{setting.label} {index + 1}")
        render_widget(item, f"{key}-{index}", value, partial(replace_item, index), index)
    with st.container(key="level-buttons", horizontal=True):
        for text, icon, delta in (("Add a level", "add", 1), ("Remove one", "remove", -1)):
            button_options: dict[str, Any] = {"icon": f":material/{icon}:", "type": "tertiary"}
            disabled = (
                not parameter_type.min_length <= len(values) + delta <= parameter_type.max_length
            )
            st.button(text, disabled=disabled, on_click=resize, args=(delta,), **button_options)
