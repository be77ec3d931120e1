"""Detect the header row, if there is one."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode

from ..escaping import collapse_whitespace
from . import errors
from .measures import detect_value_format, extract_unit
from .numbers import MAX_VALUE_CHARACTERS, is_missing, is_numeric
from .sheets import Row

MAX_SAMPLED_COLUMNS = 60
MIN_SEQUENCE_LENGTH = 5  # An arithmetic sequence of this length is unlikely to be a data row.
YEAR_PATTERN = r"(19|20)\d\d"
# Numeric rows allowed before the first header candidate, and between two candidates.
MAX_TITLE_ROWS, MAX_PREAMBLE_ROWS = 3, 8
UNIT_PATTERN = re.compile(
    r"[(\[].*[)\]]|.{0,3}[%°$€£/²³µ].{0,3}|[kmcn]?(g|m|s|l|Hz|W|V|J|N|Pa)|h|min|sec|deg[CF]?|EUR|USD|GBP"
    r"|(hour|year|day|degree|point|unit|second|minute|percent|count)s?"
)


def _drop_empty_cells(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _get_used_width(cells: list[str]) -> int:
    """Return the length of `cells` without trailing empty cells."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)


def is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_numeric(cell))


def _is_measurement(cell: str) -> bool:
    return bool(
        detect_value_format(cell[:MAX_VALUE_CHARACTERS]) == "clock"
        or extract_unit(cell[:MAX_VALUE_CHARACTERS])
    )


def is_comment(cell: str) -> bool:
    return re.match("#(?! of )|%( |$)", cell) is not None and not is_missing(cell)


class HeadSample:
    """The first non-empty rows of a sheet. Their second half is assumed to be typical data."""

    def __init__(self, rows: list[Row], is_space_delimited: bool) -> None:
        self.rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
        self._is_space_delimited = is_space_delimited
        self._body = [cells for _, cells in self.rows[len(rows) // 2 :]]
        if not rows or max(len(_drop_empty_cells(cells)) for _, cells in self.rows) < 2:
            raise errors.make_no_table_error()
        self._modal_nonempty_count = mode(len(_drop_empty_cells(cells)) for cells in self._body)
        self._width = mode(map(_get_used_width, self._body))
        self.numeric_columns = list(
            filter(self._is_numeric_column, range(min(self._width, MAX_SAMPLED_COLUMNS)))
        )

    def _is_numeric_column(self, column: int) -> bool:
        values = [c for row in self._body for c in row[column : column + 1] if not is_missing(c)]
        return 2 * sum(map(is_numeric, values)) >= max(len(values), 1)

    def select_numeric_cells(self, cells: Sequence[str]) -> list[str]:
        return [
            cells[j] for j in self.numeric_columns if j < len(cells) and not is_missing(cells[j])
        ]

    def parse_column_names(self, cells: list[str]) -> list[str]:
        """Return `cells` as column names, without a leading comment marker."""
        first, *others = map(collapse_whitespace, cells)
        if first in ("#", "%") and _get_used_width(cells) > self._width:
            return others
        return [first.lstrip("#% ") if is_comment(first) and len(first) > 1 else first, *others]

    def has_row_names(self, names: list[str]) -> bool:
        """Return whether rows start with a unique label that `names` omits, as R writes tables."""
        first_cells = [cells[0] for cells in self._body]
        are_row_numbers = all(
            first.isdecimal() and not re.fullmatch(YEAR_PATTERN, first) for first in first_cells
        )
        have_same_type = are_row_numbers or all(map(is_word, first_cells))
        longer_count = sum(_get_used_width(cells) == len(names) + 1 for cells in self._body)
        have_extra_cell = 10 * longer_count >= 9 * len(first_cells)
        return have_extra_cell and have_same_type and len(set(first_cells)) == len(first_cells)

    def _is_header_candidate(self, cells: list[str]) -> bool:
        names = self.parse_column_names(cells)
        # A comment such as "# rows: 4".
        if is_comment(cells[0]) and names and names[0].endswith(":"):
            return False
        # Prose splits into any number of cells, so the width must match exactly.
        if self._is_space_delimited or is_comment(cells[0]):
            return _get_used_width(names) == self._width or self.has_row_names(names)
        is_first_unnamed = not names[0] and _get_used_width(names) == self._width == 2
        is_mostly_filled = len(_drop_empty_cells(names)) > self._modal_nonempty_count / 2
        return is_mostly_filled or is_first_unnamed or self.has_row_names(names)

    def find_first_data_line(self) -> int:
        """Return the line number of the first data row, for a table with no header."""
        data_lines = (line for line, cells in self.rows if self._is_data_row(cells))
        return next(data_lines, self.rows[0][0])

    def _is_data_row(self, cells: list[str]) -> bool:
        has_numbers = any(map(is_numeric, self.select_numeric_cells(cells)))
        return (
            has_numbers
            and len(_drop_empty_cells(cells)) > self._modal_nonempty_count / 2
            and not is_comment(cells[0])
        )

    def find_header_line(self) -> int:
        """Return the line number of the last text row above the data that is not units, or 0."""
        rows = [row for row in self.rows if self._is_header_candidate(row[1])]
        if not (rows and self.numeric_columns):
            return next(
                (line for line, cells in rows[:1] if not any(map(_is_measurement, cells))), 0
            )
        lines, candidate, data_row_count = {line for line, _ in self.rows}, None, 0
        for (line, cells), (_, next_cells) in pairwise(rows):
            if self._is_data_row(cells) and not _is_numeric_header(cells, next_cells):
                data_row_count += 1
                if data_row_count > (MAX_PREAMBLE_ROWS if candidate else MAX_TITLE_ROWS):
                    break
            elif self.select_numeric_cells(cells) and (
                not candidate
                or self._supersedes_candidate(
                    cells, candidate[1], line - 1 not in lines, data_row_count
                )
            ):
                candidate, data_row_count = (line, cells), 0
        if candidate:
            return candidate[0]
        # A header may mix words and integers, as in y,1,5,9.
        line, first_row_cells = rows[0][0], self.select_numeric_cells(rows[0][1])
        return (
            line
            if any(map(is_word, first_row_cells))
            and all(is_word(c) or c.isdecimal() for c in first_row_cells)
            else 0
        )

    def _supersedes_candidate(
        self,
        cells: list[str],
        candidate_cells: list[str],
        follows_empty_line: bool,
        data_row_count: int,
    ) -> bool:
        """Return whether `cells` is the header, and the earlier `candidate_cells` only a title."""
        new_names, old_names = _drop_empty_cells(cells), _drop_empty_cells(candidate_cells)
        if is_comment(candidate_cells[0]) or is_comment(cells[0]):
            return is_comment(candidate_cells[0]) and not data_row_count
        unit_count = sum(bool(UNIT_PATTERN.fullmatch(cell)) for cell in new_names)
        is_unit_row = 2 * unit_count >= len(new_names)
        if (
            new_names == old_names
            or is_unit_row
            or (len(new_names) <= len(old_names) and not _are_plain_names(new_names))
        ):
            return False
        if len(new_names) != len(old_names) and (
            not data_row_count or len(new_names) < len(old_names) - 1
        ):
            return len(new_names) > len(old_names)
        return follows_empty_line or (" " in "".join(old_names) and not data_row_count)


def _are_plain_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell[0].isalpha() for cell in cells)


def _is_numeric_header(cells: list[str], next_cells: list[str]) -> bool:
    is_index_sequence = cells == list(map(str, range(len(cells))))
    is_default_pandas_header = is_index_sequence and "." in "".join(next_cells)
    return is_default_pandas_header or (
        _is_regular_sequence(cells) and not _is_regular_sequence(next_cells)
    )


def _is_regular_sequence(cells: list[str]) -> bool:
    """Return whether the numbers in `cells` are years or a long increasing arithmetic sequence."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) < sum(map(is_numeric, cells[:MAX_SAMPLED_COLUMNS])):
        return False
    steps = {b - a for a, b in pairwise(numbers)}
    are_years = len(numbers) > 1 and all(
        re.fullmatch(YEAR_PATTERN, str(number)) for number in numbers
    )
    return are_years or (len(numbers) >= MIN_SEQUENCE_LENGTH and len(steps) == 1 and min(steps) > 0)
