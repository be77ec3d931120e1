"""Find the minima, maxima and peaks of a median curve, ignoring unreliable fits."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import BoolArray
from .spread import MSE_ZERO_THRESHOLD, Spread

TIE_RATIO = 1.01  # Two errors tie if their ratio is at most this.
MIN_PEAK_RATIO = 2.0  # Minimum ratio of a peak to the lowest error on each side of it.
MIN_BUMP_RATIO = 1.15
# An RMSE below this fraction of the baseline's is good, even if another model's is lower.
TINY_ERROR_RATIO = 0.05
# An error above this fraction of the baseline (predicting the mean) barely beats it.
MARGINAL_ERROR_RATIO = 0.9


@dataclass(frozen=True)
class CurvePoint:
    x: float
    value: float


def get_point_at(curve: Spread, x: float) -> CurvePoint | None:
    """Return the median at `x`, or None if `x` is not on the curve or is unreliable."""
    return find_minimum(curve, curve.x == x)


def find_minimum(curve: Spread, mask: BoolArray | bool = True) -> CurvePoint | None:
    """Return the lowest reliable median within `mask`. Ties go to the first."""
    eligible = curve.reliable & mask
    if not eligible.any():
        return None
    return _make_point(
        curve, np.argmin(np.where(eligible, np.maximum(curve.median, curve.zero), np.inf))
    )


def find_maximum(curve: Spread, mask: BoolArray | bool = True) -> CurvePoint | None:
    eligible = curve.reliable & mask
    return (
        _make_point(curve, np.argmax(np.where(eligible, curve.median, -1)))
        if eligible.any()
        else None
    )


def find_peak(
    curve: Spread, rise_ratio: float, fall_ratio: float | None = None, mask: BoolArray | bool = True
) -> CurvePoint | None:
    """Return the highest point that stands out from the minima on both sides, or None.

    It must be at least `rise_ratio` times the minimum before it, and `fall_ratio` (by default
    `rise_ratio`) times the minimum after it.
    """
    medians = np.where(curve.reliable, np.maximum(curve.median, curve.zero), np.inf)
    min_before = np.minimum.accumulate(medians)
    min_after = np.minimum.accumulate(medians[::-1])[::-1]
    return find_maximum(
        curve,
        mask
        & (medians >= np.maximum(rise_ratio * min_before, (fall_ratio or rise_ratio) * min_after)),
    )


def compare_with_baseline(
    error: float, baseline_error: float
) -> Literal["beats", "barely", "loses"]:
    return (
        "loses"
        if error >= baseline_error
        else "barely"
        if error > MARGINAL_ERROR_RATIO * baseline_error
        else "beats"
    )


def is_tiny_error(mse: float, baseline_error: float) -> bool:
    return bool(mse < TINY_ERROR_RATIO**2 * baseline_error)


def compare_errors(first: float, second: float, zero_threshold: float = MSE_ZERO_THRESHOLD) -> int:
    """Return -1 if `first` is lower by more than `TIE_RATIO`, 1 if it is higher, or else 0."""
    first, second = max(first, zero_threshold), max(second, zero_threshold)
    return int(first > TIE_RATIO * second) - int(second > TIE_RATIO * first)


def _make_point(curve: Spread, index: np.intp) -> CurvePoint:
    return CurvePoint(curve.x[index].item(), float(curve.median[index]))
