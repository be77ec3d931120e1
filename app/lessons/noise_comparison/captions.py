"""Captions, metrics and the question for the noise-comparison lesson."""

import numpy as np
import pandas as pd

from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    format_ratio,
    format_reduction,
    mark_instruction,
)
from app.lessons.common import descent_captions
from app.lessons.common.descent_analysis import DescentAnalysis, is_near_width
from app.state import Captions, Question
from core.arrays import ArrayDict
from core.escaping import format_list
from core.experiments.extrema import CurvePoint, compare_errors, compare_with_baseline

from .analysis import Result

AnalysesByNoise = dict[float, DescentAnalysis]  # Keyed by noise level, in ascending order.
# A noiseless peak below this fraction of the lowest noisy peak is described as minor.
MAX_MINOR_PEAK_RATIO = 0.1
WINNER_LABELS = {
    "widest": "the widest",
    "small": "a small model",
    "level": "level",
    "unknown": UNKNOWN_LABEL,
}


MATHS = r"""
A fit is linear in its labels: the prediction at $x$ is $h(x) \cdot y$ for some vector $h(x)$. With
label noise of size $\sigma$, the expected test error is therefore

$$\text{error with clean labels} + \sigma^2\, \mathbb E \lVert h(x) \rVert^2 + \sigma^2.$$

This page measures the first part from the curve for clean labels, and takes the second as what is
left of the noisy curve. Noise doesn't appear in $h$, which is why it can't move the threshold.
"""


def make_metrics_table(result: Result) -> pd.DataFrame:
    """Return one row of metrics for each value of `levels`, in slider order."""
    rows = [(noise, result.analyses[noise]) for noise in result.parameters["levels"]]
    return pd.DataFrame(
        [
            {
                "Noise": f"{noise:g}",
                **descent_captions.make_metrics(analysis),
                "Winner": WINNER_LABELS[analysis.winner],
            }
            for noise, analysis in rows
        ],
        dtype=object,
    )


def summarise_noise_levels(analyses: AnalysesByNoise) -> str:
    return " ".join(
        f"**Noise {noise:g}.** {descent_captions.summarise_descent(analysis)}"
        for noise, analysis in analyses.items()
    )


def describe_noise_effect(analyses: AnalysesByNoise) -> str:
    low_noise, high_noise = min(analyses), max(analyses)
    low_noise_analysis, high_noise_analysis = analyses[low_noise], analyses[high_noise]
    if low_noise == high_noise:
        return "**The noise levels are equal,** so their curves are one." + mark_instruction(
            "levels", " Move a slider to compare."
        )
    pairs = {
        "the peak": (low_noise_analysis.peak, high_noise_analysis.peak),
        "the best small model": (low_noise_analysis.best_small, high_noise_analysis.best_small),
        "the widest model": (low_noise_analysis.widest, high_noise_analysis.widest),
    }
    changes = [
        f"{name} {_describe_change(before, after)}"
        for name, (before, after) in pairs.items()
        if before and after
    ]
    return (
        f"**From noise {low_noise:g} to {high_noise:g},** test error changes like this: "
        f"{format_list(changes)}."
        if changes
        else ""
    )


def _describe_change(before: CurvePoint, after: CurvePoint) -> str:
    return {
        1: f"gets {format_ratio(after.value, before.value)} higher",
        0: "barely moves",
        -1: f"gets {format_reduction(after.value, before.value)} lower",
    }[compare_errors(after.value, before.value)]


def describe_threshold(analyses: AnalysesByNoise) -> str:
    low_noise_analysis = next(iter(analyses.values()))
    text = (
        f"**The interpolation threshold stays at width {low_noise_analysis.threshold}.** Noise "
        "changes only the labels: it changes neither the number of examples nor the rank of the "
        "features."
    )
    peak_widths = sorted({analysis.peak.x for analysis in analyses.values() if analysis.peak})
    if len(analyses) > 1 and all(analysis.peak for analysis in analyses.values()):
        if len(peak_widths) == 1:
            return f"{text} The peak is at width {peak_widths[0]} at every level shown."
        return (
            f"{text} The highest point wanders between widths {peak_widths[0]} and "
            f"{peak_widths[-1]}."
        )
    return text


def explain_missing_peak(analyses: AnalysesByNoise) -> str:
    levels_without_peak = [noise for noise, analysis in analyses.items() if not analysis.peak]
    if not levels_without_peak:
        return ""
    reason = descent_captions.describe_peak(analyses[levels_without_peak[0]])
    return f"At noise {levels_without_peak[0]:g}: {reason}" if len(analyses) > 1 else reason


def describe_baseline(analyses: AnalysesByNoise) -> str:
    losing_levels = [
        f"{noise:g}"
        for noise, analysis in analyses.items()
        if analysis.best
        and compare_with_baseline(analysis.best.value, analysis.baseline_error) == "loses"
    ]
    noun = (
        "reliable width"
        if any(analysis.unreliable_widths for analysis in analyses.values())
        else "width"
    )
    return (
        f"At noise {format_list(losing_levels)}, **no {noun} beats guessing the mean.**"
        if losing_levels
        else ""
    )


def describe_noiseless_peak(noiseless_analysis: DescentAnalysis, analyses: AnalysesByNoise) -> str:
    if not noiseless_analysis.peak:
        return ""
    peak_text = descent_captions.format_at_width(noiseless_analysis.peak)
    noisy_peak_errors = [
        analysis.peak.value for noise, analysis in analyses.items() if noise and analysis.peak
    ]
    noiseless_error = noiseless_analysis.peak.value
    if noisy_peak_errors and noiseless_error < MAX_MINOR_PEAK_RATIO * min(noisy_peak_errors):
        return (
            "Here label noise makes nearly all of the peak: with none, test error peaks at "
            f"only {peak_text}."
        )
    return (
        "Label noise is not the only cause of the peak: with none at all, test error still "
        f"reaches {peak_text}."
    )


def describe_crossover(winning_ranges: list[tuple[float, float]] | None) -> str:
    if winning_ranges is None:
        return "There is no contest here: it needs a reliable model on each side of the threshold."
    if not winning_ranges:
        return "**The widest model doesn't win at any noise level** from 0 to 1."
    if winning_ranges == [(0, 1)]:
        return "**The widest model wins at every noise level** from 0 to 1."
    if len(winning_ranges) == 1 and winning_ranges[0][0] == 0:
        return (
            f"**The widest model stops winning at noise {winning_ranges[0][1] + 0.01:.2f}.** Below "
            "that it beats each of its versions below the threshold."
        )
    range_texts = [
        f"at {low_noise:g}" if low_noise == high_noise else f"from {low_noise:g} to {high_noise:g}"
        for low_noise, high_noise in winning_ranges
    ]
    return f"**The widest model wins only at some noise levels:** {format_list(range_texts)}."


def make_question(analyses: AnalysesByNoise) -> Question:
    low_noise, high_noise = min(analyses), max(analyses)
    low_noise_peak, high_noise_peak = analyses[low_noise].peak, analyses[high_noise].peak
    options = (
        "It moves to another width",
        "It stays put and grows",
        "It stays put and doesn't grow",
    )
    answer, explanation = None, explain_missing_peak(analyses) or describe_noise_effect(analyses)
    if low_noise_peak and high_noise_peak and low_noise < high_noise:
        if not is_near_width(high_noise_peak.x, int(low_noise_peak.x)):
            answer = options[0]
        elif compare_errors(high_noise_peak.value, low_noise_peak.value) > 0:
            answer = options[1]
        else:
            answer = options[2]
        explanation = (
            f"The peak's test error goes from {descent_captions.format_at_width(low_noise_peak)} "
            f"to {descent_captions.format_at_width(high_noise_peak)}."
        )
    return Question(
        "The labels get noisier, from the filled points to the hollow ones. What happens to the "
        "peak in test error?",
        options,
        answer,
        explanation,
    )


def describe_decomposition(noise: float, shares: ArrayDict, analysis: DescentAnalysis) -> str:
    width = int(analysis.peak.x) if analysis.peak else min(analysis.threshold, analysis.max_width)
    clean_share, added_share, floor_share = (share[width - 1] for share in shares.values())
    text = f"At noise {noise:g}, "
    if np.isnan(clean_share):
        return (
            f"{text}the error at width {width} is zero or {IMPRECISE_LABEL}, so it has no parts to "
            "show."
        )
    subject = "the peak" if analysis.peak else f"the error at width {width}"
    if not noise:
        return f"At noise 0, **all of {subject} is there without any label noise.**"
    if clean_share > 0.5:
        text += f"**most of {subject} is there without any label noise.**"
    elif added_share > 0.5:
        text += f"**label noise adds most of {subject}.**"
    else:
        text += (
            f"no one part makes most of {subject}."
            if floor_share <= 0.5
            else f"most of {subject} is the noise floor."
        )
    return (
        f"{text} Of its height, {_format_share(clean_share)} is there even without noise, noise in "
        f"the fit adds {_format_share(added_share)} and the noise floor "
        f"{_format_share(floor_share)}."
    )


def _format_share(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def make_captions(result: Result) -> Captions:
    analyses, noiseless_analysis = result.analyses, result.noiseless_analysis
    return Captions(
        [
            f"{describe_noise_effect(analyses)} {describe_baseline(analyses)}",
            explain_missing_peak(analyses) or describe_threshold(analyses),
            descent_captions.describe_unreliable_widths(noiseless_analysis)
            or describe_noiseless_peak(noiseless_analysis, analyses),
        ],
        asides=[descent_captions.describe_aggregation(result.parameters["trials"])],
    )
