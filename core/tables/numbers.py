"""Parse numbers with either decimal mark, digit grouping, signs, currencies and percentages."""

import re

import numpy as np
import pandas as pd

# No number or date is longer, so patterns are never matched against longer text.
MAX_VALUE_CHARACTERS = 100
MISSING_MARKERS = ["", "na", "n/a", "nan", "?", "null", "#n/a", "<na>"]
# Missing in a numeric or date column, but valid values in a text column.
NUMERIC_MISSING_MARKERS = [
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    ":",
    "none",
    "missing",
    "n.a.",
    "nat",
    "#div/0!",
    "#value!",
    "#num!",
    "#ref!",
]

_GROUP_SEPARATORS = " \u00a0\u202f\u2009'’"
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
CURRENCY_SYMBOLS = "$€£¥₹"
CURRENCY_PATTERN = f"(?:[A-Z]{{1,3}}[$]|[{CURRENCY_SYMBOLS}])"  # Includes US$ and R$.
FOOTNOTE_MARK_PATTERN = r"([0-9%])(?:\[(?:[0-9]{1,3}|[a-z]|note [0-9]+)\])+$"  # As in 87,118[1].


def _build_number_pattern(decimal: str, grouping: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{grouping}{_GROUP_SEPARATORS}][0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?(?:[{grouping}][0-9]{{2}})+[{grouping}][0-9]{{3}}"
    digits = f"(?:(?:[0-9]+|{grouped}|{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    space, sign = "[ \u00a0\u202f]?", "[-+−–]?"
    prefix, suffix = f"(?:{CURRENCY_PATTERN}{space}{sign})?", f"(?:{space}[%{CURRENCY_SYMBOLS}])?"
    body = f"{sign}{prefix}{digits}(?:[eE][-+]?[0-9]{{1,3}})?{suffix}"
    return rf"(?:{body}|\({body}\)|{digits}-)"  # Accounting negatives are (5) or 5-.


# Keyed by decimal mark.
NUMBER_PATTERNS = {".": _build_number_pattern(".", ","), ",": _build_number_pattern(",", ".")}
_ANY_NUMBER_PATTERN = re.compile("|".join(NUMBER_PATTERNS.values()))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_MARKERS or cell.lower() in NUMERIC_MISSING_MARKERS


def is_numeric(cell: str) -> bool:
    if len(cell) > MAX_VALUE_CHARACTERS:
        return False
    stripped = re.sub(FOOTNOTE_MARK_PATTERN, r"\1", cell) if cell.endswith("]") else cell
    return bool(_ANY_NUMBER_PATTERN.fullmatch(stripped.translate(_FULL_WIDTH_TO_ASCII)))


def strip_footnote_marks(cells: pd.Series) -> pd.Series:
    has_marks = cells.str.endswith("]").any()
    return cells.str.replace(FOOTNOTE_MARK_PATTERN, r"\1", regex=True) if has_marks else cells


def truncate_cells(cells: pd.Series) -> pd.Series:
    """Truncate each cell to `MAX_VALUE_CHARACTERS`, and mark the truncation with an ellipsis."""
    is_too_long = cells.str.len() > MAX_VALUE_CHARACTERS
    return (
        cells.mask(is_too_long, cells.str[:MAX_VALUE_CHARACTERS] + "…")
        if is_too_long.any()
        else cells
    )


def normalize_characters(cells: pd.Series) -> pd.Series:
    """Replace no-break spaces and full-width characters with their ASCII equivalents."""
    needs_translation = cells.str.contains("[０-９\u00a0\u202f]").any()
    return (
        cells.str.translate(_FULL_WIDTH_TO_ASCII | {0xA0: 32, 0x202F: 32})
        if needs_translation
        else cells
    )


def parse_numbers(cells: pd.Series, decimal_mark: str) -> pd.Series:
    """Convert `cells`, which must all match `NUMBER_PATTERNS[decimal_mark]`, to floats."""
    stripped = cells
    if cells.str.contains(f"[^-0-9{decimal_mark}]|-$").any():
        signed = cells.str.replace("^(.*)-$", r"-\1", regex=True).str.replace(
            r"^[^0-9.,]*[-−–(][^0-9.,]*", "-", regex=True
        )
        stripped = signed.str.replace(f"{CURRENCY_PATTERN}|[^-0-9eE{decimal_mark}]", "", regex=True)
    values = stripped.str.replace(",", ".").astype("float64[pyarrow]").astype(float)
    if (is_percentage := cells.str.contains("%", regex=False)).any():  # 1.1% is exactly 0.011.
        return values.mask(is_percentage, np.char.mod("%.15g", values / 100).astype(float))
    return values
