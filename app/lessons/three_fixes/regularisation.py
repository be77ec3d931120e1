"""The regularisation fix: test error against ridge strength, at one model size and at all sizes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from app.charts import Axis, Figure, Panel, layers, styles
from app.formatting import IMPRECISE_LABEL, format_short_number
from app.state import ParameterValues, Question
from core.experiments.extrema import (
    MIN_PEAK_RATIO,
    CurvePoint,
    compare_errors,
    find_maximum,
    find_peak,
    get_point_at,
)
from core.experiments.fixes import make_ridge_grid
from core.experiments.model_family import ModelFamily
from core.experiments.spread import Spread
from core.experiments.sweep import Sweep, compute_sweep, estimate_grid_seconds

from .fix import (
    VALIDATION_NOTE,
    Fix,
    FixResult,
    TuningAnalysis,
    analyse_tuning,
    describe_baseline_warning,
    format_point_error,
    make_curve_panels,
    make_errors_panel,
    make_fix_result,
    make_refit_layer,
    make_scored_story,
    make_tuning_guides,
)

UNRELIABLE_FIT_NOTE = f"Without regularisation, the fit is {IMPRECISE_LABEL}."


def select_best_ridge_by_size(sweep: Sweep) -> Spread:
    """Return test error against model size, each at the strength with least validation error."""
    best_indices = np.nan_to_num(sweep.medians("validation")[0], nan=np.inf).argmin(axis=1)
    size_indices = np.arange(len(best_indices))
    trials = sweep.errors["test"][:, 0, size_indices, best_indices]
    reliable = sweep.reliable[:, 0, size_indices, best_indices]
    return Spread(np.array(sweep.grid.sizes), trials, reliable, sweep.zero)


@dataclass(frozen=True)
class PeakReduction:
    """The maximum unregularised test error, and the tuned test error at the same model size."""

    before: CurvePoint
    after: CurvePoint
    was_peak: bool


def find_peak_reduction(sweep: Sweep, tuned_curve: Spread) -> PeakReduction | None:
    """Compare the worst error before and after tuning. Return None unless it more than halves."""
    unregularised_curve = sweep.curve("test", value=0.0)
    before = find_maximum(unregularised_curve, unregularised_curve.x > unregularised_curve.x[0])
    after = before and get_point_at(tuned_curve, before.x)
    if not (
        before
        and after
        and compare_errors(before.value, MIN_PEAK_RATIO * after.value, sweep.zero) > 0
    ):
        return None
    return PeakReduction(before, after, before == find_peak(unregularised_curve, MIN_PEAK_RATIO))


def _compute_result(model: ModelFamily, parameters: ParameterValues) -> FixResult:
    sweep, ridge = compute_sweep(model, make_ridge_grid(model)), parameters["ridge"]
    analysis = analyse_tuning(sweep, model.size, ridge)
    scores = {
        "with no regularisation": format_point_error(analysis.first),
        "at the chosen strength": format_point_error(analysis.selected),
        "at validation's pick": format_point_error(analysis.best),
    }
    paragraphs = [_describe_best_strength(model, analysis, sweep.guess)]
    story = make_scored_story(
        _make_question(model, analysis, ridge), scores, paragraphs, VALIDATION_NOTE
    )

    x_axis = Axis(
        "Strength of regularisation", "log", (sweep.grid.values[1], sweep.grid.values[-1])
    )
    panels = make_curve_panels(
        model, lambda settings: [make_refit_layer("Chosen strength", settings)]
    )
    guides = make_tuning_guides("ridge", ridge, analysis)
    panels += [make_errors_panel(sweep, model, x_axis, 170 if panels else 310, guides)]
    result = make_fix_result(
        model, analysis, story, "Error against regularisation", panels, sweep.summary
    )
    return replace(result, make_all_sizes_figure=partial(_make_all_sizes_figure, model, sweep))


def _make_all_sizes_figure(model: ModelFamily, sweep: Sweep) -> Figure:
    tuned_curve = select_best_ridge_by_size(sweep)
    unregularised_style, selected_style, tuned_style, _ = styles.TEST_VARIANTS
    panel_layers = [
        layers.make_median_line("None", unregularised_style, sweep.curve("test", value=0.0)),
        layers.make_median_line(
            "Chosen strength", selected_style, sweep.curve("test", value=model.settings.ridge)
        ),
        layers.make_median_line(f"Best at each {model.size_noun}", tuned_style, tuned_curve),
    ]
    x_axis = Axis(model.size_noun.capitalize(), limits=(0, sweep.grid.sizes[-1]), is_integer=True)
    panel = Panel(x_axis, Axis(f"Test error ({model.error_unit})", "log"), 250, panel_layers)
    return Figure(
        "Test error against model size", _describe_tuned_peak(model, sweep, tuned_curve), [panel]
    )


def _describe_best_strength(
    model: ModelFamily, analysis: TuningAnalysis, baseline_error: float
) -> str:
    best, last = analysis.best, analysis.last
    strength_text = (
        f"a strength of {format_short_number(best.x)}" if best.x else "no regularisation at all"
    )
    text = f"**At {model}, validation picks {strength_text}.**"
    text += describe_baseline_warning(best.value, baseline_error)
    text += "" if analysis.first else f" {UNRELIABLE_FIT_NOTE}"
    if model.compare_errors(last.value, best.value) > 0:
        text += (
            f" Too much does harm: test error is {format_point_error(last)} at a strength of "
            f"{format_short_number(last.x)}."
        )
    return text


def _describe_tuned_peak(model: ModelFamily, sweep: Sweep, tuned_curve: Spread) -> str:
    prefix = f"With the best strength at each {model.size_noun}"
    if remaining_peak := find_peak(tuned_curve, MIN_PEAK_RATIO):
        return (
            f"{prefix}, test error still peaks, reaching {format_point_error(remaining_peak)} at "
            f"{model.size_noun} {remaining_peak.x}."
        )
    if not (reduction := find_peak_reduction(sweep, tuned_curve)):
        return f"{prefix}, the curve has no peak."
    return (
        f"**{prefix}, {'the peak is gone' if reduction.was_peak else 'the curve stays down'}.** At "
        f"{model.size_noun} {reduction.before.x}, test error is "
        f"{format_point_error(reduction.after)}, against {format_point_error(reduction.before)} "
        "with none."
    )


def _make_question(model: ModelFamily, analysis: TuningAnalysis, ridge: float) -> Question:
    options = {-1: "Lower", 0: "About the same", 1: "Higher"}
    answer, explanation = None, UNRELIABLE_FIT_NOTE
    if analysis.first and analysis.selected:
        answer = options[model.compare_errors(analysis.selected.value, analysis.first.value)]
        explanation = (
            f"Test error goes from {format_point_error(analysis.first)} to "
            f"{format_point_error(analysis.selected)}."
        )
    return Question(
        f"At {model}, a model of these {model.example_noun}s now pays a penalty of "
        f"{format_short_number(ridge)} for large weights. Will its test error be lower or higher?",
        tuple(options.values()),
        answer,
        explanation,
    )


REGULARISATION = Fix(
    "Regularisation",
    parameter_names=("ridge", "max_degree"),
    compute_result=_compute_result,
    estimate_seconds=lambda model: estimate_grid_seconds(model, make_ridge_grid(model)),
    make_grid=lambda model, _: make_ridge_grid(model),
    large_models_note="Large models use a close relative of this penalty, called weight decay. Its "
    "strength is tuned on held-out data, as it is here.",
)
