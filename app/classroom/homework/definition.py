"""The definition of the Teach page, whose parameters are the homework's settings."""

from dataclasses import replace

from app.lessons.choosing_a_model.dataset import ChoosingSettings
from app.lessons.common.parameters import FEATURE_PARAMETERS
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import Lesson, Parameter, ParameterValues, adapt_parameter, restrict_parameters
from core import DescentSettings
from core.experiments.descent import estimate_descent_seconds
from core.fields import get_declared_settings
from core.homework import get_alternative_train_size
from core.parameter_types import Choice, Range


def _estimate_seconds(parameters: ParameterValues[DescentSettings]) -> float:
    """Estimate the CPU seconds per student: their page, and the questions' second `n_train`."""
    resized = replace(parameters.settings, n_train=get_alternative_train_size(parameters.settings))
    student_parameters = DOUBLE_DESCENT.make_parameters(**vars(parameters.settings))
    return DOUBLE_DESCENT.estimate_seconds(student_parameters) + estimate_descent_seconds(resized)


def _make_hidden_parameters(settings_class: type, *names: str) -> tuple[Parameter, ...]:
    return restrict_parameters(
        lambda _: False, *(get_declared_settings(settings_class)[name] for name in names)
    )


TOPIC = Parameter(
    "topic",
    "Homework on",
    "descent",
    Choice({"choosing": "Choosing a model", "descent": "Double descent"}),
    "Which homework the sheet is for.",
    is_tab=True,
)
TEACH: Lesson = Lesson(
    "teach",
    "Teach",
    "Three classes and their homework, ready to use",
    "Three 50-minute plans, a live room, and homework.",
    DescentSettings,
    main_controls=("n_train", "noise", "trials"),
    view_parameters=(TOPIC, *FEATURE_PARAMETERS, *_make_hidden_parameters(DescentSettings, "seed")),
    shares_settings=False,
    variant_parameter="topic",
    defaults={"trials": 3},
    compute_result=lambda parameters: parameters.settings,
    estimate_seconds=_estimate_seconds,
)
# The ratios in the questions require `noise` > 0.
_NOISE = adapt_parameter(
    get_declared_settings(ChoosingSettings)["noise"], kind=Range(0.05, 1.0, 0.01)
)
TEACH_CHOOSING = replace(
    TEACH,
    settings_class=ChoosingSettings,
    main_controls=("noise", "folds"),
    view_parameters=(
        TOPIC,
        _NOISE,
        *_make_hidden_parameters(ChoosingSettings, "data", "n_train", "target", "seed"),
    ),
    defaults={"topic": "choosing"},
    estimate_seconds=lambda _: 0,
)
