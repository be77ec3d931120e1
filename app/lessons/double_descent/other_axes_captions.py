"""Captions, metrics and the question for the other-axes view."""

import numpy as np

from app.formatting import IMPRECISE_LABEL, format_number
from app.lessons.common import descent_captions
from app.state import Captions, Question
from core.experiments.extrema import MIN_BUMP_RATIO, compare_errors

from .other_axes_analysis import Result

MEASURE_DEFINITIONS = {
    "effective": "**Effective parameters** count how strongly a fit's predictions lean on single "
    "labels. Averaging all the labels scores 1, and copying one label scores as many as there are "
    "examples. A fit that magnifies its labels can score far more.",
    "norm": "**The size of the weights** is the square root of the sum of their squares. Large "
    "weights can pull against each other, so that a small change in the inputs moves the "
    "prediction a lot.",
}


def make_metrics(result: Result) -> dict[str, str]:
    width = result.parameters.get_effective_value("width")
    measure, test = map(format_number, result.get_measure_and_error(width))
    return {"Weights": f"{width:,}", result.measure_label: measure, ":orange[Test error]": test}


def describe_turning_point(result: Result) -> str:
    turning_point = result.turning_point
    max_width = result.parameters["max_width"]
    measure_label = result.measure_label.lower()
    if np.isnan(widest_measure := result.get_measure_and_error(max_width)[0]):
        return f"The widest model is {IMPRECISE_LABEL}, so it is not known where the curve ends."
    if not turning_point:
        is_past_threshold = max_width > result.parameters["n_train"]
        reason = "" if is_past_threshold else " No model here is past the threshold."
        return (
            "**Here the curve doesn't double back.** The widest model is about the highest in "
            f"{measure_label}.{reason}"
        )
    change = (
        f"from {format_number(turning_point.value)} down to {format_number(widest_measure)} at "
        f"width {max_width:,}"
    )
    if result.parameters["measure"] == "norm":
        return (
            f"**The curve doubles back.** Past width {turning_point.x:,}, more weights are smaller "
            f"overall. Their size goes {change}."
        )
    return (
        f"**The curve doubles back.** Past width {turning_point.x:,}, more weights make a simpler "
        f"fit: its effective parameters go {change}. So counting weights is a poor measure of how "
        "flexible a fit is."
    )


def describe_branch_gap(result: Result) -> str:
    measure, widest_error = result.get_measure_and_error(result.parameters["max_width"])
    if not result.turning_point:
        return ""
    if (narrow_error := result.interpolate_rising_branch(measure)) is None:
        return (
            "No narrow model on the chart has the same measure as the widest, so the two ways "
            "can't be compared there."
        )
    comparison = (
        f"The widest model has a test error of {format_number(widest_error)}. A narrow one with "
        f"the same measure has about {format_number(narrow_error)}."
    )
    lower_error, higher_error = min(widest_error, narrow_error), max(widest_error, narrow_error)
    if compare_errors(higher_error, MIN_BUMP_RATIO * lower_error) < 0:
        return f"**Here the way back ends close to the way out.** {comparison}"
    return (
        f"**The way back doesn't retrace the way out.** {comparison} So this measure alone doesn't "
        "decide the test error."
    )


def make_captions(result: Result) -> Captions:
    return Captions(
        [
            describe_turning_point(result),
            describe_branch_gap(result),
            MEASURE_DEFINITIONS[result.parameters["measure"]],
        ],
        asides=[descent_captions.describe_aggregation(result.parameters["trials"])],
    )


def make_question(result: Result) -> Question:
    options = "It keeps rising", "It rises, and then falls"
    is_reliable = not np.isnan(result.get_measure_and_error(result.parameters["max_width"])[0])
    descriptions = {
        "effective": "how strongly its predictions lean on single labels",
        "norm": "the overall size of its weights",
    }
    return Question(
        f"A model of these {result.parameters['n_train']} examples grows from 1 weight to "
        f"{result.parameters['max_width']:,}. What happens to "
        f"{descriptions[result.parameters['measure']]}?",
        options,
        options[bool(result.turning_point)] if is_reliable else None,
        describe_turning_point(result),
    )
