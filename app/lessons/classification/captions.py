"""Captions, metrics and the question for a classifier. Errors are misclassification rates."""

from app.formatting import add_detail, format_count, format_percent, mark_instruction
from app.state import Captions, Question

from .analysis import Result, compare_errors, is_near_chance, round_percent

CLASS_NAMES = ("circle", "triangle")
FAIRLY_GOOD_PERCENT = 35  # DOUBLE_DESCENT_NOTE requires a displayed test error below this.
MODEL_INTRODUCTIONS = {
    "neighbours": "Each place takes the shape of most of its nearest points."
    + mark_instruction("k", " Move **Neighbours** left for more.")
    + mark_instruction("edits", " Tap to plant a stray point."),
    "tree": "A tree splits the square by asking left or right, above or below."
    + mark_instruction("depth", " Press **Play**."),
    "forest": "Many deep trees each learn from a random draw of the points, and then vote."
    + mark_instruction("trees", " Press **Play**."),
}
EDITING_HELP = (
    "Point at a place to see why it gets its shape. Drag a point to move it: with a finger, hold "
    "it first. By keyboard, go to the square and use the arrows. Enter taps, and Space picks a "
    "point up and puts it down."
)
TEST_ERROR_NOTE = (
    "Test error is measured over the whole square, for new points with the same share of wrong "
    "labels. Your edits change only the training points."
)
DOUBLE_DESCENT_NOTE = (
    "So a model can repeat its training labels exactly and still do fairly well. The lessons on "
    "double descent follow that surprise further."
)
MATHS = r"""
A share $p$ of all labels is wrong. If a model gives the wrong true class to a share $m$ of the
square, its error on new points is $p + (1 - 2p)\,m$. Here $m$ is counted on a grid of 64 by 64
cells.

A tree picks each question to lower the Gini impurity $2q(1 - q)$ most, where $q$ is the share of
one class among the points that reach it. Each tree of a forest is grown in full on a bootstrap
sample, and is offered one random input at each split: Breiman, *Random Forests*. On why a forest
can fit every label and still do well, see Wyner, Olson, Bleich and Mease, *Explaining the Success
of AdaBoost and Random Forests as Interpolating Classifiers*.
"""


def format_model_size(model: str, size: int) -> str:
    return (
        f"depth {size}"
        if model == "tree"
        else format_count(size, "tree" if model == "forest" else "neighbour")
    )


def make_metrics(result: Result) -> dict[str, str]:
    metrics = {
        ":blue[Training error]": format_percent(result.train_error),
        ":orange[Test error]": format_percent(result.test_error),
    }
    if not result.verdict:
        return metrics | {
            "One deep tree": add_detail(format_percent(result.full_tree_error), "test error")
        }
    return metrics | {"Verdict": result.verdict.capitalize()}


def summarise_errors(result: Result) -> str:
    return (
        f"With {format_model_size(result.model, result.size)}, training error is "
        f"{format_percent(result.train_error)} and test error is "
        f"{format_percent(result.test_error)}."
    )


def describe_verdict(result: Result) -> str:
    size_text, best_size_text = (
        format_model_size(result.model, size) for size in (result.size, result.best_size)
    )
    improvement_text = (
        f"With {best_size_text}, test error would be {format_percent(result.best_test_error)}, "
        f"and not {format_percent(result.test_error)}."
    )
    match result.verdict:
        case "no use":
            return (
                "**No size does much better than a coin toss here.** The lowest test error on the "
                f"chart is {format_percent(result.best_test_error)}."
            )
        case "overfitting":
            return (
                f"**With {size_text}, it is overfitting.** Its border follows the accidents of "
                f"these points. {improvement_text}"
            )
        case "too simple":
            return (
                f"**With {size_text}, it is too simple.** It can't follow the true border closely "
                f"enough. {improvement_text}"
            )
        case "not the best":
            return f"**With {size_text}, it is not at its best.** {improvement_text}"
        case "about right":
            comparison_text = (
                "is the lowest"
                if format_percent(result.test_error) == format_percent(result.best_test_error)
                else f"is near the lowest, {format_percent(result.best_test_error)},"
            )
            return (
                f"**With {size_text}, it is about right.** Its test error of "
                f"{format_percent(result.test_error)} {comparison_text} on the chart."
            )
    return _describe_forest(result)


def _describe_forest(result: Result) -> str:
    opening = f"**With {format_model_size(result.model, result.size)}, the forest"
    forest, tree = format_percent(result.test_error), format_percent(result.full_tree_error)
    if is_near_chance(result.test_error):
        return (
            f"{opening} is of little use:** its test error is {forest}, and a coin toss gets 50%. "
            f"One deep tree gets {tree}."
        )
    if forest == tree:
        return f"{opening} is level with one deep tree,** at a test error of {tree}."
    comparison = compare_errors(result.test_error, result.full_tree_error)
    relation = {-1: "beats", 0: "is about level with", 1: "does worse than"}[comparison]
    text = f"{opening} {relation} one deep tree:** test error is {forest} against {tree}."
    if comparison < 0 and result.size > 1:
        text += " Each tree makes mistakes of its own, and the vote overrules many of them."
    return text


def describe_wrong_labels(result: Result) -> str:
    wrong_count, memorised_count = result.fits.wrong_label_count, result.memorised_count
    if not wrong_count:
        return "No training point has a wrong label, so there is none to learn by heart."
    if wrong_count == 1:
        predicate = (
            "repeats the one wrong label"
            if memorised_count
            else "doesn't repeat the one wrong label"
        )
    else:
        quantity = "all" if memorised_count == wrong_count else memorised_count or "none"
        predicate = f"repeats {quantity} of the {wrong_count} wrong labels"
    memorisation_text = " That is learning by heart." if result.train_error == 0 else ""
    return f"It {predicate} among its training points.{memorisation_text}"


def explain_tree_count(result: Result) -> str:
    if result.model != "forest":
        return ""
    first, last = result.fits.test_error[[0, -1]]
    start, end, tree_count = format_percent(first), format_percent(last), result.fits.sizes[-1]
    comparison = compare_errors(last, first)
    if start == end:
        change = f"Test error is {start} with 1 tree, and also with {tree_count}."
    elif comparison == 0:
        change = f"Test error barely changes: {start} with 1 tree, and {end} with {tree_count}."
    else:
        change = f"From 1 tree to {tree_count}, test error goes from {start} to {end}."
    sentences = ["**More trees don't overfit:** they only steady the vote.", change]
    if comparison > 0:
        sentences.append("Here the first tree was a lucky one.")
    if (
        result.train_error == 0 < result.memorised_count
        and compare_errors(result.test_error, result.full_tree_error) < 0
        and round_percent(result.test_error) < FAIRLY_GOOD_PERCENT
    ):
        sentences.append(DOUBLE_DESCENT_NOTE)
    return " ".join(sentences)


def make_question(result: Result) -> Question:
    fits, point_count = result.fits, len(result.fits.sample.labels)
    sizes = {"neighbours": (1, 15), "tree": (20, 3), "forest": (1, 101)}[result.model]
    size_indices = [fits.find_size_index(size) for size in sizes]
    first, second = (
        format_model_size(result.model, int(fits.sizes[index])) for index in size_indices
    )
    test_errors, train_errors = fits.test_error[size_indices], fits.train_error[size_indices]
    options = first.capitalize(), second.capitalize(), "They are level"
    model_text = {
        "neighbours": "Each place gets the shape of most of its nearest points.",
        "tree": "A tree sorts places by asking questions, as many in a row as its depth.",
        "forest": "A forest is a vote among very flexible models, called trees.",
    }[result.model]
    explanation = (
        f"Test error is {format_percent(test_errors[0])} with {first}, and "
        f"{format_percent(test_errors[1])} with {second}."
    )
    answer = None
    if first == second:
        explanation = f"There are too few points for more than {first}."
    elif format_percent(test_errors[0]) == format_percent(test_errors[1]):
        answer = options[2]
    elif is_near_chance(test_errors.min()):
        explanation += " Neither is much better than a coin toss."
    elif compare_errors(*test_errors) == 0:
        explanation += " That is too close to call."
    else:
        answer = options[int(test_errors.argmin())]
    points_text = "this point" if point_count == 1 else f"these {point_count} points"
    return Question(
        f"{model_text} On {points_text}, {first} gets {format_percent(train_errors[0])} wrong, and "
        f"{second} {format_percent(train_errors[1])}. Which does better on new points?",
        tuple(dict.fromkeys(options)),  # Duplicate options would give buttons the same key.
        answer,
        explanation,
    )


def make_captions(result: Result) -> Captions:
    return Captions(
        [describe_verdict(result), describe_wrong_labels(result), explain_tree_count(result)],
        asides=[TEST_ERROR_NOTE],
    )
