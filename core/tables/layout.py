"""Locate and parse a sheet's table, skipping titles, notes and empty rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd

from ..escaping import format_list, truncate_text
from . import errors, extra_rows
from .cells import CellGrid, collect_cells, iter_nonempty_rows
from .columns import parse_columns
from .diagnostics import Ambiguity, Diagnostics
from .errors import TableError
from .header import HeadSample, is_word
from .sheets import Sheet

HEAD_ROW_COUNT = 100  # Number of non-empty rows searched for the header.
PREVIEW_ROW_COUNT = 20  # Rows at each end whose text is kept in `ParseResult.line_previews`.
MAX_NOTES = 20


class ParseOptions(NamedTuple):
    """The parsing arguments of `read_table`. A field that is None is inferred."""

    header: int | None = None
    skip: Sequence[int] | None = None
    decimal: str | None = None
    day_first: bool | None = None
    short_year: bool | None = None


@dataclass(frozen=True)
class ParseResult:
    """A parsed table, with the decisions and diagnostics of the parser."""

    table: pd.DataFrame  # Indexed by line number.
    notes: list[str]
    header_line: int  # 0 if there is no header.
    skipped_lines: list[int]  # Line numbers of the skipped rows below the header.
    ambiguities: list[Ambiguity]
    suspect_lines: dict[str, list[int]]  # See `Diagnostics`, also for `column_formats`.
    column_formats: dict[str, str]
    # Text of the first, the last and the skipped lines, by line number.
    line_previews: dict[int, str]
    sheet_names: tuple[str, ...] = ()
    sheet_index: int = 0


def parse_sheet(sheet: Sheet, options: ParseOptions) -> ParseResult:
    rows = iter_nonempty_rows(sheet.rows)
    sample = HeadSample(
        list(islice(rows, HEAD_ROW_COUNT)), is_space_delimited=sheet.delimiter == " "
    )
    header_line = sample.find_header_line() if options.header is None else options.header
    if header_line and header_line not in dict(sample.rows):
        raise TableError(
            f"Line {header_line:,} is not among the first {HEAD_ROW_COUNT} that hold anything."
        )
    header_names = sample.parse_column_names(dict(sample.rows)[header_line]) if header_line else []
    start_line = header_line + 1 if header_line else sample.find_first_data_line()
    body = [row for row in sample.rows if row[0] >= start_line]
    has_row_names = bool(header_names) and sample.has_row_names(header_names)
    if not header_names:
        names = [""] * max(len(cells) for _, cells in body[:-1] or body)
    else:
        names = ["", *header_names] if has_row_names else header_names
    if sum(map(bool, names)) > errors.MAX_COLUMNS:
        raise errors.make_column_limit_error()
    all_cells = collect_cells(chain(body, rows), len(names))

    skip_reasons, summary_labels = extra_rows.find_extra_rows_by_text(
        all_cells, sample, names if header_line else []
    )
    if options.skip is not None:
        skipped_lines = sorted(set(options.skip) & set(all_cells.line_numbers.tolist()))
        skip_reasons, summary_labels = dict.fromkeys(skipped_lines, "as chosen"), {}
    column_indices = range(1 if has_row_names and len(header_names) > 1 else 0, len(names))
    names_by_index = dict(
        zip(column_indices, _deduplicate_names([names[j] for j in column_indices]), strict=True)
    )
    unnamed_indices = {j for j in column_indices if not names[j]}
    explicit_options = {
        name: value for name, value in options._asdict().items() if value is not None
    }

    def parse_without_lines(lines: dict[int, str]) -> tuple[pd.DataFrame, Diagnostics]:
        notes = _check_shape(cells := all_cells.drop_lines(list(lines)))
        table, diagnostics = parse_columns(
            cells, names_by_index, unnamed_indices, sheet, explicit_options
        )
        diagnostics.notes[:0] = notes
        return table, diagnostics

    table, diagnostics = parse_without_lines(skip_reasons)
    if table.shape[1] > errors.MAX_COLUMNS:
        raise errors.make_column_limit_error()
    summary_reasons, suspect_lines = (
        extra_rows.find_summary_rows_by_value(table, summary_labels)
        if options.skip is None
        else ({}, [])
    )
    if summary_reasons:
        del table  # Parse again: a summary's label or rounding may have affected a column's type.
        table, diagnostics = parse_without_lines(skip_reasons := skip_reasons | summary_reasons)
    if suspect_lines:
        diagnostics.suspect_lines[
            f"{_format_line_numbers(suspect_lines)} kept, but may be a summary and not data."
        ] = suspect_lines

    layout_notes = []
    if not header_line:
        layout_notes += [f"It has no row of names, so its columns are Column 1 to {len(names):,}."]
    if (header_line or start_line) > sample.rows[0][0]:
        layout_notes += [f"Lines above line {header_line or start_line} are left out."]
    if column_indices[0]:
        layout_notes += ["The row names are left out."]
    if header_line and options.header is None and not any(map(is_word, header_names)):
        layout_notes += [f"Line {header_line} is read as the names, though it has no words."]
    for reason in dict.fromkeys(skip_reasons.values()):
        lines = [line for line in skip_reasons if skip_reasons[line] == reason]
        layout_notes += [f"{_format_line_numbers(lines)} left out: {reason}."]
    notes = list(dict.fromkeys(sheet.notes + layout_notes + diagnostics.notes))[:MAX_NOTES]
    ambiguities = list(diagnostics.ambiguities.values())
    line_previews = _get_line_previews(sample, all_cells, list(skip_reasons))
    return ParseResult(
        table,
        notes,
        header_line,
        sorted(skip_reasons),
        ambiguities,
        diagnostics.suspect_lines,
        diagnostics.column_formats,
        line_previews,
    )


def _format_line_numbers(lines: list[int]) -> str:
    noun = "Lines" if len(lines) > 1 else "Line"
    return f"{noun} {format_list([f'{line:,}' for line in sorted(lines)])}"


def _check_shape(cells: CellGrid) -> list[str]:
    """Raise `TableError` for an invalid row count or a long row. Return notes on short rows."""
    if len(cells.line_numbers) > errors.MAX_ROWS:
        raise errors.make_row_limit_error()
    if len(cells.line_numbers) < 2:
        raise errors.NoTableError(
            f"There are too few rows: {len(cells.line_numbers)} under the header. Add rows of "
            "values."
        )
    if (is_too_long := cells.row_lengths > cells.width).any():
        raise TableError(
            f"Line {cells.line_numbers[is_too_long][0]:,} has {cells.row_lengths[is_too_long][0]} "
            f"cells, but the table has {cells.width} columns. Look for a missing column name, or "
            "a separator in a cell that isn't in quotation marks."
        )
    short_lines = cells.line_numbers[cells.row_lengths < cells.width][:1]
    return [
        f"Some rows end early, first on line {n:,}. The rest counts as gaps." for n in short_lines
    ]


def _get_line_previews(
    sample: HeadSample, cells: CellGrid, skipped_lines: list[int]
) -> dict[int, str]:
    row_indices = [
        *range(len(cells.line_numbers))[-PREVIEW_ROW_COUNT:],
        *cells.line_numbers.searchsorted(skipped_lines[:HEAD_ROW_COUNT]).tolist(),
    ]
    rows = dict(sample.rows[:PREVIEW_ROW_COUNT]) | {
        int(cells.line_numbers[index]): cells.get_row(index) for index in row_indices
    }
    return {line: truncate_text(" · ".join(filter(None, rows[line][:20]))) for line in sorted(rows)}


def _deduplicate_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for column_number, name in enumerate(header, 1):
        name = name or f"Column {column_number}"
        while name in names:
            name += f" ({column_number})"
        names[name] = None
    return list(names)
