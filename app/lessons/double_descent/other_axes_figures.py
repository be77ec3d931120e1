"""The figure of the other-axes view: test error against width and against complexity."""

from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.formatting import format_count
from app.lessons.common.descent_figures import make_threshold_line
from core.arrays import Array
from core.experiments.extrema import CurvePoint

from .other_axes_analysis import Result
from .other_axes_captions import describe_turning_point

RISING_BRANCH_STYLE, FALLING_BRANCH_STYLE = styles.TEST, Style("red", styles.DASHED)


def _draw_path(chart: alt.Chart, style: Style) -> alt.Chart:
    path: alt.Chart = layers.draw_line(chart, style).encode(order="step:Q")
    return path


def _make_branch_layers(result: Result, x: Array) -> list[Layer]:
    """Return the rising and the falling branch against `x`. Both include the turning point.

    Each layer has a row for every width, so that its rows align across preview frames.
    """
    test, turning_width = result.test, result.turning_point.x if result.turning_point else np.inf
    branches = {
        "Way out": (RISING_BRANCH_STYLE, test.x <= turning_width),
        "Way back": (FALLING_BRANCH_STYLE, test.x >= turning_width),
    }
    is_plottable = test.reliable & (x > 0)
    return [
        Layer(
            _draw_path,
            {
                "x": np.where(on_branch & is_plottable, x, np.nan),
                "y": np.where(on_branch & is_plottable, test.median, np.nan),
                "step": test.x,
            },
            style,
            name,
        )
        for name, (style, on_branch) in branches.items()
    ]


def make_both_axes_figure(result: Result) -> Figure:
    width, test = result.parameters.get_effective_value("width"), result.test
    measure, error = result.get_measure_and_error(width)
    y_axis, label = Axis("Test error (MSE)", "log"), format_count(width, "weight")
    width_layers = [
        layers.make_median_line("Test error", styles.TEST, test),
        _make_branch_layers(result, layers.to_float_array(test.x))[1],
        make_threshold_line(result.parameters["n_train"]),
        layers.make_markers(styles.MODEL, [("", CurvePoint(width, error))]),
    ]
    measure_layers = [
        *(
            replace(layer, pinnable=True)
            for layer in _make_branch_layers(result, result.measure.median)
        ),
        layers.make_markers(styles.MODEL, [(label, CurvePoint(measure, error))]),
    ]
    width_axis = Axis(
        "Width (number of weights)", "log", (1, result.parameters["max_width"]), is_integer=True
    )
    panels = [
        Panel(width_axis, y_axis, 150, width_layers, has_legend=False),
        Panel(Axis(result.measure_label, "log"), y_axis, 220, measure_layers),
    ]
    return Figure(
        f"Test error against width, and against {result.measure_label.lower()}",
        describe_turning_point(result),
        panels,
    )
