"""Decision trees and random forests. scikit-learn is slow to import, so it is imported lazily."""

from typing import NamedTuple

import numpy as np
lazy import sklearn
lazy from sklearn.tree import DecisionTreeClassifier

from ..arrays import FLOAT32, Array, BoolArray, IntArray

# Each ancestor's node, and whether its threshold is exceeded.
type TreePath = tuple[tuple[int, bool], ...]


def fit_tree(
    points: Array, labels: BoolArray, seed: int = 0, **options: int
) -> DecisionTreeClassifier:
    """Fit a decision tree to `points` (n_points, 2) and `labels` (n_points,)."""
    tree = DecisionTreeClassifier(random_state=seed, **options)
    # Parameter validation takes longer than the fit.
    with sklearn.config_context(skip_parameter_validation=True):
        return tree.fit(points.astype(FLOAT32), labels, check_input=False)


def predict_classes(tree: DecisionTreeClassifier, queries: Array) -> BoolArray:
    """Return the class of each row of `queries` (n_queries, 2)."""
    classes = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]
    leaves = tree.tree_.apply(np.asarray(queries, FLOAT32))
    return np.asarray(classes[leaves])


class Leaf(NamedTuple):
    node: int
    box: tuple[float, ...]  # (x, x2, y, y2), within the square from -1 to 1.
    prediction: bool
    path: TreePath


def list_leaves(tree: DecisionTreeClassifier) -> list[Leaf]:
    """Return the leaves of a fitted `tree`, in ascending order of their node indices."""
    nodes, leaves = tree.tree_, []
    predictions = tree.classes_[nodes.value[:, 0].argmax(axis=1)].tolist()
    left_children, right_children = nodes.children_left.tolist(), nodes.children_right.tolist()
    axes, thresholds = nodes.feature.tolist(), nodes.threshold.tolist()
    stack: list[tuple[int, tuple[float, ...], TreePath]] = [(0, (-1.0, 1.0, -1.0, 1.0), ())]
    while stack:
        node, box, path = stack.pop()
        if left_children[node] < 0:
            leaves.append(Leaf(node, box, bool(predictions[node]), path))
            continue
        for child, exceeds in ((left_children[node], False), (right_children[node], True)):
            edge = 2 * axes[node] + (not exceeds)
            child_box = (*box[:edge], thresholds[node], *box[edge + 1 :])
            stack.append((child, child_box, (*path, (node, exceeds))))
    return sorted(leaves)


def count_forest_votes(
    queries: Array, points: Array, labels: BoolArray, tree_count: int
) -> IntArray:
    """Count the votes for class 1 among the first 1, 2, 3… trees, in shape (n_queries, n_trees).

    Bootstrap samples are generated here, so that they do not depend on the scikit-learn version.
    """
    votes, queries = [], queries.astype(FLOAT32)
    for seed in range(tree_count):
        rows = np.random.default_rng(seed).integers(len(points), size=len(points))
        votes.append(
            predict_classes(fit_tree(points[rows], labels[rows], seed, max_features=1), queries)
        )
    return np.asarray(np.cumsum(votes, axis=0, dtype=np.int16).T)
