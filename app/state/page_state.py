"""`PageState`, the complete state of a page, and its serialisation to a URL.

`app.state.query_string.parse_query` is the inverse.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from core.fields import Setting
from core.parameter_types import Choice, Identifier, ListOf, Range

from .cpu_limit import clamp_to_cpu_limit
from .lesson import Lesson, ParameterValues
from .parameters import make_display_switch

ASK_MODE = make_display_switch(
    "ask",
    "Ask for a prediction first",
    "The figure stays hidden until the student picks an answer.",
)
PROJECTOR_MODE = make_display_switch(
    "projector", "Projector view", "Large type, with one figure and its controls."
)
BARE_MODE = make_display_switch(
    "bare", "Pictures without title and settings", "For a slide that has its own."
)
NO_GUESS = 99  # The `guess` that shows the answer to a visitor who made no prediction.
MODES = (
    ASK_MODE,
    PROJECTOR_MODE,
    BARE_MODE,
    make_display_switch("homework", "Homework", ""),
    Setting("figure", "Figure", "", Identifier(), ""),
    Setting("plan", "Step of the plan", 0, Range(0, 99), ""),
    Setting("guess", "Prediction", 0, Range(0, NO_GUESS), ""),
    make_display_switch("frame", "In a frame", ""),
    Setting("room", "Room", "", Identifier(), ""),
    Setting("turn", "The room's turn", 0, Range(0, 9999), ""),
)


def make_mode_fields(lesson: Lesson) -> dict[str, Setting]:
    """Return the definitions of the `PageState` fields that are plain query keys, by name."""
    labels = {name: setting.label for name, setting in lesson.parameters.items()}
    list_fields = (
        Setting(n, n, (), ListOf(Choice(labels), 0, len(labels)), "") for n in ("hide", "lowered")
    )
    return {mode.name: mode for mode in (*list_fields, *MODES)}


@dataclass(frozen=True)
class PageState[S = Any]:
    """The complete state of a page. Each field but `parameters` and `notices` is a query key.

    Parameters
    ----------
    parameters : ParameterValues
        The current values.
    pin : ParameterValues, optional
        The pinned values, whose curves are drawn behind the current ones.
    hide : tuple of str
        The parameters whose controls are hidden.
    ask : bool
        Whether the figure is hidden until the visitor makes a prediction.
    projector : bool
        Whether to show one figure and its controls, in large type.
    bare : bool
        Whether exported images omit the title and the parameter values.
    homework : bool
        Whether to show the homework questions.
    figure : str
        The ID of the only figure to show, or "".
    plan : int
        The number of the teaching plan's step, or 0.
    guess : int
        The 1-based number of the predicted option, 0 before a prediction, or `NO_GUESS`.
    frame : bool
        Whether the page is embedded in an iframe.
    room : str
        The room's code, or "".
    turn : int
        The number of the room's round to which this state belongs.
    lowered : tuple of str
        The parameters that the app reduced to stay within the CPU limit.
    start : PageState, optional
        The initial state of a tailored link, once the visitor has changed it.
    notices : tuple of str
        Messages about invalid values in the parsed query. Comparisons ignore them.
    """

    parameters: ParameterValues[S]
    pin: ParameterValues[S] | None = None
    hide: tuple[str, ...] = ()
    ask: bool = False
    projector: bool = False
    bare: bool = False
    homework: bool = False
    figure: str = ""
    plan: int = 0
    guess: int = 0
    frame: bool = False
    room: str = ""
    turn: int = 0
    lowered: tuple[str, ...] = ()
    start: PageState | None = None
    notices: tuple[str, ...] = field(default=(), compare=False)

    @property
    def is_tailored(self) -> bool:
        """Whether a lecturer prepared this state for students."""
        return bool(self.hide or self.ask or self.homework or self.plan or self.room)

    @property
    def is_minimal(self) -> bool:
        """Whether the page is one figure with its controls, and no menu, prose or downloads."""
        return bool(self.projector or self.frame or self.room)

    @property
    def starting_point(self) -> PageState:
        """`start`, or else the current parameters, pin and hidden controls."""
        return self.start or PageState(self.parameters, self.pin, self.hide)

    def update(self, **overrides: Any) -> PageState:
        """Return a copy with the fields in `overrides`. A tailored state records its `start`."""
        updated = replace(replace(self, start=None, lowered=()), **overrides)
        if (
            self.is_tailored
            and "start" not in overrides
            and updated.starting_point != self.starting_point
        ):
            updated = replace(updated, start=self.starting_point)
        return updated

    def clamp_to_cpu_limit(self) -> PageState:
        """Return a copy whose parameters and pin are each within the CPU limit.

        Every state that the app carries or offers passes through this, so it always has a figure.
        """
        parameters = clamp_to_cpu_limit(self.parameters)
        pin = self.pin and clamp_to_cpu_limit(self.pin)
        lowered = tuple(
            name for name in parameters.values if parameters[name] != self.parameters[name]
        )
        return replace(self, parameters=parameters, pin=pin, lowered=self.lowered + lowered)

    def has_control(self, name: str) -> bool:
        """Return whether the visitor has a control for parameter `name`."""
        if name not in self.parameters.active_names:
            return False
        if self.parameters.lesson.parameters[name].is_pointer_mode:
            return self.has_control_with_role("points")
        return name not in self.hide

    def has_control_with_role(self, role: str) -> bool:
        """Return whether the visitor has a control for any parameter with `role`."""
        return any(map(self.has_control, self.parameters.find_names_with_role(role)))

    @property
    def selected_figure_id(self) -> str:
        """The ID of the figure that a single-figure page shows, or "" for the main one."""
        return self.figure or (self.controlled_figure_id if self.is_minimal else "")

    @property
    def controlled_figure_id(self) -> str:
        """If all visible controls belong to secondary figures, the first one's ID. Otherwise ""."""
        visible = (
            s
            for n, s in self.parameters.lesson.parameters.items()
            if self.has_control(n) and not s.is_tab
        )
        figure_ids = [setting.figure_id for setting in visible if setting.role != "seed"]
        return figure_ids[0] if figure_ids and all(figure_ids) else ""

    def to_query(self, include_defaults: bool = False) -> dict[str, str]:
        """Return the query that `parse_query` parses back to this state.

        Parameters
        ----------
        include_defaults : bool
            Whether to write default values too, so that the URL survives a change of defaults.
        """
        lesson = self.parameters.lesson
        query = _serialise_values(lesson.parameters, self.parameters.values, include_defaults)
        # The variant parameter selects the lesson, so it is written even at its default.
        if lesson.variant_parameter in lesson.defaults:
            query = {lesson.variant_parameter: self.parameters[lesson.variant_parameter]} | query
        if self.pin:  # The pin is written as its differences from `parameters`.
            changed = {
                n: s for n, s in lesson.parameters.items() if self.pin[n] != self.parameters[n]
            }
            pinned = _serialise_values(changed, self.pin.values, include_defaults=True)
            query["pin"] = ";".join(f"{name}:{text}" for name, text in pinned.items()) or "same"
        query |= _serialise_values(make_mode_fields(lesson), vars(self), include_defaults=False)
        if self.start:
            start = replace(self.start, hide=()) if self.start.hide == self.hide else self.start
            query["start"] = urlencode(start.to_query(), safe=",:") or "defaults"
        return query

    @property
    def pinned_parameters(self) -> ParameterValues[S] | None:
        """The pinned values, with the current values of the display parameters."""
        return self.pin and self.pin.replace(
            **self.parameters.select(self.parameters.lesson.display_parameter_names)
        )

    def describe_pin_differences(self) -> list[str]:
        """Return "label: pinned → current" for each result parameter that differs from the pin."""
        current, pinned = self.parameters, self.pin or self.parameters
        return [
            f"{current.lesson.parameters[name].label}: {before} → {after}"
            for name in current.result_parameter_names
            if (before := pinned.format_value(name)) != (after := current.format_value(name))
        ]

    def to_url(self, base_url: str) -> str:
        """Return the URL of this state under `base_url`, with all defaults written out."""
        query = urlencode(self.to_query(include_defaults=True), safe=",:")
        return f"{base_url}/{self.parameters.lesson.path}?{query}"


def _serialise_values(
    definitions: Mapping[str, Setting], values: Mapping[str, Any], include_defaults: bool
) -> dict[str, str]:
    return {
        name: s.kind.serialise(values[name])
        for name, s in definitions.items()
        if include_defaults or values[name] != s.default
    }
