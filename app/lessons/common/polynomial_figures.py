"""Axes, layers and panels shared by the lessons on polynomials."""

import math
from dataclasses import replace

import numpy as np

from app.charts import Axis, Layer, Panel, Style, layers, styles
from core.arrays import Array
from core.data.polynomial_sample import TRUE_CURVES
from core.experiments.extrema import CurvePoint
from core.experiments.polynomial import PolynomialResult

from .polynomial_analysis import compute_y_limits, make_curve_grid

TIME_AXIS, TEMPERATURE_AXIS = Axis("Time of year, x"), Axis("Temperature, y")
RMSE_AXIS_TITLE = "Typical miss (RMSE)"


def make_training_points_layer(fits: PolynomialResult) -> Layer:
    return layers.make_dots("Training points", styles.TRAIN_POINTS, *fits.train)


def make_validation_points_layer(fits: PolynomialResult) -> Layer:
    return layers.make_dots("Validation points", styles.TEST_POINTS, *fits.validation)


def make_points_panel(
    fits: PolynomialResult,
    height: int,
    panel_layers: list[Layer],
    x_axis: Axis = TIME_AXIS,
    y_axis: Axis = TEMPERATURE_AXIS,
) -> Panel:
    return Panel(
        replace(x_axis, limits=fits.extent),
        replace(y_axis, limits=compute_y_limits(fits)),
        height,
        panel_layers,
    )


def make_true_function_layer(target: str, x: Array) -> Layer:
    return layers.make_background_curves("True pattern", styles.TRUTH, x, TRUE_CURVES[target](x))


def make_fitted_curve_layer(
    fits: PolynomialResult, name: str = "Fitted curve", style: Style = styles.MODEL
) -> Layer:
    x = make_curve_grid(fits)
    return layers.make_line(name, style, x, fits.curves(x)[fits.degree], fits.reliable)


def make_error_by_degree_panel(
    fits: PolynomialResult, height: int, noise: float = math.nan
) -> Panel:
    """Plot RMSE by degree. The y axis starts at 0, and clips large errors to show the minimum."""
    errors, reliable = fits.validation_by_degree, fits.reliable_by_degree
    degrees = np.arange(len(errors), dtype=float)
    panel_layers = [
        layers.make_hline("Noise alone", noise or math.nan),
        layers.make_line("Validation error", styles.TEST, degrees, errors, reliable),
        layers.make_line("Training error", styles.TRAIN, degrees, fits.train_by_degree, reliable),
        layers.make_vline(
            f"Degree {fits.degree}", fits.degree, styles.MODEL, tracked_parameter="degree"
        ),
        layers.make_markers(styles.TEST, [("Best", CurvePoint(fits.best_degree, fits.best_rmse))]),
    ]
    y_max = 1.3 * max(errors[0], fits.train_by_degree[0], 1.3 * fits.best_rmse)
    x_axis = Axis("Degree", limits=(-0.4, degrees[-1] + 0.4), is_integer=True)
    return Panel(x_axis, Axis(RMSE_AXIS_TITLE, limits=(0, y_max)), height, panel_layers)
