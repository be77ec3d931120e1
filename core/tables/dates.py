"""Parse dates in ISO, numeric, month-name, quarter and season formats."""

import re
from itertools import pairwise

import pandas as pd

# Cells sampled to decide whether a format is tried on the whole column.
FORMAT_SAMPLE_SIZE = 40
BATCH_CELL_COUNT = 10_000  # pandas blocks other threads while it parses a batch.

MAX_SHORT_YEAR = 68  # pandas parses two-digit years as 1969 to 2068.
# Distinct values required to parse six digits as YYYYMM.
MIN_DISTINCT_YEAR_MONTHS = 8

_YEAR_PATTERN = "(1[89]\\d\\d|20\\d\\d)"
_DATE_LIKE_PATTERN = re.compile(
    r"\d{4}([-/–]| ?[QqM])\d|\d{4}[- ][A-Za-z]{3}$|\d+[-/.] ?\d+[-/.] ?\d|.*[A-Za-z]{3}.*\d\d"
    rf"|{_YEAR_PATTERN}[01]\d(\d\d)?$|(Q[1-4][- /]|\d\d?/){_YEAR_PATTERN}$"
)
_ISO_REPLACEMENTS = {
    rf"^{_YEAR_PATTERN}([01]\d)([0-3]\d)$": r"\1-\2-\3",
    rf"^{_YEAR_PATTERN}[M/]?(0[1-9]|1[0-2])$": r"\1-\2",
    rf"^(\d\d?)/{_YEAR_PATTERN}$": r"\2-\1",
    **{
        rf"^(?:{_YEAR_PATTERN}[- ]?[Qq]{q}|Q{q}[- /]{_YEAR_PATTERN})$": rf"\1\2-{3 * q - 2}"
        for q in range(1, 5)
    },
}
_TIME_ZONE_PATTERN = (
    r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?)(?:Z| ?(?:GMT|UTC)? ?[-+]\d\d?:?(?:\d\d)?| [A-Z]{2,4}[TC])$"
)
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_MONTH_NAME_FORMATS = [
    f"{order} {year}"
    for month in ("%b", "%B")
    for order in (f"%d {month}", f"{month} %d")
    for year in ("%Y", "%y")
]
_UNAMBIGUOUS_FORMATS = [
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    *_MONTH_NAME_FORMATS,
    "%b %Y",
    "%B %Y",
    "%b %y",
    "%B %y",
    "%Y %b",
    "%d%b%Y",
]
_FORMATS_BY_DAY_FIRST = {
    True: [f"%d{separator}%m{separator}{year}" for separator in "/-" for year in ("%Y", "%y")],
    False: [f"%m{separator}%d{separator}{year}" for separator in "/-." for year in ("%Y", "%y")],
}


def is_date_like(cell: str) -> bool:
    return bool(_DATE_LIKE_PATTERN.match(cell))


def parse_season_start_years(cells: pd.Series) -> pd.Series | None:
    """Return each season's first year, if every cell is a season such as 1950/51."""
    if not cells.str.fullmatch(r"\d{4}[-/–](\d\d){1,2}", na=False).all():
        return None
    start_years, end_years = cells.str[:4].astype(float), cells.str[-2:].astype(float)
    return (
        start_years
        if ((start_years + 1) % 100 == end_years).all() and start_years.nunique() > 1
        else None
    )


def parse_date_candidates(cells: pd.Series) -> dict[bool, pd.Series]:
    """Return the dates parsed day-first (key True) and month-first (key False), NaT on failure.

    Time zones are dropped without conversion. The result is empty if `cells` are not date-like.
    """
    if 2 * sum(map(is_date_like, cells[:FORMAT_SAMPLE_SIZE])) <= len(cells[:FORMAT_SAMPLE_SIZE]):
        return {}
    if cells.str.fullmatch(r"\d{6}").any() and cells.nunique() < MIN_DISTINCT_YEAR_MONTHS:
        return {}
    for pattern, replacement in {_TIME_ZONE_PATTERN: r"\1", **_ISO_REPLACEMENTS}.items():
        cells = cells.str.replace(pattern, replacement, regex=True)
    iso_cells = cells.where(cells.str.match(r"\d{4}-\d\d?\b"))
    iso_dates = _parse_with_format(iso_cells, "ISO8601")
    other_cells = _normalize_separators(cells[iso_dates.isna()])
    candidates = {}
    for day_first, formats in _FORMATS_BY_DAY_FIRST.items():
        dates = _parse_with_formats(other_cells, formats + _UNAMBIGUOUS_FORMATS)
        candidates[day_first] = iso_dates.fillna(
            _infer_century(dates, ~other_cells.str.contains(r"\d{4}"))
        )
        # A dot separator implies day-first, unless only month-first parses every cell.
        if dates.notna().all() and other_cells.str.contains(r"^\d+\.\d+\.").any():
            break
    return candidates


def _infer_century(dates: pd.Series, has_short_year: pd.Series) -> pd.Series:
    """Assign a century to two-digit years, with the pivot at the longest run of absent years."""
    years = dates.dt.year[has_short_year] - 2000
    if not (distinct_years := sorted(set(years[years >= 0].astype(int)))):
        return dates
    boundaries = [-1, *distinct_years, MAX_SHORT_YEAR + 1]
    gap, pivot_year = max((after - before, after) for before, after in pairwise(boundaries))
    if gap == 1:  # The years span a century, which starts at the first or the last row.
        pivot_year = max(years.iloc[0] % 100, years.iloc[-1] % 100)
    return dates.mask(
        has_short_year & (dates.dt.year >= 2000 + pivot_year), dates - pd.DateOffset(years=100)
    )


def _normalize_separators(cells: pd.Series) -> pd.Series:
    """Separate the parts of month-name dates by one space, and drop weekdays and ordinals."""
    has_month_name = cells.str.contains("[A-Za-z]{3}")
    spaced = cells.str.replace(r"(\d)(st|nd|rd|th)\b", r"\1", regex=True).str.replace(
        r"[-/,. ]+", " ", regex=True
    )
    spaced = spaced.str.replace(r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w* ", "", regex=True).str.replace(
        r"\bSept\b", "Sep", regex=True
    )
    return spaced.where(has_month_name, cells.str.replace(". ", ".", regex=False))


def _parse_with_formats(cells: pd.Series, formats: list[str]) -> pd.Series:
    dates = pd.Series(pd.NaT, cells.index, "datetime64[us]")
    time_formats = _TIME_FORMATS if cells.str.contains(":").any() else [""]
    for date_format in [
        day_format + time_format for day_format in formats for time_format in time_formats
    ]:
        if (unparsed := cells[dates.isna()]).empty:
            break
        sample = unparsed[:: 1 + len(unparsed) // FORMAT_SAMPLE_SIZE]
        if _parse_with_format(sample, date_format).notna().any():
            dates = dates.fillna(_parse_with_format(unparsed, date_format))
    return dates


def _parse_with_format(cells: pd.Series, date_format: str) -> pd.Series:
    batches = (cells[i : i + BATCH_CELL_COUNT] for i in range(0, len(cells), BATCH_CELL_COUNT))
    dates = (
        pd.to_datetime(batch, format=date_format, errors="coerce", utc=True) for batch in batches
    )
    return pd.concat(batch.dt.tz_localize(None).astype("datetime64[us]") for batch in dates)
