"""Figures of a fitted polynomial, its error at every degree, and its weights."""

from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.lessons.common import polynomial_captions
from app.lessons.common.polynomial_analysis import Result, make_curve_grid
from app.lessons.common.polynomial_figures import (
    make_error_by_degree_panel,
    make_fitted_curve_layer,
    make_points_panel,
    make_training_points_layer,
    make_true_function_layer,
    make_validation_points_layer,
)
from core.arrays import Array
from core.experiments.polynomial import compute_label_influence

from . import captions
from .analysis import STEPS

STEP_TITLES = (
    "The training points",
    "The fitted curve",
    "The fitted curve, and new points",
    "The fitted curve, and the error at every degree",
)
# With more training points, the curve updates only when the dragged point is released.
MAX_DRAG_PREVIEW_POINT_COUNT = 100


def _draw_line_if_edited(chart: alt.Chart, style: Style) -> alt.Chart:
    line: alt.Chart = layers.draw_line(chart.transform_filter("datum.touched"), style)
    return line


def _make_editable_layers(result: Result, step_number: int) -> list[Layer]:
    """Return the layers of step `step_number` (1 to 4), with `effects` for dragging a point."""
    fits, parameters, x = result.fits, result.parameters, make_curve_grid(result.fits)
    point_count = len(fits.train[0])

    def add_drag_effects(layer: Layer, column: str, degree: int = fits.degree) -> Layer:
        if point_count > MAX_DRAG_PREVIEW_POINT_COUNT:
            return layer
        arguments = (fits.train[0], degree, fits.basis, parameters["ridge"], layer.table["x"])
        return replace(layer, effects=lambda: {column: compute_label_influence(*arguments)})

    def make_residual_layer(style: Style, points: tuple[Array, Array]) -> Layer:
        predictions = fits.curves(points[0])[fits.degree]
        return add_drag_effects(layers.make_segments(style, *points, predictions), "y2")

    panel_layers = []
    if step_number > 1:
        is_edited = bool(parameters["edits"])
        linear_fit_layer = Layer(
            _draw_line_if_edited,
            {"x": x, "y": fits.curves(x)[1], "touched": np.full(len(x), is_edited)},
            styles.BASELINE,
            "Degree 1" if is_edited else "",
        )
        panel_layers.append(add_drag_effects(linear_fit_layer, "y", 1))
        panel_layers.append(add_drag_effects(make_fitted_curve_layer(fits), "y"))
    if step_number > 1 and parameters["sticks"] and fits.reliable:
        train_residuals = make_residual_layer(styles.TRAIN, fits.train)
        residual_effects = train_residuals.effects or dict
        panel_layers.append(
            replace(
                train_residuals, effects=lambda: {"y": np.eye(point_count), **residual_effects()}
            )
        )
        if step_number > 2:
            panel_layers.append(make_residual_layer(styles.TEST, fits.validation))
    if step_number > 2:
        panel_layers.append(make_validation_points_layer(fits))
    points_layer = make_training_points_layer(fits)
    table = {**points_layer.table, "point": fits.point_numbers}
    return [
        *panel_layers,
        replace(points_layer, table=table, effects=lambda: {"y": np.eye(point_count)}),
    ]


def make_fit_and_errors_figure(result: Result) -> Figure:
    fits, other_samples, x = result.fits, result.other_samples, make_curve_grid(result.fits)
    step_number = 1 + list(STEPS).index(result.parameters["show"])
    panel_layers = []
    if other_samples and step_number > 1:
        curves = other_samples.predict(x)
        # Row 0 is the fit to noiseless labels, and row 1 the fit to the displayed sample.
        other_curves = curves[2:] if other_samples.reliable else curves[:0]
        panel_layers.append(
            layers.make_background_curves("Other samples", styles.MODEL.faint, x, other_curves)
        )
    if step_number > 2 and result.parameters["truth"]:
        panel_layers.append(make_true_function_layer(result.parameters["target"], x))
    panel_layers += _make_editable_layers(result, step_number)
    panels = [make_points_panel(fits, 200 if step_number > 3 else 360, panel_layers)]
    if step_number > 3:
        panels.append(make_error_by_degree_panel(fits, 195, result.parameters["noise"]))
    return Figure(
        STEP_TITLES[step_number - 1],
        polynomial_captions.summarise_fit(fits, step_number),
        panels,
        click_parameter="degree" if step_number > 3 else "",
        drag_label="The green line is degree 1" if step_number > 1 else "",
    )


def make_points_figure(result: Result) -> Figure:
    panel = make_points_panel(result.fits, 260, [make_training_points_layer(result.fits)])
    return Figure("The training points", "", [panel])


def draw_bars(chart: alt.Chart, style: Style) -> alt.Chart:
    with_edges = chart.transform_calculate(left="datum.x - 0.4", right="datum.x + 0.4")
    rectangles: alt.Chart = with_edges.mark_rect()
    return rectangles.encode(
        x="left:Q", x2="right", y="y:Q", y2=alt.datum(0), opacity=alt.value(style.opacity)
    )


def make_weights_figure(result: Result) -> Figure:
    fits = result.fits
    table = {"x": np.arange(fits.degree + 1.0), "y": fits.weights}
    style = styles.MODEL if fits.reliable else styles.UNRELIABLE
    x_axis = Axis("Number of the shape", limits=(-0.6, fits.degree + 0.6), is_integer=True)
    panel = Panel(
        x_axis, Axis("Weight"), 210, [Layer(draw_bars, table, style, "Weight", is_primary=True)]
    )
    return Figure(
        "The weight of each shape", captions.describe_largest_weight(fits), [panel], pinnable=False
    )
