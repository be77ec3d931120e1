"""Decide which columns are valid targets, and which are suitable inputs."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..arrays import Array
from .errors import MIN_ROWS

MAX_CATEGORIES = 20
# Columns with the most missing values are excluded until this fraction of rows is complete.
MIN_COMPLETE_ROW_FRACTION = 0.75
ROW_NUMBER_REASON = "numbers the rows"
POSITIVE_LABEL_BY_NEGATIVE = {
    "no": "yes",
    "n": "y",
    "false": "true",
    "f": "t",
    "fail": "pass",
    "nein": "ja",
}
YEAR_RANGE = 1500, 2100
_ID_NAME_PATTERN = re.compile(
    r"(?i:(\b|_)(id|rowid|rownames?|serial)(\b|_)|^unnamed|^#$)|[a-z]I[Dd]$"
)
_COUNTER_NAME_PATTERN = re.compile(r"(\b|_)(no|nr|index|row|number|key)(\b|_)", re.IGNORECASE)
_TIME_NAME_PATTERN = re.compile(r"(\b|_)(age|time|hour|day|week|month|year)s?(\b|_)", re.IGNORECASE)


def find_unsuitable_columns(table: pd.DataFrame) -> dict[Hashable, str]:
    """Return the reason for excluding each unsuitable column of `table`, by column name."""
    reasons = {
        name: reason
        for name, column in table.items()
        if (reason := get_exclusion_reason(table, column))
    }
    if len(table.columns) - len(reasons) < 2:  # Row numbers may be the only available input.
        reasons = {name: reason for name, reason in reasons.items() if reason != ROW_NUMBER_REASON}
    is_missing = table.drop(columns=list(reasons)).isna()
    missing_per_column = is_missing.sum().sort_values()
    missing_per_row = is_missing.to_numpy().sum(axis=1)
    # Exclude the sparsest columns first, but keep at least two.
    for name in missing_per_column.index[2:][::-1]:
        if (missing_per_row == 0).mean() >= MIN_COMPLETE_ROW_FRACTION:
            break
        reasons[name] = f"has gaps in {missing_per_column[name]:,} rows"
        missing_per_row -= is_missing[name].to_numpy()
    return reasons


def get_exclusion_reason(table: pd.DataFrame, column: pd.Series) -> str:
    """Return why `column` of `table` is unsuitable as an input, or "" if it is suitable."""
    if is_text(column):
        distinct_count = column.nunique()
    else:
        values = (all_values := column.to_numpy())[pd.notna(all_values)]
        distinct_count = len(pd.unique(values))
    if distinct_count < 2:
        return "never changes" if distinct_count else "is empty"
    if is_text(column):
        has_too_many = distinct_count > min(MAX_CATEGORIES, len(column) / 2)
        return f"has {distinct_count:,} different texts" if has_too_many else ""
    if values.dtype.kind == "M" or (values % 1 != 0).any():
        return ""
    return ROW_NUMBER_REASON if _is_row_number_column(table, str(column.name), values) else ""


def _is_row_number_column(table: pd.DataFrame, name: str, values: Array) -> bool:
    steps, is_unique = np.diff(values), len(pd.unique(values)) == len(values)
    is_consecutive = (steps == 1).sum() > 0.85 * len(values)
    if _ID_NAME_PATTERN.search(name) or (name == "Column 1" and "Column 2" not in table):
        return bool(is_consecutive or is_unique)
    if _TIME_NAME_PATTERN.search(name) or YEAR_RANGE[0] < values[0] < YEAR_RANGE[1]:
        return False
    if is_consecutive:
        return bool(_COUNTER_NAME_PATTERN.search(name) or (is_unique and values.min() <= 1))
    is_dense = is_unique and np.ptp(values) < 1.1 * len(values) and len(values) >= MIN_ROWS
    return bool(is_dense and steps.min() < 0)


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "iufM"


def get_class_labels(column: pd.Series) -> list[str]:
    """Return the case-insensitively distinct labels of `column`. Of two, the second is positive."""
    label_by_key = {str(text).lower(): str(text) for text in column.dropna().unique()[:100][::-1]}
    return [
        label_by_key[key]
        for key in sorted(label_by_key, key=lambda k: (k not in POSITIVE_LABEL_BY_NEGATIVE, k))
    ]


def is_boolean_text(column: pd.Series) -> bool:
    """Return whether the labels of `column` are a pair in `POSITIVE_LABEL_BY_NEGATIVE`."""
    labels = [text.lower() for text in get_class_labels(column)] if is_text(column) else []
    return len(labels) == 2 and POSITIVE_LABEL_BY_NEGATIVE.get(labels[0]) == labels[1]


def is_valid_target(column: pd.Series) -> bool:
    """Return whether `column` is numeric and non-constant, or has exactly two classes."""
    if is_text(column):
        return len(get_class_labels(column)) == 2
    values = column.to_numpy(float, na_value=np.nan) if column.dtype.kind != "M" else np.zeros(1)
    return bool(len(values) and np.fmin.reduce(values) < np.fmax.reduce(values))
