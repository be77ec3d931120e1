"""The figure for each step of choosing a model."""

from dataclasses import replace

import numpy as np

from app.charts import Axis, Figure, Layer, Panel, Style, layers, styles
from app.lessons.common.polynomial_figures import RMSE_AXIS_TITLE
from core.arrays import Array
from core.experiments.array_api import compute_span
from core.experiments.extrema import CurvePoint
from core.solvers.held_out import fit_excluding_rows

from . import captions
from .analysis import DEGREES, Result
from .dataset import MAX_DEGREE
from .search import MODEL_COUNT

DEGREE_AXIS = Axis("Degree", limits=(-0.4, MAX_DEGREE + 0.4), is_integer=True)
HELD_OUT_STYLE = Style("orange", shape="filled")
SELECTED_DEGREE_STYLE = Style("orange", opacity=0.7, shape="filled")


def _make_points_panel(result: Result, height: int, panel_layers: list[Layer]) -> Panel:
    (x_axis, y_axis), y = result.axes, result.data.y
    margin = 0.2 * np.ptp(y)
    y_axis = replace(y_axis, limits=(y.min() - margin, y.max() + margin))
    return Panel(replace(x_axis, limits=compute_span(result.data.x)), y_axis, height, panel_layers)


def _make_points_layer(result: Result) -> Layer:
    return layers.make_dots("Points", styles.TRAIN_POINTS, result.data.x, result.data.y)


def make_points_figure(result: Result) -> Figure:
    return Figure(
        "The training points", "", [_make_points_panel(result, 260, [_make_points_layer(result)])]
    )


def _make_curve_layer(result: Result, weights: Array, reliable: bool) -> Layer:
    x = np.linspace(*compute_span(result.data.x), 100)
    return layers.make_line(
        "Curve", styles.MODEL, x, weights @ result.data.make_features(x), reliable
    )


def _compute_y_max(errors: Array) -> float:
    """Return an upper y limit that clips large errors, so that the minimum is visible."""
    return float(max(1.15 * errors[:2].max(), 1.6 * errors.min()))


def _make_cv_error_panel(result: Result, degree: int, extra_layers: list[Layer]) -> Panel:
    mse, standard_error, reliable = (
        result.cv_scores[name] for name in ("mse", "standard_error", "reliable")
    )
    low, errors, high = np.sqrt([(mse - standard_error).clip(min=0), mse, mse + standard_error])
    labels_by_degree = {
        result.one_se_degree: "Simplest",
        result.best_degree: f"Lowest: {result.best_degree}",
    }
    markers = [(name, CurvePoint(d, errors[d])) for d, name in labels_by_degree.items()]
    panel_layers = [
        layers.make_hline("", np.sqrt(result.one_se_threshold)),
        layers.make_segments(styles.TEST, DEGREES, np.where(reliable, low, np.nan), high),
        layers.make_line("Cross-validation error", styles.TEST, DEGREES, errors, reliable),
        *extra_layers,
        layers.make_vline(f"Degree {degree}", degree, styles.MODEL, tracked_parameter="degree"),
        layers.make_markers(styles.TEST, markers, [labels_by_degree[result.best_degree]]),
    ]
    return Panel(
        DEGREE_AXIS, Axis(RMSE_AXIS_TITLE, limits=(0, _compute_y_max(errors))), 175, panel_layers
    )


def _make_folds_panels(result: Result) -> list[Panel]:
    data, rows, degree = result.data, result.held_out_rows, result.parameters["degree"]
    weights, reliable = (
        values[degree] for values in fit_excluding_rows(data.make_features(data.x), data.y, rows, 0)
    )
    x, y = data.x[rows], data.y[rows]
    panel_layers = [
        layers.make_dots(
            "Training points", styles.TRAIN_POINTS, *np.delete([data.x, data.y], rows, axis=1)
        ),
        layers.make_segments(
            styles.TEST, x, y, np.where(reliable, weights @ data.make_features(x), np.nan)
        ),
        _make_curve_layer(result, weights, reliable),
        layers.make_dots("Held-out fold", HELD_OUT_STYLE, x, y),
    ]
    return [_make_points_panel(result, 200, panel_layers), _make_cv_error_panel(result, degree, [])]


def _make_runs_panel(
    x_axis: Axis, y_axis: Axis, errors: Array, selected_degrees: list[int]
) -> Panel:
    selected_errors = errors[np.arange(len(selected_degrees)), selected_degrees]
    count_markers = [
        (
            f"×{selected_degrees.count(d)}",
            CurvePoint(d, selected_errors[np.equal(selected_degrees, d)].min()),
        )
        for d in set(selected_degrees)
    ]
    panel_layers = [
        layers.make_background_curves(
            "One try", replace(styles.TEST.faint, opacity=0.5), DEGREES, errors
        ),
        layers.make_dots(
            "Picks, with how many", SELECTED_DEGREE_STYLE, selected_degrees, selected_errors
        ),
        layers.make_markers(styles.TEST, count_markers, [text for text, _ in count_markers]),
    ]
    return Panel(x_axis, y_axis, 190, panel_layers)


def _make_repeated_splits_panels(result: Result) -> list[Panel]:
    errors = np.sqrt(result.repeated_scores["mse"])
    reliable_errors = np.where(result.repeated_scores["reliable"], errors, np.nan)
    median_errors = np.median(errors, (0, 1))
    y_max = min(_compute_y_max(median_errors), 2 * median_errors.min() + median_errors[0] / 8)
    y_max = max(y_max, 1.1 * np.nanmin(reliable_errors, axis=2).max())  # Show every run's minimum.
    titles = "Typical miss, hiding half once (a split)", "Typical miss, in cross-validation"
    # The negative lower limit leaves room for the count labels.
    y_axes = (Axis(title, limits=(-y_max / 8, y_max)) for title in titles)
    return list(
        map(
            _make_runs_panel,
            (replace(DEGREE_AXIS, title="Degree picked"), DEGREE_AXIS),
            y_axes,
            reliable_errors,
            result.selected_degrees,
            strict=True,
        )
    )


def _make_sealed_test_panels(result: Result) -> list[Panel]:
    full_fit, is_committed = result.full_fit, result.committed_degree is not None
    degree = result.parameters["committed" if is_committed else "degree"]
    panel_layers = [
        _make_points_layer(result),
        _make_curve_layer(result, full_fit["weights"][degree], full_fit["reliable"][degree]),
    ]
    train, test = np.sqrt([full_fit["train_mse"], full_fit["test_mse"]])
    extra_layers = [
        layers.make_line("Training error", styles.TRAIN, DEGREES, train, full_fit["reliable"])
    ]
    if is_committed:
        style = styles.TEST_VARIANTS[1]
        extra_layers.append(
            layers.make_line("Test error", style, DEGREES, test, full_fit["reliable"])
        )
    return [
        _make_points_panel(result, 200, panel_layers),
        _make_cv_error_panel(result, degree, extra_layers),
    ]


def _make_search_panels(result: Result) -> list[Panel]:
    model_counts, model_count = np.arange(1, MODEL_COUNT + 1), result.parameters["models"]
    validation, test = np.sqrt(
        [result.search_errors["validation_mse"], result.search_errors["test_mse"]]
    )
    visible_errors = [
        np.where(model_counts <= model_count, values, np.nan) for values in (validation, test)
    ]
    panel_layers = [
        layers.make_line(
            "The winner's validation error", styles.VALIDATION, model_counts, visible_errors[0]
        ),
        layers.make_line(
            "Its test error, on other points", styles.TEST, model_counts, visible_errors[1]
        ),
        layers.make_markers(
            styles.TEST,
            [
                ("", CurvePoint(model_count, errors[model_count - 1]))
                for errors in (validation, test)
            ],
        ),
    ]
    y_axis = Axis(
        "Typical miss (RMSE), on average", limits=(0, 1.15 * max(test.max(), validation.max()))
    )
    x_axis = Axis("Models tried", "log", (1, MODEL_COUNT), is_integer=True)
    return [Panel(x_axis, y_axis, 370, panel_layers)]


def make_step_figure(result: Result) -> Figure:
    step = result.parameters["step"]
    title, make_panels = {
        "folds": ("One fold's fit, and cross-validation error at every degree", _make_folds_panels),
        "tries": (
            "Ten single splits, and ten runs of cross-validation",
            _make_repeated_splits_panels,
        ),
        "test": ("The fit to all points, and the error at every degree", _make_sealed_test_panels),
        "many": ("The winner's average errors, as more models are tried", _make_search_panels),
    }[step]
    click_parameter = "degree" if "degree" in result.parameters.active_names else ""
    return Figure(
        title,
        captions.summarise_metrics(result),
        make_panels(result),
        pinnable=step != "tries",
        click_parameter=click_parameter,
    )
