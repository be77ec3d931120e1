"""Reference implementation of the lesson's CSV: training and test error at every model size."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
lazy from sklearn.neighbors import KNeighborsClassifier
lazy from sklearn.tree import DecisionTreeClassifier


def compute_true_class(settings: SimpleNamespace, positions: np.ndarray) -> np.ndarray:
    a, b = positions.T
    return {
        "wave": b > 0.5 * np.sin(3 * a),
        "circle": a**2 + b**2 > 0.6,
        "checkerboard": (a > 0) != (b > 0),
        "spiral": np.sin(np.arctan2(b, a) + 6 * np.hypot(a, b)) > 0,
    }[settings.pattern]


def make_training_points(settings: SimpleNamespace) -> tuple[np.ndarray, np.ndarray]:
    """Return the inputs, of shape (points, 2), and their labels, after `settings.edits`."""
    uniform = np.random.default_rng(settings.seed).random((settings.n_train, 3))
    x = 2 * uniform[:, :2] - 1
    y = compute_true_class(settings, x) ^ (uniform[:, 2] < settings.wrong)  # Flip some labels.
    points = dict(enumerate(np.column_stack([x, y]), 1))
    # Added points are numbered from 10001. Removals come last, and leave at least one point.
    for point_number, *fields in sorted(settings.edits, key=lambda edit: set(edit[1:]) == {None}):
        if fields == [None] * 3 and len(points) > 1:
            points.pop(point_number, None)
        elif point_number in points or point_number > 10_000:
            new_row = np.array(fields, float)
            points[point_number] = np.where(
                np.isnan(new_row), points.get(point_number, new_row), new_row
            )
    table = np.array(list(points.values()))
    return table[:, :2], table[:, 2]


def iter_predictions(
    settings: SimpleNamespace, x: np.ndarray, y: np.ndarray, x_query: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each model size, with the predicted class of each row of `x_query`."""
    if settings.model == "neighbours":
        for k in range(1, len(x) + 1, 2):
            yield k, KNeighborsClassifier(k).fit(x, y).predict(x_query)
    elif settings.model == "tree":
        for depth in range(1, 21):
            tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
            yield depth, tree.fit(x, y).predict(x_query)
    else:
        votes = []
        for seed in range(101):
            # A bootstrap sample is drawn with replacement, so some rows repeat.
            bootstrap_rows = np.random.default_rng(seed).integers(len(x), size=len(x))
            tree = DecisionTreeClassifier(max_features=1, random_state=seed)
            votes.append(tree.fit(x[bootstrap_rows], y[bootstrap_rows]).predict(x_query))
            if len(votes) % 2:
                yield len(votes), np.mean(votes, axis=0) > 0.5


def compute_rows(settings: SimpleNamespace) -> Iterator[dict[str, object]]:
    x, y = make_training_points(settings)
    cell_centres = (2 * np.arange(64) + 1) / 64 - 1
    grid = np.array([(a, b) for b in cell_centres for a in cell_centres])
    for size, classes in iter_predictions(settings, x, y, np.vstack([x, grid])):
        grid_error = np.mean(classes[len(x) :] != compute_true_class(settings, grid))
        yield {
            "model": settings.model,
            "size": size,
            "train_error": np.mean(classes[: len(x)] != y),
            "test_error": settings.wrong + (1 - 2 * settings.wrong) * grid_error,
        }
