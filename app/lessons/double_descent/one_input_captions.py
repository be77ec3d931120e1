"""Captions, metrics and the question for the one-input view."""

import numpy as np

from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    format_count,
    format_error,
    format_number,
    format_ratio,
)
from app.state import Captions, Question
from core.experiments.extrema import find_minimum
from core.experiments.one_input import MAX_WIDTH

from .captions import (
    BENIGN_OVERFITTING_TEXT,
    IMPLICIT_BIAS_TEXT,
    MODEL_FAMILY_NOTE,
    TERMINOLOGY_NOTE,
)
from .one_input_analysis import FitCategory, Result

# From this many points on, their spacing is below half the wavelength of nearly every feature.
MIN_DENSE_POINT_COUNT = 20
# Maps each category to its verdict and a sentence that explains it.
FIT_DESCRIPTIONS: dict[FitCategory, tuple[str, str]] = {
    "unknown": (UNKNOWN_LABEL, f"This fit is {IMPRECISE_LABEL}."),
    "exact": ("Very close", "It lies almost exactly on the true pattern."),
    "right": ("About right", "It follows the pattern without passing through every point."),
    "lucky": ("About right", "It passes through every point, and stays close to the pattern."),
    "recovered": (
        "Recovered",
        "It passes through every point, and yet stays close to the pattern. Spare waves let it "
        "choose a gentler way through.",
    ),
    "wild": ("Wild", "It swings far from the pattern in order to fit the points."),
    "wiggly": ("Wiggly", "It passes through every point, but strays from the pattern."),
    "noisy": ("Wiggly", "The noise in the points pulls it off the pattern."),
    "loose": ("Wiggly", "It gets near the points, but strays from the pattern between them."),
    "stiff": ("Too stiff", "These few waves can't make the pattern."),
}


def make_metrics(result: Result) -> dict[str, str]:
    return {
        ":blue[Training error]": format_error(
            result.get_error("train"), result.curves.guess / 1000
        ),
        ":orange[Test error]": format_number(result.get_error("test")),
        "Verdict": FIT_DESCRIPTIONS[result.fit_category][0],
    }


def describe_fit(result: Result) -> str:
    wave_count_text = format_count(len(result.weights), "wave")
    _, explanation = FIT_DESCRIPTIONS[result.fit_category]
    return f"**{wave_count_text} for {len(result.labels)} points.** {explanation}"


def explain_wide_fit(result: Result) -> str:
    """Explain why an overparameterised fit generalises, or why none does."""
    test = result.curves.test
    point_count = len(result.labels)
    has_noise = bool(result.parameters["noise"])
    if result.fit_category == "recovered":
        return (
            f"{IMPLICIT_BIAS_TEXT} {BENIGN_OVERFITTING_TEXT}" if has_noise else IMPLICIT_BIAS_TEXT
        )
    best_interpolating = find_minimum(test, test.x >= point_count)
    never_recovers = (
        test.reliable[-1]
        and best_interpolating
        and best_interpolating.value > result.curves.guess / 2
    )
    if (
        never_recovers
        and has_noise
        and MIN_DENSE_POINT_COUNT <= point_count <= len(result.weights)
        and result.fit_category != "unknown"
    ):
        return (
            f"**With these {point_count} points, even {MAX_WIDTH} waves don't calm it.** To catch "
            "the noise in points this close together it needs very short waves, and it has almost "
            "none. So it pits longer waves against each other with huge weights."
        )
    return ""


def describe_alternative_fit(result: Result) -> str:
    if result.alternative_weights is None:
        return (
            "Another perfect fit needs more waves than points."
            if result.parameters["other"]
            else ""
        )
    x, label_components = result.sample.test
    labels = np.array([1, result.parameters["noise"]]) @ label_components
    test_error = np.mean((result.predict(result.alternative_weights, x) - labels) ** 2)
    norm_ratio = format_ratio(
        float(np.linalg.norm(result.alternative_weights)), float(np.linalg.norm(result.weights))
    )
    return (
        f"**The red curve passes through every point too.** Its weights are {norm_ratio} larger, "
        f"and its test error is {format_number(test_error)}. The violet one is the smallest-norm "
        "fit."
    )


def make_captions(result: Result) -> Captions:
    return Captions(
        [describe_fit(result), explain_wide_fit(result), describe_alternative_fit(result)],
        asides=[TERMINOLOGY_NOTE, MODEL_FAMILY_NOTE],
    )


def make_question(result: Result) -> Question:
    point_count, test = len(result.labels), result.curves.test
    options = f"The one made of {point_count} waves", f"The one made of {MAX_WIDTH} waves"
    threshold_error, widest_error = test.median[[point_count - 1, -1]]
    return Question(
        f"Two curves pass through all {point_count} of these points. Which predicts new points "
        "better?",
        options,
        options[bool(widest_error < threshold_error)]
        if test.reliable[[point_count - 1, -1]].all()
        else None,
        f"Test error is {format_number(threshold_error)} with {point_count} waves, and "
        f"{format_number(widest_error)} with {MAX_WIDTH}.",
    )
