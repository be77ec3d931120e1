"""Convert between dates and fractional years."""

from datetime import datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

SECONDS_PER_YEAR = 365.2425 * 86400  # Mean Gregorian year.


def convert_dates_to_years(dates: ArrayLike) -> Array:
    seconds = np.asarray(dates, "datetime64[us]").astype(float) / 1e6
    return np.asarray(1970 + seconds / SECONDS_PER_YEAR)


def convert_years_to_date(years: float) -> datetime:
    """Convert years to a date, to the nearest second and within the calendar's range."""
    return datetime(1970, 1, 1) + timedelta(
        seconds=round((min(max(years, 2), 9999) - 1970) * SECONDS_PER_YEAR)
    )
