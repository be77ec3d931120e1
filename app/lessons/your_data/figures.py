"""Build the polynomial or double-descent figure for a table, with both baselines."""

from dataclasses import replace

import numpy as np

from app.charts import Axis, Figure, Panel, Style, layers, styles
from app.lessons.common import polynomial_captions
from app.lessons.common.descent_figures import make_threshold_line, make_width_axis
from app.lessons.common.polynomial_figures import (
    make_error_by_degree_panel,
    make_fitted_curve_layer,
    make_points_panel,
    make_training_points_layer,
    make_validation_points_layer,
)
from core.escaping import truncate_text
from core.experiments.table_polynomial import LeftOut

from . import captions
from .analysis import MultiInputResult, SingleInputResult, Target

CLIPPED_POINT_STYLE = Style("red", shape="filled")


def make_errors_figure(result: SingleInputResult | MultiInputResult) -> Figure:
    return (
        _make_single_input_figure(result)
        if isinstance(result, SingleInputResult)
        else _make_multi_input_figure(result)
    )


def _format_axis_title(target: Target) -> str:
    return truncate_text(target.name, 30) + (
        f" (1 is {truncate_text(target.class_labels[1], 12)})"
        if target.class_labels and target.class_labels[1] != "1"
        else ""
    )


def _make_prediction_panel(result: MultiInputResult) -> Panel:
    """Plot predictions, clipped to the edges so that the axes stay fixed as the width moves."""
    (actual, predicted, reliable), y = result.held_out, result.target.table.y
    y_range, y_span = np.array([y.min(), y.max()]), np.ptp(y)
    low, high = y_range + y_span * np.array([-0.5, 0.5])
    clipped = predicted.clip(low, high)
    is_inside, is_clipped = (clipped == predicted) & reliable, (clipped != predicted) & reliable
    panel_layers = [
        layers.make_background_curves("Perfect", styles.TRUTH, y_range, y_range),
        layers.make_dots(
            "Held-out rows", styles.TEST_POINTS, actual[is_inside], clipped[is_inside]
        ),
        layers.make_dots(
            "Off the chart", CLIPPED_POINT_STYLE, actual[is_clipped], clipped[is_clipped]
        ),
    ]
    left, right = y_range + y_span * np.array([-0.02, 0.02])
    x_axis = replace(
        result.target.axis,
        title=f"Actual {_format_axis_title(result.target)}",
        limits=(left, right),
    )
    y_axis = replace(
        x_axis, title="Predicted (dashes: perfect, red: off the chart)", limits=(low, high)
    )
    return Panel(x_axis, y_axis, 190, panel_layers, has_legend=False)


def _make_multi_input_figure(result: MultiInputResult) -> Figure:
    curves, width = result.descent.curves, result.parameters.get_effective_value("width")
    linear_baseline = np.full(len(curves.widths), result.descent.line)
    panel_layers = [
        *layers.make_median_with_band("Test error", styles.TEST, curves.test),
        layers.make_line("Straight line", styles.BASELINE, curves.widths, linear_baseline),
        layers.make_hline("Guessing the mean", curves.guess),
        make_threshold_line(curves.threshold, ""),
        layers.make_vline("Chosen width", width, styles.MODEL, tracked_parameter="width"),
    ]
    error_panel = Panel(
        make_width_axis(result.parameters), Axis("MSE ÷ variance", "log"), 170, panel_layers
    )
    title = "Predictions for held-out rows, and test error against width"
    panels = [_make_prediction_panel(result), error_panel]
    return Figure(title, captions.summarise_result(result), panels, click_parameter="width")


def _make_single_input_figure(result: SingleInputResult) -> Figure:
    fits = result.polynomial.fits
    unregularised = result.polynomial.unregularised
    mean_baseline, linear_baseline = unregularised.curves(np.array(fits.extent))[:2]
    curves = [
        layers.make_background_curves("Mean", styles.TRUTH, fits.extent, mean_baseline),
        layers.make_background_curves(
            "Straight line", styles.BASELINE, fits.extent, linear_baseline
        ),
        make_fitted_curve_layer(fits),
        *([] if isinstance(fits, LeftOut) else [make_validation_points_layer(fits)]),
        make_training_points_layer(fits),
    ]
    return Figure(
        "The fitted curve, and the error at every degree, on this table",
        polynomial_captions.summarise_fit(fits),
        [
            make_points_panel(
                fits,
                190,
                curves,
                result.x_axis,
                replace(result.target.axis, title=_format_axis_title(result.target)),
            ),
            make_error_by_degree_panel(fits, 150),
        ],
        click_parameter="degree",
    )
