"""Parameters and slider previews that several lessons share."""

import numpy as np

from app.state import (
    Parameter,
    SliderPreview,
    make_display_switch,
    make_stop_sampler,
    restrict_parameters,
)
from core import DescentSettings
from core.fields import get_declared_settings
from core.parameter_types import Range

NOISE_PREVIEW = SliderPreview(
    "noise", lambda _: (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1), interpolate=True
)
DEGREE_PREVIEW = SliderPreview(
    "degree", make_stop_sampler("degree"), has_play_button=True, play_until="max_degree"
)
RIDGE_PREVIEW = SliderPreview("ridge", make_stop_sampler("ridge", 12), interpolate=True)

WIDTH = Parameter(
    "width",
    "Chosen width",
    100,
    Range(1, 2000),
    "The one model to look at closely.",
    role="size",
    narrow_type=lambda parameters: (
        Range(1, parameters["max_width"]),
        min(parameters["width"], parameters["max_width"]),
    ),
)
LOG_WIDTH = make_display_switch(
    "log_width", "Logarithmic width axis", "Gives the small models more room."
)


def select_preview_widths(threshold: int, max_width: int, uniform_count: int) -> list[int]:
    """Return `uniform_count` evenly spaced widths up to `max_width`, plus more near `threshold`."""
    near_threshold = threshold * np.array([0.3, 0.6, 0.85, 0.95, 1, 1.05, 1.2, 1.6])
    widths = {
        round(width) for width in [*np.linspace(1, max_width, uniform_count), *near_threshold]
    }
    return sorted(width for width in widths if 0 < width <= max_width)


# Each frame requires a separate fit, so the frame count is kept low.
WIDTH_PREVIEW = SliderPreview(
    "width",
    lambda parameters: select_preview_widths(parameters["n_train"], parameters["max_width"], 10),
)
# These sliders refit every width, so their previews use fewer trials and test examples.
ESTIMATE_LIMITS = {"trials": 3, "n_test": 500}
REFIT_PREVIEWS = (
    SliderPreview(
        "n_train",
        lambda _: (*range(5, 201, 5), *range(220, 501, 20)),
        estimate_limits=ESTIMATE_LIMITS,
    ),
    SliderPreview(
        "frequency",
        lambda _: [n / 10 for n in (*range(1, 21), 23, 26, 30, 35, 40, 50, 70, 100)],
        estimate_limits=ESTIMATE_LIMITS,
    ),
    SliderPreview("ridge", make_stop_sampler("ridge"), estimate_limits=ESTIMATE_LIMITS),
)
# Gaussian features ignore these settings.
FEATURE_PARAMETERS = restrict_parameters(
    lambda parameters: parameters["features"] != "gaussian",
    *(get_declared_settings(DescentSettings)[name] for name in ("inputs", "frequency", "target")),
)
