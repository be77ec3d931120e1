"""Detect non-data rows below the header: units, comments, summaries and footnotes."""

import re
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from .cells import CellGrid
from .dates import is_date_like
from .header import UNIT_PATTERN, HeadSample, is_comment, is_word
from .measures import detect_value_format
from .numbers import MAX_VALUE_CHARACTERS, is_missing, is_numeric

MAX_FOOTNOTE_ROWS, MAX_RAGGED_FRACTION = 12, 0.1
TOTAL_PATTERN = r"(?i)(grand |sub[ -]?)?totals?\b.{0,20}"
SUMMARY_PATTERN = re.compile(
    r"(grand |sub[ -]?)?totals?\b.{0,20}|(\w+ )?(sum|mean|average|median)|(summe|gesamt|avg|min|max"
    r"|minimum|maximum|count|sd|std|st(d|andard)?\.? ?(dev|deviation|error)|variance)[.:]?"
    r"|year(ly)?|annual",
    re.IGNORECASE,
)
SECONDARY_SUMMARY_PATTERN = re.compile(
    r"n|se|sem|mode|range|iqr|cv|q[13]|(25|50|75)%", re.IGNORECASE
)
NAME_LIKE_PATTERN = re.compile(r"totals? \w|\w (sum|mean|average|median)", re.IGNORECASE)
MAX_SCORES_LABEL = "Points Possible"  # Label of the row before the students in a Canvas gradebook.
MAX_EXTRA_HEADER_ROWS = 3
# Matches a leading symbol, as in "* estimated", or a colon.
REMARK_PATTERN = r"(?:[#%*†‡©`\[]|.*:)"
MIN_SENTENCE_WORDS, MAX_COMPARED_CELLS = 3, 20
MIN_SUMMED_ROWS = 4
STATISTIC_BY_PATTERN = {"mean|average|avg": "mean", "median": "median", "min": "min", "max": "max"}
# In a larger table, only the first columns are summed.
MAX_SUMMED_CELLS = 1_000_000
RELATIVE_TOLERANCE = 2e-3  # Allows for a rounded sum.
# Minimum ratio of an unlabelled sum to the largest other value. A doubling series reaches 2.
MIN_UNLABELLED_SUM_RATIO = 2.5
SUMMARY_REASON = "a summary"


def find_extra_rows_by_text(
    cells: CellGrid, sample: HeadSample, header: list[str]
) -> tuple[dict[int, str], dict[int, str]]:
    """Find repeated headers, unit rows, comments, summaries and footnotes from their text.

    Return two dicts keyed by line number: the reason for skipping each confirmed row, and the label
    of each possible summary, for `find_summary_rows_by_value` to verify.
    """
    if not len(cells.line_numbers):
        return {}, {}
    first_column, reasons = cells.get_columns([0]), dict[int, str]()
    if header:
        last_column = cells.get_columns([len(header) - 1])
        may_be_header = (first_column == header[0]) & (last_column == header[-1])
        for row_index in np.flatnonzero(may_be_header)[:1000].tolist():
            if cells.get_row(row_index) == header:
                reasons[row_index] = "the names again"
        top_rows = range(len(first_column))[:MAX_EXTRA_HEADER_ROWS]
        for row_index in takewhile(partial(_is_header_continuation, cells, sample), top_rows):
            reasons.setdefault(row_index, "units or other words")
        reasons |= {
            index: "the points possible"
            for index in top_rows
            if first_column.iloc[index] == MAX_SCORES_LABEL
        }
    if (is_too_long := cells.row_lengths > cells.width).mean() <= MAX_RAGGED_FRACTION:
        reasons |= dict.fromkeys(
            np.flatnonzero(is_too_long).tolist(), "more cells than the other rows"
        )
    for pattern, reason in ((TOTAL_PATTERN, SUMMARY_REASON), (r"#( .*)?", "a comment")):
        matches = first_column.str.fullmatch(pattern)
        if matches.mean() < 0.4:  # A more frequent match is data.
            reasons |= dict.fromkeys(np.flatnonzero(matches).tolist(), reason)
    reasons |= (footer_reasons := _find_footer_rows(cells, sample))
    # A summary label needs no verification in a numeric or date column, or in a block of
    # statistics.
    label = first_column.iloc[len(first_column) // 2][:MAX_VALUE_CHARACTERS]
    has_typed_labels = (
        0 in sample.numeric_columns or is_date_like(label) or detect_value_format(label)
    )
    footer_summaries = [
        index for index in footer_reasons if footer_reasons[index] == SUMMARY_REASON
    ]
    unconfirmed = {
        index for index in reasons if reasons[index] == SUMMARY_REASON and not has_typed_labels
    }
    unconfirmed -= {
        index
        for index in footer_summaries
        if len(footer_summaries) > 1 and not NAME_LIKE_PATTERN.search(first_column.iloc[index])
    }
    confirmed = {
        int(cells.line_numbers[index]): reason
        for index, reason in reasons.items()
        if index not in unconfirmed
    }
    return confirmed, {
        int(cells.line_numbers[index]): next(filter(None, cells.get_row(index)))
        for index in sorted(unconfirmed)
    }


def _is_header_continuation(cells: CellGrid, sample: HeadSample, row_index: int) -> bool:
    row = cells.get_row(row_index)
    values = sample.select_numeric_cells(row)
    if len(values) == 1 < len(list(filter(None, row))):  # A data row's only number may be missing.
        return bool(UNIT_PATTERN.fullmatch(values[0]))
    is_single_label = not any(row[1:]) and not row[0][:1].isdigit()
    return (
        is_single_label
        or not "".join(row).strip("-=: ")
        or (bool(values) and all(map(is_word, values)))
    )


def _find_footer_rows(cells: CellGrid, sample: HeadSample) -> dict[int, str]:
    """Return the reason for skipping each trailing summary or footnote, by row index."""
    reasons, labels = {}, set()
    for row_index in range(len(cells.line_numbers))[:-MAX_FOOTNOTE_ROWS:-1]:
        row = cells.get_row(row_index)
        column, label = next(((j, cell) for j, cell in enumerate(row) if cell), (0, ""))
        nonempty_cells = [cell for cell in row if cell]
        is_prose = cells.row_lengths[row_index] > cells.width or is_comment(label)
        is_summary_label = SUMMARY_PATTERN.fullmatch(label) or SECONDARY_SUMMARY_PATTERN.fullmatch(
            label
        )
        if is_summary_label and (cells.get_columns([column]) == label).sum() == 1:
            reasons[row_index] = SUMMARY_REASON
            labels.add(label)
        elif (
            (is_prose and all(map(is_word, sample.select_numeric_cells(row)[:1])))
            or (
                not any(map(is_numeric, nonempty_cells))
                and not all(map(is_missing, nonempty_cells))
                and 2 * len(nonempty_cells) <= cells.width
            )
        ) and not _fits_other_rows(cells, sample, row_index):
            reasons[row_index] = "a footnote"
        else:
            break
    if not any(map(SUMMARY_PATTERN.fullmatch, labels)):
        return {
            row_index: reason for row_index, reason in reasons.items() if reason == "a footnote"
        }
    return reasons


def _fits_other_rows(cells: CellGrid, sample: HeadSample, index: int) -> bool:
    """Return whether row `index` repeats a value of its column, or resembles the rows above."""
    row = cells.get_row(index)
    if cells.row_lengths[index] > cells.width or any(
        map(is_word, sample.select_numeric_cells(row))
    ):
        return False
    row_count = max(index // 2, index - MAX_FOOTNOTE_ROWS)  # Later rows may be footnotes too.
    columns = [j for j, cell in enumerate(row) if not is_missing(cell)][:MAX_COMPARED_CELLS]
    fits = True
    for column in columns:
        values = cells.get_columns([column])[:row_count]
        if (values == row[column]).any():
            return True
        fits = fits and _resembles_values(row[column], values[values != ""])
    return fits


def _resembles_values(cell: str, values: pd.Series) -> bool:
    """Return whether `cell` matches the type of `values`, and is not a remark or a sentence."""
    if values.empty:
        return False
    typical = values.iloc[len(values) // 2][:MAX_VALUE_CHARACTERS]
    is_typed = (is_date_like(typical) and typical[0].isdigit()) or detect_value_format(typical)
    if is_typed and not (cell[0].isdigit() or detect_value_format(cell[:MAX_VALUE_CHARACTERS])):
        return False
    if re.match(REMARK_PATTERN, cell) and not values.str.match(REMARK_PATTERN).any():
        return False
    word_count = len(cell.split())
    return word_count < MIN_SENTENCE_WORDS or word_count <= int(values.str.count(" ").max()) + 1


def find_summary_rows_by_value(
    table: pd.DataFrame, labels: dict[int, str]
) -> tuple[dict[int, str], list[int]]:
    """Compare the rows in `labels`, and the first and last rows, with statistics of the others.

    Return the reason for skipping each confirmed summary, by line number, and the line numbers of
    the unconfirmed ones.
    """
    numeric_indices = [j for j, dtype in enumerate(table.dtypes) if dtype.kind in "if"]
    values = table.iloc[:, numeric_indices[: MAX_SUMMED_CELLS // len(table)]].to_numpy(float)
    numbers = pd.DataFrame(values, table.index.to_numpy(), copy=False)
    data = numbers.drop(list(labels))
    if len(data) < MIN_SUMMED_ROWS or numbers.empty:
        return {}, list(labels)
    labelled_rows, label_texts = numbers.loc[list(labels)], pd.Series(labels, dtype="str")
    # A subtotal is the sum of the rows since the previous labelled row.
    subtotals = data.groupby(np.searchsorted(list(labels), data.index)).sum()
    subtotals = subtotals.reindex(range(len(labelled_rows))).set_axis(labelled_rows.index)
    matches = (
        _is_close(labelled_rows, data.sum())
        | _is_close(labelled_rows, data.mean())
        | _is_close(labelled_rows, subtotals)
    )
    for pattern, statistic in STATISTIC_BY_PATTERN.items():
        if (has_statistic := label_texts.str.contains(pattern, case=False)).any():
            matches.loc[has_statistic] = _is_close(
                labelled_rows[has_statistic], data.agg(statistic)
            )
    is_confirmed = 2 * matches.sum(axis=1) > labelled_rows.count(axis=1)
    reasons = dict.fromkeys(labelled_rows.index[is_confirmed].tolist(), SUMMARY_REASON)
    suspect_lines = labelled_rows.index[~is_confirmed].tolist()
    for line in data.index[[0, -1]].tolist() if len(data) > MIN_SUMMED_ROWS else ():
        row = data.loc[line].dropna()
        other_rows = data.drop(line)[row.index]
        matches_sum = _is_close(row, other_rows.sum())
        matches_mean = _is_close(row, other_rows.mean())
        is_outlying_sum = matches_sum & (
            row.abs() > MIN_UNLABELLED_SUM_RATIO * other_rows.abs().max()
        )
        if is_outlying_sum.any() and (matches_sum | matches_mean).all():
            reasons[line] = "the sum of the others"
        elif (
            len(row) > 1
            and matches_mean.all()
            and not (other_rows == row).any(axis=None)
            and (row % 1).any()
        ):
            reasons[line] = "the mean of the others"
        # A match in one column, or of the means of two columns, can be a coincidence.
        if line in reasons and len(row) <= 1 + (not is_outlying_sum.any()):
            suspect_lines.append(line)
    return {line: reasons[line] for line in reasons if line not in suspect_lines}, suspect_lines


def _is_close(actual: Any, expected: Any) -> Any:
    """Compare DataFrames or Series elementwise. Above 50, `actual` may be rounded to an integer."""
    return ((actual - expected).abs() <= RELATIVE_TOLERANCE * expected.abs()) | (
        (actual.abs() > 50) & (expected.round() == actual)
    )
