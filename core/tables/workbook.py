"""Read one sheet of a workbook. This file runs in a child process.

calamine allocates a sheet as a dense grid, so a tiny file can require any amount of memory.
"""

import datetime
import io
import re
import sys
from collections.abc import Iterator, Sequence

import python_calamine as calamine

# Any other nonzero exit code means that the workbook is too large.
CORRUPT_FILE_EXIT_CODE = 1


def iter_sheet_rows(
    data: bytes, sheet_index: int, max_row_characters: int
) -> Iterator[tuple[list[str] | None, str, int]]:
    """Yield the visible sheets' names, then each row of the sheet at `sheet_index`.

    Each item is `(texts, type_codes, size_bytes)`. `texts` is None if the row exceeds
    `max_row_characters`. `type_codes` has "n" for each native number, and "t" for any other cell.
    """
    try:
        for cells in _iter_names_and_rows(data, sheet_index):
            texts = list(map(_format_cell, cells))
            type_codes = "".join("n" if type(cell) in (int, float) else "t" for cell in cells)
            line = "---".join(texts)  # The separator accounts for per-cell overhead.
            yield texts if len(line) <= max_row_characters else None, type_codes, len(line.encode())
    except (MemoryError, calamine.CalamineError) as error:
        sys.exit(
            2
            if isinstance(error, MemoryError) or "limit exceeded" in str(error)
            else CORRUPT_FILE_EXIT_CODE
        )


def _iter_names_and_rows(data: bytes, sheet_index: int) -> Iterator[Sequence[object]]:
    workbook = calamine.load_workbook(io.BytesIO(data))
    names = [
        s.name for s in workbook.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible
    ]
    yield names
    if (
        names[sheet_index:]
        and (
            sheet := workbook.get_sheet_by_name(names[sheet_index], load_merged_cells=False)
        ).height
    ):
        for row in sheet.iter_rows():
            yield [] if row.count("") == len(row) else row


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # `repr` preserves every digit.
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(cell, str):  # An ods file gives long durations in ISO 8601 format.
        return re.sub(r"^PT(\d+)H(\d\d)M([\d.]+)S$", r"\1:\2:\3", cell)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
