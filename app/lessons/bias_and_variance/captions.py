"""Captions, metrics and the prediction question for the bias-variance decomposition."""

import numpy as np

from app.formatting import (
    IMPRECISE_LABEL,
    format_count,
    format_error,
    format_number,
    format_ratio,
    format_short_number,
)
from app.state import Captions, Question
from core.experiments.extrema import is_tiny_error

from .analysis import Result

MATHS = r"""
With true pattern $f$, noise of size $\sigma$ and fitted curve $\hat f$, the expected squared miss
at $x$ is

$$\big(\mathbb E \hat f(x) - f(x)\big)^2 + \operatorname{Var} \hat f(x) + \sigma^2.$$

A fit is linear in its labels, $\hat f(x) = h(x) \cdot y$. So the average fit is the fit to clean
labels, and the variance is $\sigma^2 \lVert h(x) \rVert^2$. Both are averaged over 1,000 values of
$x$. The chart follows figure 2.12 of James, Witten, Hastie and Tibshirani, *An Introduction to
Statistical Learning*.
"""
DEFINITIONS = (
    "Bias is how far the :green[long-run average] of the fits is from the true pattern. Variance "
    "is how much a :violet[single fit] changes when the same x values get new noise."
)
MSE_NOTE = (
    "The average squared miss is called MSE, and lesson 1 showed its square root. The numbers here "
    "are exact: they cover every sample that could be drawn at these x values, so drawing one more "
    "doesn't change them. Samples at other x values would differ more, even with no noise."
)
COMPONENT_DESCRIPTIONS = {
    "bias_squared": "**Most of the error is bias.** The curves miss together: even their average "
    "is off the true pattern.",
    "variance": "**Most of the error is variance.** Each curve follows its own sample's noise, so "
    "each misses in its own way.",
    "noise": "**Most of the error is noise** in the new labels, which no curve can predict.",
    None: "**No one part makes most of the error.**",
}
QUESTION_OPTIONS = {
    "bias_squared": "The curves all miss in the same way",
    "variance": "Each curve misses in its own way",
}


def make_metrics(result: Result) -> dict[str, str]:
    labels = ":green[Bias²]", ":violet[Variance]", "Noise²", ":orange[Their sum]"
    values = (format_mse(result, value) for value in result.current_errors.values())
    return dict(zip(labels, values, strict=True))


def format_mse(result: Result, mse: float) -> str:
    negligible_mse = 1e-6 * result.baseline_mse  # A ratio of 1e-3 in RMSE.
    text = format_error(mse, negligible_mse)
    return "almost 0" if text != "0" and mse < negligible_mse else text


def summarise_errors(result: Result) -> str:
    if not result.samples.reliable:
        return f"Degree {result.parameters['degree']} is {IMPRECISE_LABEL}."
    bias, variance, noise, total = make_metrics(result).values()
    return f"Bias² {bias}, variance {variance} and noise² {noise} add up to {total}."


def describe_dominant_component(result: Result) -> str:
    if np.isnan(result.current_errors["total"]):
        return (
            f"**Degree {result.parameters['degree']} is {IMPRECISE_LABEL},** so it is not judged."
        )
    if format_mse(result, result.current_errors["total"]) == "0":
        return "**Nothing misses.** The labels have no noise, and the curve can match the pattern."
    if result.is_tiny:
        return "**Hardly anything misses.** The curves lie almost exactly on the true pattern."
    if result.dominant_component == "bias_squared" and not result.parameters["noise"]:
        return "**All of the error is bias.** With no noise, every sample gives this same curve."
    return COMPONENT_DESCRIPTIONS[result.dominant_component]


def describe_tradeoff(result: Result) -> str:
    sweep_parameter, sweep, best_index = result.parameters["along"], result.sweep, result.best_index
    if not sweep["reliable"][best_index] or result.is_tiny:
        return ""
    best_text = format_short_number(sweep[sweep_parameter][best_index])
    best_text = (
        f"at degree {best_text}"
        if sweep_parameter == "degree"
        else f"with regularisation {best_text}"
    )
    text = (
        "Here misses are squared, unlike in lesson 1, so that the parts add up. Over many years "
        f"their sum is lowest {best_text}, though one year's luck can favour another."
    )
    if result.current_errors["total"] > 1.25 * sweep["total"][best_index]:
        differences = [
            f"{'less' if sweep[name][best_index] < result.current_errors[name] else 'more'} {word}"
            for name, word in (("bias_squared", "bias"), ("variance", "variance"))
            if format_mse(result, sweep[name][best_index])
            != format_mse(result, result.current_errors[name])
        ]
        text += f" That curve has {' and '.join(differences)} than yours." if differences else ""
    return text


def describe_ridge_extremes(result: Result) -> str:
    if result.parameters["along"] != "ridge" or not result.sweep["reliable"].all():
        return ""
    bias, variance = (
        " to ".join(format_mse(result, end) for end in result.sweep[name][[0, -1]])
        for name in ("bias_squared", "variance")
    )
    return f"From left to right, variance goes from {variance}, and bias² from {bias}."


def explain_threshold(result: Result) -> str:
    threshold, components = len(result.samples.x) - 1, result.by_degree
    if result.parameters["degree"] <= threshold or not components["reliable"][threshold]:
        return ""
    threshold_variance = float(components["variance"][threshold])
    current_variance = result.current_errors["variance"]
    is_negligible = is_tiny_error(threshold_variance, result.baseline_mse)
    if threshold_variance > 2 * current_variance and not is_negligible:
        return (
            f"Degree {threshold} has one weight for each point, and a variance of "
            f"{format_number(threshold_variance)}, which is "
            f"{format_ratio(threshold_variance, current_variance)} higher than here. So variance "
            "can fall again as a model grows. That is double descent, the second part of this "
            "course."
        )
    return ""


def make_question(result: Result) -> Question:
    bias, variance = result.current_errors["bias_squared"], result.current_errors["variance"]
    larger_component = "bias_squared" if bias > variance else "variance"
    is_clear = max(bias, variance) > 1.25 * min(bias, variance)
    return Question(
        f"These {format_count(len(result.samples.x), 'point')} are measured again every year, "
        f"each time with new noise. A curve of degree {result.parameters['degree']} is fitted each "
        "time. Which is the bigger problem?",
        tuple(QUESTION_OPTIONS.values()),
        QUESTION_OPTIONS[larger_component]
        if is_clear and not is_tiny_error(max(bias, variance), result.baseline_mse)
        else None,
        summarise_errors(result),
    )


def make_captions(result: Result) -> Captions:
    return Captions(
        [
            describe_dominant_component(result),
            DEFINITIONS,
            explain_threshold(result) or describe_tradeoff(result),
        ],
        asides=[describe_ridge_extremes(result), MSE_NOTE],
    )
