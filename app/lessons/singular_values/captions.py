"""Captions, metrics and the question for the singular-values lesson."""

import core
from app.formatting import IMPRECISE_LABEL, UNKNOWN_LABEL, format_count, format_number, format_ratio
from app.lessons.common import descent_captions
from app.lessons.common.descent_analysis import (
    MIN_THRESHOLD_DISTANCE,
    analyse_descent,
    compute_median_relative_error,
    is_near_width,
)
from app.lessons.common.descent_captions import ILL_CONDITIONED_TEXT, format_at_width
from app.state import Captions, Question
from core.experiments.ablations import EXACT_TARGET_FEATURE_COUNT, SWITCHES
from core.experiments.extrema import MIN_PEAK_RATIO, compare_errors, find_peak, get_point_at
from core.experiments.spread import NEGLIGIBLE_ERROR_RATIO, Spread

from .analysis import Result, SingularValueAnalysis

MATHS = r"""
Write the training features as $X = U S V^\top$, with the singular values $s_i$ on the diagonal of
$S$. The fit is $w = \sum_i \frac{u_i \cdot y}{s_i} v_i$, so label noise of size $\sigma$ moves the
weights by a squared distance of $\sigma^2 \sum_i 1/s_i^2$ on average.

For Gaussian features the extreme singular values are near $|\sqrt n - \sqrt d|$ and
$\sqrt n + \sqrt d$ (Marchenko and Pastur). The three switches follow Schaeffer and others, *Double
Descent Demystified*.
"""


def summarise_singular_values(analysis: SingularValueAnalysis) -> str:
    return " ".join(f"{label}: {value}." for label, value in make_metrics(analysis).items())


def make_metrics(analysis: SingularValueAnalysis) -> dict[str, str]:
    return {
        "Smallest singular value, at its lowest": format_at_width(analysis.minimum),
        "Most fragile fit": f"width {analysis.max_sensitivity.x}"
        if analysis.max_sensitivity
        else UNKNOWN_LABEL,
        "Smallest singular value, widest model": format_at_width(analysis.smallest_at_widest),
    }


def describe_minimum(analysis: SingularValueAnalysis) -> str:
    if not analysis.minimum:
        return (
            f"**The smallest singular value drops {IMPRECISE_LABEL}** by width "
            f"{analysis.first_unreliable_width}: some features are {ILL_CONDITIONED_TEXT}. It is "
            "greyed out there."
        )
    widest = analysis.smallest_at_widest
    if analysis.max_width < analysis.threshold:
        return (
            "**The smallest singular value is still falling where the chart ends.** It can only "
            f"fall further until the threshold at width {analysis.threshold}."
        )
    text = "**The smallest singular value bottoms out at the interpolation threshold.**"
    if widest and compare_errors(widest.value, analysis.minimum.value) > 0:
        text += (
            f" In the widest model it is {format_ratio(widest.value, analysis.minimum.value)} "
            "larger."
        )
    return text


def describe_sensitivity(analysis: SingularValueAnalysis, noise: float, ridge: float) -> str:
    most_sensitive, widest = analysis.max_sensitivity, analysis.sensitivity_at_widest
    if not most_sensitive:
        return (
            "**The most fragile width can't be named,** because the fits that matter are "
            f"{IMPRECISE_LABEL}."
        )
    text = f"**Of those charted, width {most_sensitive.x} is the most fragile.**"
    if not noise:
        return f"{text} These labels have no noise, but any would move the weights most there."
    text += (
        " There label noise moves the weights by a distance of "
        f"{format_number(noise * most_sensitive.value**0.5)}"
    )
    if widest and compare_errors(most_sensitive.value, widest.value) > 0:
        text += (
            f", which is {format_ratio(most_sensitive.value**0.5, widest.value**0.5)} more than in "
            "the widest model"
        )
    return text + (
        ". Regularisation limits how far a weak direction can move them." if ridge else "."
    )


def explain_noiseless_peak(result: Result) -> str:
    noiseless_analysis = analyse_descent(result.descent_curves.with_noise(0))
    text = (
        "Label noise is not all that shakes the weights. So does any part of the true pattern that "
        "the features can't express"
    )
    if not noiseless_analysis.peak:
        return f"{text}."
    return (
        f"{text}: that alone makes a peak in test error of "
        f"{format_at_width(noiseless_analysis.peak)}."
    )


def describe_spectrum(singular_values: Spread, width: int, example_count: int) -> str:
    value_count, rank = len(singular_values.x), int(singular_values.reliable.sum())
    largest, smallest = get_point_at(singular_values, 1), get_point_at(singular_values, rank)
    text = (
        f"At width {width:,} the features have {format_count(value_count, 'singular value')}, and "
        f"**rank {rank}**."
    )
    if largest and smallest and rank > 1:
        text += (
            f" {'They' if rank == value_count else 'The reliable ones'} run from "
            f"{format_number(largest.value)} down to {format_number(smallest.value)}."
        )
    if rank < value_count:
        return f"{text} The rest are zero, or {IMPRECISE_LABEL}."
    if width < example_count:
        return (
            f"{text} To fit every possible set of labels, the rank would have to be "
            f"{example_count}."
        )
    if width == example_count:
        return f"{text} Exactly one set of weights fits the {example_count} examples perfectly."
    return (
        f"{text} The rank leaves {format_count(width - rank, 'spare direction')} in which the "
        "weights can move without changing the fit to the examples."
    )


def make_question(analysis: SingularValueAnalysis, noise: float, ridge: float) -> Question:
    options = (
        f"Well below {analysis.threshold}",
        f"Close to {analysis.threshold}",
        f"Well above {analysis.threshold}",
    )
    answer = None
    if (most_sensitive := analysis.max_sensitivity) and analysis.max_width >= analysis.threshold:
        if is_near_width(most_sensitive.x, analysis.threshold):
            answer = options[1]
        else:
            answer = options[0] if most_sensitive.x < analysis.threshold else options[2]
    return Question(
        f"Models with 1 to {analysis.max_width:,} weights learn from these {analysis.threshold} "
        "examples. If the labels change a little, with how many weights does the model change "
        "most?",
        options,
        answer,
        describe_sensitivity(analysis, noise, ridge),
    )


def describe_ablation(ablation: str, curve: Spread, control_curve: Spread, width: int) -> str:
    before, after = get_point_at(control_curve, width), get_point_at(curve, width)
    label = f"**{SWITCHES.labels[ablation]}:**"
    if not after:
        return f"{label} the fit at width {width} is {IMPRECISE_LABEL}."
    error_text = (
        "as good as zero" if after.value < NEGLIGIBLE_ERROR_RATIO else format_number(after.value)
    )
    text = f"{label} test error at width {width} is {error_text}"
    text += f", against {format_number(before.value)} untouched." if before else "."
    remaining_peak = find_peak(curve, MIN_PEAK_RATIO)
    if remaining_peak and remaining_peak.value > NEGLIGIBLE_ERROR_RATIO:
        return (
            f"{text} It still peaks, reaching {format_number(remaining_peak.value)} at width "
            f"{remaining_peak.x}."
        )
    if (
        before
        and find_peak(control_curve, MIN_PEAK_RATIO)
        and after.value < before.value / MIN_PEAK_RATIO
    ):
        return f"{text} The peak is gone."
    return text


def explain_peak_conditions(example_count: int, max_width: int) -> str:
    required_width = min(EXACT_TARGET_FEATURE_COUNT, max_width)
    text = (
        "A peak needs three things together: **weak directions** in the training features, "
        "**something unexplained** in the labels that pushes along them, and **test inputs** "
        "that feel the result. Each "
        "switch takes one away. The second swaps the labels for noiseless ones that the first "
        f"{required_width} features express exactly."
    )
    if example_count < required_width:
        text += (
            f" With only {example_count} examples the threshold comes before that, so something is "
            "still unexplained there."
        )
    return text


def describe_theory(result: Result) -> str:
    settings, smallest = result.parameters.settings, result.curves.smallest
    if settings.features != "gaussian":
        return ""
    text = "**For Gaussian features, theory predicts the edges.**"
    expected = core.theory(settings).smallest.to_numpy()[smallest.x.astype(int) - 1]
    relative_error = compute_median_relative_error(
        smallest.x, smallest.median, expected, settings.n_train
    )
    if relative_error is None:
        return text
    return (
        f"{text} At least {MIN_THRESHOLD_DISTANCE} features from the threshold, the smallest is "
        f"typically {relative_error:.0%} from its line."
    )


def make_captions(result: Result) -> Captions:
    analysis, settings = result.analysis, result.parameters.settings
    return Captions(
        [
            describe_minimum(analysis),
            describe_sensitivity(analysis, settings.noise, settings.ridge),
            descent_captions.describe_peak(result.descent_analysis),
        ],
        asides=[
            explain_noiseless_peak(result),
            describe_theory(result),
            descent_captions.describe_aggregation(settings.trials),
        ],
        sections={"switches": [explain_peak_conditions(settings.n_train, settings.max_width)]},
    )
