"""Describe how a table was parsed and preprocessed."""

from itertools import compress

from app.formatting import format_count, mark_instruction
from app.state import ParameterValues
from core.escaping import format_code_span, format_list
from core.tables.column_selection import MAX_CATEGORIES, get_class_labels, is_text

from .source import Source

MAX_VISIBLE_NOTES = 4  # Notes shown in the parse summary. The rest are in its expander.
SCALING_NOTE = (
    "The input is scaled by the training rows' range for the fit, and shown in its own units."
)
STANDARDISATION_NOTE = (
    "Numeric inputs are standardised, and the target is centred, using the training rows alone."
)


def _count_training_rows(source: Source, parameters: ParameterValues) -> tuple[int, int]:
    """Return the requested and the available number of training rows."""
    requested_count = parameters["points" if source.is_polynomial(parameters) else "n_train"]
    return requested_count, source.count_training_rows(parameters, requested_count)


def describe_training_rows(source: Source, parameters: ParameterValues) -> str:
    row_count = len(source.get_prepared_table(parameters).y)
    requested_count, available_count = _count_training_rows(source, parameters)
    if source.uses_leave_one_out(parameters):
        return (
            f"**Each of the {row_count:,} rows is left out in turn,** and judges a fit to the "
            "others."
        )
    if available_count < requested_count:
        return (
            f"**Only {available_count} rows are for training,** not {requested_count}, because "
            "the rest are kept for testing."
        )
    if source.is_polynomial(parameters):
        return f"**Only {available_count} of the {row_count:,} rows are for training.**"
    return ""


def summarise_parsing(source: Source, parameters: ParameterValues) -> str:
    """Return a one-line summary of the table, with the notes and exclusions that affect results."""
    table, notes = source.table, source.parse_result.notes if source.parse_result else []
    exclusions = source.describe_excluded_columns(parameters)
    if not source.get_validation_error(parameters) and (
        incomplete_count := len(table) - source.get_prepared_table(parameters).complete_rows
    ):
        exclusions = [f"{format_count(incomplete_count, 'row')} with gaps", *exclusions]
    last_column = str(table.columns[-1])
    if (
        is_text(table[last_column])
        and source.parse_result
        and last_column not in source.target_names.values()
    ):
        class_count = len(get_class_labels(table[last_column]))
        if 2 < class_count <= MAX_CATEGORIES:
            rarest = table[last_column].value_counts().index[-1]
            notes = [
                *notes,
                f"{format_code_span(last_column)} can't be predicted, as it has {class_count} "
                f"classes and not 2. The rarest is {format_code_span(str(rarest))}, on line "
                f"{(table[last_column] == rarest).idxmax():,}.",
            ]
    parts = [
        f"Read {format_count(len(table), 'row')} of {format_count(table.shape[1], 'column')}, to "
        f"predict {format_code_span(source.get_target_name(parameters))}.",
        *notes[:MAX_VISIBLE_NOTES],
    ]
    if len(notes) > MAX_VISIBLE_NOTES:
        parts.append(f"{format_count(len(notes) - MAX_VISIBLE_NOTES, 'more note')} inside.")
    if exclusions:
        parts.append(f"Left out: {format_list(exclusions, max_items=3)}.")
    return " ".join(filter(None, parts))


def describe_preparation(source: Source, parameters: ParameterValues) -> str:
    """Return the preprocessing steps as a Markdown list."""
    table, prepared = source.table, source.get_prepared_table(parameters)
    inputs = source.get_input_names(parameters)
    target, is_polynomial = source.get_target_name(parameters), source.is_polynomial(parameters)
    dropped_count, sampled_count = len(table) - prepared.complete_rows, len(prepared.y)
    exclusions = source.describe_excluded_columns(parameters)
    dtype_kinds = {name: dtype.kind for name, dtype in table.dtypes.items()}
    categorical_names = [format_code_span(name) for name in compress(inputs, prepared.categorical)]
    date_names = [format_code_span(name) for name in inputs if dtype_kinds[name] == "M"]
    steps = [
        f"Predicting {format_code_span(target)} from "
        f"{format_list([format_code_span(name) for name in inputs])}."
    ]
    if dropped_count:
        steps += [
            f"Dropped for gaps in those columns: {format_count(dropped_count, 'row')} of "
            f"{len(table):,}."
        ]
    else:
        steps += [f"All {len(table):,} rows are complete in those columns."]
    if sampled_count < prepared.complete_rows:
        steps += [
            f"A random sample of {sampled_count:,} rows is used, which is enough for these curves."
        ]
    if exclusions:
        steps += [
            f"Left out: {format_list(exclusions)}."
            + mark_instruction("columns", " To use one anyway, add it under **From**.")
        ]
    if not source.uses_leave_one_out(parameters):
        steps += [
            f"{_count_training_rows(source, parameters)[1]} rows are for training, and others "
            "held out."
        ]
    if categorical_names:
        steps += [
            f"Each category of {format_list(categorical_names)} becomes a yes-or-no input, up to "
            f"the {MAX_CATEGORIES} commonest in a column."
        ]
    if date_names:
        steps += [f"Dates in {format_list(date_names)} become numbers, in years."]
    steps += [SCALING_NOTE if is_polynomial else STANDARDISATION_NOTE]
    return "\n".join(f"- {step}" for step in steps)
