"""The homework on double descent."""

from dataclasses import replace

import core
from app.classroom.supplied_plans import make_restricted_state
from app.lessons.common.descent_analysis import analyse_descent
from app.lessons.double_descent import captions
from app.lessons.double_descent.definition import DOUBLE_DESCENT
from app.state import PageState
from core import DescentSettings
from core.experiments.extrema import CurvePoint
from core.homework import get_alternative_noise_levels, get_alternative_train_size

from .models import (
    AnswerKey,
    Homework,
    NumericAnswer,
    Task,
    make_approximate_answer,
    make_exact_answer,
)


def make_tasks(settings: DescentSettings) -> list[Task]:
    """Return the questions. Each number requires other settings than the link's initial ones."""
    train_size = get_alternative_train_size(settings)
    low_noise, high_noise = get_alternative_noise_levels(settings)
    return [
        Task(
            f"Predict where the peak will be with {train_size} examples. Then set Training "
            f"examples to {train_size}. At which width is the peak? Explain why it is there.",
            "It is at or near the interpolation threshold, with one weight for each example. There "
            "the model has only one way to fit them all, however wild that is.",
        ),
        Task(
            f"What is the widest model's test error with {train_size} examples? Compare it with "
            "the peak, and explain how a model with more weights can do better.",
            "A wide model has many perfect fits to choose from, and takes the one with the "
            "smallest weights.",
        ),
        Task(
            "Press Reset. Predict whether the widest model or a small one wins at a Label noise "
            f"of {high_noise:g}. Then try it. What is the widest model's test error, and who wins?",
            "Any prediction counts. Without regularisation, a wide model fits every label's noise "
            "exactly, while a small one averages it out.",
        ),
        Task(
            f"Predict what happens to the peak at a Label noise of {low_noise:g}. Then try it. How "
            "high is the peak? Is label noise its only cause?",
            "It needn't be: the part of the pattern that the features can't express shakes the fit "
            "as noise does.",
        ),
        Task(
            "A friend says that more weights always mean more overfitting. Answer them, using two "
            "of your own numbers.",
            "Test error is worst near the threshold, and falls again past it. That doesn't make "
            "the widest model the best one at every noise level.",
        ),
    ]


def solve_homework(settings: DescentSettings, seed: int) -> tuple[PageState, AnswerKey]:
    student_settings = replace(settings, seed=seed)
    curves = core.descent_curves(student_settings)
    train_size = get_alternative_train_size(student_settings)
    resized = analyse_descent(core.descent_curves(replace(student_settings, n_train=train_size)))
    low_noise, high_noise = (
        analyse_descent(curves.with_noise(noise))
        for noise in get_alternative_noise_levels(student_settings)
    )
    answers: AnswerKey = {
        "1. Width of the peak": make_exact_answer(resized.peak.x if resized.peak else None),
        "2. Widest model's test error": _make_error_answer(resized.widest),
        "3. Widest model's test error": _make_error_answer(high_noise.widest),
        "3. Winner": captions.describe_winner(high_noise),
        "4. Height of the peak": _make_error_answer(low_noise.peak),
    }
    parameters = DOUBLE_DESCENT.make_parameters(**vars(student_settings))
    return make_restricted_state(parameters, "n_train", "noise", homework=True), answers


def _make_error_answer(point: CurvePoint | None) -> NumericAnswer:
    return make_approximate_answer(point.value if point else None)


DESCENT_HOMEWORK = Homework("double_descent", make_tasks, solve_homework)
