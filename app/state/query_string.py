"""The URL parser: turns a query string into a `PageState`, with a notice for each invalid value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qsl

from core.escaping import format_code_span
from core.fields import Setting

from .cpu_limit import exceeds_cpu_limit
from .lesson import Lesson, ParameterValues
from .page_state import PageState, make_mode_fields

# Limits on the search for misspelled query keys.
MAX_CHECKED_KEY_COUNT = 50
MAX_CHECKED_KEY_LENGTH = 40


def select_variant[S](variants: Sequence[Lesson[S]], values: Mapping[str, Any]) -> Lesson[S]:
    """Return the lesson in `variants` that `values` selects, or else the first."""
    matching = (
        v
        for v in variants[1:]
        if v.defaults[v.variant_parameter] == values.get(v.variant_parameter, "").strip()
    )
    return next(matching, variants[0])


def parse_query[S](query: Mapping[str, str], *variants: Lesson[S]) -> PageState[S]:
    """Parse a URL's query into a page state.

    Parameters
    ----------
    query : mapping of str to str
        The decoded query string. It is untrusted.
    *variants : Lesson
        The lessons that share the page. The first is the default.

    Returns
    -------
    PageState
        The state with every valid value, and an item in `notices` for each invalid one.
    """
    notices: list[str] = []
    lesson = select_variant(variants, query)
    query = lesson.filter_query(query)
    parameters = lesson.make_parameters(**_parse_values(lesson.parameters, query, notices))
    pin = _parse_pin(parameters, query["pin"], notices) if "pin" in query else None
    state = PageState(parameters, pin, **_parse_values(make_mode_fields(lesson), query, notices))
    figure_ids = list(
        dict.fromkeys(figure.id for variant in variants for figure in variant.figures)
    )
    if state.figure and state.figure not in figure_ids:
        expected = f"it must be one of {', '.join(figure_ids)}" if figure_ids else "there is none"
        notices.append(
            f"{format_code_span('figure=' + state.figure)} is not a figure here: {expected}."
        )
        state = replace(state, figure=lesson.figures[0].id if lesson.figures else "")
    explicit_names = [
        name for name in lesson.parameters if name in query and name != lesson.variant_parameter
    ]
    if (
        state.hide
        and 2 * len(explicit_names) > len(lesson.parameters)
        and any(parameters[n] == lesson.parameters[n].default for n in explicit_names)
    ):
        # Share writes every parameter. One that is missing was added to the lesson later, and the
        # lecturer didn't choose to show it.
        state = replace(state, hide=state.hide + lesson.list_names_except({*query, *state.hide}))
    if "start" in query:
        start_query = {
            name: text for name, text in parse_qsl(query["start"], True) if name != "start"
        }
        start = parse_query({"hide": ",".join(state.hide)} | start_query, *variants)
        state = replace(state, start=start.starting_point)
        notices += [f"In the starting point: {notice}" for notice in start.notices]
    valid_names = [*lesson.parameters, *make_mode_fields(lesson), "pin", "start"]
    # An unknown key gets a notice only if it resembles a valid one, as mail clients add their own.
    for name in list(query)[:MAX_CHECKED_KEY_COUNT]:
        if name in valid_names:
            continue
        if matches := get_close_matches(name.lower()[:MAX_CHECKED_KEY_LENGTH], valid_names, 1, 0.8):
            notices.append(
                f"{format_code_span(name)} is not a setting here. Did you mean `{matches[0]}`?"
            )
    return replace(state, notices=tuple(notices))


def _parse_pin[S](
    parameters: ParameterValues[S], text: str, notices: list[str]
) -> ParameterValues[S] | None:
    """Parse `text`, which is "same" or "name:value;…", as differences from `parameters`."""
    definitions = parameters.lesson.parameters
    pin_query = dict(parse_qsl(text.replace(":", "="), keep_blank_values=True, separator=";"))
    if text != "same" and not (pin_query and pin_query.keys() <= definitions.keys()):
        notices.append(
            f"{format_code_span('pin=' + text)} was ignored: it is not a pin for this page."
        )
        return None
    pin = parameters.replace(**_parse_values(definitions, pin_query, notices, "The pin's "))
    if exceeds_cpu_limit(pin):
        notices.append("The pin was ignored: its settings are too much work for one view.")
        return None
    return pin


def _parse_values(
    definitions: Mapping[str, Setting],
    query: Mapping[str, str],
    notices: list[str],
    notice_prefix: str = "",
) -> dict[str, Any]:
    """Return the valid values in `query` by name, and append to `notices` for the others."""
    values = {}
    for name in filter(query.__contains__, definitions):
        parameter_type = definitions[name].kind
        subject = notice_prefix + format_code_span(f"{name}={query[name]}")
        try:
            value = parameter_type.parse(query[name].strip())
        except ValueError as error:
            notices.append(f"{subject} was ignored: it must be {error}.")
            continue
        values[name] = parameter_type.snap_value(value)
        if values[name] != value:
            notices.append(f"{subject} was rounded to {parameter_type.serialise(values[name])}.")
    return values
