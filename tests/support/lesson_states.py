"""Lessons, boundary values and Hypothesis strategies for parameters and query strings."""

from hypothesis import settings
from hypothesis import strategies as st

from app.lessons.choosing_a_model.table_variant import (
    get_or_create_table_lesson,
    make_source_parameters,
)
from app.state import PageState
from app.state.cpu_limit import exceeds_cpu_limit
from core.edits import Edit, EditList
from core.parameter_types import Choice, ListOf, LogRange, Range
from core.plane_edits import PlaneEditList

from .lesson_variants import _SOURCES

SMALL_SIZES = {"trials": 2, "n_test": 100, "max_width": 60, "n_train": 30, "width": 30}
INVALID_VALUES = ["", "nan", "-1", "1e999", "<b>", "0,0,0,0,0", "١", " 7 ", "1_0", "9" * 5000]


def has_result(parameters):
    """Return False if the page refuses `parameters`, for their CPU cost or their table columns."""
    for source in _SOURCES:
        if parameters.lesson is source.lesson and source.get_validation_error(parameters):
            return False
        if parameters.lesson is get_or_create_table_lesson(source) and source.get_validation_error(
            make_source_parameters(source, parameters)
        ):
            return False
    return not exceeds_cpu_limit(parameters)


def make_small_parameters(lesson, sizes=SMALL_SIZES):
    """Return the defaults, with each parameter in `sizes` at its nearest valid value to that."""
    if lesson.path == "neural_network":  # Each trial takes seconds.
        sizes = sizes | {"trials": 1, "n_train": 250}
    kinds = {name: item.kind for name, item in lesson.parameters.items() if name in sizes}
    return lesson.make_parameters(
        **{
            name: kind.snap_value(min(max(sizes[name], kind.low), kind.high))
            for name, kind in kinds.items()
        }
    )


def list_tab_variants(parameters):
    """Return a copy of `parameters` for each tab that stays within their lesson."""
    lesson = parameters.lesson
    return [
        parameters.replace(**{name: value})
        for name in lesson.find_parameter_names(is_tab=True)
        if name != lesson.variant_parameter
        for value in parameters.get_type_and_value(name)[0].labels
    ] or [parameters]


def get_free_parameters(lesson):
    """Return the parameter definitions by name, except the one that selects the variant."""
    return {
        name: item for name, item in lesson.parameters.items() if name != lesson.variant_parameter
    }


def list_boundary_values(kind):
    """Return the extreme values of the parameter type `kind`, or all values if it has few."""
    match kind:
        case Range():
            return [kind.low, kind.high]
        case LogRange():
            return [*kind.slider_positions[:2], kind.slider_positions[-1]]
        case Choice():
            return list(kind.labels)
        case EditList():
            return [(), (Edit(1, None, 2.0), Edit(2, None, None), Edit(0, 0.3, -1.0))]
        case PlaneEditList():
            return [(), kind.parse("1~0.5~-1~,2,3~~~1,10001~0.3~0.3~0")]
        case ListOf():
            items = list_boundary_values(kind.item_type)
            lengths = kind.min_length, kind.max_length
            return [(item,) * length for item, length in zip(items, lengths, strict=False)]
    return [False, True]


def get_profile_scale():
    """Return the active Hypothesis profile's `max_examples` relative to the quick profile's."""
    profile = settings.get_profile(settings.get_current_profile_name())
    return profile.max_examples / settings.get_profile("quick").max_examples


def limit_examples(quick_count):
    """Return Hypothesis settings for `quick_count` examples, scaled up with the active profile."""
    return settings(max_examples=max(round(quick_count * get_profile_scale()), 1))


def make_value_strategy(kind):
    """Return a strategy for valid values of the parameter type `kind`."""
    match kind:
        case ListOf():
            items = make_value_strategy(kind.item_type)
            max_length = min(kind.max_length, 4)
            return st.lists(items, min_size=kind.min_length, max_size=max_length).map(tuple)
        case Range(use_number_input=True):
            return st.integers(kind.low, kind.high)
        case Range():
            # The fourth power favours small, cheap sizes. Above 100 percent gives `kind.high`.
            fractions = st.integers(0, 107).map(lambda percent: min(percent / 100, 1) ** 4)
            return fractions.map(lambda f: kind.snap_value(kind.low + f * (kind.high - kind.low)))
        case LogRange(allows_zero=True):
            return st.just(0.0) | st.sampled_from(kind.slider_positions)
        case LogRange():
            return st.sampled_from(kind.slider_positions)
    return st.sampled_from(list_boundary_values(kind))


def make_parameter_strategy(name, kind, max_trials=3):
    """Return a strategy for one parameter. `trials` is capped at `max_trials`, or its minimum."""
    if name == "trials":
        return st.integers(kind.low, max(kind.low, max_trials))
    return make_value_strategy(kind)


def make_parameters_strategy(lesson, max_trials=3):
    """Return a strategy for the `ParameterValues` of `lesson`."""
    strategies = {
        name: make_parameter_strategy(name, item.kind, max_trials)
        for name, item in get_free_parameters(lesson).items()
    }
    return st.fixed_dictionaries(strategies).map(lambda values: lesson.make_parameters(**values))


@st.composite
def make_query_strategy(draw, lesson):
    """Generate a query. About 1/4 have a pin, 1/5 have `ask`, and 1/3 have an invalid value.

    The estimated CPU time of its parameters is capped in proportion to the profile's scale.
    """

    def draw_one_in(count):
        return draw(st.integers(1, count)) == count

    def is_cheap(candidate):  # A refusal is cheap too.
        return candidate.estimated_seconds <= max_seconds or exceeds_cpu_limit(candidate)

    is_network = lesson.path == "neural_network"
    max_seconds = get_profile_scale() * (make_small_parameters(lesson).estimated_seconds + 0.05)
    parameters = make_parameters_strategy(lesson, 1 if is_network else 3).filter(is_cheap)
    current = draw(parameters)
    pin = draw(parameters) if draw_one_in(4) else None
    query = PageState(current, pin, ask=draw_one_in(5)).to_query()
    if draw_one_in(3):
        names = [*sorted(get_free_parameters(lesson).keys() - {"trials"}), "pin", "hide"]
        query[draw(st.sampled_from(names))] = draw(st.sampled_from(INVALID_VALUES))
    return query
