"""Captions, the weight table and the prediction question for a polynomial fit."""

import pandas as pd

from app.formatting import (
    IMPRECISE_LABEL,
    format_count,
    format_error,
    format_number,
    format_ratio,
    format_superscript,
    mark_instruction,
)
from app.lessons.common import polynomial_analysis, polynomial_captions
from app.lessons.common.polynomial_analysis import Result
from app.lessons.common.polynomial_captions import describe_verdict, format_errors
from app.state import Captions, Question
from core.experiments.extrema import compare_errors, compare_with_baseline
from core.experiments.polynomial import PolynomialResult, compute_zero_threshold

from . import analysis
from .analysis import find_closest_degree

MATHS = r"""
With $u = 2x - 1$, the curve of degree $d$ is $f(x) = w_0 + w_1 u + \dots + w_d u^d$. Its weights
minimise

$$\frac1n \sum_{i=1}^n \big(f(x_i) - y_i\big)^2 + \lambda\,(w_1^2 + \dots + w_d^2),$$

where $\lambda$ is the regularisation. RMSE is the square root of the first term, over the training
or the validation points. The example follows chapter 1 of Bishop, *Pattern Recognition and Machine
Learning*.
"""
STEP_INTRODUCTIONS = {
    "points": "Each :blue[point] is a temperature, measured between January (0) and "
    "December (1). What pattern do you see?",
    "curve": "The computer draws the :violet[curve] closest to the points. Its degree is how bendy "
    "it may be." + mark_instruction("degree", " Move **Degree**."),
    "new": "The :orange[hollow points] were measured the next year, and the curve never saw them. "
    "Which degree suits them?",
    "errors": "A curve learns from the :blue[training points], and is judged on next year's "
    ":orange[validation points]." + mark_instruction("degree", " Move **Degree**."),
}
EDITING_HELP = (
    "Drag a blue point up or down, and watch the curve. With a finger, hold the point first. "
    "Click the chart to add a point, or click a point to remove it."
)
NOISE_FLOOR_NOTE = (
    "The level marked “Noise alone” is the typical miss of the true pattern itself. A curve can "
    "beat it on new points only by luck. RMSE is the technical name for a typical miss."
)
LANGUAGE_MODELS_NOTE = (
    "Language models can overfit too, by memorising their training text. So labs judge them on "
    "text that they never trained on."
)


def describe_early_step(result: Result) -> list[str]:
    """Return the paragraphs for steps 1 to 3, using only the terms introduced up to that step."""
    fits, (train, validation) = result.fits, format_errors(result.fits)
    if result.parameters["show"] == "points":
        point_count_text = format_count(len(fits.train[0]), "point")
        return [
            f"**These {point_count_text} are all that the computer knows.** "
            "From them, it must predict the temperature at any time of year.",
            "The number to predict is called the label. A measurement is usually a little off, by "
            "chance, and that is called noise."
            + mark_instruction("noise", " Move **Label noise** to see the pattern come and go."),
        ]
    if not fits.reliable:
        return [describe_verdict(result)]
    if result.parameters["show"] == "curve":
        return [
            f"**This curve typically misses its points by {train}.** That is its training error, "
            "because these are the points that it was trained on.",
            "Degree 1 is a straight line, and each step up allows one more bend. Is the curve with "
            "the smallest training error the one that you would trust next year?",
        ]
    errors_text = (
        f"**This curve typically misses the new points by {validation}.** That is its validation "
        f"error. Its training error, on the points that it learned from, is {train}."
    )
    if analysis.exceeds_y_limits(fits):
        errors_text += " It even leaves the chart."
    definition_text = "A curve that also fits new points is said to generalise."
    if result.parameters["truth"]:
        definition_text += " The dashed line is the true pattern, which real data never shows you."
    return [errors_text, definition_text]


def explain_verdict(result: Result) -> str:
    """Explain the cause of the verdict, and introduce its technical term."""
    fits, fit, better_fit = result.fits, result.judgement.fit, result.judgement.better_fit
    if not fits.reliable:
        return ""
    if not better_fit:
        baseline_mse = fits.validation_by_degree[0] ** 2
        if compare_with_baseline(fit.validation_rmse**2, baseline_mse) != "beats":
            return "Even so, it does little or no better than a flat line on the new points."
        if analysis.exceeds_y_limits(fits):
            return "It does leave the chart, but in a stretch with few validation points to notice."
        return "It generalises: what it learned from the training points holds for new ones too."
    if result.judgement.verdict == "too simple":
        is_over_regularised = better_fit.ridge < fit.ridge and better_fit.degree <= fit.degree
        cause = "Regularisation holds it back" if is_over_regularised else "It is too stiff"
        return f"{cause}, so it can't follow the pattern. That is called underfitting."
    rounding_floor = compute_zero_threshold(fits.train_by_degree)
    if compare_errors(fit.train_rmse, better_fit.train_rmse, rounding_floor) >= 0:
        cause = "It strays from the pattern where it has few training points to hold it"
    elif analysis.is_error_caused_by_noise(result):
        cause = "It hugs the training points so closely that it has learned their noise"
    else:
        cause = "It hugs the training points, and swings away from the pattern elsewhere"
    return f"{cause}. So it fails to generalise to new points, and that is called overfitting."


def explain_threshold(result: Result) -> str:
    fits, judgement = result.fits, result.judgement
    threshold = fits.threshold
    if judgement.fit.ridge or fits.degree < threshold or not fits.reliable:
        return ""
    text = (
        f"Degree {threshold} is the interpolation threshold: just enough weights to pass through "
        "every point."
    )
    if fits.degree == threshold:
        return text
    text += " Past it many curves can, and the smallest-norm one is shown."
    if not fits.reliable_by_degree[threshold] or fits.best_degree >= threshold:
        return text
    threshold_rmse, current_rmse = float(fits.validation_by_degree[threshold]), fits.validation_rmse
    rmse_text = format_error(threshold_rmse, fits.validation_by_degree[0])
    threshold_text = f" Validation error is {rmse_text} at the threshold"
    if judgement.verdict == "recovered":
        has_descended = threshold_rmse > polynomial_analysis.MILD_OVERFIT_ERROR_RATIO * current_rmse
        return (
            text
            + threshold_text
            + (
                ", so this is a second descent, which the later lessons are about."
                if has_descended
                else "."
            )
            + " Whether a curve recovers depends on its basis and on where the points lie."
        )
    if judgement.verdict == "about right":
        return text + threshold_text + "."
    return text + threshold_text + ", and this fit has not recovered."


def describe_best_degree(fits: PolynomialResult, closest_degree: int) -> str:
    if closest_degree == fits.best_degree:
        return (
            f"The best degree on this chart, {closest_degree}, is also the closest to the true "
            "pattern, which real data never shows you."
        )
    return (
        f"Degree {fits.best_degree} wins on these {len(fits.validation[0])} validation points "
        f"partly by luck. Against the true pattern, degree {closest_degree} is best."
    )


def format_term(term_index: int, basis: str) -> str:
    if term_index == 0:
        return "the constant"
    if basis == "legendre":
        return f"Legendre curve {term_index}"
    return "u" + (format_superscript(term_index) if term_index > 1 else "")


def make_weight_table(result: Result) -> pd.DataFrame:
    fits = result.fits
    terms = [format_term(term_index, fits.basis) for term_index in range(fits.degree + 1)]
    return pd.DataFrame({"Shape": terms, "Weight": [format_number(w, 4) for w in fits.weights]})


def describe_largest_weight(fits: PolynomialResult) -> str:
    if not fits.reliable:
        return f"These weights are {IMPRECISE_LABEL}."
    term_index, weight = analysis.find_largest_weight(fits)
    weight_text = format_number(weight, 4)
    if term_index == 0:
        return f"The biggest weight is the constant, **{weight_text}**, which lifts the curve."
    return f"Shape {term_index} has the biggest weight: it is multiplied by **{weight_text}**."


def describe_basis(basis: str) -> str:
    basis_text = (
        "Here they are Legendre curves, each with one more wiggle than the last."
        if basis == "legendre"
        else "They are a constant, a slope u, a bowl u², and so on, where u runs from −1 to 1 "
        "through the year."
    )
    return f"The curve is a sum of simple shapes, each multiplied by a weight. {basis_text}"


def describe_weights(result: Result) -> str:
    fits, unregularised, judgement = result.fits, result.unregularised, result.judgement
    if not fits.reliable:
        return ""
    verdict, is_huge = judgement.verdict, analysis.has_huge_weights(fits)
    if is_huge and verdict == "badly overfitting":
        text = (
            "In this overfitted model the weights have grown huge, and their shapes nearly cancel "
            "at the training points."
        )
    elif is_huge and verdict != "too simple":
        text = (
            "These weights are huge and their shapes nearly cancel, yet the validation error is "
            f"only {format_errors(fits)[1]}: huge weights alone don't mean a bad fit."
        )
    elif is_huge:
        text = "These weights are huge, and their shapes nearly cancel at the training points."
    elif "overfitting" in verdict:
        text = "This model overfits although its weights are modest."
    else:
        text = "These weights are modest. In an overfitted model they often grow huge and cancel."
    if not judgement.fit.ridge:
        return f"{text} Regularisation is a way to keep them small."
    max_weight, max_unregularised_weight = (
        abs(analysis.find_largest_weight(fit)[1]) for fit in (fits, unregularised)
    )
    if unregularised.reliable and max_unregularised_weight > 1.1 * max_weight:
        text += (
            " Regularisation keeps them smaller: without it the biggest would be "
            f"{format_number(max_unregularised_weight, 4)} in size, "
            f"{format_ratio(max_unregularised_weight, max_weight)} larger."
        )
    return text


def describe_other_samples(result: Result) -> str:
    if not result.other_samples:
        return ""
    if not result.other_samples.reliable:
        return f"The fits to other samples are {IMPRECISE_LABEL}."
    if not result.parameters["noise"]:
        return (
            "Another sample has the same x values, with new noise. Here there is no noise, so "
            "every sample gives the same curve, and there is no variance."
        )
    text = (
        "Each faint curve is fitted to another sample: the same x values, with new noise. How much "
        "these curves differ is called variance."
    )
    if result.parameters["edits"]:
        text += " They ignore the points that you changed."
    return text


def make_question(result: Result) -> Question:
    fits, judgement = result.fits, result.judgement
    options = underfit_option, good_option, overfit_option = (
        "Badly: it is too stiff",
        "Well",
        "Badly: it bends too much",
    )
    answer = {
        "too simple": underfit_option,
        "about right": good_option,
        "recovered": good_option,
        "mildly overfitting": overfit_option,
        "badly overfitting": overfit_option,
    }.get(judgement.verdict)
    ridge_text = " It is also held back from bending sharply." if judgement.fit.ridge else ""
    curve_text = {0: "A flat line", 1: "A straight line"}.get(
        fits.degree, f"A curve with up to {format_count(fits.degree - 1, 'bend')}"
    )
    return Question(
        f"{curve_text} is drawn as close to these {len(fits.train[0])} points as it can get."
        f"{ridge_text} How well will it predict new points from the same source?",
        options,
        answer,
        describe_verdict(result),
    )


def make_captions(result: Result) -> Captions:
    parameters, fits = result.parameters, result.fits
    if parameters["show"] != "errors":
        return Captions([*describe_early_step(result), describe_other_samples(result)])
    return Captions(
        [
            polynomial_captions.describe_verdict(result),
            explain_verdict(result),
            describe_other_samples(result) or explain_threshold(result),
        ],
        asides=[
            explain_threshold(result) if result.other_samples else "",
            polynomial_captions.explain_training_error(fits, parameters["ridge"]),
            describe_best_degree(fits, find_closest_degree(fits, parameters["target"])),
            NOISE_FLOOR_NOTE if parameters["noise"] else "",
            LANGUAGE_MODELS_NOTE,
        ],
        sections={"weights": [describe_basis(fits.basis), describe_weights(result)]},
    )
