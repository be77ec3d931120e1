"""The `Fix` interface, and the analysis, captions and chart layers that all fixes share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import core
from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.formatting import UNKNOWN_LABEL, format_number, format_short_number
from app.lessons.common import polynomial_figures
from app.lessons.common.descent_figures import make_noisy_examples_figure
from app.lessons.common.polynomial_analysis import make_curve_grid
from app.state import ParameterValues, Question, Story
from core.experiments.extrema import CurvePoint, compare_with_baseline, find_minimum, get_point_at
from core.experiments.fixes import predict_after_steps
from core.experiments.model_family import ModelFamily, PolynomialFamily
from core.experiments.spread import Spread
from core.experiments.sweep import Grid, Sweep

VALIDATION_NOTE = (
    "Validation's pick is scored on separate test data, so it may not be "
    "the very lowest test error."
)


@dataclass(frozen=True)
class FixResult:
    model: ModelFamily
    analysis: object  # Its type depends on the fix.
    story: Story
    figure: Figure
    make_table: Callable[[], pd.DataFrame]
    make_all_sizes_figure: Callable[[], Figure] | None = None  # None if the fix has no such figure.


@dataclass(frozen=True)
class Fix:
    """One tab of the lesson: a remedy for overfitting, or the comparison of all three."""

    label: str
    parameter_names: tuple[str, ...]  # The parameters that only this fix uses.
    compute_result: Callable[[ModelFamily, ParameterValues], FixResult]
    estimate_seconds: Callable[[ModelFamily], float]
    make_grid: Callable[[ModelFamily, ParameterValues], Grid]  # The reference script sweeps it.
    large_models_note: str


def get_errors_figure(result: FixResult) -> Figure:
    return result.figure


def make_all_sizes_figure(result: FixResult) -> Figure:
    assert result.make_all_sizes_figure
    return result.make_all_sizes_figure()


def make_fix_result(
    model: ModelFamily,
    analysis: object,
    story: Story,
    title: str,
    panels: list[Panel],
    make_table: Callable[[], pd.DataFrame],
) -> FixResult:
    summary = " ".join(f"{label}: {value}." for label, value in story.metrics.items())
    return FixResult(model, analysis, story, Figure(title, summary, panels), make_table)


@dataclass(frozen=True)
class TuningAnalysis:
    """Test errors at one model size, along a sweep of ridge strength or of step count."""

    first: CurvePoint | None
    selected: CurvePoint | None  # At the slider's value.
    best: CurvePoint  # At the minimum of validation error.
    last: CurvePoint


def analyse_tuning(sweep: Sweep, size: int, selected_value: float) -> TuningAnalysis:
    test = sweep.curve("test", size=size)
    validation_minimum = find_minimum(sweep.curve("validation", size=size))
    best = validation_minimum and get_point_at(test, validation_minimum.x)
    last = get_point_at(test, test.x[-1])
    assert best and last  # Gradient descent and the strongest penalty are always reliable.
    return TuningAnalysis(
        get_point_at(test, test.x[0]), get_point_at(test, selected_value), best, last
    )


def make_errors_panel(
    sweep: Sweep, model: ModelFamily, x_axis: Axis, height: int, guides: list[Layer]
) -> Panel:
    """Plot each split's error. The y axis may clip training error, to resolve held-out errors."""

    def get_curve(split: str) -> Spread:
        full_curve = sweep.curve(split, size=model.size)
        is_positive = full_curve.x > 0  # A logarithmic axis can't show a ridge strength of 0.
        return Spread(
            full_curve.x[is_positive],
            full_curve.trials[:, is_positive],
            full_curve.trial_reliable[:, is_positive],
        )

    panel_layers = layers.make_median_with_band("Test error", styles.TEST, get_curve("test"))
    if "validation" in sweep.errors:
        panel_layers.append(
            layers.make_median_line("Validation error", styles.VALIDATION, get_curve("validation"))
        )
    panel_layers.append(layers.make_median_line("Training error", styles.TRAIN, get_curve("train")))
    y_minimum = float(np.nanmin(sweep.medians("test"), initial=1)) / 30
    y_axis = Axis(
        f"Error at {model} ({model.error_unit})", "log", min_limit=y_minimum, headroom=25 / height
    )
    return Panel(x_axis, y_axis, height, panel_layers + guides)


def make_curve_panels(
    model: ModelFamily,
    make_curve_layers: Callable[[core.PolynomialSettings], list[Layer]],
    show_unfixed: bool = True,
) -> list[Panel]:
    """Return a panel of a polynomial's training points and `make_curve_layers(model.settings)`.

    If `show_unfixed` is true, the unregularised fit is drawn behind those layers. The list is empty
    if `model` is not a polynomial.
    """
    if not isinstance(model, PolynomialFamily):
        return []
    unfixed = core.polynomial(model.copy_without_ridge().settings)
    unfixed_layer = replace(
        polynomial_figures.make_fitted_curve_layer(unfixed, "No fix", styles.MODEL.faint),
        is_primary=False,
    )
    scatter = polynomial_figures.make_training_points_layer(unfixed)
    truth = polynomial_figures.make_true_function_layer(
        model.settings.target, make_curve_grid(unfixed)
    )
    panel_layers = [truth, unfixed_layer] if show_unfixed else [truth]
    panel_layers += [*make_curve_layers(model.settings), replace(scatter, name="")]
    return [polynomial_figures.make_points_panel(unfixed, 190, panel_layers)]


def make_refit_layer(
    name: str, settings: core.PolynomialSettings, style: Style = styles.MODEL, **overrides: Any
) -> Layer:
    return polynomial_figures.make_fitted_curve_layer(
        core.polynomial(replace(settings, **overrides)), name, style
    )


def make_early_stopping_layer(
    name: str, settings: core.PolynomialSettings, steps: float, style: Style = styles.MODEL
) -> Layer:
    x = np.linspace(0, 1, 150)
    return layers.make_line(name, style, x, predict_after_steps(settings, steps, x))


def make_training_data_figure(result: FixResult) -> Figure:
    settings = result.model.settings
    if not isinstance(result.model, PolynomialFamily):
        return make_noisy_examples_figure(settings, [settings.noise])
    fits = core.polynomial(settings)
    scatter = polynomial_figures.make_training_points_layer(fits)
    panel = polynomial_figures.make_points_panel(fits, 250, [scatter])
    return Figure("The training points", "", [panel])


def make_tuning_guides(
    parameter_name: str, selected_value: float, analysis: TuningAnalysis
) -> list[Layer]:
    best_marker = layers.make_markers(styles.TEST, [("Validation's pick", analysis.best)])
    return [layers.make_vline("Chosen", selected_value, styles.MODEL, parameter_name), best_marker]


def format_point_error(point: CurvePoint | None) -> str:
    return format_number(point.value) if point else UNKNOWN_LABEL


def describe_baseline_warning(error: float, baseline_error: float) -> str:
    """Return a warning unless `error` clearly beats `baseline_error`, from predicting the mean."""
    baseline_comparison = compare_with_baseline(error, baseline_error)
    if baseline_comparison == "beats":
        return ""
    verb = "barely beats" if baseline_comparison == "barely" else "doesn't beat"
    return (
        f" **Even that {verb} guessing the mean,** which has a test error of "
        f"{format_number(baseline_error)}."
    )


def format_steps(steps: float) -> str:
    return f"{format_short_number(steps)} step{'' if steps == 1 else 's'}"


def make_scored_story(
    question: Question, scores: dict[str, str], paragraphs: list[str], *asides: str
) -> Story:
    """Return a story whose metrics are `scores`, with "Test error " prefixed to each key."""
    metrics = {f"Test error {condition}": value for condition, value in scores.items()}
    return Story(question, metrics, paragraphs, asides)
