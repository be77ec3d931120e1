"""Analysis of a double-descent curve: its shape, peak, minima and best model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Array, IntArray
from core.experiments.descent import DescentCurves
from core.experiments.extrema import (
    MIN_BUMP_RATIO,
    MIN_PEAK_RATIO,
    CurvePoint,
    compare_errors,
    find_maximum,
    find_minimum,
    find_peak,
    get_point_at,
)
from core.experiments.spread import NEGLIGIBLE_ERROR_RATIO

CurveShape = Literal["peak", "cut short", "imprecise", "regularised", "flat"]
Winner = Literal["widest", "small", "level", "unknown"]
# Below this ratio of max_width to the threshold, a chart is too short to show a peak's descent.
MIN_WIDTH_TO_THRESHOLD_RATIO = 1.2
# Within this many features of the threshold, a few trials estimate the mean error poorly.
MIN_THRESHOLD_DISTANCE = 10
# A peak is expected near the threshold, so there this replaces MIN_PEAK_RATIO for the descent.
MIN_FALL_RATIO_AT_THRESHOLD = 1.25


@dataclass(frozen=True)
class DescentAnalysis:
    """Extrema of a double-descent curve. A point is None if it is absent or unreliable."""

    threshold: int  # The width of the interpolation threshold.
    max_width: int
    ridge: float
    baseline_error: float  # The test MSE of predicting the mean label.
    shape: CurveShape
    peak: CurvePoint | None
    peak_trial_errors: tuple[float, float, float] | None  # Minimum, mean and maximum over trials.
    local_maximum: CurvePoint | None  # The highest rise in test error, if there is no peak.
    best: CurvePoint | None
    best_small: CurvePoint | None  # The minimum below the threshold.
    best_wide: CurvePoint | None  # The minimum above the threshold.
    widest: CurvePoint | None
    train_at_threshold: CurvePoint | None
    interpolates: bool  # Whether training error is negligible from the threshold on.
    unreliable_widths: tuple[int, int, int] | None  # First width, last width and count.

    @property
    def winner(self) -> Winner:
        """Whether `widest` or `best_small` has the lower test error. "level" is a tie."""
        if not (self.best_small and self.widest and self.max_width > self.threshold):
            return "unknown"
        outcomes: dict[int, Winner] = {-1: "widest", 0: "level", 1: "small"}
        return outcomes[compare_errors(self.widest.value, self.best_small.value)]

    @property
    def peak_is_near_threshold(self) -> bool:
        return self.peak is not None and is_near_width(self.peak.x, self.threshold)


def compute_median_relative_error(
    widths: Array | IntArray, measured: Array, expected: Array, threshold: int
) -> float | None:
    """Return the median of |measured / expected - 1|. All three arrays have the same shape.

    Widths closer to `threshold` than MIN_THRESHOLD_DISTANCE are excluded, as are those where
    `expected` is not positive. Return None if no width remains.
    """
    mask = (np.abs(widths - threshold) >= MIN_THRESHOLD_DISTANCE) & (expected > 0)
    return float(np.median(np.abs(measured[mask] / expected[mask] - 1))) if mask.any() else None


def is_near_width(width: float, reference_width: int) -> bool:
    return abs(width - reference_width) <= _compute_width_tolerance(reference_width)


def _compute_width_tolerance(reference_width: int) -> float:
    return max(2, 0.1 * reference_width)


def analyse_descent(curves: DescentCurves) -> DescentAnalysis:
    """Classify the shape of the median test error in `curves`, and locate its extrema."""
    test, widths, threshold = curves.test, curves.widths, curves.threshold
    max_width = int(widths[-1])
    train_at_threshold = get_point_at(curves.train, threshold)
    worst_wide_train = find_maximum(curves.train, widths >= threshold)
    zero_tolerance = NEGLIGIBLE_ERROR_RATIO * curves.guess
    interpolates = bool(
        train_at_threshold and worst_wide_train and worst_wide_train.value <= zero_tolerance
    )
    peak = None
    if train_at_threshold and max_width > threshold:
        near_threshold = np.abs(widths - threshold) <= _compute_width_tolerance(threshold)
        candidates = (
            find_peak(test, MIN_PEAK_RATIO),
            find_peak(test, MIN_PEAK_RATIO, MIN_FALL_RATIO_AT_THRESHOLD, near_threshold),
        )
        peak = max(filter(None, candidates), key=lambda point: point.value, default=None)

    shape: CurveShape
    if peak:
        shape = "peak"
    elif max_width >= threshold and not train_at_threshold:
        shape = "imprecise"
    elif max_width < threshold * MIN_WIDTH_TO_THRESHOLD_RATIO:
        shape = "cut short"
    else:
        shape = "regularised" if curves.ridge and not interpolates else "flat"

    peak_trial_errors = None
    if peak and test.mean_reliable[int(peak.x) - 1] and len(test.trials) > 2:
        errors = test.trials[:, int(peak.x) - 1]
        peak_trial_errors = (float(errors.min()), float(errors.mean()), float(errors.max()))
    local_maximum = None
    if shape not in ("peak", "imprecise"):
        local_maximum = find_peak(test, MIN_BUMP_RATIO, fall_ratio=1)
    unreliable_widths = None
    if len(unreliable := widths[np.logical_not(test.reliable)]):
        unreliable_widths = (int(unreliable[0]), int(unreliable[-1]), len(unreliable))
    return DescentAnalysis(
        threshold=threshold,
        max_width=max_width,
        ridge=curves.ridge,
        baseline_error=curves.guess,
        shape=shape,
        peak=peak,
        peak_trial_errors=peak_trial_errors,
        local_maximum=local_maximum,
        best=find_minimum(test),
        best_small=find_minimum(test, widths < threshold),
        best_wide=find_minimum(test, widths > threshold),
        widest=get_point_at(test, max_width),
        train_at_threshold=train_at_threshold,
        interpolates=interpolates,
        unreliable_widths=unreliable_widths,
    )
