"""Build the captions, metrics and question for a table's result."""

from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    add_detail,
    format_count,
    format_number,
    format_percent,
    mark_instruction,
)
from app.lessons.common import descent_captions, polynomial_captions
from app.lessons.common.descent_analysis import DescentAnalysis
from app.state import Captions, ParameterValues, Question, Story
from core.escaping import format_code_span, format_list
from core.experiments.extrema import compare_errors, compare_with_baseline, get_point_at
from core.experiments.polynomial import PolynomialResult
from core.experiments.table_polynomial import LeftOut
from core.experiments.tabular import TableDescent

from .analysis import (
    MEAN_BASELINE,
    POLYNOMIAL_MODEL,
    SMALL_MODEL,
    MultiInputResult,
    SingleInputResult,
    find_winners,
)

RIPPLE_CAVEATS = {
    True: "The result leans on a fast ripple that we add to each feature.",
    False: "The ripple in the features, which usually helps a wide model, is off.",
}
RIPPLE_EXPLANATIONS = {
    True: (
        "**These features have a ripple:** each is a smooth wave plus a faint, very fast one. A "
        "wide model can use the ripples to fit each row's quirks without bending its predictions "
        "for other rows. On real tables, a good second descent often depends on that."
    ),
    False: (
        "**The ripple is off,** so the features are smooth waves alone. To pass through rows that "
        "are close together and have different labels, even a very wide model has to swing hard."
    ),
}


def describe_what_to_watch(parameters: ParameterValues) -> str:
    if "degree" in parameters.active_names:
        question = "Can a :violet[curve] beat a :green[straight line] on rows that it hasn't seen?"
        return question + mark_instruction("degree", " Move **Degree**.")
    if "width" in parameters.active_names:
        play = mark_instruction("width", " Press **Play**, and watch them as it widens.")
        return f"Each :orange[dot] is a row that the model hasn't seen.{play}"
    return "Upload or paste a table, and find out."


def summarise_result(result: MultiInputResult) -> str:
    linear_note = f"A straight line's test error is {format_number(result.descent.line)}."
    return (
        f"{_describe_verdict(result)[1]} {descent_captions.summarise_descent(result.analysis)} "
        f"{linear_note}"
    )


def make_story(result: SingleInputResult | MultiInputResult) -> Story:
    return (
        _make_single_input_story(result)
        if isinstance(result, SingleInputResult)
        else _make_multi_input_story(result)
    )


def _describe_verdict(result: MultiInputResult) -> tuple[str, str]:
    """Return a short answer and a sentence on whether a useful second descent occurs."""
    analysis, widest, small = result.analysis, result.analysis.widest, result.analysis.best_small
    if analysis.shape in ("cut short", "imprecise"):
        return UNKNOWN_LABEL, "**This chart can't tell whether double descent happens here.**"
    if not analysis.peak:
        return "No", "**No, double descent doesn't happen at these settings.**"
    if not widest:
        return UNKNOWN_LABEL, f"**There is a peak, but the widest model is {IMPRECISE_LABEL}.**"
    if widest.value >= analysis.baseline_error:
        relation = (
            "is worse than"
            if compare_errors(widest.value, analysis.baseline_error)
            else "is no better than"
        )
        return "Only in shape", f"**Only in shape: the widest model {relation} guessing the mean.**"
    if small and analysis.winner != "widest":
        return (
            "Yes, no gain",
            "**It happens, but gains nothing: a small model does at least as well.**",
        )
    if compare_errors(widest.value, result.descent.line) >= 0:
        return "Yes, but…", "**It happens, but a straight line does at least as well.**"
    return "Yes, it pays", "**Yes, double descent happens here, and it is worth having.**"


def _make_multi_input_story(result: MultiInputResult) -> Story:
    analysis, errors = result.analysis, result.get_model_errors()
    width = result.parameters.get_effective_value("width")
    is_widest_unreliable = analysis.max_width >= analysis.threshold and not analysis.widest
    comparison = _describe_comparison(errors, "Test error")
    if is_widest_unreliable:
        comparison = (
            f"The widest model is {IMPRECISE_LABEL}, so it is left out of the contest. {comparison}"
        )
    short_answer, answer = _describe_verdict(result)
    target, rates = result.target, result.descent.misclassified
    rmse_by_model = {
        name: format_number(target.convert_to_rmse(error)) for name, error in errors.items()
    }
    ripple = result.parameters["ripple"]
    curve_shape = _describe_second_descent(analysis) or descent_captions.describe_peak(analysis)
    paragraphs = [
        f"{answer} {curve_shape} {RIPPLE_CAVEATS[ripple]}",
        comparison,
        _describe_misclassification(result)
        or (
            f"In the units of {format_code_span(target.name)}, a typical miss is "
            f"{_format_scores(rmse_by_model)}."
        ),
    ]

    def format_metric(error: float, rate_index: int) -> str:
        return (
            format_number(target.convert_to_rmse(error))
            if rates is None
            else format_percent(rates[rate_index])
        )

    selected_point, metric_name = get_point_at(result.descent.curves.test, width), "Typical miss"
    metric_name = metric_name if rates is None else "Misclassified"
    metrics = {
        "Double descent?": short_answer,
        metric_name: add_detail(
            format_metric(selected_point.value, 1 + width), f"at width {width:,}"
        )
        if selected_point
        else UNKNOWN_LABEL,
        "The same, for the widest": format_metric(analysis.widest.value, -1)
        if analysis.widest
        else UNKNOWN_LABEL,
        "For a straight line": format_metric(result.descent.line, 1),
    }
    is_small = target.table.is_small
    units_note = (
        "Test error is MSE divided by the target's variance, and a typical miss is the square root "
        "of the MSE. "
        + descent_captions.describe_aggregation(
            result.parameters["trials"], "repetition" if is_small else "random split"
        )
        + (
            " Each dot is a row's prediction while it is left out."
            if is_small
            else " The dots are held-out rows from a typical split."
        )
    )
    question = _make_question(errors, comparison)
    asides = [
        RIPPLE_EXPLANATIONS[ripple],
        _explain_shifted_threshold(result.descent),
        descent_captions.describe_unreliable_widths(analysis),
        units_note,
    ]
    return Story(question, metrics, paragraphs, asides, analysis.shape == "cut short")


def _make_single_input_story(result: SingleInputResult) -> Story:
    fit, errors, peak = result.polynomial, result.get_model_errors(), result.peak
    comparison = _describe_comparison(
        errors, f"A typical miss (RMSE), in the units of {format_code_span(result.target.name)},"
    )
    answer = "**No, double descent doesn't show with this one input,** at the degrees charted."
    if peak:
        outcome = "and ends up lowest" if fit.fits.best_degree > peak.x else "but gains nothing"
        answer = (
            f"**Validation error peaks at degree {peak.x} and descends a second time, {outcome}.**"
        )
    validation_note = "That is on one random split of the rows, and another may differ."
    if isinstance(fit.fits, LeftOut):
        validation_note = "Each row is judged by leaving it out, and fitting the others."
    paragraphs = [
        f"{answer} {polynomial_captions.describe_verdict(fit)}",
        f"{comparison} {validation_note}",
        _describe_misclassification(result),
    ]
    asides = [
        _explain_polynomial_threshold(fit.fits),
        polynomial_captions.explain_training_error(fit.fits, fit.parameters["ridge"]),
    ]
    return Story(
        _make_question(errors, comparison),
        polynomial_captions.make_metrics(fit),
        paragraphs,
        asides,
    )


def _format_scores(scores: dict[str, str]) -> str:
    return format_list(
        [f"{score} for {_format_model_name(name)}" for name, score in scores.items()]
    )


def _describe_misclassification(result: SingleInputResult | MultiInputResult) -> str:
    if not (class_labels := result.target.class_labels):
        return ""
    rates = {
        name: format_percent(rate) for name, rate in result.get_misclassification_rates().items()
    }
    encoding_note = ""
    if class_labels != ["0", "1"]:
        negative, positive = map(format_code_span, class_labels[:2])
        encoding_note = f"{positive} counts as 1, and {negative} as 0. "
    return (
        f"{encoding_note}Taking a prediction above a half as 1, the share of unseen rows "
        f"**misclassified** is {_format_scores(rates)}."
    )


def _describe_comparison(errors: dict[str, float], metric_name: str) -> str:
    winners = find_winners(errors)
    names = format_list([winners[0], *(name.lower() for name in winners[1:])])
    scores = _format_scores({name: format_number(error) for name, error in errors.items()})
    text = f"**{names} {'wins' if len(winners) == 1 else 'are level'}.** {metric_name} is {scores}."
    is_marginal = (
        MEAN_BASELINE not in winners
        and compare_with_baseline(errors[winners[0]], errors[MEAN_BASELINE]) == "barely"
    )
    return f"{text} That is barely better than guessing." if is_marginal else text


def _format_model_name(name: str) -> str:
    return {
        SMALL_MODEL: "the best model below the threshold",
        POLYNOMIAL_MODEL: "the best curve of degree 2 or more",
    }.get(name, name.lower())


def _describe_second_descent(analysis: DescentAnalysis) -> str:
    if not (analysis.peak and analysis.widest):
        return ""
    return (
        f"Test error climbs to {descent_captions.format_at_width(analysis.peak)}, and comes down "
        f"again to {format_number(analysis.widest.value)} for the widest model, where guessing "
        f"scores {format_number(analysis.baseline_error)}."
    )


def _explain_shifted_threshold(result: TableDescent) -> str:
    min_distinct, max_distinct = result.distinct
    if min_distinct == result.training_rows:
        return ""
    count = (
        f"{min_distinct}"
        if min_distinct == max_distinct
        else f"{min_distinct} to {max_distinct}, depending on the split,"
    )
    threshold_phrase = (
        "the threshold is at width"
        if min_distinct == max_distinct
        else "the typical threshold is width"
    )
    return (
        f"**Repeated inputs count once.** Of the {result.training_rows} training rows, {count} "
        f"are distinct, so {threshold_phrase} {result.curves.threshold}. Where equal inputs have "
        "different labels, no model can fit them all."
    )


def _explain_polynomial_threshold(result: PolynomialResult) -> str:
    distinct, count = result.threshold + 1, len(result.train[0])
    if distinct == count:
        return (
            f"With {count} training points, the interpolation threshold is degree "
            f"{result.threshold}."
        )
    return (
        f"**Repeated inputs count once.** The {count} training points have "
        f"{format_count(distinct, 'distinct input')}, so the threshold moves to degree "
        f"{result.threshold}. Without regularisation, from there on the curve passes through the "
        "average label at each."
    )


def _make_question(errors: dict[str, float], explanation: str) -> Question:
    winners = find_winners(errors)
    return Question(
        "Which will predict unseen rows best?",
        tuple(errors),
        winners[0] if len(winners) == 1 else None,
        explanation,
    )


def make_captions(result: SingleInputResult | MultiInputResult) -> Captions:
    story = make_story(result)
    return Captions(story.paragraphs, story.asides)
