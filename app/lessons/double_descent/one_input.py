"""Definition of the one-input view, which shows the second descent as a fitted curve."""

from dataclasses import replace
from typing import cast

from app.lessons.common.parameters import NOISE_PREVIEW, WIDTH
from app.lessons.common.reference.least_squares import fit_least_squares
from app.state import (
    FigureDefinition,
    Lesson,
    ReferenceScript,
    SliderPreview,
    make_display_switch,
    make_stop_sampler,
)
from core.experiments.one_input import MAX_WIDTH
from core.fields import Setting
from core.parameter_types import Range
from core.settings import OneInputSettings

from . import one_input_reference
from .definition import DOUBLE_DESCENT, VIEW
from .one_input_analysis import Result, compute_result
from .one_input_captions import make_captions, make_metrics, make_question
from .one_input_figures import make_features_figure, make_fit_and_errors_figure, make_points_figure

_WIDTH_STOPS = (*range(1, 26), 30, 40, 50, 70, 100, 150, 200, 300, MAX_WIDTH)
ONE_INPUT = replace(
    cast(Lesson[OneInputSettings, Result], DOUBLE_DESCENT),
    settings_class=OneInputSettings,
    main_controls=("width", "other", "noise"),
    view_parameters=(
        VIEW,
        Setting(
            "width",
            WIDTH.label,
            3,
            Range(1, MAX_WIDTH, stops=_WIDTH_STOPS),
            "How many waves are added up.",
        ),
        make_display_switch(
            "other",
            "Another perfect fit",
            "Past the threshold, many curves pass through every point.",
        ),
    ),
    question="Can a curve with more weights than points beat its smaller versions?",
    defaults={"view": "curve"},
    slider_previews=(
        SliderPreview("width", make_stop_sampler("width", len(_WIDTH_STOPS)), has_play_button=True),
        NOISE_PREVIEW,
        SliderPreview("n_train", make_stop_sampler("n_train")),
    ),
    compute_result=compute_result,
    figures=(
        FigureDefinition("fit_and_errors", make_fit_and_errors_figure, make_metrics),
        FigureDefinition("waves", make_features_figure),
    ),
    make_captions=make_captions,
    make_question=make_question,
    make_question_figure=make_points_figure,
    make_table=lambda result: result.curves.summary(),
    reference_script=ReferenceScript(
        one_input_reference.compute_rows,
        excerpt_functions=(fit_least_squares, one_input_reference.compute_rows),
    ),
    estimate_seconds=lambda _: 0,
)
