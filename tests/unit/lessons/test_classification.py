"""The classification lesson's decision regions, point editing, explanations and class vote."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

from app.lessons.classification import captions, figures, reference
from app.lessons.classification.analysis import SIZE_PARAMETERS
from app.lessons.classification.class_borders import make_class_borders_figure
from app.lessons.classification.definition import CLASSIFICATION
from app.lessons.classification.editing import apply_pointer_action
from app.lessons.classification.explanations import explain_predictions
from app.lessons.polynomial_overfitting.definition import EDITS, POLYNOMIAL
from app.state import Submission
from core import ClassifySettings, polynomial
from core.data.two_classes import GRID, sample_two_classes
from core.edits import EditList
from core.plane_edits import PlaneEdit, PlaneEditList
from tests.support.lesson_view import LessonView
from tests.support.sampling import mark_slow_except_every


def compute_result(**settings):
    return CLASSIFICATION.compute_result(CLASSIFICATION.make_parameters(**settings))


def compute_shading_mask(layer, positions=GRID):
    """Return whether each of `positions` is in a rectangle of a shading's SVG path."""
    rectangles = re.findall(r"M(\S+?) (\S+?)h(\S+?)v(\S+?)h", layer.table["path"][0])
    left, top, width, height = np.array(rectangles, float).reshape(-1, 4).T
    x, y = 32 * (1 + positions[:, :1]), 32 * (1 - positions[:, 1:])
    tolerance = 1e-9  # Adjacent rectangles must leave no gap from floating-point addition.
    inside_x = (left <= x) & (x <= left + width + tolerance)
    return (inside_x & (top <= y) & (y <= top + height + tolerance)).any(axis=1)


def predict_with_scikit_learn(result, positions):
    _, points, labels = result.fits.sample
    if result.model == "neighbours":
        return KNeighborsClassifier(result.size).fit(points, labels).predict(positions)
    by_size = reference.iter_predictions(
        SimpleNamespace(model=result.model), points, labels, positions
    )
    return next(classes for size, classes in by_size if size == result.size)


def make_added_points(seed):
    """Return 60 random additions, and some at grid vertices, on an edge and 0.001 apart."""
    generator = np.random.default_rng(seed)
    positions = generator.uniform(-1, 1, (60, 2)).round(3).tolist()
    positions += [(0.245, 0.812), (0.246, 0.812), (-0.5, 0.5), (0, -0.75), (1, 1), (-1, 0.3)]
    labels = [*generator.integers(2, size=60).tolist(), 0, 1, 0, 1, 0, 0]
    return tuple(
        PlaneEdit(10001 + index, *position, label)
        for index, (position, label) in enumerate(zip(positions, labels, strict=True))
    )


def parse_classes(tags):
    return [bool(re.search(r"triangles?\.$", tag)) for tag in tags]


def parse_percents(text):
    return [float(match) for match in re.findall(r"([\d.]+)%", text)]


# Each phrase's predicate takes the percentages in its caption, in order of appearance.
CAPTION_INVARIANTS = {
    "beats one deep tree": lambda forest, tree: forest < min(tree - 2, 45),
    "worse than one deep tree": lambda forest, tree: forest > tree + 2,
    "about level with": lambda forest, tree: 0 < abs(forest - tree) <= 2 and forest < 45,
    "is level with": lambda error: error < 45,
    "of little use": lambda forest, *_: forest >= 45,
    "goes from": lambda first, last: abs(first - last) > 2,
    "barely changes": lambda first, last: 0 < abs(first - last) <= 2,
    "lucky one": lambda first, last: last > first + 2,
    "would be": lambda best, current: best < min(current - 2, 45),
    "is the lowest": lambda current: current < 45,
    "near the lowest": lambda current, best: best < current <= min(best + 2, 44),
    "No size does much better": lambda best: best >= 43,
}


def test_shading_matches_scikit_learn():
    circles, triangles, *_ = LessonView("classification", k=5).figures[0].panels[0].layers
    expected = (
        KNeighborsClassifier(5).fit(*sample_two_classes(ClassifySettings())[1:]).predict(GRID)
    )
    assert (compute_shading_mask(triangles) == expected).all() and (
        compute_shading_mask(circles) != expected
    ).all()


def test_each_tool_and_drag_updates_the_edits():
    parameters, original_label = (
        CLASSIFICATION.make_parameters(),
        sample_two_classes(ClassifySettings()).labels[6],
    )
    for tool, action, text in [
        ("triangle", (7, 0.12345, -3, True), "10001~0.123~-1~1"),
        ("flip", (10001, 0, 0, True), "10001~0.123~-1~0"),
        ("remove", (10001, 0.5, 0.5, False), "10001~0.5~0.5~0"),
        ("why", (7, 0, 0, True), "10001~0.5~0.5~0"),
        ("remove", (None, 0, 0, True), "10001~0.5~0.5~0"),
        ("remove", (10001, 0, 0, True), ""),
        ("flip", (7, 0, 0, True), f"7~~~{1 - original_label}"),
        ("remove", (7, 0, 0, True), "7"),
        ("flip", (7, 0, 0, True), "7"),
    ]:
        parameters = parameters.replace(
            edits=apply_pointer_action(parameters.replace(tool=tool), *action)
        )
        assert PlaneEditList().serialise(parameters["edits"]) == text


def test_classification_keeps_at_least_one_point():
    def tap(parameters, tool, point=None):
        return parameters.replace(
            edits=apply_pointer_action(parameters.replace(tool=tool), point, 0.5, 0.5, True)
        )

    def list_points(parameters):
        point_ids, points, _ = sample_two_classes(parameters.settings, parameters["edits"])
        settings = SimpleNamespace(**vars(parameters.settings), edits=parameters["edits"])
        assert reference.make_training_points(settings)[0].tolist() == points.tolist()
        return point_ids.tolist()

    parameters = CLASSIFICATION.make_parameters(n_train=10)
    for point in range(1, 11):
        parameters = tap(parameters, "remove", point)
    assert list_points(parameters) == [10]
    from_link = parameters.replace(edits=tuple(map(PlaneEdit, range(1, 11))))
    assert list_points(tap(from_link, "circle")) == [10, 10001]
    parameters = tap(parameters, "circle")
    assert list_points(parameters) == [10, 10001]
    parameters = tap(parameters, "remove", 10)
    assert list_points(parameters) == [10001]
    assert list_points(tap(parameters, "remove", 10001)) == [10001]


def test_polynomial_keeps_at_least_two_points():
    def edit(parameters, point, x=None, y=None):
        return parameters.replace(edits=EDITS.apply_edit(parameters, point, x, y))

    def list_points(parameters):
        return polynomial(parameters.settings, parameters["edits"]).point_numbers.tolist()

    parameters = POLYNOMIAL.make_parameters(n_train=5)
    for point in range(1, 6):
        parameters = edit(parameters, point)
    assert list_points(parameters) == [4, 5]
    from_link = parameters.replace(edits=EditList().parse("1,2,3,4,5"))
    assert list_points(edit(from_link, None, 0.2, 0.5)) == [4, 5, -1]
    parameters = edit(parameters, None, 0.2, 0.5)
    assert list_points(parameters) == [4, 5, -1]
    parameters = edit(parameters, 4)
    assert list_points(parameters) == [5, -1]
    assert list_points(edit(parameters, (0.2, 0.5))) == [5, -1]


def test_question_handles_a_single_point():
    view = LessonView("classification", n_train=10, edits="1,2,3,4,5,6,7,8,9")
    assert "On this point, 1 neighbour gets 0% wrong" in view.question.text


@pytest.mark.parametrize(
    "data",
    [
        {},
        {"wrong": 0.0, "edits": make_added_points(0)},
        {"n_train": 500, "edits": make_added_points(1)},
    ],
    ids=["default", "planted", "crowded"],
)
@pytest.mark.parametrize(
    ("model", "size"),
    mark_slow_except_every(
        4,
        [
            *product(["neighbours"], [1, 3, 15]),
            *product(["tree"], [3, 8, 20]),
            *product(["forest"], [1, 9, 101]),
        ],
    ),
)
def test_shading_and_explanations_match_the_prediction(model, size, data):
    result = compute_result(model=model, **{SIZE_PARAMETERS[model]: size}, **data)
    point_ids, points, labels = result.fits.sample
    positions = np.vstack([GRID, points])
    expected = predict_with_scikit_learn(result, positions)
    assert result.train_error == pytest.approx(np.mean(expected[len(GRID) :] != labels))

    table = explain_predictions(result)
    explained = np.array(parse_classes(table["tag"]))
    is_point = table["point"] > 0
    assert table["point"][is_point].tolist() == point_ids.tolist()
    assert explained[is_point].tolist() == expected[len(GRID) :].tolist()
    if model != "tree":
        assert (np.column_stack([table["x"], table["y"]]) == positions).all()
        assert (explained == expected).all()

    circles, triangles, *_ = figures.make_regions_and_errors_figure(result).panels[0].layers
    in_circles, in_triangles = (
        compute_shading_mask(circles, positions),
        compute_shading_mask(triangles, positions),
    )
    assert np.where(expected, in_triangles, in_circles).all()
    if model != "tree":  # A position can lie exactly on a tree's threshold, and so in two leaves.
        assert (in_circles != in_triangles).all()


@pytest.mark.parametrize("depth", [1, 8, 20])
def test_tree_shading_and_explanations_use_exact_leaves(depth):
    result = compute_result(model="tree", depth=depth, edits=make_added_points(2))
    positions = np.random.default_rng(0).uniform(-1, 1, (5000, 2))
    expected = predict_with_scikit_learn(result, positions)
    circles, triangles, *_ = figures.make_regions_and_errors_figure(result).panels[0].layers
    # Path coordinates are rounded to 3e-5, so a position within that of a threshold is skipped.
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(*result.fits.sample[1:])
    is_clear = np.abs(positions[..., None] - tree.tree_.threshold).min(axis=(1, 2)) > 3e-5
    assert (compute_shading_mask(triangles, positions) == expected)[is_clear].all()
    assert (compute_shading_mask(circles, positions) != expected)[is_clear].all()

    table, (x, y) = explain_predictions(result), positions.T[..., None]
    contains = (table["x"] < x) & (x <= table["x2"]) & (table["y"] < y) & (y <= table["y2"])
    contains &= table["point"] == 0
    assert (contains.sum(axis=1) == 1).all()
    assert (np.array(parse_classes(table["tag"]))[contains.argmax(axis=1)] == expected).all()


def test_ring_radius_is_the_distance_to_the_kth_neighbour():
    points = sample_two_classes(ClassifySettings()).coordinates
    distances, _ = NearestNeighbors(n_neighbors=7).fit(points).kneighbors(np.vstack([GRID, points]))
    assert explain_predictions(compute_result(k=7))["radius"] == pytest.approx(distances[:, -1])


def test_coincident_points_are_ordered_circles_first():
    edits = PlaneEditList().parse("10001~0~0~1,10002~0~0~0,10003~0~0~1")
    assert (
        explain_predictions(compute_result(k=1, edits=edits))["tag"][-1]
        == "The nearest point is a circle."
    )
    assert (
        explain_predictions(compute_result(k=3, edits=edits))["tag"][-1]
        == "2 of the 3 nearest points are triangles."
    )


@pytest.mark.parametrize("seed", range(5))
def test_tree_explanations_match_displayed_thresholds(seed):
    result = compute_result(model="tree", wrong=0.0, seed=seed, edits=make_added_points(seed))
    points = result.fits.sample.coordinates
    for point, tag in zip(points, explain_predictions(result)["tag"][-len(points) :], strict=True):
        questions = re.findall(r"(Right of|Above) (\S+)\? (Yes|No)", tag.replace("−", "-"))
        assert questions
        for side, threshold, answer in questions:
            assert (point[int(side == "Above")] > float(threshold)) == (answer == "Yes")


@pytest.mark.slow
def test_captions_match_displayed_percentages():
    matched = set()
    grid = product(
        SIZE_PARAMETERS, ["wave", "checkerboard", "spiral"], [10, 60, 200], [0.0, 0.15, 0.4]
    )
    for seed, (model, pattern, n_train, wrong) in enumerate(grid):
        start = CLASSIFICATION.make_parameters(
            model=model, pattern=pattern, n_train=n_train, wrong=wrong, seed=seed
        )
        for size in CLASSIFICATION.compute_result(start).fits.sizes[:26].tolist():
            result = CLASSIFICATION.compute_result(start.replace(**{SIZE_PARAMETERS[model]: size}))
            train, test, *tree = parse_percents(" ".join(captions.make_metrics(result).values()))
            for caption in (captions.describe_verdict(result), captions.explain_tree_count(result)):
                for phrase, invariant in CAPTION_INVARIANTS.items():
                    if phrase in caption:
                        assert invariant(*parse_percents(caption)), caption
                        matched.add(phrase)
                if "follows the accidents" in caption:
                    assert train < test - 2
                if "do fairly well" in caption:
                    assert train == 0 and test < min(tree[0] - 2, 35)
        question = captions.make_question(result)
        if len(set(errors := parse_percents(question.explanation))) == 1:
            assert question.answer == "They are level"
        elif abs(errors[0] - errors[1]) <= 2 or min(errors) >= 45:
            assert question.answer is None
        else:
            assert question.answer == question.options[np.argmin(errors)]
    assert matched == set(CAPTION_INVARIANTS)


def test_forest_fits_wrong_labels_and_beats_one_tree():
    view = LessonView("classification", model="forest")
    assert list(view.metrics.values()) == ["0%", "20%", "29% test error"]
    assert "the forest beats one deep tree" in view.text and "It repeats all" in view.text
    assert "does worse than one deep tree" in view.replace_query(trees=1).text


@pytest.mark.parametrize("student_count", [3, 4, 24, 25])
def test_class_vote_includes_every_student(student_count):
    seeds = range(1, student_count + 1)
    entries = [Submission("", {"seed": seed}, seed == 2) for seed in seeds]
    figure = make_class_borders_figure(CLASSIFICATION.make_parameters(), entries, True)
    predictions = [
        KNeighborsClassifier(1)
        .fit(*sample_two_classes(ClassifySettings(seed=seed))[1:])
        .predict(GRID)
        for seed in seeds
    ]
    share = np.mean(predictions, axis=0)
    circles, triangles, *_ = figure.panels[0].layers
    assert (compute_shading_mask(circles) == (share < 0.5)).all() and (
        compute_shading_mask(triangles) == (share > 0.5)
    ).all()
    # A coin toss is equivalent to the mean of the two ways to break ties.
    votes, truth = np.array([share > 0.5, share >= 0.5]), GRID[:, 1] > np.sin(3 * GRID[:, 0]) / 2
    assert f"on {np.minimum(share, 1 - share).mean():.0%} of the square" in figure.summary
    assert f"is shaded, is {0.15 + 0.7 * np.mean(votes != truth):.0%}" in figure.summary
    assert ("tied" in figure.summary) == (student_count % 2 == 0)
    assert ("first 20 borders" in figure.summary) == (student_count > 20)
    assert "Yours" in figure.panels[0].legend_entries
