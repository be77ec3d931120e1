"""Definition of the singular-values lesson."""

from app.lessons.common import descent_figures
from app.lessons.common.parameters import (
    FEATURE_PARAMETERS,
    LOG_WIDTH,
    NOISE_PREVIEW,
    REFIT_PREVIEWS,
    WIDTH,
    WIDTH_PREVIEW,
)
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_display_switch,
)
from core import DescentSettings
from core.experiments.ablations import SWITCHES, estimate_ablation_seconds
from core.experiments.descent import estimate_descent_seconds
from core.experiments.singular import estimate_spectra_seconds, make_width_grid
from core.parameter_types import LogRange, Range

from . import analysis, captions, figures, nudge, reference

TRUNCATION_ABLATION, EXACT_LABELS_ABLATION, TRAINING_INPUTS_ABLATION = (
    make_display_switch(name, SWITCHES.labels[name], help_text, figure_id="switches")
    for name, help_text in {
        "weak": "The fit leaves out every direction whose singular value is below the cutoff.",
        "exact": "No label noise, and a true function that the first few features express exactly.",
        "seen": "The model is tested where it was trained, on labels with fresh noise.",
    }.items()
)
CUTOFF = Parameter(
    "cutoff",
    "Cutoff, as a share of the largest",
    0.01,
    LogRange(-4, 0),
    "Singular values below this share of the largest are ignored.",
    figure_id="switches",
    is_active=lambda parameters: parameters["weak"],
)
NUDGE = Parameter(
    "nudge",
    "Nudge one label",
    0.0,
    Range(-0.5, 0.5, 0.01),
    "Moves the orange point.",
    figure_id="nudge",
    display_only=True,
)


def _estimate_seconds(parameters: ParameterValues[DescentSettings]) -> float:
    settings = parameters.settings
    ablation_seconds = sum(
        estimate_ablation_seconds(settings, name) for name in SWITCHES.labels if parameters[name]
    )
    return (
        estimate_descent_seconds(settings) + estimate_spectra_seconds(settings) + ablation_seconds
    )


SINGULAR_VALUES = Lesson(
    "singular_values",
    "Singular values",
    "At which width is the fit most fragile?",
    "Nudge one label, and find which model panics.",
    DescentSettings,
    main_controls=("n_train", "noise", "ridge"),
    view_parameters=(
        *FEATURE_PARAMETERS,
        adapt_parameter(WIDTH, figure_id="spectrum"),
        TRUNCATION_ABLATION,
        CUTOFF,
        EXACT_LABELS_ABLATION,
        TRAINING_INPUTS_ABLATION,
        LOG_WIDTH,
        NUDGE,
    ),
    slider_previews=(
        NOISE_PREVIEW,
        WIDTH_PREVIEW,
        SliderPreview("nudge", lambda _: (-0.5, 0, 0.5), interpolate=True, has_play_button=True),
        *REFIT_PREVIEWS,
    ),
    equations_markdown=captions.MATHS,
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "fragility",
            figures.make_sensitivity_figure,
            lambda result: captions.make_metrics(result.analysis),
        ),
        FigureDefinition(
            "nudge", nudge.make_nudge_figure, is_standalone=True, make_question=nudge.make_question
        ),
        FigureDefinition("spectrum", figures.make_spectrum_figure),
        FigureDefinition("switches", figures.make_ablations_figure),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_question(
        result.analysis, result.parameters["noise"], result.parameters["ridge"]
    ),
    make_question_figure=descent_figures.make_examples_figure,
    make_table=analysis.Result.make_table,
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(reference.compute_conditioning,),
        make_extra_settings=lambda parameters: {
            "widths": make_width_grid(parameters["n_train"], parameters["max_width"]).tolist()
        },
    ),
    estimate_seconds=_estimate_seconds,
)
