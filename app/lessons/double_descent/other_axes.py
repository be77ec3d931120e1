"""Definition of the other-axes view, which plots test error against measures of complexity."""

from dataclasses import replace
from typing import cast

from app.lessons.common.parameters import FEATURE_PARAMETERS, NOISE_PREVIEW, REFIT_PREVIEWS, WIDTH
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_stop_sampler,
)
from core import DescentSettings
from core.experiments import complexity
from core.experiments.descent import estimate_descent_seconds
from core.parameter_types import Choice, DiscreteRange, ParameterType

from . import other_axes_reference
from .definition import DOUBLE_DESCENT, VIEW
from .other_axes_analysis import MEASURE_LABELS, Result, compute_result
from .other_axes_captions import make_captions, make_metrics, make_question
from .other_axes_figures import make_both_axes_figure


def _snap_width_to_grid(parameters: ParameterValues[DescentSettings]) -> tuple[ParameterType, int]:
    parameter_type = DiscreteRange(
        1,
        parameters["max_width"],
        stops=tuple(complexity.make_effective_width_grid(parameters.settings).tolist()),
    )
    return parameter_type, parameter_type.snap_value(parameters["width"])


def _estimate_seconds(parameters: ParameterValues[DescentSettings]) -> float:
    settings = parameters.settings
    return estimate_descent_seconds(settings) + complexity.estimate_effective_seconds(settings)


OTHER_AXES = replace(
    cast(Lesson[DescentSettings, Result], DOUBLE_DESCENT),
    question="Is double descent an artefact of the x axis?",
    main_controls=("width", "measure", "n_train"),
    view_parameters=(
        *FEATURE_PARAMETERS,
        adapt_parameter(WIDTH, narrow_type=_snap_width_to_grid, display_only=True),
        Parameter(
            "measure",
            "Lower chart's axis",
            "effective",
            Choice(MEASURE_LABELS),
            "Two ways to measure how flexible a fit is.",
            display_only=True,
        ),
        VIEW,
    ),
    defaults={"view": "axis", "width": 30},
    slider_previews=(
        SliderPreview("width", make_stop_sampler("width"), has_play_button=True),
        NOISE_PREVIEW,
        *REFIT_PREVIEWS,
    ),
    compute_result=compute_result,
    figures=(FigureDefinition("both_axes", make_both_axes_figure, make_metrics),),
    make_captions=make_captions,
    make_question=make_question,
    make_table=Result.make_table,
    reference_script=ReferenceScript(
        other_axes_reference.compute_rows,
        excerpt_functions=(other_axes_reference.run_trial,),
        make_extra_settings=lambda parameters: {
            "widths": complexity.make_effective_width_grid(parameters.settings).tolist()
        },
    ),
    estimate_seconds=_estimate_seconds,
)
