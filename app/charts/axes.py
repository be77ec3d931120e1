"""Axis ranges and ticks. Ranges snap to round values, so they rarely change as a slider moves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from app.formatting import format_superscript
from core.arrays import Array
from core.tables.measures import format_value
from core.tables.years import convert_dates_to_years, convert_years_to_date

SYMLOG_THRESHOLD = 1e-4  # A symlog axis is linear below this value.
DATE_FORMATS = {
    "Y": "%Y",
    "M": "%b %Y",
    "D": "%d %b %Y",
    "h": "%d %b %H:%M",
    "m": "%H:%M",
    "s": "%X",
}
CLOCK_STEPS = (1 / 360, 1 / 60, 1 / 12, 1 / 4, 1 / 2, 1, 2, 3, 5, 10)
MIN_LOG_VALUE = 1e-100


@dataclass(frozen=True)
class Axis:
    """The definition of an axis.

    Parameters
    ----------
    title : str
        The axis title.
    scale : {"linear", "log", "symlog"}
        The scale type.
    limits : (float, float), optional
        The range. By default it is fitted to the layers.
    is_integer : bool
        Whether all values are integers.
    category_names : tuple of str
        Labels for the positions 0, 1, 2 and so on.
    value_format : {"", "date", "month", "day", "clock"}
        How to format values that are times. A "date" is in fractional years.
    title_only : bool
        Whether to omit the ticks, labels and grid, for an axis that only positions images.
    reverse : bool
        Whether the highest value is on the left.
    headroom : float
        The fraction of a log axis that is reserved for a label above the highest point.
    min_limit : float
        Values below this don't extend the fitted range.
    """

    title: str
    scale: Literal["linear", "log", "symlog"] = "linear"
    limits: tuple[float, float] | None = None
    is_integer: bool = False
    category_names: tuple[str, ...] = ()
    value_format: str = ""
    title_only: bool = False
    reverse: bool = False
    headroom: float = 0.06
    min_limit: float = -math.inf

    @property
    def structure(self) -> Axis:
        """The axis without the fields that a slider can change."""
        return replace(self, title="", limits=None, headroom=0, min_limit=0)

    def format_value(self, value: float) -> str:
        """Format `value`, in axis units, for a tooltip or a tick label."""
        if self.category_names:
            return self.category_names[int(value)]
        if self.value_format == "date":
            return f"{convert_years_to_date(value):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        if self.value_format:
            return format_value(value, self.value_format)
        return f"{value:,.0f}" if self.is_integer else f"{value:.4g}"


@dataclass(frozen=True)
class Scale:
    """An axis, with the range that it has on one chart."""

    axis: Axis
    low: float
    high: float

    def normalise(self, values: Array) -> Array:
        """Return the position of `values` along a linear or log axis, from 0 to 1."""
        transform = np.log if self.axis.scale == "log" else np.asarray
        low, high = transform([self.low, self.high])
        fraction = (transform(values) - low) / (high - low)
        return np.asarray(1 - fraction if self.axis.reverse else fraction)

    def clip_to_drawable(self, values: Array) -> Array:
        """Clip `values`, because browsers drop lines that extend millions of pixels off a chart."""
        if self.axis.scale == "linear":
            margin = 30 * (self.high - self.low)
            return np.clip(values, self.low - margin, self.high + margin)
        return np.clip(values, self.low * 1e-6, self.high * 1e6)


def fit_scale(axis: Axis, values: Array) -> Scale:
    """Return `axis` with a range that contains the finite `values`, (n_values,)."""
    low, high = _compute_limits(axis, values[np.isfinite(values)].clip(min=axis.min_limit))
    return Scale(axis, float(low), float(high))


def _compute_limits(axis: Axis, values: Array) -> tuple[float, float]:
    """Return `axis.limits`, or else round limits that contain `values`."""
    if axis.limits:
        low, high = axis.limits
        return (low, high) if low < high else (low, low + 1)
    if axis.scale == "linear":
        low, high = values.min(initial=0), values.max(initial=0)
        margin = 0.08 * (high - low) or 1
        return float(low - margin * (low < 0)), float(high + margin)
    positive = values[values > 0] if (values > 0).any() else np.ones(1)
    positive = positive.clip(min=MIN_LOG_VALUE)
    span = positive.max() / max(positive.min(), SYMLOG_THRESHOLD * (axis.scale == "symlog"))
    top = _round_exponent(positive.max() * max(1.3, span**axis.headroom), math.ceil)
    if axis.scale == "symlog":
        return 0, max(top, 100 * SYMLOG_THRESHOLD)
    return _round_exponent(positive.min() / max(1.2, span**0.06), math.floor), top


def _round_exponent(value: float, direction: Callable[[float], int]) -> float:
    """Round the value's base-10 exponent to a multiple of 1/4."""
    return float(10 ** (direction(4 * math.log10(value)) / 4))


def make_ticks(scale: Scale, max_count: int) -> dict[float, str]:
    """Return about `max_count` tick labels at most, by position. Vega ticks plain linear axes."""
    axis, low, high = scale.axis, scale.low, scale.high
    if axis.value_format == "date":
        return _make_date_ticks(low, high)
    if axis.value_format:
        steps = CLOCK_STEPS if axis.value_format == "clock" else (1,)
        step = next(
            (candidate for candidate in steps if (high - low) / candidate < 12), (high - low) // 6
        )
        positions = step * np.arange(math.ceil(low / step), high // step + 1)
        return {position: axis.format_value(position) for position in positions.tolist()}
    if axis.scale == "linear":
        return dict(enumerate(axis.category_names))
    start = 10 * SYMLOG_THRESHOLD if axis.scale == "symlog" else low
    first, last = math.floor(math.log10(start) + 1e-9), math.floor(math.log10(high) + 1e-9)
    stride = math.ceil((last - first + 1) / max_count)
    multiples = (1, 2, 5) if high < 20 * low else (1, 3) if 3 * (last - first) < max_count else (1,)
    powers = [power for power in range(first, last + 1) if power % stride == 0]
    values = {float(f"{m}e{power}"): (m, power) for power in powers for m in multiples}
    values = {
        value: parts for value, parts in values.items() if low * 0.999 <= value <= high * 1.001
    }
    # All ticks use the same notation.
    is_positional = all(abs(power) <= 4 for _, power in values.values())
    zero = {0.0: "0"} if axis.scale == "symlog" else {}
    return zero | {
        value: _format_log_tick(value, *parts, is_positional) for value, parts in values.items()
    }


def _format_log_tick(value: float, multiple: int, power: int, is_positional: bool) -> str:
    if is_positional or power in (0, 1):
        return f"{value:,.{max(0, -power)}f}"
    return f"{'' if multiple == 1 else f'{multiple}×'}10{format_superscript(power)}"


def _make_date_ticks(low: float, high: float) -> dict[float, str]:
    """Return evenly spaced ticks in the longest time unit that fits the range three times."""
    ends = np.array([convert_years_to_date(low), convert_years_to_date(high)], "datetime64[s]")
    for unit, date_format in DATE_FORMATS.items():
        first, last = ends.astype(f"datetime64[{unit}]")
        if (count := (last - first).astype(int)) >= 3:
            starts = first + np.arange(1, count + 1, math.ceil(count / 6)).astype(f"m8[{unit}]")
            timestamps = starts.astype("datetime64[s]")
            labels = [f"{timestamp:{date_format}}" for timestamp in timestamps.tolist()]
            return dict(zip(convert_dates_to_years(timestamps).tolist(), labels, strict=True))
    return {}
