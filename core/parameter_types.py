"""Parameter types: validation, parsing and formatting of a setting's values."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from numbers import Integral, Real
from typing import Any, cast

import numpy as np

from .escaping import format_code_span, format_list, truncate_text

MAX_SPAN_COUNT = 400


class ParameterType[T = Any]:
    """Base class that defines the valid values, of type `T`, of a setting.

    A `ValueError` from `validate` or `parse` completes the sentence "<name> must be …".
    """

    def validate(self, value: Any) -> T:
        """Validate a Python argument and return it in its canonical type."""
        return cast(T, value)

    def parse(self, text: str) -> T:
        """Parse the text of a query parameter."""
        raise NotImplementedError

    def snap_value(self, value: T) -> T:
        """Return the nearest value that the widget can display."""
        return value

    def serialise(self, value: T) -> str:
        """Format `value` for a query string."""
        return str(value)

    def format_value(self, value: T) -> str:
        """Format `value` for display."""
        return self.serialise(value)


def validate_number(value: Any, minimum: float, maximum: float, is_integer: bool = False) -> float:
    """Return `value` as an int or a float. It must be a number in [`minimum`, `maximum`]."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and minimum <= value <= maximum and (not is_integer or value == int(value))):
        noun = "a whole number" if is_integer else "a number"
        raise ValueError(f"{noun} from {minimum:,.10g} to {maximum:,.10g}")
    return int(value) if is_integer else float(value) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def _parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


@dataclass(frozen=True)
class Range[N: float = Any](ParameterType[N]):
    """Evenly spaced numbers from `low` to `high`: integers if `step` is an int, or else floats.

    Python arguments are validated against the wider `api_limits`, and are not snapped to `step`.
    """

    low: N
    high: N
    step: float = 1
    api_limits: tuple[float, float] | None = None
    use_number_input: bool = False  # For ranges with too many values for a slider.
    # Uneven slider positions, denser at small values. A query value may lie between them.
    stops: tuple[float, ...] = ()
    reverse: bool = False  # Put the highest stop on the left of the slider.

    @property
    def is_integer(self) -> bool:
        return isinstance(self.step, int)

    @property
    def slider_positions(self) -> list[float]:
        """The values that the slider can select."""
        position_count = round((self.high - self.low) / self.step) + 1
        return list(
            self.stops or (self.snap_value(self.low + i * self.step) for i in range(position_count))
        )

    def validate(self, value: object) -> N:
        minimum, maximum = self.api_limits or (self.low, self.high)
        return cast(N, validate_number(value, minimum, maximum, self.is_integer))

    def parse(self, text: str) -> N:
        return cast(N, validate_number(_parse_number(text), self.low, self.high, self.is_integer))

    def snap_value(self, value: float) -> N:
        return cast(N, round(self.low + round((value - self.low) / self.step) * self.step, 10))

    def serialise(self, value: N) -> str:
        return f"{value:.10g}"


class DiscreteRange[N: float = Any](Range[N]):
    """A `Range` that also snaps query values to `stops`."""

    def snap_value(self, value: float) -> N:
        return cast(N, min(self.stops, key=lambda stop: abs(stop - value)))


@dataclass(frozen=True)
class LogRange(ParameterType[float]):
    """Numbers from 10**`low` to 10**`high`, and zero if `allows_zero`.

    A query value may lie between the slider positions.
    """

    low: int
    high: int
    allows_zero: bool = False
    value_labels: Mapping[float, str] = field(default_factory=dict, hash=False)
    api_limits: tuple[float, float] = (0, 1e12)
    is_integer: bool = False

    @property
    def slider_positions(self) -> list[float]:
        intermediate_stops = [float(f"{m}e{e}") for e in range(self.low, self.high) for m in (1, 3)]
        positive_stops = [*intermediate_stops, 10.0**self.high]
        return [0.0, *positive_stops] if self.allows_zero else positive_stops

    def validate(self, value: object) -> float:
        return validate_number(value, *self.api_limits)

    def parse(self, text: str) -> float:
        value = _parse_number(text)
        if self.allows_zero and value == 0:
            return 0.0
        try:
            return validate_number(value, float(f"1e{self.low}"), 10.0**self.high)
        except ValueError as error:
            raise ValueError(f"0, or {error}" if self.allows_zero else str(error)) from None

    def snap_value(self, value: float) -> float:
        return float(f"{round(value) if self.is_integer else value:.3g}")

    def serialise(self, value: float) -> str:
        return f"{value:.11g}"

    def format_value(self, value: float) -> str:
        digits = f"{value:,.11f}".rstrip("0").rstrip(".")
        formatted = digits if value >= 1e-6 or not value else f"{value:.3g}".replace("e-0", "e-")
        return (
            f"{self.value_labels[value]} ({formatted})" if value in self.value_labels else formatted
        )


@dataclass(frozen=True)
class Choice(ParameterType[str]):
    """One of the keys of `labels`, which maps each value to its display label."""

    labels: Mapping[str, str] = field(hash=False)
    escape_labels: bool = False  # True if the labels are untrusted text.

    def validate(self, value: object) -> str:
        if not isinstance(value, str) or value not in self.labels:
            raise ValueError("one of " + truncate_text(", ".join(self.labels), 200))
        return value

    def parse(self, text: str) -> str:
        return self.validate(text)

    def format_value(self, value: str) -> str:
        return format_code_span(self.labels[value]) if self.escape_labels else self.labels[value]


@dataclass(frozen=True)
class Boolean(ParameterType[bool]):
    """A boolean, serialised as 0 or 1."""

    def validate(self, value: object) -> bool:
        if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
            raise ValueError("True or False")
        return bool(value)

    def parse(self, text: str) -> bool:
        if text.lower() not in ("0", "1", "false", "true"):
            raise ValueError("0 or 1")
        return text.lower() in ("1", "true")

    def serialise(self, value: bool) -> str:
        return "1" if value else "0"

    def format_value(self, value: bool) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Identifier(ParameterType[str]):
    """An identifier. The code that uses it checks whether it names anything."""

    def parse(self, text: str) -> str:
        if not text.isidentifier():
            raise ValueError("a single word")
        return text


@dataclass(frozen=True)
class ListOf[T = Any](ParameterType[tuple[T, ...]]):
    """A short list of `item_type` values, comma-separated in a query string."""

    item_type: ParameterType[T]
    min_length: int
    max_length: int

    def validate(self, value: Iterable[object]) -> tuple[T, ...]:
        return tuple(self.item_type.validate(item) for item in value)

    def parse(self, text: str) -> tuple[T, ...]:
        parts = text.split(",") if text else []
        if not self.min_length <= len(parts) <= self.max_length:
            raise ValueError(
                f"{self.min_length} to {self.max_length} values with commas between them"
            )
        try:
            return tuple(self.item_type.parse(part.strip()) for part in parts)
        except ValueError as error:
            raise ValueError(f"a list in which each value is {error}") from None

    def snap_value(self, value: tuple[T, ...]) -> tuple[T, ...]:
        return tuple(self.item_type.snap_value(item) for item in value)

    def serialise(self, value: tuple[T, ...]) -> str:
        return ",".join(self.item_type.serialise(item) for item in value)

    def format_value(self, value: tuple[T, ...]) -> str:
        formatted_items = [self.item_type.format_value(item) for item in value]
        return (
            format_list(formatted_items)
            if len(formatted_items) > 12
            else ", ".join(formatted_items) or "none"
        )


class IntegerSpanList(ListOf):
    """A list of integers whose query string may abbreviate 3,4,5,6 to 3-6."""

    def parse(self, text: str) -> tuple[Any, ...]:
        def expand_span(span: re.Match[str]) -> str:
            return ",".join(map(str, range(int(span[1]), int(span[2]) + 1)[: self.max_length + 1]))

        span_pattern = re.compile(r"(\d{1,9}) ?[-–] ?(\d{1,9})")
        return super().parse(span_pattern.sub(expand_span, text, MAX_SPAN_COUNT))

    def serialise(self, value: Iterable[float | str]) -> str:
        runs = [list(run) for _, run in groupby(enumerate(map(int, value)), lambda p: p[1] - p[0])]
        return ",".join(
            f"{run[0][1]}-{run[-1][1]}" if len(run) > 3 else ",".join(str(n) for _, n in run)
            for run in runs
        )
