"""Define the variant of the lesson that uses one input column of a table from Your data."""

from dataclasses import dataclass, replace

import numpy as np

from app.lessons.common.table_source import FINGERPRINT, TABLE_CHOICE_TYPE, TableSource
from app.state import Lesson, Parameter, ParameterValues, adapt_parameter, restrict_parameters
from core.fields import copy_field
from core.parameter_types import Choice
from core.tables.column_selection import is_text
from core.tables.preprocessing import Prepared

from . import analysis
from .dataset import MAX_POINT_COUNT, ChoosingSettings, make_dataset
from .definition import CHOOSING, STEPS, make_fold_parameter

DATA_PARAMETER = CHOOSING.parameters["data"]
assert isinstance(DATA_PARAMETER.kind, Choice)
BUILT_IN_DATA_LABELS = DATA_PARAMETER.kind.labels
ONE_INPUT_NEEDED = (
    "This lesson needs one input of numbers or dates. Choose it on **Your data**, or pick other "
    "data above."
)


@dataclass(frozen=True)
class TableChoosingSettings(ChoosingSettings):
    data: str = copy_field(
        ChoosingSettings, "data", kind=Choice({**BUILT_IN_DATA_LABELS, **TABLE_CHOICE_TYPE.labels})
    )


# The placeholder lesson for a URL whose uploaded table is no longer available.
MISSING_TABLE_LESSON: Lesson = replace(
    CHOOSING,
    settings_class=TableChoosingSettings,
    view_parameters=(
        *restrict_parameters(lambda _: False, *CHOOSING.parameters.values()),
        replace(DATA_PARAMETER, kind=Choice({**BUILT_IN_DATA_LABELS, "upload": "Your table"})),
    ),
    defaults={"data": "upload"},
    shares_settings=False,
)


def make_source_parameters(source: TableSource, parameters: ParameterValues) -> ParameterValues:
    """Return the parameters of `source.lesson` that select the same target and input column."""
    return source.lesson.make_parameters(
        predict=parameters["predict"], columns=(parameters["column"],)
    )


def make_table_lesson(source: TableSource) -> Lesson:
    def prepare_table(parameters: ParameterValues) -> Prepared:
        return source.get_prepared_table(make_source_parameters(source, parameters))

    def count_rows(parameters: ParameterValues) -> int:
        is_usable = not source.get_validation_error(make_source_parameters(source, parameters))
        return min(len(prepare_table(parameters).y), MAX_POINT_COUNT) if is_usable else 2

    def compute_result(parameters: ParameterValues) -> analysis.Result:
        axes = (
            source.make_axis(source.column_names[parameters["column"]]),
            source.make_axis(source.get_target_name(parameters)),
        )
        return analysis.precompute_result(
            analysis.Result(parameters, axes, prepare_table(parameters))
        )

    def correct_after_action(
        previous: ParameterValues, updated: ParameterValues
    ) -> ParameterValues:
        resealed: ParameterValues = CHOOSING.correct_after_action(previous, updated)
        return source.lesson.correct_after_action(previous, resealed)

    def make_script_settings(parameters: ParameterValues) -> dict[str, object]:
        points = np.column_stack(make_dataset(parameters.settings, prepare_table(parameters))[:2])
        return {"rows": points.tolist(), "credit": source.credit}

    target_parameter = source.lesson.parameters["predict"]
    steps = {name: STEPS[name] for name in ("folds", "tries")}
    input_names = {
        key: name for key, name in source.column_names.items() if not is_text(source.table[name])
    }
    candidate_keys = [key for key in input_names if key != target_parameter.default]
    default_column = min(
        candidate_keys,
        key=lambda key: input_names[key] in source.exclusion_reasons,
        default=target_parameter.default,
    )
    assert CHOOSING.reference_script
    return replace(
        CHOOSING,
        settings_class=TableChoosingSettings,
        view_parameters=(
            *CHOOSING.view_parameters,  # A later parameter overrides one with the same name.
            replace(CHOOSING.parameters["step"], kind=Choice(steps)),
            replace(
                DATA_PARAMETER, kind=Choice({**BUILT_IN_DATA_LABELS, source.key: "Your table"})
            ),
            make_fold_parameter(count_rows),
            adapt_parameter(target_parameter, scope="data"),
            *([FINGERPRINT] if source.parse_result else []),
            Parameter(
                "column",
                "From",
                default_column,
                Choice(input_names, escape_labels=True),
                "",
                scope="data",
            ),
        ),
        defaults={"data": source.key},
        shares_settings=False,
        compute_result=compute_result,
        reference_script=replace(
            CHOOSING.reference_script, make_extra_settings=make_script_settings
        ),
        is_pin_comparable=lambda current, pinned: all(
            current[name] == pinned[name] for name in ("predict", "column")
        ),
        private_cache=source.lesson.private_cache,
        filter_query=source.lesson.filter_query,
        correct_after_action=correct_after_action,
    )


def get_or_create_table_lesson(source: TableSource) -> Lesson:
    """Return the lesson for `source`. It is cached on `source`, so both are released together."""
    if "folds" not in source.derived_lessons:
        source.derived_lessons["folds"] = make_table_lesson(source)
    return source.derived_lessons["folds"]
