"""Parameter definitions: where a setting's control appears, and how its slider previews."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from core.fields import Setting
from core.parameter_types import Boolean, LogRange, ParameterType, Range

if TYPE_CHECKING:
    from .lesson import ParameterValues

type Condition = Callable[[ParameterValues], bool]


@dataclass(frozen=True)
class Parameter(Setting):
    """A `Setting` with its behaviour on the page. A plain `Setting` gets the defaults below.

    Parameters
    ----------
    is_tab : bool
        Whether it selects a view. It is then rendered as tabs above the figure.
    figure_id : str
        The ID of the only figure that it affects. Its control is beside that secondary figure.
    display_only : bool
        Whether it affects the display but not the result, so that the pin uses its current value.
        A tab is always treated this way.
    scope : {"view", "sample", "data"}
        New sample resets a "sample" parameter, and Reset preserves a "data" parameter. Only a
        "view" parameter has a widget.
    is_active : callable
        Takes `ParameterValues`, and returns whether the parameter has an effect, and so a widget.
    prelude_step : str
        With the role "step", a value that shows too little by itself. At that value, Next is
        offered even if the control is hidden.
    narrow_type : callable, optional
        Takes `ParameterValues`, and returns the type and value as other parameters restrict them.
    is_pointer_mode : bool
        Whether it selects what a tap on the points does. Its control is then above the figure,
        while the points are editable.
    apply_edit : callable, optional
        With the role "points", takes `ParameterValues` and the `point`, `x`, `y` and flags of a
        drag or tap, and returns the parameter's new value.
    """

    is_tab: bool = False
    figure_id: str = ""
    display_only: bool = False
    scope: Literal["view", "sample", "data"] = "view"
    is_active: Condition = lambda _: True
    prelude_step: str = ""
    narrow_type: Callable[[ParameterValues], tuple[ParameterType, Any]] | None = None
    is_pointer_mode: bool = False
    apply_edit: Callable[..., tuple[object, ...]] | None = None


def adapt_parameter(setting: Setting, **overrides: Any) -> Parameter:
    """Return a copy of `setting` as a `Parameter`.

    Parameters
    ----------
    setting : Setting
        The definition to copy. It may already be a `Parameter`.
    **overrides
        New values for fields of `Parameter`.
    """
    return replace(Parameter(**vars(setting)), **overrides)


def restrict_parameters(condition: Condition, *settings: Setting) -> tuple[Parameter, ...]:
    """Return copies of `settings` that are active only while `condition` is true.

    Parameters
    ----------
    condition : callable
        The `is_active` of each copy.
    *settings : Setting
        The definitions to copy.
    """
    return tuple(adapt_parameter(setting, is_active=condition) for setting in settings)


def make_display_switch(name: str, label: str, help: str, **options: Any) -> Parameter:
    """Return a Boolean, display-only parameter whose default is False.

    Parameters
    ----------
    name : str
        The parameter's name, which is also its query key.
    label, help : str
        The toggle's label and tooltip.
    **options
        Other fields of `Parameter`.
    """
    return Parameter(name, label, False, Boolean(), help, display_only=True, **options)


@dataclass(frozen=True)
class SliderPreview:
    """A slider whose figure and metrics update during a drag, from precomputed frames.

    Parameters
    ----------
    name : str
        The name of the slider's parameter.
    list_values : callable
        Takes `ParameterValues`, and returns the slider values at which to compute frames. Each
        frame costs one `compute_result` and one figure, so 10 to 30 values is typical.
    interpolate : bool
        Whether the browser may interpolate between frames. The figure must change smoothly.
    has_play_button : bool
        Whether the slider has a Play button.
    play_until : str
        The parameter at whose value Play stops. By default it stops at the slider's end.
    is_active : callable
        Takes `ParameterValues`, and returns whether the preview is enabled.
    estimate_limits : mapping of str to int, optional
        Set this if each frame needs a slow refit. Frames are then estimates, computed with these
        maximum values, by parameter name.
    """

    name: str
    list_values: Callable[[ParameterValues], Iterable[float]]
    interpolate: bool = False
    has_play_button: bool = False
    play_until: str = ""
    is_active: Condition = lambda _: True
    estimate_limits: Mapping[str, int] | None = None

    @property
    def needs_refit(self) -> bool:
        return self.estimate_limits is not None


def make_stop_sampler(name: str, max_count: int = 30) -> Callable[[ParameterValues], list[float]]:
    """Return a `SliderPreview.list_values` that samples a slider's positions evenly.

    Parameters
    ----------
    name : str
        The name of a parameter whose type is `Range` or `LogRange`.
    max_count : int
        The maximum number of positions to return.
    """

    def sample_stops(parameters: ParameterValues) -> list[float]:
        parameter_type = parameters.get_type_and_value(name)[0]
        assert isinstance(parameter_type, Range | LogRange)
        positions = parameter_type.slider_positions
        indices = np.linspace(0, len(positions) - 1, max_count).round().astype(int)
        return [positions[index] for index in np.unique(indices)]

    return sample_stops
