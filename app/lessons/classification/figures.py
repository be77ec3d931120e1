"""Figures of a classifier's decision regions, and of its errors at every size."""

import math
from dataclasses import replace
from functools import partial

import altair as alt

from app.charts import Axis, Figure, Layer, Panel, Style, layers, plane, styles
from core.data.two_classes import GRID, compute_true_class
from core.experiments.extrema import CurvePoint
from core.partition import Partition

from . import captions
from .analysis import SIZE_PARAMETERS, Result
from .explanations import explain_predictions

SQUARE_AXIS = Axis("", limits=(-1, 1))
TRUE_BORDER_STYLE, BORDER_STYLE = Style("green", width=2.5), Style("gray", width=1, opacity=0.8)
SIZE_AXES = {
    "neighbours": Axis("Neighbours (fewer is more flexible)", "log", is_integer=True, reverse=True),
    "tree": Axis("Depth", is_integer=True),
    "forest": Axis("Trees", "log", is_integer=True),
}


def make_square_panel(panel_layers: list[Layer]) -> Panel:
    return Panel(SQUARE_AXIS, SQUARE_AXIS, 330, panel_layers, is_square=True)


def make_true_border_layer(pattern: str) -> Layer:
    return plane.make_region_borders(
        "True border", TRUE_BORDER_STYLE, Partition.from_grid(compute_true_class(pattern, GRID))
    )


def _make_point_layers(result: Result) -> list[Layer]:
    point_numbers, positions, labels = result.fits.sample
    return plane.make_class_points(("Circles", "Triangles"), positions, labels, point=point_numbers)


def _draw_cross(chart: alt.Chart) -> alt.Chart:
    cross: alt.Chart = chart.mark_point(shape="cross", size=40, filled=True, opacity=1)
    return cross


def _draw_ring(chart: alt.Chart, style: Style) -> list[alt.Chart]:
    # The x axis spans 2 data units, and Vega's `size` is the squared diameter in pixels.
    size = alt.expr("pow(datum.radius * width + 9, 2)")
    ring = chart.mark_point(size=size, strokeWidth=style.width, opacity=1, clip=True)
    return [mark.encode(layers.X, layers.Y) for mark in (ring, _draw_cross(chart))]


def _draw_box(chart: alt.Chart, style: Style) -> list[alt.Chart]:
    box = chart.mark_rect(filled=False, strokeWidth=style.width)
    cross = _draw_cross(chart).transform_filter("datum.point > 0")
    return [
        box.encode(layers.X, layers.Y, x2="x2", y2="y2"),
        cross.encode(x="point_x:Q", y="point_y:Q"),
    ]


def make_points_figure(result: Result) -> Figure:
    return Figure("The training points", "", [make_square_panel(_make_point_layers(result))])


def _make_errors_panel(result: Result) -> Panel:
    fits, size_parameter = result.fits, SIZE_PARAMETERS[result.model]
    test_percent, train_percent = 100 * fits.test_error, 100 * fits.train_error
    best_point = (
        None
        if result.model == "forest"
        else CurvePoint(result.best_size, 100 * result.best_test_error)
    )
    panel_layers = [
        layers.make_hline("Wrong labels", 100 * fits.settings.wrong or math.nan, below=True),
        layers.make_hline("One deep tree", 100 * result.full_tree_error),
        layers.make_line("Test error", styles.TEST, fits.sizes, test_percent),
        layers.make_line("Training error", styles.TRAIN, fits.sizes, train_percent),
        layers.make_vline(
            captions.format_model_size(result.model, result.size).capitalize(),
            result.size,
            styles.MODEL,
            tracked_parameter=size_parameter,
        ),
        layers.make_markers(styles.TEST, [("Best", best_point)]),
    ]
    x_axis = replace(SIZE_AXES[result.model], limits=(1, int(fits.sizes[-1])))
    y_max = 10 * math.ceil(
        max(test_percent.max(), train_percent.max(), 100 * result.full_tree_error) / 10 + 0.3
    )
    return Panel(x_axis, Axis("Error (%)", limits=(0, y_max)), 200, panel_layers)


def make_regions_and_errors_figure(result: Result) -> Figure:
    hover_layer = Layer(
        _draw_box if result.model == "tree" else _draw_ring,
        dict.fromkeys(("x", "x2", "y", "y2", "radius"), layers.to_float_array([])),
        Style("blue", width=2.5),
        under_pointer=partial(explain_predictions, result),
    )
    partition = result.fits.compute_partition(result.size)
    panel_layers = [
        *(
            plane.make_region_fill(style, partition, bool(label))
            for label, style in enumerate(plane.CLASS_STYLES)
        ),
        replace(plane.make_region_borders("", BORDER_STYLE, partition), pinnable=True),
        *(
            [make_true_border_layer(result.parameters["pattern"])]
            if result.parameters["truth"]
            else []
        ),
        *_make_point_layers(result),
        hover_layer,
    ]
    return Figure(
        "The model's regions, and its error at every size",
        captions.summarise_errors(result),
        [make_square_panel(panel_layers), _make_errors_panel(result)],
        click_parameter=SIZE_PARAMETERS[result.model],
    )
