"""Definition of the three-fixes lesson, with a variant for each model family."""

from dataclasses import replace
from typing import Any

from app.lessons.common.parameters import (
    FEATURE_PARAMETERS,
    NOISE_PREVIEW,
    REFIT_PREVIEWS,
    RIDGE_PREVIEW,
    WIDTH,
)
from app.lessons.common.reference.least_squares import fit_least_squares
from app.state import (
    Captions,
    FigureDefinition,
    Lesson,
    Parameter,
    ParameterValues,
    ReferenceScript,
    SliderPreview,
    adapt_parameter,
    make_stop_sampler,
)
from core import DescentSettings, PolynomialSettings
from core.experiments.model_family import ModelFamily, make_model_family
from core.fields import Setting, get_declared_settings
from core.parameter_types import Choice, LogRange

from . import reference
from .comparison import make_comparison_fix
from .fix import FixResult, get_errors_figure, make_all_sizes_figure, make_training_data_figure
from .more_data import MORE_DATA
from .regularisation import REGULARISATION
from .stopping import STOPPING

FIXES = {"data": MORE_DATA, "ridge": REGULARISATION, "stop": STOPPING}
FIXES["compare"] = make_comparison_fix(*FIXES.values())

MATHS = r"""
Along a direction with singular value $s$, the plain fit multiplies the labels by $1/s$, which is
huge when $s$ is small. Regularisation of strength $\lambda$ uses $s / (s^2 + n\lambda)$ in its
place. After $t$ steps of gradient descent it is $\big(1 - (1 - s^2/s_1^2)^t\big) / s$, where $s_1$
is the largest. More data changes the smallest $s$ itself: it falls until there are as many examples
as weights, and rises from there on.

That more data can hurt is from Nakkiran and others, *Deep Double Descent*.
"""

FIX = Parameter(
    "fix",
    "Fix",
    "data",
    Choice({name: fix.label for name, fix in FIXES.items()}),
    "Which way to cure overfitting.",
    is_tab=True,
)
MODEL = Parameter(
    "model",
    "Model",
    "features",
    Choice({"features": "Random features", "polynomial": "Polynomial"}),
    "Which model to fix.",
    is_tab=True,
)
STEPS = Setting(
    "steps",
    "Steps of training",
    100.0,
    LogRange(0, 10, is_integer=True),
    "How many small steps of gradient descent are taken before stopping.",
)


def _make_model_family(parameters: ParameterValues) -> ModelFamily:
    return make_model_family(
        parameters.settings,
        parameters.get_effective_value("width") if "width" in parameters.values else None,
    )


def _make_fix_parameters(
    settings_class: type[DescentSettings | PolynomialSettings],
) -> list[Parameter]:
    """Return the parameters in each fix's `parameter_names`, active only under that fix."""
    fields = get_declared_settings(settings_class) | {STEPS.name: STEPS}
    # The upper bound of `ridge` is raised to 10², so that the model can be over-regularised.
    ridge_type = fields["ridge"].kind
    assert isinstance(ridge_type, LogRange)
    fields["ridge"] = replace(fields["ridge"], kind=replace(ridge_type, high=2))
    return [
        adapt_parameter(
            fields[name], is_active=lambda parameters, key=key: parameters["fix"] == key
        )
        for key, fix in FIXES.items()
        for name in fix.parameter_names
        if name in fields
    ]


SHARED_PREVIEWS = (
    NOISE_PREVIEW,
    RIDGE_PREVIEW,
    SliderPreview("steps", make_stop_sampler("steps"), has_play_button=True),
)
FIX_FEATURES: Lesson[Any, FixResult] = Lesson(
    "three_fixes",
    "Three fixes",
    "More data, smaller weights or less training: what cures overfitting?",
    "Cure an overfitted model in three ways, and compare them.",
    DescentSettings,
    main_controls=("ridge", "steps", "n_train", "width"),
    view_parameters=(
        *FEATURE_PARAMETERS,
        FIX,
        MODEL,
        WIDTH,
        *_make_fix_parameters(DescentSettings),
    ),
    variant_parameter="model",
    defaults={"ridge": 1e-4},
    slider_previews=(*REFIT_PREVIEWS[:2], *SHARED_PREVIEWS),
    equations_markdown=MATHS,
    compute_result=lambda parameters: FIXES[parameters["fix"]].compute_result(
        _make_model_family(parameters), parameters
    ),
    figures=(
        FigureDefinition("errors", get_errors_figure, lambda result: result.story.metrics),
        FigureDefinition(
            "every_size",
            make_all_sizes_figure,
            is_available=lambda result: bool(result.make_all_sizes_figure),
        ),
    ),
    make_captions=lambda result: Captions(result.story.paragraphs, result.story.asides),
    make_question=lambda result: result.story.question,
    make_question_figure=make_training_data_figure,
    make_table=lambda result: result.make_table(),
    reference_script=ReferenceScript(
        reference.compute_rows,
        excerpt_functions=(fit_least_squares, reference.fit_gradient_descent),
        make_extra_settings=lambda parameters: vars(
            FIXES[parameters["fix"]].make_grid(_make_model_family(parameters), parameters)
        ),
    ),
    estimate_seconds=lambda parameters: FIXES[parameters["fix"]].estimate_seconds(
        _make_model_family(parameters)
    ),
)
FIX_POLYNOMIAL = replace(
    FIX_FEATURES,
    settings_class=PolynomialSettings,
    main_controls=("ridge", "steps", "n_train", "degree"),
    view_parameters=(FIX, MODEL, *_make_fix_parameters(PolynomialSettings)),
    defaults={"model": "polynomial", "degree": 15, "ridge": 1e-4},
    slider_previews=(
        *SHARED_PREVIEWS,
        SliderPreview("degree", lambda _: (1, 3, 5, 7, 9, 12, 15, 20)),
        SliderPreview("n_train", lambda _: (5, 10, 15, 20, 30, 50, 100, 300)),
    ),
)
