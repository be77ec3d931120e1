"""Parse and format month names, days of the year, clock times and numbers with a unit."""

import re
from datetime import date, timedelta

import pandas as pd

from .numbers import is_numeric

MONTH_NAMES = (
    "January February March April May June July August September October November December"
)
_MONTH_NUMBERS = {
    variant.lower(): number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for variant in (name, name[:3], name[:4])
}
_CLOCK_PATTERN = (
    r"(?i)^(\d{1,4})(?::([0-5]\d(?:\.\d+)?))?(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?$"
)
_NUMBER_WITH_UNIT_PATTERN = re.compile(
    r"(.*?\d) ?((?:(?:sq|cu|fl)\.? )?[^\W\d_][^\s\d]{0,11}|° ?\w?)"
)
_MONTH_AND_DAY_PATTERN = r"^([A-Za-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?$"
LEAP_YEAR = 2000  # Days with no year are numbered in this year, so that 29 February is valid.


def is_month_and_day(cell: str) -> bool:
    match = re.match(_MONTH_AND_DAY_PATTERN, cell)
    return bool(match and match[1].lower() in _MONTH_NUMBERS)


def parse_days_of_year(cells: pd.Series) -> pd.Series:
    """Convert cells such as "March 10" to days of a leap year from 1, and other cells to NaN."""
    parts = cells.str.extract(_MONTH_AND_DAY_PATTERN)
    months, days = parse_formatted_values(parts[0], "month"), parts[1].astype(float)
    fields = pd.DataFrame({"year": LEAP_YEAR, "month": months, "day": days})
    return pd.to_datetime(fields, errors="coerce").dt.day_of_year.astype(float)


def extract_unit(cell: str) -> str:
    match = _NUMBER_WITH_UNIT_PATTERN.fullmatch(cell)
    return match[2] if match and is_numeric(match[1]) and not detect_value_format(match[2]) else ""


def detect_value_format(cell: str) -> str:
    """Return "month" or "clock" if `cell` has that format, or else ""."""
    if cell.lower().rstrip(".") in _MONTH_NUMBERS:
        return "month"
    return "clock" if re.match(_CLOCK_PATTERN, cell) and re.search("[:mM]", cell) else ""


def parse_formatted_values(cells: pd.Series, value_format: str) -> pd.Series:
    """Convert months to 1-12, or clock times to their largest unit, and other cells to NaN.

    For example, 6:30 is 6.5, whether it is a time of day, hours and minutes, or minutes and
    seconds.
    """
    if value_format == "month":
        return cells.str.lower().str.rstrip(".").map(_MONTH_NUMBERS).astype(float)
    parts = cells.str.extract(_CLOCK_PATTERN)
    first, second, third = (parts[index].astype(float) for index in range(3))
    first = first.mask(parts[3].notna(), first % 12 + 12 * (parts[3].str.lower() == "p"))
    value = first + second.fillna(0) / 60 + third.fillna(0) / 3600
    # In a column that has 1:02:10, a value such as 59:30 is minutes and seconds.
    return value.mask(third.isna() & bool(third.count()) & (first > 23), value / 60)


def format_value(value: float, value_format: str) -> str:
    """Format `value` as a "month", a "day" of the year, or otherwise as a clock time."""
    if value_format == "month":
        return MONTH_NAMES.split()[(round(value) - 1) % 12][:3]
    if value_format == "day":
        day = date(LEAP_YEAR, 1, 1) + timedelta((round(value) - 1) % 366)
        return f"{day.day} {format_value(day.month, 'month')}"
    minutes, seconds = divmod(round(abs(value) * 3600), 60)
    sign = "−" if value < 0 else ""
    seconds_suffix = f":{seconds:02}" if seconds else ""
    return f"{sign}{minutes // 60}:{minutes % 60:02}{seconds_suffix}"
