"""The more-data fix: test error against the number of training examples."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from app.charts import Axis, Figure, Panel, heat_map, layers, styles
from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    add_detail,
    format_count,
    format_ratio,
    format_reduction,
)
from app.lessons.common.descent_analysis import is_near_width
from app.state import ParameterValues, Question, Story
from core.arrays import Array
from core.experiments.extrema import (
    MIN_PEAK_RATIO,
    TIE_RATIO,
    CurvePoint,
    compare_errors,
    compare_with_baseline,
    find_peak,
    get_point_at,
)
from core.experiments.model_family import ModelFamily
from core.experiments.more_data import (
    estimate_more_data_seconds,
    make_data_grid,
    sweep_sample_sizes,
)
from core.experiments.sweep import Sweep

from .fix import (
    Fix,
    FixResult,
    describe_baseline_warning,
    format_point_error,
    make_curve_panels,
    make_errors_panel,
    make_fix_result,
    make_refit_layer,
    make_scored_story,
)


@dataclass(frozen=True)
class SampleSizeAnalysis:
    """Test errors at one model size, along a sweep of the number of training examples."""

    current: CurvePoint | None  # At `n_train`.
    largest_sample: CurvePoint | None
    peak: CurvePoint | None
    halfway_to_peak: CurvePoint | None  # At the sample size nearest to half of the peak's.
    is_decreasing: bool
    any_reliable: bool
    all_reliable: bool
    is_overfitting_resolved: bool  # The largest sample halves the error and beats the baseline.


def analyse_sample_sizes(sweep: Sweep, size: int, example_count: int) -> SampleSizeAnalysis:
    test = sweep.curve("test", size=size)
    peak = find_peak(test, MIN_PEAK_RATIO)
    halfway_to_peak = (
        get_point_at(test, test.x[np.argmin(np.abs(test.x - peak.x / 2))]) if peak else None
    )
    is_decreasing = bool(
        test.reliable.all() and np.all(test.median[1:] <= TIE_RATIO * test.median[:-1])
    )
    current, largest_sample = get_point_at(test, example_count), get_point_at(test, test.x[-1])
    is_overfitting_resolved = bool(
        current
        and largest_sample
        and compare_errors(current.value, MIN_PEAK_RATIO * largest_sample.value, sweep.zero) > 0
        and compare_with_baseline(largest_sample.value, sweep.guess) == "beats"
    )
    any_reliable, all_reliable = bool(test.reliable.any()), bool(test.reliable.all())
    return SampleSizeAnalysis(
        current,
        largest_sample,
        peak,
        halfway_to_peak,
        is_decreasing,
        any_reliable,
        all_reliable,
        is_overfitting_resolved,
    )


def count_diagonal_peaks(errors: Array) -> tuple[int, int]:
    """Return how many rows of the square matrix `errors` peak on the diagonal, and how many could.

    A row is eligible if it is finite on the diagonal and somewhere after it. It peaks if its
    maximum is on the diagonal, and is at least MIN_PEAK_RATIO times a later value.
    """
    peak_row_count = eligible_row_count = 0
    for index, row in enumerate(errors):
        past_diagonal = row[index + 1 :]
        if np.isfinite(row[index]) and np.isfinite(past_diagonal).any():
            eligible_row_count += 1
            peak_row_count += row[index] >= max(
                np.nanmax(row), MIN_PEAK_RATIO * np.nanmin(past_diagonal)
            )
    return int(peak_row_count), eligible_row_count


def _make_story(model: ModelFamily, sweep: Sweep, analysis: SampleSizeAnalysis) -> Story:
    example_count = model.settings.n_train
    max_example_count = sweep.grid.counts[-1]
    plural_noun = f"{model.example_noun}s"
    peak_text = _describe_peak(model, analysis)
    options = ("Yes, all the way", "No, it has a peak on the way")
    question = Question(
        f"A model of {model} starts with these {model.example_noun}s, and gets more and more. Does "
        "test error keep falling?",
        options,
        options[1] if analysis.peak else options[0] if analysis.is_decreasing else None,
        peak_text,
    )
    fallback = "none here" if analysis.all_reliable else UNKNOWN_LABEL
    peak = (
        add_detail(format_point_error(analysis.peak), f"with {analysis.peak.x} {plural_noun}")
        if analysis.peak
        else fallback
    )
    change_text = _describe_overall_change(model, analysis, example_count, max_example_count)
    if analysis.largest_sample:
        change_text += describe_baseline_warning(analysis.largest_sample.value, sweep.guess)
    scores = {
        "now": add_detail(
            format_point_error(analysis.current), f"with {example_count} {plural_noun}"
        ),
        "at its peak": peak,
        "with plenty": add_detail(
            format_point_error(analysis.largest_sample), f"with {max_example_count:,} {plural_noun}"
        ),
    }
    sampling_note = (
        "Spread points move when more are added, so each sample here is a different one."
        if getattr(model.settings, "placement", "") == "spread"
        else f"Each larger sample keeps all the {plural_noun} of the smaller ones."
    )
    if analysis.peak:
        sampling_note += f" The peak is the highest of the {len(sweep.grid.counts)} sizes tried."
    # If `n_train` is already past the peak, the change from there is more relevant, so it is first.
    is_past_peak = analysis.peak and analysis.peak.x < example_count
    paragraphs = [change_text, peak_text] if is_past_peak else [peak_text, change_text]
    return make_scored_story(question, scores, paragraphs, sampling_note)


def _describe_peak(model: ModelFamily, analysis: SampleSizeAnalysis) -> str:
    peak, halfway_to_peak = analysis.peak, analysis.halfway_to_peak
    reliability_note = (
        ""
        if analysis.all_reliable
        else f" The greyed-out fits are {IMPRECISE_LABEL}, and may hide a peak."
    )
    if not analysis.any_reliable:
        return f"At {model}, every fit is {IMPRECISE_LABEL}, so nothing can be said about a peak."
    if not peak:
        subject = "test error has" if analysis.all_reliable else "the reliable fits show"
        return f"At {model}, {subject} no peak along the way.{reliability_note}"
    text = f"**More data can make things worse.** At {model}, "
    if halfway_to_peak and model.compare_errors(peak.value, halfway_to_peak.value) > 0:
        text += (
            f"going from {halfway_to_peak.x} to {peak.x} {model.example_noun}s takes test error "
            f"from {format_point_error(halfway_to_peak)} up to its peak of "
            f"{format_point_error(peak)}."
        )
    else:
        text += "test error has a peak on the way."
    if not is_near_width(peak.x, model.weight_count):
        return text + reliability_note
    return (
        f"{text} The model has {format_count(model.weight_count, 'weight')}, so with about as many "
        f"{model.example_noun}s it can only just pass through them all, by swinging wildly."
    )


def _describe_overall_change(
    model: ModelFamily, analysis: SampleSizeAnalysis, example_count: int, max_example_count: int
) -> str:
    if not (analysis.current and analysis.largest_sample):
        first, last = (
            format_point_error(point) if point else IMPRECISE_LABEL
            for point in (analysis.current, analysis.largest_sample)
        )
        return (
            f"With {example_count} {model.example_noun}s the test error is {first}. With "
            f"{max_example_count:,} it is {last}."
        )
    current_error, final_error = analysis.current.value, analysis.largest_sample.value
    changes = {
        -1: f"gets {format_reduction(final_error, current_error)} lower",
        0: "stays level",
        1: f"gets {format_ratio(final_error, current_error)} higher",
    }
    change = changes[model.compare_errors(final_error, current_error)]
    headline = "**Enough data rescues the model.** " if analysis.is_overfitting_resolved else ""
    return (
        f"{headline}From {example_count} to {max_example_count:,} {model.example_noun}s, test "
        f"error {change}."
    )


def describe_diagonal_peaks(
    model: ModelFamily, peak_row_count: int, eligible_row_count: int, has_blank_cells: bool
) -> str:
    text = f"On the dashed diagonal, there are as many weights as {model.example_noun}s."
    if eligible_row_count:
        text += (
            f" In {peak_row_count} of the {format_count(eligible_row_count, 'row')} that can be "
            "judged, error peaks exactly there and then falls to half or less."
        )
    if 2 * peak_row_count > eligible_row_count:
        text = (
            f"**The peak is a ridge along the diagonal.** {text} You can cross it by growing the "
            "model or the data."
        )
    return text + (f" Blank cells are {IMPRECISE_LABEL}." if has_blank_cells else "")


def _make_heat_map_figure(model: ModelFamily, sweep: Sweep) -> Figure:
    counts, sizes = np.array(sweep.grid.counts), np.array(sweep.grid.sizes)
    thresholds = sizes + model.has_constant
    row_mask = np.isin(counts, thresholds)
    errors = sweep.medians("test")[row_mask, :, 0]
    x_axis = Axis(
        model.size_noun.capitalize(), limits=heat_map.compute_outer_edges(sizes), is_integer=True
    )
    y_axis = Axis(
        f"Training {model.example_noun}s",
        limits=heat_map.compute_outer_edges(counts[row_mask]),
        is_integer=True,
    )
    panel_layers = [
        heat_map.make_heat_map(
            sizes,
            counts[row_mask],
            errors,
            (x_axis.title, y_axis.title, f"Test error ({model.error_unit})"),
        ),
        layers.make_background_curves("", styles.HEAT_MAP_LINE, sizes, thresholds),
        layers.make_background_curves("", styles.HEAT_MAP_DASHES, sizes, thresholds),
    ]
    has_blank_cells = bool(np.isnan(errors).any())
    summary = describe_diagonal_peaks(model, *count_diagonal_peaks(errors), has_blank_cells)
    title = f"Test error over {model.example_noun}s and model size"
    return Figure(title, summary, [Panel(x_axis, y_axis, 300, panel_layers)], pinnable=False)


def _compute_result(model: ModelFamily, _: ParameterValues) -> FixResult:
    sweep = sweep_sample_sizes(model.copy_without_ridge())
    analysis = analyse_sample_sizes(sweep, model.size, model.settings.n_train)
    counts = sweep.grid.counts
    guides = [
        layers.make_vline("", model.weight_count, tracked_parameter="width"),
        layers.make_vline(
            "Chosen", model.settings.n_train, styles.MODEL, tracked_parameter="n_train"
        ),
        layers.make_markers(styles.TEST, [("", analysis.current), ("Peak", analysis.peak)]),
    ]
    x_axis = Axis(
        f"Training {model.example_noun}s", "log", (counts[0], counts[-1]), is_integer=True
    )
    panels = make_curve_panels(
        model,
        lambda settings: [make_refit_layer("Fitted curve", settings, ridge=0)],
        show_unfixed=False,
    )
    panels += [make_errors_panel(sweep, model, x_axis, 170 if panels else 310, guides)]
    title = f"Error against the number of training {model.example_noun}s"
    result = make_fix_result(
        model, analysis, _make_story(model, sweep, analysis), title, panels, sweep.summary
    )
    return replace(result, make_all_sizes_figure=partial(_make_heat_map_figure, model, sweep))


MORE_DATA = Fix(
    "More data",
    parameter_names=(),
    compute_result=_compute_result,
    estimate_seconds=estimate_more_data_seconds,
    make_grid=lambda model, _: make_data_grid(model.copy_without_ridge()),
    large_models_note=(
        "Large models are trained on as much data as their makers can find and clean. Repeats are "
        "removed, because a model memorises what it sees many times."
    ),
)
