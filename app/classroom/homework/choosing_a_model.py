"""The homework on choosing a model. The seed also selects the target function and `n_train`."""

from dataclasses import replace

from app.classroom.supplied_plans import make_restricted_state
from app.lessons.choosing_a_model import analysis
from app.lessons.choosing_a_model.dataset import ChoosingSettings
from app.lessons.choosing_a_model.definition import CHOOSING
from app.state import PageState

from .models import AnswerKey, Homework, Task, make_approximate_answer, make_exact_answer

TARGETS, TRAIN_SIZES = ("sine", "linear", "step", "bump"), (30, 40, 60)
TASKS = [
    Task(
        "Under Folds, look at the points and predict how many bends a good curve needs. Then move "
        "Degree to the lowest cross-validation error. Which degree is that, and what is its error?",
        "Any prediction counts. A curve of degree d has up to d − 1 bends.",
    ),
    Task(
        "Under Sealed test, predict which degree has the lowest training error, and then find it "
        "on the chart. Explain why that is no way to choose a degree.",
        "Training error never rises with the degree, so it picks the highest one whatever the "
        "pattern is. It can't tell a degree that helps from one that only fits the noise.",
    ),
    Task(
        "Set Degree to your answer to question 1, predict its test error, and commit. What is its "
        "test error? Explain why it differs from the cross-validation error.",
        "They are measured on different points, and your own few points may be easier or harder "
        "than most. The answer is for the first commit: after Reset the test points are new.",
    ),
    Task(
        "Under 200 models, set Models tried to 1, and predict what the two errors will do as more "
        "are tried. Then go to 200. What are they now? Explain the gap.",
        "With one model they are equal. The winner of a search is partly lucky on the validation "
        "points, and new points don't share that luck.",
    ),
    Task(
        "A friend tries 200 models, and reports the winner's validation error. What should they do "
        "instead?",
        "Score the winner once, on a test set that played no part in choosing it, and report that.",
    ),
]


def solve_homework(settings: ChoosingSettings, seed: int) -> tuple[PageState, AnswerKey]:
    target, train_size = TARGETS[seed % len(TARGETS)], TRAIN_SIZES[seed % len(TRAIN_SIZES)]
    student_settings = replace(settings, seed=seed, target=target, n_train=train_size)
    result = analysis.compute_result(
        parameters := CHOOSING.make_parameters(**vars(student_settings), degree=0, models=1)
    )
    answers: AnswerKey = {
        "1. Degree": make_exact_answer(result.best_degree),
        "1. Cross-validation error": make_approximate_answer(
            result.cv_scores["mse"][result.best_degree] ** 0.5
        ),
        "2. Degree": make_exact_answer(result.best_training_degree),
        "3. Test error": make_approximate_answer(
            result.full_fit["test_mse"][result.best_degree] ** 0.5
        ),
        "4. Validation error": make_approximate_answer(
            result.search_errors["validation_mse"][-1] ** 0.5
        ),
        "4. Test error": make_approximate_answer(result.search_errors["test_mse"][-1] ** 0.5),
    }
    visible_names = "step", "fold", "degree", "models", "committed"
    return make_restricted_state(parameters, *visible_names, homework=True), answers


CHOOSING_HOMEWORK = Homework("choosing_a_model", lambda _: TASKS, solve_homework)
