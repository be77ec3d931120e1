"""Define the bias and variance lesson: its parameters and figures."""

from dataclasses import replace

from app.lessons.common.parameters import DEGREE_PREVIEW, NOISE_PREVIEW, RIDGE_PREVIEW
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    make_stop_sampler,
)
from core import PolynomialSettings
from core.experiments.bias_variance import SAMPLE_COUNT
from core.parameter_types import Choice, Range

from . import analysis, captions, figures, reference

SWEEP_PARAMETER = Parameter(
    "along",
    "Lower chart",
    "degree",
    Choice({"degree": "By degree", "ridge": "By penalty"}),
    "What makes the curve stiffer or more flexible along the lower chart.",
    is_tab=True,
)
SAMPLES_PARAMETER = Parameter(
    "samples",
    "Samples drawn",
    8,
    Range(1, SAMPLE_COUNT),
    "Each has the same x values, with new noise.",
    display_only=True,
)


def get_next_sample_count(parameters: ParameterValues[PolynomialSettings]) -> int:
    return int(parameters["samples"] % SAMPLE_COUNT + 1)


def _is_cheap_to_preview(parameters: ParameterValues[PolynomialSettings]) -> bool:
    """Return False for the ridge sweep, where each frame needs a fit per ridge strength."""
    return bool(parameters["along"] == "degree")


BIAS_AND_VARIANCE = Lesson(
    "bias_and_variance",
    "Bias and variance",
    "Why does a flexible curve miss?",
    "Fit many samples, and see two ways to be wrong.",
    PolynomialSettings,
    main_controls=lambda parameters: tuple(
        dict.fromkeys([parameters["along"], "degree", "samples", "n_train", "ridge"])
    ),
    view_parameters=(SWEEP_PARAMETER, SAMPLES_PARAMETER),
    slider_previews=(
        replace(
            DEGREE_PREVIEW,
            list_values=lambda parameters: (
                make_stop_sampler("degree")(parameters)
                if _is_cheap_to_preview(parameters)
                else range(16)
            ),
        ),
        SliderPreview("samples", make_stop_sampler("samples"), has_play_button=True),
        RIDGE_PREVIEW,
        SliderPreview("n_train", make_stop_sampler("n_train", 10), is_active=_is_cheap_to_preview),
        NOISE_PREVIEW,
    ),
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "fits_and_parts", figures.make_decomposition_figure, captions.make_metrics
        ),
    ),
    make_captions=captions.make_captions,
    make_question=captions.make_question,
    make_question_figure=figures.make_points_figure,
    make_table=analysis.Result.make_table,
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(reference.decompose_error,),
        make_extra_settings=lambda _: {"ridges": analysis.RIDGES},
    ),
    equations_markdown=captions.MATHS,
)
