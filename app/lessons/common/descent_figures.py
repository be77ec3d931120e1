"""Axes, layers and figures shared by the random-feature lessons."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

import core
from app.charts import Axis, Figure, Layer, Panel, layers, styles
from app.state import ParameterValues
from core.arrays import BoolArray
from core.data.random_features import Trial
from core.experiments.descent import DescentCurves

THRESHOLD_LABEL = "Interpolation threshold"


class DescentResult(Protocol):
    """The result of any lesson whose settings are `DescentSettings`."""

    @property
    def parameters(self) -> ParameterValues[core.DescentSettings]: ...


def make_width_axis(parameters: ParameterValues) -> Axis:
    """Return an axis up to `max_width`, logarithmic if the lesson has `log_width` enabled."""
    is_log = bool(parameters.values.get("log_width"))
    limits = (1 if is_log else 0, parameters["max_width"])
    return Axis(
        "Width (number of features)", "log" if is_log else "linear", limits, is_integer=True
    )


def subsample_widths(curves: DescentCurves, target_count: int) -> BoolArray:
    """Mask about `target_count` widths, plus both ends and all those near the threshold."""
    widths = curves.widths
    on_stride = (widths[-1] - widths) % (1 + len(widths) // target_count) == 0
    return np.asarray(on_stride | (widths == 1) | (np.abs(widths - curves.threshold) < 10))


def make_threshold_line(threshold: float, label: str = THRESHOLD_LABEL) -> Layer:
    return layers.make_vline(label, threshold, tracked_parameter="n_train")


def make_noisy_examples_figure(
    settings: core.DescentSettings, noise_levels: Sequence[float]
) -> Figure:
    """Plot the first trial's training labels against the first input, at up to 2 `noise_levels`."""
    trial = Trial(settings)
    dataset = trial.sample_dataset("train", settings.n_train)
    is_gaussian = settings.features == "gaussian"
    x = (
        dataset.compute_features(0, 1)[0]
        if is_gaussian
        else trial.sample_variable("train inputs", settings.n_train)[:, 0]
    )
    point_styles = styles.TRAIN_POINTS, styles.TEST_POINTS
    panel_layers = [
        layers.make_dots(
            f"Examples with label noise {noise:g}", style, x, np.array([1, noise]) @ dataset.labels
        )
        for noise, style in zip(noise_levels, point_styles, strict=False)
    ]
    panel = Panel(
        Axis("The first of the inputs"), Axis("Label: the answer to predict"), 250, panel_layers
    )
    return Figure("The training examples", "", [panel])


def make_examples_figure(result: DescentResult) -> Figure:
    return make_noisy_examples_figure(result.parameters.settings, [result.parameters["noise"]])
