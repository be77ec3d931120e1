"""Figures of singular values against width, the spectrum at one width, and the ablations."""

import numpy as np

import core
from app.charts import Axis, Figure, Panel, layers, styles
from app.formatting import mark_instruction
from app.lessons.common.descent_figures import make_threshold_line, make_width_axis
from core.experiments.ablations import SWITCHES

from . import captions
from .analysis import Result


def make_sensitivity_figure(result: Result) -> Figure:
    settings = result.parameters.settings
    curves = result.curves
    x_axis = make_width_axis(result.parameters)
    y_axis = Axis("Size", "log")
    if not curves.smallest.reliable.any():  # All are effectively zero, which a log axis can't show.
        y_axis = Axis(y_axis.title, "symlog", (0, 1))
    singular_layers = layers.make_median_with_band(
        "Smallest singular value", styles.SINGULAR, curves.smallest
    )
    if settings.features == "gaussian":
        theory = core.theory(settings).replace(0, np.nan)  # A logarithmic axis has no zero.
        singular_layers += layers.make_median_with_band("Largest", styles.LARGEST, curves.largest)
        singular_layers += [
            layers.make_background_curves(
                "Theory", styles.THEORY, theory.width, [theory.smallest, theory.largest]
            )
        ]
    singular_layers += [layers.make_markers(styles.SINGULAR, [("", result.analysis.minimum)])]
    weight_change = curves.noise_weight_change
    # The change is zero without label noise, and a logarithmic axis can't show zero.
    squared_change = np.where(weight_change.median > 0, weight_change.median, np.nan)
    singular_layers += [
        layers.make_line(
            "How far noise moves the weights" if settings.noise else "No noise to move the weights",
            styles.WEIGHTS,
            weight_change.x,
            squared_change**0.5,
            weight_change.reliable,
        )
    ]
    error_layers = layers.make_median_with_band(
        "Test error", styles.TEST, result.descent_curves.test
    )
    unlabelled_threshold = make_threshold_line(settings.n_train, "")
    panels = [
        Panel(
            x_axis,
            y_axis,
            190,
            [make_threshold_line(settings.n_train, "Threshold"), *singular_layers],
        ),
        Panel(x_axis, Axis("Test error (MSE)", "log"), 150, [unlabelled_threshold, *error_layers]),
    ]
    title = "The smallest singular value, the change in the weights and test error against width"
    return Figure(title, captions.summarise_singular_values(result.analysis), panels)


def make_spectrum_figure(result: Result) -> Figure:
    settings, width = result.parameters.settings, result.parameters.get_effective_value("width")
    singular_values = core.spectrum(settings, width)
    has_marker = singular_values.reliable & (len(singular_values.x) <= 30)
    panel_layers = [
        *layers.make_median_with_band("Singular value", styles.SINGULAR, singular_values),
        layers.make_dots(
            "Singular value",
            styles.SINGULAR_POINTS,
            singular_values.x[has_marker],
            singular_values.median[has_marker],
        ),
    ]
    if settings.features == "gaussian":
        theory = core.theory(settings).iloc[width - 1]
        panel_layers.append(layers.make_hline("Upper edge in theory", theory.largest))
        panel_layers.append(layers.make_hline("Lower edge in theory", theory.smallest, below=True))
    x_axis = Axis(
        "Direction (strongest first)", limits=(0, len(singular_values.x) + 1), is_integer=True
    )
    panel = Panel(x_axis, Axis("Singular value", "log"), 220, panel_layers)
    summary = captions.describe_spectrum(singular_values, width, settings.n_train)
    return Figure("Every singular value at the chosen width", summary, [panel])


def make_ablations_figure(result: Result) -> Figure:
    parameters = result.parameters
    control_curve = result.descent_curves.test
    curves = result.compute_ablations()
    panel_layers = layers.make_median_with_band("Untouched", styles.TEST, control_curve)
    for (name, label), style in zip(SWITCHES.labels.items(), styles.TEST_VARIANTS[1:], strict=True):
        panel_layers += (
            layers.make_median_with_band(label, style, curves[name]) if name in curves else []
        )
    panel_layers.append(make_threshold_line(parameters["n_train"]))
    y_axis = Axis("Test error (MSE)", "symlog" if curves.keys() & {"exact", "seen"} else "log")
    width = min(parameters["n_train"], parameters["max_width"])
    sentences = [
        captions.describe_ablation(name, curve, control_curve, width)
        for name, curve in curves.items()
    ]
    return Figure(
        "Test error with each switch, against the untouched curve",
        "\n\n".join(sentences)
        or "This is the untouched curve."
        + mark_instruction("weak", " Turn on a switch to compare."),
        [Panel(make_width_axis(parameters), y_axis, 260, panel_layers)],
    )
