"""Classroom activity: overlay one fit per student, each with its own noise, to show variance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from app.charts import Axis, Figure, Panel, Style, layers
from app.formatting import IMPRECISE_LABEL, format_count, format_error
from app.lessons.common.polynomial_figures import (
    TEMPERATURE_AXIS,
    TIME_AXIS,
    make_true_function_layer,
)
from app.state import Activity, ParameterValues, Submission
from app.state.activity import NO_ENTRIES
from core import PolynomialSettings
from core.arrays import Array
from core.data.polynomial_sample import (
    TRUE_CURVES,
    make_polynomial_features,
    sample_training_points,
)
from core.experiments.extrema import MIN_BUMP_RATIO, is_tiny_error
from core.solvers.polynomials import fit_all_degrees

X_GRID = np.linspace(0, 1, 81)
# With fewer curves, the summary is inconclusive unless bias or variance clearly dominates.
MIN_CONCLUSIVE_CURVE_COUNT = 8
AVERAGE_STYLE, VIEWER_STYLE = Style("green", width=4), Style("orange", width=4)


@lru_cache(4)  # At Reveal, every participant requests the same curves.
def fit_student_curves(settings: PolynomialSettings, years: tuple[int, ...]) -> tuple[Array, bool]:
    """Return the curves, of shape (len(years), len(X_GRID)), and whether the fits are reliable.

    All years have the same training inputs, and differ only in their label noise.
    """
    x, (clean_labels, _) = sample_training_points(settings, settings.n_train)
    noises = [
        sample_training_points(replace(settings, year=year), len(x))[1][1] for year in [0, *years]
    ]
    train_features, grid_features = (
        make_polynomial_features(inputs, settings.degree, settings.basis) for inputs in (x, X_GRID)
    )
    weights, reliable = fit_all_degrees(
        train_features, clean_labels + settings.noise * np.array(noises), settings.ridge
    )
    return weights[1:, -1] @ grid_features, bool(reliable[-1])


def _describe_bias_and_variance(curves: Array, true_values: Array) -> str:
    """Say whether bias or variance dominates. The mean curve's sampling error is not bias."""
    curve_count = len(curves)
    mean_curve_mse = float(np.mean((curves.mean(axis=0) - true_values) ** 2))
    if curve_count < 2:
        return "It takes two curves to see how much they differ."
    # The text reports the mean squared distance from the mean curve. The verdict uses the unbiased
    # estimate of the variance.
    sample_variance = float(curves.var(axis=0).mean())
    variance = sample_variance * curve_count / (curve_count - 1)
    bias_squared = mean_curve_mse - variance / curve_count
    rmse_text = (
        f"In RMSE, the curves are {format_error(sample_variance**0.5, 1)} from the class's "
        f"average, and that average is {format_error(mean_curve_mse**0.5, 1)} from the true "
        "pattern."
    )
    if is_tiny_error(variance + mean_curve_mse, true_values.var()):
        return "**Every curve lies almost exactly on the true pattern.**"
    if bias_squared > 2 * variance:
        return f"**You are wrong together: that is bias.** {rmse_text}"
    if variance > 2 * bias_squared and sample_variance > MIN_BUMP_RATIO * mean_curve_mse:
        return f"**Each of you is wrong in your own way: that is variance.** {rmse_text}"
    if curve_count < MIN_CONCLUSIVE_CURVE_COUNT:
        return f"**So few curves can't tell bias from chance.** {rmse_text}"
    return f"**There is some bias and some variance.** {rmse_text}"


def make_class_curves_figure(
    parameters: ParameterValues[PolynomialSettings], entries: Sequence[Submission], revealed: bool
) -> Figure:
    curves, reliable = fit_student_curves(
        parameters.settings, tuple(entry.values["year"] for entry in entries)
    )
    curves = curves if reliable else curves[:0]
    viewer_curves = curves[np.array([entry.is_own for entry in entries], bool)[: len(curves)]]
    student_style = Style("violet", width=1.5, opacity=0.5 if len(curves) < 40 else 0.2)
    panel_layers = [
        layers.make_background_curves("A student's curve", student_style, X_GRID, curves)
    ]
    summary = f"**{format_count(len(entries), 'curve')} of degree {parameters['degree']} so far.**"
    if revealed and not entries:
        summary = NO_ENTRIES
    elif not reliable:
        summary = f"Degree {parameters['degree']} is {IMPRECISE_LABEL}."
    elif revealed:
        panel_layers += [
            layers.make_background_curves(
                "Their average", AVERAGE_STYLE, X_GRID, curves.mean(axis=0)
            ),
            make_true_function_layer(parameters["target"], X_GRID),
            layers.make_background_curves(
                "Yours" if len(viewer_curves) else "", VIEWER_STYLE, X_GRID, viewer_curves
            ),
        ]
        summary = _describe_bias_and_variance(curves, TRUE_CURVES[parameters["target"]](X_GRID))
    y_limit = 2 + 2 * parameters["noise"]
    y_axis: Axis = replace(TEMPERATURE_AXIS, limits=(-y_limit, y_limit))
    return Figure(
        "Everyone's curves",
        summary,
        [Panel(replace(TIME_AXIS, limits=(0, 1)), y_axis, 340, panel_layers)],
    )


CLASS_CURVES = Activity(
    "A curve, from a year of their own",
    "Send in my curve",
    make_class_curves_figure,
    {"show": "curve", "edits": (), "others": False},
    seed_parameter="year",
)
