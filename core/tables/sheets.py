"""Split a text file or a workbook's sheet into numbered rows of text cells."""

import csv
import io
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, pairwise
from operator import itemgetter
from statistics import mode
from subprocess import CalledProcessError

lazy from bs4 import UnicodeDammit

from ..child_process import stream_from_child
from . import errors
from .errors import TableError
from .numbers import is_numeric
from .workbook import CORRUPT_FILE_EXIT_CODE, iter_sheet_rows

Row = tuple[int, list[str]]  # Line number in the file, and cells.

# Tried in order, after any byte-order mark. The last never fails, so no detection is attempted.
ENCODINGS = ["utf-8", "windows-1252", "iso-8859-1"]
DELIMITERS = "\t;|,"  # In tie-breaking order: the rarest inside cells comes first.
SAMPLE_ROW_COUNT = 100
MAX_TITLE_LINES = 2  # Continuation lines with a delimiter allowed in a quoted title or footnote.
JSON_START_PATTERN = re.compile(r'\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*[-\d"{[\]])')


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    delimiter: str = ""  # Empty for a workbook.
    sheet_names: tuple[str, ...] = ()  # Names of the workbook's visible sheets.
    # Type codes from `iter_sheet_rows`, by line number. Filled while `rows` is consumed.
    cell_types: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # Filled while `rows` is consumed.


def open_text_sheet(data: bytes) -> Sheet:
    """Decode `data`, detect its delimiter, and return a sheet whose rows are parsed lazily."""
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup
    if not text or "\0" in text:
        raise errors.make_no_table_error()
    if JSON_START_PATTERN.match(text) and text[-100:].rstrip().endswith(("]", "}")):
        raise errors.NoTableError("It is JSON, and not a table. Save it as CSV first.")
    if max(map(text.count, "\r\n")) > errors.MAX_LINES:
        raise TableError(
            f"The file has more than {errors.MAX_LINES:,} lines, counting empty ones. Delete "
            "those, or keep a sample of the rows."
        )
    sample = text.lstrip()[: errors.MAX_ROW_CHARACTERS]
    delimiter = max(DELIMITERS, key=lambda delimiter: _score_delimiter(sample, delimiter))
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # StringIO is 4 times as large.
    notes: list[str] = []
    if _is_space_delimited(sample, delimiter):
        stripped = (f"{line.expandtabs(1).strip()}\n" for line in lines)
        return Sheet(
            _check_quotes(_iter_records(stripped, " ", True), " ", notes), " ", notes=notes
        )
    # After a space, a quotation mark opens a cell, unless standard CSV gives more regular rows.
    skip_spaces = max(
        (True, False),
        key=lambda skip: max(
            Counter(map(len, _split_sample(sample, delimiter, skip))).values(), default=0
        ),
    )
    rows = _check_quotes(_iter_records(lines, delimiter, skip_spaces), delimiter, notes)
    return Sheet(rows, delimiter, notes=notes)


def _split_sample(sample: str, delimiter: str, skip_spaces: bool = True) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(sample, None), delimiter=delimiter, skipinitialspace=skip_spaces)
    return islice((cells for cells in rows if "".join(cells).strip()), SAMPLE_ROW_COUNT)


def _score_delimiter(sample: str, delimiter: str) -> float:
    """Return the largest count of rows of equal width. A fully numeric row counts about twice."""
    score_by_width: dict[int, float] = defaultdict(float)
    for cells in (cells for cells in _split_sample(sample, delimiter) if len(cells) > 1):
        numeric_length = sum(len(cell) for cell in cells if is_numeric(cell.strip()))
        score_by_width[len(cells)] += 1 + numeric_length / len(delimiter.join(cells))
    return max(score_by_width.values(), default=0)


def _is_space_delimited(sample: str, delimiter: str) -> bool:
    """Return whether `delimiter` splits nothing, or leaves space-separated numbers in cells."""

    def has_multiple_numbers(cell: str) -> bool:
        parts = cell.split()
        return len(parts) > 1 and all(map(is_numeric, parts)) and not is_numeric(cell.strip())

    rows = list(_split_sample(sample, delimiter))
    word_counts = {len(" ".join(row).split()) for row in rows}
    # Repeated tabs align the columns.
    if delimiter == "\t" and len(word_counts) == 1 < len(set(map(len, rows))):
        return True
    modal_width = mode(map(len, reversed(rows))) if rows else 1
    return modal_width == 1 or all(
        any(map(has_multiple_numbers, row)) for row in rows if len(row) == modal_width
    )


def _iter_records(lines: Iterator[str], delimiter: str, skip_spaces: bool) -> Iterator[Row]:
    # The current row's first line number, and its text so far.
    line_number, row_buffer = 1, io.StringIO()

    def iter_checked_lines() -> Iterator[str]:
        for text in lines:
            if row_buffer.tell() + len(text) > errors.MAX_ROW_CHARACTERS:
                delimiter_counts = {
                    part.count(delimiter) for part in row_buffer.getvalue().splitlines()[1:] if part
                }
                # Prose would not have the same number of delimiters on every line.
                resembles_rows = len(delimiter_counts) == 1 and 0 not in delimiter_counts
                raise (
                    errors.make_unclosed_quote_error(line_number)
                    if resembles_rows
                    else errors.make_row_length_error(line_number)
                )
            row_buffer.write(text)
            yield text

    reader = csv.reader(iter_checked_lines(), delimiter=delimiter, skipinitialspace=skip_spaces)
    for cells in reader:
        yield line_number, cells
        line_number, row_buffer = reader.line_num + 1, io.StringIO()


def _check_quotes(rows: Iterator[Row], delimiter: str, notes: list[str]) -> Iterator[Row]:
    """Yield the non-empty `rows`, and check those with a multi-line cell that resembles rows.

    Such a row is valid CSV if it has as many cells as an adjacent row, and only adds to `notes`.
    Otherwise a long one has an unclosed quotation mark, and raises `TableError`.
    """
    previous_length, count_rows = 0, partial(_count_rows_in_cell, delimiter=delimiter)
    for (line, cells), (_, next_cells) in pairwise(chain(filter(itemgetter(1), rows), [(0, [])])):
        if "\n" in "".join(cells) and count_rows(cell := max(cells, key=count_rows)):
            is_unterminated = count_rows(cell) > MAX_TITLE_LINES or cell.endswith("\n")
            if is_unterminated and len(cells) not in (previous_length, len(next_cells)):
                raise errors.make_unclosed_quote_error(line)
            if not notes:
                notes.append(
                    f"Line {line:,} has a cell of several lines. If those are rows, look for a "
                    "quotation mark that isn't closed."
                )
        yield line, cells
        previous_length = len(cells)


def _count_rows_in_cell(cell: str, delimiter: str) -> int:
    """Count the lines of `cell`, after the first, that contain `delimiter`."""
    return sum(delimiter in line for line in cell.splitlines()[1:])


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # Signatures of xlsx/ods and xls.


@dataclass(frozen=True)
class Workbook:
    data: bytes
    max_memory_bytes: int  # Memory limit of the child process that opens a sheet.

    @contextmanager
    def open_sheet(self, sheet_index: int) -> Iterator[Sheet]:
        with closing(self._iter_rows(sheet_index, cell_types := dict[int, str]())) as rows:
            yield Sheet(rows, sheet_names=tuple(next(rows)[1]), cell_types=cell_types)

    def _iter_rows(self, sheet_index: int, cell_types: dict[int, str]) -> Generator[Row]:
        """Yield the sheet names as row 0, then the rows at `sheet_index`. Fill `cell_types`."""
        call = iter_sheet_rows, self.data, sheet_index, errors.MAX_ROW_CHARACTERS
        rows = stream_from_child(
            *call,
            max_memory_bytes=self.max_memory_bytes,
            max_cpu_seconds=errors.MAX_WORKBOOK_SECONDS,
        )
        total_bytes = 0
        try:
            for line, (cells, type_codes, size_bytes) in enumerate(rows):
                if (total_bytes := total_bytes + size_bytes) > errors.MAX_SHEET_TEXT_BYTES:
                    raise TableError(
                        f"A sheet holds more than {errors.MAX_SHEET_TEXT_BYTES >> 20} MB of text. "
                        "Delete long texts, or keep fewer rows."
                    )
                if cells is None:
                    raise errors.make_row_length_error(line)
                if cells:
                    cell_types[line] = sys.intern(type_codes)
                yield line, cells
        except CalledProcessError as failure:
            if failure.returncode == CORRUPT_FILE_EXIT_CODE:
                raise errors.make_no_table_error() from None
            if self.max_memory_bytes < errors.MAX_WORKBOOK_MEMORY_BYTES:
                raise MemoryError from None  # The caller can retry with the full limit.
            raise errors.make_workbook_limit_error() from None
        finally:
            rows.close()
