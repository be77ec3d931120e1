"""Figures of the fits to many samples, and of the components of their error."""

from dataclasses import replace

import numpy as np

from app.charts import Axis, Figure, Panel, Style, layers, styles
from app.lessons.common.polynomial_figures import (
    TEMPERATURE_AXIS,
    TIME_AXIS,
    make_true_function_layer,
)
from core.experiments.extrema import CurvePoint

from . import captions
from .analysis import Result

BIAS_STYLE, VARIANCE_STYLE = Style("green", styles.DASH_DOT, 2), Style("violet", styles.DASHED, 2)
MAX_AXIS_STRETCH_FACTOR = 4
AVERAGE_STYLE, LATEST_FIT_STYLE = Style("green", width=3), Style("violet", width=1.8)
X_AXIS = replace(TIME_AXIS, limits=(0, 1))


def _make_label_axis(result: Result) -> Axis:
    y_limit = np.ceil(2 * np.abs(result.samples.labels).max() + 1) / 2
    return replace(TEMPERATURE_AXIS, limits=(-y_limit, y_limit))


def make_points_figure(result: Result) -> Figure:
    points_layer = layers.make_dots(
        "Points", styles.TRAIN_POINTS, result.samples.x, result.samples.labels[1]
    )
    return Figure(
        "The training points", "", [Panel(X_AXIS, _make_label_axis(result), 260, [points_layer])]
    )


def _make_fits_panel(result: Result) -> Panel:
    samples = result.samples
    sample_count, degree = result.parameters["samples"], result.parameters["degree"]
    x = np.linspace(0, 1, max(72, 2 * degree))
    curves = samples.predict(x)
    earlier_curves = curves[1:sample_count] if samples.reliable else curves[:0]
    panel_layers = [
        layers.make_background_curves("Each fit", styles.MODEL.faint, x, earlier_curves),
        replace(
            layers.make_line("", LATEST_FIT_STYLE, x, curves[sample_count], samples.reliable),
            is_primary=False,
        ),
        layers.make_line("Long-run average", AVERAGE_STYLE, x, curves[0], samples.reliable),
        make_true_function_layer(result.parameters["target"], x),
        layers.make_dots("", styles.TRAIN_POINTS, samples.x, samples.labels[sample_count]),
    ]
    return Panel(X_AXIS, _make_label_axis(result), 200, panel_layers)


def _make_components_panel(result: Result) -> Panel:
    sweep_parameter, sweep, best_index = result.parameters["along"], result.sweep, result.best_index
    x, current_x = layers.to_float_array(sweep[sweep_parameter]), result.parameters[sweep_parameter]
    best_point = (
        CurvePoint(x[best_index], sweep["total"][best_index])
        if sweep["reliable"][best_index]
        else None
    )
    base_y_max = max(result.baseline_mse, 1.3 * sweep["total"][best_index])
    total = result.current_errors["total"]  # NaN if the fit is unreliable.
    # Extend the y axis to include `total`, but only so far that the other models stay readable.
    y_max = 1.25 * float(
        np.fmax(base_y_max, np.minimum(total, MAX_AXIS_STRETCH_FACTOR * base_y_max))
    )
    total_text = captions.format_mse(result, total) + (" ↑" if total > y_max else "")
    current_point = (
        CurvePoint(current_x, min(total, y_max))
        if total >= 0 and current_x != x[best_index]
        else None
    )
    panel_layers = [
        replace(layers.make_hline("", sweep["noise"][0]), name="Noise²"),
        layers.make_line("Bias²", BIAS_STYLE, x, sweep["bias_squared"], sweep["reliable"]),
        layers.make_line("Variance", VARIANCE_STYLE, x, sweep["variance"], sweep["reliable"]),
        layers.make_line("Sum", styles.TEST, x, sweep["total"], sweep["reliable"]),
        layers.make_vline(
            f"Your sum: {total_text}" if total >= 0 else "",
            current_x,
            styles.MODEL,
            tracked_parameter=sweep_parameter,
        ),
        layers.make_markers(styles.TEST, [("Best", best_point), ("", current_point)]),
    ]
    x_axis = (
        Axis("Degree", limits=(-0.4, x[-1] + 0.4), is_integer=True)
        if sweep_parameter == "degree"
        else Axis("Regularisation (stiffer to the right)", "log", (x[0], x[-1]))
    )
    return Panel(x_axis, Axis("Average squared miss (MSE)", limits=(0, y_max)), 190, panel_layers)


def make_decomposition_figure(result: Result) -> Figure:
    return Figure(
        "Fits to many samples, and the parts of their error",
        captions.summarise_errors(result),
        [_make_fits_panel(result), _make_components_panel(result)],
        click_parameter=result.parameters["along"],
    )
