"""Captions and the question for the double-descent experiment. Errors are medians over trials."""

import math

import core
from app.formatting import (
    IMPRECISE_LABEL,
    format_error,
    format_number,
    format_percent,
    format_ratio,
    format_reduction,
)
from app.lessons.common import descent_captions
from app.lessons.common.descent_analysis import (
    MIN_THRESHOLD_DISTANCE,
    DescentAnalysis,
    compute_median_relative_error,
)
from app.lessons.common.descent_captions import describe_aggregation
from app.state import Captions, Question
from core.data.random_features import make_gaussian_weights
from core.experiments.extrema import (
    MIN_BUMP_RATIO,
    CurvePoint,
    compare_errors,
    compare_with_baseline,
)

from .analysis import Result

TERMINOLOGY_NOTE = (
    "A model's **width** is its size, as a polynomial's degree was. Errors are now MSE, which is "
    "RMSE squared. With several inputs, a point is called an example. The new ones are test "
    "examples, because they only score the models: validation points were there to choose one."
)
MODEL_FAMILY_NOTE = (
    "All the models here are of one kind, and differ only in width. A small model of another kind, "
    "one that suits the pattern, may beat them all."
)
IMPLICIT_BIAS_TEXT = (
    "Of its many perfect fits it takes the one with the smallest weights, though no penalty asks "
    "it to: that is called **implicit bias** (Gunasekar and others, 2018)."
)
BENIGN_OVERFITTING_TEXT = (
    "Fitting the noise in the labels exactly, at little cost, is called **benign overfitting** "
    "(Bartlett and others, 2020)."
)
MATHS = r"""
The model of width $d$ is $f(x) = \sum_{j=1}^d w_j \sqrt2 \cos(\omega_j \cdot x + b_j)$, with random
$\omega_j$ and $b_j$. Its weights minimise
$\frac1n \sum_i (f(x_i) - y_i)^2 + \lambda \lVert w \rVert^2$. When many fits are perfect, the one
with the smallest $\lVert w \rVert$ is taken.

For Gaussian features, let $a$ be the sum of the squared true weights in use, and $b$ the sum of the
rest plus the noise's variance. The expected test error is $b\,(1 + \frac{d}{n-d-1})$ below the
threshold, and $a\,(1 - \frac nd) + b\,(1 + \frac{n}{d-n-1})$ above it: Belkin, Hsu and Xu, *Two
models of double descent for weak features*.

Infinitely many waves of frequency spread $\sigma$ give the perfect fit with the kernel
$e^{-\sigma^2 \lVert x - x' \rVert^2 / 2}$. Any of these fits predicts $s(x) \cdot y$ from its $n$
labels $y$, and has $n$ times the mean of $\lVert s(x) \rVert^2$ effective parameters: Curth,
Jeffares and van der Schaar, *A U-turn on Double Descent*.

On implicit bias, see Gunasekar, Lee, Soudry and Srebro, *Characterizing Implicit Bias in Terms of
Optimization Geometry*. On benign overfitting, see Bartlett, Long, Lugosi and Tsigler, *Benign
Overfitting in Linear Regression*.
"""


def describe_winner(analysis: DescentAnalysis) -> str:
    return {
        "widest": "The widest model wins.",
        "small": "A small model wins.",
        "level": "The widest model and the best small one are level.",
        "unknown": "No winner can be named.",
    }[analysis.winner]


def explain_winner(analysis: DescentAnalysis) -> str:
    widest, small, wide = analysis.widest, analysis.best_small, analysis.best_wide
    text = f"**{describe_winner(analysis)}** "
    if analysis.max_width <= analysis.threshold:
        return text + f"No model here has more weights than the {analysis.threshold} examples."
    if not (widest and small):
        unreliable_subject = "The widest model" if small else "Every model below the threshold"
        return text + f"{unreliable_subject} is {IMPRECISE_LABEL}."
    has_unreliable_small = (
        analysis.unreliable_widths and analysis.unreliable_widths[0] < analysis.threshold
    )
    noun = "reliable model" if has_unreliable_small else "model"
    comparison = {
        "widest": f"{format_reduction(widest.value, small.value)} lower than",
        "small": f"{format_ratio(widest.value, small.value)} higher than",
    }.get(analysis.winner, "level with")
    text += (
        f"With {analysis.max_width:,} weights for {analysis.threshold} examples, the widest has a "
        f"test error {comparison} that of the best {noun} below the threshold."
    )
    if analysis.winner != "widest" and wide and compare_errors(wide.value, small.value) < 0:
        text += (
            f" But width {wide.x:,} beats them, with a test error of {format_number(wide.value)}."
        )
    elif wide and analysis.winner == "widest" and MIN_BUMP_RATIO * wide.value < widest.value:
        text += (
            f" Width {wide.x:,} does better still, with a test error of "
            f"{format_number(wide.value)}."
        )
    return text


def describe_baseline(analysis: DescentAnalysis) -> str:
    """Compare the models with predicting the mean. Return "" if they clearly beat it."""
    best, widest = analysis.best, analysis.widest
    baseline_text = format_number(analysis.baseline_error)
    baseline_comparison = best and compare_with_baseline(best.value, analysis.baseline_error)
    if baseline_comparison == "loses":
        noun = "reliable model" if analysis.unreliable_widths else "model"
        return (
            f"**No {noun} here beats guessing the mean,** which has a test error of "
            f"{baseline_text}."
        )
    if best and baseline_comparison == "barely":
        return (
            f"Even the best model, of width {best.x}, barely beats guessing the mean: test error "
            f"is {format_number(best.value)} against {baseline_text}."
        )
    if widest and compare_errors(widest.value, analysis.baseline_error) > 0:
        return (
            f"The widest model is {format_ratio(widest.value, analysis.baseline_error)} worse than "
            f"guessing the mean, which has a test error of {baseline_text}."
        )
    return ""


def describe_peak_variability(analysis: DescentAnalysis) -> str:
    if not analysis.peak_trial_errors:
        return ""
    low, mean, high = map(format_number, analysis.peak_trial_errors)
    return (
        f"The peak's height depends on luck: the repetitions' test errors there run from {low} to "
        f"{high}, with a mean of {mean}."
    )


def describe_training_error(analysis: DescentAnalysis) -> str:
    at_threshold = analysis.train_at_threshold
    if not at_threshold:
        return ""
    if analysis.interpolates and analysis.max_width > analysis.threshold:
        return (
            f"From width {analysis.threshold} on, training error is zero, so it can't tell those "
            "models apart."
        )
    prefix = (
        "With regularisation the fit need not pass through every example: training"
        if analysis.ridge
        else "Training"
    )
    error_text = format_error(at_threshold.value, analysis.baseline_error / 1000)
    return f"{prefix} error at the threshold is {error_text}."


def explain_chart(analysis: DescentAnalysis, trial_count: int) -> str:
    minimum_norm_note = (
        "Without regularisation, the model shown past the threshold would be the smallest-norm fit."
        if analysis.ridge
        else "Past the threshold many fits are perfect, and the one shown is the smallest-norm fit."
    )
    return (
        f"Each point is a separately fitted model, not a stage of training. {minimum_norm_note} "
        f"{describe_aggregation(trial_count)}"
    )


def describe_prediction_slice(
    width: int, max_deviation: float | None, test_error: CurvePoint | None
) -> str:
    if max_deviation is None:
        return f"This model of width {width:,} is {IMPRECISE_LABEL}."
    text = (
        f"At width {width:,}, this prediction misses the true pattern by up to "
        f"**{format_number(max_deviation)}**."
    )
    return text + (
        f" Over all inputs, the test error charted above is {format_number(test_error.value)}."
        if test_error
        else ""
    )


def make_question(analysis: DescentAnalysis) -> Question:
    answers = {"widest": "The widest model", "small": "A smaller model", "level": "They are level"}
    return Question(
        f"Many models learn from these {analysis.threshold} examples. Each has some weights, which "
        "are numbers that it can adjust. Which does better on new examples: the widest, with "
        f"{analysis.max_width:,} weights, or the best of those with fewer than "
        f"{analysis.threshold}?",
        tuple(answers.values()),
        answers.get(analysis.winner),
        explain_winner(analysis),
    )


def describe_infinite_width(result: Result) -> str:
    if math.isnan(result.infinite_width_error):
        return ""
    return (
        "With ever more weights, test error would settle at "
        f"{format_number(result.infinite_width_error)}."
    )


def describe_linear_baseline(result: Result) -> str:
    analysis = result.analysis
    if math.isnan(result.linear_error) or not (analysis.best_small and analysis.best):
        return ""
    beats_all = compare_errors(result.linear_error, analysis.best.value) < 0
    beats_small = compare_errors(result.linear_error, analysis.best_small.value) < 0
    noun = "reliable model" if analysis.unreliable_widths else "model"
    scope = "on the chart" if beats_all else "below the threshold"
    suffix = f", which beats every {noun} {scope}." if beats_all or beats_small else "."
    return f"A plain straight line has a test error of {format_number(result.linear_error)}{suffix}"


def explain_widest_model(result: Result) -> str:
    """Explain why the widest model generalises or, with Gaussian features, why it loses."""
    analysis, widest, noise = result.analysis, result.analysis.widest, result.parameters["noise"]
    if not (widest and analysis.interpolates and analysis.max_width > analysis.threshold):
        return ""
    if analysis.winner == "small" and result.parameters["features"] == "gaussian":
        shrinkage = analysis.threshold / analysis.max_width
        if widest.value > 2 * (1 - shrinkage) * sum(make_gaussian_weights(analysis.max_width) ** 2):
            return ""  # Label noise dominates the error, rather than weight shrinkage.
        return (
            "**Why does it lose?** The first few features carry most of the pattern. But the "
            f"smallest-norm fit spreads its weights over all {analysis.max_width:,} alike, so on "
            f"average they reach only {format_percent(shrinkage)} of their true size."
        )
    if analysis.winner != "widest" or widest.value > analysis.baseline_error / 2:
        return ""
    noiseless_fit_error = result.curves.with_noise(0).test.median[-1] + noise**2
    is_benign = noise and widest.value - noiseless_fit_error < analysis.baseline_error / 10
    text = f"**Why does it generalise?** {IMPLICIT_BIAS_TEXT}"
    return f"{text} {BENIGN_OVERFITTING_TEXT}" if is_benign else text


def describe_theory(result: Result) -> str:
    settings, test = result.parameters.settings, result.curves.test
    if settings.features != "gaussian":
        return ""
    if settings.ridge:
        return (
            "The exact formula for Gaussian features holds only without regularisation, so it "
            "isn't drawn."
        )
    text = (
        "**Gaussian features have an exact theory**. It gives a mean, so "
        "compare it with the dotted mean test error. Within one feature of the threshold it is "
        "infinite."
    )
    expected = core.theory(settings).expected_test_mse.to_numpy()
    relative_error = compute_median_relative_error(test.x, test.mean, expected, settings.n_train)
    if relative_error is None:
        return text
    return (
        f"{text} At least {MIN_THRESHOLD_DISTANCE} features from it, the two typically differ by "
        f"{relative_error:.1%}."
    )


def make_captions(result: Result) -> Captions:
    analysis = result.analysis
    explanation, infinite_width_text = explain_widest_model(result), describe_infinite_width(result)
    has_peak = analysis.shape == "peak"
    return Captions(
        [
            f"{explain_winner(analysis)} {describe_baseline(analysis)}",
            f"{descent_captions.describe_peak(analysis)} {describe_training_error(analysis)} "
            f"{infinite_width_text if has_peak else ''}",
            descent_captions.describe_unreliable_widths(analysis)
            or explanation
            or describe_theory(result),
        ],
        asides=[
            describe_linear_baseline(result),
            "" if has_peak else infinite_width_text,
            describe_theory(result) if explanation else "",
            TERMINOLOGY_NOTE,
            MODEL_FAMILY_NOTE,
            describe_peak_variability(analysis),
            explain_chart(analysis, result.parameters["trials"]),
        ],
    )
