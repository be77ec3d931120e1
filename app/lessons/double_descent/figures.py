"""Figures of the double-descent experiment: error against width, and one model's prediction."""

from dataclasses import replace

import altair as alt
import numpy as np

import core
from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.lessons.common import descent_captions
from app.lessons.common.descent_analysis import DescentAnalysis
from app.lessons.common.descent_figures import (
    make_threshold_line,
    make_width_axis,
    subsample_widths,
)
from app.state import ParameterValues
from core.experiments.descent import DescentCurves
from core.experiments.extrema import get_point_at

from . import captions
from .analysis import Result

MAX_TRIAL_POINT_COUNT = 12_000  # Per-trial curves are subsampled to this, to limit the page size.


def _draw_overparameterised_region(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    label_marks = layers.draw_label(chart, x="width", dx=-4, y=4, align="right", baseline="top")
    return [chart.mark_rect(opacity=0.055, x2="width").encode(layers.X), *label_marks]


def make_error_panels(
    parameters: ParameterValues,
    curves: DescentCurves,
    analysis: DescentAnalysis,
    extra_layers: list[Layer],
) -> list[Panel]:
    """Return the test and training error panels, with `extra_layers` in the test panel.

    They have separate y axes, so that the test axis is tight enough to show the second descent.
    """
    small, widest = analysis.best_small, analysis.widest
    points = [
        ("Best small", None if small == widest else small),
        ("Peak", analysis.peak),
        ("Widest", widest),
    ]
    labels_below = ["Best small", "Widest"] if analysis.winner == "widest" else ["Best small"]
    test_layers = [
        *layers.make_median_with_band("Test error", styles.TEST, curves.test),
        *extra_layers,
        make_threshold_line(curves.threshold),
        layers.make_hline(
            "Guessing the mean", curves.guess, below=bool(widest and widest.value > curves.guess)
        ),
        layers.make_hline("", small.value if small else np.nan, style=styles.TEST),
        layers.make_markers(styles.TEST, points, labels_below),
    ]
    train_layers = [
        layers.make_median_line("Training error", styles.TRAIN, curves.train),
        make_threshold_line(curves.threshold, ""),
    ]
    x_axis = make_width_axis(parameters)
    return [
        Panel(x_axis, Axis("Test error (MSE)", "log", headroom=0.16), 290, test_layers),
        Panel(x_axis, Axis("Training error"), 70, train_layers),
    ]


def make_errors_figure(result: Result) -> Figure:
    parameters, curves, test = result.parameters, result.curves, result.curves.test
    region_table = {
        "x": layers.to_float_array(curves.threshold),
        "label": ["More weights than examples"],
    }
    noise_floor = layers.make_hline("Noise floor", curves.noise**2 or np.nan)
    extra_layers = [
        Layer(_draw_overparameterised_region, region_table, tracked_parameter="n_train"),
        replace(noise_floor, sets_range=False),
    ]
    for name, style, error in (
        ("Straight line", styles.BASELINE, result.linear_error),
        ("Infinitely wide", Style("violet", styles.DASHED, 1.8), result.infinite_width_error),
    ):
        reference_line = layers.make_background_curves(
            name if np.isfinite(error) else "", style, test.x[[0, -1]], [error] * 2
        )
        extra_layers.append(replace(reference_line, sets_range=True))
    if parameters["show_trials"]:
        width_mask = subsample_widths(curves, MAX_TRIAL_POINT_COUNT // len(test.trials))
        trial_errors = np.where(test.trial_reliable, test.trials, np.nan)[:, width_mask]
        trial_lines = layers.make_background_curves(
            "Single repetitions", styles.TEST.faint, test.x[width_mask], trial_errors
        )
        extra_layers.append(replace(trial_lines, sets_range=True))
    show_theory = parameters["features"] == "gaussian" and not curves.ridge
    if show_theory:
        expected = core.theory(parameters.settings).expected_test_mse.replace(np.inf, np.nan)
        extra_layers.append(layers.make_line("Theory (mean)", styles.THEORY, test.x, expected))
    if parameters["show_mean"] or show_theory:
        extra_layers.append(
            layers.make_line(
                "Mean test error", styles.TEST_MEAN, test.x, test.mean, test.mean_reliable
            )
        )
    panels = make_error_panels(parameters, curves, result.analysis, extra_layers)
    if parameters["show_weights"]:
        norm_layers = layers.make_median_with_band(
            "Size of the weights", styles.WEIGHTS, curves.weight_norm
        )
        y_axis = Axis("Size of the weights (norm)", "log")
        panels.append(
            Panel(
                panels[0].x, y_axis, 90, [*norm_layers, make_threshold_line(curves.threshold, "")]
            )
        )
    return Figure(
        "Training and test error against width",
        descent_captions.summarise_descent(result.analysis),
        panels,
    )


def make_prediction_figure(result: Result) -> Figure:
    width = result.parameters.get_effective_value("width")
    prediction_slice = core.prediction_slice(result.parameters.settings, width)
    first_prediction, reliable = prediction_slice.predictions[0], prediction_slice.reliable[0]
    other_predictions = prediction_slice.predictions[1:][prediction_slice.reliable[1:]]
    panel_layers = [
        layers.make_background_curves(
            "True pattern", styles.TRUTH, prediction_slice.x, prediction_slice.truth
        ),
        layers.make_line(
            "Prediction", styles.MODEL, prediction_slice.x, first_prediction, reliable
        ),
        layers.make_background_curves(
            "Other repetitions" if len(other_predictions) else "",
            styles.MODEL.faint,
            prediction_slice.x,
            other_predictions,
        ),
    ]
    y_limits = np.floor(prediction_slice.truth.min() - 2), np.ceil(prediction_slice.truth.max() + 2)
    panel = Panel(
        Axis("First input", limits=(-1, 1)), Axis("Label, y", limits=y_limits), 240, panel_layers
    )
    max_deviation = (
        float(np.abs(first_prediction - prediction_slice.truth).max()) if reliable else None
    )
    summary = captions.describe_prediction_slice(
        width, max_deviation, get_point_at(result.curves.test, width)
    )
    return Figure("One model's prediction along the first input", summary, [panel])
