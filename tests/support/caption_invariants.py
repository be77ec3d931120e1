"""Conditions that must hold whenever a phrase appears in a lesson's text.

A caption can have correct numbers and still be false: it may blame noise when `noise` is 0, or
refer to a peak outside the axes. Each invariant maps a regular expression to a predicate.
"""

import re

import numpy as np

from .csv_oracle import assert_matches_csv

MAX_PARAGRAPH_COUNT, MAX_WORDS_PER_PARAGRAPH = 3, 70


def has_noise(view):
    return view.parameters["noise"] > 0


def get_layer_and_scales(view, name, figure=0):
    """Return a layer's table, and its panel's two scales."""
    panels = view.figures[figure].panels
    return next(
        (layer.table, *panel.compute_scales())
        for panel in panels
        for layer in panel.layers
        if layer.name == name
    )


def require_within_axes(name):
    def check(view):
        table, _, y = get_layer_and_scales(view, name)
        return y.low <= table["y"].min() and table["y"].max() <= y.high

    return check


def compute_distance_from_truth(view, name="Fitted curve"):
    """Return the RMS and maximum distance between layer `name` and the true function."""
    if not view.parameters.values.get("truth", True):
        view = view.replace_query(truth=1)
    (curve, *_), (truth, *_) = (
        get_layer_and_scales(view, name),
        get_layer_and_scales(view, "True pattern"),
    )
    distances = np.abs(np.interp(truth["x"], curve["x"], curve["y"]) - truth["y"])
    return np.sqrt(np.mean(distances**2)), distances.max()


def deviates_from_truth(view):
    return compute_distance_from_truth(view)[0] > 0.025


def require_marker(label):
    """Return a predicate: some figure has a marker with `label` inside its axes."""

    def check(view):
        panels = [panel for figure in view.figures for panel in figure.panels]
        return any(
            x.low <= marker_x <= x.high and y.low <= marker_y <= y.high
            for panel in panels
            for x, y in [panel.compute_scales()]
            for table in (layer.table for layer in panel.layers)
            if {"x", "y", "label"} <= table.keys()
            for marker_x, marker_y, text in zip(table["x"], table["y"], table["label"], strict=True)
            if text == label
        )

    return check


def require_control(label):
    return lambda view: view.has_labelled_control(label)


def has_zero_training_error(view):
    return view.metrics["Training error"] == "0"


def has_distinct_sample_curves(view):
    table = get_layer_and_scales(view, "Other samples")[0]
    return np.ptp(table["y"].reshape(19, -1), axis=0).max() > 0


def has_several_models(view):
    return view.parameters["models"] > 1


def require_widest_beats(get_baseline):
    return lambda view: view.csv.test_mse.iloc[-1] < get_baseline(view)


def make_column_getter(name):
    return lambda view: view.csv[name].iloc[0]


# Phrases in captions and figure summaries, by page path. Predicates take a `LessonView`.
CAPTION_INVARIANTS = {
    "polynomial_overfitting": {
        "learned their noise": has_noise,
        "called overfitting": deviates_from_truth,
        "called underfitting": deviates_from_truth,
        "swings away from the pattern": deviates_from_truth,
        "It generalises": require_within_axes("Fitted curve"),
        "does leave the chart": lambda view: not require_within_axes("Fitted curve")(view),
        "passes through every training point": has_zero_training_error,
        "How much these curves differ": has_distinct_sample_curves,
        "dashed line is the true pattern": require_within_axes("True pattern"),
        "Regularisation holds it back": lambda view: view.parameters["ridge"] > 0,
        "The best degree is": require_marker("Best"),
    },
    "bias_and_variance": {
        "The curves miss together": lambda view: (
            has_noise(view) and compute_distance_from_truth(view, "Long-run average")[0] > 0.025
        ),
        "own sample's noise": has_noise,
        "Most of the error is noise": has_noise,
        "lie almost exactly on": lambda view: (
            compute_distance_from_truth(view, "Long-run average")[0] < 0.06
        ),
        "their sum is lowest": require_marker("Best"),
    },
    "choosing_a_model": {
        "flatters it": has_several_models,
        "With one model there is no gap": lambda view: len(set(view.metrics.values())) == 1,
        "has the lowest error on held-out|is nearly as good as": lambda view: require_marker(
            f"Lowest: {view.result.best_degree}"
        )(view),
        "misses by almost nothing": lambda view: view.result.cv_scores["mse"].min() < 0.01,
        "still sealed": lambda view: "test_mse" not in view.csv,
    },
    "classification": {
        "learning by heart": lambda view: (
            view.result.train_error == 0 or "none to learn" in view.text
        ),
        "follows the accidents": lambda view: view.result.train_error < view.result.test_error,
        "repeat its training labels exactly": lambda view: view.metrics["Training error"] == "0%",
        "vote overrules": lambda view: view.parameters["trees"] > 1,
        "lowest on the chart|test error would be": require_marker("Best"),
    },
    "leakage": {
        "no longer new|recognising people": lambda view: (
            view.result.get_error("reported") < view.result.get_error("real") - 0.1
        ),
        "scores like a coin toss": lambda view: abs(view.result.get_error("honest") - 0.5) < 0.06,
        "usually has a twin": lambda view: (
            len(view.get_layer_table("Finds its twin"))
            > len(view.get_layer_table("Finds a stranger"))
        ),
        "is a stranger's": lambda view: view.get_layer_table("Finds its twin").empty,
        "Switch on Do it properly": lambda view: (
            view.has_labelled_control("Do it properly") and not view.parameters["properly"]
        ),
        "is called leakage|You reported": lambda view: not view.parameters["properly"],
        "is (called )?leakage": lambda view: (
            view.result.get_error("reported") < view.result.get_error("honest") - 0.1
        ),
        "Nothing leaks": lambda view: (
            view.result.get_error(view.result.method) == view.result.get_error("honest")
        ),
        "tests agree": lambda view: (
            view.result.get_error("reported") == view.result.get_error("honest")
        ),
        "tests a trial forecast": lambda view: (
            view.get_layer_table("Trial forecast").y.notna().any()
        ),
        "years that followed were different": lambda view: (
            view.result.get_error("honest") < view.result.get_error("real") < 5
        ),
        "here it comes close": lambda view: (
            abs(view.result.get_error("real") / view.result.get_error("honest") - 1) < 0.15
        ),
    },
    "double_descent": {
        "benign overfitting": has_noise,
        "would settle at": require_within_axes("Infinitely wide"),
        "A plain straight line": require_within_axes("Straight line"),
        "calm it": lambda view: has_noise(view) and view.csv.test_mse.iloc[-1] > 0.2,
        "The curve doubles back": lambda view: (
            np.isfinite(get_layer_and_scales(view, "Way back")[0]["y"]).sum() > 1
        ),
        "The peak is (exactly|near|away)": require_marker("Peak"),
        "The widest model wins": require_marker("Widest"),
        "The noise in the points": has_noise,
        "Spare waves": lambda view: view.parameters["width"] > view.parameters["n_train"],
        "close to the pattern|follows the pattern|exactly on the true": require_within_axes(
            "Fitted curve"
        ),
        "swings far": lambda view: compute_distance_from_truth(view)[1] > 0.9,
        "strays from the pattern|can't make the pattern": deviates_from_truth,
        "It passes through every point": has_zero_training_error,
        "Regularisation holds": lambda view: view.parameters["ridge"] > 0,
    },
    "singular_values": {
        "label noise moves the weights": has_noise,
        "bottoms out at": lambda view: view.parameters["n_train"] <= view.parameters["max_width"],
        "Regularisation limits": lambda view: view.parameters["ridge"] > 0,
    },
    "noise_comparison": {
        "label noise adds most|noise makes nearly all": lambda view: (
            max(view.parameters["levels"]) > 0
        ),
        "From noise \\S+ to": lambda view: len(set(view.parameters["levels"])) > 1,
    },
    "three_fixes": {
        "up to its peak|has a peak on the way": require_marker("Peak"),
        "validation picks a strength|validation says to stop": require_marker("Validation's pick"),
    },
    "neural_network": {
        "peaks at": require_marker("Peak"),
        "no clear peak": lambda view: not require_marker("Peak")(view),
        "gave some a wrong label|of the wrong labels": lambda view: view.parameters["wrong"] > 0,
        "Validation says to stop": require_marker("Stop here"),
    },
    "your_data": {
        "it is worth having": require_widest_beats(make_column_getter("straight_line")),
        "It happens": require_widest_beats(lambda view: view.result.analysis.baseline_error),
        "leans on a fast ripple": lambda view: view.parameters["ripple"],
    },
}


def has_play_button(page):
    return any('class="play"' in element.proto.body for element in page.app.get("html"))


PLAY_INVARIANT = {"Press Play": has_play_button}
DEGREE_INVARIANT = {"Move Degree": require_control("Degree")}
# Phrases in a page's introduction, by page path. Predicates take an `AppDriver`.
PAGE_INVARIANTS = {
    "polynomial_overfitting": DEGREE_INVARIANT
    | {"Move Label noise": require_control("Label noise")},
    "bias_and_variance": DEGREE_INVARIANT
    | {"Move Regularisation": require_control("Regularisation")},
    "choosing_a_model": PLAY_INVARIANT,
    "classification": PLAY_INVARIANT | {"Move Neighbours": require_control("Neighbours")},
    "leakage": {},
    "double_descent": PLAY_INVARIANT
    | {"move Training examples": require_control("Training examples")},
    "singular_values": {"Move Nudge one label": require_control("Nudge one label")},
    "noise_comparison": {"Only the labels differ": lambda page: len(page.parameters["levels"]) > 1},
    "three_fixes": {"Try each fix": require_control("Fix")},
    "neural_network": PLAY_INVARIANT,
    "your_data": PLAY_INVARIANT,
}


def assert_invariants(view, invariants_by_path):
    """Assert each invariant whose pattern occurs in `view.text`, and return those patterns."""
    invariants, text = invariants_by_path.get(view.parameters.lesson.path, {}), view.text
    matched = {pattern for pattern in invariants if re.search(pattern, text)}
    assert [pattern for pattern in matched if not invariants[pattern](view)] == [], view.query
    return matched


def assert_no_raw_values(view):
    """Assert that text and metrics have no NaN, infinity, repr, exponent or instruction marker."""
    text = " ".join([view.text, *view.metrics, *view.metrics.values()])
    text = re.sub(r"` .*? `", "", text)  # A notice quotes the invalid value.
    assert not re.search(r"\b(nan\b|inf\b|None,|np\.)|\de[-+](?!10)\d\d|\x02", text), view.query


def assert_valid_axes(figures):
    """Assert that all scales are finite and non-empty, and that the first panel shows data."""
    for panel in [panel for figure in figures for panel in figure.panels]:
        assert all(-np.inf < scale.low < scale.high < np.inf for scale in panel.compute_scales())
    main_panel = figures[0].panels[0]
    tables = [layer.table for layer in main_panel.layers if layer.name]
    columns = [table[name] for table in tables for name in ("y", "lost") if name in table]
    y_scale = main_panel.compute_scales()[1]
    assert any(((values >= y_scale.low) & (values <= y_scale.high)).any() for values in columns)


def assert_valid_view(view):
    """Run every check on the `LessonView` `view`, and return the caption patterns that matched."""
    assert_no_raw_values(view)
    assert_valid_axes(view.figures)
    assert len(view.paragraphs) <= MAX_PARAGRAPH_COUNT
    assert [text for text in view.paragraphs if len(text.split()) > MAX_WORDS_PER_PARAGRAPH] == []
    assert_matches_csv(view)
    return assert_invariants(view, CAPTION_INVARIANTS)
