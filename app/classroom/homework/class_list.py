"""Parse the student codes from a pasted class list of unknown format."""

import csv
import re
from typing import NamedTuple

from core.tables.extra_rows import MAX_EXTRA_HEADER_ROWS, MAX_SCORES_LABEL

WHOLE_LINES, EVERY_CELL = "Whole lines", "Every cell"
MAX_LINE_LENGTH = 100_000  # Below the field size limit of the csv module.
MAX_COLUMN_COUNT = 20
HEADER_PATTERN = re.compile(
    r"((student|candidate|user|matric\w*|id|first|last|sur|full)s?[ _-]?)?"
    r"(code|id|number|no\.?|name|login|e-?mail( address)?)?s?",
    re.IGNORECASE,
)
# Headers of columns that identify a student, in increasing order of preference.
ID_HEADER_PATTERNS = (
    r"mail",
    r"user|login",
    r"^(student|candidate|matric)?[ _-]?(code|id|number|no)\b",
)
DATE_PATTERN = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}")


class CodeList(NamedTuple):
    """One interpretation of the pasted text."""

    cells: list[str]  # For a column, one cell per line, including empty cells.
    has_header: bool


def split_gradebook_header(lines: list[str]) -> tuple[list[str], list[str]]:
    """Return `lines` without a gradebook's extra header rows, and then those rows.

    They follow the column names, if those were pasted, and end with the maximum scores.
    """
    for index, line in enumerate(lines[: 1 + MAX_EXTRA_HEADER_ROWS]):
        if line.lstrip(' "').startswith(MAX_SCORES_LABEL):
            start = int(index > 0 and not lines[0].startswith(tuple("\t;,")))
            return lines[:start] + lines[index + 1 :], lines[start : index + 1]
    return lines, []


def parse_class_list(lines: list[str]) -> dict[str, CodeList]:
    """Return the interpretations of `lines`, keyed by label, with the most likely first."""
    text, by_line = " ".join(lines), {WHOLE_LINES: CodeList(lines, _has_header(lines))}
    is_space_separated = (
        len(lines) == 1 and len(text.split()) > 1 and all(map(_has_digit, text.split()))
    )
    delimiter = next(
        (character for character in "\t;," if character in text), " " if is_space_separated else ""
    )
    if not delimiter:
        return by_line
    rows = [
        [cell.strip() for cell in next(csv.reader([line[:MAX_LINE_LENGTH]], delimiter=delimiter))]
        for line in lines
    ]
    column_count = min(max(map(len, rows)), MAX_COLUMN_COUNT)
    columns = [[row[j] if j < len(row) else "" for row in rows] for j in range(column_count)]
    has_header = any(map(_has_header, columns))
    # A duplicated line causes a duplicate in every column, so it doesn't count against any.
    duplicate_count = len(lines) - len(set(lines))
    ranked_indices = sorted(
        range(column_count),
        key=lambda j: _score_code_column(columns[j], has_header, duplicate_count),
        reverse=True,
    )
    by_column = {
        f"Column {j + 1}": CodeList(columns[j], has_header)
        for j in ranked_indices
        if any(columns[j][has_header:])
    }
    cells = [cell for row in rows for cell in row if cell]
    by_cell = {EVERY_CELL: CodeList(cells, _has_header(cells))}
    has_digits = [_has_digit(cell) for cell in cells[_has_header(cells) :]]
    if len(rows) == 1 and (all(has_digits) or not any(has_digits)):  # One row of codes.
        return by_cell | by_line | by_column
    if (
        delimiter == ","
        and column_count == 2
        and not has_header
        and not any(has_digits)
        and "@" not in text
    ):
        return by_line | by_column | by_cell  # Probably "Surname, Name".
    return by_column | by_cell | by_line


def _has_header(cells: list[str]) -> bool:
    first, *rest = [cell.strip() for cell in cells] or [""]
    only_first_lacks_digits = not _has_digit(first) and len(rest) > 1 and all(map(_has_digit, rest))
    return bool(first and rest and (HEADER_PATTERN.fullmatch(first) or only_first_lacks_digits))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _score_code_column(
    cells: list[str], has_header: bool, duplicate_count: int
) -> tuple[float, ...]:
    """Return a sort key that is higher for a column that is more likely to hold the codes.

    Codes aren't dates, marks or row numbers, and they are unique. The other elements break ties.
    """
    codes = [cell for cell in cells[has_header:] if cell]
    is_date_or_number = all(
        DATE_PATTERN.match(code) or re.fullmatch(r"[\d.%]{1,3}", code) for code in codes
    )
    header = cells[0].lower() if has_header else ""
    header_ranks = [
        rank for rank, pattern in enumerate(ID_HEADER_PATTERNS, 1) if re.search(pattern, header)
    ]
    single_tokens = [code for code in codes if not re.search(r"[ @]", code)]
    return (
        not is_date_or_number,
        min(len(set(codes)) + duplicate_count - len(codes), 0),
        2 * len(codes) > len(cells) - has_header,
        max(header_ranks, default=0),
        sum(map(_has_digit, single_tokens)) / max(len(codes), 1) > 0.5,
        sum(map(str.islower, single_tokens)),
        sum("@" in code for code in codes),
    )
