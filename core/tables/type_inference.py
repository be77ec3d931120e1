"""Classify each cell of a column, and parse it with both decimal marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from ..arrays import Array, BoolArray, IntArray
from ..escaping import format_code_span
from .cells import CellGrid
from .numbers import (
    MISSING_MARKERS,
    NUMBER_PATTERNS,
    NUMERIC_MISSING_MARKERS,
    normalize_characters,
    parse_numbers,
    strip_footnote_marks,
    truncate_cells,
)

BATCH_CELL_COUNT = 200_000  # Number of cells profiled in one batch.


@dataclass(frozen=True)
class ColumnProfile:
    """One column's cells and their possible types. Every array has shape (rows,)."""

    name: str
    line_numbers: IntArray
    texts: ExtensionArray  # The original cells.
    normalized: ExtensionArray  # Truncated, with ASCII digits and no footnote marks.
    is_text: BoolArray  # Not in MISSING_MARKERS.
    is_value: BoolArray  # Also not in NUMERIC_MISSING_MARKERS, which apply to numbers and dates.
    is_percentage: BoolArray
    has_mark: BoolArray  # Text that contains a point or a comma.
    is_native_number: BoolArray  # Stored as a number in a workbook.
    point_values: Array  # Parsed with a decimal point, or NaN if that fails.
    comma_values: Array  # Parsed with a decimal comma, or NaN if that fails.

    def describe_location(self, mask: BoolArray) -> str:
        """Return the column name, line number and text of the first cell in `mask`."""
        row = int(mask.argmax())
        cell = format_code_span(self.normalized[row])
        return f"In column {format_code_span(self.name)} on line {self.line_numbers[row]:,}, {cell}"


def profile_columns(
    cells: CellGrid, names: dict[int, str], cell_types: dict[int, str]
) -> Iterator[tuple[int, ColumnProfile]]:
    """Yield the index and profile of each column in `names`.

    Columns are profiled in batches, so that a wide table needs few passes of each pattern.
    """
    row_count, all_indices = len(cells.line_numbers), list(names)
    type_codes = np.array(
        [cell_types[line] for line in cells.line_numbers.tolist()] if cell_types else [""],
        f"S{cells.width}",
    )
    is_native_number = np.broadcast_to(
        type_codes[:, None].view("S1") == b"n", (row_count, cells.width)
    ).T
    batch_width = max(BATCH_CELL_COUNT // row_count, 1)
    for first in range(0, len(all_indices), batch_width):
        column_indices = all_indices[first : first + batch_width]
        fields = profile_cells(
            cells.get_columns(column_indices), is_native_number[column_indices].ravel()
        )
        for column_index, start in zip(
            column_indices, range(0, len(column_indices) * row_count, row_count), strict=True
        ):
            arrays = (field[start : start + row_count] for field in fields)
            yield column_index, ColumnProfile(names[column_index], cells.line_numbers, *arrays)
        pa.default_memory_pool().release_unused()  # Arrow's pool would retain the freed memory.


def profile_cells(texts: pd.Series, is_native_number: BoolArray) -> list[Any]:
    """Return the fields of `ColumnProfile` from `texts` onward. Native numbers are unambiguous."""
    normalized = strip_footnote_marks(normalize_characters(truncate_cells(texts)))
    lower, has_mark = normalized.str.lower(), normalized.str.contains("[.,]") & ~is_native_number
    unambiguous = [normalized[is_native_number].astype("float64[pyarrow]").astype(float)]
    unambiguous += [_parse_matching_cells(normalized[~(has_mark | is_native_number)], ".")]
    point_values, comma_values = (
        pd.concat([*unambiguous, _parse_matching_cells(normalized[has_mark], decimal_mark)])
        .reindex(texts.index)
        .to_numpy()
        for decimal_mark in ".,"
    )
    flags = (
        ~lower.isin(MISSING_MARKERS),
        ~lower.isin(MISSING_MARKERS + NUMERIC_MISSING_MARKERS),
        normalized.str.contains("%"),
        has_mark,
    )
    return [
        texts.array,
        normalized.array,
        *(f.to_numpy() for f in flags),
        is_native_number,
        point_values,
        comma_values,
    ]


def _parse_matching_cells(cells: pd.Series, decimal_mark: str) -> pd.Series:
    return parse_numbers(cells[cells.str.fullmatch(NUMBER_PATTERNS[decimal_mark])], decimal_mark)


def mask_missing_texts(texts: ExtensionArray, keep_mask: BoolArray) -> ExtensionArray:
    # A column that fills its batch needs no copy.
    if keep_mask.all() and len(keep_mask) > BATCH_CELL_COUNT / 2:
        return texts
    return texts.take(np.where(keep_mask, np.arange(len(keep_mask)), -1), allow_fill=True)
