"""`Lesson`, the definition of a lesson, and `ParameterValues`, the values of its parameters."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from core.fields import Setting, get_declared_settings
from core.parameter_types import Choice, ParameterType
from core.work.cache import LRUCache

from .activity import Activity
from .content import Captions, Question
from .figure_definition import FigureDefinition, FigureFactory
from .parameters import Parameter, SliderPreview, adapt_parameter
from .script import ReferenceScript


@dataclass(frozen=True, eq=False)
class Lesson[S = Any, R = Any]:
    """The definition of a lesson, with settings class `S` and result type `R`.

    Parameters
    ----------
    path : str
        The page's URL path, and the stem of its script in `pages/`.
    name : str
        The lesson's name in the menu.
    question : str
        The page's title.
    description : str
        One sentence for the home page.
    settings_class : type
        The settings dataclass. Each of its fields becomes a parameter.
    main_controls : tuple of str, or callable
        The parameters whose controls are beside the figure, or a function from `ParameterValues`
        to them. The other controls are under More settings.
    compute_result : callable
        Takes `ParameterValues`, and returns the result.
    figures : tuple of FigureDefinition
        The figures, with the main one first.
    make_captions : callable
        Takes the result, and returns its `Captions`.
    make_question : callable, optional
        Takes the result, and returns the prediction question for `ask=1`.
    make_question_figure : callable, optional
        Takes the result, and returns the figure of the data shown with that question.
    make_table : callable, optional
        Takes the result, and returns the table for the CSV export.
    reference_script : ReferenceScript, optional
        The downloadable Python script.
    estimate_seconds : callable
        Takes `ParameterValues`, and returns the estimated CPU seconds of `compute_result`.
    view_parameters : tuple of Setting
        Parameters that are added to the fields of `settings_class`, or replace them by name.
    slider_previews : tuple of SliderPreview
        The sliders that update their figure during a drag.
    activities : mapping of str to Activity
        The activities that a room can run, by ID.
    equations_markdown : str
        The equations and references.
    defaults : mapping
        Default values, by parameter name, that override the declared ones.
    variant_parameter : str
        The parameter whose value in `defaults` distinguishes the lessons that share a page.
    initial_query : mapping
        The query string of the menu's link, until the visitor has opened the page.
    shares_settings : bool
        Whether values and pins carry to and from other lessons with the same `settings_class`.
        `app.state.history` has the rules.
    is_pin_comparable : callable
        The lesson's pin rule. Takes the current and the pinned `ParameterValues`, and returns
        whether their results can be drawn on the same axes.
    private_cache : LRUCache, optional
        For a lesson on an upload, the cache that replaces the shared ones.
    filter_query : callable
        Takes a query, and returns it without the entries that refer to another table.
    correct_after_action : callable
        Takes the `ParameterValues` before and after an action, and returns the corrected latter.
    correct_before_view : callable
        Takes the `ParameterValues` parsed from the URL and a dictionary that persists for the
        session, and returns the corrected values.
    """

    path: str
    name: str
    question: str
    description: str
    settings_class: type[S]
    main_controls: tuple[str, ...] | Callable[[ParameterValues[S]], tuple[str, ...]]
    compute_result: Callable[[ParameterValues[S]], R]
    figures: tuple[FigureDefinition[R], ...] = ()
    make_captions: Callable[[R], Captions] = lambda _: Captions()
    make_question: Callable[[R], Question] | None = None
    make_question_figure: FigureFactory[R] | None = None
    make_table: Callable[[R], pd.DataFrame] | None = None
    reference_script: ReferenceScript | None = None
    estimate_seconds: Callable[[ParameterValues[S]], float] = lambda _: 0
    view_parameters: tuple[Setting, ...] = ()
    slider_previews: tuple[SliderPreview, ...] = ()
    activities: Mapping[str, Activity] = field(default_factory=dict)
    equations_markdown: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    variant_parameter: str = ""
    initial_query: Mapping[str, str] = field(default_factory=dict)
    shares_settings: bool = True
    is_pin_comparable: Callable[[ParameterValues[S], ParameterValues[S]], bool] = (
        lambda _current, _pinned: True
    )
    private_cache: LRUCache | None = None
    filter_query: Callable[[Mapping[str, str]], Mapping[str, str]] = lambda query: query
    correct_after_action: Callable[[ParameterValues[S], ParameterValues[S]], ParameterValues[S]] = (
        lambda _before, after: after
    )
    correct_before_view: Callable[[ParameterValues[S], dict[Any, Any]], ParameterValues[S]] = (
        lambda parameters, _: parameters
    )

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The definition of every parameter by name, with `defaults` applied."""
        view_definitions = {setting.name: setting for setting in self.view_parameters}
        definitions = get_declared_settings(self.settings_class) | view_definitions
        return {
            name: adapt_parameter(setting, default=self.defaults.get(name, setting.default))
            for name, setting in definitions.items()
        }

    @cached_property
    def settings_field_names(self) -> list[str]:
        return list(get_declared_settings(self.settings_class))

    def find_parameter_names(self, **field_values: object) -> list[str]:
        """Return the names of the parameters that match all of `field_values`.

        Parameters
        ----------
        **field_values
            Required values of the fields of `Parameter`, such as `is_tab=True`.
        """
        matches = self.parameters
        for field_name, value in field_values.items():
            matches = {name: p for name, p in matches.items() if getattr(p, field_name) == value}
        return list(matches)

    @cached_property
    def display_parameter_names(self) -> set[str]:
        """The parameters that select what is drawn, and don't affect the result."""
        return {
            *self.find_parameter_names(is_tab=True),
            *self.find_parameter_names(display_only=True),
        }

    @property
    def key(self) -> str:
        """An ID that is unique even among the lessons that share a page."""
        return "-".join([self.path, str(self.defaults.get(self.variant_parameter, ""))])

    @property
    def page_file(self) -> str:
        return f"pages/{self.path}.py"

    def list_names_except(self, names: Container[str]) -> tuple[str, ...]:
        """Return all parameter names but `names`. As `PageState.hide`, it leaves only `names`."""
        return tuple(name for name in self.parameters if name not in names)

    def make_parameters(self, **overrides: object) -> ParameterValues[S]:
        """Return the default values, with `overrides` applied.

        Parameters
        ----------
        **overrides
            Values by parameter name. An unknown name raises KeyError.
        """
        defaults = {name: definition.default for name, definition in self.parameters.items()}
        return ParameterValues(self, defaults).replace(**overrides)


@dataclass(frozen=True)
class ParameterValues[S = Any]:
    """An immutable value for each parameter of a lesson, indexed by name.

    Parameters
    ----------
    lesson : Lesson
        The lesson that defines the parameters.
    values : dict
        The value of each parameter, by name.
    """

    lesson: Lesson[S]
    values: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    @cached_property
    def settings(self) -> S:
        """The instance of `lesson.settings_class` with these values."""
        return self.lesson.settings_class(**self.select(self.lesson.settings_field_names))

    @cached_property
    def estimated_seconds(self) -> float:
        """The estimated CPU seconds of `lesson.compute_result`."""
        return self.lesson.estimate_seconds(self)

    @cached_property
    def active_names(self) -> list[str]:
        """The parameters that have an effect at these values."""
        return [name for name, setting in self.lesson.parameters.items() if setting.is_active(self)]

    @property
    def main_controls(self) -> tuple[str, ...]:
        controls = self.lesson.main_controls
        return controls(self) if callable(controls) else controls

    @property
    def result_parameter_names(self) -> list[str]:
        """The active parameters that affect the result, and not only its display."""
        return [
            name for name in self.active_names if name not in self.lesson.display_parameter_names
        ]

    def select(self, names: Iterable[str]) -> dict[str, Any]:
        """Return the values of the parameters in `names`, by name."""
        return {name: self[name] for name in names}

    def find_names_with_role(self, role: str) -> list[str]:
        """Return the names of the active parameters whose `Setting.role` is `role`."""
        return [name for name in self.active_names if self.lesson.parameters[name].role == role]

    @property
    def remaining_steps(self) -> dict[str, list[str]]:
        """The options after the current one, for each "step" parameter that has any."""
        steps = {}
        for name in self.find_names_with_role("step"):
            parameter_type = self.lesson.parameters[name].kind
            assert isinstance(parameter_type, Choice)
            options = list(parameter_type.labels)
            steps[name] = options[options.index(self[name]) + 1 :]
        return {name: later_steps for name, later_steps in steps.items() if later_steps}

    def replace(self, **overrides: object) -> ParameterValues[S]:
        """Return a copy with `overrides`, by name. An unknown name raises KeyError."""
        if unknown_names := overrides.keys() - self.values.keys():
            raise KeyError(f"{self.lesson.path} has no setting {', '.join(unknown_names)}")
        return ParameterValues(self.lesson, self.values | overrides)

    def get_type_and_value(self, name: str) -> tuple[ParameterType, Any]:
        """Return the type and value of parameter `name`, after `Parameter.narrow_type`."""
        setting = self.lesson.parameters[name]
        return setting.narrow_type(self) if setting.narrow_type else (setting.kind, self[name])

    def get_effective_value(self, name: str) -> Any:
        """Return the value of parameter `name`, after `Parameter.narrow_type`."""
        return self.get_type_and_value(name)[1]

    def format_value(self, name: str) -> str:
        """Return the effective value of parameter `name`, formatted for display."""
        parameter_type, value = self.get_type_and_value(name)
        return parameter_type.format_value(value)

    def describe_values(self, names: Iterable[str]) -> list[str]:
        """Return "label: value" for each parameter in `names`."""
        return [
            f"{self.lesson.parameters[name].label}: {self.format_value(name)}" for name in names
        ]
