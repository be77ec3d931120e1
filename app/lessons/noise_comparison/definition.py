"""Definition of the noise-comparison lesson."""

from dataclasses import replace

from app.lessons.common.parameters import (
    FEATURE_PARAMETERS,
    LOG_WIDTH,
    NOISE_PREVIEW,
    REFIT_PREVIEWS,
)
from app.state import FigureDefinition, Lesson, ReferenceScript, restrict_parameters
from core import DescentSettings
from core.experiments.descent import estimate_descent_seconds
from core.fields import Setting, get_declared_settings
from core.parameter_types import ListOf, Range

from . import analysis, captions, figures, reference

LEVELS = Setting(
    "levels",
    "Noise level",
    (0.05, 0.15),
    ListOf(Range(0.0, 1.0, 0.01), 2, 4),
    "How far each label strays from the true pattern. Each level gets a curve.",
)

NOISE_COMPARISON = Lesson(
    "noise_comparison",
    "Noise comparison",
    "What does more noise do to the peak, and away from it?",
    "Give the same examples noisier labels, and see which models suffer.",
    DescentSettings,
    main_controls=("levels", "n_train"),
    view_parameters=(
        *FEATURE_PARAMETERS,
        *restrict_parameters(lambda _: False, get_declared_settings(DescentSettings)["noise"]),
        LEVELS,
        LOG_WIDTH,
    ),
    slider_previews=(replace(NOISE_PREVIEW, name="levels"), *REFIT_PREVIEWS),
    equations_markdown=captions.MATHS,
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition("levels", figures.make_noise_levels_figure, captions.make_metrics_table),
        FigureDefinition("parts", figures.make_decomposition_figure),
        FigureDefinition("noise_map", figures.make_noise_map_figure),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_question(result.analyses),
    make_question_figure=figures.make_labels_figure,
    make_table=analysis.Result.make_table,
    reference_script=ReferenceScript(
        reference.compute_rows, excerpt_functions=(reference.compute_rows,)
    ),
    estimate_seconds=lambda parameters: estimate_descent_seconds(parameters.settings),
)
