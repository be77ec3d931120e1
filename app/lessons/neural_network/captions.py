"""Captions, metrics and questions for the three views of the neural-network lesson."""

from app.formatting import add_detail, format_count, format_percent, mark_instruction
from app.state import Captions, ParameterValues, Question, Story
from core.data.samples import CREDITS
from core.experiments.network import CHECKPOINT_STEPS, WIDTHS

from .analysis import TIE_TOLERANCE, Result, count_weights

PLAY_INSTRUCTION = mark_instruction("steps", " Press **Play**.")
INTRODUCTIONS = {
    "memorise": (
        f"A network learns to read digits, but we gave some a wrong label.{PLAY_INSTRUCTION} Does "
        "it believe us?"
    ),
    "train": f"At which step is :orange[validation error] lowest?{PLAY_INSTRUCTION}",
    "widen": "Each point is a network of another width."
    + mark_instruction("steps", " Press **Play** to train them all."),
}
TRUE_LABELS_INTRODUCTION = "A network learns to read digits." + mark_instruction(
    "wrong", " Give it some **Wrong labels** to learn from."
)
NO_WRONG_LABELS_NOTE = "Every label is right here, so there is nothing false to memorise."
LEARNED_FEATURES_NOTE = (
    "Random features are drawn once, and only the weights that add them up are fitted. "
    "**Here the features are learned too:** each hidden unit is one, with 64 weights of its own."
)
MATHS = r"""
A digit is 64 pixels $x$. The network's hidden units are $h = \max(0, W_1 x + b_1)$, and it answers
with the digit whose score in $W_2 h + b_2$ is highest. Softmax turns the scores into chances $p$.
Each step of Adam, at a rate of 0.03, moves every weight so as to lower the mean of
$-\log p_{\text{label}}$. Regularisation adds its strength times the weights to the gradient.

The map of width against steps follows Nakkiran and others, *Deep Double Descent*. That networks
learn the pattern before the wrong labels is from Arpit and others, *A Closer Look at Memorization
in Deep Networks*.
"""
CREDIT = CREDITS["digits"]


def get_introduction(parameters: ParameterValues) -> str:
    has_only_true_labels = parameters["view"] == "memorise" and not parameters["wrong"]
    return TRUE_LABELS_INTRODUCTION if has_only_true_labels else INTRODUCTIONS[parameters["view"]]


def format_steps(step_index: int) -> str:
    return format_count(CHECKPOINT_STEPS[step_index], "step")


def make_story(result: Result) -> Story:
    return {
        "memorise": _make_memorisation_story,
        "train": _make_training_story,
        "widen": _make_width_story,
    }[result.parameters["view"]](result)


def _explain_error_metric(result: Result) -> str:
    trial_count: int = result.parameters["trials"]
    averaging_text = f", as a mean over {trial_count} repetitions" if trial_count > 1 else ""
    return (
        f"An error is the share of digits misread{averaging_text}. Training and validation errors "
        "count against the labels given, and test error against the true digits."
    )


def _describe_errors_at_step(result: Result, step_index: int) -> str:
    cell_index = result.width_index, step_index
    text = f"misreads {format_percent(result.test[cell_index])} of new digits"
    if not result.parameters["wrong"]:
        return text
    return f"repeats {format_percent(result.memorised[cell_index])} of the wrong labels, and {text}"


def _make_memorisation_story(result: Result) -> Story:
    cell_index, wrong_fraction = (result.width_index, result.step_index), result.parameters["wrong"]
    current_text = (
        f"**After {format_steps(result.step_index)}, the network "
        f"{_describe_errors_at_step(result, result.step_index)}.**"
    )
    other_step_index = -1 if result.step_index <= result.stop_index else result.stop_index
    comparison_text = ""
    if CHECKPOINT_STEPS[other_step_index] != CHECKPOINT_STEPS[result.step_index]:
        comparison_text = (
            f"After {format_steps(other_step_index)} it "
            f"{_describe_errors_at_step(result, other_step_index)}."
        )
    memorised_at_stop, memorised_at_end = result.memorised[
        result.width_index, [result.stop_index, -1]
    ]
    if not wrong_fraction:
        conclusion = NO_WRONG_LABELS_NOTE
    elif memorised_at_end <= 0.5:
        conclusion = (
            f"This network doesn't memorise most of the wrong labels, even in {format_steps(-1)}. "
            + (
                mark_instruction("weight_decay", "Try less regularisation.")
                if result.parameters["weight_decay"]
                else mark_instruction("width", "Try a wider one.")
            )
        )
    elif memorised_at_stop < memorised_at_end / 2:
        conclusion = (
            "It learns what the digits look like first, and memorises the exceptions afterwards."
        )
        if result.stopping_gain > 0:
            conclusion += " That is overfitting: it ends up worse at new digits."
    else:
        conclusion = "By the end, it has memorised most of the wrong labels."
    question = Question(
        f"{format_percent(wrong_fraction)} of its labels are wrong. After "
        f"{format_steps(result.step_index)} of training, will a network of width "
        f"{WIDTHS[result.width_index]} repeat most of the wrong ones?",
        ("Yes, it repeats them", "No, it doesn't"),
        ("Yes, it repeats them" if result.memorised[cell_index] > 0.5 else "No, it doesn't")
        if wrong_fraction
        else None,
        current_text if wrong_fraction else NO_WRONG_LABELS_NOTE,
    )
    metrics = {
        "Wrong labels repeated": format_percent(result.memorised[cell_index])
        if wrong_fraction
        else "none given",
        "Training labels not repeated": format_percent(result.train[cell_index]),
        "Test error": format_percent(result.test[cell_index]),
    }
    images_note = " The pictures are the clearest of their kind"
    images_note += ", in the first repetition." if result.parameters["trials"] > 1 else "."
    return Story(
        question,
        metrics,
        [f"{current_text} {comparison_text}", conclusion],
        [_explain_error_metric(result) + images_note],
    )


def _make_training_story(result: Result) -> Story:
    test = result.test[result.width_index]
    validation = result.validation[result.width_index]
    stop_index = result.stop_index
    stop_error_text, final_error_text = format_percent(test[stop_index]), format_percent(test[-1])
    verdict = (
        f"**Validation says to stop after {format_steps(stop_index)}, where test error is "
        f"{stop_error_text}.** "
    )
    if CHECKPOINT_STEPS[stop_index] == CHECKPOINT_STEPS[-1]:
        verdict += "That is the last step, so stopping early gains nothing here."
    else:
        verdict += {
            1: f"Training on to the end raises it to {final_error_text}.",
            0: f"Training on to the end makes little difference: {final_error_text}.",
            -1: f"That is too soon: training on to the end lowers it to {final_error_text}.",
        }[result.stopping_gain]
    if (peak_index := result.step_peak_index) is not None:
        shape_text = (
            f"Along the steps, test error climbs to {format_percent(test[peak_index])} after "
            f"{format_steps(peak_index)}, and falls again to {final_error_text}. That may be only "
            "a jolt in training: see whether a new sample has it too."
        )
    else:
        shape_text = (
            "There is no second descent here: more steps don't undo a clear rise in test error."
        )
    label_noise_note = ""
    if result.parameters["wrong"] and (validation > test).all():
        label_noise_note = (
            "Validation error stays above test error because "
            f"{format_percent(result.parameters['wrong'])} of the validation labels are wrong too, "
            "as they would be in real life."
        )
    options = ("Stopping part of the way", "Training to the end", "They are about level")
    question = Question(
        f"A network of width {WIDTHS[result.width_index]} trains on these labels for "
        f"{format_steps(-1)}. Which reads new digits better?",
        options,
        {1: options[0], -1: options[1], 0: options[2]}[result.stopping_gain],
        verdict,
    )
    metrics = {
        "Test error now": add_detail(
            format_percent(test[result.step_index]),
            f"at step {CHECKPOINT_STEPS[result.step_index]}",
        ),
        "Where to stop": add_detail(stop_error_text, f"at step {CHECKPOINT_STEPS[stop_index]}"),
        "At the end": add_detail(final_error_text, f"at step {CHECKPOINT_STEPS[-1]}"),
    }
    return Story(
        question, metrics, [verdict, shape_text], [label_noise_note, _explain_error_metric(result)]
    )


def _make_width_story(result: Result) -> Story:
    test = result.test[:, result.step_index]
    peak_index = result.peak_index
    threshold_index = result.threshold_index
    prefix, widest_error_text = f"After {format_steps(result.step_index)}", format_percent(test[-1])
    if peak_index is None:
        verdict = (
            f"**{prefix}, test error has no clear peak.** It is {widest_error_text} for the widest "
            "network."
        )
        if result.bump_index is not None:
            verdict += (
                f" The bump at width {WIDTHS[result.bump_index]} doesn't count. A real peak is "
                "overfitting, where networks first fit every label, and wider ones then do better."
            )
    else:
        verdict = (
            f"**{prefix}, test error falls to {format_percent(test[:peak_index].min())}, peaks at "
            f"{format_percent(test[peak_index])} at width {WIDTHS[peak_index]}, and is "
            f"{widest_error_text} for the widest network.**"
        )
    options = ("It has a peak on the way", "It has no peak")
    question = Question(
        f"Networks of width 1 to {WIDTHS[-1]} each train on these labels for "
        f"{format_steps(result.step_index)}. What does test error do as they widen?",
        options,
        options[peak_index is None],
        verdict,
    )
    metrics = {
        "Peak": "none"
        if peak_index is None
        else add_detail(format_percent(test[peak_index]), f"at width {WIDTHS[peak_index]}"),
        "First to fit every label": "none"
        if threshold_index is None
        else f"width {WIDTHS[threshold_index]}",
        "Widest network": add_detail(widest_error_text, f"at width {WIDTHS[-1]}"),
    }
    paragraphs = [f"{verdict} {_describe_threshold(result)}", _describe_early_stopping(result)]
    weights_note = f"{LEARNED_FEATURES_NOTE} {_describe_weight_count(result)}"
    interpolation_note = " A network counts as fitting every label once training error is under 1%."
    return Story(
        question,
        metrics,
        paragraphs,
        [weights_note, _explain_error_metric(result) + interpolation_note],
    )


def _describe_threshold(result: Result) -> str:
    peak_index, threshold_index = result.peak_index, result.threshold_index
    if threshold_index is None:
        return "No network fits all its training labels at this step."
    threshold_text = f"training error first reaches about zero, at width {WIDTHS[threshold_index]}."
    if peak_index is None or abs(peak_index - threshold_index) > 1:
        return threshold_text.capitalize()
    return (
        f"The peak is {'where' if peak_index == threshold_index else 'next to where'} "
        f"{threshold_text}"
    )


def _describe_weight_count(result: Result) -> str:
    text = "So a peak needn't be where weights equal examples."
    if result.peak_index is None:
        return text
    return (
        f"{text} This one has {count_weights(WIDTHS[result.peak_index]):,} weights for "
        f"{result.parameters['n_train']} examples."
    ) + mark_instruction(
        "wrong", " Change **Wrong labels**, which changes neither count, and see whether it stays."
    )


def _describe_early_stopping(result: Result) -> str:
    widest_error, early_stopping_errors = result.test[-1, -1], result.early_stopping_errors
    widest_text = (
        f"the widest one's error of {format_percent(widest_error)} after {format_steps(-1)}"
    )
    winner_indices = [
        index
        for index, error in enumerate(early_stopping_errors)
        if error <= widest_error - TIE_TOLERANCE
    ]
    if not winner_indices:
        return f"No network that is stopped early clearly beats {widest_text}."
    text = (
        f"Stopped early, a network of width {WIDTHS[winner_indices[0]]} misreads "
        f"{format_percent(early_stopping_errors[winner_indices[0]])} of new digits, which beats "
        f"{widest_text}."
    )
    if WIDTHS[winner_indices[0]] != WIDTHS[-1]:
        text += f" The widest, stopped early, misreads {format_percent(early_stopping_errors[-1])}."
    return text


def describe_heat_map(result: Result) -> str:
    width_index, step_index = divmod(int(result.test.argmin()), len(CHECKPOINT_STEPS))
    return (
        f"Test error is lowest, at {format_percent(result.test.min())}, for width "
        f"{WIDTHS[width_index]} after {format_steps(step_index)}. Each row of this map is the "
        "curve above at one step. The line shows where validation says to stop."
    )


def make_captions(result: Result) -> Captions:
    story = make_story(result)
    return Captions(story.paragraphs, story.asides, notes=[CREDIT])
