"""Define the polynomial overfitting lesson: its parameters, figures and activities."""

from dataclasses import replace

from app.lessons.common import polynomial_captions
from app.lessons.common.parameters import DEGREE_PREVIEW, NOISE_PREVIEW, RIDGE_PREVIEW
from app.lessons.common.reference.least_squares import fit_least_squares
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    make_display_switch,
    make_stop_sampler,
    restrict_parameters,
)
from core import PolynomialSettings
from core.edits import EditList, add_edit
from core.fields import get_declared_settings
from core.parameter_types import Choice, Range

from . import analysis, captions, figures, reference
from .class_curves import CLASS_CURVES
from .leaderboard import LEADERBOARD


def _has_curve(parameters: ParameterValues[PolynomialSettings]) -> bool:
    return bool(parameters["show"] != "points")


SHOW_OTHER_SAMPLES = make_display_switch(
    "others",
    "Fits to other samples",
    "The same degree, fitted to the same x values with new noise. It shows how much the curve owes "
    "to luck.",
    is_active=_has_curve,
)
SHOW_RESIDUALS = make_display_switch(
    "sticks", "Show each miss", "A stick from each point to the curve.", is_active=_has_curve
)


def _has_validation_points(parameters: ParameterValues[PolynomialSettings]) -> bool:
    return parameters["show"] in ("new", "errors")


VALIDATION_COUNT = Parameter(
    "n_validation",
    "Validation points",
    60,
    Range(5, 60, 5),
    "How many new points the curve is judged on. With few, luck counts for more.",
    is_active=_has_validation_points,
)
SHOW_TRUE_FUNCTION = replace(
    make_display_switch(
        "truth",
        "Show the true pattern",
        "Real data never shows you this.",
        is_active=_has_validation_points,
    ),
    default=True,
)
EDITS = Parameter(
    "edits",
    "Edited points",
    (),
    EditList(),
    "Points that were moved, added or removed.",
    role="points",
    scope="sample",
    apply_edit=lambda parameters, *action: add_edit(
        parameters["edits"], parameters["n_train"], *action
    ),
)
STEP = Parameter(
    "show",
    "Show",
    "errors",
    Choice(analysis.STEPS),
    "Brings in the lesson's pieces one at a time.",
    role="step",
    prelude_step="points",
    display_only=True,
)
MAIN_PARAMETERS_BY_STEP = {
    "points": ("noise",),
    "curve": ("degree",),
    "new": ("degree", "sticks"),
    "errors": ("degree", "n_train", "ridge", "sticks", "others"),
}
CURVE_FIELDS = [
    get_declared_settings(PolynomialSettings)[name]
    for name in ("degree", "ridge", "max_degree", "basis")
]

POLYNOMIAL = Lesson(
    "polynomial_overfitting",
    "Polynomial overfitting",
    "Is a more flexible curve a better one?",
    "Bend a curve through some points, and test it on new ones.",
    PolynomialSettings,
    main_controls=lambda parameters: ("show", *MAIN_PARAMETERS_BY_STEP[parameters["show"]]),
    view_parameters=(
        *restrict_parameters(_has_curve, *CURVE_FIELDS),
        VALIDATION_COUNT,
        SHOW_TRUE_FUNCTION,
        SHOW_OTHER_SAMPLES,
        SHOW_RESIDUALS,
        EDITS,
        STEP,
    ),
    slider_previews=(
        DEGREE_PREVIEW,
        RIDGE_PREVIEW,
        SliderPreview("n_train", make_stop_sampler("n_train")),
        NOISE_PREVIEW,
    ),
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "fit_and_errors", figures.make_fit_and_errors_figure, polynomial_captions.make_metrics
        ),
        FigureDefinition(
            "weights",
            figures.make_weights_figure,
            captions.make_weight_table,
            is_available=lambda result: result.parameters["show"] == "errors",
        ),
    ),
    make_captions=captions.make_captions,
    make_question=captions.make_question,
    make_question_figure=figures.make_points_figure,
    make_table=lambda result: result.fits.by_degree,
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(fit_least_squares, reference.compute_rows),
        make_extra_settings=lambda parameters: {"edits": list(map(tuple, parameters["edits"]))},
    ),
    activities={"curves": CLASS_CURVES, "leaderboard": LEADERBOARD},
    equations_markdown=captions.MATHS,
)
