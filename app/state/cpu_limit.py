"""Check parameter values against the CPU limit of one view, and reduce them to meet it."""

from bisect import bisect_right
from collections.abc import Mapping

from core.escaping import format_list
from core.parameter_types import Range
from core.work.cost import MAX_CPU_SECONDS

from .lesson import ParameterValues

MAX_ESTIMATE_SECONDS = 0.2  # The CPU time above which a slider preview uses a reduced estimate.


def exceeds_cpu_limit(parameters: ParameterValues) -> bool:
    return parameters.estimated_seconds > MAX_CPU_SECONDS


def compute_remaining_seconds(current: ParameterValues, pinned: ParameterValues | None) -> float:
    """Return `MAX_CPU_SECONDS` minus the cost of `current` and `pinned`. It can be negative.

    `pinned` costs nothing if it differs only in parameters that need no refit.
    """
    lesson = current.lesson
    previewed = {preview.name for preview in lesson.slider_previews if not preview.needs_refit}
    refit_names = current.values.keys() - previewed - lesson.display_parameter_names
    remaining_seconds = MAX_CPU_SECONDS - current.estimated_seconds
    if pinned and any(current[name] != pinned[name] for name in refit_names):
        return remaining_seconds - pinned.estimated_seconds
    return remaining_seconds


def clamp_to_cpu_limit(parameters: ParameterValues) -> ParameterValues:
    """Reduce the repetitions, and then the sizes, until `parameters` is within the CPU limit."""
    for name in _list_size_parameters(parameters) if exceeds_cpu_limit(parameters) else ():
        if exceeds_cpu_limit(parameters):
            values, allowed_count = _find_lower_values(parameters, name)
            if values:
                parameters = parameters.replace(**{name: values[max(allowed_count - 1, 0)]})
    return parameters


def reduce_for_estimate(parameters: ParameterValues, limits: Mapping[str, int]) -> ParameterValues:
    """Cap `parameters` at `limits`. If still over `MAX_ESTIMATE_SECONDS`, use one repetition."""
    reduced = parameters.replace(
        **{n: min(parameters[n], limits[n]) for n in limits.keys() & parameters.active_names}
    )
    single_repetition = dict.fromkeys(reduced.find_names_with_role("repetitions"), 1)
    return (
        reduced.replace(**single_repetition)
        if reduced.estimated_seconds > MAX_ESTIMATE_SECONDS
        else reduced
    )


def suggest_reductions(parameters: ParameterValues) -> dict[str, int]:
    """Return the largest value within the CPU limit, for each size that alone can meet it."""
    candidates = {
        name: _find_lower_values(parameters, name) for name in _list_size_parameters(parameters)
    }
    return {
        name: values[allowed_count - 1]
        for name, (values, allowed_count) in candidates.items()
        if allowed_count
    }


def _list_size_parameters(parameters: ParameterValues) -> list[str]:
    return parameters.find_names_with_role("repetitions") + parameters.find_names_with_role("size")


def _find_lower_values(parameters: ParameterValues, name: str) -> tuple[range, int]:
    """Return the values of `name` below its current one, and how many are within the limit."""
    parameter_type = parameters.lesson.parameters[name].kind
    assert isinstance(parameter_type, Range)
    values = range(int(parameter_type.low), parameters[name], int(parameter_type.step))
    return values, bisect_right(
        values, False, key=lambda v: exceeds_cpu_limit(parameters.replace(**{name: v}))
    )


def explain_cpu_limit(parameters: ParameterValues) -> str:
    """Return the Markdown warning for `parameters` over the limit, with suggested reductions."""
    labels = {
        name: f"**{parameters.lesson.parameters[name].label}**"
        for name in _list_size_parameters(parameters)
    }
    options = [
        f"{labels[name]} to {value:,}" for name, value in suggest_reductions(parameters).items()
    ]
    return (
        f"These settings would take about {parameters.estimated_seconds:,.0f} seconds of "
        f"computing, and the limit is {MAX_CPU_SECONDS:.0f}. "
        f"Lower {format_list(options, 'or') or format_list(list(labels.values()))}."
    )
