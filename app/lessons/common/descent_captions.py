"""Captions and metrics for any double-descent curve."""

from app.formatting import IMPRECISE_LABEL, UNKNOWN_LABEL, add_detail, format_number
from core.experiments.extrema import CurvePoint

from .descent_analysis import DescentAnalysis

ILL_CONDITIONED_TEXT = "too alike, or too close to zero, to compute with"


def format_at_width(point: CurvePoint | None, fallback: str = UNKNOWN_LABEL) -> str:
    return add_detail(format_number(point.value), f"at width {point.x:,}") if point else fallback


def format_peak(analysis: DescentAnalysis) -> str:
    fallbacks = {
        "imprecise": UNKNOWN_LABEL,
        "cut short": add_detail(UNKNOWN_LABEL, "with this chart"),
    }
    return format_at_width(analysis.peak, fallbacks.get(analysis.shape, "none here"))


def make_metrics(analysis: DescentAnalysis) -> dict[str, str]:
    return {
        "Best below the threshold": format_at_width(analysis.best_small),
        "Peak": format_peak(analysis),
        "Widest model": format_at_width(analysis.widest),
    }


def summarise_descent(analysis: DescentAnalysis) -> str:
    points = {
        "The lowest test error below the threshold is": analysis.best_small,
        "The peak is a test error of": analysis.peak,
        "The widest model's test error is": analysis.widest,
    }
    sentences = [f"{prefix} {format_at_width(point)}." for prefix, point in points.items() if point]
    return " ".join(sentences) or f"These fits are {IMPRECISE_LABEL}."


def describe_peak(analysis: DescentAnalysis) -> str:
    if not analysis.peak:
        local_maximum_text = (
            f" Test error does climb back up, to {format_at_width(analysis.local_maximum)}."
            if analysis.local_maximum
            else ""
        )
        return _explain_missing_peak(analysis) + local_maximum_text
    if analysis.peak.x == analysis.threshold:
        location = (
            "exactly at the interpolation threshold, with one weight for each distinct example"
        )
    else:
        proximity = "near" if analysis.peak_is_near_threshold else "away from"
        location = (
            f"{proximity} the interpolation threshold, which is at width {analysis.threshold}"
        )
    return f"**The peak is {location}.**"


def _explain_missing_peak(analysis: DescentAnalysis) -> str:
    threshold, max_width = analysis.threshold, analysis.max_width
    if analysis.shape == "imprecise":
        return (
            f"**No peak can be measured here,** because the fits at the interpolation threshold, "
            f"width {threshold}, are {IMPRECISE_LABEL}."
        )
    if analysis.shape == "cut short":
        preposition = (
            "before" if max_width < threshold else "at" if max_width == threshold else "just past"
        )
        return (
            f"**The chart ends too soon to show a whole peak:** at width {max_width}, "
            f"{preposition} the interpolation threshold at width {threshold}."
        )
    text = "**There is no peak here:** test error never doubles and then halves again."
    if analysis.shape == "regularised":
        text += " Regularisation holds the weights down, so the fit doesn't chase every example."
    return text


def describe_unreliable_widths(analysis: DescentAnalysis) -> str:
    if not analysis.unreliable_widths:
        return ""
    first, last, count = analysis.unreliable_widths
    if count == 1:
        width_range = f"At width {first}"
    elif count == last - first + 1:
        width_range = f"From width {first} to {last:,}"
    else:
        width_range = f"At {count} widths between {first} and {last:,}"
    return (
        f"{width_range} some features are {ILL_CONDITIONED_TEXT}. Those fits are "
        f"{IMPRECISE_LABEL}, so they are greyed out and nothing is concluded from them."
    )


def describe_aggregation(trial_count: int, noun: str = "repetition") -> str:
    if trial_count == 1:
        return f"The lines show a single {noun}."
    return f"Lines are medians of {trial_count} {noun}s, and any shaded bands hold the middle half."
