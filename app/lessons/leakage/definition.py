"""Define the leakage lesson: its parameters and figures."""

from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_stop_sampler,
    restrict_parameters,
)
from core import LeakageSettings
from core.data.samples import CREDITS, sample_table
from core.experiments.leakage import AMOUNTS
from core.fields import Setting, get_declared_settings
from core.parameter_types import Boolean, DiscreteRange

from . import analysis, captions, figures, reference

_FIELDS = get_declared_settings(LeakageSettings)


def _make_amount_parameter(case: str, label: str, default: int, help: str) -> Parameter:
    parameter_type = DiscreteRange(AMOUNTS[case][0], AMOUNTS[case][-1], stops=AMOUNTS[case])
    return Parameter(
        analysis.AMOUNT_PARAMETERS[case],
        label,
        default,
        parameter_type,
        help,
        is_active=lambda parameters: parameters["case"] == case,
    )


def _make_script_settings(parameters: ParameterValues[LeakageSettings]) -> dict[str, object]:
    settings: dict[str, object] = {"amounts": AMOUNTS[parameters["case"]]}
    if parameters["case"] == "future":
        settings |= {"co2": sample_table("co2").to_numpy().tolist(), "credit": CREDITS["co2"]}
    return settings


LEAKAGE = Lesson(
    "leakage",
    "Leakage",
    "When does the test score lie?",
    "Report a fine score in three careless ways, and then meet the real world.",
    LeakageSettings,
    main_controls=("genes", "visits", "degree", "properly"),
    view_parameters=(
        adapt_parameter(_FIELDS["case"], is_tab=True),
        _make_amount_parameter("peek", "Genes", 2000, "How many genes there are to choose from."),
        _make_amount_parameter(
            "repeats", "Visits per patient", 5, "How often each patient is measured."
        ),
        _make_amount_parameter("future", "Degree", 6, "How bendy the curve may be."),
        Setting(
            "properly",
            "Do it properly",
            False,
            Boolean(),
            "Tests the model the way it will be used.",
        ),
        *restrict_parameters(
            lambda parameters: parameters["case"] != "future", _FIELDS["trials"], _FIELDS["seed"]
        ),
    ),
    slider_previews=tuple(
        SliderPreview(name, make_stop_sampler(name), has_play_button=True)
        for name in analysis.AMOUNT_PARAMETERS.values()
    ),
    compute_result=analysis.compute_result,
    figures=(FigureDefinition("picture", figures.make_case_figure, captions.make_metrics),),
    make_captions=captions.make_captions,
    make_question=captions.make_question,
    make_question_figure=figures.make_question_figure,
    make_table=lambda result: result.table,
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(reference.select_genes, reference.score_gene_selection),
        make_extra_settings=_make_script_settings,
    ),
    equations_markdown=captions.MATHS,
)
