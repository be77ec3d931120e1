"""Figures of the one-input view: the fitted curve, its errors and its features."""

from dataclasses import replace

import numpy as np

from app.charts import Axis, Figure, Layer, Panel, layers, styles
from app.formatting import format_count
from app.lessons.common.descent_figures import make_threshold_line
from core.experiments import one_input
from core.experiments.extrema import CurvePoint
from core.experiments.one_input import MAX_WIDTH

from .one_input_analysis import X_GRID, Result
from .one_input_captions import describe_fit

X_AXIS = Axis("Input, x", limits=(-1, 1))
MAX_PLOTTED_FEATURE_COUNT = 6


def _make_points_panel(result: Result, curve_layers: list[Layer], height: int) -> Panel:
    scatter = layers.make_dots(
        "Training points", styles.TRAIN_POINTS, result.sample.train[0], result.labels
    )
    y_axis = Axis("Label, y", limits=(-result.y_limit, result.y_limit))
    return Panel(X_AXIS, y_axis, height, [*curve_layers, scatter])


def make_points_figure(result: Result) -> Figure:
    return Figure("The training points", "", [_make_points_panel(result, [], 250)])


def make_fit_and_errors_figure(result: Result) -> Figure:
    curves, width, x = result.curves, len(result.weights), result.x_grid
    is_reliable = bool(curves.test.reliable[width - 1])
    panel_layers = [
        layers.make_background_curves(
            "True pattern", styles.TRUTH, X_GRID, one_input.evaluate_true_function(X_GRID)
        ),
        layers.make_line(
            "Fitted curve", styles.MODEL, x, result.predict(result.weights, x), is_reliable
        ),
    ]
    if result.parameters["other"]:
        alternative_prediction = (
            np.full(len(x), np.nan)
            if result.alternative_weights is None
            else result.predict(result.alternative_weights, x)
        )
        panel_layers.append(
            layers.make_background_curves(
                "Another perfect fit", styles.TEST_VARIANTS[1], x, alternative_prediction
            )
        )
    error_layers = [
        layers.make_median_line("Test error", styles.TEST, curves.test),
        make_threshold_line(curves.threshold, "As many waves as points"),
        layers.make_markers(styles.MODEL, [("", CurvePoint(width, result.get_error("test")))]),
    ]
    width_axis = Axis("Width (number of waves)", "log", (1, MAX_WIDTH), is_integer=True)
    panels = [
        _make_points_panel(result, panel_layers, 230),
        Panel(width_axis, Axis("Test error (MSE)", "log"), 150, error_layers),
    ]
    return Figure(
        "The fitted curve, and the error at every width",
        describe_fit(result),
        panels,
        click_parameter="width",
    )


def make_features_figure(result: Result) -> Figure:
    width = len(result.weights)
    features = result.sample.compute_features(X_GRID, width)
    weighted_features = (result.weights[:, None] * features)[:MAX_PLOTTED_FEATURE_COUNT]
    panel_layers = [
        replace(
            layers.make_background_curves(
                "Single waves", replace(styles.MODEL.faint, opacity=0.6), X_GRID, weighted_features
            ),
            sets_range=True,
        ),
        layers.make_line(
            "All of them, added up", styles.MODEL, X_GRID, result.predict(result.weights)
        ),
    ]
    summary = (
        "Each feature is one wave, of a random length. Its weight sets its height, and the fitted "
        f"curve is their sum. The chart shows {len(weighted_features)} of its "
        f"{format_count(width, 'wave')}."
    )
    return Figure(
        "The waves that are added up",
        summary,
        [Panel(X_AXIS, Axis("Height"), 200, panel_layers)],
        pinnable=False,
    )
