"""Figures of the network's error against training steps, against width, and against both."""

from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, heat_map, layers, styles
from core.arrays import Array
from core.experiments.extrema import CurvePoint
from core.experiments.network import CHECKPOINT_STEPS, WIDTHS

from . import captions, digit_figures
from .analysis import Result

STEP_AXIS = Axis("Steps of training", "log", (1, CHECKPOINT_STEPS[-1]), is_integer=True)
WIDTH_AXIS = Axis("Width (hidden units)", "log", (1, WIDTHS[-1]), is_integer=True)
ERROR_AXIS_TITLE = "Digits misread (%)"


def make_learning_figure(result: Result) -> Figure:
    view = result.parameters["view"]
    title, make_panels = {
        "memorise": ("What the network reads", digit_figures.make_prediction_panels),
        "train": ("Error against the steps of training", _make_step_panels),
        "widen": ("Error against width", _make_width_panels),
    }[view]
    summary = captions.make_story(result).paragraphs[0]
    click_parameter = "steps" if view == "train" else ""
    return Figure(
        title,
        summary,
        make_panels(result),
        pinnable=view != "memorise",
        click_parameter=click_parameter,
    )


def _get_point(x_values: tuple[int, ...], errors: Array, index: int | None) -> CurvePoint | None:
    return None if index is None else CurvePoint(x_values[index], errors[index])


def _draw_overlay(chart: alt.Chart, _: Style) -> alt.Chart:
    """Draw a translucent rectangle over the steps after the selected one."""
    overlay: alt.Chart = chart.mark_rect(opacity=0.75, x2="width").encode(
        layers.X, color=alt.ColorValue(layers.BACKGROUND)
    )
    return overlay


def _make_step_panels(result: Result) -> list[Panel]:
    train, validation, test = (
        100 * errors[result.width_index]
        for errors in (result.train, result.validation, result.test)
    )
    stop = _get_point(CHECKPOINT_STEPS, validation, result.stop_index)
    panel_layers = [
        layers.make_line("Training error", styles.TRAIN, CHECKPOINT_STEPS, train),
        layers.make_line("Validation error", styles.VALIDATION, CHECKPOINT_STEPS, validation),
        layers.make_line("Test error", styles.TEST, CHECKPOINT_STEPS, test),
        Layer(
            _draw_overlay,
            {"x": layers.to_float_array(CHECKPOINT_STEPS[result.step_index])},
            tracked_parameter="steps",
        ),
        layers.make_vline(
            "Now", CHECKPOINT_STEPS[result.step_index], styles.MODEL, tracked_parameter="steps"
        ),
        layers.make_markers(styles.TEST, [("Stop here", stop)], below=["Stop here"]),
    ]
    return [Panel(STEP_AXIS, Axis(ERROR_AXIS_TITLE), 330, panel_layers)]


def _make_width_panels(result: Result) -> list[Panel]:
    train, test = (100 * errors[:, result.step_index] for errors in (result.train, result.test))
    threshold = np.nan if result.threshold_index is None else WIDTHS[result.threshold_index]
    panel_layers = [
        layers.make_line("Training error", styles.TRAIN, WIDTHS, train),
        layers.make_line("Test error", styles.TEST, WIDTHS, test),
        layers.make_line(
            "If stopped early", styles.BASELINE, WIDTHS, 100 * result.early_stopping_errors
        ),
        layers.make_vline("Fits every label", threshold),
        layers.make_markers(styles.TEST, [("Peak", _get_point(WIDTHS, test, result.peak_index))]),
    ]
    # The y limit ignores the narrowest networks, whose errors far exceed the peak. It varies with
    # the step only when that is needed to include the errors that the caption cites.
    indices = [index for index in (result.peak_index, result.bump_index, -1) if index is not None]
    captioned_errors = result.test[indices, result.step_index]
    default_limit = 1.3 * max(result.test[3:, -1].max(), result.test[-1].max(), 0.3)
    y_limit = 10 * np.ceil(10 * max(default_limit, 1.1 * captioned_errors.max()))
    return [
        Panel(WIDTH_AXIS, Axis(ERROR_AXIS_TITLE, limits=(0, min(y_limit, 100))), 330, panel_layers)
    ]


def make_heat_map_figure(result: Result) -> Figure:
    stop_steps = np.array(CHECKPOINT_STEPS)[result.stop_indices]
    panel_layers = [
        heat_map.make_heat_map(
            WIDTHS, CHECKPOINT_STEPS, 100 * result.test.T, ("Width", "Steps", "Test error (%)")
        ),
        layers.make_background_curves("", styles.HEAT_MAP_LINE, WIDTHS, stop_steps),
        layers.make_background_curves("", styles.HEAT_MAP_DASHES, WIDTHS, stop_steps),
    ]
    x_axis = replace(WIDTH_AXIS, limits=heat_map.compute_outer_edges(WIDTHS))
    y_axis = replace(
        STEP_AXIS, title="Steps", limits=heat_map.compute_outer_edges(CHECKPOINT_STEPS)
    )
    summary = captions.describe_heat_map(result)
    return Figure(
        "Test error by width and step",
        summary,
        [Panel(x_axis, y_axis, 280, panel_layers)],
        pinnable=False,
    )
