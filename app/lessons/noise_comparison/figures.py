"""Figures of test error at several noise levels, and of its decomposition."""

import numpy as np

from app.charts import Axis, Figure, Layer, Panel, heat_map, layers, styles
from app.lessons.common.descent_figures import (
    make_noisy_examples_figure,
    make_threshold_line,
    make_width_axis,
    subsample_widths,
)
from core.experiments.singular import make_width_grid

from . import captions
from .analysis import Result, compute_error_by_noise

MAX_PLOTTED_WIDTH_COUNT = 120
COMPONENT_LABELS = ["Even without noise", "Noise in the fit", "Noise floor"]


def make_noise_levels_figure(result: Result) -> Figure:
    """Plot each noise level, styled by slider index so that adding a level restyles no other."""
    low_noise_curve = next(iter(result.curves.values())).test
    threshold_width = result.noiseless_curves.threshold
    ratio_layers = [make_threshold_line(threshold_width)]
    error_layers = [make_threshold_line(threshold_width, "")]
    for index, noise in enumerate(result.parameters["levels"]):
        name = f"Noise level {index + 1}"
        style = styles.TEST_VARIANTS[index]
        test = result.curves[noise].test
        ratio = test.median.clip(min=test.zero) / low_noise_curve.median.clip(min=test.zero)
        ratio_layers.append(layers.make_line(name, style, test.x, ratio, test.reliable))
        error_layers.append(layers.make_median_line(name, style, test))
    x_axis = make_width_axis(result.parameters)
    panels = [
        Panel(x_axis, Axis("Times worse than with the least noise", "log"), 190, ratio_layers),
        Panel(x_axis, Axis("Test error (MSE)", "log"), 150, error_layers, has_legend=False),
    ]
    return Figure(
        "Test error against width, at each noise level",
        captions.summarise_noise_levels(result.analyses),
        panels,
    )


def make_labels_figure(result: Result) -> Figure:
    return make_noisy_examples_figure(
        result.parameters.settings, [min(result.analyses), max(result.analyses)]
    )


def make_decomposition_figure(result: Result) -> Figure:
    panels: list[Panel] = []
    sentences, width_mask = [], subsample_widths(result.noiseless_curves, MAX_PLOTTED_WIDTH_COUNT)
    for noise in sorted({min(result.analyses), max(result.analyses)}):
        components, analysis = result.decompose_error(noise), result.analyses[noise]
        x = result.noiseless_curves.test.x[width_mask]
        shares = 100 * np.array([*components.values()])[:, width_mask]
        panel_layers = [
            Layer(
                layers.draw_area,
                {
                    "x": layers.to_float_array(x),
                    "y": cumulative_share - share,
                    "y2": cumulative_share,
                    "value": share,
                },
                style,
                name,
                is_primary=True,
            )
            for name, style, share, cumulative_share in zip(
                COMPONENT_LABELS, styles.TEST_PARTS, shares, shares.cumsum(axis=0), strict=True
            )
        ]
        panel_layers.append(layers.make_vline("" if panels else "Threshold", analysis.threshold))
        y_axis = Axis(f"Share of test error at noise {noise:g} (%)", limits=(0, 100))
        panels.append(
            Panel(
                make_width_axis(result.parameters), y_axis, 150, panel_layers, has_legend=not panels
            )
        )
        sentences.append(captions.describe_decomposition(noise, components, analysis))
    title = "What test error is made of, at each width"
    return Figure(title, "\n\n".join(sentences), panels, pinnable=False)


def make_noise_map_figure(result: Result) -> Figure:
    curves = result.noiseless_curves
    max_width = result.parameters["max_width"]
    noise_levels = np.arange(21) / 20
    uniform_widths = np.linspace(1, max_width, 25).round().astype(int)
    widths = np.union1d(make_width_grid(curves.threshold, max_width), uniform_widths)
    errors = np.where(
        curves.test.reliable[widths - 1],
        compute_error_by_noise(curves, noise_levels, widths),
        np.nan,
    )
    winning_ranges = result.winning_noise_ranges
    crossover_noise = (
        winning_ranges[0][1] + 0.005
        if winning_ranges
        and len(winning_ranges) == 1
        and winning_ranges[0][0] == 0
        and winning_ranges[0][1] < 1
        else np.nan
    )
    panel_layers = [
        heat_map.make_heat_map(
            widths, noise_levels, errors, ("Width", "Label noise", "Test error (MSE)")
        ),
        make_threshold_line(curves.threshold),
        layers.make_hline(
            "The widest model wins below this line", crossover_noise, style=styles.HEAT_MAP_LINE
        ),
    ]
    y_axis = Axis("Label noise", limits=heat_map.compute_outer_edges(noise_levels))
    panel = Panel(make_width_axis(result.parameters), y_axis, 260, panel_layers)
    title = "Test error for every width and noise level"
    return Figure(title, captions.describe_crossover(winning_ranges), [panel], pinnable=False)
