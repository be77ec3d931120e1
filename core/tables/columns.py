"""Infer each column's type, and resolve ambiguous columns from the unambiguous ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..escaping import format_code_span
from .cells import CellGrid
from .column_types import (
    ParsedColumn,
    may_have_special_format,
    parse_numeric_column,
    parse_special_column,
    parse_text_column,
)
from .diagnostics import Ambiguity, Convention, Diagnostics
from .sheets import Sheet
from .type_inference import profile_columns

# Limit on the columns tried as dates, times or numbers with a unit, which are slow to parse.
MAX_SPECIAL_COLUMNS = 200


def parse_columns(
    cells: CellGrid,
    names: dict[int, str],
    unnamed_indices: set[int],
    sheet: Sheet,
    explicit_options: dict[str, Convention],
) -> tuple[pd.DataFrame, Diagnostics]:
    """Return the typed table, indexed by line number, and its diagnostics.

    `names` maps column indices to names. Empty columns in `unnamed_indices` are dropped.
    `explicit_options` has the conventions that the caller chose, by `read_table` argument.
    """
    columns, diagnostics = list[ParsedColumn](), Diagnostics()
    special_attempts = iter(range(MAX_SPECIAL_COLUMNS))
    for column_index, profile in profile_columns(cells, names, sheet.cell_types):
        if column_index in unnamed_indices and not profile.is_text.any():
            continue
        if sheet.sheet_names and not (profile.is_text & (profile.point_values != 0)).any():
            diagnostics.notes.append(
                f"{format_code_span(profile.name)} is empty or all 0. If it has formulas, they "
                "were never calculated: open the workbook, recalculate, and save it again."
            )
        should_try_special = (
            may_have_special_format(profile) and next(special_attempts, None) is not None
        )
        column = (
            parse_special_column(profile, {*names.values()}, diagnostics)
            if should_try_special
            else None
        )
        columns.append(
            column
            or parse_numeric_column(profile, diagnostics)
            or parse_text_column(profile, diagnostics)
        )
    table = {}
    unambiguous_conventions = [
        (c.argument, next(iter(c.candidates)), c.is_price)
        for c in columns
        if len(c.candidates) == 1
    ]
    is_ungrouped = any(column.is_ungrouped for column in columns)
    while columns:
        column = columns.pop(0)
        convention = next(iter(column.candidates))
        if ambiguity := column.ambiguity:
            evidence = [
                (value, is_price)
                for argument, value, is_price in unambiguous_conventions
                if argument == ambiguity.argument
            ]
            other_conventions = {value for value, _ in evidence}
            is_contradicted = ambiguity.resolved_value is not None and any(
                value != ambiguity.resolved_value and not is_price for value, is_price in evidence
            )
            if (
                len(other_conventions) == 1
                and ambiguity.resolved_value is None
                and ambiguity.argument not in explicit_options
            ):
                (convention,) = other_conventions
            else:
                ambiguity = (
                    replace(ambiguity, resolved_value=None) if is_contradicted else ambiguity
                )
                ambiguity = _resolve_ambiguity(
                    ambiguity,
                    explicit_options,
                    sheet.delimiter,
                    is_ungrouped,
                    bool(other_conventions),
                    diagnostics,
                )
                convention = (
                    convention if ambiguity.resolved_value is None else ambiguity.resolved_value
                )
        values = column.candidates[convention]
        if isinstance(values, np.ndarray) and _is_integer_valued(values):
            values = values.astype(np.int64)
        table[column.name] = values
    return pd.DataFrame(table, pd.Index(cells.line_numbers), copy=False), diagnostics


def _is_integer_valued(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(((values % 1 == 0) & (np.abs(values) < 2**53)).all())


def _resolve_ambiguity(
    ambiguity: Ambiguity,
    explicit_options: dict[str, Convention],
    delimiter: str,
    is_ungrouped: bool,
    has_conflict: bool,
    diagnostics: Diagnostics,
) -> Ambiguity:
    """Resolve `ambiguity` from `explicit_options`, else from its column, else from the file format.

    `has_conflict` means that the columns disagree, in which case the file format is not used.
    """
    resolved_value, mark = ambiguity.resolved_value, "," if "," in ambiguity.cell else "."
    if ambiguity.argument == "decimal" and resolved_value is None and not has_conflict:
        if delimiter == ",":
            resolved_value = "."
        elif is_ungrouped or (mark, delimiter) == (",", ";"):
            resolved_value = mark
    ambiguity = replace(
        ambiguity, resolved_value=explicit_options.get(ambiguity.argument, resolved_value)
    )
    is_standard_csv = (mark, ambiguity.resolved_value, delimiter) == (".", ".", ",")
    if ambiguity.resolved_value is not None and not is_standard_csv:
        diagnostics.notes.append(
            f"{ambiguity.location} is read as {ambiguity.labels[ambiguity.resolved_value]}."
        )
    previous = diagnostics.ambiguities.get(ambiguity.argument)
    if not previous or (ambiguity.resolved_value is None and previous.resolved_value is not None):
        diagnostics.ambiguities[ambiguity.argument] = ambiguity
    return ambiguity
