"""Definition of the double-descent lesson. `one_input` and `other_axes` define its variants."""

from app.lessons.common import descent_captions, descent_figures
from app.lessons.common.parameters import (
    FEATURE_PARAMETERS,
    LOG_WIDTH,
    NOISE_PREVIEW,
    REFIT_PREVIEWS,
    WIDTH,
    WIDTH_PREVIEW,
)
from app.lessons.common.reference import width_errors
from app.lessons.common.reference.least_squares import fit_least_squares
from app.state import (
    FigureDefinition,
    Lesson,
    Parameter,
    ReferenceScript,
    adapt_parameter,
    make_display_switch,
)
from core import DescentSettings
from core.experiments.descent import estimate_descent_seconds
from core.experiments.slice import estimate_slice_seconds
from core.parameter_types import Choice

from . import analysis, captions, figures, reference

VIEW = Parameter(
    "view",
    "View",
    "experiment",
    Choice({"experiment": "The experiment", "curve": "See it as a curve", "axis": "Another axis"}),
    "Many repetitions on several inputs, one fit that can be seen, or the errors on another axis.",
    is_tab=True,
)


DOUBLE_DESCENT = Lesson(
    "double_descent",
    "Double descent",
    "Can a model with more weights than examples beat its smaller versions?",
    "Keep growing a model, past the point where it fits every example.",
    DescentSettings,
    main_controls=("n_train", "noise", "frequency"),
    view_parameters=(
        *FEATURE_PARAMETERS,
        adapt_parameter(WIDTH, figure_id="prediction"),
        make_display_switch(
            "show_trials",
            "Single repetitions",
            "Draws each repetition's test error as a faint line.",
        ),
        make_display_switch(
            "show_mean", "Mean beside the median", "The mean is pulled up by the worst repetitions."
        ),
        make_display_switch(
            "show_weights",
            "Size of the weights",
            "Adds a chart of how large the weights are at each width.",
        ),
        LOG_WIDTH,
        VIEW,
    ),
    variant_parameter="view",
    slider_previews=(NOISE_PREVIEW, WIDTH_PREVIEW, *REFIT_PREVIEWS),
    initial_query={"view": "curve"},
    equations_markdown=captions.MATHS,
    compute_result=analysis.compute_result,
    figures=(
        FigureDefinition(
            "errors",
            figures.make_errors_figure,
            lambda result: descent_captions.make_metrics(result.analysis),
        ),
        FigureDefinition("prediction", figures.make_prediction_figure),
    ),
    make_captions=captions.make_captions,
    make_question=lambda result: captions.make_question(result.analysis),
    make_question_figure=descent_figures.make_examples_figure,
    make_table=analysis.Result.make_table,
    reference_script=ReferenceScript(
        reference.compute_rows, excerpt_functions=(fit_least_squares, width_errors.run_trial)
    ),
    estimate_seconds=lambda parameters: (
        estimate_descent_seconds(parameters.settings)
        + estimate_slice_seconds(parameters.settings, parameters.get_effective_value("width"))
    ),
)
