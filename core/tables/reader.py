"""Read a text file or a workbook into a typed DataFrame."""

import os
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from ..escaping import format_code_span, format_list, truncate_text
from ..fields import validate_argument
from ..parameter_types import Boolean, Choice, ListOf, Range
from . import errors
from .column_selection import is_boolean_text
from .errors import NoTableError, TableError
from .layout import ParseOptions, ParseResult, parse_sheet
from .sheets import Sheet, Workbook, is_workbook, open_text_sheet

LINE_NUMBER_TYPE = Range(0, errors.MAX_LINES)
DECIMAL_MARK_TYPE = Choice({".": "Point", ",": "Comma"})


def read_table(
    file: str | os.PathLike[str] | BinaryIO,
    sheet: str | int | None = None,
    header: int | None = None,
    skip: Iterable[int] | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    short_year: bool | None = None,
) -> pd.DataFrame:
    """Read a table, and infer its layout and the type of each column.

    Each optional argument that is None is inferred from the file.

    Parameters
    ----------
    file : str, path-like or binary file
        Delimited text, or an xlsx, xls or ods workbook, of at most 20 MiB.
    sheet : str or int, optional
        Name or zero-based index of a visible sheet of a workbook.
    header : int, optional
        One-based line number of the column names, or 0 if there are none.
    skip : iterable of int, optional
        One-based line numbers below the header to skip, instead of the detected non-data rows.
    decimal : {".", ","}, optional
        Decimal mark of ambiguous numbers, such as 1.234.
    day_first : bool, optional
        Whether the day precedes the month in ambiguous dates, such as 01/02/2024.
    short_year : bool, optional
        Whether "Mar 10" is March 2010 (True) or 10 March (False).

    Returns
    -------
    DataFrame of shape (n_rows, n_columns)
        Numeric, datetime and text columns. `attrs["notes"]` lists the parser's assumptions.

    Raises
    ------
    ValueError
        If an argument is invalid, the file has no table or exceeds a limit, or a cell is ambiguous.
        For an ambiguous cell, the message names the argument to pass.
    """
    if isinstance(file, str | os.PathLike):
        try:
            with Path(file).open("rb") as stream:
                return read_table(stream, sheet, header, skip, decimal, day_first, short_year)
        except OSError as error:
            raise ValueError(f"file can't be read: {error}.") from None
    data = file.read(errors.MAX_FILE_BYTES + 1) if hasattr(file, "read") else None
    if not isinstance(data, bytes):
        raise ValueError("file must be a path, or a file opened in binary mode.")
    if not (sheet is None or isinstance(sheet, str)):
        sheet = validate_argument("sheet", sheet, LINE_NUMBER_TYPE)
    if not (skip is None or pd.api.types.is_list_like(skip)):
        raise ValueError(f"skip must be a list of lines, not {truncate_text(repr(skip))}.")
    parse_options = ParseOptions(
        None if header is None else validate_argument("header", header, LINE_NUMBER_TYPE),
        None if skip is None else validate_argument("skip", skip, ListOf(LINE_NUMBER_TYPE, 0, 0)),
        None if decimal is None else validate_argument("decimal", decimal, DECIMAL_MARK_TYPE),
        None if day_first is None else validate_argument("day_first", day_first, Boolean()),
        None if short_year is None else validate_argument("short_year", short_year, Boolean()),
    )
    result = parse_file(data, sheet, parse_options)
    for ambiguity in (item for item in result.ambiguities if item.resolved_value is None):
        suggestions = [f"`{ambiguity.argument}={value!r}`" for value in ambiguity.labels]
        raise TableError(f"{ambiguity.question} Say which, with {format_list(suggestions, 'or')}.")
    table = result.table.reset_index(drop=True)
    table.attrs["notes"] = [*result.notes, *result.suspect_lines]
    return table


def parse_file(
    data: bytes,
    sheet: str | int | None,
    options: ParseOptions,
    max_memory_bytes: int = errors.MAX_WORKBOOK_MEMORY_BYTES,
) -> ParseResult:
    """Parse the file content `data`, without raising for unresolved ambiguities.

    A workbook that exceeds a `max_memory_bytes` below the default raises `MemoryError`, so that the
    caller can retry. Other failures raise `TableError`.
    """
    if len(data) > errors.MAX_FILE_BYTES:
        raise TableError(
            f"The file is larger than {errors.MAX_FILE_BYTES >> 20} MB. Keep fewer rows or columns."
        )
    if not data.strip():
        raise TableError("The file is empty. Check that it was saved.")
    if not is_workbook(data):
        if sheet:
            raise TableError("sheet can't be chosen, because this is not a workbook.")
        return _parse_numeric_table(open_text_sheet(data), options)
    workbook = Workbook(data, max_memory_bytes)
    # An out-of-range index gives the sheet names without loading any sheet.
    with workbook.open_sheet(errors.MAX_LINES) as empty_sheet:
        names = empty_sheet.sheet_names
    if sheet is None:
        return _parse_best_sheet(workbook, names, options)
    if sheet not in (*names, *range(len(names))):
        raise TableError(
            f"sheet must be one of {format_list(list(map(format_code_span, names)), 'or')}."
        )
    return _parse_workbook_sheet(
        workbook, names.index(sheet) if isinstance(sheet, str) else sheet, options
    )


def _parse_best_sheet(
    workbook: Workbook, sheet_names: tuple[str, ...], options: ParseOptions
) -> ParseResult:
    """Parse the first sheet with `MIN_ROWS_TO_SPLIT` rows, or else the longest valid sheet."""
    best, failures = None, dict[str, TableError]()
    deadline = time.monotonic() + errors.MAX_WORKBOOK_SECONDS
    for sheet_index, name in enumerate(sheet_names[: errors.MAX_SHEETS]):
        try:
            result = _parse_workbook_sheet(workbook, sheet_index, options)
            best = best if best and len(best.table) >= len(result.table) else result
        except TableError as failure:
            failures[name] = failure.with_traceback(None)  # A traceback would keep the cells alive.
        if (best and len(best.table) >= errors.MIN_ROWS_TO_SPLIT) or time.monotonic() > deadline:
            break
    rejections = {
        name: error for name, error in failures.items() if not isinstance(error, NoTableError)
    }
    if best and (len(best.table) >= errors.MIN_ROWS or not rejections):
        rejection_notes = [
            f"The sheet {format_code_span(name)} can't be read. {error}"
            for name, error in rejections.items()
        ]
        return replace(best, notes=best.notes + rejection_notes)
    if len(sheet_names) > errors.MAX_SHEETS and not rejections:
        raise TableError(
            f"None of the first {errors.MAX_SHEETS} sheets holds a table. Move yours forward."
        )
    raise next(iter((rejections or failures).values()), errors.make_no_table_error())


def _parse_workbook_sheet(
    workbook: Workbook, sheet_index: int, options: ParseOptions
) -> ParseResult:
    with workbook.open_sheet(sheet_index) as sheet:
        result = _parse_numeric_table(sheet, options)
    name = format_code_span(sheet.sheet_names[sheet_index])
    sheet_notes = [f"This is the sheet {name}."] if len(sheet.sheet_names) > 1 else []
    return replace(
        result,
        notes=sheet_notes + result.notes,
        sheet_names=sheet.sheet_names,
        sheet_index=sheet_index,
    )


def _parse_numeric_table(sheet: Sheet, options: ParseOptions) -> ParseResult:
    result = parse_sheet(sheet, options)
    columns = (column for _, column in result.table.items())
    if not any(c.dtype.kind in "if" or is_boolean_text(c) for c in columns):
        advice = "Check that the numbers in a column have no words, or all have the same unit."
        notes = [*result.notes, *result.suspect_lines][:3]
        raise NoTableError(" ".join(["There is no numeric column to predict.", advice, *notes]))
    return result
