"""Panels of digit images, annotated with their labels and the network's predictions."""

import math
from dataclasses import replace

import altair as alt
import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.formatting import format_percent
from core.arrays import BoolArray, IntArray
from core.data.digits import MAX_PIXEL_VALUE, TEST_ROWS, DigitSample, compute_mean_images

from .analysis import Result

IMAGES_PER_ROW = 6
ERROR_RATE_PER_IMAGE = 0.025  # One misclassified digit is shown for each such step in test error.
ROW_AXIS = Axis("", limits=(0, IMAGES_PER_ROW), title_only=True)
CORRECT_STYLE, MEMORISED_STYLE, MISCLASSIFIED_STYLE = (
    Style(colour, shape="filled") for colour in ("green", "red", "gray")
)
# An image's vertical centre and side length, as fractions of the panel height.
IMAGE_CENTRE_FRACTION = 0.72
IMAGE_SIZE_FRACTION = 0.52


def encode_base17(rows: IntArray) -> list[str]:
    """Encode each image as a string, with one base-17 character per pixel."""
    return ["".join(row) for row in np.array(list("0123456789abcdefg"))[rows]]


def _make_pixel_size_expression(chart: alt.Chart) -> str:
    """Return a Vega expression for the largest pixel size that fits within the panel."""
    panel_name = chart.data.name.split("_")[0].replace("layer", "panel")
    image_height = f"{IMAGE_SIZE_FRACTION} * span(range('{panel_name}_y'))"
    return f"floor(min(abs({image_height}), 0.8 * width / {IMAGES_PER_ROW}) / 8)"


def _draw_images(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    """Draw images from 64-character strings. The browser expands each character into a square."""
    pixel_size = _make_pixel_size_expression(chart)
    background = chart.mark_square(opacity=1, size=alt.expr(f"pow(8 * {pixel_size}, 2)"))
    pixels = chart.transform_calculate(place="sequence(64)").transform_flatten(["place"])
    pixels = pixels.transform_calculate(
        ink="parseInt(slice(datum.pixels, datum.place, datum.place + 1), 17)"
    )
    pixels = pixels.transform_filter("datum.ink > 0").mark_square(
        size=alt.expr(f"pow({pixel_size}, 2)"),
        xOffset=alt.expr(f"(datum.place % 8 - 3.5) * {pixel_size}"),
        yOffset=alt.expr(f"(floor(datum.place / 8) - 3.5) * {pixel_size}"),
        opacity=alt.expr(f"datum.ink / {MAX_PIXEL_VALUE}"),
    )
    caption = chart.mark_text(
        text=alt.expr("datum.given"), lineBreak="|", dy=alt.expr(f"4 * {pixel_size} + text_size")
    )
    return [
        background.encode(layers.X, layers.Y, color=alt.ColorValue(styles.WHITE)),
        pixels.encode(layers.X, layers.Y, color=alt.ColorValue(styles.NEAR_BLACK)),
        caption.encode(layers.X, layers.Y),
    ]


def _draw_predictions(chart: alt.Chart, _: Style) -> list[alt.Chart]:
    pixel_size = _make_pixel_size_expression(chart)
    border = chart.mark_point(
        shape="square", opacity=1, strokeWidth=3, size=alt.expr(f"pow(8 * {pixel_size} + 3, 2)")
    )
    label = chart.mark_text(
        text=alt.expr("datum.reads"),
        fontWeight=700,
        fontSize=alt.expr("text_size * clamp(width / 450, 1, 1.3)"),
        dy=alt.expr(f"4 * {pixel_size} + (indexof(datum.given, '|') < 0 ? 2.3 : 3.45) * text_size"),
    )
    return [border.encode(layers.X, layers.Y), label.encode(layers.X, layers.Y)]


def _make_image_panel(result: Result, title: str, indices: IntArray, captions: list[str]) -> Panel:
    positions = {
        "x": np.arange(len(indices)) + 0.5,
        "y": np.full(len(indices), IMAGE_CENTRE_FRACTION),
    }
    pixels = encode_base17(result.digits.pixels[indices])
    panel_layers = [Layer(_draw_images, positions | {"pixels": pixels, "given": captions})]
    return Panel(ROW_AXIS, Axis(title, limits=(0, 1), title_only=True), 150, panel_layers)


def _add_predictions(
    panel: Panel, predictions: IntArray, category_masks: dict[tuple[str, Style], BoolArray | slice]
) -> Panel:
    """Annotate the images in `panel` with `predictions`.

    `category_masks` maps each legend entry and style to the images in that category.
    """
    table = {name: np.asarray(panel.layers[0].table[name]) for name in ("x", "y", "given")}
    table["reads"] = np.array([f"reads {prediction}" for prediction in predictions], str)
    prediction_layers = [
        Layer(
            _draw_predictions, {name: column[mask] for name, column in table.items()}, style, name
        )
        for (name, style), mask in category_masks.items()
    ]
    return replace(panel, layers=panel.layers + prediction_layers)


def _select_typical_images(dataset: DigitSample, indices: IntArray, max_count: int) -> IntArray:
    """Select up to `max_count` of `indices`, nearest to their class's mean image first.

    Every class is represented once before any class is repeated.
    """
    pixels, true_labels = dataset.pixels[indices], dataset.true_labels[indices]
    order = np.argsort(np.linalg.norm(pixels - compute_mean_images()[true_labels], axis=1))
    repeat_counts = np.tril(true_labels[order] == true_labels[order, None], -1).sum(axis=1)
    selected = np.argsort(repeat_counts, kind="stable")[:max_count]
    return np.asarray(indices.take(order.take(selected)))


def _make_training_panel(result: Result) -> tuple[Panel, IntArray]:
    dataset = result.digits
    corrupted_indices = np.flatnonzero((dataset.labels != dataset.true_labels)[: dataset.n_train])
    indices = _select_typical_images(
        dataset,
        corrupted_indices if len(corrupted_indices) else np.arange(dataset.n_train),
        IMAGES_PER_ROW,
    )
    title = "Taught with a wrong label" if len(corrupted_indices) else "Taught with true labels"
    captions = [
        f"really {dataset.true_labels[index]}|labelled {dataset.labels[index]}" for index in indices
    ]
    return _make_image_panel(result, title, indices, captions), indices


def make_training_digits_figure(result: Result) -> Figure:
    return Figure("Some training digits, and their labels", "", [_make_training_panel(result)[0]])


def make_prediction_panels(result: Result) -> list[Panel]:
    dataset = result.digits
    training_panel, train_indices = _make_training_panel(result)
    predictions = result.run.predictions[result.width_index, result.step_index]
    error = result.test[result.width_index, result.step_index]
    is_correct = predictions[train_indices] == dataset.true_labels[train_indices]
    matches_label = predictions[train_indices] == dataset.labels[train_indices]
    category_masks = {
        ("Reads it right", CORRECT_STYLE): is_correct,
        ("Repeats the wrong label", MEMORISED_STYLE): matches_label & ~is_correct,
        ("Neither", MISCLASSIFIED_STYLE): ~matches_label & ~is_correct,
    }
    misclassified_indices = TEST_ROWS.start + np.flatnonzero(
        (predictions != dataset.true_labels)[TEST_ROWS]
    )
    test_indices = _select_typical_images(
        dataset, misclassified_indices, min(math.ceil(error / ERROR_RATE_PER_IMAGE), IMAGES_PER_ROW)
    )
    title = f"It misreads {format_percent(error)} of new digits, such as these"
    test_panel = _make_image_panel(
        result,
        title,
        test_indices,
        [f"really {digit}" for digit in dataset.true_labels[test_indices]],
    )
    return [
        _add_predictions(training_panel, predictions[train_indices], category_masks),
        _add_predictions(
            test_panel, predictions[test_indices], {("", MISCLASSIFIED_STYLE): slice(None)}
        ),
    ]
