"""Captions, metrics and the prediction question for each step of choosing a model."""

from app.formatting import (
    IMPRECISE_LABEL,
    UNKNOWN_LABEL,
    add_detail,
    format_count,
    format_error,
    format_ratio,
    mark_instruction,
)
from app.state import Captions, Question, Story
from core.data.samples import CREDITS
from core.experiments.extrema import TINY_ERROR_RATIO, compare_errors, is_tiny_error

from .analysis import RUN_COUNT, Result, find_mode
from .dataset import TEST_CAR_COUNT
from .search import SAMPLE_COUNT

MATHS = r"""
Cross-validation's MSE is the mean squared miss over all points, each predicted while its fold is
held out. Its standard error is the standard deviation of the $k$ folds' own MSEs, over $\sqrt k$.
The page shows square roots, as the first lesson does, and the CSV has the MSEs.

Leaving one out needs only one fit: point $i$'s miss is $r_i / (1 - h_i)$, where $r_i$ is its miss
in the fit to all points and $h_i$ its leverage. The steps follow chapter 5 of James, Witten, Hastie
and Tibshirani, *An Introduction to Statistical Learning*.
"""
STEP_INTRODUCTIONS = {
    "folds": "No new points? Hide some of yours, called a :orange[fold], and use them as "
    "validation points." + mark_instruction("fold", " Press **Play**."),
    "tries": "Which points get hidden is luck, so the computer tried ten times. Do its "
    ":orange[picks] of the best degree agree?",
    "test": "Some more points are sealed away, as a test set. It opens only once you have "
    "committed to a degree.",
    "many": "Try up to 200 different curves, or models, and keep the one with the lowest "
    "validation error. Can you trust that error?" + mark_instruction("models", " Press **Play**."),
}
ERROR_BARS_NOTE = (
    "Each bar reaches one standard error up and down. The dotted line is at the top of the lowest "
    "error's bar, and taking the first degree under it is called the one-standard-error rule."
)
TEST_ERROR_NOTE = (
    "The later lessons mark a “best” width on test error. That describes a curve, and is no way to "
    "choose a model: a test set that has been used for choosing is no longer a fair test."
)


def format_as_rmse(result: Result, mse: float) -> str:
    """Format the square root of `mse`."""
    return format_error(mse**0.5, result.data.y.std())


def _compare_mse(result: Result, first_mse: float, second_mse: float) -> int:
    """Compare two MSEs as RMSEs, and return -1, 0 or 1. Two negligible errors are equal."""
    return compare_errors(first_mse**0.5, second_mse**0.5, TINY_ERROR_RATIO * result.data.y.std())


def format_cv_error(result: Result, degree: int) -> str:
    reliable = result.cv_scores["reliable"][degree]
    return format_as_rmse(result, result.cv_scores["mse"][degree]) if reliable else UNKNOWN_LABEL


def format_test_error(result: Result, degree: int) -> str:
    reliable = result.full_fit["reliable"][degree]
    return (
        format_as_rmse(result, result.full_fit["test_mse"][degree]) if reliable else UNKNOWN_LABEL
    )


def _make_degree_question(result: Result) -> Question:
    options = "Degree 2 or lower", "Degree 3 to 6", "Degree 7 or higher"
    return Question(
        "Curves are fitted to most of these points, and judged on the rest. Which does best?",
        options,
        options[(result.best_degree > 2) + (result.best_degree > 6)],
        f"Degree {result.best_degree} has the lowest error on held-out points.",
    )


def format_current_cv_error(result: Result) -> str:
    degree = result.parameters["degree"]
    return add_detail(format_cv_error(result, degree), f"at degree {degree}")


def _make_selection_metrics(result: Result) -> dict[str, str]:
    return {
        ":orange[Cross-validation error]": format_current_cv_error(result),
        "Degree with the lowest error": str(result.best_degree),
        "Simplest degree that comes close": str(result.one_se_degree),
    }


def make_folds_story(result: Result) -> Story:
    degree, mse = result.parameters["degree"], result.cv_scores["mse"]
    point_count = len(result.data.x)
    is_negligible = is_tiny_error(mse[degree], result.data.y.var())
    if not result.cv_scores["reliable"][degree]:
        verdict = f"**Degree {degree} is {IMPRECISE_LABEL}** in some fold, so it is not judged."
    elif is_negligible:
        verdict = f"**Degree {degree} misses by almost nothing,** so there is little left to gain."
    elif degree == result.best_degree:
        verdict = f"**Degree {degree} has the lowest error on held-out points.**"
    elif mse[degree] <= result.one_se_threshold:
        verdict = (
            f"**Degree {degree} is as good as degree {result.best_degree}, as far as folds can "
            "tell.**"
        )
    else:
        verdict = (
            f"**Degree {result.best_degree} does better than degree {degree} on held-out points.**"
        )
    fold_count = result.fold_count
    method_text = (
        f"Each of the {point_count} points is held out once"
        + (", by itself" if fold_count == point_count else f", in one of {fold_count} folds")
        + ", and predicted from the others. That is cross-validation, and its error is their "
        "typical miss."
    )
    rule_text = "The upright bars show how unsure each error is. " + (
        f"No simpler degree comes close to degree {result.best_degree}."
        if result.one_se_degree == result.best_degree
        else f"Degree {result.one_se_degree} is nearly as good as degree {result.best_degree}, "
        "and simpler, so either is a sensible choice."
    )
    return Story(
        _make_degree_question(result),
        _make_selection_metrics(result),
        [verdict, method_text, "" if is_negligible else rule_text],
        [ERROR_BARS_NOTE],
    )


def make_repeated_splits_story(result: Result) -> Story:
    (split_mode, split_mode_count), (cv_mode, cv_mode_count) = map(
        find_mode, result.selected_degrees
    )
    options = "Ten single splits", "Ten runs of cross-validation", "They agree equally"
    verdict, answer = {
        1: ("**Cross-validation is steadier than a single split.**", options[1]),
        0: ("**This time, both ways are equally steady.**", options[2]),
        -1: ("**This time the single splits agree more.** That is luck too.", options[0]),
    }[(cv_mode_count > split_mode_count) - (cv_mode_count < split_mode_count)]
    range_texts = [
        f"picked degrees from {min(degrees)} to {max(degrees)}"
        if len(set(degrees)) > 1
        else f"picked degree {degrees[0]} every time"
        for degrees in result.selected_degrees
    ]
    explanation = (
        "A single split fits half the points and judges on the other half, so much depends on "
        "which half is which. Cross-validation judges on every point."
    )
    if result.fold_count == len(result.data.x):
        explanation += " Leaving one out has no luck in it at all: every run is the same."
    return Story(
        Question(
            "These points are cut up at random ten times, and each time a degree is chosen. A "
            "single split judges on half of them, and cross-validation on each group in turn. "
            "Which agree more often?",
            options,
            answer,
            f"Of {RUN_COUNT} tries each, {split_mode_count} single splits agree, and "
            f"{cv_mode_count} cross-validations.",
        ),
        {
            "Single splits that agree": add_detail(
                f"{split_mode_count} of {RUN_COUNT}", f"at degree {split_mode}"
            ),
            "Cross-validations that agree": add_detail(
                f"{cv_mode_count} of {RUN_COUNT}", f"at degree {cv_mode}"
            ),
        },
        [
            f"{verdict} Here single splits {range_texts[0]}, and cross-validation "
            f"{range_texts[1]}.",
            explanation,
        ],
    )


def describe_against_best(result: Result, degree: int) -> str:
    """Return the phrase after "does" that compares the test errors of `degree` and the best."""
    if not result.full_fit["reliable"][[degree, result.best_degree]].all():
        return (
            "what can't be measured, at the computer's precision, beside cross-validation's choice"
        )
    test_mse, best_test_mse = result.full_fit["test_mse"][[degree, result.best_degree]]
    worse_text = (
        f"{format_ratio(test_mse**0.5, best_test_mse**0.5)} worse than"
        if format_as_rmse(result, best_test_mse) != "0"
        else "worse than"
    )
    comparison_text = {1: worse_text, 0: "as well as", -1: "better than"}[
        _compare_mse(result, test_mse, best_test_mse)
    ]
    return f"{comparison_text} cross-validation's choice"


def make_sealed_test_story(result: Result) -> Story:
    test_count_text, committed_degree = f"{len(result.data.test_x):,}", result.committed_degree
    if committed_degree is None:
        text = (
            f"**The {test_count_text} test points are still sealed.** Validation points are for "
            "choosing a model. Test points are for one last, honest score, so you get a single "
            "look."
        )
        paragraphs = [text]
        if result.parameters["test_draw"]:
            paragraphs.append("They were drawn afresh, because an earlier test set was opened.")
        return Story(_make_degree_question(result), _make_selection_metrics(result), paragraphs)
    degrees_by_label = {
        "Your choice": committed_degree,
        "Cross-validation's choice": result.best_degree,
        "Training error's choice": result.best_training_degree,
    }
    if committed_degree == result.best_degree:
        comparison_text = "is cross-validation's choice too"
    else:
        comparison_text = f"does {describe_against_best(result, committed_degree)}"
        if result.cv_scores["mse"][committed_degree] <= result.one_se_threshold:
            comparison_text += ", though your own points couldn't tell them apart"
    return Story(
        _make_degree_question(result),
        {
            f"{label}: test error": add_detail(
                format_test_error(result, degree), f"at degree {degree}"
            )
            for label, degree in degrees_by_label.items()
        },
        [
            f"**Your degree {committed_degree} {comparison_text}.** Each curve was refitted to "
            f"all {len(result.data.x)} points, and scored on the {test_count_text} sealed ones.",
            f"Training error favours degree {result.best_training_degree}, which "
            + (
                "is cross-validation's choice too."
                if result.best_training_degree == result.best_degree
                else f"does {describe_against_best(result, result.best_training_degree)}."
            ),
            "Now that you have seen it, this test set can no longer judge a choice fairly."
            + mark_instruction("seed", " Press **New sample** to try again, with new test points."),
        ],
        [TEST_ERROR_NOTE],
    )


def make_search_story(result: Result) -> Story:
    validation_mse, test_mse = result.get_winner_mse("validation"), result.get_winner_mse("test")
    options = "Better than that", "The same", "Worse than that"
    comparison = _compare_mse(result, test_mse, validation_mse)
    model_count = result.parameters["models"]
    if model_count == 1:
        verdict = "**With one model there is no gap.** Nothing was chosen, so nothing got lucky."
    elif comparison > 0:
        verdict = (
            "**The winner's validation error flatters it.** On average, its test error is "
            f"{format_ratio(test_mse**0.5, validation_mse**0.5)} higher."
        )
    else:
        verdict = "**The winner's two errors are level,** or both too tiny for the gap to matter."
    explanation = (
        "The winner of a search is partly just lucky on the points that chose it, and other points "
        "don't share that luck. That is why a final score needs a sealed test set."
    )
    held_out_count = result.parameters["n_train"] // 4
    train_count = result.parameters["n_train"] - held_out_count
    method_text = (
        "On a single sample, chance would hide the effect, so these are averages over "
        f"{SAMPLE_COUNT} samples. Each has {train_count} training points, and two further sets of "
        f"{held_out_count} that take turns as the validation points and the test points. "
        "The models are 10 degrees with 20 strengths of regularisation each, in a random order. "
        "The averages are geometric means, so that a few wild curves can't swamp them."
    )
    return Story(
        Question(
            f"You try {format_count(model_count, 'model')}, and keep the one with the lowest "
            "error on a held-out quarter of your points. On average, how will it do on brand new "
            "points?",
            options,
            options[comparison + 1],
            f"Its validation error averages {format_as_rmse(result, validation_mse)}, and its "
            f"test error {format_as_rmse(result, test_mse)}.",
        ),
        {
            "The winner's validation error": format_as_rmse(result, validation_mse),
            ":orange[Its test error, on other points]": format_as_rmse(result, test_mse),
        },
        [verdict, explanation],
        [method_text, TEST_ERROR_NOTE],
    )


def make_homework_metrics(result: Result) -> dict[str, str]:
    """Return the step's metrics, without the best degrees if the student is to select one."""
    is_degree_selectable = "degree" in result.parameters.active_names
    return dict(list(make_story(result).metrics.items())[: 1 if is_degree_selectable else None])


def describe_data_source(result: Result) -> str:
    if table := result.source:
        used_row_count, total_row_count = len(result.data.x), table.complete_rows
        if used_row_count >= total_row_count:
            return ""
        return (
            f"A random {used_row_count} of the table's {total_row_count:,} complete rows are used."
        )
    cars_credit = f"{TEST_CAR_COUNT} of the cars are sealed as the test set. {CREDITS['auto']}"
    return cars_credit if result.parameters["data"] == "cars" else ""


def make_story(result: Result) -> Story:
    story_builders = {
        "folds": make_folds_story,
        "tries": make_repeated_splits_story,
        "test": make_sealed_test_story,
        "many": make_search_story,
    }
    return story_builders[result.parameters["step"]](result)


def summarise_metrics(result: Result) -> str:
    metrics = make_story(result).metrics
    labels = (label.removeprefix(":orange[").removesuffix("]") for label in metrics)
    return " ".join(
        f"{label}: {value}." for label, value in zip(labels, metrics.values(), strict=True)
    )


def make_captions(result: Result) -> Captions:
    story = make_story(result)
    return Captions(story.paragraphs, story.asides, notes=[describe_data_source(result)])
