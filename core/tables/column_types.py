"""Parse one column as numbers, dates, measurements or text, under each valid convention."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from ..arrays import Array, BoolArray
from ..escaping import format_code_span
from .dates import is_date_like, parse_date_candidates, parse_season_start_years
from .diagnostics import Ambiguity, Convention, Diagnostics
from .errors import MAX_MAGNITUDE, TableError
from .measures import (
    detect_value_format,
    extract_unit,
    format_value,
    is_month_and_day,
    parse_days_of_year,
    parse_formatted_values,
)
from .numbers import CURRENCY_PATTERN, CURRENCY_SYMBOLS
from .type_inference import ColumnProfile, mask_missing_texts, profile_cells

MIN_NUMERIC_FRACTION = 0.8  # From this fraction of numeric cells, words count as missing.
MISSING_CODES = (-99, -99.9, -99.99, -999, -999.9, -9999)
# A code is treated as missing if it lies this many times the values' range below them.
MISSING_CODE_DISTANCE_FACTOR = 5
# A file that uses thousands separators would have one in any number of this magnitude.
MIN_UNGROUPED_MAGNITUDE = 10_000
MIN_GROUPED_PRICE = 10  # A unit price below this, such as that of fuel, may have three decimals.
DASHES = ["-", "--", "–", "—"]
CANONICAL_BOOLEAN_LABELS = {"y": "yes", "yes": "yes", "n": "no", "no": "no"}


@dataclass(frozen=True)
class ParsedColumn:
    name: str
    # Parsed values, of shape (rows,), for each convention that is consistent with the cells.
    candidates: dict[Convention, NDArray[Any] | ExtensionArray]
    argument: str = ""  # Name of the `read_table` argument that selects a candidate.
    ambiguity: Ambiguity | None = None  # The first cell on which the candidates differ.
    is_ungrouped: bool = False  # Has large numbers with no thousands separator.
    is_price: bool = False  # A price may use its currency's notation instead of the file's.


def _make_column(
    profile: ColumnProfile,
    argument: str,
    candidates: dict[Convention, NDArray[Any]],
    inferred_value: Convention | None = None,
) -> ParsedColumn:
    """Build a column from `candidates`, with an `Ambiguity` if they differ in any row."""
    first, *others = candidates.values()
    if not others or not (differs := (first != others[0]) & pd.notna(first)).any():
        return ParsedColumn(profile.name, {**candidates}, argument)
    row = int(differs.argmax())
    labels = {
        key: f"{values[row]:.15g}"
        if argument == "decimal"
        else f"{pd.Timestamp(values[row]):%d %B %Y}".lstrip("0")
        for key, values in candidates.items()
    }
    ambiguity = Ambiguity(
        argument,
        profile.normalized[row],
        profile.describe_location(differs),
        labels,
        inferred_value,
    )
    return ParsedColumn(profile.name, {**candidates}, argument, ambiguity)


def _find_typical_row(profile: ColumnProfile) -> int:
    """Return the index of the middle non-missing row, as the first is most often atypical."""
    rows = np.flatnonzero(profile.is_value)
    return int(rows[len(rows) // 2]) if len(rows) else 0


def may_have_special_format(profile: ColumnProfile) -> bool:
    row = _find_typical_row(profile)
    cell = profile.normalized[row]
    return not profile.is_native_number[row] and bool(
        is_date_like(cell)
        or is_month_and_day(cell)
        or detect_value_format(cell)
        or extract_unit(cell)
    )


def parse_special_column(
    profile: ColumnProfile, column_names: set[str], diagnostics: Diagnostics
) -> ParsedColumn | None:
    """Parse dates, months, clock times or numbers with a unit, or return None.

    The format is detected from a typical cell. A unit is appended to the column's name, unless the
    result is already in `column_names`.
    """
    cells = pd.Series(profile.normalized)
    values, typical_cell = cells[profile.is_value], cells[row := _find_typical_row(profile)]
    if value_format := detect_value_format(typical_cell):
        numbers = parse_formatted_values(values, value_format)
        if _check_all_parsed(
            profile, numbers, "a month" if value_format == "month" else "a time", diagnostics
        ):
            diagnostics.column_formats[profile.name] = value_format
            diagnostics.notes.append(
                f"In {format_code_span(profile.name)}, {format_code_span(typical_cell)} counts as "
                f"{numbers[row]:.4g}."
            )
            return ParsedColumn(profile.name, {"": numbers.reindex(cells.index).to_numpy()})
    if unit := extract_unit(typical_cell):
        stripped_cells = cells.str.replace(f"(?i) ?{re.escape(unit)}$", "", regex=True)
        # A suffix on at most half of the values is a remark, not a unit.
        if 2 * (stripped_cells != cells).sum() <= len(values):
            return None
        name = profile.name if f"({unit})" in profile.name else f"{profile.name} ({unit})"
        stripped_profile = ColumnProfile(
            profile.name if name in column_names else name,
            profile.line_numbers,
            *profile_cells(stripped_cells, profile.is_native_number),
        )
        # A cell with no digit is missing, as in any numeric column. A different unit is a failure.
        numbers = pd.Series(np.fmax(stripped_profile.point_values, stripped_profile.comma_values))[
            stripped_cells.str.contains(r"\d")
        ]
        if _check_all_parsed(
            profile, numbers, f"a number of {format_code_span(unit)}", diagnostics
        ):
            return parse_numeric_column(stripped_profile, diagnostics)
    if is_month_and_day(typical_cell) and not (days := parse_days_of_year(values)).hasnans:
        return _parse_month_and_day_column(profile, values, days, diagnostics)
    return _parse_date_column(profile, values, diagnostics) if is_date_like(typical_cell) else None


def _parse_month_and_day_column(
    profile: ColumnProfile, values: pd.Series, days: pd.Series, diagnostics: Diagnostics
) -> ParsedColumn:
    """Parse `values` such as "Mar 10" as `days` of the year, and as month and year if valid."""
    diagnostics.column_formats[profile.name] = "day"
    row_indices, first_day = range(len(profile.line_numbers)), format_value(days.iloc[0], "day")
    candidates: dict[Convention, NDArray[Any]] = {False: days.reindex(row_indices).to_numpy()}
    dates = parse_date_candidates(values).get(True)
    if dates is None or dates.hasnans:
        diagnostics.notes.append(
            f"{profile.describe_location(profile.is_value)} is read as {first_day}, with no year."
        )
        return ParsedColumn(profile.name, {"": candidates[False]})
    candidates[True] = dates.reindex(row_indices).to_numpy()
    labels: dict[Convention, str] = {False: first_day, True: f"{dates.iloc[0]:%B %Y}"}
    ambiguity = Ambiguity(
        "short_year", values.iloc[0], profile.describe_location(profile.is_value), labels, None
    )
    return ParsedColumn(profile.name, {**candidates}, "short_year", ambiguity)


def _check_all_parsed(
    profile: ColumnProfile, parsed: pd.Series, type_description: str, diagnostics: Diagnostics
) -> bool:
    """Return whether `parsed` has no NaN. If at most half are NaN, mark their lines as suspect."""
    if (is_unparsed := parsed.isna()).any() and 2 * is_unparsed.sum() <= len(parsed):
        mask = np.isin(np.arange(len(profile.line_numbers)), parsed.index[is_unparsed])
        reason = (
            f"{profile.describe_location(mask)} is not {type_description} like the others, so the "
            "column is text."
        )
        diagnostics.suspect_lines[reason] = profile.line_numbers[mask].tolist()
    return not is_unparsed.any()


def _parse_date_column(
    profile: ColumnProfile, values: pd.Series, diagnostics: Diagnostics
) -> ParsedColumn | None:
    row_indices, name = range(len(profile.line_numbers)), format_code_span(profile.name)
    if (years := parse_season_start_years(values)) is not None:
        diagnostics.notes.append(
            f"In {name}, {format_code_span(values.iloc[0])} is read as {years.iloc[0]:.0f}."
        )
        return ParsedColumn(profile.name, {"": years.reindex(row_indices).to_numpy()})
    candidates = parse_date_candidates(values)
    best_candidate = max(candidates.values(), key=pd.Series.count, default=None)
    # A column of digits is numeric unless every value is a valid date.
    if (
        best_candidate is None
        or (best_candidate.hasnans and values.iloc[0].isdecimal())
        or not _check_all_parsed(profile, best_candidate, "a date", diagnostics)
    ):
        return None
    dates = {
        day_first: candidate for day_first, candidate in candidates.items() if not candidate.hasnans
    }
    if not values[:1].str.contains(r"\b\d{4}\b").all():
        diagnostics.notes.append(
            f"{name} is read as dates, from {best_candidate.dt.year.min()} to "
            f"{best_candidate.dt.year.max()}."
        )
    full_columns: dict[Convention, NDArray[Any]] = {
        key: candidate.reindex(row_indices).to_numpy() for key, candidate in dates.items()
    }
    return _make_column(profile, "day_first", full_columns)


def parse_numeric_column(profile: ColumnProfile, diagnostics: Diagnostics) -> ParsedColumn | None:
    """Parse a column with each valid decimal mark, or return None if too few cells are numeric."""
    parses_with_point = ~np.isnan(profile.point_values)
    parses_with_comma = ~np.isnan(profile.comma_values)
    is_numeric, value_count = parses_with_point | parses_with_comma, int(profile.is_value.sum())
    if (is_word := profile.is_value & ~is_numeric).any() or not value_count:
        if is_numeric.sum() < max(MIN_NUMERIC_FRACTION * value_count, 1):
            if 2 * is_numeric.sum() >= max(value_count, 1):
                diagnostics.notes.append(
                    f"{profile.describe_location(is_word)} is one of many words, so the column is "
                    "text."
                )
            return None
        suffix = f", as do {is_word.sum() - 1:,} more" if is_word.sum() > 1 else ""
        diagnostics.notes.append(
            f"{profile.describe_location(is_word)} is not a number, so it counts as a gap{suffix}."
        )
    requires_point = parses_with_point & ~parses_with_comma
    requires_comma = parses_with_comma & ~parses_with_point
    if requires_point.any() and requires_comma.any():
        row = int(requires_comma.argmax())
        raise TableError(
            f"{profile.describe_location(requires_point)} has a decimal point, but "
            f"{format_code_span(profile.normalized[row])} on line {profile.line_numbers[row]:,} "
            "has a decimal comma. Use one or the other."
        )
    values_by_mark = {".": profile.point_values, ",": profile.comma_values}
    candidates: dict[Convention, Array] = {
        mark: numbers.copy()
        for mark, numbers in values_by_mark.items()
        if not np.isnan(numbers[is_numeric]).any()
    }
    if (is_too_large := np.abs(next(iter(candidates.values()))) > MAX_MAGNITUDE).any():
        raise TableError(
            f"{profile.describe_location(is_too_large)} is too large. Numbers must be below "
            f"{MAX_MAGNITUDE:g}."
        )
    for values in candidates.values():
        _mask_missing_codes(profile, values, diagnostics)
    if is_price := bool(
        re.search(CURRENCY_PATTERN, profile.normalized[_find_typical_row(profile)])
    ):
        _check_currencies(profile, diagnostics)
    if profile.is_percentage.any():
        lacks_percent_sign = profile.is_value & ~profile.is_percentage & (profile.point_values > 0)
        if lacks_percent_sign.any():
            diagnostics.notes.append(
                f"{profile.describe_location(lacks_percent_sign)} has no % sign, and 50% is read "
                "as 0.5."
            )
        else:
            diagnostics.column_formats[profile.name] = "percentage"
    # Integers don't determine the decimal mark.
    if not (has_mark := profile.has_mark & is_numeric).any():
        is_large = (
            np.abs(profile.point_values) >= MIN_UNGROUPED_MAGNITUDE
        ) & ~profile.is_native_number
        is_ungrouped = is_large.any() and profile.normalized[int(is_large.argmax())].isdecimal()
        return ParsedColumn(profile.name, {"": candidates["."]}, is_ungrouped=bool(is_ungrouped))
    decimal_mark = (
        _infer_decimal_mark(profile, has_mark, is_numeric) if len(candidates) > 1 else None
    )
    return replace(_make_column(profile, "decimal", candidates, decimal_mark), is_price=is_price)


def _infer_decimal_mark(
    profile: ColumnProfile, has_mark: BoolArray, is_numeric: BoolArray
) -> str | None:
    """Return the decimal mark if the column's values show that its separator groups thousands.

    Cells in `has_mark` are ambiguous, like 1.540. The other cells in `is_numeric` have no
    separator.
    """
    cell = profile.normalized[int(has_mark.argmax())]
    decimal_values = np.abs(
        (profile.comma_values if "," in cell else profile.point_values)[has_mark]
    )
    unmarked_values = np.abs(profile.point_values[is_numeric & ~has_mark])
    # As in 960 and 1.540: the separator appears exactly where the values reach four digits.
    is_continuous = (
        len(unmarked_values) and 100 * decimal_values.min() < unmarked_values.max() < 1000
    )
    # As in $124,964 and 124.964 €.
    is_price = bool(set(cell) & set(CURRENCY_SYMBOLS)) and ("€" in cell) != ("," in cell)
    if is_continuous or (is_price and decimal_values.max() >= MIN_GROUPED_PRICE):
        return "." if "," in cell else ","
    return None


def _check_currencies(profile: ColumnProfile, diagnostics: Diagnostics) -> None:
    """Add a note if a column of prices has more than one currency sign."""
    signs = pd.Series(profile.normalized).str.extract(f"({CURRENCY_PATTERN})")[0]
    if (differs := (signs.notna() & (signs != signs.mode()[0])).to_numpy()).any():
        diagnostics.notes.append(
            f"{profile.describe_location(differs)} is in another currency, and isn't converted."
        )


def _mask_missing_codes(profile: ColumnProfile, values: Array, diagnostics: Diagnostics) -> None:
    """Replace an outlying code from `MISSING_CODES` with NaN in `values`, or mark it as suspect."""
    code = np.fmin.reduce(values)
    if code in MISSING_CODES and (other_values := values[values > code]).min(initial=0) > code / 2:
        is_code, lower_bound = values == code, other_values.min(initial=0)
        distance = lower_bound - code
        if lower_bound == 0 or distance > MISSING_CODE_DISTANCE_FACTOR * np.ptp(other_values):
            diagnostics.notes.append(
                f"{profile.describe_location(is_code)} counts as a gap, here and further on."
            )
            values[is_code] = np.nan
        else:
            reason = f"{profile.describe_location(is_code)} is kept, though it may stand for a gap."
            diagnostics.suspect_lines[reason] = profile.line_numbers[is_code].tolist()


def parse_text_column(profile: ColumnProfile, diagnostics: Diagnostics) -> ParsedColumn:
    """Parse text. With two classes, treat a rare dash as missing, and merge Y/N with Yes/No."""
    cells = pd.Series(mask_missing_texts(profile.texts, profile.is_text))
    is_dash = cells.isin(DASHES).to_numpy()
    labels = sorted(cells[~is_dash].dropna().unique()[:20], key=len)
    canonical_labels = [CANONICAL_BOOLEAN_LABELS.get(text.lower(), text) for text in labels]
    if len(set(canonical_labels)) == 2 and all(text[0].isalpha() for text in labels):
        if is_dash.any() and is_dash.mean() < 1 - MIN_NUMERIC_FRACTION:
            diagnostics.notes.append(
                f"{profile.describe_location(is_dash)} counts as a gap, here and further on."
            )
            cells = cells.mask(is_dash)
        longest_labels = dict(zip(canonical_labels, labels, strict=True))
        if len(labels) > 2:
            cells = cells.replace(
                labels, [longest_labels[canonical] for canonical in canonical_labels]
            )
    return ParsedColumn(profile.name, {"": cells.array})
