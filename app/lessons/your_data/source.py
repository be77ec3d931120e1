"""Wrap a sample table or an upload, and build the lesson whose parameters select its columns."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np
import pandas as pd

import core
from app.charts import Axis
from app.lessons.common.descent_analysis import analyse_descent
from app.lessons.common.parameters import (
    DEGREE_PREVIEW,
    LOG_WIDTH,
    REFIT_PREVIEWS,
    WIDTH,
    select_preview_widths,
)
from app.lessons.common.polynomial_analysis import fit_and_judge
from app.lessons.common.reference.least_squares import fit_least_squares
from app.lessons.common.table_source import FINGERPRINT
from app.state import (
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_stop_sampler,
    restrict_parameters,
)
from core import TableSettings
from core.data.samples import CREDITS
from core.data.table_split import count_training_rows, make_earlier_rows_mask
from core.escaping import format_code_span, format_list, truncate_text
from core.experiments.table_polynomial import estimate_table_polynomial_seconds, uses_leave_one_out
from core.experiments.tabular import estimate_table_seconds, predict_held_out_rows
from core.fields import Setting, get_declared_settings
from core.parameter_types import Choice, IntegerSpanList, ListOf, ParameterType
from core.tables.column_selection import (
    ROW_NUMBER_REASON,
    find_unsuitable_columns,
    get_class_labels,
    get_exclusion_reason,
    is_boolean_text,
    is_text,
    is_valid_target,
)
from core.tables.diagnostics import Ambiguity
from core.tables.errors import TableError
from core.tables.layout import ParseResult
from core.tables.preprocessing import MAX_MATRIX_ELEMENTS, MAX_SAMPLED_ROWS, Prepared
from core.work.cache import LRUCache

from . import reference
from .analysis import MultiInputResult, SingleInputResult, Target
from .definition import PARSE_PARAMETERS, TABLE_SPECIFIC_KEYS, YOUR_DATA

SAMPLE_TARGETS = {"penguins": "body_mass_g", "auto": "mpg", "concrete": "compressive_strength"}
UPLOAD_CACHE_BYTES = 8 * 2**20

COLUMN_DISPLAY_NAMES = {"mpg": "miles per gallon", "rownames": "row number"}


def _format_column_name(column: str) -> str:
    """Return a sample column's display name: body_mass_g becomes "Body mass (g)"."""
    words = re.sub(r"_(g|mm)$", r" (\1)", column).replace("_", " ")
    return COLUMN_DISPLAY_NAMES.get(column, words).capitalize()


def _exclude_target(parameters: ParameterValues) -> tuple[ParameterType, tuple[str, ...]]:
    """Return the type and the value of `columns`, without the column selected by `predict`."""
    parameter_type = parameters.lesson.parameters["columns"].kind
    assert isinstance(parameter_type, ListOf) and isinstance(parameter_type.item_type, Choice)
    labels, inputs = dict(parameter_type.item_type.labels), dict.fromkeys(parameters["columns"])
    for mapping in (labels, inputs):
        mapping.pop(parameters["predict"], None)
    item_type = replace(parameter_type.item_type, labels=labels)
    return replace(parameter_type, item_type=item_type), tuple(inputs)


def _restore_percentages(parse_result: ParseResult) -> pd.DataFrame:
    """Return the table with percentages scaled back (41.5% is 41.5), and % in their names."""
    table = parse_result.table.copy(deep=False)
    percentages = [
        name
        for name, value_format in parse_result.column_formats.items()
        if value_format == "percentage"
    ]
    for name in percentages:
        table[name] = (100 * table[name]).round(12)
    unmarked = [n for n in percentages if "%" not in n and f"{n} (%)" not in table]
    return table.rename(columns={name: f"{name} (%)" for name in unmarked})


def filter_query_by_fingerprint(fingerprint: int, query: Mapping[str, str]) -> Mapping[str, str]:
    """Remove `TABLE_SPECIFIC_KEYS` from `query` if it has another file's fingerprint."""
    if not fingerprint or query.get(FINGERPRINT.name, str(fingerprint)) == str(fingerprint):
        return query
    return {name: text for name, text in query.items() if name not in TABLE_SPECIFIC_KEYS}


class Source:
    """A table, and the variant of `YOUR_DATA` that fits models to it.

    `key` is the value of the `table` parameter. `content` is a sample's DataFrame or an upload's
    `ParseResult`. `fingerprint` is an upload's checksum, or 0 for a sample.
    """

    def __init__(self, key: str, content: pd.DataFrame | ParseResult, fingerprint: int = 0) -> None:
        self.fingerprint = fingerprint
        target, self.credit = SAMPLE_TARGETS.get(key, ""), CREDITS.get(key, "")
        # An upload's columns are keyed by number, so that none of its text appears in a URL.
        if isinstance(content, ParseResult):
            table = _restore_percentages(content)
            self.parse_result: ParseResult | None = replace(content, table=table)
            self.column_names = {
                str(column_number): name for column_number, name in enumerate(table.columns, 1)
            }
        else:
            self.parse_result = None
            self.column_names = {column: _format_column_name(column) for column in content.columns}
            table, target = content.rename(columns=self.column_names), self.column_names[target]
        self.key, self.table, self.exclusion_reasons = key, table, find_unsuitable_columns(table)
        keys = {name: key for key, name in self.column_names.items()}
        self.target_names = {
            keys[str(name)]: str(name) for name, column in table.items() if is_valid_target(column)
        }
        default_inputs = tuple(
            key for name, key in keys.items() if name not in self.exclusion_reasons
        )
        self._prepare = lru_cache(4)(lambda name, inputs: core.prepare_table(table, name, inputs))
        self.find_most_correlated_input = lru_cache(4)(
            partial(_find_most_correlated_input, table, keys, self.exclusion_reasons)
        )
        # Lessons that other pages build on this table.
        self.derived_lessons: dict[str, Lesson] = {}
        columns_type = IntegerSpanList if self.parse_result else ListOf
        self.lesson = replace(
            YOUR_DATA,
            view_parameters=(
                *YOUR_DATA.view_parameters,
                Setting(
                    "predict",
                    "Predict",
                    keys[target or self._infer_default_target()],
                    Choice(self.target_names, escape_labels=True),
                    "What the model tries to predict: a number, or one of two classes as 0 or 1. "
                    "More classes have no order, so a fitted curve can't stand for them.",
                ),
                Parameter(
                    "columns",
                    "From",
                    default_inputs,
                    columns_type(Choice(self.column_names, escape_labels=True), 0, len(keys)),
                    "The inputs. With a single number, the model is a polynomial that you can see.",
                    narrow_type=_exclude_target,
                ),
                *self._make_model_parameters(),
                *(PARSE_PARAMETERS if self.parse_result else ()),
            ),
            defaults={"table": key},
            slider_previews=(
                *REFIT_PREVIEWS,
                DEGREE_PREVIEW,
                SliderPreview("points", make_stop_sampler("points")),
                SliderPreview("width", self._get_preview_widths, has_play_button=True),
            ),
            compute_result=self._compute_result,
            make_table=lambda result: result.make_table(),
            reference_script=ReferenceScript(
                reference.compute_table_rows,
                (fit_least_squares, reference.make_fourier_features),
                self._get_script_data,
            ),
            estimate_seconds=self._estimate_seconds,
            is_pin_comparable=self._is_comparable,
            private_cache=LRUCache(UPLOAD_CACHE_BYTES) if self.parse_result else None,
            filter_query=partial(filter_query_by_fingerprint, fingerprint),
            correct_after_action=self._normalize_parameters,
        )

    def _normalize_parameters(
        self, previous: ParameterValues, updated: ParameterValues
    ) -> ParameterValues:
        """Add the file's fingerprint, and clear `latest` if the inputs change to undated ones."""
        if updated.values.get("latest") and previous.lesson is updated.lesson:
            has_same_inputs = self.get_input_names(previous) == self.get_input_names(updated)
            updated = updated.replace(latest=has_same_inputs or self.has_date_input(updated))
        return updated.replace(fingerprint=self.fingerprint) if self.fingerprint else updated

    def _infer_default_target(self) -> str:
        """Return the last numeric or boolean column that is not excluded or a row number."""
        if not self.target_names:
            raise TableError("No numeric column varies, so there is nothing to predict.")
        for name in reversed(self.target_names.values()):
            column = self.table[name]
            is_calendar_unit = self.make_axis(name).value_format in ("month", "day")
            is_plausible = (is_boolean_text(column) or not is_text(column)) and not is_calendar_unit
            if (
                is_plausible
                and name not in self.exclusion_reasons
                and get_exclusion_reason(self.table, column) != ROW_NUMBER_REASON
            ):
                return name
        return list(self.target_names.values())[-1]

    @property
    def unresolved_ambiguity(self) -> Ambiguity | None:
        """The first ambiguity that the user must resolve before any model is fitted, or None."""
        ambiguities = self.parse_result.ambiguities if self.parse_result else []
        return next((item for item in ambiguities if item.resolved_value is None), None)

    def get_target_name(self, parameters: ParameterValues) -> str:
        return self.column_names[parameters["predict"]]

    def get_input_names(self, parameters: ParameterValues) -> tuple[str, ...]:
        """Return the selected inputs in table order, which is independent of selection order."""
        selected_keys = set(parameters["columns"]) - {parameters["predict"]}
        return tuple(name for key, name in self.column_names.items() if key in selected_keys)

    def is_polynomial(self, parameters: ParameterValues) -> bool:
        inputs = self.get_input_names(parameters)
        return len(inputs) == 1 and not is_text(self.table[inputs[0]])

    def get_prepared_table(self, parameters: ParameterValues) -> Prepared:
        prepared: Prepared = self._prepare(
            self.get_target_name(parameters), self.get_input_names(parameters)
        )
        return prepared

    def count_training_rows(self, parameters: ParameterValues, requested_count: int) -> int:
        """Return `requested_count`, limited to the number of rows available for training."""
        table = self.get_prepared_table(parameters)
        if parameters["latest"] and table.is_one_number:
            return min(requested_count, int(make_earlier_rows_mask(table).sum()))
        return count_training_rows(table, requested_count)

    def uses_leave_one_out(self, parameters: ParameterValues) -> bool:
        table = self.get_prepared_table(parameters)
        return (
            uses_leave_one_out(table, parameters.settings)
            if table.is_one_number
            else table.is_small
        )

    def make_x_axis(self, parameters: ParameterValues) -> Axis:
        (name,) = self.get_input_names(parameters)
        return self.make_axis(name)

    def make_axis(self, name: str) -> Axis:
        """Return an axis that displays column `name` in its original format."""
        value_format = self.parse_result.column_formats.get(name, "") if self.parse_result else ""
        value_format = "date" if self.table[name].dtype.kind == "M" else value_format
        return Axis(
            truncate_text(name, 40),
            value_format="" if value_format == "percentage" else value_format,
        )

    def has_date_input(self, parameters: ParameterValues) -> bool:
        return any(
            self.table[name].dtype.kind == "M" or name.lower() == "year"
            for name in self.get_input_names(parameters)
        )

    def describe_forecasting(self, parameters: ParameterValues) -> str:
        if parameters["latest"] and self.is_polynomial(parameters):
            if self.has_date_input(parameters):
                return "**The latest rows are held out,** so this tests a forecast."
            return "**The rows with the largest input are held out.** That input isn't a date."
        if not self.has_date_input(parameters):
            return ""
        return (
            "**This is no forecast.** The held-out rows lie among the others in time, so they "
            "test filling in gaps. Predicting later dates is harder."
        )

    def _make_model_parameters(self) -> list[Parameter]:
        """Return the model parameters, each active only for the model and split that use it."""
        fields, is_polynomial = get_declared_settings(TableSettings), self.is_polynomial

        def uses_split(parameters: ParameterValues) -> bool:
            is_invalid = bool(self.get_validation_error(parameters))
            return is_invalid or not self.uses_leave_one_out(parameters)

        feature_fields = (fields[name] for name in ("max_width", "frequency", "trials", "ripple"))
        return [
            *restrict_parameters(is_polynomial, fields["degree"], fields["max_degree"]),
            *restrict_parameters(
                lambda values: not is_polynomial(values), *feature_fields, WIDTH, LOG_WIDTH
            ),
            adapt_parameter(
                fields["points"],
                is_active=lambda values: is_polynomial(values) and uses_split(values),
            ),
            adapt_parameter(
                fields["n_train"],
                is_active=lambda values: not is_polynomial(values) and uses_split(values),
            ),
            adapt_parameter(
                fields["seed"],
                is_active=lambda values: not is_polynomial(values) or uses_split(values),
            ),
            adapt_parameter(
                fields["every_row"],
                is_active=lambda values: (
                    is_polynomial(values)
                    and not values["latest"]
                    and (uses_split(values) or not self.get_prepared_table(values).is_small)
                ),
            ),
            adapt_parameter(
                fields["latest"],
                is_active=lambda values: (
                    is_polynomial(values) and (values["latest"] or self.has_date_input(values))
                ),
            ),
        ]

    def _get_preview_widths(self, parameters: ParameterValues) -> list[int]:
        return select_preview_widths(
            self.count_training_rows(parameters, parameters["n_train"]), parameters["max_width"], 20
        )

    def _compute_result(
        self, parameters: ParameterValues[TableSettings]
    ) -> SingleInputResult | MultiInputResult:
        table, name = self.get_prepared_table(parameters), self.get_target_name(parameters)
        class_labels = (
            get_class_labels(self.table[name]) if is_text(self.table[name]) else ["0", "1"]
        )
        target = Target(
            self.make_axis(name), name, table, class_labels if table.is_yes_or_no else None
        )
        if self.is_polynomial(parameters):
            fits = fit_and_judge(parameters, partial(core.table_polynomial, table))
            return SingleInputResult(fits, self.make_x_axis(parameters), target)
        descent = core.table_descent(table, parameters.settings)
        rows = predict_held_out_rows(
            table, parameters.settings, descent.curves, parameters.get_effective_value("width")
        )
        return MultiInputResult(parameters, descent, analyse_descent(descent.curves), rows, target)

    def _get_script_data(self, parameters: ParameterValues) -> dict[str, object]:
        """Return the data to embed in the reference script, which has no file to read."""
        table = self.get_prepared_table(parameters)
        rows = np.column_stack([table.y, table.x])
        return {
            "categorical": table.categorical.tolist(),
            "rows": rows.tolist(),
            "credit": self.credit,
        }

    def describe_excluded_columns(self, parameters: ParameterValues) -> list[str]:
        used_names = {*self.get_input_names(parameters), self.get_target_name(parameters)}
        return [
            f"{format_code_span(str(name))} ({reason})"
            for name, reason in self.exclusion_reasons.items()
            if name not in used_names
        ]

    def get_validation_error(self, parameters: ParameterValues) -> str:
        """Return why the selected columns can't be fitted, or "" if they can."""
        try:
            table = self.get_prepared_table(parameters)
        except TableError as error:
            exclusions = (
                []
                if self.get_input_names(parameters)
                else self.describe_excluded_columns(parameters)
            )
            return f"{error} Left out: {format_list(exclusions)}." if exclusions else str(error)
        input_count, row_count, width = table.encoded_inputs, len(table.y), parameters["max_width"]
        if input_count * max(row_count, width) <= MAX_MATRIX_ELEMENTS:
            return ""
        size = f"{row_count:,} rows" if row_count >= width else f"{width:,} features"
        return (
            f"These columns make {input_count:,} inputs, counting each category as one, and with "
            f"{size} there is memory for {MAX_MATRIX_ELEMENTS // max(row_count, width):,}. Choose "
            "fewer under **From**"
            + ("." if row_count >= width else ", or lower **Most features**.")
        )

    def _estimate_seconds(self, parameters: ParameterValues[TableSettings]) -> float:
        if self.get_validation_error(parameters):
            return 0
        table = self.get_prepared_table(parameters)
        if table.is_one_number:
            # The result includes a fit for each named ridge.
            return 5 * estimate_table_polynomial_seconds(table, parameters.settings)
        return estimate_table_seconds(table, parameters.settings)

    def _is_comparable(self, current: ParameterValues, previous: ParameterValues) -> bool:
        """Return whether the results of `current` and `previous` can share axes."""
        has_polynomial = self.is_polynomial(current) or self.is_polynomial(previous)
        has_same_inputs = self.get_input_names(current) == self.get_input_names(previous)
        has_same_x_axis = not has_polynomial or has_same_inputs
        return (
            current["predict"] == previous["predict"]
            and has_same_x_axis
            and not self.get_validation_error(previous)
        )


def _find_most_correlated_input(
    table: pd.DataFrame, keys: dict[str, str], exclusion_reasons: dict[Hashable, str], target: str
) -> str | None:
    """Return the key of the suitable numeric column with the highest |correlation| to `target`."""
    numbers = table.head(MAX_SAMPLED_ROWS).iloc[:, :200].select_dtypes("number")
    others = numbers.drop(columns=[target, *exclusion_reasons], errors="ignore")
    if is_text(table[target]) or others.columns.empty:
        return None
    correlations = (
        others.join(table[target].head(MAX_SAMPLED_ROWS)).corr()[target][:-1].abs().dropna()
    )
    return keys[str(correlations.idxmax())] if len(correlations) else None


@cache
def get_sample_sources() -> list[Source]:
    return [Source(key, core.sample_table(key)) for key in SAMPLE_TARGETS]
