"""Carry parameter values and the pin between the views that a visitor opens.

A view reopens in its saved state, plus the changes made since then on any view with the same
`settings_class`. Following the menu or a tab is not a change. A preset's changes stay on its page
until the next change there. A parameter in `Lesson.defaults` receives changes but publishes none.

The pin's rule (pin rule) between views: setting or clearing the pin is a change like any other, and
discards all earlier pinned values. A pin carries as its differences from the current values, so a
parameter that doesn't differ follows the current value. `Lesson.is_pin_comparable` decides whether
a pin is drawn.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from .lesson import Lesson
from .page_state import PageState


class _Field(Enum):
    VALUE = auto()  # A parameter's value, or None for the default of the view that reads it.
    PINNED_VALUE = auto()  # A parameter's pinned value, or None if it equals the current value.
    HAS_PIN = auto()


class _Change(NamedTuple):
    revision: int
    value: Any


type _Key = tuple[_Field, str]
type _Changes = dict[_Key, _Change]

_HAS_PIN: _Key = (_Field.HAS_PIN, "")
_NO_CHANGE = _Change(0, None)
_ALL_PAGES = "*"


@dataclass
class History:
    """One session's saved views, and the latest change to each parameter by settings class."""

    _revision: int = 0
    _saved_views: dict[str, tuple[int, PageState]] = field(default_factory=dict)  # by lesson key
    _latest_lessons: dict[str, Lesson] = field(default_factory=dict)  # by page path
    _changes: dict[tuple[type, str], _Changes] = field(default_factory=dict)  # by (class, page)

    def record_view(self, state: PageState, is_preset: bool = False) -> None:
        """Record the state that a page shows. `is_preset` keeps its changes on that page."""
        lesson = state.parameters.lesson
        self._latest_lessons[lesson.path] = lesson
        state = replace(state, projector=False, frame=False, figure="")
        expected_state = self.resume(lesson)
        if state == expected_state:
            return
        self._revision += 1
        self._saved_views[lesson.key] = self._revision, state
        before, after = _flatten_state(expected_state), _flatten_state(state)
        changed = {key: value for key, value in after.items() if value != before[key]}
        if changed and lesson.shares_settings:
            self._publish_changes(lesson, changed, lesson.path)
            if not is_preset:
                page_changes = self._get_changes(lesson, lesson.path)
                page_values = {key: change.value for key, change in page_changes.items()}
                self._publish_changes(lesson, page_values, _ALL_PAGES)

    def resume(self, lesson: Lesson) -> PageState:
        """Return the state in which `lesson` reopens. A tailored state receives no changes."""
        revision, state = self._saved_views.get(lesson.key, (0, None))
        if state is None or state.parameters.lesson is not lesson:  # An upload has been replaced.
            revision, state = 0, PageState(lesson.make_parameters())
        if state.is_tailored or not lesson.shares_settings:
            return state
        changes = self._get_changes(lesson, lesson.path)
        unseen = {
            key: change.value for key, change in changes.items() if change.revision > revision
        }
        updated = _apply_changes(state, unseen)
        return state if updated == state else replace(updated, lowered=()).clamp_to_cpu_limit()

    def get_menu_query(self, lesson: Lesson) -> dict[str, str]:
        """Return the query string of the menu's link to the page of `lesson`."""
        latest = self._latest_lessons.get(lesson.path)
        query = self.resume(latest or lesson).to_query()
        return query if latest else query or dict(lesson.initial_query)

    def _get_changes(self, lesson: Lesson, page: str) -> _Changes:
        """Return the latest change to each field that applies to `page`."""
        changes = dict(self._changes.get((lesson.settings_class, _ALL_PAGES), {}))
        for key, change in self._changes.get((lesson.settings_class, page), {}).items():
            if change.revision > changes.get(key, _NO_CHANGE).revision:
                changes[key] = change
        return _drop_stale_pinned_values(changes)

    def _publish_changes(self, lesson: Lesson, fields: dict[_Key, Any], page: str) -> None:
        changes = self._changes.setdefault((lesson.settings_class, page), {})
        # The pin's flag goes first, because a change to it discards the earlier pinned values.
        for key in sorted(fields, key=lambda key: key != _HAS_PIN):
            if fields[key] != self._get_changes(lesson, page).get(key, _NO_CHANGE).value:
                changes[key] = _Change(self._revision, fields[key])


def _drop_stale_pinned_values(changes: _Changes) -> _Changes:
    """Apply the pin rule: drop pinned values from before the pin was last set or cleared."""
    pin_revision = changes.get(_HAS_PIN, _NO_CHANGE).revision
    return {
        key: change
        for key, change in changes.items()
        if key[0] is not _Field.PINNED_VALUE or change.revision >= pin_revision
    }


def _flatten_state(state: PageState) -> dict[_Key, Any]:
    """Return the fields of `state` that carry to other views."""
    parameters, lesson = state.parameters, state.parameters.lesson
    pin = state.pin or parameters
    fields: dict[_Key, Any] = {_HAS_PIN: True if state.pin else None}
    for name, setting in lesson.parameters.items():
        if not (setting.is_tab or name in lesson.defaults):
            value = parameters[name]
            fields[_Field.VALUE, name] = None if value == setting.default else value
            fields[_Field.PINNED_VALUE, name] = None if pin[name] == value else pin[name]
    return fields


def _apply_changes(state: PageState, changes: dict[_Key, Any]) -> PageState:
    """Return `state` with `changes` applied to its parameters and its pin."""
    definitions = state.parameters.lesson.parameters
    pin = None if _HAS_PIN in changes else state.pin
    pinned = {n: pin[n] for n in definitions if pin[n] != state.parameters[n]} if pin else {}
    values = {}
    for (field_type, name), value in changes.items():
        if field_type is _Field.VALUE and name in definitions:
            values[name] = definitions[name].default if value is None else value
        elif field_type is _Field.PINNED_VALUE and name in definitions:
            pinned[name] = value
    parameters = state.parameters.replace(**values)
    if not changes.get(_HAS_PIN, state.pin):
        return replace(state, parameters=parameters, pin=None)
    differences = {name: value for name, value in pinned.items() if value is not None}
    return replace(state, parameters=parameters, pin=parameters.replace(**differences))
